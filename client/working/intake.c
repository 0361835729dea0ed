#include "client/working/intake.h"

#include "client/working/git_notes.h"
#include "client/working/pull.h"
#include "client/working/rewrite.h"
#include "client/working/unsent.h"

struct scn_intake {
    scn_intake_parts parts;
    scn_condition condition;
    scn_candidate *candidate; // the save that the file holds, if it holds one
    scn_pull *pull;           // what git has brought, until that is settled
    char *pulled_blob;
    bool was_given_up; // to git, or paused, so that going on is worth a word
};

scn_intake *scn_intake_new(const scn_intake_parts *parts) {
    scn_intake *intake = scn_alloc(sizeof *intake);
    intake->parts = *parts;
    return intake;
}

static void drop_candidate(scn_intake *intake) {
    scn_candidate_free(intake->candidate);
    intake->candidate = NULL;
}

static void drop_pull(scn_intake *intake) {
    scn_pull_free(intake->pull);
    free(intake->pulled_blob);
    intake->pull = NULL;
    intake->pulled_blob = NULL;
}

void scn_intake_unload(scn_intake *intake) {
    drop_candidate(intake);
    drop_pull(intake);
}

void scn_intake_free(scn_intake *intake) {
    if (intake) {
        scn_intake_unload(intake);
        scn_buf_free(&intake->condition.explanation);
        scn_buf_free(&intake->condition.stranded);
        free(intake);
    }
}

static scn_file_record *record_of(const scn_intake *intake) {
    return scn_ledger_record(intake->parts.ledger);
}

static scn_file_events *events_of(const scn_intake *intake) {
    return scn_reporter_events(intake->parts.reporter);
}

// Returns true, since being in any state is no failure.
static bool enter(scn_intake *intake, scn_working_state state) {
    intake->condition.state = state;
    return true;
}

static bool is_in_step(const scn_intake *intake) {
    return intake->condition.state == SCN_WORKING_IN_STEP;
}

// What the file holds

static bool is_fresh(const scn_intake *intake, scn_file_hash hash) {
    const scn_file_record *record = record_of(intake);
    bool was_said = scn_hash_equal(hash, record->fresh) ||
                    (record->unverified_is_fresh && scn_hash_equal(hash, record->unverified));
    return scn_hash_equal(hash, record->editing) ||
           (!record->no_base && (intake->parts.options->fresh || was_said));
}

static scn_candidate_source source_of(const scn_intake *intake, const scn_sighting *seen) {
    return (scn_candidate_source){.file = intake->parts.file,
                                  .bytes = seen->bytes,
                                  .hash = seen->hash,
                                  .fresh = is_fresh(intake, seen->hash),
                                  .base = intake->parts.options->base,
                                  .base_name = intake->parts.options->base_name,
                                  .assets = seen->assets,
                                  .review = seen->review,
                                  .blobs = seen->review ? &seen->blobs : NULL};
}

void scn_intake_want_blobs(scn_intake *intake, scn_sighting *seen) {
    const scn_git_review *review = seen->review;
    if (!review || record_of(intake)->paused) {
        return;
    }
    scn_candidate_source source = source_of(intake, seen);
    if (scn_sighting_is_save(seen, record_of(intake)) &&
        (record_of(intake)->unverified.text[0] ||
         !scn_candidate_is_of(intake->candidate, &source))) {
        scn_buf list = {0};
        scn_git_blobs_list_bases(&list, record_of(intake)->git_blobs, &review->versions,
                                 (scn_str){0});
        scn_git_blobs_want_bases(&seen->blobs, scn_buf_str(&list));
        scn_git_blobs_want(&seen->blobs, record_of(intake)->no_base ? review->head : (scn_str){0});
        scn_buf_free(&list);
    }
    if (scn_sighting_has_pull(seen, record_of(intake)) &&
        !scn_pull_is_of(intake->pull, &review->incoming)) {
        scn_pull_want(&seen->blobs, &review->incoming);
    }
}

