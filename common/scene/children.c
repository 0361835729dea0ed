#include "common/scene/children.h"

#include "common/base/number.h"
#include "common/scene/links.h"

typedef struct sibling {
    scn_str id;
    scn_str next;
    scn_str previous;
    bool placed;
} sibling;

static scn_str id_in(const scn_scene *scene, const scn_node *value, scn_arena *arena) {
    return scn_names_nobody(scene, value) ? (scn_str){0}
                                          : scn_str_copy(arena, scn_node_text(value));
}

static scn_relations relations_of(const scn_scene *scene, const scn_entity *entity,
                                  scn_arena *arena) {
    return scn_relations_of(scn_scene_schema(scene), scn_entity_parse(entity, arena), arena);
}

// The roots count only where some of them are chained, or the settings name the first.
static void add_chained_roots(const scn_scene *scene, scn_arena *arena, scn_strs *ids) {
    scn_arena scratch = {0};
    bool chained = scn_first_root(scene, &scratch);
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor));) {
        scn_arena_reset(&scratch);
        scn_relations relations = relations_of(scene, entity, &scratch);
        if (!relations.nodes[SCN_RELATION_NEXT] ||
            !scn_names_nobody(scene, relations.nodes[SCN_RELATION_PARENT])) {
            continue;
        }
        SCN_PUSH(*ids, scn_str_copy(arena, scn_entity_id(entity)));
        chained = chained || !scn_names_nobody(scene, relations.nodes[SCN_RELATION_NEXT]) ||
                  !scn_names_nobody(scene, relations.nodes[SCN_RELATION_PREVIOUS]);
    }
    ids->count = chained ? ids->count : 0;
    scn_arena_free(&scratch);
}

static void follow(const scn_table *siblings, sibling *at, scn_strs *ids) {
    for (; at && !at->placed; at = scn_table_get(siblings, at->next)) {
        at->placed = true;
        SCN_PUSH(*ids, at->id);
    }
}

static void read_siblings(scn_scene *scene, scn_str parent, scn_arena *arena, scn_table *siblings) {
    scn_strs members = {0};
    if (scn_str_equal(parent, SCN_TOP_LEVEL)) {
        add_chained_roots(scene, arena, &members);
    } else {
        scn_links_children(scn_scene_links(scene), parent, arena, &members);
    }
    scn_arena scratch = {0};
    for (size_t i = 0; i < members.count; i++) {
        scn_arena_reset(&scratch);
        scn_relations relations =
            relations_of(scene, scn_scene_find(scene, members.items[i]), &scratch);
        sibling s = {members.items[i], id_in(scene, relations.nodes[SCN_RELATION_NEXT], arena),
                     id_in(scene, relations.nodes[SCN_RELATION_PREVIOUS], arena), false};
        scn_table_put(siblings, s.id, scn_arena_copy(arena, &s, sizeof s));
    }
    scn_arena_free(&scratch);
    free(members.items);
}

bool scn_children_chained(scn_scene *scene, scn_str parent, scn_arena *arena, scn_strs *ids) {
    scn_table siblings = {0};
    read_siblings(scene, parent, arena, &siblings);
    bool top = scn_str_equal(parent, SCN_TOP_LEVEL);
    const scn_entity *entity = top ? NULL : scn_scene_find(scene, parent);
    const scn_node *head = top ? scn_first_root(scene, arena) : NULL;
    if (entity) {
        head = relations_of(scene, entity, arena).nodes[SCN_RELATION_FIRST_CHILD];
    }
    scn_str first = id_in(scene, head, arena);
    size_t start = ids->count;
    follow(&siblings, scn_table_get(&siblings, first), ids);
    // The pieces of a cut chain keep their order; whatever goes round in a circle comes last.
    for (int circles = 0; circles < 2; circles++) {
        for (size_t i = 0; i < siblings.count; i++) {
            sibling *s = siblings.items[i].value;
            const sibling *before = scn_table_get(&siblings, s->previous);
            if (circles || !before || !scn_str_equal(before->next, s->id)) {
                follow(&siblings, s, ids);
            }
        }
    }
    bool sound = (top && !head) ||
                 scn_str_equal(first, ids->count > start ? ids->items[start] : (scn_str){0});
    bool doubly = scn_scene_schema(scene)->hierarchy.previous.count;
    for (size_t i = start; sound && i < ids->count; i++) {
        const sibling *s = scn_table_get(&siblings, ids->items[i]);
        sound =
            scn_str_equal(s->next, i + 1 < ids->count ? ids->items[i + 1] : (scn_str){0}) &&
            (!doubly || scn_str_equal(s->previous, i > start ? ids->items[i - 1] : (scn_str){0}));
    }
    scn_table_free(&siblings);
    return sound;
}

static bool lists_exactly(const scn_node *list, const scn_strs *children) {
    scn_strs listed = {0};
    scn_table distinct = {0};
    scn_children_listed(list, &listed);
    for (size_t i = 0; i < listed.count; i++) {
        scn_table_put(&distinct, listed.items[i], &listed);
    }
    bool exactly = listed.count == children->count;
    for (size_t i = 0; exactly && i < children->count; i++) {
        exactly = scn_table_get(&distinct, children->items[i]);
    }
    scn_table_free(&distinct);
    free(listed.items);
    return exactly;
}

bool scn_children_agree(scn_scene *scene, scn_str parent) {
    scn_children_form form = scn_scene_schema(scene)->hierarchy.form;
    const scn_entity *entity = scn_scene_find(scene, parent);
    bool top = scn_str_equal(parent, SCN_TOP_LEVEL);
    if (!entity || (top && form != SCN_CHILDREN_LINKED)) {
        return true;
    }
    scn_arena arena = {0};
    scn_strs children = {0};
    scn_relations relations = top ? (scn_relations){0} : relations_of(scene, entity, &arena);
    bool agree = true;
    if (form == SCN_CHILDREN_LINKED) {
        agree = scn_children_chained(scene, parent, &arena, &children);
    } else {
        scn_links_children(scn_scene_links(scene), parent, &arena, &children);
        agree = !form || lists_exactly(relations.nodes[SCN_RELATION_CHILDREN], &children);
    }
    uint64_t count = 0;
    if (agree && relations.nodes[SCN_RELATION_COUNT]) {
        agree = scn_parse_u64(relations.nodes[SCN_RELATION_COUNT]->text, &count) &&
                count == children.count;
    }
    free(children.items);
    scn_arena_free(&arena);
    return agree;
}
