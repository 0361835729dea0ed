// Taking a save: its edits go to the outbox, and it becomes the base, in one commit.
#include "client/platform/system.h"
#include "client/working/state.h"

// How long a file that may be half written must lie still. Not every writer keeps it open.
#define UNFINISHED_QUIET_MS 700
#define INTERRUPTED_QUIET_MS 5000 // when an earlier part of the same save has been seen

static void forget_doubted(scn_working *w) {
    if (w->record.doubted.text[0]) {
        scn_record_remove_doubted(w);
    }
    free(w->record.doubted_message);
    w->record.doubted_message = NULL;
    w->record.doubted = (scn_file_hash){0};
}

static void remember_candidate(scn_working *w) {
    scn_candidate *candidate = &w->candidate;
    scn_record *record = &w->record;
    scn_str hash = scn_str_of(candidate->hash.text);
    if (!candidate->save.fresh) {
        scn_diff_free(&record->lacked);
        record->lacked = (scn_diff){0};
        scn_diff_append(&record->lacked, &candidate->verdict.lacked);
        record->like_checkout = !candidate->verdict.edits.changes.count &&
                                scn_memory_has_mark(&w->memory, SCN_MARK_FILE, hash);
        // A version that we wrote has been put back, which shows nothing of what the editor holds.
        candidate->save.fresh = record->like_checkout && candidate->verdict.base > 0;
    }
    scn_judge_accept(&w->memory, &candidate->save, &candidate->verdict);
    scn_memory_mark(&w->memory, SCN_MARK_FILE, hash);
    if (record->no_base) {
        w->memory.origin = SCN_ORIGIN_FOUND;
    }
    // What an editing command wrote says nothing of what the editor holds.
    record->disk_is_save = !scn_hash_equal(candidate->hash, record->editing);
    if (record->disk_is_save) {
        scn_diff_free(&record->suspect);
        record->suspect = (scn_diff){0};
    }
    record->one_id |= candidate->save.paired;
    record->disk = candidate->hash;
    record->no_base = record->must_write = false;
    record->writing = record->editing = record->fresh = (scn_file_hash){0};
    record->unwritten = 0;
    forget_doubted(w);
}

bool scn_working_take(scn_working *w, scn_str bytes, const char *message, scn_error *error) {
    if (!scn_replica_begin(w->replica, error)) {
        return false;
    }
    if (!scn_working_enqueue(w, &w->candidate.verdict.edits, w->candidate.save.scene, message,
                             error)) {
        scn_replica_commit(w->replica, NULL);
        return false;
    }
    scn_buf paired = {0};
    if (w->candidate.save.paired) {
        scn_scene_write(w->candidate.save.scene, &paired);
        bytes = scn_buf_str(&paired);
    }
    remember_candidate(w);
    bool taken = scn_record_commit(w, &bytes, error);
    scn_buf_free(&paired);
    if (taken) {
        scn_news_of_save(w, &w->candidate.verdict);
    }
    scn_candidate_free(&w->candidate);
    return taken;
}

static bool drop_doubted(scn_working *w, scn_error *error) {
    if (!scn_replica_begin(w->replica, error)) {
        return false;
    }
    forget_doubted(w);
    return scn_record_commit(w, NULL, error);
}

// For when the file has moved on before the server could be asked.
bool scn_working_take_doubted(scn_working *w, scn_error *error) {
    scn_record *record = &w->record;
    if (!record->doubted.text[0]) {
        return true;
    }
    if (!scn_record_load_versions(w, error) || !scn_replica_begin(w->replica, error)) {
        return false;
    }
    scn_buf bytes = {0};
    bool read = scn_record_get_doubted(w, &bytes, error);
    bool taken = scn_replica_commit(w->replica, error) && read &&
                 scn_working_examine(w, scn_buf_str(&bytes), record->doubted, record->doubted_fresh,
                                     error) &&
                 scn_working_take(w, scn_buf_str(&bytes), record->doubted_message, error);
    scn_buf_free(&bytes);
    // The schema may have changed meanwhile. A refused save is superseded by the next.
    if (taken || error->status != SCN_SCHEMA) {
        return taken;
    }
    *error = (scn_error){0};
    return drop_doubted(w, error);
}

static bool store_doubted(scn_working *w, scn_error *error) {
    scn_record *record = &w->record;
    if (record->no_base || scn_hash_equal(record->doubted, w->hash)) {
        return true;
    }
    if (!scn_replica_begin(w->replica, error)) {
        return false;
    }
    scn_record_put_doubted(w, scn_buf_str(&w->bytes));
    record->doubted = w->hash;
    record->doubted_fresh = w->candidate.save.fresh;
    record->doubted_message = scn_strdup(w->options.message);
    return scn_record_commit(w, NULL, error);
}

static bool set_state(scn_working *w, scn_file_state state) {
    w->state = state;
    return false;
}

static bool unreadable(scn_working *w) {
    if (w->trouble.status == SCN_CONFLICT) {
        w->trouble.status = SCN_BAD_INPUT;
        return set_state(w, SCN_FILE_BUSY);
    }
    if (w->trouble.status != SCN_NOT_FOUND) {
        return set_state(w, SCN_FILE_REFUSED);
    }
    if (!w->record.disk.text[0] && !w->record.no_base) {
        w->trouble = (scn_error){0}; // it is yet to be written
        return set_state(w, SCN_FILE_TAKEN);
    }
    scn_fail(&w->trouble, SCN_IO,
             "%s is missing, and nothing was deleted on the server; `scenesync sync %s --discard` "
             "writes it again, and `scenesync untrack %s` forgets it",
             w->paths.file, scn_working_word(w), scn_working_word(w));
    return set_state(w, SCN_FILE_REFUSED);
}

