// Joins a scene on the server, lifts one entity by a metre, and waits for the server to have it.
//     SCENESYNC_URL=INVITE example-join SCENE ENTITY
#include <scenesync/scenesync.h>

#include <stdio.h>
#include <stdlib.h>

#define POSITION "TransformComponent.Translation"
#define PATIENCE_MS 30000

static bool lift(scn_level *level, const char *name) {
    float position[3];
    const char *id = scn_level_find(level, name);
    if (!id || !scn_level_get_floats(level, id, POSITION, position, 3)) {
        return false;
    }
    position[1] += 1;
    return scn_level_set_floats(level, id, POSITION, position, 3);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: SCENESYNC_URL=INVITE %s SCENE ENTITY\n", argv[0]);
        return 2;
    }
    scn_level *level =
        scn_level_open(&(scn_level_desc){.invite = getenv("SCENESYNC_URL"), .name = argv[1]});
    // An editor would call scn_level_update every frame, and never wait.
    bool done = level && scn_level_wait(level, PATIENCE_MS) && lift(level, argv[2]) &&
                scn_level_wait(level, PATIENCE_MS);
    if (done) {
        printf("lifted %s in revision %lld\n", argv[2],
               (long long)scn_level_get_status(level)->revision);
    } else {
        fprintf(stderr, "%s\n", scn_last_error());
    }
    return scn_level_close(level) && done ? 0 : 1;
}
