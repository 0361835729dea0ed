#include "client/workspace/copies.h"

#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "client/workspace/opening.h"
#include "client/workspace/rest.h"
#include "protocol/json.h"

#define MAX_AT_WORK 64
// A watch keeps a few copies open after their work, since a scene in use is soon changed again.
#define MAX_LINGERING 32
#define LINGER_MS 20000
#define SAVE_SETTLES_MS 10 // after an event, so that a save's burst of them is one turn
#define QUIET_MS 1000      // an editor that saves by deleting first has the file back by then
#define RETRY_MS 5000

typedef struct slot {
    scn_project_member *member;
    bool due;
    bool missing;
    bool offered;     // the server lacked it, and has been sent it on this connection
    bool finished;    // a sync has reported on it, and has no more to do for it
    bool was_in_step; // when it finished
    bool reported;
    char *notice;
    char *listed_hash; // what the server listed when it was closed
    char *noted_hash;  // of the scene that the hook was last given
    uint64_t told;
    uint64_t shown_error;
    int64_t retry_at;

    // While it is open.
    scn_tracked *tracked;
    int64_t key;
    char *opened_at;
    bool exchanging;
    bool has_turned;
    bool was_lost;
    bool has_looked_again;
    int64_t settled_since;
} slot;

struct scn_copies {
    const scn_workspace_context *context;
    scn_working_options plain;     // the run's, without a decision that is about one file
    scn_working_options restoring; // the same, for a deleted file that is to come back
    scn_exchange *exchange;
    bool listed;
    bool suspended;
    SCN_VECTOR(slot *) slots;
    scn_table open;    // slots, by the bytes of their `tracked`
    scn_error failure; // of the store, in this call of scn_copies_tend
};

scn_copies *scn_copies_new(const scn_workspace_context *context) {
    scn_copies *copies = scn_alloc(sizeof *copies);
    *copies = (scn_copies){context, context->options->working, .suspended = true};
    if (copies->plain.decision != SCN_DECIDE_PAUSE && copies->plain.decision != SCN_DECIDE_RESUME) {
        copies->plain.decision = SCN_DECIDE_NOTHING;
    }
    copies->restoring = copies->plain;
    copies->restoring.decision = SCN_DECIDE_DISCARD;
    return copies;
}

static bool begin(scn_copies *copies) {
    return scn_roster_begin(copies->context->roster, &copies->failure);
}

static bool commit(scn_copies *copies) {
    return scn_roster_commit(copies->context->roster, &copies->failure);
}

static slot *slot_of(scn_copies *copies, scn_project_member *member) {
    if (!member->user) {
        slot *fresh = scn_alloc(sizeof *fresh);
        fresh->member = member;
        member->user = fresh;
        SCN_PUSH(copies->slots, fresh);
    }
    return member->user;
}

static scn_str key_of(scn_tracked *const *tracked) {
    return (scn_str){(const char *)tracked, sizeof(void *)};
}

static scn_working_status status_of(const slot *s) {
    return scn_working_get_status(scn_tracked_working(s->tracked));
}

static scn_replica *replica_of(const slot *s) {
    return scn_working_replica(scn_tracked_working(s->tracked));
}

static scn_str here_of(const slot *s) {
    return scn_str_of(s->member->here ? s->member->here : scn_member_goal(s->member)->path);
}

static void set_text(char **field, const char *text) {
    free(*field);
    *field = scn_strdup(text);
}

static void leave_exchange(scn_copies *copies, slot *s) {
    if (s->exchanging) {
        scn_exchange_remove(copies->exchange, s->tracked);
    }
    s->exchanging = s->has_turned = false;
}

static void close_slot(scn_copies *copies, slot *s) {
    if (s->tracked) {
        leave_exchange(copies, s);
        scn_table_remove(&copies->open, key_of(&s->tracked));
        scn_tracked_close(s->tracked);
        s->tracked = NULL;
        s->settled_since = 0;
    }
}

void scn_copies_free(scn_copies *copies) {
    for (size_t i = 0; copies && i < copies->slots.count; i++) {
        slot *s = copies->slots.items[i];
        close_slot(copies, s);
        s->member->user = NULL;
        free(s->notice);
        free(s->listed_hash);
        free(s->noted_hash);
        free(s->opened_at);
        free(s);
    }
    if (copies) {
        free(copies->slots.items);
        scn_table_free(&copies->open);
        free(copies);
    }
}

