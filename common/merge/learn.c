#include "common/merge/learn.h"

#include "common/scene/dialect.h"
#include "common/scene/hierarchy.h"

// Who counts as an entity while a diff is heard.
typedef struct census {
    const scn_scene *scene;
    const scn_diff *diff;
    const scn_apply_options *options;
    scn_table seen; // filled at the first question that the scene cannot answer
    bool listed;
} census;

// Whether the author's scene had this entity, as far as the diff shows.
static bool is_seen(census *c, scn_str id) {
    for (size_t i = 0; !c->listed && i < c->diff->changes.count; i++) {
        const scn_change *change = &c->diff->changes.items[i];
        scn_table_put(&c->seen, change->entity, c);
        for (size_t j = 0; change->refers && j < change->refers->count; j++) {
            scn_table_put(&c->seen, change->refers->items[j].text, c);
        }
    }
    c->listed = true;
    return scn_table_get(&c->seen, id);
}

static bool is_entity(void *context, scn_str id) {
    census *c = context;
    return scn_scene_find(c->scene, id) || is_seen(c, id) || scn_apply_remembers(c->options, id);
}

scn_schema *scn_learn_from_diff(scn_scene *scene, const scn_diff *diff,
                                const scn_apply_options *options) {
    census c = {scene, diff, options, .listed = false};
    scn_clues clues = {.schema = scn_scene_schema(scene), .is_entity = is_entity, .context = &c};
    const scn_node *first_entity = NULL;
    for (size_t i = 0; i < diff->changes.count; i++) {
        const scn_change *change = &diff->changes.items[i];
        if (change->to && !scn_str_is(change->entity, SCN_SETTINGS_ID)) {
            scn_clues_add(&clues, change->entity, change->path, change->to);
        }
        if (!first_entity && change->kind == SCN_CREATE && scn_scene_count(scene) == 0) {
            first_entity = change->to;
        }
    }
    // What the author saw of a hierarchy may all have been deleted since.
    const scn_scene *base = options ? options->base : NULL;
    if (base && scn_hierarchy_exists(&scn_scene_schema(base)->hierarchy) &&
        !scn_hierarchy_exists(&clues.schema->hierarchy)) {
        scn_scene_add_clues(base, &clues);
    }
    scn_schema *before = NULL;
    if (clues.has_unexplained || first_entity) {
        before = scn_scene_learn(scene, &clues, first_entity);
    }
    scn_clues_free(&clues);
    scn_table_free(&c.seen);
    return before;
}

void scn_learn_settle(scn_scene *scene, scn_schema *before, scn_outcome *outcome) {
    if (before && outcome->steps.count == 0) {
        scn_scene_set_schema(scene, before);
        scn_schema_release(before);
    } else {
        outcome->schema_before = before;
    }
}

static void add_refers(scn_change *change, scn_str id, scn_arena *arena) {
    size_t count = change->refers ? change->refers->count : 0;
    scn_node *ids = scn_arena_alloc(arena, (count + 2) * sizeof *ids);
    for (size_t i = 0; i < count; i++) {
        if (scn_str_equal(change->refers->items[i].text, id)) {
            return;
        }
        ids[i] = change->refers->items[i];
    }
    ids[count] = scn_node_plain(id);
    ids[count + 1] = scn_node_collection(SCN_LIST, ids, count + 1);
    ids[count + 1].flow = true;
    change->refers = &ids[count + 1];
}

void scn_vouch_for_parents(scn_diff *diff, size_t first, const scn_scene *scene) {
    const scn_schema *schema = scn_scene_schema(scene);
    scn_path path = scn_schema_likely_hierarchy(schema)->parent;
    if (!path.count || scn_hierarchy_exists(&scn_schema_declared(schema)->hierarchy)) {
        return;
    }
    for (size_t i = first; i < diff->changes.count; i++) {
        scn_change *change = &diff->changes.items[i];
        size_t depth = change->path.count;
        if (!change->to || change->kind == SCN_ORDER || !scn_path_within(path, change->path)) {
            continue;
        }
        scn_field value = {schema, change->to, .depth = depth};
        scn_path rest = {path.keys + depth, path.count - depth};
        const scn_node *parent = scn_field_find(value, rest).node;
        if (!scn_names_nobody(scene, parent) && scn_scene_find(scene, parent->text)) {
            add_refers(change, parent->text, &diff->arena);
        }
    }
}
