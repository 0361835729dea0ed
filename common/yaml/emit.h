// The parts of the writer that splicing needs by themselves.
#ifndef SCN_YAML_EMIT_H
#define SCN_YAML_EMIT_H

#include "common/yaml/write.h"

// A scalar or a bracketed collection, where no brackets surround it.
void scn_emit_in_line(scn_buf *out, const scn_node *value);
// What follows the colon or the dash of an entry in `column`, without the last line break.
// `as_block` takes the brackets from a collection that has items.
void scn_emit_value(scn_buf *out, const scn_node *value, bool as_block, scn_node_kind parent,
                    size_t column, const scn_style *style);
// "key: value" for use between braces.
void scn_emit_flow_entry(scn_buf *out, scn_str key, const scn_node *value);
// Every entry or item of a collection, each starting in `column`.
void scn_emit_items(scn_buf *out, const scn_node *collection, size_t column,
                    const scn_style *style);

#endif
