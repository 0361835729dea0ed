#include "client/cli/branch.h"

#include "client/cli/files.h"
#include "client/cli/project.h"
#include "client/project/files.h"
#include "client/tracked/project_folder.h"
#include "protocol/branch_names.h"
#include "protocol/project_names.h"

static bool follow_folder(cli_call *call, scn_branch_name *name) {
    char *root = scn_project_find_root(".");
    scn_project_folder folder = {0};
    bool ok = !root || scn_project_folder_open(&folder, root, false, &call->error);
    if (root && ok && scn_str_equal(folder.config.project, name->project)) {
        name->branch = scn_str_copy(&call->arena, scn_str_of(folder.branch));
    }
    scn_project_folder_close(&folder);
    free(root);
    return ok;
}

bool cli_is_on_branch(void) {
    char *root = scn_project_find_root(".");
    scn_project_folder folder = {0};
    bool is_on = root && scn_project_folder_open(&folder, root, false, &(scn_error){0}) &&
                 strcmp(folder.branch, SCN_MAIN_BRANCH) != 0;
    scn_project_folder_close(&folder);
    free(root);
    return is_on;
}

const char *cli_project_on_branch(cli_call *call, scn_str project) {
    scn_branch_name name = scn_split_branch_name(project);
    bool has_branch = name.project.len < project.len;
    scn_str given = scn_str_of(cli_value(call, "branch"));
    bool ok = true;
    if (given.ptr && has_branch && !scn_str_equal(given, name.branch)) {
        ok =
            cli_usage_error(call, "%.*s names another branch than --branch does", SCN_FMT(project));
    } else if (given.ptr) {
        ok = scn_check_branch_name(name.branch = given, &call->error);
    } else if (!has_branch) {
        ok = follow_folder(call, &name);
    }
    return ok ? scn_join_branch_name(&call->arena, name).ptr : NULL;
}

const char *cli_name_on_branch(cli_call *call, const char *name) {
    scn_str project;
    scn_str path;
    if (scn_split_scene_name(scn_str_of(name), &project, &path)) {
        const char *on_branch = cli_project_on_branch(call, project);
        return on_branch ? scn_str_format(&call->arena, "%s/%.*s", on_branch, SCN_FMT(path)).ptr
                         : NULL;
    }
    if (cli_has(call, "branch")) {
        cli_usage_error(call, "%s is in no project, and only projects have branches", name);
        return NULL;
    }
    return name;
}

// A file in a checkout that has not joined, as in a build, stands for the scene at its path.
static const char *name_of_file(cli_call *call, const char *file) {
    char *root = cli_is_file(file) ? scn_project_find_root(file) : NULL;
    char *path = root ? scn_project_path_of(root, file) : NULL;
    scn_project_config config = {0};
    if (path && scn_project_config_load(&config, root, NULL)) {
        file = scn_str_format(&call->arena, "%.*s/%s", SCN_FMT(config.project), path).ptr;
    }
    scn_project_config_free(&config);
    free(path);
    free(root);
    return file;
}

// By its uid, a file's scene is found wherever the other branch has moved it.
static bool find_twin(cli_call *call, cli_scene *scene, scn_branch_name own, const char *project) {
    scn_uid on_main = scn_twin_uid(scn_str_of(scene->key), own.branch);
    scn_uid twin =
        scn_twin_uid(scn_str_of(on_main.text), scn_split_branch_name(scn_str_of(project)).branch);
    json_t *entries = cli_list_project(call, project);
    const json_t *found = NULL;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (strcmp(cli_field(json_array_get(entries, i), "scene"), twin.text) == 0) {
            found = json_array_get(entries, i);
        }
    }
    if (found) {
        *scene = (cli_scene){scn_str_copy(&call->arena, scn_str_of(twin.text)).ptr,
                             .name = scn_str_copy(&call->arena, scn_get_str(found, "name")).ptr};
    } else if (entries) {
        scn_fail(&call->error, SCN_NOT_FOUND,
                 "%s lacks the scene of %s; `scenesync scenes --branch` lists those it has",
                 project, scene->file);
    }
    json_decref(entries);
    return found != NULL;
}

bool cli_scene_on_branch(cli_call *call, cli_scene *scene) {
    bool is_named = cli_has(call, "branch");
    scn_str own;
    scn_str path;
    if (scene->file && !is_named) {
        return true;
    }
    if (scene->file && scn_split_scene_name(scn_str_of(scene->name), &own, &path)) {
        const char *project = cli_project_on_branch(call, scn_split_branch_name(own).project);
        return project && (scn_str_is(own, project) ||
                           find_twin(call, scene, scn_split_branch_name(own), project));
    }
    const char *name =
        cli_name_on_branch(call, is_named ? name_of_file(call, scene->name) : scene->name);
    scene->key = scene->name = name ? name : scene->name;
    return name != NULL;
}

scn_message cli_branch_request(const char *type, const char *project) {
    scn_branch_name name = scn_split_branch_name(scn_str_of(project));
    scn_message request = scn_message_new(type);
    scn_set_str(request.header, "project", name.project);
    scn_set_str(request.header, "branch", name.branch);
    return request;
}
