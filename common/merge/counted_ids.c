#include "common/merge/counted_ids.h"

#include "common/base/number.h"
#include "common/merge/renumber.h"
#include "common/scene/dialect.h"
#include "common/scene/pair.h"

#include <inttypes.h>
#include <sodium.h>

// The low bits of a spare come from the id that it stands in for. They are scrambled, or else the
// numbers that an editor counts on from a spare would pass for the spares of the next ids.
#define MARK_LIMIT (UINT32_C(1) << 16)
#define SCRAMBLER UINT32_C(40503)

static uint32_t number_of(scn_str id) {
    uint64_t number = 0;
    scn_parse_u64(id, &number);
    return (uint32_t)number;
}

static uint32_t mark_for(scn_str id) {
    return (number_of(id) + 1) * SCRAMBLER % MARK_LIMIT;
}

static bool may_be_spare(scn_str id) {
    return scn_id_is_counted(id) && number_of(id) >= SCN_LEAST_SPARE &&
           number_of(id) < SCN_SPARE_LIMIT;
}

scn_str scn_spare_of(const scn_scene *scene, scn_str id, const scn_node *root, scn_arena *arena) {
    const uint32_t choices = (SCN_SPARE_LIMIT - SCN_LEAST_SPARE) / MARK_LIMIT;
    unsigned char hash[crypto_generichash_BYTES_MIN];
    scn_buf text = {0};
    scn_write_inline(&text, root);
    crypto_generichash(hash, sizeof hash, (unsigned char *)text.ptr, text.len, NULL, 0);
    scn_buf_free(&text);
    uint32_t first = (uint32_t)hash[0] << 8 | hash[1];
    for (uint32_t i = 0; i < choices; i++) {
        uint32_t number = SCN_LEAST_SPARE + (first + i) % choices * MARK_LIMIT + mark_for(id);
        scn_str spare = scn_str_format(arena, "%" PRIu32, number);
        if (!scn_scene_find(scene, spare)) {
            return spare;
        }
    }
    return scn_scene_new_id(scene, arena);
}

// An id and its spares, as the base and one side have them.
typedef struct namesakes {
    scn_pair_side base;
    scn_pair_side side;
} namesakes;

static scn_str key_for(uint32_t mark, scn_arena *arena) {
    return (scn_str){scn_arena_copy(arena, &mark, sizeof mark), sizeof mark};
}

// Adds to `groups`, by their mark, the spares that `scene` has and `other` lacks.
static void add_spares(scn_table *groups, const scn_scene *scene, const scn_scene *other,
                       bool is_base, scn_arena *arena) {
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next_unshared(scene, other, &cursor));) {
        scn_str id = scn_entity_id(entity);
        if (!may_be_spare(id) || scn_scene_find(other, id)) {
            continue;
        }
        scn_str key = key_for(number_of(id) % MARK_LIMIT, arena);
        namesakes *group = scn_table_get(groups, key);
        if (!group) {
            namesakes empty = {{.scene = is_base ? scene : other},
                               {.scene = is_base ? other : scene}};
            group = scn_arena_copy(arena, &empty, sizeof empty);
            scn_table_put(groups, key, group);
        }
        scn_entities *entities = is_base ? &group->base.entities : &group->side.entities;
        SCN_PUSH(*entities, entity);
    }
}

// They go first, so that where the entities are all alike, each keeps its id.
static void add_originals(const scn_table *groups, const scn_scene *scene, bool is_base) {
    size_t cursor = 0;
    for (const scn_entity *entity; groups->count && (entity = scn_scene_next(scene, &cursor));) {
        scn_str id = scn_entity_id(entity);
        uint32_t mark = mark_for(id);
        namesakes *group = scn_id_is_counted(id)
                               ? scn_table_get(groups, (scn_str){(char *)&mark, sizeof mark})
                               : NULL;
        if (group && number_of(id) % MARK_LIMIT != mark) {
            scn_entities *entities = is_base ? &group->base.entities : &group->side.entities;
            SCN_PUSH(*entities, entities->count ? entities->items[0] : entity);
            entities->items[0] = entity;
        }
    }
}

static void put_id(scn_table *ids, scn_str from, scn_str to, scn_arena *arena) {
    to = scn_str_copy(arena, to);
    scn_table_put(ids, scn_str_copy(arena, from), scn_arena_copy(arena, &to, sizeof to));
}

static scn_str id_under(const scn_table *ids, scn_str id) {
    const scn_str *other = scn_table_get(ids, id);
    return other ? *other : id;
}

