// The `Habits` of a schema: what its engine's editor does to a scene by itself (docs/schemas.md).
// This is only the data, which lies in the schema's arena; common/habits acts on it.
#ifndef SCN_SCHEMA_HABITS_H
#define SCN_SCHEMA_HABITS_H

#include "common/yaml/path.h"

// Zero is an editor with no habits. Paths lie within an entity, but for those of `owned`.
typedef struct scn_habits {
    scn_paths assets;       // file names, before which the editor puts the asset folder
    scn_str project_suffix; // of the project's file, such as ".hproj"
    scn_path folder_key;    // where that file names the asset folder
    scn_str usual_folder;   // its name in most projects

    scn_paths assumed;              // what the editor fills in where the file has nothing
    const scn_node *assumed_values; // a map with an entry for each, in the same order
    bool respells;                  // it writes each value as its type would: `true` for `yes`

    scn_path angles; // three angles in radians, and the scale that is recomputed with them
    scn_path scale;
    double drift; // by how much: in radians, and as a part of the scale

    scn_paths script_fields; // lists in which it saves only what the local script class has
    scn_str source_suffix;   // of the files that declare those classes

    scn_path body_type; // what makes an entity a body
    scn_str static_body;
    scn_str dynamic_body;
    scn_path position;

    scn_paths owned; // settings that are the editor's, whatever their value
} scn_habits;

// `node` was parsed from `source`, which is named `file`. It must outlive the result.
bool scn_habits_read(scn_habits *habits, const scn_node *node, scn_str source, const char *file,
                     scn_arena *arena, scn_error *error);
void scn_habits_of_hazel(scn_habits *habits, scn_arena *arena);

// The index of `path`, or the count when it is not there.
size_t scn_paths_find(scn_paths paths, scn_path path);

static inline bool scn_paths_have(scn_paths paths, scn_path path) {
    return scn_paths_find(paths, path) < paths.count;
}

#endif
