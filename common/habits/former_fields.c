// A removed value is a SCN_REMOVE, and one that was overwritten a SCN_SET: an editor that loaded it
// may have missed both its change and its removal. The oldest go first, and each that goes can cost
// a field that comes back. A field that the editor could not load is a SCN_ADD.
#include "common/habits/former_fields.h"

#include "common/habits/scripts.h"

enum {
    MOST_OTHERS = 20000,
    MOST_OVERWRITTEN = 256,
};

typedef struct entry {
    const scn_change *change;
    const struct entry *next;
} entry;

static const entry *entries_of(scn_former_index *index, scn_str id) {
    bool indexed = !index->former || index->by_entity.count;
    for (size_t i = 0; !indexed && i < index->former->changes.count; i++) {
        const scn_change *change = &index->former->changes.items[i];
        entry *added = scn_arena_alloc(&index->arena, sizeof *added);
        *added = (entry){change, scn_table_put(&index->by_entity, change->entity, added)};
    }
    return scn_table_get(&index->by_entity, id);
}

bool scn_former_index_was_unloaded(scn_former_index *index, scn_str id, scn_path path) {
    for (const entry *at = entries_of(index, id); at; at = at->next) {
        if (at->change->kind == SCN_ADD && scn_path_equal(at->change->path, path)) {
            return true;
        }
    }
    return false;
}

bool scn_former_index_has(scn_former_index *index, scn_str id, scn_path path, scn_field field) {
    for (const entry *at = entries_of(index, id); at; at = at->next) {
        if (at->change->from && scn_path_equal(at->change->path, path) &&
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

// Told of each script field of one version, and of what stands in its place in another.
typedef void visit_fn(void *context, scn_change place, scn_field field, scn_field other);

static void visit_entity(scn_str id, scn_field root, scn_field other_root, visit_fn *visit,
                         void *context, scn_arena *arena) {
    scn_scripts scripts = {0};
    scn_fields fields = {0};
    scn_scripts_of(root, arena, &scripts);
    for (size_t i = 0; i < scripts.count; i++) {
        fields.count = 0;
        scn_field_parts(scripts.items[i].fields, arena, &fields);
        for (size_t k = 0; k < fields.count; k++) {
            scn_path path = scn_path_join(arena, scripts.items[i].path, fields.items[k].key);
            visit(context, (scn_change){.entity = id, .path = path}, fields.items[k],
                  scn_field_find(other_root, path));
        }
    }
    free(fields.items);
    free(scripts.items);
}

// Only of the entities that both have, and that differ.
static void visit_fields(const scn_scene *scene, const scn_scene *other, visit_fn *visit,
                         void *context) {
    scn_arena arena = {0};
    size_t cursor = 0;
    bool declared = scn_scene_schema(scene)->habits.script_fields.count;
    for (const scn_entity *entity;
         declared && (entity = scn_scene_next_unshared(scene, other, &cursor));) {
        const scn_entity *twin = scn_scene_find(other, scn_entity_id(entity));
        if (twin && !scn_str_equal(scn_entity_text(entity), scn_entity_text(twin))) {
            scn_arena_reset(&arena);
            visit_entity(scn_entity_id(entity), root_of(scene, entity, &arena),
                         root_of(scene, twin, &arena), visit, context, &arena);
        }
    }
    scn_arena_free(&arena);
}

typedef struct adder {
    scn_former_index known;
    scn_diff added;
} adder;

static void add_replaced(void *context, scn_change place, scn_field field, scn_field next) {
    adder *a = context;
    if (scn_field_compare(field, field.node, next.node) != SCN_SAME &&
        !scn_former_index_has(&a->known, place.entity, place.path, field)) {
        place.kind = next.node ? SCN_SET : SCN_REMOVE;
        place.from = field.node;
        place.to = next.node;
        scn_diff_add(&a->added, &place);
    }
}

static void keep_newest(scn_diff *former) {
    size_t overwritten = 0;
    for (size_t i = 0; i < former->changes.count; i++) {
        overwritten += former->changes.items[i].kind == SCN_SET;
    }
    size_t others = former->changes.count - overwritten;
    if (overwritten <= MOST_OVERWRITTEN && others <= MOST_OTHERS) {
        return;
    }
    scn_diff kept = {0};
    for (size_t i = 0; i < former->changes.count; i++) {
        const scn_change *change = &former->changes.items[i];
        if (change->kind == SCN_SET ? overwritten-- <= MOST_OVERWRITTEN : others-- <= MOST_OTHERS) {
            scn_diff_add(&kept, change);
        }
    }
    scn_diff_free(former);
    *former = kept;
}

void scn_former_fields_add(scn_diff *former, const scn_scene *before, const scn_scene *after) {
    adder a = {.known = {.former = former}};
    visit_fields(before, after, add_replaced, &a);
    scn_former_index_free(&a.known);
    scn_diff_append(former, &a.added);
    scn_diff_free(&a.added);
    keep_newest(former);
}

static void add_unloaded(void *context, scn_change place, scn_field field, scn_field saved) {
    if (!saved.node || (scn_script_field_is_zero(saved) && !scn_script_field_is_zero(field))) {
        place.kind = SCN_ADD;
        place.to = field.node;
        scn_diff_add(context, &place);
    }
}

void scn_former_fields_add_unloaded(scn_diff *former, scn_str id, scn_field loaded,
                                    const scn_node *saved, scn_arena *scratch) {
    visit_entity(id, loaded, scn_field_holding(loaded, saved), add_unloaded, former, scratch);
}

void scn_former_fields_learn(scn_diff *former, const scn_scene *save, const scn_scene *cleaned) {
    scn_diff kept = {0};
    scn_arena arena = {0};
    for (size_t i = 0; i < former->changes.count; i++) {
        const scn_change *change = &former->changes.items[i];
        const scn_entity *entity = scn_scene_find(save, change->entity);
        if (!entity || !change->from) {
            continue;
        }
        scn_arena_reset(&arena);
        scn_field field = scn_field_find(root_of(save, entity, &arena), change->path);
        if (scn_field_compare(field, change->from, field.node) != SCN_DIFFERENT) {
            scn_diff_add(&kept, change);
        }
    }
    scn_arena_free(&arena);
    visit_fields(cleaned, save, add_unloaded, &kept);
    scn_diff_free(former);
    *former = kept;
    keep_newest(former);
}
