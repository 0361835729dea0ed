// A real hub on a store in a temporary folder, driven on one thread by a clock that tests move.
#ifndef SCN_TESTS_HUB_RIG_H
#define SCN_TESTS_HUB_RIG_H

#include "protocol/receiver.h"
#include "server/hub/hub.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

typedef struct hub_client {
    scn_peer *peer;
    scn_receiver receiver;
    scn_message last; // the latest that it heard
    int64_t requests;
    int run;
} hub_client;

typedef struct hub_rig {
    char folder[64];
    char path[96];
    char token[SCN_TOKEN_SIZE];
    scn_hub_options options;
    scn_hub *hub;
    int64_t now;
    hub_client clients[16];
    int client_count;
    hub_client *admin;
    scn_buf text;
} hub_rig;

// For cmocka. The hub has the scene "level" of three entities, and an admin is connected.
int hub_rig_set_up(void **state);
int hub_rig_tear_down(void **state);
#define HUB_TEST(test) cmocka_unit_test_setup_teardown(test, hub_rig_set_up, hub_rig_tear_down)

// As after a crash, with whatever `options` now says. Only a new `admin` is connected.
void hub_rig_reopen(hub_rig *rig);
hub_client *hub_rig_connect(hub_rig *rig);
// Moves the clock, and runs every job.
void hub_rig_pass(hub_rig *rig, int64_t milliseconds);
// The next job, which must be of this kind.
scn_job *hub_rig_job(hub_rig *rig, scn_job_kind kind);
void hub_rig_finish(hub_rig *rig, scn_job *job);
// Runs SQL on a connection of its own, and returns the first column of the last row.
int64_t hub_rig_sql(const hub_rig *rig, const char *sql);

// `fields` are JSON members, with ' for ". Unless they say otherwise, the request is for "level"
// and has a new batch. No job is run.
void hub_send(hub_rig *rig, hub_client *client, const char *type, const char *fields,
              const char *body);
// The next message, until the next call; NULL when there is none.
const scn_message *hub_hear(hub_client *client);
// Sends, runs every job, and returns the answer, passing over events.
const scn_message *hub_ask(hub_rig *rig, hub_client *client, const char *type, const char *fields,
                           const char *body);
const scn_message *hub_ok(hub_rig *rig, const char *type, const char *fields, const char *body);
const char *hub_code(const scn_message *message); // "ok" when it is no error
int64_t hub_int(const scn_message *message, const char *key);

// Each is valid until the next of them. Entities have the ids 1 to `count`.
const char *hub_level(hub_rig *rig, int count);
const char *hub_move(hub_rig *rig, int entity, int x);
const char *hub_delete_from(hub_rig *rig, int first, int last);
// The file, to be freed.
char *hub_export(hub_rig *rig, const char *fields);

#endif
