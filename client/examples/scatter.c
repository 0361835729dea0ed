// A bot that scatters copies of a prop over the ground round it, as one step in the history.
//     SCENESYNC_URL=INVITE example-scatter SCENE PROP COUNT
#include <scenesync/scenesync.h>

#include <stdio.h>
#include <stdlib.h>

#define RADIUS 20.0F
#define TURN 6.2831853F
#define PATIENCE_MS 30000

typedef struct transform {
    float translation[3];
    float rotation[3];
    float scale[3];
} transform;

static const scn_member transform_members[] = {
    SCN_MEMBER(transform, translation, "Translation", SCN_AS_VECTOR),
    SCN_MEMBER(transform, rotation, "Rotation", SCN_AS_VECTOR),
    SCN_MEMBER(transform, scale, "Scale", SCN_AS_VECTOR),
    SCN_MEMBERS_END,
};
static scn_component transform_component = {.name = "TransformComponent",
                                            .members = transform_members};
SCN_REGISTER(transform_component);

// From 0 to 1. Steps of irrational size cover the ground evenly, where random ones would clump.
static float spread(size_t index, double step) {
    double position = (double)index * step;
    return (float)(position - (double)(long long)position);
}

static bool place(scn_level *level, const char *prop, transform at) {
    size_t index = scn_level_get_status(level)->entities;
    at.translation[0] += RADIUS * (2 * spread(index, 0.7548776662) - 1);
    at.translation[2] += RADIUS * (2 * spread(index, 0.5698402910) - 1);
    at.rotation[1] = TURN * spread(index, 0.6180339887);
    char name[256];
    snprintf(name, sizeof name, "%s %zu", scn_level_name(level, prop), index);
    const char *id = scn_level_create(level, &(scn_entity_desc){.name = name, .copy = prop});
    return id && scn_level_write(level, id, "TransformComponent", &at);
}

static bool scatter(scn_level *level, const char *name, long count) {
    transform centre = {.scale = {1, 1, 1}};
    const char *prop = scn_level_find(level, name);
    if (!prop || !scn_level_read(level, prop, "TransformComponent", &centre)) {
        return false;
    }
    scn_level_begin(level, "Scatter props");
    for (long i = 0; i < count; i++) {
        if (!place(level, prop, centre)) {
            scn_level_cancel(level);
            return false;
        }
    }
    return scn_level_commit(level);
}

int main(int argc, char **argv) {
    long count = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
    if (count <= 0) {
        fprintf(stderr, "usage: SCENESYNC_URL=INVITE %s SCENE PROP COUNT\n", argv[0]);
        return 2;
    }
    scn_level *level =
        scn_level_open(&(scn_level_desc){.invite = getenv("SCENESYNC_URL"), .name = argv[1]});
    bool done = level && scn_level_wait(level, PATIENCE_MS) && scatter(level, argv[2], count) &&
                scn_level_wait(level, PATIENCE_MS);
    if (!done) {
        fprintf(stderr, "%s\n", scn_last_error());
    }
    return scn_level_close(level) && done ? 0 : 1;
}
