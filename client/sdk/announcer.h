// Turns what the worker hears into the level's events, and remembers which people, locks and
// conflicts the level knows of. Each event is kept under a key that names its subject, so that only
// the latest on a subject waits for the next frame. It belongs to the worker's thread.
#ifndef SCN_SDK_ANNOUNCER_H
#define SCN_SDK_ANNOUNCER_H

#include "client/replica/replica.h"
#include "protocol/message.h"

typedef struct scn_announcer scn_announcer;

scn_announcer *scn_announcer_new(void);
void scn_announcer_free(scn_announcer *announcer);
// The events since the last call, for scn_mailbox_report; NULL when there are none.
json_t *scn_announcer_take(scn_announcer *announcer);

// An SCN_EVENT_NOTICE. Its status may be SCN_OK.
void scn_announce_notice(scn_announcer *announcer, const scn_error *notice);
void scn_announce_connection(scn_announcer *announcer, const scn_error *problem);
// The outcome of the level's request `id`: `error`, unless that is NULL.
void scn_announce_reply(scn_announcer *announcer, int64_t id, const scn_message *reply,
                        const scn_error *error);
void scn_announce_who(scn_announcer *announcer, const json_t *reply);
void scn_announce_everyone_left(scn_announcer *announcer);

// The replica's `on_event`, whose context is the announcer.
void scn_announcer_hear(void *context, const scn_replica_event *event);
// Has the conflicts read again: in any case, or if another process has moved the replica on.
void scn_announcer_reread_conflicts(scn_announcer *announcer);
void scn_announcer_check_position(scn_announcer *announcer, int64_t position);
// Announces the conflicts and the rejections that have changed. A rejection becomes a file whose
// name begins with `prefix`, where a person can get at it.
void scn_announce_stored(scn_announcer *announcer, scn_replica *replica, const char *prefix);

#endif
