#include "common/merge/learn.h"

#include "common/scene/dialect.h"

// Who counts as an entity while a diff is heard.
typedef struct census {
    const scn_scene *scene;
    const scn_diff *diff;
    const scn_apply_options *options;
    scn_table created; // filled at the first question that the scene cannot answer
    bool listed;
} census;

static bool is_created(census *c, scn_str id) {
    for (size_t i = 0; !c->listed && i < c->diff->changes.count; i++) {
        if (c->diff->changes.items[i].kind == SCN_CREATE) {
            scn_table_put(&c->created, c->diff->changes.items[i].entity, c);
        }
    }
    c->listed = true;
    return scn_table_get(&c->created, id);
}

static bool is_entity(void *context, scn_str id) {
    census *c = context;
    return scn_scene_find(c->scene, id) || is_created(c, id) || scn_apply_remembers(c->options, id);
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
    if (clues.has_news || first_entity) {
        before = scn_scene_learn(scene, &clues, first_entity);
    }
    scn_clues_free(&clues);
    scn_table_free(&c.created);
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
