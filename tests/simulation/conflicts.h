// The open conflicts, as the revisions announced them: a JSON array in order of id, which is how
// the server and the replicas list theirs.
#ifndef SCN_SIMULATION_CONFLICTS_H
#define SCN_SIMULATION_CONFLICTS_H

#include "common/merge/diff.h"
#include "protocol/json.h"

// Takes the header of a `revision` event, whose `effects` have left the scene as `scene`. Checks
// that a conflict ends only by a resolve, and loses nothing when a later one takes its place.
void conflicts_follow(json_t *open, const json_t *event, const scn_diff *effects,
                      const scn_scene *scene);
void assert_same_conflicts(const json_t *open, const json_t *listed, const char *whose);

#endif
