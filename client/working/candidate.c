#include "client/working/candidate.h"

#include "client/saves/reading.h"
#include "client/working/authors.h"
#include "client/working/switches.h"
#include "client/working/unsent.h"
#include "common/merge/spares.h"

#include <assert.h>

struct scn_candidate {
    scn_replica *replica;
    scn_ledger *ledger;
    scn_versions *versions;
    int64_t epoch;
    scn_file_hash hash;
    scn_git_claim claim;
    scn_git_author author;

    scn_save save;
    scn_scene *base;       // what `save.base` points to
    int64_t base_revision; // that the save was made from, if the versions do not say so
    bool base_is_certain;
    bool from_other_branch;
    scn_scene *git_head; // for a file that `clone` found
    scn_forgotten_version forgotten;

    scn_verdict verdict;
    scn_error refusal;
    scn_inquiry *inquiry;
    bool decided;
    scn_hold_reason hold;
};

static void judge(scn_candidate *c) {
    scn_verdict_free(&c->verdict);
    c->save.former_fields = scn_ledger_get_diff(c->ledger, SCN_LEDGER_FORMER_FIELDS);
    scn_judge(c->versions, &c->save, &c->verdict, &c->refusal);
}

static void judge_from(scn_candidate *c, const scn_scene *base, int64_t revision) {
    scn_scene *copy = scn_scene_copy(base);
    scn_scene_free(c->base);
    c->save.base = c->base = copy;
    c->base_revision = revision;
    judge(c);
}

// SIZE_MAX when the save would be refused.
static size_t distance_from(const scn_candidate *c, const scn_scene *base) {
    scn_save save = c->save;
    save.base = base;
    scn_verdict verdict;
    size_t distance = scn_judge(c->versions, &save, &verdict, NULL) ? verdict.distance : SIZE_MAX;
    scn_verdict_free(&verdict);
    return distance;
}

static bool shows_order_of(const scn_scene *save, const scn_scene *version,
                           const scn_versions *versions) {
    scn_signature order = scn_signature_of(version, &scn_versions_last(versions)->order);
    scn_positions *positions = scn_positions_of(save);
    bool shown = scn_signature_is_shown(scn_signature_compare(&order, positions));
    scn_positions_free(positions);
    return shown;
}

// A version that git put in the file is the base if only it has the save's order, or if it is
// nearer and the order allows it. But a merge contains any save that was committed before it, and
// an editor that only goes on from that save has not seen what the merge brought.
static void consider_git_versions(scn_candidate *c, const scn_git_blobs *blobs) {
    scn_lineage_kind lineage = c->verdict.lineage;
    size_t from_committed = SIZE_MAX;
    for (size_t i = 0; i < blobs->list.count && !c->refusal.status; i++) {
        const scn_git_blob *blob = &blobs->list.items[i];
        if (!(blob->is_base || blob->committed) || !blob->scene) {
            continue;
        }
        size_t distance = distance_from(c, blob->scene);
        from_committed = blob->committed && distance < from_committed ? distance : from_committed;
        if (blob->committed || distance >= from_committed) {
            continue;
        }
        bool shown = shows_order_of(c->save.scene, blob->scene, c->versions);
        if ((shown && lineage == SCN_LINEAGE_UNKNOWN) ||
            (distance < c->verdict.distance && (shown || lineage < SCN_LINEAGE_SHARED))) {
            judge_from(c, blob->scene, 0);
            c->base_is_certain = true;
            c->from_other_branch = blob->other_branch;
            lineage = shown ? SCN_LINEAGE_SHARED : lineage;
        }
    }
}

