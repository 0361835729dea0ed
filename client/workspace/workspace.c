#include "client/workspace/workspace.h"

#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "client/working/ledger.h"
#include "client/workspace/folder_watch.h"
#include "client/workspace/images.h"
#include "client/workspace/last_server.h"
#include "client/workspace/pause.h"
#include "client/workspace/placing.h"
#include "client/workspace/scan.h"
#include "client/workspace/unlisted.h"
#include "protocol/branch_names.h"
#include "protocol/project_names.h"

#include <uv.h>

#define TICK_MS 250
#define POLL_MS 1000     // of git, and of what other processes have put in the store
#define SCAN_SOON_MS 40  // after an event, so that both halves of a rename are seen together
#define RESCAN_MS 2000   // events can be lost, and network drives make none
#define RESCAN_SHARE 400 // but a scan that nothing asked for gets one part in so many of the time
#define RETRY_MS 2000

typedef enum workspace_link {
    CONNECTING,
    OFFLINE,
    LISTING, // connected, and the project's list has been asked for
    LISTED,
} workspace_link;

typedef struct workspace {
    scn_workspace_context context;
    scn_copies *copies;
    scn_unlisted *unlisted;
    scn_uploader *uploader;
    scn_folder_watch *folders; // NULL but in a watch
    const scn_invite *invite;

    uv_loop_t loop;
    uv_timer_t tick;
    uv_timer_t soon;
    scn_exchange *exchange;
    workspace_link link;
    workspace_link told_link;
    bool may_edit;
    bool has_made_project;
    scn_error failure;

    bool paused;
    bool list_changed;  // so files may have to be placed, and unlisted ones decided
    bool awaits_copies; // before a file can be placed
    bool was_at_work;
    int64_t scan_at;
    int64_t poll_at;
    int64_t retry_at;   // after a store has failed, ours or the server's
    int64_t generation; // of the store
    uint64_t told_claim;
    scn_arena tickets; // for the requests that are on their way
} workspace;

typedef struct move_ticket {
    workspace *owner;
    scn_project_member *member;
} move_ticket;

static void advance(uv_timer_t *timer);

static bool is_watch(const workspace *w) {
    return w->context.options->working.patient;
}

static void advance_soon(void *user) {
    workspace *w = user;
    uv_timer_start(&w->soon, advance, 0, 0);
}

static void scan_within(workspace *w, int64_t milliseconds) {
    int64_t at = scn_steady_ms() + milliseconds;
    if (at < w->scan_at) {
        w->scan_at = at;
        if (!uv_is_active((uv_handle_t *)&w->soon)) {
            uv_update_time(&w->loop);
            uv_timer_start(&w->soon, advance, (uint64_t)milliseconds + 1, 0);
        }
    }
}

static void stop(workspace *w, const scn_error *failure) {
    if (failure && !w->failure.status) {
        w->failure = *failure;
    }
    uv_stop(&w->loop);
}

// A watch outlasts a disk that is full for a while.
static bool check_store(workspace *w, bool ok, const scn_error *error) {
    if (!ok && is_watch(w) && !scn_project_folder_has_switched(w->context.folder)) {
        scn_workspace_tell(&w->context, &w->told_claim, (scn_str){0}, SCN_FILE_REFUSED, "%s",
                           error->message);
        w->list_changed = true;
        w->retry_at = scn_steady_ms() + RETRY_MS;
    } else if (!ok) {
        stop(w, error);
    }
    return ok;
}

static bool begin(workspace *w) {
    scn_error error;
    return check_store(w, scn_roster_begin(w->context.roster, &error), &error);
}

static bool commit(workspace *w) {
    scn_error error;
    return check_store(w, scn_roster_commit(w->context.roster, &error), &error);
}

// The folder.

