// The command line of a simulation: [--seed FIRST] [--seeds COUNT | --seconds S] [--verbose].
#ifndef SCN_SIMULATION_SEEDS_H
#define SCN_SIMULATION_SEEDS_H

#include <stdbool.h>
#include <stdint.h>

// Runs each seed on simulated disks, and begins the line of totals. False after a usage error.
bool run_seeds(int argc, char **argv, void (*simulate)(uint64_t seed, bool verbose));

#endif
