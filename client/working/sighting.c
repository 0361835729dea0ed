#include "client/working/sighting.h"

scn_git_claim scn_sighting_claim(const scn_sighting *seen) {
    return seen->review ? seen->review->claim : SCN_GIT_UNCLAIMED;
}

bool scn_sighting_has_changed(const scn_sighting *seen, const scn_file_record *record) {
    if (seen->error.status) {
        return seen->error.status != SCN_NOT_FOUND || record->disk.text[0] || record->no_base;
    }
    return !scn_hash_equal(seen->hash, record->disk) &&
           !scn_hash_equal(seen->hash, record->writing);
}

bool scn_sighting_is_gits(const scn_sighting *seen, const scn_file_record *record) {
    return scn_sighting_has_changed(seen, record) && !record->no_base &&
           ((seen->review && seen->review->author == SCN_GIT_WROTE) ||
            (!seen->error.status && scn_hash_equal(seen->hash, record->given_to_git)));
}

bool scn_sighting_is_save(const scn_sighting *seen, const scn_file_record *record) {
    return !seen->error.status && scn_sighting_has_changed(seen, record) &&
           !scn_sighting_is_gits(seen, record) &&
           (scn_sighting_claim(seen) == SCN_GIT_UNCLAIMED ||
            scn_sighting_claim(seen) == SCN_GIT_OTHER_BRANCH);
}

bool scn_sighting_has_pull(const scn_sighting *seen, const scn_file_record *record) {
    return seen->review && seen->review->claim == SCN_GIT_UNCLAIMED &&
           seen->review->incoming.count &&
           !scn_str_equal(seen->review->incoming.items[0], scn_str_of(record->git_pulled));
}
