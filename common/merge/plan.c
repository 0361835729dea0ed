#include "common/merge/plan.h"

#include "common/merge/edit.h"
#include "common/scene/links.h"
#include "common/yaml/parse.h"
#include "common/yaml/write.h"

#define FILE_NAME "the plan"

typedef struct plan {
    scn_scene *scene;
    scn_str source;
    const scn_node *root;
    scn_arena arena;
    scn_error *error;
} plan;

// The keys of a plan, and those of the items in each one's list.
static const char *const sections[] = {"New", "Copies", "Parents", "Referrers", "Changes", NULL};
static const char *const new_keys[] = {"Id", "Name", NULL};
static const char *const copy_keys[] = {"Id", "Of", "Entity", NULL};
static const char *const parent_keys[] = {"Id", "From", "To", NULL};

static bool refuse(plan *p, const scn_node *node, const char *cause) {
    return scn_fail_at(p->error, SCN_BAD_INPUT, FILE_NAME, p->source, node->start,
                       "%s; docs/protocol.md describes a plan", cause);
}

static bool has_only(plan *p, const scn_node *map, const char *const *keys) {
    if (map->kind != SCN_MAP) {
        return refuse(p, map, "this should be a map");
    }
    for (size_t i = 0; i < map->count; i++) {
        if (!scn_str_among(map->items[i].key, keys) ||
            scn_node_get(map, map->items[i].key) != &map->items[i]) {
            return refuse(p, &map->items[i], "this key is unknown or repeated");
        }
    }
    return true;
}

// Empty for a null.
static scn_str text_at(const scn_node *map, const char *key) {
    const scn_node *value = scn_node_child(map, key);
    return value && !scn_node_is_null(value) ? scn_node_text(value) : (scn_str){0};
}

// NULL when it is no list, or an item is not a map of `keys` with an Id.
static const scn_node *section(plan *p, const char *name, const char *const *keys) {
    static const scn_node none = {.kind = SCN_LIST};
    const scn_node *list = scn_node_child(p->root, name);
    bool fits = !list || list->kind == SCN_LIST || refuse(p, list, "this should be a list");
    for (size_t i = 0; fits && list && keys && i < list->count; i++) {
        const scn_node *item = &list->items[i];
        fits = has_only(p, item, keys) &&
               (text_at(item, "Id").len > 0 || refuse(p, item, "this needs an Id"));
    }
    return !fits ? NULL : list ? list : &none;
}

static bool add_new(plan *p, scn_diff *diff) {
    const scn_node *list = section(p, "New", new_keys);
    bool done = list != NULL;
    for (size_t i = 0; done && i < list->count; i++) {
        scn_create_request request = {.id = text_at(&list->items[i], "Id"),
                                      .name = text_at(&list->items[i], "Name")};
        scn_str id;
        done = scn_edit_create(diff, p->scene, &request, &id, p->error);
    }
    return done;
}

static bool add_copies(plan *p, scn_diff *diff) {
    const scn_node *list = section(p, "Copies", copy_keys);
    if (!list) {
        return false;
    }
    scn_copy *copies = scn_arena_alloc(&p->arena, (list->count + 1) * sizeof *copies);
    scn_table originals = {0};
    bool done = true;
    for (size_t i = 0; done && i < list->count; i++) {
        const scn_node *item = &list->items[i];
        copies[i] =
            (scn_copy){text_at(item, "Id"), text_at(item, "Of"), scn_node_child(item, "Entity")};
        if (!copies[i].original.len || scn_table_put(&originals, copies[i].original, p)) {
            done = refuse(p, item, "each copy needs an Of that no other has");
        } else if (copies[i].root && copies[i].root->kind != SCN_MAP) {
            done = refuse(p, item, "an Entity is a map");
        }
    }
    scn_table_free(&originals);
    return done && scn_edit_copy(diff, p->scene, copies, list->count, p->error);
}

static bool add_parents(plan *p, scn_diff *diff) {
    const scn_node *list = section(p, "Parents", parent_keys);
    bool done = list != NULL;
    for (size_t i = 0; done && i < list->count; i++) {
        const scn_node *item = &list->items[i];
        done = scn_edit_reparent(diff, p->scene, text_at(item, "Id"), text_at(item, "From"),
                                 text_at(item, "To"), p->error);
    }
    return done;
}

static bool read_changes(plan *p, scn_diff *diff) {
    const scn_node *list = section(p, "Changes", NULL);
    if (!list || list->count == 0) {
        return list != NULL;
    }
    scn_buf text = {0};
    scn_write_entry(&text, SCN_STR("Changes"), list, 0, &(scn_style){0});
    bool read = scn_diff_read(diff, scn_buf_str(&text), "the plan's changes", p->error);
    scn_buf_free(&text);
    return read;
}

// Only the references that the author could see are cleared. Any other keeps its target alive, as
// a conflict.
static bool clear_references(plan *p, scn_diff *diff) {
    const scn_node *list = section(p, "Referrers", NULL);
    scn_table deleted = {0};
    scn_table cleared = {0};
    for (size_t i = 0; i < diff->changes.count; i++) {
        if (diff->changes.items[i].kind == SCN_DELETE) {
            scn_table_put(&deleted, diff->changes.items[i].entity, p);
        }
    }
    for (size_t i = 0; list && i < list->count; i++) {
        scn_str id = scn_node_text(&list->items[i]);
        const scn_entity *entity = scn_scene_find(p->scene, id);
        if (!entity || scn_table_get(&deleted, id) || scn_table_put(&cleared, id, p)) {
            continue;
        }
        // One that has become a child of what is deleted must not be moved out of it.
        scn_str parent = scn_parent_of(p->scene, scn_entity_parse(entity, &p->arena), &p->arena);
        if (!scn_table_get(&deleted, parent)) {
            scn_diff_clear_links(diff, p->scene, id, &deleted);
        }
    }
    scn_table_free(&deleted);
    scn_table_free(&cleared);
    return list != NULL;
}

bool scn_plan_run(scn_str text, scn_scene *scene, scn_plan_apply_fn *apply, void *context,
                  scn_error *error) {
    plan p = {.scene = scene, .error = error};
    scn_diff made = {0};
    scn_diff rest = {0};
    p.root = scn_yaml_parse_copy(&p.arena, text, FILE_NAME, &p.source, error);
    bool done = p.root && has_only(&p, p.root, sections) && read_changes(&p, &rest) &&
                add_new(&p, &made) && add_copies(&p, &made) &&
                (made.changes.count == 0 || apply(context, &made, error)) &&
                add_parents(&p, &rest) && clear_references(&p, &rest) &&
                (rest.changes.count == 0 || apply(context, &rest, error));
    scn_diff_free(&made);
    scn_diff_free(&rest);
    scn_arena_free(&p.arena);
    return done;
}
