#include "tests/simulation/drift.h"

#include "tests/simulation/chance.h"

void drift(scn_replica *replica) {
    scn_scene *scene = scn_replica_confirmed(replica, NULL);
    scn_diff diff = {0};
    scn_error error;
    scn_str text = SCN_STR("Changes: [{Set: scene, Path: Scene, To: Drifted}]");
    if (scene && !(scn_diff_read(&diff, text, "the drift", &error) &&
                   scn_replay(scene, &diff, NULL, &error))) {
        broken("the scene cannot drift: %s", error.message);
    }
    scn_diff_free(&diff);
}
