#include "common/dialect/id_style.h"

#include "common/base/number.h"

#include <inttypes.h>
#include <sodium.h>

enum {
    SHORTEST_DISTINCTIVE = 12,
    UUID_LENGTH = 36,
};

static scn_str random_hex(scn_arena *arena, size_t digits) {
    unsigned char bytes[32];
    char hex[sizeof bytes * 2 + 1];
    randombytes_buf(bytes, digits / 2);
    sodium_bin2hex(hex, sizeof hex, bytes, digits / 2);
    return scn_str_copy(arena, (scn_str){hex, digits});
}

static scn_str random_decimal(scn_arena *arena, uint64_t mask) {
    uint64_t number = 0;
    while (!(number & mask)) {
        randombytes_buf(&number, sizeof number);
    }
    return scn_str_format(arena, "%" PRIu64, number & mask);
}

scn_str scn_id_new(scn_arena *arena, scn_id_style style) {
    switch (style) {
    case SCN_ID_DECIMAL31:
        return random_decimal(arena, INT32_MAX);
    case SCN_ID_UUID: {
        const char *hex = random_hex(arena, 32).ptr;
        return scn_str_format(arena, "%.8s-%.4s-4%.3s-%c%.3s-%.12s", hex, hex + 8, hex + 12,
                              "89ab"[randombytes_uniform(4)], hex + 15, hex + 18);
    }
    case SCN_ID_HEX16:
        return random_hex(arena, 16);
    case SCN_ID_HEX32:
        return random_hex(arena, 32);
    case SCN_ID_HEX64:
        return random_hex(arena, 64);
    default:
        return random_decimal(arena, UINT64_MAX);
    }
}

static bool is_hex_letter(char byte) {
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'f';
}

bool scn_id_is_distinctive(scn_str text) {
    if (text.len < SHORTEST_DISTINCTIVE) {
        return false;
    }
    bool varied = false;
    for (size_t i = 0; i < text.len; i++) {
        char byte = text.ptr[i];
        if (byte == '-' && text.len == UUID_LENGTH) {
            continue;
        }
        if ((byte < '0' || byte > '9') && !is_hex_letter(byte)) {
            return false;
        }
        varied = varied || byte != text.ptr[0];
    }
    return varied;
}

scn_id_style scn_id_style_of(scn_str id) {
    uint64_t number;
    if (scn_parse_u64(id, &number) && scn_is_integer(id)) {
        return number <= INT32_MAX ? SCN_ID_DECIMAL31 : SCN_ID_DECIMAL64;
    }
    if (!scn_id_is_distinctive(id)) {
        return SCN_ID_DECIMAL64;
    }
    if (id.len == UUID_LENGTH && id.ptr[8] == '-') {
        return SCN_ID_UUID;
    }
    if (id.len == 16) {
        return SCN_ID_HEX16;
    }
    return id.len == 32 ? SCN_ID_HEX32 : id.len == 64 ? SCN_ID_HEX64 : SCN_ID_DECIMAL64;
}

scn_str scn_id_like(scn_arena *arena, scn_str model) {
    bool capitals = false;
    for (size_t i = 0; i < model.len; i++) {
        capitals = capitals || (model.ptr[i] >= 'A' && model.ptr[i] <= 'F');
    }
    scn_str drawn = scn_id_new(arena, scn_id_style_of(model));
    char *id = scn_arena_copy(arena, drawn.ptr, drawn.len + 1);
    for (char *at = id; capitals && *at; at++) {
        if (is_hex_letter(*at)) {
            *at = (char)(*at - 'a' + 'A');
        }
    }
    return (scn_str){id, drawn.len};
}

bool scn_id_is_counted(scn_str id) {
    return scn_id_style_of(id) == SCN_ID_DECIMAL31;
}

scn_str scn_id_new_spare(scn_arena *arena) {
    uint32_t number = SCN_LEAST_SPARE + randombytes_uniform(SCN_SPARE_LIMIT - SCN_LEAST_SPARE);
    return scn_str_format(arena, "%" PRIu32, number);
}