static bool find_candidate(scn_intake *intake, const scn_sighting *seen, scn_error *error) {
    if (!scn_sighting_is_save(seen, record_of(intake))) {
        drop_candidate(intake);
        return true;
    }
    scn_candidate_source source = source_of(intake, seen);
    if (!scn_ledger_versions(intake->parts.ledger, error)) {
        return false;
    }
    if (!scn_candidate_is_of(intake->candidate, &source)) {
        drop_candidate(intake);
        intake->candidate =
            scn_candidate_new(intake->parts.replica, intake->parts.ledger, &source, error);
    }
    return intake->candidate != NULL;
}

// Saves

// A save that the outbox will not have is refused, which is no failure.
static bool take(scn_intake *intake, scn_candidate *candidate, const char *message,
                 scn_error *error) {
    scn_error cause;
    if (!scn_candidate_take(candidate, message, &cause)) {
        return scn_candidate_refusal(candidate)->status ||
               scn_fail(error, cause.status, "%s", cause.message);
    }
    const scn_versions *versions = scn_ledger_versions(intake->parts.ledger, error);
    if (versions) {
        scn_reporter_on_save(intake->parts.reporter, versions->latest,
                             scn_candidate_verdict(candidate), intake->parts.pacing->now);
    }
    return versions != NULL;
}

static bool drop_unverified(scn_intake *intake, scn_error *error) {
    if (!scn_ledger_begin(intake->parts.ledger, error)) {
        return false;
    }
    scn_ledger_drop_unverified(intake->parts.ledger);
    return scn_ledger_commit(intake->parts.ledger, error);
}

// Whether the file holds a later save of the same work, which can be verified in its place.
static bool is_superseded(const scn_intake *intake, const scn_candidate *earlier) {
    const scn_verdict *first = scn_candidate_verdict(earlier);
    const scn_verdict *later = scn_intake_verdict(intake);
    return later && later->origin != SCN_ORIGIN_REPLACED && first->origin != SCN_ORIGIN_REPLACED &&
           scn_edits_repeat(scn_scene_schema(first->scene), &later->edits, &first->edits) &&
           scn_candidate_assess(intake->candidate) == SCN_CANDIDATE_UNVERIFIED;
}

// The file has moved on before the server could be asked about the save that is stored.
static bool settle_unverified(scn_intake *intake, const scn_sighting *seen, scn_error *error) {
    scn_ledger *ledger = intake->parts.ledger;
    const scn_file_record *record = record_of(intake);
    scn_buf bytes = {0};
    scn_candidate *earlier = NULL;
    if (scn_ledger_versions(ledger, error) && scn_ledger_get_unverified(ledger, &bytes, error)) {
        scn_candidate_source source = {.file = intake->parts.file,
                                       .bytes = scn_buf_str(&bytes),
                                       .hash = record->unverified,
                                       .fresh = record->unverified_is_fresh,
                                       .assets = seen->assets};
        earlier = scn_candidate_new(intake->parts.replica, ledger, &source, error);
    }
    bool settled = earlier != NULL;
    bool refused = settled && scn_candidate_refusal(earlier)->status;
    if (settled && (refused || !is_superseded(intake, earlier))) {
        if (!refused && scn_candidate_has_base(earlier)) {
            settled = take(intake, earlier, record->unverified_message, error);
        }
        if (settled && record->unverified.text[0]) {
            scn_buf_add(&intake->condition.stranded, scn_buf_str(&bytes));
        }
    }
    scn_candidate_free(earlier);
    scn_buf_free(&bytes);
    return settled;
}

static bool store_unverified(scn_intake *intake, const scn_sighting *seen, scn_error *error) {
    scn_file_record *record = record_of(intake);
    if (record->no_base) {
        return true;
    }
    if (scn_hash_equal(record->unverified, seen->hash)) {
        return !record->git_taken || scn_ledger_store(intake->parts.ledger, error);
    }
    if (!scn_ledger_begin(intake->parts.ledger, error)) {
        return false;
    }
    scn_ledger_put_unverified(intake->parts.ledger, seen->bytes);
    record->unverified_is_fresh = is_fresh(intake, seen->hash);
    record->unverified = seen->hash;
    if (intake->parts.options->message) {
        scn_ledger_set_text(&record->unverified_message,
                            scn_str_of(intake->parts.options->message));
    }
    return scn_ledger_commit(intake->parts.ledger, error);
}

