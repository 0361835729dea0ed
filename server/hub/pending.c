#include "server/hub/pending.h"

#include "server/hub/merge_note.h"
#include "server/hub/quota.h"
#include "server/store/names.h"

#include <assert.h>

static void release_pending(scn_request *request) {
    scn_pending *pending = request->state;
    scn_outcome_free(&pending->outcome);
    for (size_t i = 0; i < pending->tombstones.count; i++) {
        scn_entity_release(pending->tombstones.items[i]);
    }
    free(pending->tombstones.items);
    free(pending->index_entries.items);
    free(pending->opened.items);
    free(pending->closed.items);
    scn_table_free(&pending->conflict_keys);
    scn_schema_release(pending->schema);
    scn_schema_release(pending->learned);
    json_decref(pending->answer);
    json_decref(pending->merged);
    scn_blob_release(pending->blob);
    scn_outgoing_release(pending->events.current);
    scn_outgoing_release(pending->events.view);
    scn_outgoing_release(pending->events.released);
    scn_arena_free(&pending->arena);
    scn_buf_free(&pending->texts);
}

static bool read_recovered(scn_request *request, const json_t *recovered, scn_revision *revision) {
    static const char *const kinds[] = {"resolve", "undo", "restore", "merge", NULL};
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
    if (revision->message.len > SCN_MAX_REVISION_MESSAGE_BYTES) {
        return scn_fail(request->error, SCN_LIMIT,
                        "the message is longer than the limit of %d bytes; shorten it",
                        SCN_MAX_REVISION_MESSAGE_BYTES);
    }
    return !scn_has(header, "recovered") ||
           read_recovered(request, json_object_get(header, "recovered"), revision);
}

scn_pending *scn_pending_new(scn_request *request) {
    scn_pending *pending = scn_request_state(request, sizeof *pending, release_pending);
    pending->request = request;
    pending->room = request->room;
    pending->viewed = request->room->viewers > 0;
    pending->released = request->room->released > 0;
    pending->linked = request->room->linked;
    return pending;
}

json_t *scn_pending_answer(scn_pending *pending) {
    return pending->answer ? pending->answer : (pending->answer = json_object());
}

// Applying.

static bool locked_by_another(void *context, scn_str id) {
    const scn_pending *pending = context;
    return scn_room_lock_against(pending->room, id, pending->revision.author,
                                 pending->request->now);
}

static scn_entity *recall(void *context, scn_str id, size_t age) {
    scn_pending *pending = context;
    pending->needs_store = !pending->db;
    return pending->db ? scn_tombstones_find(pending->db, pending->room->id, id, age) : NULL;
}

static bool judge(scn_pending *pending, const scn_diff *diff, bool take, scn_outcome *outcome,
                  scn_error *error) {
    scn_apply_options options = {
        .take = take, .context = pending, .recall = recall, .base = pending->base};
    if (pending->room->locks.count > 0) {
        options.locked_by_another = locked_by_another;
    }
    if (!scn_apply(pending->room->scene, diff, &options, outcome, error)) {
        return false;
    }
    // Under a lock on the whole scene the engine holds every change that it asks about. Should it
    // have let one through, the diff is refused and stays with its author.
    if (outcome->steps.count > 0 &&
        !scn_room_check_unlocked(pending->room, pending->revision.author, pending->request->now,
                                 error)) {
        scn_outcome_roll_back(outcome, pending->room->scene);
        scn_outcome_free(outcome);
        return false;
    }
    return true;
}

static void add_outcome(scn_pending *pending, scn_outcome *outcome) {
    if (pending->outcome.steps.count == 0 && !pending->outcome.schema_before) {
        scn_outcome_free(&pending->outcome);
        pending->outcome = *outcome;
        return;
    }
    if (!pending->outcome.schema_before) {
        pending->outcome.schema_before = outcome->schema_before;
        outcome->schema_before = NULL;
    }
    scn_diff_append(&pending->outcome.effects, &outcome->effects);
    for (size_t i = 0; i < outcome->steps.count; i++) {
        SCN_PUSH(pending->outcome.steps, outcome->steps.items[i]);
    }
    outcome->steps.count = 0;
    scn_outcome_free(outcome);
}

static void record_conflicts(scn_pending *pending, const scn_outcome *outcome,
                             scn_conflict_list *left) {
    for (size_t i = 0; i < outcome->conflicts.count; i++) {
        scn_conflict_record record = scn_pending_describe(pending, &outcome->conflicts.items[i]);
        if (left) {
            scn_conflict_list_add(left, &record);
        } else {
            scn_pending_open_conflict(pending, &record);
        }
    }
}

static bool refuse_atomic(scn_pending *pending, const scn_outcome *outcome, scn_error *error) {
    scn_conflict_list list = {0};
    size_t count = outcome->conflicts.count;
    record_conflicts(pending, outcome, &list);
    scn_conflict_list_move(&list, scn_request_reply(pending->request), "conflicts");
    return scn_fail(error, SCN_CONFLICT,
                    "%zu of the changes would conflict with other work, so none was made", count);
}

