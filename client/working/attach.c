#include "client/working/attach.h"

#include "client/working/events.h"
#include "common/check/fix.h"

// Ends the transaction. Takes over the scene.
static bool start_versions(scn_ledger *ledger, scn_scene *scene, scn_origin origin,
                           int64_t revision, scn_error *error) {
    scn_file_record *record = scn_ledger_record(ledger);
    scn_version *version = scn_versions_reset(scn_ledger_versions(ledger, NULL), scene, origin);
    version->file = scn_hash_of_scene(scene);
    version->revision = record->announced = revision;
    version->is_revision = true;
    record->has_versions = true;
    record->writing = record->must_write ? version->file : (scn_file_hash){0};
    return scn_ledger_commit(ledger, error);
}

static bool already_tracked(scn_replica *replica, const char *file, scn_error *error) {
    char *word = scn_command_word(file);
    scn_fail(error, SCN_EXISTS,
             "%s is already tracked as the scene \"%s\"; `scenesync sync` sends its changes, and "
             "`scenesync untrack %s` frees it",
             file, scn_replica_get_status(replica).name, word);
    free(word);
    return false;
}

// Repeated ids are mended first, since the server knows entities by their ids.
static scn_scene *read_for_publishing(const scn_publication *what, size_t *mended,
                                      scn_error *error) {
    scn_read_options options = {
        .file = what->file, .schema = what->schema, .allow_repeated_ids = true};
    scn_scene *scene = scn_scene_read(what->content, &options, error);
    if (!scene || !scn_scene_repeated_ids(scene)) {
        return scene;
    }
    scn_report report = {0};
    scn_scene *fixed = scn_fix_ids(scene, &report, error);
    *mended = report.faults.count;
    scn_report_free(&report);
    scn_scene_free(scene);
    return fixed;
}

bool scn_attach_publish(scn_replica *replica, scn_ledger *ledger, const scn_publication *what,
                        size_t *mended, scn_error *error) {
    scn_file_record *record = scn_ledger_record(ledger);
    *mended = 0;
    scn_replica_status status = scn_replica_get_status(replica);
    if (record->has_versions && !record->attached && strcmp(status.name, what->name) == 0) {
        return true;
    }
    if (record->has_versions || status.revision) {
        return already_tracked(replica, what->file, error);
    }
    scn_scene *scene = read_for_publishing(what, mended, error);
    if (!scene || !scn_ledger_begin(ledger, error)) {
        scn_scene_free(scene);
        return false;
    }
    if (!scn_replica_publish(replica, what->name, scene, what->wall_clock, error)) {
        scn_replica_roll_back(replica);
        scn_scene_free(scene);
        return false;
    }
    record->disk = scn_hash_of(what->content);
    record->disk_is_save = true;
    record->must_write = *mended > 0;
    record->one_id = *mended > 0 && *mended == scn_scene_count(scene);
    return start_versions(ledger, scene, SCN_ORIGIN_FOUND, 1, error);
}

bool scn_attach_follow(scn_replica *replica, scn_ledger *ledger, const char *name, const char *file,
                       scn_error *error) {
    scn_replica_status status = scn_replica_get_status(replica);
    if (!status.revision && !scn_ledger_record(ledger)->has_versions) {
        return scn_replica_follow(replica, name, error);
    }
    return strcmp(status.name, name) == 0 || strcmp(status.uid, name) == 0 ||
           already_tracked(replica, file, error);
}

bool scn_attach_clone(scn_replica *replica, scn_ledger *ledger, bool file_exists,
                      scn_error *error) {
    if (!scn_ledger_begin(ledger, error)) {
        return false;
    }
    const scn_scene *view = scn_replica_view(replica, error);
    if (!view) {
        scn_replica_roll_back(replica);
        return false;
    }
    scn_file_record *record = scn_ledger_record(ledger);
    record->no_base = file_exists;
    record->must_write = !file_exists;
    return start_versions(ledger, scn_scene_copy(view), SCN_ORIGIN_CLONED,
                          scn_replica_get_status(replica).revision, error);
}
