// Some engines list each entity's children, and store no parent. There the lists are the truth, and
// merge as sets: first every child that leaves is released, and then the newcomers are adopted.
#include "common/merge/engine/merge.h"

typedef struct parent_list {
    scn_merge *m;
    scn_str parent;
    const scn_change *change; // the author's, if any
    scn_relations relations;
    scn_table current;
    scn_table from;
    scn_table to;
    scn_strs result;
} parent_list;

static scn_table listed_in(const scn_node *list) {
    scn_strs ids = {0};
    scn_table set = {0};
    scn_children_listed(list, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        scn_table_put(&set, ids.items[i], (void *)list);
    }
    free(ids.items);
    return set;
}

static bool open_parent(parent_list *h, scn_merge *m, scn_str parent, const scn_change *change) {
    const scn_entity *entity = scn_scene_find(m->scene, parent);
    if (!entity || scn_str_equal(parent, SCN_TOP_LEVEL)) {
        return false;
    }
    *h = (parent_list){.m = m, .parent = parent, .change = change};
    h->relations = scn_relations_of(m->schema, scn_entity_parse(entity, &m->scratch), &m->scratch);
    const scn_node *list = h->relations.nodes[SCN_RELATION_CHILDREN];
    h->current = listed_in(list);
    if (change) {
        h->from = listed_in(change->from || change->kind == SCN_ADD ? change->from : list);
        h->to = listed_in(change->to);
    }
    return true;
}

static bool is_result(const parent_list *h, const scn_table *set) {
    for (size_t i = 0; set->count == h->result.count && i < set->count; i++) {
        if (!scn_str_equal(set->items[i].key, h->result.items[i])) {
            return false;
        }
    }
    return set->count == h->result.count;
}

static void write_count(const parent_list *h, size_t count) {
    scn_merge *m = h->m;
    scn_node value = scn_node_plain(scn_str_format(&m->scratch, "%zu", count));
    const scn_node *old = h->relations.nodes[SCN_RELATION_COUNT];
    if (old && !scn_str_equal(old->text, value.text)) {
        scn_merge_write(m, h->change, h->parent, h->relations.paths[SCN_RELATION_COUNT], &value);
    }
}

static void close_parent(parent_list *h) {
    scn_merge *m = h->m;
    const scn_node *list = h->relations.nodes[SCN_RELATION_CHILDREN];
    if (h->change && is_result(h, &h->to)) {
        scn_field field = scn_writer_read(&m->writer, h->parent, h->change->path);
        if (scn_field_compare(field, field.node, h->change->to) != SCN_SAME) {
            scn_merge_write_nested(m, h->change, h->parent, h->change->path, h->change->to);
        }
        write_count(h, h->result.count);
    } else if (!is_result(h, &h->current)) {
        scn_path path = h->change ? h->change->path : h->relations.paths[SCN_RELATION_CHILDREN];
        const scn_node *model = h->current.count || !h->change ? list : h->change->to;
        scn_hierarchy spelling = scn_children_spelling(model);
        scn_node merged = scn_children_node(&spelling, &h->result, &m->scratch);
        merged.flow = model && model->flow;
        scn_merge_write_nested(m, h->change, h->parent, path, &merged);
        write_count(h, h->result.count);
    }
    scn_table_free(&h->current);
    scn_table_free(&h->from);
    scn_table_free(&h->to);
    free(h->result.items);
}

// Drops the children that the author took out or deleted, and `evicted`.
static void release(scn_merge *m, scn_str parent, const scn_change *change, scn_str evicted) {
    parent_list h;
    if (!open_parent(&h, m, parent, change)) {
        return;
    }
    bool verbatim = scn_merge_was_broken(m, parent, parent);
    for (size_t i = 0; i < h.current.count; i++) {
        scn_str id = h.current.items[i].key;
        bool deleted = !verbatim && scn_table_get(&m->touched, id) && !scn_scene_find(m->scene, id);
        bool left = scn_table_get(&h.from, id) && !scn_table_get(&h.to, id);
        if (!deleted && !left && !scn_str_equal(id, evicted)) {
            SCN_PUSH(h.result, id);
        }
    }
    close_parent(&h);
}

