// The throttle on failed sign-ins. It delays only the refusals, more with each failure from one
// address, so a good token works at once even when it shares a proxy with a bad one.
#ifndef SCN_DAEMON_THROTTLE_H
#define SCN_DAEMON_THROTTLE_H

#include "common/base/table.h"

// Zero is a throttle that has seen nothing. Times are in milliseconds, on any steady clock.
typedef struct scn_throttle {
    scn_table addresses;
} scn_throttle;

// Notes a failure, and returns how long to hold its refusal back.
int64_t scn_throttle_fail(scn_throttle *throttle, const char *address, int64_t now);
// Forgets the addresses that have been quiet for a minute.
void scn_throttle_expire(scn_throttle *throttle, int64_t now);
void scn_throttle_free(scn_throttle *throttle);

#endif
