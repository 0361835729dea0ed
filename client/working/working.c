// A turn goes through these steps in order, leaving out those that have nothing to do. Each step
// that needs the outside returns an action, and names what goes on from its answer.
//
//     read the file -> keep copies of undelivered work -> review git -> read blobs -> intake
//         -> carry out a decision, or retry refused work, and run the intake again
//         -> keep a copy of the save -> write the file
#include "client/working/working.h"

#include "client/working/attach.h"
#include "client/working/authors.h"
#include "client/working/intake.h"
#include "client/working/rewrite.h"
#include "client/working/switches.h"
#include "client/working/tables.h"
#include "client/working/unsent.h"

#include <assert.h>

typedef scn_action continuation(scn_working *w, const scn_answer *answer);

// What lasts for one turn.
typedef struct turn_state {
    scn_turn asked;
    continuation *next; // NULL between turns
    scn_sighting seen;
    scn_undelivered undelivered;
    scn_buf content; // of a write that is not the view's
    scn_action write;
    continuation *after_write;
    scn_needs needs; // that the write has brought
    scn_arena need_texts;
    bool resumes_branch;
    bool has_retried;
} turn_state;

struct scn_working {
    char *file;
    char *word;
    char *user;
    scn_working_options options;
    const scn_asset_folder *assets;

    scn_replica *replica;
    scn_ledger *ledger;
    scn_reporter *reporter;
    scn_intake *intake;
    scn_rewrite rewrite;
    scn_pacing pacing;

    scn_decision decision; // until it has been carried out
    bool restores_missing; // `clone` was run again
    bool retry_due;        // refused work has not been offered since the start, or the last save
    bool has_cleared_up;
    turn_state turn;
    scn_working_status status; // the parts that the last turn left
};

static void on_replica_event(void *context, const scn_replica_event *event) {
    scn_working *w = context;
    scn_authors_on_event(w->replica, event);
    scn_unsent_on_event(w->replica, event);
    scn_reporter_on_replica_event(w->reporter, event);
}

scn_working *scn_working_open(scn_local *store, int64_t key, const char *file,
                              const scn_working_options *options, scn_error *error) {
    scn_working *w = scn_alloc(sizeof *w);
    w->file = scn_strdup(file);
    w->word = scn_command_word(file);
    w->options = options ? *options : (scn_working_options){0};
    w->decision = w->options.decision;
    w->retry_due = w->decision != SCN_DECIDE_DISCARD;
    w->pacing.patient = w->options.patient;
    scn_replica_options replica = {.store = store,
                                   .key = key,
                                   .pull_only = w->options.pull_only,
                                   .in_order = true,
                                   .on_event = on_replica_event,
                                   .context = w};
    if (!scn_working_tables_migrate(store, error) ||
        !(w->replica = scn_replica_open(&replica, error))) {
        scn_working_close(w);
        return NULL;
    }
    w->ledger = scn_ledger_open(w->replica, w->file);
    w->reporter = scn_reporter_new(w->replica, w->word, w->options.patient);
    w->intake = scn_intake_new(&(scn_intake_parts){w->replica, w->ledger, w->reporter, &w->pacing,
                                                   &w->options, w->file, w->word});
    if (!scn_ledger_refresh(w->ledger, error)) {
        scn_working_close(w);
        return NULL;
    }
    w->status.attached = scn_ledger_record(w->ledger)->attached;
    return w;
}

void scn_working_close(scn_working *working) {
    if (!working) {
        return;
    }
    assert(!working->turn.next);
    scn_rewrite_free(&working->rewrite);
    scn_intake_free(working->intake);
    scn_reporter_free(working->reporter);
    scn_ledger_close(working->ledger);
    scn_replica_close(working->replica);
    free(working->file);
    free(working->word);
    free(working->user);
    free(working);
}

void scn_working_unload(scn_working *working) {
    assert(!working->turn.next);
    scn_intake_unload(working->intake);
    scn_rewrite_free(&working->rewrite);
    scn_ledger_unload(working->ledger);
    scn_replica_unload(working->replica);
}

scn_replica *scn_working_replica(scn_working *working) {
    return working->replica;
}

void scn_working_set_assets(scn_working *working, const scn_asset_folder *assets) {
    working->assets = assets;
}

