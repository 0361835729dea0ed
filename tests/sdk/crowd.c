// test-crowd SCENE FOLDER FRAMES: several editors, each on a thread, make seeded random edits to
// one scene at once. Each keeps its own copy of the positions, from events alone, and at the end
// that must match its level. Each then saves its level as FOLDER/N.hazel.
#include <scenesync/scenesync.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define EDITORS 4
#define SLOTS 16 // the ids are 101 and so on
#define FIRST_ID 101
#define POSITION "TransformComponent.Translation"
#define PATIENCE_MS 120000

typedef struct editor {
    pthread_t thread;
    int number;
    uint32_t random;
    scn_level *level;
    bool exists[SLOTS];
    float x[SLOTS];
} editor;

static struct {
    const char *scene;
    const char *folder;
    long frames;
    pthread_barrier_t all_sent;
} run;

static void require(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "%s (last error: %s)\n", what, scn_last_error());
        abort();
    }
}

static uint32_t draw(editor *e, uint32_t below) {
    e->random = e->random * 1664525 + 1013904223;
    return (e->random >> 8) % below;
}

static float x_of(editor *e, const char *id) {
    float position[3] = {0};
    require(scn_level_get_floats(e->level, id, POSITION, position, 3), "no position");
    return position[0];
}

static void take_events(editor *e) {
    for (const scn_event *event = scn_level_update(e->level); event; event = event->next) {
        long slot = strtol(event->entity, NULL, 10) - FIRST_ID;
        if (event->kind > SCN_EVENT_DELETED || slot < 0 || slot >= SLOTS) {
            continue;
        }
        require(e->exists[slot] == (event->kind != SCN_EVENT_CREATED), "an event out of turn");
        e->exists[slot] = event->kind != SCN_EVENT_DELETED;
        e->x[slot] = e->exists[slot] ? x_of(e, event->entity) : 0;
    }
}

static void check_own_copy(editor *e) {
    for (int slot = 0; slot < SLOTS; slot++) {
        char id[16];
        snprintf(id, sizeof id, "%d", FIRST_ID + slot);
        require(e->exists[slot] == scn_level_has(e->level, id, ""), "an event is missing");
        require(!e->exists[slot] || e->x[slot] == x_of(e, id), "a change had no event");
    }
}

// Many of these fail, since the entity is there or is not.
static void edit(editor *e) {
    char id[16];
    snprintf(id, sizeof id, "%u", FIRST_ID + draw(e, SLOTS));
    const float position[3] = {(float)draw(e, 1000), 0, 0};
    const char *selection = id;
    switch (draw(e, 12)) {
    case 0:
        scn_level_delete(e->level, id);
        break;
    case 1:
    case 2:
        scn_level_begin(e->level, "Add");
        scn_level_create(e->level, &(scn_entity_desc){.id = id});
        scn_level_set_floats(e->level, id, POSITION, position, 3);
        scn_level_commit(e->level);
        break;
    case 3:
        draw(e, 3) ? scn_level_undo(e->level) : scn_level_redo(e->level);
        break;
    case 4:
        draw(e, 2) ? scn_level_begin_drag(e->level) : scn_level_end_drag(e->level);
        break;
    case 5:
        scn_level_select(e->level, &selection, 1);
        scn_level_history(e->level, NULL, 0, 2);
        break;
    case 6:
        scn_level_close(scn_level_play(e->level));
        break;
    default:
        scn_level_set_floats(e->level, id, POSITION, position, 3);
    }
}

static void *work(void *argument) {
    editor *e = argument;
    char path[4096];
    snprintf(path, sizeof path, "%s/%d.db", run.folder, e->number);
    e->level = scn_level_open(
        &(scn_level_desc){.invite = getenv("SCENESYNC_URL"), .name = run.scene, .store = path});
    require(scn_level_wait(e->level, PATIENCE_MS), "it did not join");
    for (long frame = 0; frame < run.frames; frame++) {
        take_events(e);
        check_own_copy(e);
        for (uint32_t edits = draw(e, 3); edits > 0; edits--) {
            edit(e);
        }
        nanosleep(&(struct timespec){.tv_nsec = 4000000}, NULL);
    }
    require(scn_level_wait(e->level, PATIENCE_MS), "its edits were not confirmed");
    pthread_barrier_wait(&run.all_sent);
    // The answer comes after every revision that the server had by then.
    scn_level_history(e->level, NULL, 0, 1);
    require(scn_level_wait(e->level, PATIENCE_MS), "it did not catch up");
    take_events(e);
    check_own_copy(e);
    snprintf(path, sizeof path, "%s/%d.hazel", run.folder, e->number);
    require(scn_level_save(e->level, path) && scn_level_close(e->level), "it did not close");
    return NULL;
}

int main(int argc, char **argv) {
    require(argc == 4, "usage: test-crowd SCENE FOLDER FRAMES");
    run.scene = argv[1];
    run.folder = argv[2];
    run.frames = strtol(argv[3], NULL, 10);
    pthread_barrier_init(&run.all_sent, NULL, EDITORS);
    static editor editors[EDITORS];
    for (int i = 0; i < EDITORS; i++) {
        editors[i] = (editor){.number = i, .random = (uint32_t)i + 1};
        require(pthread_create(&editors[i].thread, NULL, work, &editors[i]) == 0, "no thread");
    }
    for (int i = 0; i < EDITORS; i++) {
        pthread_join(editors[i].thread, NULL);
    }
    return 0;
}
