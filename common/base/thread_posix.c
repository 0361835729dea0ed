#include "common/base/thread.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

typedef struct job {
    void (*work)(void *context);
    void *context;
} job;

static void *help(void *argument) {
    const job *given = argument;
    given->work(given->context);
    return NULL;
}

void scn_run_with_helper(void (*work)(void *context), void *context) {
    // The helper inherits this mask, and so is never chosen for a signal of the host's.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    job given = {work, context};
    pthread_t helper;
    bool started = pthread_create(&helper, NULL, help, &given) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    work(context);
    if (started) {
        pthread_join(helper, NULL);
    }
}

long scn_count_up(long *counter) { // NOLINT(readability-non-const-parameter): the builtin writes
    return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}
