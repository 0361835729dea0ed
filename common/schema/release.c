#include "common/schema/release.h"

#include "common/yaml/write.h"

// What a map in a schema's file stands for, which decides the keys that it may have.
typedef enum role {
    UNKNOWN,
    DATA, // passes as it is
    DOCUMENT,
    HIERARCHY,
    CLASSES, // names to FIELDS
    FIELDS,  // names to TYPE
    TYPE,
} role;

static const struct {
    const char *key;
    role parent;
    role own;
} known[] = {
    {"Schema", DOCUMENT, DATA},
    {"List", DOCUMENT, DATA},
    {"Id", DOCUMENT, DATA},
    {"IdType", DOCUMENT, TYPE},
    {"Name", DOCUMENT, DATA},
    {"ComponentsIn", DOCUMENT, DATA},
    {"NewEntity", DOCUMENT, DATA},
    {"Settings", DOCUMENT, FIELDS},
    {"EditorOwns", DOCUMENT, DATA},
    {"Hierarchy", DOCUMENT, HIERARCHY},
    {"Components", DOCUMENT, CLASSES},
    {"ScriptTypes", DOCUMENT, FIELDS},
    {"Scripts", DOCUMENT, CLASSES},
    {"Parent", HIERARCHY, DATA},
    {"None", HIERARCHY, DATA},
    {"Children", HIERARCHY, DATA},
    {"Form", HIERARCHY, DATA},
    {"Handle", HIERARCHY, DATA},
    {"Count", HIERARCHY, DATA},
    {"Next", HIERARCHY, DATA},
    {"Previous", HIERARCHY, DATA},
    {"Type", TYPE, DATA},
    {"Required", TYPE, DATA},
    {"Default", TYPE, DATA},
    {"Values", TYPE, DATA},
    {"Min", TYPE, DATA},
    {"Max", TYPE, DATA},
    {"Fields", TYPE, FIELDS},
    {"Items", TYPE, TYPE},
    {"Key", TYPE, DATA},
    {"TypedBy", TYPE, DATA},
    {"ClassFrom", TYPE, DATA},
};

static role role_of(role parent, const scn_node *entry) {
    if (parent == CLASSES || parent == FIELDS) {
        return parent == CLASSES ? FIELDS : TYPE;
    }
    for (size_t i = 0; i < SCN_COUNT(known); i++) {
        if (known[i].parent == parent && scn_str_is(entry->key, known[i].key)) {
            bool parentless = known[i].own == HIERARCHY && !scn_node_child(entry, "Parent");
            return parentless ? UNKNOWN : known[i].own;
        }
    }
    return UNKNOWN;
}

static scn_node filtered(const scn_node *node, role own, scn_arena *arena) {
    scn_node result = *node;
    if (own == DATA || node->kind != SCN_MAP || node->count == 0) {
        return result;
    }
    scn_node *entries = scn_arena_alloc(arena, node->count * sizeof *entries);
    result.items = entries;
    result.count = 0;
    for (size_t i = 0; i < node->count; i++) {
        role inner = role_of(own, &node->items[i]);
        if (inner != UNKNOWN) {
            entries[result.count++] = filtered(&node->items[i], inner, arena);
        }
    }
    return result;
}

void scn_schema_write_for_release(const scn_schema *schema, scn_buf *out) {
    scn_arena arena = {0};
    scn_node document = filtered(schema->document, DOCUMENT, &arena);
    if (scn_node_equal(&document, schema->document)) {
        scn_buf_add(out, schema->text);
    } else {
        scn_write_document(out, &document, &(scn_style){.empty_in_line = true});
    }
    scn_arena_free(&arena);
}
