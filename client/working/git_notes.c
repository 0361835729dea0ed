#include "client/working/git_notes.h"

#include "client/saves/reading.h"

void scn_git_notes_add_taken(scn_file_record *record, const scn_git_review *review) {
    scn_buf list = {0};
    scn_buf_add(&list, scn_str_of(record->git_taken));
    for (size_t i = 0; review && i < review->versions.count; i++) {
        if (review->versions.items[i].committed &&
            !scn_str_contains(scn_buf_str(&list), review->versions.items[i].blob)) {
            scn_buf_format(&list, "%.*s ", SCN_FMT(review->versions.items[i].blob));
        }
    }
    scn_ledger_set_text(&record->git_taken, scn_buf_str(&list));
    scn_buf_free(&list);
}

bool scn_git_notes_adopt(scn_ledger *ledger, const char *file, const scn_sighting *seen,
                         scn_error *error) {
    scn_versions *versions = scn_ledger_versions(ledger, error);
    if (!versions) {
        return false;
    }
    scn_file_record *record = scn_ledger_record(ledger);
    bool paired;
    scn_scene *scene = scn_save_read(versions, seen->bytes, file, record->one_id, &paired, NULL);
    if (scene) {
        scn_versions_add(versions, scene, SCN_ORIGIN_GIT)->file = seen->hash;
    }
    record->disk = seen->hash;
    record->must_write = !scene;
    record->disk_is_save = false;
    record->writing = record->editing = record->given_to_git = (scn_file_hash){0};
    record->unwritten = record->agreed = 0;
    return scn_ledger_store(ledger, error);
}

bool scn_git_notes_move_bookmark(scn_ledger *ledger, const scn_git_review *review, bool had_save,
                                 scn_error *error) {
    scn_file_record *record = scn_ledger_record(ledger);
    if (scn_str_equal(review->bookmark, scn_str_of(record->git_bookmark))) {
        return true;
    }
    if (!had_save) {
        scn_buf list = {0};
        scn_git_blobs_list_bases(&list, record->git_blobs, &review->versions,
                                 review->author == SCN_GIT_WROTE ? review->head : (scn_str){0});
        scn_ledger_set_text(&record->git_blobs, scn_buf_str(&list));
        scn_buf_free(&list);
    }
    scn_ledger_set_text(&record->git_bookmark, review->bookmark);
    scn_ledger_set_text(&record->git_taken, (scn_str){0});
    return scn_ledger_store(ledger, error);
}
