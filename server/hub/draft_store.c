// A sealed draft's way to the disk, and from there to its followers; or back, if the disk fails.
#include "server/hub/draft.h"
#include "server/hub/follower.h"
#include "server/hub/upkeep.h"

#define ROW_OVERHEAD 256

static bool write_graves(scn_draft *draft, scn_db *db) {
    for (; draft->graves_stored < draft->graves.count; draft->graves_stored++) {
        const scn_entity *grave = draft->graves.items[draft->graves_stored];
        if (draft->large && !scn_db_spend(db, ROW_OVERHEAD + scn_entity_text(grave).len)) {
            return false;
        }
        scn_graves_add(db, draft->room->id, draft->revision.number, grave);
    }
    return true;
}

static bool is_staged(const scn_draft *draft, const scn_conflict_record *record) {
    return draft->large && draft->closed.count == 0 && draft->new_conflicts > 0 &&
           record->id > draft->last_conflict - draft->new_conflicts;
}

// Conflicts with new ids can go ahead, since nothing sees them until the last id is stored.
static bool stage_conflicts(scn_draft *draft, scn_db *db) {
    for (; draft->opened_staged < draft->opened.count; draft->opened_staged++) {
        const scn_conflict_record *record = &draft->opened.items[draft->opened_staged];
        if (!is_staged(draft, record)) {
            continue;
        }
        if (!scn_db_spend(db, ROW_OVERHEAD + 2 * record->conflict.diff.len)) {
            return false;
        }
        scn_conflicts_put(db, draft->room->id, record);
    }
    return true;
}

static void write_revision(scn_draft *draft, scn_db *db) {
    int64_t scene = draft->room->id;
    if (draft->blob) {
        draft->revision.blob = draft->staging.id;
        scn_blob_keep(db, draft->staging.id);
    }
    scn_log_add(db, scene, &draft->revision, draft->touched.items, draft->touched.count);
    for (size_t i = 0; i < draft->closed.count; i++) {
        scn_conflicts_remove(db, scene, draft->closed.items[i]);
    }
    for (size_t i = 0; i < draft->opened.count; i++) {
        if (!is_staged(draft, &draft->opened.items[i])) {
            scn_conflicts_put(db, scene, &draft->opened.items[i]);
        }
    }
    if (draft->new_conflicts > 0) {
        scn_conflicts_set_last_id(db, scene, draft->last_conflict);
    }
    if (draft->schema) {
        scn_schemas_add(db, scene, draft->revision.number, draft->schema);
    }
}

static bool write_draft(scn_request *request, scn_commit *commit) {
    scn_draft *draft = request->state;
    if (draft->makes_revision) {
        if ((draft->blob && !scn_blob_stage(commit->db, draft->blob, &draft->staging)) ||
            !write_graves(draft, commit->db) || !stage_conflicts(draft, commit->db)) {
            return false;
        }
        write_revision(draft, commit->db);
    }
    scn_batches_add(commit->db, &commit->batches, draft->room->id, draft->batch, &draft->receipt);
    return true;
}

static void settle(scn_room *room) {
    if (--room->unstored == 0) {
        scn_room_stir(room);
    }
}

static void roll_back(scn_request *request) {
    scn_draft *draft = request->state;
    scn_room *room = request->room;
    if (draft->large) {
        scn_upkeep_unload(room);
    } else {
        scn_outcome_roll_back(&draft->outcome, room->scene);
    }
    room->tip = room->head;
    scn_room_forget_runs(room);
    settle(room);
}

static void publish_revision(scn_draft *draft) {
    scn_room *room = draft->room;
    room->head = (scn_place){draft->revision.number, draft->revision.hash};
    room->entities = draft->revision.entities;
    room->conflicts += draft->new_conflicts - (int64_t)draft->closed.count;
    room->scene_bytes = draft->scene_bytes;
    room->log_bytes += draft->log_bytes;
    room->undigested++;
    if (draft->schema) {
        free(room->schema);
        room->schema = scn_str_dup(draft->schema->name);
    }
    room->hub->counters.revisions++;
    room->hub->counters.conflicts += (uint64_t)draft->new_conflicts;
    scn_broadcast_revision(room, draft->event, draft->view_event);
    scn_follower *author = scn_follower_find(draft->request->peer, room);
    if (author && draft->outcome.steps.count > 0) {
        scn_presence_touch(author, &draft->outcome);
    }
    scn_upkeep_snapshot(room);
}

static void stored(scn_request *request) {
    scn_draft *draft = request->state;
    if (draft->makes_revision) {
        publish_revision(draft);
    }
    settle(request->room);
    scn_request_end(request);
}

void scn_draft_store(scn_request *request) {
    scn_draft *draft = request->state;
    scn_room *room = request->room;
    room->linked = draft->linked && !draft->schema;
    if (draft->duplicate || draft->dry_run) {
        request->hub->counters.duplicates += draft->duplicate;
        scn_request_end(request);
        return;
    }
    scn_room_remember_run(room, (scn_batch){draft->batch.run, draft->highest});
    room->tip = (scn_place){draft->receipt.revision, draft->receipt.hash};
    room->unstored++;
    request->roll_back = roll_back;
    if (draft->large) {
        scn_request_stage(request, write_draft, stored);
    } else {
        scn_request_let_go(request);
        scn_request_write(request, write_draft, stored);
    }
}
