// Entities as an engine's own serializer writes them. Only what differs between two of its texts is
// an edit, so whatever the engine does not know, assumes or respells never reaches the level.
#include "client/sdk/codec.h"
#include "client/sdk/level.h"
#include "common/dialect/hierarchy.h"
#include "common/habits/habits.h"
#include "common/merge/context.h"

static scn_save_facts facts_of(scn_level *level) {
    if (!level->assets && level->file) {
        level->assets = scn_assets_open(level->file, scn_scene_schema(level->scene));
        if (level->project_root) {
            scn_assets_fall_back_on(level->assets, level->project_root, level->asset_folder);
        }
    }
    return (scn_save_facts){SCN_SAVED_BY_EDITOR,
                            .assets = level->assets ? scn_assets_folder(level->assets) : NULL};
}

static const scn_node *parse(scn_level *level, const char *yaml, const char *what) {
    scn_str source;
    return scn_yaml_parse_copy(&level->scratch, scn_str_of(yaml), what, &source,
                               scn_thread_error());
}

// Empty, with the cause, when `root` is no entity.
static scn_str id_in(scn_level *level, const scn_node *root) {
    scn_path path = scn_scene_id_path(level->scene);
    scn_str id = scn_node_text(scn_path_follow(root, path));
    if (id.len == 0) {
        scn_fail(scn_thread_error(), SCN_BAD_INPUT,
                 "that YAML has no `%s`; give one entity's map, as the scene's list has it",
                 scn_path_text(&level->scratch, path).ptr);
    }
    return id;
}

const char *scn_level_create_from_yaml(scn_level *level, const char *yaml) {
    const scn_node *all = scn_level_enter(level) ? parse(level, yaml, "the entity") : NULL;
    if (!all) {
        return NULL;
    }
    bool several = all->kind == SCN_LIST && all->count > 0;
    const scn_node *roots = several ? all->items : all;
    scn_save_facts facts = facts_of(level);
    scn_diff diff = {0};
    bool made = true;
    for (size_t i = 0; made && i < (several ? all->count : 1); i++) {
        scn_str id = id_in(level, &roots[i]);
        made =
            id.len > 0 &&
            (!scn_scene_find(level->scene, id) ||
             scn_fail(scn_thread_error(), SCN_EXISTS,
                      "an entity has the id %.*s already; use scn_level_store_yaml", SCN_FMT(id)));
        if (made) {
            const scn_node *root = scn_habits_remove_from(scn_scene_schema(level->scene), id, NULL,
                                                          &roots[i], &facts, &level->scratch);
            scn_diff_add(&diff, &(scn_change){SCN_CREATE, id, .to = root});
        }
    }
    const char *first = made ? scn_level_give(level, diff.changes.items[0].entity) : NULL;
    return scn_level_edit(level, &diff, made) ? first : NULL;
}

static const scn_node *parse_version(scn_level *level, const scn_entity *entity, const char *yaml,
                                     const char *what) {
    const scn_node *root = parse(level, yaml, what);
    if (root && root->kind == SCN_LIST && root->count == 1) {
        root = root->items;
    }
    if (!root || (root->kind == SCN_MAP && scn_str_is(scn_entity_id(entity), SCN_SETTINGS_ID))) {
        return root;
    }
    scn_str id = id_in(level, root);
    if (id.len > 0 && !scn_str_equal(id, scn_entity_written_id(entity))) {
        scn_fail(scn_thread_error(), SCN_BAD_INPUT, "%s is of entity %.*s, and not of %.*s", what,
                 SCN_FMT(id), SCN_FMT(scn_entity_id(entity)));
        return NULL;
    }
    return id.len > 0 ? root : NULL;
}

static bool is_reordering(const scn_node *from, const scn_node *to) {
    scn_strs before = {0};
    scn_strs after = {0};
    scn_table members = {0};
    scn_children_listed(from, &before);
    scn_children_listed(to, &after);
    for (size_t i = 0; i < before.count; i++) {
        scn_table_put(&members, before.items[i], &before);
    }
    bool same = before.count == after.count && after.count > 0;
    for (size_t i = 0; same && i < after.count; i++) {
        same = scn_table_remove(&members, after.items[i]) != NULL;
    }
    scn_table_free(&members);
    free(before.items);
    free(after.items);
    return same;
}