// In a transaction. Git is asked after the disk, so that what git has just done there is known.
static void scan(workspace *w) {
    const scn_workspace_context *context = &w->context;
    scn_scan_parts parts = {context, w->copies, w->unlisted, w->folders};
    uint64_t start = uv_hrtime();
    scn_scan_disk(&parts);
    if (w->uploader) {
        scn_uploader_scan(w->uploader);
    }
    int64_t pause = (int64_t)((uv_hrtime() - start) * RESCAN_SHARE / 1000000);
    w->scan_at =
        is_watch(w) ? scn_steady_ms() + (pause > RESCAN_MS ? pause : RESCAN_MS) : INT64_MAX;
    w->paused = scn_workspace_is_paused(w->context.folder);
    w->list_changed = true;
    if (scn_checkout_is_stale(context->checkout)) {
        scn_scan_git(&parts);
    }
}

static void on_change(void *user, const char *file) {
    workspace *w = user;
    const scn_project_folder *folder = w->context.folder;
    char *path = file ? scn_project_path_below(folder->root, file) : NULL;
    scn_project_member *member = scn_roster_at(w->context.roster, scn_str_of(path));
    bool is_hidden = path && (path[0] == '.' || strstr(path, "/."));
    if (member) {
        scn_copies_check_file(w->copies, member, true);
        advance_soon(w);
    }
    if (member ? scn_copies_is_missing(member) : !is_hidden) {
        // Any other file may be an image, or a folder of scenes. A build must not keep us scanning.
        bool is_scene = !path || scn_project_config_covers(&folder->config, scn_str_of(path));
        scan_within(w, is_scene || !strchr(scn_filepath_name(path), '.') ? SCAN_SOON_MS
                                                                         : RESCAN_MS / 2);
    }
    free(path);
}

static void on_move(void *user, scn_project_member *member, scn_str path) {
    workspace *w = user;
    bool has_changed = !scn_str_is(path, scn_member_place(member));
    if (has_changed) {
        scn_workspace_tell(&w->context, NULL, path, SCN_FILE_SENT, "you moved it here from %s",
                           member->here);
        scn_roster_wish(w->context.roster, member, path, false);
    }
    scn_copies_close(w->copies, member, NULL);
    const char *former = scn_checkout_path(w->context.checkout, scn_str_of(member->here));
    if (former) {
        scn_ledger_note_former_path(w->context.folder->store, member->key, former);
    }
    scn_roster_set_here(w->context.roster, member, path);
}

// In a transaction: brings the list and the files together, unless the folder is git's.
static void settle_list(workspace *w) {
    const scn_workspace_context *context = &w->context;
    const char *claim = scn_checkout_claim(context->checkout);
    if (scn_checkout_is_running(context->checkout)) {
        scan_within(w, SCAN_SOON_MS);
    } else if (claim) {
        scn_workspace_tell(context, &w->told_claim, (scn_str){0}, SCN_FILE_OTHER,
                           "%s, so no level is added, moved or archived for now", claim);
    }
    w->list_changed = false;
    if (claim || w->paused) {
        return;
    }
    w->told_claim = 0;
    scn_unlisted_find_moves(w->unlisted, on_move, w);
    if (context->options->is_leaving) {
        scn_unlisted_claim_unread(w->unlisted);
    }
    if (w->link != LISTED) {
        if (context->options->is_leaving && !context->is_first_sync) {
            scn_unlisted_take_own(w->unlisted);
        }
        return;
    }
    w->list_changed = scn_unlisted_take_tracked(w->unlisted);
    if (scn_place_files(context, w->copies, &w->awaits_copies)) {
        scan_within(w, 0);
    }
    bool may_publish = w->may_edit && !context->options->working.pull_only &&
                       context->options->purpose != SCN_WORKSPACE_JOIN;
    if (scn_unlisted_settle(w->unlisted, may_publish) && is_watch(w)) {
        scan_within(w, TICK_MS);
    }
}

// What the parts tell.

static void on_refusal(void *user, scn_project_member *member, const char *text) {
    workspace *w = user;
    scn_str path = scn_str_of(member->here ? member->here : member->listed.path);
    scn_workspace_tell(&w->context, NULL, path, SCN_FILE_HELD, "%s", text);
    w->list_changed = true;
}

static void on_scene(void *user, scn_project_member *member, const scn_scene *scene,
                     bool was_lost) {
    workspace *w = user;
    char *file = scn_workspace_file_of(&w->context, member);
    scn_uploader_note_scene(w->uploader, member->key, member->uid, file, scene, was_lost);
    free(file);
}

