#include "tests/simulation/seeds.h"

#include "common/base/number.h"
#include "tests/simulation/chance.h"
#include "tests/simulation/disk.h"

#include <signal.h>
#include <stdio.h>
#include <time.h>

static void on_crash(int number) {
    print_seed(); // NOLINT(*-signal-handler,cert-sig30-c,cert-msc54-cpp): it is ending anyway
    _Exit(128 + number);
}

// The sanitizers call this before they report.
void __asan_on_error(void) { // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
    print_seed();
}

bool run_seeds(int argc, char **argv, void (*simulate)(uint64_t seed, bool verbose)) {
    uint64_t first = 1, seeds = 1, seconds = 0;
    bool verbose = false;
    for (int i = 1; i < argc; i++) {
        uint64_t *setting = !strcmp(argv[i], "--seed")      ? &first
                            : !strcmp(argv[i], "--seeds")   ? &seeds
                            : !strcmp(argv[i], "--seconds") ? &seconds
                                                            : NULL;
        if (!strcmp(argv[i], "--verbose")) {
            verbose = true;
        } else if (!setting || !scn_parse_u64(scn_str_of(argv[++i]), setting)) {
            (void)fprintf(stderr,
                          "usage: %s [--seed FIRST] [--seeds COUNT | --seconds S] [--verbose]\n",
                          argv[0]);
            return false;
        }
    }
    (void)signal(SIGABRT, on_crash);
    (void)signal(SIGILL, on_crash);
    disks_install();
    time_t end = time(NULL) + (time_t)seconds;
    uint64_t done = 0;
    while (done < seeds || time(NULL) < end) {
        simulate(first + done++, verbose);
    }
    printf("%llu seeds from %llu: ", (unsigned long long)done, (unsigned long long)first);
    return true;
}
