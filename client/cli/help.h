// Help for people, made from the table of commands.
#ifndef SCN_CLI_HELP_H
#define SCN_CLI_HELP_H

#include "client/cli/call.h"

// One command's help, or the overview when `command` is NULL.
void cli_show_help(cli_call *call, const cli_command *command);
// As help spells it: "-o, --output FILE".
const char *cli_flag_label(const cli_flag *flag, scn_arena *arena);

#endif