bool scn_working_publish(scn_working *working, const char *name, scn_str content,
                         const scn_schema *schema, int64_t wall_clock, scn_error *error) {
    scn_publication what = {name, working->file, content, schema, wall_clock};
    size_t mended = 0;
    if (!scn_ledger_refresh(working->ledger, error) ||
        !scn_attach_publish(working->replica, working->ledger, &what, &mended, error)) {
        return false;
    }
    if (mended) {
        scn_file_events_add(
            scn_working_events(working), SCN_FILE_OTHER,
            "gave fresh ids to %zu entit%s whose id was repeated; `scenesync status` "
            "shows where a copy of the old file is kept",
            mended, mended == 1 ? "y" : "ies");
    }
    return true;
}

bool scn_working_clone(scn_working *working, const char *name, scn_error *error) {
    working->restores_missing = true;
    return scn_ledger_refresh(working->ledger, error) &&
           scn_attach_follow(working->replica, working->ledger, name, working->file, error);
}

// The steps of a turn

static scn_file_record *record_of(const scn_working *w) {
    return scn_ledger_record(w->ledger);
}

static scn_condition *condition_of(const scn_working *w) {
    return scn_intake_condition(w->intake);
}

static bool is_syncing(const scn_working *w) {
    return w->turn.asked.kind == SCN_TURN_SYNC || w->turn.asked.kind == SCN_TURN_SYNC_OFFLINE;
}

static bool has_server_finished(const scn_working *w) {
    scn_replica_status replica = scn_replica_get_status(w->replica);
    return replica.settled || replica.stuck.status;
}

static scn_action act(scn_working *w, scn_action action, continuation *next) {
    w->turn.next = next;
    return action;
}

// Of several problems, the one that is shown is the one with the highest exit code.
static void add_problem(scn_error *problem, const scn_error *other) {
    if (scn_status_exit_code(other->status) > scn_status_exit_code(problem->status) ||
        !problem->status) {
        *problem = *other;
    }
}

static void find_status(scn_working *w) {
    scn_working_status *status = &w->status;
    const scn_condition *condition = condition_of(w);
    scn_replica_status replica = scn_replica_get_status(w->replica);
    status->state = condition->state;
    status->problem = condition->problem;
    status->missing = w->turn.seen.error.status == SCN_NOT_FOUND;
    scn_error stuck = replica.stuck;
    if (stuck.status && replica.pending) {
        scn_fail(&stuck, stuck.status,
                 "%s. Your work on %s is kept, and goes with the first sync that the server takes",
                 replica.stuck.message, w->file);
    }
    add_problem(&status->problem, &stuck);
    add_problem(&status->problem, &status->failure);
    bool waits = scn_intake_inquiry(w->intake) || w->pacing.deadline == w->pacing.now ||
                 (status->state == SCN_WORKING_BUSY && w->options.patient);
    status->settled = status->failure.status || status->state == SCN_WORKING_PAUSED ||
                      (!waits && has_server_finished(w));
}

static scn_action end_turn(scn_working *w) {
    scn_working_state state = condition_of(w)->state;
    find_status(w);
    if (w->status.failure.status) {
        scn_pacing_try_later(&w->pacing);
    } else if (is_syncing(w) && record_of(w)->has_versions && !record_of(w)->attached &&
               w->status.settled && scn_replica_get_status(w->replica).revision) {
        record_of(w)->attached = true;
        scn_ledger_store(w->ledger, NULL); // or else the next turn does
    }
    w->status.attached |= record_of(w)->attached;
    // Unsent work stays changeable while a save that may undo it is being verified.
    scn_replica_hold_outbox(w->replica,
                            state == SCN_WORKING_UNVERIFIED || state == SCN_WORKING_PAUSED);
    if (is_syncing(w)) {
        scn_reporter_expect(w->reporter);
    }
    scn_rewrite_end(&w->rewrite);
    scn_git_blobs_clear(&w->turn.seen.blobs);
    scn_undelivered_free(&w->turn.undelivered);
    scn_buf_free(&w->turn.content);
    free(w->turn.needs.items);
    scn_arena_free(&w->turn.need_texts);
    w->turn = (turn_state){0};
    return (scn_action){.kind = SCN_ACTION_NONE};
}

static scn_action fail_with(scn_working *w, const scn_error *error) {
    w->status.failure = *error;
    return end_turn(w);
}

static scn_action keep_copy(scn_working *w, scn_copy_kind kind, scn_str content,
                            continuation *next) {
    return act(w, (scn_action){SCN_ACTION_KEEP_COPY, content, .copy = kind}, next);
}

static scn_action on_save_kept(scn_working *w, const scn_answer *answer) {
    if (answer->error.status) {
        return fail_with(w, &answer->error);
    }
    record_of(w)->disk_is_save = false;
    return act(w, w->turn.write, w->turn.after_write);
}

