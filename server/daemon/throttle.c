#include "server/daemon/throttle.h"

#define FREE_FAILURES 5
#define DELAY_STEP 250
#define LONGEST_DELAY 5000
#define MEMORY 60000
#define MAX_ADDRESSES 16384

typedef struct record {
    int64_t failures;
    int64_t latest;
    char address[];
} record;

int64_t scn_throttle_fail(scn_throttle *throttle, const char *address, int64_t now) {
    record *seen = scn_table_get(&throttle->addresses, scn_str_of(address));
    if (!seen) {
        if (throttle->addresses.count >= MAX_ADDRESSES) {
            return LONGEST_DELAY;
        }
        size_t size = strlen(address) + 1;
        seen = scn_alloc(sizeof *seen + size);
        memcpy(seen->address, address, size);
        scn_table_put(&throttle->addresses, scn_str_of(seen->address), seen);
    }
    seen->latest = now;
    int64_t delay = (++seen->failures - FREE_FAILURES) * DELAY_STEP;
    return delay < 0 ? 0 : delay > LONGEST_DELAY ? LONGEST_DELAY : delay;
}

void scn_throttle_expire(scn_throttle *throttle, int64_t now) {
    for (size_t i = throttle->addresses.count; i-- > 0;) {
        scn_table_entry entry = throttle->addresses.items[i];
        if (now - ((record *)entry.value)->latest >= MEMORY) {
            free(scn_table_remove(&throttle->addresses, entry.key));
        }
    }
}

void scn_throttle_free(scn_throttle *throttle) {
    for (size_t i = 0; i < throttle->addresses.count; i++) {
        free(throttle->addresses.items[i].value);
    }
    scn_table_free(&throttle->addresses);
}
