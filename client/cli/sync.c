// publish, clone, sync, pause, resume and untrack.
#include "client/tracked/sync.h"
#include "client/cli/branch.h"
#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/server.h"
#include "client/cli/working.h"
#include "client/cli/workspace.h"
#include "client/platform/file.h"
#include "client/platform/paths.h"
#include "common/base/limits.h"

// Files with stores of their own are synced so many at a time, since each holds descriptors.
#define MOST_OPEN 64

static bool run_sync(cli_call *call, const scn_invite *invite, scn_tracked *const *files,
                     size_t count, bool *reached) {
    scn_sync_options options = {cli_timeout_ms(call), cli_show_progress, &call->progress, reached};
    return scn_tracked_sync(invite, files, count, &options, &call->error);
}

// A first sync that came to nothing leaves nothing behind. But if the connection broke, the server
// may have the scene, and only this working copy can show that it is the same one.
static bool must_give_up(const scn_working_status *status, bool broke_off, bool publishing) {
    if (status->revision) {
        return !publishing && status->state == SCN_WORKING_REFUSED;
    }
    return !broke_off || !publishing;
}

static void give_up(cli_call *call, scn_tracked *tracked, bool connected) {
    scn_working_status status = scn_working_get_status(scn_tracked_working(tracked));
    if (connected) {
        call->error = status.problem;
    }
    if (call->error.status == SCN_EXISTS) {
        scn_fail(
            &call->error, SCN_EXISTS,
            "a scene called \"%s\" already exists; choose another name with --as, or track that "
            "one with `scenesync clone`",
            status.name);
    }
    scn_file_events ignored = {0};
    scn_tracked_untrack(tracked, &ignored, NULL);
    scn_file_events_clear(&ignored);
}

static bool attach(cli_call *call, const scn_invite *invite, scn_tracked *tracked,
                   bool publishing) {
    bool reached = false;
    bool connected = run_sync(call, invite, &tracked, 1, &reached);
    scn_working *working = scn_tracked_working(tracked);
    const scn_scene *scene = scn_working_latest(working, NULL);
    scn_working_status status = scn_working_get_status(working);
    if (scn_tracked_is_new(tracked) && must_give_up(&status, reached && !connected, publishing)) {
        give_up(call, tracked, connected);
        return false;
    }
    json_t *result = cli_report_sync(call, tracked);
    const char *schema = scene ? scn_scene_schema(scene)->name.ptr : NULL;
    size_t entities = scene ? scn_scene_count(scene) : 0;
    scn_set_text(result, "schema", schema);
    if (scene) {
        scn_set_int(result, "entities", (int64_t)entities);
    }
    cli_set_result(call, result);
    if (scene && connected && !status.problem.status && publishing) {
        cli_warn_if_unrecognised(scene, status.file);
        cli_print(call, "Published %s as \"%s\": %zu %s, %s schema", status.file, status.name,
                  entities, cli_entities(entities), schema);
    } else if (connected && !status.problem.status) {
        cli_print(call, "%s tracks \"%s\", at revision %lld", status.file, status.name,
                  (long long)status.revision);
    }
    scn_tracked_close(tracked);
    return connected;
}

static bool sync_any(cli_call *call, bool online, const scn_working_options *options);

// The file's name without its extension.
static const char *default_name(cli_call *call, const char *file) {
    const char *name = scn_filepath_name(file);
    const char *dot = strrchr(name, '.');
    size_t length = dot && dot != name ? (size_t)(dot - name) : strlen(name);
    return scn_str_copy(&call->arena, (scn_str){name, length}).ptr;
}

static bool check_name(cli_call *call, const char **name) {
    return (**name || cli_usage_error(call, "a scene's name cannot be empty")) &&
           (*name = cli_name_on_branch(call, *name));
}

bool cli_publish(cli_call *call) {
    if (cli_has(call, "branch") && !cli_has(call, "as")) {
        return cli_usage_error(
            call, "--branch needs --as PROJECT/PATH; or switch the folder to the branch");
    }
    if (!cli_has(call, "as") && !cli_has(call, "schema") && cli_is_file(cli_argument(call, 0)) &&
        cli_find_workspace(call)) {
        return sync_any(call, true, &(scn_working_options){0});
    }
    const char *file = cli_argument(call, 0);
    const char *name = cli_has(call, "as") ? cli_value(call, "as") : default_name(call, file);
    const char *schema_name = cli_value(call, "schema");
    scn_invite invite;
    if (!check_name(call, &name) || !cli_find_server(call, &invite)) {
        return false;
    }
    scn_schema *schema = schema_name ? cli_load_schema(call, schema_name) : NULL;
    if (schema_name && !schema) {
        return false;
    }
    scn_tracked *tracked = scn_tracked_publish(file, name, schema, &call->error);
    scn_schema_release(schema);
    return tracked && attach(call, &invite, tracked, true);
}

