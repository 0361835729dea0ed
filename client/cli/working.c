#include "client/cli/working.h"

#include "client/cli/conflicts.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/platform/file.h"
#include "client/platform/paths.h"
#include "common/base/table.h"

#include <limits.h>

static bool add_named(cli_call *call, const char *path, scn_strs *files) {
    scn_file_info info;
    if (scn_file_stat(path, &info, NULL) && info.is_folder) {
        return scn_own_store_list_files(path, &call->arena, files, &call->error);
    }
    scn_tracked *tracked = scn_tracked_open(path, NULL, &call->error);
    scn_tracked_close(tracked);
    SCN_PUSH(*files, scn_str_of(path));
    return tracked != NULL;
}

// Whether this is the first mention of the file, however it is spelled.
static bool is_first_mention(cli_call *call, scn_table *seen, const char *file) {
    char *resolved = scn_filepath_resolve(file, NULL);
    scn_str key = scn_str_copy(&call->arena, scn_str_of(resolved ? resolved : file));
    free(resolved);
    return !scn_table_put(seen, key, call);
}

bool cli_list_tracked(cli_call *call, scn_strs *files) {
    scn_strs named = {0};
    size_t count = call->arguments.count;
    bool listed = true;
    for (size_t i = 0; listed && i < (count ? count : 1); i++) {
        listed = add_named(call, count ? cli_argument(call, i) : ".", &named);
    }
    scn_table seen = {0};
    for (size_t i = 0; listed && i < named.count; i++) {
        if (is_first_mention(call, &seen, named.items[i].ptr)) {
            SCN_PUSH(*files, named.items[i]);
        }
    }
    scn_table_free(&seen);
    free(named.items);
    return listed;
}

scn_tracked *cli_open_tracked(cli_call *call, const char *file,
                              const scn_working_options *options) {
    scn_error error;
    scn_tracked *tracked = scn_tracked_open(file, options, &error);
    if (!tracked && error.status != SCN_NOT_FOUND) {
        cli_report_error(call, &error);
    }
    return tracked;
}

int cli_timeout_ms(const cli_call *call) {
    return call->timeout_ms < INT_MAX ? (int)call->timeout_ms : INT_MAX;
}

static const char *state_name(scn_working_state state) {
    static const char *const names[] = {
        [SCN_WORKING_STARTING] = "starting", [SCN_WORKING_IN_STEP] = "in_step",
        [SCN_WORKING_BUSY] = "busy",         [SCN_WORKING_UNVERIFIED] = "unverified",
        [SCN_WORKING_HELD] = "held",         [SCN_WORKING_REFUSED] = "refused",
        [SCN_WORKING_WITH_GIT] = "with_git", [SCN_WORKING_PAUSED] = "paused",
    };
    return names[state];
}

static json_t *text_or_null(const char *text) {
    return text ? cli_json_text(scn_str_of(text)) : json_null();
}

json_t *cli_file_json(const scn_working_status *status) {
    json_t *object = json_object();
    scn_set_text(object, "file", status->file);
    scn_set_text(object, "name", status->name);
    scn_set_int(object, "revision", status->revision);
    scn_set_text(object, "state", state_name(status->state));
    json_object_set_new(object, "held",
                        text_or_null(status->hold ? scn_hold_name(status->hold) : NULL));
    json_object_set_new(object, "explanation", text_or_null(status->explanation));
    json_object_set_new(object, "problem",
                        text_or_null(status->problem.status ? status->problem.message : NULL));
    return object;
}

static void print_new_conflicts(cli_call *call, const char *file, const scn_file_events *events) {
    size_t count = events->conflict_count;
    if (!count) {
        return;
    }
    cli_print_conflicts(call, events->conflicts, CLI_SERVER_SIDES, CLI_AS_NOTICE);
    cli_notice("%s: %zu of your changes met someone else's, and wait%s as %s; settle with "
               "`scenesync resolve %s ID --take` or `--keep`",
               file, count, count == 1 ? "s" : "", count == 1 ? "a conflict" : "conflicts",
               cli_quoted(call, file));
}

