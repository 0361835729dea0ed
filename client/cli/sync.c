// publish, clone, sync and untrack.
#include "client/working/sync.h"
#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/server.h"
#include "client/cli/working.h"
#include "client/platform/paths.h"
#include "client/working/folder.h"

static bool run_sync(cli_call *call, const scn_invite *invite, scn_working *const *copies,
                     size_t count, scn_decision decision) {
    scn_sync_options options = {decision, cli_timeout_ms(call), cli_show_progress, &call->progress};
    return scn_working_sync(invite, copies, count, &options, &call->error);
}

// Prints what happened to one file, and returns that for --json.
static json_t *report(cli_call *call, scn_working *working) {
    scn_working_status status = scn_working_get_status(working);
    json_t *result = cli_file_json(&status);
    json_t *notices = json_array();
    scn_notes notes = scn_working_take_notes(working);
    for (size_t i = 0; i < notes.list.count; i++) {
        const scn_note *note = &notes.list.items[i];
        cli_notice("%s: %s", status.file, note->text.ptr);
        json_array_append_new(notices, json_pack("{ssso}", "kind", scn_note_kind_name(note->kind),
                                                 "text", cli_json_text(note->text)));
        if (note->kind == SCN_NOTE_REFUSED) {
            cli_needs_attention(call);
        }
    }
    scn_notes_free(&notes);
    json_t *conflicts = scn_working_take_conflicts(working);
    cli_print_new_conflicts(call, status.file, conflicts);
    if (status.state == SCN_FILE_HELD) {
        cli_notice("%s: %s", status.file, cli_held_text(call, &status));
    }
    if (status.state == SCN_FILE_HELD || json_array_size(conflicts)) {
        cli_needs_attention(call);
    }
    if (status.trouble.status) {
        cli_report_error(call, &status.trouble);
    }
    scn_set_int(result, "sent", (int64_t)status.sent);
    scn_set_int(result, "received", (int64_t)status.received);
    json_object_set_new(result, "conflicts", conflicts);
    json_object_set_new(result, "notices", notices);
    return result;
}

// A first sync that came to nothing leaves nothing behind. But if the connection broke, the server
// may have the scene, and only this working copy can show that it is the same one.
static bool must_give_up(const scn_working_status *status, bool connected, bool publishing) {
    if (!status->new_here) {
        return false;
    }
    if (status->revision) {
        return !publishing && status->state == SCN_FILE_REFUSED;
    }
    return connected || !status->offered || !publishing;
}

static bool attach(cli_call *call, const scn_invite *invite, scn_working *working,
                   bool publishing) {
    bool connected = run_sync(call, invite, &working, 1, SCN_DECIDE_NOTHING);
    scn_working_status status = scn_working_get_status(working);
    if (must_give_up(&status, connected, publishing)) {
        if (connected) {
            call->error = status.trouble;
        }
        if (call->error.status == SCN_EXISTS) {
            scn_fail(&call->error, SCN_EXISTS,
                     "a scene called \"%s\" already exists; choose another name with --as, or "
                     "track that one with `scenesync clone`",
                     status.name);
        }
        scn_notes ignored = {0};
        scn_error unimportant;
        scn_working_untrack(working, &ignored, &unimportant);
        scn_notes_free(&ignored);
        return false;
    }
    json_t *result = report(call, working);
    scn_set_text(result, "schema", status.schema);
    if (status.schema) {
        scn_set_int(result, "entities", (int64_t)status.entities);
    }
    cli_set_result(call, result);
    if (connected && !status.trouble.status && publishing) {
        cli_print(call, "Published %s as \"%s\": %zu %s, %s schema", status.file, status.name,
                  status.entities, cli_entities(status.entities), status.schema);
    } else if (connected && !status.trouble.status) {
        cli_print(call, "%s tracks \"%s\", at revision %lld", status.file, status.name,
                  (long long)status.revision);
    }
    scn_working_close(working);
    return connected;
}

// The file's name without its extension.
static const char *default_name(cli_call *call, const char *file) {
    const char *name = scn_filepath_name(file);
    const char *dot = strrchr(name, '.');
    size_t length = dot && dot != name ? (size_t)(dot - name) : strlen(name);
    return scn_str_copy(&call->arena, (scn_str){name, length}).ptr;
}

static bool check_name(cli_call *call, const char *name) {
    return name[0] || cli_usage_error(call, "a scene's name cannot be empty");
}

