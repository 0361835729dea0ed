// Makes new entities, blank ones shaped like the scene's own or copies, and gives them parents.
#include "common/dialect/components.h"
#include "common/merge/blank.h"
#include "common/merge/edit.h"
#include "common/merge/learn.h"
#include "common/scene/hierarchy.h"
#include "common/scene/links.h"

#include <assert.h>

typedef struct maker {
    scn_scene *scene;
    scn_schema *schema; // whoever asks for a parent takes the hierarchy for granted
    const scn_create_request *request;
    scn_diff *diff;
    size_t first; // of the changes that are added to it
    scn_arena arena;
} maker;

static const scn_node empty_map = {.kind = SCN_MAP};

static maker open_maker(scn_diff *diff, scn_scene *scene, const scn_create_request *request) {
    return (maker){scene, scn_schema_assume_hierarchy(scn_scene_schema(scene)), request, diff,
                   .first = diff->changes.count};
}

static void close_maker(maker *m) {
    scn_vouch_for_parents(m->diff, m->first, m->scene);
    scn_schema_release(m->schema);
    scn_arena_free(&m->arena);
}

static const scn_node *put(maker *m, const scn_node *root, scn_path path, scn_node value) {
    scn_field field = scn_field_root(m->schema, (scn_str){0}, root);
    const scn_node *changed = scn_edit_with_value(field, path, &value, &m->arena);
    return changed ? changed : root;
}

static scn_path path_of(maker *m, const char *dotted) {
    scn_path path = {0};
    scn_path_parse(&m->arena, scn_str_of(dotted), &path, NULL);
    return path;
}

// Apply fills in the links to children and siblings.
static const scn_node *without_relatives(maker *m, const scn_node *root, bool keep_children) {
    scn_relations relations = scn_relations_of(m->schema, root, &m->arena);
    for (size_t relation = SCN_RELATION_CHILDREN; relation < SCN_RELATION_KINDS; relation++) {
        const scn_node *value = relations.nodes[relation];
        if (!value || (keep_children && relation < SCN_RELATION_NEXT) ||
            (relation > SCN_RELATION_COUNT && scn_names_nobody(m->scene, value))) {
            continue;
        }
        scn_node_kind kind = value->kind == SCN_MAP ? SCN_MAP : SCN_LIST;
        root = put(m, root, relations.paths[relation],
                   relation == SCN_RELATION_CHILDREN ? scn_node_collection(kind, NULL, 0)
                                                     : scn_node_plain(SCN_STR("0")));
    }
    return root;
}

// `root` is the caller's own copy.
static const scn_node *without_parent(maker *m, const scn_node *root) {
    scn_link_list links = {0};
    scn_links_of(m->scene, (scn_str){0}, root, &m->arena, &links);
    for (size_t i = 0; i < links.count; i++) {
        if (links.items[i].kind == SCN_LINK_PARENT) {
            scn_link_retarget(&links.items[i], scn_link_none(m->scene, &links.items[i]));
        }
    }
    free(links.items);
    return root;
}

static void give_id(maker *m, scn_table *fresh, scn_str old, scn_str id) {
    scn_table_put(fresh, old, scn_arena_copy(&m->arena, &id, sizeof id));
}

// Whether two of the first entities have it, as they may have the id of an asset or a type.
static bool is_shared(maker *m, scn_str id) {
    enum {
        SAMPLED = 64
    };
    size_t holders = 0;
    size_t cursor = 0;
    const scn_entity *entity;
    for (size_t i = 0; i < SAMPLED && (entity = scn_scene_next(m->scene, &cursor)); i++) {
        if (!scn_str_contains(scn_entity_text(entity), id)) {
            continue;
        }
        scn_node_list ids = {0};
        scn_find_component_ids(scn_entity_parse(entity, &m->arena), &ids);
        size_t at = 0;
        while (at < ids.count && !scn_str_equal(ids.items[at]->text, id)) {
            at++;
        }
        holders += at < ids.count;
        free((void *)ids.items);
    }
    return holders > 1;
}

