#include "client/tracked/edit.h"

#include "client/platform/file.h"
#include "client/tracked/tracked.h"
#include "common/base/limits.h"

// NULL, with SCN_OK for a status, when the file is not tracked.
static scn_tracked *open_if_tracked(const char *file, scn_error *error) {
    scn_tracked *t = scn_tracked_open(file, NULL, error);
    if (t || error->status == SCN_NOT_FOUND) {
        *error = (scn_error){0};
    }
    return t;
}

bool scn_tracked_scene_find(const char *file, scn_tracked_scene *tracked, scn_error *error) {
    *tracked = (scn_tracked_scene){0};
    scn_error failure;
    scn_tracked *t = open_if_tracked(file, &failure);
    scn_replica_status status =
        t ? scn_replica_get_status(scn_working_replica(scn_tracked_working(t)))
          : (scn_replica_status){0};
    if (t && status.uid[0]) {
        tracked->schema = scn_schema_read(scn_str_of(status.schema_text), file, &failure);
    }
    if (tracked->schema) {
        tracked->uid = scn_strdup(status.uid);
        tracked->name = scn_strdup(status.name);
        tracked->revision = (uint64_t)status.revision;
    }
    scn_tracked_close(t);
    return !failure.status || scn_fail(error, failure.status, "%s", failure.message);
}

void scn_tracked_scene_free(scn_tracked_scene *tracked) {
    free(tracked->uid);
    free(tracked->name);
    scn_schema_release(tracked->schema);
    *tracked = (scn_tracked_scene){0};
}

typedef struct file_edit {
    const char *file;
    scn_file_edit edit; // NULL to put `content` in the place of `old`
    void *context;
    scn_str old;
    scn_str content;
} file_edit;

static bool has_changed(const file_edit *job, scn_error *error) {
    return scn_fail(error, SCN_IO, "%s has changed, so it was left alone; sync it and try again",
                    job->file);
}

// Appends the new bytes of a file that holds `before`.
static bool edit_bytes(const file_edit *job, scn_str before, const scn_schema *schema,
                       scn_buf *after, scn_error *error) {
    if (!job->edit) {
        scn_buf_add(after, job->content);
        return scn_str_equal(before, job->old) || has_changed(job, error);
    }
    scn_read_options options = {.file = job->file, .schema = schema, .allow_repeated_ids = true};
    scn_scene *scene = scn_scene_read(before, &options, error);
    bool edited = scene && job->edit(job->context, scene, error);
    if (edited) {
        scn_scene_write(scene, after);
    }
    scn_scene_free(scene);
    return edited;
}

// For a file that is no version of a working copy. `working` is NULL when there are none.
static bool edit_as_it_is(scn_working *working, const file_edit *job, scn_error *error) {
    const scn_scene *latest = working ? scn_working_latest(working, error) : NULL;
    scn_buf before = {0};
    scn_buf after = {0};
    bool done = (latest || !working) &&
                scn_file_read(job->file, SCN_MAX_SCENE_BYTES, &before, error) &&
                edit_bytes(job, scn_buf_str(&before), latest ? scn_scene_schema(latest) : NULL,
                           &after, error);
    if (done && !scn_str_equal(scn_buf_str(&before), scn_buf_str(&after))) {
        done = scn_file_replace(job->file, scn_buf_str(&before), scn_buf_str(&after), error);
        if (!done && error->status == SCN_CONFLICT) {
            scn_fail(error, SCN_IO,
                     "%s is being saved by another program, so it was left alone; try again",
                     job->file);
        }
    }
    done = done && (!working || scn_working_edited(working, scn_hash_of(scn_buf_str(&before)),
                                                   scn_hash_of(scn_buf_str(&after)), error));
    scn_buf_free(&before);
    scn_buf_free(&after);
    return done;
}

