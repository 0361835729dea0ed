// export, of a whole project: each scene at its path, all as of one moment.
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/project.h"
#include "client/cli/times.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/project/files.h"
#include "client/workspace/workspace.h"
#include "protocol/project_names.h"

typedef struct project_export {
    cli_call *call;
    const char *project;
    char *root;
    json_t *scenes; // those to write, each with its `file`
    scn_path_set paths;
} project_export;

// A label comes first, so that one may look like a date.
static bool ask_for_list(project_export *export) {
    cli_call *call = export->call;
    const char *at = cli_value(call, "at");
    scn_message request = cli_project_request("project", export->project);
    scn_set_text(request.header, "at", at);
    int64_t time;
    if (cli_ask(call, &request)) {
        return true;
    }
    if (!at || call->error.status != SCN_NOT_FOUND || !at[strspn(at, "0123456789")] ||
        !cli_parse_moment(at, &time)) {
        return false;
    }
    request = cli_project_request("project", export->project);
    scn_set_int(request.header, "time", time);
    return cli_ask(call, &request) &&
           (json_array_size(json_object_get(call->reply.header, "scenes")) > 0 ||
            scn_fail(&call->error, SCN_NOT_FOUND,
                     "the project %s had no scenes at %s, so nothing was written; use a later "
                     "date, or a checkpoint",
                     export->project, at));
}

// Every path is checked before anything is written.
static bool choose_files(project_export *export) {
    cli_call *call = export->call;
    const json_t *listed = json_object_get(call->reply.header, "scenes");
    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_t *entry = json_array_get(listed, i);
        scn_str path = scn_get_str(entry, "path");
        if (scn_get_bool(entry, "archived", false)) {
            continue;
        }
        char *file = scn_project_scene_file(export->root, path, &call->error);
        bool ok = file && scn_path_set_add(&export->paths, path, &call->error);
        free(file);
        if (!ok) {
            return scn_error_context(&call->error, "nothing was written");
        }
        json_array_append(export->scenes, entry);
    }
    return true;
}

static bool check_destination(project_export *export, const char *folder) {
    scn_strs paths = {0};
    for (size_t i = 0; i < json_array_size(export->scenes); i++) {
        SCN_PUSH(paths, scn_get_str(json_array_get(export->scenes, i), "path"));
    }
    bool is_safe = !scn_workspace_would_publish(export->root, &paths);
    free(paths.items);
    return is_safe ||
           scn_fail(
               &export->call->error, SCN_BAD_INPUT,
               "%s lies in a project's folder, so the next sync would publish the copies as new "
               "levels; export to a folder outside it, or one that git or " SCN_PROJECT_FILE
               " ignores",
               folder);
}

static scn_message export_request(void *user, size_t index) {
    const json_t *entry = json_array_get(((project_export *)user)->scenes, index);
    scn_message request = cli_request("export", &(cli_scene){.key = cli_field(entry, "scene")});
    scn_set_int(request.header, "at", cli_count(entry, "revision"));
    return request;
}

static bool write_scene(void *user, size_t index, scn_message *reply, scn_error *error) {
    project_export *export = user;
    const json_t *entry = json_array_get(export->scenes, index);
    char *file = scn_project_file(export->root, scn_get_str(entry, "path"));
    scn_str body = scn_buf_str(&reply->body);
    bool ok = scn_file_holds(file, body) || cli_write_with_folders(export->call, file, body);
    if (!ok) {
        *error = export->call->error;
    }
    free(file);
    return ok;
}

static bool remove_if_former(project_export *export, scn_str path, json_t *removed) {
    char *file = scn_project_scene_file(export->root, path, NULL);
    bool is_former = file && scn_path_set_add(&export->paths, path, NULL) && cli_is_file(file) &&
                     !cli_is_tracked(file);
    bool ok = !is_former || scn_file_remove(file, &export->call->error);
    if (is_former && ok) {
        scn_project_prune_folders(export->root, path);
        json_array_append_new(removed, scn_json_string(path));
    }
    free(file);
    return ok;
}

// Removes only what is at a path that one of the project's scenes has had.
static bool prune(project_export *export, json_t *removed) {
    json_t *changes = json_array();
    bool ok = cli_read_project_log(export->call, export->project, changes);
    for (size_t i = 0; ok && i < json_array_size(changes); i++) {
        ok = remove_if_former(export, scn_get_str(json_array_get(changes, i), "path"), removed);
    }
    json_decref(changes);
    return ok;
}

static bool write_all(project_export *export, const char *folder) {
    cli_call *call = export->call;
    size_t count = json_array_size(export->scenes);
    json_t *files = json_array();
    json_t *removed = json_array();
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_array_get(export->scenes, i);
        json_array_append_new(files, json_pack("{ss ss sI}", "name", cli_field(entry, "name"),
                                               "path", cli_field(entry, "path"), "revision",
                                               (json_int_t)cli_count(entry, "revision")));
    }
    cli_set_result(call, json_pack("{so so}", "files", files, "removed", removed));
    scn_set_text(call->result, "project", export->project);
    scn_set_text(call->result, "folder", folder);
    if (!scn_folder_make(export->root, &call->error) ||
        !scn_remote_call_each(call->session.remote, count, export_request, write_scene, export,
                              &call->error) ||
        (cli_has(call, "prune") && !prune(export, removed))) {
        return false;
    }
    cli_notice("Wrote %zu scene%s of %s to %s", count, cli_plural(count), export->project, folder);
    for (size_t i = 0; i < json_array_size(removed); i++) {
        cli_notice("Removed %s, where no scene is", json_string_value(json_array_get(removed, i)));
    }
    return true;
}

bool cli_project_export(cli_call *call) {
    const char *folder = cli_value(call, "output");
    project_export export = {call, .project = cli_find_project(call, "a NAME")};
    if (!export.project) {
        return false;
    }
    if (!folder || strcmp(folder, "-") == 0) {
        return cli_usage_error(call, "a project is exported to a folder: add -o DIR");
    }
    export.root = scn_filepath_resolve(folder, &call->error);
    export.scenes = json_array();
    bool ok = export.root && ask_for_list(&export) && choose_files(&export) &&
              check_destination(&export, folder) && write_all(&export, folder);
    scn_path_set_free(&export.paths);
    json_decref(export.scenes);
    free(export.root);
    return ok;
}
