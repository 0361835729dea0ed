#include "client/workspace/last_server.h"

#include "protocol/json.h"

#define SERVER_FILE "server"

bool scn_last_server_is(const scn_workspace_context *context, const scn_invite *invite,
                        bool *is_known) {
    scn_buf text = {0};
    scn_invite last;
    *is_known = scn_local_get_file(context->folder->store, 0, SERVER_FILE, &text) &&
                scn_invite_parse_server(scn_buf_str(&text), &last, NULL);
    scn_buf_free(&text);
    return *is_known && scn_invite_same_server(&last, invite);
}

bool scn_last_server_accept(const scn_workspace_context *context, const scn_invite *invite,
                            const json_t *scenes, scn_error *error) {
    const scn_roster *roster = context->roster;
    bool is_known;
    if (scn_last_server_is(context, invite, &is_known)) {
        return true;
    }
    bool has_members = false;
    for (size_t i = 0; i < scn_roster_count(roster); i++) {
        has_members = has_members || scn_roster_member(roster, i)->key;
    }
    bool shares = !is_known || !has_members;
    for (size_t i = 0; !shares && i < json_array_size(scenes); i++) {
        shares =
            scn_roster_with_uid(roster, scn_get_str(json_array_get(scenes, i), "scene")) != NULL;
    }
    scn_buf text = {0};
    scn_invite_write_server(invite, &text);
    if (shares) {
        scn_local_put_file(context->folder->store, 0, SERVER_FILE, scn_buf_str(&text));
    } else {
        scn_fail(error, SCN_NOT_FOUND,
                 "this folder's scenes came from another server than " SCN_PROJECT_FILE
                 " now names; put that file right, or join this project in a new folder");
    }
    scn_buf_free(&text);
    return shares;
}
