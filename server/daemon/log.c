#include "server/daemon/log.h"

#include "protocol/json.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#define MAX_BACKLOG_BYTES ((size_t)1 << 20)

static const char *const LEVELS[] = {"error", "warning", "info", "debug"};

static scn_log_level threshold = SCN_LOG_INFO;
static bool as_json;

static pthread_mutex_t backlog_lock = PTHREAD_MUTEX_INITIALIZER;
static scn_buf backlog; // lines that standard error has yet to take
static size_t dropped;  // lines for which it had no room

void scn_log_configure(const scn_settings *settings) {
    as_json = strcmp(settings->log_format, "json") == 0;
    for (size_t i = 0; i < SCN_COUNT(LEVELS); i++) {
        if (strcmp(settings->log_level, LEVELS[i]) == 0) {
            threshold = (scn_log_level)i;
        }
    }
}

int64_t scn_wall_clock(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void add_time(scn_buf *line) {
    int64_t now = scn_wall_clock();
    struct tm parts;
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&(time_t){now / 1000}, &parts));
    scn_buf_format(line, "%s.%03dZ", text, (int)(now % 1000));
}

static void add_line(scn_buf *out, scn_log_level level, scn_str message) {
    if (as_json) {
        scn_buf_add_text(out, "{\"time\":\"");
        add_time(out);
        scn_buf_format(out, "\",\"level\":\"%s\",\"message\":", LEVELS[level]);
        scn_buf_add_json_string(out, message);
        scn_buf_add_char(out, '}');
    } else {
        add_time(out);
        scn_buf_format(out, " %-7s ", LEVELS[level]);
        scn_buf_add_printable(out, message);
    }
    scn_buf_add_char(out, '\n');
}

// Standard error is shared with whoever started us, so it cannot be made non-blocking. But a pipe
// that is ready takes PIPE_BUF bytes without waiting.
static void write_backlog(int wait_ms) {
    struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};
    size_t done = 0;
    while (done < backlog.len && poll(&output, 1, wait_ms) > 0) {
        size_t left = backlog.len - done;
        ssize_t count = write(output.fd, backlog.ptr + done, left < PIPE_BUF ? left : PIPE_BUF);
        if (count < 0 && (errno == EINTR || errno == EAGAIN)) {
            break;
        }
        done += count > 0 ? (size_t)count : left; // nobody will ever read them
    }
    if (done > 0) {
        scn_buf_consume(&backlog, done);
    }
}

void scn_log_flush(int wait_ms) {
    pthread_mutex_lock(&backlog_lock);
    write_backlog(wait_ms);
    if (dropped > 0 && backlog.len == 0) {
        scn_buf message = {0};
        scn_buf_format(&message, "dropped %zu lines of this log, since nothing read them", dropped);
        add_line(&backlog, SCN_LOG_WARNING, scn_buf_str(&message));
        scn_buf_free(&message);
        dropped = 0;
        write_backlog(wait_ms);
    }
    pthread_mutex_unlock(&backlog_lock);
}

void scn_log(scn_log_level level, const char *format, ...) {
    if (level > threshold) {
        return;
    }
    scn_buf message = {0};
    va_list arguments;
    va_start(arguments, format);
    scn_buf_vformat(&message, format, arguments);
    va_end(arguments);

    pthread_mutex_lock(&backlog_lock);
    if (dropped > 0 || backlog.len >= MAX_BACKLOG_BYTES) {
        dropped++;
    } else {
        add_line(&backlog, level, scn_buf_str(&message));
    }
    pthread_mutex_unlock(&backlog_lock);
    scn_buf_free(&message);
    scn_log_flush(0);
}
