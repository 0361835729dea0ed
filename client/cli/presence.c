// lock, unlock and who.
#include "client/cli/presence.h"

#include "client/cli/arguments.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/project.h"
#include "client/cli/times.h"

// Asks about the entities that follow the scene on the command line, or with none about all of it.
static bool ask_about_entities(cli_call *call, const char *type, uint64_t lease_ms) {
    cli_scene scene;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
        return false;
    }
    scn_message request = cli_request(type, &scene);
    json_t *entities = json_array();
    for (size_t i = 1; i < call->arguments.count; i++) {
        json_array_append_new(entities, scn_json_string(scn_str_of(cli_argument(call, i))));
    }
    if (json_array_size(entities) > 0) {
        json_object_set(request.header, "entities", entities);
    } else {
        scn_set_bool(request.header, "whole", true);
    }
    json_decref(entities);
    if (lease_ms > 0) {
        scn_set_int(request.header, "seconds", (int64_t)(lease_ms + 999) / 1000);
    }
    if (!cli_ask(call, &request)) {
        return false;
    }
    cli_reply_is_result(call);
    return true;
}

bool cli_lock(cli_call *call) {
    uint64_t lease_ms = 0;
    if (!cli_duration(call, "for", &lease_ms) || !ask_about_entities(call, "lock", lease_ms)) {
        return false;
    }
    cli_print_presence(call, call->result, "");
    return true;
}

bool cli_unlock(cli_call *call) {
    if (!ask_about_entities(call, "unlock", 0)) {
        return false;
    }
    for (size_t i = call->arguments.count > 1; i < call->arguments.count; i++) {
        cli_print(call, "%s is not locked any more", cli_argument(call, i));
    }
    return true;
}

// The entities in one field of a person, by name where the server gave one.
static const char *named_entities(cli_call *call, const json_t *names, const json_t *person,
                                  const char *key, const char *verb) {
    const json_t *ids = json_object_get(person, key);
    scn_buf text = {0};
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));
        const char *name = id ? cli_field(names, id) : "?";
        scn_buf_format(&text, "%s%s", i == 0 ? verb : ", ", name[0] ? name : id);
    }
    return scn_buf_move(&text, &call->arena).ptr;
}

void cli_print_presence(cli_call *call, const json_t *reply, const char *margin) {
    const json_t *people = json_object_get(reply, "people");
    const json_t *names = json_object_get(reply, "names");
    const json_t *locks = json_object_get(reply, "locks");
    int width = cli_column_width(people, "user");
    for (size_t i = 0; i < json_array_size(people); i++) {
        const json_t *person = json_array_get(people, i);
        cli_print(call, "%s%-*s  here since %s%s%s", margin, width, cli_field(person, "user"),
                  cli_time_text(call, cli_count(person, "since")),
                  named_entities(call, names, person, "selection", "; has selected "),
                  named_entities(call, names, person, "touched", "; last touched "));
    }
    for (size_t i = 0; i < json_array_size(locks); i++) {
        const json_t *lock = json_array_get(locks, i);
        const char *id = cli_field(lock, "entity");
        const char *what =
            strcmp(id, "*") == 0
                ? "The whole scene"
                : scn_str_format(&call->arena, "%s (%s)", cli_field(lock, "name"), id).ptr;
        cli_print(call, "%s%s is locked by %s until %s", margin, what, cli_field(lock, "user"),
                  cli_time_text(call, cli_count(lock, "expires")));
    }
}

bool cli_who(cli_call *call) {
    if (!cli_argument(call, 0)) {
        return cli_project_who(call);
    }
    cli_scene scene;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
        return false;
    }
    scn_message request = cli_request("who", &scene);
    if (!cli_ask(call, &request)) {
        return false;
    }
    if (json_array_size(json_object_get(cli_reply_is_result(call), "people")) == 0) {
        cli_print(call, "Nobody has %s open", scene.name);
    }
    cli_print_presence(call, call->result, "");
    return true;
}
