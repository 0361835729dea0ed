#include "server/hub/draft.h"

#include "server/store/names.h"

static void release_draft(scn_request *request) {
    scn_draft *draft = request->state;
    scn_outcome_free(&draft->outcome);
    for (size_t i = 0; i < draft->graves.count; i++) {
        scn_entity_release(draft->graves.items[i]);
    }
    free(draft->graves.items);
    free(draft->touched.items);
    free(draft->opened.items);
    free(draft->closed.items);
    scn_table_free(&draft->places);
    scn_schema_release(draft->schema);
    json_decref(draft->answer);
    scn_blob_release(draft->blob);
    scn_parcel_release(draft->event);
    scn_parcel_release(draft->view_event);
    scn_arena_free(&draft->arena);
    scn_buf_free(&draft->texts);
}

static bool read_recovered(scn_request *request, const json_t *recovered, scn_revision *revision) {
    static const char *const kinds[] = {"resolve", "undo", "restore", NULL};
    scn_str kind = scn_get_str(recovered, "kind");
    if (revision->kind.len == 0 && scn_str_among(kind, kinds)) {
        revision->kind = kind;
    }
    revision->recovered_by = revision->author;
    return (scn_need_str(recovered, "author", &revision->author, request->error) &&
            scn_check_user_name(revision->author, request->error) &&
            scn_need_int(recovered, "time", &revision->time, request->error) &&
            (revision->time >= 0 ||
             scn_fail(request->error, SCN_BAD_INPUT, "`time` cannot be negative"))) ||
           scn_error_context(request->error, "`recovered`");
}

bool scn_read_revision_fields(scn_request *request, scn_revision *revision, bool needs_batch) {
    const json_t *header = request->header;
    revision->author = scn_request_user(request);
    revision->time = request->now;
    revision->message = scn_get_str(header, "message");
    revision->gesture = scn_get_str(header, "gesture");
    if (needs_batch && !scn_need_str(header, "batch", &revision->batch, request->error)) {
        return false;
    }
    if ((needs_batch && revision->batch.len == 0) || revision->batch.len > SCN_MAX_BATCH_BYTES ||
        revision->gesture.len > SCN_MAX_BATCH_BYTES) {
        return scn_fail(request->error, SCN_BAD_INPUT,
                        "`batch` and `gesture` must each have 1 to %d bytes", SCN_MAX_BATCH_BYTES);
    }
    if (revision->message.len > SCN_MAX_REMARK_BYTES) {
        return scn_fail(request->error, SCN_LIMIT,
                        "the message is longer than the limit of %d bytes; shorten it",
                        SCN_MAX_REMARK_BYTES);
    }
    return !scn_has(header, "recovered") ||
           read_recovered(request, json_object_get(header, "recovered"), revision);
}

scn_draft *scn_draft_new(scn_request *request) {
    scn_draft *draft = scn_request_state(request, sizeof *draft, release_draft);
    draft->request = request;
    draft->room = request->room;
    draft->viewed = request->room->viewers > 0;
    draft->linked = request->room->linked;
    return draft;
}

json_t *scn_draft_answer(scn_draft *draft) {
    return draft->answer ? draft->answer : (draft->answer = json_object());
}

// Applying.

static bool locked_by_another(void *context, scn_str id) {
    const scn_draft *draft = context;
    return scn_room_lock_against(draft->room, id, draft->revision.author, draft->request->now);
}

static scn_entity *recall(void *context, scn_str id, size_t age) {
    scn_draft *draft = context;
    draft->needs_store = !draft->db;
    return draft->db ? scn_graves_find(draft->db, draft->room->id, id, age) : NULL;
}

static bool judge(scn_draft *draft, const scn_diff *diff, bool take, scn_outcome *outcome,
                  scn_error *error) {
    scn_apply_options options = {.take = take, .context = draft, .recall = recall};
    if (draft->room->locks.count > 0) {
        options.locked_by_another = locked_by_another;
    }
    return scn_apply(draft->room->scene, diff, &options, outcome, error);
}

static void add_outcome(scn_draft *draft, scn_outcome *outcome) {
    if (draft->outcome.steps.count == 0) {
        scn_outcome_free(&draft->outcome);
        draft->outcome = *outcome;
        return;
    }
    scn_diff_append(&draft->outcome.effects, &outcome->effects);
    for (size_t i = 0; i < outcome->steps.count; i++) {
        SCN_PUSH(draft->outcome.steps, outcome->steps.items[i]);
    }
    outcome->steps.count = 0;
    scn_outcome_free(outcome);
}

static void note_conflicts(scn_draft *draft, const scn_outcome *outcome, scn_conflict_list *left) {
    for (size_t i = 0; i < outcome->conflicts.count; i++) {
        scn_conflict_record record = scn_draft_describe(draft, &outcome->conflicts.items[i]);
        if (left) {
            scn_conflict_list_add(left, &record);
        } else {
            scn_draft_open_conflict(draft, &record);
        }
    }
}

