// What needs control over the hub's jobs or its clock. The rest is in tests/e2e/test_hub_*.py.
#include "tests/unit/server/hub_rig.h"

#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>

#define BREAK_THE_STORE                                                                            \
    "CREATE TRIGGER broken BEFORE INSERT ON batches BEGIN SELECT RAISE(FAIL, 'no room'); END"
#define MEND_THE_STORE "DROP TRIGGER broken"
#define LARGE_LEVEL 6000

static void assert_export(hub_rig *rig, const char *fields, const char *wanted) {
    char *file = hub_export(rig, fields);
    assert_true(strcmp(file, wanted) == 0);
    free(file);
}

static void nothing_is_told_before_the_commit_which_takes_many_edits(void **state) {
    hub_rig *rig = *state;
    hub_client *reader = hub_rig_connect(rig);
    hub_ask(rig, reader, "open", NULL, NULL);
    hub_ok(rig, "submit", NULL, hub_move(rig, 1, 1));
    assert_int_equal(hub_int(hub_hear(reader), "revision"), 2);

    for (int x = 2; x <= 50; x++) {
        hub_send(rig, rig->admin, "submit", NULL, hub_move(rig, 1, x));
    }
    hub_send(rig, reader, "export", NULL, NULL);
    scn_job *commit = hub_rig_job(rig, SCN_JOB_COMMIT);
    assert_null(scn_hub_next_job(rig->hub));
    assert_null(hub_hear(rig->admin));
    assert_null(hub_hear(reader));
    hub_rig_finish(rig, commit);
    for (int revision = 3; revision <= 51; revision++) {
        assert_int_equal(hub_int(hub_hear(rig->admin), "revision"), revision);
        assert_int_equal(hub_int(hub_hear(reader), "revision"), revision);
    }
}

static void a_commit_that_nobody_heard_of_counts_once(void **state) {
    hub_rig *rig = *state;
    hub_ok(rig, "submit", "'batch':'a:1'", hub_move(rig, 1, 1));
    hub_send(rig, rig->admin, "submit", "'batch':'a:2'", hub_move(rig, 1, 2));
    hub_send(rig, rig->admin, "submit", "'batch':'a:3'", hub_move(rig, 1, 3));
    scn_job_run(hub_rig_job(rig, SCN_JOB_COMMIT));
    hub_send(rig, rig->admin, "submit", "'batch':'a:4'", hub_move(rig, 1, 4));
    hub_rig_reopen(rig);

    const scn_message *reply = hub_ok(rig, "submit", "'batch':'a:2'", hub_move(rig, 1, 2));
    assert_true(scn_get_bool(reply->header, "duplicate", false));
    assert_int_equal(hub_int(reply, "revision"), 3);
    reply = hub_ok(rig, "submit", "'batch':'a:4'", hub_move(rig, 1, 4));
    assert_false(scn_has(reply->header, "duplicate"));
    assert_int_equal(hub_int(reply, "revision"), 5);
}

static void a_failed_commit_takes_back_all_that_was_built_on_it(void **state) {
    hub_rig *rig = *state;
    hub_client *reader = hub_rig_connect(rig);
    hub_ok(rig, "submit", "'batch':'a:1'", hub_move(rig, 1, 1));
    hub_ask(rig, reader, "open", NULL, NULL);
    hub_ok(rig, "submit", "'batch':'a:2'", hub_move(rig, 3, 1));
    assert_non_null(hub_hear(reader));
    char *before = hub_export(rig, "'view':'json'");

    hub_rig_sql(rig, BREAK_THE_STORE);
    hub_send(rig, rig->admin, "submit", "'batch':'a:3'", hub_move(rig, 1, 2));
    scn_job *commit = hub_rig_job(rig, SCN_JOB_COMMIT);
    scn_job_run(commit);
    hub_rig_sql(rig, MEND_THE_STORE);
    hub_send(rig, rig->admin, "submit", "'batch':'a:4'", hub_delete_from(rig, 1, 2));
    scn_hub_finish_job(rig->hub, commit, rig->now);
    assert_string_equal(hub_code(hub_hear(rig->admin)), "storage");
    assert_string_equal(hub_code(hub_hear(rig->admin)), "storage");
    assert_null(hub_hear(reader));
    assert_export(rig, "'view':'json'", before);
    assert_false(scn_hub_health(rig->hub, NULL));

    const char *late = "'batch':'a:5','after':'a:4'";
    assert_string_equal(hub_code(hub_ask(rig, rig->admin, "submit", late, hub_move(rig, 3, 5))),
                        "storage");
    hub_rig_pass(rig, 1000);
    assert_true(scn_hub_health(rig->hub, NULL));
    assert_int_equal(
        hub_int(hub_ok(rig, "submit", "'batch':'a:3'", hub_move(rig, 1, 2)), "revision"), 4);
    assert_int_equal(hub_int(hub_hear(reader), "revision"), 4);
    free(before);
}

