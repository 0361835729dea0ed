// Finds the word that someone probably meant to type, among words that are offered one by one.
#ifndef SCN_BASE_NEAREST_H
#define SCN_BASE_NEAREST_H

#include "common/base/text.h"

// Set `typed` and zero the rest. `word` stays empty until one is near enough, and is borrowed.
typedef struct scn_nearest {
    scn_str typed;
    scn_str word;
    size_t distance;
} scn_nearest;

// Returns whether `word` is the nearest so far. Case does not count.
bool scn_nearest_consider(scn_nearest *nearest, scn_str word);
// " (did you mean WORD?)", or "" when none was near.
const char *scn_nearest_hint(const scn_nearest *nearest, scn_arena *arena);

#endif
