// Which remembered version a save was made from. Only the places where the versions differ can
// tell, so the cost depends on what was written since the last save, and not on the scene's size.
#ifndef SCN_SAVES_EVIDENCE_H
#define SCN_SAVES_EVIDENCE_H

#include "client/saves/lineage.h"
#include "client/saves/losses.h"

typedef struct scn_evidence scn_evidence;

// Weighs the versions from `oldest` on. With `paired`, the save's ids are our own guesses, and
// prove nothing. Borrows its arguments.
scn_evidence *scn_evidence_gather(const scn_versions *versions, const scn_scene *save,
                                  size_t oldest, bool paired, scn_losses *losses);
void scn_evidence_free(scn_evidence *evidence); // NULL is allowed

// Whether the save holds so much of other versions that its order must be an accident.
bool scn_evidence_contradicts(const scn_evidence *evidence, const scn_lineage *lineage);
// Of the versions that the order allows, the one that the fewest places count against; the oldest
// on a tie. Call it once, before what follows.
size_t scn_evidence_choose_base(scn_evidence *evidence, const scn_lineage *lineage);

// How a change from the base to the save stands to the other versions that it may be from.
typedef struct scn_precedent {
    bool repeats;    // a later version already had its value
    bool takes_back; // an earlier one had
    size_t written;  // the version that gave the base its value there; 0 if we did not write it
} scn_precedent;

scn_precedent scn_evidence_precedent(scn_evidence *evidence, const scn_change *change);

// The changes that we wrote, from some version up to the base, and that the save shows.
typedef struct scn_support {
    size_t shown; // an id that we introduced counts twice
    size_t not_deletions;
    size_t telling; // those that two people are unlikely to make alike, as they might a switch
} scn_support;

scn_support scn_evidence_support(const scn_evidence *evidence, size_t since);

#endif
