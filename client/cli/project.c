// projects, and conflicts, who, checkpoint and checkpoints across a project.
#include "client/cli/project.h"

#include "client/cli/branch.h"
#include "client/cli/commands.h"
#include "client/cli/conflicts.h"
#include "client/cli/output.h"
#include "client/cli/presence.h"
#include "client/cli/times.h"
#include "client/project/config.h"
#include "client/request/history.h"

const char *cli_find_project(cli_call *call, const char *what) {
    if (cli_has(call, "project")) {
        return cli_project_on_branch(call, scn_str_of(cli_value(call, "project")));
    }
    char *root = scn_project_find_root(".");
    scn_project_config config = {0};
    const char *name = NULL;
    if (!root) {
        cli_usage_error(call, "too few arguments: give %s or --project, or run it in a project",
                        what);
    } else if (scn_project_config_load(&config, root, &call->error)) {
        name = cli_project_on_branch(call, config.project);
    }
    scn_project_config_free(&config);
    free(root);
    return name;
}

scn_message cli_project_request(const char *type, const char *project) {
    scn_message request = scn_message_new(type);
    scn_set_text(request.header, "project", project);
    return request;
}

json_t *cli_list_project(cli_call *call, const char *project) {
    scn_message request = cli_project_request("project", project);
    if (!cli_ask(call, &request)) {
        return NULL;
    }
    json_t *scenes = json_object_get(call->reply.header, "scenes");
    return json_is_array(scenes) ? json_incref(scenes) : json_array();
}

void cli_mark_scene(json_t *object, const json_t *entry) {
    scn_set_text(object, "scene", cli_field(entry, "name"));
}

bool cli_projects(cli_call *call) {
    scn_message request = cli_request("projects", NULL);
    if (!cli_ask(call, &request)) {
        return false;
    }
    const json_t *projects = cli_list_is_result(call, "projects");
    int width = cli_column_width(projects, "project");
    for (size_t i = 0; i < json_array_size(projects); i++) {
        const json_t *project = json_array_get(projects, i);
        size_t scenes = (size_t)cli_count(project, "scenes");
        size_t conflicts = (size_t)cli_count(project, "conflicts");
        scn_str open = {0};
        if (conflicts > 0) {
            open =
                scn_str_format(&call->arena, ", %zu conflict%s", conflicts, cli_plural(conflicts));
        }
        cli_print(call, "%-*s  %zu scene%s%.*s", width, cli_field(project, "project"), scenes,
                  cli_plural(scenes), SCN_FMT(open));
    }
    if (json_array_size(projects) == 0) {
        cli_notice("There are no projects yet. Make one with `scenesync init`.");
    }
    return true;
}

// Calls `visit` for each scene that is not archived, until one fails.
static bool for_each_scene(cli_call *call, const char *project,
                           bool (*visit)(cli_call *call, const json_t *entry)) {
    json_t *scenes = cli_list_project(call, project);
    bool ok = scenes != NULL;
    for (size_t i = 0; ok && i < json_array_size(scenes); i++) {
        const json_t *entry = json_array_get(scenes, i);
        ok = scn_get_bool(entry, "archived", false) || visit(call, entry);
    }
    json_decref(scenes);
    return ok;
}

static bool add_conflicts(cli_call *call, const json_t *entry) {
    json_t *conflicts = json_array();
    bool ok =
        cli_count(entry, "conflicts") == 0 ||
        scn_history_conflicts(&call->session, cli_field(entry, "scene"), conflicts, &call->error);
    if (json_array_size(conflicts) > 0) {
        cli_print_colored(call, CLI_BOLD, "%s", cli_field(entry, "name"));
        cli_print_conflicts(call, conflicts, CLI_SERVER_SIDES, CLI_AS_RESULT);
    }
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        cli_mark_scene(json_array_get(conflicts, i), entry);
    }
    json_array_extend(call->result, conflicts);
    json_decref(conflicts);
    return ok;
}

