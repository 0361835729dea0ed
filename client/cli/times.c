#include "client/cli/times.h"

#include "client/cli/arguments.h"
#include "client/platform/system.h"

#include <time.h>

const char *cli_time_text(cli_call *call, int64_t time) {
    time_t seconds = (time_t)(time / 1000);
    const struct tm *local = localtime(&seconds);
    char text[64];
    if (!local || strftime(text, sizeof text, "%Y-%m-%d %H:%M", local) == 0) {
        return "an unknown time";
    }
    return scn_str_copy(&call->arena, scn_str_of(text)).ptr;
}

// Reads one of `separators`, unless there are none, and then so many digits.
static bool take_part(const char **text, const char *separators, size_t digits, int *number) {
    const char *at = *text;
    if (*separators && (!*at || !strchr(separators, *at++))) {
        return false;
    }
    if (strspn(at, "0123456789") != digits) {
        return false;
    }
    for (*number = 0; digits > 0; digits--) {
        *number = *number * 10 + (*at++ - '0');
    }
    *text = at;
    return true;
}

// How far local standard time is ahead of UTC at that moment.
static time_t zone_offset(time_t moment) {
    struct tm utc = *gmtime(&moment);
    return moment - mktime(&utc);
}

static bool parse_date(const char *text, int64_t *time) {
    struct tm date = {0};
    if (!take_part(&text, "", 4, &date.tm_year) || !take_part(&text, "-", 2, &date.tm_mon) ||
        !take_part(&text, "-", 2, &date.tm_mday)) {
        return false;
    }
    if (take_part(&text, "T ", 2, &date.tm_hour)) {
        if (!take_part(&text, ":", 2, &date.tm_min)) {
            return false;
        }
        (void)take_part(&text, ":", 2, &date.tm_sec);
    }
    bool is_utc = strcmp(text, "Z") == 0;
    date.tm_year -= 1900;
    date.tm_mon -= 1;
    date.tm_isdst = is_utc ? 0 : -1;
    struct tm typed = date;
    time_t moment = mktime(&date);
    // mktime turns the 31st of April into the 1st of May.
    if ((*text && !is_utc) || moment < 0 || typed.tm_mon != date.tm_mon || typed.tm_hour > 23 ||
        typed.tm_min > 59) {
        return false;
    }
    *time = (int64_t)(moment + (is_utc ? zone_offset(moment) : 0)) * 1000;
    return true;
}

bool cli_parse_moment(const char *text, int64_t *time) {
    uint64_t ago;
    if (!cli_parse_duration(text, &ago)) {
        return parse_date(text, time);
    }
    *time = scn_clock_ms() - (int64_t)ago;
    return true;
}

bool cli_copy_time_flag(cli_call *call, const char *flag, json_t *object) {
    const char *text = cli_value(call, flag);
    int64_t time;
    if (!text) {
        return true;
    }
    if (!cli_parse_moment(text, &time)) {
        return cli_usage_error(call,
                               "--%s needs a date such as 2026-03-14 or 2026-03-14T09:30, or an "
                               "age such as 2h, not `%s`",
                               flag, text);
    }
    scn_set_int(object, flag, time);
    return true;
}
