// What a schema says about merging, beyond its types: `Together`, `Unique` and `EntityOrder`.
#ifndef SCN_SCHEMA_MERGING_H
#define SCN_SCHEMA_MERGING_H

#include "common/yaml/path.h"

typedef struct scn_merging {
    const scn_paths *groups; // fields that change together
    size_t group_count;
    scn_paths unique; // `items` is NULL when the schema does not say
    bool entity_order_matters;
} scn_merging;

// Reads them from the schema's document, into `arena`. On failure `*where` is the faulty node.
bool scn_merging_read(scn_merging *rules, const scn_node *document, scn_arena *arena,
                      const scn_node **where, scn_error *error);
// Reads `noise` or `matters`. When `node` is NULL, `*matters` stays as it is.
bool scn_order_read(const scn_node *node, bool *matters, scn_error *error);

#endif