static uint64_t slow_disk_clock(void) {
    static uint64_t nanoseconds;
    return nanoseconds += 5000000;
}

static void slow_the_disk(hub_rig *rig) {
    rig->options.clock_ns = slow_disk_clock;
    hub_rig_reopen(rig);
    for (int x = 1; x <= 9; x++) {
        hub_ok(rig, "submit", NULL, hub_move(rig, 1, x));
    }
}

// Writes an edit's commit, and returns its sync.
static scn_job *write_unsynced(hub_rig *rig, int x) {
    hub_send(rig, rig->admin, "submit", NULL, hub_move(rig, 1, x));
    scn_hub_tick(rig->hub, ++rig->now);
    scn_job *commit = hub_rig_job(rig, SCN_JOB_COMMIT);
    scn_job *sync = scn_job_sync_of(commit);
    assert_non_null(sync);
    hub_rig_finish(rig, commit);
    return sync;
}

static void commits_overlap_on_a_slow_disk_and_nothing_is_told_before_its_sync(void **state) {
    hub_rig *rig = *state;
    slow_the_disk(rig);
    hub_client *reader = hub_rig_connect(rig);
    scn_job *first = write_unsynced(rig, 10);
    hub_send(rig, reader, "users", NULL, NULL);
    hub_rig_finish(rig, hub_rig_job(rig, SCN_JOB_QUICK));
    hub_rig_finish(rig, write_unsynced(rig, 11));
    assert_null(hub_hear(rig->admin));
    assert_null(hub_hear(reader));

    hub_rig_finish(rig, first);
    assert_int_equal(hub_int(hub_hear(rig->admin), "revision"), 11);
    assert_int_equal(hub_int(hub_hear(rig->admin), "revision"), 12);
    assert_string_equal(hub_code(hub_hear(reader)), "ok");
}

static void a_failed_commit_spares_the_one_that_it_overlaps(void **state) {
    hub_rig *rig = *state;
    slow_the_disk(rig);
    scn_job *first = write_unsynced(rig, 10);
    hub_rig_sql(rig, BREAK_THE_STORE);
    hub_rig_finish(rig, write_unsynced(rig, 11));
    hub_rig_sql(rig, MEND_THE_STORE);
    hub_send(rig, rig->admin, "submit", NULL, hub_move(rig, 1, 12));
    scn_hub_tick(rig->hub, ++rig->now);
    assert_null(scn_hub_next_job(rig->hub));

    hub_rig_finish(rig, first);
    assert_int_equal(hub_int(hub_hear(rig->admin), "revision"), 11);
    assert_string_equal(hub_code(hub_hear(rig->admin)), "storage");
    assert_string_equal(hub_code(hub_hear(rig->admin)), "storage");
    char *file = hub_export(rig, NULL);
    assert_non_null(strstr(file, "X: 10\n"));
    free(file);
}

