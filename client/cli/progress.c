#include "client/cli/progress.h"

#include "client/cli/output.h"
#include "client/platform/console.h"
#include "client/platform/system.h"

enum {
    FIRST_MS = 1000,
    TERMINAL_EVERY_MS = 200,
    LOG_EVERY_MS = 10000,
    LEAST_BYTES = 100000, // pings and small replies are no transfer
};

void cli_show_progress(void *progress, uint64_t sent, uint64_t received) {
    cli_progress *self = progress;
    int64_t now = scn_steady_ms();
    if (self->next_ms == 0) {
        self->next_ms = now + FIRST_MS;
    }
    if (now < self->next_ms || sent + received - self->shown_bytes < LEAST_BYTES) {
        return;
    }
    bool is_terminal = scn_console_is_terminal(stderr);
    self->next_ms = now + (is_terminal ? TERMINAL_EVERY_MS : LOG_EVERY_MS);
    self->shown_bytes = sent + received;
    char text[64];
    (void)snprintf(text, sizeof text, "Sent %.1f MB, received %.1f MB", (double)sent / 1e6,
                   (double)received / 1e6);
    if (is_terminal) {
        cli_passing_notice(text);
    } else {
        cli_notice("%s", text);
    }
}
