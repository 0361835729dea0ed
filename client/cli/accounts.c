// login, logout, whoami, invite, revoke, users and backup.
#include "client/cli/accounts.h"

#include "client/cli/arguments.h"
#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/server.h"
#include "client/cli/times.h"
#include "client/platform/file.h"
#include "client/platform/system.h"
#include "client/project/config.h"
#include "client/request/login.h"
#include "protocol/project_names.h"
#include "protocol/requests.h"

static void show_account(cli_call *call) {
    const json_t *hello = scn_remote_hello(call->session.remote);
    scn_buf address = {0};
    scn_invite_write_address(&call->session.invite, &address);
    cli_print(call, "Signed in to %s as %s (%s)", address.ptr, cli_field(hello, "user"),
              cli_field(hello, "role"));
    cli_set_result(call, json_pack("{ss ss ss ss}", "address", address.ptr, "user",
                                   cli_field(hello, "user"), "role", cli_field(hello, "role"),
                                   "server", cli_field(hello, "server")));
    scn_buf_free(&address);
}

static void warn_of_variable(void) {
    char *url = scn_environment("SCENESYNC_URL");
    if (url) {
        cli_notice("SCENESYNC_URL is set, and commands will use it until you unset it.");
    }
    free(url);
}

bool cli_read_invite(cli_call *call, const char *source, scn_invite *invite) {
    if (strcmp(source, "-") != 0 && !scn_file_exists(source)) {
        return scn_invite_parse(scn_str_of(source), invite, &call->error);
    }
    scn_buf text = {0};
    bool ok = cli_read_input(call, source, &text) &&
              scn_invite_parse(scn_buf_str(&text), invite, &call->error);
    scn_buf_free(&text);
    return ok;
}

// It becomes the login of each project that it covers. A server that is too old has none.
static bool save_login(cli_call *call, const scn_invite *invite) {
    scn_message request = cli_request("projects", NULL);
    if (!cli_ask(call, &request) && call->error.status != SCN_BAD_INPUT) {
        return false;
    }
    const json_t *projects = json_object_get(call->reply.header, "projects");
    scn_strs names = {0};
    for (size_t i = 0; i < json_array_size(projects); i++) {
        scn_str name = scn_get_str(json_array_get(projects, i), "project");
        if (scn_check_project_name(name, NULL)) {
            SCN_PUSH(names, name);
        }
    }
    bool ok = scn_login_save(invite, &names, &call->error);
    free(names.items);
    return ok;
}

bool cli_login(cli_call *call) {
    scn_invite invite;
    if (!cli_read_invite(call, cli_argument(call, 0), &invite) || !cli_connect_to(call, &invite) ||
        !save_login(call, &invite)) {
        return false;
    }
    show_account(call);
    warn_of_variable();
    return true;
}

bool cli_logout(cli_call *call) {
    char *root = scn_project_find_root(".");
    scn_project_config config = {0};
    bool ok = (!root || scn_project_config_load(&config, root, &call->error)) &&
              scn_login_forget(root ? &config.server : NULL, &call->error);
    scn_project_config_free(&config);
    free(root);
    if (!ok) {
        return false;
    }
    cli_print(call, "The saved invite is forgotten. Tracked files keep their unsent work.");
    warn_of_variable();
    return true;
}

bool cli_whoami(cli_call *call) {
    if (!cli_connect(call)) {
        return false;
    }
    show_account(call);
    return true;
}

// An invite may name what is yet to be made, but more often that is a slip. `probe` is a cheap
// request that fails when there is no such thing.
static void add_reach(cli_call *call, json_t *invite, const char *flag, const char *probe) {
    json_t *names = json_array();
    for (size_t i = 0; i < call->flags.count; i++) {
        const char *name = call->flags.items[i].value;
        if (strcmp(call->flags.items[i].flag->name, flag) != 0) {
            continue;
        }
        json_array_append_new(names, scn_json_string(scn_str_of(name)));
        scn_message request = scn_message_new(probe);
        scn_set_text(request.header, flag, name);
        if (!cli_ask(call, &request) && call->error.status == SCN_NOT_FOUND) {
            cli_notice("No %s is called %s yet; the invite covers it once it is published.", flag,
                       name);
        }
    }
    if (json_array_size(names) > 0) {
        json_object_set(invite, scn_str_format(&call->arena, "%ss", flag).ptr, names);
    }
    json_decref(names);
}

