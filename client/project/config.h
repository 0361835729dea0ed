// scenesync.yaml, the file at a project's root: which server and project the folder belongs to,
// and which of its files are scenes. It is meant for git, so it holds no token and is not trusted:
// it can choose among the user's logins, and name paths below the root, and no more.
#ifndef SCN_PROJECT_CONFIG_H
#define SCN_PROJECT_CONFIG_H

#include "protocol/invite.h"

#include <jansson.h>

// Owns its parts, and every string is terminated. Zero is an empty one.
typedef struct scn_project_config {
    scn_invite server; // with no token
    scn_str project;
    scn_strs scenes; // patterns
    scn_strs ignore; // patterns
    scn_str assets;  // the folder that scenes' asset paths start from; empty for the root
    scn_str schema;  // for new scenes: "hazel", "generic" or a file; empty to have one picked
    scn_arena arena;
} scn_project_config;

// Errors begin "file:line: ". Free the config either way.
bool scn_project_config_read(scn_project_config *config, scn_str bytes, const char *file,
                             scn_error *error);
void scn_project_config_write(const scn_project_config *config, scn_buf *out);
void scn_project_config_free(scn_project_config *config);

// All but the server and the project, as the server keeps it for those who join without git.
json_t *scn_project_config_settings(const scn_project_config *config);
bool scn_project_config_take_settings(scn_project_config *config, const json_t *settings,
                                      scn_error *error);

// Whether a path from the root, with `/` between its parts, is a scene's by the patterns. In a
// pattern `*` is any text, slashes included, `?` is one character, and case does not count.
bool scn_project_config_covers(const scn_project_config *config, scn_str path);
bool scn_project_config_ignores(const scn_project_config *config, scn_str path);
// Whether everything below this folder is ignored, as by "Build/*".
bool scn_project_config_ignores_folder(const scn_project_config *config, scn_str path);

// The folder, at or above `path`, that holds a scenesync.yaml: resolved, and to be released with
// free(). NULL when there is none.
char *scn_project_find_root(const char *path);
bool scn_project_config_load(scn_project_config *config, const char *root, scn_error *error);
bool scn_project_config_save(const scn_project_config *config, const char *root, scn_error *error);

#endif
