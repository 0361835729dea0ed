// status.
#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/working.h"
#include "protocol/json.h"

static void print_status(cli_call *call, const scn_working_status *status,
                         const scn_working_report *report) {
    const char *word = cli_quoted(call, status->file);
    size_t conflicts = json_array_size(report->conflicts);
    cli_print_colored(call, CLI_BOLD, "%s: the scene \"%s\", at revision %lld", status->file,
                      status->name, (long long)status->revision);
    if (!status->revision) {
        cli_print(call, "  the first sync did not finish; run `scenesync sync %s`", word);
    }
    if (status->trouble.status) {
        cli_print_colored(call, CLI_RED, "  %s", status->trouble.message);
    }
    if (status->state == SCN_FILE_HELD) {
        cli_print_colored(call, CLI_YELLOW, "  %s", cli_held_text(call, status));
    }
    if (report->unsent) {
        cli_print(call, "  %zu unsent change%s: you %s", report->unsent, cli_plural(report->unsent),
                  report->unsent_summary.ptr);
    }
    if (report->kept) {
        cli_print(call, "  kept, though the last save lacked it: someone %s",
                  report->kept_summary.ptr);
    }
    if (conflicts) {
        cli_print_colored(call, CLI_YELLOW, "  %zu open conflict%s; see `scenesync conflicts %s`",
                          conflicts, cli_plural(conflicts), word);
    }
    if (status->state == SCN_FILE_TAKEN && status->revision && !report->unsent && !conflicts) {
        cli_print(call, "  nothing to send");
    }
    if (report->copies.count) {
        cli_print_colored(call, CLI_DIM, "  copies of replaced saves are kept; the latest is %s",
                          report->copies.items[report->copies.count - 1].ptr);
    }
}

static json_t *report_on(cli_call *call, scn_working *working) {
    scn_working_report report;
    scn_error error;
    json_t *result = NULL;
    if (scn_working_inspect(working, &report, &error)) {
        scn_working_status status = scn_working_get_status(working);
        print_status(call, &status, &report);
        if (status.state != SCN_FILE_TAKEN || json_array_size(report.conflicts)) {
            cli_needs_attention(call);
        }
        result = cli_file_json(&status);
        scn_set_int(result, "unsent", (int64_t)report.unsent);
        scn_set_int(result, "kept", (int64_t)report.kept);
        json_object_set(result, "conflicts", report.conflicts);
        scn_set_strs(result, "copies", report.copies.items, report.copies.count);
    } else {
        cli_report_error(call, &error);
    }
    scn_working_report_free(&report);
    return result;
}

bool cli_status(cli_call *call) {
    cli_copies copies = {0};
    if (!cli_open_copies(call, NULL, &copies)) {
        return false;
    }
    if (!copies.count) {
        cli_print(call, "No file below this folder is tracked.");
    }
    json_t *files = json_array();
    for (size_t i = 0; i < copies.count; i++) {
        json_array_append_new(files, report_on(call, copies.items[i]));
    }
    cli_set_result(call, json_pack("{so}", "files", files));
    cli_close_copies(&copies);
    return true;
}
