#include "common/base/parallel.h"

#include "common/base/thread.h"

enum {
    FEWEST_SHARED = 4 * SCN_STRETCH
};

typedef struct loop {
    size_t count;
    void (*body)(void *context, size_t start, size_t end);
    void *context;
    long stretches_taken;
} loop;

// Neither thread has a fixed share, so one that the system holds up delays only its own stretch.
static void take_stretches(void *context) {
    loop *l = context;
    for (size_t start;
         (start = (size_t)scn_count_up(&l->stretches_taken) * SCN_STRETCH) < l->count;) {
        l->body(l->context, start, l->count - start < SCN_STRETCH ? l->count : start + SCN_STRETCH);
    }
}

void scn_parallel_for(size_t count, void (*body)(void *context, size_t start, size_t end),
                      void *context) {
    loop l = {count, body, context, 0};
    if (count < FEWEST_SHARED) {
        take_stretches(&l);
    } else {
        scn_run_with_helper(take_stretches, &l);
    }
}