static void failed_large_writes_leave_no_trace(void **state) {
    hub_rig *rig = *state;
    hub_ok(rig, "publish", "'name':'large','scene':null", hub_level(rig, LARGE_LEVEL));
    char *before = hub_export(rig, "'scene':'large','view':'json'");
    int64_t parts = hub_rig_sql(rig, "SELECT count(*) FROM parts");

    hub_rig_sql(rig, BREAK_THE_STORE);
    const char *diff = hub_delete_from(rig, 1, LARGE_LEVEL);
    assert_string_equal(hub_code(hub_ask(rig, rig->admin, "submit", "'scene':'large'", diff)),
                        "storage");
    const char *other = "'name':'other','scene':null";
    assert_string_equal(
        hub_code(hub_ask(rig, rig->admin, "publish", other, hub_level(rig, LARGE_LEVEL))),
        "storage");
    assert_string_equal(hub_code(hub_ask(rig, rig->admin, "schema_set", NULL, "Schema: ours\n")),
                        "storage");
    assert_true(hub_rig_sql(rig, "SELECT count(*) FROM parts") > parts);
    hub_rig_sql(rig, MEND_THE_STORE);
    hub_rig_pass(rig, 1000);

    assert_int_equal(hub_rig_sql(rig, "SELECT count(*) FROM parts"), parts);
    assert_export(rig, "'scene':'large','view':'json'", before);
    assert_int_equal(hub_int(hub_ok(rig, "schema_set", NULL, "Schema: ours\n"), "revision"), 2);
    hub_ok(rig, "publish", other, hub_level(rig, 1));
    free(before);
}

static void a_small_scene_goes_on_while_a_large_one_is_read_and_stored(void **state) {
    hub_rig *rig = *state;
    hub_client *publisher = hub_rig_connect(rig);
    hub_send(rig, publisher, "publish", "'name':'large','scene':null", hub_level(rig, LARGE_LEVEL));
    scn_job *reading = hub_rig_job(rig, SCN_JOB_LONG);
    hub_ok(rig, "submit", NULL, hub_move(rig, 1, 1));
    hub_rig_finish(rig, reading);

    hub_send(rig, rig->admin, "submit", NULL, hub_move(rig, 1, 2));
    hub_rig_finish(rig, hub_rig_job(rig, SCN_JOB_COMMIT));
    assert_int_equal(hub_int(hub_hear(rig->admin), "revision"), 3);
    assert_null(hub_hear(publisher));

    // A crash now leaves half a scene's parts behind, and no scene.
    hub_rig_reopen(rig);
    assert_string_equal(hub_code(hub_ask(rig, rig->admin, "export", "'scene':'large'", NULL)),
                        "not_found");
    assert_true(hub_rig_sql(rig, "SELECT count(*) FROM parts") > 1);
    hub_rig_pass(rig, 1000);
    assert_int_equal(hub_rig_sql(rig, "SELECT count(*) FROM parts"), 1);
}

static void an_edit_goes_ahead_of_reads_that_wait_but_not_of_its_own_peers(void **state) {
    hub_rig *rig = *state;
    hub_client *reader = hub_rig_connect(rig);
    hub_client *editor = hub_rig_connect(rig);
    for (int i = 0; i < 3; i++) {
        hub_send(rig, reader, "export", "'at':null", NULL);
    }
    hub_send(rig, reader, "submit", NULL, hub_move(rig, 1, 7));
    hub_send(rig, editor, "submit", NULL, hub_move(rig, 2, 7));
    hub_rig_pass(rig, 0);
    assert_int_equal(hub_int(hub_hear(editor), "revision"), 2);
    static const int64_t revisions[] = {1, 2, 2, 3};
    for (size_t i = 0; i < SCN_COUNT(revisions); i++) {
        assert_int_equal(hub_int(hub_hear(reader), "revision"), revisions[i]);
    }
}

static void peers_take_turns_in_a_room(void **state) {
    hub_rig *rig = *state;
    hub_client *flooders[] = {hub_rig_connect(rig), hub_rig_connect(rig)};
    for (int i = 0; i < 40; i++) {
        hub_send(rig, flooders[i % 2], "create", NULL, NULL);
    }
    assert_in_range(hub_int(hub_ok(rig, "create", NULL, NULL), "revision"), 2, 4);
    for (int64_t id = 2; id <= 21; id++) {
        assert_int_equal(scn_message_re(hub_hear(flooders[0])), id);
    }
}

static void small_edits_share_one_turn(void **state) {
    hub_rig *rig = *state;
    hub_client *flooder = hub_rig_connect(rig);
    hub_ok(rig, "submit", NULL, hub_move(rig, 1, 1));
    for (int x = 2; x <= 20; x++) {
        hub_send(rig, flooder, "create", NULL, NULL);
        hub_send(rig, rig->admin, "submit", NULL, hub_move(rig, 1, x));
    }
    assert_int_equal(hub_int(hub_ok(rig, "submit", NULL, hub_move(rig, 1, 21)), "revision"), 23);
}