static void on_dropped(void *user, scn_str path, bool is_another, const scn_error *refusal) {
    workspace *w = user;
    if (is_another && !scn_place_beside(&w->context, path) && !is_watch(w)) {
        stop(w, &(scn_error){SCN_IO, "a file is in the way of one of the project's scenes"});
    } else if (refusal) {
        scn_unlisted_refuse(w->unlisted, path, refusal);
    }
    scan_within(w, 0);
}

static void on_image_refusal(void *user, const char *path, const char *reason) {
    scn_workspace_tell(&((workspace *)user)->context, NULL, scn_str_of(path), SCN_FILE_OTHER,
                       "the web page will not show it: %s", reason);
}

static void on_turn(void *user, scn_tracked *tracked, bool explain) {
    scn_copies_after_turn(((workspace *)user)->copies, tracked, explain);
    advance_soon(user);
}

// The server.

static scn_channel *channel_of(workspace *w) {
    return w->exchange ? scn_driver_channel(scn_exchange_driver(w->exchange), NULL) : NULL;
}

static bool accept_server(workspace *w, const json_t *scenes) {
    scn_error error;
    bool accepted = scn_last_server_accept(&w->context, w->invite, scenes, &error);
    if (!accepted) {
        stop(w, &error);
    }
    return accepted;
}

static void ask_for_list(workspace *w);

static void on_made_again(void *user, scn_message *reply, const scn_error *error) {
    (void)error; // if someone else was quicker, that does as well
    if (reply) {
        ask_for_list(user);
    }
}

// A lost branch starts again from main as that is now, and its replicas bring back its revisions.
static void on_project_made_again(void *user, scn_message *reply, const scn_error *error) {
    workspace *w = user;
    const scn_project_folder *folder = w->context.folder;
    if (!reply || strcmp(folder->branch, SCN_MAIN_BRANCH) == 0) {
        on_made_again(user, reply, error);
        return;
    }
    scn_message request = scn_message_new("branch_create");
    scn_set_str(request.header, "project", folder->config.project);
    scn_set_text(request.header, "branch", folder->branch);
    scn_channel_request(channel_of(w), &request, on_made_again, w);
}

// A restore from before the project, or the branch, was made has lost all of it.
static bool make_again(workspace *w) {
    bool is_known = false;
    bool began = begin(w);
    bool is_ours = began && scn_last_server_is(&w->context, w->invite, &is_known);
    if (began) {
        commit(w);
    }
    if (!is_ours || w->has_made_project || !w->may_edit) {
        return false;
    }
    scn_message request = scn_message_new("project_create");
    scn_set_str(request.header, "project", w->context.folder->config.project);
    json_object_set_new(request.header, "settings",
                        scn_project_config_settings(&w->context.folder->config));
    scn_channel_request(channel_of(w), &request, on_project_made_again, w);
    w->has_made_project = true;
    return true;
}

static void on_list(void *user, scn_message *reply, const scn_error *error) {
    workspace *w = user;
    if (error) {
        if (reply && error->status != SCN_UNREACHABLE &&
            !(error->status == SCN_NOT_FOUND && make_again(w))) {
            stop(w, error);
        }
        return;
    }
    const json_t *scenes = json_object_get(reply->header, "scenes");
    scn_error failure;
    bool ok = scn_roster_begin(w->context.roster, &failure);
    if (ok && accept_server(w, scenes)) {
        scn_roster_connected(w->context.roster, scenes, scn_exchange_user(w->exchange),
                             w->may_edit);
        scn_copies_set_exchange(w->copies, w->exchange, true);
        w->link = LISTED;
        w->list_changed = true;
    }
    if (!ok || !scn_roster_commit(w->context.roster, &failure)) {
        stop(w, &failure);
    }
    advance_soon(w);
}

static void ask_for_list(workspace *w) {
    scn_message request = scn_message_new("project");
    scn_set_text(request.header, "project", w->context.folder->project);
    scn_set_bool(request.header, "follow", true);
    scn_channel_request(channel_of(w), &request, on_list, w);
}

