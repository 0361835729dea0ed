#include "client/saves/evidence.h"

#include "common/base/number.h"
#include "common/habits/habits.h"

// Two people may happen to set one or two values alike, but hardly so many in one save.
#define FEWEST_TO_CONTRADICT 3

// The versions `first` to `last`, in all of which an entity is the same.
typedef struct run {
    size_t first;
    size_t last;
    const scn_entity *entity; // NULL where it does not exist
    scn_field root;
} run;

typedef SCN_VECTOR(run) timeline;

typedef enum vote {
    ABSTAINS, // the run has no such place
    AGREES,
    DISAGREES, // the save holds another run's value there
} vote;

typedef enum place_kind {
    PLACE_ABSENT, // what the save holds there
    PLACE_SWITCH,
    PLACE_VALUE,
    PLACE_NEW_ID,
} place_kind;

// Somewhere that the versions differ, and where the save agrees with some of them.
typedef struct place {
    const timeline *runs;
    const vote *votes; // one for each run
    place_kind kind;
} place;

struct scn_evidence {
    const scn_versions *versions;
    const scn_scene *save;
    scn_losses *losses;
    size_t timelines_from;
    size_t oldest; // the versions before it are ruled out
    size_t base;
    size_t first; // of the versions that the save's order allows
    size_t last;
    scn_table timelines; // by id
    SCN_VECTOR(place) places;
    int64_t *against;     // by version, how many places count against it
    scn_support *support; // by version, for all that was written from then on
    scn_arena arena;
};

static void *zeroed(scn_arena *arena, size_t count, size_t size) {
    return memset(scn_arena_alloc(arena, count * size), 0, count * size);
}

static scn_field root_of(scn_evidence *e, scn_str id, const scn_entity *entity) {
    return scn_field_root(scn_scene_schema(e->versions->latest), id,
                          entity ? scn_entity_parse(entity, &e->arena) : NULL);
}

static void extend(scn_evidence *e, scn_str id, size_t last, const scn_entity *entity) {
    timeline *runs = scn_table_get(&e->timelines, id);
    if (!runs) {
        runs = zeroed(&e->arena, 1, sizeof *runs);
        scn_table_put(&e->timelines, id, runs);
    }
    size_t first = runs->count ? runs->items[runs->count - 1].last + 1 : e->oldest;
    SCN_PUSH(*runs, (run){first, last, entity, root_of(e, id, entity)});
}

static void build_timelines(scn_evidence *e) {
    const scn_versions *versions = e->versions;
    for (size_t k = e->oldest; k < versions->list.count; k++) {
        const scn_step_back *step = &versions->list.items[k].step;
        for (size_t i = 0; i < step->count; i++) {
            extend(e, scn_buf_str(&step->items[i].id), k, step->items[i].entity);
        }
    }
    for (size_t i = 0; i < e->timelines.count; i++) {
        scn_str id = e->timelines.items[i].key;
        extend(e, id, versions->list.count - 1, scn_scene_find(versions->latest, id));
    }
}

static void add_place(scn_evidence *e, const timeline *runs, const vote *votes, place_kind kind) {
    bool seen[DISAGREES + 1] = {false};
    for (size_t i = 0; i < runs->count; i++) {
        seen[votes[i]] = true;
    }
    if (seen[AGREES] && seen[DISAGREES]) {
        SCN_PUSH(e->places, (place){runs, votes, kind});
    }
}

// A run that has no place for a field has no `schema` in its row of fields.
static bool has_place(scn_field field) {
    return field.schema != NULL;
}

static bool is_alike(scn_field field, const scn_node *value) {
    return scn_field_compare(field, field.node, value) != SCN_DIFFERENT;
}

// A word such as `true`, a single digit, or a component that both may have added as it comes.
static place_kind kind_of(const scn_node *value) {
    if (!value) {
        return PLACE_ABSENT;
    }
    if (value->kind != SCN_SCALAR) {
        return value->kind == SCN_MAP ? PLACE_SWITCH : PLACE_VALUE;
    }
    static const char *const words[] = {"Static", "Dynamic", "Kinematic", NULL};
    bool is_switch =
        value->text.len < 2 || scn_is_flag(value->text) || scn_str_among(value->text, words);
    return is_switch ? PLACE_SWITCH : PLACE_VALUE;
}

