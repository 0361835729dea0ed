// watch.
#include "client/working/watch.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/server.h"
#include "client/cli/working.h"
#include "client/platform/console.h"

// One thing that happened: a line for a person, or a line of JSON. `file` may be NULL.
static void say(cli_call *call, const char *file, const char *kind, const char *text) {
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

static void say_conflicts(cli_call *call, const char *file, json_t *conflicts) {
    if (!call->json) {
        cli_print_new_conflicts(call, file, conflicts);
    } else if (json_array_size(conflicts)) {
        json_t *event = json_pack("{sssO}", "event", "conflict", "conflicts", conflicts);
        scn_set_text(event, "file", file);
        cli_stream_json(call, event);
    }
}

static void on_news(void *user, scn_working *working, bool trouble_is_new) {
    cli_call *call = user;
    scn_arena lasting = call->arena; // what is made for one line must not pile up over weeks
    call->arena = (scn_arena){0};
    scn_working_status status = scn_working_get_status(working);
    scn_notes notes = scn_working_take_notes(working);
    for (size_t i = 0; i < notes.list.count; i++) {
        say(call, status.file, scn_note_kind_name(notes.list.items[i].kind),
            notes.list.items[i].text.ptr);
    }
    scn_notes_free(&notes);
    json_t *conflicts = scn_working_take_conflicts(working);
    say_conflicts(call, status.file, conflicts);
    json_decref(conflicts);
    if (trouble_is_new && status.state == SCN_FILE_HELD) {
        say(call, status.file, "held", cli_held_text(call, &status));
    } else if (trouble_is_new) {
        bool named = !call->json && strstr(status.trouble.message, status.file);
        say(call, named ? NULL : status.file, "refused", status.trouble.message);
    }
    scn_arena_free(&call->arena);
    call->arena = lasting;
}

static void on_connection(void *user, const scn_error *error) {
    scn_buf text = {0};
    if (error) {
        scn_buf_format(&text, "working offline, and your saves are kept: %s", error->message);
    }
    say(user, NULL, error ? "offline" : "connected", error ? text.ptr : "connected to the server");
    scn_buf_free(&text);
}

static bool should_stop(void *user) {
    (void)user;
    return scn_interrupted();
}

bool cli_watch(cli_call *call) {
    scn_invite invite;
    if (!cli_find_server(call, &invite)) {
        return false;
    }
    scn_watch_options options = {
        .files = call->arguments.items,
        .file_count = call->arguments.count,
        .pull_only = cli_has(call, "pull-only"),
        .timeout_ms = cli_timeout_ms(call),
        .user = call,
        .should_stop = should_stop,
        .on_news = on_news,
        .on_connection = on_connection,
    };
    scn_interrupts_catch();
    return scn_watch(&invite, &options, &call->error);
}
