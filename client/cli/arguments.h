// Reads the command line into a call, by the table of commands.
#ifndef SCN_CLI_ARGUMENTS_H
#define SCN_CLI_ARGUMENTS_H

#include "client/cli/call.h"

// Flags may stand anywhere before `--`. With --help or --version there may be no command, and the
// number of arguments is not checked. `call->json` is set even when this fails.
bool cli_parse_arguments(cli_call *call, int count, char **words);
// NULL, with the call's error suggesting the nearest, when there is no such command.
const cli_command *cli_find_command(cli_call *call, const char *name);

// A flag's value as a length of time: seconds, or a number with ms, s, m, h, d or w. Leaves
// `*milliseconds` alone when the flag is absent.
bool cli_duration(cli_call *call, const char *flag, uint64_t *milliseconds);
bool cli_parse_duration(const char *text, uint64_t *milliseconds);
// The same for a whole number.
bool cli_number(cli_call *call, const char *flag, uint64_t *number);

// A group is the first word of commands that have two, such as "branch".
bool cli_is_group(const char *word);
bool cli_is_in_group(const cli_command *command, const char *group);

#endif
