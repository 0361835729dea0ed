// A simulated designer's machine: hosts a replica, and carries its messages.
#include "protocol/features.h"
#include "tests/simulation/conflicts.h"
#include "tests/simulation/designer.h"
#include "tests/simulation/drags.h"
#include "tests/simulation/drift.h"
#include "tests/simulation/world.h"

#include <stdio.h>

enum {
    HELLO = -1,
    COMMAND = -2
};

static void on_event(void *context, const scn_replica_event *event) {
    workspace *s = context;
    size_t number = (size_t)event->work < s->works.count ? s->works.items[event->work] : 0;
    if (event->kind == SCN_REPLICA_ACCEPTED && number && !event->recovered) {
        s->world->model.works.items[number - 1].acknowledged = true;
    }
    if (event->kind == SCN_REPLICA_REFUSED) {
        broken("%s had work refused: %s", s->disk.name, event->error->message);
    }
    if (event->kind == SCN_REPLICA_FORKED && !s->world->restored) {
        broken("%s sees a fork, though nothing was restored", s->disk.name);
    }
    if (event->kind == SCN_REPLICA_REPAIRED && !s->world->has_drifted) {
        broken("%s differed from the server, through no fault that was put in", s->disk.name);
    }
    // This excuses no missing work, since its author can always offer that again.
    if (event->kind == SCN_REPLICA_UNRECOVERED && !event->rejection) {
        broken("%s cannot offer some lost work, and has set no scene aside", s->disk.name);
    }
}

void workspace_start(workspace *s) {
    if (s->replica || !s->exists) {
        return;
    }
    char path[64];
    (void)snprintf(path, sizeof path, "/%s/replica.db", s->disk.name);
    s->disk.fuse = s->disk.faults = 0;
    disk_power_on(&s->disk);
    scn_error error;
    s->replica = scn_replica_open(
        &(scn_replica_options){.path = path, .previews = true, .on_event = on_event, .context = s},
        &error);
    if (!s->replica || (!scn_replica_get_status(s->replica).revision &&
                        !scn_replica_follow(s->replica, "level", &error))) {
        broken("%s does not start: %s", s->disk.name, error.message);
    }
}

static void empty(queue *q) {
    for (size_t i = 0; i < q->count; i++) {
        scn_buf_free(&q->items[i]);
    }
    free(q->items);
    *q = (queue){0};
}

static scn_buf take_first(queue *q) {
    scn_buf first = q->items[0];
    memmove(q->items, q->items + 1, --q->count * sizeof first);
    return first;
}

void workspace_cut(workspace *s) {
    if (s->wire.peer) {
        scn_hub_disconnect(s->world->hub, s->wire.peer);
    }
    s->wire.peer = NULL;
    empty(&s->wire.up);
    empty(&s->wire.down);
    if (s->replica && s->signed_in) {
        scn_replica_disconnected(s->replica);
    }
    s->signed_in = false;
}

void workspace_crash(workspace *s) {
    if (!s->replica) {
        return;
    }
    say(s->world, "%s loses power", s->disk.name);
    disk_power_off(&s->disk);
    workspace_cut(s);
    scn_replica_close(s->replica);
    s->replica = NULL;
}

static void post(workspace *s, json_t *header, scn_str body) {
    scn_message message = {header, {0}};
    scn_buf_add(&message.body, body);
    scn_buf bytes = {0};
    scn_message_write(&message, &bytes);
    SCN_PUSH(s->wire.up, bytes);
    scn_message_free(&message);
}

void workspace_connect(workspace *s) {
    if (!s->replica || !s->world->hub || s->wire.peer) {
        return;
    }
    workspace_cut(s);
    s->wire.peer = scn_hub_connect(s->world->hub, &s->wire, s->world->now);
    json_t *hello =
        json_pack("{ss si si ss}", "type", "hello", "id", HELLO, "protocol", 1, "token", s->token);
    scn_features_offer(hello);
    post(s, hello, (scn_str){0});
}

// A machine whose disk has just lost power says nothing more.
static bool is_up(workspace *s) {
    if (s->disk.off) {
        workspace_crash(s);
    }
    return s->replica;
}

bool workspace_send(workspace *s, size_t most) {
    world *w = s->world;
    while (is_up(s) && s->signed_in) {
        scn_str body;
        json_t *header = scn_replica_next_request(s->replica, ++w->last_id, w->now, &body);
        if (!header) {
            break;
        }
        post(s, header, body);
    }
    size_t sent = 0;
    for (; is_up(s) && s->wire.peer && s->wire.up.count && sent < most; sent++) {
        scn_buf message = take_first(&s->wire.up);
        say(w, "%s sends %s", s->disk.name, message.ptr);
        scn_hub_receive(w->hub, s->wire.peer, scn_buf_str(&message), w->now);
        scn_buf_free(&message);
    }
    server_turn(w);
    return sent;
}