static scn_action write_file(scn_working *w, scn_str content, scn_file_hash hash,
                             continuation *next) {
    const scn_sighting *seen = &w->turn.seen;
    if (scn_hash_equal(hash, seen->hash)) {
        return next(w, &(scn_answer){0});
    }
    w->turn.write = (scn_action){SCN_ACTION_WRITE_FILE, content, .hash = hash};
    w->turn.after_write = next;
    if (record_of(w)->disk_is_save && seen->hash.text[0] &&
        scn_hash_equal(seen->hash, record_of(w)->disk)) {
        return keep_copy(w, SCN_COPY_SAVE, seen->bytes, on_save_kept);
    }
    return act(w, w->turn.write, next);
}

static scn_action fail_to_write(scn_working *w, const scn_error *cause) {
    w->status.failure = *cause;
    if (cause->status == SCN_CONFLICT) {
        scn_fail(&w->status.failure, SCN_IO,
                 "%s is being saved by another program, so it was left alone; try again", w->file);
    }
    return end_turn(w);
}

static scn_action on_missing_found(scn_working *w, const scn_answer *answer) {
    if (!answer->error.status) {
        scn_reporter_on_missing(w->reporter, w->rewrite.agreed_file, &w->turn.needs);
    }
    return end_turn(w);
}

// All of a file that was not there is new to this disk.
static scn_action find_missing(scn_working *w) {
    const scn_scene *scene = w->rewrite.agreed_file;
    if (w->assets && w->rewrite.hash.text[0]) {
        scn_needs_brought(scene, w->turn.seen.hash.text[0] ? &w->rewrite.changes : NULL,
                          &w->turn.need_texts, &w->turn.needs);
    }
    return w->turn.needs.count
               ? act(w, (scn_action){SCN_ACTION_FIND_MISSING, .needs = &w->turn.needs},
                     on_missing_found)
               : end_turn(w);
}

static scn_action on_view_written(scn_working *w, const scn_answer *answer) {
    if (answer->error.status == SCN_CONFLICT) {
        scn_condition *condition = condition_of(w);
        condition->state = SCN_WORKING_BUSY;
        scn_fail(&condition->problem, SCN_IO, "%s", answer->error.message);
        scn_pacing_poll(&w->pacing);
        return end_turn(w);
    }
    if (answer->error.status) {
        return fail_with(w, &answer->error);
    }
    int64_t revision = scn_replica_get_status(w->replica).revision;
    int64_t announced = record_of(w)->announced;
    record_of(w)->attached |= w->rewrite.hash.text[0] && has_server_finished(w);
    if (!scn_rewrite_finish(&w->rewrite, w->ledger, revision, &w->status.failure)) {
        return end_turn(w);
    }
    if (w->rewrite.hash.text[0]) {
        scn_pacing_wrote(&w->pacing, w->rewrite.hash);
        w->turn.seen.error.status = SCN_OK;
    }
    // A restored server counts its revisions again.
    scn_reporter_on_write(w->reporter, w->rewrite.agreed_file, &w->rewrite.changes,
                          announced > revision ? 0 : announced, w->pacing.now);
    return find_missing(w);
}

static scn_action write_view(scn_working *w) {
    scn_replica_status replica = scn_replica_get_status(w->replica);
    if (condition_of(w)->state != SCN_WORKING_IN_STEP || !replica.revision || replica.recovering ||
        (w->turn.asked.kind == SCN_TURN_SYNC && !has_server_finished(w)) ||
        !scn_rewrite_is_due(w->replica, w->ledger) || scn_pacing_awaits_rewrite(&w->pacing)) {
        return end_turn(w);
    }
    if (!scn_rewrite_prepare(&w->rewrite, w->replica, w->ledger, &w->status.failure)) {
        return end_turn(w);
    }
    if (!w->rewrite.hash.text[0]) {
        return on_view_written(w, &(scn_answer){0});
    }
    return write_file(w, scn_buf_str(&w->rewrite.content), w->rewrite.hash, on_view_written);
}

static scn_action run_intake(scn_working *w);

static scn_action run_again_if(scn_working *w, bool succeeded) {
    return succeeded ? run_intake(w) : end_turn(w);
}

