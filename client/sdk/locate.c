#include "client/sdk/locate.h"

#include "client/platform/file.h"
#include "client/platform/paths.h"
#include "client/replica/replica.h"
#include "client/request/login.h"
#include "client/sdk/project_scene.h"

#include <scenesync/scenesync.h>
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
    name += name[0] == '#';
    size_t shown = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    scn_buf_set_len(&text, 0);
    scn_buf_format(&text, "levels/%.*s-%s.db", shown < SHOWN ? (int)shown : SHOWN, name, hex);
    char *path = scn_filepath_join(settings, text.ptr);
    scn_buf_free(&text);
    free(settings);
    return path;
}

static bool has_unsent_edits(const char *store, const char *uid) {
    scn_replica *replica = scn_file_exists(store)
                               ? scn_replica_open(&(scn_replica_options){.path = store}, NULL)
                               : NULL;
    scn_replica_status status = replica ? scn_replica_get_status(replica) : (scn_replica_status){0};
    bool unsent = status.pending > 0 && strcmp(status.uid, uid) == 0;
    scn_replica_close(replica);
    return unsent;
}

// A scene that was opened before its folder joined has a store under its path. That one is used
// until its edits are sent.
static char *choose_store(const scn_location *location, scn_error *error) {
    if (location->name_by_path) {
        char *earlier = default_store(&location->invite, location->name_by_path, error);
        if (!earlier || has_unsent_edits(earlier, location->name)) {
            return earlier;
        }
        free(earlier);
    }
    return default_store(&location->invite, location->name, error);
}

static bool by_name(const scn_level_desc *desc, scn_location *location, scn_error *error) {
    if (!desc->name || !desc->name[0]) {
        return scn_fail(error, SCN_BAD_INPUT, "set `name` to the scene's name on the server");
    }
    location->name = scn_strdup(desc->name);
    return scn_invite_parse(scn_str_of(desc->invite), &location->invite, error);
}

bool scn_locate(const scn_level_desc *desc, scn_location *location, scn_error *error) {
    if (!(desc->project_file ? scn_locate_in_project(desc->project_file, location, error)
                             : by_name(desc, location, error))) {
        return false;
    }
    // Resolved now, since the host may change its folder before the worker opens the store.
    location->store =
        desc->store ? scn_filepath_resolve(desc->store, error) : choose_store(location, error);
    return location->store != NULL;
}

void scn_location_free(scn_location *location) {
    sodium_memzero(&location->invite, sizeof location->invite);
    free(location->name);
    free(location->store);
    free(location->root);
    free(location->assets);
    free(location->name_by_path);
}