static void read_and_judge(scn_candidate *c, const scn_candidate_source *source) {
    const scn_file_record *record = scn_ledger_record(c->ledger);
    c->save.scene = scn_save_read(c->versions, source->bytes, source->file, record->one_id,
                                  &c->save.paired, &c->refusal);
    if (c->save.scene && source->base_name) {
        bool paired;
        c->save.base = c->base = scn_save_read(c->versions, source->base, source->base_name,
                                               record->one_id, &paired, &c->refusal);
        c->base_is_certain = true;
    }
    if (c->refusal.status) {
        return;
    }
    judge(c);
    if (c->refusal.status || c->save.fresh || c->base) {
        return;
    }
    if (record->no_base) {
        const scn_scene *head =
            source->review ? scn_git_blobs_get(source->blobs, source->review->head) : NULL;
        c->git_head = head ? scn_scene_copy(head) : NULL;
        return;
    }
    if (source->blobs && c->author != SCN_GIT_RESTORED) {
        consider_git_versions(c, source->blobs);
    }
    if (!c->base && c->verdict.lineage == SCN_LINEAGE_UNKNOWN &&
        !scn_ledger_knows_file(c->ledger, c->hash)) {
        c->forgotten = scn_ledger_find_forgotten(c->ledger, c->save.scene);
    }
}

static bool is_by_command(const scn_candidate *c) {
    return scn_hash_equal(c->hash, scn_ledger_record(c->ledger)->editing);
}

scn_candidate *scn_candidate_new(scn_replica *replica, scn_ledger *ledger,
                                 const scn_candidate_source *source, scn_error *error) {
    scn_versions *versions = scn_ledger_versions(ledger, error);
    if (!versions) {
        return NULL;
    }
    scn_candidate *c = scn_alloc(sizeof *c);
    *c = (scn_candidate){
        .replica = replica,
        .ledger = ledger,
        .versions = versions,
        .epoch = scn_ledger_epoch(ledger),
        .hash = source->hash,
        .claim = source->review ? source->review->claim : SCN_GIT_UNCLAIMED,
        .author = source->review ? source->review->author : SCN_GIT_SAVED,
        .save = {.file = source->file, .fresh = source->fresh, .assets = source->assets}};
    c->save.unwritten = is_by_command(c) ? 0 : (size_t)scn_ledger_record(ledger)->unwritten;
    read_and_judge(c, source);
    return c;
}

void scn_candidate_free(scn_candidate *candidate) {
    if (candidate) {
        scn_scene_free(candidate->save.scene);
        scn_scene_free(candidate->base);
        scn_scene_free(candidate->git_head);
        scn_verdict_free(&candidate->verdict);
        scn_inquiry_free(candidate->inquiry);
        free(candidate);
    }
}

bool scn_candidate_is_of(const scn_candidate *candidate, const scn_candidate_source *source) {
    const scn_git_review *review = source->review;
    return candidate && candidate->epoch == scn_ledger_epoch(candidate->ledger) &&
           scn_hash_equal(candidate->hash, source->hash) &&
           candidate->save.fresh == source->fresh &&
           candidate->claim == (review ? review->claim : SCN_GIT_UNCLAIMED) &&
           candidate->author == (review ? review->author : SCN_GIT_SAVED);
}

// NULL until the server has answered.
static const scn_findings *ask(scn_candidate *c, const scn_questions *questions) {
    if (!c->inquiry) {
        c->inquiry = scn_inquiry_new(c->replica, questions, &c->refusal);
    }
    return c->inquiry ? scn_inquiry_findings(c->inquiry) : NULL;
}

static scn_questions search_from_base(const scn_candidate *c, bool thorough) {
    return (scn_questions){.save = c->verdict.scene,
                           .base = c->verdict.base_scene,
                           .base_revision = c->versions->list.items[c->verdict.base].revision,
                           .thorough = thorough};
}

static void decide(scn_candidate *c, scn_hold_reason hold) {
    c->decided = true;
    c->hold = hold;
    if (scn_hold_replaces_scene(hold) && !c->refusal.status) {
        c->save.whole = true;
        judge(c);
    }
    if (hold && !c->refusal.status && scn_replica_get_status(c->replica).revision) {
        scn_questions whose = search_from_base(c, true);
        ask(c, &whose);
    }
}

