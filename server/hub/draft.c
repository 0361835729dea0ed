#include "server/hub/draft.h"

#include "server/hub/follower.h"
#include "server/hub/upkeep.h"
#include "server/store/names.h"

#define MAX_BATCH_BYTES 128
#define MAX_MESSAGE_BYTES 4096
#define MAX_RUNS 8192
#define GRAVE_OVERHEAD 256

typedef struct run {
    int64_t highest;
    char id[];
} run;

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
    if ((needs_batch && revision->batch.len == 0) || revision->batch.len > MAX_BATCH_BYTES ||
        revision->gesture.len > MAX_BATCH_BYTES) {
        return scn_fail(request->error, SCN_BAD_INPUT,
                        "`batch` and `gesture` must each have 1 to %d bytes", MAX_BATCH_BYTES);
    }
    if (revision->message.len > MAX_MESSAGE_BYTES) {
        return scn_fail(request->error, SCN_LIMIT,
                        "the message is longer than the limit of %d bytes; shorten it",
                        MAX_MESSAGE_BYTES);
    }
    return !scn_has(header, "recovered") ||
           read_recovered(request, json_object_get(header, "recovered"), revision);
}

static scn_draft *new_draft(scn_request *request, const char *kind, scn_decide_fn *decide) {
    scn_draft *draft = scn_request_state(request, sizeof *draft, release_draft);
    draft->request = request;
    draft->room = request->room;
    draft->decide = decide;
    draft->atomic = scn_get_bool(request->header, "atomic", false);
    draft->dry_run = scn_get_bool(request->header, "dry_run", false);
    draft->viewed = request->room->viewers > 0;
    draft->revision.kind = scn_str_of(kind);
    if (!scn_read_revision_fields(request, &draft->revision, !draft->dry_run)) {
        return NULL;
    }
    draft->batch = scn_batch_of(draft->revision.batch);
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
        note_conflicts(draft, &outcome, left);
        scn_outcome_roll_back(&outcome, draft->room->scene);
        scn_outcome_free(&outcome);
    }
    return true;
}

// Storing.

static bool write_graves(scn_draft *draft, scn_db *db) {
    for (; draft->graves_stored < draft->graves.count; draft->graves_stored++) {
        const scn_entity *grave = draft->graves.items[draft->graves_stored];
        if (draft->large && !scn_db_spend(db, GRAVE_OVERHEAD + scn_entity_text(grave).len)) {
            return false;
        }
        scn_graves_add(db, draft->room->id, draft->revision.number, grave);
    }
    return true;
}

static void write_revision(scn_draft *draft, scn_db *db) {
    int64_t scene = draft->room->id;
    if (draft->blob) {
        draft->revision.blob = draft->staging.id;
        scn_blob_keep(db, draft->staging.id);
    }
    scn_log_add(db, scene, &draft->revision, draft->touched.items, draft->touched.count);
    for (size_t i = 0; i < draft->closed.count; i++) {
        scn_conflicts_remove(db, scene, draft->closed.items[i]);
    }
    for (size_t i = 0; i < draft->opened.count; i++) {
        scn_conflicts_put(db, scene, &draft->opened.items[i]);
    }
    if (draft->new_conflicts > 0) {
        scn_conflicts_set_last_id(db, scene, draft->last_conflict);
    }
    if (draft->schema) {
        scn_schemas_add(db, scene, draft->revision.number, draft->schema);
    }
}

static bool write_draft(scn_request *request, scn_commit *commit) {
    scn_draft *draft = request->state;
    if (draft->makes_revision) {
        if ((draft->blob && !scn_blob_stage(commit->db, draft->blob, &draft->staging)) ||
            !write_graves(draft, commit->db)) {
            return false;
        }
        write_revision(draft, commit->db);
    }
    scn_batches_add(commit->db, &commit->batches, draft->room->id, draft->batch, &draft->receipt);
    return true;
}

static void settle(scn_room *room) {
    if (--room->unstored == 0) {
        scn_room_stir(room);
    }
}

static void roll_back(scn_request *request) {
    scn_draft *draft = request->state;
    scn_room *room = request->room;
    if (draft->large) {
        scn_upkeep_unload(room);
    } else {
        scn_outcome_roll_back(&draft->outcome, room->scene);
    }
    room->tip = room->head;
    scn_room_forget_runs(room);
    settle(room);
}