static void on_message(void *user, scn_message *message) {
    workspace *w = user;
    if (w->link == LISTED && scn_message_is(message, "project") && begin(w)) {
        scn_roster_receive(w->context.roster, json_object_get(message->header, "scenes"));
        commit(w);
        w->list_changed = true;
        advance_soon(w);
    }
}

// No copy speaks before the list has come, since one that the server lacks would publish itself.
static void on_connection(void *user, const scn_error *error) {
    workspace *w = user;
    const scn_workspace_options *options = w->context.options;
    if (error && (!is_watch(w) || error->status == SCN_DENIED || error->status == SCN_VERSION)) {
        stop(w, error);
        return;
    }
    w->link = error ? OFFLINE : LISTING;
    if (is_watch(w) && w->told_link != w->link) {
        options->on_connection(options->user, error);
    }
    w->told_link = w->link;
    scn_roster_disconnected(w->context.roster);
    if (error) {
        scn_copies_set_exchange(w->copies, w->exchange, false);
    } else {
        w->may_edit = scn_exchange_may_edit(w->exchange);
        w->has_made_project = false;
        scn_copies_suspend(w->copies);
        ask_for_list(w);
    }
    advance_soon(w);
}

static void on_moved(void *user, scn_message *reply, const scn_error *error) {
    move_ticket *ticket = user;
    workspace *w = ticket->owner;
    if (reply && w->link == LISTED) {
        bool began = begin(w);
        if (!scn_roster_reply(w->context.roster, ticket->member, reply->header)) {
            check_store(w, false, error);
        }
        if (began) {
            commit(w);
        }
        w->list_changed = true;
        advance_soon(w);
    }
}

static void send_wishes(workspace *w) {
    if (w->link != LISTED || w->context.options->working.pull_only ||
        !scn_roster_has_requests(w->context.roster) || !begin(w)) {
        return;
    }
    if (!scn_roster_is_asking(w->context.roster)) {
        scn_arena_reset(&w->tickets);
    }
    scn_project_member *member;
    for (json_t *header; (header = scn_roster_next_request(w->context.roster, &member));) {
        move_ticket *ticket = scn_arena_alloc(&w->tickets, sizeof *ticket);
        *ticket = (move_ticket){w, member};
        scn_channel_request(channel_of(w), &(scn_message){header, {0}}, on_moved, ticket);
    }
    commit(w);
}

// The loop.

static bool has_to_look(const workspace *w) {
    return scn_steady_ms() >= w->scan_at ||
           (w->list_changed && (w->link == LISTED || w->link == OFFLINE));
}

// Returns whether any copy is still at work.
static bool take_step(workspace *w) {
    if (has_to_look(w) && begin(w)) {
        if (scn_steady_ms() >= w->scan_at) {
            scan(w);
        }
        if (w->link == LISTED || w->link == OFFLINE) {
            settle_list(w);
        }
        commit(w);
    }
    bool at_work = false;
    scn_error error;
    bool ok =
        scn_copies_tend(w->copies, &(scn_copies_hooks){w, on_scene, on_dropped}, &at_work, &error);
    w->list_changed = w->list_changed || (w->awaits_copies && w->was_at_work && !at_work);
    w->was_at_work = at_work;
    return check_store(w, ok, &error) && at_work;
}

static void advance(uv_timer_t *timer) {
    workspace *w = timer->data;
    if (w->failure.status || scn_steady_ms() < w->retry_at) {
        uv_timer_start(&w->soon, advance, TICK_MS, 0);
        return;
    }
    bool at_work = take_step(w);
    send_wishes(w);
    if (w->link == LISTED && w->may_edit && !w->context.options->working.pull_only) {
        scn_uploader_send(w->uploader, channel_of(w));
    }
    if (has_to_look(w)) {
        advance_soon(w);
    } else if (at_work || w->scan_at - scn_steady_ms() < TICK_MS) {
        if (!uv_is_active((uv_handle_t *)&w->soon)) {
            uv_timer_start(&w->soon, advance, SCN_FINE_TICK_MS, 0);
        }
    } else if (!is_watch(w) && w->link == LISTED && !scn_roster_is_asking(w->context.roster) &&
               !scn_uploader_is_busy(w->uploader)) {
        stop(w, NULL);
    }
}