// Fills `moved` with the id that `side` has for each entity of the base, where that is another.
static void follow(const scn_scene *base, const scn_scene *side, scn_table *moved,
                   scn_arena *arena) {
    scn_table groups = {0};
    add_spares(&groups, base, side, true, arena);
    add_spares(&groups, side, base, false, arena);
    add_originals(&groups, base, true);
    add_originals(&groups, side, false);
    for (size_t i = 0; i < groups.count; i++) {
        namesakes *group = groups.items[i].value;
        const scn_entity **pairs = scn_pair(&group->base, &group->side, false);
        for (size_t j = 0; j < group->base.entities.count; j++) {
            scn_str id = scn_entity_id(group->base.entities.items[j]);
            if (pairs[j] && !scn_str_equal(scn_entity_id(pairs[j]), id)) {
                put_id(moved, id, scn_entity_id(pairs[j]), arena);
            }
        }
        free((void *)pairs);
        free((void *)group->base.entities.items);
        free((void *)group->side.entities.items);
    }
    scn_table_free(&groups);
}

// How the ids of the base and of theirs become ours. Each table is as in renumber.h.
typedef struct translation {
    const scn_three_way *sides;
    scn_table in_ours; // from the base's id, where it differs
    scn_table in_theirs;
    scn_table theirs; // from their id
    scn_table used;   // the new ids of those in `theirs`
    scn_arena *arena;
} translation;

// Whether the entity under this id, on a side where `moved` have moved, is the base's under it.
static bool is_inherited(const translation *t, const scn_table *moved, scn_str id) {
    return scn_scene_find(t->sides->base, id) && !scn_table_get(moved, id);
}

static bool may_be_one(const translation *t, const scn_entity *ours, const scn_entity *theirs) {
    return scn_str_equal(scn_scene_name_of(t->sides->ours, ours, t->arena),
                         scn_scene_name_of(t->sides->theirs, theirs, t->arena));
}

static void translate(translation *t, scn_str theirs, scn_str ours) {
    put_id(&t->theirs, theirs, ours, t->arena);
    scn_table_put(&t->used, id_under(&t->theirs, theirs), t);
}

// Those that they inherited get the ids that we have for them.
static void translate_inherited(translation *t) {
    const scn_table *moved[] = {&t->in_theirs, &t->in_ours};
    for (size_t side = 0; side < SCN_COUNT(moved); side++) {
        for (size_t i = 0; i < moved[side]->count; i++) {
            scn_str id = moved[side]->items[i].key;
            translate(t, id_under(&t->in_theirs, id), id_under(&t->in_ours, id));
        }
    }
}

static void translate_new(translation *t, scn_spare_ids *given) {
    size_t cursor = 0;
    for (const scn_entity *entity;
         (entity = scn_scene_next_unshared(t->sides->theirs, t->sides->base, &cursor));) {
        scn_str id = scn_entity_id(entity);
        if (!scn_id_is_counted(id) || scn_table_get(&t->theirs, id) ||
            is_inherited(t, &t->in_theirs, id)) {
            continue;
        }
        const scn_entity *ours = scn_scene_find(t->sides->ours, id);
        bool taken = scn_table_get(&t->used, id) || (ours && !may_be_one(t, ours, entity));
        if (!taken) {
            continue;
        }
        // Our side may have merged this very entity before, from another of their branches.
        const scn_node *root = scn_entity_parse(entity, t->arena);
        scn_str spare = scn_spare_of(t->sides->theirs, id, root, t->arena);
        const scn_entity *holder = scn_scene_find(t->sides->ours, spare);
        if (holder && !may_be_one(t, holder, entity)) {
            spare = scn_spare_of(t->sides->ours, id, root, t->arena);
        }
        translate(t, id, spare);
        SCN_PUSH(*given, (scn_spare_id){scn_str_copy(t->arena, id), spare});
    }
}

static bool renumber(scn_scene **scene, const scn_table *ids, scn_error *error) {
    scn_scene *renumbered = ids->count ? scn_renumber_scene(*scene, ids, error) : *scene;
    if (renumbered && renumbered != *scene) {
        scn_scene_free(*scene);
        *scene = renumbered;
    }
    return renumbered != NULL;
}

bool scn_three_way_separate_ids(scn_three_way *sides, scn_spare_ids *given, scn_arena *arena,
                                scn_error *error) {
    if (!sides->base || scn_scene_repeated_ids(sides->base) ||
        scn_scene_repeated_ids(sides->ours) || scn_scene_repeated_ids(sides->theirs)) {
        return true;
    }
    translation t = {sides, .arena = arena};
    follow(sides->base, sides->ours, &t.in_ours, arena);
    follow(sides->base, sides->theirs, &t.in_theirs, arena);
    translate_inherited(&t);
    translate_new(&t, given);
    if (t.theirs.count) {
        scn_scenes_share_dialect((scn_scene *[]){sides->ours, sides->theirs, sides->base}, 3);
    }
    bool done =
        renumber(&sides->theirs, &t.theirs, error) && renumber(&sides->base, &t.in_ours, error);
    scn_table_free(&t.in_ours);
    scn_table_free(&t.in_theirs);
    scn_table_free(&t.theirs);
    scn_table_free(&t.used);
    return done;
}