bool scn_pending_apply(scn_pending *pending, const scn_diff *diff, scn_conflict_list *left,
                       scn_error *error) {
    scn_outcome outcome = {0};
    if (!judge(pending, diff, false, &outcome, error)) {
        return false;
    }
    bool accepted = true;
    if (outcome.conflicts.count > 0 && !pending->db) {
        pending->needs_store = true;
    } else if (outcome.conflicts.count > 0 && pending->atomic) {
        accepted = refuse_atomic(pending, &outcome, error);
    } else {
        record_conflicts(pending, &outcome, left);
    }
    add_outcome(pending, &outcome);
    return accepted;
}

bool scn_pending_take(scn_pending *pending, const scn_diff *diff, scn_conflict_list *left,
                      bool *taken, scn_error *error) {
    scn_outcome outcome = {0};
    if (!judge(pending, diff, true, &outcome, error)) {
        return false;
    }
    *taken = outcome.conflicts.count == 0;
    if (*taken) {
        add_outcome(pending, &outcome);
    } else {
        if (left) {
            record_conflicts(pending, &outcome, left);
        }
        scn_outcome_roll_back(&outcome, pending->room->scene);
        scn_outcome_free(&outcome);
    }
    return true;
}

// Deciding.

static bool repeat_answer(scn_pending *pending) {
    scn_receipt receipt;
    if (pending->dry_run ||
        !scn_batches_find(pending->db, pending->room->id, pending->batch, &receipt)) {
        return false;
    }
    scn_buf header = {0};
    scn_write_result(&header, pending->request->id, &receipt, true);
    pending->request->outgoing =
        scn_outgoing_new(SCN_OUTGOING_REPLY, scn_buf_str(&header), (scn_str){0});
    scn_buf_free(&header);
    pending->duplicate = true;
    return true;
}

static bool comes_in_order(scn_pending *pending, scn_error *error) {
    scn_str after = scn_get_str(pending->request->header, "after");
    scn_receipt receipt;
    return after.len == 0 ||
           scn_batches_find(pending->db, pending->room->id, scn_batch_of(after), &receipt) ||
           scn_fail(error, SCN_STORAGE,
                    "the batch before this one was not stored; send them again in order");
}

static bool decide_with_store(scn_request *request, scn_db *db) {
    scn_pending *pending = request->state;
    scn_room *room = request->room;
    const json_t *recovered = json_object_get(request->header, "recovered");
    assert(room->owner == request && room->unstored == 0);
    pending->db = db;
    if (repeat_answer(pending)) {
        return true;
    }
    scn_scene_links(room->scene);
    pending->linked = true;
    int64_t highest = scn_batches_highest(db, room->id, pending->batch.run);
    pending->highest = highest > pending->batch.counter ? highest : pending->batch.counter;
    // Only now, so that a batch that is stored already gets its answer.
    if (pending->refusal) {
        *request->error = *pending->refusal;
        return false;
    }
    bool decided = comes_in_order(pending, request->error) &&
                   scn_pending_recover_conflicts(pending, recovered, request->error) &&
                   pending->decide(pending, request->error) && !scn_db_failed(db);
    if (decided) {
        scn_pending_finalise(pending);
    }
    if (!decided || pending->dry_run) {
        scn_outcome_roll_back(&pending->outcome, room->scene);
    }
    // The loop should not be the one to free it.
    if (!decided || pending->dry_run || pending->large) {
        scn_outcome_free(&pending->outcome);
    }
    scn_buf_free(&request->body);
    pending->db = NULL;
    return decided;
}

void scn_pending_start(scn_request *request, const char *kind, scn_job_kind scale,
                       scn_decide_fn *decide) {
    scn_pending *pending = scn_pending_new(request);
    pending->decide = decide;
    pending->atomic = scn_get_bool(request->header, "atomic", false);
    pending->dry_run = scn_get_bool(request->header, "dry_run", false);
    pending->revision.kind = scn_str_of(kind);
    if (!scn_read_revision_fields(request, &pending->revision, !pending->dry_run)) {
        scn_request_end(request);
        return;
    }
    const json_t *merged = json_object_get(json_object_get(request->header, "recovered"), "merged");
    pending->merged = merged ? scn_merge_note_recover(request->room, merged) : NULL;
    scn_error refusal;
    if (!pending->dry_run &&
        !scn_quota_has_room(request->room, request->room->project, request->body.len, &refusal)) {
        pending->refusal = scn_arena_copy(&pending->arena, &refusal, sizeof refusal);
    }
    pending->batch = scn_batch_of(pending->revision.batch);
    if (!pending->linked && scale == SCN_JOB_QUICK) {
        scale = scn_request_scale(request);
    }
    scn_request_work(request, scale, decide_with_store, scn_pending_store);
}
