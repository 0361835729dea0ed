#include "client/saves/judge.h"

#include "client/saves/evidence.h"
#include "common/check/check.h"
#include "common/schema/validate.h"

// One save leaves at most so many facts, so that a large one does not push out all others.
#define MOST_FACTS_OF_A_SAVE (SCN_MAX_FACTS / 8)

typedef struct trial {
    const scn_versions *versions;
    const scn_save *save;
    scn_verdict *verdict;
    scn_lineage lineage;
    scn_losses losses;
    scn_evidence *evidence; // NULL when the base is given
} trial;

// Whether the entities that both have stand in another order.
static bool is_reordered(const scn_scene *before, const scn_scene *save) {
    size_t in_before = 0;
    size_t in_save = 0;
    for (;;) {
        const scn_entity *old = scn_scene_next(before, &in_before);
        const scn_entity *now = scn_scene_next(save, &in_save);
        while (old && old != now && !scn_scene_find(save, scn_entity_id(old))) {
            old = scn_scene_next(before, &in_before);
        }
        while (now && now != old && !scn_scene_find(before, scn_entity_id(now))) {
            now = scn_scene_next(save, &in_save);
        }
        if (!old || !now) {
            return false;
        }
        if (old != now && !scn_str_equal(scn_entity_id(old), scn_entity_id(now))) {
            return true;
        }
    }
}

static bool is_owned(const trial *t, const scn_change *change) {
    return scn_habits_own(scn_scene_schema(t->verdict->base_scene), change->entity, change->path,
                          change->to);
}

static bool is_dropped(trial *t, const scn_scene *from, const scn_change *change) {
    return change->kind == SCN_REMOVE &&
           scn_losses_include(&t->losses, scn_scene_find(from, change->entity), change->path);
}

// Take-backs are what a stale save looks like, so they count as edits only when the save shows two
// of our changes for each. Changes older than all of them say nothing about what the editor loaded.
static bool may_take_back(const trial *t, const scn_precedent *precedents, size_t count) {
    size_t take_backs = 0;
    size_t since = t->verdict->base;
    for (size_t i = 0; i < count; i++) {
        if (precedents[i].takes_back && !precedents[i].repeats) {
            take_backs++;
            since = precedents[i].written < since ? precedents[i].written : since;
        }
    }
    scn_support support = scn_evidence_support(t->evidence, since);
    return support.shown >= 2 * take_backs && support.not_deletions > 0;
}

static void choose_edits(trial *t, const scn_diff *all) {
    scn_precedent *precedents = scn_alloc((all->changes.count + 1) * sizeof *precedents);
    for (size_t i = 0; i < all->changes.count; i++) {
        const scn_change *change = &all->changes.items[i];
        if (is_owned(t, change) || is_dropped(t, t->verdict->base_scene, change)) {
            precedents[i].repeats = true;
        } else if (t->evidence) {
            precedents[i] = scn_evidence_precedent(t->evidence, change);
        }
    }
    bool take_back = !t->evidence || may_take_back(t, precedents, all->changes.count);
    for (size_t i = 0; i < all->changes.count; i++) {
        scn_precedent precedent = precedents[i];
        if (precedent.repeats || (precedent.takes_back && !take_back)) {
            continue;
        }
        scn_diff_add(&t->verdict->edits, &all->changes.items[i]);
        if (precedent.takes_back ||
            (precedent.written && !scn_evidence_support(t->evidence, precedent.written).telling)) {
            scn_diff_add(&t->verdict->replaced, &all->changes.items[i]);
        }
    }
    for (size_t i = 0; i < all->broken.count; i++) {
        scn_diff_add_broken(&t->verdict->edits, all->broken.items[i].source,
                            all->broken.items[i].target);
    }
    free(precedents);
}

// One entity's changes stand together in a diff of two scenes. `first` is the first of them.
static bool overlaps(const scn_diff *edits, const scn_change *first, const scn_change *change) {
    const scn_change *end = edits->changes.items + edits->changes.count;
    for (const scn_change *edit = first; edit < end && scn_str_equal(edit->entity, change->entity);
         edit++) {
        if (scn_changes_overlap(edit, change)) {
            return true;
        }
    }
    return false;
}