// Why one is due.

static scn_stamp stamp_of(const scn_copies *copies, const scn_project_member *member) {
    char *file = scn_workspace_file_of(copies->context, member);
    scn_stamp stamp = scn_stamp_of(file);
    free(file);
    return stamp;
}

void scn_copies_check_file(scn_copies *copies, scn_project_member *member, bool touched) {
    slot *s = slot_of(copies, member);
    scn_stamp stamp = stamp_of(copies, member);
    s->missing = !stamp.text[0];
    if (!s->tracked) {
        s->due |=
            !s->finished && (!scn_rest_has_stamp(member->rest, &stamp) || copies->plain.decision ||
                             scn_workspace_names(copies->context, scn_str_of(member->here)));
        s->due |= touched && !copies->plain.patient;
    } else if (s->exchanging && touched) {
        scn_tracked_touch(s->tracked);
        scn_exchange_schedule(copies->exchange, s->tracked, SAVE_SETTLES_MS);
    }
}

void scn_copies_check_git(scn_copies *copies, scn_project_member *member) {
    scn_str blob = scn_checkout_blob(copies->context->checkout, scn_str_of(member->here));
    slot_of(copies, member)->due |= !scn_str_equal(blob, scn_rest_read(member->rest).blob);
}

void scn_copies_check_outboxes(scn_copies *copies) {
    const scn_roster *roster = copies->context->roster;
    scn_replica_keys keys = {0};
    scn_replicas_with_work(copies->context->folder->store, &keys, NULL);
    for (size_t i = 0; keys.count > 0 && i < scn_roster_count(roster); i++) {
        scn_project_member *member = scn_roster_member(roster, i);
        for (size_t j = 0; member->here && j < keys.count; j++) {
            slot_of(copies, member)->due |= keys.items[j] == member->key;
        }
    }
    free(keys.items);
}

bool scn_copies_poll(scn_copies *copies) {
    for (size_t i = 0; i < copies->open.count; i++) {
        slot *s = copies->open.items[i].value;
        if (s->exchanging && scn_tracked_is_stale(s->tracked)) {
            scn_exchange_schedule(copies->exchange, s->tracked, 0);
        }
    }
    bool any = copies->open.count > 0;
    for (size_t i = 0; !any && i < copies->slots.count; i++) {
        any = copies->slots.items[i]->due && copies->slots.items[i]->member->here;
    }
    return any;
}

static bool server_is_ahead(const scn_copies *copies, const slot *s) {
    const scn_project_member *member = s->member;
    if (!copies->listed || s->finished) {
        return false;
    }
    if (!member->entry) {
        return !s->offered;
    }
    scn_str hash = scn_get_str(member->entry, "hash");
    return !scn_get_bool(member->entry, "archived", false) && !scn_str_is(hash, s->listed_hash) &&
           !scn_str_equal(hash, scn_rest_read(member->rest).hash);
}

static bool wants_to_open(const scn_copies *copies, const slot *s) {
    return s->member->key && ((s->due && s->member->here) || server_is_ahead(copies, s)) &&
           scn_workspace_covers_member(copies->context, s->member);
}

bool scn_copies_is_missing(const scn_project_member *member) {
    return member->here && member->user && ((const slot *)member->user)->missing;
}

static bool is_healthy(const slot *s) {
    scn_working_status status = status_of(s);
    return status.settled && status.state == SCN_WORKING_IN_STEP && !status.problem.status &&
           scn_replica_get_status(replica_of(s)).pending == 0;
}

bool scn_copies_is_at_rest(scn_copies *copies, scn_project_member *member) {
    const slot *s = slot_of(copies, member);
    scn_stamp stamp = stamp_of(copies, member);
    return s->tracked ? is_healthy(s) && !scn_tracked_is_stale(s->tracked)
                      : scn_rest_has_stamp(member->rest, &stamp);
}

bool scn_copies_has_taken_file(scn_copies *copies, scn_project_member *member) {
    const slot *s = slot_of(copies, member);
    if (s->tracked) {
        return s->has_turned && status_of(s).state == SCN_WORKING_IN_STEP &&
               !scn_tracked_is_stale(s->tracked);
    }
    return s->finished ? s->was_in_step : scn_copies_is_at_rest(copies, member);
}