const char *cli_explain_archived(cli_call *call, scn_tracked *tracked, json_t *file) {
    scn_replica_status status =
        scn_replica_get_status(scn_working_replica(scn_tracked_working(tracked)));
    scn_set_bool(file, "archived", status.archived);
    if (!status.archived) {
        return NULL;
    }
    return scn_str_format(&call->arena,
                          "its scene is archived, and takes no changes until an admin runs "
                          "`scenesync archive %s --undo`",
                          cli_quoted(call, status.name))
        .ptr;
}

json_t *cli_report_sync(cli_call *call, scn_tracked *tracked) {
    scn_working_status status = scn_working_get_status(scn_tracked_working(tracked));
    scn_file_events *events = scn_working_events(scn_tracked_working(tracked));
    json_t *result = cli_file_json(&status);
    json_t *notices = json_array();
    for (size_t i = 0; i < events->list.count; i++) {
        const scn_file_event *event = &events->list.items[i];
        cli_notice("%s: %s", status.file, event->text.ptr);
        json_array_append_new(notices, json_pack("{ssso}", "kind", scn_file_event_name(event->kind),
                                                 "text", cli_json_text(event->text)));
        if (event->kind == SCN_FILE_REFUSED) {
            cli_needs_attention(call);
        }
    }
    json_t *conflicts = events->conflicts ? json_incref(events->conflicts) : json_array();
    print_new_conflicts(call, status.file, events);
    scn_file_events_clear(events);
    if (status.explanation) {
        cli_notice("%s: %s", status.file, status.explanation);
    }
    const char *archived = cli_explain_archived(call, tracked, result);
    if (archived && !status.problem.status) {
        cli_notice("%s: %s", status.file, archived);
    }
    if (status.state == SCN_WORKING_HELD || json_array_size(conflicts)) {
        cli_needs_attention(call);
    }
    if (status.problem.status) {
        cli_report_error(call, &status.problem);
    }
    scn_set_int(result, "sent", (int64_t)status.sent);
    scn_set_int(result, "received", (int64_t)status.received);
    json_object_set_new(result, "conflicts", conflicts);
    json_object_set_new(result, "notices", notices);
    return result;
}

void cli_say(cli_call *call, const char *file, const char *kind, const char *text) {
    if (call->json) {
        json_t *event = json_object();
        scn_set_text(event, "event", kind);
        scn_set_text(event, "file", file);
        scn_set_text(event, "text", text);
        cli_stream_json(call, event);
    } else {
        cli_notice("%s%s%s", file ? file : "", file ? ": " : "", text);
    }
}

static void say_conflicts(cli_call *call, const char *file, const scn_file_events *events) {
    json_t *conflicts = events->conflicts;
    if (!call->json) {
        print_new_conflicts(call, file, events);
    } else if (json_array_size(conflicts)) {
        json_t *event = json_pack("{sssO}", "event", "conflict", "conflicts", conflicts);
        scn_set_text(event, "file", file);
        cli_stream_json(call, event);
    }
}

void cli_report_turn(cli_call *call, scn_tracked *tracked, bool explain) {
    scn_arena lasting = call->arena; // what is made for one line must not pile up over weeks
    call->arena = (scn_arena){0};
    scn_working_status status = scn_working_get_status(scn_tracked_working(tracked));
    scn_file_events *events = scn_working_events(scn_tracked_working(tracked));
    for (size_t i = 0; i < events->list.count; i++) {
        const scn_file_event *event = &events->list.items[i];
        cli_say(call, status.file, scn_file_event_name(event->kind), event->text.ptr);
    }
    say_conflicts(call, status.file, events);
    scn_file_events_clear(events);
    if (explain && status.explanation) {
        cli_say(call, status.file, status.state == SCN_WORKING_HELD ? "held" : "note",
                status.explanation);
    } else if (explain) {
        bool named = !call->json && strstr(status.problem.message, status.file);
        cli_say(call, named ? NULL : status.file, "refused", status.problem.message);
    }
    scn_arena_free(&call->arena);
    call->arena = lasting;
}

void cli_report_connection(cli_call *call, const scn_error *error) {
    scn_buf text = {0};
    if (error) {
        scn_buf_format(&text, "working offline, and your saves are kept: %s", error->message);
    }
    cli_say(call, NULL, error ? "offline" : "connected",
            error ? text.ptr : "connected to the server");
    scn_buf_free(&text);
}
