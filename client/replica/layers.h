// The replica's one scene in memory: the confirmed scene, with pieces of work applied on top of it
// in place, one layer each, and above those any previews. Layers are rolled back when the confirmed
// scene must change, and laid again only when someone looks. It owns the scene, and remembers which
// entities all that touched.
#ifndef SCN_REPLICA_LAYERS_H
#define SCN_REPLICA_LAYERS_H

#include "common/merge/apply.h"

typedef struct scn_layers scn_layers;

scn_layers *scn_layers_new(bool track_touched);
void scn_layers_free(scn_layers *layers);
// With whatever layers it has; NULL when there is no scene in memory.
scn_scene *scn_layers_scene(const scn_layers *layers);
size_t scn_layers_count(const scn_layers *layers);

// Adds a layer, which is empty if `diff` is NULL or does not fit.
bool scn_layers_push(scn_layers *layers, const scn_diff *diff, scn_error *error);
void scn_layers_unwind(scn_layers *layers, size_t keep);
// Takes out a layer, if there is one at `index`. Unless it is empty, those above it go too.
void scn_layers_remove(scn_layers *layers, size_t index);

// These change the confirmed scene, and so take off every layer, unless nothing changes. The first
// takes over `scene`, which may be NULL. `*cost` is about how many bytes replaying the effects
// parses.
void scn_layers_replace(scn_layers *layers, scn_scene *scene);
void scn_layers_set_schema(scn_layers *layers, const scn_schema *schema);
bool scn_layers_set_dialect(scn_layers *layers, scn_str dialect, scn_error *error);
bool scn_layers_replay(scn_layers *layers, scn_str effects, int64_t *cost, scn_error *error);
// If the lowest layer had exactly these effects, they become part of the confirmed scene and the
// layer is left empty. Our oldest work usually comes back so, and then nothing need be laid again.
bool scn_layers_confirm_lowest(scn_layers *layers, scn_str effects, int64_t *cost);

// As scn_replica_take_touched.
bool scn_layers_take_touched(scn_layers *layers, scn_arena *arena, scn_strs *ids);

#endif