// A past revision needs nothing sent. So that a level which git brought can be edited before it is
// tracked, neither does an edit of HEAD's version need a question, if that is a past revision.
static void assess_found_file(scn_candidate *c) {
    scn_questions questions = search_from_base(c, true);
    questions.scenes[questions.scene_count++] = c->verdict.scene;
    if (c->git_head) {
        questions.scenes[questions.scene_count++] = c->git_head;
    }
    const scn_findings *found = ask(c, &questions);
    if (!found) {
        return;
    }
    if (found->revisions[0]) {
        judge_from(c, c->verdict.scene, found->revisions[0]);
        decide(c, SCN_HOLD_NONE);
        return;
    }
    if (found->nearest) {
        judge_from(c, found->nearest, found->nearest_revision);
    }
    bool from_head = c->git_head && found->revisions[1] && !c->refusal.status &&
                     distance_from(c, c->git_head) <= c->verdict.distance;
    if (from_head) {
        judge_from(c, c->git_head, found->revisions[1]);
    }
    bool harmless = !c->verdict.edits.changes.count || (from_head && !c->verdict.hold);
    decide(c, harmless ? SCN_HOLD_NONE : SCN_HOLD_UNKNOWN_BASE);
}

// A version that held unsent work is more than its revision, and that work would be sent twice.
static void assess_forgotten(scn_candidate *c) {
    const scn_findings *found = ask(c, &(scn_questions){.fetch = c->forgotten.revision});
    if (!found) {
        return;
    }
    if (found->fetched) {
        judge_from(c, found->fetched, c->forgotten.revision);
    }
    bool sure = (found->fetched && c->forgotten.is_revision) || !c->verdict.edits.changes.count;
    decide(c, c->verdict.hold || sure ? c->verdict.hold : SCN_HOLD_OLDER_BASE);
}

// Whether the save, were it an old version, would take back someone else's work unasked.
static bool could_hurt(const scn_candidate *c) {
    const scn_diff *edits = &c->verdict.edits;
    if (c->verdict.only_own || scn_authors_foreign_revision(c->replica) <= 1) {
        return false;
    }
    // Someone who says that an edit is fresh, and changes one entity, means it.
    return !c->save.fresh || !scn_str_equal(edits->changes.items[0].entity,
                                            edits->changes.items[edits->changes.count - 1].entity);
}

// An old file lacks its user's own latest edits too, so a save that leaves one standing is none.
static bool keeps_last_edits(const scn_candidate *c) {
    const scn_diff *last = scn_ledger_get_diff(c->ledger, SCN_LEDGER_LAST_EDITS);
    const scn_diff *edits = &c->verdict.edits;
    for (size_t i = 0; i < last->changes.count; i++) {
        const scn_change *change = &last->changes.items[i];
        size_t k = 0;
        while (k < edits->changes.count && !scn_changes_overlap(&edits->changes.items[k], change)) {
            k++;
        }
        if (k == edits->changes.count) {
            return true;
        }
    }
    return false;
}

// Whether it may be from one of the versions that were forgotten after the last save.
static bool may_be_from_gap(const scn_candidate *c) {
    return c->versions->has_gap && c->verdict.base == 0 && !c->save.fresh;
}

static const scn_findings *ask_about_history(scn_candidate *c) {
    scn_questions questions = {0};
    scn_scene *after_gap = NULL;
    if (may_be_from_gap(c)) {
        questions = search_from_base(c, true);
        questions.base = after_gap = scn_versions_scene(c->versions, 1);
        questions.base_revision = c->versions->list.items[1].revision;
    } else if (!c->save.fresh && !keeps_last_edits(c) &&
               (c->verdict.base == 0 || c->verdict.lineage == SCN_LINEAGE_UNKNOWN)) {
        questions = search_from_base(c, false);
    }
    questions.scenes[questions.scene_count++] = c->verdict.scene;
    const scn_findings *found = ask(c, &questions);
    scn_scene_free(after_gap);
    return found;
}

// Only the server can tell an old file from a save that happens to undo something.
static void assess_by_history(scn_candidate *c) {
    const scn_findings *found = ask_about_history(c);
    if (!found) {
        return;
    }
    if (found->revisions[0] && found->revisions[0] < scn_authors_foreign_revision(c->replica)) {
        decide(c, SCN_HOLD_PAST_REVISION);
    } else if (found->nearest && found->nearest_lacks_others &&
               distance_from(c, found->nearest) < c->verdict.distance) {
        judge_from(c, found->nearest, found->nearest_revision);
        decide(c, SCN_HOLD_OLDER_BASE);
    } else {
        decide(c, SCN_HOLD_NONE);
    }
}

