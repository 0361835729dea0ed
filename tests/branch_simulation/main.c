// Branches are created, edited, updated, merged, undone, deleted and brought back, through power
// cuts, failing writes, trims and restores. A model that shares nothing with the server keeps each
// scene as numbers, and each branch's base. After every step the server has exactly the model's
// scenes, and a merge has exactly the model's conflicts: so nothing is lost, brought back or asked
// twice. After a power cut in a merge, all of its scenes have it or none does.
#include "common/base/number.h"
#include "tests/branch_simulation/team.h"
#include "tests/simulation/seeds.h"

#include <stdio.h>

// Entity 100 + N has the Size in place N. The first few are edited, and the others are each created
// once and deleted. 0 is absent.
#define EDITED 4
#define PLACES 40
#define FIRST_ID 100
// Only main edits it, in the middle of merges, so the model need not know which came first.
#define BYSTANDER 99

typedef struct level {
    int size[PLACES];
} level;

typedef struct pair {
    level scene;
    level base;
    level stored_base;     // what a restore leaves: a merge that made no revision is in no replica
    bool disputed[PLACES]; // an update has met a conflict there
} pair;

typedef struct model {
    team team;
    pair branches[BRANCHES][SCENES];
    size_t count;
    size_t backed_up; // so many of the branches are in the backup
    bool retired[BRANCHES];
    int born[SCENES];
    int bystander[SCENES];
    int last_size;

    // While a merge is under way.
    size_t target;
    level merged[SCENES];
} model;

static struct {
    size_t branches, merges, conflicts, undos, crashes, trims, restores, lost_branches;
} totals;

static int size_in(const scn_scene *scene, int id) {
    char text[16];
    (void)snprintf(text, sizeof text, "%d", id);
    const scn_entity *entity = scn_scene_find(scene, scn_str_of(text));
    if (!entity) {
        return 0;
    }
    scn_str rest = scn_entity_text(entity);
    size_t start = scn_str_find(rest, 0, SCN_STR("Size: ")) + strlen("Size: ");
    int size = 0;
    for (; start < rest.len && rest.ptr[start] >= '0' && rest.ptr[start] <= '9'; start++) {
        size = 10 * size + rest.ptr[start] - '0';
    }
    return size;
}

static level on_server(model *m, size_t branch, size_t scene, int *bystander) {
    studio *s = &m->team.studio;
    s->disk.fuse = s->disk.faults = 0;
    host_start(s);
    scn_message reply = host_ask(
        s, json_pack("{ss ss}", "type", "export", "scene", team_scene_name(branch, scene)));
    scn_scene *found =
        scn_scene_read(scn_buf_str(&reply.body), &(scn_read_options){.file = "a.scene"}, NULL);
    level sizes;
    for (int place = 0; place < PLACES; place++) {
        sizes.size[place] = size_in(found, FIRST_ID + place);
    }
    *bystander = size_in(found, BYSTANDER);
    scn_scene_free(found);
    scn_message_free(&reply);
    return sizes;
}

static bool is_live(const model *m, size_t branch) {
    return !m->team.deleted[branch];
}

static void compare(model *m) {
    team_settle(&m->team);
    for (size_t i = 0; i < m->count * SCENES; i++) {
        size_t branch = i / SCENES;
        size_t scene = i % SCENES;
        if (!is_live(m, branch)) {
            continue;
        }
        int bystander;
        level found = on_server(m, branch, scene, &bystander);
        for (int place = 0; place < PLACES; place++) {
            if (found.size[place] != m->branches[branch][scene].scene.size[place]) {
                broken("%s has %d for entity %d, and not %d", team_scene_name(branch, scene),
                       found.size[place], FIRST_ID + place,
                       m->branches[branch][scene].scene.size[place]);
            }
        }
        if (branch == 0 && bystander != m->bystander[scene]) {
            broken("an edit of main beside a merge is lost");
        }
    }
}

static json_t *about(const char *type, size_t branch) {
    return json_pack("{ss ss ss}", "type", type, "project", "game", "branch",
                     team_branch_name(branch));
}

