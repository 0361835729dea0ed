#include "tests/working_simulation/office.h"

#include "protocol/features.h"
#include "protocol/json.h"
#include "tests/simulation/chance.h"

#include <stdio.h>

void tell(const office *o, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (o->verbose) {
        vprintf(format, arguments);
        putchar('\n');
    }
    va_end(arguments);
}

void link_post(server_link *way, json_t *header, scn_str body) {
    scn_message message = {.header = header};
    scn_buf_add(&message.body, body);
    SCN_PUSH(way->up, message);
}

void link_open(office *o, server_link *way, const char *token) {
    way->peer = scn_hub_connect(o->hub, way, o->now);
    json_t *hello =
        json_pack("{ss si si ss}", "type", "hello", "id", 1, "protocol", 1, "token", token);
    scn_features_offer(hello);
    link_post(way, hello, (scn_str){0});
}

void link_cut(office *o, server_link *way) {
    if (way->peer) {
        scn_hub_disconnect(o->hub, way->peer);
    }
    for (size_t i = way->carried; i < way->up.count; i++) {
        scn_message_free(&way->up.items[i]);
    }
    free(way->up.items);
    *way = (server_link){0};
}

bool link_carry_down(office *o, server_link *way, scn_message *message) {
    scn_str bytes;
    scn_hub_run_jobs(o->hub, o->now);
    if (!way->peer || !scn_peer_next_message(way->peer, &bytes)) {
        return false;
    }
    if (!scn_message_parse(bytes, message, NULL)) {
        broken("the server sent nonsense");
    }
    return true;
}

static void tell_revision(const office *o, const scn_message *event) {
    const json_t *conflicts = json_object_get(event->header, "conflicts");
    tell(o, "revision %lld by %s, with %zu conflicts\n%.*s",
         (long long)scn_get_int(event->header, "revision", 0),
         scn_get_text(event->header, "author"), json_array_size(conflicts),
         SCN_FMT(scn_buf_str(&event->body)));
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        const json_t *conflict = json_array_get(conflicts, i);
        tell(o, "  %s: %s", scn_get_text(conflict, "kind"), scn_get_text(conflict, "diff"));
    }
}

bool link_carry_up(office *o, server_link *way) {
    if (way->carried == way->up.count) {
        return false;
    }
    scn_buf bytes = {0};
    scn_message_write(&way->up.items[way->carried], &bytes);
    scn_message_free(&way->up.items[way->carried++]);
    scn_hub_tick(o->hub, o->now);
    scn_hub_receive(o->hub, way->peer, scn_buf_str(&bytes), o->now);
    scn_buf_free(&bytes);
    for (scn_message heard; link_carry_down(o, &o->admin, &heard); scn_message_free(&heard)) {
        if (scn_message_is(&heard, "revision")) {
            tell_revision(o, &heard);
            oracle_hear(&o->oracle, &heard);
        }
    }
    return true;
}

static void ask(office *o, json_t *request, scn_str body) {
    scn_set_int(request, "id", 2);
    link_post(&o->admin, request, body);
    while (link_carry_up(o, &o->admin)) {
    }
}

void office_ask(office *o, json_t *request) {
    scn_set_text(request, "scene", SCENE);
    ask(o, request, (scn_str){0});
}

void office_open(office *o, const char *const *names, size_t count,
                 char (*tokens)[SCN_TOKEN_SIZE]) {
    static const scn_hub_options options = {.store = {.path = "/server/store.db"}};
    char token[SCN_TOKEN_SIZE];
    scn_error error;
    disk_attach(&o->disk, "server");
    bool made = scn_store_add_admin(&options.store, "admin", o->now, token, &error);
    for (size_t i = 0; made && i < count; i++) {
        made = scn_store_add_admin(&options.store, names[i], o->now, tokens[i], &error);
    }
    o->hub = made ? scn_hub_open(&options, &error) : NULL;
    if (!o->hub) {
        broken("the server does not start: %s", error.message);
    }
    link_open(o, &o->admin, token);
    scn_buf text = {0};
    level_write(o->oracle.server, KEPT, &text);
    ask(o,
        json_pack("{ss ss ss ss}", "type", "publish", "name", SCENE, "batch", "00:1", "file",
                  SCENE_FILE),
        scn_buf_str(&text));
    scn_buf_free(&text);
    office_ask(o, json_pack("{ss sb}", "type", "open", "live", true));
}

void office_close(office *o) {
    link_cut(o, &o->admin);
    scn_hub_close(o->hub);
    disk_detach(&o->disk);
    free(o->oracle.edits.items);
}
