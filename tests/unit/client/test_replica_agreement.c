// A replica reads its scene as the server does, and notices when it has another.
#include "protocol/features.h"
#include "tests/unit/client/replica_rig.h"

#define NAMED_BY_X "List: Entities\nId: Entity\nName: X\n"
#define NAMED_BY_Y "List: Entities\nId: Entity\nName: Y\n"

static void connect_with_checksums(peer *p) {
    reconnect(p);
    scn_replica_set_features(p->replica, SCN_FEATURE_CHECKSUM);
}

// Ben's revision reaches the others with another value than the server has.
static void make_a_misleading_revision(rig *r) {
    move(&r->ben, "2", 7);
    exchange(&r->ben);
    scn_buf *body = &r->server.events.items[r->server.events.count - 1].body;
    scn_buf_set_len(body, 0);
    scn_buf_add_text(body, "Changes: [{Set: 2, Path: X, From: 0, To: 8}]");
}

static void a_short_run_does_not_settle_on_a_scene_that_differs(void **state) {
    rig *r = *state;
    make_a_misleading_revision(r);
    move(&r->ada, "1", 5);
    connect_with_checksums(&r->ada);
    while (!scn_replica_get_status(r->ada.replica).settled) {
        assert_true(send_requests(&r->ada) && serve(&r->ada) && deliver(&r->ada));
    }
    assert_int_equal(x_seen_by(&r->ada, "2"), 7);
    assert_int_equal(x_in(r->server.scene, "1"), 5);
    assert_int_equal(r->ada.events[SCN_REPLICA_REPAIRED], 1);
}

static void a_long_run_compares_again_and_keeps_its_unsent_work(void **state) {
    rig *r = *state;
    connect_with_checksums(&r->ada);
    move(&r->ada, "1", 1);
    exchange(&r->ada);
    assert_int_equal(scn_replica_deadline(r->ada.replica), 0);
    make_a_misleading_revision(r);
    exchange(&r->ada);
    assert_int_equal(x_seen_by(&r->ada, "2"), 8);

    r->now = scn_replica_deadline(r->ada.replica);
    assert_true(send_requests(&r->ada) && serve(&r->ada));
    move(&r->ada, "3", 3);
    exchange(&r->ada);
    assert_int_equal(x_seen_by(&r->ada, "2"), 7);
    assert_int_equal(x_in(r->server.scene, "3"), 3);
    r->now = scn_replica_deadline(r->ada.replica);
    exchange(&r->ada);
    assert_int_equal(r->ada.events[SCN_REPLICA_REPAIRED], 1);
    assert_int_equal(scn_replica_deadline(r->ada.replica), 0);
}

static void a_scene_that_agrees_is_not_fetched_again(void **state) {
    rig *r = *state;
    move(&r->ben, "2", 7);
    exchange(&r->ben);
    connect_with_checksums(&r->ada);
    exchange(&r->ada);
    assert_true(scn_replica_get_status(r->ada.replica).settled);
    assert_int_equal(r->server.checksums, 1);
    assert_int_equal(r->ada.events[SCN_REPLICA_SNAPSHOT], 0);
}

static void assert_dialect(peer *p, const char *dialect) {
    for (int restarts = 0; restarts < 2; restarts++) {
        assert_string_equal(scn_scene_dialect(scn_replica_view(p->replica, NULL)).ptr, dialect);
        restart(p);
    }
}

static void the_servers_dialect_is_kept_and_followed(void **state) {
    rig *r = *state;
    r->server.dialect = NAMED_BY_X;
    join(&r->cy);
    assert_dialect(&r->cy, NAMED_BY_X);
    sync_up(&r->ada); // which had none, and gets no snapshot
    assert_dialect(&r->ada, NAMED_BY_X);

    sync_up(&r->cy);
    move(&r->ben, "2", 7);
    move(&r->ben, "2", 8);
    exchange(&r->ben);
    scn_set_text(r->server.events.items[1].header, "dialect", NAMED_BY_Y);
    exchange(&r->cy);
    assert_dialect(&r->cy, NAMED_BY_Y);
    assert_int_equal(x_seen_by(&r->cy, "2"), 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_short_run_does_not_settle_on_a_scene_that_differs),
        RIG_TEST(a_long_run_compares_again_and_keeps_its_unsent_work),
        RIG_TEST(a_scene_that_agrees_is_not_fetched_again),
        RIG_TEST(the_servers_dialect_is_kept_and_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
