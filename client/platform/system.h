// The clocks and the environment.
#ifndef SCN_PLATFORM_SYSTEM_H
#define SCN_PLATFORM_SYSTEM_H

#include <stdint.h>

int64_t scn_clock_ms(void);  // since 1970
int64_t scn_steady_ms(void); // from some moment, and never backwards
void scn_sleep_ms(int milliseconds);

// A variable's value in UTF-8, to be released with free(), or NULL when it is unset or empty.
char *scn_environment(const char *name);
// This program's own path, to be released with free(), or NULL.
char *scn_program_path(void);
// Lets this process open as many files as the system allows it.
void scn_raise_descriptor_limit(void);

#endif
