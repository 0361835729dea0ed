#include "server/daemon/brake.h"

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

int64_t scn_brake_fail(scn_brake *brake, const char *address, int64_t now) {
    record *seen = scn_table_get(&brake->addresses, scn_str_of(address));
    if (!seen) {
        if (brake->addresses.count >= MAX_ADDRESSES) {
            return LONGEST_DELAY;
        }
        size_t size = strlen(address) + 1;
        seen = scn_alloc(sizeof *seen + size);
        memcpy(seen->address, address, size);
        scn_table_put(&brake->addresses, scn_str_of(seen->address), seen);
    }
    seen->latest = now;
    int64_t delay = (++seen->failures - FREE_FAILURES) * DELAY_STEP;
    return delay < 0 ? 0 : delay > LONGEST_DELAY ? LONGEST_DELAY : delay;
}

void scn_brake_expire(scn_brake *brake, int64_t now) {
    for (size_t i = brake->addresses.count; i-- > 0;) {
        scn_table_entry entry = brake->addresses.items[i];
        if (now - ((record *)entry.value)->latest >= MEMORY) {
            free(scn_table_remove(&brake->addresses, entry.key));
        }
    }
}

void scn_brake_free(scn_brake *brake) {
    for (size_t i = 0; i < brake->addresses.count; i++) {
        free(brake->addresses.items[i].value);
    }
    scn_table_free(&brake->addresses);
}
