// Brings lists of children, their counts and sibling links in line with the parents. The author's
// own changes to them give only the order. Entries that this diff has nothing to do with are left
// as they are, right or wrong.
#include "common/merge/engine/child_order.h"
#include "common/merge/value/patch.h"

scn_child_list *scn_merge_child_list(scn_merge *m, scn_str parent) {
    parent = parent.len ? parent : SCN_TOP_LEVEL;
    scn_child_list *edit = scn_table_get(&m->child_lists, parent);
    if (!edit) {
        edit = scn_arena_copy(&m->arena, &(scn_child_list){0}, sizeof *edit);
        scn_table_put(&m->child_lists, scn_str_copy(&m->arena, parent), edit);
    }
    return edit;
}

static void involve(scn_merge *m, scn_child_list *edit, scn_str child) {
    if (!scn_table_get(&edit->involved, child)) {
        scn_table_put(&edit->involved, scn_str_copy(&m->arena, child), edit);
    }
}

static void write_if_different(scn_merge *m, const scn_change *cause, scn_str id, scn_path path,
                               const scn_node *value) {
    scn_field field = scn_writer_read(&m->writer, id, path);
    if (scn_field_compare(field, field.node, value) != SCN_SAME) {
        scn_merge_write_nested(m, cause, id, path, value);
    }
}

void scn_merge_note_derived(scn_merge *m, const scn_change *change, scn_relation relation) {
    const scn_entity *entity = scn_scene_find(m->scene, change->entity);
    if (!entity || !scn_writer_read(&m->writer, change->entity, change->path).container) {
        return;
    }
    bool among_siblings = relation == SCN_RELATION_NEXT || relation == SCN_RELATION_PREVIOUS;
    scn_child_list *edit =
        scn_merge_child_list(m, among_siblings ? scn_merge_parent_of(m, entity) : change->entity);
    if (relation == SCN_RELATION_CHILDREN) {
        SCN_PUSH(edit->changes, change);
    } else if (relation == SCN_RELATION_COUNT && change->kind == SCN_SET) {
        edit->count = change;
    } else {
        const scn_node *link = scn_writer_read(&m->writer, change->entity, change->path).node;
        edit->relinked = true;
        edit->contested = edit->contested ||
                          (change->from && !scn_str_equal(scn_node_text(link), change->from->text));
        write_if_different(m, change, change->entity, change->path, change->to);
    }
}

static scn_relations relations_in(scn_merge *m, const scn_entity *entity) {
    return entity ? scn_relations_of(m->schema, scn_entity_parse(entity, &m->scratch), &m->scratch)
                  : (scn_relations){0};
}

static void note_move(scn_merge *m, scn_str id, const scn_written *written) {
    const scn_relations versions[] = {relations_in(m, written->before),
                                      relations_in(m, scn_scene_find(m->scene, id))};
    const scn_node *was = versions[0].nodes[SCN_RELATION_PARENT];
    const scn_node *is = versions[1].nodes[SCN_RELATION_PARENT];
    bool moved = !was || !is || !scn_str_equal(was->text, is->text);
    scn_strs lists[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        const scn_node *parent = versions[i].nodes[SCN_RELATION_PARENT];
        if (parent && moved) {
            involve(m,
                    scn_merge_child_list(m, scn_names_nobody(m->scene, parent) ? (scn_str){0}
                                                                               : parent->text),
                    id);
        }
        scn_children_listed(versions[i].nodes[SCN_RELATION_CHILDREN], &lists[i]);
    }
    bool in_hierarchy = is || versions[1].nodes[SCN_RELATION_CHILDREN];
    if ((in_hierarchy && !written->before) || !scn_same_ids(&lists[0], &lists[1])) {
        scn_merge_child_list(m, id)->all_involved = true;
    }
    free(lists[0].items);
    free(lists[1].items);
}

// One parent's list as it stands, and as it is to be.
typedef struct relisting {
    scn_merge *m;
    scn_str parent;
    scn_child_list *edit;
    scn_relations relations;
    scn_child_order ids;
    scn_strs result;
} relisting;

static bool is_child(relisting *r, scn_str id) {
    return scn_str_equal(scn_merge_parent_of(r->m, scn_scene_find(r->m->scene, id)), r->parent);
}

