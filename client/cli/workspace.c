#include "client/cli/workspace.h"

#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/server.h"
#include "client/cli/working.h"
#include "client/platform/console.h"
#include "client/project/files.h"

typedef struct workspace_run {
    cli_call *call;
    scn_project_folder folder;
    scn_workspace_options options;
    scn_table reports; // each scene's object in `files`
    size_t quiet;      // scenes of which there was nothing to say
} workspace_run;

static bool is_project_file(const char *root, const scn_project_config *config, const char *file) {
    scn_file_info info;
    bool exists = scn_file_stat(file, &info, NULL);
    if (exists && info.is_folder) {
        return true;
    }
    char *path = scn_project_path_of(root, file);
    scn_tracked *alone = scn_tracked_open_alone(file, NULL, NULL);
    // What is not there may be a folder that was deleted.
    bool is_ours =
        path && !alone && (!exists || scn_project_config_covers(config, scn_str_of(path)));
    scn_tracked_close(alone);
    free(path);
    return is_ours;
}

const char *cli_find_workspace(cli_call *call) {
    char *root = scn_project_find_root(call->arguments.count > 0 ? cli_argument(call, 0) : ".");
    scn_project_config config = {0};
    // If the file cannot be read, running the command says why.
    bool is_read =
        root && call->arguments.count > 0 && scn_project_config_load(&config, root, NULL);
    bool is_ours = root != NULL;
    for (size_t i = 0; is_ours && is_read && i < call->arguments.count; i++) {
        char *own_root = scn_project_find_root(cli_argument(call, i));
        is_ours = scn_str_is(scn_str_of(own_root), root) &&
                  is_project_file(root, &config, cli_argument(call, i));
        free(own_root);
    }
    const char *found = is_ours ? scn_str_copy(&call->arena, scn_str_of(root)).ptr : NULL;
    call->subject = found ? found : cli_argument(call, 0);
    scn_project_config_free(&config);
    free(root);
    return found;
}

static void on_event(void *user, const char *file, scn_file_event_kind kind, const char *text) {
    const workspace_run *run = user;
    cli_call *call = run->call;
    if (run->options.working.patient) {
        cli_say(call, file, scn_file_event_name(kind), text);
        return;
    }
    cli_notice("%s%s%s", file ? file : "", file ? ": " : "", text);
    json_t *notice = json_pack("{ss}", "kind", scn_file_event_name(kind));
    scn_set_text(notice, "file", file);
    scn_set_text(notice, "text", text);
    json_array_append_new(json_object_get(call->result, "notices"), notice);
    if (kind == SCN_FILE_HELD || kind == SCN_FILE_REFUSED) {
        cli_needs_attention(call);
    }
}

static const char *explain_deletion(cli_call *call, const char *file) {
    const char *word = cli_quoted(call, file);
    return scn_str_format(
               &call->arena,
               "it is deleted, and that is held: the team still has the level. Archive it for "
               "everyone with `scenesync sync %s --confirm`, or get it back with "
               "`scenesync sync %s --discard`",
               word, word)
        .ptr;
}

// For a scene whose working copy was not open, with the fields of both `sync` and `status`.
static json_t *describe_closed(cli_call *call, const scn_workspace_report *report) {
    scn_working_status status = {report->file, report->name, report->revision,
                                 .state = SCN_WORKING_IN_STEP};
    if (report->deleted) {
        status.state = SCN_WORKING_HELD;
        status.explanation = explain_deletion(call, report->file);
        cli_notice("%s: %s", report->file, status.explanation);
        cli_needs_attention(call);
    }
    json_t *object = cli_file_json(&status);
    json_object_update_new(object, json_pack("{sb si si si si s[] s[] s[]}", "archived", false,
                                             "sent", 0, "received", 0, "unsent", 0, "kept", 0,
                                             "conflicts", "notices", "copies"));
    scn_set_text(object, "held", report->deleted ? "deleted" : NULL);
    return object;
}

