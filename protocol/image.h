// The images that scenes name, as both sides know them: by the hash of their bytes.
#ifndef SCN_PROTOCOL_IMAGE_H
#define SCN_PROTOCOL_IMAGE_H

#include "common/base/text.h"

#define SCN_MAX_IMAGE_BYTES ((size_t)16 << 20)
#define SCN_MAX_IMAGE_NAME_BYTES 1024
#define SCN_MAX_IMAGES_OF_SCENE 4096

typedef struct scn_image_hash {
    char text[65]; // BLAKE2b-256, in hex
} scn_image_hash;

scn_image_hash scn_image_hash_of(scn_str bytes);
// Such as "image/png", going by the bytes and never by a name. NULL for all but the kinds that
// every browser draws and that cannot hold a script.
const char *scn_image_media(scn_str bytes);

#endif
