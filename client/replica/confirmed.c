// The confirmed scene. The store holds it as a file and the revisions since, and writes the file
// anew before replaying those would cost much beside reading it.
#include "client/replica/state.h"
#include "common/schema/schema.h"

#define MIN_REPLAY_COST ((int64_t)256 << 10)
// A longer way back from a snapshot is not kept.
#define MAX_LEAP_BYTES ((size_t)256 << 20)

static scn_scene *read_scene(const scn_replica *replica, scn_str bytes, scn_str schema_text,
                             scn_error *error) {
    scn_schema *schema = scn_schema_read(schema_text, "the scene's schema", error);
    if (!schema) {
        return NULL;
    }
    scn_read_options options = {.file = replica->row.name, .schema = schema};
    if (replica->scene && scn_str_equal(scn_scene_schema(replica->scene)->text, schema_text)) {
        options.like = replica->scene;
    }
    scn_scene *scene = scn_scene_read(bytes, &options, error);
    scn_schema_release(schema);
    return scene;
}

static void adopt(scn_replica *replica, scn_scene *scene, int64_t position) {
    scn_view_unwind(replica, 0);
    scn_scene_free(replica->scene);
    replica->scene = scene;
    replica->scene_position = position;
    replica->all_touched = true;
}

static int64_t cost_of(const scn_outcome *outcome, scn_str effects) {
    size_t cost = effects.len;
    for (size_t i = 0; i < outcome->steps.count; i++) {
        const scn_entity *after = outcome->steps.items[i].after;
        cost += after ? 2 * scn_entity_text(after).len : 0;
    }
    return (int64_t)cost;
}

static bool replay(scn_replica *replica, scn_str effects, int64_t *cost, scn_error *error) {
    scn_diff diff = {0};
    if (effects.len > 0 && !scn_diff_read(&diff, effects, "a revision", error)) {
        return false;
    }
    scn_view_unwind(replica, 0);
    scn_outcome outcome = {0};
    bool replayed = scn_replay(replica->scene, &diff, &outcome, error);
    scn_view_touch(replica, &outcome);
    *cost = cost_of(&outcome, effects);
    scn_outcome_free(&outcome);
    scn_diff_free(&diff);
    return replayed;
}

static bool load_file(scn_replica *replica, scn_error *error) {
    scn_buf bytes = {0};
    scn_scene *scene = NULL;
    if (scn_local_get_file(replica->store, SCN_CONFIRMED_FILE, &bytes)) {
        scene =
            read_scene(replica, scn_buf_str(&bytes), scn_str_of(replica->row.schema_text), error);
    } else {
        scn_fail(error, SCN_IO, "its scene is missing");
    }
    scn_buf_free(&bytes);
    if (scene) {
        adopt(replica, scene, replica->row.file_position);
    }
    return scene != NULL;
}

static bool replay_history(scn_replica *replica, scn_error *error) {
    scn_local_query *entries = scn_local_select(
        replica->store,
        "SELECT body FROM history WHERE position > ? AND kind = ? ORDER BY position", "ii",
        replica->scene_position, (int64_t)SCN_ENTRY_REVISION);
    bool replayed = true;
    while (replayed && scn_local_next(entries)) {
        int64_t cost = 0;
        replayed = replay(replica, scn_local_bytes(entries, 0), &cost, error);
    }
    scn_local_stop(entries);
    return replayed;
}

bool scn_confirmed_load(scn_replica *replica) {
    const scn_replica_row *row = &replica->row;
    if (row->position > 0 && replica->scene_position != row->position) {
        scn_error error;
        bool loaded =
            (replica->scene_position >= row->file_position || load_file(replica, &error)) &&
            replay_history(replica, &error);
        if (!loaded) {
            scn_store_damaged(replica, &error);
        }
        replica->scene_position = scn_local_check(replica->store, NULL) ? row->position : 0;
    }
    return replica->scene_position > 0 && scn_local_check(replica->store, NULL);
}

static void advance(scn_replica *replica) {
    replica->scene_position = ++replica->row.position;
    replica->row_changed = true;
    replica->scene_changed = true;
}

static void store_file(scn_replica *replica, scn_str bytes) {
    scn_local_put_file(replica->store, SCN_CONFIRMED_FILE, bytes);
    scn_replica_set_text(replica, &replica->row.schema_text,
                         scn_scene_schema(replica->scene)->text);
    replica->row.file_position = replica->row.position;
    replica->row.replay_cost = 0;
}

void scn_confirmed_replace(scn_replica *replica, scn_scene *scene, scn_str bytes) {
    adopt(replica, scene, 0);
    advance(replica);
    store_file(replica, bytes);
}

// Writes the changes from the confirmed scene to `scene`; false when there is no way back.
static bool write_leap(scn_replica *replica, scn_scene *scene, scn_buf *leap) {
    if (!scn_confirmed_load(replica)) {
        return false;
    }
    scn_view_unwind(replica, 0);
    scn_diff diff = {0};
    scn_diff_scenes(&diff, replica->scene, scene, SCN_DIFF_BARE);
    scn_diff_write(&diff, leap);
    scn_diff_free(&diff);
    if (leap->len > MAX_LEAP_BYTES) {
        scn_buf_set_len(leap, 0);
        return false;
    }
    return true;
}

