#include "common/habits/corrections.h"

#include "common/base/number.h"
#include "common/dialect/editor.h"
#include "common/habits/drift.h"

#include <math.h>

typedef struct finder {
    scn_correcting *save;
    scn_saved_by by;
    const scn_habits *habits;
    scn_str id;
    scn_field base;
    scn_field saved;
    scn_arena *arena;
    scn_corrections *found;
} finder;

static void correct(const finder *f, scn_path path, const scn_node *value) {
    SCN_PUSH(*f->found, (scn_correction){path, value});
}

static void restore(const finder *f, scn_path path) {
    correct(f, path, scn_field_find(f->base, path).node);
}

bool scn_habits_own(const scn_schema *schema, scn_str id, scn_path path, const scn_node *value) {
    if (!path.count || !scn_str_is(id, SCN_SETTINGS_ID)) {
        return false;
    }
    for (size_t i = 0; i < schema->habits.owned.count; i++) {
        if (scn_path_within(path, schema->habits.owned.items[i])) {
            return true;
        }
    }
    // Of a single value, the editor owns only what it writes: another was typed by somebody.
    const scn_node *owned = scn_node_get(schema->editor_owns, path.keys[0]);
    if (owned) {
        return owned->kind != SCN_SCALAR ||
               scn_field_compare((scn_field){.schema = schema}, owned, value) == SCN_SAME;
    }
    return (!schema->habits.owned.count && scn_is_viewport_key(path.keys[0])) ||
           (!schema->editor_owns && path.count == 1 && scn_str_is(path.keys[0], "Scene") &&
            scn_str_is(scn_node_text(value), "Untitled"));
}

static bool is_yes(scn_str flag) {
    static const char *const yes[] = {"true", "True", "TRUE", "yes", "Yes", "YES",
                                      "on",   "On",   "ON",   "y",   "Y",   NULL};
    return scn_str_among(flag, yes);
}

static bool is_same_float(const scn_node *a, const scn_node *b) {
    double x;
    double y;
    return scn_is_float(scn_node_text(a)) && scn_is_float(scn_node_text(b)) &&
           scn_parse_double(a->text, &x) && scn_parse_double(b->text, &y) && (float)x == (float)y;
}

// Whether the engine reads the same value from both.
static bool is_respelled(const scn_type *type, const scn_node *was, const scn_node *is) {
    switch (type && was && is ? type->kind : SCN_TYPE_ANY) {
    case SCN_TYPE_BOOL:
        return scn_is_flag(is->text) && is_yes(was->text) == is_yes(is->text);
    case SCN_TYPE_STRING:
        return scn_node_is_null(was) && scn_str_is(is->text, "null");
    case SCN_TYPE_FLOAT:
        return is_same_float(was, is);
    case SCN_TYPE_VECTOR:
        for (size_t i = 0; was->count == is->count && i < is->count; i++) {
            if (!is_same_float(&was->items[i], &is->items[i])) {
                return false;
            }
        }
        return is->count && was->count == is->count;
    default:
        return false;
    }
}

static bool is_blank(const scn_node *node) {
    return !node || scn_node_is_null(node) || (!node->count && !node->text.len);
}

// Only what the file left unsaid can be assumed, so an edit back to the default is never one.
static bool is_assumed(const finder *f, scn_path path, const scn_field_pair *pair) {
    size_t index = scn_paths_find(f->habits->assumed, path);
    if (index == f->habits->assumed.count || !is_blank(pair->before.node)) {
        return false;
    }
    return scn_field_compare(pair->after, &f->habits->assumed_values->items[index],
                             pair->after.node) == SCN_SAME;
}

// Somebody may well mean 16:9, but nobody means 1151:617.
static bool is_ratio_of_pixels(const scn_node *number) {
    enum {
        MOST_MEANT = 16
    };
    double ratio;
    if (!scn_number_is_computed(number) || !scn_parse_double(number->text, &ratio)) {
        return false;
    }
    for (int height = 1; height <= MOST_MEANT; height++) {
        if (fabs(remainder(ratio * height, 1)) < 1e-5) {
            return false;
        }
    }
    return true;
}

static bool is_window_shape(const finder *f, scn_path path, const scn_field_pair *pair) {
    if (!pair->before.node || !pair->after.node || !is_ratio_of_pixels(pair->after.node)) {
        return false;
    }
    scn_field component = f->saved;
    for (size_t i = 0; i + 1 < path.count; i++) {
        component = scn_field_child(component, path.keys[i]);
        if (component.node && scn_is_camera_key(component.key)) {
            return scn_follows_window(component.node, pair->after.key);
        }
    }
    return false;
}

static bool is_habit(const finder *f, scn_path path, const scn_field_pair *pair) {
    if (scn_habits_own(f->base.schema, f->id, path, pair->after.node)) {
        return true;
    }
    return is_assumed(f, path, pair) || is_window_shape(f, path, pair) ||
           (f->habits->respells && pair->before.type == pair->after.type &&
            is_respelled(pair->after.type, pair->before.node, pair->after.node));
}

