// A project's files on the disk, known by their paths from its root. Paths come from the server
// and from git, so none is used until it is known to stay below the root.
#ifndef SCN_PROJECT_FILES_H
#define SCN_PROJECT_FILES_H

#include "client/assets/assets.h"
#include "client/platform/file.h"
#include "client/project/config.h"
#include "common/scene/scene.h"

// Here `root` is always resolved, and files are to be released with free().

// The file at a path, with no question asked.
char *scn_project_file(const char *root, scn_str path);
// The same for a path that is safe for a scene, and on which no part is a link; otherwise NULL.
char *scn_project_scene_file(const char *root, scn_str path, scn_error *error);
// The path of a file that lies below the root; otherwise NULL.
char *scn_project_path_of(const char *root, const char *file);
// The same for a file whose name begins with the root's, resolving nothing.
char *scn_project_path_below(const char *root, const char *file);
// Whether a folder on the way to the path is another project's root.
bool scn_project_is_nested(const char *root, scn_str path);
// Removes the folders above a file that has gone, as far as they are empty.
void scn_project_prune_folders(const char *root, scn_str path);

// Most disks keep times to within this.
#define SCN_FINE_TICK_MS 20

// Changes whenever a file does. The text has no space, and is empty when there is no such file.
typedef struct scn_stamp {
    char text[96];
    bool is_recent; // so another write within the same tick of the disk's clock would not show
} scn_stamp;

scn_stamp scn_stamp_of(const char *file);
// The start of a stamp's text that renaming the file leaves as it is.
scn_str scn_stamp_identity(const char *text);

typedef struct scn_project_visitor {
    void *user;
    void (*on_file)(void *user, scn_str path, const char *file);
    void (*on_folder)(void *user, const char *folder); // may be NULL
} scn_project_visitor;

// Visits the files below the root, in order. It passes over what is hidden or ignored, links to
// folders, and other projects. It does not apply the config's patterns for scenes.
bool scn_project_walk(const char *root, const scn_project_config *config,
                      const scn_project_visitor *visitor, scn_error *error);

// Whether the text holds a key that scenes have, and other programs' files do not.
bool scn_looks_like_scene(scn_str text);
// Reads a file that may be a scene, allowing repeated ids. Fails with SCN_NOT_FOUND when it is
// something else, such as an asset registry, and otherwise when it is a scene that cannot be read.
scn_scene *scn_project_read_scene(const char *file, const scn_schema *schema, scn_buf *bytes,
                                  scn_error *error);
// What the config names for new scenes; `*schema` is NULL when that is left to be picked.
bool scn_project_load_schema(const char *root, const scn_project_config *config,
                             scn_schema **schema, scn_error *error);
// Has `assets` go by the config's asset folder, where the engine has no project file that names
// one.
void scn_project_direct_assets(const char *root, const scn_project_config *config,
                               scn_assets *assets);

#endif
