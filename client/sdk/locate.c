#include "client/sdk/locate.h"

#include "client/platform/paths.h"
#include "client/project/files.h"
#include "client/request/login.h"

#include <sodium.h>

// One file for each server and scene. The hash keeps apart names that a file system would not.
static char *default_store(const scn_invite *invite, const char *name, scn_error *error) {
    enum {
        SHOWN = 24
    };
    char *settings = scn_config_folder(error);
    if (!settings) {
        return NULL;
    }
    scn_buf text = {0};
    scn_invite_write_address(invite, &text);
    scn_buf_format(&text, "%s/%s", invite->prefix, name);
    unsigned char hash[crypto_generichash_BYTES_MIN];
    crypto_generichash(hash, sizeof hash, (const unsigned char *)text.ptr, text.len, NULL, 0);
    char hex[2 * sizeof hash + 1];
    sodium_bin2hex(hex, sizeof hex, hash, sizeof hash);
    size_t shown = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    scn_buf_set_len(&text, 0);
    scn_buf_format(&text, "levels/%.*s-%s.db", shown < SHOWN ? (int)shown : SHOWN, name, hex);
    char *path = scn_filepath_join(settings, text.ptr);
    scn_buf_free(&text);
    free(settings);
    return path;
}

static bool by_name(const scn_level_desc *desc, scn_location *location, scn_error *error) {
    if (!desc->name || !desc->name[0]) {
        return scn_fail(error, SCN_BAD_INPUT, "set `name` to the scene's name on the server");
    }
    location->name = scn_strdup(desc->name);
    return scn_invite_parse(scn_str_of(desc->invite), &location->invite, error);
}

static bool by_project(const char *file, scn_location *location, scn_error *error) {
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
    scn_project_config config = {0};
    bool found = scn_project_config_load(&config, location->root, error) &&
                 scn_login_find_for(&config.server, config.project, &location->invite, error);
    if (found) {
        location->name =
            scn_str_dup(scn_str_format(&config.arena, "%.*s/%s", SCN_FMT(config.project), path));
        location->assets = scn_project_file(location->root, config.assets);
    }
    scn_project_config_free(&config);
    free(path);
    return found;
}

bool scn_locate(const scn_level_desc *desc, scn_location *location, scn_error *error) {
    if (!(desc->project_file ? by_project(desc->project_file, location, error)
                             : by_name(desc, location, error))) {
        return false;
    }
    // Resolved now, since the host may change its folder before the worker opens the store.
    location->store = desc->store ? scn_filepath_resolve(desc->store, error)
                                  : default_store(&location->invite, location->name, error);
    return location->store != NULL;
}

void scn_location_free(scn_location *location) {
    sodium_memzero(&location->invite, sizeof location->invite);
    free(location->name);
    free(location->store);
    free(location->root);
    free(location->assets);
}
