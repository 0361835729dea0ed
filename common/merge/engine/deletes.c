// Deletes. One that says what its author saw goes through only if nothing was edited and nothing
// that stays depends on it. One that is unconditional, or taken, takes the subtree with it and
// clears the references to it.
#include "common/merge/engine/merge.h"

typedef struct deletion {
    const scn_change *cause;
    scn_str id;
    bool forced;
    bool spared;
} deletion;

typedef struct deleting {
    scn_merge *m;
    scn_table deletions;
    scn_strs staying; // spared, with their own links still to be followed
} deleting;

static bool is_scheduled(const deleting *r, scn_str id) {
    const deletion *v = scn_table_get(&r->deletions, id);
    return v && !v->spared;
}

static void schedule(deleting *r, const scn_change *cause, scn_str id, bool forced) {
    deletion v = {cause, id, forced, false};
    scn_table_put(&r->deletions, id, scn_arena_copy(&r->m->arena, &v, sizeof v));
}

static void schedule_subtree(deleting *r, const scn_change *change) {
    scn_merge *m = r->m;
    scn_table subtree = {0};
    scn_table_put(&subtree, change->entity, r);
    scn_strs children = {0};
    bool locked = false;
    for (size_t i = 0; !locked && i < subtree.count; i++) {
        scn_str id = subtree.items[i].key;
        locked = scn_merge_is_locked(m, id);
        children.count = 0;
        scn_links_children(scn_scene_links(m->scene), id, &m->arena, &children);
        for (size_t j = 0; j < children.count; j++) {
            const deletion *known = scn_table_get(&r->deletions, children.items[j]);
            if (!(known && known->forced) && !scn_merge_was_broken(m, children.items[j], id)) {
                scn_table_put(&subtree, children.items[j], r);
            }
        }
    }
    if (locked) {
        scn_merge_hold(m, SCN_CONFLICT_LOCKED, change);
    }
    for (size_t i = 0; !locked && i < subtree.count; i++) {
        schedule(r, change, subtree.items[i].key, true);
    }
    free(children.items);
    scn_table_free(&subtree);
}

static void judge(deleting *r, const scn_change *change) {
    scn_merge *m = r->m;
    if (!scn_scene_find(m->scene, change->entity) || is_scheduled(r, change->entity)) {
        return;
    }
    if (!change->from || m->options->take) {
        schedule_subtree(r, change);
    } else if (scn_merge_is_locked(m, change->entity)) {
        scn_merge_hold(m, SCN_CONFLICT_LOCKED, change);
    } else if (!scn_merge_is_unedited(m, change->entity, change->from)) {
        scn_merge_hold(m, SCN_CONFLICT_EDITED, change);
    } else {
        schedule(r, change, change->entity, false);
    }
}

static void spare(deleting *r, deletion *v) {
    if (!v || v->spared || v->forced) {
        return;
    }
    v->spared = true;
    scn_merge_hold(r->m, SCN_CONFLICT_IN_USE, v->cause);
    SCN_PUSH(r->staying, v->id);
}

// Appends the entities that stay and would be left pointing at `id`.
static void find_dangling(deleting *r, scn_str id, scn_strs *dangling) {
    scn_merge *m = r->m;
    scn_strs dependants = {0};
    scn_links_dependants(scn_scene_links(m->scene), id, &m->scratch, &dependants);
    for (size_t i = 0; i < dependants.count; i++) {
        if (!is_scheduled(r, dependants.items[i]) &&
            !scn_merge_was_broken(m, dependants.items[i], id)) {
            SCN_PUSH(*dangling, dependants.items[i]);
        }
    }
    free(dependants.items);
}

