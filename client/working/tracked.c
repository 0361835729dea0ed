#include "client/working/tracked.h"

#include "client/working/state.h"
#include "common/base/limits.h"

// NULL, with SCN_OK for a status, when the file is not tracked.
static scn_working *open_if_tracked(const char *file, scn_error *error) {
    *error = (scn_error){0};
    scn_working *w = scn_working_open(file, NULL, error);
    if (w || error->status == SCN_NOT_FOUND) {
        *error = (scn_error){0};
    }
    return w;
}

bool scn_tracked_find(const char *file, scn_tracked *tracked, scn_error *error) {
    *tracked = (scn_tracked){0};
    scn_error failure;
    scn_working *w = open_if_tracked(file, &failure);
    scn_replica_status status = w ? scn_replica_get_status(w->replica) : (scn_replica_status){0};
    if (w && status.uid[0]) {
        tracked->schema = scn_schema_read(scn_str_of(status.schema_text), file, &failure);
    }
    if (tracked->schema) {
        tracked->uid = scn_strdup(status.uid);
        tracked->name = scn_strdup(status.name);
        tracked->revision = (uint64_t)status.revision;
    }
    scn_working_close(w);
    return !failure.status || scn_fail(error, failure.status, "%s", failure.message);
}

void scn_tracked_free(scn_tracked *tracked) {
    free(tracked->uid);
    free(tracked->name);
    scn_schema_release(tracked->schema);
    *tracked = (scn_tracked){0};
}

typedef struct file_edit {
    const char *file;
    scn_file_edit edit; // NULL to put `content` in the place of `old`
    void *context;
    scn_str old;
    scn_str content;
} file_edit;

// Appends the file's new bytes. `scene` is what it holds now, and may be changed.
static bool run_edit(const file_edit *job, scn_scene *scene, scn_buf *content, scn_error *error) {
    if (job->edit && !job->edit(job->context, scene, error)) {
        return false;
    }
    scn_scene_write(scene, content);
    if (job->edit) {
        return true;
    }
    if (!scn_str_equal(scn_buf_str(content), job->old)) {
        return scn_fail(error, SCN_IO,
                        "%s has changed, so it was left alone; sync it and try again", job->file);
    }
    scn_buf_set_len(content, 0);
    scn_buf_add(content, job->content);
    return true;
}

static bool overtaken(const file_edit *job, scn_error *error) {
    if (error->status == SCN_CONFLICT) {
        scn_fail(error, SCN_IO,
                 "%s is being saved by another program, so it was left alone; try "
                 "again",
                 job->file);
    }
    return false;
}

// A command's edit of a fresh save, or of a version that the server refused, is not the editor's.
static bool stay_fresh(scn_working *w, scn_str before, scn_str after, scn_error *error) {
    scn_file_hash hash = w ? scn_hash_of(before) : (scn_file_hash){0};
    if (!w || (!scn_hash_equal(hash, w->record.fresh) && !scn_hash_equal(hash, w->record.disk))) {
        return true;
    }
    w->record.fresh = scn_hash_of(after);
    return scn_record_store(w, NULL, error);
}

// For a file that is no version of a working copy. `w` is NULL when there are none.
static bool edit_as_it_is(scn_working *w, const file_edit *job, scn_error *error) {
    const scn_schema *schema = w ? scn_scene_schema(w->memory.latest) : NULL;
    scn_buf before = {0};
    scn_buf after = {0};
    scn_read_options options = {.file = job->file, .schema = schema, .allow_repeated_ids = true};
    scn_scene *scene = scn_file_read(job->file, SCN_MAX_SCENE_BYTES, &before, error)
                           ? scn_scene_read(scn_buf_str(&before), &options, error)
                           : NULL;
    bool done = scene && run_edit(job, scene, &after, error);
    if (done && !scn_str_equal(scn_buf_str(&before), scn_buf_str(&after))) {
        done = scn_file_replace(job->file, scn_buf_str(&before), scn_buf_str(&after), error) ||
               overtaken(job, error);
    }
    done = done && stay_fresh(w, scn_buf_str(&before), scn_buf_str(&after), error);
    scn_scene_free(scene);
    scn_buf_free(&before);
    scn_buf_free(&after);
    return done;
}

