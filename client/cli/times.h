// Moments as people read and type them, in the local time zone. Times are milliseconds since 1970.
#ifndef SCN_CLI_TIMES_H
#define SCN_CLI_TIMES_H

#include "client/cli/call.h"

// "2026-03-14 09:26"
const char *cli_time_text(cli_call *call, int64_t time);
// A date, a date and a time (UTC if it ends with Z), or how long ago, such as 2h.
bool cli_parse_moment(const char *text, int64_t *time);
// Sets the field `flag` of `object` from that flag, if it is given.
bool cli_copy_time_flag(cli_call *call, const char *flag, json_t *object);

#endif
