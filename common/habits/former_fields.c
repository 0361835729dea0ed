// A removed value is a SCN_REMOVE, and one that was overwritten a SCN_SET: an editor that loaded it
// may have missed both its change and its removal. The oldest go first, and each that goes can cost
// a field that comes back.
#include "common/habits/former_fields.h"

#include "common/habits/scripts.h"

enum {
    MOST_REMOVED = 20000,
    MOST_OVERWRITTEN = 256,
};

typedef struct entry {
    const scn_change *change;
    const struct entry *next;
} entry;

bool scn_former_index_has(scn_former_index *index, scn_str id, scn_path path, scn_field field) {
    bool indexed = !index->former || index->by_entity.count;
    for (size_t i = 0; !indexed && i < index->former->changes.count; i++) {
        const scn_change *change = &index->former->changes.items[i];
        entry *added = scn_arena_alloc(&index->arena, sizeof *added);
        *added = (entry){change, scn_table_put(&index->by_entity, change->entity, added)};
    }
    for (const entry *at = scn_table_get(&index->by_entity, id); at; at = at->next) {
        if (scn_path_equal(at->change->path, path) &&
            scn_field_compare(field, at->change->from, field.node) != SCN_DIFFERENT) {
            return true;
        }
    }
    return false;
}

void scn_former_index_free(scn_former_index *index) {
    scn_table_free(&index->by_entity);
    scn_arena_free(&index->arena);
}

static scn_field root_of(const scn_scene *scene, const scn_entity *entity, scn_arena *arena) {
    return scn_field_root(scn_scene_schema(scene), scn_entity_id(entity),
                          scn_entity_parse(entity, arena));
}

static void add_script(scn_diff *added, scn_former_index *known, scn_str id,
                       const scn_script *script, scn_field later, scn_arena *arena) {
    scn_fields fields = {0};
    scn_field_parts(script->fields, arena, &fields);
    for (size_t i = 0; i < fields.count; i++) {
        scn_field field = fields.items[i];
        scn_path path = scn_path_join(arena, script->path, field.key);
        const scn_node *next = scn_field_find(later, path).node;
        if (scn_field_compare(field, field.node, next) != SCN_SAME &&
            !scn_former_index_has(known, id, path, field)) {
            scn_diff_add(added, &(scn_change){next ? SCN_SET : SCN_REMOVE, id, path,
                                              .from = field.node, .to = next});
        }
    }
    free(fields.items);
}

static void append_newest(scn_diff *former, const scn_diff *added) {
    scn_diff_append(former, added);
    size_t removed = 0;
    for (size_t i = 0; i < former->changes.count; i++) {
        removed += former->changes.items[i].kind == SCN_REMOVE;
    }
    size_t overwritten = former->changes.count - removed;
    if (removed <= MOST_REMOVED && overwritten <= MOST_OVERWRITTEN) {
        return;
    }
    scn_diff kept = {0};
    for (size_t i = 0; i < former->changes.count; i++) {
        const scn_change *change = &former->changes.items[i];
        if (change->kind == SCN_REMOVE ? removed-- <= MOST_REMOVED
                                       : overwritten-- <= MOST_OVERWRITTEN) {
            scn_diff_add(&kept, change);
        }
    }
    scn_diff_free(former);
    *former = kept;
}

void scn_former_fields_add(scn_diff *former, const scn_scene *before, const scn_scene *after) {
    if (!scn_scene_schema(before)->habits.script_fields.count) {
        return;
    }
    scn_former_index known = {.former = former};
    scn_diff added = {0};
    scn_scripts scripts = {0};
    scn_arena arena = {0};
    size_t cursor = 0;
    for (const scn_entity *old; (old = scn_scene_next(before, &cursor));) {
        const scn_entity *new = scn_scene_find(after, scn_entity_id(old));
        if (!new || new == old || scn_str_equal(scn_entity_text(old), scn_entity_text(new))) {
            continue;
        }
        scn_arena_reset(&arena);
        scripts.count = 0;
        scn_scripts_of(root_of(before, old, &arena), &arena, &scripts);
        for (size_t i = 0; i < scripts.count; i++) {
            add_script(&added, &known, scn_entity_id(old), &scripts.items[i],
                       root_of(before, new, &arena), &arena);
        }
    }
    scn_former_index_free(&known);
    append_newest(former, &added);
    scn_diff_free(&added);
    free(scripts.items);
    scn_arena_free(&arena);
}

void scn_former_fields_prune(scn_diff *former, const scn_scene *save) {
    scn_diff kept = {0};
    scn_arena arena = {0};
    for (size_t i = 0; i < former->changes.count; i++) {
        const scn_change *change = &former->changes.items[i];
        const scn_entity *entity = scn_scene_find(save, change->entity);
        if (!entity) {
            continue;
        }
        scn_arena_reset(&arena);
        scn_field field = scn_field_find(root_of(save, entity, &arena), change->path);
        if (scn_field_compare(field, change->from, field.node) != SCN_DIFFERENT) {
            scn_diff_add(&kept, change);
        }
    }
    scn_arena_free(&arena);
    scn_diff_free(former);
    *former = kept;
}