// The file is written first and captured afterwards, so that a write that fails changes nothing.
// The hash that is recorded beforehand tells that capture, in any process, whose edit it is.
static bool write_edit(scn_working *w, const file_edit *job, scn_str content, scn_error *error) {
    scn_file_hash hash = scn_hash_of(content);
    if (scn_hash_equal(hash, w->hash)) {
        return true;
    }
    w->record.editing = hash;
    if (!scn_record_store(w, NULL, error)) {
        return false;
    }
    if (!scn_working_replace_file(w, content, error)) {
        w->record.editing = (scn_file_hash){0};
        scn_record_store(w, NULL, NULL);
        return overtaken(job, error);
    }
    w->hash = hash;
    return scn_working_examine(w, content, hash, true, error) &&
           scn_working_take(w, content, NULL, error);
}

static bool edit_latest(scn_working *w, const file_edit *job, scn_error *error) {
    if (!scn_record_load_versions(w, error)) {
        return false;
    }
    scn_scene *scene = scn_scene_copy(w->memory.latest);
    scn_buf content = {0};
    bool done = run_edit(job, scene, &content, error);
    scn_scene_free(scene);
    done = done && write_edit(w, job, scn_buf_str(&content), error);
    scn_buf_free(&content);
    return done;
}

static bool edit_tracked(scn_working *w, const file_edit *job, scn_error *error) {
    if (!scn_working_capture(w, error)) {
        return false;
    }
    if (!w->record.has_versions) {
        return edit_as_it_is(NULL, job, error);
    }
    if (w->state == SCN_FILE_IN_DOUBT && !w->record.no_base) {
        if (!scn_working_take_doubted(w, error)) {
            return false;
        }
        w->state = SCN_FILE_TAKEN;
    }
    if (w->state == SCN_FILE_TAKEN) {
        return edit_latest(w, job, error);
    }
    if (w->state == SCN_FILE_BUSY || !w->hash.text[0]) {
        return scn_fail(error, w->trouble.status, "%s", w->trouble.message);
    }
    if (w->state != SCN_FILE_REFUSED) {
        scn_notes_add(&w->notes, SCN_NOTE_HELD,
                      "it holds a held save, so this edit waits with that; see `scenesync status`");
    }
    return scn_record_load_versions(w, error) && edit_as_it_is(w, job, error);
}

static bool edit_file(const file_edit *job, scn_notes *notes, scn_error *error) {
    scn_working *w = open_if_tracked(job->file, error);
    if (!w) {
        return !error->status && edit_as_it_is(NULL, job, error);
    }
    bool done = scn_working_lock(w, error) && edit_tracked(w, job, error);
    for (size_t i = 0; i < w->notes.list.count; i++) {
        scn_notes_add(notes, w->notes.list.items[i].kind, "%s", w->notes.list.items[i].text.ptr);
    }
    scn_working_close(w);
    return done;
}

bool scn_edit_file(const char *file, scn_file_edit edit, void *context, scn_notes *notes,
                   scn_error *error) {
    return edit_file(&(file_edit){file, .edit = edit, .context = context}, notes, error);
}

bool scn_rewrite_file(const char *file, scn_str old, scn_str content, scn_notes *notes,
                      scn_error *error) {
    return edit_file(&(file_edit){file, .old = old, .content = content}, notes, error);
}

static bool overwrite_tracked(scn_working *w, const file_edit *job, scn_error *error) {
    const scn_record *record = &w->record;
    bool read = scn_working_read(w, error);
    if (!read && error->status != SCN_NOT_FOUND) {
        return overtaken(job, error);
    }
    if (read && scn_str_equal(scn_buf_str(&w->bytes), job->content)) {
        return true;
    }
    bool has_save =
        read && !scn_hash_equal(w->hash, record->disk) && !scn_hash_equal(w->hash, record->writing);
    if (has_save || record->doubted.text[0] || record->refusal ||
        scn_replica_get_status(w->replica).pending) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "%s is tracked and has work that was not sent, so it was left alone; run "
                        "`scenesync sync %s` first, or write to another file",
                        job->file, scn_working_word(w));
    }
    return scn_working_replace_file(w, job->content, error) || overtaken(job, error);
}

bool scn_overwrite_file(const char *file, scn_str content, scn_error *error) {
    scn_working *w = open_if_tracked(file, error);
    if (!w) {
        return !error->status && scn_file_write(file, content, error);
    }
    bool done = scn_working_lock(w, error) &&
                overwrite_tracked(w, &(file_edit){file, .content = content}, error);
    scn_working_close(w);
    return done;
}