static void assess_edits(scn_candidate *c) {
    const scn_verdict *verdict = &c->verdict;
    const scn_diff *suspect = scn_ledger_get_diff(c->ledger, SCN_LEDGER_SUSPECT);
    bool certain = c->base_is_certain || verdict->lineage == SCN_LINEAGE_EXACT;
    if (verdict->hold) {
        decide(c, verdict->hold);
    } else if (c->from_other_branch) {
        decide(c, SCN_HOLD_OTHER_BRANCH);
    } else if (!certain &&
               (scn_edits_repeat(scn_scene_schema(verdict->scene), &verdict->edits, suspect) ||
                (could_hurt(c) && scn_ledger_knows_file(c->ledger, c->hash)))) {
        decide(c, SCN_HOLD_PAST_REVISION);
    } else if (certain || !could_hurt(c)) {
        decide(c, SCN_HOLD_NONE);
    } else {
        assess_by_history(c);
    }
}

static bool is_from_left_branch(const scn_candidate *c) {
    return !c->base && scn_switches_is_foreign(scn_ledger_record(c->ledger),
                                               c->forgotten.revision ? c->forgotten.number
                                                                     : c->verdict.base_number);
}

// A level and its copy share their entities and often their order, so only the user can tell.
static bool may_be_of_another_level(const scn_candidate *c) {
    return scn_ledger_record(c->ledger)->reused_path && !c->save.fresh && !c->base_is_certain &&
           !c->verdict.hold;
}

static void assess(scn_candidate *c) {
    bool has_edits = c->verdict.edits.changes.count > 0;
    bool differs = has_edits || c->verdict.omitted.changes.count > 0;
    bool found = scn_ledger_record(c->ledger)->no_base && !c->base_is_certain;
    if (is_by_command(c)) {
        decide(c, SCN_HOLD_NONE);
        return;
    }
    if (found && has_edits) {
        assess_found_file(c);
    } else if (c->claim == SCN_GIT_OTHER_BRANCH) {
        decide(c, SCN_HOLD_OTHER_BRANCH);
    } else if (is_from_left_branch(c)) {
        // This branch's history has nothing to say of it.
        c->decided = true;
        c->hold = SCN_HOLD_LEFT_BRANCH;
        c->base_revision = scn_replica_get_status(c->replica).revision;
    } else if (c->author == SCN_GIT_RESTORED && differs) {
        decide(c, SCN_HOLD_PAST_REVISION);
    } else if (has_edits && may_be_of_another_level(c)) {
        decide(c, SCN_HOLD_REUSED_PATH);
    } else if (c->forgotten.revision) {
        assess_forgotten(c);
    } else if (has_edits) {
        assess_edits(c);
    } else {
        decide(c, SCN_HOLD_NONE);
    }
}

scn_candidate_state scn_candidate_assess(scn_candidate *candidate) {
    if (!candidate->decided && !candidate->refusal.status) {
        assess(candidate);
    }
    if (candidate->refusal.status) {
        return SCN_CANDIDATE_REFUSED;
    }
    if (!candidate->decided) {
        return SCN_CANDIDATE_UNVERIFIED;
    }
    return candidate->hold ? SCN_CANDIDATE_HELD : SCN_CANDIDATE_READY;
}

scn_inquiry *scn_candidate_inquiry(scn_candidate *candidate) {
    return candidate->inquiry;
}

const scn_error *scn_candidate_refusal(const scn_candidate *candidate) {
    return &candidate->refusal;
}

scn_hold_reason scn_candidate_hold(const scn_candidate *candidate) {
    return candidate->hold;
}

const scn_verdict *scn_candidate_verdict(const scn_candidate *candidate) {
    return &candidate->verdict;
}

bool scn_candidate_has_base(const scn_candidate *candidate) {
    return !candidate->forgotten.revision && !is_from_left_branch(candidate) &&
           !scn_ledger_record(candidate->ledger)->no_base;
}

static bool has_habits(const scn_candidate *c) {
    scn_strs ids = {0};
    scn_differing_ids(c->save.scene, c->verdict.scene, &ids);
    free(ids.items);
    return ids.count > 0;
}