bool cli_project_conflicts(cli_call *call) {
    const char *project = cli_find_project(call, "a SCENE");
    if (!project) {
        return false;
    }
    cli_set_result(call, json_array());
    if (!for_each_scene(call, project, add_conflicts)) {
        return false;
    }
    if (json_array_size(call->result) > 0) {
        cli_notice("Settle each with `scenesync resolve SCENE ID --take` or `--keep`.");
    } else {
        cli_notice("%s has no open conflicts.", project);
    }
    return true;
}

static void gather(cli_call *call, const char *key, const json_t *entry) {
    json_t *found = json_object_get(call->reply.header, key);
    for (size_t i = 0; i < json_array_size(found); i++) {
        cli_mark_scene(json_array_get(found, i), entry);
    }
    json_array_extend(json_object_get(call->result, key), found);
}

static bool add_people(cli_call *call, const json_t *entry) {
    if (json_array_size(json_object_get(entry, "people")) == 0 && cli_count(entry, "locks") == 0) {
        return true;
    }
    scn_message request = cli_request("who", &(cli_scene){.key = cli_field(entry, "scene")});
    if (!cli_ask(call, &request)) {
        return false;
    }
    cli_print_colored(call, CLI_BOLD, "%s", cli_field(entry, "name"));
    cli_print_presence(call, call->reply.header, "  ");
    gather(call, "people", entry);
    gather(call, "locks", entry);
    return true;
}

static void print_followers(cli_call *call, json_t *followers) {
    json_object_set(call->result, "following", followers);
    if (json_array_size(followers) > 0) {
        cli_print(call, "Following the project: %s", cli_joined(call, call->result, "following"));
    }
}

bool cli_project_who(cli_call *call) {
    const char *project = cli_find_project(call, "a SCENE");
    if (!project) {
        return false;
    }
    const char *list = strchr(project, ':') ? "branches" : "projects";
    scn_message request = cli_project_request(list, project);
    if (!cli_ask(call, &request)) {
        return false;
    }
    cli_set_result(call, json_pack("{s[] s[] s[]}", "people", "locks", "following"));
    const json_t *projects = json_object_get(call->reply.header, list);
    for (size_t i = 0; i < json_array_size(projects); i++) {
        const json_t *entry = json_array_get(projects, i);
        if (strcmp(cli_field(entry, "project"), project) == 0) {
            print_followers(call, json_object_get(entry, "following"));
        }
    }
    if (!for_each_scene(call, project, add_people)) {
        return false;
    }
    if (json_array_size(json_object_get(call->result, "people")) == 0) {
        cli_print(call, "Nobody has a scene of %s open", project);
    }
    return true;
}

bool cli_project_checkpoint(cli_call *call) {
    const char *label = cli_argument(call, 0);
    const char *project = cli_find_project(call, "a SCENE before the label,");
    if (!project) {
        return false;
    }
    if (cli_has(call, "at")) {
        return cli_usage_error(call, "--at is for one scene; a project's checkpoint is of now");
    }
    scn_message request = cli_project_request("project_checkpoint", project);
    scn_set_text(request.header, "label", label);
    if (!cli_ask(call, &request)) {
        return false;
    }
    scn_set_text(cli_reply_is_result(call), "label", label);
    size_t scenes = (size_t)cli_count(call->result, "scenes");
    cli_print(call, "%s, with its %zu scene%s as the server has them, is now called %s", project,
              scenes, cli_plural(scenes), label);
    return true;
}

bool cli_project_checkpoints(cli_call *call) {
    const char *project = cli_find_project(call, "a SCENE");
    if (!project) {
        return false;
    }
    scn_message request = cli_project_request("project_checkpoints", project);
    if (!cli_ask(call, &request)) {
        return false;
    }
    const json_t *checkpoints = cli_list_is_result(call, "checkpoints");
    int width = cli_column_width(checkpoints, "label");
    for (size_t i = 0; i < json_array_size(checkpoints); i++) {
        const json_t *checkpoint = json_array_get(checkpoints, i);
        size_t scenes = (size_t)cli_count(checkpoint, "scenes");
        cli_print(call, "%-*s  %zu scene%s  %s  %s", width, cli_field(checkpoint, "label"), scenes,
                  cli_plural(scenes), cli_field(checkpoint, "author"),
                  cli_time_text(call, cli_count(checkpoint, "time")));
    }
    return true;
}
