// check, across a project. A scene is checked as its file has it where the file is tracked, or is
// not on the server, and otherwise as the server has it: a build's checkout may be weeks behind.
// Either way its assets and scripts are looked for in this folder.
#include "client/cli/checking.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/project.h"
#include "client/platform/paths.h"
#include "client/project/files.h"
#include "protocol/branch_names.h"

typedef struct project_check {
    cli_call *call;
    char *root; // NULL when the project is not this folder's
    scn_project_config config;
    scn_schema *schema;
    scn_table unchecked; // path to the server's entry
    scn_assets *assets;
    size_t count;
} project_check;

static void check_file(void *user, scn_str path, const char *file) {
    project_check *check = user;
    if (!scn_project_config_covers(&check->config, path)) {
        return;
    }
    cli_call *call = check->call;
    bool is_listed = scn_table_get(&check->unchecked, path);
    if (cli_has(call, "branch") || (is_listed && !cli_is_tracked(file))) {
        return;
    }
    char *shown = scn_filepath_display(file);
    scn_buf bytes = {0};
    scn_scene *scene = is_listed
                           ? cli_read_scene(call, shown, NULL)
                           : scn_project_read_scene(file, check->schema, &bytes, &call->error);
    if (scene) {
        cli_find_assets(&check->assets, file, scene);
        cli_check_scene(call, shown, scene, check->assets);
        check->count++;
    } else if (is_listed || call->error.status != SCN_NOT_FOUND) {
        cli_report_error(call, &call->error);
    }
    scn_table_remove(&check->unchecked, path);
    scn_scene_free(scene);
    scn_buf_free(&bytes);
    free(shown);
}

static scn_message export_request(void *user, size_t index) {
    const json_t *entry = ((project_check *)user)->unchecked.items[index].value;
    return cli_request("export", &(cli_scene){.key = cli_field(entry, "scene")});
}

static bool check_export(void *user, size_t index, scn_message *reply, scn_error *error) {
    project_check *check = user;
    scn_table_entry listed = check->unchecked.items[index];
    const char *name = cli_field(listed.value, "name");
    scn_schema *schema =
        check->schema && cli_has(check->call, "schema")
            ? scn_schema_retain(check->schema)
            : scn_schema_read(scn_get_str(reply->header, "schema_text"), name, error);
    scn_read_options options = {.file = name, .schema = schema};
    scn_scene *scene = schema ? scn_scene_read(scn_buf_str(&reply->body), &options, error) : NULL;
    char *file =
        scene && check->root ? scn_project_scene_file(check->root, listed.key, NULL) : NULL;
    if (file) {
        cli_find_assets(&check->assets, file, scene);
    }
    if (scene) {
        cli_check_scene(check->call, name, scene, file ? check->assets : NULL);
        check->count++;
    }
    bool ok = scene != NULL;
    free(file);
    scn_scene_free(scene);
    scn_schema_release(schema);
    return ok;
}

static bool find_folder(project_check *check, const char *project) {
    cli_call *call = check->call;
    check->root = scn_project_find_root(".");
    if (check->root && !scn_project_config_load(&check->config, check->root, &call->error)) {
        return false;
    }
    if (check->root &&
        !scn_str_equal(check->config.project, scn_split_branch_name(scn_str_of(project)).project)) {
        free(check->root);
        check->root = NULL;
    }
    if (cli_has(call, "schema")) {
        return (check->schema = cli_load_schema(call, cli_value(call, "schema"))) != NULL;
    }
    return !check->root ||
           scn_project_load_schema(check->root, &check->config, &check->schema, &call->error);
}

static bool check_all(project_check *check, json_t *scenes) {
    cli_call *call = check->call;
    for (size_t i = 0; i < json_array_size(scenes); i++) {
        json_t *entry = json_array_get(scenes, i);
        if (!scn_get_bool(entry, "archived", false)) {
            scn_table_put(&check->unchecked, scn_get_str(entry, "path"), entry);
        }
    }
    scn_project_visitor visitor = {check, .on_file = check_file};
    bool ok =
        (!check->root || scn_project_walk(check->root, &check->config, &visitor, &call->error)) &&
        (!scenes || scn_remote_call_each(call->session.remote, check->unchecked.count,
                                         export_request, check_export, check, &call->error));
    for (size_t i = 0; ok && i < json_array_size(scenes); i++) {
        const json_t *entry = json_array_get(scenes, i);
        ok = scn_get_bool(entry, "archived", false) || cli_count(entry, "conflicts") == 0 ||
             cli_check_conflicts(call, cli_field(entry, "name"));
    }
    return ok;
}

static bool check_project(project_check *check, const char *project) {
    cli_call *call = check->call;
    json_t *scenes = cli_list_project(call, project);
    if (!scenes) {
        // The files here can still be checked, but that must not pass for the whole.
        scn_error_context(&call->error, "the server's scenes and conflicts were not checked");
        cli_report_error(call, &call->error);
    }
    bool ok = check_all(check, scenes);
    if (ok) {
        cli_notice("Checked %zu scene%s of %s.", check->count, cli_plural(check->count), project);
    }
    json_decref(scenes);
    return ok;
}

bool cli_project_check(cli_call *call) {
    const char *project = cli_find_project(call, "a FILE");
    project_check check = {.call = call};
    bool is_gate =
        cli_has(call, "branch") && strcmp(cli_value(call, "branch"), SCN_MAIN_BRANCH) != 0;
    bool ok =
        project && find_folder(&check, project) &&
        (is_gate ? cli_branch_check(call, project, check.root) : check_project(&check, project));
    scn_assets_free(check.assets);
    scn_table_free(&check.unchecked);
    scn_schema_release(check.schema);
    scn_project_config_free(&check.config);
    free(check.root);
    return ok;
}
