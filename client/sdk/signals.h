// Signals belong to the host's threads.
#ifndef SCN_SDK_SIGNALS_H
#define SCN_SDK_SIGNALS_H

// Also turns SIGPIPE on this thread into an error of the write.
void scn_block_signals_on_this_thread(void);

#endif
