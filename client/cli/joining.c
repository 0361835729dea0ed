// init, join and start: how a folder becomes a project's.
#include "client/cli/accounts.h"
#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/project.h"
#include "client/cli/workspace.h"
#include "client/platform/desktop.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/project/discover.h"
#include "client/project/files.h"
#include "client/request/login.h"
#include "client/tracked/own_store.h"
#include "protocol/project_names.h"

#include <uv.h>

#define FOLDER_FILE "folder" // in the settings: the project that `start` watches

// A folder on its way to being a project's. Free it either way.
typedef struct newcomer {
    char *root;
    bool has_config;
    scn_project_config config;
} newcomer;

static void free_newcomer(newcomer *n) {
    scn_project_config_free(&n->config);
    free(n->root);
}

// With no folder named, it is the project that this one lies in, or else this one.
static bool find_folder(cli_call *call, const char *folder, newcomer *n) {
    char *above = scn_project_find_root(folder ? folder : ".");
    n->root = above && !folder ? scn_strdup(above)
                               : scn_filepath_resolve(folder ? folder : ".", &call->error);
    n->has_config = above != NULL;
    bool ok =
        n->root && (!above || strcmp(above, n->root) == 0 ||
                    scn_fail(&call->error, SCN_BAD_INPUT,
                             "%s lies in the project at %s; use that folder, or one outside it",
                             folder, above));
    free(above);
    return ok && (!n->has_config || scn_project_config_load(&n->config, n->root, &call->error));
}

static bool name_project(cli_call *call, newcomer *n, const char *name) {
    if (n->has_config) {
        return !name || scn_str_is(n->config.project, name) ||
               scn_fail(&call->error, SCN_EXISTS,
                        "this folder is the project %s, as its " SCN_PROJECT_FILE
                        " says; use another "
                        "folder for %s",
                        n->config.project.ptr, name);
    }
    n->config.project = scn_str_copy(&n->config.arena, scn_str_of(name));
    return scn_check_project_name(n->config.project, &call->error);
}

static void name_server(cli_call *call, newcomer *n) {
    if (!n->has_config) {
        n->config.server = call->session.invite;
        n->config.server.token[0] = '\0';
    }
}

// init

// One that is there and empty may be ours, from an `init` that was cut short.
static bool make_project(cli_call *call, const newcomer *n) {
    const char *name = n->config.project.ptr;
    scn_message request = cli_project_request("project_create", name);
    json_object_set_new(request.header, "settings", scn_project_config_settings(&n->config));
    if (cli_ask(call, &request)) {
        return true;
    }
    json_t *scenes = call->error.status == SCN_EXISTS ? cli_list_project(call, name) : NULL;
    bool ok = scenes && (n->has_config || json_array_size(scenes) == 0 ||
                         scn_fail(&call->error, SCN_EXISTS,
                                  "the server has a project called %s already; choose another name "
                                  "with --name, or get that one with `scenesync join INVITE`",
                                  name));
    json_decref(scenes);
    if (!ok) {
        return false;
    }
    request = cli_project_request("project_set", name);
    json_object_set_new(request.header, "settings", scn_project_config_settings(&n->config));
    return cli_ask(call, &request);
}

// A scene that a file here tracks by itself is renamed into the project, and so keeps its history.
static void take_in(cli_call *call, const newcomer *n, const json_t *listed, const char *file) {
    char *path = scn_project_path_of(n->root, file);
    scn_tracked *tracked = path && scn_project_config_covers(&n->config, scn_str_of(path))
                               ? scn_tracked_open_alone(file, NULL, NULL)
                               : NULL;
    const char *uid =
        tracked ? scn_replica_get_status(scn_working_replica(scn_tracked_working(tracked))).uid
                : NULL;
    if (uid && !json_object_get(listed, uid)) {
        scn_message request = cli_request("rename", &(cli_scene){.key = uid});
        scn_set_str(request.header, "name",
                    scn_str_format(&call->arena, "%s/%s", n->config.project.ptr, path));
        if (!cli_ask(call, &request)) {
            scn_error_context(&call->error, "%s stays outside the project", path);
            cli_report_error(call, &call->error);
        }
    }
    scn_tracked_close(tracked);
    free(path);
}

static bool take_in_tracked(cli_call *call, const newcomer *n) {
    scn_strs files = {0};
    json_t *scenes = cli_list_project(call, n->config.project.ptr);
    json_t *listed = json_object();
    for (size_t i = 0; i < json_array_size(scenes); i++) {
        json_object_set_new(listed, cli_field(json_array_get(scenes, i), "scene"), json_true());
    }
    bool ok = scenes && scn_own_store_list_files(n->root, &call->arena, &files, &call->error);
    for (size_t i = 0; ok && i < files.count; i++) {
        take_in(call, n, listed, files.items[i].ptr);
    }
    free(files.items);
    json_decref(listed);
    json_decref(scenes);
    return ok;
}

