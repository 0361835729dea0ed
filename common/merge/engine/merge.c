#include "common/merge/engine/merge.h"

#include "common/base/limits.h"
#include "common/merge/value/patch.h"

void scn_merge_fail(scn_merge *m, const scn_change *cause) {
    m->failed = true;
    if (cause && cause->offset && m->diff->source.len) {
        scn_error_context(m->error, "%s:%zu", m->diff->file,
                          scn_line_at(m->diff->source, cause->offset));
    }
}

static scn_written *note_revival(scn_merge *m, const scn_change *cause, scn_str id,
                                 scn_written *written) {
    if (cause && cause->revives) {
        written->revived = scn_scene_find(m->scene, id);
    }
    return written;
}

scn_written *scn_merge_carry_out(scn_merge *m, const scn_change *cause, const scn_change *change) {
    scn_str id = change->entity;
    if (m->failed) {
        return NULL;
    }
    const scn_entity *before = scn_scene_find(m->scene, id);
    scn_written *written = scn_table_get(&m->touched, id);
    if (!written) {
        written = scn_arena_copy(&m->arena, &(scn_written){.before = before, .first = cause},
                                 sizeof *written);
        scn_table_put(&m->touched, scn_str_copy(&m->arena, id), written);
    }
    written->work += before ? scn_entity_text(before).len : 0;
    if (written->work > SCN_MAX_ENTITY_WORK) {
        scn_fail(m->error, SCN_LIMIT,
                 "the changes to entity %.*s, times its size, pass the limit of %zu MiB; set whole "
                 "components, or split the diff",
                 SCN_FMT(id), SCN_MAX_ENTITY_WORK >> 20);
    } else if (scn_writer_write(&m->writer, change, m->error)) {
        return note_revival(m, cause, id, written);
    }
    scn_merge_fail(m, cause);
    return NULL;
}

scn_written *scn_merge_write(scn_merge *m, const scn_change *cause, scn_str id, scn_path path,
                             const scn_node *value) {
    bool own = cause && scn_str_equal(cause->entity, id) && scn_path_equal(cause->path, path);
    return scn_merge_carry_out(
        m, cause,
        &(scn_change){SCN_SET, id, path, .to = value, .among = own ? cause->among : NULL});
}

scn_path scn_merge_missing_part(scn_merge *m, scn_str id, scn_path path) {
    scn_field field = scn_writer_read(&m->writer, id, (scn_path){0});
    size_t count = 0;
    while (field.node && count < path.count) {
        field = scn_field_child(field, path.keys[count++]);
    }
    return (scn_path){path.keys, count};
}

scn_written *scn_merge_write_nested(scn_merge *m, const scn_change *cause, scn_str id,
                                    scn_path path, const scn_node *value) {
    scn_path missing = scn_merge_missing_part(m, id, path);
    for (size_t i = path.count; i > missing.count; i--) {
        scn_node *nodes = scn_arena_alloc(&m->arena, 2 * sizeof *nodes);
        nodes[1] = *value;
        nodes[1].key = path.keys[i - 1];
        nodes[0] = scn_node_collection(SCN_MAP, &nodes[1], 1);
        value = nodes;
    }
    return scn_merge_write(m, cause, id, missing, value);
}

bool scn_merge_is_locked(const scn_merge *m, scn_str id) {
    return m->options->locked_by_another && m->options->locked_by_another(m->options->context, id);
}

static scn_str pair_key(scn_arena *arena, scn_str source, scn_str target) {
    return scn_str_format(arena, "%zu:%.*s%.*s", source.len, SCN_FMT(source), SCN_FMT(target));
}

void scn_merge_note_broken(scn_merge *m, scn_broken_link link) {
    scn_table_put(&m->broken, pair_key(&m->arena, link.source, link.target), m);
}

bool scn_merge_was_broken(scn_merge *m, scn_str source, scn_str target) {
    return m->broken.count && scn_table_get(&m->broken, pair_key(&m->scratch, source, target));
}

bool scn_merge_would_dangle(scn_merge *m, const scn_change *change, const scn_link *link) {
    if (scn_link_is_derived(link->kind) || scn_scene_find(m->scene, link->target) ||
        scn_table_get(&m->creating, link->target) ||
        scn_merge_was_broken(m, change->entity, link->target)) {
        return false;
    }
    for (size_t i = 0; change->refers && i < change->refers->count; i++) {
        if (scn_str_equal(change->refers->items[i].text, link->target)) {
            return true;
        }
    }
    return link->kind != SCN_LINK_LOOKALIKE;
}

void scn_merge_links_brought(scn_merge *m, const scn_change *change, scn_link_list *links) {
    if (change->kind == SCN_CREATE) {
        scn_links_of(m->scene, change->entity, change->to, &m->scratch, links);
        return;
    }
    scn_field field = scn_writer_read(&m->writer, change->entity, change->path);
    bool in_parts = change->patch && !change->to;
    size_t count = in_parts ? scn_patch_count(change->patch) : 1;
    for (size_t i = 0; i < count; i++) {
        const scn_node *value = in_parts ? scn_patch_brings(change->patch, i) : change->to;
        scn_links_in(m->scene, change->entity, scn_field_holding(field, value), change->path,
                     &m->scratch, links);
    }
}

bool scn_merge_is_unedited(scn_merge *m, scn_str id, const scn_node *seen) {
    scn_field root = scn_writer_read(&m->writer, id, (scn_path){0});
    scn_diff edits = {0};
    scn_diff_values(&edits, id, root, (scn_path){0}, seen);
    bool unedited = true;
    for (size_t i = 0; unedited && i < edits.changes.count; i++) {
        const scn_change *edit = &edits.changes.items[i];
        scn_field field = scn_field_find(root, edit->path);
        unedited = scn_relation_of(m->schema, edit->path, edit->to ? edit->to : edit->from) >
                       SCN_RELATION_PARENT ||
                   scn_field_compare(field, edit->from, edit->to) != SCN_DIFFERENT;
    }
    scn_diff_free(&edits);
    return unedited;
}

scn_str scn_merge_parent_of(scn_merge *m, const scn_entity *entity) {
    if (!entity) {
        return (scn_str){0};
    }
    scn_arena arena = {0};
    scn_str parent = scn_parent_of(m->scene, scn_entity_parse(entity, &arena), &arena);
    parent = scn_str_copy(&m->arena, parent);
    scn_arena_free(&arena);
    return parent;
}

scn_field scn_merge_root_before(scn_merge *m, scn_str id) {
    const scn_written *written = scn_table_get(&m->touched, id);
    const scn_entity *entity = written ? written->before : scn_scene_find(m->scene, id);
    return scn_field_root(m->schema, id, entity ? scn_entity_parse(entity, &m->scratch) : NULL);
}

scn_entry *scn_merge_entries_of(scn_merge *m, scn_str id) {
    for (size_t i = m->by_entity.count ? 0 : m->entries.count; i--;) {
        scn_entry *entry = &m->entries.items[i];
        entry->next = scn_table_put(&m->by_entity, entry->change.entity, entry);
    }
    return scn_table_get(&m->by_entity, id);
}