bool cli_publish(cli_call *call) {
    const char *file = cli_argument(call, 0);
    const char *name = cli_has(call, "as") ? cli_value(call, "as") : default_name(call, file);
    const char *schema_name = cli_value(call, "schema");
    scn_invite invite;
    if (!check_name(call, name) || !cli_find_server(call, &invite)) {
        return false;
    }
    scn_schema *schema = schema_name ? cli_load_schema(call, schema_name) : NULL;
    if (schema_name && !schema) {
        return false;
    }
    scn_working *working = scn_working_publish(file, name, schema, &call->error);
    scn_schema_release(schema);
    return working && attach(call, &invite, working, true);
}

bool cli_clone(cli_call *call) {
    const char *name = cli_argument(call, 0);
    scn_invite invite;
    if (!check_name(call, name) || !cli_find_server(call, &invite)) {
        return false;
    }
    scn_working *working = scn_working_clone(cli_argument(call, 1), name, &call->error);
    return working && attach(call, &invite, working, false);
}

static bool read_decision(cli_call *call, scn_decision *decision) {
    static const char *const flags[] = {
        [SCN_DECIDE_CONFIRM] = "confirm",
        [SCN_DECIDE_DISCARD] = "discard",
        [SCN_DECIDE_REVERT] = "revert",
    };
    *decision = SCN_DECIDE_NOTHING;
    for (size_t i = SCN_DECIDE_CONFIRM; i < SCN_COUNT(flags); i++) {
        if (!cli_has(call, flags[i])) {
            continue;
        }
        if (*decision) {
            return cli_usage_error(call, "give only one of --confirm, --discard and --revert");
        }
        if (call->arguments.count != 1) {
            return cli_usage_error(call, "--%s needs the one FILE that it is for", flags[i]);
        }
        *decision = (scn_decision)i;
    }
    return true;
}

static void report_all(cli_call *call, const cli_copies *copies, bool connected) {
    json_t *files = json_array();
    json_t *conflicts = json_array();
    for (size_t i = 0; i < copies->count; i++) {
        json_t *result = report(call, copies->items[i]);
        json_array_extend(conflicts, json_object_get(result, "conflicts"));
        json_array_append_new(files, result);
        scn_working_status status = scn_working_get_status(copies->items[i]);
        if (connected && status.state == SCN_FILE_TAKEN && !status.trouble.status) {
            cli_print(call, "%s is at revision %lld", status.file, (long long)status.revision);
        }
    }
    cli_set_result(call, json_pack("{soso}", "files", files, "conflicts", conflicts));
}

bool cli_sync(cli_call *call) {
    scn_working_options options = {.message = cli_value(call, "message"),
                                   .fresh = cli_has(call, "fresh"),
                                   .pull_only = cli_has(call, "pull-only")};
    scn_decision decision;
    scn_invite invite;
    cli_copies copies = {0};
    if (!read_decision(call, &decision) || !cli_find_server(call, &invite) ||
        !cli_open_copies(call, &options, &copies)) {
        return false;
    }
    bool done = copies.count || scn_fail(&call->error, SCN_NOT_FOUND, SCN_NOTHING_TRACKED);
    if (done && decision && copies.count > 1) {
        done = cli_usage_error(call, "name one file, and not a folder");
    }
    if (done) {
        done = run_sync(call, &invite, copies.items, copies.count, decision);
        report_all(call, &copies, done);
        if (!done) {
            cli_notice("your work is kept, and goes with the next sync");
        }
    }
    cli_close_copies(&copies);
    return done;
}

bool cli_untrack(cli_call *call) {
    const char *file = cli_argument(call, 0);
    scn_working *working = scn_working_open(file, NULL, &call->error);
    if (!working) {
        return false;
    }
    scn_str name = scn_str_copy(&call->arena, scn_str_of(scn_working_get_status(working).name));
    scn_notes notes = {0};
    bool done = scn_working_untrack(working, &notes, &call->error);
    for (size_t i = 0; i < notes.list.count; i++) {
        cli_notice("%s: %s", file, notes.list.items[i].text.ptr);
    }
    scn_notes_free(&notes);
    if (done) {
        cli_print(call, "%s no longer tracks \"%s\"; the file and the scene both stay", file,
                  name.ptr);
        cli_set_result(call, json_pack("{soso}", "file", cli_json_text(scn_str_of(file)), "name",
                                       cli_json_text(name)));
    }
    return done;
}
