#include "client/sdk/signals.h"

#include "common/base/compiler.h"

#include <pthread.h>
#include <signal.h>

void scn_block_signals_on_this_thread(void) {
    // Faults stay unblocked, so that the host's crash handler sees them.
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < SCN_COUNT(faults); i++) {
        sigdelset(&blocked, faults[i]);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
}
