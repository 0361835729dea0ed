#include "protocol/checksum.h"

#include <sodium.h>

static bool hash_piece(void *state, scn_str piece) {
    return crypto_generichash_update(state, (const unsigned char *)piece.ptr, piece.len) == 0;
}

scn_checksum scn_checksum_of(const scn_scene *scene) {
    scn_checksum checksum;
    unsigned char hash[sizeof checksum.hex / 2];
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, sizeof hash);
    scn_scene_stream(scene, hash_piece, &state);
    crypto_generichash_final(&state, hash, sizeof hash);
    sodium_bin2hex(checksum.hex, sizeof checksum.hex, hash, sizeof hash);
    return checksum;
}