// From here on the turn goes by what it has put in the file.
static scn_action on_content_written(scn_working *w, const scn_answer *answer) {
    if (answer->error.status) {
        if (w->turn.asked.kind == SCN_TURN_EDIT) {
            record_of(w)->editing = (scn_file_hash){0};
            scn_ledger_store(w->ledger, NULL);
        }
        return fail_to_write(w, &answer->error);
    }
    if (w->turn.asked.kind == SCN_TURN_OVERWRITE) {
        return end_turn(w);
    }
    w->turn.seen.error.status = SCN_OK;
    w->turn.seen.bytes = scn_buf_str(&w->turn.content);
    w->turn.seen.hash = scn_hash_of(w->turn.seen.bytes);
    if (w->turn.asked.kind == SCN_TURN_EDIT) {
        w->turn.asked.kind = SCN_TURN_CAPTURE;
        w->turn.seen.review = NULL;
    }
    return run_intake(w);
}

static scn_action write_content(scn_working *w) {
    scn_str content = scn_buf_str(&w->turn.content);
    return write_file(w, content, scn_hash_of(content), on_content_written);
}

// The file is written first and taken afterwards, so that a write that fails changes nothing. The
// hash that is recorded beforehand tells whoever takes it, in any process, whose edit it is.
static scn_action write_edit(scn_working *w) {
    if (condition_of(w)->state != SCN_WORKING_IN_STEP || scn_intake_verdict(w->intake)) {
        return fail_to_write(w, &(scn_error){SCN_CONFLICT, ""});
    }
    const scn_versions *versions = scn_ledger_versions(w->ledger, &w->status.failure);
    scn_read_options options = {.file = w->file, .like = versions ? versions->latest : NULL};
    scn_scene *scene =
        versions ? scn_scene_read(w->turn.asked.content, &options, &w->status.failure) : NULL;
    if (!scene) {
        return end_turn(w);
    }
    record_of(w)->editing_has_own_order = scn_versions_give_order(versions, scene);
    scn_scene_write(scene, &w->turn.content);
    scn_scene_free(scene);
    record_of(w)->editing = scn_hash_of(scn_buf_str(&w->turn.content));
    w->turn.seen.look_only = false;
    return scn_ledger_store(w->ledger, &w->status.failure) ? write_content(w) : end_turn(w);
}

static scn_action overwrite(scn_working *w) {
    const scn_sighting *seen = &w->turn.seen;
    const scn_file_record *record = record_of(w);
    if (seen->error.status && seen->error.status != SCN_NOT_FOUND) {
        return fail_to_write(w, &seen->error);
    }
    bool has_save = !seen->error.status && !scn_hash_equal(seen->hash, record->disk) &&
                    !scn_hash_equal(seen->hash, record->writing);
    bool has_work = has_save || record->unverified.text[0] || condition_of(w)->server_refused ||
                    scn_replica_get_status(w->replica).pending;
    if (has_work && !scn_str_equal(seen->bytes, w->turn.asked.content)) {
        scn_fail(&w->status.failure, SCN_BAD_INPUT,
                 "%s is tracked and has work that was not sent, so it was left alone; run "
                 "`scenesync sync %s` first, or write to another file",
                 w->file, w->word);
        return end_turn(w);
    }
    scn_buf_add(&w->turn.content, w->turn.asked.content);
    return write_content(w);
}

// NULL unless a decision has asked for it, and git has it.
static const scn_git_blob *head_blob(const scn_working *w) {
    const scn_sighting *seen = &w->turn.seen;
    const scn_git_blob *blob =
        seen->review ? scn_git_blobs_find(&seen->blobs, seen->review->head) : NULL;
    return blob && blob->bytes.len ? blob : NULL;
}

// Stores the record, and then puts HEAD's version in the file.
static scn_action give_to_git(scn_working *w, const scn_git_blob *head) {
    scn_file_record *record = record_of(w);
    scn_buf_add(&w->turn.content, scn_buf_str(&head->bytes));
    record->given_to_git = scn_hash_of(scn_buf_str(&head->bytes));
    scn_git_version version = {head->id,
                               .other_branch = w->turn.seen.review->claim == SCN_GIT_OTHER_BRANCH};
    scn_buf list = {0};
    scn_git_blobs_list_bases(&list, record->git_blobs, &(scn_git_versions){&version, 1, 1},
                             (scn_str){0});
    scn_ledger_set_text(&record->git_blobs, scn_buf_str(&list));
    scn_buf_free(&list);
    return scn_ledger_store(w->ledger, &w->status.failure) ? write_content(w) : end_turn(w);
}

