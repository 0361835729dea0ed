// The public interface reports failures through one scn_error for each thread.
#ifndef SCN_SDK_LAST_ERROR_H
#define SCN_SDK_LAST_ERROR_H

#include "common/base/error.h"

// This thread's, to pass wherever a failure would be the public call's own.
scn_error *scn_thread_error(void);

#endif
