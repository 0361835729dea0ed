#include "common/base/nearest.h"

#define LONGEST_WORD 48
#define SHORT_WORD 4 // within two edits of it lies almost any other

static bool alike(char a, char b) {
    return a == b || ((a | 0x20) == (b | 0x20) && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

// Swapping two neighbours is one edit.
static size_t edit_distance(scn_str a, scn_str b) {
    uint8_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a.len; i++) {
        for (size_t j = 0; j <= b.len; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = least(cost[i - 1][j - 1] + !alike(a.ptr[i - 1], b.ptr[j - 1]),
                             least(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && alike(a.ptr[i - 1], b.ptr[j - 2]) &&
                alike(a.ptr[i - 2], b.ptr[j - 1])) {
                best = least(best, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a.len][b.len];
}

bool scn_nearest_consider(scn_nearest *nearest, scn_str word) {
    scn_str typed = nearest->typed;
    size_t allowed = least(typed.len / 2, typed.len <= SHORT_WORD ? 1 : 2);
    if (word.len == 0 || word.len > LONGEST_WORD || typed.len > LONGEST_WORD ||
        word.len > typed.len + allowed || typed.len > word.len + allowed) {
        return false;
    }
    size_t distance = edit_distance(typed, word);
    if (distance > allowed || (nearest->word.len > 0 && distance >= nearest->distance)) {
        return false;
    }
    nearest->word = word;
    nearest->distance = distance;
    return true;
}

const char *scn_nearest_hint(const scn_nearest *nearest, scn_arena *arena) {
    if (nearest->word.len == 0) {
        return "";
    }
    return scn_str_format(arena, " (did you mean %.*s?)", SCN_FMT(nearest->word)).ptr;
}