// A scene that was moved in the middle of a sync is reported before and after.
static void add_report(workspace_run *run, const scn_workspace_report *report, json_t *object) {
    scn_str key = {(const char *)&report->scene, sizeof report->scene};
    json_t *earlier = scn_table_get(&run->reports, key);
    if (!earlier) {
        scn_table_put(&run->reports, scn_str_copy(&run->call->arena, key), object);
        json_array_append_new(json_object_get(run->call->result, "files"), object);
        return;
    }
    static const char *const counts[] = {"sent", "received"};
    static const char *const lists[] = {"conflicts", "notices"};
    for (size_t i = 0; i < 2; i++) {
        scn_set_int(object, counts[i],
                    cli_count(earlier, counts[i]) + cli_count(object, counts[i]));
        json_array_extend(json_object_get(earlier, lists[i]), json_object_get(object, lists[i]));
        json_object_del(object, lists[i]);
    }
    json_object_update_new(earlier, object);
}

static void on_sync_report(void *user, const scn_workspace_report *report) {
    workspace_run *run = user;
    cli_call *call = run->call;
    if (run->options.working.patient) {
        cli_say(call, report->file, "held", explain_deletion(call, report->file));
        return;
    }
    json_t *object =
        report->tracked ? cli_report_sync(call, report->tracked) : describe_closed(call, report);
    scn_set_text(object, "name", report->name);
    json_array_extend(json_object_get(call->result, "conflicts"),
                      json_object_get(object, "conflicts"));
    add_report(run, report, object);
}

static bool is_quiet(scn_tracked *tracked) {
    scn_working *working = scn_tracked_working(tracked);
    scn_working_status status = scn_working_get_status(working);
    scn_diff unsent = {0};
    scn_error error;
    json_t *conflicts = scn_replica_conflicts(scn_working_replica(working), &error);
    bool quiet = status.state == SCN_WORKING_IN_STEP && status.revision > 0 &&
                 !status.problem.status && conflicts && json_array_size(conflicts) == 0 &&
                 scn_working_unsent(working, &unsent, NULL, &error) && unsent.changes.count == 0;
    scn_diff_free(&unsent);
    json_decref(conflicts);
    return quiet;
}

static void on_status_report(void *user, const scn_workspace_report *report) {
    workspace_run *run = user;
    cli_call *call = run->call;
    if (!call->json && call->arguments.count == 0 && report->tracked && is_quiet(report->tracked)) {
        run->quiet++;
        return;
    }
    json_t *object =
        report->tracked ? cli_report_status(call, report->tracked) : describe_closed(call, report);
    if (object) {
        scn_set_text(object, "name", report->name);
        add_report(run, report, object);
    }
}

static void on_turn(void *user, scn_tracked *tracked, bool explain) {
    cli_report_turn(((workspace_run *)user)->call, tracked, explain);
}

static void on_connection(void *user, const scn_error *error) {
    cli_report_connection(((workspace_run *)user)->call, error);
}

static bool should_stop(void *user) {
    (void)user;
    return scn_interrupted();
}

// The root itself stands for everything.
static void add_arguments(workspace_run *run) {
    cli_call *call = run->call;
    bool whole = false;
    for (size_t i = 0; i < call->arguments.count; i++) {
        char *path = scn_project_path_of(run->folder.root, cli_argument(call, i));
        whole = whole || !path;
        SCN_PUSH(run->options.only, scn_str_copy(&call->arena, scn_str_of(path)));
        free(path);
    }
    run->options.only.count = whole ? 0 : run->options.only.count;
}

// A folder that has its scenesync.yaml from git, and has never synced, is joining.
static bool begin_run(workspace_run *run, cli_call *call, const char *root, bool makes) {
    *run = (workspace_run){call, .options = {.timeout_ms = cli_timeout_ms(call),
                                             .on_traffic = cli_show_progress,
                                             .traffic_user = &call->progress,
                                             .user = run,
                                             .on_event = on_event,
                                             .on_report = on_sync_report,
                                             .on_turn = on_turn,
                                             .on_connection = on_connection,
                                             .should_stop = should_stop}};
    if (!scn_project_folder_open(&run->folder, root, makes, &call->error)) {
        return false;
    }
    cli_set_result(call, json_pack("{s[] s[]}", "files", "notices"));
    scn_set_str(call->result, "project", run->folder.config.project);
    scn_set_text(call->result, "branch", run->folder.branch);
    return true;
}

