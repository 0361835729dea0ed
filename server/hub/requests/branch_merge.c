// Merging a branch, updating it, undoing either, and looking at what would happen. The request owns
// its project's lobby, so it is the only one there that holds more than one room. It waits until it
// holds those of every scene that may take part, decides them all, and stores them in one
// transaction.
#include "server/hub/dispatch.h"
#include "server/hub/quota.h"
#include "server/hub/requests/handlers.h"
#include "server/hub/requests/list_merge.h"

// Of the conflicts in one report. Later scenes only count theirs.
#define MAX_CONFLICT_BYTES ((size_t)4 << 20)

typedef struct merging {
    scn_merge_terms terms;
    bool is_undo;
    SCN_VECTOR(scn_scene_merge) scenes;
    scn_list_merge list;
    scn_request **holders; // one for each room, and NULL once it has gone
    size_t rooms;
    size_t held;
    scn_error blocked; // why it may not be carried out
    bool duplicate;
    scn_str answer;
    scn_arena arena;
} merging;

// A holder that has gone before its request went with the hub, and nothing need be put back.
static void release_merging(scn_request *request) {
    merging *state = request->state;
    bool is_whole = true;
    for (size_t i = 0; i < state->rooms; i++) {
        is_whole = is_whole && state->holders[i];
    }
    for (size_t i = 0; i < state->scenes.count; i++) {
        scn_scene_merge *merge = &state->scenes.items[i];
        if (is_whole && merge->pending) {
            scn_scene_merge_roll_back(merge);
            merge->target->linked = merge->pending->linked;
        }
        scn_scene_merge_free(merge);
    }
    for (size_t i = 0; i < state->rooms; i++) {
        if (state->holders[i]) {
            scn_request_free(state->holders[i]);
        }
    }
    scn_list_merge_free(&state->list);
    free(state->holders);
    free(state->scenes.items);
    scn_arena_free(&state->arena);
}

// It rises with every change to any scene, and to the list.
static scn_str version_of(const scn_project *project, scn_arena *arena) {
    uint64_t sum = 0;
    for (size_t i = 0; i < project->rooms.count; i++) {
        sum += (uint64_t)(project->rooms.items[i]->head.revision + project->rooms.items[i]->listed);
    }
    return scn_str_format(arena, "%llx", (unsigned long long)sum);
}

// Its batches are kept as a scene's are, under a number that no scene has.
static int64_t ledger_of(const merging *state) {
    return -state->terms.branch->id;
}

// The end.

static void stored(scn_request *request) {
    merging *state = request->state;
    for (size_t i = 0; i < state->scenes.count; i++) {
        scn_scene_merge_publish(&state->scenes.items[i]);
    }
    scn_list_merge_publish(&state->list);
    const char *what = state->is_undo                             ? "merge_undone"
                       : state->terms.into == state->terms.branch ? "branch_updated"
                                                                  : "branch_merged";
    scn_hub_emit(request->hub, (scn_hub_event){.name = what,
                                               .user = request->peer->user,
                                               .detail = state->terms.branch->name});
    scn_request_end(request);
}

static bool write_merge(scn_request *request, scn_commit *commit) {
    merging *state = request->state;
    for (size_t i = 0; i < state->scenes.count; i++) {
        if (!scn_scene_merge_stage(&state->scenes.items[i], commit->db)) {
            return false;
        }
    }
    for (size_t i = 0; i < state->scenes.count; i++) {
        scn_scene_merge_write(&state->scenes.items[i], commit);
    }
    scn_list_merge_write(&state->list, commit->db);
    scn_batches_add(commit->db, &commit->batches, ledger_of(state),
                    scn_batch_of(state->terms.revision.batch),
                    &(scn_receipt){.answer = state->answer});
    return true;
}

