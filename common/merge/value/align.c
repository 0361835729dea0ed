// Myers' greedy algorithm, run from each end. A match is certain if both runs make it.
#include "common/merge/value/align.h"

// Past either bound a run keeps only the common start, and what lies between counts as replaced.
enum {
    MOST_EDITS = 1500,
    MOST_STEPS_PER_SYMBOL = 64
};

// The symbols that the other sequence has too, in the direction of one run.
typedef struct shared {
    uint32_t *symbols;
    uint32_t *indexes; // where each stands in the whole sequence
    long count;
} shared;

uint8_t *scn_count_symbols(scn_symbols symbols, size_t kinds, scn_arena *arena) {
    uint8_t *counts = memset(scn_arena_alloc(arena, kinds + 1), 0, kinds + 1);
    for (size_t i = 0; i < symbols.count; i++) {
        if (counts[symbols.items[i]] < 2) {
            counts[symbols.items[i]]++;
        }
    }
    return counts;
}

static shared shared_with(scn_symbols own, const uint8_t *others, bool backward, scn_arena *arena) {
    shared kept = {scn_arena_alloc(arena, own.count * sizeof(uint32_t)),
                   scn_arena_alloc(arena, own.count * sizeof(uint32_t)), 0};
    for (size_t step = 0; step < own.count; step++) {
        size_t i = backward ? own.count - 1 - step : step;
        if (others[own.items[i]]) {
            kept.symbols[kept.count] = own.items[i];
            kept.indexes[kept.count++] = (uint32_t)i;
        }
    }
    return kept;
}

// Row d of the trace has, for each diagonal k = x - y in -d, -d + 2 ... d, the furthest x that d
// edits reach.
static long *cell(long *trace, long d, long k) {
    return &trace[d * (d + 1) / 2 + (k + d) / 2];
}

static bool came_by_insertion(long *trace, long d, long k) {
    return k == -d || (k != d && *cell(trace, d - 1, k - 1) < *cell(trace, d - 1, k + 1));
}

static long run_start(long *trace, long d, long k) {
    if (d == 0) {
        return 0;
    }
    return came_by_insertion(trace, d, k) ? *cell(trace, d - 1, k + 1)
                                          : *cell(trace, d - 1, k - 1) + 1;
}

static void trace_back(long *trace, long d, long k, const shared *a, const shared *b,
                       uint32_t *matches) {
    for (; d >= 0; d--) {
        for (long x = run_start(trace, d, k); x < *cell(trace, d, k); x++) {
            matches[a->indexes[x]] = b->indexes[x - k];
        }
        k += d > 0 && came_by_insertion(trace, d, k) ? 1 : -1;
    }
}

static void match_ends(const shared *a, const shared *b, uint32_t *matches) {
    long shorter = a->count < b->count ? a->count : b->count;
    long head = 0;
    for (; head < shorter && a->symbols[head] == b->symbols[head]; head++) {
        matches[a->indexes[head]] = b->indexes[head];
    }
    for (long back = 1;
         back <= shorter - head && a->symbols[a->count - back] == b->symbols[b->count - back];
         back++) {
        matches[a->indexes[a->count - back]] = b->indexes[b->count - back];
    }
}

static void match_greedily(const shared *a, const shared *b, uint32_t *matches) {
    long *trace = NULL;
    int64_t steps_left = (int64_t)(a->count + b->count + MOST_EDITS) * MOST_STEPS_PER_SYMBOL;
    for (long d = 0; d <= MOST_EDITS && steps_left > 0; d++) {
        trace = scn_resize(trace, (size_t)((d + 1) * (d + 2) / 2), sizeof *trace);
        for (long k = -d; k <= d; k += 2) {
            long x = run_start(trace, d, k);
            for (; x < a->count && x - k < b->count && a->symbols[x] == b->symbols[x - k]; x++) {
                steps_left--;
            }
            *cell(trace, d, k) = x;
            if (x >= a->count && x - k >= b->count) {
                trace_back(trace, d, k, a, b, matches);
                free(trace);
                return;
            }
        }
    }
    free(trace);
    match_ends(a, b, matches);
}

uint32_t *scn_align(scn_symbols a, scn_symbols b, size_t kinds, scn_arena *arena) {
    scn_arena scratch = {0};
    const uint8_t *in_a = scn_count_symbols(a, kinds, &scratch);
    const uint8_t *in_b = scn_count_symbols(b, kinds, &scratch);
    size_t size = (a.count + 1) * sizeof(uint32_t);
    uint32_t *runs[] = {scn_arena_alloc(arena, size), scn_arena_alloc(&scratch, size)};
    for (size_t backward = 0; backward < 2; backward++) {
        shared of_a = shared_with(a, in_b, backward, &scratch);
        shared of_b = shared_with(b, in_a, backward, &scratch);
        match_greedily(&of_a, &of_b, memset(runs[backward], 0xFF, size));
    }
    for (size_t i = 0; i < a.count; i++) {
        if (runs[0][i] != runs[1][i]) {
            runs[0][i] = SCN_UNMATCHED;
        }
    }
    scn_arena_free(&scratch);
    return runs[0];
}

void scn_keep_rising(uint32_t *values, size_t count) {
    // tails[n] ends the best subsequence of n + 1 values so far; before[i] precedes i in its own.
    size_t *tails = scn_alloc((2 * count + 1) * sizeof *tails);
    size_t *before = tails + count;
    size_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i] == SCN_UNMATCHED) {
            continue;
        }
        size_t low = 0;
        for (size_t high = longest; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (values[tails[middle]] < values[i]) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        before[i] = low ? tails[low - 1] : count;
        tails[low] = i;
        longest += low == longest;
    }
    size_t kept = longest ? tails[longest - 1] : count;
    for (size_t i = count; i--;) {
        if (i == kept) {
            kept = before[i];
        } else {
            values[i] = SCN_UNMATCHED;
        }
    }
    free(tails);
}
