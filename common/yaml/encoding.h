// The encodings that Windows programs save text in. Everything else works on bytes that are ASCII
// wherever YAML has syntax, so UTF-16 is turned into UTF-8 on the way in and back on the way out.
#ifndef SCN_YAML_ENCODING_H
#define SCN_YAML_ENCODING_H

#include "common/base/error.h"
#include "common/base/text.h"

// Zero is bytes as they are.
typedef struct scn_encoding {
    bool marked; // with a byte order mark
    bool utf16;
    bool big_endian;
} scn_encoding;

// Gives the text without its mark. It points into `bytes`, or into `storage`, an empty buffer that
// the caller frees.
bool scn_decode(scn_str bytes, const char *file, scn_buf *storage, scn_str *text,
                scn_encoding *encoding, scn_error *error);
// The byte order mark, or nothing.
scn_str scn_encoding_mark(scn_encoding encoding);
// Appends whole characters as UTF-16. A stray byte is read as Latin-1.
void scn_encode_utf16(scn_buf *out, scn_str text, bool big_endian);

#endif
