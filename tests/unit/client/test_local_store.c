#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "tests/unit/client/replica_rig.h"

#include <sodium.h>

typedef struct place {
    char *folder;
    char *path;
    scn_local *store;
} place;

static int setup(void **state) {
    place *at = *state = scn_alloc(sizeof *at);
    at->folder = make_temporary_folder();
    at->path = scn_filepath_join(at->folder, "store.db");
    at->store = scn_local_open(at->path, NULL, NULL);
    return at->store == NULL;
}

static int teardown(void **state) {
    place *at = *state;
    scn_local_close(at->store);
    scn_folder_remove(at->folder, NULL);
    free(at->folder);
    free(at->path);
    free(at);
    return 0;
}

static scn_error refusal_on_reopening(place *at) {
    scn_local_close(at->store);
    scn_error error;
    at->store = scn_local_open(at->path, NULL, &error);
    assert_null(at->store);
    assert_non_null(strstr(error.message, at->path));
    return error;
}

static void commits_reach_the_disk(void **state) {
    place *at = *state;
    assert_int_equal(scn_db_number(scn_local_db(at->store), "PRAGMA synchronous", NULL), 2);
    assert_int_equal(scn_db_number(scn_local_db(at->store),
                                   "SELECT journal_mode = 'wal' FROM pragma_journal_mode", NULL),
                     1);
}

static void a_newer_format_is_refused_by_name(void **state) {
    place *at = *state;
    scn_db_script(scn_local_db(at->store), "PRAGMA user_version = 99");
    scn_error error = refusal_on_reopening(at);
    assert_int_equal(error.status, SCN_VERSION);
    assert_non_null(strstr(error.message, "format 99"));
}

static void another_programs_database_is_refused(void **state) {
    place *at = *state;
    scn_db_script(scn_local_db(at->store), "PRAGMA application_id = 7");
    assert_int_equal(refusal_on_reopening(at).status, SCN_BAD_INPUT);
}

static void a_file_that_is_no_database_is_left_alone(void **state) {
    place *at = *state;
    scn_local_close(at->store);
    at->store = NULL;
    scn_str text = SCN_STR("Scene: Untitled\nEntities: []\n");
    assert_true(scn_file_write(at->path, text, NULL));
    assert_int_equal(refusal_on_reopening(at).status, SCN_IO);
    scn_buf after = {0};
    assert_true(scn_file_read(at->path, 1024, &after, NULL));
    assert_string_equal(after.ptr, text.ptr);
    scn_buf_free(&after);
}

static void a_failure_dooms_the_whole_transaction_and_no_other(void **state) {
    place *at = *state;
    scn_buf out = {0};
    assert_true(scn_local_begin(at->store, NULL));
    scn_local_put_file(at->store, 1, "a", SCN_STR("text"));
    assert_true(scn_local_begin(at->store, NULL));
    scn_db_run(scn_local_db(at->store), "INSERT INTO nowhere VALUES (?)", SCN_VALUES(SCN_INT(1)));
    assert_false(scn_local_commit(at->store, NULL));
    scn_error error;
    assert_false(scn_local_commit(at->store, &error));
    assert_non_null(strstr(error.message, "nowhere"));
    assert_true(scn_local_begin(at->store, NULL));
    assert_false(scn_local_get_file(at->store, 1, "a", &out));
    assert_true(scn_local_commit(at->store, NULL));
}

static void files_of_any_size_come_back_and_give_their_room_back(void **state) {
    place *at = *state;
    static const size_t sizes[] = {0, 1, 1 << 20, (2 << 20) + 1};
    for (size_t i = 0; i < SCN_COUNT(sizes); i++) {
        char *bytes = scn_alloc(sizes[i] + 1);
        randombytes_buf_deterministic(bytes, sizes[i], (unsigned char[randombytes_SEEDBYTES]){0});
        scn_buf out = {0};
        assert_true(scn_local_begin(at->store, NULL));
        scn_local_put_file(at->store, 1, "a", (scn_str){bytes, sizes[i]});
        assert_true(scn_local_get_file(at->store, 1, "a", &out));
        assert_true(scn_local_commit(at->store, NULL));
        assert_true(scn_str_equal(scn_buf_str(&out), (scn_str){bytes, sizes[i]}));
        scn_buf_free(&out);
        free(bytes);
    }
    scn_local_remove_file(at->store, 1, "a");
    assert_in_range(scn_db_number(scn_local_db(at->store), "PRAGMA page_count", NULL), 1, 20);
}

static void a_damaged_file_is_noticed(void **state) {
    place *at = *state;
    assert_true(scn_local_begin(at->store, NULL));
    scn_local_put_file(at->store, 1, "a", SCN_STR("some text"));
    scn_db_script(scn_local_db(at->store),
                  "UPDATE files SET bytes = substr(bytes, 1, length(bytes) - 4) || 'oops'");
    scn_buf out = {0};
    assert_false(scn_local_get_file(at->store, 1, "a", &out));
    scn_error error;
    assert_false(scn_local_commit(at->store, &error));
    assert_non_null(strstr(error.message, "damaged"));
    scn_buf_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(commits_reach_the_disk, setup, teardown),
        cmocka_unit_test_setup_teardown(a_newer_format_is_refused_by_name, setup, teardown),
        cmocka_unit_test_setup_teardown(another_programs_database_is_refused, setup, teardown),
        cmocka_unit_test_setup_teardown(a_file_that_is_no_database_is_left_alone, setup, teardown),
        cmocka_unit_test_setup_teardown(a_failure_dooms_the_whole_transaction_and_no_other, setup,
                                        teardown),
        cmocka_unit_test_setup_teardown(files_of_any_size_come_back_and_give_their_room_back, setup,
                                        teardown),
        cmocka_unit_test_setup_teardown(a_damaged_file_is_noticed, setup, teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
