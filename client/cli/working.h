// What the commands for working files share: finding the files, and reporting on each.
#ifndef SCN_CLI_WORKING_H
#define SCN_CLI_WORKING_H

#include "client/cli/call.h"
#include "client/working/working.h"

typedef SCN_VECTOR(scn_working *) cli_copies;

// Opens the files that the arguments name, or else every tracked file below this folder. An
// argument may be a folder too. Fails, with none left open, when one is not tracked.
bool cli_open_copies(cli_call *call, const scn_working_options *options, cli_copies *copies);
void cli_close_copies(cli_copies *copies);

int cli_timeout_ms(const cli_call *call);
// The fields that every JSON report on a file has.
json_t *cli_file_json(const scn_working_status *status);
// Why the file's save is held, and the two commands that end that.
const char *cli_held_text(cli_call *call, const scn_working_status *status);
void cli_print_new_conflicts(cli_call *call, const char *file, json_t *conflicts);

#endif
