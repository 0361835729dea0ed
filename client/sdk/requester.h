// Sends the level's requests that are not edits, and its selection. They are not stored, and fail
// when there is no connection. It belongs to the worker's thread, and borrows what it is given.
#ifndef SCN_SDK_REQUESTER_H
#define SCN_SDK_REQUESTER_H

#include "client/replica/driver.h"
#include "client/sdk/announcer.h"
#include "client/sdk/task.h"

typedef struct scn_requester scn_requester;

// `on_reply` is called after each reply has been announced.
scn_requester *scn_requester_new(scn_announcer *announcer, void (*on_reply)(void *user),
                                 void *user);
// Once the driver has been stopped.
void scn_requester_free(scn_requester *requester);
void scn_requester_attach(scn_requester *requester, scn_driver *driver, scn_replica *replica);

// These take over their last argument.
void scn_requester_add(scn_requester *requester, scn_task *task);
void scn_requester_select(scn_requester *requester, json_t *ids);
// On coming online: finds out who is there, and has the selection sent again.
void scn_requester_greet(scn_requester *requester);

// Requests go after the edits that were made before them. `last_work` is the latest edit's id in
// the outbox, or 0 for none, or -1 while some are not stored yet. What cannot be sent fails with
// `problem`, if there is one.
void scn_requester_step(scn_requester *requester, bool online, int64_t last_work,
                        const scn_error *problem);
// The id of the latest request that was answered with none left waiting.
int64_t scn_requester_answered(const scn_requester *requester);

#endif