static void find_involved(relisting *r) {
    scn_strs ids = {0};
    if (r->edit->all_involved) {
        scn_children_listed(r->relations.nodes[SCN_RELATION_CHILDREN], &ids);
        scn_links_children(scn_scene_links(r->m->scene), r->parent, &r->m->scratch, &ids);
    }
    for (size_t i = 0; i < ids.count; i++) {
        involve(r->m, r->edit, ids.items[i]);
    }
    free(ids.items);
    const scn_table *sets[] = {&r->ids.added, &r->ids.dropped};
    for (size_t set = 0; set < SCN_COUNT(sets); set++) {
        for (size_t i = 0; i < sets[set]->count; i++) {
            involve(r->m, r->edit, sets[set]->items[i].key);
        }
    }
}

// A child that nobody gave a place goes last.
static void settle_order(relisting *r) {
    const scn_table *involved = &r->edit->involved;
    const scn_strs *order = &r->ids.order;
    find_involved(r);
    if (r->ids.clashed) {
        scn_merge_hold(r->m, SCN_CONFLICT_CHANGED, r->ids.clashed);
    }
    scn_table placed = {0};
    for (size_t i = 0; i < order->count + involved->count; i++) {
        scn_str id = i < order->count ? order->items[i] : involved->items[i - order->count].key;
        if (!scn_table_get(involved, id) || (!scn_table_put(&placed, id, r) && is_child(r, id))) {
            SCN_PUSH(r->result, id);
        }
    }
    scn_table_free(&placed);
}

// In the form that this list has, or else that of the scene's other lists.
static scn_node list_node(relisting *r, const scn_hierarchy *spelling) {
    scn_arena *arena = &r->m->scratch;
    scn_hierarchy own = {0};
    const scn_node *present = r->relations.nodes[SCN_RELATION_CHILDREN];
    if ((!present || !present->count) && r->ids.is_whole && r->ids.to.count) {
        present = r->ids.last->to;
    }
    if (present && present->count) {
        own = scn_children_spelling(present);
        spelling = &own;
    }
    scn_node list = scn_children_node(spelling, &r->result, arena);
    list.flow = present && present->count && present->flow;
    return list;
}

static scn_path place_of(const scn_relations *relations, scn_relation relation, scn_path usual) {
    return relations->nodes[relation] ? relations->paths[relation] : usual;
}

static void write_list(relisting *r, const scn_hierarchy *spelling) {
    const scn_change *authors = r->ids.last;
    if (r->ids.is_whole && scn_same_ids(&r->result, &r->ids.to)) {
        write_if_different(r->m, authors, r->parent, authors->path, authors->to);
    } else if (!scn_same_ids(&r->result, &r->ids.current)) {
        scn_node list = list_node(r, spelling);
        scn_path usual = authors ? authors->path : spelling->children;
        // What stands there and is no list of ids, such as whole entities, is not ours to replace.
        if (r->relations.nodes[SCN_RELATION_CHILDREN] ||
            !scn_writer_read(&r->m->writer, r->parent, usual).node) {
            scn_merge_write_nested(r->m, authors, r->parent,
                                   place_of(&r->relations, SCN_RELATION_CHILDREN, usual), &list);
        }
    }
}

static void write_sibling(scn_merge *m, scn_str id, scn_path path, const scn_strs *chain, size_t at,
                          scn_str none) {
    scn_node value = scn_id_node(at < chain->count ? chain->items[at] : none);
    if (path.count) {
        write_if_different(m, NULL, id, path, &value);
    }
}

static void rechain(relisting *r, const scn_hierarchy *spelling) {
    scn_merge *m = r->m;
    if (scn_children_chained(m->scene, r->parent, &m->scratch, &r->result) && !r->edit->contested) {
        return;
    }
    if (r->edit->relinked) {
        scn_order_chain(m, r->parent, r->edit, &r->result);
    }
    scn_str none = spelling->no_sibling;
    const scn_node *first_root = scn_first_root(m->scene, &m->scratch);
    if (!scn_str_equal(r->parent, SCN_TOP_LEVEL)) {
        write_sibling(m, r->parent, spelling->children, &r->result, 0, none);
    } else if (first_root) {
        write_sibling(m, r->parent, (scn_path){&first_root->key, 1}, &r->result, 0, none);
    }
    for (size_t i = 0; i < r->result.count; i++) {
        write_sibling(m, r->result.items[i], spelling->next, &r->result, i + 1, none);
        write_sibling(m, r->result.items[i], spelling->previous, &r->result, i - 1, none);
    }
}

