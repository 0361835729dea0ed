// Shows on standard error that a long transfer is moving: as one line that is rewritten on a
// terminal, and as a line now and then in a log.
#ifndef SCN_CLI_PROGRESS_H
#define SCN_CLI_PROGRESS_H

#include <stdint.h>

// Zero is a transfer that has not begun.
typedef struct cli_progress {
    int64_t next_ms; // when to show it, as a time of scn_steady_ms
    uint64_t shown_bytes;
} cli_progress;

// A scn_channel_traffic, whose user is a cli_progress.
void cli_show_progress(void *progress, uint64_t sent, uint64_t received);

#endif
