// A finalised revision's way to the disk, and from there to its followers; or back, if the disk
// fails.
#include "server/hub/follower.h"
#include "server/hub/maintenance.h"
#include "server/hub/merge_note.h"
#include "server/hub/pending.h"
#include "server/hub/project.h"
#include "server/hub/quota.h"
#include "server/store/resolutions.h"

#include <assert.h>

#define ROW_OVERHEAD 256
// A scene's usage is stored once in so many revisions, and a start counts the rest from the log.
#define USAGE_PERIOD 128

static bool write_tombstones(scn_pending *pending, scn_db *db) {
    for (; pending->tombstones_stored < pending->tombstones.count; pending->tombstones_stored++) {
        const scn_entity *tombstone = pending->tombstones.items[pending->tombstones_stored];
        if (pending->large && !scn_db_spend(db, ROW_OVERHEAD + scn_entity_text(tombstone).len)) {
            return false;
        }
        scn_tombstones_add(db, pending->room->id, pending->revision.number, tombstone);
    }
    return true;
}

static bool is_staged(const scn_pending *pending, const scn_conflict_record *record) {
    return pending->large && pending->closed.count == 0 && pending->new_conflicts > 0 &&
           record->id > pending->last_conflict - pending->new_conflicts;
}

// Conflicts with new ids can go ahead, since nothing sees them until the last id is stored.
static bool stage_conflicts(scn_pending *pending, scn_db *db) {
    for (; pending->opened_staged < pending->opened.count; pending->opened_staged++) {
        const scn_conflict_record *record = &pending->opened.items[pending->opened_staged];
        if (!is_staged(pending, record)) {
            continue;
        }
        if (!scn_db_spend(db, ROW_OVERHEAD + 2 * record->conflict.diff.len)) {
            return false;
        }
        scn_conflicts_put(db, pending->room->id, record);
    }
    return true;
}

static void write_revision(scn_pending *pending, scn_db *db) {
    int64_t scene = pending->room->id;
    if (pending->blob) {
        pending->revision.blob = pending->staging.id;
        scn_blob_keep(db, pending->staging.id);
    }
    scn_revisions_add(db, scene, &pending->revision, pending->index_entries.items,
                      pending->index_entries.count);
    for (size_t i = 0; i < pending->closed.count; i++) {
        scn_resolutions_add(db, scene, pending->revision.number, pending->closed.items[i]);
        scn_conflicts_remove(db, scene, pending->closed.items[i]);
    }
    for (size_t i = 0; i < pending->opened.count; i++) {
        if (!is_staged(pending, &pending->opened.items[i])) {
            scn_conflicts_put(db, scene, &pending->opened.items[i]);
        }
    }
    if (pending->usage.revision) {
        scn_scenes_set_usage(db, scene, pending->usage);
    }
    if (pending->new_conflicts > 0) {
        scn_conflicts_set_last_id(db, scene, pending->last_conflict);
    }
    if (pending->schema || pending->learned) {
        scn_schemas_add(db, scene, pending->revision.number,
                        pending->schema ? pending->schema : pending->learned);
    }
    if (pending->merged) {
        scn_merge_note_write(pending->merged, pending->room, pending->revision.time, db);
    }
}

bool scn_pending_stage(scn_pending *pending, scn_db *db) {
    return (!pending->blob || scn_blob_stage(db, pending->blob, &pending->staging)) &&
           write_tombstones(pending, db) && stage_conflicts(pending, db);
}

void scn_pending_write(scn_pending *pending, scn_commit *commit) {
    if (pending->makes_revision) {
        write_revision(pending, commit->db);
    }
    scn_batches_add(commit->db, &commit->batches, pending->room->id, pending->batch,
                    &pending->receipt);
}

static bool write_pending(scn_request *request, scn_commit *commit) {
    scn_pending *pending = request->state;
    bool staged = !pending->makes_revision || scn_pending_stage(pending, commit->db);
    if (staged) {
        scn_pending_write(pending, commit);
    }
    return staged;
}

static void settle(scn_room *room) {
    if (--room->unstored == 0) {
        scn_room_schedule(room);
    }
}

static void roll_back(scn_request *request) {
    scn_pending *pending = request->state;
    scn_room *room = request->room;
    if (pending->large) {
        scn_maintenance_unload(room);
    } else {
        scn_outcome_roll_back(&pending->outcome, room->scene);
    }
    if (pending->snapshot) {
        scn_request_free(pending->snapshot);
    }
    room->tip = room->head;
    scn_room_forget_runs(room);
    settle(room);
}

// No edit is lost by it, but it means that the merge has a fault.
static void warn_of_unaccounted(const scn_pending *pending) {
    for (size_t i = 0; i < pending->opened.count; i++) {
        const scn_conflict_record *record = &pending->opened.items[i];
        if (record->conflict.kind == SCN_CONFLICT_UNACCOUNTED && !pending->reopens) {
            scn_hub_emit(pending->room->hub,
                         (scn_hub_event){true, "change_unaccounted", record->author.ptr,
                                         pending->room->name, "it is kept as a conflict"});
            return;
        }
    }
}

void scn_pending_publish(scn_pending *pending) {
    scn_room *room = pending->room;
    assert(pending->revision.number == room->head.revision + 1);
    room->head = (scn_revision_cursor){pending->revision.number, pending->revision.hash};
    room->entities = pending->revision.entities;
    room->conflicts +=
        pending->new_conflicts + pending->reopened_conflicts - (int64_t)pending->closed.count;
    room->scene_bytes = pending->scene_bytes;
    room->log_bytes += pending->log_bytes;
    room->undigested++;
    scn_quota_add_bytes(room, (int64_t)pending->stored_bytes);
    if (pending->schema) {
        free(room->schema);
        room->schema = scn_str_dup(pending->schema->name);
    }
    room->hub->counters.revisions++;
    room->hub->counters.conflicts += (uint64_t)pending->new_conflicts;
    scn_broadcast_revision(room, &pending->events);
    scn_project_touch(room);
    warn_of_unaccounted(pending);
    const scn_peer *peer = pending->request->peer;
    scn_follower *author = peer ? scn_follower_find(peer, room) : NULL;
    if (author && pending->outcome.steps.count > 0) {
        scn_presence_touch(author, &pending->outcome);
    }
    scn_maintenance_snapshot(room, pending->snapshot);
}

static void stored(scn_request *request) {
    scn_pending *pending = request->state;
    if (pending->makes_revision) {
        scn_pending_publish(pending);
    }
    settle(request->room);
    scn_request_end(request);
}

void scn_pending_store(scn_request *request) {
    scn_pending *pending = request->state;
    scn_room *room = request->room;
    room->linked = pending->linked && !pending->schema;
    if (pending->duplicate || pending->dry_run) {
        request->hub->counters.duplicates += pending->duplicate;
        scn_request_end(request);
        return;
    }
    // On the fast path nobody owns the room.
    assert(room->owner == request || (!room->owner && !pending->large));
    scn_room_remember_run(room, (scn_batch){pending->batch.run, pending->highest});
    room->tip = (scn_revision_cursor){pending->receipt.revision, pending->receipt.hash};
    room->unstored++;
    if (pending->revision.number % USAGE_PERIOD == 0) {
        pending->usage = (scn_usage){room->stored_bytes, room->head.revision};
    }
    request->roll_back = roll_back;
    if (pending->large) {
        scn_request_stage(request, write_pending, stored);
    } else {
        pending->snapshot = pending->makes_revision ? scn_maintenance_prepare_snapshot(room) : NULL;
        scn_request_unlock_room(request);
        scn_request_write(request, write_pending, stored);
    }
}
