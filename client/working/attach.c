// Starting to track a file, by publishing it or by cloning a scene to it.
#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "client/working/state.h"
#include "common/check/fix.h"

static bool start_versions(scn_working *w, scn_scene *scene, scn_origin origin, scn_error *error) {
    scn_buf content = {0};
    scn_scene_write(scene, &content);
    scn_str bytes = scn_buf_str(&content);
    scn_memory_reset(&w->memory, scene, origin);
    scn_file_hash hash = scn_hash_of(bytes);
    scn_memory_mark(&w->memory, SCN_MARK_FILE, scn_str_of(hash.text));
    w->record.has_versions = true;
    if (w->record.must_write) {
        w->record.writing = hash;
    }
    bool stored = scn_record_store(w, &bytes, error);
    scn_buf_free(&content);
    return stored;
}

bool scn_working_attach_clone(scn_working *w, scn_error *error) {
    if (!scn_replica_get_status(w->replica).caught_up) {
        return true;
    }
    const scn_scene *view = scn_replica_view(w->replica, error);
    if (!view) {
        return false;
    }
    w->record.no_base = scn_file_exists(w->paths.file);
    w->record.must_write = !w->record.no_base;
    return start_versions(w, scn_scene_copy(view), SCN_ORIGIN_CLONED, error);
}

static bool already_tracked(scn_working *w, scn_error *error) {
    return scn_fail(
        error, SCN_EXISTS,
        "%s is already tracked as the scene \"%s\"; `scenesync sync` sends its changes, "
        "and `scenesync untrack %s` frees it",
        w->paths.file, scn_replica_get_status(w->replica).name, scn_working_word(w));
}

// Repeated ids are mended first, since the server knows entities by their ids.
static scn_scene *read_for_publishing(scn_working *w, const scn_schema *schema, scn_error *error) {
    if (!scn_working_read(w, error)) {
        error->status = error->status == SCN_CONFLICT ? SCN_BAD_INPUT : error->status;
        return NULL;
    }
    scn_read_options options = {
        .file = w->paths.file, .schema = schema, .allow_repeated_ids = true};
    scn_scene *scene = scn_scene_read(scn_buf_str(&w->bytes), &options, error);
    if (!scene || !scn_scene_repeated_ids(scene)) {
        return scene;
    }
    scn_report mended = {0};
    scn_scene *fixed = scn_fix_ids(scene, &mended, error);
    w->record.one_id = mended.faults.count == scn_scene_count(scene);
    w->record.must_write = true;
    scn_notes_add(&w->notes, SCN_NOTE_OTHER,
                  "gave fresh ids to %zu entit%s whose id was repeated; a copy of the old file is "
                  "kept in %s",
                  mended.faults.count, mended.faults.count == 1 ? "y" : "ies", w->paths.kept);
    scn_report_free(&mended);
    scn_scene_free(scene);
    return fixed;
}

static bool publish(scn_working *w, const char *name, const scn_schema *schema, scn_error *error) {
    scn_replica_status status = scn_replica_get_status(w->replica);
    if (w->record.has_versions) {
        return (!w->record.attached && strcmp(status.name, name) == 0) || already_tracked(w, error);
    }
    if (status.revision) {
        return already_tracked(w, error);
    }
    w->new_here = true;
    scn_scene *scene = read_for_publishing(w, schema, error);
    if (!scene || !scn_replica_begin(w->replica, error)) {
        scn_scene_free(scene);
        return false;
    }
    w->record.disk = w->hash;
    w->record.disk_is_save = true;
    bool started = scn_replica_publish(w->replica, name, scene, scn_clock_ms(), error);
    if (started) {
        started = start_versions(w, scene, SCN_ORIGIN_FOUND, error);
    } else {
        scn_scene_free(scene);
    }
    return scn_replica_commit(w->replica, started ? error : NULL) && started;
}

static bool follow(scn_working *w, const char *name, scn_error *error) {
    scn_replica_status status = scn_replica_get_status(w->replica);
    if (!status.revision && !w->record.has_versions) {
        w->new_here = true;
        return scn_replica_follow(w->replica, name, error);
    }
    if (strcmp(status.name, name) != 0 && strcmp(status.uid, name) != 0) {
        return already_tracked(w, error);
    }
    if (!w->record.has_versions || scn_file_exists(w->paths.file)) {
        return true;
    }
    return scn_working_capture(w, error) && scn_working_discard(w, error);
}

// Leaves nothing behind of an attempt that failed.
static scn_working *conclude(scn_working *w, bool started) {
    scn_working_unlock(w);
    if (started) {
        return w;
    }
    scn_notes ignored = {0};
    scn_error unimportant;
    if (w->new_here) {
        scn_working_untrack(w, &ignored, &unimportant);
    } else {
        scn_working_close(w);
    }
    scn_notes_free(&ignored);
    return NULL;
}

static scn_working *open_locked(const char *file, scn_error *error) {
    scn_working *w = scn_working_open_store(file, NULL, true, error);
    if (w && !scn_working_lock(w, error)) {
        scn_working_close(w);
        return NULL;
    }
    return w;
}

scn_working *scn_working_publish(const char *file, const char *name, const scn_schema *schema,
                                 scn_error *error) {
    scn_file_info info;
    scn_working *w = scn_file_stat(file, &info, error) ? open_locked(file, error) : NULL;
    return w ? conclude(w, publish(w, name, schema, error)) : NULL;
}

scn_working *scn_working_clone(const char *file, const char *name, scn_error *error) {
    scn_file_info info;
    if (scn_file_stat(file, &info, NULL) && !info.is_file) {
        scn_fail(error, SCN_BAD_INPUT, "%s is not an ordinary file; name the file to write", file);
        return NULL;
    }
    scn_working *w = scn_filepath_check_name(file, error) ? open_locked(file, error) : NULL;
    return w ? conclude(w, follow(w, name, error)) : NULL;
}
