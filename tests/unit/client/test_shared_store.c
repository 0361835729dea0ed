// Several replicas in one store, and stores of the released format.
#include "client/store/format.h"
#include "tests/unit/client/replica_rig.h"

// Moves a peer into `store`, with all that it has.
static void move_into(peer *p, scn_local *store) {
    scn_error error;
    must(scn_local_begin(store, &error), &error);
    int64_t key = scn_local_new_key(store);
    scn_local_import(store, key, scn_replica_store(p->replica), SCN_LOCAL_FIRST_KEY);
    must(scn_local_commit(store, &error), &error);
    p->store = store;
    p->key = key;
    restart(p);
}

// Cy's store becomes that of all three.
static scn_local *share(rig *r) {
    scn_local *store = scn_replica_store(r->cy.replica);
    move_into(&r->ada, store);
    move_into(&r->ben, store);
    return store;
}

static int64_t number(scn_local *store, const char *sql) {
    return scn_db_number(scn_local_db(store), sql, NULL);
}

static void an_import_brings_work_history_conflicts_and_rejections(void **state) {
    rig *r = *state;
    r->server.forbidden = "666";
    int64_t first = scn_replica_get_status(r->ada.replica).position;
    move(&r->ada, "3", 666);
    move(&r->ada, "1", 5);
    move(&r->ben, "1", 7);
    sync_up(&r->ben);
    sync_up(&r->ada);
    int64_t unsent = move(&r->ada, "2", 9);
    share(r);

    assert_true(scn_replica_is_unsent(r->ada.replica, unsent));
    assert_int_equal(pending(&r->ben), 0);
    assert_true(move(&r->ada, "3", 1) > unsent);
    scn_scene *past = scn_replica_past(r->ada.replica, first, NULL);
    assert_int_equal(x_in(past, "1"), 0);
    scn_scene_free(past);
    json_t *conflicts = scn_replica_conflicts(r->ada.replica, NULL);
    assert_int_equal(json_array_size(conflicts), 1);
    json_decref(conflicts);
    scn_buf refused = {0};
    assert_false(scn_replica_read_rejection(r->ben.replica, 1, &refused, NULL));
    assert_true(scn_replica_read_rejection(r->ada.replica, 1, &refused, NULL));
    assert_non_null(strstr(refused.ptr, "666"));
    scn_buf_free(&refused);

    sync_up(&r->ada);
    sync_up(&r->ben);
    assert_int_equal(x_seen_by(&r->ben, "2"), 9);
}

static void a_restore_is_recovered_from_by_each_replica_apart(void **state) {
    rig *r = *state;
    share(r);
    move(&r->ada, "1", 5);
    sync_up(&r->ada);
    model_restore(&r->server, 1);
    sync_up(&r->ben);
    assert_int_equal(x_in(r->server.scene, "1"), 0);
    sync_up(&r->ada);
    assert_int_equal(x_in(r->server.scene, "1"), 5);
}

static void one_transaction_keeps_or_undoes_the_work_of_all(void **state) {
    rig *r = *state;
    scn_local *store = share(r);
    move(&r->ada, "3", 3);
    sync_up(&r->ada);
    reconnect(&r->ben);
    assert_true(scn_local_begin(store, NULL));
    move(&r->ada, "1", 5);
    exchange(&r->ben);
    assert_int_equal(x_seen_by(&r->ben, "3"), 3);
    scn_local_roll_back(store);
    assert_int_equal(pending(&r->ada), 0);
    assert_int_equal(x_seen_by(&r->ada, "1"), 0);
    assert_int_equal(x_seen_by(&r->ben, "3"), 0);

    assert_true(scn_local_begin(store, NULL));
    move(&r->ada, "1", 5);
    move(&r->ben, "2", 6);
    assert_true(scn_local_commit(store, NULL));
    scn_replica_keys keys = {0};
    assert_true(scn_replicas_with_work(store, &keys, NULL));
    assert_int_equal(keys.count, 2);
    assert_int_equal(keys.items[0], r->ada.key);
    free(keys.items);
}