static bool end_run(workspace_run *run, bool ok) {
    scn_table_free(&run->reports);
    free(run->options.only.items);
    scn_project_folder_close(&run->folder);
    return ok;
}

static bool sync_once(workspace_run *run, const scn_invite *invite) {
    cli_call *call = run->call;
    json_object_set_new(call->result, "conflicts", json_array());
    bool ok = scn_workspace_run(&run->folder, invite, &run->options, &call->error);
    if (run->options.only.count == 0) {
        bool sends = call->error.status != SCN_UNREACHABLE && !run->options.working.pull_only;
        scn_workspace_send_parked(&run->folder, sends ? invite : NULL, &run->options);
    }
    const json_t *files = json_object_get(call->result, "files");
    size_t count = json_array_size(files);
    size_t in_step = 0;
    for (size_t i = 0; i < count; i++) {
        in_step += strcmp(cli_field(json_array_get(files, i), "state"), "in_step") == 0;
    }
    if (!ok && call->error.status == SCN_UNREACHABLE) {
        cli_notice("your work is kept, and goes with the next sync");
    } else if (ok && invite && count == 1 && in_step == 1 && run->options.only.count > 0) {
        cli_print(call, "%s is at revision %lld", cli_field(json_array_get(files, 0), "file"),
                  cli_count(json_array_get(files, 0), "revision"));
    } else if (ok && invite) {
        const char *of =
            in_step < count ? scn_str_format(&call->arena, "%zu of ", in_step).ptr : "";
        cli_print(call, "%s: %s%zu scene%s in step", run->folder.project, of, count,
                  cli_plural(count));
    }
    return ok;
}

// Each file that was named must have been heard of.
static bool check_named(workspace_run *run) {
    cli_call *call = run->call;
    bool any = json_array_size(json_object_get(call->result, "files")) +
                   json_array_size(json_object_get(call->result, "notices")) >
               0;
    return any || run->options.only.count == 0 ||
           scn_fail(&call->error, SCN_NOT_FOUND,
                    "the project %s has no scene at %s; `scenesync scenes` lists them",
                    run->folder.project, cli_argument(call, 0));
}

bool cli_sync_workspace(cli_call *call, const char *root, const scn_invite *invite,
                        const scn_working_options *options) {
    workspace_run run;
    if (!begin_run(&run, call, root, true)) {
        return end_run(&run, false);
    }
    run.options.working = *options;
    add_arguments(&run);
    return end_run(&run, sync_once(&run, invite) && check_named(&run));
}

bool cli_begin_workspace(cli_call *call, const char *root, scn_workspace_purpose purpose) {
    workspace_run run;
    scn_session_close(&call->session);
    bool ok = begin_run(&run, call, root, true);
    run.options.purpose = purpose;
    if (ok) {
        scn_set_text(call->result, "folder", root);
    }
    return end_run(&run, ok && sync_once(&run, &call->session.invite));
}

// A held save stays in its file, and is judged again on the other branch. Work that is denied is
// parked or carried, and is told of then.
static void on_leaving_report(void *user, const scn_workspace_report *report) {
    scn_working_status status = {0};
    if (report->tracked) {
        status = scn_working_get_status(scn_tracked_working(report->tracked));
    }
    if (!report->deleted && status.hold != SCN_HOLD_LEFT_BRANCH &&
        status.problem.status != SCN_DENIED) {
        on_sync_report(user, report);
    }
}

// A file that is refused stays where it is, and the next sync says so again if that still holds.
static void on_leaving_event(void *user, const char *file, scn_file_event_kind kind,
                             const char *text) {
    if (kind != SCN_FILE_REFUSED) {
        on_event(user, file, kind, text);
    }
}

// What cannot be sent to the branch that is left, as when it has been deleted, stays parked.
static bool leave_branch(cli_call *call, const char *root, const scn_invite *invite,
                         const scn_switch *to) {
    workspace_run run;
    bool ok = begin_run(&run, call, root, true);
    if (ok && strcmp(run.folder.branch, to->branch) != 0) {
        scn_error failure;
        run.options.is_leaving = true;
        run.options.on_report = on_leaving_report;
        run.options.on_event = on_leaving_event;
        if (!scn_workspace_run(&run.folder, invite, &run.options, &failure) &&
            failure.status != SCN_BAD_INPUT) {
            cli_notice("%s was not synced first: %s", run.folder.project, failure.message);
        }
        ok = scn_workspace_switch(&run.folder, to, &call->error);
    }
    return end_run(&run, ok);
}

