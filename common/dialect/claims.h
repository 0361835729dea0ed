// Values that only one entity may have: those that the schema's `Unique` names, or where it has no
// such key, being the primary camera.
#ifndef SCN_DIALECT_CLAIMS_H
#define SCN_DIALECT_CLAIMS_H

#include "common/schema/field.h"

// One such value in one entity, like a camera's `Primary: true`.
typedef struct scn_claim {
    scn_str name; // the same for the same claim, in whatever entity
    scn_path path;
    const scn_node *node;
    const scn_node *neutral; // what an entity has that makes no claim
} scn_claim;

typedef SCN_VECTOR(scn_claim) scn_claims;

// A quick test on an entity's text: false if it surely has no claim.
bool scn_may_claim(const scn_schema *schema, scn_str text);
// Appends the claims within a value that stands, or would stand, at `path`.
void scn_claims_in(scn_field field, scn_path path, scn_arena *arena, scn_claims *claims);

#endif
