// Chooses how a value is divided. by_place.c merges by position or alignment, and by_key.c by key.
#include "common/merge/value/combine.h"

#include "common/dialect/values.h"
#include "common/merge/value/divide.h"

scn_field scn_item_field(scn_field list) {
    bool typed = list.type && list.type->kind == SCN_TYPE_LIST;
    return (scn_field){list.schema, .type = typed ? list.type->item : NULL, .key = list.key,
                       .depth = list.depth + 1};
}

static bool all_are(scn_sides versions, scn_node_kind kind) {
    for (size_t side = 0; side < SCN_SIDES; side++) {
        if (!versions.of[side] || versions.of[side]->kind != kind) {
            return false;
        }
    }
    return true;
}

static bool are_vectors(scn_field field, scn_sides versions) {
    for (size_t side = 0; side < SCN_SIDES; side++) {
        if (!scn_is_vector(scn_field_holding(field, versions.of[side])) ||
            versions.of[side]->count != versions.of[SCN_BASE]->count) {
            return false;
        }
    }
    return true;
}

static bool have_one_tag(scn_field field, scn_sides versions) {
    return scn_field_tags_agree(field, versions.of[SCN_BASE], versions.of[SCN_OURS]) &&
           scn_field_tags_agree(field, versions.of[SCN_BASE], versions.of[SCN_THEIRS]);
}

static bool is_grid(const scn_combining *c) {
    return c->coupling == SCN_COUPLING_GRID || c->coupling == SCN_COUPLING_ROWS;
}

// The ways to divide a sequence, best first and ending with NULL.
typedef struct plan {
    scn_divider *ways[4];
} plan;

static plan plan_for(const scn_combining *c, const scn_division *d) {
    size_t length = d->items[SCN_BASE].count;
    bool resized[] = {d->items[SCN_OURS].count != length, d->items[SCN_THEIRS].count != length};
    scn_node_kind kind = length ? d->items[SCN_BASE].items->kind : SCN_MAP;
    if (resized[SCN_OURS] || resized[SCN_THEIRS]) {
        // The sizes beside a list fit one side's length, and a grid's cells mean nothing apart from
        // its width.
        bool sized = is_grid(c) || c->coupling == SCN_COUPLING_SIZE;
        bool whole = (sized && resized[SCN_OURS] && resized[SCN_THEIRS]) ||
                     (is_grid(c) && kind == SCN_SCALAR);
        return whole ? (plan){0} : (plan){{scn_divide_by_key, scn_divide_by_alignment}};
    }
    bool has_cells = kind != SCN_MAP && !d->is_text;
    if (is_grid(c) || !scn_division_shifts(d, has_cells)) {
        return (plan){{scn_divide_by_key, scn_divide_by_position}};
    }
    // By position, the edit of one record or line would land on another.
    return (plan){
        {scn_divide_by_key, scn_divide_by_alignment, has_cells ? scn_divide_by_position : NULL}};
}

// The first way that has no clash, or else the first that can be used at all.
static const scn_node *combine_sequences(scn_combining *c, const scn_division *d,
                                         const scn_node *like) {
    plan ways = plan_for(c, d);
    const scn_node *best = NULL;
    size_t clashes = 0;
    for (scn_divider *const *way = ways.ways; *way && (!best || clashes); way++) {
        scn_combining attempt = {c->arena, c->winner, is_grid(c) ? c->coupling : SCN_COUPLING_NONE,
                                 0};
        scn_nodes items = {0};
        if (!(*way)(&attempt, d, &items) || (best && attempt.clashes) ||
            (*way != scn_divide_by_key &&
             scn_splits_a_move(&attempt, d, (scn_sequence){items.items, items.count}))) {
            free(items.items);
            continue;
        }
        const scn_node *value =
            scn_sequence_value(like, scn_nodes_move(&items, c->arena), c->arena);
        if (!scn_repeats_a_record(d->field, like, value)) {
            best = value;
            clashes = attempt.clashes;
        }
    }
    c->clashes += clashes;
    return best;
}

const scn_node *scn_combine(scn_combining *c, scn_field field, scn_sides versions) {
    scn_division d = {.field = field, .is_text = all_are(versions, SCN_SCALAR)};
    const scn_node *base = versions.of[SCN_BASE];
    bool divisible = d.is_text ? scn_str_contains(base->text, SCN_STR("\n"))
                               : (all_are(versions, SCN_LIST) || all_are(versions, SCN_MAP)) &&
                                     (is_grid(c) || !are_vectors(field, versions));
    for (size_t side = 0; divisible && side < SCN_SIDES; side++) {
        divisible = scn_sequence_of(versions.of[side], c->arena, &d.items[side]);
    }
    if (!divisible || !have_one_tag(field, versions)) {
        return NULL;
    }
    const scn_node *like = versions.of[SCN_OURS];
    return combine_sequences(c, &d, like->count || d.is_text ? like : versions.of[SCN_THEIRS]);
}

const scn_node *scn_combine_any(scn_combining *c, scn_field field, scn_sides versions) {
    const scn_node *base = versions.of[SCN_BASE];
    const scn_node *ours = versions.of[SCN_OURS];
    const scn_node *theirs = versions.of[SCN_THEIRS];
    scn_likeness their_edit = scn_field_compare(field, base, theirs);
    if (their_edit == SCN_SAME) {
        return ours;
    }
    scn_likeness our_edit = scn_field_compare(field, base, ours);
    if (our_edit == SCN_SAME || (our_edit == SCN_DRIFTED && their_edit == SCN_DIFFERENT)) {
        return theirs;
    }
    if (their_edit == SCN_DRIFTED || scn_field_compare(field, ours, theirs) != SCN_DIFFERENT) {
        return ours;
    }
    const scn_node *merged = NULL;
    if (all_are(versions, SCN_MAP)) {
        merged = have_one_tag(field, versions) ? scn_combine_record(c, field, versions) : NULL;
    } else if (base && ours && theirs) {
        merged = scn_combine(c, field, versions);
    }
    c->clashes += !merged;
    return merged ? merged : versions.of[c->winner];
}