static bool is_editors_doing(scn_evidence *e, const timeline *runs, const scn_field *row,
                             scn_str id, scn_path path, const scn_node *saved) {
    if (saved) {
        return scn_habits_own(scn_scene_schema(e->versions->latest), id, path, saved);
    }
    for (size_t i = 0; i < runs->count; i++) {
        if (row[i].node) {
            return scn_losses_include(e->losses, runs->items[i].entity, path);
        }
    }
    return false;
}

static void weigh_parts(scn_evidence *e, const timeline *runs, scn_str id, scn_path path,
                        const scn_field *row, scn_field saved);

static void weigh_field(scn_evidence *e, const timeline *runs, scn_str id, scn_path path,
                        const scn_field *row, scn_field saved) {
    if (is_editors_doing(e, runs, row, id, path, saved.node)) {
        return;
    }
    scn_fields parts = {0};
    bool divides = saved.node && scn_field_parts(saved, &e->arena, &parts);
    free(parts.items);
    vote *votes = zeroed(&e->arena, runs->count, sizeof *votes);
    for (size_t i = 0; i < runs->count; i++) {
        if (has_place(row[i]) && is_alike(row[i], saved.node)) {
            votes[i] = AGREES;
        } else if (has_place(row[i]) && !(divides && row[i].node)) {
            votes[i] = DISAGREES;
        }
    }
    add_place(e, runs, votes, kind_of(saved.node));
    if (divides) {
        weigh_parts(e, runs, id, path, row, saved);
    }
}

// Weighs each part that some run has. The save's own field is the last of each row.
static void weigh_parts(scn_evidence *e, const timeline *runs, scn_str id, scn_path path,
                        const scn_field *row, scn_field saved) {
    scn_table rows = {0};
    scn_fields parts = {0};
    for (size_t i = 0; i <= runs->count; i++) {
        scn_field whole = i < runs->count ? row[i] : saved;
        parts.count = 0;
        if (whole.node) {
            scn_field_parts(whole, &e->arena, &parts);
        }
        for (size_t p = 0; p < parts.count; p++) {
            scn_field *part_row = scn_table_get(&rows, parts.items[p].key);
            if (!part_row && i < runs->count) {
                part_row = zeroed(&e->arena, runs->count + 1, sizeof *part_row);
                for (size_t r = 0; r < runs->count; r++) {
                    if (row[r].node) {
                        part_row[r] = scn_field_holding(parts.items[p], NULL);
                    }
                }
                scn_table_put(&rows, parts.items[p].key, part_row);
            }
            if (part_row) {
                part_row[i] = parts.items[p];
            }
        }
    }
    for (size_t i = 0; i < rows.count; i++) {
        const scn_field *part_row = rows.items[i].value;
        weigh_field(e, runs, id, scn_path_join(&e->arena, path, rows.items[i].key), part_row,
                    part_row[runs->count]);
    }
    free(parts.items);
    scn_table_free(&rows);
}

static bool is_in_some_run(const timeline *runs, const scn_node *root) {
    for (size_t i = 0; i < runs->count; i++) {
        if (runs->items[i].entity && is_alike(runs->items[i].root, root)) {
            return true;
        }
    }
    return false;
}

// Whether the save's entity can only have come from a version that we wrote. An editor that counts
// its ids may have made another with the same id and name, and one that can undo may have brought
// it back.
static bool came_from_us(scn_evidence *e, const timeline *runs, const scn_entity *saved) {
    const scn_node *root = scn_entity_parse(saved, &e->arena);
    scn_buf fact = {0};
    scn_write_inline(&fact, root);
    bool was_deleted =
        scn_versions_know(e->versions, SCN_FACT_DELETED, scn_buf_move(&fact, &e->arena));
    return (!was_deleted && scn_id_is_distinctive(scn_entity_id(saved))) ||
           is_in_some_run(runs, root);
}