void scn_copies_close(scn_copies *copies, scn_project_member *member, const char *notice) {
    slot *s = slot_of(copies, member);
    close_slot(copies, s);
    set_text(&s->notice, notice);
    s->due = true;
    s->missing = s->finished = false;
}

uint64_t *scn_copies_told(scn_copies *copies, scn_project_member *member) {
    return &slot_of(copies, member)->told;
}

// Opening.

static bool restores_deleted(const scn_copies *copies) {
    const scn_workspace_options *options = copies->context->options;
    return options->working.decision == SCN_DECIDE_DISCARD ||
           options->purpose == SCN_WORKSPACE_JOIN;
}

// A deletion is decided for a whole folder too. Confirming one is this module's own business.
static const scn_working_options *options_for(const scn_copies *copies,
                                              const scn_project_member *member) {
    if (scn_copies_is_missing(member)) {
        return restores_deleted(copies) ? &copies->restoring : &copies->plain;
    }
    bool is_named = scn_workspace_names(copies->context, scn_str_of(member->here));
    return is_named ? &copies->context->options->working : &copies->plain;
}

static scn_tracked *open_tracked(const scn_copies *copies, const scn_project_member *member,
                                 scn_error *error) {
    return scn_opening_open(copies->context, member, options_for(copies, member), error);
}

bool scn_copies_sample(scn_copies *copies, scn_project_member *member,
                       scn_likeness_sample *sample) {
    slot *s = slot_of(copies, member);
    scn_replica_options options = {.store = copies->context->folder->store, .key = member->key};
    scn_replica *replica = s->tracked ? replica_of(s) : scn_replica_open(&options, NULL);
    const scn_scene *view = replica ? scn_replica_view(replica, NULL) : NULL;
    if (view) {
        *sample = scn_sample_scene(view);
    }
    if (!s->tracked) {
        scn_replica_close(replica);
    }
    return view != NULL;
}

static bool is_new(const scn_project_member *member) {
    return !member->listed.path;
}

static void drop(scn_copies *copies, slot *s, const scn_copies_hooks *hooks, bool is_another,
                 const scn_error *refusal) {
    scn_roster *roster = copies->context->roster;
    char *path = scn_strdup(s->member->here);
    scn_error cause = refusal ? *refusal : (scn_error){0};
    close_slot(copies, s);
    if (begin(copies)) {
        scn_roster_drop(roster, s->member);
        if (commit(copies) && path) {
            hooks->on_dropped(hooks->user, scn_str_of(path), is_another, refusal ? &cause : NULL);
        }
    }
    free(path);
}

// With a server, many clones are started in one transaction as they enter the exchange.
static bool start(scn_copies *copies, slot *s, scn_error *error) {
    return scn_opening_start(copies->context, s->member, options_for(copies, s->member),
                             copies->exchange != NULL, &s->tracked, error);
}

// For a file that is about to be written. A folder that the user has deleted stays deleted.
static bool make_folder(const scn_copies *copies, const slot *s, scn_error *error) {
    if (scn_replica_get_status(replica_of(s)).revision > 0 && !s->notice &&
        !restores_deleted(copies)) {
        return true;
    }
    char *folder = scn_filepath_folder(scn_tracked_file(s->tracked));
    bool ok = scn_folder_make(folder, error);
    free(folder);
    return ok;
}

static void open_slot(scn_copies *copies, slot *s, const scn_copies_hooks *hooks) {
    scn_project_member *member = s->member;
    scn_error error;
    s->due = false;
    s->tracked = open_tracked(copies, member, &error);
    if (s->tracked && make_folder(copies, s, &error) && start(copies, s, &error)) {
        s->key = member->key;
        s->has_looked_again = false;
        s->was_lost =
            copies->listed && !is_new(member) &&
            scn_get_int(member->entry, "revision", 0) < scn_rest_read(member->rest).revision;
        set_text(&s->opened_at, member->here);
        scn_table_put(&copies->open, key_of(&s->tracked), s);
        return;
    }
    bool cannot_be_published = s->tracked && is_new(member);
    scn_tracked_close(s->tracked);
    s->tracked = NULL;
    if (cannot_be_published) {
        drop(copies, s, hooks, false, &error);
        return;
    }
    scn_workspace_tell(copies->context, &s->shown_error, here_of(s), SCN_FILE_REFUSED, "%s",
                       error.message);
    s->finished = !copies->plain.patient;
    s->due = copies->plain.patient;
    s->retry_at = scn_steady_ms() + RETRY_MS;
}