// Components that have an id of their own need a fresh one too. `root` is the caller's own copy.
static void renew_component_ids(maker *m, const scn_node *root, scn_table *fresh) {
    scn_node_list ids = {0};
    scn_find_component_ids(root, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        scn_str old = ids.items[i]->text;
        if (!scn_table_get(fresh, old) && !scn_scene_find(m->scene, old) && !is_shared(m, old)) {
            scn_str id = scn_id_like(&m->arena, old);
            give_id(m, fresh, old, id);
            scn_link_retarget(&(scn_link){.node = ids.items[i]}, id);
        }
    }
    free((void *)ids.items);
}

// A new entity points at no other. Where its model points at itself, so does it.
static void clear_references(maker *m, const scn_link_list *links, scn_str model, scn_str id) {
    scn_field own = scn_field_root(m->schema, model,
                                   scn_entity_parse(scn_scene_find(m->scene, model), &m->arena));
    for (size_t i = 0; i < links->count; i++) {
        const scn_link *link = &links->items[i];
        if (link->kind == SCN_LINK_REFERENCE ||
            (link->kind == SCN_LINK_LOOKALIKE && scn_scene_find(m->scene, link->target))) {
            bool itself = scn_str_equal(scn_node_text(scn_field_find(own, link->path).node), model);
            scn_link_retarget(link, itself ? id : scn_link_none(m->scene, link));
        }
    }
}

static const scn_node *blank_like_others(maker *m, scn_str id) {
    scn_str model;
    const scn_node *root =
        scn_blank_entity(m->scene, m->schema, m->request->parent.len, &m->arena, &model);
    if (!root) {
        return NULL;
    }
    scn_table fresh = {0};
    scn_link_list links = {0};
    renew_component_ids(m, root, &fresh);
    scn_links_of(m->scene, model, root, &m->arena, &links);
    scn_links_remap(&links, &fresh);
    clear_references(m, &links, model, id);
    links.count = 0;
    scn_links_add_own_id(m->scene, model, root, &links);
    for (size_t i = 0; i < links.count; i++) {
        scn_link_retarget(&links.items[i], id);
    }
    free(links.items);
    scn_table_free(&fresh);
    return without_relatives(m, without_parent(m, root), false);
}

// With the components that the schema gives a new entity, or with Hazel's if it names none.
static const scn_node *blank_from_schema(maker *m, scn_str id) {
    scn_schema *hazel = m->schema->new_entity ? NULL : scn_schema_builtin("hazel");
    const scn_schema *schema = hazel ? hazel : m->schema;
    const scn_node *root = put(m, &empty_map, scn_scene_id_path(m->scene), scn_node_plain(id));
    for (size_t i = 0; schema->new_entity && i < schema->new_entity->count; i++) {
        const scn_type *type =
            scn_type_field(&schema->components, schema->new_entity->items[i].text);
        root = put(m, root, scn_path_join(&m->arena, m->schema->components_path, type->name),
                   *scn_type_default(type, &m->arena));
    }
    root = scn_node_copy(&m->arena, root);
    scn_schema_release(hazel);
    return root;
}

// A scene whose entities all state their place in the hierarchy expects it of a new one too.
static const scn_node *with_relations_of(maker *m, const scn_node *root, const scn_node *model) {
    scn_relations relations = scn_relations_of(m->schema, model, &m->arena);
    for (size_t relation = SCN_RELATION_PARENT; relation < SCN_RELATION_KINDS; relation++) {
        if (relations.nodes[relation]) {
            root = put(m, root, relations.paths[relation], *relations.nodes[relation]);
        }
    }
    return root;
}

// The schema says which of its own components a new entity gets. Of any others it knows nothing, so
// those that every entity has come along.
static const scn_node *with_unknown_components_of(maker *m, const scn_node *root,
                                                  const scn_node *model) {
    scn_path way = m->schema->components_path;
    scn_fields parts = {0};
    scn_field_parts(scn_field_find(scn_field_root(m->schema, (scn_str){0}, model), way), &m->arena,
                    &parts);
    for (size_t i = 0; i < parts.count; i++) {
        scn_path path = scn_path_join(&m->arena, way, parts.items[i].key);
        if (!parts.items[i].type &&
            !scn_field_find(scn_field_root(m->schema, (scn_str){0}, root), path).node) {
            root = put(m, root, path, *parts.items[i].node);
        }
    }
    free(parts.items);
    return root;
}