// Lists of children and the like follow from the parents, and the level keeps them by itself. Only
// their order is the editor's to say.
static bool is_derived(const scn_schema *schema, const scn_change *change) {
    const scn_node *value = change->to ? change->to : change->from;
    scn_relation relation = change->kind == SCN_ORDER
                                ? SCN_RELATION_NONE
                                : scn_relation_of(schema, change->path, value);
    return relation > SCN_RELATION_PARENT &&
           !(relation == SCN_RELATION_CHILDREN && is_reordering(change->from, change->to));
}

// Whatever the schema knows of this editor's habits, its inspector must not get in undo's way.
static bool is_rounding(scn_field root, const scn_change *change) {
    if (change->kind != SCN_SET || scn_field_compare(scn_field_find(root, change->path),
                                                     change->from, change->to) != SCN_DRIFTED) {
        return false;
    }
    bool vector = change->to->kind != SCN_SCALAR;
    scn_member floats = {.as = vector ? SCN_AS_VECTOR : SCN_AS_FLOAT,
                         .size = (vector ? change->to->count : 1) * sizeof(float)};
    return scn_codec_close(&floats, change->from, change->to);
}

// Adds the change as one of `present`, the level's entity, which differs from the editor's in all
// that the editor drops, assumes or rounds. `after` is the editor's entity.
static void add_as_seen(scn_diff *diff, const scn_scene *scene, scn_field present,
                        const scn_node *after, scn_change change) {
    if (change.kind == SCN_ORDER) {
        scn_diff_add(diff, &change);
        return;
    }
    scn_field field = present;
    size_t depth = 0;
    while (field.node && depth < change.path.count) {
        field = scn_field_child(field, change.path.keys[depth++]);
    }
    if (field.node) {
        change = change.kind == SCN_ADD
                     ? (scn_change){SCN_SET, change.entity, change.path, .to = change.to}
                     : change;
        change.from = field.node;
    } else if (change.kind == SCN_REMOVE) {
        return;
    } else if (change.kind == SCN_SET || depth < change.path.count) {
        // The editor has what the level lacks, such as a script field that it never forgets.
        scn_path path = {change.path.keys, depth};
        const scn_node *whole = scn_field_find(scn_field_holding(present, after), path).node;
        change = (scn_change){SCN_ADD, change.entity, path, .to = whole};
        size_t count = diff->changes.count;
        if (count > 0 && scn_path_equal(diff->changes.items[count - 1].path, path)) {
            return;
        }
    }
    scn_change_add_context(&change, scene, present, &diff->arena);
    scn_diff_add(diff, &change);
}

bool scn_level_store_yaml(scn_level *level, const char *id, const char *before, const char *after) {
    scn_field present;
    if (!scn_level_root(level, id, &present)) {
        return false;
    }
    const scn_entity *entity = scn_scene_find(level->scene, scn_str_of(id));
    const scn_node *was = parse_version(level, entity, before, "the YAML from before");
    const scn_node *is = was ? parse_version(level, entity, after, "the YAML") : NULL;
    if (!is) {
        return false;
    }
    scn_str key = scn_str_of(id);
    scn_save_facts facts = facts_of(level);
    scn_diff former = {0};
    scn_former_fields_add_unloaded(&former, key, present, was, &level->scratch);
    was = scn_habits_remove_from(present.schema, key, present.node, was, &facts, &level->scratch);
    facts.former_fields = &former;
    is = scn_habits_remove_from(present.schema, key, was, is, &facts, &level->scratch);
    scn_diff_free(&former);
    scn_diff raw = {0};
    scn_diff_values(&raw, key, scn_field_holding(present, was), (scn_path){0}, is);
    // What has come since the last update the editor cannot have seen, so it must not be
    // overwritten.
    const scn_earlier *earlier = scn_table_get(&level->last_frame, key);
    bool has_seen_all = !earlier || !earlier->by_colleague;
    scn_diff diff = {0};
    for (size_t i = 0; i < raw.changes.count; i++) {
        const scn_change *change = &raw.changes.items[i];
        if (is_derived(present.schema, change) || is_rounding(present, change)) {
            continue;
        }
        if (has_seen_all) {
            add_as_seen(&diff, level->scene, present, is, *change);
        } else {
            scn_diff_add(&diff, change);
        }
    }
    scn_diff_free(&raw);
    return scn_level_edit(level, &diff, true);
}
