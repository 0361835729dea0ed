#include "common/merge/value/regions.h"

// One side's progress through its hunks.
typedef struct cursor {
    const scn_hunks *hunks;
    size_t next;
    size_t first;  // of the region that is being gathered
    size_t growth; // of the hunks so far; it may wrap below zero, and wraps back in a sum
} cursor;

static const scn_hunk *peek(const cursor *c) {
    return c->next < c->hunks->count ? &c->hunks->items[c->next] : NULL;
}

static bool inserts(const scn_hunk *hunk) {
    return hunk->start == hunk->end;
}

static bool joins(const cursor *own, const cursor *other, size_t end) {
    const scn_hunk *hunk = peek(own);
    if (!hunk || hunk->start != end) {
        return hunk && hunk->start < end;
    }
    const scn_hunk *last =
        other->next > other->first ? &other->hunks->items[other->next - 1] : NULL;
    return last && last->end == end &&
           ((inserts(last) && inserts(hunk)) || !(last->soft_end || hunk->soft_start));
}

static void take(cursor *c, scn_region *region) {
    const scn_hunk *hunk = &c->hunks->items[c->next++];
    c->growth = hunk->new_end - hunk->end;
    if (hunk->end > region->end[SCN_BASE]) {
        region->end[SCN_BASE] = hunk->end;
    }
}

static scn_side earlier_side(const cursor *cursors) {
    const scn_hunk *ours = peek(&cursors[SCN_OURS]);
    const scn_hunk *theirs = peek(&cursors[SCN_THEIRS]);
    if (!ours || !theirs) {
        return ours ? SCN_OURS : SCN_THEIRS;
    }
    bool first = ours->start < theirs->start || (ours->start == theirs->start && inserts(ours));
    return first ? SCN_OURS : SCN_THEIRS;
}

void scn_find_regions(const scn_hunks sides[2], scn_regions *regions) {
    cursor cursors[2] = {{.hunks = &sides[SCN_OURS]}, {.hunks = &sides[SCN_THEIRS]}};
    while (peek(&cursors[SCN_OURS]) || peek(&cursors[SCN_THEIRS])) {
        cursor *opener = &cursors[earlier_side(cursors)];
        scn_region region = {.start[SCN_BASE] = peek(opener)->start};
        for (size_t side = 0; side < 2; side++) {
            cursors[side].first = cursors[side].next;
            region.start[side] = region.start[SCN_BASE] + cursors[side].growth;
        }
        take(opener, &region);
        for (size_t side = 0, misses = 0; misses < 2; side = !side) {
            misses++;
            if (joins(&cursors[side], &cursors[!side], region.end[SCN_BASE])) {
                take(&cursors[side], &region);
                misses = 0;
            }
        }
        for (size_t side = 0; side < 2; side++) {
            region.changed[side] = cursors[side].next > cursors[side].first;
            region.end[side] = region.end[SCN_BASE] + cursors[side].growth;
        }
        SCN_PUSH(*regions, region);
    }
}
