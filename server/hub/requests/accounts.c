// Signing in, and who may. These run one at a time in the lobby, so that no sign-in can slip past a
// revocation.
#include "server/hub/requests/handlers.h"

#include "server/hub/quota.h"
#include "server/store/names.h"
#include "server/store/tokens.h"

#include <sodium.h>

#define MAX_SCENES_OF_TOKEN 1000

typedef struct account {
    scn_arena arena;
    scn_grant grant;
    char token[SCN_TOKEN_SIZE];
} account;

static void release_account(scn_request *request) {
    account *state = request->state;
    scn_arena_free(&state->arena);
    sodium_memzero(state->token, sizeof state->token);
}

static bool is_live(const scn_grant *grant, int64_t now) {
    return !grant->revoked && (grant->expires == 0 || grant->expires > now);
}

static json_t *scenes_of(const scn_grant *grant) {
    if (grant->scenes.len == 0) {
        return NULL;
    }
    // A list that cannot be read allows nothing.
    json_t *scenes = json_loadb(grant->scenes.ptr, grant->scenes.len, 0, NULL);
    return scenes ? scenes : json_array();
}

static bool find_grant(scn_request *request, scn_db *db) {
    account *state = request->state;
    scn_grant *grant = &state->grant;
    if (!scn_tokens_find(db, scn_get_str(request->header, "token"), grant)) {
        return scn_fail(request->error, SCN_DENIED,
                        "this server does not know that token; check the invite, or ask an admin "
                        "for a new one");
    }
    grant->user = scn_str_copy(&state->arena, grant->user);
    grant->scenes = scn_str_copy(&state->arena, grant->scenes);
    return is_live(grant, request->now) ||
           scn_fail(request->error, SCN_DENIED, "the invite %s; ask an admin for a new one",
                    grant->revoked ? "was revoked" : "has expired");
}

static void sign_in(scn_request *request) {
    const scn_grant *grant = &((account *)request->state)->grant;
    scn_peer *peer = request->peer;
    peer->user = scn_str_dup(grant->user);
    peer->role = grant->role;
    peer->scenes = scenes_of(grant);
    peer->expires = grant->expires;
    peer->zstd = scn_str_is(scn_get_str(request->header, "compress"), "zstd");
    peer->features = scn_features_read(request->header);
    peer->allowance = scn_quota_allowance(request->hub, scn_get_str(request->header, "token"));
    peer->signing_in = false;
    if (peer->state == SCN_PEER_NEW) {
        peer->state = SCN_PEER_SIGNED_IN;
    }
    json_t *reply = scn_request_reply(request);
    scn_set_int(reply, "protocol", SCN_PROTOCOL_VERSION);
    scn_set_text(reply, "user", peer->user);
    scn_set_text(reply, "role", scn_role_name(peer->role));
    scn_set_int(reply, "connection", peer->connection);
    scn_set_text(reply, "server", SCN_VERSION_TEXT);
    scn_features_offer(reply);
    scn_request_end(request);
}

void scn_handle_hello(scn_request *request) {
    int64_t protocol = scn_get_int(request->header, "protocol", 0);
    if (protocol != SCN_PROTOCOL_VERSION) {
        scn_fail(request->error, SCN_VERSION,
                 "this server (" SCN_VERSION_TEXT ") speaks protocol %d, not %lld; upgrade "
                 "whichever side is older",
                 SCN_PROTOCOL_VERSION, (long long)protocol);
        scn_request_end(request);
        return;
    }
    scn_request_state(request, sizeof(account), release_account);
    scn_request_work(request, SCN_JOB_QUICK, find_grant, sign_in);
}

// A scene that exists is held by its uid, which survives renaming; any other by its name.
static bool add_scene(scn_request *request, scn_str name, json_t *list) {
    const scn_room *room = scn_room_find(request->hub, name);
    bool exists = room && room->published;
    json_array_append_new(list, scn_json_string(exists ? scn_str_of(room->uid) : name));
    return exists || scn_check_scene_name(name, request->error);
}

