// Running another program, such as git, with no shell between.
#ifndef SCN_PLATFORM_PROCESS_H
#define SCN_PLATFORM_PROCESS_H

#include "common/base/error.h"
#include "common/base/text.h"

// Zero it first, and free both buffers.
typedef struct scn_process_result {
    int exit_code;
    scn_buf output;
    scn_buf errors;
} scn_process_result;

// `arguments` ends with NULL and begins with the program, which is looked for on PATH. It runs in
// `folder`, or here when that is NULL. False means that it could not be started.
bool scn_process_run(const char *const *arguments, const char *folder, scn_process_result *result,
                     scn_error *error);

#endif
