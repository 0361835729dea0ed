#include "client/platform/file.h"
#include "tests/unit/client/replica_rig.h"

#define DAY ((int64_t)24 * 60 * 60 * 1000)

static void offline_work_survives_a_restart_and_merges(void **state) {
    rig *r = *state;
    move(&r->ada, "1", 5);
    move(&r->ben, "2", 7);
    sync_up(&r->ben);
    restart(&r->ada);
    assert_int_equal(x_seen_by(&r->ada, "1"), 5);
    assert_int_equal(x_in(scn_replica_confirmed(r->ada.replica, NULL), "1"), 0);
    sync_up(&r->ada);
    assert_int_equal(x_seen_by(&r->ada, "1"), 5);
    assert_int_equal(x_seen_by(&r->ada, "2"), 7);
    assert_int_equal(r->ada.events[SCN_REPLICA_ACCEPTED], 1);
}

// Ben puts the value back, so that a second application would show.
static void lose_an_acknowledgement(rig *r) {
    move(&r->ada, "1", 5);
    send_requests(&r->ada);
    serve(&r->ada);
    restart(&r->ada);
    sync_up(&r->ben);
    move(&r->ben, "1", 0);
    sync_up(&r->ben);
    move(&r->ada, "2", 6);
    sync_up(&r->ada);
    assert_int_equal(x_in(r->server.scene, "1"), 0);
    assert_int_equal(x_in(r->server.scene, "2"), 6);
    assert_int_equal(r->server.events.count, 4);
}

static void a_lost_acknowledgement_applies_once(void **state) {
    lose_an_acknowledgement(*state);
}

static void also_when_catching_up_by_snapshot(void **state) {
    rig *r = *state;
    r->server.trimmed = true;
    lose_an_acknowledgement(r);
}

static void work_stays_until_its_revision_is_stored(void **state) {
    rig *r = *state;
    move(&r->ada, "1", 5);
    send_requests(&r->ada);
    serve(&r->ada);
    const message_queue *down = &r->ada.connection.down;
    assert_true(scn_replica_receive(r->ada.replica, down->items[1].header, SCN_STR(""), 0, NULL));
    assert_int_equal(pending(&r->ada), 1);
    assert_true(scn_replica_receive(r->ada.replica, down->items[0].header,
                                    scn_buf_str(&down->items[0].body), 0, NULL));
    assert_int_equal(pending(&r->ada), 0);
}

static void a_storage_refusal_keeps_the_order(void **state) {
    rig *r = *state;
    for (int x = 1; x <= 3; x++) {
        move(&r->ada, "1", x);
    }
    r->server.storage_failures = 1;
    send_requests(&r->ada);
    assert_int_equal(r->ada.up.count, 3);
    exchange(&r->ada);
    assert_int_equal(scn_replica_get_status(r->ada.replica).stuck.status, SCN_STORAGE);
    assert_int_equal(r->server.events.count, 1);
    r->now = scn_replica_deadline(r->ada.replica);
    exchange(&r->ada);
    assert_true(scn_replica_get_status(r->ada.replica).settled);
    assert_int_equal(x_in(r->server.scene, "1"), 3);
    assert_int_equal(r->server.conflicts, 0);
}

static void a_refused_batch_is_kept_and_blocks_nothing(void **state) {
    rig *r = *state;
    r->server.forbidden = "666";
    move(&r->ada, "1", 666);
    move(&r->ada, "2", 2);
    sync_up(&r->ada);
    assert_int_equal(x_seen_by(&r->ada, "1"), 0);
    assert_int_equal(x_seen_by(&r->ada, "2"), 2);
    restart(&r->ada);
    scn_arena arena = {0};
    scn_rejections rejections = {0};
    scn_buf body = {0};
    assert_true(scn_replica_rejections(r->ada.replica, &arena, &rejections, NULL));
    assert_int_equal(rejections.count, 1);
    assert_string_equal(rejections.items[0].reason.ptr, "that is forbidden");
    assert_true(scn_replica_read_rejection(r->ada.replica, rejections.items[0].id, &body, NULL));
    assert_non_null(strstr(body.ptr, "To: 666"));
    assert_true(scn_replica_drop_rejection(r->ada.replica, rejections.items[0].id, NULL));
    assert_false(scn_replica_read_rejection(r->ada.replica, rejections.items[0].id, &body, NULL));
    scn_buf_free(&body);
    free(rejections.items);
    scn_arena_free(&arena);
}

static void a_store_copied_with_unsent_work_applies_it_once(void **state) {
    rig *r = *state;
    move(&r->ada, "1", 5);
    scn_replica_close(r->ada.replica);
    scn_replica_close(r->cy.replica);
    r->ada.replica = r->cy.replica = NULL;
    scn_buf bytes = {0};
    assert_true(scn_file_read(r->ada.path, 1 << 24, &bytes, NULL));
    assert_true(scn_file_write(r->cy.path, scn_buf_str(&bytes), NULL));
    scn_buf_free(&bytes);
    restart(&r->ada);
    restart(&r->cy);
    move(&r->ada, "1", 0);
    move(&r->cy, "2", 8);
    sync_up(&r->ada);
    sync_up(&r->cy);
    assert_int_equal(x_in(r->server.scene, "1"), 0);
    assert_int_equal(x_in(r->server.scene, "2"), 8);
}

