// Settling conflicts, by keeping what is in the scene or by taking what waits.
#include "server/hub/pending.h"
#include "server/hub/requests/handlers.h"

typedef struct resolution {
    scn_pending *pending;
    bool take;
    SCN_VECTOR(scn_conflict_record) chosen;
    scn_conflict_list left;
    scn_error refusal; // of the first that could not be applied at all
    scn_buf first;     // the first that was settled, for the log
} resolution;

static void choose(resolution *state, scn_conflict_record record) {
    if (!state->take) {
        record.conflict.diff.len = 0;
    }
    SCN_PUSH(state->chosen, scn_pending_keep(state->pending, record));
}

static bool choose_all(resolution *state) {
    scn_db *db = state->pending->db;
    scn_rows *rows = scn_conflicts_between(db, state->pending->room->id, 1, SCN_LAST_REVISION);
    for (scn_conflict_record record; scn_conflicts_next(db, rows, &record);) {
        choose(state, record);
    }
    return true;
}

static bool choose_listed(resolution *state, const json_t *ids, scn_error *error) {
    scn_db *db = state->pending->db;
    scn_table seen = {0};
    bool found = true;
    for (size_t i = 0; found && i < json_array_size(ids); i++) {
        int64_t id = json_integer_value(json_array_get(ids, i));
        scn_str key = {scn_arena_copy(&state->pending->arena, &id, sizeof id), sizeof id};
        scn_conflict_record record;
        if (id < 1 || id > SCN_LAST_REVISION ||
            !scn_conflicts_next(db, scn_conflicts_between(db, state->pending->room->id, id, id),
                                &record)) {
            found = scn_fail(error, SCN_NOT_FOUND,
                             "no open conflict has the id %lld; `scenesync conflicts` lists them",
                             (long long)id);
        } else if (!scn_table_put(&seen, key, state)) {
            choose(state, record);
        }
    }
    scn_table_free(&seen);
    return found;
}

static void settle(resolution *state, const scn_conflict_record *records, size_t count) {
    if (count > 0 && state->first.len == 0) {
        scn_buf_format(&state->first, "%.*s's change to ", SCN_FMT(records->author));
        scn_write_label(&state->first, records->conflict.name, records->conflict.entity);
        if (!state->take) {
            scn_write_waiting_value(&state->first, &records->conflict);
        }
    }
    for (size_t i = 0; i < count; i++) {
        scn_pending_close_conflict(state->pending, &records[i]);
    }
}

static bool read_diffs(const scn_conflict_record *records, size_t count, scn_diff *all,
                       scn_error *error) {
    for (size_t i = 0; i < count; i++) {
        scn_diff one;
        if (!scn_diff_read(&one, records[i].conflict.diff, "its diff", error)) {
            return false;
        }
        scn_diff_append(all, &one);
        scn_diff_free(&one);
    }
    return true;
}

static void record_refusal(resolution *state, const scn_conflict_record *record, scn_error *error) {
    if (scn_conflict_list_add(&state->left, record)) {
        json_t *item = json_array_get(state->left.items, json_array_size(state->left.items) - 1);
        scn_set_text(item, "refusal", error->message);
    }
    if (state->refusal.status == SCN_OK) {
        scn_error_context(error, "conflict %lld cannot be taken", (long long)record->id);
        state->refusal = *error;
    }
}

// In one go, so that a group's list of children is rewritten once and not for each of them. If
// something stands in the way, by halves.
static void take_together(resolution *state, const scn_conflict_record *records, size_t count) {
    scn_diff diff = {0};
    scn_error error;
    bool taken = false;
    bool judged =
        read_diffs(records, count, &diff, &error) &&
        scn_pending_take(state->pending, &diff, count == 1 ? &state->left : NULL, &taken, &error);
    scn_diff_free(&diff);
    if (taken) {
        settle(state, records, count);
    } else if (count > 1) {
        take_together(state, records, count / 2);
        take_together(state, records + count / 2, count - count / 2);
    } else if (!judged) {
        record_refusal(state, records, &error);
    }
}

static int by_age(const void *a, const void *b) {
    const scn_conflict_record *x = a;
    const scn_conflict_record *y = b;
    int64_t later = x->revision != y->revision ? x->revision - y->revision : x->id - y->id;
    return (later > 0) - (later < 0);
}

// They came in one diff. But the fresh id that a newcomer gets must not reach the others.
static bool belong_together(const scn_conflict_record *a, const scn_conflict_record *b) {
    return a->revision == b->revision && a->conflict.kind != SCN_CONFLICT_ID_TAKEN &&
           b->conflict.kind != SCN_CONFLICT_ID_TAKEN;
}

// Oldest first, so that where two overlap, the later value is the one that stands.
static void take_chosen(resolution *state) {
    scn_conflict_record *records = state->chosen.items;
    size_t count = state->chosen.count;
    if (count > 1) {
        qsort(records, count, sizeof *records, by_age);
    }
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && belong_together(&records[start], &records[end])) {
            end++;
        }
        take_together(state, records + start, end - start);
    }
}

static bool conclude(resolution *state, scn_error *error) {
    scn_pending *pending = state->pending;
    size_t count = pending->closed.count;
    if (count == 0 && state->refusal.status != SCN_OK) {
        *error = state->refusal;
        return false;
    }
    if (count == 0 && state->left.items) {
        const json_t *first = json_array_get(state->left.items, 0);
        scn_fail(error, SCN_CONFLICT, "the change to %.*s cannot be taken now: %.*s",
                 SCN_FMT(scn_get_str(first, scn_has(first, "name") ? "name" : "entity")),
                 SCN_FMT(scn_get_str(first, "reason")));
        scn_conflict_list_move(&state->left, scn_request_reply(pending->request), "conflicts");
        return false;
    }
    json_object_set_new(scn_pending_answer(pending), "resolved", json_array());
    if (state->left.items) {
        scn_conflict_list_move(&state->left, pending->answer, "left");
    }
    if (count > 1) {
        scn_buf_format(&state->first, " and %zu more", count - 1);
    }
    pending->headline =
        scn_str_format(&pending->arena, "%s %.*s", state->take ? "took" : "dismissed",
                       SCN_FMT(scn_buf_str(&state->first)));
    return true;
}

static bool decide_resolve(scn_pending *pending, scn_error *error) {
    const json_t *header = pending->request->header;
    const json_t *ids = json_object_get(header, "conflicts");
    bool all = scn_get_bool(header, "all", false) || scn_str_is(scn_json_str(ids), "all");
    if (!json_is_boolean(json_object_get(header, "take")) || (!all && !json_is_array(ids))) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "`resolve` needs `take`, true or false, and either `conflicts`, a list of "
                        "ids, or `all`");
    }
    resolution state = {.pending = pending, .take = scn_get_bool(header, "take", false)};
    bool chosen = all ? choose_all(&state) : choose_listed(&state, ids, error);
    if (chosen && state.take) {
        take_chosen(&state);
    } else if (chosen) {
        settle(&state, state.chosen.items, state.chosen.count);
    }
    bool resolved = chosen && conclude(&state, error);
    free(state.chosen.items);
    json_decref(state.left.items);
    scn_buf_free(&state.first);
    return resolved;
}

void scn_handle_resolve(scn_request *request) {
    scn_pending_start(request, "resolve", scn_request_scale(request), decide_resolve);
}
