#include "client/sdk/last_error.h"

#include <scenesync/scenesync.h>

#if defined(_MSC_VER)
#define THREAD_LOCAL __declspec(thread)
#else
#define THREAD_LOCAL _Thread_local
#endif

scn_error *scn_thread_error(void) {
    static THREAD_LOCAL scn_error error;
    return &error;
}

const char *scn_last_error(void) {
    return scn_thread_error()->message;
}

const char *scn_last_code(void) {
    return scn_status_name(scn_thread_error()->status);
}

const char *scn_version(void) {
    return SCN_VERSION_TEXT;
}
