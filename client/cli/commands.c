#include "client/cli/commands.h"

#define FLAGS(...) ((const cli_flag[]){__VA_ARGS__, {0}})

const cli_flag cli_common_flags[] = {
    {"json", 0, NULL, "print the result, or the error, as one JSON document"},
    {"timeout", 0, "TIME", "give up when the server is silent for this long (30s)"},
    {"help", 'h', NULL, "show help and an example"},
    {"version", 0, NULL, "show the version"},
    {0},
};

const cli_command cli_commands[] = {
    {"help", cli_help, "[COMMAND]", 0, 2, .heading = "Help",
     .summary = "list the commands, or explain one", .example = "help merge"},
    {0},
};
