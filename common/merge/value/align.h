// Lines up two sequences of symbols. It knows nothing of YAML: sequence.h makes the symbols.
#ifndef SCN_MERGE_VALUE_ALIGN_H
#define SCN_MERGE_VALUE_ALIGN_H

#include "common/base/text.h"

#define SCN_UNMATCHED UINT32_MAX

// Equal items have equal symbols, which are numbered from 0.
typedef struct scn_symbols {
    const uint32_t *items;
    size_t count;
} scn_symbols;

// For each symbol of `a`, the index of its counterpart in `b`, or SCN_UNMATCHED. Only what is
// certain is matched: from `x 0 0 y` to `x 0 0 0 y` nobody can say which 0 is new, so only x and y
// are. `kinds` is above every symbol. The result lies in `arena`.
uint32_t *scn_align(scn_symbols a, scn_symbols b, size_t kinds, scn_arena *arena);

// Sets every value to SCN_UNMATCHED but those of one longest rising subsequence.
void scn_keep_rising(uint32_t *values, size_t count);

// How often each symbol occurs, counted no further than 2.
uint8_t *scn_count_symbols(scn_symbols symbols, size_t kinds, scn_arena *arena);

#endif
