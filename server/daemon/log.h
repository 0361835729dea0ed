// The server's log: one line an event on standard error, as text or as JSON. Whatever a message
// holds, it stays on its line. Any thread may log. Tokens must never be given to it.
// Logging never waits for the reader: up to 1 MiB is kept for it, and further lines are only
// counted.
#ifndef SCN_DAEMON_LOG_H
#define SCN_DAEMON_LOG_H

#include "common/base/compiler.h"
#include "server/daemon/settings.h"

typedef enum scn_log_level {
    SCN_LOG_ERROR,
    SCN_LOG_WARNING,
    SCN_LOG_INFO,
    SCN_LOG_DEBUG,
} scn_log_level;

// Call it before any thread starts.
void scn_log_configure(const scn_settings *settings);
void scn_log(scn_log_level level, const char *format, ...) SCN_PRINTF(2, 3);
// Writes what was kept, until the reader has taken nothing for `wait_ms`.
void scn_log_flush(int wait_ms);

// Milliseconds since 1970.
int64_t scn_wall_clock(void);

#endif
