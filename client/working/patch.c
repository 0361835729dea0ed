// A patch is a run of "OFFSET LENGTH COUNT ", each followed by COUNT bytes: first copy that much
// from the base, and then add those bytes.
#include "client/working/patch.h"

#include "common/base/number.h"

#define ANCHOR_BYTES ((size_t)512) // longer than what neighbouring entities have in common
#define REACH_BYTES ((size_t)32 << 10)
#define MOST_MISSES 64 // in a row
#define LARGEST_SHARE 8

static size_t common_length(scn_str a, scn_str b) {
    size_t most = a.len < b.len ? a.len : b.len;
    size_t length = 0;
    while (length + ANCHOR_BYTES <= most &&
           memcmp(a.ptr + length, b.ptr + length, ANCHOR_BYTES) == 0) {
        length += ANCHOR_BYTES;
    }
    while (length < most && a.ptr[length] == b.ptr[length]) {
        length++;
    }
    return length;
}

// Moves `*at` to where the base has `anchor`, if that is within reach.
static bool find_nearby(scn_str base, const char *anchor, size_t *at) {
    size_t end = *at + REACH_BYTES;
    for (size_t i = *at > REACH_BYTES ? *at - REACH_BYTES : 0;
         i < end && i + ANCHOR_BYTES <= base.len; i++) {
        if (memcmp(base.ptr + i, anchor, 8) == 0 &&
            memcmp(base.ptr + i, anchor, ANCHOR_BYTES) == 0) {
            *at = i;
            return true;
        }
    }
    return false;
}

static void add_piece(scn_buf *patch, size_t offset, size_t shared, scn_str fresh) {
    scn_buf_format(patch, "%zu %zu %zu ", offset, shared, fresh.len);
    scn_buf_add(patch, fresh);
}

void scn_patch_of_all(scn_str text, scn_buf *patch) {
    add_piece(patch, 0, text.len, (scn_str){0});
}

void scn_patch_of_none(scn_str text, scn_buf *patch) {
    add_piece(patch, 0, 0, text);
}

bool scn_patch_make(scn_str base, scn_str text, scn_buf *patch) {
    if (!text.ptr || !base.ptr) {
        return false;
    }
    size_t budget = patch->len + text.len / LARGEST_SHARE;
    for (size_t from = 0; text.len && patch->len <= budget;) {
        size_t offset = from;
        size_t shared = common_length(scn_str_slice(base, from, base.len), text);
        from += shared;
        text = scn_str_slice(text, shared, text.len);
        size_t fresh = ANCHOR_BYTES;
        for (; fresh + ANCHOR_BYTES <= text.len && !find_nearby(base, text.ptr + fresh, &from);
             fresh += ANCHOR_BYTES) {
            if (fresh == MOST_MISSES * ANCHOR_BYTES) {
                return false;
            }
        }
        fresh = fresh + ANCHOR_BYTES <= text.len ? fresh : text.len;
        add_piece(patch, offset, shared, scn_str_slice(text, 0, fresh));
        text = scn_str_slice(text, fresh, text.len);
    }
    return patch->len <= budget;
}

static bool take_number(scn_str *patch, uint64_t *number) {
    const char *space = patch->len ? memchr(patch->ptr, ' ', patch->len) : NULL;
    if (!space) {
        return false;
    }
    scn_str digits = {patch->ptr, (size_t)(space - patch->ptr)};
    *patch = scn_str_slice(*patch, digits.len + 1, patch->len);
    return scn_parse_u64(digits, number);
}

bool scn_patch_apply(scn_str base, scn_str patch, scn_buf *text) {
    while (patch.len) {
        uint64_t offset;
        uint64_t shared;
        uint64_t fresh;
        if (!take_number(&patch, &offset) || !take_number(&patch, &shared) ||
            !take_number(&patch, &fresh) || offset > base.len || shared > base.len - offset ||
            fresh > patch.len) {
            return false;
        }
        scn_buf_add(text, scn_str_slice(base, (size_t)offset, (size_t)(offset + shared)));
        scn_buf_add(text, scn_str_slice(patch, 0, (size_t)fresh));
        patch = scn_str_slice(patch, (size_t)fresh, patch.len);
    }
    return true;
}