static scn_action pause_syncing(scn_working *w) {
    const scn_condition *condition = condition_of(w);
    bool is_taken = condition->state == SCN_WORKING_IN_STEP || condition->server_refused;
    if (!is_taken && condition->state < SCN_WORKING_WITH_GIT && w->turn.seen.hash.text[0]) {
        scn_file_events_add(scn_working_events(w), SCN_FILE_HELD,
                            "it holds a save that could not be taken, so it was left as it is");
    }
    record_of(w)->paused = true;
    if (is_taken && head_blob(w)) {
        return give_to_git(w, head_blob(w));
    }
    return run_again_if(w, scn_ledger_store(w->ledger, &w->status.failure));
}

static scn_action on_discarded_kept(scn_working *w, const scn_answer *answer) {
    if (answer->error.status) {
        return fail_with(w, &answer->error);
    }
    scn_file_events_add(scn_working_events(w), SCN_FILE_OTHER,
                        "the save was set aside as %.*s; if it is open in your editor, reopen the "
                        "scene",
                        SCN_FMT(answer->bytes));
    if (head_blob(w) && w->turn.seen.review->claim == SCN_GIT_OTHER_BRANCH) {
        return give_to_git(w, head_blob(w));
    }
    return run_again_if(w, scn_intake_discard(w->intake, &w->turn.seen, &w->status.failure));
}

static scn_action discard(scn_working *w) {
    const scn_condition *condition = condition_of(w);
    const scn_sighting *seen = &w->turn.seen;
    bool missing = seen->error.status == SCN_NOT_FOUND;
    bool claimed = seen->review && seen->review->claim;
    if (condition->hold == SCN_HOLD_FROM_GIT ||
        (missing && !claimed && condition->state != SCN_WORKING_PAUSED)) {
        return run_again_if(w, scn_intake_discard(w->intake, seen, &w->status.failure));
    }
    // A file that could not be read cannot be copied either.
    if (!seen->error.status &&
        (condition->state == SCN_WORKING_HELD || condition->state == SCN_WORKING_REFUSED)) {
        return keep_copy(w, SCN_COPY_DISCARDED, seen->bytes, on_discarded_kept);
    }
    if (condition->state == SCN_WORKING_IN_STEP) {
        scn_file_events_add(scn_working_events(w), SCN_FILE_OTHER, "no save is held");
    }
    return run_intake(w);
}

static scn_action decide(scn_working *w) {
    scn_decision decision = w->decision;
    w->decision = SCN_DECIDE_NOTHING;
    if (decision == SCN_DECIDE_PAUSE) {
        return pause_syncing(w);
    }
    if (decision == SCN_DECIDE_DISCARD) {
        return discard(w);
    }
    scn_error *error = &w->status.failure;
    return run_again_if(w, decision == SCN_DECIDE_CONFIRM ? scn_intake_confirm(w->intake, error)
                                                          : scn_intake_revert(w->intake, error));
}

// What has just come, such as another schema, may let refused work through. So it is offered at
// once, and if it does not fit, again when the replica has caught up.
static bool is_time_to_retry(scn_working *w) {
    scn_replica_status replica = scn_replica_get_status(w->replica);
    if (!condition_of(w)->server_refused) {
        w->retry_due &= condition_of(w)->state != SCN_WORKING_IN_STEP;
        if (replica.settled) {
            scn_pacing_nothing_is_refused(&w->pacing);
        }
        return false;
    }
    scn_refusal refusal;
    return !w->turn.has_retried && scn_unsent_get_refusal(w->replica, &refusal, NULL) &&
           refusal.can_retry &&
           (w->retry_due || (!replica.archived && !scn_pacing_awaits_retry(&w->pacing)));
}

static scn_action retry(scn_working *w) {
    bool queued = false;
    bool tried = scn_intake_retry(w->intake, &queued, &w->status.failure);
    w->turn.has_retried = true;
    w->retry_due = !queued && !scn_replica_get_status(w->replica).caught_up;
    if (!queued) {
        scn_pacing_awaits_retry(&w->pacing);
    }
    return run_again_if(w, tried);
}

static scn_action on_stranded_kept(scn_working *w, const scn_answer *answer) {
    if (answer->error.status) {
        return fail_with(w, &answer->error);
    }
    scn_file_events_add(scn_working_events(w), SCN_FILE_REFUSED,
                        "a save was replaced before the server could say what it was made from, so "
                        "it was not sent. It is kept in %.*s",
                        SCN_FMT(answer->bytes));
    return run_again_if(w, scn_intake_drop_stranded(w->intake, &w->status.failure));
}