bool cli_clone(cli_call *call) {
    const char *name = cli_argument(call, 0);
    scn_invite invite;
    if (!check_name(call, &name) || !cli_find_server(call, &invite)) {
        return false;
    }
    scn_tracked *tracked = scn_tracked_clone(cli_argument(call, 1), name, &call->error);
    return tracked && attach(call, &invite, tracked, false);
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

static bool read_base(cli_call *call, scn_working_options *options) {
    options->base_name = cli_value(call, "base");
    if (!options->base_name) {
        return true;
    }
    if (call->arguments.count != 1 || options->fresh) {
        return cli_usage_error(call,
                               "--base needs the one FILE that was made from it, and no --fresh");
    }
    scn_buf text = {0};
    bool read = scn_file_read(options->base_name, SCN_MAX_SCENE_BYTES, &text, &call->error);
    options->base = scn_buf_move(&text, &call->arena);
    return read;
}

// With no invite, each file has its turn without the server.
static bool sync_some(cli_call *call, const scn_invite *invite, const scn_working_options *options,
                      const scn_str *names, size_t count, json_t *results) {
    scn_tracked *files[MOST_OPEN];
    size_t open = 0;
    for (size_t i = 0; i < count; i++) {
        files[open] = cli_open_tracked(call, names[i].ptr, options);
        open += files[open] != NULL;
    }
    bool connected = invite && run_sync(call, invite, files, open, NULL);
    for (size_t i = 0; i < open; i++) {
        if (!invite) {
            scn_tracked_turn(files[i], SCN_TURN_SYNC_OFFLINE, (scn_str){0}, NULL);
        }
        json_array_append_new(results, cli_report_sync(call, files[i]));
        scn_working_status status = scn_working_get_status(scn_tracked_working(files[i]));
        if (connected && status.state == SCN_WORKING_IN_STEP && !status.problem.status) {
            cli_print(call, "%s is at revision %lld", status.file, (long long)status.revision);
        }
        scn_tracked_close(files[i]);
    }
    return connected;
}

static bool sync_all(cli_call *call, const scn_invite *invite, const scn_working_options *options,
                     const scn_strs *names) {
    if (!call->result) {
        cli_set_result(call, json_pack("{s[]s[]}", "files", "conflicts"));
    }
    json_t *files = json_array();
    json_t *conflicts = json_object_get(call->result, "conflicts");
    bool connected = invite != NULL;
    for (size_t i = 0; i < names->count; i += MOST_OPEN) {
        size_t count = names->count - i < MOST_OPEN ? names->count - i : MOST_OPEN;
        connected =
            sync_some(call, connected ? invite : NULL, options, names->items + i, count, files);
    }
    for (size_t i = 0; i < json_array_size(files); i++) {
        json_array_extend(conflicts, json_object_get(json_array_get(files, i), "conflicts"));
    }
    json_array_extend(json_object_get(call->result, "files"), files);
    json_decref(files);
    if (invite && !connected) {
        cli_notice("your work is kept, and goes with the next sync");
    }
    return connected || !invite;
}

static bool sync_named(cli_call *call, const scn_invite *invite,
                       const scn_working_options *options) {
    scn_strs names = {0};
    bool one_only =
        options->base_name || (options->decision && options->decision < SCN_DECIDE_PAUSE);
    bool done = cli_list_tracked(call, &names) &&
                (names.count || scn_fail(&call->error, SCN_NOT_FOUND, SCN_NOTHING_TRACKED)) &&
                (!one_only || names.count == 1 ||
                 cli_usage_error(call, "name one file, and not a folder")) &&
                sync_all(call, invite, options, &names);
    free(names.items);
    return done;
}

// Files that are tracked by themselves may lie in a project's folder too.
static bool sync_any(cli_call *call, bool online, const scn_working_options *options) {
    scn_invite found;
    const scn_invite *invite = online ? &found : NULL;
    const char *root = cli_find_workspace(call);
    if (online && !cli_find_server(call, &found)) {
        return false;
    }
    if (!root) {
        return sync_named(call, invite, options);
    }
    scn_strs others = {0};
    bool done = cli_sync_workspace(call, root, invite, options) &&
                (call->arguments.count > 0 ||
                 (cli_list_tracked(call, &others) && sync_all(call, invite, options, &others)));
    free(others.items);
    return done;
}

bool cli_sync(cli_call *call) {
    scn_working_options options = {.message = cli_value(call, "message"),
                                   .fresh = cli_has(call, "fresh"),
                                   .pull_only = cli_has(call, "pull-only")};
    return read_decision(call, &options.decision) && read_base(call, &options) &&
           sync_any(call, true, &options);
}

bool cli_pause(cli_call *call) {
    return sync_any(call, false, &(scn_working_options){.decision = SCN_DECIDE_PAUSE});
}

bool cli_resume(cli_call *call) {
    bool resumed = sync_any(call, false, &(scn_working_options){.decision = SCN_DECIDE_RESUME});
    if (resumed) {
        cli_print(call, "Resumed; `watch` or the next `sync` sends and receives.");
    }
    return resumed;
}

bool cli_untrack(cli_call *call) {
    const char *file = cli_argument(call, 0);
    scn_tracked *tracked = scn_tracked_open(file, NULL, &call->error);
    if (!tracked) {
        return false;
    }
    scn_str name = scn_str_copy(
        &call->arena, scn_str_of(scn_working_get_status(scn_tracked_working(tracked)).name));
    scn_file_events events = {0};
    bool done = scn_tracked_untrack(tracked, &events, &call->error);
    for (size_t i = 0; i < events.list.count; i++) {
        cli_notice("%s: %s", file, events.list.items[i].text.ptr);
    }
    scn_file_events_clear(&events);
    if (done) {
        cli_print(call, "%s no longer tracks \"%s\"; the file and the scene both stay", file,
                  name.ptr);
        cli_set_result(call, json_pack("{soso}", "file", cli_json_text(scn_str_of(file)), "name",
                                       cli_json_text(name)));
    }
    return done;
}
