// The one table of commands. Parsing, help, the man page and completion all come from it.
#ifndef SCN_CLI_COMMANDS_H
#define SCN_CLI_COMMANDS_H

#include "client/cli/call.h"

// Both end with a row that has no name.
extern const cli_command cli_commands[];
extern const cli_flag cli_common_flags[];

// help.c
bool cli_help(cli_call *call);

#endif