static void remember_editors_save(scn_candidate *c) {
    scn_file_record *record = scn_ledger_record(c->ledger);
    scn_verdict *verdict = &c->verdict;
    record->reused_path = record->reused_path && !verdict->edits.changes.count;
    if (record->no_base ||
        scn_switches_is_foreign(record, scn_versions_last(c->versions)->number)) {
        scn_diff_free(&verdict->omitted); // it is brought up to date, and has lost nothing
        verdict->omitted = (scn_diff){0};
        verdict->dropped = 0;
        verdict->origin = record->no_base ? SCN_ORIGIN_FOUND : verdict->origin;
    }
    scn_diff_append(scn_ledger_clear_diff(c->ledger, SCN_LEDGER_OMITTED), &verdict->omitted);
    record->like_checkout =
        !verdict->edits.changes.count && scn_ledger_knows_file(c->ledger, c->hash);
    // A version that we wrote has been put back, which shows nothing of what the editor holds.
    if (record->like_checkout && verdict->base > 0 && verdict->by != SCN_SAVED_BY_EDITOR) {
        verdict->origin = SCN_ORIGIN_REPLACED;
    }
    if (verdict->by != SCN_SAVED_BY_TEXT) {
        scn_former_fields_learn(scn_ledger_change_diff(c->ledger, SCN_LEDGER_FORMER_FIELDS),
                                c->save.scene, verdict->scene);
    }
    if (verdict->origin < SCN_ORIGIN_WRITTEN) {
        scn_ledger_set_text(&record->git_blobs, (scn_str){0});
    }
    if (verdict->edits.changes.count) {
        scn_edits_sample(scn_ledger_clear_diff(c->ledger, SCN_LEDGER_LAST_EDITS), &verdict->edits);
    }
}

static void remember(scn_candidate *c, scn_str spares) {
    scn_file_record *record = scn_ledger_record(c->ledger);
    bool by_command = is_by_command(c);
    if (by_command) {
        c->verdict.origin = SCN_ORIGIN_WRITTEN;
    } else {
        scn_ledger_clear_diff(c->ledger, SCN_LEDGER_SUSPECT);
    }
    if (!c->save.fresh && !c->save.whole) {
        remember_editors_save(c);
    }
    // The editor's habits are taken out of the file too, so that git and text editors never see
    // them.
    record->must_write = has_habits(c);
    scn_version *version = scn_judge_accept(c->versions, &c->verdict);
    version->file = c->hash;
    version->spares = scn_str_dup(spares);
    version->revision = c->base_revision ? c->base_revision : version->revision;
    version->has_own_order |= by_command && record->editing_has_own_order;

    record->disk = c->hash;
    record->disk_is_save = !by_command;
    record->one_id |= c->save.paired;
    record->no_base = false;
    record->writing = record->editing = record->fresh = record->held = (scn_file_hash){0};
    record->unwritten = record->agreed = 0;
    scn_ledger_set_text(&record->hold_explanation, (scn_str){0});
    scn_ledger_drop_unverified(c->ledger);
}

bool scn_candidate_take(scn_candidate *candidate, const char *message, scn_error *error) {
    assert(!candidate->refusal.status && candidate->verdict.scene);
    scn_replica *replica = candidate->replica;
    if (!scn_ledger_begin(candidate->ledger, error)) {
        return false;
    }
    scn_verdict *verdict = &candidate->verdict;
    const scn_versions *versions = candidate->versions;
    scn_buf spares = {0};
    scn_spares_attach(&verdict->edits, scn_str_of(versions->list.items[verdict->base].spares),
                      versions->latest, &spares);
    bool added = scn_unsent_add(replica, &verdict->edits, verdict->scene, message, error);
    if (added) {
        remember(candidate, scn_buf_str(&spares));
    }
    scn_buf_free(&spares);
    if (added) {
        return scn_ledger_commit(candidate->ledger, error);
    }
    if (scn_replica_commit(replica, error)) {
        scn_error_context(error, "%s", candidate->save.file);
        candidate->refusal = *error;
    }
    return false;
}
