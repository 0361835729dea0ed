// An entity is written in a canonical form, which is then hashed with BLAKE2b.
#include "common/scene/digest.h"

#include "common/base/number.h"
#include "common/base/parallel.h"
#include "common/scene/internal.h"

#include <sodium.h>

enum {
    LONGEST_FLOAT = 30,
    LARGEST_SCALE = 60,
    EXACT_IN_FLOAT = 1 << 24,
    FEW_ENTRIES = 24,
};

typedef struct canon {
    scn_buf bytes;
    scn_arena arena;
    const scn_node *list; // in the settings, the empty entity list
} canon;

// Both as little-endian numbers, modulo 2^128.
static void add_digest(scn_digest *sum, scn_digest term, int sign) {
    int carry = 0;
    for (size_t i = 0; i < SCN_DIGEST_BYTES; i++) {
        int total = sum->bytes[i] + sign * term.bytes[i] + carry;
        sum->bytes[i] = (unsigned char)total;
        carry = total < 0 ? -1 : total >> 8;
    }
}

// Hashes and removes what was written from `start` on.
static scn_digest take_digest(canon *c, size_t start) {
    scn_digest digest;
    crypto_generichash(digest.bytes, sizeof digest.bytes, (unsigned char *)c->bytes.ptr + start,
                       c->bytes.len - start, NULL, 0);
    scn_buf_set_len(&c->bytes, start);
    return digest;
}

// A letter for the kind of thing, and its size or value in groups of seven bits.
static void put(canon *c, char kind, uint64_t number, scn_str text) {
    char *at = scn_buf_reserve(&c->bytes, text.len + 11);
    *at++ = kind;
    for (; number >= 0x80; number >>= 7) {
        *at++ = (char)(number | 0x80);
    }
    *at++ = (char)number;
    if (text.len) {
        memcpy(at, text.ptr, text.len);
    }
    c->bytes.len = (size_t)(at - c->bytes.ptr) + text.len;
}

static long exponent_of(scn_str text) {
    bool negative = text.ptr[0] == '-';
    size_t sign = negative || text.ptr[0] == '+';
    uint64_t size;
    if (!scn_parse_u64(scn_str_slice(text, sign, text.len), &size) || size > LARGEST_SCALE) {
        size = 2 * (uint64_t)LARGEST_SCALE;
    }
    return negative ? -(long)size : (long)size;
}

// The float that a number spells. False for what a float cannot tell apart: large integers, and
// more digits than a float has. It avoids strtod, which is slow and differs between platforms.
static bool as_float(scn_str text, float *number) {
    if (text.len > LONGEST_FLOAT || text.ptr[0] > '9' || !scn_is_number(text)) {
        return false;
    }
    double digits = 0;
    long scale = 0;
    bool fraction = false;
    size_t at = text.ptr[0] == '-' || text.ptr[0] == '+';
    for (; at < text.len && (text.ptr[at] | 0x20) != 'e'; at++) {
        char byte = text.ptr[at];
        if (byte == '.') {
            fraction = true;
        } else if (byte > '9' || (digits >= 1e8 && byte != '0')) {
            return false;
        } else if (digits < 1e8) {
            digits = digits * 10 + (byte - '0');
            scale -= fraction;
        } else {
            scale += !fraction;
        }
    }
    if (at < text.len) {
        scale += exponent_of(scn_str_slice(text, at + 1, text.len));
    }
    double power = 1;
    for (long i = labs(scale); i; i--) {
        power *= 10;
    }
    double size = scale < 0 ? digits / power : digits * power;
    if (size > 1e38 || (digits > 0 && size < 1e-37) ||
        (size > EXACT_IN_FLOAT && !fraction && at == text.len)) {
        return false;
    }
    *number = (float)(text.ptr[0] == '-' && digits > 0 ? -size : size);
    return true;
}

// The name "1.0" is not the name "1".
static bool is_text_key(scn_str key) {
    static const char *const endings[] = {"Tag", "tag", "Name", "name", "Text", "String", "Path"};
    for (size_t i = 0; key.len && i < SCN_COUNT(endings); i++) {
        size_t len = strlen(endings[i]);
        if (key.ptr[key.len - 1] == endings[i][len - 1] && scn_str_ends(key, endings[i])) {
            return true;
        }
    }
    return false;
}

static void put_scalar(canon *c, const scn_node *node) {
    float number;
    uint32_t bits;
    if (node->text.len && as_float(node->text, &number) && !is_text_key(node->key)) {
        memcpy(&bits, &number, sizeof bits);
        put(c, 'f', bits, (scn_str){0});
    } else if (scn_node_is_null(node)) {
        put(c, 'n', 0, (scn_str){0});
    } else {
        bool is_flag = scn_is_flag(node->text) && !is_text_key(node->key);
        put(c, 's', node->text.len, is_flag ? scn_fold_flag(node->text) : node->text);
    }
}

// Any fixed order will do. Repeated keys keep theirs, since the first is the one that counts.
static int by_key(const void *a, const void *b) {
    const scn_node *left = *(const scn_node *const *)a;
    const scn_node *right = *(const scn_node *const *)b;
    if (left->key.len != right->key.len) {
        return left->key.len < right->key.len ? -1 : 1;
    }
    int order = scn_str_compare(left->key, right->key);
    return order ? order : (left > right) - (left < right);
}