static void carry_out(model *m, json_t *request) {
    scn_message reply = team_do(&m->team, request);
    scn_message_free(&reply);
}

// Editing.

static void set_size(model *m, size_t branch, size_t scene, int id, int size) {
    char change[96];
    (void)snprintf(change, sizeof change, "{Set: %d, Path: Size, To: %d}", id, size);
    team_edit(&m->team, branch, scene, change);
}

static void edit(model *m, size_t branch) {
    size_t scene = below(SCENES);
    int *sizes = m->branches[branch][scene].scene.size;
    int place = (int)(one_in(2) ? below(EDITED) : below((size_t)m->born[scene]));
    char change[96];
    if (place < EDITED) {
        // Going back to the first value is taking an edit back.
        sizes[place] = one_in(3) ? 1 : ++m->last_size;
        set_size(m, branch, scene, FIRST_ID + place, sizes[place]);
    } else if (sizes[place]) {
        sizes[place] = 0;
        (void)snprintf(change, sizeof change, "Delete: %d", FIRST_ID + place);
        team_edit(&m->team, branch, scene, change);
    }
    if (one_in(3) && m->born[scene] < PLACES) {
        place = m->born[scene]++;
        sizes[place] = 1;
        (void)snprintf(change, sizeof change, "{Create: %d, To: {Entity: %d, Size: 1}}",
                       FIRST_ID + place, FIRST_ID + place);
        team_edit(&m->team, branch, scene, change);
    }
}

// Merging.

