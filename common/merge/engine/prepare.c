// Settles which ids the diff will create, before anything is written.
#include "common/merge/counted_ids.h"
#include "common/merge/engine/merge.h"

typedef struct mention {
    scn_entry *entry;
    struct mention *next;
} mention;

static void add_entry(scn_merge *m, const scn_change *change) {
    SCN_PUSH(m->entries, (scn_entry){.change = *change});
}

// Deleting an entity and creating it again is an edit of it.
static void add_replacement(scn_merge *m, const scn_change *delete, const scn_change *create) {
    scn_field root = scn_writer_read(&m->writer, create->entity, (scn_path){0});
    if (!root.node) {
        add_entry(m, create);
        return;
    }
    size_t first = m->rewritten.changes.count;
    scn_diff_values(&m->rewritten, create->entity,
                    delete->from ? scn_field_holding(root, delete->from) : root, (scn_path){0},
                    create->to);
    for (size_t i = first; i < m->rewritten.changes.count; i++) {
        add_entry(m, &m->rewritten.changes.items[i]);
    }
}

static void gather(scn_merge *m) {
    const scn_diff *diff = m->diff;
    scn_table deletes = {0};
    for (size_t i = 0; i < diff->changes.count; i++) {
        const scn_change *change = &diff->changes.items[i];
        if (change->revives && !m->options->take) {
            continue;
        }
        const scn_change *deleted =
            change->kind == SCN_CREATE ? scn_table_remove(&deletes, change->entity) : NULL;
        if (change->kind == SCN_DELETE) {
            scn_table_put(&deletes, change->entity, (void *)change);
        } else if (deleted) {
            add_replacement(m, deleted, change);
        } else {
            add_entry(m, change);
        }
    }
    for (size_t i = 0; i < deletes.count; i++) {
        add_entry(m, deletes.items[i].value);
    }
    scn_table_free(&deletes);
    for (size_t i = 0; i < diff->broken.count; i++) {
        scn_merge_note_broken(m, diff->broken.items[i]);
    }
}

static bool collides(scn_merge *m, const scn_change *change) {
    return change->kind == SCN_CREATE && !change->revives &&
           scn_scene_find(m->scene, change->entity) &&
           !scn_merge_is_unedited(m, change->entity, change->to);
}

static void rename_in(scn_merge *m, scn_change *change, const scn_table *fresh) {
    const scn_str *id = scn_table_get(fresh, change->entity);
    if (change->kind == SCN_CREATE && change->among) {
        scn_node *among = scn_node_copy(&m->arena, change->among);
        for (size_t i = 0; i < among->count; i++) {
            const scn_str *renamed = scn_table_get(fresh, among->items[i].text);
            if (renamed) {
                ((scn_node *)among->items)[i] = scn_node_string(*renamed);
            }
        }
        change->among = among;
    }
    if (change->to || change->patch) {
        change->to = scn_node_copy(&m->arena, change->to);
        change->patch = scn_node_copy(&m->arena, change->patch);
        scn_link_list links = {0};
        scn_arena_reset(&m->scratch);
        scn_merge_links_brought(m, change, &links);
        if (change->kind == SCN_CREATE) {
            scn_links_add_own_id(m->scene, change->entity, change->to, &links);
        }
        scn_links_remap(&links, fresh);
        free(links.items);
    }
    if (id) {
        change->entity = *id;
    }
}

static void give_fresh_ids(scn_merge *m, scn_table *taken) {
    for (size_t i = 0; i < taken->count; i++) {
        const scn_change *create = &((scn_entry *)taken->items[i].value)->change;
        scn_str id = scn_id_is_counted(create->entity)
                         ? scn_spare_of(m->scene, create->entity, create->to, &m->arena)
                         : scn_scene_new_id(m->scene, &m->arena);
        taken->items[i].value = scn_arena_copy(&m->arena, &id, sizeof id);
    }
    for (size_t i = 0; i < m->entries.count; i++) {
        rename_in(m, &m->entries.items[i].change, taken);
    }
}

static void note_mention(scn_merge *m, scn_table *mentions, scn_str id, scn_entry *entry) {
    mention made = {entry, scn_table_get(mentions, id)};
    scn_table_put(mentions, id, scn_arena_copy(&m->arena, &made, sizeof made));
}

static void find_mentions(scn_merge *m, scn_table *mentions) {
    scn_link_list links = {0};
    for (size_t i = 0; i < m->entries.count; i++) {
        scn_entry *entry = &m->entries.items[i];
        if (entry->change.kind != SCN_CREATE) {
            note_mention(m, mentions, entry->change.entity, entry);
        }
        links.count = 0;
        scn_arena_reset(&m->scratch);
        scn_merge_links_brought(m, &entry->change, &links);
        for (size_t j = 0; j < links.count; j++) {
            if (!scn_link_is_derived(links.items[j].kind)) {
                note_mention(m, mentions, links.items[j].target, entry);
            }
        }
    }
    free(links.items);
}

// Whatever points at a newcomer means the newcomer, not the entity that has its id, and so waits
// with it. Newcomers that other changes depend on share one conflict.
static void hold_newcomers(scn_merge *m, const scn_table *taken) {
    scn_table mentions = {0};
    find_mentions(m, &mentions);
    SCN_VECTOR(scn_entry *) waiting = {0};
    for (size_t i = 0; i < taken->count; i++) {
        scn_entry *entry = taken->items[i].value;
        entry->held_with_id = true;
        entry->reported_as = entry->change.entity;
        SCN_PUSH(waiting, entry);
    }
    scn_str reported_as = {0};
    for (size_t i = 0; i < waiting.count; i++) {
        scn_entry *created = waiting.items[i];
        for (mention *at = scn_table_get(&mentions, created->change.entity); at; at = at->next) {
            reported_as = reported_as.len ? reported_as : created->reported_as;
            created->reported_as = at->entry->reported_as = reported_as;
            if (!at->entry->held_with_id && at->entry->change.kind == SCN_CREATE) {
                SCN_PUSH(waiting, at->entry);
            }
            at->entry->held_with_id = true;
        }
    }
    free(waiting.items);
    scn_table_free(&mentions);
}

void scn_merge_prepare(scn_merge *m) {
    gather(m);
    scn_table taken = {0};
    for (size_t i = 0; i < m->entries.count; i++) {
        if (collides(m, &m->entries.items[i].change)) {
            scn_table_put(&taken, m->entries.items[i].change.entity, &m->entries.items[i]);
        }
    }
    if (taken.count && m->options->take) {
        give_fresh_ids(m, &taken);
    } else if (taken.count) {
        hold_newcomers(m, &taken);
    }
    scn_table_free(&taken);
    for (size_t i = 0; i < m->entries.count; i++) {
        scn_entry *entry = &m->entries.items[i];
        if (entry->change.kind == SCN_CREATE && !entry->held_with_id) {
            scn_table_put(&m->creating, entry->change.entity, entry);
        }
    }
}
