// The order of one parent's children, once its list has taken the author's changes to it. Who
// belongs in the list is for the caller to say.
#ifndef SCN_MERGE_ENGINE_CHILD_ORDER_H
#define SCN_MERGE_ENGINE_CHILD_ORDER_H

#include "common/merge/engine/merge.h"

// It borrows the ids of the list and of the changes.
typedef struct scn_child_order {
    scn_strs current;
    scn_strs order; // those, and the ones that the author added
    scn_table added;
    scn_table dropped;
    const scn_change *last;    // of the author's changes, or NULL
    const scn_change *clashed; // one whose reordering is left out, since someone else made another
    // The whole list as the author saw and left it, if `last` says so.
    bool is_whole;
    scn_strs from;
    scn_strs to;
} scn_child_order;

// `edit` and `list` may be NULL.
scn_child_order scn_child_order_of(const scn_merge *m, const scn_child_list *edit,
                                   const scn_node *list);
void scn_child_order_free(scn_child_order *o);

// chains.c: the same for children that are linked to their siblings. Rearranges `children`.
void scn_order_chain(scn_merge *m, scn_str parent, const scn_child_list *edit, scn_strs *children);

bool scn_same_ids(const scn_strs *a, const scn_strs *b);

#endif