static void sort_entries(const scn_node **entries, size_t count) {
    if (count > FEW_ENTRIES) {
        qsort((void *)entries, count, sizeof(const scn_node *), by_key);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const scn_node *entry = entries[i];
        size_t at = i;
        for (; at && by_key((const void *)&entries[at - 1], (const void *)&entry) > 0; at--) {
            entries[at] = entries[at - 1];
        }
        entries[at] = entry;
    }
}

static void put_node(canon *c, const scn_node *node);

static void put_map(canon *c, const scn_node *map, const scn_node *ignored) {
    const scn_node **entries = scn_arena_alloc(&c->arena, map->count * sizeof(const scn_node *));
    size_t count = 0;
    for (size_t i = 0; i < map->count; i++) {
        if (&map->items[i] != c->list && !(ignored && scn_node_get(ignored, map->items[i].key))) {
            entries[count++] = &map->items[i];
        }
    }
    sort_entries(entries, count);
    put(c, 'm', count, (scn_str){0});
    for (size_t i = 0; i < count; i++) {
        put(c, 'k', entries[i]->key.len, entries[i]->key);
        put_node(c, entries[i]);
    }
}

// Script fields and listed components, whose order means nothing.
static bool has_named_items(const scn_node *list) {
    static const char *const identities[] = {"Name", "name", "guid", "ComponentName", NULL};
    for (size_t i = 0; i < list->count; i++) {
        const scn_node *item = &list->items[i];
        if (item->kind != SCN_MAP) {
            return false;
        }
        bool named = item->count == 1 && item->items[0].kind == SCN_MAP;
        for (size_t j = 0; item->count > 1 && j < item->count && !named; j++) {
            named = scn_str_among(item->items[j].key, identities);
        }
        if (!named) {
            return false;
        }
    }
    return list->count > 1;
}

static void put_node(canon *c, const scn_node *node) {
    if (node->kind == SCN_SCALAR) {
        put_scalar(c, node);
    } else if (node->kind == SCN_MAP) {
        put_map(c, node, NULL);
    } else if (has_named_items(node)) {
        scn_digest sum = {0};
        for (size_t i = 0, start = c->bytes.len; i < node->count; i++) {
            put_node(c, &node->items[i]);
            add_digest(&sum, take_digest(c, start), 1);
        }
        put(c, 'u', node->count, (scn_str){(const char *)sum.bytes, sizeof sum.bytes});
    } else {
        put(c, 'l', node->count, (scn_str){0});
        for (size_t i = 0; i < node->count; i++) {
            put_node(c, &node->items[i]);
        }
    }
}

static scn_digest digest_of(canon *c, const scn_scene *scene, const scn_entity *entity) {
    scn_arena_reset(&c->arena);
    const scn_node *root = scn_entity_parse(entity, &c->arena);
    bool is_settings = scn_str_is(scn_entity_id(entity), SCN_SETTINGS_ID);
    c->list = is_settings ? scn_path_follow(root, scn_scene_list_path(scene)) : NULL;
    put(c, is_settings ? 'S' : 'E', 0, (scn_str){0});
    put_map(c, root, is_settings ? scn_scene_schema(scene)->editor_owns : NULL);
    return take_digest(c, 0);
}

typedef struct summing {
    const scn_scene *scene;
    scn_digest *sums; // of each stretch of slots
} summing;

static void sum_stretch(void *context, size_t start, size_t end) {
    const summing *s = context;
    canon c = {0};
    scn_digest sum = {0};
    for (size_t slot = start; slot < end; slot++) {
        const scn_entity *entity =
            slot ? s->scene->slots.items[slot].entity : s->scene->envelope.settings;
        if (entity) {
            add_digest(&sum, digest_of(&c, s->scene, entity), 1);
        }
    }
    scn_buf_free(&c.bytes);
    scn_arena_free(&c.arena);
    s->sums[start / SCN_STRETCH] = sum;
}

scn_digest scn_scene_digest(const scn_scene *scene) {
    size_t stretches = (scene->slots.count + SCN_STRETCH - 1) / SCN_STRETCH;
    summing s = {scene, scn_alloc(stretches * sizeof *s.sums)};
    scn_parallel_for(scene->slots.count, sum_stretch, &s);
    scn_digest sum = {0};
    for (size_t i = 0; i < stretches; i++) {
        add_digest(&sum, s.sums[i], 1);
    }
    free(s.sums);
    return sum;
}

void scn_digest_update(scn_digest *digest, const scn_scene *scene, const scn_entity *before,
                       const scn_entity *after) {
    canon c = {0};
    scn_buf_reserve(&c.bytes, 1000);
    if (before) {
        add_digest(digest, digest_of(&c, scene, before), -1);
    }
    if (after) {
        add_digest(digest, digest_of(&c, scene, after), 1);
    }
    scn_buf_free(&c.bytes);
    scn_arena_free(&c.arena);
}

bool scn_digest_equal(scn_digest a, scn_digest b) {
    return memcmp(a.bytes, b.bytes, SCN_DIGEST_BYTES) == 0;
}
