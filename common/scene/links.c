// Finds the links in an entity's text.
#include "common/scene/links.h"

#include "common/base/limits.h"
#include "common/base/number.h"
#include "common/dialect/references.h"

typedef struct finder {
    const scn_scene *scene;
    scn_arena *arena;
    scn_link_list *links;
    bool in_settings;
    scn_str keys[2 * SCN_MAX_NESTING + 2]; // a change's path, and the depth of its value below that
} finder;

static void add(const finder *f, scn_link_kind kind, const scn_node *node, size_t depth) {
    if (scn_names_nobody(f->scene, node)) {
        return;
    }
    scn_path path = {scn_arena_copy(f->arena, f->keys, depth * sizeof *f->keys), depth};
    SCN_PUSH(*f->links, (scn_link){kind, node->text, node, path});
}

static void add_scalar(const finder *f, scn_field field, size_t depth) {
    if (!f->in_settings &&
        scn_path_equal((scn_path){f->keys, depth}, scn_scene_id_path(f->scene))) {
        return;
    }
    bool may_be_id = !field.type || field.type->kind == SCN_TYPE_ANY;
    if (scn_is_reference(field)) {
        add(f, SCN_LINK_REFERENCE, field.node, depth);
    } else if (may_be_id && scn_id_is_distinctive(field.node->text)) {
        add(f, SCN_LINK_LOOKALIKE, field.node, depth);
    }
}

// Within one field, every link has that field's path.
static void find_in_value(const finder *f, scn_field field, size_t depth) {
    const scn_node *node = field.node;
    if (node->kind == SCN_SCALAR) {
        add_scalar(f, field, depth);
    }
    if (field.type && field.type->kind == SCN_TYPE_VECTOR) {
        return;
    }
    for (size_t i = 0; i < node->count; i++) {
        scn_field item = {field.schema, &node->items[i],    NULL,
                          node,         node->items[i].key, .depth = 1};
        if (node->kind == SCN_MAP) {
            item.type = scn_type_resolve(field.schema, scn_type_field(field.type, item.key), node);
        } else if (field.type) {
            item.type = field.type->item;
        }
        find_in_value(f, item, depth);
    }
}

static void add_relation(const finder *f, scn_relation relation, const scn_node *node,
                         size_t depth) {
    if (relation == SCN_RELATION_PARENT) {
        add(f, SCN_LINK_PARENT, node, depth);
    } else if (relation == SCN_RELATION_CHILDREN) {
        for (size_t i = 0; i < node->count; i++) {
            const scn_node *item = &node->items[i];
            add(f, SCN_LINK_CHILD, item->count ? &item->items[0] : item, depth);
        }
    } else if (relation != SCN_RELATION_COUNT) {
        add(f, relation == SCN_RELATION_FIRST_CHILD ? SCN_LINK_CHILD : SCN_LINK_SIBLING, node,
            depth);
    }
}

static void find(finder *f, scn_field field, size_t depth) {
    scn_path path = {f->keys, depth};
    scn_relation relation = f->in_settings ? scn_settings_relation_of(field.schema, path)
                                           : scn_relation_of(field.schema, path, field.node);
    scn_fields parts = {0};
    if (relation) {
        add_relation(f, relation, field.node, depth);
    } else if (!scn_field_parts(field, f->arena, &parts)) {
        find_in_value(f, field, depth);
    }
    for (size_t i = 0; i < parts.count; i++) {
        f->keys[depth] = parts.items[i].key;
        find(f, parts.items[i], depth + 1);
    }
    free(parts.items);
}

void scn_links_in(const scn_scene *scene, scn_str id, scn_field field, scn_path path,
                  scn_arena *arena, scn_link_list *links) {
    if (!field.node) {
        return;
    }
    finder f;
    f.scene = scene;
    f.arena = arena;
    f.links = links;
    f.in_settings = scn_str_is(id, SCN_SETTINGS_ID);
    for (size_t i = 0; i < path.count; i++) {
        f.keys[i] = path.keys[i];
    }
    find(&f, field, path.count);
}

void scn_links_of(const scn_scene *scene, scn_str id, const scn_node *root, scn_arena *arena,
                  scn_link_list *links) {
    size_t first = links->count;
    const scn_schema *schema = scn_scene_schema(scene);
    scn_links_in(scene, id, scn_field_root(schema, id, root), (scn_path){0}, arena, links);
    // An entity has one parent. Another field that is spelled like one merely refers.
    const scn_node *parent = NULL;
    for (size_t i = first; i < links->count; i++) {
        scn_link *link = &links->items[i];
        if (link->kind == SCN_LINK_PARENT && !parent) {
            parent = scn_relations_of(schema, root, arena).nodes[SCN_RELATION_PARENT];
        }
        if (link->kind == SCN_LINK_PARENT && link->node != parent) {
            link->kind = SCN_LINK_LOOKALIKE;
        }
    }
}

scn_str scn_parent_of(const scn_scene *scene, const scn_node *root, scn_arena *arena) {
    const scn_node *parent =
        scn_relations_of(scn_scene_schema(scene), root, arena).nodes[SCN_RELATION_PARENT];
    return scn_names_nobody(scene, parent) ? (scn_str){0} : parent->text;
}

bool scn_link_is_derived(scn_link_kind kind) {
    return kind == SCN_LINK_CHILD || kind == SCN_LINK_SIBLING;
}

void scn_link_retarget(const scn_link *link, scn_str target) {
    scn_node *node = (scn_node *)link->node;
    scn_str key = node->key;
    *node = scn_id_node(target);
    node->key = key;
}

void scn_links_remap(const scn_link_list *links, const scn_table *targets) {
    for (size_t i = 0; i < links->count; i++) {
        const scn_str *target = scn_table_get(targets, links->items[i].target);
        if (target) {
            scn_link_retarget(&links->items[i], *target);
        }
    }
}

void scn_links_add_own_id(const scn_scene *scene, scn_str id, const scn_node *root,
                          scn_link_list *links) {
    scn_path path = scn_scene_id_path(scene);
    const scn_node *own = scn_path_follow(root, path);
    if (!own || own->kind != SCN_SCALAR) {
        return;
    }
    SCN_PUSH(*links, (scn_link){SCN_LINK_REFERENCE, id, own, path});
    // Some engines open the entity with its id, and state it again further down.
    const scn_node *first = &root->items[0];
    if (first != own && scn_str_equal(scn_node_text(first), own->text)) {
        SCN_PUSH(*links, (scn_link){SCN_LINK_REFERENCE, id, first, path});
    }
}

static scn_str usual_none(scn_scene *scene, const scn_link *link) {
    if (link->kind == SCN_LINK_PARENT) {
        scn_str none = scn_scene_schema(scene)->hierarchy.none;
        if (none.ptr) {
            return none;
        }
    }
    if (scn_is_integer(link->target)) {
        return SCN_STR("0");
    }
    bool uuid = scn_str_contains(link->target, SCN_STR("-"));
    return uuid ? SCN_STR("00000000-0000-0000-0000-000000000000") : SCN_STR("");
}

scn_str scn_link_none(scn_scene *scene, const scn_link *link) {
    // With no root to learn from, 0 is a guess, and in this scene it may be an entity.
    scn_node none = scn_id_node(usual_none(scene, link));
    return scn_names_nobody(scene, &none) ? none.text : SCN_STR("-1");
}
