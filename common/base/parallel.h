// Shares a long loop between the calling thread and one more, which lives only as long as the call.
#ifndef SCN_BASE_PARALLEL_H
#define SCN_BASE_PARALLEL_H

#include <stddef.h>

// Starting a thread costs about as much as parsing this many entities.
#define SCN_STRETCH 256

// Calls `body` for each stretch of SCN_STRETCH indices below `count`, in no fixed order and two at
// a time, so a call may write only what belongs to its own indices. A short loop gets no thread.
void scn_parallel_for(size_t count, void (*body)(void *context, size_t start, size_t end),
                      void *context);

#endif
