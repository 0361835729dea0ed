// The thread behind a level that has a server. It owns the replica, and does all that may wait for
// the disk or the network. The level reaches it through its mailbox, and in no other way.
#ifndef SCN_SDK_WORKER_H
#define SCN_SDK_WORKER_H

#include "client/sdk/mailbox.h"
#include "protocol/invite.h"

typedef struct scn_worker scn_worker;

// Takes over `to_publish`, which may be NULL. Does no I/O on the caller's thread.
scn_worker *scn_worker_start(const scn_invite *invite, const char *name, const char *store,
                             scn_scene *to_publish, scn_error *error);
scn_mailbox *scn_worker_mailbox(const scn_worker *worker);
// Frees it. False when edits could not be stored.
bool scn_worker_stop(scn_worker *worker, scn_error *error);

#endif