static void correct_values(const finder *f, scn_path path, scn_field was, const scn_node *is) {
    scn_field_pairs pairs = {0};
    scn_field_pair_up(was, is, f->arena, &pairs);
    for (size_t i = 0; i < pairs.count; i++) {
        const scn_field_pair *pair = &pairs.items[i];
        const scn_node *before = pair->before.node;
        const scn_node *after = pair->after.node;
        if (before && after && scn_node_equal(before, after) && before->plain == after->plain) {
            continue;
        }
        scn_path below = scn_path_join(f->arena, path, pair->before.key);
        if (!is_habit(f, below, pair)) {
            correct_values(f, below, pair->before, after);
        } else if (scn_field_compare(pair->before, before, after) != SCN_SAME) {
            correct(f, below, before);
        }
    }
    free(pairs.items);
}

static void correct_asset_path(const finder *f, scn_path path) {
    const scn_node *was = scn_field_find(f->base, path).node;
    const scn_node *is = scn_field_find(f->saved, path).node;
    const scn_asset_folder *folder = f->save->facts->assets;
    if (!is || is->kind != SCN_SCALAR || (was && scn_str_equal(was->text, is->text))) {
        return;
    }
    // With no project, a new path may be just what the engine needs.
    if (!folder) {
        if (was && scn_asset_path_is_prefixed(is->text, was->text, f->habits->usual_folder)) {
            correct(f, path, was);
        }
        return;
    }
    scn_str relative = scn_asset_path_relative(is->text, was ? &was->text : NULL, folder, f->arena);
    if (was && scn_str_equal(relative, was->text)) {
        correct(f, path, was);
    } else if (!scn_str_equal(relative, is->text) &&
               (f->by != SCN_SAVED_BY_TEXT || (folder->holds && folder->holds(folder, relative)))) {
        scn_node node = scn_node_string(relative);
        correct(f, path, scn_arena_copy(f->arena, &node, sizeof node));
    }
}

static bool is_lost(const finder *f, const scn_script *script, const scn_field_pair *pair,
                    bool likely) {
    return f->save->is_lost ? f->save->is_lost(f->save->context, f->id, script, pair, likely)
                            : likely;
}

static bool is_script_habit(const finder *f, const scn_script *script, scn_path path,
                            const scn_field_pair *pair) {
    // The editor has no control that removes a script field, so a save that is known to be its own
    // lacks one only because the local class does.
    if (!pair->after.node) {
        return (script->declared && f->by == SCN_SAVED_BY_EDITOR) ||
               is_lost(f, script, pair, false);
    }
    bool by_editor = script->declared && f->by != SCN_SAVED_BY_TEXT;
    if (!pair->before.node) {
        return by_editor && scn_former_index_has(&f->save->former, f->id, path, pair->after);
    }
    if (by_editor && scn_script_field_is_zero(pair->after) &&
        !scn_script_field_is_zero(pair->before)) {
        return is_lost(f, script, pair,
                       scn_former_index_was_unloaded(&f->save->former, f->id, path));
    }
    return script->declared && scn_script_field_is_misread(pair->before, pair->after);
}

static void correct_script(const finder *f, const scn_script *loaded, const scn_script *saved) {
    const scn_node *was = loaded->fields.node;
    const scn_node *is = saved->fields.node;
    const scn_node *shape = is_blank(was) ? is : was;
    if (is_blank(shape)) {
        if (was && !is) {
            correct(f, loaded->path, was);
        }
        return;
    }
    scn_node none = scn_node_collection(shape->kind, NULL, 0);
    scn_field_pairs pairs = {0};
    scn_field_pair_up(scn_field_holding(loaded->fields, is_blank(was) ? &none : was),
                      is_blank(is) ? &none : is, f->arena, &pairs);
    size_t first = f->found->count;
    if (is_blank(is)) {
        correct(f, loaded->path, scn_arena_copy(f->arena, &none, sizeof none));
    }
    size_t habits = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        scn_path path = scn_path_join(f->arena, loaded->path, pairs.items[i].before.key);
        if (is_script_habit(f, loaded, path, &pairs.items[i])) {
            correct(f, path, pairs.items[i].before.node);
            habits++;
        }
    }
    if (habits == 0 || habits == pairs.count) {
        f->found->count = first;
    }
    if (habits && habits == pairs.count) {
        correct(f, loaded->path, was);
    }
    free(pairs.items);
}

static void correct_scripts(const finder *f) {
    scn_scripts loaded = {0};
    scn_scripts_of(f->base, f->arena, &loaded);
    for (size_t i = 0; i < loaded.count; i++) {
        scn_script saved;
        if (scn_script_in(&loaded.items[i], f->saved, f->arena, &saved)) {
            correct_script(f, &loaded.items[i], &saved);
        }
    }
    free(loaded.items);
}

static void correct_drift(const finder *f) {
    scn_drift drift = scn_drift_find(f->base, f->saved);
    if (drift.angles) {
        restore(f, f->habits->angles);
    }
    if (drift.scale) {
        restore(f, f->habits->scale);
    }
}

void scn_corrections_find(scn_correcting *save, scn_str id, scn_field base, scn_field saved,
                          scn_arena *arena, scn_corrections *found) {
    finder f = {save, save->facts->by, &base.schema->habits, id, base, saved, arena, found};
    if (base.node) {
        correct_values(&f, (scn_path){0}, base, saved.node);
    }
    if (scn_str_is(id, SCN_SETTINGS_ID)) {
        return;
    }
    for (size_t i = 0; i < f.habits->assets.count; i++) {
        correct_asset_path(&f, f.habits->assets.items[i]);
    }
    if (base.node) {
        correct_scripts(&f);
        correct_drift(&f);
    }
}