// Whether it may speak to the server. A scene that the server lacks waits for its path, and has its
// uid stored before it is sent.
static bool prepare(scn_copies *copies, slot *s) {
    scn_roster *roster = copies->context->roster;
    scn_project_member *member = s->member;
    scn_replica *replica = replica_of(s);
    if (!scn_replica_get_status(replica).name[0] &&
        !scn_working_clone(scn_tracked_working(s->tracked), member->uid, NULL)) {
        return false;
    }
    if (!member->uid) {
        scn_roster_set_uid(roster, member, scn_replica_get_status(replica).uid);
    }
    if (!copies->listed || member->entry || s->offered) {
        return true;
    }
    const char *path = scn_roster_offer(roster, member);
    scn_arena arena = {0};
    s->offered =
        path && scn_str_is(scn_str_of(member->here), scn_member_place(member)) &&
        scn_replica_set_name(replica, scn_workspace_name_at(copies->context, path, &arena), NULL);
    scn_arena_free(&arena);
    return s->offered;
}

// Returns how many are in it now.
static size_t enter_exchange(scn_copies *copies) {
    size_t count = 0;
    SCN_VECTOR(slot *) ready = {0};
    bool began = false;
    for (size_t i = 0; i < copies->open.count; i++) {
        slot *s = copies->open.items[i].value;
        count += s->exchanging;
        if (!s->exchanging && (began || (began = begin(copies))) && prepare(copies, s)) {
            SCN_PUSH(ready, s);
        }
    }
    bool stored = began && commit(copies);
    for (size_t i = 0; stored && i < ready.count; i++) {
        ready.items[i]->exchanging = true;
        scn_exchange_add(copies->exchange, ready.items[i]->tracked);
    }
    free(ready.items);
    return count + ready.count;
}

void scn_copies_suspend(scn_copies *copies) {
    for (size_t i = 0; i < copies->open.count; i++) {
        leave_exchange(copies, copies->open.items[i].value);
    }
    for (size_t i = 0; i < copies->slots.count; i++) {
        copies->slots.items[i]->offered = false;
        set_text(&copies->slots.items[i]->listed_hash, NULL);
    }
    copies->suspended = true;
}

void scn_copies_set_exchange(scn_copies *copies, scn_exchange *exchange, bool listed) {
    copies->exchange = exchange;
    copies->listed = listed;
    copies->suspended = false;
}

// Reporting.

// As much so by `git rm` or a pull, unless the folder is git's for now.
static bool is_deleted(const scn_copies *copies, const slot *s) {
    scn_working_status status = status_of(s);
    scn_checkout *checkout = copies->context->checkout;
    return status.missing && (status.state == SCN_WORKING_REFUSED ||
                              (status.state == SCN_WORKING_WITH_GIT &&
                               !scn_checkout_claim(checkout) && !scn_tracked_is_stale(s->tracked)));
}

static void report(scn_copies *copies, slot *s) {
    const scn_workspace_options *options = copies->context->options;
    const scn_list_place *goal = scn_member_goal(s->member);
    s->reported = true;
    if (!s->member->here) {
        return;
    }
    scn_arena arena = {0};
    char *shown = scn_workspace_shown(copies->context, here_of(s));
    bool deleted = s->tracked && is_deleted(copies, s);
    options->on_report(
        options->user,
        &(scn_workspace_report){
            s, shown,
            scn_workspace_name_at(copies->context, goal->path ? goal->path : s->member->here,
                                  &arena),
            s->tracked ? status_of(s).revision : scn_rest_read(s->member->rest).revision,
            deleted ? NULL : s->tracked, deleted});
    free(shown);
    scn_arena_free(&arena);
}

static void show_notice(scn_copies *copies, slot *s) {
    if (s->notice && s->member->here && !s->member->adopting && status_of(s).attached) {
        scn_workspace_tell(copies->context, NULL, here_of(s), SCN_FILE_RECEIVED, "%s", s->notice);
        set_text(&s->notice, NULL);
    }
}

