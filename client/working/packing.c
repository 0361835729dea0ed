#include "client/working/packing.h"

#define NUMBER_BYTES 8

void scn_pack_number(scn_buf *out, uint64_t number) {
    for (size_t i = 0; i < NUMBER_BYTES; i++) {
        scn_buf_add_char(out, (char)(number >> 8 * i));
    }
}

void scn_pack_text(scn_buf *out, scn_str text) {
    scn_pack_number(out, text.len);
    scn_buf_add(out, text);
}

scn_str scn_unpack_bytes(scn_unpacker *in, uint64_t count) {
    in->failed = in->failed || count > in->rest.len;
    if (in->failed) {
        return (scn_str){0};
    }
    scn_str bytes = scn_str_slice(in->rest, 0, (size_t)count);
    in->rest = scn_str_slice(in->rest, (size_t)count, in->rest.len);
    return bytes;
}

uint64_t scn_unpack_number(scn_unpacker *in) {
    scn_str bytes = scn_unpack_bytes(in, NUMBER_BYTES);
    uint64_t number = 0;
    for (size_t i = bytes.len; i--;) {
        number = number << 8 | (unsigned char)bytes.ptr[i];
    }
    return number;
}

scn_str scn_unpack_text(scn_unpacker *in) {
    return scn_unpack_bytes(in, scn_unpack_number(in));
}
