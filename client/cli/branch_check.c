// check --branch: the gate before a merge. It checks each scene that the merge would change, as it
// would then be, with its assets and scripts looked for in this folder.
#include "client/cli/branch.h"
#include "client/cli/checking.h"
#include "client/cli/conflicts.h"
#include "client/cli/output.h"
#include "client/cli/project.h"
#include "client/project/files.h"

static void check_conflicts_to_come(cli_call *call, const char *name, const json_t *entry) {
    json_t *conflicts = json_object_get(entry, "conflicts");
    size_t count = (size_t)cli_count(entry, "opened");
    if (count == 0) {
        return;
    }
    cli_print(call,
              "%s: error: merging would open %zu conflict%s; see `scenesync branch update --help`",
              name, count, cli_plural(count));
    cli_print_conflicts(call, conflicts, CLI_SERVER_SIDES, CLI_AS_RESULT);
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        scn_set_text(json_array_get(conflicts, i), "scene", name);
    }
    json_array_extend(json_object_get(call->result, "conflicts"), conflicts);
    cli_needs_attention(call);
}

static bool check_result(cli_call *call, const char *project, const char *root, const json_t *entry,
                         scn_assets **assets) {
    const char *name = scn_str_format(&call->arena, "%s/%s", project, cli_field(entry, "path")).ptr;
    check_conflicts_to_come(call, name, entry);
    scn_message request = cli_branch_request("branch_review", project);
    scn_set_text(request.header, "scene", cli_field(entry, "source"));
    scn_schema *schema =
        cli_ask(call, &request)
            ? scn_schema_read(scn_get_str(call->reply.header, "schema_text"), name, &call->error)
            : NULL;
    scn_read_options options = {.file = name, .schema = schema};
    scn_scene *scene =
        schema ? scn_scene_read(scn_buf_str(&call->reply.body), &options, &call->error) : NULL;
    char *file =
        scene && root ? scn_project_scene_file(root, scn_get_str(entry, "path"), NULL) : NULL;
    if (file) {
        cli_find_assets(assets, file, scene);
    }
    bool ok = scene != NULL;
    if (ok) {
        cli_check_scene(call, name, scene, file ? *assets : NULL);
    }
    free(file);
    scn_scene_free(scene);
    scn_schema_release(schema);
    return ok;
}

static bool check_open_conflicts(cli_call *call, const char *project) {
    json_t *scenes = cli_list_project(call, project);
    bool ok = scenes != NULL;
    for (size_t i = 0; ok && i < json_array_size(scenes); i++) {
        const json_t *entry = json_array_get(scenes, i);
        ok = cli_count(entry, "conflicts") == 0 ||
             cli_check_conflicts(call, cli_field(entry, "name"));
    }
    json_decref(scenes);
    return ok;
}

bool cli_branch_check(cli_call *call, const char *project, const char *root) {
    scn_message request = cli_branch_request("branch_diff", project);
    if (!cli_ask(call, &request)) {
        return false;
    }
    json_t *report = json_incref(call->reply.header);
    const json_t *scenes = json_object_get(report, "scenes");
    scn_assets *assets = NULL;
    size_t count = 0;
    bool ok = check_open_conflicts(call, project);
    for (size_t i = 0; ok && i < json_array_size(scenes); i++) {
        const json_t *entry = json_array_get(scenes, i);
        if (scn_has(entry, "note")) {
            cli_print(call, "%s/%s: error: %s", project, cli_field(entry, "path"),
                      cli_field(entry, "note"));
            cli_needs_attention(call);
        }
        if (strcmp(cli_field(entry, "status"), "archived") != 0) {
            ok = check_result(call, project, root, entry, &assets);
            count++;
        }
    }
    if (scn_has(report, "blocked")) {
        cli_print(call, "%s: error: %s", project, cli_field(report, "blocked"));
        scn_set_text(call->result, "blocked", cli_field(report, "blocked"));
        cli_needs_attention(call);
    }
    if (ok) {
        scn_set_text(call->result, "version", cli_field(report, "version"));
        cli_notice("Checked %zu scene%s as merging %s would leave %s. Its version is %s.", count,
                   cli_plural(count), project, count == 1 ? "it" : "them",
                   cli_field(report, "version"));
    }
    scn_assets_free(assets);
    json_decref(report);
    return ok;
}
