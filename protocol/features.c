#include "protocol/features.h"

// In the order of their bits.
static const char *const names[] = {"diffs-2", "schemas-2", "checksum"};

void scn_features_offer(json_t *header) {
    json_t *list = json_array();
    for (size_t i = 0; i < SCN_COUNT(names); i++) {
        json_array_append_new(list, json_string(names[i]));
    }
    json_object_set_new(header, "features", list);
}

unsigned scn_features_read(const json_t *header) {
    const json_t *list = json_object_get(header, "features");
    unsigned features = 0;
    for (size_t at = 0; at < json_array_size(list); at++) {
        for (size_t i = 0; i < SCN_COUNT(names); i++) {
            features |= scn_str_is(scn_json_str(json_array_get(list, at)), names[i]) ? 1U << i : 0;
        }
    }
    return features;
}
