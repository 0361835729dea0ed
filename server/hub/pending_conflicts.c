// The conflicts that a pending revision opens and closes. All of it runs on the pool, against the
// store.
#include "server/hub/pending.h"

#include "server/store/authors.h"
#include "server/store/names.h"

// Finding the other author is a search of history, so one batch gets only so many.
#define MAX_LOOKUPS 512
#define LARGE_REVISION_LOOKUPS 32

static scn_str author_in(scn_pending *pending, scn_scene_span history, scn_str entity, scn_str path,
                         bool or_publisher) {
    scn_author_search search = {pending->db, &pending->arena, entity, .or_publisher = or_publisher};
    if (pending->lookups++ >= MAX_LOOKUPS || entity.len == 0 ||
        (path.len > 0 && !scn_path_parse(&pending->arena, path, &search.path, NULL))) {
        return (scn_str){0};
    }
    scn_authors_find(&search, history);
    pending->lookups += search.large_revisions * LARGE_REVISION_LOOKUPS;
    return search.author;
}

scn_str scn_pending_last_author(scn_pending *pending, scn_str entity, scn_str path,
                                bool or_publisher) {
    return author_in(pending, (scn_scene_span){pending->room->id, pending->room->tip.revision},
                     entity, path, or_publisher);
}

static scn_str other_author(scn_pending *pending, const scn_conflict *conflict) {
    const scn_lock *lock = scn_room_lock_against(pending->room, conflict->entity,
                                                 pending->revision.author, pending->request->now);
    switch (conflict->kind) {
    case SCN_CONFLICT_LOCKED:
        return lock ? lock->user : (scn_str){0};
    case SCN_CONFLICT_TARGET_GONE:
    case SCN_CONFLICT_PARENT_GONE:
    case SCN_CONFLICT_CYCLE:
        return scn_pending_last_author(pending, conflict->incoming, (scn_str){0}, false);
    default:
        return scn_pending_last_author(pending, conflict->entity, conflict->path,
                                       conflict->kind != SCN_CONFLICT_IN_USE);
    }
}

scn_conflict_record scn_pending_describe(scn_pending *pending, const scn_conflict *conflict) {
    scn_str author = pending->source.scene ? author_in(pending, pending->source, conflict->entity,
                                                       conflict->path, false)
                                           : (scn_str){0};
    return (scn_conflict_record){.conflict = *conflict,
                                 .time = pending->revision.time,
                                 .author = author.len > 0 ? author : pending->revision.author,
                                 .current_author = other_author(pending, conflict)};
}

scn_conflict_record scn_pending_keep(scn_pending *pending, scn_conflict_record record) {
    scn_conflict *c = &record.conflict;
    scn_str *texts[] = {&c->entity, &c->name,       &c->path,
                        &c->base,   &c->current,    &c->incoming,
                        &c->diff,   &record.author, &record.current_author};
    for (size_t i = 0; i < SCN_COUNT(texts); i++) {
        *texts[i] = scn_str_copy(&pending->arena, *texts[i]);
    }
    return record;
}

static scn_str key_of(scn_arena *arena, const scn_conflict_record *record) {
    scn_buf key = {0};
    scn_buf_format(&key, "%zu,%zu,", record->author.len, record->conflict.entity.len);
    scn_buf_add(&key, record->author);
    scn_buf_add(&key, record->conflict.entity);
    scn_buf_add(&key, record->conflict.path);
    return scn_buf_move(&key, arena);
}

// What a pending revision has done at a place: opened the conflict with this index, or closed one.
typedef struct visit {
    bool closed;
    size_t index;
} visit;

static void mark(scn_pending *pending, scn_str key, visit done) {
    scn_table_put(&pending->conflict_keys, key,
                  scn_arena_copy(&pending->arena, &done, sizeof done));
}

static bool find_stored(scn_pending *pending, const scn_conflict_record *like,
                        scn_conflict_record *found) {
    scn_rows *rows = scn_conflicts_at(pending->db, pending->room->id, like->author,
                                      like->conflict.entity, like->conflict.path);
    return scn_conflicts_next(pending->db, rows, found);
}

static int64_t new_id(scn_pending *pending) {
    if (pending->new_conflicts++ == 0) {
        pending->last_conflict = scn_conflicts_last_id(pending->db, pending->room->id);
    }
    return ++pending->last_conflict;
}

