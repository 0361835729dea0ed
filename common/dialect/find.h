// The dialect of a scene: every guess about its file, made once and written as text in a schema's
// terms (docs/schemas.md). The rest of the program reads the schema that this completes.
#ifndef SCN_DIALECT_FIND_H
#define SCN_DIALECT_FIND_H

#include "common/dialect/clues.h"

// What a scene shows of itself. All of it is borrowed.
typedef struct scn_sample {
    scn_path list_path;
    scn_path id_path;
    const scn_node *settings;
    const scn_node *const *entities; // the first few
    size_t count;
    const scn_clues *clues; // from all of them
} scn_sample;

// The schema of the clues, completed by what it had found before and what the sample adds to that.
// When that is nothing, it is the same schema again. The caller owns the result.
scn_schema *scn_dialect_find(const scn_sample *sample);

#endif
