// What the commands for working files share: finding the files, and reporting on each.
#ifndef SCN_CLI_WORKING_H
#define SCN_CLI_WORKING_H

#include "client/cli/call.h"
#include "client/tracked/tracked.h"

// Appends the files that the arguments name, each once, or else every tracked file below this
// folder. An argument may be a folder too. Fails when one is not tracked.
bool cli_list_tracked(cli_call *call, scn_strs *files);
// NULL, with the error reported, for one that cannot be opened: it does not stop the others.
scn_tracked *cli_open_tracked(cli_call *call, const char *file, const scn_working_options *options);

int cli_timeout_ms(const cli_call *call);
// The fields that every JSON report on a file has.
json_t *cli_file_json(const scn_working_status *status);
// Sets `archived` in such an object, as of the last connection. Returns what to say, or NULL.
const char *cli_explain_archived(cli_call *call, scn_tracked *tracked, json_t *file);
// Prints what has happened to a file in a sync, sets the exit code, and returns that for --json.
json_t *cli_report_sync(cli_call *call, scn_tracked *tracked);
// The same for one turn under `watch`, as lines for a person or of JSON.
void cli_report_turn(cli_call *call, scn_tracked *tracked, bool explain);
// One thing that happened under `watch`: a line for a person, or of JSON. `file` may be NULL.
void cli_say(cli_call *call, const char *file, const char *kind, const char *text);
// That the server was reached, or with an error that it was lost.
void cli_report_connection(cli_call *call, const scn_error *error);
// Prints the state of a file, sets the exit code, and returns that for --json; NULL on failure.
json_t *cli_report_status(cli_call *call, scn_tracked *tracked);

#endif
