// Which of the remembered versions a save can have been made from, going by its order of entities.
//
// An editor that sorts its entities shows the same order whatever it loaded. So order is believed
// only once a save has shown one that the editor cannot have come to by itself: a version's order
// reversed, or one that we made up.
#ifndef SCN_SAVES_LINEAGE_H
#define SCN_SAVES_LINEAGE_H

#include "client/saves/versions.h"

typedef enum scn_lineage_kind {
    SCN_LINEAGE_SILENT,  // the order says nothing, as in a tiny scene
    SCN_LINEAGE_UNKNOWN, // it is the order of no remembered version
    SCN_LINEAGE_SHARED,  // of several, or of one whose order older files may have too
    SCN_LINEAGE_EXACT,   // of one, which had it from us
} scn_lineage_kind;

// Zero rules nothing out.
typedef struct scn_lineage {
    scn_lineage_kind kind;
    scn_ordering ordering;
    // For each version, how the save's order stands to it. NULL unless the kind is shared or exact.
    scn_direction *directions;
    size_t first; // of those that it can have been made from
    size_t last;
} scn_lineage;

scn_lineage scn_lineage_of(const scn_versions *versions, const scn_scene *save);
bool scn_lineage_allows(const scn_lineage *lineage, size_t version);
void scn_lineage_free(scn_lineage *lineage);

#endif
