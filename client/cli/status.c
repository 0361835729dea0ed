// status.
#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/working.h"
#include "client/cli/workspace.h"
#include "client/saves/describe.h"
#include "client/tracked/kept.h"
#include "protocol/json.h"

// Owns its parts; the texts lie in the call's arena.
typedef struct file_report {
    scn_diff unsent; // with the changes of a save that was not taken yet
    scn_str unsent_summary;
    scn_diff kept; // what the last save lacked
    scn_str kept_summary;
    json_t *conflicts; // open ones, as of the last connection
    scn_strs copies;
} file_report;

static bool inspect(cli_call *call, scn_tracked *tracked, file_report *report, scn_error *error) {
    scn_working *working = scn_tracked_working(tracked);
    scn_diff omitted = {0};
    bool read = scn_tracked_turn(tracked, SCN_TURN_LOOK, (scn_str){0}, error) &&
                scn_working_unsent(working, &report->unsent, &omitted, error);
    scn_diff_invert(&report->kept, &omitted);
    scn_diff_free(&omitted);
    if (read && report->unsent.changes.count + report->kept.changes.count > 0) {
        const scn_scene *latest = scn_working_latest(working, error);
        if (!latest) {
            return false;
        }
        report->unsent_summary = scn_describe(&call->arena, latest, report->unsent.changes.items,
                                              report->unsent.changes.count);
        report->kept_summary = scn_working_attribute(working, &report->kept, &call->arena);
    }
    scn_kept_list(scn_tracked_kept_folder(tracked), &call->arena, &report->copies);
    report->conflicts = read ? scn_replica_conflicts(scn_working_replica(working), error) : NULL;
    return report->conflicts != NULL;
}

static void print_status(cli_call *call, const scn_working_status *status,
                         const file_report *report) {
    const char *word = cli_quoted(call, status->file);
    size_t conflicts = json_array_size(report->conflicts);
    size_t unsent = report->unsent.changes.count;
    cli_print_colored(call, CLI_BOLD, "%s: the scene \"%s\", at revision %lld", status->file,
                      status->name, (long long)status->revision);
    if (!status->revision) {
        cli_print(call, "  the first sync did not finish; run `scenesync sync %s`", word);
    }
    if (status->problem.status) {
        cli_print_colored(call, CLI_RED, "  %s", status->problem.message);
    }
    if (status->explanation) {
        cli_print_colored(call, CLI_YELLOW, "  %s", status->explanation);
    }
    if (unsent) {
        cli_print(call, "  %zu unsent change%s: you %s", unsent, cli_plural(unsent),
                  report->unsent_summary.ptr);
    }
    if (report->kept.changes.count) {
        cli_print(call, "  kept, though the last save lacked it: %s", report->kept_summary.ptr);
    }
    if (conflicts) {
        cli_print_colored(call, CLI_YELLOW, "  %zu open conflict%s; see `scenesync conflicts %s`",
                          conflicts, cli_plural(conflicts), word);
    }
    if (status->state == SCN_WORKING_IN_STEP && status->revision && !unsent && !conflicts) {
        cli_print(call, "  nothing to send");
    }
    if (report->copies.count) {
        cli_print_colored(call, CLI_DIM, "  copies of replaced saves are kept; the latest is %s",
                          report->copies.items[report->copies.count - 1].ptr);
    }
}

json_t *cli_report_status(cli_call *call, scn_tracked *tracked) {
    file_report report = {0};
    scn_error error;
    json_t *result = NULL;
    if (scn_tracked_lock(tracked, &error)) {
        bool inspected = inspect(call, tracked, &report, &error);
        scn_tracked_unlock(tracked);
        scn_working_status status = scn_working_get_status(scn_tracked_working(tracked));
        result = inspected ? cli_file_json(&status) : NULL;
    }
    if (result) {
        scn_working_status status = scn_working_get_status(scn_tracked_working(tracked));
        print_status(call, &status, &report);
        const char *archived = cli_explain_archived(call, tracked, result);
        if (archived) {
            cli_print_colored(call, CLI_YELLOW, "  %s", archived);
        }
        if (status.hold || status.problem.status || json_array_size(report.conflicts)) {
            cli_needs_attention(call);
        }
        scn_set_int(result, "unsent", (int64_t)report.unsent.changes.count);
        scn_set_int(result, "kept", (int64_t)report.kept.changes.count);
        json_object_set(result, "conflicts", report.conflicts);
        scn_set_strs(result, "copies", report.copies.items, report.copies.count);
    } else {
        cli_report_error(call, &error);
    }
    scn_diff_free(&report.unsent);
    scn_diff_free(&report.kept);
    json_decref(report.conflicts);
    free(report.copies.items);
    return result;
}

bool cli_status(cli_call *call) {
    scn_strs names = {0};
    const char *root = cli_find_workspace(call);
    if (root && !cli_inspect_workspace(call, root)) {
        return false;
    }
    // Files that are tracked by themselves may lie in a project's folder too.
    bool listed = (root && call->arguments.count > 0) || cli_list_tracked(call, &names);
    json_t *files = root ? json_incref(json_object_get(call->result, "files")) : json_array();
    for (size_t i = 0; i < names.count; i++) {
        scn_tracked *tracked = cli_open_tracked(call, names.items[i].ptr, NULL);
        if (tracked) {
            json_array_append_new(files, cli_report_status(call, tracked));
        }
        scn_tracked_close(tracked);
    }
    if (listed && !root && !json_array_size(files)) {
        cli_print(call, "No file below this folder is tracked.");
    }
    if (listed && !root) {
        cli_set_result(call, json_pack("{sO}", "files", files));
    }
    json_decref(files);
    free(names.items);
    return listed;
}