static void peers_take_turns_in_the_pool(void **state) {
    hub_rig *rig = *state;
    hub_client *flooder = hub_rig_connect(rig);
    for (int i = 0; i < 40; i++) {
        char name[48];
        snprintf(name, sizeof name, "'name':'copy%d','scene':null", i);
        hub_send(rig, flooder, "publish", name, hub_level(rig, 1));
    }
    hub_send(rig, rig->admin, "checkpoints", NULL, NULL);
    hub_rig_finish(rig, hub_rig_job(rig, SCN_JOB_QUICK));
    hub_rig_finish(rig, hub_rig_job(rig, SCN_JOB_COMMIT));
    hub_rig_finish(rig, hub_rig_job(rig, SCN_JOB_QUICK));
    assert_string_equal(hub_code(hub_hear(rig->admin)), "ok");
}

static void a_slow_reader_is_dropped_with_a_reason_and_resumes(void **state) {
    hub_rig *rig = *state;
    rig->options.reader_bytes = 8192;
    hub_rig_reopen(rig);
    hub_client *reader = hub_rig_connect(rig);
    char cursor[128];
    snprintf(cursor, sizeof cursor, "'cursor':{'revision':1,'hash':'%s'}",
             scn_get_text(hub_ask(rig, reader, "open", NULL, NULL)->header, "hash"));
    for (int x = 1; x <= 100; x++) {
        hub_ok(rig, "submit", NULL, hub_move(rig, 1, x));
        assert_true(scn_hub_count(rig->hub).queued_bytes < 2 * rig->options.reader_bytes);
    }
    assert_string_equal(hub_code(hub_hear(reader)), "unreachable");
    assert_int_equal(scn_peer_state_of(reader->peer), SCN_PEER_CLOSING);
    scn_hub_disconnect(rig->hub, reader->peer);

    reader = hub_rig_connect(rig);
    assert_string_equal(scn_get_text(hub_ask(rig, reader, "open", cursor, NULL)->header, "mode"),
                        "log");
    hub_ok(rig, "submit", NULL, hub_move(rig, 1, 0));
    for (int revision = 2; revision <= 102; revision++) {
        if (!hub_hear(reader)) {
            hub_rig_pass(rig, 0);
            hub_hear(reader);
        }
        assert_int_equal(hub_int(&reader->last, "revision"), revision);
    }
}

static void a_peer_that_asks_without_reading_is_made_to_wait(void **state) {
    hub_rig *rig = *state;
    rig->options.reader_bytes = 16384;
    hub_rig_reopen(rig);
    for (int i = 0; i < 100; i++) {
        hub_send(rig, rig->admin, "export", NULL, NULL);
    }
    hub_rig_pass(rig, 0);
    assert_false(scn_peer_wants_input(rig->admin->peer));
    assert_true(scn_hub_count(rig->hub).queued_bytes < rig->options.reader_bytes);
    int answers = 0;
    for (int turn = 0; turn < 100; turn++) {
        for (; hub_hear(rig->admin); answers++) {
            assert_string_equal(hub_code(&rig->admin->last), "ok");
        }
        hub_rig_pass(rig, 0);
    }
    assert_int_equal(answers, 100);
    assert_true(scn_peer_wants_input(rig->admin->peer));
}

static void a_viewer_who_joins_amid_edits_misses_none(void **state) {
    hub_rig *rig = *state;
    hub_client *viewer = hub_rig_connect(rig);
    hub_send(rig, viewer, "open", "'view':'json'", NULL);
    hub_rig_finish(rig, hub_rig_job(rig, SCN_JOB_QUICK)); // the plan
    hub_rig_finish(rig, hub_rig_job(rig, SCN_JOB_QUICK)); // the copy
    scn_job *encoding = hub_rig_job(rig, SCN_JOB_QUICK);
    hub_ok(rig, "submit", NULL, hub_move(rig, 1, 77));
    hub_rig_finish(rig, encoding);
    hub_ok(rig, "submit", NULL, hub_move(rig, 1, 78));

    assert_int_equal(hub_int(hub_hear(viewer), "revision"), 1);
    assert_null(strstr(viewer->last.body.ptr, "\"77\""));
    assert_int_equal(hub_int(hub_hear(viewer), "revision"), 2);
    assert_non_null(strstr(viewer->last.body.ptr, "\"77\""));
    assert_int_equal(hub_int(hub_hear(viewer), "revision"), 3);
}

