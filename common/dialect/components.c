#include "common/dialect/components.h"

#include "common/base/number.h"
#include "common/dialect/id_style.h"
#include "common/dialect/shape.h"

#include <math.h>

enum {
    DEEPEST_HOLDER = 2 // as in Entity.Components
};

bool scn_holds_components(const scn_node *entry, size_t depth) {
    static const char *const keys[] = {"components", "componentlist", NULL};
    static const char *const list_keys[] = {"component", NULL};
    return depth < DEEPEST_HOLDER && entry->kind != SCN_SCALAR &&
           (scn_is_label_key(entry->key) || scn_word_among(entry->key, keys) ||
            (entry->kind == SCN_LIST && scn_word_among(entry->key, list_keys)));
}

scn_str scn_component_name(const scn_node *component) {
    static const char *const keys[] = {"componentname", "component", "componenttype",
                                       "typename",      "type",      "class",
                                       "classname",     "name",      NULL};
    if (component->key.len || component->kind != SCN_MAP) {
        return component->key;
    }
    scn_str name = scn_node_text(scn_entry_among(component, keys));
    return name.len || component->count != 1 ? name : component->items[0].key;
}

bool scn_is_transform(const scn_node *component) {
    return component->kind != SCN_SCALAR &&
           scn_word_contains(scn_component_name(component), "transform");
}

static const scn_node *own_id(const scn_node *component) {
    static const char *const keys[] = {"guid", "uuid", "componentid", "instanceid", "id", NULL};
    bool wrapped = !component->key.len && component->kind == SCN_MAP && component->count == 1;
    const scn_node *id = scn_entry_among(wrapped ? component->items : component, keys);
    return scn_id_is_distinctive(scn_node_text(id)) ? id : NULL;
}

// `Mesh: {UUID: ...}` names an asset. But a transform has none to name, so where that has an id,
// the components have theirs under the same key.
static scn_str id_key_of_transform(const scn_node *holder) {
    for (size_t i = 0; i < holder->count; i++) {
        const scn_node *id = scn_is_transform(&holder->items[i]) ? own_id(&holder->items[i]) : NULL;
        if (id) {
            return id->key;
        }
    }
    return (scn_str){0};
}

// Things in other lists, such as the nodes of a graph, if they have a guid beside other fields.
static void find_listed_guids(const scn_node *node, scn_node_list *ids) {
    for (size_t i = 0; i < node->count; i++) {
        const scn_node *item = &node->items[i];
        const scn_node *guid = scn_node_child(item, "guid");
        if (node->kind == SCN_LIST && item->count > 1 &&
            scn_id_is_distinctive(scn_node_text(guid))) {
            SCN_PUSH(*ids, guid);
        } else {
            find_listed_guids(item, ids);
        }
    }
}

static void find_ids(const scn_node *holder, size_t depth, scn_node_list *ids) {
    scn_str key = id_key_of_transform(holder);
    for (size_t i = 0; i < holder->count; i++) {
        const scn_node *component = &holder->items[i];
        const scn_node *id = own_id(component);
        if (scn_holds_components(component, depth)) {
            find_ids(component, depth + 1, ids);
        } else if (id && (holder->kind == SCN_LIST || scn_str_equal(id->key, key) ||
                          scn_word_contains(id->key, "component"))) {
            SCN_PUSH(*ids, id);
        } else {
            find_listed_guids(component, ids);
        }
    }
}

void scn_find_component_ids(const scn_node *root, scn_node_list *ids) {
    find_ids(root, 0, ids);
}

static bool is_rotation(scn_str key) {
    return scn_word_contains(key, "rotation") || scn_word_contains(key, "orientation");
}

bool scn_is_placement_key(scn_str key) {
    return is_rotation(key) || scn_word_contains(key, "scale") ||
           scn_word_contains(key, "position") || scn_word_contains(key, "translation") ||
           scn_word_contains(key, "location");
}

double scn_lean_to_w_first(const scn_node *node) {
    double first = 0;
    double last = 0;
    if (node->kind == SCN_LIST && node->count == 4 && is_rotation(node->key) &&
        scn_parse_double(scn_node_text(&node->items[0]), &first) &&
        scn_parse_double(scn_node_text(&node->items[3]), &last)) {
        return fabs(first) - fabs(last);
    }
    double lean = 0;
    for (size_t i = 0; i < node->count; i++) {
        lean += scn_lean_to_w_first(&node->items[i]);
    }
    return lean;
}

static void set_number(scn_node *node, bool one) {
    scn_str key = node->key;
    *node = scn_node_plain(one ? SCN_STR("1") : SCN_STR("0"));
    node->key = key;
}

// No offset, no rotation and a scale of one. Outside a transform, the key has to say which it is.
static void make_identity(scn_node *node, size_t w_index, bool in_transform) {
    bool scale = scn_word_contains(node->key, "scale") || scn_word_contains(node->key, "size");
    bool quaternion = node->count == 4 && is_rotation(node->key);
    bool matrix = in_transform && node->kind == SCN_LIST && node->count &&
                  node->items[0].count >= node->count && node->items[0].kind == SCN_LIST;
    if (scn_is_placement_key(node->key) && scn_is_number(scn_node_text(node))) {
        set_number(node, scale);
    }
    for (size_t i = 0; i < node->count; i++) {
        scn_node *item = (scn_node *)&node->items[i];
        bool listed = node->kind == SCN_LIST;
        bool w = listed ? i == w_index : item->key.len == 1 && (item->key.ptr[0] | 0x20) == 'w';
        if ((listed || item->key.len == 1) && scn_is_number(scn_node_text(item))) {
            if (in_transform || scn_is_placement_key(node->key)) {
                set_number(item, scale || (quaternion && w));
            }
            continue;
        }
        make_identity(item, w_index, in_transform);
        if (matrix && i < item->count) {
            set_number((scn_node *)&item->items[i], true);
        }
    }
}

void scn_reset_placement(scn_node *node, bool w_first) {
    make_identity(node, w_first ? 0 : 3, scn_is_transform(node));
}
