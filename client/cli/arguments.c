#include "client/cli/arguments.h"

#include "client/cli/commands.h"
#include "common/base/nearest.h"
#include "common/base/number.h"

#define DEFAULT_TIMEOUT_MS 30000
#define LONGEST_DURATION_MS (100 * 365 * 24 * 3600e3)

// Negative numbers, "-" and a YAML list's "- item" are values.
static bool is_flag(const char *word) {
    return word[0] == '-' && word[1] != '\0' && !strchr("0123456789. ", word[1]);
}

static const cli_flag *find_in(const cli_flag *flags, scn_str name, char letter,
                               scn_nearest *best) {
    for (const cli_flag *flag = flags; flag && flag->name; flag++) {
        if (letter ? flag->letter == letter : scn_str_is(name, flag->name)) {
            return flag;
        }
        scn_nearest_consider(best, scn_str_of(flag->name));
    }
    return NULL;
}

static const cli_flag *find_flag(cli_call *call, const char *word, const char **attached) {
    bool is_long = word[1] == '-';
    const char *name = word + (is_long ? 2 : 1);
    scn_nearest best = {.typed = {name, strcspn(name, "=")}};
    char letter = is_long ? '\0' : name[0];
    if (is_long) {
        *attached = name[best.typed.len] == '=' ? name + best.typed.len + 1 : NULL;
    } else {
        *attached = name[1] ? name + 1 : NULL;
    }

    const cli_flag *own = call->command ? call->command->flags : NULL;
    const cli_flag *flag = find_in(own, best.typed, letter, &best);
    if (!flag) {
        flag = find_in(cli_common_flags, best.typed, letter, &best);
    }
    if (flag) {
        return flag;
    }
    scn_str shown = {word, strcspn(word, "=")};
    if (best.word.len > 0) {
        cli_usage_error(call, "there is no flag %.*s (did you mean --%s?)", SCN_FMT(shown),
                        best.word.ptr);
    } else {
        cli_usage_error(call, "there is no flag %.*s (put -- before a value that begins with -)",
                        SCN_FMT(shown));
    }
    return NULL;
}

// Reads the flag at `words[*at]`, and moves `*at` to its value when that is the next word.
static bool read_flag(cli_call *call, int count, char **words, int *at) {
    const char *value;
    const cli_flag *flag = find_flag(call, words[*at], &value);
    if (!flag) {
        return false;
    }
    if (!flag->value && value) {
        return cli_usage_error(call, "--%s takes no value", flag->name);
    }
    if (flag->value && !value) {
        if (*at + 1 == count) {
            return cli_usage_error(call, "--%s needs a value, %s", flag->name, flag->value);
        }
        value = words[++*at];
    }
    SCN_PUSH(call->flags, (cli_given_flag){flag, value ? value : ""});
    return true;
}

bool cli_is_in_group(const cli_command *command, const char *group) {
    size_t length = strlen(group);
    return strncmp(command->name, group, length) == 0 && command->name[length] == ' ';
}

bool cli_is_group(const char *word) {
    for (const cli_command *command = cli_commands; command->name; command++) {
        if (cli_is_in_group(command, word)) {
            return true;
        }
    }
    return false;
}

static const char *second_words(cli_call *call, const char *first) {
    size_t length = strlen(first);
    scn_buf words = {0};
    for (const cli_command *command = cli_commands; command->name; command++) {
        if (cli_is_in_group(command, first)) {
            scn_buf_format(&words, "%s%s", words.len ? ", " : "", command->name + length + 1);
        }
    }
    return scn_buf_move(&words, &call->arena).ptr;
}