static json_t *make_report(merging *state) {
    json_t *scenes = json_array();
    json_int_t changes = 0;
    json_int_t conflicts = 0;
    size_t bytes = 0;
    for (size_t i = 0; i < state->scenes.count; i++) {
        json_t *entry = state->scenes.items[i].entry;
        if (!entry) {
            continue;
        }
        scn_set_str(entry, "path", state->scenes.items[i].place.path);
        changes += scn_get_int(entry, "changes", 0);
        conflicts += scn_get_int(entry, "opened", 0);
        if (bytes > MAX_CONFLICT_BYTES) {
            json_object_set_new(entry, "conflicts", json_array());
            json_object_del(entry, "left");
            scn_set_bool(entry, "more", true);
        }
        bytes += json_dumpb(entry, NULL, 0, JSON_COMPACT);
        json_array_append(scenes, entry);
    }
    return json_pack("{sI sI so}", "changes", changes, "conflicts", conflicts, "scenes", scenes);
}

static void decided(scn_request *request) {
    merging *state = request->state;
    if (!scn_list_merge_decide(&state->list, state->scenes.items, state->scenes.count,
                               request->error)) {
        scn_request_end(request);
        return;
    }
    json_t *report = make_report(state);
    json_object_update(request->reply, state->terms.review ? state->scenes.items->entry : report);
    scn_buf text = {0};
    scn_buf_add_json(&text, report);
    json_decref(report);
    state->answer = scn_buf_move(&text, &state->arena);
    if (state->terms.dry_run) {
        scn_request_end(request);
    } else {
        scn_request_stage(request, write_merge, stored);
    }
}

// Deciding.

static bool is_atomic_enough(const scn_request *request) {
    const merging *state = request->state;
    size_t conflicts = 0;
    for (size_t i = 0; i < state->scenes.count; i++) {
        const scn_pending *pending = state->scenes.items[i].pending;
        conflicts += pending ? pending->opened.count : 0;
    }
    return conflicts == 0 || !scn_get_bool(request->header, "atomic", false) ||
           scn_fail(request->error, SCN_CONFLICT,
                    "%zu of the changes would conflict with other work, so none was made",
                    conflicts);
}

static bool decide(scn_request *request, scn_db *db) {
    merging *state = request->state;
    bool ok = true;
    for (size_t i = 0; ok && i < state->scenes.count; i++) {
        ok = scn_scene_merge_decide(&state->scenes.items[i], db, request->error);
    }
    ok = ok && !scn_db_failed(db) && is_atomic_enough(request);
    bool view = false;
    if (ok && state->terms.review && (ok = scn_read_view(request, &view))) {
        request->reply_blob = scn_scene_merge_review(
            state->scenes.items, db, scn_get_bool(request->header, "diff", false), view);
    }
    for (size_t i = 0; i < state->scenes.count; i++) {
        (ok && !state->terms.dry_run ? scn_scene_merge_finalise
                                     : scn_scene_merge_roll_back)(&state->scenes.items[i]);
    }
    return ok;
}

static void surveyed(scn_request *request) {
    merging *state = request->state;
    if (state->duplicate) {
        scn_request_end(request);
        return;
    }
    for (size_t i = 0; i < state->scenes.count; i++) {
        scn_scene_merge_begin(&state->scenes.items[i]);
    }
    scn_request_work(request, SCN_JOB_LONG, decide, decided);
}

static bool repeat_answer(scn_request *request, scn_db *db) {
    merging *state = request->state;
    scn_receipt receipt;
    state->duplicate =
        !state->terms.dry_run &&
        scn_batches_find(db, ledger_of(state), scn_batch_of(state->terms.revision.batch), &receipt);
    if (state->duplicate) {
        json_object_update_new(request->reply, json_loadb(receipt.answer.ptr, receipt.answer.len,
                                                          JSON_ALLOW_NUL, NULL));
        scn_set_bool(request->reply, "duplicate", true);
    }
    return state->duplicate;
}

static bool is_merge(const merging *state) {
    return !state->is_undo && state->terms.from == state->terms.branch;
}

