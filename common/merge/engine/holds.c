// Turns held changes into conflicts, each with the diff that lets it win.
#include "common/base/limits.h"
#include "common/merge/engine/merge.h"

typedef struct group {
    SCN_VECTOR(const scn_hold *) holds;
} group;

static scn_str inline_text(scn_arena *arena, const scn_node *node) {
    scn_buf text = {0};
    if (node)
        scn_write_inline(&text, node);
    return scn_buf_move(&text, arena);
}

scn_hold *scn_merge_hold(scn_merge *m, scn_conflict_kind kind, const scn_change *change) {
    const scn_node *current = scn_scribe_read(&m->scribe, change->entity, change->path).node;
    SCN_PUSH(m->holds, (scn_hold){kind, *change, change->entity, change->path,
                                  .current = inline_text(&m->arena, current)});
    return &m->holds.items[m->holds.count - 1];
}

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
        if (!past)
            break;
        const scn_node *root = scn_node_copy(&m->scratch, scn_entity_parse(past, &m->scratch));
        field = scn_field_find(scn_field_root(m->schema, id, root), path);
        scn_entity_release(past);
    }
    return field;
}

static scn_str name_in(scn_merge *m, const scn_node *root) {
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
            (scn_scene_find(m->scene, target) || recall(m, target, (scn_path){0}).node))
            ids[count++] = scn_node_plain(target);
    }
    free(links.items);
    scn_node refers = scn_node_collection(SCN_LIST, ids, count);
    refers.flow = true;
    change.refers = count ? &refers : NULL;
    change.revives = true;
    scn_diff_add(take, &change);
}

// With the deleted ancestors that it stood under.
static void revive_entity(scn_merge *m, scn_str id, scn_diff *take) {
    for (int depth = 0; id.len && !scn_scene_find(m->scene, id) && depth < SCN_MAX_NESTING;
         depth++) {
        const scn_node *root = recall(m, id, (scn_path){0}).node;
        if (!root)
            return;
        add_revival(m, take, (scn_change){SCN_CREATE, id, .to = root, .name = name_in(m, root)});
        id = scn_parent_of(m->scene, root, &m->scratch);
    }
}

static void revive(scn_merge *m, const scn_hold *hold, scn_diff *take) {
    revive_entity(m, hold->needs, take);
    if (hold->kind != SCN_CONFLICT_GONE)
        return;
    if (!hold->place.count) {
        revive_entity(m, hold->entity, take);
    } else if (hold->place.count < hold->change.path.count) {
        const scn_node *removed = recall(m, hold->entity, hold->place).node;
        if (removed)
            add_revival(m, take, (scn_change){SCN_ADD, hold->entity, hold->place, .to = removed});
    }
}

// One change can point at several deleted entities, and so can the edits of one that is gone.
static void revive_targets(scn_merge *m, const group *g, scn_diff *take) {
    scn_table revived = {0};
    scn_link_list links = {0};
    for (size_t i = 0; i < g->holds.count; i++) {
        const scn_hold *hold = g->holds.items[i];
        links.count = 0;
        if (hold->change.to)
            scn_merge_links_brought(m, &hold->change, &links);
        for (size_t j = 0; j < links.count; j++) {
            scn_str target = links.items[j].target;
            if (!scn_str_equal(target, hold->needs) && !scn_str_equal(target, hold->entity) &&
                scn_merge_would_dangle(m, &hold->change, &links.items[j]) &&
                !scn_table_put(&revived, target, m))
                revive_entity(m, target, take);
        }
    }
    free(links.items);
    scn_table_free(&revived);
}

static scn_str name_of(scn_merge *m, const scn_hold *hold, const scn_diff *take) {
    if (scn_str_is(hold->entity, SCN_SETTINGS_ID))
        return hold->entity;
    const scn_node *root = hold->change.kind == SCN_CREATE
                               ? hold->change.to
                               : scn_scribe_read(&m->scribe, hold->entity, (scn_path){0}).node;
    if (root)
        return name_in(m, root);
    return take->changes.count ? take->changes.items[0].name : hold->change.name;
}

// Several edits of one thing that is gone are shown as a map from path to value.
static scn_str values_by_path(scn_merge *m, const group *g, bool incoming, scn_arena *arena) {
    scn_node *entries = scn_arena_alloc(&m->scratch, g->holds.count * sizeof *entries);
    size_t count = 0;
    for (size_t i = 0; i < g->holds.count; i++) {
        const scn_change *change = &g->holds.items[i]->change;
        const scn_node *value = incoming ? change->to : change->from;
        if (value) {
            entries[count] = *value;
            entries[count++].key = scn_path_text(&m->scratch, change->path);
        }
    }
    scn_node map = scn_node_collection(SCN_MAP, entries, count);
    return inline_text(arena, count ? &map : NULL);
}

// The hold that speaks for the group: the newcomer whose id is taken, or else the last.
static const scn_hold *spokesman(const group *g) {
    for (size_t i = 0; i < g->holds.count; i++) {
        const scn_hold *hold = g->holds.items[i];
        if (hold->change.kind == SCN_CREATE && scn_str_equal(hold->change.entity, hold->entity))
            return hold;
    }
    return g->holds.items[g->holds.count - 1];
}

static scn_conflict conflict_of(scn_merge *m, const group *g, scn_arena *arena) {
    const scn_hold *hold = spokesman(g);
    scn_diff take = {0};
    revive(m, hold, &take);
    scn_conflict conflict = {hold->kind, scn_str_copy(arena, hold->entity),
                             scn_str_copy(arena, name_of(m, hold, &take)),
                             .current = scn_str_copy(arena, hold->current)};
    revive_targets(m, g, &take);
    for (size_t i = 0; i < g->holds.count; i++) {
        scn_change change = g->holds.items[i]->change;
        if (scn_str_equal(change.entity, hold->entity))
            change.name = conflict.name;
        scn_diff_add(&take, &change);
    }
    bool several = hold->kind == SCN_CONFLICT_GONE && g->holds.count > 1;
    conflict.path = scn_path_text(arena, several ? hold->place : hold->change.path);
    conflict.base =
        several ? values_by_path(m, g, false, arena) : inline_text(arena, hold->change.from);
    conflict.incoming =
        several ? values_by_path(m, g, true, arena) : inline_text(arena, hold->change.to);
    scn_buf text = {0};
    scn_diff_write(&take, &text);
    conflict.diff = scn_buf_move(&text, arena);
    scn_diff_free(&take);
    return conflict;
}

void scn_merge_report(scn_merge *m) {
    scn_table groups = {0};
    for (size_t i = 0; i < m->holds.count; i++) {
        const scn_hold *hold = &m->holds.items[i];
        scn_str place = scn_path_text(&m->arena, hold->place);
        scn_str key = scn_str_format(&m->arena, "%zu:%.*s%.*s", place.len, SCN_FMT(place),
                                     SCN_FMT(hold->entity));
        group *g = scn_table_get(&groups, key);
        if (!g) {
            g = scn_arena_copy(&m->arena, &(group){0}, sizeof *g);
            scn_table_put(&groups, key, g);
        }
        SCN_PUSH(g->holds, hold);
    }
    scn_outcome *outcome = m->scribe.outcome;
    for (size_t i = 0; i < groups.count; i++) {
        group *g = groups.items[i].value;
        scn_arena_reset(&m->scratch);
        SCN_PUSH(outcome->conflicts, conflict_of(m, g, &outcome->effects.arena));
        free(g->holds.items);
    }
    scn_table_free(&groups);
}