bool cli_invite(cli_call *call) {
    const char *user = cli_argument(call, 0);
    const char *role_name = cli_value(call, "role");
    scn_role role = SCN_ROLE_EDITOR;
    uint64_t lifetime_ms = 0;
    if (role_name && !scn_role_named(scn_str_of(role_name), &role)) {
        return cli_usage_error(call, "--role is viewer, editor or admin, not `%s`", role_name);
    }
    if (!cli_duration(call, "expires", &lifetime_ms) || !cli_connect(call)) {
        return false;
    }

    scn_message request = cli_request("invite", NULL);
    scn_set_text(request.header, "user", user);
    scn_set_text(request.header, "role", scn_role_name(role));
    if (lifetime_ms > 0) {
        scn_set_int(request.header, "seconds", (int64_t)(lifetime_ms + 999) / 1000);
    }
    add_reach(call, request.header, "scene", "checkpoints");
    add_reach(call, request.header, "project", "project_checkpoints");
    if (!cli_ask(call, &request)) {
        return false;
    }

    const char *invite = cli_field(call->reply.header, "invite");
    cli_print(call, "%s", invite);
    cli_set_result(call, json_pack("{so ss ss}", "user", scn_json_string(scn_str_of(user)), "role",
                                   scn_role_name(role), "invite", invite));
    cli_notice("Send that to %s privately, for `scenesync %s`. It is shown only once.", user,
               cli_has(call, "project") ? "join" : "login");
    return true;
}

bool cli_revoke(cli_call *call) {
    scn_message request = cli_request("revoke", NULL);
    scn_set_text(request.header, "user", cli_argument(call, 0));
    if (!cli_ask(call, &request)) {
        return false;
    }
    scn_set_text(cli_reply_is_result(call), "user", cli_argument(call, 0));
    cli_print(call, "Revoked every invite of %s", cli_argument(call, 0));
    return true;
}

static const char *describe_validity(cli_call *call, const json_t *user) {
    int64_t expires = scn_get_int(user, "expires", 0);
    if (scn_get_bool(user, "revoked", false) || scn_get_int(user, "revoked", 0) > 0) {
        return "  (revoked)";
    }
    if (expires == 0) {
        return "";
    }
    return scn_str_format(&call->arena, "  (%s %s)",
                          expires < scn_clock_ms() ? "expired" : "expires",
                          cli_time_text(call, expires))
        .ptr;
}

bool cli_users(cli_call *call) {
    scn_message request = cli_request("users", NULL);
    if (!cli_ask(call, &request)) {
        return false;
    }
    const json_t *users = cli_list_is_result(call, "users");
    int width = cli_column_width(users, "user");
    for (size_t i = 0; i < json_array_size(users); i++) {
        const json_t *user = json_array_get(users, i);
        const char *scenes = cli_joined(call, user, "scenes");
        const char *projects = cli_joined(call, user, "projects");
        if (projects[0]) {
            scenes = scn_str_format(&call->arena, "all of %s%s%s", projects, scenes[0] ? "; " : "",
                                    scenes)
                         .ptr;
        }
        cli_print(call, "%-*s  %-6s  %s%s", width, cli_field(user, "user"), cli_field(user, "role"),
                  scenes[0] ? scenes : "all scenes", describe_validity(call, user));
    }
    return true;
}

bool cli_backup(cli_call *call) {
    const char *file = cli_argument(call, 0);
    scn_message request = cli_request("backup", NULL);
    if (!cli_ask(call, &request) ||
        !scn_file_write_private(file, scn_buf_str(&call->reply.body), &call->error)) {
        return false;
    }
    cli_set_result(call, json_pack("{so sI}", "file", scn_json_string(scn_str_of(file)), "bytes",
                                   (json_int_t)call->reply.body.len));
    cli_notice("Wrote %s (%zu bytes). Unpack it with `scenesyncd --data DIR --restore %s`.", file,
               call->reply.body.len, cli_quoted(call, file));
    return true;
}
