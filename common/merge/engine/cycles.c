// Finds the cycles that this diff's new parents have closed. One that the scene already had stays.
#include "common/merge/engine/merge.h"

#include <assert.h>

// Moves the entity to the root. Unless the diff is being taken, its parent waits as a conflict.
static void cut_loose(scn_merge *m, scn_str id, const scn_change *cause) {
    const scn_node *root = scn_writer_read(&m->writer, id, (scn_path){0}).node;
    scn_relations relations =
        scn_relations_of(m->schema, scn_node_copy(&m->arena, root), &m->arena);
    const scn_node *parent = relations.nodes[SCN_RELATION_PARENT];
    assert(parent); // it lies on a cycle of parents
    scn_link link = {SCN_LINK_PARENT, parent->text, parent, relations.paths[SCN_RELATION_PARENT]};
    scn_node none = scn_id_node(scn_link_none(m->scene, &link));
    scn_written *written = scn_merge_write(m, cause, id, link.path, &none);
    if (written) {
        written->relations_may_differ = true;
    }
    if (!m->options->take) {
        scn_merge_hold(m, SCN_CONFLICT_CYCLE, &(scn_change){SCN_SET, id, link.path, .to = parent});
    }
}

// Picks by id, so that the order of the diff's changes makes no difference.
static bool break_cycle(scn_merge *m, const scn_str *cycle, size_t count) {
    size_t chosen = count;
    const scn_written *blamed = NULL;
    for (size_t i = 0; i < count; i++) {
        const scn_written *written = scn_table_get(&m->touched, cycle[i]);
        if (!written || (written->before && !written->reparented_by)) {
            continue;
        }
        bool same_rank = blamed && !written->reparented_by == !blamed->reparented_by;
        if (!blamed || (same_rank ? scn_str_compare(cycle[i], cycle[chosen]) > 0
                                  : written->reparented_by != NULL)) {
            blamed = written;
            chosen = i;
        }
    }
    if (!blamed) {
        return false;
    }
    if (m->options->take && count > 1) {
        // The taken change stands, so the child that it now hangs from lets go.
        cut_loose(m, cycle[(chosen + count - 1) % count], blamed->first);
    } else if (blamed->reparented_by) {
        blamed->reparented_by->closes_cycle = true;
        return true;
    } else {
        cut_loose(m, cycle[chosen], blamed->first);
    }
    return false;
}

// Climbs until the root or an entity that some climb has passed. Meeting its own trail is a cycle.
static bool climb(scn_merge *m, scn_str id, scn_table *passed) {
    scn_strs trail = {0};
    while (id.len && !scn_table_get(passed, id)) {
        scn_table_put(passed, id, m);
        SCN_PUSH(trail, id);
        id = scn_merge_parent_of(m, scn_scene_find(m->scene, id));
    }
    size_t start = 0;
    while (start < trail.count && !scn_str_equal(trail.items[start], id)) {
        start++;
    }
    bool again = start < trail.count && break_cycle(m, trail.items + start, trail.count - start);
    free(trail.items);
    return again;
}

bool scn_merge_cycles(scn_merge *m, bool last_chance) {
    scn_table passed = {0};
    bool again = false;
    for (size_t i = 0; !m->failed && i < m->touched.count; i++) {
        scn_written *written = m->touched.items[i].value;
        if (written->reparented_by || !written->before) {
            again = climb(m, m->touched.items[i].key, &passed) || again;
        }
    }
    scn_table_free(&passed);
    for (size_t i = 0; again && last_chance && i < m->entries.count; i++) {
        m->entries.items[i].closes_cycle = true;
    }
    return again;
}