// An idle watch does no more than this, but for a scan now and then.
static void poll_others(workspace *w) {
    scn_local *store = w->context.folder->store;
    w->poll_at = scn_steady_ms() + POLL_MS;
    if (!begin(w) || !commit(w)) {
        return;
    }
    bool changed_elsewhere = w->generation != scn_local_generation(store);
    w->generation = scn_local_generation(store);
    if (changed_elsewhere) {
        scn_copies_check_outboxes(w->copies);
    }
    if (changed_elsewhere || scn_checkout_is_stale(w->context.checkout)) {
        scan_within(w, changed_elsewhere ? POLL_MS : 0);
    }
    if (scn_copies_poll(w->copies) || changed_elsewhere ||
        scn_roster_has_requests(w->context.roster)) {
        advance_soon(w);
    }
}

static void on_tick(uv_timer_t *timer) {
    workspace *w = timer->data;
    const scn_workspace_options *options = w->context.options;
    if (!is_watch(w) || scn_steady_ms() >= w->scan_at) {
        advance_soon(w);
    }
    if (is_watch(w) && options->should_stop(options->user)) {
        stop(w, NULL);
    } else if (is_watch(w) && scn_steady_ms() >= w->poll_at) {
        poll_others(w);
    }
}

static bool open_parts(workspace *w, const scn_project_folder *folder,
                       const scn_workspace_options *options, scn_error *error) {
    scn_workspace_context *context = &w->context;
    *w = (workspace){.context = {.folder = folder, .options = options}};
    context->checkout = scn_checkout_open(folder->root, folder->store);
    context->roster =
        scn_roster_open(folder->store, &(scn_roster_options){w, on_refusal, folder->branch}, error);
    context->is_first_sync = options->purpose != SCN_WORKSPACE_SYNC ||
                             (context->roster && scn_roster_count(context->roster) == 0);
    w->copies = scn_copies_new(context);
    w->unlisted = scn_unlisted_new(context, w->copies);
    return context->roster &&
           scn_project_load_schema(folder->root, &folder->config, &context->schema, error);
}

static void close_parts(workspace *w) {
    scn_uploader_close(w->uploader);
    scn_unlisted_free(w->unlisted);
    scn_copies_free(w->copies);
    scn_roster_close(w->context.roster);
    scn_checkout_close(w->context.checkout);
    scn_schema_release(w->context.schema);
    scn_arena_free(&w->tickets);
}

// For one who names a file that has been set aside.
static void explain_archived(const workspace *w) {
    for (size_t i = 0; i < scn_roster_count(w->context.roster); i++) {
        const scn_project_member *member = scn_roster_member(w->context.roster, i);
        scn_str path = scn_str_of(member->listed.path);
        if (member->listed.archived && !member->wish.path &&
            scn_workspace_names(&w->context, path) && !scn_roster_at(w->context.roster, path)) {
            scn_workspace_tell(
                &w->context, NULL, path, SCN_FILE_OTHER,
                "its scene is archived, until an admin runs `scenesync archive` with --undo");
        }
    }
}

static void run_loop(workspace *w) {
    const scn_workspace_options *options = w->context.options;
    w->folders = is_watch(w) ? scn_folder_watch_start(&w->loop, on_change, w) : NULL;
    w->exchange = scn_exchange_start(
        &w->loop, w->invite,
        &(scn_exchange_options){w, on_turn, on_connection, on_message, options->timeout_ms,
                                .on_traffic = options->on_traffic,
                                .traffic_user = options->traffic_user});
    uv_timer_start(&w->tick, on_tick, TICK_MS, TICK_MS);
    advance_soon(w);
    uv_run(&w->loop, UV_RUN_DEFAULT);

    scn_copies_suspend(w->copies);
    scn_exchange_stop(w->exchange);
    w->exchange = NULL;
    if (w->folders) {
        scn_folder_watch_stop(w->folders);
        w->folders = NULL;
    }
}

// With no server, saves and moves are still taken, so that they go in order later.
static void finish_offline(workspace *w) {
    w->link = OFFLINE;
    w->list_changed = true;
    scn_roster_disconnected(w->context.roster);
    scn_copies_set_exchange(w->copies, NULL, false);
    for (bool at_work = true; at_work;) {
        at_work = take_step(w);
    }
}

