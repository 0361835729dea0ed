// A gizmo turns a transform into a matrix and back on every frame, and the inspector does the same
// with degrees. That leaves noise in the last digits, and may name the same turn by other angles.
//
// A designer's small change must not pass for that. So a change is drift only if it is within the
// schema's limit, the entity is turned (or the matrix would be exact), and the new number is no
// short decimal. A scale going from 2 to 2.00003409 is drift; going to 2.0001, it is an edit.
#include "common/habits/drift.h"

#include "common/base/number.h"

#include <float.h>
#include <math.h>

#define PI 3.14159265358979323846
#define DEGREES (180 / PI)

enum {
    AXES = 3,
    FLOAT_DIGITS = 9,
};

typedef struct vector {
    const scn_node *nodes;
    double at[AXES];
} vector;

typedef struct transform {
    vector position;
    vector angles;
    vector scale;
} transform;

// What cannot be read has no nodes.
static vector vector_at(scn_field root, scn_path path) {
    const scn_node *node = path.count ? scn_field_find(root, path).node : NULL;
    if (!node || node->kind != SCN_LIST || node->count != AXES) {
        return (vector){0};
    }
    vector read = {.nodes = node->items};
    for (size_t i = 0; i < AXES; i++) {
        if (!scn_parse_double(scn_node_text(&node->items[i]), &read.at[i]) ||
            !(fabs(read.at[i]) <= FLT_MAX)) {
            return (vector){0};
        }
        read.at[i] = (float)read.at[i];
    }
    return read;
}

static transform transform_of(scn_field root) {
    const scn_habits *habits = &root.schema->habits;
    return (transform){vector_at(root, habits->position), vector_at(root, habits->angles),
                       vector_at(root, habits->scale)};
}

static size_t count_changed(const vector *a, const vector *b) {
    size_t changed = 0;
    for (size_t i = 0; i < AXES; i++) {
        changed += a->at[i] != b->at[i];
    }
    return changed;
}

// The nearest number that has so many significant digits.
static double rounded(double number, int digits) {
    if (number == 0) {
        return 0;
    }
    double unit = pow(10, floor(log10(fabs(number))) + 1 - digits);
    return round(number / unit) * unit;
}

static bool is_short(double number, int digits) {
    double nearest = rounded(number, digits);
    return fabs(nearest) <= FLT_MAX && (float)nearest == (float)number;
}

static bool is_spelled_in_full(const scn_node *node, double number) {
    scn_buf full = {0};
    scn_buf_add_double(&full, (float)number, FLOAT_DIGITS);
    bool same = scn_str_equal(scn_buf_str(&full), node->text);
    scn_buf_free(&full);
    return same;
}

bool scn_number_is_computed(const scn_node *number) {
    double value;
    return scn_parse_double(scn_node_text(number), &value) && fabs(value) <= FLT_MAX &&
           is_spelled_in_full(number, value) && !is_short(value, FLT_DIG);
}

static bool within_rounding(double a, double b) {
    return fabs(a - b) <= 2 * FLT_EPSILON * fabs(a);
}

// Angles are typed in degrees.
static bool is_typed_angle(double was, double is, int digits) {
    return !within_rounding(was, is) &&
           (is_short(is, digits) ||
            fabs(rounded(is * DEGREES, digits - 1) / DEGREES - is) <= FLT_EPSILON * fabs(is));
}

// The editor names a turn by angles within half a circle, and the middle one within a quarter.
static bool is_renamed_turn(const vector *was, const vector *is, double limit) {
    bool flipped = fabs(remainder(was->at[1], 2 * PI)) > PI / 2 && fabs(is->at[1]) <= PI / 2;
    bool renamed = false;
    for (size_t i = 0; i < AXES; i++) {
        double expected = !flipped ? was->at[i] : i == 1 ? PI - was->at[i] : PI + was->at[i];
        if (fabs(is->at[i]) > PI + limit || fabs(remainder(is->at[i] - expected, 2 * PI)) > limit) {
            return false;
        }
        renamed = renamed || (fabs(is->at[i] - was->at[i]) > limit &&
                              is_spelled_in_full(&is->nodes[i], is->at[i]));
    }
    return renamed;
}

// It takes one computed number to make the change drift: the others may be short by chance.
static bool has_drifted(const vector *was, const vector *is, bool angles, double limit,
                        int digits) {
    bool computed = false;
    for (size_t i = 0; i < AXES; i++) {
        double from = was->at[i];
        double to = is->at[i];
        if (from == to) {
            continue;
        }
        if (fabs(from - to) > (angles ? limit : limit * fabs(from)) ||
            !is_spelled_in_full(&is->nodes[i], to)) {
            return false;
        }
        computed = computed || !(angles ? is_typed_angle(from, to, digits) : is_short(to, digits));
    }
    return computed;
}

scn_drift scn_drift_find(scn_field base, scn_field saved) {
    double limit = base.schema->habits.drift;
    transform was = transform_of(base);
    transform is = transform_of(saved);
    const vector zero = {0};
    if (!was.angles.nodes || !is.angles.nodes) {
        return (scn_drift){0};
    }
    // One number that changed alone is the likelier to have been typed.
    size_t changed = count_changed(&was.position, &is.position) +
                     count_changed(&was.angles, &is.angles) + count_changed(&was.scale, &is.scale);
    int digits = changed == 1 ? FLT_DIG : FLT_DIG - 1;
    bool was_turned = count_changed(&was.angles, &zero);
    bool is_turned = count_changed(&is.angles, &zero);
    return (scn_drift){.angles = was_turned &&
                                 (is_renamed_turn(&was.angles, &is.angles, limit) ||
                                  has_drifted(&was.angles, &is.angles, true, limit, digits)),
                       .scale = (was_turned || is_turned) && was.scale.nodes && is.scale.nodes &&
                                has_drifted(&was.scale, &is.scale, false, limit, digits)};
}