static bool hold(scn_intake *intake, const scn_sighting *seen, scn_hold_reason reason,
                 const scn_diff *edits, scn_error *error) {
    scn_ledger *ledger = intake->parts.ledger;
    const scn_versions *versions = scn_ledger_versions(ledger, error);
    if (!versions) {
        return false;
    }
    scn_inquiry *inquiry = intake->candidate ? scn_candidate_inquiry(intake->candidate) : NULL;
    if (inquiry && scn_inquiry_findings(inquiry) && scn_ledger_begin(ledger, NULL)) {
        scn_inquiry_store_authors(inquiry);
        scn_replica_commit(intake->parts.replica, NULL);
    }
    scn_arena arena = {0};
    scn_str text =
        scn_reporter_explain_hold(intake->parts.reporter, reason, versions->latest, edits, &arena);
    scn_buf_add(&intake->condition.explanation, text);
    scn_arena_free(&arena);
    intake->condition.hold = reason;
    enter(intake, SCN_WORKING_HELD);

    scn_file_record *record = record_of(intake);
    text = scn_buf_str(&intake->condition.explanation);
    if (seen->look_only ||
        (scn_hash_equal(record->held, seen->hash) && !record->unverified.text[0] &&
         scn_str_equal(text, scn_str_of(record->hold_explanation)))) {
        return true;
    }
    if (reason == SCN_HOLD_PAST_REVISION &&
        !scn_ledger_get_diff(ledger, SCN_LEDGER_SUSPECT)->changes.count) {
        scn_edits_sample(scn_ledger_change_diff(ledger, SCN_LEDGER_SUSPECT), edits);
    }
    if (record->unverified.text[0]) {
        scn_ledger_set_text(&record->git_taken, (scn_str){0}); // that is not taken after all
    }
    record->held = seen->hash;
    record->hold = reason;
    scn_ledger_set_text(&record->hold_explanation, text);
    return drop_unverified(intake, error);
}

// With no server to ask, `status` shows what the last sync found.
static bool recall_hold(scn_intake *intake, const scn_sighting *seen) {
    const scn_file_record *record = record_of(intake);
    if (!seen->look_only || !record->hold_explanation ||
        !scn_hash_equal(record->held, seen->hash) || record->hold <= SCN_HOLD_NONE ||
        record->hold > SCN_HOLD_REUSED_PATH) {
        return false;
    }
    intake->condition.hold = (scn_hold_reason)record->hold;
    scn_buf_add_text(&intake->condition.explanation, record->hold_explanation);
    return enter(intake, SCN_WORKING_HELD);
}

static bool refuse(scn_intake *intake, const scn_error *why) {
    intake->condition.problem = *why;
    bool unfinished = scn_pacing_awaits_writer(intake->parts.pacing, why->status == SCN_BAD_INPUT);
    return enter(intake, unfinished ? SCN_WORKING_BUSY : SCN_WORKING_REFUSED);
}

static bool look_at_save(scn_intake *intake, const scn_sighting *seen, scn_error *error) {
    const scn_verdict *verdict = scn_candidate_verdict(intake->candidate);
    if (recall_hold(intake, seen)) {
        return true;
    }
    if (record_of(intake)->no_base && verdict->edits.changes.count) {
        return hold(intake, seen, SCN_HOLD_UNKNOWN_BASE, &verdict->edits, error);
    }
    scn_error cause;
    if (!scn_unsent_would_fit(intake->parts.replica, &verdict->edits, verdict->scene, &cause)) {
        scn_error_context(&cause, "%s", intake->parts.file);
        return refuse(intake, &cause);
    }
    return enter(intake, SCN_WORKING_IN_STEP);
}

static bool take_candidate(scn_intake *intake, scn_error *error) {
    const char *stored = record_of(intake)->unverified_message;
    if (!take(intake, intake->candidate, stored ? stored : intake->parts.options->message, error)) {
        return false;
    }
    if (scn_candidate_refusal(intake->candidate)->status) {
        intake->condition.problem = *scn_candidate_refusal(intake->candidate);
        return enter(intake, SCN_WORKING_REFUSED);
    }
    drop_candidate(intake);
    return enter(intake, SCN_WORKING_IN_STEP);
}