static void hear(workspace *s, scn_str bytes) {
    scn_message message;
    scn_error error;
    say(s->world, "%s hears %.*s", s->disk.name, (int)(bytes.len < 300 ? bytes.len : 300),
        bytes.ptr);
    if (!scn_message_parse(bytes, &message, &error)) {
        broken("the server sent nonsense: %s", error.message);
    }
    int64_t re = scn_message_re(&message);
    if (re == HELLO && scn_message_check(&message, NULL)) {
        s->signed_in = true;
        scn_replica_connected(s->replica, true);
        scn_replica_set_features(s->replica, scn_features_read(message.header));
    } else if (re != COMMAND && s->signed_in) {
        int64_t position = scn_replica_get_status(s->replica).position;
        scn_replica_receive(s->replica, message.header, scn_buf_str(&message.body), s->world->now,
                            NULL);
        if (scn_message_is(&message, "revision") &&
            scn_replica_get_status(s->replica).position > position && one_in(s->world->drifts)) {
            say(s->world, "%s gets that wrong", s->disk.name);
            s->world->has_drifted = true;
            drift(s->replica);
        }
    }
    scn_message_free(&message);
}

bool workspace_receive(workspace *s, size_t most) {
    if (!s->replica || !s->wire.down.count) {
        return false;
    }
    // As the driver does, store all that has arrived in one transaction.
    scn_error error;
    bool together = s->signed_in && one_in(2) && scn_replica_begin(s->replica, &error);
    for (size_t heard = 0; s->wire.down.count && heard < most; heard++) {
        scn_buf message = take_first(&s->wire.down);
        hear(s, scn_buf_str(&message));
        scn_buf_free(&message);
    }
    if (together && !scn_replica_commit(s->replica, &error)) {
        scn_replica_lost_messages(s->replica, &error, s->world->now);
    }
    is_up(s);
    return true;
}

void workspace_hand_over(workspace *s, int64_t id, size_t index) {
    s->world->model.works.items[index].handed_over = true;
    while (s->works.count <= (size_t)id) {
        SCN_PUSH(s->works, 0);
    }
    s->works.items[id] = index + 1;
}

void workspace_edit(workspace *s) {
    drag_commit(s);
    scn_scene *view = s->replica ? scn_replica_view(s->replica, NULL) : NULL;
    if (!view) {
        return;
    }
    assert_loads(view, s->disk.name);
    model *m = &s->world->model;
    size_t index = m->works.count;
    work made = {0};
    designer_edit(&made, view, index);
    scn_work_options options = {.message = scn_str_format(&made.changes.arena, "%zu", index).ptr};
    int64_t id = 0;
    scn_error error;
    bool healthy = !s->disk.faults && !s->disk.fuse;
    made.handed_over = scn_replica_add(s->replica, &made.changes, &options, &id, &error);
    if (!made.handed_over && healthy) {
        broken("%s cannot store an edit: %s", s->disk.name, error.message);
    }
    say(s->world, "%s makes work %zu%s", s->disk.name, index, made.handed_over ? "" : ", in vain");
    SCN_PUSH(m->works, made);
    if (made.handed_over) {
        workspace_hand_over(s, id, index);
    }
    is_up(s);
}

void workspace_command(workspace *s) {
    if (!s->signed_in) {
        return;
    }
    world *w = s->world;
    scn_arena arena = {0};
    scn_str entity = designer_pick(w->model.history.scene, &arena);
    json_int_t revision = 1 + (json_int_t)below((size_t)w->model.history.revision);
    bool take = !one_in(3);
    json_t *request;
    switch (below(6)) {
    case 0:
        request = json_pack("{ss sb}", "type", "undo", "further", take);
        break;
    case 1:
        request = take ? json_pack("{ss}", "type", "undo")
                       : json_pack("{ss sI}", "type", "undo", "at", revision);
        break;
    case 2:
    case 3:
        request = json_pack("{ss sb sb ss}", "type", "resolve", "all", true, "take", take,
                            "message", take ? "take" : "dismiss");
        break;
    case 4:
        request = json_pack("{ss s[s] si}", "type", "lock", "entities",
                            entity.len ? entity.ptr : "", "seconds", 1 + (int)below(5));
        break;
    default:
        request = json_pack("{ss sI}", "type", "restore", "at", revision);
    }
    scn_str batch = scn_str_format(&arena, "cc:%lld", (long long)++w->last_id);
    json_object_update_new(
        request, json_pack("{si ss ss}", "id", COMMAND, "scene", "level", "batch", batch.ptr));
    post(s, request, (scn_str){0});
    scn_arena_free(&arena);
}

void workspace_copy(workspace *to, const workspace *from) {
    if (to->exists || !from->replica) {
        return;
    }
    say(to->world, "%s is copied to %s", from->disk.name, to->disk.name);
    disk_copy(&to->disk, &from->disk);
    to->exists = true;
    to->token = from->token;
    for (size_t i = 0; i < from->works.count; i++) {
        SCN_PUSH(to->works, from->works.items[i]);
    }
    workspace_start(to);
}

void workspace_assert_mirrors_the_conflicts(workspace *s) {
    if (!s->replica || s->disk.faults || s->disk.fuse || !server_has_announced_all(s->world)) {
        return;
    }
    const history *h = &s->world->model.history;
    scn_replica_status status = scn_replica_get_status(s->replica);
    if (!status.caught_up || strcmp(status.hash, h->hash) != 0) {
        return;
    }
    json_t *mirror = scn_replica_conflicts(s->replica, NULL);
    assert_same_conflicts(h->conflicts, mirror, s->disk.name);
    json_decref(mirror);
}
