// Help for people, made from the table of commands.
#ifndef SCN_CLI_HELP_H
#define SCN_CLI_HELP_H

#include "client/cli/call.h"

// One command's help. When `command` is NULL, the list of the call's group, or else the overview.
void cli_show_help(cli_call *call, const cli_command *command);
// As help spells it: "-o, --output FILE".
const char *cli_flag_label(const cli_flag *flag, scn_arena *arena);

#endif
