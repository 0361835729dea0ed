// Just enough of a server for one scene, written from docs/protocol.md, with a queue in each
// direction so that a test decides what arrives and when.
#ifndef SCN_TESTS_MODEL_SERVER_H
#define SCN_TESTS_MODEL_SERVER_H

#include "client/replica/replica.h"
#include "protocol/message.h"

typedef SCN_VECTOR(scn_message) message_queue;

typedef struct model_server {
    char *uid;
    char *schema_text;
    scn_buf published;
    scn_scene *scene;
    message_queue events;  // events[0] is revision 1
    json_t *answers;       // by batch
    int64_t conflicts;     // how many it has opened
    int storage_failures;  // refuses this many submits
    const char *forbidden; // refuses a diff that holds this text
    bool trimmed;          // gives a snapshot in place of any log
    const char *dialect;   // for replies to `open`, or NULL
    int checksums;         // how many it has given
} model_server;

typedef struct model_connection {
    message_queue down;
    int64_t sent_through; // the last revision that it was sent; 0 until the scene is open
} model_connection;

void model_handle(model_server *server, model_connection *connection, const scn_message *request);
// Queues the revisions that the connection has not been sent.
void model_broadcast(const model_server *server, model_connection *connection);
// As from a backup made at `revision`; 0 is one from before the scene was published.
void model_restore(model_server *server, int64_t revision);
void queue_clear(message_queue *queue);

#endif
