// What a conflict holds of the past: the deleted entities and components that taking it brings
// back.
#include "common/merge/engine/merge.h"

enum {
    FEW_CHILDREN = 8,
    // Each conflict can be taken by itself, so it repeats what the others bring back. Past this
    // much it leaves that to an earlier one, or a deep tree would cost the square of its size.
    MOST_REPEATED_BYTES = 8 << 20
};

// The latest past version of the entity that had something at `path`, in the scratch arena.
static scn_field recall(scn_merge *m, scn_str id, scn_path path) {
    enum {
        OLDEST = 256
    };
    const scn_apply_options *options = m->options;
    scn_field field = {0};
    for (size_t age = 0; !field.node && age < (options->base ? 1 : OLDEST); age++) {
        scn_entity *past = options->base     ? scn_entity_retain(scn_scene_find(options->base, id))
                           : options->recall ? options->recall(options->context, id, age)
                                             : NULL;
        if (!past) {
            break;
        }
        const scn_node *root = scn_node_copy(&m->scratch, scn_entity_parse(past, &m->scratch));
        field = scn_field_find(scn_field_root(m->schema, id, root), path);
        scn_entity_release(past);
    }
    return field;
}

scn_str scn_merge_name_in(scn_merge *m, const scn_node *root) {
    return root && root->kind == SCN_MAP
               ? scn_node_text(scn_scene_name_node(m->scene, root, &m->scratch, NULL))
               : (scn_str){0};
}

// What comes back must not bring a reference that dangles, so its references are told from handles.
static void add_revival(scn_merge *m, scn_diff *take, scn_change change) {
    scn_link_list links = {0};
    scn_merge_links_brought(m, &change, &links);
    scn_node *ids = scn_arena_alloc(&m->scratch, links.count * sizeof *ids);
    size_t count = 0;
    for (size_t i = 0; i < links.count; i++) {
        scn_str target = links.items[i].target;
        if (links.items[i].kind == SCN_LINK_LOOKALIKE &&
            (scn_scene_find(m->scene, target) || recall(m, target, (scn_path){0}).node)) {
            ids[count++] = scn_node_plain(target);
        }
    }
    free(links.items);
    scn_node refers = scn_node_collection(SCN_LIST, ids, count);
    refers.flow = true;
    change.refers = count ? &refers : NULL;
    change.revives = true;
    scn_diff_add(take, &change);
}

typedef struct tombstone {
    const scn_node *root; // NULL when its past is not known
    size_t bytes;
    const scn_hold *held_by; // the latest conflict that brings it back
} tombstone;

// Children follow from their parents, and every conflict in a deleted group would repeat the list.
// One is left to show how the list is spelled.
static void shorten_children(scn_merge *m, const scn_node *root) {
    scn_relations relations = scn_relations_of(m->schema, root, &m->scratch);
    scn_node *children = (scn_node *)relations.nodes[SCN_RELATION_CHILDREN];
    bool follows = m->schema->hierarchy.parent.count;
    if (follows && children && children->count > FEW_CHILDREN) {
        children->count = 1;
    }
}

static tombstone *find_tombstone(scn_merge *m, scn_str id) {
    tombstone *found = scn_table_get(&m->recalled, id);
    if (found) {
        return found;
    }
    found = scn_arena_copy(&m->arena, &(tombstone){0}, sizeof *found);
    const scn_node *root = recall(m, id, (scn_path){0}).node;
    if (root) {
        shorten_children(m, root);
        found->root = scn_node_copy(&m->arena, root);
        found->bytes = scn_conflict_value(&m->scratch, root).len;
    }
    scn_table_put(&m->recalled, scn_str_copy(&m->arena, id), found);
    return found;
}

// With the deleted ancestors that it stood under. `holder` tells this conflict from the others.
static void revive_entity(scn_merge *m, scn_str id, const scn_hold *holder, scn_diff *take) {
    while (id.len && !scn_scene_find(m->scene, id)) {
        tombstone *gone = find_tombstone(m, id);
        bool repeats = gone->held_by && !scn_str_equal(id, holder->entity);
        if (!gone->root || gone->held_by == holder ||
            (repeats && m->revival_bytes > MOST_REPEATED_BYTES)) {
            return;
        }
        m->revival_bytes += repeats ? gone->bytes : 0;
        gone->held_by = holder;
        add_revival(m, take,
                    (scn_change){SCN_CREATE, id, .to = gone->root,
                                 .name = scn_merge_name_in(m, gone->root)});
        id = scn_parent_of(m->scene, gone->root, &m->scratch);
    }
}

static void revive(scn_merge *m, const scn_hold *hold, scn_diff *take) {
    revive_entity(m, hold->needs, hold, take);
    if (hold->kind != SCN_CONFLICT_GONE) {
        return;
    }
    if (!hold->place.count) {
        revive_entity(m, hold->entity, hold, take);
    } else if (hold->place.count < hold->change.path.count || hold->change.kind == SCN_PATCH) {
        const scn_node *removed = recall(m, hold->entity, hold->place).node;
        if (removed) {
            add_revival(m, take, (scn_change){SCN_ADD, hold->entity, hold->place, .to = removed});
        }
    }
}

void scn_merge_revive(scn_merge *m, const scn_hold *primary, const scn_hold *const *holds,
                      size_t count, scn_diff *take) {
    revive(m, primary, take);
    // One change can point at several deleted entities, and so can the edits of one that is gone.
    scn_link_list links = {0};
    for (size_t i = 0; i < count; i++) {
        const scn_change *change = &holds[i]->change;
        links.count = 0;
        if (change->to || change->patch) {
            scn_merge_links_brought(m, change, &links);
        }
        for (size_t j = 0; j < links.count; j++) {
            if (scn_merge_would_dangle(m, change, &links.items[j])) {
                revive_entity(m, links.items[j].target, primary, take);
            }
        }
    }
    free(links.items);
}