static bool add_project(scn_request *request, scn_str name, json_t *list) {
    json_array_append_new(list, json_pack("{so}", "project", scn_json_string(name)));
    return scn_check_project_name(name, request->error);
}

static bool add_all(scn_request *request, const char *key,
                    bool (*add)(scn_request *request, scn_str name, json_t *list), json_t *list) {
    scn_strs names = {0};
    bool valid = !scn_has(request->header, key) ||
                 scn_need_strs(request->header, key, &names, request->error);
    if (valid && names.count > MAX_SCENES_OF_TOKEN) {
        valid = scn_fail(request->error, SCN_LIMIT, "an invite can name at most %d %s",
                         MAX_SCENES_OF_TOKEN, key);
    }
    for (size_t i = 0; valid && i < names.count; i++) {
        valid = add(request, names.items[i], list);
    }
    free(names.items);
    return valid;
}

static bool read_scenes(scn_request *request, account *state) {
    json_t *list = json_array();
    bool valid = add_all(request, "scenes", add_scene, list) &&
                 add_all(request, "projects", add_project, list);
    if (valid && json_array_size(list) > 0) {
        scn_buf text = {0};
        scn_buf_add_json(&text, list);
        state->grant.scenes = scn_buf_move(&text, &state->arena);
        valid = state->grant.role != SCN_ROLE_ADMIN ||
                scn_fail(request->error, SCN_BAD_INPUT,
                         "an admin cannot be limited to some scenes; use the role editor");
    }
    json_decref(list);
    return valid;
}

static bool read_invite(scn_request *request, account *state) {
    scn_grant *grant = &state->grant;
    grant->created = request->now;
    grant->role = SCN_ROLE_EDITOR;
    if (scn_has(request->header, "role") &&
        !scn_role_named(scn_get_str(request->header, "role"), &grant->role)) {
        return scn_fail(request->error, SCN_BAD_INPUT, "the role must be viewer, editor or admin");
    }
    return scn_need_str(request->header, "user", &grant->user, request->error) &&
           scn_check_user_name(grant->user, request->error) &&
           scn_read_expiry(request, 0, &grant->expires) && read_scenes(request, state);
}

static bool write_token(scn_request *request, scn_commit *commit) {
    const account *state = request->state;
    scn_tokens_add(commit->db, state->token, &state->grant);
    return true;
}

static void emit_event(scn_request *request, const char *event) {
    scn_hub_emit(request->hub, (scn_hub_event){.name = event,
                                               .user = request->peer->user,
                                               .detail = scn_get_text(request->header, "user")});
}

static void invited(scn_request *request) {
    const account *state = request->state;
    const scn_hub_options *options = &request->hub->options;
    scn_set_text(scn_request_reply(request), "token", state->token);
    if (options->write_invite && request->peer->connected) {
        scn_buf url = {0};
        options->write_invite(options->context, request->peer->context, state->token, &url);
        scn_set_str(request->reply, "invite", scn_buf_str(&url));
        scn_buf_free(&url);
    }
    emit_event(request, "invited");
    scn_request_end(request);
}

void scn_handle_invite(scn_request *request) {
    account *state = scn_request_state(request, sizeof *state, release_account);
    if (!read_invite(request, state)) {
        scn_request_end(request);
        return;
    }
    scn_token_new(state->token);
    scn_request_write(request, write_token, invited);
}