static void check_history(const scn_request *request, merging *state, scn_db *db) {
    scn_merge_terms *terms = &state->terms;
    scn_str branch = scn_str_of(terms->branch->name);
    bool is_update = terms->into == terms->branch;
    if (state->is_undo) {
        terms->undoes = scn_str_copy(&state->arena, scn_merges_last_batch(db, branch, is_update));
    }
    scn_str meant = scn_get_str(request->header, "undoes");
    if (state->is_undo && terms->undoes.len == 0) {
        scn_fail(&state->blocked, SCN_NOT_FOUND, "the branch has no %s to undo",
                 is_update ? "update" : "merge");
    } else if (state->is_undo && meant.ptr && !scn_str_equal(meant, terms->undoes)) {
        scn_fail(&state->blocked, SCN_CONFLICT,
                 "that is no longer the branch's last %s, so nothing was undone; history shows "
                 "what has happened since",
                 is_update ? "update" : "merge");
    } else if (is_merge(state) && !scn_get_bool(request->header, "again", false) &&
               scn_merges_is_taken_back(db, branch)) {
        scn_set_bool(request->reply, "undone", true);
        scn_fail(&state->blocked, SCN_CONFLICT,
                 "the branch's last merge was undone, and merging would bring that work back; if "
                 "you mean to, merge with --again");
    }
    // Times order a branch's merges, so they rise even if the clock does not.
    int64_t last = scn_merges_last_time(db, branch);
    terms->revision.time = terms->revision.time > last ? terms->revision.time : last + 1;
}

// Where a merge's conflict is open, main has its own value, and the base has the branch's. So an
// update would overwrite the branch's, though nobody has decided against it.
static void check_decided(merging *state, scn_db *db) {
    bool is_update = !state->is_undo && !is_merge(state);
    for (size_t i = 0; is_update && i < state->scenes.count; i++) {
        if (scn_scene_merge_awaits_decisions(&state->scenes.items[i], db)) {
            scn_fail(&state->blocked, SCN_CONFLICT,
                     "merging this branch has left conflicts open in %s; settle them there, or "
                     "undo the merge, and then update",
                     state->scenes.items[i].source->name);
        }
    }
}

static bool survey(scn_request *request, scn_db *db) {
    merging *state = request->state;
    if (repeat_answer(request, db)) {
        return true;
    }
    check_history(request, state, db);
    for (size_t i = 0; i < state->scenes.count; i++) {
        scn_scene_merge_survey(&state->scenes.items[i], db);
    }
    check_decided(state, db);
    if (state->blocked.status != SCN_OK && (!state->terms.dry_run || state->is_undo)) {
        *request->error = state->blocked;
        return false;
    }
    if (state->blocked.status != SCN_OK) {
        scn_set_text(request->reply, "blocked", state->blocked.message);
    }
    return true;
}

// A conflict on the branch may hold main's value, which a merge would then overwrite unasked.
static void check_branch(const scn_request *request, merging *state) {
    const scn_project *branch = state->terms.branch;
    scn_str reviewed = scn_get_str(request->header, "version");
    if (reviewed.ptr && !scn_str_equal(reviewed, version_of(state->terms.from, &state->arena))) {
        scn_fail(&state->blocked, SCN_CONFLICT,
                 "the branch has changed since it was reviewed; look at it again");
    }
    for (size_t i = 0; is_merge(state) && i < branch->rooms.count; i++) {
        if (branch->rooms.items[i]->conflicts > 0) {
            scn_fail(&state->blocked, SCN_CONFLICT,
                     "%s has open conflicts; settle them on the branch, and then merge",
                     branch->rooms.items[i]->name);
        }
    }
    scn_branch_is_live(branch, SCN_CONFLICT, &state->blocked);
    if (!state->terms.dry_run) {
        scn_quota_has_room(request->room, state->terms.into, 0, &state->blocked);
    }
}

// Holding the rooms.

static void count_held(scn_request *request) {
    merging *state = request->state;
    if (state->held++ == state->rooms) {
        check_branch(request, state);
        scn_request_work(request, SCN_JOB_LONG, survey, surveyed);
    }
}

static void hold(scn_request *holder) {
    scn_request *request = *(scn_request **)holder->state;
    scn_request_drop_state(holder);
    count_held(request);
}

static void queue_holder(scn_request *request, scn_room *room) {
    static const scn_handler handler = {.start = hold};
    merging *state = request->state;
    scn_request *holder = scn_dispatch_task(room, &handler);
    *(scn_request **)scn_request_state(holder, sizeof(void *), NULL) = request;
    holder->watcher = &state->holders[state->rooms++];
    *holder->watcher = holder;
}

