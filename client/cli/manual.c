// manual and completion: the man page and the shells' scripts, made from the table of commands.
#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/help.h"
#include "client/cli/output.h"

static bool print_text(cli_call *call, scn_buf *text) {
    cli_set_result(call, json_object());
    bool ok = cli_write_output(call, "-", scn_buf_str(text));
    scn_buf_free(text);
    return ok;
}

// `request` and then `text`, escaped, on a line of their own.
static void add_roff(scn_buf *out, const char *request, const char *text) {
    scn_buf_format(out, "%s\\&", request);
    for (; *text; text++) {
        if (*text == '\'') {
            scn_buf_add_text(out, "\\(aq");
        } else if (*text == '`') {
            scn_buf_add_text(out, "\\(ga");
        } else if (*text == '\n') {
            scn_buf_add_text(out, "\nscenesync "); // only examples have several lines
        } else {
            scn_buf_format(out, *text == '-' ? "\\%c" : "%c", *text);
        }
    }
    scn_buf_add_char(out, '\n');
}

static void add_flags(cli_call *call, scn_buf *out, const cli_flag *flags) {
    for (const cli_flag *flag = flags; flag && flag->name; flag++) {
        add_roff(out, ".TP\n.B ", cli_flag_label(flag, &call->arena));
        add_roff(out, "", flag->help);
    }
}

static void add_command(cli_call *call, scn_buf *out, const cli_command *command) {
    if (command->heading) {
        add_roff(out, ".SH ", command->heading);
    }
    add_roff(out, ".SS ", scn_str_format(&call->arena, "%s %s", command->name, command->usage).ptr);
    add_roff(out, "", command->summary);
    if (command->details) {
        add_roff(out, ".PP\n", command->details);
    }
    add_flags(call, out, command->flags);
    add_roff(out, ".PP\n.EX\nscenesync ", command->example);
    scn_buf_add_text(out, ".EE\n");
}

bool cli_manual(cli_call *call) {
    scn_buf out = {0};
    scn_buf_add_text(
        &out, ".TH SCENESYNC 1 \"\" \"scenesync " SCN_VERSION_TEXT "\"\n"
              ".SH NAME\nscenesync \\- edit one game level together, online or offline\n"
              ".SH SYNOPSIS\n.B scenesync\n.I command\n[arguments] [flags]\n"
              ".SH DESCRIPTION\nFILE is a scene file, NAME is a scene on the server, and SCENE is\n"
              "a NAME or a tracked FILE. ENTITY is an id, or a name that only one entity has.\n"
              "REV is a revision's number or a checkpoint's name. Every command takes:\n");
    add_flags(call, &out, cli_common_flags);
    for (const cli_command *command = cli_commands; command->name; command++) {
        add_command(call, &out, command);
    }
    scn_buf_add_text(
        &out, ".SH ENVIRONMENT\n"
              ".TP\n.B SCENESYNC_URL\nAn invite, used in place of the one that login saved.\n"
              ".TP\n.B SCENESYNC_HOME\nThe folder for settings.\n"
              ".TP\n.B NO_COLOR\nTurns colour off.\n"
              ".SH EXIT STATUS\n"
              ".TP\n.B 0\nDone.\n"
              ".TP\n.B 1\nDone, and something needs a person: conflicts, a held save, differences\n"
              "or faults.\n"
              ".TP\n.B 2\nBad usage or bad input. Nothing was changed.\n"
              ".TP\n.B 3\nThe server could not be reached, or could not store it.\n"
              ".TP\n.B 4\nNot allowed: token, role or certificate.\n"
              ".SH SEE ALSO\n.BR scenesyncd (8)\n");
    return print_text(call, &out);
}

static void add_flag_words(scn_buf *out, const cli_flag *flags) {
    for (const cli_flag *flag = flags; flag && flag->name; flag++) {
        scn_buf_format(out, " --%s", flag->name);
    }
}

// The second words of the commands that begin with `first`, or all first words when it is NULL.
static void add_command_words(scn_buf *out, const char *first) {
    for (const cli_command *command = cli_commands; command->name; command++) {
        size_t length = strcspn(command->name, " ");
        if (!first) {
            scn_buf_format(out, " %.*s", (int)length, command->name);
        } else if (command->name[length] && scn_str_is((scn_str){command->name, length}, first)) {
            scn_buf_add_text(out, command->name + length);
        }
    }
}

// A function that both shells can run. Given the first two words and the place of the cursor, it
// sets `flags` and `choices`; no choices means files.
static void add_offers(scn_buf *out) {
    scn_buf_add_text(out, "_scenesync_offers() {\n    flags='");
    add_flag_words(out, cli_common_flags);
    scn_buf_add_text(out, "'\n    case \"$1 $2 \" in\n");
    for (const cli_command *command = cli_commands; command->name; command++) {
        if (!command->flags) {
            continue;
        }
        scn_buf_format(out, "    '%s '*) flags+='", command->name);
        add_flag_words(out, command->flags);
        scn_buf_add_text(out, "' ;;\n");
    }
    scn_buf_add_text(out, "    esac\n    case \"$3 $1\" in\n    '1 '* | '2 help') choices='");
    add_command_words(out, NULL);
    scn_buf_add_text(out, "' ;;\n    '2 schema') choices='");
    add_command_words(out, "schema");
    scn_buf_add_text(out, "' ;;\n    '2 completion') choices='bash zsh' ;;\n    esac\n}\n\n");
}

static const char bash_script[] =
    "_scenesync() {\n"
    "    local flags choices='' word=${COMP_WORDS[COMP_CWORD]}\n"
    "    _scenesync_offers \"${COMP_WORDS[1]}\" \"${COMP_WORDS[2]-}\" \"$COMP_CWORD\"\n"
    "    [[ $word == -* ]] && choices=$flags\n"
    "    read -rd '' -a COMPREPLY < <(compgen -W \"$choices\" -- \"$word\") || true\n"
    "}\n\n"
    "complete -o default -F _scenesync scenesync\n";

static const char zsh_script[] =
    "_scenesync() {\n"
    "    local flags choices=''\n"
    "    _scenesync_offers \"${words[2]}\" \"${words[3]}\" $((CURRENT - 1))\n"
    "    [[ $PREFIX == -* ]] && choices=$flags\n"
    "    if [[ -n $choices ]]; then compadd -- ${=choices}; else _files; fi\n"
    "}\n\n"
    "if [[ ${funcstack[1]} == _scenesync ]]; then _scenesync; else compdef _scenesync scenesync; "
    "fi\n";

bool cli_completion(cli_call *call) {
    const char *shell = cli_argument(call, 0);
    bool is_zsh = strcmp(shell, "zsh") == 0;
    if (!is_zsh && strcmp(shell, "bash") != 0) {
        return cli_usage_error(call, "SHELL is bash or zsh, not `%s`", shell);
    }
    scn_buf out = {0};
    scn_buf_add_text(&out, is_zsh ? "#compdef scenesync\n" : "# shellcheck shell=bash\n");
    add_offers(&out);
    scn_buf_add_text(&out, is_zsh ? zsh_script : bash_script);
    return print_text(call, &out);
}
