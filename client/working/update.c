// Writing the team's scene into the file, in the file's own order and style.
#include "client/working/state.h"

static bool write_file(scn_working *w, scn_str content, scn_error *error) {
    if (w->hash.text[0]) {
        return scn_file_replace(w->paths.file, scn_buf_str(&w->bytes), content, error);
    }
    if (scn_file_create(w->paths.file, content, error)) {
        return true;
    }
    error->status = error->status == SCN_EXISTS ? SCN_CONFLICT : error->status;
    return false;
}

static bool keep_save(scn_working *w, scn_error *error) {
    if (!w->record.disk_is_save || !w->hash.text[0]) {
        return true;
    }
    char *copy = scn_keep_copy(&w->paths, SCN_KEPT_SAVE, scn_buf_str(&w->bytes), error);
    w->record.disk_is_save = !copy;
    free(copy);
    return !w->record.disk_is_save;
}

bool scn_working_replace_file(scn_working *w, scn_str content, scn_error *error) {
    w->reread = true;
    if (!keep_save(w, error) || !write_file(w, content, error)) {
        return false;
    }
    scn_buf_set_len(&w->bytes, 0);
    scn_buf_add(&w->bytes, content);
    return true;
}

// Only entities that have changed on either side since the two last agreed are compared, since an
// editor may spell every one of them otherwise than the server does.
static void find_changes(scn_working *w, scn_scene *view, scn_diff *changes) {
    scn_strs ids = {0};
    if (w->agreed_file) {
        scn_differing_ids(w->agreed_file, w->memory.latest, &ids);
        scn_differing_ids(w->agreed_view, view, &ids);
        scn_diff_entities(changes, w->memory.latest, view, ids.items, ids.count, SCN_DIFF_BARE);
    } else {
        scn_diff_scenes(changes, w->memory.latest, view, SCN_DIFF_BARE);
    }
    free(ids.items);
}

// Records the next version, and then writes it. Takes over `next`, which may be NULL for the
// latest.
static bool write_version(scn_working *w, scn_scene *next, scn_error *error) {
    scn_record *record = &w->record;
    if (next) {
        scn_candidate_free(&w->candidate); // it was judged by the versions so far
        scn_memory_add(&w->memory, next);
        record->unwritten++;
    }
    scn_buf content = {0};
    scn_scene_write(w->memory.latest, &content);
    scn_str bytes = scn_buf_str(&content);
    scn_file_hash hash = scn_hash_of(bytes);
    bool recorded = scn_hash_equal(record->writing, hash);
    if (!recorded) {
        scn_memory_mark(&w->memory, SCN_MARK_FILE, scn_str_of(hash.text));
    }
    record->writing = hash;
    record->must_write = true;
    bool written = ((recorded && !next) || scn_record_store(w, &bytes, error)) &&
                   (scn_hash_equal(hash, w->hash) || scn_working_replace_file(w, bytes, error));
    scn_buf_free(&content);
    if (!written) {
        return false;
    }
    record->disk = w->hash = hash;
    record->writing = (scn_file_hash){0};
    record->unwritten = 0;
    record->must_write = record->disk_is_save = false;
    return true;
}

static bool bring_in_line(scn_working *w, scn_scene *view, scn_error *error) {
    scn_diff changes = {0};
    find_changes(w, view, &changes);
    scn_scene *next = changes.changes.count ? scn_scene_copy(w->memory.latest) : NULL;
    bool done = !next || scn_replay(next, &changes, NULL, error);
    if (!done) {
        scn_scene_free(next);
    } else if (next || w->record.must_write) {
        done = write_version(w, next, error);
    }
    if (done) {
        scn_news_of_write(w, &changes);
    }
    scn_diff_free(&changes);
    return done;
}

static bool update(scn_working *w, scn_error *error) {
    scn_record *record = &w->record;
    scn_replica_status status = scn_replica_get_status(w->replica);
    if (w->state != SCN_FILE_TAKEN || !record->has_versions || record->refusal ||
        status.recovering) {
        return true;
    }
    // Another process may have had its turn since our capture.
    if (!scn_hash_equal(w->hash, record->disk) || record->doubted.text[0]) {
        return scn_fail(error, SCN_CONFLICT, "%s has changed", w->paths.file);
    }
    if (record->agreed == status.position && !status.pending && !record->must_write) {
        return true;
    }
    if (!scn_record_load_versions(w, error)) {
        return false;
    }
    scn_scene *view = scn_replica_view(w->replica, error);
    if (!view) {
        return false;
    }
    status = scn_replica_get_status(w->replica);
    view = scn_scene_copy(view);
    int64_t generation = w->generation;
    int64_t agreed = record->agreed;
    bool was_due = record->must_write;
    bool done = bring_in_line(w, view, error);
    if (done) {
        scn_scene_free(w->agreed_file);
        scn_scene_free(w->agreed_view);
        w->agreed_file = scn_scene_copy(w->memory.latest);
        w->agreed_view = scn_scene_copy(view);
        record->agreed = status.pending ? 0 : status.position;
    }
    scn_scene_free(view);
    bool changed = was_due || generation != w->generation || agreed != record->agreed;
    return done && (!changed || scn_record_store(w, NULL, error));
}

bool scn_working_update(scn_working *w, scn_error *error) {
    if (!scn_working_lock(w, error)) {
        return false;
    }
    bool updated = scn_news_take_asides(w, error) && update(w, error);
    scn_working_unlock(w);
    return updated;
}