// A file that is there is rewritten only for the sake of new patterns, since that loses its
// comments.
static bool describe_folder(cli_call *call, newcomer *n, bool *changed) {
    size_t patterns = n->config.scenes.count;
    bool ok = scn_project_discover(n->root, &n->config, &call->error);
    *changed = n->config.scenes.count > patterns;
    return ok;
}

bool cli_init(cli_call *call) {
    newcomer n = {0};
    bool changed = false;
    bool ok = find_folder(call, cli_argument(call, 0), &n);
    const char *name = cli_has(call, "name") || n.has_config || !ok ? cli_value(call, "name")
                                                                    : scn_filepath_name(n.root);
    call->subject = n.root;
    ok = ok && name_project(call, &n, name) && describe_folder(call, &n, &changed) &&
         cli_connect(call);
    name_server(call, &n);
    ok = ok && make_project(call, &n) &&
         (n.has_config || scn_project_folder_retire(n.root, n.config.project, &call->error)) &&
         (!changed || scn_project_config_save(&n.config, n.root, &call->error)) &&
         take_in_tracked(call, &n) && cli_begin_workspace(call, n.root, SCN_WORKSPACE_INIT);
    if (ok) {
        cli_notice("Commit " SCN_PROJECT_FILE
                   ". `scenesync invite NAME --project %s` lets a colleague "
                   "in, and `scenesync watch` keeps you in step.",
                   cli_quoted(call, n.config.project.ptr));
    }
    call->subject = NULL;
    free_newcomer(&n);
    return ok;
}

// join

// The only one that the invite covers. Otherwise the error lists them.
static const char *find_only_project(cli_call *call, size_t *count) {
    scn_message request = cli_request("projects", NULL);
    if (!cli_ask(call, &request)) {
        return NULL;
    }
    const json_t *projects = json_object_get(call->reply.header, "projects");
    scn_buf names = {0};
    *count = json_array_size(projects);
    for (size_t i = 0; i < *count; i++) {
        scn_buf_format(&names, "%s%s", i > 0 ? ", " : "",
                       cli_field(json_array_get(projects, i), "project"));
    }
    const char *list = scn_buf_move(&names, &call->arena).ptr;
    if (*count == 0) {
        scn_fail(&call->error, SCN_NOT_FOUND,
                 "this invite covers no project; `scenesync init` makes one, and `scenesync login` "
                 "is for scenes outside any");
    } else if (*count > 1) {
        scn_fail(&call->error, SCN_BAD_INPUT,
                 "this invite covers several projects (%s); choose one with --project", list);
    }
    return *count == 1 ? list : NULL;
}

static bool write_config(cli_call *call, newcomer *n) {
    name_server(call, n);
    if (!scn_project_config_take_settings(
            &n->config, json_object_get(call->reply.header, "settings"), &call->error)) {
        return false;
    }
    // A project that was made on the web page has no patterns.
    const json_t *scenes =
        n->config.scenes.count == 0 ? json_object_get(call->reply.header, "scenes") : NULL;
    for (size_t i = 0; i < json_array_size(scenes); i++) {
        scn_project_cover(&n->config, scn_get_str(json_array_get(scenes, i), "path"));
    }
    if (n->config.scenes.count == 0) {
        SCN_PUSH(n->config.scenes, SCN_STR("*.hazel"));
    }
    return scn_folder_make(n->root, &call->error) &&
           scn_project_config_save(&n->config, n->root, &call->error);
}

// The call is connected, with the invite.
static bool join(cli_call *call, newcomer *n, const char *project) {
    const scn_invite *invite = &call->session.invite;
    if (n->has_config && !scn_invite_same_server(invite, &n->config.server)) {
        scn_buf address = {0};
        scn_invite_write_address(&n->config.server, &address);
        scn_fail(&call->error, SCN_BAD_INPUT,
                 "this invite is not for %s, which " SCN_PROJECT_FILE
                 " names; ask for one that is, "
                 "or correct that file",
                 address.ptr);
        scn_buf_free(&address);
        return false;
    }
    size_t count;
    if ((!project && !n->has_config && !(project = find_only_project(call, &count))) ||
        !name_project(call, n, project)) {
        return false;
    }
    scn_message request = cli_project_request("project", n->config.project.ptr);
    return cli_ask(call, &request) && (n->has_config || write_config(call, n)) &&
           scn_login_save_for(invite, n->config.project, &call->error) &&
           cli_begin_workspace(call, n->root, SCN_WORKSPACE_JOIN);
}