static bool is_above(scn_merge *m, scn_str id, scn_str below) {
    // The count bounds a climb round a cycle that the scene already had.
    for (size_t left = scn_scene_count(m->scene); below.len && left; left--) {
        if (scn_str_equal(below, id)) {
            return true;
        }
        below = scn_links_lister(scn_scene_links(m->scene), below, &m->scratch);
    }
    return false;
}

static bool adopt(parent_list *h, scn_str id) {
    scn_merge *m = h->m;
    if (scn_merge_was_broken(m, h->parent, h->parent)) {
        return true;
    }
    scn_str rival = scn_links_lister(scn_scene_links(m->scene), id, &m->scratch);
    bool gone = !scn_scene_find(m->scene, id);
    bool cycle = is_above(m, id, h->parent);
    if (!gone && m->options->take && !scn_str_equal(id, h->parent)) {
        if (cycle) {
            release(m, scn_links_lister(scn_scene_links(m->scene), h->parent, &m->scratch), NULL,
                    h->parent);
        }
        release(m, rival, NULL, id);
    } else if (gone || cycle || rival.len) {
        scn_conflict_kind kind = cycle ? SCN_CONFLICT_CYCLE : SCN_CONFLICT_CHANGED;
        scn_merge_hold(m, gone ? SCN_CONFLICT_TARGET_GONE : kind, h->change)->needs =
            scn_str_copy(&m->arena, id);
        return false;
    }
    return true;
}

// Whether the ids that both have stand in the same order in both.
static bool same_order(const scn_table *a, const scn_table *b) {
    for (size_t i = 0, j = 0; i < a->count; i++) {
        if (!scn_table_get(b, a->items[i].key)) {
            continue;
        }
        while (!scn_table_get(a, b->items[j].key)) {
            j++;
        }
        if (!scn_str_equal(a->items[i].key, b->items[j++].key)) {
            return false;
        }
    }
    return true;
}

// In the author's order, unless someone else has moved the children about.
static void take_in(scn_merge *m, scn_str parent, const scn_change *change) {
    parent_list h;
    if (!change || !open_parent(&h, m, parent, change)) {
        return;
    }
    bool authors_order = m->options->take || same_order(&h.from, &h.current);
    if (!authors_order && !same_order(&h.from, &h.to) && !same_order(&h.current, &h.to)) {
        scn_merge_hold(m, SCN_CONFLICT_CHANGED, change);
    }
    for (size_t i = 0; !authors_order && i < h.current.count; i++) {
        SCN_PUSH(h.result, h.current.items[i].key);
    }
    for (size_t i = 0; i < h.to.count; i++) {
        scn_str id = h.to.items[i].key;
        if (scn_table_get(&h.current, id) ? authors_order
                                          : !scn_table_get(&h.from, id) && adopt(&h, id)) {
            SCN_PUSH(h.result, id);
        }
    }
    for (size_t i = 0; authors_order && i < h.current.count; i++) {
        if (!scn_table_get(&h.to, h.current.items[i].key)) {
            SCN_PUSH(h.result, h.current.items[i].key);
        }
    }
    close_parent(&h);
}

void scn_merge_adoptions(scn_merge *m) {
    for (size_t i = 0; i < m->touched.count; i++) {
        scn_str id = m->touched.items[i].key;
        scn_arena_reset(&m->scratch);
        if (!scn_scene_find(m->scene, id)) {
            scn_merge_child_list(m, scn_links_lister(scn_scene_links(m->scene), id, &m->scratch));
        }
    }
    for (int adopting = 0; adopting < 2; adopting++) {
        for (size_t i = 0; !m->failed && i < m->child_lists.count; i++) {
            const scn_child_list *edit = m->child_lists.items[i].value;
            scn_arena_reset(&m->scratch);
            if (adopting) {
                take_in(m, m->child_lists.items[i].key, edit->list);
            } else {
                release(m, m->child_lists.items[i].key, edit->list, (scn_str){0});
            }
        }
    }
}
