// Holds one entity against its schema. Components and fields that the schema does not know pass.
#ifndef SCN_SCHEMA_VALIDATE_H
#define SCN_SCHEMA_VALIDATE_H

#include "common/schema/schema.h"

typedef struct scn_violation {
    scn_str path;    // dotted
    scn_str message; // the cause and the remedy
    size_t offset;   // in the entity's text
} scn_violation;

typedef SCN_VECTOR(scn_violation) scn_violations;

// Appends to `found`, with texts in `arena`. `id` tells the settings from an entity.
void scn_validate(const scn_schema *schema, scn_str id, const scn_node *root, scn_arena *arena,
                  scn_violations *found);

#endif