static void find_omitted(trial *t, const scn_diff *from_latest, const scn_diff *put_back) {
    scn_verdict *verdict = t->verdict;
    scn_table edited = {0};
    for (size_t i = verdict->edits.changes.count; i--;) {
        scn_table_put(&edited, verdict->edits.changes.items[i].entity,
                      &verdict->edits.changes.items[i]);
    }
    scn_diff dropped = {0};
    for (size_t i = 0; i < from_latest->changes.count; i++) {
        const scn_change *change = &from_latest->changes.items[i];
        const scn_change *first = scn_table_get(&edited, change->entity);
        if (!is_owned(t, change) && !(first && overlaps(&verdict->edits, first, change))) {
            scn_diff_add(is_dropped(t, t->versions->latest, change) ? &dropped : &verdict->omitted,
                         change);
        }
    }
    scn_diff_append(&dropped, put_back);
    verdict->dropped = dropped.changes.count;
    scn_diff_append(&verdict->omitted, &dropped);
    scn_diff_free(&dropped);
    scn_table_free(&edited);
}

// A violation that the base did not have, with its texts in `arena`; zero when there is none.
static scn_violation new_violation(const trial *t, scn_str id, scn_arena *arena) {
    const scn_scene *scenes[] = {t->verdict->scene, t->verdict->base_scene};
    scn_violations found[2] = {{0}};
    for (size_t i = 0; i < 2 && (i == 0 || found[0].count); i++) {
        const scn_entity *entity = scn_scene_find(scenes[i], id);
        if (entity) {
            scn_validate(scn_scene_schema(t->verdict->base_scene), id,
                         scn_entity_parse(entity, arena), arena, &found[i]);
        }
    }
    scn_violation added = {0};
    for (size_t i = 0; i < found[0].count && !added.message.len; i++) {
        added = found[0].items[i];
        for (size_t k = 0; k < found[1].count; k++) {
            if (scn_str_equal(found[1].items[k].message, found[0].items[i].message)) {
                added = (scn_violation){0};
            }
        }
    }
    free(found[0].items);
    free(found[1].items);
    return added;
}

static bool refuse(const scn_save *save, scn_str id, scn_violation violation, scn_error *error) {
    scn_report report = {0};
    scn_check(save->scene, NULL, &report);
    scn_fault fault = {.entity = id, .path = violation.path, .message = violation.message};
    for (size_t i = report.faults.count; i--;) {
        if (scn_str_equal(report.faults.items[i].entity, id) &&
            scn_str_equal(report.faults.items[i].path, violation.path)) {
            fault = report.faults.items[i];
        }
    }
    scn_fail(error, SCN_SCHEMA, "%s:%zu: %.*s (%.*s) would not load: %.*s", save->file, fault.line,
             SCN_FMT(fault.name), SCN_FMT(id), SCN_FMT(violation.message));
    scn_report_free(&report);
    return false;
}

static bool fits_schema(const trial *t, const scn_diff *all, scn_error *error) {
    scn_arena arena = {0};
    bool fits = true;
    for (size_t i = 0; fits && i < all->changes.count; i++) {
        scn_str id = all->changes.items[i].entity;
        if (i > 0 && scn_str_equal(id, all->changes.items[i - 1].entity)) {
            continue;
        }
        scn_arena_reset(&arena);
        scn_violation violation = new_violation(t, id, &arena);
        fits = !violation.message.len || refuse(t->save, id, violation, error);
    }
    scn_arena_free(&arena);
    return fits;
}

// The fact that a place holds `value`. Of an entity or a component, it is only that it is there.
static void state_fact(scn_buf *fact, const scn_change *change, const scn_node *value) {
    fact->len = 0;
    scn_buf_format(fact, "%.*s ", SCN_FMT(change->entity));
    scn_path_write(fact, change->path);
    scn_buf_add_text(fact, value ? " = " : " is gone");
    if (value && value->kind != SCN_MAP) {
        scn_write_inline(fact, value);
    }
}

static bool is_only_own(const scn_versions *versions, const scn_diff *edits) {
    scn_buf fact = {0};
    bool own = true;
    for (size_t i = 0; own && i < edits->changes.count; i++) {
        state_fact(&fact, &edits->changes.items[i], edits->changes.items[i].from);
        own = scn_versions_know(versions, SCN_FACT_OWN_EDIT, scn_buf_str(&fact));
    }
    scn_buf_free(&fact);
    return own;
}

