// Who is in a scene and what is locked there, as a person reads it.
#ifndef SCN_CLI_PRESENCE_H
#define SCN_CLI_PRESENCE_H

#include "client/cli/call.h"

// Prints a reply to `who` or `lock`. Each line begins with `margin`.
void cli_print_presence(cli_call *call, const json_t *reply, const char *margin);

#endif
