// What a person decides about a save: to send it, to set it aside, or that it was meant as it is.
// Each is called with the lock held, just after a capture.
#include "client/working/state.h"

// Enough of a past revision's changes to know it again.
#define MOST_SUSPECT_CHANGES 64

static void clear(scn_diff *diff) {
    scn_diff_free(diff);
    *diff = (scn_diff){0};
}

void scn_working_suspect(scn_working *w, const scn_diff *edits) {
    clear(&w->record.suspect);
    for (size_t i = 0; i < edits->changes.count && i < MOST_SUSPECT_CHANGES; i++) {
        scn_diff_add(&w->record.suspect, &edits->changes.items[i]);
    }
}

static bool submit(scn_working *w, const scn_diff *edits, scn_error *error) {
    if (!scn_record_load_versions(w, error) || !scn_replica_begin(w->replica, error)) {
        return false;
    }
    // If the edits have no place there, they are not joined, and the merge judges them.
    scn_scene *after = scn_scene_copy(w->memory.latest);
    scn_replay(after, edits, NULL, NULL);
    bool sent = scn_working_enqueue(w, edits, after, w->options.message, error);
    scn_scene_free(after);
    if (sent && edits == &w->record.lacked) {
        clear(&w->record.lacked);
    }
    sent = sent && scn_record_store(w, NULL, error);
    if (scn_replica_commit(w->replica, sent ? error : NULL)) {
        return sent;
    }
    scn_record_forget(w);
    return false;
}

bool scn_working_revert(scn_working *w, scn_error *error) {
    if (w->state == SCN_FILE_HELD) {
        return scn_fail(error, SCN_BAD_INPUT, "%s holds a held save; use --confirm or --discard",
                        w->paths.file);
    }
    if (w->state != SCN_FILE_TAKEN) {
        return true;
    }
    if (w->record.lacked.changes.count) {
        return submit(w, &w->record.lacked, error);
    }
    scn_notes_add(&w->notes, SCN_NOTE_OTHER,
                  "the last save lacked nothing, so nothing is reverted");
    return true;
}

bool scn_working_confirm(scn_working *w, scn_error *error) {
    if (w->state == SCN_FILE_TAKEN) {
        // A checkout of the very version that the editor holds cannot be told from a stale save.
        if (w->record.like_checkout && w->record.lacked.changes.count) {
            return scn_working_revert(w, error);
        }
        scn_notes_add(&w->notes, SCN_NOTE_OTHER, "no save is held");
        return true;
    }
    if (w->state != SCN_FILE_HELD) {
        return true;
    }
    // A file that was made from none of our versions replaces the scene as it stands.
    bool whole = w->accident >= SCN_ACCIDENT_EMPTY && !w->record.no_base;
    scn_str bytes = scn_buf_str(&w->bytes);
    if (!scn_working_examine(w, bytes, w->hash, whole || w->candidate.save.fresh, error) ||
        !scn_working_take(w, bytes, w->options.message, error)) {
        return false;
    }
    w->state = SCN_FILE_TAKEN;
    w->accident = SCN_ACCIDENT_NONE;
    return true;
}

bool scn_working_discard(scn_working *w, scn_error *error) {
    scn_record *record = &w->record;
    if (w->state == SCN_FILE_TAKEN) {
        scn_notes_add(&w->notes, SCN_NOTE_OTHER, "no save is held");
    }
    // A file that could not be read cannot be copied either.
    if ((w->state != SCN_FILE_HELD && w->state != SCN_FILE_REFUSED) ||
        (w->reread && scn_file_exists(w->paths.file))) {
        return true;
    }
    if (w->hash.text[0]) {
        char *copy = scn_keep_copy(&w->paths, SCN_KEPT_DISCARDED, scn_buf_str(&w->bytes), error);
        if (!copy) {
            return false;
        }
        scn_notes_add(
            &w->notes, SCN_NOTE_OTHER,
            "the save was set aside as %s; if it is open in your editor, reopen the scene", copy);
        free(copy);
    }
    // The editor may go on holding the file that `clone` found.
    if (record->no_base && w->state == SCN_FILE_HELD) {
        scn_working_suspect(w, &w->candidate.verdict.edits);
    }
    clear(&record->refused);
    free(record->refusal);
    record->refusal = NULL;
    record->disk = w->hash;
    record->fresh = (scn_file_hash){0};
    record->must_write = true;
    record->disk_is_save = record->no_base = false;
    w->state = SCN_FILE_TAKEN;
    w->accident = SCN_ACCIDENT_NONE;
    w->trouble = (scn_error){0};
    return scn_record_store(w, NULL, error);
}
