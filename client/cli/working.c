#include "client/cli/working.h"

#include "client/cli/conflicts.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/platform/file.h"
#include "client/platform/paths.h"
#include "client/working/folder.h"
#include "common/base/table.h"

#include <limits.h>

static bool list_files(cli_call *call, scn_strs *files) {
    size_t count = call->arguments.count;
    for (size_t i = 0; i < (count ? count : 1); i++) {
        const char *path = count ? cli_argument(call, i) : ".";
        scn_file_info info;
        if (!scn_file_stat(path, &info, NULL) || !info.is_folder) {
            SCN_PUSH(*files, scn_str_of(path));
        } else if (!scn_working_find_files(path, &call->arena, files, &call->error)) {
            return false;
        }
    }
    return true;
}

// Whether this is the first mention of the file, however it is spelled.
static bool is_first_mention(cli_call *call, scn_table *seen, const char *file) {
    char *resolved = scn_filepath_resolve(file, NULL);
    scn_str key = scn_str_copy(&call->arena, scn_str_of(resolved ? resolved : file));
    free(resolved);
    return !scn_table_put(seen, key, call);
}

bool cli_open_copies(cli_call *call, const scn_working_options *options, cli_copies *copies) {
    scn_strs files = {0};
    scn_table seen = {0};
    bool opened = list_files(call, &files);
    for (size_t i = 0; opened && i < files.count; i++) {
        if (!is_first_mention(call, &seen, files.items[i].ptr)) {
            continue;
        }
        scn_error error;
        scn_working *working = scn_working_open(files.items[i].ptr, options, &error);
        if (working) {
            SCN_PUSH(*copies, working);
        } else if (call->arguments.count) {
            opened = scn_fail(&call->error, error.status, "%s", error.message);
        } else if (error.status != SCN_NOT_FOUND) {
            cli_report_error(call, &error); // one damaged copy does not stop the others
        }
    }
    scn_table_free(&seen);
    free(files.items);
    if (!opened) {
        cli_close_copies(copies);
    }
    return opened;
}

void cli_close_copies(cli_copies *copies) {
    for (size_t i = 0; i < copies->count; i++) {
        scn_working_close(copies->items[i]);
    }
    free(copies->items);
    *copies = (cli_copies){0};
}

int cli_timeout_ms(const cli_call *call) {
    return call->timeout_ms < INT_MAX ? (int)call->timeout_ms : INT_MAX;
}

json_t *cli_file_json(const scn_working_status *status) {
    json_t *object = json_object();
    scn_set_text(object, "file", status->file);
    scn_set_text(object, "name", status->name);
    scn_set_int(object, "revision", status->revision);
    bool held = status->state == SCN_FILE_HELD;
    json_object_set_new(object, "held",
                        held ? json_string(scn_accident_name(status->accident)) : json_null());
    json_object_set_new(object, "problem",
                        status->trouble.status ? cli_json_text(scn_str_of(status->trouble.message))
                                               : json_null());
    return object;
}

const char *cli_held_text(cli_call *call, const scn_working_status *status) {
    const char *word = cli_quoted(call, status->file);
    return scn_str_format(&call->arena,
                          "this save is held, and nothing of it was sent: it %s. Send it with "
                          "`scenesync sync %s --confirm`, or set it aside with `scenesync sync %s "
                          "--discard`",
                          scn_accident_reason(status->accident), word, word)
        .ptr;
}

void cli_print_new_conflicts(cli_call *call, const char *file, json_t *conflicts) {
    size_t count = json_array_size(conflicts);
    if (!count) {
        return;
    }
    cli_print_conflicts(call, conflicts, CLI_SERVER_SIDES, CLI_AS_NOTICE);
    cli_notice("%s: %zu of your changes met someone else's, and wait%s as %s; settle with "
               "`scenesync resolve %s ID --take` or `--keep`",
               file, count, count == 1 ? "s" : "", count == 1 ? "a conflict" : "conflicts",
               cli_quoted(call, file));
}