static void a_large_scene_is_joined_from_a_recent_image_and_the_log(void **state) {
    hub_rig *rig = *state;
    hub_ok(rig, "publish", "'name':'large','scene':null", hub_level(rig, LARGE_LEVEL));
    hub_ok(rig, "submit", "'scene':'large'", hub_move(rig, 1, 1));
    hub_rig_reopen(rig);
    const scn_message *opened = hub_ok(rig, "open", "'scene':'large'", NULL);
    assert_int_equal(hub_int(opened, "revision"), 1);
    assert_int_equal(hub_int(opened, "head"), 2);
    assert_true(strcmp(opened->body.ptr, hub_level(rig, LARGE_LEVEL)) == 0);
    assert_int_equal(hub_int(hub_hear(rig->admin), "revision"), 2);
    assert_int_equal(scn_hub_count(rig->hub).loaded_scenes, 0);
}

static void an_idle_scene_leaves_memory_and_comes_back(void **state) {
    hub_rig *rig = *state;
    hub_ok(rig, "open", NULL, NULL);
    hub_ok(rig, "submit", NULL, hub_move(rig, 1, 1));
    hub_rig_pass(rig, 60000);
    assert_int_equal(scn_hub_count(rig->hub).loaded_scenes, 1);
    hub_rig_pass(rig, 600000);
    assert_int_equal(scn_hub_count(rig->hub).loaded_scenes, 0);
    assert_int_equal(hub_int(hub_ok(rig, "submit", NULL, hub_move(rig, 1, 1)), "changes"), 0);
}

static void draining_finishes_what_was_asked_and_refuses_more(void **state) {
    hub_rig *rig = *state;
    hub_send(rig, rig->admin, "submit", NULL, hub_move(rig, 1, 1));
    hub_send(rig, rig->admin, "submit", "'batch':'waits:1'", hub_move(rig, 1, 3));
    scn_hub_drain(rig->hub);
    hub_send(rig, rig->admin, "submit", NULL, hub_move(rig, 1, 2));
    assert_string_equal(hub_code(hub_hear(rig->admin)), "unreachable");
    assert_false(scn_hub_is_idle(rig->hub));
    hub_rig_pass(rig, 0);
    assert_string_equal(hub_code(hub_hear(rig->admin)), "unreachable");
    assert_int_equal(hub_int(hub_hear(rig->admin), "revision"), 2);
    assert_true(scn_hub_is_idle(rig->hub));
}

static int64_t wal_pages(const hub_rig *rig) {
    char path[sizeof rig->path + sizeof "-wal"];
    struct stat file;
    snprintf(path, sizeof path, "%s-wal", rig->path);
    assert_int_equal(stat(path, &file), 0);
    return file.st_size / 4096;
}

static sqlite3 *start_reading(const hub_rig *rig) {
    sqlite3 *db = NULL;
    assert_int_equal(sqlite3_open(rig->path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, "BEGIN; SELECT * FROM scenes", NULL, NULL, NULL), SQLITE_OK);
    return db;
}

// A reader keeps each copy from taking in the commit beside it, as if that had come a moment later.
static void the_pool_copies_the_wal_which_stays_short_under_constant_writing(void **state) {
    hub_rig *rig = *state;
    rig->options.wal_pages = 8;
    hub_rig_reopen(rig);
    hub_ok(rig, "submit", NULL, hub_move(rig, 1, 1));
    int copies = 0;
    for (int x = 2; x < 100; x++) {
        hub_send(rig, rig->admin, "submit", NULL, hub_move(rig, 1, x));
        scn_job *first = scn_hub_next_job(rig->hub);
        if (scn_job_kind_of(first) == SCN_JOB_COMMIT) {
            hub_rig_finish(rig, first);
            continue;
        }
        copies++;
        scn_job *commit = hub_rig_job(rig, SCN_JOB_COMMIT);
        sqlite3 *reader = start_reading(rig);
        scn_job_run(commit);
        hub_rig_finish(rig, first);
        sqlite3_close(reader);
        scn_hub_finish_job(rig->hub, commit, rig->now);
        // For all that the hub knows, the log is now all copied, and another copy is not safe.
        assert_null(scn_hub_next_job(rig->hub));
    }
    assert_in_range(copies, 10, 50);
    assert_in_range(wal_pages(rig), 8, 8 * 8 + 24);
    hub_rig_reopen(rig);
    assert_int_equal(hub_int(hub_ok(rig, "submit", NULL, hub_move(rig, 1, 0)), "revision"), 101);
}