static void weigh_entity(scn_evidence *e, scn_str id, const timeline *runs, bool paired) {
    const scn_entity *saved = scn_scene_find(e->save, id);
    bool introduced = saved && !runs->items[0].entity;
    if (introduced && !came_from_us(e, runs, saved)) {
        return;
    }
    vote *votes = zeroed(&e->arena, runs->count, sizeof *votes);
    scn_field *row = zeroed(&e->arena, runs->count, sizeof *row);
    for (size_t i = 0; i < runs->count; i++) {
        votes[i] = !runs->items[i].entity == !saved ? AGREES : DISAGREES;
        row[i] = runs->items[i].root;
    }
    bool proves = introduced && !paired;
    add_place(e, runs, votes, proves ? PLACE_NEW_ID : saved ? PLACE_SWITCH : PLACE_ABSENT);
    if (proves && runs->items[1].first > e->oldest) {
        e->oldest = runs->items[1].first;
    }
    if (saved) {
        weigh_parts(e, runs, id, (scn_path){0}, row, root_of(e, id, saved));
    }
}

static void count_against(scn_evidence *e) {
    size_t count = e->versions->list.count;
    // At first, how many more count against each version than against the one before.
    int64_t *against = e->against = zeroed(&e->arena, count + 1, sizeof *against);
    for (size_t p = 0; p < e->places.count; p++) {
        const place *where = &e->places.items[p];
        for (size_t i = 0; i < where->runs->count; i++) {
            if (where->votes[i] == DISAGREES) {
                against[where->runs->items[i].first]++;
                against[where->runs->items[i].last + 1]--;
            }
        }
    }
    for (size_t version = 1; version < count; version++) {
        against[version] += against[version - 1];
    }
}

// SIZE_MAX when the order allows only versions that are ruled out.
static size_t likeliest(const scn_evidence *e, const scn_lineage *lineage) {
    size_t best = SIZE_MAX;
    for (size_t version = e->oldest; version < e->versions->list.count; version++) {
        if (scn_lineage_allows(lineage, version) &&
            (best == SIZE_MAX || e->against[version] < e->against[best])) {
            best = version;
        }
    }
    return best;
}

static size_t run_at(const timeline *runs, size_t version) {
    size_t i = 0;
    while (runs->items[i].last < version) {
        i++;
    }
    return i;
}

static void count_support(scn_evidence *e) {
    e->support = zeroed(&e->arena, e->base + 2, sizeof *e->support);
    for (size_t p = 0; p < e->places.count; p++) {
        const place *where = &e->places.items[p];
        size_t i = run_at(where->runs, e->base);
        if (where->votes[i] != AGREES) {
            continue;
        }
        while (i > 0 && where->votes[i - 1] == AGREES) {
            i--;
        }
        if (i == 0 || where->votes[i - 1] == ABSTAINS) {
            continue;
        }
        scn_support *support = &e->support[where->runs->items[i].first];
        support->shown += where->kind == PLACE_NEW_ID ? 2 : 1;
        support->not_deletions += where->kind != PLACE_ABSENT;
        support->telling += where->kind >= PLACE_VALUE;
    }
    for (size_t version = e->base + 1; version--;) {
        e->support[version].shown += e->support[version + 1].shown;
        e->support[version].not_deletions += e->support[version + 1].not_deletions;
        e->support[version].telling += e->support[version + 1].telling;
    }
}

scn_evidence *scn_evidence_gather(const scn_versions *versions, const scn_scene *save,
                                  size_t oldest, bool paired, scn_losses *losses) {
    scn_evidence *e = scn_alloc(sizeof *e);
    *e = (scn_evidence){.versions = versions, .save = save, .losses = losses};
    e->timelines_from = e->oldest = oldest;
    build_timelines(e);
    for (size_t i = 0; i < e->timelines.count; i++) {
        weigh_entity(e, e->timelines.items[i].key, e->timelines.items[i].value, paired);
    }
    count_against(e);
    return e;
}

void scn_evidence_free(scn_evidence *evidence) {
    if (!evidence) {
        return;
    }
    for (size_t i = 0; i < evidence->timelines.count; i++) {
        free(((timeline *)evidence->timelines.items[i].value)->items);
    }
    scn_table_free(&evidence->timelines);
    free(evidence->places.items);
    scn_arena_free(&evidence->arena);
    free(evidence);
}

