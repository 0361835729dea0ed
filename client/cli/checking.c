// check, fix and schema infer.
#include "client/cli/checking.h"

#include "client/cli/branch.h"
#include "client/cli/commands.h"
#include "client/cli/conflicts.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/project.h"
#include "client/platform/file.h"
#include "client/project/files.h"
#include "client/request/history.h"
#include "common/check/fix.h"
#include "common/check/infer.h"

#define NAMESAKE_TIMEOUT_MS 3000

static json_t *fault_json(const char *file, const scn_fault *fault) {
    return json_pack("{so sI ss ss so so so so}", "file", scn_json_string(scn_str_of(file)), "line",
                     (json_int_t)fault->line, "severity", fault->warning ? "warning" : "error",
                     "kind", scn_fault_kind_name(fault->kind), "entity",
                     cli_json_optional(fault->entity), "name", cli_json_optional(fault->name),
                     "path", cli_json_optional(fault->path), "message",
                     scn_json_string(fault->message));
}

void cli_check_scene(cli_call *call, const char *file, const scn_scene *scene, scn_assets *assets) {
    scn_report report = {0};
    scn_check(scene, file, &report);
    if (assets) {
        scn_assets_check(assets, scene, &report);
        const scn_error *unusable = scn_assets_error(assets);
        if (unusable) {
            cli_notice("The assets of %s were not checked: %s", file, unusable->message);
        }
    }
    for (size_t i = 0; i < report.faults.count; i++) {
        const scn_fault *fault = &report.faults.items[i];
        scn_buf line = {0};
        scn_fault_write(&line, file, fault);
        cli_print_colored(call, fault->warning ? CLI_YELLOW : CLI_RED, "%s", line.ptr);
        scn_buf_free(&line);
        if (call->json) {
            json_array_append_new(json_object_get(call->result, "faults"), fault_json(file, fault));
        }
    }
    if (report.errors > 0 || (report.faults.count > 0 && cli_has(call, "strict"))) {
        cli_needs_attention(call);
    }
    scn_report_free(&report);
}

bool cli_check_conflicts(cli_call *call, const char *name) {
    json_t *conflicts = json_array();
    bool ok = scn_history_conflicts(&call->session, name, conflicts, &call->error);
    size_t count = json_array_size(conflicts);
    if (ok && count > 0) {
        cli_print(call, "%s: error: %zu open conflict%s; see `scenesync resolve --help`", name,
                  count, cli_plural(count));
        cli_print_conflicts(call, conflicts, CLI_SERVER_SIDES, CLI_AS_RESULT);
        for (size_t i = 0; i < count; i++) {
            scn_set_text(json_array_get(conflicts, i), "scene", name);
        }
        json_array_extend(json_object_get(call->result, "conflicts"), conflicts);
        cli_needs_attention(call);
    }
    json_decref(conflicts);
    return ok;
}

void cli_find_assets(scn_assets **assets, const char *file, const scn_scene *scene) {
    if (*assets) {
        scn_assets_turn_to(*assets, file, scn_scene_schema(scene));
    } else {
        *assets = scn_assets_open(file, scn_scene_schema(scene));
    }
    char *root = scn_project_find_root(file);
    scn_project_config config = {0};
    if (root && scn_project_config_load(&config, root, NULL)) {
        scn_project_direct_assets(root, &config, *assets);
    }
    scn_project_config_free(&config);
    free(root);
}

// `source` is a file, NAME, NAME@ or NAME@REV.
static bool check_source(cli_call *call, const char *source, scn_assets **assets) {
    scn_scene *scene = cli_recognised(call, cli_find_version(call, source, NULL), source);
    if (!scene) {
        return false;
    }
    bool is_file = cli_is_file(source) && !cli_has(call, "branch");
    bool on_disk = is_file && strcmp(source, "-") != 0;
    if (on_disk) {
        cli_find_assets(assets, source, scene);
    }
    cli_check_scene(call, source, scene, on_disk ? *assets : NULL);
    scn_scene_free(scene);
    // Conflicts belong to the latest revision, and not to an earlier one.
    scn_str name = {source, strcspn(source, "@")};
    cli_scene found = {scn_str_copy(&call->arena, name).ptr, scn_str_copy(&call->arena, name).ptr,
                       NULL};
    return is_file || (source[name.len] && source[name.len + 1]) ||
           (cli_scene_on_branch(call, &found) && cli_check_conflicts(call, found.name));
}

// A word that names both a file and a scene on the server stands for both, so that a gate cannot
// pass on the wrong one. Checking files needs no server, so one that is away is only mentioned.
static json_t *find_namesakes(cli_call *call) {
    json_t *names = json_object();
    bool any_file = false;
    for (size_t i = 0; i < call->arguments.count; i++) {
        any_file = any_file || cli_is_file(cli_argument(call, i));
    }
    scn_invite invite;
    if (!any_file || !cli_find_server(call, &invite)) {
        return names;
    }
    uint64_t timeout_ms = call->timeout_ms;
    call->timeout_ms = cli_has(call, "timeout") ? timeout_ms : NAMESAKE_TIMEOUT_MS;
    scn_message request = cli_request("scenes", NULL);
    if (!cli_ask(call, &request)) {
        cli_notice("Only files are checked, and no scene of the same name: %s",
                   call->error.message);
    }
    const json_t *scenes = json_object_get(call->reply.header, "scenes");
    for (size_t i = 0; i < json_array_size(scenes); i++) {
        json_object_set_new(names, cli_field(json_array_get(scenes, i), "name"), json_true());
    }
    call->timeout_ms = timeout_ms;
    scn_session_close(&call->session);
    return names;
}

