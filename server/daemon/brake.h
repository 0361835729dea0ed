// The brake on failed sign-ins. It delays only the refusals, more with each failure from one
// address, so a good token works at once even when it shares a proxy with a bad one.
#ifndef SCN_DAEMON_BRAKE_H
#define SCN_DAEMON_BRAKE_H

#include "common/base/table.h"

// Zero is a brake that has seen nothing. Times are in milliseconds, on any steady clock.
typedef struct scn_brake {
    scn_table addresses;
} scn_brake;

// Notes a failure, and returns how long to hold its refusal back.
int64_t scn_brake_fail(scn_brake *brake, const char *address, int64_t now);
// Forgets the addresses that have been quiet for a minute.
void scn_brake_expire(scn_brake *brake, int64_t now);
void scn_brake_free(scn_brake *brake);

#endif
