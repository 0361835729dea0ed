#include "client/working/rewrite.h"

#include "common/habits/habits.h"
#include "common/merge/spares.h"

bool scn_rewrite_is_due(scn_replica *replica, scn_ledger *ledger) {
    const scn_file_record *record = scn_ledger_record(ledger);
    scn_replica_status status = scn_replica_get_status(replica);
    return record->agreed != status.position || status.pending || record->must_write;
}

// Only entities that have changed on either side since the two last agreed are compared, since an
// editor may spell every one of them otherwise than the server does.
static void find_changes(scn_rewrite *rewrite, const scn_scene *latest) {
    if (!rewrite->agreed_file ||
        scn_scene_schema(rewrite->agreed_file) != scn_scene_schema(latest)) {
        scn_diff_scenes(&rewrite->changes, latest, rewrite->view, SCN_DIFF_BARE);
        return;
    }
    scn_strs ids = {0};
    scn_differing_ids(rewrite->agreed_file, latest, &ids);
    scn_differing_ids(rewrite->agreed_view, rewrite->view, &ids);
    scn_diff_entities(&rewrite->changes, latest, rewrite->view, ids.items, ids.count,
                      SCN_DIFF_BARE);
    free(ids.items);
}

static bool add_version(scn_rewrite *rewrite, scn_ledger *ledger, scn_versions *versions,
                        const scn_replica_status *status, scn_error *error) {
    scn_scene *next = scn_scene_copy(versions->latest);
    if (!scn_replay(next, &rewrite->changes, NULL, error)) {
        scn_scene_free(next);
        return false;
    }
    scn_former_fields_add(scn_ledger_change_diff(ledger, SCN_LEDGER_FORMER_FIELDS),
                          versions->latest, next);
    scn_buf spares = {0};
    if (status->pending) {
        scn_spares_pending(scn_str_of(scn_versions_last(versions)->spares), next, &spares);
    }
    scn_versions_add_written(versions, next, status->revision, !status->pending)->spares =
        spares.ptr;
    scn_ledger_record(ledger)->unwritten++;
    return true;
}

bool scn_rewrite_prepare(scn_rewrite *rewrite, scn_replica *replica, scn_ledger *ledger,
                         scn_error *error) {
    scn_rewrite_end(rewrite);
    scn_versions *versions = scn_ledger_versions(ledger, error);
    const scn_scene *view = versions ? scn_replica_view(replica, error) : NULL;
    if (!view) {
        return false;
    }
    scn_replica_status status = scn_replica_get_status(replica);
    scn_file_record *record = scn_ledger_record(ledger);
    rewrite->view = scn_scene_copy(view);
    rewrite->position = status.pending ? 0 : status.position;
    find_changes(rewrite, versions->latest);

    // What replaces a save is a version of its own, even if it means the same.
    bool is_new = rewrite->changes.changes.count ||
                  (record->must_write && record->disk_is_save && !record->writing.text[0]);
    if (is_new && !add_version(rewrite, ledger, versions, &status, error)) {
        return false;
    }
    if (!is_new && !record->must_write) {
        return true;
    }
    scn_scene_write(versions->latest, &rewrite->content);
    rewrite->hash = scn_hash_of(scn_buf_str(&rewrite->content));
    if (!is_new && scn_hash_equal(record->writing, rewrite->hash)) {
        return true;
    }
    scn_versions_last(versions)->file = record->writing = rewrite->hash;
    scn_versions_last(versions)->stored = false;
    record->must_write = true;
    return scn_ledger_store(ledger, error);
}

void scn_rewrite_note_written(scn_file_record *record) {
    record->disk = record->writing;
    record->writing = (scn_file_hash){0};
    record->unwritten = 0;
    record->must_write = record->disk_is_save = false;
}

bool scn_rewrite_finish(scn_rewrite *rewrite, scn_ledger *ledger, int64_t revision,
                        scn_error *error) {
    scn_versions *versions = scn_ledger_versions(ledger, error);
    if (!versions) {
        return false;
    }
    scn_scene_free(rewrite->agreed_file);
    scn_scene_free(rewrite->agreed_view);
    rewrite->agreed_file = scn_scene_copy(versions->latest);
    rewrite->agreed_view = rewrite->view;
    rewrite->view = NULL;

    scn_file_record *record = scn_ledger_record(ledger);
    if (rewrite->hash.text[0]) {
        scn_rewrite_note_written(record);
    } else if (record->agreed == rewrite->position) {
        return true;
    }
    record->agreed = rewrite->position;
    record->announced = revision;
    return scn_ledger_store(ledger, error);
}

void scn_rewrite_end(scn_rewrite *rewrite) {
    scn_diff_free(&rewrite->changes);
    scn_buf_free(&rewrite->content);
    scn_scene_free(rewrite->view);
    *rewrite =
        (scn_rewrite){.agreed_file = rewrite->agreed_file, .agreed_view = rewrite->agreed_view};
}

void scn_rewrite_free(scn_rewrite *rewrite) {
    scn_rewrite_end(rewrite);
    scn_scene_free(rewrite->agreed_file);
    scn_scene_free(rewrite->agreed_view);
    *rewrite = (scn_rewrite){0};
}