static bool consider_save(scn_intake *intake, const scn_sighting *seen, scn_error *error) {
    scn_candidate *candidate = intake->candidate;
    scn_candidate_state state = scn_candidate_assess(candidate);
    const scn_verdict *verdict = scn_candidate_verdict(candidate);
    if (state == SCN_CANDIDATE_REFUSED) {
        return refuse(intake, scn_candidate_refusal(candidate));
    }
    if (verdict->may_be_unfinished && scn_pacing_awaits_writer(intake->parts.pacing, false)) {
        return enter(intake, SCN_WORKING_BUSY);
    }
    scn_pacing_save_is_whole(intake->parts.pacing);
    if (state == SCN_CANDIDATE_HELD) {
        return hold(intake, seen, scn_candidate_hold(candidate), &verdict->edits, error);
    }
    if (seen->look_only) {
        return look_at_save(intake, seen, error);
    }
    if (!record_of(intake)->no_base) {
        scn_git_notes_add_taken(record_of(intake), seen->review);
    }
    if (state == SCN_CANDIDATE_UNVERIFIED &&
        !(seen->cannot_wait && scn_candidate_has_base(candidate))) {
        return enter(intake, SCN_WORKING_UNVERIFIED) && store_unverified(intake, seen, error);
    }
    return take_candidate(intake, error);
}

// Judged as an editor's save, it could have another base, and be sent in part.
static bool remember_if_fresh(scn_intake *intake, const scn_sighting *seen, scn_error *error) {
    scn_file_record *record = record_of(intake);
    if (!intake->parts.options->fresh || seen->look_only || seen->error.status ||
        !scn_sighting_has_changed(seen, record) || scn_hash_equal(seen->hash, record->fresh)) {
        return true;
    }
    record->fresh = seen->hash;
    return scn_ledger_store(intake->parts.ledger, error);
}

// Git

static bool leave_to_git(scn_intake *intake, scn_git_claim claim, scn_str reason) {
    scn_buf *text = &intake->condition.explanation;
    scn_buf_format(text,
                   "it is neither sent nor overwritten, since %.*s. Syncing resumes by itself",
                   SCN_FMT(reason));
    if (claim == SCN_GIT_STASHED || claim == SCN_GIT_OTHER_BRANCH) {
        scn_buf_format(text, " %s, or at once with `scenesync resume %s`",
                       claim == SCN_GIT_STASHED ? "when that is popped" : "when you switch back",
                       intake->parts.word);
    } else {
        scn_buf_add_text(text, " afterwards");
    }
    return enter(intake, SCN_WORKING_WITH_GIT);
}

static bool consider_gits_version(scn_intake *intake, const scn_sighting *seen, scn_error *error) {
    if (seen->error.status) {
        return leave_to_git(intake, SCN_GIT_UNCLAIMED, SCN_STR("git has removed it"));
    }
    if (scn_pacing_awaits_git(intake->parts.pacing)) {
        return enter(intake, SCN_WORKING_BUSY);
    }
    return enter(intake, SCN_WORKING_IN_STEP) &&
           (seen->look_only ||
            scn_git_notes_adopt(intake->parts.ledger, intake->parts.file, seen, error));
}

// Leaves the state as it is when the pull has brought nothing new.
static bool consider_pull(scn_intake *intake, const scn_sighting *seen, scn_error *error) {
    const scn_strs *incoming = &seen->review->incoming;
    if (!scn_pull_is_of(intake->pull, incoming)) {
        drop_pull(intake);
        intake->pull = scn_pull_new(intake->parts.replica, incoming, &seen->blobs, error);
        intake->pulled_blob = scn_str_dup(incoming->items[0]);
    }
    if (!intake->pull) {
        return false;
    }
    const scn_diff *edits = scn_pull_edits(intake->pull);
    if (!edits) {
        return recall_hold(intake, seen) || seen->look_only ||
               enter(intake, SCN_WORKING_UNVERIFIED);
    }
    return !edits->changes.count || hold(intake, seen, SCN_HOLD_FROM_GIT, edits, error);
}

// The state

