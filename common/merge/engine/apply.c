// Runs the phases of a merge (merge.h), and holds the result against the schema.
#include "common/dialect/shape.h"
#include "common/merge/engine/merge.h"
#include "common/merge/learn.h"
#include "common/merge/spares.h"
#include "common/merge/unknown.h"
#include "common/schema/validate.h"

#include <assert.h>

// Holding one reparent back can close another cycle. After this many passes all are held.
enum {
    MOST_PASSES = 8
};

static bool is_among(const scn_violation *violation, const scn_violations *known) {
    for (size_t i = 0; i < known->count; i++) {
        if (scn_str_equal(known->items[i].message, violation->message)) {
            return true;
        }
    }
    return false;
}

static void refuse(scn_merge *m, scn_str id, const scn_written *written, scn_str message) {
    scn_str name = scn_str_is(id, SCN_SETTINGS_ID)
                       ? SCN_STR("the settings")
                       : scn_scene_name_of(m->scene, scn_scene_find(m->scene, id), &m->scratch);
    scn_fail(m->error, SCN_SCHEMA, "%.*s (%.*s) would not load under the %.*s schema: %.*s",
             SCN_FMT(name), SCN_FMT(id), SCN_FMT(m->schema->name), SCN_FMT(message));
    scn_merge_fail(m, written->first);
}

// Faults that the entity already had, or had when it was deleted, block nothing.
static void validate(scn_merge *m, scn_str id, const scn_written *written) {
    const scn_node *root = scn_writer_read(&m->writer, id, (scn_path){0}).node;
    if (!root) {
        return;
    }
    scn_violations now = {0};
    scn_violations before = {0};
    scn_arena_reset(&m->scratch);
    scn_validate(m->schema, id, root, &m->scratch, &now);
    const scn_entity *old = written->revived ? written->revived : written->before;
    if (now.count && old) {
        scn_validate(m->schema, id, scn_entity_parse(old, &m->scratch), &m->scratch, &before);
    }
    for (size_t i = 0; !m->failed && i < now.count; i++) {
        if (!is_among(&now.items[i], &before)) {
            refuse(m, id, written, now.items[i].message);
        }
    }
    free(now.items);
    free(before.items);
}

// Most changes put one value in place of another that is no id, and tell a reader nothing new.
static bool changes_shape(const scn_scene *scene, const scn_change *effect) {
    if (effect->kind == SCN_PATCH) {
        return false;
    }
    if (effect->kind != SCN_SET || scn_is_id_key(effect->path.keys[effect->path.count - 1])) {
        return true;
    }
    return effect->path.count <= scn_scene_id_path(scene).count &&
           (effect->from->kind == SCN_MAP || effect->to->kind == SCN_MAP);
}

static void check_round_trip(scn_merge *m) {
    const scn_diff *effects = &m->writer.outcome->effects;
    bool reshaped = false;
    for (size_t i = 0; !reshaped && i < effects->changes.count; i++) {
        reshaped = changes_shape(m->scene, &effects->changes.items[i]);
    }
    if (reshaped && !m->failed && !scn_scene_round_trips(m->scene, m->error)) {
        scn_merge_fail(m, NULL);
    }
}

static void forget_pass(scn_merge *m) {
    for (size_t i = 0; i < m->child_lists.count; i++) {
        scn_child_list *list = m->child_lists.items[i].value;
        scn_table_free(&list->involved);
        free((void *)list->changes.items);
    }
    scn_table_free(&m->child_lists);
    scn_table_free(&m->touched);
    m->holds.count = 0;
}

// Whether this pass has shown that some change must wait, which it has let through.
static bool must_run_again(scn_merge *m, int pass) {
    bool cycles = !m->failed && scn_merge_cycles(m, pass >= MOST_PASSES);
    bool twins = !m->failed && scn_merge_twins(m);
    return !m->failed && (scn_merge_together(m) || cycles || twins);
}

static void run(scn_merge *m) {
    scn_merge_prepare(m);
    scn_merge_check_givens(m);
    for (int pass = 1;; pass++) {
        scn_merge_creates(m);
        scn_merge_edits(m);
        if (!must_run_again(m, pass)) {
            break;
        }
        scn_writer_retract(&m->writer);
        forget_pass(m);
    }
    scn_merge_restore_givens(m);
    scn_merge_orders(m);
    scn_merge_deletes(m);
    scn_merge_relist(m);
    scn_merge_audit(m);
    bool demands = m->schema->components.field_count || m->schema->settings.field_count ||
                   m->schema->id_type.kind;
    for (size_t i = 0; demands && !m->failed && i < m->touched.count; i++) {
        validate(m, m->touched.items[i].key, m->touched.items[i].value);
    }
    check_round_trip(m);
}

bool scn_apply(scn_scene *scene, const scn_diff *diff, const scn_apply_options *options,
               scn_outcome *outcome, scn_error *error) {
    static const scn_apply_options ordinary = {0};
    *outcome = (scn_outcome){0};
    if (!scn_unknown_refuse(diff, scene, options, error)) {
        return false;
    }
    scn_schema *schema_before = scn_learn_from_diff(scene, diff, options);
    scn_diff renumbered = {0};
    if (scn_spares_use(diff, scene, options, &renumbered)) {
        diff = &renumbered;
    }
    scn_merge m = {.scene = scene,
                   .schema = scn_scene_schema(scene),
                   .diff = diff,
                   .options = options ? options : &ordinary,
                   .error = error,
                   .writer = {.scene = scene, .outcome = outcome, .narrows = true}};
    run(&m);
    if (m.failed) {
        scn_writer_retract(&m.writer);
    } else {
        scn_merge_report(&m);
    }
    scn_learn_settle(scene, schema_before, outcome);
    assert(outcome->steps.count == outcome->effects.changes.count);
    assert(!m.failed || (outcome->steps.count == 0 && outcome->conflicts.count == 0));
    // With these, the effects can be applied again elsewhere, as they are after a restore.
    for (size_t i = 0; outcome->effects.changes.count && i < diff->broken.count; i++) {
        scn_diff_add_broken(&outcome->effects, diff->broken.items[i].source,
                            diff->broken.items[i].target);
    }
    forget_pass(&m);
    free(m.holds.items);
    free(m.entries.items);
    scn_table_free(&m.broken);
    scn_table_free(&m.creating);
    scn_table_free(&m.by_entity);
    scn_census_free(&m.census);
    scn_table_free(&m.recalled);
    scn_diff_free(&m.rewritten);
    scn_diff_free(&renumbered);
    scn_writer_free(&m.writer);
    scn_arena_free(&m.scratch);
    scn_arena_free(&m.arena);
    return !m.failed;
}
