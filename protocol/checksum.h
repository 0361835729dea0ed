// Tells whether a replica's scene is the server's. Carrying out the same revisions gives the same
// bytes, so the checksum is of the file: unlike a digest it needs no parsing, and it sees order.
#ifndef SCN_PROTOCOL_CHECKSUM_H
#define SCN_PROTOCOL_CHECKSUM_H

#include "common/scene/scene.h"

typedef struct scn_checksum {
    char hex[33]; // BLAKE2b-128, in lower case
} scn_checksum;

scn_checksum scn_checksum_of(const scn_scene *scene);

#endif