static bool consider_unreadable(scn_intake *intake, const scn_sighting *seen) {
    if (seen->error.status != SCN_NOT_FOUND) {
        intake->condition.problem = seen->error;
        return enter(intake, SCN_WORKING_REFUSED);
    }
    // A file that is saved by deleting it first is missing for a moment.
    scn_error why;
    scn_fail(&why, SCN_IO,
             "%s is missing, and nothing was deleted on the server; `scenesync sync %s --discard` "
             "writes it again, and `scenesync untrack %s` forgets it",
             intake->parts.file, intake->parts.word, intake->parts.word);
    return refuse(intake, &why);
}

// For a file that holds no save.
static bool consider_file(scn_intake *intake, const scn_sighting *seen, scn_error *error) {
    if (scn_sighting_is_gits(seen, record_of(intake))) {
        return consider_gits_version(intake, seen, error);
    }
    if (scn_sighting_has_changed(seen, record_of(intake))) {
        return consider_unreadable(intake, seen);
    }
    scn_pacing_save_is_whole(intake->parts.pacing);
    return enter(intake, SCN_WORKING_IN_STEP);
}

static bool consider_refused_work(scn_intake *intake, scn_error *error) {
    scn_refusal refusal;
    if (!scn_unsent_get_refusal(intake->parts.replica, &refusal, error)) {
        return false;
    }
    if (refusal.exists) {
        scn_fail(&intake->condition.problem, SCN_SCHEMA,
                 "%s: the server refused this save: %s. It is kept, and each sync tries it again. "
                 "Mend the cause, or set it aside with `scenesync sync %s --discard`",
                 intake->parts.file, refusal.reason.message, intake->parts.word);
        intake->condition.server_refused = true;
        enter(intake, SCN_WORKING_REFUSED);
    }
    return true;
}

static bool consider(scn_intake *intake, const scn_sighting *seen, scn_error *error) {
    scn_git_claim claim = scn_sighting_claim(seen);
    bool had_save = intake->candidate != NULL;
    if (claim && !had_save) {
        return leave_to_git(intake, claim, seen->review->reason);
    }
    enter(intake, SCN_WORKING_IN_STEP);
    if (!scn_sighting_has_pull(seen, record_of(intake))) {
        drop_pull(intake);
    }
    // A save goes before a pull, which may bring an earlier save of ours as if it were new.
    if ((had_save && !consider_save(intake, seen, error)) ||
        (is_in_step(intake) && scn_sighting_has_pull(seen, record_of(intake)) &&
         !consider_pull(intake, seen, error)) ||
        (is_in_step(intake) && !had_save && !consider_file(intake, seen, error))) {
        return false;
    }
    if (!is_in_step(intake)) {
        return true;
    }
    if (claim) {
        return leave_to_git(intake, claim, seen->review->reason);
    }
    if (intake->was_given_up) {
        scn_file_events_add(events_of(intake), SCN_FILE_OTHER, "syncing has resumed");
        intake->was_given_up = false;
    }
    return (!seen->review || seen->look_only ||
            scn_git_notes_move_bookmark(intake->parts.ledger, seen->review, had_save, error)) &&
           (intake->candidate || consider_refused_work(intake, error));
}

static bool wait_for(scn_intake *intake, const char *cause) {
    scn_fail(&intake->condition.problem, SCN_BAD_INPUT, "%s %s; try again when that is done",
             intake->parts.file, cause);
    scn_pacing_poll(intake->parts.pacing);
    return enter(intake, SCN_WORKING_BUSY);
}

static bool find_state(scn_intake *intake, const scn_sighting *seen, scn_error *error) {
    scn_file_record *record = record_of(intake);
    // A write was made, and a crash came before that was recorded.
    if (!seen->error.status && !seen->look_only && scn_hash_equal(seen->hash, record->writing)) {
        scn_rewrite_note_written(record);
        if (!scn_ledger_store(intake->parts.ledger, error)) {
            return false;
        }
    }
    if (record->paused) {
        scn_buf_format(
            &intake->condition.explanation,
            "it is paused, and any unsent work is kept; `scenesync resume %s` takes it up "
            "again",
            intake->parts.word);
        return enter(intake, SCN_WORKING_PAUSED);
    }
    if (seen->error.status == SCN_CONFLICT) {
        return wait_for(intake, "is still being written by another program");
    }
    if (scn_sighting_claim(seen) == SCN_GIT_RUNNING) {
        return wait_for(intake, "is in a repository where git is at work");
    }
    if (!find_candidate(intake, seen, error)) {
        return false;
    }
    if (record->unverified.text[0] && !seen->look_only &&
        !(intake->candidate && scn_hash_equal(seen->hash, record->unverified))) {
        if (!settle_unverified(intake, seen, error) || !find_candidate(intake, seen, error)) {
            return false;
        }
    }
    return intake->condition.stranded.len ? enter(intake, SCN_WORKING_BUSY)
                                          : consider(intake, seen, error);
}

