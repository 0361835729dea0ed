// Some engines list each entity's children, and store no parent. There the lists are the truth, and
// merge as sets: first every child that leaves is released, and then the newcomers are adopted.
#include "common/merge/engine/child_order.h"

typedef struct parent_list {
    scn_merge *m;
    scn_str parent;
    scn_relations relations;
    scn_child_order ids;
    scn_strs result;
} parent_list;

// `edit` has the author's changes, and may be NULL.
static bool open_parent(parent_list *h, scn_merge *m, scn_str parent, const scn_child_list *edit) {
    const scn_entity *entity = scn_scene_find(m->scene, parent);
    if (!entity || scn_str_equal(parent, SCN_TOP_LEVEL)) {
        return false;
    }
    *h = (parent_list){.m = m, .parent = parent};
    h->relations = scn_relations_of(m->schema, scn_entity_parse(entity, &m->scratch), &m->scratch);
    h->ids = scn_child_order_of(m, edit, h->relations.nodes[SCN_RELATION_CHILDREN]);
    return true;
}

static void write_count(const parent_list *h, size_t count) {
    scn_merge *m = h->m;
    scn_node value = scn_node_plain(scn_str_format(&m->scratch, "%zu", count));
    const scn_node *old = h->relations.nodes[SCN_RELATION_COUNT];
    if (old && !scn_str_equal(old->text, value.text)) {
        scn_merge_write(m, h->ids.last, h->parent, h->relations.paths[SCN_RELATION_COUNT], &value);
    }
}

static void close_parent(parent_list *h) {
    scn_merge *m = h->m;
    const scn_node *list = h->relations.nodes[SCN_RELATION_CHILDREN];
    if (h->ids.is_whole && scn_same_ids(&h->result, &h->ids.to)) {
        scn_field field = scn_writer_read(&m->writer, h->parent, h->ids.last->path);
        if (scn_field_compare(field, field.node, h->ids.last->to) != SCN_SAME) {
            scn_merge_write_nested(m, h->ids.last, h->parent, h->ids.last->path, h->ids.last->to);
        }
        write_count(h, h->result.count);
    } else if (!scn_same_ids(&h->result, &h->ids.current)) {
        scn_path path = h->ids.last ? h->ids.last->path : h->relations.paths[SCN_RELATION_CHILDREN];
        const scn_node *model = h->ids.current.count || !h->ids.is_whole ? list : h->ids.last->to;
        scn_hierarchy spelling = scn_children_spelling(model);
        scn_node merged = scn_children_node(&spelling, &h->result, &m->scratch);
        merged.flow = model && model->flow;
        scn_merge_write_nested(m, h->ids.last, h->parent, path, &merged);
        write_count(h, h->result.count);
    }
    scn_child_order_free(&h->ids);
    free(h->result.items);
}

// Drops the children that the author took out or deleted, and `evicted`.
static void release(scn_merge *m, scn_str parent, const scn_child_list *edit, scn_str evicted) {
    parent_list h;
    if (!open_parent(&h, m, parent, edit)) {
        return;
    }
    bool verbatim = scn_merge_was_broken(m, parent, parent);
    for (size_t i = 0; i < h.ids.current.count; i++) {
        scn_str id = h.ids.current.items[i];
        bool deleted = !verbatim && scn_table_get(&m->touched, id) && !scn_scene_find(m->scene, id);
        bool left = scn_table_get(&h.ids.dropped, id);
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
        scn_merge_hold(m, gone ? SCN_CONFLICT_TARGET_GONE : kind, h->ids.last)->needs =
            scn_str_copy(&m->arena, id);
        return false;
    }
    return true;
}

static void take_in(scn_merge *m, scn_str parent, const scn_child_list *edit) {
    parent_list h;
    if (!edit->changes.count || !open_parent(&h, m, parent, edit)) {
        return;
    }
    if (h.ids.clashed) {
        scn_merge_hold(m, SCN_CONFLICT_CHANGED, h.ids.clashed);
    }
    scn_table listed = {0};
    for (size_t i = 0; i < h.ids.current.count; i++) {
        scn_table_put(&listed, h.ids.current.items[i], &h);
    }
    for (size_t i = 0; i < h.ids.order.count; i++) {
        scn_str id = h.ids.order.items[i];
        if (scn_table_get(&listed, id) || (scn_table_get(&h.ids.added, id) && adopt(&h, id))) {
            SCN_PUSH(h.result, id);
        }
    }
    scn_table_free(&listed);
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
                take_in(m, m->child_lists.items[i].key, edit);
            } else {
                release(m, m->child_lists.items[i].key, edit, (scn_str){0});
            }
        }
    }
}
