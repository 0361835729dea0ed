// The steps of a splice, for the scene, which knows more about its texts than scn_splice_text can.
#ifndef SCN_YAML_ROUTE_H
#define SCN_YAML_ROUTE_H

#include "common/yaml/parse.h"
#include "common/yaml/splice.h"

// The way from a root to a node, as an index at each level. It outlasts respelling.
typedef struct scn_route {
    uint32_t steps[SCN_WRAPPED_NESTING];
    size_t count;
} scn_route;

// The way to what `node`, from another parse of the same text, is in this one.
scn_route scn_route_to(const scn_node *root, const scn_node *node);
const scn_node *scn_route_follow(const scn_node *root, const scn_route *route);

// For a text in which scn_parse_plain finds its way. With any other, the result needs checking.
void scn_splice_plain(scn_buf *out, scn_str source, const scn_node *foreign,
                      const scn_splice *splice, const scn_style *style);
// For any text. `route` leads to the container, and `foreign` is as in scn_parse_options.
void scn_splice_any(scn_buf *out, scn_str source, const scn_node *foreign, const scn_route *route,
                    const scn_splice *splice, const scn_style *style);

// Appends `source` with the value written out for each alias that `anchors` lists.
void scn_expand_aliases(scn_buf *out, scn_str source, const scn_anchors *anchors);

#endif
