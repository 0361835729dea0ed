// Reads a patch against a value that someone else has changed since. Nobody has the value that the
// patch was made from, so this makes up one that will do: the present value, with each part's From
// where that part now lies. The three-way merge of combine.h then needs no patch.
#ifndef SCN_MERGE_VALUE_WIDEN_H
#define SCN_MERGE_VALUE_WIDEN_H

#include "common/merge/value/patch.h"

typedef enum scn_locating {
    SCN_LOCATE_CELLS,  // by position alone, as in a grid
    SCN_LOCATE_SURELY, // also by unique neighbours
    SCN_LOCATE_ANYHOW, // or else by any neighbour, or by position in a value of another length
} scn_locating;

// Gives the whole From and To, in `arena`. False when some part cannot be found.
bool scn_patch_widen(const scn_node *patch, const scn_node *current, scn_locating how,
                     scn_arena *arena, const scn_node **from, const scn_node **to);

#endif