static void more_conflicts_than_fit_in_a_message_come_in_pages(void **state) {
    hub_rig *rig = *state;
    enum {
        COUNT = 40
    };
    hub_ok(rig, "publish", "'name':'many','scene':null", hub_level(rig, COUNT));
    scn_buf diff = {0};
    scn_buf_add_text(&diff, "Changes:\n");
    for (int id = 1; id <= COUNT; id++) {
        scn_buf_format(&diff, "  - {Set: %d, Path: Seed, From: old, To: ", id);
        scn_buf_add_repeated(&diff, 'x', 70000);
        scn_buf_add_text(&diff, "}\n");
    }
    const scn_message *reply = hub_ok(rig, "submit", "'scene':'many'", diff.ptr);
    assert_true(scn_get_bool(reply->header, "more", false));
    assert_int_equal(hub_int(reply, "opened"), COUNT);
    scn_buf_free(&diff);

    size_t seen = 0;
    int pages = 0;
    for (bool more = true; more && pages < COUNT; pages++) {
        char fields[64];
        snprintf(fields, sizeof fields, "'scene':'many','after':%zu", seen);
        reply = hub_ok(rig, "conflicts", fields, NULL);
        seen += json_array_size(json_object_get(reply->header, "conflicts"));
        more = scn_get_bool(reply->header, "more", false);
    }
    assert_true(pages > 1);
    assert_int_equal(seen, COUNT);
    reply = hub_ok(rig, "resolve", "'scene':'many','all':true,'take':true", NULL);
    assert_int_equal(hub_int(reply, "changes"), COUNT);
    assert_true(hub_ok(rig, "export", "'scene':'many'", NULL)->body.len > (size_t)COUNT * 70000);
}

static void conflicts_of_a_revision_that_was_never_stored_do_not_count(void **state) {
    hub_rig *rig = *state;
    scn_buf diff = {0};
    scn_buf_add_text(&diff, "Changes:\n");
    for (int id = 1000; id < 2500; id++) {
        scn_buf_format(&diff, "  - {Set: %d, Path: Place.X, From: 0, To: 1}\n", id);
    }
    hub_rig_sql(rig, BREAK_THE_STORE);
    assert_string_equal(hub_code(hub_ask(rig, rig->admin, "submit", NULL, diff.ptr)), "storage");
    hub_rig_sql(rig, MEND_THE_STORE);
    assert_true(hub_rig_sql(rig, "SELECT count(*) FROM conflicts") > 0);

    hub_ok(rig, "submit", NULL, "Changes: [{Set: 1001, Path: Place.X, From: 0, To: 2}]");
    hub_rig_reopen(rig);
    assert_int_equal(scn_hub_count(rig->hub).open_conflicts, 1);
    const json_t *open = json_object_get(hub_ok(rig, "conflicts", NULL, NULL)->header, "conflicts");
    assert_int_equal(json_array_size(open), 1);
    assert_string_equal(scn_get_text(json_array_get(open, 0), "incoming"), "{Place.X: 2}");

    hub_ok(rig, "submit", NULL, diff.ptr);
    hub_rig_reopen(rig);
    assert_int_equal(scn_hub_count(rig->hub).open_conflicts, 1500);
    scn_buf_free(&diff);
}