static void claim(scn_versions *versions, const scn_diff *edits) {
    scn_buf fact = {0};
    for (size_t i = 0; i < edits->changes.count && i < MOST_FACTS_OF_A_SAVE; i++) {
        state_fact(&fact, &edits->changes.items[i], edits->changes.items[i].to);
        scn_versions_learn(versions, SCN_FACT_OWN_EDIT, scn_buf_str(&fact));
    }
    scn_buf_free(&fact);
}

static bool is_from_scene_editor(const trial *t, size_t version) {
    return t->lineage.directions[version] == SCN_DIRECTION_REVERSED ||
           t->versions->list.items[version].origin == SCN_ORIGIN_REORDERED;
}

static void weigh(trial *t) {
    const scn_save *save = t->save;
    size_t latest = t->versions->list.count - 1;
    size_t oldest = save->fresh && save->unwritten < latest ? latest - save->unwritten : 0;
    t->losses.reordered = t->lineage.directions ? is_from_scene_editor(t, t->lineage.first)
                                                : is_reordered(t->versions->latest, save->scene);
    t->evidence = scn_evidence_gather(t->versions, save->scene, oldest, save->paired, &t->losses);
    if (t->lineage.directions && scn_evidence_contradicts(t->evidence, &t->lineage)) {
        scn_lineage_free(&t->lineage);
        t->lineage = (scn_lineage){0};
    }
    t->verdict->base = scn_evidence_choose_base(t->evidence, &t->lineage);
}

static void find_base(trial *t, bool use_order) {
    const scn_versions *versions = t->versions;
    const scn_save *save = t->save;
    scn_verdict *verdict = t->verdict;
    t->lineage.ordering = versions->ordering;
    if (save->whole) {
        verdict->base = versions->list.count - 1;
    } else if (save->base) {
        verdict->base_scene = scn_scene_copy(save->base);
        t->losses.reordered = is_reordered(save->base, save->scene);
    } else {
        if (use_order && !save->fresh && !save->paired) {
            t->lineage = scn_lineage_of(versions, save->scene);
        }
        weigh(t);
    }
    verdict->base_number = versions->list.items[verdict->base].number;
    verdict->lineage = t->lineage.kind;
    verdict->ordering = t->lineage.ordering;
    if (!verdict->base_scene) {
        verdict->base_scene = scn_versions_scene(versions, verdict->base);
    }
}

// Hazel reverses the running game once more, so that has the order that was loaded: that of a
// version, or of a save reversed. A save's own order is also that of every ordinary save after it,
// and is the running game's only if the editor reopened that save, so there it takes clear signs.
static bool is_running_game(const trial *t) {
    const scn_verdict *verdict = t->verdict;
    if (t->save->fresh || t->save->whole) {
        return false;
    }
    scn_play_signs needed = SCN_PLAY_SOME_SIGNS;
    if (t->lineage.directions && t->lineage.directions[verdict->base] != SCN_DIRECTION_UNSEEN) {
        scn_origin base = t->versions->list.items[verdict->base].origin;
        bool base_is_save = base >= SCN_ORIGIN_FOUND && base <= SCN_ORIGIN_REORDERED;
        bool reversed = t->lineage.directions[verdict->base] == SCN_DIRECTION_REVERSED;
        if (reversed && !base_is_save) {
            return false;
        }
        if (!reversed && base_is_save && base != SCN_ORIGIN_FOUND) {
            needed = SCN_PLAY_CLEAR_SIGNS;
        }
    } else if (t->save->base) {
        return false;
    }
    return scn_habits_play_signs(verdict->base_scene, t->save->scene) >= needed;
}

