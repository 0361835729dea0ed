#include "client/sdk/project_scene.h"

#include "client/platform/paths.h"
#include "client/project/files.h"
#include "client/project/roster.h"
#include "client/request/login.h"
#include "client/tracked/project_folder.h"

// A folder that has joined knows which scene its file is, whatever has been moved since. The uid
// also keeps the level's store, and the unsent edits in it, with the scene and not with the path.
static char *scene_at(const scn_project_folder *folder, const char *path, const char *name_by_path,
                      scn_error *error) {
    scn_roster *roster = NULL;
    if (folder->store) {
        roster = scn_roster_open(folder->store, &(scn_roster_options){0}, error);
        if (!roster) {
            return NULL;
        }
    }
    const scn_project_member *member = roster ? scn_roster_at(roster, scn_str_of(path)) : NULL;
    char *name = scn_strdup(member && member->uid ? member->uid : name_by_path);
    scn_roster_close(roster);
    return name;
}

bool scn_locate_in_project(const char *file, scn_location *location, scn_error *error) {
    char *resolved = scn_filepath_resolve(file, error);
    if (!resolved) {
        return false;
    }
    location->root = scn_project_find_root(resolved);
    char *path = location->root ? scn_project_path_of(location->root, resolved) : NULL;
    free(resolved);
    if (!path) {
        return scn_fail(error, SCN_NOT_FOUND,
                        "%s is in no project; `scenesync init` makes one, and `scenesync join` "
                        "joins one",
                        file);
    }
    scn_project_folder folder;
    const scn_project_config *config = &folder.config;
    if (scn_project_folder_open(&folder, location->root, false, error) &&
        scn_login_find_for(&config->server, config->project, &location->invite, error)) {
        scn_buf name = {0};
        scn_buf_format(&name, "%s/%s", folder.project, path);
        location->name_by_path = name.ptr;
        location->name = scene_at(&folder, path, name.ptr, error);
        location->assets = scn_project_file(location->root, config->assets);
    }
    scn_project_folder_close(&folder);
    free(path);
    return location->name != NULL;
}