bool scn_intake_run(scn_intake *intake, const scn_sighting *seen, scn_error *error) {
    scn_condition *condition = &intake->condition;
    scn_buf_free(&condition->explanation);
    scn_buf_free(&condition->stranded);
    *condition = (scn_condition){.state = SCN_WORKING_BUSY};
    if (!find_state(intake, seen, error) || !remember_if_fresh(intake, seen, error)) {
        scn_intake_unload(intake);
        return false;
    }
    intake->was_given_up |=
        intake->parts.options->patient && condition->state >= SCN_WORKING_WITH_GIT;
    return true;
}

scn_condition *scn_intake_condition(scn_intake *intake) {
    return &intake->condition;
}

// NULL unless it waits for replies.
static scn_inquiry *if_open(scn_inquiry *inquiry) {
    return inquiry && !scn_inquiry_findings(inquiry) ? inquiry : NULL;
}

static scn_inquiry *inquiry_of_pull(scn_intake *intake) {
    return if_open(intake->pull ? scn_pull_inquiry(intake->pull) : NULL);
}

static scn_inquiry *inquiry_of_save(scn_intake *intake) {
    return if_open(intake->candidate ? scn_candidate_inquiry(intake->candidate) : NULL);
}

// Replies are taken in any state, since the file may be busy for a moment as they come.
scn_inquiry *scn_intake_inquiry(scn_intake *intake) {
    return inquiry_of_pull(intake) ? inquiry_of_pull(intake) : inquiry_of_save(intake);
}

void scn_intake_ask_again(scn_intake *intake) {
    scn_inquiry *inquiries[] = {inquiry_of_pull(intake), inquiry_of_save(intake)};
    for (size_t i = 0; i < SCN_COUNT(inquiries); i++) {
        if (inquiries[i]) {
            scn_inquiry_ask_again(inquiries[i]);
        }
    }
}

const scn_verdict *scn_intake_verdict(const scn_intake *intake) {
    return intake->candidate && !scn_candidate_refusal(intake->candidate)->status
               ? scn_candidate_verdict(intake->candidate)
               : NULL;
}

// Decisions

// Leaves a transaction open when it succeeds, for the caller to commit.
static bool enqueue(scn_intake *intake, const scn_diff *edits, scn_scene *after, scn_error *error) {
    if (!scn_ledger_begin(intake->parts.ledger, error)) {
        return false;
    }
    if (!scn_unsent_add(intake->parts.replica, edits, after, intake->parts.options->message,
                        error)) {
        scn_replica_commit(intake->parts.replica, NULL);
        return scn_error_context(error, "%s", intake->parts.file);
    }
    record_of(intake)->agreed = 0;
    return true;
}

static void announce_decision(scn_intake *intake, const char *verb, const scn_scene *scene,
                              const scn_diff *edits) {
    scn_file_events *events = events_of(intake);
    if (edits->changes.count) {
        scn_str what =
            scn_reporter_consequence(intake->parts.reporter, scene, edits, &events->arena);
        scn_file_events_add(events, SCN_FILE_OTHER, "%s: %.*s", verb, SCN_FMT(what));
    }
}

static bool settle_pull(scn_intake *intake, scn_error *error) {
    scn_file_record *record = record_of(intake);
    scn_ledger_set_text(&record->git_pulled, scn_str_of(intake->pulled_blob));
    scn_ledger_set_text(&record->hold_explanation, (scn_str){0});
    drop_pull(intake);
    return scn_ledger_commit(intake->parts.ledger, error);
}

