// The one source of chance in a simulation. libsodium and SQLite draw from it too, so that a seed
// decides everything.
#ifndef SCN_SIMULATION_CHANCE_H
#define SCN_SIMULATION_CHANCE_H

#include "common/base/text.h"

void chance_start(uint64_t seed);
uint64_t chance_seed(void);
size_t below(size_t bound);
bool one_in(size_t odds);
void chance_fill(void *bytes, size_t count);

// Prints the cause and the seed that replays it, and ends the program.
_Noreturn void broken(const char *format, ...) SCN_PRINTF(1, 2);
void print_seed(void);

#endif
