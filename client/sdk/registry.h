// The registry of components and scripts, and the records through which their objects pass.
#ifndef SCN_SDK_REGISTRY_H
#define SCN_SDK_REGISTRY_H

#include "common/schema/field.h"

#include <scenesync/scenesync.h>

// Fails when it is not registered, or is registered twice.
const scn_component *scn_registry_find(const char *name, scn_error *error);
bool scn_registry_check(const scn_component *component, scn_error *error);

// How a schema spells scripts: a component with a class name, and a keyed list of typed fields.
typedef struct scn_script_layout {
    scn_str component;
    scn_str class_name;
    scn_str fields;
    scn_str name;
    scn_str type;
    scn_str data;
    bool declared; // otherwise this is Hazel's spelling
} scn_script_layout;

scn_script_layout scn_script_layout_of(const scn_schema *schema);
// What Hazel calls the type of a script's field, such as "Vector3"; and the same in a schema.
const char *scn_script_type(const scn_member *held);
scn_str scn_schema_type(const scn_member *held, scn_arena *arena);

// One field of an object, as it would be written.
typedef struct scn_recorded {
    scn_member held;
    scn_path path; // a script's field is one key, whatever dots it has
    const scn_node *value;
    bool by_callback;
} scn_recorded;

struct scn_record {
    const scn_component *component;
    scn_arena *arena;
    scn_field from; // when reading: the component, or a script's list of fields
    scn_script_layout layout;
    SCN_VECTOR(scn_recorded) fields; // when writing; the owner frees them
    SCN_VECTOR(scn_path) removed;    // likewise
    const char *entity;              // or NULL
    scn_error failure;               // the first
};

// The field as the scene has it, or NULL.
const scn_node *scn_record_find(const scn_record *record, scn_path path);
bool scn_record_to_object(scn_record *record, void *object, scn_error *error);
bool scn_record_from_object(scn_record *record, const void *object, scn_error *error);

#endif
