// The engine's own project file, such as Game.hproj, which says where the asset folder is.
#ifndef SCN_ASSETS_PROJECT_FILE_H
#define SCN_ASSETS_PROJECT_FILE_H

#include "common/schema/habits.h"

// Zero is none. The caller frees both.
typedef struct scn_engine_project {
    char *root;         // the folder that holds the file
    char *asset_folder; // as the editor spells it: the root, then what the file says
} scn_engine_project;

// Looks in `folder`, which is absolute, and then in those above it. Where one has several such
// files, the one whose asset folder holds `folder` wins. Having none is SCN_NOT_FOUND.
bool scn_engine_project_find(const char *folder, const scn_habits *habits,
                             scn_engine_project *project, scn_error *error);

// Whether `path` is `folder` or lies below it. Both are absolute.
bool scn_lies_within(const char *path, const char *folder);

#endif