static void check_arguments(cli_call *call) {
    json_t *namesakes = find_namesakes(call);
    scn_assets *assets = NULL;
    for (size_t i = 0; i < call->arguments.count; i++) {
        const char *source = cli_argument(call, i);
        if (!check_source(call, source, &assets)) {
            cli_report_error(call, &call->error);
        }
        if (!cli_is_file(source) || !json_object_get(namesakes, source)) {
            continue;
        }
        cli_notice("%s is both a file and a scene on the server, so both are checked.", source);
        if (!check_source(call, scn_str_format(&call->arena, "%s@", source).ptr, &assets)) {
            cli_report_error(call, &call->error);
        }
    }
    scn_assets_free(assets);
    json_decref(namesakes);
}

bool cli_check(cli_call *call) {
    cli_set_result(call, json_pack("{s[] s[]}", "faults", "conflicts"));
    if (call->arguments.count > 0) {
        check_arguments(call);
    } else if (!cli_project_check(call)) {
        cli_report_error(call, &call->error);
    }
    scn_set_bool(call->result, "ok", call->exit_code == 0);
    return true;
}

// A repair is an edit like any command's. But a file that repeats an id was never a version of its
// working copy, and is still a save to be judged once it is mended.
static bool replace_mended(cli_call *call, const char *file, scn_str old, const scn_scene *scene,
                           const scn_scene *fixed) {
    return !scn_scene_repeated_ids(scene) && cli_is_tracked(file)
               ? cli_rewrite_file(call, file, old, fixed)
               : cli_replace_scene(call, file, old, fixed);
}

static bool write_mended(cli_call *call, const char *file, scn_str old, const scn_scene *scene,
                         const scn_scene *fixed, const scn_report *mended) {
    const char *copy = cli_save_beside(call, file, "unfixed", "bak", old);
    if (!copy) {
        return false;
    }
    if (!replace_mended(call, file, old, scene, fixed)) {
        // The copy is spare only while the file itself still holds the same.
        if (scn_file_holds(file, old)) {
            scn_file_remove(copy, NULL);
        }
        return false;
    }
    for (size_t i = 0; i < mended->faults.count; i++) {
        const scn_fault *repair = &mended->faults.items[i];
        cli_print(call, "%s:%zu: fixed: %.*s%s%.*s: %.*s", file, repair->line,
                  SCN_FMT(repair->name.len > 0 ? repair->name : repair->entity),
                  repair->path.len > 0 ? ", " : "", SCN_FMT(repair->path),
                  SCN_FMT(repair->message));
        json_array_append_new(json_object_get(call->result, "fixed"), fault_json(file, repair));
    }
    scn_set_text(call->result, "copy", copy);
    cli_notice("Made %zu repair%s. The old file is kept as %s.", mended->faults.count,
               cli_plural(mended->faults.count), copy);
    return true;
}

bool cli_fix(cli_call *call) {
    const char *file = cli_argument(call, 0);
    scn_buf bytes = {0};
    scn_report mended = {0};
    scn_scene *scene =
        scn_file_read(file, SCN_MAX_SCENE_BYTES, &bytes, &call->error)
            ? cli_recognised(call, cli_parse_scene(call, file, scn_buf_str(&bytes), NULL), file)
            : NULL;
    scn_scene *fixed = scene ? scn_fix(scene, file, &mended, &call->error) : NULL;
    bool ok = fixed != NULL;
    cli_set_result(call, json_pack("{s[] s[] sn}", "fixed", "faults", "copy"));
    if (ok && mended.faults.count > 0) {
        ok = write_mended(call, file, scn_buf_str(&bytes), scene, fixed, &mended);
    } else if (ok) {
        cli_notice("%s has nothing that can be mended, and was left alone.", file);
    }
    if (ok) {
        cli_check_scene(call, file, fixed, NULL);
    }
    scn_report_free(&mended);
    scn_scene_free(fixed);
    scn_scene_free(scene);
    scn_buf_free(&bytes);
    return ok;
}

bool cli_schema_infer(cli_call *call) {
    SCN_VECTOR(scn_scene *) scenes = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < call->arguments.count; i++) {
        const char *source = cli_argument(call, i);
        scn_scene *scene = cli_recognised(call, cli_find_version(call, source, NULL), source);
        SCN_PUSH(scenes, scene);
        ok = scene != NULL;
    }
    if (ok) {
        const char *name = cli_has(call, "name") ? cli_value(call, "name") : "inferred";
        scn_buf text = {0};
        scn_schema_infer(&text, scn_str_of(name), scenes.items, scenes.count);
        cli_set_result(call, json_pack("{so}", "schema", scn_json_string(scn_str_of(name))));
        ok = cli_write_output(call, "-", scn_buf_str(&text));
        scn_buf_free(&text);
    }
    for (size_t i = 0; i < scenes.count; i++) {
        scn_scene_free(scenes.items[i]);
    }
    free(scenes.items);
    return ok;
}