static bool same(const level *a, const level *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

// Returns how many places conflict, and marks them in `disputed` unless that is NULL.
static int merge_levels(const level *base, const level *source, bool take, level *target,
                        bool *disputed) {
    int conflicts = 0;
    for (int place = 0; place < PLACES; place++) {
        int was = base->size[place];
        int incoming = source->size[place];
        bool conflict =
            incoming != was && target->size[place] != was && target->size[place] != incoming;
        conflicts += conflict;
        if (conflict && disputed) {
            disputed[place] = true;
        }
        if (incoming != was && (take || !conflict)) {
            target->size[place] = incoming;
        }
    }
    return conflicts;
}

static void assert_all_or_nothing(void *context) {
    model *m = context;
    bool all = true;
    bool nothing = true;
    for (size_t scene = 0; scene < SCENES; scene++) {
        int bystander;
        level found = on_server(m, m->target, scene, &bystander);
        all = all && same(&found, &m->merged[scene]);
        nothing = nothing && same(&found, &m->branches[m->target][scene].scene);
    }
    if (!all && !nothing) {
        broken("a power cut has left half a merge");
    }
}

// Asks for the merge, and says which scenes it has given a revision.
static void ask_for_merge(model *m, size_t branch, bool is_update, int conflicts, bool *revised) {
    if (one_in(2)) {
        size_t scene = below(SCENES);
        set_size(m, 0, scene, BYSTANDER, m->bystander[scene] = ++m->last_size);
    }
    json_t *request = about(is_update ? "branch_update" : "branch_merge", branch);
    scn_set_bool(request, "again", true);
    m->team.after_crash = assert_all_or_nothing;
    scn_message report = team_do(&m->team, request);
    m->team.after_crash = NULL;
    if (scn_get_int(report.header, "conflicts", -1) != conflicts) {
        broken("the merge has %lld conflicts, and not %d",
               (long long)scn_get_int(report.header, "conflicts", -1), conflicts);
    }
    const json_t *scenes = json_object_get(report.header, "scenes");
    for (size_t i = 0; i < json_array_size(scenes); i++) {
        revised[scn_get_text(json_array_get(scenes, i), "path")[0] - '0'] = true;
    }
    scn_message_free(&report);
    totals.merges++;
    totals.conflicts += (size_t)conflicts;
}

static void merge(model *m, size_t branch, bool is_update) {
    narrate(&m->team.studio, "%s %s", is_update ? "update" : "merge", team_branch_name(branch));
    const pair *source = m->branches[is_update ? 0 : branch];
    pair *own = m->branches[branch];
    m->target = is_update ? branch : 0;
    int conflicts = 0;
    for (size_t scene = 0; scene < SCENES; scene++) {
        m->merged[scene] = m->branches[m->target][scene].scene;
        conflicts += merge_levels(&own[scene].base, &source[scene].scene, false, &m->merged[scene],
                                  is_update ? own[scene].disputed : NULL);
    }
    bool revised[SCENES] = {0};
    ask_for_merge(m, branch, is_update, conflicts, revised);
    if (revised[0] && revised[1] && one_in(4)) {
        json_t *undo = about("branch_undo", branch);
        scn_set_bool(undo, "update", is_update);
        narrate(&m->team.studio, "undo it");
        carry_out(m, undo);
        totals.undos++;
        return;
    }
    for (size_t scene = 0; scene < SCENES; scene++) {
        bool take = one_in(2);
        if (conflicts > 0) {
            carry_out(m, json_pack("{ss ss sb sb}", "type", "resolve", "scene",
                                   team_scene_name(m->target, scene), "all", true, "take", take));
        }
        merge_levels(&own[scene].base, &source[scene].scene, take,
                     &m->branches[m->target][scene].scene, NULL);
        own[scene].base = source[scene].scene;
        own[scene].stored_base = revised[scene] ? own[scene].base : own[scene].stored_base;
    }
}

// The branches themselves.

// The first try may have been stored, and its answer lost.
static void create_on_server(model *m, size_t branch) {
    scn_message reply = team_ask(&m->team, about("branch_create", branch));
    if (scn_has(reply.header, "code") && !scn_str_is(scn_get_str(reply.header, "code"), "exists")) {
        broken("no branch: %s", scn_get_text(reply.header, "message"));
    }
    scn_message_free(&reply);
}

static void create(model *m) {
    size_t branch = m->count++;
    narrate(&m->team.studio, "create %s", team_branch_name(branch));
    create_on_server(m, branch);
    for (size_t scene = 0; scene < SCENES; scene++) {
        level start = m->branches[0][scene].scene;
        m->branches[branch][scene] = (pair){start, start, .stored_base = start};
    }
    team_follow(&m->team, branch);
    totals.branches++;
}

static void set_deleted(model *m, size_t branch, bool deleted) {
    narrate(&m->team.studio, "%s %s", deleted ? "delete" : "bring back", team_branch_name(branch));
    json_t *request = about("branch_delete", branch);
    scn_set_bool(request, "deleted", deleted);
    m->team.deleted[branch] = true;
    carry_out(m, request);
    m->team.deleted[branch] = deleted;
    team_hang_up(&m->team);
}

// The server.

static void back_up(model *m) {
    host_back_up(&m->team.studio);
    m->backed_up = m->count;
    for (size_t i = 0; i < m->count * SCENES; i++) {
        pair *each = &m->branches[i / SCENES][i % SCENES];
        each->stored_base = each->base;
    }
}

// It starts again from an older main, so what it did may now conflict. Each value that it had and
// main has not seen is in its scene or in a conflict. The model then follows it no further.
static void assert_keeps_own_work(model *m, size_t branch, size_t scene) {
    const pair *own = &m->branches[branch][scene];
    int bystander;
    level found = on_server(m, branch, scene, &bystander);
    scn_message open = host_ask(&m->team.studio, json_pack("{ss ss}", "type", "conflicts", "scene",
                                                           team_scene_name(branch, scene)));
    const json_t *conflicts = json_object_get(open.header, "conflicts");
    for (int place = 0; place < PLACES; place++) {
        int size = own->scene.size[place];
        // One user does everything here, so a decision that comes back also closes the conflict
        // that their own lost edit has just met in that place. The value is then only in history.
        bool is_kept =
            own->disputed[place] || size == own->base.size[place] || size == found.size[place];
        for (size_t i = 0; i < json_array_size(conflicts); i++) {
            uint64_t id = 0;
            scn_parse_u64(scn_get_str(json_array_get(conflicts, i), "entity"), &id);
            is_kept = is_kept || id == (uint64_t)FIRST_ID + (uint64_t)place;
        }
        if (!is_kept) {
            broken("%s has lost its %d for entity %d", team_scene_name(branch, scene), size,
                   FIRST_ID + place);
        }
    }
    scn_message_free(&open);
}

// Deleting is no revision, and does not come back by itself. Replicas recover in any order.
static void restore(model *m) {
    bool deleted[BRANCHES];
    memcpy(deleted, m->team.deleted, sizeof deleted);
    memset(m->team.deleted + 1, true, sizeof deleted - 1);
    host_restore(&m->team.studio);
    totals.restores++;
    for (size_t branch = 1; branch < m->count; branch++) {
        if (!m->retired[branch]) {
            create_on_server(m, branch);
            set_deleted(m, branch, false);
        }
    }
    team_settle(&m->team);
    for (size_t branch = 1; branch < m->count; branch++) {
        bool is_lost = branch >= m->backed_up && !m->retired[branch];
        for (size_t scene = 0; scene < SCENES; scene++) {
            if (is_lost) {
                assert_keeps_own_work(m, branch, scene);
            }
            m->branches[branch][scene].base = m->branches[branch][scene].stored_base;
        }
        totals.lost_branches += is_lost;
        m->retired[branch] |= is_lost;
        if (is_lost || (deleted[branch] && !m->retired[branch])) {
            set_deleted(m, branch, true);
        }
    }
}

static void step(model *m) {
    studio *s = &m->team.studio;
    size_t branch = below(m->count);
    if (one_in(4)) {
        *(one_in(3) ? &s->disk.faults : &s->disk.fuse) = 1 + below(10);
    }
    size_t choice = below(40);
    if (choice < 2 && m->count < BRANCHES) {
        create(m);
    } else if (choice == 2) {
        back_up(m);
    } else if (choice == 3 && m->backed_up) {
        restore(m);
    } else if (choice < 6) {
        narrate(s, "trim");
        scn_hub_trim(s->hub, s->now - (int64_t)below(20000), s->now);
        totals.trims++;
    } else if (branch && !m->retired[branch] && (choice == 6 || !is_live(m, branch))) {
        set_deleted(m, branch, is_live(m, branch));
    } else if (branch && is_live(m, branch) && choice < 22) {
        merge(m, branch, one_in(2));
    } else if (is_live(m, branch)) {
        edit(m, branch);
    }
}

static void simulate(uint64_t seed, bool verbose) {
    chance_start(seed);
    model *m = scn_alloc(sizeof *m);
    scn_buf text = {0};
    scn_buf_add_text(&text, "Scene: Level\nEntities:\n");
    for (int id = BYSTANDER; id < FIRST_ID + EDITED; id++) {
        scn_buf_format(&text, "  - Entity: %d\n    Size: 1\n", id);
    }
    team_found(&m->team, text.ptr, verbose);
    scn_buf_free(&text);
    m->team.context = m;
    m->count = 1;
    m->last_size = 1;
    for (size_t scene = 0; scene < SCENES; scene++) {
        m->born[scene] = EDITED;
        m->bystander[scene] = 1;
        for (int place = 0; place < EDITED; place++) {
            m->branches[0][scene].scene.size[place] = 1;
        }
    }
    create(m);
    for (size_t steps = 60 + below(60); steps > 0; steps--) {
        step(m);
        compare(m);
    }
    scn_error error;
    if (!scn_store_verify(&(scn_store_options){.path = "/server/store.db"}, &(scn_store_report){0},
                          &error)) {
        broken("%s", error.message);
    }
    totals.crashes += m->team.crashes;
    team_disband(&m->team);
    free(m);
}

int main(int argc, char **argv) {
    if (!run_seeds(argc, argv, simulate)) {
        return 2;
    }
    printf(
        "%zu branches, %zu merges and updates with %zu conflicts, %zu undone; %zu power cuts, %zu "
        "trims, %zu restores that lost %zu branches; nothing lost\n",
        totals.branches, totals.merges, totals.conflicts, totals.undos, totals.crashes,
        totals.trims, totals.restores, totals.lost_branches);
    return 0;
}