void scn_copies_after_turn(scn_copies *copies, scn_tracked *tracked, bool explain) {
    const scn_workspace_options *options = copies->context->options;
    slot *s = scn_table_get(&copies->open, key_of(&tracked));
    s->has_turned = true;
    s->settled_since = status_of(s).settled ? scn_steady_ms() : 0;
    show_notice(copies, s);
    if (copies->plain.patient && s->member->here && !s->member->adopting) {
        bool is_ours_to_explain =
            is_deleted(copies, s) || (is_new(s->member) && status_of(s).revision == 0);
        options->on_turn(options->user, tracked, explain && !is_ours_to_explain);
    }
}

void scn_copies_report_rest(scn_copies *copies, bool open) {
    const scn_workspace_context *context = copies->context;
    for (size_t i = 0; i < scn_roster_count(context->roster); i++) {
        slot *s = slot_of(copies, scn_roster_member(context->roster, i));
        if (s->reported || !s->member->here || !scn_workspace_covers_member(context, s->member)) {
            continue;
        }
        scn_error error;
        bool opens = open && !s->tracked;
        if (opens && (!(s->tracked = open_tracked(copies, s->member, &error)) ||
                      !scn_tracked_turn(s->tracked, SCN_TURN_LOOK, (scn_str){0}, &error))) {
            scn_workspace_tell(context, NULL, here_of(s), SCN_FILE_REFUSED, "%s", error.message);
        } else {
            report(copies, s);
        }
        close_slot(copies, s);
    }
}

void scn_copies_pass_over(scn_copies *copies, scn_project_member *member) {
    slot_of(copies, member)->reported = true;
}

// Finishing.

// A file that was at a new scene's path is that scene if it is one of its revisions, or was made
// from git's copy of one: the working copy has then taken it. What it holds instead is another
// level, unless git has the path and the entities are mostly the same.
static void judge_adoption(scn_copies *copies, slot *s, const scn_copies_hooks *hooks) {
    const scn_workspace_context *context = copies->context;
    scn_likeness_sample theirs;
    bool is_another = status_of(s).state == SCN_WORKING_HELD;
    if (is_another && scn_checkout_blob(context->checkout, here_of(s)).len > 0 &&
        scn_copies_sample(copies, s->member, &theirs)) {
        scn_buf bytes = {0};
        scn_scene *scene =
            scn_project_read_scene(scn_tracked_file(s->tracked), NULL, &bytes, &(scn_error){0});
        scn_likeness_sample ours = scene ? scn_sample_scene(scene) : theirs;
        is_another = scn_sample_kept(&theirs, &ours) < SCN_SAME_LEVEL;
        scn_scene_free(scene);
        scn_buf_free(&bytes);
    }
    if (is_another) {
        drop(copies, s, hooks, true, NULL);
    } else if (begin(copies)) {
        scn_roster_end_adopting(context->roster, s->member);
        commit(copies);
        // It says afresh what was kept from the user meanwhile.
        bool has_error = !is_healthy(s) && copies->plain.patient;
        if (has_error) {
            scn_copies_close(copies, s->member, NULL);
        } else {
            scn_copies_after_turn(copies, s->tracked, false);
        }
    }
}

// Its last version is set aside, as a colleague's copy will be, so that it can come back.
static void archive(scn_copies *copies, slot *s) {
    const scn_workspace_context *context = copies->context;
    char *aside = scn_project_aside_file(context->folder, s->key);
    char *folder = scn_filepath_folder(aside);
    char *path = scn_strdup(s->member->here);
    scn_buf text = {0};
    scn_error error;
    const scn_scene *latest = scn_working_latest(scn_tracked_working(s->tracked), &error);
    if (latest) {
        scn_scene_write(latest, &text);
    }
    bool ok = latest && scn_folder_make(folder, &error) &&
              scn_file_write(aside, scn_buf_str(&text), &error) &&
              scn_roster_begin(context->roster, &error);
    close_slot(copies, s);
    if (ok) {
        scn_roster_wish(context->roster, s->member, scn_str_of(path), true);
        scn_roster_set_here(context->roster, s->member, (scn_str){0});
        ok = scn_roster_commit(context->roster, &error);
    }
    scn_workspace_tell(context, NULL, scn_str_of(path), ok ? SCN_FILE_SENT : SCN_FILE_REFUSED, "%s",
                       ok ? "its scene goes to the archive, with all its history" : error.message);
    s->finished = s->reported = true;
    scn_buf_free(&text);
    free(path);
    free(folder);
    free(aside);
}