static bool check_revocation(scn_request *request, scn_db *db) {
    scn_str user;
    if (!scn_need_str(request->header, "user", &user, request->error)) {
        return false;
    }
    bool known = false;
    bool is_admin = false;
    bool other_admin = false;
    scn_rows *rows = scn_tokens_list(db);
    for (scn_grant grant; scn_tokens_next(db, rows, &grant);) {
        bool theirs = scn_str_equal(grant.user, user);
        bool admin = grant.role == SCN_ROLE_ADMIN && is_live(&grant, request->now);
        known = known || theirs;
        is_admin = is_admin || (theirs && admin);
        other_admin = other_admin || (!theirs && admin && grant.expires == 0);
    }
    if (!known) {
        return scn_fail(request->error, SCN_NOT_FOUND,
                        "no user is called %.*s; `scenesync users` lists them", SCN_FMT(user));
    }
    return !is_admin || other_admin ||
           scn_fail(request->error, SCN_BAD_INPUT,
                    "%.*s is the last admin; first invite another whose invite does not expire",
                    SCN_FMT(user));
}

static bool write_revocation(scn_request *request, scn_commit *commit) {
    scn_str user = scn_get_str(request->header, "user");
    scn_tokens_revoke(commit->db, user);
    scn_locks_remove_user(commit->db, user);
    return true;
}

static void cut_off(scn_request *request) {
    scn_hub *hub = request->hub;
    scn_str user = scn_get_str(request->header, "user");
    scn_peer *requester = request->peer;
    emit_event(request, "revoked");
    for (size_t i = 0; i < hub->peers.count; i++) {
        scn_peer *peer = hub->peers.items[i];
        if (peer->user && scn_str_is(user, peer->user)) {
            peer->revoked = true;
            if (peer != requester) {
                scn_peer_cut(peer, SCN_DENIED,
                             "the invite was revoked; ask an admin for a new one");
            }
        }
    }
    scn_release_locks_of(hub, user);
    // Admins who revoke themselves still get their answer.
    bool leaving = requester->revoked && scn_peer_listens(requester);
    scn_request_end(request);
    if (leaving) {
        requester->state = SCN_PEER_CLOSING;
    }
}

static void store_revocation(scn_request *request) {
    scn_request_write(request, write_revocation, cut_off);
}

void scn_handle_revoke(scn_request *request) {
    scn_request_work(request, SCN_JOB_QUICK, check_revocation, store_revocation);
}

static void describe_reach(json_t *user, const scn_grant *grant) {
    json_t *list = scenes_of(grant);
    json_t *scenes = list ? json_array() : json_null();
    json_t *projects = list ? json_array() : json_null();
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        json_t *project = json_object_get(item, "project");
        json_array_append(project ? projects : scenes, project ? project : item);
    }
    json_object_set_new(user, "scenes", scenes);
    json_object_set_new(user, "projects", projects);
    json_decref(list);
}

static bool list_users(scn_request *request, scn_db *db) {
    json_t *users = json_array();
    scn_rows *rows = scn_tokens_list(db);
    for (scn_grant grant; scn_tokens_next(db, rows, &grant);) {
        json_t *user = json_object();
        scn_set_str(user, "user", grant.user);
        scn_set_text(user, "role", scn_role_name(grant.role));
        describe_reach(user, &grant);
        scn_set_int(user, "created", grant.created);
        json_object_set_new(user, "expires",
                            grant.expires ? json_integer(grant.expires) : json_null());
        scn_set_bool(user, "revoked", grant.revoked);
        json_array_append_new(users, user);
    }
    json_object_set_new(scn_request_reply(request), "users", users);
    return true;
}

static void name_scenes(scn_request *request) {
    const json_t *users = json_object_get(request->reply, "users");
    for (size_t i = 0; i < json_array_size(users); i++) {
        json_t *scenes = json_object_get(json_array_get(users, i), "scenes");
        for (size_t j = 0; j < json_array_size(scenes); j++) {
            scn_room *room = scn_room_find(request->hub, scn_json_str(json_array_get(scenes, j)));
            if (room) {
                json_array_set_new(scenes, j, scn_json_string(scn_str_of(room->name)));
            }
        }
    }
    scn_request_end(request);
}

void scn_handle_users(scn_request *request) {
    scn_request_work(request, SCN_JOB_QUICK, list_users, name_scenes);
}
