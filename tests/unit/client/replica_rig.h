// Replicas on real stores in a temporary folder, joined to a model server by hand.
#ifndef SCN_TESTS_REPLICA_RIG_H
#define SCN_TESTS_REPLICA_RIG_H

#include "tests/unit/client/model_server.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct rig rig;

typedef struct peer {
    rig *rig;
    char *path;
    scn_local *store; // borrowed, in place of `path`
    int64_t key;
    scn_replica *replica;
    model_connection connection;
    message_queue up;
    int64_t last_id;
    int events[SCN_REPLICA_SERVER_EVENT + 1];
} peer;

// Ada has published a scene whose entities 1, 2 and 3 have X: 0, and Ben has joined it.
struct rig {
    char *folder;
    int64_t now;
    model_server server;
    peer ada;
    peer ben;
    peer cy; // has an empty store
};

int rig_setup(void **state);
int rig_teardown(void **state);
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)

char *make_temporary_folder(void);
// Fails the test with the error's message unless `succeeded`.
void must(bool succeeded, const scn_error *error);

// Drops whatever is in either queue.
void disconnect(peer *p);
void reconnect(peer *p);
void restart(peer *p);
// Each moves all that waits one stage on, and says whether there was anything.
bool send_requests(peer *p);
bool serve(peer *p);
bool deliver(peer *p);
void exchange(peer *p); // until nothing moves
// Connects anew, and must end settled and equal to the server.
void sync_up(peer *p);

void join(peer *p);
bool try_add(peer *p, const char *diff, const scn_work_options *options, int64_t *work,
             scn_error *error);
// Sets X of an entity, from what the view has.
int64_t move_with(peer *p, const char *id, int x, const scn_work_options *options);
int64_t move(peer *p, const char *id, int x);
int x_in(const scn_scene *scene, const char *id);
int x_seen_by(peer *p, const char *id);
size_t pending(const peer *p);

#endif
