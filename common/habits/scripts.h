// An entity's scripts: the class that each names, and the values that it gives that class's fields.
#ifndef SCN_HABITS_SCRIPTS_H
#define SCN_HABITS_SCRIPTS_H

#include "common/schema/field.h"

typedef struct scn_script {
    scn_path path;    // of its fields
    scn_field fields; // whose node is NULL when it has none
    // Equal for two scripts of one class. It is the class's name if the schema says where that is.
    scn_str class_key;
    bool declared; // among the schema's habits, and not guessed
} scn_script;

typedef SCN_VECTOR(scn_script) scn_scripts;

// Appends the scripts of the entity whose root is given. Their texts lie in `arena`.
void scn_scripts_of(scn_field root, scn_arena *arena, scn_scripts *scripts);
// The same script in another version of its entity. False if it has gone, or has another class.
bool scn_script_in(const scn_script *script, scn_field root, scn_arena *arena, scn_script *other);

// Whether `saved` is the script field `loaded` with its bytes taken for another type, as an editor
// whose class has that type would write it: the Float 1 as the Int 1065353216.
bool scn_script_field_is_misread(scn_field loaded, scn_field saved);
// Whether a script field holds zero, as one does in an editor that could not load it.
bool scn_script_field_is_zero(scn_field field);

#endif
