#include "common/schema/items.h"

#include "common/base/number.h"

static bool has_role(scn_field field, scn_str key, scn_key_role role) {
    return scn_str_among(key, field.schema->keys.of[role]);
}

bool scn_is_components(scn_field field) {
    return has_role(field, field.key, SCN_KEYS_COMPONENTS);
}

scn_str scn_component_kind(const scn_schema *schema, const scn_node *component) {
    scn_str kind = {0};
    for (const char *const *key = schema->keys.of[SCN_KEYS_KIND]; !kind.len && *key; key++) {
        kind = scn_node_text(scn_node_child(component, *key));
    }
    return kind;
}

bool scn_field_is_identity_of(scn_field field, const scn_node *item) {
    for (size_t i = 0; item->kind == SCN_MAP && i < item->count; i++) {
        const scn_node *entry = &item->items[i];
        bool identifies = has_role(field, entry->key, SCN_KEYS_IDENTITY) ||
                          (field.type && !scn_str_equal(field.type->name, field.key));
        if (identifies && entry->kind == SCN_SCALAR && scn_str_equal(entry->text, field.key)) {
            return true;
        }
    }
    return false;
}

// Whether `value` would say that it is `field` with no key around it.
static bool names_itself(scn_field field, const scn_node *value) {
    scn_str kind = field.key;
    scn_split_repeat(field.key, &kind);
    return scn_field_is_identity_of(field, value) ||
           (kind.len && scn_str_equal(scn_component_kind(field.schema, value), kind));
}

// `- Transform: {...}` is one, while `- Name: Speed` and `- Type: Light` could be bare items.
static bool is_wrapper(scn_field list, const scn_node *item) {
    const scn_node *entry = item->items;
    return entry->kind != SCN_SCALAR || !(has_role(list, entry->key, SCN_KEYS_IDENTITY) ||
                                          has_role(list, entry->key, SCN_KEYS_KIND));
}

// Whether the list shows that its items go by their one key.
static bool is_wrapped(scn_field field) {
    const scn_node *list = field.node;
    bool shown = false;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].kind != SCN_MAP || list->items[i].count != 1) {
            return false;
        }
        shown = shown || is_wrapper(field, &list->items[i]);
    }
    return shown;
}

const scn_str *scn_item_identity(const scn_node *item, scn_str by) {
    if (!by.len) {
        return item->kind == SCN_MAP && item->count == 1 ? &item->items[0].key : NULL;
    }
    const scn_node *identity = scn_node_get(item, by);
    return identity && identity->kind == SCN_SCALAR ? &identity->text : NULL;
}

// The ways in which the items of a list may be keyed, in turn; false after the last.
static bool keying(scn_field list, size_t nth, scn_str *by) {
    if (list.type && list.type->key.len) {
        *by = list.type->key;
        return nth == 0;
    }
    // The NULL that ends the first list stands for an item's one key.
    const char *const *key = list.schema->keys.of[SCN_KEYS_IDENTITY];
    for (; *key && nth; nth--) {
        key++;
    }
    if (nth) {
        key = list.schema->keys.of[SCN_KEYS_KIND];
        while (*key && --nth) {
            key++;
        }
        if (!*key || !scn_is_components(list)) {
            return false;
        }
    }
    *by = scn_str_of(*key);
    return true;
}

bool scn_items_may_repeat(scn_field list, scn_str by) {
    return scn_is_components(list) && (!by.len || has_role(list, by, SCN_KEYS_KIND));
}

// The item that is the `wanted`th, from 1, with this identity, and how many have it.
static const scn_node *nth_item(const scn_node *list, scn_str by, scn_str key, uint64_t wanted,
                                size_t *matches) {
    const scn_node *found = NULL;
    *matches = 0;
    for (size_t i = 0; i < list->count; i++) {
        const scn_str *identity = scn_item_identity(&list->items[i], by);
        if (identity && scn_str_equal(*identity, key) && ++*matches == wanted) {
            found = by.len ? &list->items[i] : &list->items[i].items[0];
        }
    }
    return found;
}

const scn_node *scn_item_find(scn_field list, scn_str key, bool *ambiguous) {
    scn_str base = {0};
    uint64_t repeat = scn_split_repeat(key, &base);
    bool wrapped = !(list.type && list.type->key.len) && is_wrapped(list);
    scn_str by;
    for (size_t nth = 0; keying(list, nth, &by); nth++) {
        if (wrapped && by.len) {
            continue;
        }
        size_t matches;
        const scn_node *found = nth_item(list.node, by, key, 1, &matches);
        if (!found && repeat && scn_items_may_repeat(list, by)) {
            found = nth_item(list.node, by, base, repeat, &matches);
        }
        if (found && (matches == 1 || scn_items_may_repeat(list, by))) {
            return found;
        }
        *ambiguous = *ambiguous || found;
    }
    return NULL;
}