static const scn_node *with_declared_relations(maker *m, const scn_node *root) {
    const scn_hierarchy *declared = &m->schema->hierarchy;
    scn_node none = scn_id_node(declared->none);
    scn_node_kind kind = declared->form == SCN_CHILDREN_INDEXED ? SCN_MAP : SCN_LIST;
    const struct {
        scn_path path;
        scn_node value;
    } fields[] = {
        {declared->parent, none},
        {declared->count, scn_node_plain(SCN_STR("0"))},
        {declared->children,
         declared->form == SCN_CHILDREN_LINKED ? none : scn_node_collection(kind, NULL, 0)},
        {declared->next, none},
        {declared->previous, none},
    };
    for (size_t i = 0; i < SCN_COUNT(fields); i++) {
        if (fields[i].path.count) {
            root = put(m, root, fields[i].path, fields[i].value);
        }
    }
    return root;
}

static const scn_node *blank(maker *m, scn_str id) {
    const scn_node *like = blank_like_others(m, id);
    if (!like) {
        return with_declared_relations(m, blank_from_schema(m, id));
    }
    if (!m->schema->new_entity) {
        return like;
    }
    const scn_node *root = with_unknown_components_of(m, blank_from_schema(m, id), like);
    return with_relations_of(m, root, like);
}

static const scn_node *named(maker *m, const scn_node *root, scn_str name) {
    scn_path path = m->schema->name_path;
    const scn_node *old = scn_scene_name_node(m->scene, root, &m->arena, &path);
    if (!old && !path.count) {
        path = path_of(m, "TagComponent.Tag");
    }
    // Some engines open the entity with its name, and state it again further down.
    const scn_node *first = &root->items[0];
    if (old && first != old && first != scn_path_follow(root, scn_scene_id_path(m->scene)) &&
        scn_str_equal(scn_node_text(first), old->text)) {
        root = put(m, root, (scn_path){&first->key, 1}, scn_node_string(name));
    }
    return put(m, root, path, scn_node_string(name));
}

static bool allows_hierarchy(const scn_schema *schema, scn_error *error) {
    return !schema->components.field_count ||
           scn_fail(error, SCN_BAD_INPUT,
                    "the %.*s schema has no hierarchy, so its editor would drop the parent; leave "
                    "the parent out, or use a schema with a Hierarchy",
                    SCN_FMT(schema->name));
}

// A scene with no hierarchy yet gets the one that Hazel's descendants share.
static const scn_node *under(maker *m, const scn_node *root, scn_str parent_id, scn_error *error) {
    scn_relations own = scn_relations_of(m->schema, root, &m->arena);
    scn_path path = own.nodes[SCN_RELATION_PARENT] ? own.paths[SCN_RELATION_PARENT]
                                                   : m->schema->hierarchy.parent;
    if (path.count) {
        return put(m, root, path, scn_node_plain(parent_id));
    }
    if (!allows_hierarchy(m->schema, error)) {
        return NULL;
    }
    const scn_node *parent = scn_entity_parse(scn_scene_find(m->scene, parent_id), &m->arena);
    if (scn_node_child(parent, "Children") &&
        !scn_relations_of(m->schema, parent, &m->arena).nodes[SCN_RELATION_CHILDREN]) {
        scn_fail(error, SCN_BAD_INPUT,
                 "the Children of %.*s are not a list of ids, so a child has no place there; leave "
                 "the parent out, or use a schema with a Hierarchy",
                 SCN_FMT(parent_id));
        return NULL;
    }
    // The parent goes beside the children, if the scene has a place for those.
    scn_path children = m->schema->hierarchy.children;
    scn_path place = {children.keys, children.count ? children.count - 1 : 0};
    root =
        put(m, root, scn_path_join(&m->arena, place, SCN_STR("Parent")), scn_node_plain(parent_id));
    return children.count
               ? root
               : put(m, root, path_of(m, "Children"), scn_node_collection(SCN_LIST, NULL, 0));
}

