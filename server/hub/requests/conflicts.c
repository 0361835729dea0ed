// Listing the open conflicts, and settling them.
#include "server/hub/draft.h"
#include "server/hub/follower.h"
#include "server/hub/requests/handlers.h"

static bool list_conflicts(scn_request *request, scn_db *db) {
    int64_t after = scn_get_int(request->header, "after", 0);
    after = after < 0 ? 0 : after >= SCN_LAST_REVISION ? SCN_LAST_REVISION - 1 : after;
    scn_rows *rows = scn_conflicts_between(db, request->room->id, after + 1, SCN_LAST_REVISION);
    scn_conflict_list list = {0};
    scn_conflict_record record;
    while (scn_conflicts_next(db, rows, &record) && scn_conflict_list_add(&list, &record)) {
    }
    scn_conflict_list_move(&list, scn_request_reply(request), "conflicts");
    if (*(bool *)request->state) {
        scn_add_conflict_values(request->reply);
    }
    return true;
}

void scn_handle_conflicts(scn_request *request) {
    bool *view = scn_request_state(request, sizeof *view, NULL);
    const scn_follower *follower = scn_follower_find(request->peer, request->room);
    if (!scn_read_view(request, view)) {
        scn_request_end(request);
        return;
    }
    *view = *view || (follower && follower->view);
    scn_request_let_go(request);
    scn_request_work(request, SCN_JOB_QUICK, list_conflicts, NULL);
}

typedef struct resolution {
    scn_draft *draft;
    bool take;
    scn_conflict_list left;
    scn_buf first; // the first that was settled, for the log
} resolution;

static bool settle(resolution *state, const scn_conflict_record *record, scn_error *error) {
    const scn_conflict *conflict = &record->conflict;
    bool settled = true;
    if (state->take) {
        scn_diff diff = {0};
        bool judged = scn_diff_read(&diff, conflict->diff, "its diff", error) &&
                      scn_draft_take(state->draft, &diff, &state->left, &settled, error);
        scn_diff_free(&diff);
        if (!judged) {
            return scn_error_context(error, "conflict %lld cannot be taken", (long long)record->id);
        }
    }
    if (settled && state->first.len == 0) {
        scn_buf_format(&state->first, "%.*s's change to ", SCN_FMT(record->author));
        scn_write_label(&state->first, conflict->name, conflict->entity);
    }
    if (settled) {
        scn_draft_close_conflict(state->draft, record);
    }
    return true;
}

static bool settle_all(resolution *state, scn_error *error) {
    scn_db *db = state->draft->db;
    scn_rows *rows = scn_conflicts_between(db, state->draft->room->id, 1, SCN_LAST_REVISION);
    bool settled = true;
    for (scn_conflict_record record; settled && scn_conflicts_next(db, rows, &record);) {
        settled = settle(state, &record, error);
    }
    return settled;
}

static bool settle_listed(resolution *state, const json_t *ids, scn_error *error) {
    scn_db *db = state->draft->db;
    scn_table seen = {0};
    bool settled = true;
    for (size_t i = 0; settled && i < json_array_size(ids); i++) {
        int64_t id = json_integer_value(json_array_get(ids, i));
        scn_str key = {scn_arena_copy(&state->draft->arena, &id, sizeof id), sizeof id};
        scn_conflict_record record;
        if (id < 1 || id > SCN_LAST_REVISION ||
            !scn_conflicts_next(db, scn_conflicts_between(db, state->draft->room->id, id, id),
                                &record)) {
            settled = scn_fail(error, SCN_NOT_FOUND,
                               "no open conflict has the id %lld; `scenesync conflicts` lists them",
                               (long long)id);
        } else if (!scn_table_put(&seen, key, state)) {
            settled = settle(state, &record, error);
        }
    }
    scn_table_free(&seen);
    return settled;
}

static bool conclude(resolution *state, scn_error *error) {
    scn_draft *draft = state->draft;
    size_t count = draft->closed.count;
    if (count == 0 && state->left.items) {
        const json_t *first = json_array_get(state->left.items, 0);
        scn_fail(error, SCN_CONFLICT, "the change to %.*s cannot be taken now: %.*s",
                 SCN_FMT(scn_get_str(first, scn_has(first, "name") ? "name" : "entity")),
                 SCN_FMT(scn_get_str(first, "reason")));
        scn_conflict_list_move(&state->left, scn_request_reply(draft->request), "conflicts");
        return false;
    }
    json_object_set_new(scn_draft_answer(draft), "resolved", json_array());
    if (state->left.items) {
        scn_conflict_list_move(&state->left, draft->answer, "left");
    }
    if (count > 1) {
        scn_buf_format(&state->first, " and %zu more", count - 1);
    }
    draft->headline = scn_str_format(&draft->arena, "%s %.*s", state->take ? "took" : "dismissed",
                                     SCN_FMT(scn_buf_str(&state->first)));
    return true;
}

static bool decide_resolve(scn_draft *draft, scn_error *error) {
    const json_t *header = draft->request->header;
    const json_t *ids = json_object_get(header, "conflicts");
    bool all = scn_get_bool(header, "all", false) || scn_str_is(scn_json_str(ids), "all");
    if (!json_is_boolean(json_object_get(header, "take")) || (!all && !json_is_array(ids))) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "`resolve` needs `take`, true or false, and either `conflicts`, a list of "
                        "ids, or `all`");
    }
    resolution state = {.draft = draft, .take = scn_get_bool(header, "take", false)};
    bool resolved = (all ? settle_all(&state, error) : settle_listed(&state, ids, error)) &&
                    conclude(&state, error);
    json_decref(state.left.items);
    scn_buf_free(&state.first);
    return resolved;
}

void scn_handle_resolve(scn_request *request) {
    scn_draft_start(request, "resolve", scn_request_scale(request), decide_resolve);
}