static bool is_ripe(const scn_working *w) {
    scn_working_state state = condition_of(w)->state;
    return w->decision && state != SCN_WORKING_BUSY &&
           (state != SCN_WORKING_UNVERIFIED || w->decision == SCN_DECIDE_PAUSE);
}

static scn_action go_on_syncing(scn_working *w) {
    // Sending a refused save again is all that confirming it can mean.
    if (w->decision == SCN_DECIDE_CONFIRM && condition_of(w)->server_refused) {
        w->decision = SCN_DECIDE_NOTHING;
    }
    if (w->restores_missing && w->turn.seen.error.status == SCN_NOT_FOUND &&
        condition_of(w)->state == SCN_WORKING_REFUSED) {
        w->decision = SCN_DECIDE_DISCARD;
    }
    w->restores_missing = false;
    if (w->decision != SCN_DECIDE_PAUSE && is_time_to_retry(w)) {
        return retry(w);
    }
    if (is_ripe(w)) {
        return decide(w);
    }
    if ((w->options.message &&
         !scn_unsent_label(w->replica, w->options.message, &w->status.failure)) ||
        !scn_unsent_next_undelivered(w->replica, &w->turn.undelivered, &w->status.failure)) {
        return end_turn(w);
    }
    if (w->turn.undelivered.exists) {
        scn_pacing_go_on(&w->pacing);
    }
    return write_view(w);
}

static scn_action run_intake(scn_working *w) {
    if (!scn_intake_run(w->intake, &w->turn.seen, &w->status.failure)) {
        return end_turn(w);
    }
    scn_str stranded = scn_buf_str(&condition_of(w)->stranded);
    if (stranded.len) {
        return keep_copy(w, SCN_COPY_DISPLACED, stranded, on_stranded_kept);
    }
    switch (w->turn.asked.kind) {
    case SCN_TURN_EDIT:
        return write_edit(w);
    case SCN_TURN_OVERWRITE:
        return overwrite(w);
    default:
        return is_syncing(w) ? go_on_syncing(w) : end_turn(w);
    }
}

static scn_action read_blobs(scn_working *w);

static scn_action on_blob(scn_working *w, const scn_answer *answer) {
    const scn_versions *versions = scn_ledger_versions(w->ledger, &w->status.failure);
    if (!versions) {
        return end_turn(w);
    }
    scn_git_blob_set(scn_git_blobs_next_unread(&w->turn.seen.blobs), answer->bytes,
                     versions->latest);
    return read_blobs(w);
}

static scn_action read_blobs(scn_working *w) {
    const scn_git_blob *blob = scn_git_blobs_next_unread(&w->turn.seen.blobs);
    return blob ? act(w, (scn_action){SCN_ACTION_READ_BLOB, .content = blob->id}, on_blob)
                : run_intake(w);
}

static scn_action on_review(scn_working *w, const scn_answer *answer) {
    if (answer->error.status) {
        return fail_with(w, &answer->error);
    }
    scn_sighting *seen = &w->turn.seen;
    seen->review = answer->review;
    if (w->decision == SCN_DECIDE_RESUME &&
        !(seen->review && seen->review->claim == SCN_GIT_RUNNING)) {
        w->decision = SCN_DECIDE_NOTHING;
    }
    scn_intake_want_blobs(w->intake, seen);
    if (seen->review && (w->decision == SCN_DECIDE_PAUSE || w->decision == SCN_DECIDE_DISCARD)) {
        scn_git_blobs_want(&seen->blobs, seen->review->head);
    }
    return read_blobs(w);
}

static scn_action review_git(scn_working *w) {
    const scn_sighting *seen = &w->turn.seen;
    const scn_file_record *record = record_of(w);
    bool missing = seen->error.status == SCN_NOT_FOUND;
    if (record->paused || (seen->error.status && !missing)) {
        return run_intake(w);
    }
    bool is_known = scn_hash_equal(seen->hash, record->disk) ||
                    (!missing && (scn_hash_equal(seen->hash, record->writing) ||
                                  scn_hash_equal(seen->hash, record->unverified)));
    scn_git_question question = {.bookmark = scn_str_of(record->git_bookmark),
                                 .taken = scn_str_of(record->git_taken),
                                 .unverified = record->unverified.text[0],
                                 .changed = !is_known,
                                 .missing = missing,
                                 .content = seen->bytes,
                                 .resume = w->turn.resumes_branch};
    return act(w, (scn_action){SCN_ACTION_REVIEW_GIT, .question = question}, on_review);
}