// Where no entity names its parent, the parent's list alone makes a child.
static void list_as_child(maker *m, scn_diff *diff, scn_str id) {
    scn_links *links = scn_scene_links(m->scene);
    scn_str parent = m->request->parent.len ? m->request->parent
                                            : scn_links_lister(links, m->request->copy, &m->arena);
    if (!parent.len) {
        return;
    }
    const scn_node *root = scn_entity_parse(scn_scene_find(m->scene, parent), &m->arena);
    scn_relations relations = scn_relations_of(m->schema, root, &m->arena);
    const scn_hierarchy *spelling = &m->schema->hierarchy;
    const scn_node *old = relations.nodes[SCN_RELATION_CHILDREN];
    scn_strs ids = {0};
    scn_children_listed(old, &ids);
    SCN_PUSH(ids, id);
    scn_node list = scn_children_node(spelling, &ids, &m->arena);
    list.flow = old && old->count && old->flow;
    scn_diff_add(diff,
                 &(scn_change){old ? SCN_SET : SCN_ADD, parent,
                               old ? relations.paths[SCN_RELATION_CHILDREN] : spelling->children,
                               .from = old, .to = &list});
    free(ids.items);
}

static bool add_top(maker *m, scn_diff *diff, scn_str id, const scn_node *root, scn_error *error) {
    const scn_create_request *request = m->request;
    if (request->name.len || !request->copy.len) {
        root = named(m, root, request->name.len ? request->name : SCN_STR("Entity"));
    }
    if ((request->parent.len || request->copy.len) &&
        scn_links_lists_only(scn_scene_links(m->scene))) {
        list_as_child(m, diff, id);
    } else if (request->parent.len) {
        root = under(m, root, request->parent, error);
    }
    if (root) {
        scn_diff_add(diff, &(scn_change){SCN_CREATE, id, .to = root, .name = request->name});
    }
    return root;
}

// Links that dangle in this scene stay so in a copy, and are cleared in a `foreign` one.
static void remap(maker *m, scn_diff *diff, scn_str old, const scn_node *root,
                  const scn_table *fresh, bool foreign) {
    scn_link_list links = {0};
    scn_links_of(m->scene, old, root, &m->arena, &links);
    const scn_str *id = scn_table_get(fresh, old);
    for (size_t i = 0; i < links.count; i++) {
        const scn_link *link = &links.items[i];
        if (link->kind == SCN_LINK_LOOKALIKE || scn_link_is_derived(link->kind) ||
            scn_table_get(fresh, link->target)) {
            continue;
        }
        bool dangles = !scn_scene_find(m->scene, link->target);
        if (foreign && (dangles || link->kind == SCN_LINK_PARENT)) {
            scn_link_retarget(link, scn_link_none(m->scene, link));
        } else if (dangles) {
            scn_diff_add_broken(diff, *id, link->target);
        }
    }
    scn_links_add_own_id(m->scene, old, root, &links);
    scn_links_remap(&links, fresh);
    free(links.items);
}

static bool copy(maker *m, scn_diff *diff, scn_str id, scn_error *error) {
    scn_table subtree = {0};
    scn_table fresh = {0};
    scn_edit_subtree(m->scene, m->request->copy, &m->arena, &subtree);
    for (size_t i = 0; i < subtree.count; i++) {
        scn_table_entry *member = &subtree.items[i];
        const scn_entity *entity = scn_scene_find(m->scene, member->key);
        member->value = scn_node_copy(&m->arena, scn_entity_parse(entity, &m->arena));
        give_id(m, &fresh, member->key, i ? scn_scene_new_id(m->scene, &m->arena) : id);
        renew_component_ids(m, member->value, &fresh);
    }
    bool done = true;
    for (size_t i = 0; done && i < subtree.count; i++) {
        const scn_node *root = subtree.items[i].value;
        const scn_str *own = scn_table_get(&fresh, subtree.items[i].key);
        remap(m, diff, subtree.items[i].key, root, &fresh, false);
        if (i) {
            scn_diff_add(diff, &(scn_change){SCN_CREATE, *own, .to = root});
        } else {
            done = add_top(m, diff, id, without_relatives(m, root, true), error);
        }
    }
    scn_table_free(&subtree);
    scn_table_free(&fresh);
    return done;
}

static bool is_entity(const scn_scene *scene, scn_str id, scn_error *error) {
    return !id.len || (!scn_str_is(id, SCN_SETTINGS_ID) && scn_scene_find(scene, id)) ||
           scn_fail(error, SCN_NOT_FOUND, "there is no entity %.*s; `scenesync ls` lists them",
                    SCN_FMT(id));
}