bool scn_intake_revert(scn_intake *intake, scn_error *error) {
    scn_ledger *ledger = intake->parts.ledger;
    if (intake->condition.state == SCN_WORKING_HELD) {
        return scn_fail(error, SCN_BAD_INPUT, "%s holds a held save; use --confirm or --discard",
                        intake->parts.file);
    }
    if (intake->condition.state != SCN_WORKING_IN_STEP) {
        return true;
    }
    const scn_versions *versions = scn_ledger_versions(ledger, error);
    const scn_diff *omitted = scn_ledger_get_diff(ledger, SCN_LEDGER_OMITTED);
    if (!versions) {
        return false;
    }
    if (!omitted->changes.count) {
        scn_file_events_add(events_of(intake), SCN_FILE_OTHER,
                            "the last save lacked nothing, so nothing is reverted");
        return true;
    }
    announce_decision(intake, "reverted", versions->latest, omitted);
    // If the edits have no place there, they are not joined, and the merge judges them.
    scn_scene *after = scn_scene_copy(versions->latest);
    scn_replay(after, omitted, NULL, NULL);
    bool queued = enqueue(intake, omitted, after, error);
    scn_scene_free(after);
    if (queued) {
        scn_ledger_clear_diff(ledger, SCN_LEDGER_OMITTED);
    }
    return queued && scn_ledger_commit(ledger, error);
}

bool scn_intake_confirm(scn_intake *intake, scn_error *error) {
    const scn_condition *condition = &intake->condition;
    if (condition->state == SCN_WORKING_IN_STEP) {
        // A checkout of the very version that the editor holds cannot be told from a stale save.
        if (record_of(intake)->like_checkout &&
            scn_ledger_get_diff(intake->parts.ledger, SCN_LEDGER_OMITTED)->changes.count) {
            return scn_intake_revert(intake, error);
        }
        scn_file_events_add(events_of(intake), SCN_FILE_OTHER, "no save is held");
    }
    if (condition->state != SCN_WORKING_HELD) {
        return true;
    }
    const scn_versions *versions = scn_ledger_versions(intake->parts.ledger, error);
    if (!versions) {
        return false;
    }
    if (condition->hold == SCN_HOLD_FROM_GIT) {
        const scn_diff *edits = scn_pull_edits(intake->pull);
        announce_decision(intake, "confirmed", versions->latest, edits);
        return enqueue(intake, edits, scn_pull_scene(intake->pull), error) &&
               settle_pull(intake, error);
    }
    announce_decision(intake, "confirmed", versions->latest, &scn_intake_verdict(intake)->edits);
    return take(intake, intake->candidate, intake->parts.options->message, error);
}

bool scn_intake_retry(scn_intake *intake, bool *queued, scn_error *error) {
    const scn_versions *versions = scn_ledger_versions(intake->parts.ledger, error);
    scn_error still_refused;
    *queued = versions && enqueue(intake, &(scn_diff){0}, versions->latest, &still_refused);
    return versions && (!*queued || scn_ledger_commit(intake->parts.ledger, error));
}

bool scn_intake_discard(scn_intake *intake, const scn_sighting *seen, scn_error *error) {
    scn_ledger *ledger = intake->parts.ledger;
    if (!scn_ledger_begin(ledger, error)) {
        return false;
    }
    if (intake->condition.hold == SCN_HOLD_FROM_GIT) {
        return settle_pull(intake, error);
    }
    scn_file_record *record = record_of(intake);
    // The editor may go on holding the file that `clone` found.
    if (record->no_base && scn_intake_verdict(intake)) {
        scn_edits_sample(scn_ledger_clear_diff(ledger, SCN_LEDGER_SUSPECT),
                         &scn_intake_verdict(intake)->edits);
    }
    if (intake->condition.server_refused) {
        scn_unsent_discard_refused(intake->parts.replica);
    }
    scn_ledger_drop_unverified(ledger);
    scn_ledger_set_text(&record->hold_explanation, (scn_str){0});
    record->disk = seen->hash;
    record->fresh = (scn_file_hash){0};
    record->must_write = true;
    record->disk_is_save = record->no_base = false;
    return scn_ledger_commit(ledger, error);
}

bool scn_intake_drop_stranded(scn_intake *intake, scn_error *error) {
    return drop_unverified(intake, error);
}