bool cli_join(cli_call *call) {
    newcomer n = {0};
    scn_invite invite;
    bool ok = cli_read_invite(call, cli_argument(call, 0), &invite) &&
              find_folder(call, cli_argument(call, 1), &n) && cli_connect_to(call, &invite) &&
              join(call, &n, cli_value(call, "project"));
    if (ok) {
        cli_notice("Run `scenesync watch` in %s while you work.", n.root);
    }
    free_newcomer(&n);
    return ok;
}

// start

// NULL at the end of input. Windows puts quotes round a path that is dropped on the window.
static const char *ask(cli_call *call, const char *question) {
    cli_notice("%s", question);
    scn_buf line = {0};
    bool answered = scn_desktop_read_line(&line);
    scn_str text = scn_buf_move(&line, &call->arena);
    while (text.len > 0 && strchr(" \t\"", text.ptr[text.len - 1])) {
        text.len--;
    }
    size_t start = strspn(text.ptr, " \t\"");
    if (!answered) {
        scn_fail(&call->error, SCN_BAD_INPUT, "no answer was given");
    }
    return answered
               ? scn_str_copy(&call->arena,
                              scn_str_slice(text, start < text.len ? start : text.len, text.len))
                     .ptr
               : NULL;
}

static bool ask_for_invite(cli_call *call) {
    for (const char *answer;
         (answer = ask(call, "Paste the invite that you were sent, and press Enter:"));) {
        scn_invite invite;
        scn_session_close(&call->session);
        if (scn_invite_parse(scn_str_of(answer), &invite, &call->error) &&
            cli_connect_to(call, &invite)) {
            return true;
        }
        cli_notice("That did not work: %s", call->error.message);
    }
    return false;
}

static const char *ask_for_folder(cli_call *call) {
    const char *answer;
    do {
        answer = ask(call, "Which folder is the game's? Drag it onto this window or type its path, "
                           "and press Enter. A new folder will do:");
    } while (answer && !answer[0]);
    return answer;
}

// `*folder` is asked for if it is NULL.
static bool ask_and_join(cli_call *call, const char **folder) {
    newcomer n = {0};
    const char *project = NULL;
    size_t count = 0;
    bool ok = ask_for_invite(call) && (*folder || (*folder = ask_for_folder(call))) &&
              find_folder(call, *folder, &n);
    if (ok && !n.has_config && !(project = find_only_project(call, &count)) && count > 1) {
        call->error.message[strcspn(call->error.message, ";")] = '\0';
        project = ask(call, scn_str_format(&call->arena,
                                           "Type the name of yours, as %s:", call->error.message)
                                .ptr);
    }
    ok = ok && (project || n.has_config) && join(call, &n, project);
    *folder = ok ? scn_str_copy(&call->arena, scn_str_of(n.root)).ptr : *folder;
    free_newcomer(&n);
    return ok;
}

// The project that the program was started in, or else the one that it watched last; or NULL.
static const char *recall_folder(cli_call *call, const char *record) {
    scn_buf saved = {0};
    char *root = scn_project_find_root(".");
    if (!root && scn_file_read(record, 1 << 16, &saved, NULL) && saved.len > 0) {
        root = scn_project_find_root(saved.ptr);
    }
    const char *folder = root ? scn_str_copy(&call->arena, scn_str_of(root)).ptr : NULL;
    scn_buf_free(&saved);
    free(root);
    return folder;
}

static bool watch_or_ask(cli_call *call, const char *record) {
    const char *folder = recall_folder(call, record);
    scn_invite invite;
    call->subject = folder;
    bool must_ask = !folder || !cli_find_server(call, &invite);
    for (;; must_ask = true) {
        if ((must_ask && !ask_and_join(call, &folder)) ||
            !scn_file_write(record, scn_str_of(folder), &call->error)) {
            return false;
        }
        cli_notice("Watching %s. Leave this window open while you work.", folder);
        call->subject = NULL;
        int status = uv_chdir(folder);
        if (status != 0) {
            return scn_fail(&call->error, SCN_IO, "cannot enter %s: %s", folder,
                            uv_strerror(status));
        }
        if (cli_watch(call)) {
            return true;
        }
        if (call->error.status != SCN_DENIED) {
            return false;
        }
        cli_notice("%s", call->error.message);
    }
}

bool cli_start(cli_call *call) {
    char *settings = scn_config_folder(&call->error);
    char *resolved = settings ? scn_filepath_resolve(settings, &call->error) : NULL;
    char *record = resolved ? scn_filepath_join(resolved, FOLDER_FILE) : NULL;
    bool ok = record && scn_folder_make(resolved, &call->error) && watch_or_ask(call, record);
    free(record);
    free(resolved);
    free(settings);
    if (!ok && scn_desktop_started_by_click()) {
        cli_report_error(call, &call->error);
        ask(call, "Press Enter to close this window.");
        return true;
    }
    return ok;
}
