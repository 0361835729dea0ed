#include "client/cli/help.h"

#include "client/cli/arguments.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"

#define LINE_WIDTH 80

const char *cli_flag_label(const cli_flag *flag, scn_arena *arena) {
    scn_buf label = {0};
    if (flag->letter) {
        scn_buf_format(&label, "-%c, ", flag->letter);
    }
    scn_buf_format(&label, "--%s", flag->name);
    if (flag->value) {
        scn_buf_format(&label, " %s", flag->value);
    }
    return scn_buf_move(&label, arena).ptr;
}

static void print_wrapped(cli_call *call, const char *text) {
    while (*text) {
        size_t length = strlen(text);
        if (length > LINE_WIDTH) {
            for (length = LINE_WIDTH; length > 1 && text[length] != ' ';) {
                length--;
            }
        }
        cli_print(call, "%.*s", (int)length, text);
        text += length + (text[length] == ' ');
    }
}

static void print_heading(cli_call *call, const char *heading) {
    cli_print(call, "%s", "");
    cli_print_colored(call, CLI_BOLD, "%s:", heading);
}

static void print_flags(cli_call *call, const cli_flag *flags) {
    for (const cli_flag *flag = flags; flag && flag->name; flag++) {
        cli_print(call, "  %-22s %s", cli_flag_label(flag, &call->arena), flag->help);
    }
}

static void print_command(cli_call *call, const cli_command *command) {
    cli_print(call, "scenesync %s: %s", command->name, command->summary);
    print_heading(call, "Usage");
    cli_print(call, "  scenesync %s%s%s [flags]", command->name, command->usage[0] ? " " : "",
              command->usage);
    if (command->details) {
        cli_print(call, "%s", "");
        print_wrapped(call, command->details);
    }
    print_heading(call, "Flags");
    print_flags(call, command->flags);
    print_flags(call, cli_common_flags);
    print_heading(call, "Example");
    for (const char *line = command->example; *line;) {
        size_t length = strcspn(line, "\n");
        cli_print(call, "  scenesync %.*s", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

static void print_overview(cli_call *call) {
    cli_print(call, "scenesync: edit one game level together, online or offline");
    print_heading(call, "Usage");
    cli_print(call, "  scenesync COMMAND [arguments] [flags]");
    for (const cli_command *command = cli_commands; command->name; command++) {
        if (command->heading) {
            print_heading(call, command->heading);
        }
        cli_print(call, "  %-13s %s", command->name, command->summary);
    }
    print_heading(call, "Flags of every command");
    print_flags(call, cli_common_flags);
    print_heading(call, "Example");
    cli_print(call, "  scenesync login INVITE");
    cli_print(call, "  scenesync clone harbour Harbour.hazel");
    cli_print(call, "  scenesync watch");
}

static void print_group(cli_call *call) {
    cli_print_colored(call, CLI_BOLD, "Usage:");
    cli_print(call, "  scenesync %s COMMAND [arguments] [flags]", call->group);
    print_heading(call, "Commands");
    for (const cli_command *command = cli_commands; command->name; command++) {
        if (cli_is_in_group(command, call->group)) {
            cli_print(call, "  %-15s %s", command->name, command->summary);
        }
    }
    cli_print(call, "%s", "");
    cli_print(call, "`scenesync %s COMMAND --help` explains one.", call->group);
}

static json_t *describe(const cli_command *command) {
    json_t *flags = json_array();
    for (const cli_flag *flag = command->flags; flag && flag->name; flag++) {
        json_array_append_new(flags, json_pack("{ss ss? ss}", "name", flag->name, "value",
                                               flag->value, "help", flag->help));
    }
    return json_pack("{ss ss ss ss so}", "name", command->name, "usage", command->usage, "summary",
                     command->summary, "example", command->example, "flags", flags);
}

void cli_show_help(cli_call *call, const cli_command *command) {
    if (command) {
        print_command(call, command);
        cli_set_result(call, describe(command));
        return;
    }
    (call->group ? print_group : print_overview)(call);
    cli_set_result(call, json_array());
    for (command = cli_commands; command->name; command++) {
        if (!call->group || cli_is_in_group(command, call->group)) {
            json_array_append_new(call->result, describe(command));
        }
    }
}

bool cli_help(cli_call *call) {
    const char *name = cli_argument(call, 0);
    if (cli_argument(call, 1)) {
        name = scn_str_format(&call->arena, "%s %s", name, cli_argument(call, 1)).ptr;
    } else if (name && cli_is_group(name)) {
        call->group = name;
        name = NULL;
    }
    const cli_command *command = name ? cli_find_command(call, name) : NULL;
    if (name && !command) {
        return false;
    }
    cli_show_help(call, command);
    return true;
}
