// lock, unlock and who.
#include "client/cli/arguments.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/server.h"
#include "client/cli/times.h"

static void print_locks(cli_call *call) {
    const json_t *locks = json_object_get(call->result, "locks");
    for (size_t i = 0; i < json_array_size(locks); i++) {
        const json_t *lock = json_array_get(locks, i);
        cli_print(call, "%s (%s) is locked by %s until %s", cli_field(lock, "name"),
                  cli_field(lock, "entity"), cli_field(lock, "user"),
                  cli_time_text(call, cli_count(lock, "expires")));
    }
}

// Asks about the entities that follow the scene on the command line.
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
    json_object_set_new(request.header, "entities", entities);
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
    print_locks(call);
    return true;
}

bool cli_unlock(cli_call *call) {
    if (!ask_about_entities(call, "unlock", 0)) {
        return false;
    }
    for (size_t i = 1; i < call->arguments.count; i++) {
        cli_print(call, "%s is not locked any more", cli_argument(call, i));
    }
    return true;
}

// The entities in one field of a person, by name where the server gave one.
static const char *named_entities(cli_call *call, const json_t *person, const char *key,
                                  const char *verb) {
    const json_t *names = json_object_get(call->result, "names");
    const json_t *ids = json_object_get(person, key);
    scn_buf text = {0};
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));
        const char *name = id ? cli_field(names, id) : "?";
        scn_buf_format(&text, "%s%s", i == 0 ? verb : ", ", name[0] ? name : id);
    }
    return scn_buf_move(&text, &call->arena).ptr;
}

bool cli_who(cli_call *call) {
    cli_scene scene;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
        return false;
    }
    scn_message request = cli_request("who", &scene);
    if (!cli_ask(call, &request)) {
        return false;
    }
    const json_t *people = json_object_get(cli_reply_is_result(call), "people");
    int width = cli_column_width(people, "user");
    for (size_t i = 0; i < json_array_size(people); i++) {
        const json_t *person = json_array_get(people, i);
        cli_print(call, "%-*s  here since %s%s%s", width, cli_field(person, "user"),
                  cli_time_text(call, cli_count(person, "since")),
                  named_entities(call, person, "selection", "; has selected "),
                  named_entities(call, person, "touched", "; last touched "));
    }
    if (json_array_size(people) == 0) {
        cli_print(call, "Nobody has %s open", scene.name);
    }
    print_locks(call);
    return true;
}