static void an_unloaded_scene_comes_back_with_its_work(void **state) {
    rig *r = *state;
    move(&r->ada, "1", 5);
    move(&r->ben, "2", 6);
    sync_up(&r->ben);
    scn_replica_unload(r->ada.replica);
    assert_int_equal(x_seen_by(&r->ada, "1"), 5);
    scn_replica_unload(r->ada.replica);
    sync_up(&r->ada);
    assert_int_equal(x_seen_by(&r->ada, "2"), 6);
}

static const scn_migration steps[] = {
    {.sql = "CREATE TABLE \"my table\" (replica INTEGER, \"a\"\"b\" TEXT)"},
    {.sql = "INSERT INTO \"my table\" (replica, \"a\"\"b\") VALUES (1, 'mine')"},
    {.sql = "INSERT INTO \"my table\" (replica) VALUES (9); SELECT nothing FROM nowhere"},
};

static void an_owners_steps_run_once_each_and_whole(void **state) {
    rig *r = *state;
    scn_local *store = scn_replica_store(r->ada.replica);
    scn_error error;
    assert_true(scn_local_migrate(store, "mine", steps, 1, NULL));
    assert_false(scn_local_migrate(store, "mine", steps, 3, NULL));
    assert_true(scn_local_migrate(store, "mine", steps, 2, NULL));
    assert_int_equal(number(store, "SELECT count(*) FROM \"my table\""), 1);
    assert_false(scn_local_migrate(store, "mine", steps, 1, &error));
    assert_int_equal(error.status, SCN_VERSION);
}

static void an_owners_rows_are_imported_and_erased_with_the_replica(void **state) {
    rig *r = *state;
    scn_local *store = scn_replica_store(r->cy.replica);
    assert_true(scn_local_migrate(scn_replica_store(r->ada.replica), "mine", steps, 2, NULL));
    assert_true(scn_local_migrate(store, "mine", steps, 1, NULL));
    move(&r->ada, "1", 5);
    share(r);
    assert_int_equal(number(store, "SELECT replica FROM \"my table\" WHERE \"a\"\"b\" = 'mine'"),
                     r->ada.key);

    scn_replica_close(r->ada.replica);
    r->ada.replica = NULL;
    assert_true(scn_local_begin(store, NULL));
    scn_local_erase(store, r->ada.key);
    assert_true(scn_local_new_key(store) > r->ben.key);
    assert_true(scn_local_commit(store, NULL));
    assert_int_equal(number(store, "SELECT count(*) FROM \"my table\""), 0);
    assert_int_equal(number(store, "SELECT count(*) FROM outbox"), 0);
    assert_int_equal(number(store, "SELECT count(DISTINCT replica) FROM files"), 1);
    restart(&r->ben);
    sync_up(&r->ben);
}

static void a_released_store_whose_making_was_cut_short_opens(void **state) {
    rig *r = *state;
    scn_db *db = scn_local_db(scn_replica_store(r->cy.replica));
    scn_db_script(db, "DROP TABLE replicas; DROP TABLE history; DROP TABLE outbox;"
                      "DROP TABLE asides; DROP TABLE conflicts; DROP TABLE formats;"
                      "DROP TABLE files; PRAGMA user_version = 1");
    scn_db_script(db, scn_local_format.steps[0].sql);
    assert_false(scn_db_failed(db));
    restart(&r->cy);
    join(&r->cy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(an_import_brings_work_history_conflicts_and_rejections),
        RIG_TEST(a_restore_is_recovered_from_by_each_replica_apart),
        RIG_TEST(one_transaction_keeps_or_undoes_the_work_of_all),
        RIG_TEST(an_unloaded_scene_comes_back_with_its_work),
        RIG_TEST(an_owners_steps_run_once_each_and_whole),
        RIG_TEST(an_owners_rows_are_imported_and_erased_with_the_replica),
        RIG_TEST(a_released_store_whose_making_was_cut_short_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