static bool is_keyed_by(scn_field list, scn_str by) {
    bool declared = list.type && (list.type->key.len || list.type->kind == SCN_TYPE_MAP);
    scn_table seen = {0};
    bool keyed = true;
    for (size_t i = 0; keyed && i < list.node->count; i++) {
        const scn_node *item = &list.node->items[i];
        const scn_str *identity = scn_item_identity(item, by);
        keyed = identity &&
                (scn_items_may_repeat(list, by) || !scn_table_put(&seen, *identity, (void *)item));
        // A path would not lead to an empty key or kind, or to one that looks like a repeat.
        scn_str base;
        if (keyed && (!by.len || scn_items_may_repeat(list, by))) {
            keyed = identity->len && !scn_split_repeat(*identity, &base);
        }
        // `- guid: x` and a lone `- Handle: x` are values in a list, not things with an identity.
        if (keyed && !declared && item->count == 1 && !scn_items_may_repeat(list, by)) {
            keyed = !by.len && (list.node->count > 1 || item->items[0].kind == SCN_MAP);
        }
    }
    scn_table_free(&seen);
    return keyed;
}

// In a list that does not show its form, `- Camera: {Name: Camera}` would be added as
// `- Name: Camera`, and that would be found in place of `- Camera: {...}`.
static bool could_be_mistaken(scn_field list) {
    scn_field part = {list.schema, .type = list.type && list.type->kind == SCN_TYPE_LIST
                                               ? list.type->item
                                               : NULL};
    for (size_t i = 0; i < list.node->count; i++) {
        const scn_node *item = &list.node->items[i];
        part.key = item->items->key;
        if (!is_wrapper(list, item) || names_itself(part, item->items)) {
            return true;
        }
    }
    return false;
}

static bool begins_with_a_map(const scn_node *list) {
    return !list->count || list->items[0].kind == SCN_MAP;
}

bool scn_items_keyed(scn_field a, scn_field b, scn_str *by) {
    // No path spells a key of several fields, so such a list is one field, and merges inside.
    if ((a.type && a.type->key_fields) || !begins_with_a_map(a.node) ||
        !begins_with_a_map(b.node)) {
        return false;
    }
    for (size_t nth = 0; keying(a, nth, by); nth++) {
        if (!is_keyed_by(a, *by) || (a.node != b.node && !is_keyed_by(b, *by))) {
            continue;
        }
        if (by->len || (is_wrapped(a) && is_wrapped(b)) ||
            !(could_be_mistaken(a) || could_be_mistaken(b))) {
            return true;
        }
    }
    return false;
}

const scn_node *scn_item_for(scn_field field, const scn_node *value, scn_arena *arena) {
    const scn_node *list = field.container;
    if (!begins_with_a_map(list)) {
        return NULL;
    }
    // Under a schema's own key, `- Slot: a` is a bare item like the new `- Slot: b`.
    bool wraps =
        is_wrapped(scn_field_holding(field, list)) &&
        !(field.type && list->items->items->kind == SCN_SCALAR &&
          scn_str_equal(scn_node_text(scn_node_get(value, list->items->items->key)), field.key));
    if (!wraps && names_itself(field, value)) {
        return value;
    }
    if (list->count && list->items[0].count != 1) {
        return NULL;
    }
    scn_node *nodes = scn_arena_alloc(arena, 2 * sizeof *nodes);
    nodes[1] = *value;
    nodes[1].key = field.key;
    scn_split_repeat(field.key, &nodes[1].key);
    nodes[0] = scn_node_collection(SCN_MAP, &nodes[1], 1);
    return nodes;
}

bool scn_item_is(const scn_node *item, const scn_node *part) {
    return part && (item == part || item->items == part);
}

bool scn_list_may_repeat(scn_field list) {
    scn_str by;
    return list.node && list.node->kind == SCN_LIST && scn_is_components(list) &&
           scn_items_keyed(list, list, &by) && scn_items_may_repeat(list, by);
}

static bool holds_components(scn_field list) {
    return scn_is_components(list) || (list.type && list.type->kind == SCN_TYPE_MAP);
}

bool scn_may_wrap(scn_field list, const scn_node *item) {
    const scn_node *value = item->items;
    const scn_node *first = list.node->count ? list.node->items->items : NULL;
    if ((list.type && list.type->key.len) ||
        (scn_is_integer(value->key) && !(first && scn_is_integer(first->key)))) {
        return false;
    }
    bool is_script_field = scn_node_child(value, "Type") &&
                           (scn_node_child(value, "Data") || scn_node_child(value, "Value"));
    return first || holds_components(list) || (value->kind == SCN_MAP && !is_script_field);
}

bool scn_items_need_vouching(scn_field list, const scn_node *version) {
    static const scn_node empty = {.kind = SCN_LIST};
    bool wrapped = is_wrapped(scn_field_holding(list, version));
    for (size_t i = 0; wrapped && i < version->count; i++) {
        if (!scn_may_wrap(scn_field_holding(list, &empty), &version->items[i])) {
            return true;
        }
    }
    return false;
}
