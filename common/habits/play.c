// Ctrl+S during Play saves the running copy of the scene. Physics moves every dynamic body a
// little, to numbers that nobody would type, and never moves a static one.
#include "common/base/number.h"
#include "common/habits/drift.h"
#include "common/habits/habits.h"

typedef struct census {
    size_t dynamic;
    size_t dynamic_moved;
    size_t simulated; // bodies that were moved to computed numbers
    size_t fallen;    // dynamic ones among those that are lower, or have turned too
    size_t static_moved;
} census;

typedef struct motion {
    bool moved;
    bool computed;
    bool lower; // in its second number, which for a position is the height
} motion;

static bool is_less(const scn_node *a, const scn_node *b) {
    double x;
    double y;
    return scn_parse_double(a->text, &x) && scn_parse_double(b->text, &y) && x < y;
}

static void add_motion(motion *found, scn_field base, scn_field saved, scn_path path) {
    scn_field was = scn_field_find(base, path);
    const scn_node *is = scn_field_find(saved, path).node;
    if (!path.count || !was.node || !is || was.node->count != is->count) {
        return;
    }
    for (size_t i = 0; i < is->count; i++) {
        if (scn_field_compare(was, &was.node->items[i], &is->items[i]) == SCN_DIFFERENT) {
            found->moved = true;
            found->lower |= i == 1 && is_less(&is->items[i], &was.node->items[i]);
            found->computed = found->computed || scn_number_is_computed(&is->items[i]);
        }
    }
}

static void count_body(census *bodies, scn_field base, scn_field saved) {
    const scn_habits *habits = &base.schema->habits;
    scn_str type = scn_node_text(scn_field_find(base, habits->body_type).node);
    if (!type.len ||
        !scn_str_equal(type, scn_node_text(scn_field_find(saved, habits->body_type).node))) {
        return;
    }
    motion found = {0};
    add_motion(&found, base, saved, habits->position);
    if (scn_str_equal(type, habits->static_body)) {
        bodies->static_moved += found.moved;
        return;
    }
    motion turn = {0};
    if (!scn_drift_find(base, saved).angles) {
        add_motion(&turn, base, saved, habits->angles);
    }
    bool dynamic = scn_str_equal(type, habits->dynamic_body);
    bodies->dynamic += dynamic;
    bodies->dynamic_moved += dynamic && (found.moved || turn.moved);
    bodies->simulated += found.computed || turn.computed;
    bodies->fallen += dynamic && found.computed && (found.lower || turn.computed);
}

static census count_bodies(const scn_scene *base, const scn_scene *save, bool untouched_too) {
    const scn_schema *schema = scn_scene_schema(base);
    scn_path type = schema->habits.body_type;
    census bodies = {0};
    scn_arena arena = {0};
    size_t cursor = 0;
    for (const scn_entity *saved;
         type.count && (saved = untouched_too ? scn_scene_next(save, &cursor)
                                              : scn_scene_next_unshared(save, base, &cursor));) {
        scn_str id = scn_entity_id(saved);
        const scn_entity *loaded =
            scn_str_contains(scn_entity_text(saved), type.keys[type.count - 1])
                ? scn_scene_find(base, id)
                : NULL;
        if (loaded) {
            scn_arena_reset(&arena);
            count_body(&bodies, scn_field_root(schema, id, scn_entity_parse(loaded, &arena)),
                       scn_field_root(schema, id, scn_entity_parse(saved, &arena)));
        }
    }
    scn_arena_free(&arena);
    return bodies;
}

static scn_play_signs signs_of(census bodies) {
    if (bodies.static_moved) {
        return SCN_PLAY_NO_SIGNS;
    }
    if (bodies.fallen >= 2 && bodies.fallen == bodies.dynamic) {
        return SCN_PLAY_CLEAR_SIGNS;
    }
    bool all_moved = bodies.dynamic_moved == bodies.dynamic;
    return bodies.simulated >= 2 || (all_moved && (bodies.simulated || bodies.dynamic >= 2))
               ? SCN_PLAY_SOME_SIGNS
               : SCN_PLAY_NO_SIGNS;
}

// Untouched bodies can only speak against Play, so most saves need not have them read.
scn_play_signs scn_habits_play_signs(const scn_scene *base, const scn_scene *save) {
    return signs_of(count_bodies(base, save, false)) == SCN_PLAY_NO_SIGNS
               ? SCN_PLAY_NO_SIGNS
               : signs_of(count_bodies(base, save, true));
}
