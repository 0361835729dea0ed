#include "client/cli/call.h"

const char *cli_argument(const cli_call *call, size_t index) {
    return index < call->arguments.count ? call->arguments.items[index] : NULL;
}

const char *cli_value(const cli_call *call, const char *flag) {
    for (size_t i = call->flags.count; i-- > 0;) {
        if (strcmp(call->flags.items[i].flag->name, flag) == 0) {
            return call->flags.items[i].value;
        }
    }
    return NULL;
}

bool cli_has(const cli_call *call, const char *flag) {
    return cli_value(call, flag) != NULL;
}

bool cli_usage_error(cli_call *call, const char *format, ...) {
    scn_buf cause = {0};
    va_list arguments;
    va_start(arguments, format);
    scn_buf_vformat(&cause, format, arguments);
    va_end(arguments);
    scn_fail(&call->error, SCN_BAD_INPUT, "%s; see `scenesync %s%s--help`", cause.ptr,
             call->command ? call->command->name : "", call->command ? " " : "");
    scn_buf_free(&cause);
    return false;
}

void cli_needs_attention(cli_call *call) {
    if (call->exit_code < 1) {
        call->exit_code = 1;
    }
}
