// Conflicts as a designer reads them: by name, with both values and both authors.
#ifndef SCN_CLI_CONFLICTS_H
#define SCN_CLI_CONFLICTS_H

#include "client/cli/server.h"
#include "common/merge/apply.h"

typedef enum cli_stream {
    CLI_AS_RESULT,
    CLI_AS_NOTICE,
} cli_stream;

// What to call the side that stands, and the side that waits.
typedef struct cli_sides {
    const char *current;
    const char *incoming;
} cli_sides;

#define CLI_SERVER_SIDES ((cli_sides){"now", "waiting"})

// Prints an array in the protocol's form, which may be NULL, and gives each of its objects every
// field that --json promises.
void cli_print_conflicts(cli_call *call, json_t *conflicts, cli_sides sides, cli_stream stream);
// Those that a revision closed, as comments in its diff. `in_full` adds the changes that they held.
void cli_print_closed(cli_call *call, const json_t *conflicts, bool in_full);
// After a diff was applied here, to make `file`: reports its conflicts, and adds to the result.
void cli_report_outcome(cli_call *call, const scn_outcome *outcome, const char *file,
                        cli_sides sides);
// After a request that may have made a revision, whose reply is the result: reports its new
// conflicts, and says how a tracked file gets the revision.
void cli_report_revision(cli_call *call, const cli_scene *scene);

#endif
