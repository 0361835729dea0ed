#include "client/sdk/signals.h"

// Windows has no SIGPIPE, and gives console events a thread of their own.
void scn_block_signals_on_this_thread(void) {
}