// The file may hold a save whose habits the latest version lacks, so only the difference is made.
static bool replay_rewrite(const file_edit *job, scn_scene *scene, scn_error *error) {
    scn_read_options options = {.file = job->file, .like = scene};
    scn_scene *old = scn_scene_read(job->old, &options, error);
    scn_scene *rewritten = old ? scn_scene_read(job->content, &options, error) : NULL;
    scn_diff changes = {0};
    if (rewritten) {
        scn_diff_scenes(&changes, old, rewritten, SCN_DIFF_BARE);
    }
    bool replayed = rewritten && scn_replay(scene, &changes, NULL, error);
    scn_diff_free(&changes);
    scn_scene_free(rewritten);
    scn_scene_free(old);
    return replayed;
}

static bool edit_latest(scn_tracked *t, const file_edit *job, scn_error *error) {
    const scn_scene *latest = scn_working_latest(scn_tracked_working(t), error);
    if (!latest ||
        (!job->edit && !scn_file_holds(job->file, job->old) && !has_changed(job, error))) {
        return false;
    }
    scn_buf before = {0};
    scn_buf after = {0};
    scn_scene_write(latest, &before);
    scn_scene *scene = scn_scene_copy(latest);
    bool done = true;
    if (!job->edit && scn_str_equal(scn_buf_str(&before), job->old)) {
        scn_buf_add(&after, job->content);
    } else {
        done =
            job->edit ? job->edit(job->context, scene, error) : replay_rewrite(job, scene, error);
        scn_scene_write(scene, &after);
    }
    scn_scene_free(scene);
    done = done && (scn_str_equal(scn_buf_str(&before), scn_buf_str(&after)) ||
                    scn_tracked_turn(t, SCN_TURN_EDIT, scn_buf_str(&after), error));
    scn_buf_free(&before);
    scn_buf_free(&after);
    return done;
}

static bool edit_tracked(scn_tracked *t, const file_edit *job, scn_error *error) {
    scn_working *working = scn_tracked_working(t);
    if (!scn_tracked_turn(t, SCN_TURN_CAPTURE, (scn_str){0}, error)) {
        return false;
    }
    scn_working_status status = scn_working_get_status(working);
    if (status.state == SCN_WORKING_STARTING) {
        return edit_as_it_is(NULL, job, error);
    }
    if (status.state == SCN_WORKING_IN_STEP) {
        return edit_latest(t, job, error);
    }
    if (status.problem.status && (status.state == SCN_WORKING_BUSY || status.missing)) {
        return scn_fail(error, status.problem.status, "%s", status.problem.message);
    }
    if (status.state != SCN_WORKING_REFUSED) {
        scn_file_events_add(scn_working_events(working), SCN_FILE_HELD,
                            "it %s, so this edit waits with that; see `scenesync status`",
                            status.state >= SCN_WORKING_WITH_GIT ? "is not being synced for now"
                                                                 : "holds a held save");
    }
    return edit_as_it_is(working, job, error);
}

static bool edit_file(const file_edit *job, scn_file_events *events, scn_error *error) {
    scn_tracked *t = open_if_tracked(job->file, error);
    if (!t) {
        return !error->status && edit_as_it_is(NULL, job, error);
    }
    bool done = scn_tracked_lock(t, error) && edit_tracked(t, job, error);
    const scn_file_events *own = scn_working_events(scn_tracked_working(t));
    for (size_t i = 0; i < own->list.count; i++) {
        scn_file_events_add(events, own->list.items[i].kind, "%s", own->list.items[i].text.ptr);
    }
    scn_tracked_close(t);
    return done;
}

bool scn_edit_file(const char *file, scn_file_edit edit, void *context, scn_file_events *events,
                   scn_error *error) {
    return edit_file(&(file_edit){file, .edit = edit, .context = context}, events, error);
}

bool scn_rewrite_file(const char *file, scn_str old, scn_str content, scn_file_events *events,
                      scn_error *error) {
    return edit_file(&(file_edit){file, .old = old, .content = content}, events, error);
}

bool scn_overwrite_file(const char *file, scn_str content, scn_error *error) {
    scn_tracked *t = open_if_tracked(file, error);
    if (!t) {
        return !error->status && scn_file_write(file, content, error);
    }
    bool done = scn_tracked_turn(t, SCN_TURN_OVERWRITE, content, error);
    scn_tracked_close(t);
    return done;
}