static bool is_at_work(const scn_copies *copies, const slot *s) {
    scn_working_status status = status_of(s);
    if (!copies->exchange) {
        return false;
    }
    // The list may tell of a revision that the replica has yet to store. A paused one hears
    // nothing.
    bool lags = copies->listed && !status.problem.status && status.state != SCN_WORKING_PAUSED &&
                scn_get_int(s->member->entry, "revision", 0) >
                    scn_replica_get_status(replica_of(s)).revision;
    return !s->has_turned || !status.settled || lags;
}

// What must be decided outside a transaction, once it has settled.
static void conclude(scn_copies *copies, slot *s, const scn_copies_hooks *hooks) {
    const scn_workspace_context *context = copies->context;
    scn_error stuck = scn_replica_get_status(replica_of(s)).stuck;
    bool is_refused =
        stuck.status && stuck.status != SCN_STORAGE && stuck.status != SCN_UNREACHABLE;
    if (copies->listed && !s->member->entry && status_of(s).revision == 0 && is_refused) {
        drop(copies, s, hooks, false, &stuck);
    } else if (s->member->adopting && status_of(s).state != SCN_WORKING_STARTING &&
               copies->listed) {
        judge_adoption(copies, s, hooks);
    } else if (is_deleted(copies, s) && s->member->here &&
               context->options->working.decision == SCN_DECIDE_CONFIRM) {
        archive(copies, s);
    } else if (copies->plain.patient && is_deleted(copies, s) &&
               scn_steady_ms() - s->settled_since >= QUIET_MS && s->member->here &&
               !s->shown_error) {
        s->shown_error = 1;
        report(copies, s);
    } else if (!is_deleted(copies, s)) {
        s->shown_error = 0;
    }
}

static void note_scene(slot *s, const scn_copies_hooks *hooks) {
    scn_replica_status status = scn_replica_get_status(replica_of(s));
    scn_str known = s->noted_hash ? scn_str_of(s->noted_hash) : scn_rest_read(s->member->rest).hash;
    if (s->was_lost || !scn_str_is(known, status.hash)) {
        set_text(&s->noted_hash, status.hash);
        const scn_scene *scene = scn_replica_confirmed(replica_of(s), NULL);
        if (scene && s->member->here) {
            hooks->on_scene(hooks->user, s->member, scene, s->was_lost);
        }
        s->was_lost = false;
    }
}

// The stamp is taken first. If the working copy then finds nothing new, it has seen that very file.
static void note_rest(scn_copies *copies, slot *s) {
    const scn_workspace_context *context = copies->context;
    scn_replica_status status = scn_replica_get_status(replica_of(s));
    scn_stamp stamp = stamp_of(copies, s->member);
    bool is_sure = !stamp.is_recent && !scn_tracked_is_stale(s->tracked);
    scn_rest rest = {scn_str_of(is_sure ? stamp.text : ""), status.revision,
                     scn_str_of(status.hash),
                     scn_checkout_blob(context->checkout, scn_str_of(s->member->here))};
    char *text = scn_rest_write(&rest);
    scn_roster_set_rest(context->roster, s->member, text);
    free(text);
}

// Notes and closes those that have done their work, in one transaction.
static void put_to_rest(scn_copies *copies, slot *const *settled, size_t count,
                        const scn_copies_hooks *hooks) {
    scn_roster *roster = copies->context->roster;
    bool began = count > 0 && begin(copies);
    for (size_t i = 0; i < count; i++) {
        slot *s = settled[i];
        bool healthy = began && is_healthy(s) && s->member->key == s->key;
        bool stays = copies->plain.patient && count - i <= MAX_LINGERING &&
                     scn_steady_ms() - s->settled_since < LINGER_MS;
        if (healthy) {
            note_scene(s, hooks);
        }
        if (copies->plain.patient && (stays || !healthy)) {
            continue;
        }
        if (healthy) {
            note_rest(copies, s);
        } else if (began && s->member->rest) {
            scn_roster_set_rest(roster, s->member, NULL);
        }
        s->finished = !copies->plain.patient;
        s->was_in_step = status_of(s).state == SCN_WORKING_IN_STEP;
        set_text(&s->listed_hash, scn_get_text(s->member->entry, "hash"));
        close_slot(copies, s);
    }
    if (began) {
        commit(copies);
    }
}