static void work_can_be_composed_and_replaced_until_it_is_frozen(void **state) {
    rig *r = *state;
    const scn_work_options drag = {.gesture = "drag", .compose = true};
    int64_t work = move_with(&r->ada, "1", 1, &drag);
    assert_int_equal(move_with(&r->ada, "1", 2, &drag), work);
    assert_int_equal(pending(&r->ada), 1);
    move_with(&r->ada, "1", 0, &drag);
    assert_int_equal(pending(&r->ada), 0);

    work = move(&r->ada, "2", 1);
    assert_true(scn_replica_replace(r->ada.replica, work, NULL, NULL, NULL));
    assert_int_equal(x_seen_by(&r->ada, "2"), 0);

    work = move_with(&r->ada, "1", 3, &drag);
    send_requests(&r->ada);
    restart(&r->ada);
    scn_error error;
    assert_false(scn_replica_replace(r->ada.replica, work, NULL, NULL, &error));
    assert_int_equal(error.status, SCN_CONFLICT);
    assert_int_not_equal(move_with(&r->ada, "1", 4, &drag), work);
}

static void work_that_the_view_refuses_is_not_stored(void **state) {
    rig *r = *state;
    scn_error error;
    assert_false(try_add(&r->ada, "Changes: [{Create: 9, To: {Entity: 8}}]", NULL, NULL, &error));
    move(&r->ada, "1", 1);
    restart(&r->ada);
    assert_int_equal(pending(&r->ada), 1);
}

static void a_conflict_leaves_the_view_and_is_known_offline(void **state) {
    rig *r = *state;
    move(&r->ada, "1", 5);
    move(&r->ben, "1", 7);
    sync_up(&r->ben);
    sync_up(&r->ada);
    assert_int_equal(x_seen_by(&r->ada, "1"), 7);
    join(&r->cy);
    peer *peers[] = {&r->ada, &r->cy};
    for (size_t i = 0; i < SCN_COUNT(peers); i++) {
        restart(peers[i]);
        json_t *conflicts = scn_replica_conflicts(peers[i]->replica, NULL);
        assert_int_equal(json_array_size(conflicts), 1);
        assert_string_equal(scn_get_text(json_array_get(conflicts, 0), "incoming"), "5");
        json_decref(conflicts);
    }
}

static void only_what_changed_is_touched(void **state) {
    rig *r = *state;
    scn_arena arena = {0};
    scn_strs ids = {0};
    assert_true(scn_replica_take_touched(r->ada.replica, &arena, &ids));
    move(&r->ben, "2", 7);
    exchange(&r->ben);
    exchange(&r->ada);
    assert_false(scn_replica_take_touched(r->ada.replica, &arena, &ids));
    assert_int_equal(ids.count, 1);
    assert_string_equal(ids.items[0].ptr, "2");
    free(ids.items);
    scn_arena_free(&arena);
}

static void two_processes_take_turns_on_one_store(void **state) {
    rig *r = *state;
    peer *watch = &r->ada;
    peer *command = &r->cy;
    free(command->path);
    command->path = scn_strdup(watch->path);
    restart(command);
    move(command, "1", 1);
    exchange(watch);
    assert_int_equal(x_in(r->server.scene, "1"), 1);
    move(command, "1", 2);
    send_requests(watch);
    sync_up(command);
    move(&r->ben, "2", 3);
    exchange(&r->ben);
    exchange(watch);
    assert_true(scn_replica_get_status(watch->replica).settled);
    assert_int_equal(x_seen_by(command, "2"), 3);
    assert_int_equal(x_seen_by(watch, "1"), 2);
    assert_int_equal(r->server.events.count, 4);
}

static void rolling_back_undoes_memory_and_the_callers_tables(void **state) {
    rig *r = *state;
    scn_replica *replica = r->ada.replica;
    move(&r->ben, "2", 7);
    exchange(&r->ben);
    assert_true(scn_replica_begin(replica, NULL));
    scn_db_script(scn_local_db(scn_replica_store(replica)), "CREATE TABLE mine (x)");
    move(&r->ada, "1", 5);
    deliver(&r->ada);
    assert_int_equal(x_seen_by(&r->ada, "2"), 7);
    scn_replica_roll_back(replica);
    assert_int_equal(pending(&r->ada), 0);
    assert_int_equal(x_seen_by(&r->ada, "1"), 0);
    assert_int_equal(x_seen_by(&r->ada, "2"), 0);
    assert_int_equal(scn_db_number(scn_local_db(scn_replica_store(replica)),
                                   "SELECT count(*) FROM sqlite_master WHERE name = 'mine'", NULL),
                     0);
    exchange(&r->ada);
    assert_int_equal(x_seen_by(&r->ada, "2"), 7);
}