static bool refuse_atomic(scn_draft *draft, const scn_outcome *outcome, scn_error *error) {
    scn_conflict_list list = {0};
    size_t count = outcome->conflicts.count;
    note_conflicts(draft, outcome, &list);
    scn_conflict_list_move(&list, scn_request_reply(draft->request), "conflicts");
    return scn_fail(error, SCN_CONFLICT,
                    "%zu of the changes would conflict with other work, so none was made", count);
}

bool scn_draft_apply(scn_draft *draft, const scn_diff *diff, scn_conflict_list *left,
                     scn_error *error) {
    scn_outcome outcome = {0};
    if (!judge(draft, diff, false, &outcome, error)) {
        return false;
    }
    bool accepted = true;
    if (outcome.conflicts.count > 0 && !draft->db) {
        draft->needs_store = true;
    } else if (outcome.conflicts.count > 0 && draft->atomic) {
        accepted = refuse_atomic(draft, &outcome, error);
    } else {
        note_conflicts(draft, &outcome, left);
    }
    add_outcome(draft, &outcome);
    return accepted;
}

bool scn_draft_take(scn_draft *draft, const scn_diff *diff, scn_conflict_list *left, bool *taken,
                    scn_error *error) {
    scn_outcome outcome = {0};
    if (!judge(draft, diff, true, &outcome, error)) {
        return false;
    }
    *taken = outcome.conflicts.count == 0;
    if (*taken) {
        add_outcome(draft, &outcome);
    } else {
        if (left) {
            note_conflicts(draft, &outcome, left);
        }
        scn_outcome_roll_back(&outcome, draft->room->scene);
        scn_outcome_free(&outcome);
    }
    return true;
}

// Deciding.

static bool repeat_answer(scn_draft *draft) {
    scn_receipt receipt;
    if (draft->dry_run || !scn_batches_find(draft->db, draft->room->id, draft->batch, &receipt)) {
        return false;
    }
    scn_buf header = {0};
    scn_write_result(&header, draft->request->id, &receipt, true);
    draft->request->parcel = scn_parcel_new(SCN_PARCEL_REPLY, scn_buf_str(&header), (scn_str){0});
    scn_buf_free(&header);
    draft->duplicate = true;
    return true;
}

static bool comes_in_order(scn_draft *draft, scn_error *error) {
    scn_str after = scn_get_str(draft->request->header, "after");
    scn_receipt receipt;
    return after.len == 0 ||
           scn_batches_find(draft->db, draft->room->id, scn_batch_of(after), &receipt) ||
           scn_fail(error, SCN_STORAGE,
                    "the batch before this one was not stored; send them again in order");
}

static bool decide_with_store(scn_request *request, scn_db *db) {
    scn_draft *draft = request->state;
    scn_room *room = request->room;
    const json_t *recovered = json_object_get(request->header, "recovered");
    draft->db = db;
    if (repeat_answer(draft)) {
        return true;
    }
    scn_scene_links(room->scene);
    draft->linked = true;
    int64_t highest = scn_batches_highest(db, room->id, draft->batch.run);
    draft->highest = highest > draft->batch.counter ? highest : draft->batch.counter;
    bool decided = comes_in_order(draft, request->error) &&
                   scn_draft_recover_conflicts(draft, recovered, request->error) &&
                   draft->decide(draft, request->error) && !scn_db_failed(db);
    if (decided) {
        scn_draft_seal(draft);
    }
    if (!decided || draft->dry_run) {
        scn_outcome_roll_back(&draft->outcome, room->scene);
    }
    // The loop should not be the one to free it.
    if (!decided || draft->dry_run || draft->large) {
        scn_outcome_free(&draft->outcome);
    }
    scn_buf_free(&request->body);
    draft->db = NULL;
    return decided;
}

void scn_draft_start(scn_request *request, const char *kind, scn_job_kind scale,
                     scn_decide_fn *decide) {
    scn_draft *draft = scn_draft_new(request);
    draft->decide = decide;
    draft->atomic = scn_get_bool(request->header, "atomic", false);
    draft->dry_run = scn_get_bool(request->header, "dry_run", false);
    draft->revision.kind = scn_str_of(kind);
    if (!scn_read_revision_fields(request, &draft->revision, !draft->dry_run)) {
        scn_request_end(request);
        return;
    }
    draft->batch = scn_batch_of(draft->revision.batch);
    if (!draft->linked && scale == SCN_JOB_QUICK) {
        scale = scn_request_scale(request);
    }
    scn_request_work(request, scale, decide_with_store, scn_draft_store);
}
