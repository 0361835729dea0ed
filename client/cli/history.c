// log, show, blame, checkpoints, follow and wait: the commands that read history.
#include "client/request/history.h"
#include "client/cli/arguments.h"
#include "client/cli/commands.h"
#include "client/cli/conflicts.h"
#include "client/cli/history.h"
#include "client/cli/output.h"
#include "client/cli/project.h"
#include "client/cli/times.h"
#include "client/platform/console.h"
#include "client/platform/system.h"

// A terminal gets a page of the log. A script gets all of it, so that it cannot miss any.
#define TERMINAL_LOG_ENTRIES 50

static void complete_entry(json_t *entry) {
    if (!scn_has(entry, "message")) {
        scn_set_text(entry, "message", "");
    }
}

// "Revision 7", or across a project "game/Main.hazel@7". A move has no revision.
static const char *title_of(cli_call *call, const json_t *entry) {
    bool across = !cli_argument(call, 0);
    const char *scene = across ? cli_field(entry, "scene") : "";
    return scn_has(entry, "revision")
               ? scn_str_format(&call->arena, "%s%s%lld", scene, across ? "@" : "Revision ",
                                cli_count(entry, "revision"))
                     .ptr
               : scene;
}

void cli_print_entry(cli_call *call, json_t *entry, const char *margin) {
    complete_entry(entry);
    const char *labels = cli_joined(call, entry, "checkpoints");
    const char *recovered_by = cli_field(entry, "recovered_by");
    cli_print_colored(call, CLI_YELLOW, "%s%s  %s  %s%s%s%s%s%s", margin, title_of(call, entry),
                      cli_field(entry, "author"), cli_time_text(call, cli_count(entry, "time")),
                      labels[0] ? "  [" : "", labels, labels[0] ? "]" : "",
                      recovered_by[0] ? "  brought back by " : "", recovered_by);
    const json_t *merged = json_object_get(entry, "merged");
    const char *authors = scn_has(merged, "undone") ? "" : cli_joined(call, merged, "authors");
    if (authors[0]) {
        cli_print(call, "%s    The work of %s", margin, authors);
    }
    for (const char *line = cli_field(entry, "message"); *line;) {
        size_t length = strcspn(line, "\r\n");
        cli_print(call, "%s    %.*s", margin, (int)length, line);
        line += length + strspn(line + length, "\r\n");
    }
    if (cli_field(entry, "summary")[0]) {
        cli_print_colored(call, CLI_DIM, "%s    %s", margin, cli_field(entry, "summary"));
    }
}

bool cli_read_log_flags(cli_call *call, json_t *filter, size_t *limit) {
    bool paged = !call->json && scn_console_is_terminal(stdout);
    uint64_t wanted = paged ? TERMINAL_LOG_ENTRIES : INT32_MAX;
    bool ok = cli_number(call, "limit", &wanted) && cli_copy_time_flag(call, "since", filter) &&
              cli_copy_time_flag(call, "until", filter);
    *limit = (size_t)wanted;
    scn_set_text(filter, "author", cli_value(call, "author"));
    return ok;
}

static bool read_log(cli_call *call, json_t *filter, bool *more) {
    size_t limit;
    uint64_t before = 0;
    cli_scene scene;
    if (!cli_read_log_flags(call, filter, &limit) || !cli_number(call, "before", &before) ||
        !cli_find_scene(call, cli_argument(call, 0), &scene) || !cli_connect(call)) {
        return false;
    }
    scn_set_text(filter, "scene", scene.key);
    scn_set_text(filter, "entity", cli_argument(call, 1));
    if (cli_has(call, "before")) {
        scn_set_int(filter, "before", (int64_t)before);
    }
    cli_set_result(call, json_array());
    return scn_history_read(&call->session, filter, limit, call->result, more, &call->error);
}

bool cli_log(cli_call *call) {
    if (!cli_argument(call, 0)) {
        return cli_project_log(call);
    }
    json_t *filter = json_object();
    bool more = false;
    bool ok = read_log(call, filter, &more);
    json_decref(filter);
    if (!ok) {
        return false;
    }
    json_t *entry = NULL;
    for (size_t i = 0; i < json_array_size(call->result); i++) {
        entry = json_array_get(call->result, i);
        cli_print_entry(call, entry, "");
    }
    if (more && entry) {
        cli_notice("For older revisions, add --before %lld.", cli_count(entry, "revision"));
    }
    return true;
}

bool cli_show(cli_call *call) {
    cli_scene scene;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
        return false;
    }
    scn_message request = cli_request("show", &scene);
    cli_set_revision(&request, cli_argument(call, 1));
    if (!cli_ask(call, &request)) {
        return false;
    }
    json_t *entry = cli_reply_is_result(call);
    scn_set_str(entry, "diff", scn_buf_str(&call->reply.body));
    cli_print_entry(call, entry, "# "); // as comments, so that the whole is still a diff
    // What a take applied is in the diff itself.
    cli_print_closed(call, json_object_get(entry, "closed"), cli_count(entry, "changes") == 0);
    cli_print_diff(call, scn_buf_str(&call->reply.body));
    return true;
}

