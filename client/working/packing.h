// Numbers and texts as the store keeps them in blobs. A number is eight bytes, lowest first, and a
// text is its length and then its bytes.
#ifndef SCN_WORKING_PACKING_H
#define SCN_WORKING_PACKING_H

#include "common/base/text.h"

void scn_pack_number(scn_buf *out, uint64_t number);
void scn_pack_text(scn_buf *out, scn_str text);

// Reading past the end gives zeros, and sets `failed`.
typedef struct scn_unpacker {
    scn_str rest;
    bool failed;
} scn_unpacker;

scn_str scn_unpack_bytes(scn_unpacker *in, uint64_t count);
uint64_t scn_unpack_number(scn_unpacker *in);
scn_str scn_unpack_text(scn_unpacker *in);

#endif
