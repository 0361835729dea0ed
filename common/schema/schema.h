// The component registry: what a scene's engine expects, read from a YAML file and never compiled
// in. A schema is immutable, and shared between scenes and threads by counting owners.
#ifndef SCN_SCHEMA_SCHEMA_H
#define SCN_SCHEMA_SCHEMA_H

#include "common/base/table.h"
#include "common/schema/habits.h"
#include "common/schema/merging.h"
#include "common/schema/vocabulary.h"
#include "common/yaml/splice.h"

// The id under which the keys outside the entity list, the settings, are addressed.
#define SCN_SETTINGS_ID "scene"

typedef enum scn_type_kind {
    SCN_TYPE_ANY,
    SCN_TYPE_STRING,
    SCN_TYPE_BOOL,
    SCN_TYPE_INT,
    SCN_TYPE_FLOAT,
    SCN_TYPE_DOUBLE,
    SCN_TYPE_VECTOR, // `length` floats
    SCN_TYPE_ENUM,   // one of `values`
    SCN_TYPE_ENTITY, // a reference
    SCN_TYPE_MAP,    // `fields`, and whatever else it holds
    SCN_TYPE_LIST,   // of `item`, keyed by `key` if there is one
} scn_type_kind;

// A component, a field, or the items of a list.
typedef struct scn_type {
    scn_str name;
    scn_type_kind kind;
    bool required;
    bool color;              // a vector that is best shown as a colour
    const scn_node *initial; // the default, or NULL
    size_t length;
    const scn_node *values; // a list of scalars
    scn_str minimum;        // of an int, an id or a string's length, as text; empty for none
    scn_str maximum;
    const struct scn_type *fields;
    size_t field_count;
    const struct scn_type *item;
    scn_str key;
    const scn_node *key_fields; // in place of `key`, a list of several
    bool unordered;             // a list whose order is noise
    // When set, the type is the one in `script_types` that this sibling field names.
    scn_str typed_by;
    // On a list of script fields: the sibling field that names their class in `scripts`.
    scn_str class_from;
} scn_type;

typedef enum scn_children_form {
    SCN_CHILDREN_NONE,    // not stored
    SCN_CHILDREN_IDS,     // - id
    SCN_CHILDREN_HANDLES, // - Handle: id
    SCN_CHILDREN_INDEXED, // 0: id
    SCN_CHILDREN_LINKED,  // the first child, and each child's siblings
} scn_children_form;

// How parents and children are spelled. An empty path is something that is not stored.
typedef struct scn_hierarchy {
    scn_path parent;
    scn_str none; // the parent of a root
    scn_children_form form;
    scn_path children; // the list, or the first child
    scn_str handle_key;
    scn_path count;
    scn_path next;
    scn_path previous;
    scn_str no_sibling; // linked: where a chain ends
} scn_hierarchy;

static inline bool scn_hierarchy_exists(const scn_hierarchy *hierarchy) {
    return hierarchy->parent.count || hierarchy->children.count;
}

typedef struct scn_schema {
    scn_refs refs;
    scn_arena arena;
    scn_str name;
    scn_str text;             // the file that it was read from
    const scn_node *document; // and that file parsed
    // What is empty here is worked out from the scene.
    scn_path list_path;
    scn_path id_path;
    scn_path name_path;
    scn_type id_type;
    scn_hierarchy hierarchy;
    scn_path components_path;    // where an entity holds its components; empty for its own keys
    scn_type components;         // a map with a field for each component
    scn_type settings;           // a map of the keys outside the entity list
    scn_type script_types;       // a map from the name of a script field's type to that type
    scn_type scripts;            // a map from class name to a map of its fields
    const scn_node *new_entity;  // the components that a new entity gets, or NULL
    const scn_node *editor_owns; // settings that the editor overwrites on every save, or NULL
    scn_habits habits;
    scn_merging merging;
    bool flat; // `Hierarchy: none`: whatever looks like one is ordinary data

    // A scene's schema is a declared one, completed by the scene's dialect (dialect/find.h). That
    // fills in `name_path` and `hierarchy` where they are not declared, and what follows.
    const struct scn_schema *declared; // NULL when there is no dialect
    scn_str dialect;                   // its text
    const scn_node *findings;          // and that text parsed
    scn_vocabulary keys;
    scn_path found_list_path;
    scn_path found_id_path;
    scn_hierarchy unproven; // spelled like a hierarchy, but no entity has a child yet
    scn_str first_root;     // the setting that names the first of the chained roots
} scn_schema;

scn_schema *scn_schema_read(scn_str text, const char *file, scn_error *error);
// "hazel" or "generic"; NULL for any other name.
scn_schema *scn_schema_builtin(const char *name);
// What `schema` declares, completed by this dialect in place of any that it has. Findings that this
// build does not know are passed over.
scn_schema *scn_schema_complete(const scn_schema *schema, scn_str dialect, scn_error *error);
// The same schema, but taking its unproven hierarchy for granted. The caller owns the result.
scn_schema *scn_schema_assume_hierarchy(const scn_schema *schema);
static inline const scn_schema *scn_schema_declared(const scn_schema *schema) {
    return schema->declared ? schema->declared : schema;
}
// The hierarchy as the map that a schema has for it. It borrows the texts.
scn_node scn_hierarchy_node(const scn_hierarchy *hierarchy, scn_arena *arena);
scn_schema *scn_schema_retain(const scn_schema *schema);
void scn_schema_release(scn_schema *schema); // NULL is allowed

// A map type's field; NULL when `type` is NULL or does not know it.
const scn_type *scn_type_field(const scn_type *type, scn_str name);
// The type that a field has within the map `owner`, which differs from `type` when a sibling names
// it. NULL when that is not known.
const scn_type *scn_type_resolve(const scn_schema *schema, const scn_type *type,
                                 const scn_node *owner);
// A value with every field at its default.
const scn_node *scn_type_default(const scn_type *type, scn_arena *arena);

#endif