static bool is_fresh(const scn_working *w) {
    const scn_record *record = &w->record;
    if (scn_hash_equal(w->hash, record->editing)) {
        return true;
    }
    bool was_said = scn_hash_equal(w->hash, record->fresh) ||
                    (record->doubted_fresh && scn_hash_equal(w->hash, record->doubted));
    return !record->no_base && (w->options.fresh || was_said);
}

static bool is_too_soon(const scn_working *w) {
    int64_t quiet = w->seen_unfinished ? INTERRUPTED_QUIET_MS : UNFINISHED_QUIET_MS;
    return w->options.patient && scn_steady_ms() - w->changed_at < quiet;
}

// Whether the file holds a save that could be taken. Otherwise the state says what it holds.
static bool look_at_bytes(scn_working *w) {
    const scn_record *record = &w->record;
    if (scn_hash_equal(w->hash, record->disk) || scn_hash_equal(w->hash, record->writing)) {
        w->seen_unfinished = false;
        if (record->refusal) {
            scn_fail(&w->trouble, SCN_SCHEMA, "%s", record->refusal);
        }
        return set_state(w, record->refusal ? SCN_FILE_REFUSED : SCN_FILE_TAKEN);
    }
    if (!scn_working_examine(w, scn_buf_str(&w->bytes), w->hash, is_fresh(w), &w->trouble)) {
        w->seen_unfinished |= w->trouble.status == SCN_BAD_INPUT;
        return set_state(w, is_too_soon(w) ? SCN_FILE_BUSY : SCN_FILE_REFUSED);
    }
    if (w->candidate.verdict.may_be_unfinished && is_too_soon(w)) {
        return set_state(w, SCN_FILE_BUSY);
    }
    w->seen_unfinished = false;
    w->accident = scn_working_accident(w);
    w->state = w->accident ? SCN_FILE_HELD : SCN_FILE_TAKEN;
    return !w->accident;
}

static bool read_file(scn_working *w) {
    w->trouble = (scn_error){0};
    w->accident = SCN_ACCIDENT_NONE;
    return scn_working_read(w, &w->trouble) || unreadable(w);
}

bool scn_working_look(scn_working *w) {
    return read_file(w) && look_at_bytes(w);
}

// A write was made, and a crash came before that was recorded.
static bool finish_write(scn_working *w, scn_error *error) {
    scn_record *record = &w->record;
    record->disk = record->writing;
    record->writing = (scn_file_hash){0};
    record->unwritten = 0;
    record->must_write = record->disk_is_save = false;
    return scn_record_store(w, NULL, error);
}

static bool hold(scn_working *w, scn_error *error) {
    if (!scn_hash_equal(w->hash, w->record.doubted) &&
        (w->accident != SCN_ACCIDENT_PAST_REVISION || w->record.suspect.changes.count)) {
        return true;
    }
    scn_working_suspect(w, &w->candidate.verdict.edits);
    return drop_doubted(w, error);
}

static bool capture(scn_working *w, scn_error *error) {
    const scn_record *record = &w->record;
    if (!record->has_versions && !scn_working_attach_clone(w, error)) {
        return false;
    }
    if (!record->has_versions) {
        return true;
    }
    if (!scn_working_clear_up(w, error)) {
        return false;
    }
    bool read = read_file(w);
    if (read && scn_hash_equal(w->hash, record->writing) && !finish_write(w, error)) {
        return false;
    }
    if (!scn_hash_equal(w->hash, record->doubted) && !scn_working_take_doubted(w, error)) {
        return false;
    }
    bool takeable = read && look_at_bytes(w);
    if ((takeable || w->state == SCN_FILE_HELD) && scn_working_needs_answer(w)) {
        w->state = SCN_FILE_IN_DOUBT;
        return store_doubted(w, error);
    }
    if (!takeable) {
        return w->state != SCN_FILE_HELD || hold(w, error);
    }
    if (record->no_base) {
        scn_verdict_free(&w->candidate.verdict); // a past revision is the base, and no edit
    }
    const char *message = record->doubted_message ? record->doubted_message : w->options.message;
    if (scn_working_take(w, scn_buf_str(&w->bytes), message, error)) {
        return true;
    }
    w->state = SCN_FILE_REFUSED;
    w->trouble = *error;
    // The record is forgotten when it is the store that has failed, and not the save.
    if (!record->has_versions) {
        return false;
    }
    *error = (scn_error){0};
    return true;
}

// Judged as an editor's save, it could have another base, and be sent in part.
static bool remember_if_fresh(scn_working *w, scn_error *error) {
    scn_record *record = &w->record;
    if (!w->options.fresh || w->state == SCN_FILE_TAKEN || w->reread ||
        scn_hash_equal(w->hash, record->disk) || scn_hash_equal(w->hash, record->fresh)) {
        return true;
    }
    record->fresh = w->hash;
    return scn_record_store(w, NULL, error);
}

bool scn_working_capture(scn_working *w, scn_error *error) {
    if (!scn_working_lock(w, error)) {
        return false;
    }
    bool captured = capture(w, error) && remember_if_fresh(w, error);
    scn_working_unlock(w);
    return captured;
}