static scn_action keep_undelivered(scn_working *w);

static scn_action on_undelivered_kept(scn_working *w, const scn_answer *answer) {
    const scn_undelivered *work = &w->turn.undelivered;
    bool waits = false;
    if (answer->error.status) {
        return fail_with(w, &answer->error);
    }
    if (!scn_unsent_copied(w->replica, work, &waits, &w->status.failure)) {
        return end_turn(w);
    }
    if (!waits) {
        scn_file_events_add(scn_working_events(w), SCN_FILE_REFUSED,
                            "some work did not reach the server: %.*s. It is kept in %.*s",
                            SCN_FMT(work->reason), SCN_FMT(answer->bytes));
    }
    return keep_undelivered(w);
}

static scn_action keep_undelivered(scn_working *w) {
    scn_undelivered *work = &w->turn.undelivered;
    if (!w->turn.seen.look_only &&
        !scn_unsent_next_undelivered(w->replica, work, &w->status.failure)) {
        return end_turn(w);
    }
    if (!work->exists) {
        return review_git(w);
    }
    return keep_copy(w, work->whole_scene ? SCN_COPY_LOST_SCENE : SCN_COPY_DIFF,
                     scn_buf_str(&work->body), on_undelivered_kept);
}

static scn_action on_file(scn_working *w, const scn_answer *answer) {
    scn_sighting *seen = &w->turn.seen;
    seen->error = answer->error;
    if (!answer->error.status) {
        seen->bytes = answer->bytes;
        seen->hash = answer->hash;
    }
    w->has_cleared_up |= !seen->look_only;
    if (answer->error.status != SCN_CONFLICT && scn_pacing_see_file(&w->pacing, seen->hash)) {
        w->retry_due |= w->options.patient;
    }
    if (record_of(w)->has_versions) {
        return keep_undelivered(w);
    }
    if (w->turn.asked.kind == SCN_TURN_OVERWRITE) {
        return overwrite(w);
    }
    bool exists = answer->error.status != SCN_NOT_FOUND;
    return scn_attach_clone(w->replica, w->ledger, exists, &w->status.failure) ? keep_undelivered(w)
                                                                               : end_turn(w);
}

// Resuming a file that is not paused says that this branch follows the team.
static bool resume_if_asked(scn_working *w) {
    if (w->decision != SCN_DECIDE_RESUME) {
        return true;
    }
    w->turn.resumes_branch = !record_of(w)->paused;
    if (w->turn.resumes_branch) {
        return true;
    }
    w->decision = SCN_DECIDE_NOTHING;
    record_of(w)->paused = false;
    return scn_ledger_store(w->ledger, &w->status.failure);
}

// False when the file is another branch's, or this one's scene has yet to come.
static bool has_the_file(scn_working *w) {
    const scn_file_record *record = record_of(w);
    if (record->arriving && scn_replica_get_status(w->replica).revision) {
        return scn_switches_arrive(w->replica, w->ledger, &w->status.failure);
    }
    if ((record->left || record->arriving) && w->turn.asked.kind >= SCN_TURN_EDIT) {
        scn_fail(&w->status.failure, SCN_IO,
                 "%s is on its way to another branch; sync, and try again", w->file);
    }
    return !record->left && !record->arriving;
}

scn_action scn_working_start(scn_working *working, const scn_turn *turn) {
    scn_working *w = working;
    assert(!w->turn.next && turn->now > 0);
    w->turn.asked = *turn;
    w->turn.seen.assets = w->assets;
    w->turn.seen.look_only = !is_syncing(w) && turn->kind != SCN_TURN_CAPTURE;
    w->turn.seen.cannot_wait = turn->kind == SCN_TURN_CAPTURE || w->decision == SCN_DECIDE_PAUSE;
    w->status.failure = (scn_error){0};
    scn_pacing_begin_turn(&w->pacing, turn->now);
    if (!scn_ledger_refresh(w->ledger, &w->status.failure) || !has_the_file(w) ||
        !resume_if_asked(w)) {
        return end_turn(w);
    }
    const scn_file_record *record = record_of(w);
    bool can_attach = is_syncing(w) && scn_replica_get_status(w->replica).caught_up;
    if (!record->has_versions && !can_attach && turn->kind != SCN_TURN_OVERWRITE) {
        return end_turn(w);
    }
    // A write is recorded before it is made, so another process's crash shows in the record.
    bool after_crash = !w->turn.seen.look_only && record->has_versions &&
                       (!w->has_cleared_up || record->writing.text[0] || record->editing.text[0]);
    return act(w, (scn_action){SCN_ACTION_READ_FILE, .after_crash = after_crash}, on_file);
}