const cli_command *cli_find_command(cli_call *call, const char *name) {
    scn_nearest best = {.typed = scn_str_of(name)};
    for (const cli_command *command = cli_commands; command->name; command++) {
        if (strcmp(command->name, name) == 0) {
            return command;
        }
        scn_nearest_consider(&best, scn_str_of(command->name));
    }
    if (strstr(name, "token=")) {
        cli_usage_error(call, "an invite is not a command (did you mean `login INVITE`?)");
    } else if (cli_is_group(name)) {
        cli_usage_error(call, "`%s` needs a second word: %s", name, second_words(call, name));
    } else if (best.word.len > 0) {
        cli_usage_error(call, "there is no command `%s` (did you mean `%s`?)", name, best.word.ptr);
    } else {
        cli_usage_error(call, "there is no command `%s`", name);
    }
    return NULL;
}

static bool read_words(cli_call *call, int count, char **words) {
    bool flags_ended = false;
    for (int at = 1; at < count; at++) {
        const char *word = words[at];
        if (!flags_ended && strcmp(word, "--") == 0) {
            flags_ended = true;
        } else if (!flags_ended && is_flag(word)) {
            if (!read_flag(call, count, words, &at)) {
                return false;
            }
        } else if (call->command) {
            SCN_PUSH(call->arguments, word);
        } else if (!call->group && cli_is_group(word)) {
            call->group = word;
        } else {
            if (call->group) {
                word = scn_str_format(&call->arena, "%s %s", call->group, word).ptr;
            }
            call->command = cli_find_command(call, word);
            if (!call->command) {
                return false;
            }
        }
    }
    if (call->command || cli_has(call, "help") || cli_has(call, "version")) {
        return true;
    }
    return call->group ? cli_find_command(call, call->group) != NULL
                       : cli_usage_error(call, "a command is needed");
}

bool cli_parse_arguments(cli_call *call, int count, char **words) {
    if (!read_words(call, count, words)) {
        for (int at = 1; at < count && strcmp(words[at], "--") != 0; at++) {
            call->json = call->json || strcmp(words[at], "--json") == 0;
        }
        return false;
    }
    call->json = cli_has(call, "json");
    if (cli_has(call, "help") || cli_has(call, "version")) {
        return true;
    }

    const cli_command *command = call->command;
    size_t given = call->arguments.count;
    if (given < command->least || given > command->most) {
        return cli_usage_error(call, "too %s arguments (usage: scenesync %s%s%s)",
                               given < command->least ? "few" : "many", command->name,
                               command->usage[0] ? " " : "", command->usage);
    }
    call->timeout_ms = DEFAULT_TIMEOUT_MS;
    return cli_duration(call, "timeout", &call->timeout_ms);
}

bool cli_parse_duration(const char *text, uint64_t *milliseconds) {
    static const struct {
        const char *suffix;
        double milliseconds;
    } units[] = {{"", 1e3},     {"ms", 1},      {"s", 1e3},     {"m", 60e3},
                 {"h", 3600e3}, {"d", 86400e3}, {"w", 604800e3}};
    size_t digits = strspn(text, "0123456789.");
    double amount;
    if (digits == 0 || !scn_parse_double((scn_str){text, digits}, &amount)) {
        return false;
    }
    for (size_t i = 0; i < SCN_COUNT(units); i++) {
        double total = amount * units[i].milliseconds;
        if (strcmp(text + digits, units[i].suffix) == 0 && total >= 1 &&
            total <= LONGEST_DURATION_MS) {
            *milliseconds = (uint64_t)total;
            return true;
        }
    }
    return false;
}

bool cli_duration(cli_call *call, const char *flag, uint64_t *milliseconds) {
    const char *text = cli_value(call, flag);
    return !text || cli_parse_duration(text, milliseconds) ||
           cli_usage_error(call, "--%s needs a length of time such as 30s, 10m, 2h or 7d, not `%s`",
                           flag, text);
}

bool cli_number(cli_call *call, const char *flag, uint64_t *number) {
    const char *text = cli_value(call, flag);
    return !text || (scn_parse_u64(scn_str_of(text), number) && *number <= INT64_MAX) ||
           cli_usage_error(call, "--%s needs a whole number, not `%s`", flag, text);
}