bool scn_evidence_contradicts(const scn_evidence *evidence, const scn_lineage *lineage) {
    size_t allowed = likeliest(evidence, lineage);
    size_t best = likeliest(evidence, &(scn_lineage){0});
    return allowed == SIZE_MAX ||
           evidence->against[allowed] >= evidence->against[best] + FEWEST_TO_CONTRADICT;
}

size_t scn_evidence_choose_base(scn_evidence *evidence, const scn_lineage *lineage) {
    const scn_versions *versions = evidence->versions;
    evidence->base = likeliest(evidence, lineage);
    evidence->first = lineage->directions ? lineage->first : 0;
    evidence->last = lineage->directions ? lineage->last : versions->list.count - 1;
    // The editor may hold a forgotten version. Too old a base costs conflicts; too new, edits.
    if (evidence->base == 1 && versions->has_gap && !lineage->directions &&
        evidence->timelines_from == 0) {
        evidence->base = 0;
    }
    count_support(evidence);
    return evidence->base;
}

scn_support scn_evidence_support(const scn_evidence *evidence, size_t since) {
    return evidence->support[since];
}

// Whether the run has a place for `change`, and `value` in it.
static bool holds(const run *version, const scn_change *change, const scn_node *value,
                  scn_likeness tolerance) {
    scn_field field = version->root;
    if (change->path.count) {
        scn_path above = {change->path.keys, change->path.count - 1};
        scn_field parent = scn_field_find(field, above);
        if (!parent.node) {
            return false;
        }
        field = scn_field_child(parent, change->path.keys[above.count]);
    }
    return scn_field_compare(field, field.node, value) <= tolerance;
}

// Whether the editor has plainly loaded none of the run's versions.
static bool is_unseen(const scn_evidence *e, const run *alike) {
    for (size_t version = alike->first; version <= alike->last; version++) {
        if (e->against[version] < e->against[e->base] + 2) {
            return false;
        }
    }
    return true;
}

// Two people may set one value. If it is still the latest that we know of, and this save cannot
// have had it from us, it is its author's edit too, and counts if the other has taken theirs back
// since.
static bool is_repeat(const scn_evidence *e, const timeline *runs, size_t base,
                      const scn_change *change, scn_likeness tolerance) {
    bool is_latest = holds(&runs->items[runs->count - 1], change, change->to, tolerance);
    for (size_t i = base + 1; i < runs->count && runs->items[i].first <= e->last; i++) {
        // What git put back was never the team's, so it is no reason to leave an edit unsent.
        if (e->versions->list.items[runs->items[i].first].origin != SCN_ORIGIN_GIT &&
            holds(&runs->items[i], change, change->to, tolerance) &&
            !(change->kind == SCN_SET && is_latest && is_unseen(e, &runs->items[i]))) {
            return true;
        }
    }
    return false;
}

scn_precedent scn_evidence_precedent(scn_evidence *evidence, const scn_change *change) {
    scn_precedent precedent = {0};
    const timeline *runs = scn_table_get(&evidence->timelines, change->entity);
    if (!runs) {
        return precedent;
    }
    size_t base = run_at(runs, evidence->base);
    bool drifts = holds(&runs->items[base], change, change->to, SCN_DRIFTED);
    scn_likeness tolerance = drifts ? SCN_SAME : SCN_DRIFTED;
    precedent.repeats = is_repeat(evidence, runs, base, change, tolerance);
    for (size_t i = base; i-- && runs->items[i].last >= evidence->first;) {
        const run *earlier = &runs->items[i];
        // An entity that we deleted comes back, in whatever state. A counted id may be a new one's.
        precedent.takes_back |= change->kind == SCN_CREATE && !scn_id_is_counted(change->entity)
                                    ? earlier->entity != NULL
                                    : holds(earlier, change, change->to, tolerance);
        if (!precedent.written && !holds(earlier, change, change->from, tolerance)) {
            precedent.written = earlier->last + 1;
        }
    }
    return precedent;
}
