#include "common/habits/habits.h"

#include "common/habits/corrections.h"

// How many scripts of one class have one of its fields, and how many have it other than zero.
typedef struct field_count {
    size_t present;
    size_t set;
} field_count;

typedef struct field_use {
    field_count in_base;
    field_count in_save;
} field_use;

typedef struct remover {
    const scn_scene *base;
    const scn_scene *save;
    scn_saved_by by;
    scn_diff *put_back;
    scn_table uses; // by class and field; made when first needed
    scn_arena arena;
} remover;

static field_use *use_of(remover *r, const scn_script *script, scn_str name, scn_arena *scratch) {
    scn_str key = scn_str_format(scratch, "%.*s\n%.*s", SCN_FMT(script->class_key), SCN_FMT(name));
    field_use *use = scn_table_get(&r->uses, key);
    if (!use) {
        use = scn_arena_copy(&r->arena, &(field_use){0}, sizeof *use);
        scn_table_put(&r->uses, scn_str_copy(&r->arena, key), use);
    }
    return use;
}

static void count_uses(remover *r, const scn_scene *scene) {
    scn_arena scratch = {0};
    scn_scripts scripts = {0};
    scn_fields fields = {0};
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor));) {
        scn_arena_reset(&scratch);
        scripts.count = 0;
        scn_scripts_of(scn_field_root(scn_scene_schema(r->base), scn_entity_id(entity),
                                      scn_entity_parse(entity, &scratch)),
                       &scratch, &scripts);
        for (size_t i = 0; i < scripts.count; i++) {
            fields.count = 0;
            scn_field_parts(scripts.items[i].fields, &scratch, &fields);
            for (size_t k = 0; k < fields.count; k++) {
                field_use *use = use_of(r, &scripts.items[i], fields.items[k].key, &scratch);
                field_count *count = scene == r->base ? &use->in_base : &use->in_save;
                count->present++;
                count->set += !scn_script_field_is_zero(fields.items[k]);
            }
        }
    }
    free(fields.items);
    free(scripts.items);
    scn_arena_free(&scratch);
}

// Code that lags takes a field from every script of its class, or once it has caught up leaves it
// zero in all. Somebody who does that to the only one leaves the same file, so it takes two, unless
// the field is gone and this editor, which is known to drop fields, may have made the save.
static bool is_lost_everywhere(remover *r, const scn_script *script, const scn_field_pair *field,
                               scn_arena *scratch) {
    if (!r->uses.count) {
        count_uses(r, r->base);
        count_uses(r, r->save);
    }
    const field_use *use = use_of(r, script, field->before.key, scratch);
    if (field->after.node) {
        return use->in_save.set == 0 && use->in_base.set >= 2;
    }
    size_t enough = script->declared && r->by == SCN_SAVED_BY_UNKNOWN ? 1 : 2;
    return use->in_save.present == 0 && use->in_base.present >= enough;
}

static bool is_lost(void *context, scn_str id, const scn_script *script,
                    const scn_field_pair *field, bool likely) {
    remover *r = context;
    scn_arena scratch = {0};
    bool lost = likely || is_lost_everywhere(r, script, field, &scratch);
    if (lost && r->put_back) {
        scn_diff_values(r->put_back, id, field->before,
                        scn_path_join(&scratch, script->path, field->before.key),
                        field->after.node);
    }
    scn_arena_free(&scratch);
    return lost;
}

static bool splice_for(scn_field root, const scn_correction *correction, scn_arena *arena,
                       scn_splice *splice) {
    return scn_field_splice(scn_field_find(root, correction->path), correction->value, arena,
                            splice);
}

// `root` is a copy that nobody else has seen yet.
static void splice_nodes(const scn_splice *splice, scn_arena *arena) {
    scn_node *container = (scn_node *)splice->container;
    scn_node *items = scn_arena_alloc(arena, (container->count + 1) * sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < container->count; i++) {
        if (splice->kind == SCN_SPLICE_APPEND || i != splice->index) {
            items[count++] = container->items[i];
        } else if (splice->kind == SCN_SPLICE_REPLACE) {
            items[count] = *scn_node_copy(arena, splice->value);
            items[count++].key = container->items[i].key;
        }
    }
    if (splice->kind == SCN_SPLICE_APPEND) {
        items[count] = *scn_node_copy(arena, splice->value);
        items[count++].key = container->kind == SCN_MAP ? splice->key : (scn_str){0};
    }
    container->items = items;
    container->count = (uint32_t)count;
}

static const scn_node *corrected_node(scn_field saved, const scn_corrections *corrections,
                                      scn_arena *arena) {
    if (corrections->count) {
        saved.node = scn_node_copy(arena, saved.node);
    }
    for (size_t i = 0; i < corrections->count; i++) {
        scn_splice splice;
        if (splice_for(saved, &corrections->items[i], arena, &splice)) {
            splice_nodes(&splice, arena);
        }
    }
    return saved.node;
}

