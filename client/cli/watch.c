// watch.
#include "client/tracked/watch.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/server.h"
#include "client/cli/working.h"
#include "client/cli/workspace.h"
#include "client/platform/console.h"
#include "client/platform/system.h"

static void on_turn(void *user, scn_tracked *tracked, bool explain) {
    cli_report_turn(user, tracked, explain);
}

static void on_connection(void *user, const scn_error *error) {
    cli_report_connection(user, error);
}

static bool should_stop(void *user) {
    (void)user;
    return scn_interrupted();
}

bool cli_watch(cli_call *call) {
    scn_invite invite;
    const char *root = cli_find_workspace(call);
    if (!cli_find_server(call, &invite)) {
        return false;
    }
    if (root) {
        return cli_watch_workspace(call, root, &invite);
    }
    scn_watch_options options = {
        .files = call->arguments.items,
        .file_count = call->arguments.count,
        .pull_only = cli_has(call, "pull-only"),
        .timeout_ms = cli_timeout_ms(call),
        .user = call,
        .should_stop = should_stop,
        .on_turn = on_turn,
        .on_connection = on_connection,
    };
    scn_raise_descriptor_limit();
    scn_interrupts_catch();
    return scn_watch(&invite, &options, &call->error);
}