static bool is_unused(const scn_scene *scene, scn_str id, scn_error *error) {
    return !scn_scene_find(scene, id) ||
           scn_fail(error, SCN_EXISTS, "the id %.*s is taken; leave it out to get a fresh one",
                    SCN_FMT(id));
}

bool scn_edit_create(scn_diff *diff, scn_scene *scene, const scn_create_request *request,
                     scn_str *id, scn_error *error) {
    if (!scn_scene_is_recognised(scene, NULL, error) || !is_entity(scene, request->parent, error) ||
        !is_entity(scene, request->copy, error)) {
        return false;
    }
    if (request->id.len && !is_unused(scene, request->id, error)) {
        return false;
    }
    *id = request->id.len ? scn_str_copy(&diff->arena, request->id)
                          : scn_scene_new_id(scene, &diff->arena);
    maker m = open_maker(diff, scene, request);
    bool done = request->copy.len ? copy(&m, diff, *id, error)
                                  : add_top(&m, diff, *id, blank(&m, *id), error);
    close_maker(&m);
    return done;
}

bool scn_edit_copy(scn_diff *diff, scn_scene *scene, const scn_copy *copies, size_t count,
                   scn_error *error) {
    maker m = open_maker(diff, scene, NULL);
    scn_table fresh = {0};
    SCN_VECTOR(const scn_node *) roots = {0};
    for (size_t i = 0; i < count; i++) {
        const scn_copy *wanted = &copies[i];
        const scn_node *root = wanted->root;
        if (!is_unused(scene, wanted->id, error) ||
            (!root && !is_entity(scene, wanted->original, error))) {
            break;
        }
        root = root ? root : scn_entity_parse(scn_scene_find(scene, wanted->original), &m.arena);
        SCN_PUSH(roots, scn_node_copy(&m.arena, root));
        give_id(&m, &fresh, wanted->original, wanted->id);
        renew_component_ids(&m, root, &fresh);
    }
    bool done = roots.count == count;
    for (size_t i = 0; done && i < count; i++) {
        scn_str parent = scn_parent_of(scene, roots.items[i], &m.arena);
        bool top = !scn_table_get(&fresh, parent);
        remap(&m, diff, copies[i].original, roots.items[i], &fresh, copies[i].root != NULL);
        const scn_node *root = top ? without_relatives(&m, roots.items[i], true) : roots.items[i];
        scn_diff_add(diff, &(scn_change){SCN_CREATE, copies[i].id, .to = root});
    }
    free(roots.items);
    scn_table_free(&fresh);
    close_maker(&m);
    return done;
}

bool scn_edit_can_reparent(scn_scene *scene, scn_error *error) {
    scn_links *links = scn_scene_links(scene);
    if (scn_links_lists_only(links)) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "this scene's entities list their children, and none names its parent; "
                        "edit those lists instead");
    }
    return scn_schema_likely_hierarchy(scn_scene_schema(scene))->parent.count ||
           allows_hierarchy(scn_scene_schema(scene), error);
}

static const scn_node *with_parent(maker *m, const scn_node *root, scn_str parent,
                                   scn_error *error) {
    if (scn_str_equal(scn_parent_of(m->scene, root, &m->arena), parent)) {
        return root;
    }
    if (!parent.len) {
        return without_parent(m, scn_node_copy(&m->arena, root));
    }
    return under(m, root, parent, error);
}

bool scn_edit_reparent(scn_diff *diff, scn_scene *scene, scn_str id, scn_str seen, scn_str parent,
                       scn_error *error) {
    assert(id.len > 0);
    if (!is_entity(scene, id, error) || !is_entity(scene, parent, error) ||
        !scn_edit_can_reparent(scene, error)) {
        return false;
    }
    maker m = open_maker(diff, scene, NULL);
    const scn_node *now = scn_entity_parse(scn_scene_find(scene, id), &m.arena);
    // In a scene with no hierarchy yet, the author cannot have seen a parent.
    bool spelled = m.schema->hierarchy.parent.count > 0;
    const scn_node *before = spelled ? with_parent(&m, now, seen, error) : now;
    const scn_node *after = before ? with_parent(&m, before, parent, error) : NULL;
    if (after) {
        scn_diff_values(diff, id, scn_field_root(m.schema, id, before), (scn_path){0}, after);
    }
    close_maker(&m);
    return after != NULL;
}
