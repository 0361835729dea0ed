// What a change says of the scene that its author saw, beyond its own From: the fields that it
// belongs with, and who else had a value that only one entity may have. The server has no base to
// look these up in.
#ifndef SCN_MERGE_CONTEXT_H
#define SCN_MERGE_CONTEXT_H

#include "common/dialect/claims.h"
#include "common/merge/diff.h"

// The Given of a change, in `arena`, or NULL. `root` is the entity as the author saw it.
const scn_node *scn_given_for(const scn_change *change, scn_field root, scn_arena *arena);

// One of the entities that make a claim.
typedef struct scn_claimant {
    scn_str entity;
    scn_claim claim;
    struct scn_claimant *next;
} scn_claimant;

// Every claim in some scenes. Zero is empty; it borrows nothing from them.
typedef struct scn_census {
    scn_table claimants; // by the claim's name
    scn_arena arena;
    bool taken;
} scn_census;

// Searches the text of every entity, and parses those that may have a claim.
void scn_census_take(scn_census *census, const scn_scene *scene);
void scn_census_free(scn_census *census);

// The Holders of a change that leads from the first scene to the second, in `arena`; NULL when it
// makes no claim. `root` is as above. Takes the census of both if need be.
const scn_node *scn_holders_for(const scn_change *change, scn_field root,
                                const scn_scene *const scenes[2], scn_census *census,
                                scn_arena *arena);

// Gives both to a change that was made by hand from this scene.
void scn_change_add_context(scn_change *change, const scn_scene *scene, scn_field root,
                            scn_arena *arena);

#endif
