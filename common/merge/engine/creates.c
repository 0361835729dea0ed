// New entities. One whose parent or reference is gone is created without it, and that one field
// waits as a conflict.
#include "common/merge/engine/merge.h"

static bool any_dangles(scn_merge *m, const scn_change *change, const scn_link_list *links) {
    for (size_t i = 0; i < links->count; i++) {
        if (scn_merge_would_dangle(m, change, &links->items[i])) {
            return true;
        }
    }
    return false;
}

static void hold_link(scn_merge *m, const scn_change *create, const scn_link *link,
                      const scn_node *cleared) {
    scn_path path = scn_path_copy(&m->arena, link->path);
    scn_field meant = scn_field_find(scn_field_root(m->schema, create->entity, create->to), path);
    scn_field made = scn_field_find(scn_field_root(m->schema, create->entity, cleared), path);
    scn_change set = {SCN_SET,           create->entity,   path,
                      .from = made.node, .to = meant.node, .refers = create->refers};
    bool parent = link->kind == SCN_LINK_PARENT;
    scn_merge_hold(m, parent ? SCN_CONFLICT_PARENT_GONE : SCN_CONFLICT_TARGET_GONE, &set)->needs =
        link->target;
}

static scn_written *create_cut_loose(scn_merge *m, const scn_change *change) {
    const scn_node *cleared = scn_node_copy(&m->arena, change->to);
    scn_link_list links = {0};
    scn_links_of(m->scene, change->entity, cleared, &m->scratch, &links);
    size_t dangling = 0;
    for (size_t i = 0; i < links.count; i++) {
        scn_link link = links.items[i];
        if (scn_merge_would_dangle(m, change, &link)) {
            scn_link_retarget(&link, scn_link_none(m->scene, &link));
            links.items[dangling++] = link;
        }
    }
    scn_written *written = scn_merge_write(m, change, change->entity, (scn_path){0}, cleared);
    // What a revived entity referred to is nobody's edit.
    for (size_t i = 0; i < dangling; i++) {
        if (!change->revives || links.items[i].kind == SCN_LINK_PARENT) {
            hold_link(m, change, &links.items[i], cleared);
        }
    }
    free(links.items);
    return written;
}

static void create(scn_merge *m, const scn_change *authors) {
    const scn_change *change = authors;
    if (scn_scene_find(m->scene, change->entity)) {
        // Only the second of two creates with one id can still differ here.
        if (!change->revives && !scn_merge_is_unedited(m, change->entity, change->to)) {
            scn_merge_hold(m, SCN_CONFLICT_ID_TAKEN, change);
        }
        return;
    }
    if (scn_merge_is_locked(m, change->entity)) {
        scn_merge_hold(m, SCN_CONFLICT_LOCKED, change);
        return;
    }
    if (change->holders) {
        scn_change *settled = scn_arena_copy(&m->arena, authors, sizeof *authors);
        settled->to = scn_merge_settle_claims(m, authors);
        change = settled;
    }
    scn_link_list links = {0};
    scn_merge_links_brought(m, change, &links);
    scn_written *written =
        any_dangles(m, change, &links)
            ? create_cut_loose(m, change)
            : scn_merge_write(m, change, change->entity, (scn_path){0}, change->to);
    if (written) {
        written->relations_may_differ = true;
    }
    free(links.items);
}

void scn_merge_creates(scn_merge *m) {
    for (size_t i = 0; !m->failed && i < m->entries.count; i++) {
        scn_entry *entry = &m->entries.items[i];
        scn_arena_reset(&m->scratch);
        if (entry->held_with_id) {
            scn_hold *hold = scn_merge_hold(m, SCN_CONFLICT_ID_TAKEN, &entry->change);
            hold->entity = entry->reported_as;
            hold->place = (scn_path){0};
        } else if (entry->change.kind == SCN_CREATE) {
            create(m, &entry->change);
            scn_merge_witness(m, entry);
        }
    }
}
