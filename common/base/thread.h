// What parallel.c needs of the system.
#ifndef SCN_BASE_THREAD_H
#define SCN_BASE_THREAD_H

// Calls `work` on this thread and on a new one, if one can be had, and waits for both.
void scn_run_with_helper(void (*work)(void *context), void *context);
// Adds one to a counter that both share, and returns what it was.
long scn_count_up(long *counter);

#endif
