// A save that lands just as we replace the file is put back. If we crash before that, it is left
// beside the file under a temporary name, where nobody would look.
#include "client/working/state.h"
#include "common/base/limits.h"

static bool is_known(const scn_working *w, scn_file_hash hash) {
    return scn_hash_equal(hash, w->record.disk) || scn_hash_equal(hash, w->record.editing) ||
           scn_memory_has_mark(&w->memory, SCN_MARK_FILE, scn_str_of(hash.text));
}

static bool keep_displaced(scn_working *w, scn_str save, scn_error *error) {
    char *copy = scn_keep_copy(&w->paths, SCN_KEPT_DISPLACED, save, error);
    if (!copy) {
        return false;
    }
    scn_notes_add(&w->notes, SCN_NOTE_REFUSED,
                  "a save was made just as scenesync was cut off while updating the file, and was "
                  "not sent. Save again if your editor still has it; if not, copy %s over the file",
                  copy);
    free(copy);
    return true;
}

static bool settle_displaced(scn_working *w, const char *path, scn_error *error) {
    scn_buf bytes = {0};
    bool safe = scn_record_load_versions(w, error) &&
                scn_file_read(path, SCN_MAX_SCENE_BYTES, &bytes, error) &&
                (is_known(w, scn_hash_of(scn_buf_str(&bytes))) ||
                 keep_displaced(w, scn_buf_str(&bytes), error));
    scn_buf_free(&bytes);
    return safe && scn_file_remove(path, error);
}

bool scn_working_clear_up(scn_working *w, scn_error *error) {
    // A write is recorded before it is made, so another process's crash shows in the record.
    if (w->cleared_up && !w->record.writing.text[0] && !w->record.editing.text[0]) {
        return true;
    }
    scn_arena arena = {0};
    scn_strs displaced = {0};
    scn_file_clear_up(w->paths.file, &arena, &displaced);
    bool settled = true;
    for (size_t i = 0; settled && i < displaced.count; i++) {
        settled = settle_displaced(w, displaced.items[i].ptr, error);
    }
    free(displaced.items);
    scn_arena_free(&arena);
    w->cleared_up = settled;
    return settled;
}
