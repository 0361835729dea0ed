// What the log of a scene and the log of a project share.
#ifndef SCN_CLI_HISTORY_H
#define SCN_CLI_HISTORY_H

#include "client/cli/call.h"

// Puts the flags of `log` into the fields of a `log` request, and says how many entries to show.
bool cli_read_log_flags(cli_call *call, json_t *filter, size_t *limit);
// Gives an entry every field that --json promises, and prints it. Each line begins with `margin`.
void cli_print_entry(cli_call *call, json_t *entry, const char *margin);

#endif
