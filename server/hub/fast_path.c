#include "server/hub/fast_path.h"

#include "common/base/number.h"
#include "server/hub/branch.h"
#include "server/hub/pending.h"
#include "server/hub/quota.h"

typedef struct submission {
    scn_str type;
    scn_str id;
    scn_str scene;
    scn_str batch;
    scn_str after;
    scn_str gesture;
    scn_str message;
    scn_str body;
} submission;

// Whether the room knows, without the store, that the batch is new and in its turn.
static bool is_eligible(const scn_room *room, const submission *edit) {
    scn_batch batch = scn_batch_of(edit->batch);
    scn_batch before = scn_batch_of(edit->after);
    int64_t highest = 0;
    return room->scene && room->linked && edit->body.len <= room->hub->options.large_bytes &&
           edit->batch.len <= SCN_MAX_BATCH_BYTES && edit->gesture.len <= SCN_MAX_BATCH_BYTES &&
           edit->message.len <= SCN_MAX_REVISION_MESSAGE_BYTES &&
           scn_quota_has_room(room, room->project, edit->body.len, NULL) &&
           scn_room_knows_run(room, batch.run, &highest) && batch.counter > highest &&
           batch.counter >= 0 &&
           (edit->after.len == 0 ||
            (before.counter == highest && scn_str_equal(before.run, batch.run)));
}

// Whether the entities that a diff changes are small enough to splice on the loop.
static bool is_light(const scn_room *room, const scn_diff *diff) {
    size_t bytes = 0;
    for (size_t i = 0; i < diff->changes.count; i++) {
        const scn_change *change = &diff->changes.items[i];
        const scn_entity *entity = scn_scene_find(room->scene, change->entity);
        // What a delete sets off depends on what points at it, which may be anything.
        if (change->kind == SCN_DELETE && scn_room_is_large(room)) {
            return false;
        }
        bytes += entity ? scn_entity_text(entity).len : 0;
    }
    return bytes <= room->hub->options.large_bytes;
}

static bool decide(scn_request *request, const submission *edit) {
    scn_diff diff = {0};
    if (!scn_diff_read(&diff, edit->body, "the diff", NULL)) {
        return false;
    }
    scn_pending *pending = scn_pending_new(request);
    pending->revision = (scn_revision){.author = scn_request_user(request),
                                       .time = request->now,
                                       .batch = edit->batch,
                                       .gesture = edit->gesture,
                                       .message = edit->message};
    pending->batch = scn_batch_of(edit->batch);
    pending->highest = pending->batch.counter;
    bool decided = is_light(request->room, &diff) &&
                   scn_pending_apply(pending, &diff, NULL, NULL) && !pending->needs_store;
    scn_diff_free(&diff);
    if (decided) {
        scn_pending_finalise(pending);
        scn_pending_store(request);
    } else {
        scn_outcome_roll_back(&pending->outcome, request->room->scene);
        scn_request_drop_state(request);
    }
    return decided;
}

bool scn_fast_path_request(scn_request *request) {
    const json_t *header = request->header;
    submission edit = {.batch = scn_get_str(header, "batch"),
                       .after = scn_get_str(header, "after"),
                       .gesture = scn_get_str(header, "gesture"),
                       .message = scn_get_str(header, "message"),
                       .body = scn_buf_str(&request->body)};
    return !scn_get_bool(header, "dry_run", false) && !scn_has(header, "recovered") &&
           is_eligible(request->room, &edit) && decide(request, &edit);
}

// The plainest JSON only: one flat object of known keys, with ASCII strings that need no escapes.

static void skip_spaces(scn_str *rest) {
    while (rest->len > 0 && rest->ptr[0] == ' ') {
        *rest = scn_str_slice(*rest, 1, rest->len);
    }
}

static bool take(scn_str *rest, char mark) {
    skip_spaces(rest);
    bool found = rest->len > 0 && rest->ptr[0] == mark;
    *rest = scn_str_slice(*rest, found, rest->len);
    return found;
}

static bool take_span(scn_str *rest, char lowest, char highest, scn_str *span) {
    size_t end = 0;
    for (; end < rest->len; end++) {
        char byte = rest->ptr[end];
        if (byte < lowest || byte > highest || byte == '"' || byte == '\\') {
            break;
        }
    }
    *span = scn_str_slice(*rest, 0, end);
    *rest = scn_str_slice(*rest, end, rest->len);
    return end > 0;
}

static bool take_string(scn_str *rest, scn_str *text) {
    return take(rest, '"') && take_span(rest, ' ', '~', text) && take(rest, '"');
}

static bool take_member(scn_str *rest, submission *edit) {
    const struct {
        scn_str key;
        scn_str *value;
    } strings[] = {{SCN_STR("type"), &edit->type},       {SCN_STR("scene"), &edit->scene},
                   {SCN_STR("batch"), &edit->batch},     {SCN_STR("after"), &edit->after},
                   {SCN_STR("gesture"), &edit->gesture}, {SCN_STR("message"), &edit->message}};
    scn_str key;
    if (!take_string(rest, &key) || !take(rest, ':')) {
        return false;
    }
    for (size_t i = 0; i < SCN_COUNT(strings); i++) {
        if (scn_str_equal(key, strings[i].key)) {
            return take_string(rest, strings[i].value);
        }
    }
    skip_spaces(rest);
    return scn_str_equal(key, SCN_STR("id")) && take_span(rest, '0', '9', &edit->id) &&
           scn_is_integer(edit->id);
}

static bool read_plain_header(scn_str rest, submission *edit) {
    bool plain = take(&rest, '{') && take_member(&rest, edit);
    while (plain && take(&rest, ',')) {
        plain = take_member(&rest, edit);
    }
    plain = plain && take(&rest, '}') && take(&rest, '\n');
    edit->body = rest;
    return plain;
}

bool scn_fast_path_message(scn_peer *peer, scn_str message) {
    scn_hub *hub = peer->hub;
    submission edit = {0};
    uint64_t id = 0;
    if (hub->draining || peer->revoked || !read_plain_header(message, &edit) ||
        !scn_str_equal(edit.type, SCN_STR("submit")) || !scn_parse_u64(edit.id, &id) ||
        id > INT64_MAX) {
        return false;
    }
    scn_room *room = scn_room_find(hub, edit.scene);
    if (!room || room->queue.first || room->owner || room->archived ||
        !scn_peer_may_use(peer, room, edit.scene, NULL) ||
        !scn_branch_may_change(room->project, peer, NULL) || !is_eligible(room, &edit) ||
        !scn_quota_spend(peer, NULL)) {
        return false;
    }
    scn_request *request = scn_request_of(peer, room, (int64_t)id);
    if (!decide(request, &edit)) {
        scn_quota_refund(peer); // it is counted on its longer way
        scn_request_free(request);
        return false;
    }
    room->last_used = hub->now;
    hub->counters.requests++;
    return true;
}
