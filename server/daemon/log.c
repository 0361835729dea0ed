#include "server/daemon/log.h"

#include "protocol/json.h"

#include <stdio.h>
#include <time.h>

static const char *const LEVELS[] = {"error", "warning", "info", "debug"};

static scn_log_level threshold = SCN_LOG_INFO;
static bool as_json;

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

void scn_log(scn_log_level level, const char *format, ...) {
    if (level > threshold) {
        return;
    }
    scn_buf message = {0};
    va_list arguments;
    va_start(arguments, format);
    scn_buf_vformat(&message, format, arguments);
    va_end(arguments);

    scn_buf line = {0};
    if (as_json) {
        scn_buf_add_text(&line, "{\"time\":\"");
        add_time(&line);
        scn_buf_format(&line, "\",\"level\":\"%s\",\"message\":", LEVELS[level]);
        scn_buf_add_json_string(&line, scn_buf_str(&message));
        scn_buf_add_char(&line, '}');
    } else {
        add_time(&line);
        scn_buf_format(&line, " %-7s ", LEVELS[level]);
        scn_buf_add_printable(&line, scn_buf_str(&message));
    }
    scn_buf_add_char(&line, '\n');
    fwrite(line.ptr, 1, line.len, stderr);
    scn_buf_free(&line);
    scn_buf_free(&message);
}