// A correction that cannot be made is left out, and that habit then counts as an edit.
static scn_entity *corrected_entity(const scn_scene *save, const scn_entity *entity,
                                    scn_field saved, const scn_corrections *corrections,
                                    scn_arena *arena) {
    scn_entity *result = scn_entity_retain(entity);
    for (size_t i = 0; i < corrections->count; i++) {
        scn_splice splice;
        const scn_node *parsed = NULL;
        scn_entity *next = splice_for(saved, &corrections->items[i], arena, &splice)
                               ? scn_entity_splice(save, result, &splice, arena, &parsed, NULL)
                               : NULL;
        if (next) {
            scn_entity_release(result);
            result = next;
            saved.node = parsed;
        }
    }
    return result;
}

static bool is_same_text(const scn_entity *a, const scn_entity *b) {
    return a == b || scn_str_equal(scn_entity_text(a), scn_entity_text(b));
}

static void correct_entity(remover *r, scn_correcting *correcting, const scn_entity *entity,
                           scn_scene *result, scn_arena *arena) {
    const scn_schema *schema = scn_scene_schema(r->base);
    scn_str id = scn_entity_id(entity);
    const scn_entity *loaded = scn_scene_find(r->base, id);
    if (loaded && is_same_text(loaded, entity)) {
        return;
    }
    scn_field base = scn_field_root(schema, id, loaded ? scn_entity_parse(loaded, arena) : NULL);
    scn_field saved = scn_field_root(schema, id, scn_entity_parse(entity, arena));
    scn_corrections corrections = {0};
    scn_corrections_find(correcting, id, base, saved, arena, &corrections);
    if (corrections.count) {
        // Most entities differ by habits alone, and sharing them spares every later comparison.
        bool untouched = loaded && !scn_str_is(id, SCN_SETTINGS_ID) &&
                         scn_node_equal(base.node, corrected_node(saved, &corrections, arena));
        scn_entity *corrected = untouched
                                    ? scn_entity_retain(loaded)
                                    : corrected_entity(result, entity, saved, &corrections, arena);
        scn_step step = scn_scene_put(result, corrected);
        scn_step_release(&step);
        scn_entity_release(corrected);
    }
    free(corrections.items);
}

// The editor, too, keeps the order when it saves, reopens and saves again between two syncs.
static bool shows_a_habit(const scn_scene *base, const scn_scene *save,
                          const scn_save_facts *facts) {
    const scn_schema *schema = scn_scene_schema(base);
    scn_correcting correcting = {.facts = facts};
    scn_corrections found = {0};
    scn_arena arena = {0};
    size_t cursor = 0;
    for (const scn_entity *entity = scn_scene_find(save, SCN_STR(SCN_SETTINGS_ID));
         entity && !found.count; entity = scn_scene_next_unshared(save, base, &cursor)) {
        scn_str id = scn_entity_id(entity);
        const scn_entity *loaded = scn_scene_find(base, id);
        if (loaded && !is_same_text(loaded, entity)) {
            scn_arena_reset(&arena);
            scn_corrections_find(
                &correcting, id, scn_field_root(schema, id, scn_entity_parse(loaded, &arena)),
                scn_field_root(schema, id, scn_entity_parse(entity, &arena)), &arena, &found);
        }
    }
    free(found.items);
    scn_arena_free(&arena);
    return found.count > 0;
}

scn_scene *scn_habits_remove(const scn_scene *base, const scn_scene *save,
                             const scn_save_facts *facts, scn_diff *put_back) {
    scn_save_facts known = *facts;
    if (known.by == SCN_SAVED_BY_TEXT && shows_a_habit(base, save, facts)) {
        known.by = SCN_SAVED_BY_UNKNOWN;
    }
    remover r = {.base = base, .save = save, .by = known.by, .put_back = put_back};
    scn_correcting correcting = {&known, {.former = facts->former_fields}, is_lost, &r};
    scn_scene *result = scn_scene_copy(save);
    scn_arena arena = {0};
    size_t cursor = 0;
    for (const scn_entity *entity = scn_scene_find(save, SCN_STR(SCN_SETTINGS_ID)); entity;
         entity = scn_scene_next_unshared(save, base, &cursor)) {
        scn_arena_reset(&arena);
        correct_entity(&r, &correcting, entity, result, &arena);
    }
    scn_arena_free(&arena);
    scn_former_index_free(&correcting.former);
    scn_table_free(&r.uses);
    scn_arena_free(&r.arena);
    return result;
}

const scn_node *scn_habits_remove_from(const scn_schema *schema, scn_str id, const scn_node *base,
                                       const scn_node *saved, const scn_save_facts *facts,
                                       scn_arena *arena) {
    scn_correcting correcting = {facts, {.former = facts->former_fields}, NULL, NULL};
    scn_field root = scn_field_root(schema, id, saved);
    scn_corrections corrections = {0};
    scn_corrections_find(&correcting, id, scn_field_root(schema, id, base), root, arena,
                         &corrections);
    const scn_node *result = corrected_node(root, &corrections, arena);
    free(corrections.items);
    scn_former_index_free(&correcting.former);
    return result;
}