static void publish_revision(scn_draft *draft) {
    scn_room *room = draft->room;
    room->head = (scn_place){draft->revision.number, draft->revision.hash};
    room->entities = draft->revision.entities;
    room->conflicts += draft->new_conflicts - (int64_t)draft->closed.count;
    room->scene_bytes = draft->scene_bytes;
    room->log_bytes += draft->log_bytes;
    room->undigested++;
    if (draft->schema) {
        free(room->schema);
        room->schema = scn_str_dup(draft->schema->name);
    }
    room->hub->counters.revisions++;
    room->hub->counters.conflicts += (uint64_t)draft->new_conflicts;
    scn_broadcast_revision(room, draft->event, draft->view_event);
    scn_follower *author = scn_follower_find(draft->request->peer, room);
    if (author && draft->outcome.effects.changes.count > 0) {
        scn_presence_touch(author, &draft->outcome.effects);
    }
    scn_upkeep_snapshot(room);
}

static void stored(scn_request *request) {
    scn_draft *draft = request->state;
    if (draft->makes_revision) {
        publish_revision(draft);
    }
    settle(request->room);
    scn_request_end(request);
}

static void remember_run(scn_room *room, scn_batch batch, int64_t highest) {
    run *known = scn_table_get(&room->runs, batch.run);
    if (!known) {
        if (room->runs.count >= MAX_RUNS) {
            scn_room_forget_runs(room);
        }
        known = scn_alloc(sizeof *known + batch.run.len);
        memcpy(known->id, batch.run.ptr, batch.run.len);
        scn_table_put(&room->runs, (scn_str){known->id, batch.run.len}, known);
    }
    known->highest = highest;
}

static void store(scn_request *request) {
    scn_draft *draft = request->state;
    scn_room *room = request->room;
    room->linked = !draft->schema;
    if (draft->duplicate || draft->dry_run) {
        request->hub->counters.duplicates += draft->duplicate;
        room->linked = draft->linked;
        scn_request_end(request);
        return;
    }
    remember_run(room, draft->batch, draft->highest);
    room->tip = (scn_place){draft->receipt.revision, draft->receipt.hash};
    room->unstored++;
    request->roll_back = roll_back;
    if (draft->large) {
        scn_request_stage(request, write_draft, stored);
    } else {
        scn_request_let_go(request);
        scn_request_write(request, write_draft, stored);
    }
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
    scn_draft *draft = new_draft(request, kind, decide);
    if (!draft) {
        scn_request_end(request);
        return;
    }
    draft->linked = request->room->linked;
    if (!draft->linked && scale == SCN_JOB_QUICK) {
        scale = scn_request_scale(request);
    }
    scn_request_work(request, scale, decide_with_store, store);
}

// Whether the room knows, without the store, that the batch is new and in its turn.
static bool is_next_of_its_run(const scn_draft *draft) {
    const run *known = scn_table_get(&draft->room->runs, draft->batch.run);
    scn_str after = scn_get_str(draft->request->header, "after");
    scn_batch before = scn_batch_of(after);
    return known && draft->batch.counter > known->highest &&
           (after.len == 0 ||
            (before.counter == known->highest && scn_str_equal(before.run, draft->batch.run)));
}

bool scn_draft_try(scn_request *request, scn_decide_fn *decide) {
    scn_room *room = request->room;
    if (!room->scene || !room->linked) {
        return false;
    }
    scn_draft *draft = new_draft(request, NULL, decide);
    if (draft && !draft->dry_run && draft->revision.recovered_by.len == 0 &&
        is_next_of_its_run(draft)) {
        if (decide(draft, NULL) && !draft->needs_store) {
            draft->highest = draft->batch.counter;
            scn_draft_seal(draft);
            store(request);
            return true;
        }
        scn_outcome_roll_back(&draft->outcome, room->scene);
    }
    // A refusal too is left to the longer way, which judges only against what is on disk.
    release_draft(request);
    free(request->state);
    request->state = NULL;
    request->release = NULL;
    request->error->status = SCN_OK;
    return false;
}
