// The conflicts that a draft opens and closes. All of it runs on the pool, against the store.
#include "server/hub/draft.h"

// Finding the other author is a search of history, so one batch gets only so many.
#define MAX_LOOKUPS 512
#define LARGE_REVISION_LOOKUPS 32

typedef struct search {
    scn_draft *draft;
    scn_path path;
    scn_str author;
} search;

static bool find_author(void *context, const scn_revision *revision, const scn_diff *changes) {
    search *state = context;
    state->draft->lookups += revision->blob ? LARGE_REVISION_LOOKUPS : 0;
    for (size_t i = 0; i < changes->changes.count; i++) {
        scn_path path = changes->changes.items[i].path;
        if (scn_path_within(path, state->path) || scn_path_within(state->path, path)) {
            state->author = scn_str_copy(&state->draft->arena, revision->author);
            return false;
        }
    }
    return true;
}

scn_str scn_draft_last_author(scn_draft *draft, scn_str entity, scn_str path, bool or_publisher) {
    search state = {.draft = draft};
    if (draft->lookups++ >= MAX_LOOKUPS || entity.len == 0 ||
        (path.len > 0 && !scn_path_parse(&draft->arena, path, &state.path, NULL))) {
        return (scn_str){0};
    }
    scn_log_filter filter = {draft->room->id, draft->room->tip.revision, .entity = entity,
                             .latest_only = true};
    scn_log_search(draft->db, &filter, find_author, &state);
    scn_revision first;
    if (state.author.len == 0 && or_publisher && scn_log_floor(draft->db, filter.scene) == 1 &&
        scn_log_find(draft->db, filter.scene, 1, &first)) {
        return scn_str_copy(&draft->arena, first.author);
    }
    return state.author;
}

static scn_str other_author(scn_draft *draft, const scn_conflict *conflict) {
    const scn_lock *lock = scn_table_get(&draft->room->locks, conflict->entity);
    switch (conflict->kind) {
    case SCN_CONFLICT_LOCKED:
        return lock ? lock->user : (scn_str){0};
    case SCN_CONFLICT_TARGET_GONE:
    case SCN_CONFLICT_PARENT_GONE:
    case SCN_CONFLICT_CYCLE:
        return scn_draft_last_author(draft, conflict->incoming, (scn_str){0}, false);
    default:
        return scn_draft_last_author(draft, conflict->entity, conflict->path,
                                     conflict->kind != SCN_CONFLICT_IN_USE);
    }
}

scn_conflict_record scn_draft_describe(scn_draft *draft, const scn_conflict *conflict) {
    return (scn_conflict_record){.conflict = *conflict,
                                 .time = draft->revision.time,
                                 .author = draft->revision.author,
                                 .current_author = other_author(draft, conflict)};
}

scn_conflict_record scn_draft_keep(scn_draft *draft, scn_conflict_record record) {
    scn_conflict *c = &record.conflict;
    scn_str *texts[] = {&c->entity, &c->name,       &c->path,
                        &c->base,   &c->current,    &c->incoming,
                        &c->diff,   &record.author, &record.current_author};
    for (size_t i = 0; i < SCN_COUNT(texts); i++) {
        *texts[i] = scn_str_copy(&draft->arena, *texts[i]);
    }
    return record;
}

static scn_str place_of(scn_arena *arena, const scn_conflict_record *record) {
    scn_buf place = {0};
    scn_buf_format(&place, "%zu,%zu,", record->author.len, record->conflict.entity.len);
    scn_buf_add(&place, record->author);
    scn_buf_add(&place, record->conflict.entity);
    scn_buf_add(&place, record->conflict.path);
    return scn_buf_move(&place, arena);
}

// What a draft has done at a place: opened the conflict with this index, or closed one.
typedef struct visit {
    bool closed;
    size_t index;
} visit;

static void mark(scn_draft *draft, scn_str place, visit done) {
    scn_table_put(&draft->places, place, scn_arena_copy(&draft->arena, &done, sizeof done));
}

static bool find_stored(scn_draft *draft, const scn_conflict_record *like,
                        scn_conflict_record *found) {
    scn_rows *rows = scn_conflicts_at(draft->db, draft->room->id, like->author,
                                      like->conflict.entity, like->conflict.path);
    return scn_conflicts_next(draft->db, rows, found);
}

static int64_t new_id(scn_draft *draft) {
    if (draft->new_conflicts++ == 0) {
        draft->last_conflict = scn_conflicts_last_id(draft->db, draft->room->id);
    }
    return ++draft->last_conflict;
}

void scn_draft_open_conflict(scn_draft *draft, const scn_conflict_record *record) {
    scn_conflict_record newer = scn_draft_keep(draft, *record);
    scn_conflict_record older;
    scn_str place = place_of(&draft->arena, record);
    const visit *done = scn_table_get(&draft->places, place);
    bool here = done && !done->closed;
    if (here) {
        older = draft->opened.items[done->index];
    }
    if (here || (!done && find_stored(draft, record, &older))) {
        older = scn_draft_keep(draft, older);
        // What is brought back after a restore may be older than what its author has done since.
        if (draft->revision.recovered_by.len > 0 && older.time > newer.time) {
            scn_conflict_record later = older;
            newer.id = later.id;
            older = newer;
            newer = later;
        }
        newer.id = older.id;
        scn_conflict_supersede(&newer.conflict, &older.conflict, &draft->arena);
    } else {
        newer.id = new_id(draft);
    }
    newer.revision = draft->room->tip.revision + 1;
    if (here) {
        draft->opened.items[done->index] = newer;
    } else {
        mark(draft, place, (visit){.index = draft->opened.count});
        SCN_PUSH(draft->opened, newer);
    }
}

void scn_draft_close_conflict(scn_draft *draft, const scn_conflict_record *record) {
    scn_str place = place_of(&draft->arena, record);
    if (!scn_table_get(&draft->places, place)) {
        mark(draft, place, (visit){.closed = true});
        SCN_PUSH(draft->closed, record->id);
    }
}

static bool reopen(scn_draft *draft, const json_t *item, scn_error *error) {
    scn_conflict_record record;
    scn_diff diff = {0};
    if (!scn_conflict_from_json(item, &record, error)) {
        return false;
    }
    // One whose diff was too long to be sent cannot be brought back.
    if (record.conflict.diff.len == 0) {
        return true;
    }
    if (!scn_diff_read(&diff, record.conflict.diff, "its diff", error)) {
        return false;
    }
    scn_diff_free(&diff);
    record.author = draft->revision.author;
    record.time = draft->revision.time;
    scn_draft_open_conflict(draft, &record);
    return true;
}

bool scn_draft_recover_conflicts(scn_draft *draft, const json_t *recovered, scn_error *error) {
    const json_t *resolved = json_object_get(recovered, "resolved");
    for (size_t i = 0; i < json_array_size(resolved); i++) {
        const json_t *item = json_array_get(resolved, i);
        scn_conflict_record open;
        scn_conflict_record like = {.author = scn_get_str(item, "author"),
                                    .conflict.entity = scn_get_str(item, "entity"),
                                    .conflict.path = scn_get_str(item, "path")};
        // One that was raised after that decision is not settled by it.
        if (find_stored(draft, &like, &open) && open.time <= draft->revision.time) {
            scn_draft_close_conflict(draft, &open);
        }
    }
    const json_t *conflicts = json_object_get(recovered, "conflicts");
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        if (!reopen(draft, json_array_get(conflicts, i), error)) {
            return scn_error_context(error, "a recovered conflict");
        }
    }
    return true;
}
