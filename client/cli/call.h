// One run of the `scenesync` command: what was asked for, and how it went. main owns the call, and
// frees whatever a command leaves in it.
#ifndef SCN_CLI_CALL_H
#define SCN_CLI_CALL_H

#include "client/cli/progress.h"
#include "client/request/session.h"

typedef struct cli_call cli_call;

typedef struct cli_flag {
    const char *name;  // without its dashes; NULL ends a list of flags
    char letter;       // or 0
    const char *value; // what help calls its value; NULL for a switch
    const char *help;
} cli_flag;

#define CLI_MANY SIZE_MAX

typedef struct cli_command {
    const char *name; // one word, or two as in "schema get"
    // Returns false with the call's error set, which decides the exit code.
    bool (*run)(cli_call *call);
    const char *usage; // its arguments, without the flags
    size_t least;
    size_t most;
    const char *summary;
    const char *example; // one command a line, each without the program's name
    const cli_flag *flags;
    const char *details; // may be NULL
    const char *heading; // set on the first command of each group in the overview
} cli_command;

typedef struct cli_given_flag {
    const cli_flag *flag;
    const char *value;
} cli_given_flag;

struct cli_call {
    const cli_command *command;
    const char *group; // the first word of a command that has two, such as "branch"; or NULL
    SCN_VECTOR(const char *) arguments;
    SCN_VECTOR(cli_given_flag) flags;
    bool json;
    bool color;          // for standard output
    uint64_t timeout_ms; // how long to wait for a server that is silent

    scn_arena arena;
    const char *subject; // the scene or file that it is about, which says whose server to ask
    scn_session session;
    cli_progress progress;
    scn_message reply; // to the latest request
    scn_error error;
    scn_error reported; // the worst error that has been printed
    json_t *result;     // what --json prints
    bool streamed;      // the command printed JSON lines, so no document follows
    int exit_code;      // the highest so far
};

// NULL when there are not so many.
const char *cli_argument(const cli_call *call, size_t index);
bool cli_has(const cli_call *call, const char *flag);
// The last value that the flag was given, or NULL.
const char *cli_value(const cli_call *call, const char *flag);

// Fails with a message about how the command was called, pointing at its help.
bool cli_usage_error(cli_call *call, const char *format, ...) SCN_PRINTF(2, 3);
// The work is done, and something needs a person: exit code 1.
void cli_needs_attention(cli_call *call);

#endif
