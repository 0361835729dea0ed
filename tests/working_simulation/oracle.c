#include "tests/working_simulation/oracle.h"

#include "protocol/json.h"
#include "tests/simulation/chance.h"

void oracle_edit(oracle *o, const char *author, scn_change_kind kind, level *held,
                 edit_stage stage) {
    size_t number = o->edits.count + 1;
    edit made = {.author = author,
                 .kind = kind,
                 .field = below(FIELDS),
                 .stage = stage,
                 .pulled = stage == IN_COMMIT};
    if (kind == SCN_CREATE) {
        made.id = (uint64_t)(1000000 + below(8000000)) * 1000000000000 + 100 + number;
        level_add(held, (prop){.id = made.id});
    } else {
        // Half of the edits go to a few entities, so that designers meet.
        prop *chosen = &held->props[below(held->count)];
        for (size_t i = 0; kind == SCN_SET && i < held->count; i++) {
            chosen = held->props[i].id % 1000 < 2 && one_in(3) ? &held->props[i] : chosen;
        }
        made.id = chosen->id;
        made.from = chosen->values[made.field];
        made.overtakes = made.from && o->edits.items[made.from - 1].stage != ANSWERED;
        chosen->values[made.field] = number;
    }
    if (kind == SCN_DELETE) {
        level_remove(held, made.id);
    }
    SCN_PUSH(o->edits, made);
}

static bool is_by(const edit *e, const char *author) {
    return strcmp(e->author, author) == 0;
}

void oracle_advance(oracle *o, const char *author, edit_stage from, edit_stage to) {
    for (edit *e = o->edits.items; e < o->edits.items + o->edits.count; e++) {
        e->stage = is_by(e, author) && e->stage == from ? to : e->stage;
    }
}

bool oracle_has(const oracle *o, const char *author, edit_stage stage, size_t first) {
    for (size_t i = 0; i < first; i++) {
        if (is_by(&o->edits.items[i], author) && o->edits.items[i].stage == stage) {
            return true;
        }
    }
    return false;
}

void oracle_offer(oracle *o, const char *author, edit_stage stage) {
    for (edit *e = o->edits.items; e < o->edits.items + o->edits.count; e++) {
        e->offered |= is_by(e, author) && (stage == IN_COMMIT ? e->pulled : e->stage == stage);
    }
}

void oracle_report(oracle *o, const char *author, const scn_diff *omitted) {
    for (size_t i = 0; i < omitted->changes.count; i++) {
        const scn_change *change = &omitted->changes.items[i];
        for (edit *e = o->edits.items; e < o->edits.items + o->edits.count; e++) {
            if (change->kind == SCN_DELETE && e->kind == SCN_DELETE && e->stage == IN_FILE &&
                is_by(e, author) && e->id == number_in(change->entity)) {
                e->stage = REPORTED;
                o->reported++;
            }
        }
    }
}

// What has reached the server, and how.
typedef struct arrival {
    oracle *oracle;
    const char *author;
    bool applied;
    bool disputed; // it is a conflict because the value has changed
} arrival;

static void arrive(const arrival *a, edit *e, const char *what, uint64_t id) {
    if (!e || !is_by(e, a->author) || !e->offered) {
        broken("the server has heard that %s %s Prop%u, which they did not offer", a->author, what,
               (unsigned)(id % 1000));
    }
    if (e->applied) {
        broken("edit %td has been sent again", e - a->oracle->edits.items + 1);
    }
    e->arrived = true;
    e->applied = a->applied;
}

// What the edit's author had from others at its place, before any of their own that are not there.
// SIZE_MAX if it may have left before its working copy knew that one of those had met a lock.
static size_t value_seen(const oracle *o, const edit *e) {
    while (e->from && is_by(&o->edits.items[e->from - 1], e->author) &&
           !o->edits.items[e->from - 1].applied && !o->edits.items[e->from - 1].pulled) {
        bool overtakes = e->overtakes;
        e = &o->edits.items[e->from - 1];
        if (e->arrived && overtakes) {
            return SIZE_MAX;
        }
    }
    return e->from;
}

