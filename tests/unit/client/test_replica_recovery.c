#include "tests/unit/client/replica_rig.h"

// Revisions 2 to 5 take entity 1 through 1, 2, 3 and 4, by turns, so any other order conflicts.
static void work_by_turns(rig *r) {
    for (int x = 1; x <= 4; x++) {
        peer *author = x % 2 ? &r->ada : &r->ben;
        sync_up(author);
        move(author, "1", x);
        sync_up(author);
    }
    sync_up(&r->ada);
}

static void assert_whole(rig *r, size_t revisions) {
    sync_up(&r->ada);
    sync_up(&r->ben);
    assert_int_equal(x_in(r->server.scene, "1"), 4);
    assert_int_equal(r->server.conflicts, 0);
    assert_int_equal(r->server.events.count, revisions);
}

static void anyone_brings_back_everyones_revisions_in_order(void **state) {
    rig *r = *state;
    work_by_turns(r);
    char *batch = scn_strdup(scn_get_text(r->server.events.items[3].header, "batch"));
    model_restore(&r->server, 2);
    join(&r->cy);
    move(&r->cy, "2", 9);
    sync_up(&r->cy);
    move(&r->ben, "3", 8);
    sync_up(&r->ben);
    assert_string_equal(scn_get_text(r->server.events.items[4].header, "batch"), batch);
    assert_whole(r, 7);
    assert_int_equal(x_in(r->server.scene, "2"), 9);
    assert_int_equal(x_in(r->server.scene, "3"), 8);
    assert_int_equal(r->ben.events[SCN_REPLICA_FORKED], 1);
    assert_int_equal(r->ben.events[SCN_REPLICA_UNRECOVERED], 0);
    free(batch);
}

static void recovery_survives_a_crash_at_every_step(void **state) {
    rig *r = *state;
    bool (*const stages[])(peer *) = {send_requests, serve, deliver};
    work_by_turns(r);
    for (size_t steps = 1; steps <= 15; steps++) {
        model_restore(&r->server, 1);
        move(&r->ada, "2", (int)steps);
        reconnect(&r->ada);
        for (size_t i = 0; i < steps; i++) {
            stages[i % SCN_COUNT(stages)](&r->ada);
        }
        restart(&r->ada);
        sync_up(&r->ada);
        assert_int_equal(x_in(r->server.scene, "1"), 4);
        assert_int_equal(x_in(r->server.scene, "2"), steps);
        assert_int_equal(r->server.conflicts, 0);
    }
}

static void a_second_restore_during_recovery_loses_nothing(void **state) {
    rig *r = *state;
    work_by_turns(r);
    model_restore(&r->server, 3);
    r->server.storage_failures = 1;
    reconnect(&r->ada);
    exchange(&r->ada);
    assert_int_equal(pending(&r->ada), 2);
    model_restore(&r->server, 1);
    assert_whole(r, 5);
}

static void a_lost_conflict_comes_back(void **state) {
    rig *r = *state;
    move(&r->ada, "1", 5);
    move(&r->ben, "1", 7);
    sync_up(&r->ben);
    sync_up(&r->ada);
    sync_up(&r->ben);
    model_restore(&r->server, 1);
    sync_up(&r->ben);
    json_t *conflicts = scn_replica_conflicts(r->ben.replica, NULL);
    assert_int_equal(json_array_size(conflicts), 1);
    assert_string_equal(scn_get_text(json_array_get(conflicts, 0), "incoming"), "5");
    json_decref(conflicts);
}

static void own_work_confirmed_only_by_a_snapshot_comes_back(void **state) {
    rig *r = *state;
    move(&r->ada, "1", 5);
    send_requests(&r->ada);
    serve(&r->ada);
    r->server.trimmed = true;
    sync_up(&r->ada);
    model_restore(&r->server, 1);
    sync_up(&r->ada);
    assert_int_equal(x_in(r->server.scene, "1"), 5);
}

static void assert_old_scene_is_kept(peer *p) {
    assert_int_equal(p->events[SCN_REPLICA_UNRECOVERED], 1);
    scn_buf body = {0};
    assert_true(scn_replica_read_rejection(p->replica, 1, &body, NULL));
    assert_non_null(strstr(body.ptr, "X: 4"));
    scn_buf_free(&body);
}

static void work_known_only_through_a_snapshot_is_set_aside(void **state) {
    rig *r = *state;
    work_by_turns(r);
    join(&r->cy);
    model_restore(&r->server, 2);
    sync_up(&r->cy);
    assert_old_scene_is_kept(&r->cy);
    assert_whole(r, 5);
}

static void but_not_when_someone_has_brought_it_back(void **state) {
    rig *r = *state;
    work_by_turns(r);
    join(&r->cy);
    move(&r->cy, "2", 1);
    sync_up(&r->cy);
    model_restore(&r->server, 2);
    sync_up(&r->ada);
    sync_up(&r->cy);
    assert_int_equal(r->cy.events[SCN_REPLICA_UNRECOVERED], 0);
    assert_whole(r, 6);
}

static void a_viewer_sets_the_lost_work_aside(void **state) {
    rig *r = *state;
    work_by_turns(r);
    model_restore(&r->server, 2);
    disconnect(&r->ben);
    scn_replica_connected(r->ben.replica, false);
    exchange(&r->ben);
    assert_true(scn_replica_get_status(r->ben.replica).settled);
    assert_int_equal(r->server.events.count, 2);
    assert_old_scene_is_kept(&r->ben);
}

static void a_lost_scene_is_republished_under_its_uid(void **state) {
    rig *r = *state;
    work_by_turns(r);
    char *uid = scn_strdup(r->server.uid);
    model_restore(&r->server, 0);
    sync_up(&r->ben);
    assert_string_equal(r->server.uid, uid);
    assert_int_equal(r->ben.events[SCN_REPLICA_REPUBLISHED], 1);
    assert_whole(r, 5);
    assert_int_equal(r->ada.events[SCN_REPLICA_UNRECOVERED], 0);
    assert_int_equal(r->ben.events[SCN_REPLICA_UNRECOVERED], 0);
    free(uid);
}

static void what_a_latecomer_republishes_is_not_applied_again(void **state) {
    rig *r = *state;
    work_by_turns(r);
    join(&r->cy);
    move(&r->ada, "2", 6);
    sync_up(&r->ada);
    model_restore(&r->server, 0);
    sync_up(&r->cy);
    assert_whole(r, 2);
    assert_int_equal(x_in(r->server.scene, "2"), 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(anyone_brings_back_everyones_revisions_in_order),
        RIG_TEST(recovery_survives_a_crash_at_every_step),
        RIG_TEST(a_second_restore_during_recovery_loses_nothing),
        RIG_TEST(a_lost_conflict_comes_back),
        RIG_TEST(own_work_confirmed_only_by_a_snapshot_comes_back),
        RIG_TEST(work_known_only_through_a_snapshot_is_set_aside),
        RIG_TEST(but_not_when_someone_has_brought_it_back),
        RIG_TEST(a_viewer_sets_the_lost_work_aside),
        RIG_TEST(a_lost_scene_is_republished_under_its_uid),
        RIG_TEST(what_a_latecomer_republishes_is_not_applied_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
