// What must be true, kept apart from the code under test: the history as the server announced it,
// the scene and the open conflicts that it leads to, and every piece of work that a designer made.
#ifndef SCN_SIMULATION_MODEL_H
#define SCN_SIMULATION_MODEL_H

#include "common/merge/apply.h"
#include "protocol/message.h"

typedef struct work {
    char mark[32];     // a value or an id that only this work has
    bool handed_over;  // the replica said that it was stored
    bool acknowledged; // a replica said that the server had it
    scn_diff changes;
} work;

// What one revision applied or held, which is what comes back if a restore loses it.
typedef struct deed {
    scn_str batch;
    scn_diff changes;
} deed;

// Copied whole when the server is backed up.
typedef struct history {
    scn_scene *scene;
    json_t *conflicts;
    int64_t revision;
    char hash[40];
    scn_buf delivered; // for each work, whether a revision has it
    scn_buf batches;   // every batch that has made a revision, each between spaces
    scn_buf recovered; // the effects of the revisions that were brought back after a restore
} history;

typedef struct model {
    history history;
    SCN_VECTOR(work) works;
    SCN_VECTOR(deed) deeds; // of every revision announced, be it lost since or not
} model;

void history_copy(history *to, const history *from);
void model_free(model *m);
void history_free(history *h);

// Takes a `revision` event, and checks it, its changes and the scene that it leaves.
void model_hear(model *m, const scn_message *event);
bool model_has(const model *m, size_t index);
// After a restore, an undo or a resolve may come back before the work that it repeats, which then
// finds nothing to do.
bool model_has_by_proxy(const model *m, size_t index);
// The scene passes its schema, reads back, and has no cycle and no link that dangles.
void assert_loads(scn_scene *scene, const char *whose);
void assert_agrees(const model *m, scn_scene *scene, const char *whose);

#endif