bool scn_confirmed_take_snapshot(scn_replica *replica, const json_t *reply, scn_str body,
                                 int64_t now, scn_error *error) {
    scn_history_entry entry = {SCN_ENTRY_SNAPSHOT, .batch = scn_get_text(reply, "batch")};
    scn_confirmed_load(replica); // to share its entities
    scn_scene *scene = scn_cursor_get(reply, &entry.cursor, error)
                           ? read_scene(replica, body, scn_get_str(reply, "schema_text"), error)
                           : NULL;
    if (!scene) {
        return scn_error_context(error, "the server's snapshot cannot be used");
    }
    if (scn_get_bool(reply, "forked", false)) {
        scn_recovery_begin(replica, reply);
    }
    scn_replica_row *row = &replica->row;
    scn_buf leap = {0};
    if (!write_leap(replica, scene, &leap)) {
        row->floor = row->position + 1;
    }
    scn_confirmed_replace(replica, scene, body);
    entry.body = scn_buf_str(&leap);
    scn_history_add(replica, &entry, now);
    scn_buf_free(&leap);
    scn_replica_set_text(replica, &row->origin, scn_get_str(reply, "origin"));
    row->cursor = entry.cursor;
    row->conflicts_stale = true;
    scn_replica_notify(replica, (scn_replica_event){SCN_REPLICA_SNAPSHOT, .header = reply});
    return true;
}

// Our oldest work usually comes back just as the view has it, and then nothing need be rebased.
static bool confirm_in_place(scn_replica *replica, const scn_outbox_item *own, scn_str effects,
                             int64_t *cost) {
    if (replica->applied == 0 || own != replica->outbox.items[0]) {
        return false;
    }
    scn_outcome *outcome = &replica->outbox.items[0]->outcome;
    scn_buf expected = {0};
    scn_diff_write(&outcome->effects, &expected);
    bool same = scn_str_equal(scn_buf_str(&expected), effects);
    scn_buf_free(&expected);
    if (same) {
        *cost = cost_of(outcome, effects);
        scn_outcome_free(outcome);
        *outcome = (scn_outcome){0};
    }
    return same;
}

static void compact(scn_replica *replica, int64_t now) {
    scn_view_unwind(replica, 0);
    scn_buf bytes = {0};
    scn_scene_write(replica->scene, &bytes);
    store_file(replica, scn_buf_str(&bytes));
    scn_buf_free(&bytes);
    scn_history_trim(replica, now);
}

static void record(scn_replica *replica, scn_history_entry entry, int64_t now) {
    json_t *kept = json_copy((json_t *)entry.header);
    json_t *resolved = scn_mirror_follow(replica, entry.header);
    if (resolved) {
        json_object_set_new(kept, "resolved", resolved);
    }
    static const char *const known[] = {"type", "scene", "revision", "hash", "batch"};
    for (size_t i = 0; i < SCN_COUNT(known); i++) {
        json_object_del(kept, known[i]);
    }
    entry.header = kept;
    advance(replica);
    replica->row.cursor = entry.cursor;
    scn_history_add(replica, &entry, now);
    json_decref(kept);
}

bool scn_confirmed_take_revision(scn_replica *replica, const json_t *event, scn_str body,
                                 int64_t now, scn_error *error) {
    scn_history_entry entry = {SCN_ENTRY_REVISION, .batch = scn_get_text(event, "batch"),
                               .header = event, .body = body};
    if (!scn_cursor_get(event, &entry.cursor, error)) {
        return false;
    }
    if (!scn_confirmed_load(replica)) {
        return scn_local_check(replica->store, error);
    }
    scn_str schema_text = scn_get_str(event, "schema_text");
    scn_schema *schema = schema_text.len ? scn_schema_read(schema_text, "a schema", error) : NULL;
    const scn_outbox_item *own = scn_table_get(&replica->outbox_by_batch, scn_str_of(entry.batch));
    int64_t cost = 0;
    if ((schema_text.len && !schema) ||
        !(confirm_in_place(replica, own, body, &cost) || replay(replica, body, &cost, error))) {
        scn_schema_release(schema);
        return false;
    }
    record(replica, entry, now);
    scn_replica_notify(replica, (scn_replica_event){SCN_REPLICA_REVISION, .header = event});
    if (own) {
        scn_outbox_accept(replica, scn_outbox_index(replica, own->id), event);
    }
    if (schema) {
        scn_view_unwind(replica, 0);
        scn_scene_set_schema(replica->scene, schema);
        replica->all_touched = true;
    }
    replica->row.replay_cost += cost;
    if (schema ||
        replica->row.replay_cost > MIN_REPLAY_COST + (int64_t)scn_scene_bytes(replica->scene) / 8) {
        compact(replica, now);
    }
    scn_schema_release(schema);
    return true;
}
