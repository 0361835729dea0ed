// Forgetting old revisions. Those that stay, the new floor and what is pinned below it, first get
// snapshots of their own, one at a time.
#include "server/hub/dispatch.h"

#include "server/hub/quota.h"
#include "server/store/merges.h"

#include <stdio.h>

typedef struct trim {
    int64_t before;
    int64_t old_floor;
    int64_t floor;
    scn_revision_numbers pinned;
    size_t next_pinned;
    int64_t saved; // each revision up to this one that stays has its snapshot
    scn_blob *snapshot;
    scn_staging staging;
    int64_t deleted;
    scn_usage usage; // once it is done
} trim;

static void release_trim(scn_request *request) {
    trim *state = request->state;
    scn_blob_release(state->snapshot);
    free(state->pinned.items);
}

static int oldest_first(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

// What comes before a fork is the parent's to trim.
static void plan(trim *state, const scn_room *room, scn_db *db) {
    int64_t floor = scn_revisions_floor(db, room->id);
    state->old_floor = state->saved = floor > room->fork ? floor : room->fork;
    state->floor = scn_revisions_last_before(db, room->id, state->before);
    if (state->floor > state->old_floor) {
        scn_revisions_pin_named(db, room->id, &state->pinned);
        scn_merges_pin_bases(db, room->id, state->before, &state->pinned);
    }
    if (state->pinned.count > 1) {
        qsort(state->pinned.items, state->pinned.count, sizeof(int64_t), oldest_first);
    }
}

static int64_t next_to_save(trim *state) {
    while (state->next_pinned < state->pinned.count) {
        int64_t pinned = state->pinned.items[state->next_pinned++];
        if (pinned > state->saved && pinned < state->floor) {
            return pinned;
        }
    }
    return state->floor;
}

static bool find_unsaved(scn_request *request, scn_db *db) {
    trim *state = request->state;
    const scn_room *room = request->room;
    if (state->floor == 0) {
        plan(state, room, db);
    }
    while (state->saved < state->floor && !state->snapshot && !scn_db_failed(db)) {
        state->saved = next_to_save(state);
        if (scn_snapshots_near(db, room->id, state->saved).revision != state->saved) {
            scn_scene *scene = scn_scenes_rebuild(db, room->id, state->saved, room->scene);
            state->snapshot = scene ? scn_blob_of_scene(scene) : NULL;
            scn_scene_free(scene);
        }
    }
    if (!state->snapshot && state->floor > state->old_floor) {
        size_t bytes =
            scn_blob_stored_size(db, scn_snapshots_near(db, room->id, state->floor).blob) +
            scn_revisions_bytes(db, room->id, state->floor, SIZE_MAX);
        state->usage = (scn_usage){(int64_t)bytes, request->head.revision};
    }
    return true;
}

static bool write_snapshot(scn_request *request, scn_commit *commit) {
    trim *state = request->state;
    bool staged = scn_blob_stage(commit->db, state->snapshot, &state->staging);
    if (staged) {
        scn_snapshots_add(commit->db, request->room->id,
                          (scn_snapshot){state->saved, state->staging.id});
    }
    return staged;
}

static bool delete_revisions(scn_request *request, scn_commit *commit) {
    trim *state = request->state;
    scn_scenes_set_usage(commit->db, request->room->id, state->usage);
    return scn_revisions_trim(commit->db, request->room->id, state->floor, &state->pinned,
                              &state->deleted);
}

static void report(scn_request *request) {
    const trim *state = request->state;
    scn_room *room = request->room;
    scn_quota_add_bytes(room, state->usage.bytes - room->stored_bytes);
    char detail[64];
    snprintf(detail, sizeof detail, "history now starts at revision %lld", (long long)state->floor);
    scn_hub_emit(request->hub,
                 (scn_hub_event){.name = "trimmed", .scene = room->name, .detail = detail});
    request->hub->has_orphan_blobs = true;
    scn_request_end(request);
}

static void save_next(scn_request *request);

static void save_or_delete(scn_request *request) {
    const trim *state = request->state;
    scn_room *room = request->room;
    if (state->snapshot) {
        scn_request_stage(request, write_snapshot, save_next);
    } else if (state->floor > state->old_floor) {
        scn_blob_release(room->cached_snapshot);
        room->cached_snapshot = NULL;
        scn_request_write(request, delete_revisions, report);
    } else {
        scn_request_end(request);
    }
}

static void save_next(scn_request *request) {
    trim *state = request->state;
    scn_blob_release(state->snapshot);
    state->snapshot = NULL;
    state->staging = (scn_staging){0};
    scn_request_work(request, SCN_JOB_LONG, find_unsaved, save_or_delete);
}

void scn_hub_trim(scn_hub *hub, int64_t before, int64_t now) {
    static const scn_handler handler = {.start = save_next};
    hub->now = now;
    for (size_t i = 0; i < hub->rooms.count; i++) {
        if (hub->rooms.items[i]->head.revision > hub->rooms.items[i]->fork) {
            scn_request *request = scn_dispatch_task(hub->rooms.items[i], &handler);
            ((trim *)scn_request_state(request, sizeof(trim), release_trim))->before = before;
        }
    }
    scn_hub_advance(hub);
}
