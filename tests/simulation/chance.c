#include "tests/simulation/chance.h"

#include <sodium.h>
#include <sqlite3.h>
#include <stdio.h>

static uint64_t first_seed;
static uint64_t state;

// SplitMix64.
static uint64_t next(void) {
    uint64_t bits = state += 0x9E3779B97F4A7C15ULL;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
    return bits ^ bits >> 31;
}

size_t below(size_t bound) {
    return (size_t)(next() % bound);
}

bool one_in(size_t odds) {
    return odds && below(odds) == 0;
}

void chance_fill(void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ((unsigned char *)bytes)[i] = (unsigned char)next();
    }
}

static const char *source_name(void) {
    return "seeded";
}

static uint32_t next_word(void) {
    return (uint32_t)next();
}

void chance_start(uint64_t seed) {
    static randombytes_implementation source = {
        .implementation_name = source_name, .random = next_word, .buf = chance_fill};
    randombytes_set_implementation(&source);
    if (sodium_init() < 0) {
        abort();
    }
    sqlite3_randomness(0, NULL);
    state = first_seed = seed;
}

uint64_t chance_seed(void) {
    return first_seed;
}

void print_seed(void) {
    (void)fprintf(stderr, "replay it with --seed %llu --verbose\n", (unsigned long long)first_seed);
}

void broken(const char *format, ...) {
    scn_buf cause = {0};
    va_list arguments;
    va_start(arguments, format);
    scn_buf_vformat(&cause, format, arguments);
    va_end(arguments);
    (void)fflush(stdout);
    (void)fprintf(stderr, "broken: %s\n", cause.ptr);
    print_seed();
    _Exit(1);
}
