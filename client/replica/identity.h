// Which scene a replica holds, and which server last had it. Others read the fields; only these
// functions change them, in memory and in the store together.
#ifndef SCN_REPLICA_IDENTITY_H
#define SCN_REPLICA_IDENTITY_H

#include "client/replica/context.h"

// Set `context` and zero the rest. Once it is loaded, no text is NULL.
typedef struct scn_identity {
    const scn_replica_context *context;
    char *name;
    char *uid;    // empty until it is known
    char *origin; // the batch that published the scene, or is about to
    char *address;
    char *fingerprint;
    bool archived;
} scn_identity;

void scn_identity_load(scn_identity *identity);
void scn_identity_free(scn_identity *identity);

void scn_identity_set_name(scn_identity *identity, scn_str name, bool archived);
void scn_identity_set_uid(scn_identity *identity, scn_str uid);
void scn_identity_set_origin(scn_identity *identity, scn_str origin);
void scn_identity_set_server(scn_identity *identity, scn_str address, scn_str fingerprint);
// Whether the address or the certificate is that of the server which last had the scene.
bool scn_identity_is_server(const scn_identity *identity, scn_str address, scn_str fingerprint);
// The header of a request about the scene.
json_t *scn_identity_request(const scn_identity *identity, const char *type);

#endif