static void hear_value(const arrival *a, uint64_t id, size_t field, size_t value) {
    oracle *o = a->oracle;
    edit *e = value && value <= o->edits.count ? &o->edits.items[value - 1] : NULL;
    arrive(a, e && e->id == id && e->field == field ? e : NULL, "changed", id);
    prop *now = level_find(&o->server, id);
    if (a->disputed && o->bases_are_known && now->values[field] == value_seen(o, e)) {
        broken("edit %zu is a conflict, though its editor had seen the server's value", value);
    }
    if (a->applied) {
        now->values[field] = value;
    }
}

static void hear_entity(const arrival *a, scn_change_kind kind, uint64_t id) {
    edit *found = NULL;
    for (size_t i = 0; i < a->oracle->edits.count; i++) {
        edit *e = &a->oracle->edits.items[i];
        found = e->kind == kind && e->id == id && is_by(e, a->author) && e->offered ? e : found;
    }
    arrive(a, found, kind == SCN_CREATE ? "created" : "deleted", id);
    if (a->applied && kind == SCN_CREATE) {
        level_add(&a->oracle->server, (prop){.id = id});
    } else if (a->applied) {
        level_remove(&a->oracle->server, id);
    }
}

static void hear_change(const arrival *a, const scn_change *change) {
    uint64_t id = number_in(change->entity);
    if (change->kind == SCN_SET) {
        size_t field = !scn_str_is(change->path.keys[change->path.count - 1], field_names[0]);
        hear_value(a, id, field, number_in(change->to->items[0].text));
        return;
    }
    hear_entity(a, change->kind, id);
    prop created = change->kind == SCN_CREATE ? prop_read(change->to) : (prop){0};
    for (size_t field = 0; field < FIELDS; field++) {
        if (created.values[field]) {
            hear_value(a, id, field, created.values[field]);
        }
    }
}

static void hear_diff(const arrival *a, scn_str text) {
    scn_diff diff = {0};
    scn_error error;
    if (text.len && !scn_diff_read(&diff, text, "a revision", &error)) {
        broken("%s", error.message);
    }
    for (size_t i = 0; i < diff.changes.count; i++) {
        scn_change *change = &diff.changes.items[i];
        if (!change->revives) {
            hear_change(a, change);
        }
    }
    scn_diff_free(&diff);
}

void oracle_hear(oracle *o, const scn_message *revision) {
    arrival a = {o, .author = scn_get_text(revision->header, "author")};
    const json_t *conflicts = json_object_get(revision->header, "conflicts");
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        const json_t *conflict = json_array_get(conflicts, i);
        a.disputed = scn_str_is(scn_get_str(conflict, "kind"), "changed");
        hear_diff(&a, scn_get_str(conflict, "diff"));
        o->conflicts++;
    }
    hear_diff(&(arrival){o, a.author, .applied = true}, scn_buf_str(&revision->body));
}

// By the edit itself, or by a later one of its author's that leaves nothing of it.
static bool is_accounted_for(oracle *o, const edit *e) {
    for (const edit *later = e; later < o->edits.items + o->edits.count; later++) {
        if (!is_by(later, e->author) || later->id != e->id || !later->offered) {
            continue;
        }
        if (later->kind == SCN_DELETE ? later->arrived || !level_find(&o->server, e->id)
                                      : later->arrived && later->field == e->field) {
            return true;
        }
    }
    return false;
}

void oracle_assert_nothing_is_lost(oracle *o) {
    for (size_t i = 0; i < o->edits.count; i++) {
        const edit *e = &o->edits.items[i];
        bool is_owed = e->stage == IN_FILE || e->stage == IN_COMMIT || e->stage >= TAKEN;
        if (is_owed && !is_accounted_for(o, e)) {
            broken("edit %zu, by %s of Prop%u, is lost", i + 1, e->author,
                   (unsigned)(e->id % 1000));
        }
    }
}
