// Finds the changes from one scene to another.
#include "common/merge/context.h"
#include "common/merge/diff_fields.h"
#include "common/merge/learn.h"
#include "common/merge/value/order.h"
#include "common/scene/children.h"
#include "common/scene/links.h"

typedef struct differ {
    scn_diff *diff;
    const scn_scene *a;
    scn_scene *b;
    scn_diff_mode mode;
    scn_arena scratch; // for one entity
    scn_arena arena;
    scn_table examined; // the parents whose children have been looked at
    scn_census census;
    scn_table amongs; // of the entities that come and go, where their order matters
} differ;

void scn_diff_clear_links(scn_diff *diff, scn_scene *scene, scn_str source,
                          const scn_table *targets) {
    scn_arena arena = {0};
    const scn_entity *entity = scn_scene_find(scene, source);
    const scn_node *root = scn_entity_parse(entity, &arena);
    const scn_node *cleared = scn_node_copy(&arena, root);
    scn_link_list links = {0};
    scn_links_of(scene, source, cleared, &arena, &links);
    for (size_t i = 0; i < links.count; i++) {
        if (!scn_link_is_derived(links.items[i].kind) &&
            scn_table_get(targets, links.items[i].target)) {
            scn_link_retarget(&links.items[i], scn_link_none(scene, &links.items[i]));
        }
    }
    scn_diff_roots(diff, source, scn_field_root(scn_scene_schema(scene), source, root), cleared,
                   scn_entity_text(entity).len, &arena);
    free(links.items);
    scn_arena_free(&arena);
}

// How the entity list is spelled when it is empty is not a setting.
static void drop_list_changes(differ *d, size_t first) {
    size_t kept = first;
    for (size_t i = first; i < d->diff->changes.count; i++) {
        scn_change change = d->diff->changes.items[i];
        if (!scn_path_equal(change.path, scn_scene_list_path(d->a)) &&
            !scn_path_equal(change.path, scn_scene_list_path(d->b))) {
            d->diff->changes.items[kept++] = change;
        }
    }
    d->diff->changes.count = kept;
}

// Says what only the author's scene can tell: which values are references, and which dangle.
static void note_links(differ *d, scn_change *change, const scn_node *root) {
    scn_field field = scn_field_root(scn_scene_schema(d->a), change->entity, root);
    scn_link_list links = {0};
    scn_links_in(d->b, change->entity, scn_field_find(field, change->path), change->path,
                 &d->scratch, &links);
    SCN_VECTOR(scn_node) refers = {0};
    for (size_t i = 0; i < links.count; i++) {
        const scn_link *link = &links.items[i];
        bool exists = scn_scene_find(d->b, link->target);
        if (link->kind != SCN_LINK_LOOKALIKE) {
            if (!exists && !scn_link_is_derived(link->kind)) {
                scn_diff_add_broken(d->diff, change->entity, link->target);
            }
        } else if (exists && scn_scene_find(d->a, link->target) &&
                   !scn_str_equal(link->target, change->entity)) {
            SCN_PUSH(refers, scn_node_plain(link->target));
        }
    }
    scn_node list = scn_node_collection(SCN_LIST, refers.items, refers.count);
    list.flow = true;
    if (refers.count) {
        change->refers = scn_node_copy(&d->diff->arena, &list);
    }
    free(refers.items);
    free(links.items);
}

static void note_context(differ *d, scn_change *change, const scn_node *before, bool may_claim) {
    scn_field root = scn_field_root(scn_scene_schema(d->a), change->entity, before);
    change->given = scn_given_for(change, root, &d->diff->arena);
    if (may_claim) {
        const scn_node *holders = scn_holders_for(change, root, (const scn_scene *[]){d->a, d->b},
                                                  &d->census, &d->scratch);
        change->holders = scn_node_copy(&d->diff->arena, holders);
    }
}

static void note_dependants(differ *d, scn_str deleted) {
    scn_strs ids = {0};
    scn_links_dependants(scn_scene_links(d->b), deleted, &d->scratch, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        scn_diff_add_broken(d->diff, ids.items[i], deleted);
    }
    free(ids.items);
}

static void note_children(differ *d, scn_str parent) {
    if (scn_table_get(&d->examined, parent)) {
        return;
    }
    scn_table_put(&d->examined, scn_str_copy(&d->arena, parent), d);
    if (!scn_children_agree(d->b, parent)) {
        scn_diff_add_broken(d->diff, parent, parent);
    }
}

static void note_hierarchy(differ *d, scn_str id, const scn_node *before, const scn_node *after) {
    const scn_schema *schema = scn_scene_schema(d->a);
    const scn_node *roots[] = {before, after};
    for (size_t i = 0; i < SCN_COUNT(roots); i++) {
        scn_relations relations =
            roots[i] ? scn_relations_of(schema, roots[i], &d->scratch) : (scn_relations){0};
        bool related = false;
        for (size_t relation = SCN_RELATION_PARENT; relation < SCN_RELATION_KINDS; relation++) {
            related = related || relations.nodes[relation];
        }
        if (!related) {
            continue;
        }
        const scn_node *parent = relations.nodes[SCN_RELATION_PARENT];
        note_children(d, scn_names_nobody(i ? d->b : d->a, parent) ? SCN_TOP_LEVEL : parent->text);
        note_children(d, id);
    }
}

