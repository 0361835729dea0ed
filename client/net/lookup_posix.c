#include "client/net/lookup.h"

// The shared library is linked with `nodelete`, so its code outlasts the thread.
void scn_thread_detach(uv_thread_t thread) {
    pthread_detach(thread);
}