static void hold_rooms(scn_request *request) {
    merging *state = request->state;
    state->holders = scn_resize(NULL, 2 * state->scenes.count + 1, sizeof(void *));
    for (size_t i = 0; i < state->scenes.count; i++) {
        queue_holder(request, state->scenes.items[i].source);
        if (state->scenes.items[i].target) {
            queue_holder(request, state->scenes.items[i].target);
        }
    }
    count_held(request);
}

// The start.

static void add_scene(merging *state, scn_room *source, scn_room *target) {
    SCN_PUSH(state->scenes, (scn_scene_merge){&state->terms, source, .target = target});
}

// Most scenes are passed over here, with no look at the store.
static void pick_scenes(merging *state) {
    const scn_project *from = state->terms.from;
    scn_sort_rooms(from->rooms.items, from->rooms.count);
    for (size_t i = 0; i < from->rooms.count; i++) {
        scn_room *source = from->rooms.items[i];
        if (source->untouched) {
            continue;
        }
        scn_room *target = scn_twin_room(source, state->terms.branch);
        if (!target || !target->untouched || target->fork != source->head.revision ||
            target->listed != source->listed) {
            add_scene(state, source, target);
        }
    }
}

static bool pick_reviewed(scn_request *request, merging *state) {
    const scn_merge_terms *terms = &state->terms;
    scn_str address;
    if (!scn_need_str(request->header, "scene", &address, request->error)) {
        return false;
    }
    scn_room *room = scn_room_find(request->hub, address);
    if (room && room->project == terms->into) {
        room = scn_twin_room(room, terms->branch);
    }
    if (!room || room->project != terms->from) {
        return scn_fail(request->error, SCN_NOT_FOUND,
                        "%s has no scene %.*s; `scenesync branch diff` lists those that differ",
                        terms->from->name, SCN_FMT(address));
    }
    add_scene(state, room, scn_twin_room(room, terms->branch));
    return true;
}

static bool read_terms(scn_request *request, scn_merge_terms *terms, bool is_update) {
    terms->branch = scn_find_branch(request);
    // What a deleted branch has that main lacks can still be looked at.
    bool only_looks = terms->dry_run && !is_update;
    if (!terms->branch ||
        (!only_looks && !scn_branch_is_live(terms->branch, SCN_BAD_INPUT, request->error))) {
        return false;
    }
    terms->from = is_update ? terms->branch->main : terms->branch;
    terms->into = is_update ? terms->branch : terms->branch->main;
    if (scn_has(request->header, "recovered")) {
        return scn_fail(request->error, SCN_BAD_INPUT, "a lost merge comes back through `submit`");
    }
    return scn_read_revision_fields(request, &terms->revision, !terms->dry_run) &&
           (terms->dry_run || scn_branch_may_change(terms->into, request->peer, request->error));
}

static void start(scn_request *request, merging plan, bool is_update) {
    merging *state = scn_request_state(request, sizeof *state, release_merging);
    *state = plan;
    state->terms.dry_run |= scn_get_bool(request->header, "dry_run", false);
    if (!read_terms(request, &state->terms, is_update) ||
        (state->terms.review && !pick_reviewed(request, state))) {
        scn_request_end(request);
        return;
    }
    if (!state->terms.review) {
        pick_scenes(state);
    }
    scn_set_str(scn_request_reply(request), "version",
                version_of(state->terms.from, &state->arena));
    if (state->terms.branch->deleted) {
        scn_set_bool(request->reply, "deleted", true);
    }
    hold_rooms(request);
}

static bool asks_about_update(const scn_request *request) {
    return scn_get_bool(request->header, "update", false);
}

void scn_handle_branch_merge(scn_request *request) {
    start(request, (merging){0}, false);
}

void scn_handle_branch_update(scn_request *request) {
    start(request, (merging){0}, true);
}

void scn_handle_branch_undo(scn_request *request) {
    start(request, (merging){.is_undo = true}, asks_about_update(request));
}

void scn_handle_branch_diff(scn_request *request) {
    start(request, (merging){.terms.dry_run = true}, asks_about_update(request));
}

void scn_handle_branch_review(scn_request *request) {
    start(request, (merging){.terms = {.dry_run = true, .review = true}},
          asks_about_update(request));
}
