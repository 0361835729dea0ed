// Merges the order of things that have keys: the items of a keyed list, children, and entities.
// Keys are borrowed throughout.
#ifndef SCN_MERGE_VALUE_ORDER_H
#define SCN_MERGE_VALUE_ORDER_H

#include "common/merge/value/keys.h"

// Does to `order` what an author did to a stretch of it, `from` one row of keys `to` another. Keys
// that only `to` has are put in their places, and no key is taken out. For example, with an order
// of A x B C, the change from A B C to B A n C gives x B A n C.
//
// False when the order has been rearranged too, and not apart from where the author did so. It then
// gains only the new keys. With `force` the author's rearrangement wins.
bool scn_order_merge(scn_strs *order, const scn_strs *from, const scn_strs *to, bool force);

// The stretches of `from` and `to` that an Order change carries, as lists in `arena`: the keys that
// moved, with one that did not on each side. False when the keys that both have are in one order.
bool scn_order_change(const scn_strs *from, const scn_strs *to, scn_arena *arena,
                      const scn_node **from_keys, const scn_node **to_keys);
// Whether `order` has those of `keys` that it has at all in the same order.
bool scn_order_agrees(const scn_strs *order, const scn_strs *keys);

#endif
