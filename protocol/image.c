#include "protocol/image.h"

#include <sodium.h>

scn_image_hash scn_image_hash_of(scn_str bytes) {
    unsigned char raw[crypto_generichash_BYTES];
    scn_image_hash hash;
    crypto_generichash(raw, sizeof raw, (const unsigned char *)bytes.ptr, bytes.len, NULL, 0);
    sodium_bin2hex(hash.text, sizeof hash.text, raw, sizeof raw);
    return hash;
}

const char *scn_image_media(scn_str bytes) {
    static const struct {
        const char *signature; // in which ? is any byte
        const char *media;
    } kinds[] = {
        {"\x89PNG\r\n\x1a\n", "image/png"},
        {"\xff\xd8\xff", "image/jpeg"},
        {"GIF8?a", "image/gif"},
        {"RIFF????WEBP", "image/webp"},
        {"BM????????????", "image/bmp"},
    };
    for (size_t i = 0; i < SCN_COUNT(kinds); i++) {
        const char *wanted = kinds[i].signature;
        size_t at = 0;
        while (wanted[at] && at < bytes.len && (wanted[at] == '?' || wanted[at] == bytes.ptr[at])) {
            at++;
        }
        if (!wanted[at]) {
            return kinds[i].media;
        }
    }
    return NULL;
}