// Says which program made the save.
static void find_author(trial *t) {
    scn_verdict *verdict = t->verdict;
    verdict->origin = t->losses.reordered ? SCN_ORIGIN_REORDERED : SCN_ORIGIN_SAVED;
    if (t->save->fresh || t->save->whole) {
        verdict->origin = SCN_ORIGIN_REPLACED;
        return;
    }
    if (!t->lineage.directions || t->lineage.directions[verdict->base] == SCN_DIRECTION_UNSEEN) {
        return;
    }
    scn_origin base = t->versions->list.items[verdict->base].origin;
    bool base_is_save = base >= SCN_ORIGIN_FOUND && base <= SCN_ORIGIN_REORDERED;
    bool reversed = t->lineage.directions[verdict->base] == SCN_DIRECTION_REVERSED;
    bool is_latest = verdict->base == t->versions->list.count - 1;
    if (is_from_scene_editor(t, verdict->base)) {
        // A text editor, too, keeps the order of the save that lies in the file.
        verdict->origin = SCN_ORIGIN_REORDERED;
        verdict->by = reversed || !is_latest ? SCN_SAVED_BY_EDITOR : SCN_SAVED_BY_UNKNOWN;
    } else if (!base_is_save && is_latest) {
        verdict->origin = SCN_ORIGIN_TEXT;
        verdict->by =
            verdict->ordering == SCN_ORDERING_REVERSES ? SCN_SAVED_BY_TEXT : SCN_SAVED_BY_UNKNOWN;
    }
}

static bool compare(trial *t, scn_error *error) {
    const scn_save *save = t->save;
    scn_verdict *verdict = t->verdict;
    scn_scene *base = verdict->base_scene;
    scn_diff put_back = {0};
    if (is_running_game(t)) {
        verdict->hold = SCN_HOLD_PLAY;
        verdict->by = SCN_SAVED_BY_EDITOR;
    }
    scn_save_facts facts = {verdict->by, save->assets, save->former_fields};
    verdict->scene = save->fresh ? scn_scene_copy(save->scene)
                                 : scn_habits_remove(base, save->scene, &facts, &put_back);
    scn_diff all = {0};
    scn_diff_scenes(&all, base, verdict->scene, SCN_DIFF_EDITS);
    verdict->distance = all.changes.count;
    choose_edits(t, &all);

    bool is_stale = verdict->base != t->versions->list.count - 1 || (save->base && !save->whole);
    scn_diff from_latest = {0};
    if (is_stale) {
        scn_diff_scenes(&from_latest, t->versions->latest, verdict->scene, SCN_DIFF_BARE);
    }
    find_omitted(t, is_stale ? &from_latest : &all, &put_back);

    if (!verdict->hold || !verdict->edits.changes.count) {
        verdict->hold = scn_hold_find(base, verdict->scene, &verdict->edits, save->paired);
    }
    verdict->may_be_unfinished = scn_save_may_be_unfinished(base, verdict->scene, &verdict->edits);
    verdict->only_own = is_only_own(t->versions, &verdict->edits);
    bool fits = verdict->hold || fits_schema(t, &all, error);
    scn_diff_free(&from_latest);
    scn_diff_free(&all);
    scn_diff_free(&put_back);
    return fits;
}

static bool judge(const scn_versions *versions, const scn_save *save, bool use_order,
                  scn_verdict *verdict, scn_error *error) {
    *verdict = (scn_verdict){0};
    trial t = {.versions = versions, .save = save, .verdict = verdict};
    t.losses =
        (scn_losses){.versions = versions, .save = save->fresh || save->whole ? NULL : save->scene};
    find_base(&t, use_order);
    find_author(&t);
    bool fits = compare(&t, error);
    scn_evidence_free(t.evidence);
    scn_losses_free(&t.losses);
    scn_lineage_free(&t.lineage);
    if (!fits) {
        scn_verdict_free(verdict);
    }
    return fits;
}