scn_action scn_working_continue(scn_working *working, const scn_answer *answer) {
    assert(working->turn.next);
    return working->turn.next(working, answer);
}

void scn_working_skip_turn(scn_working *working, int64_t now, const scn_error *cause) {
    scn_pacing_begin_turn(&working->pacing, now);
    working->turn.asked.kind = SCN_TURN_LOOK;
    fail_with(working, cause);
}

// Between turns

json_t *scn_working_next_request(scn_working *working, int64_t *ticket) {
    scn_inquiry *inquiry = scn_intake_inquiry(working->intake);
    return inquiry ? scn_inquiry_next_request(inquiry, ticket) : NULL;
}

bool scn_working_receive(scn_working *working, int64_t ticket, const json_t *header, scn_str body) {
    scn_inquiry *inquiry = scn_intake_inquiry(working->intake);
    return inquiry && scn_inquiry_receive(inquiry, ticket, header, body, working->user);
}

void scn_working_connected(scn_working *working, const char *user) {
    free(working->user);
    working->user = scn_strdup(user);
    scn_intake_ask_again(working->intake);
}

scn_working_status scn_working_get_status(const scn_working *working) {
    scn_working_status status = working->status;
    scn_replica_status replica = scn_replica_get_status(working->replica);
    status.file = working->file;
    status.name = replica.name;
    status.revision = replica.revision;
    status.hold = condition_of(working)->hold;
    status.explanation = condition_of(working)->explanation.ptr;
    status.asking = scn_intake_inquiry(working->intake) != NULL;
    status.deadline = working->pacing.deadline;
    scn_reporter_count(working->reporter, &status.sent, &status.received);
    return status;
}

scn_file_events *scn_working_events(scn_working *working) {
    return scn_reporter_events(working->reporter);
}

const scn_scene *scn_working_latest(scn_working *working, scn_error *error) {
    // In the middle of a turn nobody else can have had one.
    if (!working->turn.next && !scn_ledger_refresh(working->ledger, error)) {
        return NULL;
    }
    const scn_versions *versions = scn_ledger_versions(working->ledger, error);
    if (versions && !versions->latest) {
        scn_fail(error, SCN_NOT_FOUND, "%s has not had its first sync", working->file);
    }
    return versions ? versions->latest : NULL;
}

bool scn_working_knows_file(scn_working *working, scn_file_hash hash) {
    return scn_working_latest(working, NULL) &&
           (scn_hash_equal(hash, record_of(working)->disk) ||
            scn_hash_equal(hash, record_of(working)->editing) ||
            scn_ledger_knows_file(working->ledger, hash));
}

bool scn_working_edited(scn_working *working, scn_file_hash before, scn_file_hash after,
                        scn_error *error) {
    scn_file_record *record = record_of(working);
    if (!scn_hash_equal(before, record->fresh) && !scn_hash_equal(before, record->disk)) {
        return true;
    }
    record->fresh = after;
    return scn_ledger_store(working->ledger, error);
}

bool scn_working_unsent(scn_working *working, scn_diff *unsent, scn_diff *omitted,
                        scn_error *error) {
    const scn_verdict *verdict = scn_intake_verdict(working->intake);
    verdict = condition_of(working)->state == SCN_WORKING_IN_STEP ? verdict : NULL;
    if (!scn_unsent_gather(working->replica, unsent, error)) {
        return false;
    }
    if (verdict) {
        scn_diff_append(unsent, &verdict->edits);
    }
    if (omitted) {
        scn_diff_append(omitted, verdict
                                     ? &verdict->omitted
                                     : scn_ledger_get_diff(working->ledger, SCN_LEDGER_OMITTED));
    }
    return true;
}

scn_str scn_working_attribute(scn_working *working, const scn_diff *changes, scn_arena *arena) {
    const scn_scene *latest = scn_working_latest(working, NULL);
    return latest ? scn_reporter_attribute(working->reporter, latest, changes->changes.items,
                                           changes->changes.count, arena)
                  : SCN_STR("");
}

bool scn_working_git_bookmark(scn_working *working, scn_buf *bookmark) {
    if (!scn_ledger_refresh(working->ledger, NULL) || record_of(working)->paused) {
        return false;
    }
    scn_buf_add(bookmark, scn_str_of(record_of(working)->git_bookmark));
    return true;
}