static void a_full_disk_loses_nothing_and_sends_nothing_unfrozen(void **state) {
    rig *r = *state;
    move(&r->ada, "1", 5);
    scn_db *db = scn_local_db(scn_replica_store(r->ada.replica));
    scn_db_script(db, "CREATE TRIGGER full BEFORE UPDATE ON outbox"
                      " BEGIN SELECT raise(FAIL, 'no room'); END");
    assert_false(send_requests(&r->ada));
    assert_int_equal(scn_replica_get_status(r->ada.replica).stuck.status, SCN_IO);
    scn_db_script(db, "DROP TRIGGER full");
    r->now = scn_replica_deadline(r->ada.replica);
    exchange(&r->ada);
    assert_int_equal(x_in(r->server.scene, "1"), 5);
}

static int x_at(peer *p, int64_t position, const char *id) {
    scn_scene *past = scn_replica_past(p->replica, position, NULL);
    int x = past ? x_in(past, id) : -1;
    scn_scene_free(past);
    return x;
}

static void the_past_is_reached_across_a_snapshot(void **state) {
    rig *r = *state;
    move(&r->ada, "1", 1);
    sync_up(&r->ada);
    int64_t position = scn_replica_get_status(r->ada.replica).position;
    sync_up(&r->ben);
    move(&r->ben, "1", 2);
    sync_up(&r->ben);
    r->server.trimmed = true;
    sync_up(&r->ada);
    move(&r->ada, "1", 3);
    exchange(&r->ada);
    move(&r->ada, "1", 4);
    assert_int_equal(x_at(&r->ada, position - 1, "1"), 0);
    assert_int_equal(x_at(&r->ada, position, "1"), 1);
    assert_int_equal(x_at(&r->ada, position + 1, "1"), 2);
    assert_int_equal(x_seen_by(&r->ada, "1"), 4);
}

// Large enough that the stored scene is written anew.
static void add_bulk(peer *p, const char *id) {
    scn_buf text = {0};
    scn_buf_format(&text, "Changes: [{Add: %s, Path: Bulk, To: ", id);
    scn_buf_add_repeated(&text, 'a', 150000);
    scn_buf_add_text(&text, "}]");
    scn_error error;
    must(try_add(p, text.ptr, NULL, NULL, &error), &error);
    scn_buf_free(&text);
}

static void history_is_kept_30_days(void **state) {
    rig *r = *state;
    int64_t first = scn_replica_get_status(r->ada.replica).position;
    move(&r->ada, "1", 1);
    move(&r->ada, "1", 2);
    add_bulk(&r->ada, "2");
    move(&r->ada, "1", 3);
    sync_up(&r->ada);
    r->now += 30 * DAY;
    sync_up(&r->ada);
    assert_int_equal(x_at(&r->ada, first, "1"), 0);

    r->now += DAY;
    sync_up(&r->ada);
    assert_int_equal(x_at(&r->ada, first, "1"), -1);
    assert_int_equal(x_at(&r->ada, first + 2, "1"), -1);
    restart(&r->ada);
    sync_up(&r->ada);
}

static void a_revision_that_does_not_fit_brings_a_snapshot(void **state) {
    rig *r = *state;
    move(&r->ben, "2", 7);
    exchange(&r->ben);
    scn_buf *body = &r->server.events.items[1].body;
    scn_buf_set_len(body, 0);
    scn_buf_add_text(body, "Changes: [{Set: 404, Path: X, From: 0, To: 1}]");
    exchange(&r->ada);
    assert_int_equal(r->ada.events[SCN_REPLICA_SNAPSHOT], 1);
    assert_int_equal(x_seen_by(&r->ada, "2"), 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(offline_work_survives_a_restart_and_merges),
        RIG_TEST(a_lost_acknowledgement_applies_once),
        RIG_TEST(also_when_catching_up_by_snapshot),
        RIG_TEST(work_stays_until_its_revision_is_stored),
        RIG_TEST(a_storage_refusal_keeps_the_order),
        RIG_TEST(a_refused_batch_is_kept_and_blocks_nothing),
        RIG_TEST(a_store_copied_with_unsent_work_applies_it_once),
        RIG_TEST(work_can_be_composed_and_replaced_until_it_is_frozen),
        RIG_TEST(work_that_the_view_refuses_is_not_stored),
        RIG_TEST(a_conflict_leaves_the_view_and_is_known_offline),
        RIG_TEST(only_what_changed_is_touched),
        RIG_TEST(two_processes_take_turns_on_one_store),
        RIG_TEST(rolling_back_undoes_memory_and_the_callers_tables),
        RIG_TEST(a_full_disk_loses_nothing_and_sends_nothing_unfrozen),
        RIG_TEST(the_past_is_reached_across_a_snapshot),
        RIG_TEST(history_is_kept_30_days),
        RIG_TEST(a_revision_that_does_not_fit_brings_a_snapshot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