bool cli_switch_workspace(cli_call *call, const char *root, const scn_invite *invite,
                          const scn_switch *to) {
    workspace_run run;
    scn_session_close(&call->session);
    call->error = (scn_error){0};
    if (!leave_branch(call, root, invite, to)) {
        return false;
    }
    cli_print(call, "This folder follows %s%s", to->branch,
              invite ? "" : ", as it last knew it: the server cannot be reached");
    return end_run(&run, begin_run(&run, call, root, true) && sync_once(&run, invite));
}

static bool watch_branch(cli_call *call, const char *root, const scn_invite *invite,
                         bool *has_switched) {
    workspace_run run;
    if (!begin_run(&run, call, root, true)) {
        return end_run(&run, false);
    }
    cli_set_result(call, NULL);
    run.options.working =
        (scn_working_options){.pull_only = cli_has(call, "pull-only"), .patient = true};
    run.options.on_traffic = NULL;
    add_arguments(&run);
    cli_say(call, NULL, "note",
            scn_str_format(&call->arena, "watching the project %s", run.folder.project).ptr);
    scn_interrupts_catch();
    scn_workspace_send_parked(&run.folder, run.options.working.pull_only ? NULL : invite,
                              &run.options);
    bool ok = scn_workspace_run(&run.folder, invite, &run.options, &call->error);
    *has_switched = !ok && scn_project_folder_has_switched(&run.folder);
    return end_run(&run, ok);
}

bool cli_watch_workspace(cli_call *call, const char *root, const scn_invite *invite) {
    for (bool has_switched = false;; has_switched = false) {
        bool ok = watch_branch(call, root, invite, &has_switched);
        if (!has_switched) {
            return ok;
        }
    }
}

bool cli_inspect_workspace(cli_call *call, const char *root) {
    workspace_run run;
    bool ok = begin_run(&run, call, root, false);
    const char *project = run.folder.project;
    if (ok && !run.folder.store) {
        cli_print(call, "This folder has not joined the project %s; run `scenesync join INVITE`.",
                  project);
    } else if (ok) {
        run.options.on_report = on_status_report;
        add_arguments(&run);
        ok = scn_workspace_inspect(&run.folder, &run.options, &call->error) && check_named(&run);
    }
    if (ok && run.folder.store && call->arguments.count == 0) {
        scn_workspace_send_parked(&run.folder, NULL, &run.options);
        cli_print(call, "%s: %zu %sscene%s with nothing to send", project, run.quiet,
                  run.reports.count > 0 ? "other " : "", cli_plural(run.quiet));
    }
    return end_run(&run, ok);
}

static void count_report(void *user, const scn_workspace_report *report) {
    scn_diff unsent = {0};
    scn_working *working = report->tracked ? scn_tracked_working(report->tracked) : NULL;
    *(size_t *)user +=
        working &&
        (scn_working_get_status(working).state == SCN_WORKING_HELD ||
         (scn_working_unsent(working, &unsent, NULL, &(scn_error){0}) && unsent.changes.count > 0));
    scn_diff_free(&unsent);
}

static void count_event(void *user, const char *file, scn_file_event_kind kind, const char *text) {
    (void)kind;
    (void)text;
    *(size_t *)user += file != NULL;
}

void cli_warn_of_unsent(const char *project) {
    char *root = scn_project_find_root(".");
    scn_project_folder folder = {0};
    size_t count = 0;
    scn_error ignored;
    if (root && scn_project_folder_open(&folder, root, false, &ignored) && folder.store &&
        strcmp(folder.project, project) == 0) {
        scn_workspace_options options = {
            .user = &count, .on_event = count_event, .on_report = count_report};
        scn_workspace_inspect(&folder, &options, &ignored);
    }
    if (count > 0) {
        cli_notice("This folder has unsent work in %zu file%s, which is not part of this; see "
                   "`scenesync status`, and sync.",
                   count, cli_plural(count));
    }
    scn_project_folder_close(&folder);
    free(root);
}
