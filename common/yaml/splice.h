// Changes one part of a YAML text and leaves every other byte as it was.
#ifndef SCN_YAML_SPLICE_H
#define SCN_YAML_SPLICE_H

#include "common/yaml/write.h"

typedef enum scn_splice_kind {
    SCN_SPLICE_REPLACE, // container->items[index] gets `value`, and keeps its key
    SCN_SPLICE_APPEND,  // `value` becomes the last item of a list, or of a map under `key`
    SCN_SPLICE_REMOVE,  // container->items[index] goes; the last one leaves `[]` or `{}`
} scn_splice_kind;

typedef struct scn_splice {
    scn_splice_kind kind;
    const scn_node *container; // a map or list parsed from the text being changed
    size_t index;
    scn_str key;
    const scn_node *value; // from anywhere; its own key is ignored
    // Optional, when a list replaces a list: for each new item, the index of the old one that it
    // is, or UINT32_MAX. Those keep their text and comments, and the list its line breaks.
    const uint32_t *origins;
} scn_splice;

// Appends the changed text. A change through an alias expands that alias alone, and a change to an
// anchored value first expands the aliases of it.
void scn_splice_text(scn_buf *out, scn_str source, const scn_splice *splice,
                     const scn_style *style);

#endif
