// The `scenesync` command.
#include "client/cli/arguments.h"
#include "client/cli/help.h"
#include "client/cli/output.h"

#include <uv.h>

static bool wants_color(void) {
    const char *refused = getenv("NO_COLOR");
    return uv_guess_handle(1) == UV_TTY && !(refused && *refused) &&
           !scn_str_is(scn_str_of(getenv("TERM")), "dumb");
}

static bool run(cli_call *call) {
    if (cli_has(call, "version")) {
        cli_print(call, "scenesync %s", SCN_VERSION_TEXT);
        cli_set_result(call, json_pack("{ss}", "version", SCN_VERSION_TEXT));
        return true;
    }
    if (cli_has(call, "help")) {
        cli_show_help(call, call->command);
        return true;
    }
    return call->command->run(call);
}

int main(int count, char **words) {
    cli_call call = {.color = wants_color()};
    if (!cli_parse_arguments(&call, count, words) || !run(&call))
        cli_report_error(&call, &call.error);
    int exit_code = cli_finish_output(&call);

    json_decref(call.result);
    free(call.arguments.items);
    free(call.flags.items);
    scn_arena_free(&call.arena);
    return exit_code;
}