static int longest_settled_first(const void *a, const void *b) {
    int64_t difference = (*(slot *const *)a)->settled_since - (*(slot *const *)b)->settled_since;
    return (difference > 0) - (difference < 0);
}

// A file that has only just been written cannot be known by its stamp. A moment later it can, once
// the working copy has read it again.
static bool needs_last_look(scn_copies *copies, slot *s) {
    if (!s->exchanging || !is_healthy(s)) {
        return false;
    }
    if (scn_steady_ms() - s->settled_since < SCN_FINE_TICK_MS &&
        stamp_of(copies, s->member).is_recent) {
        return true;
    }
    if (s->has_looked_again || !scn_tracked_is_stale(s->tracked)) {
        return false;
    }
    s->has_looked_again = true;
    s->has_turned = false;
    scn_exchange_schedule(copies->exchange, s->tracked, 0);
    return true;
}

// Returns how many are still at work.
static size_t finish_open(scn_copies *copies, const scn_copies_hooks *hooks) {
    SCN_VECTOR(slot *) settled = {0};
    size_t at_work = 0;
    for (size_t i = copies->open.count; i-- > 0;) {
        slot *s = copies->open.items[i].value;
        if (s->member->key != s->key || !scn_str_is(scn_str_of(s->member->here), s->opened_at)) {
            scn_copies_close(copies, s->member, NULL); // another process has moved it
        } else if (is_at_work(copies, s)) {
            at_work += s->exchanging && (copies->listed || !s->has_turned);
        } else {
            s->due = false;
            conclude(copies, s, hooks);
        }
        s->member->busy = s->tracked && is_at_work(copies, s);
        if (!s->tracked || s->member->busy || needs_last_look(copies, s)) {
            continue;
        }
        if (!copies->plain.patient) {
            show_notice(copies, s);
            report(copies, s);
        } else if (!is_healthy(s)) {
            scn_tracked_unload(s->tracked);
            continue;
        }
        SCN_PUSH(settled, s);
    }
    if (settled.count > 0) {
        qsort(settled.items, settled.count, sizeof *settled.items, longest_settled_first);
    }
    // In a watch, nothing is noted of a scene that is changing many times a second.
    size_t quiet = settled.count;
    while (copies->plain.patient && quiet > 0 && settled.count <= MAX_LINGERING &&
           scn_steady_ms() - settled.items[quiet - 1]->settled_since < QUIET_MS) {
        quiet--;
    }
    put_to_rest(copies, settled.items, quiet, hooks);
    free(settled.items);
    return at_work;
}

// Returns whether any is at work, or waits for its turn to be.
static bool tend(scn_copies *copies, const scn_copies_hooks *hooks) {
    const scn_workspace_context *context = copies->context;
    if (copies->suspended) {
        return false;
    }
    size_t at_work = finish_open(copies, hooks);
    bool waits = false;
    for (size_t i = 0; i < scn_roster_count(context->roster); i++) {
        slot *s = slot_of(copies, scn_roster_member(context->roster, i));
        if (s->tracked) {
            continue;
        }
        bool wants = wants_to_open(copies, s) && scn_steady_ms() >= s->retry_at;
        s->member->busy =
            wants || (s->member->wish.path && !scn_workspace_covers_member(context, s->member));
        waits = waits || wants;
        if (wants && at_work < MAX_AT_WORK) {
            at_work++;
            open_slot(copies, s, hooks);
        }
        if (s->tracked && !copies->exchange) {
            scn_tracked_turn(s->tracked, SCN_TURN_SYNC_OFFLINE, (scn_str){0}, NULL);
        }
    }
    // One that waits for a path is not at work: only a reply to a move can help it.
    size_t unfinished = copies->exchange ? enter_exchange(copies) : copies->open.count;
    return waits || (unfinished > 0 && (at_work > 0 || !copies->plain.patient));
}

bool scn_copies_tend(scn_copies *copies, const scn_copies_hooks *hooks, bool *at_work,
                     scn_error *error) {
    copies->failure.status = SCN_OK;
    *at_work = tend(copies, hooks);
    return !copies->failure.status ||
           scn_fail(error, copies->failure.status, "%s", copies->failure.message);
}
