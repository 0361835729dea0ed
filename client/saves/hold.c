#include "client/saves/hold.h"

#define FEWEST_FOR_MOSTLY_GONE 10
#define MOST_IN_A_SAMPLE 64

static size_t count_deletes(const scn_diff *edits) {
    size_t count = 0;
    for (size_t i = 0; i < edits->changes.count; i++) {
        count += edits->changes.items[i].kind == SCN_DELETE;
    }
    return count;
}

static const scn_entity *last_of(const scn_scene *scene) {
    const scn_entity *last = NULL;
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor));) {
        last = entity;
    }
    return last;
}

static bool shares_an_id(const scn_scene *base, const scn_scene *save) {
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(save, &cursor));) {
        if (scn_scene_find(base, scn_entity_id(entity))) {
            return true;
        }
    }
    return false;
}

// Whether an entity next to `id` in the base is missing. Editors write the list in either
// direction.
static bool lost_a_neighbour(const scn_scene *base, const scn_scene *save, scn_str id) {
    bool previous_is_it = false;
    bool previous_is_gone = false;
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(base, &cursor));) {
        bool is_it = scn_str_equal(scn_entity_id(entity), id);
        bool is_gone = !scn_scene_find(save, scn_entity_id(entity));
        if ((is_it && previous_is_gone) || (is_gone && previous_is_it)) {
            return true;
        }
        previous_is_it = is_it;
        previous_is_gone = is_gone;
    }
    return false;
}

typedef enum cut {
    CUT_NOWHERE,
    CUT_BETWEEN_COMPONENTS, // which is also how it looks when the last one is removed
    CUT_INSIDE,
} cut;

// Follows the last entries of `part` down, looking for where it stops before `whole` does.
static cut find_cut(const scn_node *whole, const scn_node *part) {
    cut found = CUT_NOWHERE;
    for (size_t depth = 0;; depth++) {
        if (part->kind == SCN_SCALAR) {
            return whole->kind != SCN_SCALAR || (!part->spelling.len && whole->text.len)
                       ? CUT_INSIDE
                       : found;
        }
        if (part->flow || part->kind != whole->kind || !part->count || part->count > whole->count) {
            return found;
        }
        size_t last = part->count - 1;
        if (!scn_str_equal(part->items[last].key, whole->items[last].key)) {
            return found;
        }
        if (part->count < whole->count) {
            found = depth ? CUT_INSIDE : CUT_BETWEEN_COMPONENTS;
        }
        whole = &whole->items[last];
        part = &part->items[last];
    }
}

static bool is_cut_short(const scn_scene *base, const scn_scene *save, size_t deletes) {
    const scn_entity *last = last_of(save);
    const scn_entity *before = scn_scene_find(base, scn_entity_id(last));
    scn_arena arena = {0};
    const scn_node *part = scn_entity_parse(last, &arena);
    // A cut inside an id makes a new entity that has nothing else.
    cut found = before ? find_cut(scn_entity_parse(before, &arena), part)
                       : (part->count == 1 ? CUT_INSIDE : CUT_NOWHERE);
    scn_arena_free(&arena);
    if (found == CUT_BETWEEN_COMPONENTS) {
        return deletes > 1 || lost_a_neighbour(base, save, scn_entity_id(last));
    }
    return found == CUT_INSIDE;
}

scn_hold_reason scn_hold_find(const scn_scene *base, const scn_scene *save, const scn_diff *edits,
                              bool paired) {
    size_t deletes = count_deletes(edits);
    if (!deletes) {
        return SCN_HOLD_NONE;
    }
    if (!scn_scene_count(save)) {
        return SCN_HOLD_EMPTY;
    }
    // A shared name, such as Camera, proves far less than a shared id.
    bool mostly_replaced = 2 * deletes > scn_scene_count(base) &&
                           scn_scene_count(save) + deletes > scn_scene_count(base);
    if (!shares_an_id(base, save) || (paired && mostly_replaced)) {
        return SCN_HOLD_UNRELATED;
    }
    if (is_cut_short(base, save, deletes)) {
        return SCN_HOLD_CUT_SHORT;
    }
    if (deletes >= FEWEST_FOR_MOSTLY_GONE && 2 * deletes >= scn_scene_count(base)) {
        return SCN_HOLD_MOSTLY_GONE;
    }
    return SCN_HOLD_NONE;
}

