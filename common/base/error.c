#include "common/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int exit_code;
} statuses[] = {
    [SCN_OK] = {"ok", 0},
    [SCN_BAD_INPUT] = {"bad_input", 2},
    [SCN_NOT_FOUND] = {"not_found", 2},
    [SCN_EXISTS] = {"exists", 2},
    [SCN_SCHEMA] = {"schema", 2},
    [SCN_LIMIT] = {"limit", 2},
    [SCN_CONFLICT] = {"conflict", 1},
    [SCN_IO] = {"io", 2},
    [SCN_UNREACHABLE] = {"unreachable", 3},
    [SCN_STORAGE] = {"storage", 3},
    [SCN_DENIED] = {"denied", 4},
    [SCN_VERSION] = {"version", 2},
};

bool scn_fail(scn_error *error, scn_status status, const char *format, ...) {
    if (!error) {
        return false;
    }
    // The arguments may point into the message that this replaces.
    scn_error made = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(made.message, sizeof made.message, format, arguments);
    va_end(arguments);
    *error = made;
    return false;
}

bool scn_error_context(scn_error *error, const char *format, ...) {
    if (!error) {
        return false;
    }
    char context[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    return scn_fail(error, error->status, "%s: %s", context, error->message);
}

const char *scn_status_name(scn_status status) {
    return statuses[status].name;
}

scn_status scn_status_named(const char *name) {
    for (size_t i = 0; name && i < SCN_COUNT(statuses); i++) {
        if (strcmp(statuses[i].name, name) == 0) {
            return (scn_status)i;
        }
    }
    return SCN_BAD_INPUT;
}

int scn_status_exit_code(scn_status status) {
    return statuses[status].exit_code;
}
