// Writes nodes as YAML in a file's own style. Scalars keep their spelling and collections their
// brackets, and writing what was written and read back gives the same bytes.
#ifndef SCN_YAML_WRITE_H
#define SCN_YAML_WRITE_H

#include "common/yaml/node.h"

// Zero is Hazel's style: LF, two spaces, indented lists, and `[]` alone on the next line.
typedef struct scn_style {
    bool crlf;
    uint8_t indent;     // 0 means 2
    bool flush_lists;   // a list's dashes stand under its key
    bool empty_in_line; // `Key: []`
    bool block_maps;    // maps lose their brackets, as do the lists that hold them
} scn_style;

// Changes `style` wherever `text` shows a habit of its own.
void scn_style_learn(scn_style *style, scn_str text);

// Whether the key stands for a map or list (SCN_COMPLEX_KEY).
bool scn_is_complex_key(scn_str key);

// "key: value" at column `indent`, over as many lines as it needs, ending with a line break.
void scn_write_entry(scn_buf *out, scn_str key, const scn_node *value, size_t indent,
                     const scn_style *style);
// "- value" in the same way.
void scn_write_item(scn_buf *out, const scn_node *value, size_t indent, const scn_style *style);
// A whole document, ending with a line break.
void scn_write_document(scn_buf *out, const scn_node *value, const scn_style *style);
// On one line, with brackets around every collection and no line break.
void scn_write_inline(scn_buf *out, const scn_node *value);

#endif
