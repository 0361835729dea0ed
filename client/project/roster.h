// A project's list of scenes as one folder knows it: what the server lists, what the user has done
// to the list that the server has yet to hear, and where each file lies. It is to the list what a
// replica is to a scene: a state machine with no sockets, disk or clock, kept in the project's
// store. One thread uses it at a time, and several processes may share the store.
//
// Each scene's place merges by itself. If ada moves Main to Arena while ben, offline, moves it to
// Hub, the first to reach the server stands, and ben's file follows. If ben moves it to a path that
// ada has given to another scene, both are kept, and his goes to "Hub (ben)". A move that a
// restored server has lost is sent again, under its author's name.
#ifndef SCN_PROJECT_ROSTER_H
#define SCN_PROJECT_ROSTER_H

#include "client/store/local.h"
#include "protocol/project_names.h"

#include <jansson.h>

typedef struct scn_roster scn_roster;

// A scene's place in the list, and who gave it that.
typedef struct scn_list_place {
    char *path; // NULL for no place at all
    bool archived;
    int64_t time; // on the server's clock; 0 for what the user has just done
    char *author;
} scn_list_place;

// The roster owns it and changes it, but for the last two fields. It lasts as long as the roster.
typedef struct scn_project_member {
    int64_t key; // of its working copy in the store; 0 while it has none, and is not stored
    char *uid;   // NULL for a new scene, until its replica has chosen one
    char *here;  // the path of its file; NULL while that is set aside, or not made yet
    scn_list_place listed; // as the server last had it
    scn_list_place wish;   // what the server is to be told
    bool adopting;         // its file was there before it, and may turn out to be another level
    char *rest;            // what its owner noted when it last had nothing to do; or NULL
    json_t *entry;         // what this connection lists, in the protocol's form; or NULL

    bool busy; // its edits have yet to reach the server, and must go before its wish
    void *user;
} scn_project_member;

typedef struct scn_roster_options {
    void *context;
    // A wish could not be granted as it was. `text` is a sentence about the member's file.
    void (*on_refusal)(void *context, scn_project_member *member, const char *text);
    // The branch that it is for, or NULL for any. Once the folder follows another, nothing begins.
    const char *branch;
} scn_roster_options;

// The store is borrowed.
scn_roster *scn_roster_open(scn_local *store, const scn_roster_options *options, scn_error *error);
void scn_roster_close(scn_roster *roster); // NULL is allowed
// Finds the member whose file is at a path without reading the whole list. `*key` is 0 for none.
bool scn_roster_look_up(scn_local *store, scn_str path, int64_t *key, scn_error *error);

// Members are never taken out, so an index stays good. One may have neither a key nor a uid.
size_t scn_roster_count(const scn_roster *roster);
scn_project_member *scn_roster_member(const scn_roster *roster, size_t index);
// Each is NULL when there is none.
scn_project_member *scn_roster_at(const scn_roster *roster, scn_str here);
scn_project_member *scn_roster_listed_at(const scn_roster *roster, scn_str path);
scn_project_member *scn_roster_with_uid(const scn_roster *roster, scn_str uid);
// Adds the paths of the members' files.
void scn_roster_add_files(const scn_roster *roster, scn_path_set *paths);
// Its place in the list: by its wish, or else by the server. A new one has none.
const scn_list_place *scn_member_goal(const scn_project_member *member);
// Where its file belongs; NULL when it is to be set aside.
const char *scn_member_place(const scn_project_member *member);
// Whether the server, on this connection, lists that among its former paths.
bool scn_member_once_had_path(const scn_project_member *member, const char *path);
// A path beside `path` that no member has, such as "Levels/Main (ben).hazel". To be freed.
char *scn_roster_spare_path(const scn_roster *roster, scn_str path, const char *label);

// All that follows belongs between these two. Beginning takes in what other processes have stored.
bool scn_roster_begin(scn_roster *roster, scn_error *error);
bool scn_roster_commit(scn_roster *roster, scn_error *error);

// Gives a key to a member that the server lists or, for NULL, to a new one that is to be published.
scn_project_member *scn_roster_take(scn_roster *roster, scn_project_member *member, scn_str here,
                                    bool adopting);
// Erases its working copy, which must be closed. What the server lists of it stays.
void scn_roster_drop(scn_roster *roster, scn_project_member *member);
// A new member's replica has chosen its uid. Store it before the scene is sent.
void scn_roster_set_uid(scn_roster *roster, scn_project_member *member, const char *uid);
// Its file now lies there, or for an empty path is set aside. This changes no wish.
void scn_roster_set_here(scn_roster *roster, scn_project_member *member, scn_str here);
void scn_roster_set_rest(scn_roster *roster, scn_project_member *member, const char *rest);
void scn_roster_end_adopting(scn_roster *roster, scn_project_member *member);
// The user wants it at this path, and archived or not.
void scn_roster_wish(scn_roster *roster, scn_project_member *member, scn_str path, bool archived);

// The connection

// Takes the reply to `project`, which lists every scene. `may_edit` is false for a viewer.
void scn_roster_connected(scn_roster *roster, const json_t *scenes, const char *user,
                          bool may_edit);
// Takes the entries of a `project` event.
void scn_roster_receive(scn_roster *roster, const json_t *scenes);
void scn_roster_disconnected(scn_roster *roster); // needs no transaction

// Who is signed in; NULL while there is no connection.
const char *scn_roster_user(const scn_roster *roster);

// The path to publish a member under that the server lacks: a new one, or one that a restore has
// lost. If its own is taken it is given another. NULL while it must wait for a path to be cleared.
const char *scn_roster_offer(scn_roster *roster, scn_project_member *member);
// The next `move` request, which the caller owns, or NULL. `*member` goes back with its reply.
json_t *scn_roster_next_request(scn_roster *roster, scn_project_member **member);
// Takes an `ok` or an `error`. False means that the server could not store it, and it is sent again
// at the next call of the above, which should wait a little.
bool scn_roster_reply(scn_roster *roster, scn_project_member *member, const json_t *reply);
// Whether there may be a request to make, and whether replies are awaited. These need no
// transaction.
bool scn_roster_has_requests(const scn_roster *roster);
bool scn_roster_is_asking(const scn_roster *roster);

#endif