bool scn_save_may_be_unfinished(const scn_scene *base, const scn_scene *save,
                                const scn_diff *edits) {
    if (!count_deletes(edits)) {
        return false;
    }
    const scn_entity *last = last_of(save);
    return !last || lost_a_neighbour(base, save, scn_entity_id(last));
}

static bool is_same_change(const scn_schema *schema, const scn_change *a, const scn_change *b) {
    if (a->kind != b->kind || !scn_str_equal(a->entity, b->entity) ||
        !scn_path_equal(a->path, b->path)) {
        return false;
    }
    return a->kind != SCN_SET ||
           scn_field_compare((scn_field){.schema = schema}, a->to, b->to) != SCN_DIFFERENT;
}

bool scn_edits_repeat(const scn_schema *schema, const scn_diff *edits, const scn_diff *sample) {
    size_t repeated = 0;
    for (size_t s = 0; s < sample->changes.count; s++) {
        size_t e = 0;
        while (e < edits->changes.count &&
               !is_same_change(schema, &edits->changes.items[e], &sample->changes.items[s])) {
            e++;
        }
        repeated += e < edits->changes.count;
    }
    return 2 * repeated > sample->changes.count;
}

void scn_edits_sample(scn_diff *sample, const scn_diff *edits) {
    for (size_t i = 0; i < edits->changes.count && i < MOST_IN_A_SAMPLE; i++) {
        scn_diff_add(sample, &edits->changes.items[i]);
    }
}

bool scn_changes_overlap(const scn_change *a, const scn_change *b) {
    return scn_str_equal(a->entity, b->entity) &&
           (scn_path_within(a->path, b->path) || scn_path_within(b->path, a->path));
}

static const struct {
    const char *name;
    const char *reason;
    bool replaces_scene;
} holds[] = {
    [SCN_HOLD_NONE] = {"none", "it looks like an ordinary save", false},
    [SCN_HOLD_MOSTLY_GONE] = {"mostly_gone", "it lacks half or more of the entities", false},
    [SCN_HOLD_CUT_SHORT] = {"cut_short", "it lacks entities, and its last one is cut short", false},
    [SCN_HOLD_PLAY] = {"play", "it looks like the running game; if so, stop Play and save again",
                       false},
    [SCN_HOLD_EMPTY] = {"empty", "it is an empty scene", true},
    [SCN_HOLD_UNRELATED] = {"unrelated", "it has little or nothing in common with this scene",
                            true},
    [SCN_HOLD_PAST_REVISION] = {"past_revision", "it is an older version of the scene", true},
    [SCN_HOLD_OLDER_BASE] = {"older_base", "it seems to be made from an older version of the scene",
                             false},
    [SCN_HOLD_UNKNOWN_BASE] =
        {"unknown_base", "it was there before the clone, and matches no revision of the scene",
         false},
    [SCN_HOLD_OTHER_BRANCH] = {"other_branch", "it was made from another git branch's version",
                               false},
    [SCN_HOLD_LEFT_BRANCH] = {"left_branch",
                              "it was made from the version of a branch that this folder has left, "
                              "and goes there if you switch back",
                              false},
    [SCN_HOLD_FROM_GIT] = {"from_git", "git has brought edits that the team never had", false},
    [SCN_HOLD_REUSED_PATH] = {"reused_path",
                              "another level was at this path, and your editor may still have that "
                              "one open",
                              false},
};

bool scn_hold_replaces_scene(scn_hold_reason hold) {
    return holds[hold].replaces_scene;
}

const char *scn_hold_name(scn_hold_reason hold) {
    return holds[hold].name;
}

const char *scn_hold_cause(scn_hold_reason hold) {
    return holds[hold].reason;
}
