// Deletes. One that says what its author saw goes through only if nothing was edited and nothing
// that stays depends on it. One that is unconditional, or taken, takes the subtree with it and
// clears the references to it.
#include "common/merge/engine/merge.h"

typedef struct victim {
    const scn_change *cause;
    scn_str id;
    bool forced;
    bool spared;
} victim;

typedef struct reaping {
    scn_merge *m;
    scn_table victims;
    scn_strs staying; // spared, with their own links still to be followed
} reaping;

static bool is_doomed(const reaping *r, scn_str id) {
    const victim *v = scn_table_get(&r->victims, id);
    return v && !v->spared;
}

static void doom(reaping *r, const scn_change *cause, scn_str id, bool forced) {
    victim v = {cause, id, forced, false};
    scn_table_put(&r->victims, id, scn_arena_copy(&r->m->arena, &v, sizeof v));
}

static void doom_subtree(reaping *r, const scn_change *change) {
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
            const victim *known = scn_table_get(&r->victims, children.items[j]);
            if (!(known && known->forced) && !scn_merge_was_broken(m, children.items[j], id)) {
                scn_table_put(&subtree, children.items[j], r);
            }
        }
    }
    if (locked) {
        scn_merge_hold(m, SCN_CONFLICT_LOCKED, change);
    }
    for (size_t i = 0; !locked && i < subtree.count; i++) {
        doom(r, change, subtree.items[i].key, true);
    }
    free(children.items);
    scn_table_free(&subtree);
}

static void judge(reaping *r, const scn_change *change) {
    scn_merge *m = r->m;
    if (!scn_scene_find(m->scene, change->entity) || is_doomed(r, change->entity)) {
        return;
    }
    if (!change->from || m->options->take) {
        doom_subtree(r, change);
    } else if (scn_merge_is_locked(m, change->entity)) {
        scn_merge_hold(m, SCN_CONFLICT_LOCKED, change);
    } else if (!scn_merge_is_unedited(m, change->entity, change->from)) {
        scn_merge_hold(m, SCN_CONFLICT_EDITED, change);
    } else {
        doom(r, change, change->entity, false);
    }
}

static void spare(reaping *r, victim *v) {
    if (!v || v->spared || v->forced) {
        return;
    }
    v->spared = true;
    scn_merge_hold(r->m, SCN_CONFLICT_IN_USE, v->cause);
    SCN_PUSH(r->staying, v->id);
}

// Appends the entities that stay and would be left pointing at `id`.
static void find_bereft(reaping *r, scn_str id, scn_strs *bereft) {
    scn_merge *m = r->m;
    scn_strs dependants = {0};
    scn_links_dependants(scn_scene_links(m->scene), id, &m->scratch, &dependants);
    for (size_t i = 0; i < dependants.count; i++) {
        if (!is_doomed(r, dependants.items[i]) &&
            !scn_merge_was_broken(m, dependants.items[i], id)) {
            SCN_PUSH(*bereft, dependants.items[i]);
        }
    }
    free(dependants.items);
}

static void spare_what_is_used(reaping *r) {
    scn_merge *m = r->m;
    scn_strs bereft = {0};
    for (size_t i = 0; i < r->victims.count; i++) {
        victim *v = r->victims.items[i].value;
        scn_arena_reset(&m->scratch);
        bereft.count = 0;
        find_bereft(r, v->id, &bereft);
        if (bereft.count) {
            spare(r, v);
        }
    }
    free(bereft.items);
    scn_link_list links = {0};
    for (size_t i = 0; i < r->staying.count; i++) {
        scn_str id = r->staying.items[i];
        scn_arena_reset(&m->scratch);
        const scn_node *root = scn_entity_parse(scn_scene_find(m->scene, id), &m->scratch);
        links.count = 0;
        scn_links_of(m->scene, id, root, &m->scratch, &links);
        for (size_t j = 0; j < links.count; j++) {
            if (!scn_link_is_derived(links.items[j].kind)) {
                spare(r, scn_table_get(&r->victims, links.items[j].target));
            }
        }
    }
    free(links.items);
}

// An entity that stays, with the forced victims that it points at.
typedef struct mourner {
    const scn_change *cause;
    scn_table targets;
} mourner;

static void find_mourners(reaping *r, const victim *v, scn_table *mourners) {
    scn_merge *m = r->m;
    scn_strs bereft = {0};
    scn_arena_reset(&m->scratch);
    find_bereft(r, v->id, &bereft);
    for (size_t i = 0; i < bereft.count; i++) {
        mourner *found = scn_table_get(mourners, bereft.items[i]);
        if (!found) {
            found = scn_arena_copy(&m->arena, &(mourner){.cause = v->cause}, sizeof *found);
            scn_table_put(mourners, scn_str_copy(&m->arena, bereft.items[i]), found);
        }
        scn_table_put(&found->targets, v->id, r);
    }
    free(bereft.items);
}

static void clear_references(reaping *r) {
    scn_table mourners = {0};
    for (size_t i = 0; i < r->victims.count; i++) {
        if (((const victim *)r->victims.items[i].value)->forced) {
            find_mourners(r, r->victims.items[i].value, &mourners);
        }
    }
    for (size_t i = 0; i < mourners.count; i++) {
        mourner *one = mourners.items[i].value;
        scn_diff clearing = {0};
        scn_diff_clear_links(&clearing, r->m->scene, mourners.items[i].key, &one->targets);
        for (size_t j = 0; j < clearing.changes.count; j++) {
            const scn_change *change = &clearing.changes.items[j];
            scn_merge_write(r->m, one->cause, change->entity, change->path, change->to);
        }
        scn_diff_free(&clearing);
        scn_table_free(&one->targets);
    }
    scn_table_free(&mourners);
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
    reaping r = {.m = m};
    for (size_t i = 0; !m->failed && i < m->entries.count; i++) {
        const scn_entry *entry = &m->entries.items[i];
        scn_arena_reset(&m->scratch);
        if (entry->change.kind == SCN_DELETE && !entry->held_with_id) {
            judge(&r, &entry->change);
        }
    }
    spare_what_is_used(&r);
    clear_references(&r);
    for (size_t i = 0; i < r.victims.count; i++) {
        if (is_doomed(&r, r.victims.items[i].key)) {
            note_dangling(m, r.victims.items[i].key);
        }
    }
    for (size_t i = 0; i < r.victims.count; i++) {
        const victim *v = r.victims.items[i].value;
        scn_touch *touch =
            v->spared ? NULL : scn_merge_write(m, v->cause, v->id, (scn_path){0}, NULL);
        if (touch) {
            touch->family_may_differ = true;
        }
    }
    free(r.staying.items);
    scn_table_free(&r.victims);
}