static void blame_and_log_reach_back_over_many_revisions(void **state) {
    hub_rig *rig = *state;
    hub_ok(rig, "submit", NULL, "Changes: [{Set: 1, Path: Seed, To: early}]");
    hub_ok(rig, "submit", NULL, hub_move(rig, 2, 1));
    for (int x = 1; x <= 1100; x++) {
        hub_send(rig, rig->admin, "submit", NULL, hub_move(rig, 1, x));
    }
    const json_t *fields =
        json_object_get(hub_ok(rig, "blame", "'entity':'1'", NULL)->header, "fields");
    const int64_t revisions[] = {1, 1103, 2}; // the id, Place.X and Seed
    for (size_t i = 0; i < SCN_COUNT(revisions); i++) {
        assert_int_equal(scn_get_int(json_array_get(fields, i), "revision", 0), revisions[i]);
    }
    const json_t *log = json_object_get(hub_ok(rig, "log", "'entity':'2'", NULL)->header, "log");
    assert_int_equal(json_array_size(log), 2);
}

// The header of a live edit is scanned by hand, and must mean what it does to a JSON parser.
static void a_header_means_the_same_however_it_is_spelled(void **state) {
    hub_rig *rig = *state;
    static const struct {
        const char *fields;
        const char *code;
        const char *message; // in the log; NULL when no revision is made
    } cases[] = {
        {"'message':'first'", "ok", "first"},
        {" 'message' : 'spaced, {out}' ", "ok", "spaced, {out}"},
        {"'message':'a\\u0042\\\\'", "ok", "aB\\"},
        {"'message':'caf\xc3\xa9'", "ok", "caf\xc3\xa9"},
        {"'message':'one','message':'two'", "ok", "two"},
        {"'message':'','unknown':[1]", "ok", ""},
        {"'dry_run':true", "ok", NULL},
        {"'scene':'other'", "not_found", NULL},
        {"'batch':''", "bad_input", NULL},
        {"'after':'never:1'", "storage", NULL},
    };
    int64_t head = 1;
    for (size_t i = 0; i < SCN_COUNT(cases); i++) {
        const char *diff = hub_move(rig, 1, (int)i + 1);
        assert_string_equal(hub_code(hub_ask(rig, rig->admin, "submit", cases[i].fields, diff)),
                            cases[i].code);
        const scn_message *latest = hub_ok(rig, "show", NULL, NULL);
        head += cases[i].message != NULL;
        assert_int_equal(hub_int(latest, "revision"), head);
        if (cases[i].message) {
            assert_string_equal(scn_get_text(latest->header, "message"), cases[i].message);
        }
    }
    hub_ok(rig, "archive", NULL, NULL);
    assert_string_equal(hub_code(hub_ask(rig, rig->admin, "submit", NULL, hub_move(rig, 1, 0))),
                        "bad_input");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HUB_TEST(nothing_is_told_before_the_commit_which_takes_many_edits),
        HUB_TEST(a_commit_that_nobody_heard_of_counts_once),
        HUB_TEST(a_failed_commit_takes_back_all_that_was_built_on_it),
        HUB_TEST(commits_overlap_on_a_slow_disk_and_nothing_is_told_before_its_sync),
        HUB_TEST(a_failed_commit_spares_the_one_that_it_overlaps),
        HUB_TEST(failed_large_writes_leave_no_trace),
        HUB_TEST(a_small_scene_goes_on_while_a_large_one_is_read_and_stored),
        HUB_TEST(an_edit_goes_ahead_of_reads_that_wait_but_not_of_its_own_peers),
        HUB_TEST(peers_take_turns_in_a_room),
        HUB_TEST(small_edits_share_one_turn),
        HUB_TEST(peers_take_turns_in_the_pool),
        HUB_TEST(a_slow_reader_is_dropped_with_a_reason_and_resumes),
        HUB_TEST(a_peer_that_asks_without_reading_is_made_to_wait),
        HUB_TEST(a_viewer_who_joins_amid_edits_misses_none),
        HUB_TEST(a_large_scene_is_joined_from_a_recent_image_and_the_log),
        HUB_TEST(an_idle_scene_leaves_memory_and_comes_back),
        HUB_TEST(the_pool_copies_the_wal_which_stays_short_under_constant_writing),
        HUB_TEST(draining_finishes_what_was_asked_and_refuses_more),
        HUB_TEST(more_conflicts_than_fit_in_a_message_come_in_pages),
        HUB_TEST(conflicts_of_a_revision_that_was_never_stored_do_not_count),
        HUB_TEST(blame_and_log_reach_back_over_many_revisions),
        HUB_TEST(a_header_means_the_same_however_it_is_spelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
