// The revisions that a replica has received. They lead back to past versions of the scene, and are
// offered to a server that has lost them.
#include "client/replica/state.h"

#define KEPT_MILLISECONDS ((int64_t)30 * 24 * 60 * 60 * 1000)
#define KEPT_BYTES ((int64_t)1 << 30)

void scn_history_add(scn_replica *replica, const scn_history_entry *entry, int64_t now) {
    scn_buf header = {0};
    if (entry->header) {
        scn_buf_add_json(&header, entry->header);
    }
    scn_local_run(replica->store, "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  "iiiiittibb", replica->row.position, (int64_t)entry->kind, (int64_t)SCN_FATE_HELD,
                  replica->row.era, entry->cursor.revision, entry->cursor.hash,
                  entry->batch ? entry->batch : "", now, scn_buf_str(&header), entry->body);
    replica->row.history_bytes += (int64_t)(header.len + entry->body.len);
    replica->row_changed = true;
    scn_buf_free(&header);
}

// The last entry to go stays as a snapshot with no body, which stands for all that went before.
void scn_history_trim(scn_replica *replica, int64_t now) {
    scn_replica_row *row = &replica->row;
    if (row->forked_from) {
        return;
    }
    int64_t limit = row->pin && row->pin < row->file_position ? row->pin : row->file_position;
    scn_local_query *entries = scn_local_select(
        replica->store,
        "SELECT position, received, length(header) + length(body), kind FROM history"
        " WHERE position <= ? ORDER BY position",
        "i", limit);
    int64_t bytes = row->history_bytes;
    int64_t kept_bytes = bytes;
    int64_t last = 0;
    while (scn_local_next(entries) &&
           (scn_local_int(entries, 1) < now - KEPT_MILLISECONDS || bytes > KEPT_BYTES)) {
        bytes -= scn_local_int(entries, 2);
        if (scn_local_int(entries, 3) != SCN_ENTRY_REQUEST) {
            last = scn_local_int(entries, 0);
            kept_bytes = bytes;
        }
    }
    scn_local_stop(entries);
    if (kept_bytes == row->history_bytes) {
        return;
    }
    scn_local_run(replica->store, "DELETE FROM history WHERE position < ?", "i", last);
    scn_local_run(replica->store,
                  "UPDATE history SET kind = ?, header = x'', body = x'' WHERE position = ?", "ii",
                  (int64_t)SCN_ENTRY_SNAPSHOT, last);
    row->history_bytes = kept_bytes;
    row->floor = last > row->floor ? last : row->floor;
    replica->row_changed = true;
}

static bool take_back(scn_scene *scene, scn_str effects, scn_error *error) {
    if (effects.len == 0) {
        return true;
    }
    scn_diff forward = {0};
    if (!scn_diff_read(&forward, effects, "a kept revision", error)) {
        return false;
    }
    scn_diff backward = {0};
    scn_diff_invert(&backward, &forward);
    bool replayed = scn_replay(scene, &backward, NULL, error);
    scn_diff_free(&backward);
    scn_diff_free(&forward);
    return replayed;
}

static scn_scene *walk_back(scn_replica *replica, int64_t position, scn_error *error) {
    if (position < replica->row.floor || position > replica->row.position ||
        !scn_confirmed_load(replica)) {
        scn_fail(error, SCN_NOT_FOUND, "that version of \"%s\" is no longer kept here",
                 replica->row.name);
        return NULL;
    }
    scn_view_unwind(replica, 0);
    scn_scene *scene = scn_scene_copy(replica->scene);
    scn_local_query *entries = scn_local_select(
        replica->store,
        "SELECT body FROM history WHERE position > ? AND kind != ? ORDER BY position DESC", "ii",
        position, (int64_t)SCN_ENTRY_REQUEST);
    while (scene && scn_local_next(entries)) {
        if (!take_back(scene, scn_local_bytes(entries, 0), error)) {
            scn_scene_free(scene);
            scene = NULL;
        }
    }
    scn_local_stop(entries);
    return scene;
}

scn_scene *scn_replica_past(scn_replica *replica, int64_t position, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return NULL;
    }
    scn_scene *scene = walk_back(replica, position, error);
    if (!scn_replica_commit(replica, error)) {
        scn_scene_free(scene);
        return NULL;
    }
    return scene;
}

bool scn_replica_pin(scn_replica *replica, int64_t position, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    replica->row_changed |= replica->row.pin != position;
    replica->row.pin = position;
    return scn_replica_commit(replica, error);
}