// The conflict that its author has open at that place, counting what this revision has done so far.
static bool find_open(scn_pending *pending, scn_str key, const scn_conflict_record *like,
                      scn_conflict_record *found) {
    const visit *done = scn_table_get(&pending->conflict_keys, key);
    if (done && !done->closed) {
        *found = pending->opened.items[done->index];
        return true;
    }
    if (done || !find_stored(pending, like, found)) {
        return false;
    }
    *found = scn_pending_keep(pending, *found);
    return true;
}

static void put_opened(scn_pending *pending, scn_str key, scn_conflict_record record) {
    const visit *done = scn_table_get(&pending->conflict_keys, key);
    if (done && !done->closed) {
        pending->opened.items[done->index] = record;
    } else {
        mark(pending, key, (visit){.index = pending->opened.count});
        SCN_PUSH(pending->opened, record);
    }
}

// Two conflicts at one place become one, under the id of the one that is open.
static scn_conflict_record combine(scn_pending *pending, scn_conflict_record open,
                                   scn_conflict_record arriving, bool open_is_later) {
    scn_conflict_record later = open_is_later ? open : arriving;
    scn_conflict_supersede(&later.conflict, open_is_later ? &arriving.conflict : &open.conflict,
                           &pending->arena);
    later.id = open.id;
    later.reopened = 0;
    return later;
}

void scn_pending_open_conflict(scn_pending *pending, const scn_conflict_record *record) {
    scn_conflict_record arriving = scn_pending_keep(pending, *record);
    scn_conflict_record open;
    scn_str key = key_of(&pending->arena, record);
    if (find_open(pending, key, record, &open)) {
        // What is brought back after a restore may be older than what its author has done since.
        arriving = combine(pending, open, arriving,
                           pending->revision.recovered_by.len > 0 && open.time > arriving.time);
    } else {
        arriving.id = new_id(pending);
    }
    arriving.revision = pending->room->tip.revision + 1;
    put_opened(pending, key, arriving);
}

void scn_pending_reopen_conflict(scn_pending *pending, const scn_conflict_record *record) {
    scn_conflict_record arriving = scn_pending_keep(pending, *record);
    scn_conflict_record open;
    scn_str key = key_of(&pending->arena, record);
    if (!find_open(pending, key, record, &open)) {
        arriving.reopened = pending->room->tip.revision + 1;
        pending->reopened_conflicts++;
        put_opened(pending, key, arriving);
        return;
    }
    bool open_is_later =
        open.time != arriving.time ? open.time > arriving.time : open.revision >= arriving.revision;
    bool same = open.id == arriving.id && open.revision == arriving.revision;
    arriving = combine(pending, open, arriving, open_is_later);
    if (!same && !scn_str_equal(arriving.conflict.diff, open.conflict.diff)) {
        put_opened(pending, key, arriving);
    }
}

void scn_pending_close_conflict(scn_pending *pending, const scn_conflict_record *record) {
    scn_str key = key_of(&pending->arena, record);
    if (!scn_table_get(&pending->conflict_keys, key)) {
        mark(pending, key, (visit){.closed = true});
        SCN_PUSH(pending->closed, record->id);
        SCN_PUSH(pending->index_entries,
                 scn_index_entry_of(&(scn_change){.entity = record->conflict.entity}));
    }
}

static bool recover(scn_pending *pending, const json_t *item, scn_error *error) {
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
    record.reopened = 0;
    // Only an undo or a merge opens conflicts that are someone else's, or older than itself.
    static const char *const kinds[] = {"undo", "merge", NULL};
    if (!scn_str_among(pending->revision.kind, kinds) ||
        !scn_check_user_name(record.author, NULL)) {
        record.author = pending->revision.author;
        record.time = pending->revision.time;
    }
    scn_pending_open_conflict(pending, &record);
    return true;
}

bool scn_pending_recover_conflicts(scn_pending *pending, const json_t *recovered,
                                   scn_error *error) {
    const json_t *resolved = json_object_get(recovered, "resolved");
    for (size_t i = 0; i < json_array_size(resolved); i++) {
        const json_t *item = json_array_get(resolved, i);
        scn_conflict_record open;
        scn_conflict_record like = {.author = scn_get_str(item, "author"),
                                    .conflict.entity = scn_get_str(item, "entity"),
                                    .conflict.path = scn_get_str(item, "path")};
        // One that was raised after that decision is not settled by it.
        if (find_stored(pending, &like, &open) && open.time <= pending->revision.time) {
            scn_pending_close_conflict(pending, &open);
        }
    }
    const json_t *conflicts = json_object_get(recovered, "conflicts");
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        if (!recover(pending, json_array_get(conflicts, i), error)) {
            return scn_error_context(error, "a recovered conflict");
        }
    }
    return true;
}
