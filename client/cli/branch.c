#include "client/cli/branch.h"

#include "client/cli/files.h"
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

const char *cli_project_on_branch(cli_call *call, scn_str project) {
    scn_branch_name name = scn_split_branch_name(project);
    if (cli_has(call, "branch")) {
        name.branch = scn_str_of(cli_value(call, "branch"));
        return scn_check_branch_name(name.branch, &call->error)
                   ? scn_join_branch_name(&call->arena, name).ptr
                   : NULL;
    }
    if (name.project.len < project.len) {
        return scn_str_copy(&call->arena, project).ptr;
    }
    return follow_folder(call, &name) ? scn_join_branch_name(&call->arena, name).ptr : NULL;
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

static scn_str branch_in(const char *name) {
    scn_str project = {0};
    scn_str path;
    scn_split_scene_name(scn_str_of(name), &project, &path);
    return scn_split_branch_name(project).branch;
}

bool cli_scene_on_branch(cli_call *call, cli_scene *scene) {
    bool is_named = cli_has(call, "branch");
    if (scene->file && !is_named) {
        return true;
    }
    const char *name = cli_name_on_branch(
        call, scene->file || !is_named ? scene->name : name_of_file(call, scene->name));
    if (!name || strcmp(name, scene->name) == 0) {
        return name != NULL;
    }
    // By its uid, a file's scene is found wherever the other branch has moved it.
    scn_uid on_main = scn_twin_uid(scn_str_of(scene->key), branch_in(scene->name));
    scn_uid twin = scn_twin_uid(scn_str_of(on_main.text), branch_in(name));
    *scene = (cli_scene){scene->file ? scn_str_copy(&call->arena, scn_str_of(twin.text)).ptr : name,
                         .name = name};
    return true;
}

scn_message cli_branch_request(const char *type, const char *project) {
    scn_branch_name name = scn_split_branch_name(scn_str_of(project));
    scn_message request = scn_message_new(type);
    scn_set_str(request.header, "project", name.project);
    scn_set_str(request.header, "branch", name.branch);
    return request;
}
