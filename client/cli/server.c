#include "client/cli/server.h"

#include "client/cli/branch.h"
#include "client/cli/output.h"
#include "client/platform/file.h"
#include "client/project/config.h"
#include "client/request/login.h"
#include "client/tracked/edit.h"
#include "common/base/number.h"
#include "protocol/branch_names.h"
#include "protocol/project_names.h"

#include <limits.h>

#define WIDEST_COLUMN 48

bool cli_find_server(cli_call *call, scn_invite *invite) {
    bool is_file = call->subject && scn_file_exists(call->subject);
    scn_str project = scn_str_of(cli_value(call, "project"));
    scn_str path;
    if (!project.ptr && !is_file) {
        scn_split_scene_name(scn_str_of(call->subject), &project, &path);
    }
    project = project.ptr ? scn_split_branch_name(project).project : project;
    char *root = scn_project_find_root(is_file ? call->subject : ".");
    scn_project_config config = {0};
    bool ok = !root || scn_project_config_load(&config, root, &call->error);
    // Another project that is named from this one's folder is looked for on this one's server.
    bool names_another =
        cli_has(call, "project") || (root && project.ptr && scn_login_has(project));
    ok = ok && scn_login_find_for(root ? &config.server : NULL,
                                  root && !names_another ? config.project : project, invite,
                                  &call->error);
    scn_project_config_free(&config);
    free(root);
    return ok;
}

bool cli_connect_to(cli_call *call, const scn_invite *invite) {
    call->session.invite = *invite;
    call->session.timeout_ms = call->timeout_ms < INT_MAX ? (int)call->timeout_ms : INT_MAX;
    if (!scn_session_connect(&call->session, &call->error)) {
        return false;
    }
    scn_remote_watch_traffic(call->session.remote, cli_show_progress, &call->progress);
    return true;
}

bool cli_connect(cli_call *call) {
    scn_invite invite;
    return call->session.remote ||
           (cli_find_server(call, &invite) && cli_connect_to(call, &invite));
}

bool cli_find_scene(cli_call *call, const char *name_or_file, cli_scene *scene) {
    *scene = (cli_scene){.key = name_or_file, .name = name_or_file};
    call->subject = name_or_file;
    scn_tracked_scene tracked;
    if (!scn_tracked_scene_find(name_or_file, &tracked, &call->error)) {
        return false;
    }
    if (tracked.uid) {
        scene->key = scn_str_copy(&call->arena, scn_str_of(tracked.uid)).ptr;
        scene->name = scn_str_copy(&call->arena, scn_str_of(tracked.name)).ptr;
        scene->file = name_or_file;
    }
    scn_tracked_scene_free(&tracked);
    return cli_scene_on_branch(call, scene);
}

scn_message cli_request(const char *type, const cli_scene *scene) {
    scn_message request = scn_message_new(type);
    if (scene) {
        scn_set_text(request.header, "scene", scene->key);
    }
    return request;
}

void cli_set_revision(scn_message *request, const char *revision) {
    uint64_t number;
    if (scn_parse_u64(scn_str_of(revision), &number) && number <= INT64_MAX) {
        scn_set_int(request->header, "at", (int64_t)number);
    } else {
        scn_set_text(request->header, "at", revision);
    }
}

static bool send_request(cli_call *call, scn_message *request, bool makes_revision) {
    scn_message_free(&call->reply);
    if (!cli_connect(call)) {
        scn_message_free(request);
        return false;
    }
    const char *scene = scn_get_text(request->header, "scene");
    scn_file_info info;
    bool names_file = scene && scn_file_stat(scene, &info, NULL) && info.is_file;
    if (makes_revision ? scn_session_commit(&call->session, request, &call->reply, &call->error)
                       : scn_session_call(&call->session, request, &call->reply, &call->error)) {
        return true;
    }
    if (names_file && call->error.status == SCN_NOT_FOUND) {
        scn_fail(&call->error, SCN_NOT_FOUND, "%s (the file of that name here is not tracked)",
                 call->error.message);
    }
    return false;
}

bool cli_ask(cli_call *call, scn_message *request) {
    return send_request(call, request, false);
}

bool cli_commit(cli_call *call, scn_message *request) {
    return send_request(call, request, true);
}

json_t *cli_reply_is_result(cli_call *call) {
    cli_set_result(call, json_copy(call->reply.header));
    json_object_del(call->result, "type");
    json_object_del(call->result, "re");
    json_object_del(call->result, "chunks");
    return call->result;
}

json_t *cli_list_is_result(cli_call *call, const char *key) {
    json_t *list = json_object_get(call->reply.header, key);
    cli_set_result(call, json_is_array(list) ? json_incref(list) : json_array());
    return call->result;
}

const char *cli_field(const json_t *object, const char *key) {
    const char *text = scn_get_text(object, key);
    return text ? text : "";
}

long long cli_count(const json_t *object, const char *key) {
    return scn_get_int(object, key, 0);
}

const char *cli_joined(cli_call *call, const json_t *object, const char *key) {
    const json_t *list = json_object_get(object, key);
    scn_buf text = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        scn_buf_format(&text, "%s%.*s", i > 0 ? ", " : "",
                       SCN_FMT(scn_json_str(json_array_get(list, i))));
    }
    return scn_buf_move(&text, &call->arena).ptr;
}

int cli_column_width(const json_t *rows, const char *key) {
    size_t width = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        size_t length = scn_get_str(json_array_get(rows, i), key).len;
        if (length > width && length <= WIDEST_COLUMN) {
            width = length;
        }
    }
    return (int)width;
}
