#include "client/platform/console.h"

#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t interrupted;

// NOLINTNEXTLINE(readability-non-const-parameter): Windows replaces both
void scn_console_start(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    // Past a limit on file size, a write should fail and be cleaned up, as on a full disk.
    signal(SIGXFSZ, SIG_IGN);
}

bool scn_console_is_terminal(FILE *stream) {
    return isatty(fileno(stream));
}

bool scn_console_takes_codes(FILE *stream) {
    return scn_console_is_terminal(stream);
}

static void on_interrupt(int number) {
    (void)number;
    interrupted = 1;
}

void scn_interrupts_catch(void) {
    struct sigaction action = {.sa_handler = on_interrupt,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool scn_interrupted(void) {
    return interrupted;
}
