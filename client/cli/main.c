// The `scenesync` command.
#include "client/cli/arguments.h"
#include "client/cli/help.h"
#include "client/cli/output.h"
#include "client/platform/console.h"
#include "client/platform/desktop.h"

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
    scn_console_start(&count, &words);
    cli_call call = {.color = scn_console_has_colour(stdout)};
    char *clicked[] = {words[0], "start", NULL};
    if (count == 1 && scn_desktop_started_by_click()) {
        count = 2;
        words = clicked;
    } else if (count == 1) {
        cli_show_help(&call, NULL);
    }
    if (!cli_parse_arguments(&call, count, words) || !run(&call)) {
        cli_report_error(&call, &call.error);
    }
    int exit_code = cli_finish_output(&call);

    scn_session_close(&call.session);
    scn_message_free(&call.reply);
    json_decref(call.result);
    free(call.arguments.items);
    free(call.flags.items);
    scn_arena_free(&call.arena);
    return exit_code;
}