static void write_count(relisting *r, const scn_hierarchy *spelling) {
    scn_path path = place_of(&r->relations, SCN_RELATION_COUNT, spelling->count);
    if (!path.count || (!r->relations.nodes[SCN_RELATION_COUNT] && !r->result.count)) {
        return;
    }
    scn_node count = scn_node_plain(scn_str_format(&r->m->scratch, "%zu", r->result.count));
    write_if_different(r->m, r->edit->count, r->parent, path, &count);
}

// The author's scene had this list wrong, and asked for it as it was there.
static bool keep_verbatim(relisting *r) {
    const scn_child_list *edit = r->edit;
    const scn_change *list = r->ids.last;
    if (!scn_merge_was_broken(r->m, r->parent, r->parent)) {
        return false;
    }
    if (list && list->kind == SCN_PATCH) {
        const scn_node *now = scn_writer_read(&r->m->writer, r->parent, list->path).node;
        if (!scn_patch_fits(list->patch, now, &r->m->scratch)) {
            return false;
        }
        scn_merge_carry_out(r->m, list, list);
    } else if (list) {
        if (!scn_same_ids(&r->ids.current, &r->ids.from)) {
            return false;
        }
        write_if_different(r->m, list, r->parent, list->path, list->to);
    }
    if (edit->count) {
        write_if_different(r->m, edit->count, r->parent, edit->count->path, edit->count->to);
    }
    return true;
}

static void derive(relisting *r) {
    scn_merge *m = r->m;
    scn_hierarchy spelling = m->schema->hierarchy;
    bool top = scn_str_equal(r->parent, SCN_TOP_LEVEL);
    if (spelling.form == SCN_CHILDREN_LINKED) {
        rechain(r, &spelling);
    } else if (top) {
        return;
    } else if (spelling.form || r->ids.last) {
        settle_order(r);
        write_list(r, &spelling);
    } else {
        scn_links_children(scn_scene_links(m->scene), r->parent, &m->scratch, &r->result);
    }
    if (!top) {
        write_count(r, &spelling);
    }
}

static void relist(scn_merge *m, scn_str parent, scn_child_list *edit) {
    const scn_entity *entity = scn_scene_find(m->scene, parent);
    if (!entity) {
        return;
    }
    relisting r = {.m = m, .parent = parent, .edit = edit};
    if (!scn_str_equal(parent, SCN_TOP_LEVEL)) {
        r.relations = relations_in(m, entity);
    }
    r.ids = scn_child_order_of(m, edit, r.relations.nodes[SCN_RELATION_CHILDREN]);
    if (!keep_verbatim(&r)) {
        derive(&r);
    }
    scn_child_order_free(&r.ids);
    free(r.result.items);
}

// Whether the diff has to do with lists of children, in a scene that has nothing else.
static bool has_lists_only(scn_merge *m) {
    bool concerned = m->child_lists.count > 0;
    for (size_t i = 0; !concerned && i < m->touched.count; i++) {
        concerned = !scn_scene_find(m->scene, m->touched.items[i].key);
    }
    const scn_hierarchy *spelling = &m->schema->hierarchy;
    return concerned && !spelling->parent.count && spelling->form != SCN_CHILDREN_LINKED;
}

void scn_merge_relist(scn_merge *m) {
    for (size_t i = 0; !m->failed && i < m->touched.count; i++) {
        const scn_written *written = m->touched.items[i].value;
        scn_arena_reset(&m->scratch);
        if (written->relations_may_differ &&
            !scn_str_is(m->touched.items[i].key, SCN_SETTINGS_ID)) {
            note_move(m, m->touched.items[i].key, written);
        }
    }
    if (has_lists_only(m)) {
        scn_merge_adoptions(m);
        return;
    }
    for (size_t i = 0; !m->failed && i < m->child_lists.count; i++) {
        scn_arena_reset(&m->scratch);
        relist(m, m->child_lists.items[i].key, m->child_lists.items[i].value);
    }
}