static void spare_what_is_used(deleting *r) {
    scn_merge *m = r->m;
    scn_strs dangling = {0};
    for (size_t i = 0; i < r->deletions.count; i++) {
        deletion *v = r->deletions.items[i].value;
        scn_arena_reset(&m->scratch);
        dangling.count = 0;
        find_dangling(r, v->id, &dangling);
        if (dangling.count) {
            spare(r, v);
        }
    }
    free(dangling.items);
    scn_link_list links = {0};
    for (size_t i = 0; i < r->staying.count; i++) {
        scn_str id = r->staying.items[i];
        scn_arena_reset(&m->scratch);
        const scn_node *root = scn_entity_parse(scn_scene_find(m->scene, id), &m->scratch);
        links.count = 0;
        scn_links_of(m->scene, id, root, &m->scratch, &links);
        for (size_t j = 0; j < links.count; j++) {
            if (!scn_link_is_derived(links.items[j].kind)) {
                spare(r, scn_table_get(&r->deletions, links.items[j].target));
            }
        }
    }
    free(links.items);
}

// An entity that stays, with the forced deletions that it points at.
typedef struct referrer {
    const scn_change *cause;
    scn_table targets;
} referrer;

static void find_referrers(deleting *r, const deletion *v, scn_table *referrers) {
    scn_merge *m = r->m;
    scn_strs dangling = {0};
    scn_arena_reset(&m->scratch);
    find_dangling(r, v->id, &dangling);
    for (size_t i = 0; i < dangling.count; i++) {
        referrer *found = scn_table_get(referrers, dangling.items[i]);
        if (!found) {
            found = scn_arena_copy(&m->arena, &(referrer){.cause = v->cause}, sizeof *found);
            scn_table_put(referrers, scn_str_copy(&m->arena, dangling.items[i]), found);
        }
        scn_table_put(&found->targets, v->id, r);
    }
    free(dangling.items);
}

static void clear_references(deleting *r) {
    scn_table referrers = {0};
    for (size_t i = 0; i < r->deletions.count; i++) {
        if (((const deletion *)r->deletions.items[i].value)->forced) {
            find_referrers(r, r->deletions.items[i].value, &referrers);
        }
    }
    for (size_t i = 0; i < referrers.count; i++) {
        referrer *one = referrers.items[i].value;
        scn_diff clearing = {0};
        scn_diff_clear_links(&clearing, r->m->scene, referrers.items[i].key, &one->targets);
        for (size_t j = 0; j < clearing.changes.count; j++) {
            const scn_change *change = &clearing.changes.items[j];
            scn_merge_write(r->m, one->cause, change->entity, change->path, change->to);
        }
        scn_diff_free(&clearing);
        scn_table_free(&one->targets);
    }
    scn_table_free(&referrers);
}

// So that the inverse of the effects brings the entity back as it was.
static void note_dangling(scn_merge *m, scn_str id) {
    const scn_node *root = scn_writer_read(&m->writer, id, (scn_path){0}).node;
    scn_link_list links = {0};
    scn_arena_reset(&m->scratch);
    scn_links_of(m->scene, id, root, &m->scratch, &links);
    for (size_t i = 0; i < links.count; i++) {
        const scn_link *link = &links.items[i];
        if ((link->kind == SCN_LINK_PARENT || link->kind == SCN_LINK_REFERENCE) &&
            !scn_scene_find(m->scene, link->target)) {
            scn_diff_add_broken(&m->writer.outcome->effects, id, link->target);
        }
    }
    free(links.items);
}

void scn_merge_deletes(scn_merge *m) {
    deleting r = {.m = m};
    for (size_t i = 0; !m->failed && i < m->entries.count; i++) {
        const scn_entry *entry = &m->entries.items[i];
        scn_arena_reset(&m->scratch);
        if (entry->change.kind == SCN_DELETE && !entry->held_with_id) {
            judge(&r, &entry->change);
        }
    }
    spare_what_is_used(&r);
    clear_references(&r);
    for (size_t i = 0; i < r.deletions.count; i++) {
        if (is_scheduled(&r, r.deletions.items[i].key)) {
            note_dangling(m, r.deletions.items[i].key);
        }
    }
    for (size_t i = 0; i < r.deletions.count; i++) {
        const deletion *v = r.deletions.items[i].value;
        scn_written *written =
            v->spared ? NULL : scn_merge_write(m, v->cause, v->id, (scn_path){0}, NULL);
        if (written) {
            written->relations_may_differ = true;
        }
    }
    free(r.staying.items);
    scn_table_free(&r.deletions);
}
