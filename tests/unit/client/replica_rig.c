#include "tests/unit/client/replica_rig.h"

#include "client/platform/folder.h"
#include "client/platform/paths.h"

#include <sodium.h>
#include <uv.h>

void must(bool succeeded, const scn_error *error) {
    if (!succeeded) {
        fail_msg("%s", error->message);
        abort(); // not reached, which the analyzer cannot tell
    }
}

char *make_temporary_folder(void) {
    char parent[1024];
    size_t size = sizeof parent;
    assert_int_equal(uv_os_tmpdir(parent, &size), 0);
    char *pattern = scn_filepath_join(parent, "scenesync-XXXXXX");
    uv_fs_t request;
    assert_int_equal(uv_fs_mkdtemp(NULL, &request, pattern, NULL), 0);
    char *folder = scn_strdup(request.path);
    uv_fs_req_cleanup(&request);
    free(pattern);
    return folder;
}

static void count_event(void *context, const scn_replica_event *event) {
    ((peer *)context)->events[event->kind]++;
}

void disconnect(peer *p) {
    queue_clear(&p->up);
    queue_clear(&p->connection.down);
    p->connection.sent_through = 0;
    if (p->replica) {
        scn_replica_disconnected(p->replica);
    }
}

void reconnect(peer *p) {
    disconnect(p);
    scn_replica_connected(p->replica, true);
}

void restart(peer *p) {
    disconnect(p);
    scn_replica_close(p->replica);
    scn_error error;
    scn_replica_options options = {.path = p->path,
                                   .store = p->store,
                                   .key = p->key,
                                   .track_touched = true,
                                   .on_event = count_event,
                                   .context = p};
    p->replica = scn_replica_open(&options, &error);
    must(p->replica, &error);
    // These tests never cut the power.
    scn_db_script(scn_local_db(scn_replica_store(p->replica)), "PRAGMA synchronous = OFF");
}

bool send_requests(peer *p) {
    size_t before = p->up.count;
    for (;;) {
        scn_str body;
        scn_message request = {
            scn_replica_next_request(p->replica, ++p->last_id, p->rig->now, &body), {0}};
        if (!request.header) {
            return p->up.count > before;
        }
        scn_buf_add(&request.body, body);
        SCN_PUSH(p->up, request);
    }
}

bool serve(peer *p) {
    bool any = p->up.count > 0;
    for (size_t i = 0; i < p->up.count; i++) {
        model_handle(&p->rig->server, &p->connection, &p->up.items[i]);
    }
    queue_clear(&p->up);
    return any;
}

bool deliver(peer *p) {
    model_broadcast(&p->rig->server, &p->connection);
    message_queue *down = &p->connection.down;
    bool any = down->count > 0;
    for (size_t i = 0; i < down->count; i++) {
        scn_error error;
        must(scn_replica_receive(p->replica, down->items[i].header,
                                 scn_buf_str(&down->items[i].body), p->rig->now, &error),
             &error);
    }
    queue_clear(down);
    return any;
}

void exchange(peer *p) {
    for (int round = 0; round < 100; round++) {
        send_requests(p);
        serve(p);
        if (!deliver(p)) {
            return;
        }
    }
    fail_msg("the replica does not come to rest");
}

void sync_up(peer *p) {
    reconnect(p);
    exchange(p);
    scn_replica_status status = scn_replica_get_status(p->replica);
    must(status.settled, &status.stuck);
    scn_error error;
    const scn_scene *view = scn_replica_view(p->replica, &error);
    must(view, &error);
    scn_buf ours = {0};
    scn_buf theirs = {0};
    scn_scene_write(view, &ours);
    scn_scene_write(p->rig->server.scene, &theirs);
    assert_string_equal(ours.ptr, theirs.ptr);
    scn_buf_free(&ours);
    scn_buf_free(&theirs);
}

void join(peer *p) {
    scn_error error;
    must(scn_replica_follow(p->replica, "level", &error), &error);
    sync_up(p);
}

bool try_add(peer *p, const char *text, const scn_work_options *options, int64_t *work,
             scn_error *error) {
    scn_diff diff = {0};
    must(scn_diff_read(&diff, scn_str_of(text), "diff", error), error);
    bool added = scn_replica_add(p->replica, &diff, options, work, error);
    scn_diff_free(&diff);
    return added;
}

int64_t move_with(peer *p, const char *id, int x, const scn_work_options *options) {
    char text[128];
    snprintf(text, sizeof text, "Changes: [{Set: %s, Path: X, From: %d, To: %d}]", id,
             x_seen_by(p, id), x);
    int64_t work = 0;
    scn_error error;
    must(try_add(p, text, options, &work, &error), &error);
    return work;
}

int64_t move(peer *p, const char *id, int x) {
    return move_with(p, id, x, NULL);
}

int x_in(const scn_scene *scene, const char *id) {
    assert_non_null(scene);
    const scn_entity *entity = scn_scene_find(scene, scn_str_of(id));
    assert_non_null(entity);
    scn_arena arena = {0};
    scn_str text = scn_node_text(scn_node_child(scn_entity_parse(entity, &arena), "X"));
    int x = (int)strtol(scn_str_copy(&arena, text).ptr, NULL, 10);
    scn_arena_free(&arena);
    return x;
}

int x_seen_by(peer *p, const char *id) {
    return x_in(scn_replica_view(p->replica, NULL), id);
}

size_t pending(const peer *p) {
    return scn_replica_get_status(p->replica).pending;
}

static void start_peer(rig *r, peer *p, const char *name) {
    p->rig = r;
    p->path = scn_filepath_join(r->folder, name);
    restart(p);
}

int rig_setup(void **state) {
    rig *r = *state = scn_alloc(sizeof *r);
    r->folder = make_temporary_folder();
    r->now = 1700000000000;
    start_peer(r, &r->ada, "ada.db");
    start_peer(r, &r->ben, "ben.db");
    start_peer(r, &r->cy, "cy.db");
    scn_error error;
    scn_scene *scene = scn_scene_read(SCN_STR("Scene: Test\nEntities:\n"
                                              "  - Entity: 1\n    X: 0\n"
                                              "  - Entity: 2\n    X: 0\n"
                                              "  - Entity: 3\n    X: 0\n"),
                                      &(scn_read_options){.file = "level.scene"}, &error);
    must(scene && scn_replica_publish(r->ada.replica, "level", scene, r->now, &error), &error);
    scn_scene_free(scene);
    sync_up(&r->ada);
    join(&r->ben);
    return 0;
}

int rig_teardown(void **state) {
    rig *r = *state;
    peer *peers[] = {&r->ada, &r->ben, &r->cy};
    for (size_t i = 0; i < SCN_COUNT(peers); i++) {
        disconnect(peers[i]);
        scn_replica_close(peers[i]->replica);
        free(peers[i]->path);
    }
    model_restore(&r->server, 0);
    scn_folder_remove(r->folder, NULL);
    free(r->folder);
    free(r);
    return 0;
}