// Whether the save is back at the earlier one in two places or more, and agrees with the last save
// in none of those where the two differ.
static bool is_from_earlier_save(const scn_versions *longer, const scn_save *save) {
    scn_scene *earlier = scn_versions_scene(longer, 0);
    scn_scene *last = scn_versions_scene(longer, 1);
    const scn_step_back *step = &longer->list.items[0].step;
    size_t back = 0;
    bool agrees = false;
    scn_diff places = {0};
    scn_arena arena = {0};
    for (size_t i = 0; i < step->count && !agrees; i++) {
        scn_str id = scn_buf_str(&step->items[i].id);
        const scn_entity *saved = scn_scene_find(save->scene, id);
        scn_field root = scn_field_root(scn_scene_schema(last), id,
                                        saved ? scn_entity_parse(saved, &arena) : NULL);
        places.changes.count = 0;
        scn_diff_entities(&places, last, earlier, &id, 1, SCN_DIFF_BARE);
        for (size_t p = 0; p < places.changes.count; p++) {
            const scn_change *place = &places.changes.items[p];
            scn_field field = scn_field_find(root, place->path);
            if (scn_field_compare(field, place->from, place->to) != SCN_DIFFERENT ||
                scn_habits_own(field.schema, id, place->path, field.node)) {
                continue;
            }
            agrees |= place->kind == SCN_DELETE
                          ? saved != NULL
                          : scn_field_compare(field, field.node, place->from) != SCN_DIFFERENT;
            back += scn_field_compare(field, field.node, place->to) != SCN_DIFFERENT;
        }
    }
    scn_arena_free(&arena);
    scn_diff_free(&places);
    scn_scene_free(last);
    scn_scene_free(earlier);
    return !agrees && back >= 2;
}

bool scn_judge(const scn_versions *versions, const scn_save *save, scn_verdict *verdict,
               scn_error *error) {
    if (save->fresh || save->whole || save->base || !versions->earlier_save.number) {
        return judge(versions, save, true, verdict, error);
    }
    scn_versions longer = scn_versions_from_earlier_save(versions);
    bool from_earlier =
        is_from_earlier_save(&longer, save) && judge(&longer, save, false, verdict, NULL);
    free(longer.list.items);
    if (from_earlier && verdict->edits.changes.count) {
        verdict->base -= verdict->base > 0;
        return true;
    }
    // With no edit of its own, it is what a checkout of that save would be, and is treated as one.
    if (from_earlier) {
        scn_verdict_free(verdict);
    }
    return judge(versions, save, true, verdict, error);
}

static void learn_deletes(scn_versions *versions, const scn_diff *edits) {
    scn_buf fact = {0};
    for (size_t i = 0; i < edits->changes.count && i < MOST_FACTS_OF_A_SAVE; i++) {
        if (edits->changes.items[i].kind != SCN_DELETE) {
            continue;
        }
        fact.len = 0;
        scn_write_inline(&fact, edits->changes.items[i].from);
        scn_versions_learn(versions, SCN_FACT_DELETED, scn_buf_str(&fact));
    }
    scn_buf_free(&fact);
}

static scn_version *remember(scn_versions *versions, scn_scene *scene, const scn_verdict *verdict) {
    if (verdict->origin >= SCN_ORIGIN_WRITTEN) {
        return scn_versions_add(versions, scene, verdict->origin); // the editor is where it was
    }
    // A text editor keeps the order, and starts from the file as it is.
    bool may_be_text = verdict->origin == SCN_ORIGIN_SAVED && !verdict->omitted.changes.count;
    if (may_be_text && (verdict->base > 0 || versions->earlier_save.number)) {
        return scn_versions_reset_in_doubt(versions, scene, verdict->origin);
    }
    return scn_versions_reset(versions, scene, verdict->origin);
}

scn_version *scn_judge_accept(scn_versions *versions, scn_verdict *verdict) {
    claim(versions, &verdict->edits);
    if (verdict->origin != SCN_ORIGIN_REPLACED && verdict->origin != SCN_ORIGIN_WRITTEN) {
        learn_deletes(versions, &verdict->edits);
        scn_losses_learn(versions, &verdict->edits);
    }
    int64_t revision = versions->list.items[verdict->base].revision;
    scn_version *version = remember(versions, verdict->scene, verdict);
    verdict->scene = NULL;
    version->revision = revision;
    version->has_own_order = verdict->lineage == SCN_LINEAGE_EXACT;
    versions->ordering = verdict->ordering;
    return version;
}

void scn_verdict_free(scn_verdict *verdict) {
    scn_scene_free(verdict->base_scene);
    scn_scene_free(verdict->scene);
    scn_diff_free(&verdict->edits);
    scn_diff_free(&verdict->omitted);
    scn_diff_free(&verdict->replaced);
    *verdict = (scn_verdict){0};
}
