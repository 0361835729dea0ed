// The one error type. A function that can fail takes a scn_error last, returns false or NULL, and
// leaves a message for a person: the cause, then the remedy. Callers add context on the way up.
#ifndef SCN_BASE_ERROR_H
#define SCN_BASE_ERROR_H

#include "common/base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum scn_status {
    SCN_OK,
    SCN_BAD_INPUT,   // a file, diff, message or argument cannot be read
    SCN_NOT_FOUND,   // no such scene, entity, field, revision or user
    SCN_EXISTS,      // the name is taken
    SCN_SCHEMA,      // the change would leave a scene that its engine cannot load
    SCN_LIMIT,       // past one of the limits in limits.h
    SCN_CONFLICT,    // an all-or-nothing request met a conflict or a lock
    SCN_IO,          // a local file cannot be read or written
    SCN_UNREACHABLE, // the server cannot be reached; trying again is safe
    SCN_STORAGE,     // the store cannot take it now; trying again is safe
    SCN_DENIED,      // token, role or certificate
    SCN_VERSION,     // a protocol or store format that this build does not know
} scn_status;

typedef struct scn_error {
    scn_status status;
    char message[640];
} scn_error;

// Fills `error`, which may be NULL, and returns false, for `return scn_fail(...)`.
bool scn_fail(scn_error *error, scn_status status, const char *format, ...) SCN_PRINTF(3, 4);
// Puts "context: " before the message and returns false.
bool scn_error_context(scn_error *error, const char *format, ...) SCN_PRINTF(2, 3);

// The name that a status has in the protocol and in JSON output, such as "not_found".
const char *scn_status_name(scn_status status);
// An unknown name, as a newer peer may send, gives SCN_BAD_INPUT.
scn_status scn_status_named(const char *name);
int scn_status_exit_code(scn_status status);

#endif
