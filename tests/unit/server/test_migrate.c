// The steps of common/system/migrate.h, on a database that is nobody's store.
#include "common/system/migrate.h"
#include "tests/unit/server/hub_rig.h"

static void explain(scn_error *error, const char *path, scn_db_fault fault, const char *cause) {
    (void)path;
    (void)fault;
    scn_fail(error, SCN_IO, "%s", cause);
}

static int set_up(void **state) {
    *state = scn_db_open(&(scn_db_options){":memory:", .explain = explain}, NULL);
    return *state == NULL;
}

static int tear_down(void **state) {
    scn_db_close(*state);
    return 0;
}

static void double_it(scn_db *db) {
    scn_db_run(db, "UPDATE t SET n = n * ?", SCN_VALUES(SCN_INT(2)));
}

static void give_up(scn_db *db) {
    double_it(db);
    scn_db_damaged(db, "no good");
}

static int64_t format_of(scn_db *db, const scn_db_format *format) {
    int64_t found = 0;
    assert_true(scn_db_read_format(db, format, &found, NULL));
    return found;
}

static void a_step_that_fails_leaves_the_format_before_it_and_each_runs_once(void **state) {
    scn_db *db = *state;
    scn_migration steps[] = {{.sql = "CREATE TABLE t(n); INSERT INTO t(n) VALUES(1)"},
                             {.convert = double_it},
                             {"UPDATE t SET n = n + 1", give_up}};
    scn_db_format format = {7, steps, SCN_COUNT(steps)};
    scn_error error;
    assert_int_equal(format_of(db, &format), SCN_FORMAT_BLANK);
    assert_false(scn_db_migrate(db, &format, &error));
    assert_string_equal(error.message, "no good");
    assert_int_equal(format_of(db, &format), 2);
    assert_int_equal(scn_db_number(db, "SELECT n FROM t", NULL), 2);

    steps[2].convert = double_it;
    assert_true(scn_db_migrate(db, &format, NULL));
    assert_true(scn_db_migrate(db, &format, NULL));
    assert_int_equal(scn_db_number(db, "SELECT n FROM t", NULL), 6);
}

static void a_newer_or_foreign_database_is_refused(void **state) {
    scn_db *db = *state;
    const scn_migration steps[] = {{.sql = "CREATE TABLE t(n)"}, {.convert = double_it}};
    scn_error error;
    assert_true(scn_db_migrate(db, &(scn_db_format){7, steps, 2}, NULL));
    assert_false(scn_db_migrate(db, &(scn_db_format){7, steps, 1}, &error));
    assert_int_equal(error.status, SCN_VERSION);
    assert_int_equal(format_of(db, &(scn_db_format){8, steps, 2}), SCN_FORMAT_FOREIGN);
    assert_false(scn_db_migrate(db, &(scn_db_format){8, steps, 2}, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(
            a_step_that_fails_leaves_the_format_before_it_and_each_runs_once, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_newer_or_foreign_database_is_refused, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