static void diff_entity(differ *d, scn_str id, const scn_entity *old, const scn_entity *later) {
    if (old == later ||
        (old && later && scn_str_equal(scn_entity_text(old), scn_entity_text(later)))) {
        return;
    }
    scn_arena_reset(&d->scratch);
    const scn_node *before = old ? scn_entity_parse(old, &d->scratch) : NULL;
    const scn_node *after = later ? scn_entity_parse(later, &d->scratch) : NULL;
    size_t first = d->diff->changes.count;
    if (old && later) {
        scn_diff_roots(d->diff, id, scn_field_root(scn_scene_schema(d->a), id, before), after,
                       scn_entity_text(old).len + scn_entity_text(later).len, &d->scratch);
    } else {
        scn_diff_add(d->diff, &(scn_change){old ? SCN_DELETE : SCN_CREATE, id, .from = before,
                                            .to = after, .among = scn_table_get(&d->amongs, id)});
    }
    bool settings = scn_str_is(id, SCN_SETTINGS_ID);
    if (settings) {
        drop_list_changes(d, first);
    }
    if (d->diff->changes.count == first) {
        return;
    }
    const scn_node *named =
        settings
            ? NULL
            : scn_scene_name_node(later ? d->b : d->a, later ? after : before, &d->scratch, NULL);
    scn_str name = scn_str_copy(&d->diff->arena, scn_node_text(named));
    bool may_claim = d->mode != SCN_DIFF_BARE && later != NULL &&
                     scn_may_claim(scn_scene_schema(d->a), scn_entity_text(later));
    for (size_t i = first; i < d->diff->changes.count; i++) {
        scn_change *change = &d->diff->changes.items[i];
        change->name = name;
        if (d->mode != SCN_DIFF_BARE && change->to && change->kind != SCN_ORDER) {
            note_links(d, change, after);
        }
        if (d->mode != SCN_DIFF_BARE) {
            note_context(d, change, before, may_claim);
        }
    }
    if (d->mode != SCN_DIFF_BARE && !scn_hierarchy_exists(&scn_scene_schema(d->a)->hierarchy)) {
        scn_vouch_for_parents(d->diff, first, d->b);
    }
    if (d->mode != SCN_DIFF_BARE && !later) {
        note_dependants(d, id);
    }
    if (d->mode == SCN_DIFF_EXACT && !settings) {
        note_hierarchy(d, id, before, after);
    } else if (d->mode == SCN_DIFF_EXACT && scn_first_root(d->b, &d->scratch)) {
        note_children(d, SCN_TOP_LEVEL);
    }
}

// Where the order of entities matters, finds the place of each that comes or goes, and returns the
// Order of the others. That has no To when there is nothing to say.
static scn_change find_order(differ *d) {
    scn_change order = {
        .kind = SCN_ORDER, .entity = SCN_STR(SCN_SETTINGS_ID), .path = scn_scene_list_path(d->a)};
    if (!scn_scene_schema(d->a)->merging.entity_order_matters) {
        return order;
    }
    const scn_scene *scenes[] = {d->a, d->b};
    scn_strs ids[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        size_t cursor = 0;
        for (const scn_entity *entity; (entity = scn_scene_next(scenes[side], &cursor));) {
            SCN_PUSH(ids[side], scn_entity_id(entity));
        }
    }
    scn_find_amongs(&ids[0], &ids[1], false, &d->arena, &d->amongs);
    scn_find_amongs(&ids[1], &ids[0], false, &d->arena, &d->amongs);
    scn_order_change(&ids[0], &ids[1], &d->arena, &order.from, &order.to);
    free(ids[0].items);
    free(ids[1].items);
    return order;
}

static void finish(differ *d, const scn_change *order) {
    if (order->to) {
        scn_diff_add(d->diff, order);
    }
    scn_census_free(&d->census);
    scn_table_free(&d->amongs);
    scn_table_free(&d->examined);
    scn_arena_free(&d->scratch);
    scn_arena_free(&d->arena);
}

void scn_diff_scenes(scn_diff *diff, const scn_scene *a, scn_scene *b, scn_diff_mode mode) {
    differ d = {.diff = diff, .a = a, .b = b, .mode = mode};
    scn_change order = find_order(&d);
    scn_str settings = SCN_STR(SCN_SETTINGS_ID);
    diff_entity(&d, settings, scn_scene_find(a, settings), scn_scene_find(b, settings));
    size_t kept = scn_scene_count(b);
    size_t cursor = 0;
    for (const scn_entity *later; (later = scn_scene_next_unshared(b, a, &cursor));) {
        const scn_entity *old = scn_scene_find(a, scn_entity_id(later));
        kept -= !old;
        diff_entity(&d, scn_entity_id(later), old, later);
    }
    cursor = 0;
    for (const scn_entity *old;
         kept < scn_scene_count(a) && (old = scn_scene_next_unshared(a, b, &cursor));) {
        if (!scn_scene_find(b, scn_entity_id(old))) {
            diff_entity(&d, scn_entity_id(old), old, NULL);
        }
    }
    finish(&d, &order);
}

void scn_diff_entities(scn_diff *diff, const scn_scene *a, scn_scene *b, const scn_str *ids,
                       size_t count, scn_diff_mode mode) {
    differ d = {.diff = diff, .a = a, .b = b, .mode = mode};
    scn_change order = find_order(&d);
    scn_table done = {0};
    for (size_t i = 0; i < count; i++) {
        if (!scn_table_put(&done, ids[i], &d)) {
            diff_entity(&d, ids[i], scn_scene_find(a, ids[i]), scn_scene_find(b, ids[i]));
        }
    }
    order.to = scn_table_get(&done, order.entity) ? order.to : NULL;
    scn_table_free(&done);
    finish(&d, &order);
}