bool cli_blame(cli_call *call) {
    cli_scene scene;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
        return false;
    }
    scn_message request = cli_request("blame", &scene);
    scn_set_text(request.header, "entity", cli_argument(call, 1));
    if (!cli_ask(call, &request)) {
        return false;
    }
    const json_t *fields = json_object_get(cli_reply_is_result(call), "fields");
    int width = cli_column_width(fields, "author");
    cli_print_colored(call, CLI_BOLD, "%s (%s)", cli_field(call->result, "name"),
                      cli_field(call->result, "entity"));
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        const char *path = cli_field(field, "path");
        if (scn_has(field, "revision")) {
            cli_print(call, "%6lld  %-*s  %s  %s: %s", cli_count(field, "revision"), width,
                      cli_field(field, "author"), cli_time_text(call, cli_count(field, "time")),
                      path, cli_field(field, "value"));
        } else {
            cli_print(call, "%6s  %-*s  %-16s  %s: %s", "", width, "", "before the log", path,
                      cli_field(field, "value"));
        }
    }
    return true;
}

bool cli_checkpoints(cli_call *call) {
    if (!cli_argument(call, 0)) {
        return cli_project_checkpoints(call);
    }
    cli_scene scene;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
        return false;
    }
    scn_message request = cli_request("checkpoints", &scene);
    if (!cli_ask(call, &request)) {
        return false;
    }
    const json_t *checkpoints = cli_list_is_result(call, "checkpoints");
    int width = cli_column_width(checkpoints, "label");
    for (size_t i = 0; i < json_array_size(checkpoints); i++) {
        const json_t *checkpoint = json_array_get(checkpoints, i);
        cli_print(call, "%-*s  revision %lld  %s  %s", width, cli_field(checkpoint, "label"),
                  cli_count(checkpoint, "revision"), cli_field(checkpoint, "author"),
                  cli_time_text(call, cli_count(checkpoint, "time")));
    }
    return true;
}

typedef struct listener {
    cli_call *call;
    uint64_t wanted;  // how many more entries
    int64_t deadline; // of scn_steady_ms
    bool announced;
} listener;

static bool keep_waiting(void *user, int64_t latest) {
    listener *self = user;
    if (!self->announced) {
        cli_notice("Waiting for what comes after revision %lld.", (long long)latest);
    }
    self->announced = true;
    return !scn_interrupted() && scn_steady_ms() < self->deadline;
}

static bool follow_scene(listener *self, bool (*on_entry)(void *user, json_t *entry)) {
    cli_call *call = self->call;
    uint64_t after = 0;
    cli_scene scene;
    if (!cli_number(call, "after", &after) ||
        !cli_find_scene(call, cli_argument(call, 0), &scene) || !cli_connect(call)) {
        return false;
    }
    scn_history_listener follower = {
        .scene = scn_str_of(scene.key),
        .after = cli_has(call, "after") ? (int64_t)after : SCN_FOLLOW_FROM_NOW,
        .user = self,
        .on_entry = on_entry,
        .keep_waiting = keep_waiting,
    };
    return scn_history_follow(&call->session, &follower, &call->error);
}

static bool stream_entry(void *user, json_t *entry) {
    listener *self = user;
    complete_entry(entry);
    cli_stream_json(self->call, json_incref(entry));
    return --self->wanted > 0 && !ferror(stdout) && !scn_interrupted();
}

bool cli_follow(cli_call *call) {
    listener self = {.call = call, .wanted = UINT64_MAX, .deadline = INT64_MAX};
    call->streamed = true;
    scn_interrupts_catch();
    return cli_number(call, "count", &self.wanted) &&
           (self.wanted == 0 || follow_scene(&self, stream_entry));
}

static bool keep_entry(void *user, json_t *entry) {
    listener *self = user;
    cli_print_entry(self->call, entry, "");
    cli_set_result(self->call, json_incref(entry));
    return false;
}

bool cli_wait(cli_call *call) {
    listener self = {.call = call, .deadline = INT64_MAX};
    if (cli_has(call, "timeout")) {
        self.deadline = scn_steady_ms() + (int64_t)call->timeout_ms;
    }
    if (!follow_scene(&self, keep_entry)) {
        return false;
    }
    if (!call->result) {
        cli_notice("No revision came within %s.", cli_value(call, "timeout"));
        cli_set_result(call, json_pack("{sn}", "revision"));
        cli_needs_attention(call);
    }
    return true;
}
