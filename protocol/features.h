// What a peer understands beyond the first release. Each side lists its own in `hello` and its
// reply, and is sent nothing else in a form that it lacks.
#ifndef SCN_PROTOCOL_FEATURES_H
#define SCN_PROTOCOL_FEATURES_H

#include "protocol/json.h"

typedef enum scn_feature {
    SCN_FEATURE_DIFFS_2 = 1 << 0,   // every kind and key of change in docs/diffs.md
    SCN_FEATURE_SCHEMAS_2 = 1 << 1, // every key and type of schema in docs/schemas.md
    SCN_FEATURE_CHECKSUM = 1 << 2,  // the request `checksum`
} scn_feature;

// Sets `features` to all that this build has.
void scn_features_offer(json_t *header);
// The scn_feature bits of those that the header lists. Unknown names are passed over.
unsigned scn_features_read(const json_t *header);

#endif
