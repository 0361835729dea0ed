// How a working copy gets its first version: from a file that is published, or from the server.
#ifndef SCN_WORKING_ATTACH_H
#define SCN_WORKING_ATTACH_H

#include "client/working/ledger.h"

typedef struct scn_publication {
    const char *name;
    const char *file; // for messages
    scn_str content;
    const scn_schema *schema; // or NULL
    int64_t wall_clock;
} scn_publication;

// `*mended` counts the entities that had to be given fresh ids. Both fail with SCN_EXISTS when the
// working copy is another scene's, and do nothing when it is on its way to being this one's.
bool scn_attach_publish(scn_replica *replica, scn_ledger *ledger, const scn_publication *what,
                        size_t *mended, scn_error *error);
bool scn_attach_follow(scn_replica *replica, scn_ledger *ledger, const char *name, const char *file,
                       scn_error *error);
// Once the replica that follows has caught up. `file_exists` says that there is one to adopt.
bool scn_attach_clone(scn_replica *replica, scn_ledger *ledger, bool file_exists, scn_error *error);

#endif