bool scn_workspace_run(const scn_project_folder *folder, const scn_invite *invite,
                       const scn_workspace_options *options, scn_error *error) {
    workspace w;
    bool ok = open_parts(&w, folder, options, error) &&
              scn_workspace_note_pause(&w.context, error) &&
              (w.uploader = scn_uploader_open(
                   folder, &(scn_uploader_options){&w, on_image_refusal, advance_soon}, error));
    int code = ok ? uv_loop_init(&w.loop) : 0;
    if (!ok || code != 0) {
        close_parts(&w);
        return ok && scn_fail(error, SCN_IO, "cannot use the network: %s", uv_strerror(code));
    }
    w.invite = invite;
    uv_timer_init(&w.loop, &w.tick);
    uv_timer_init(&w.loop, &w.soon);
    w.tick.data = w.soon.data = &w;
    scn_copies_check_outboxes(w.copies);
    if (invite) {
        run_loop(&w);
    }
    if (!is_watch(&w)) {
        if ((w.failure.status || !invite) && !scn_project_folder_has_switched(folder)) {
            finish_offline(&w);
        }
        scn_copies_report_rest(w.copies, false);
        explain_archived(&w);
    }
    uv_close((uv_handle_t *)&w.tick, NULL);
    uv_close((uv_handle_t *)&w.soon, NULL);
    while (uv_run(&w.loop, UV_RUN_DEFAULT)) {
    }
    uv_loop_close(&w.loop);
    close_parts(&w);
    return !w.failure.status || scn_fail(error, w.failure.status, "%s", w.failure.message);
}

static void report_move(void *user, scn_project_member *member, scn_str path) {
    workspace *w = user;
    scn_workspace_tell(&w->context, NULL, path, SCN_FILE_OTHER,
                       "you moved it here from %s, which the next sync sends", member->here);
    scn_copies_pass_over(w->copies, member);
}

bool scn_workspace_inspect(const scn_project_folder *folder, const scn_workspace_options *options,
                           scn_error *error) {
    workspace w;
    bool ok = open_parts(&w, folder, options, error) && scn_roster_begin(w.context.roster, error);
    if (ok) {
        scan(&w);
        ok = scn_roster_commit(w.context.roster, error);
    }
    if (ok && !scn_checkout_claim(w.context.checkout)) {
        scn_unlisted_find_moves(w.unlisted, report_move, &w);
        scn_unlisted_report(w.unlisted);
    }
    for (size_t i = 0; ok && i < scn_roster_count(w.context.roster); i++) {
        const scn_project_member *member = scn_roster_member(w.context.roster, i);
        if (member->wish.path && scn_workspace_covers_member(&w.context, member)) {
            scn_workspace_tell(&w.context, NULL, scn_str_of(member->wish.path), SCN_FILE_OTHER,
                               "the server has yet to hear that it is %s",
                               member->wish.archived ? "archived" : "here");
        }
    }
    if (ok) {
        scn_copies_report_rest(w.copies, true);
        explain_archived(&w);
    }
    close_parts(&w);
    return ok;
}

bool scn_workspace_would_publish(const char *destination, const scn_strs *paths) {
    char *root = scn_project_find_root(destination);
    char *below = root ? scn_project_path_of(root, destination) : NULL;
    scn_project_folder folder = {0};
    bool would = false;
    if (below && scn_project_folder_open(&folder, root, false, NULL) && folder.store) {
        scn_checkout *checkout = scn_checkout_open(root, folder.store);
        scn_arena arena = {0};
        for (size_t i = 0; !would && i < paths->count; i++) {
            scn_str path = scn_str_format(&arena, "%s/%.*s", below, SCN_FMT(paths->items[i]));
            would = scn_check_scene_path(path, NULL) &&
                    scn_project_config_covers(&folder.config, path) &&
                    !scn_checkout_ignores_folder_of(checkout, path);
        }
        scn_arena_free(&arena);
        scn_checkout_close(checkout);
    }
    scn_project_folder_close(&folder);
    free(below);
    free(root);
    return would;
}
