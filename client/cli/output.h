// Everything that the command prints. Results go to standard output, and notices and errors to
// standard error. Controls and stray bytes are escaped, so users' text can be passed as it is.
#ifndef SCN_CLI_OUTPUT_H
#define SCN_CLI_OUTPUT_H

#include "client/cli/call.h"
#include "common/yaml/node.h"

typedef enum cli_color {
    CLI_PLAIN,
    CLI_BOLD,
    CLI_DIM,
    CLI_RED,
    CLI_GREEN,
    CLI_YELLOW,
} cli_color;

// One line of the result, without its line break. Prints nothing under --json.
void cli_print(cli_call *call, const char *format, ...) SCN_PRINTF(2, 3);
void cli_print_colored(cli_call *call, cli_color color, const char *format, ...) SCN_PRINTF(3, 4);
// A scene, diff or schema: byte for byte, except that a terminal gets it escaped. Prints nothing
// under --json.
void cli_print_document(cli_call *call, scn_str text);
// The same, with each kind of change in its own colour.
void cli_print_diff(cli_call *call, scn_str text);

// One line on standard error, with or without --json.
void cli_notice(const char *format, ...) SCN_PRINTF(1, 2);
// Our own text on a terminal, until anything else is printed.
void cli_passing_notice(const char *text);
// Prints an error and raises the exit code to match it, for a command that goes on with its other
// files. Under --json the worst error becomes the result's "error".
void cli_report_error(cli_call *call, const scn_error *error);

// Sets what --json prints, and takes the reference.
void cli_set_result(cli_call *call, json_t *result);
// For a command that runs until interrupted: prints one JSON line at once. Takes the reference.
void cli_stream_json(cli_call *call, json_t *event);
// A JSON string from any bytes. The second gives null for an empty one.
json_t *cli_json_text(scn_str text);
json_t *cli_json_optional(scn_str text);
// A YAML value in the JSON view, where every scalar is a string. NULL gives null.
json_t *cli_json_node(const scn_node *value);

// "" or "s", and "entity" or "entities".
const char *cli_plural(size_t count);
const char *cli_entities(size_t count);

// Prints the JSON document, if one is due, and returns the exit code.
int cli_finish_output(cli_call *call);

#endif
