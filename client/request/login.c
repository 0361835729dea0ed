#include "client/request/login.h"

#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/platform/system.h"

#define LONGEST_INVITE 4096

static char *saved_path(scn_error *error) {
    char *folder = scn_config_folder(error);
    char *path = folder ? scn_filepath_join(folder, "invite") : NULL;
    free(folder);
    return path;
}

static bool read_saved(scn_invite *invite, scn_error *error) {
    char *path = saved_path(NULL);
    scn_buf text = {0};
    bool ok;
    if (!path || !scn_file_exists(path)) {
        ok = scn_fail(error, SCN_NOT_FOUND,
                      "no server is set; run `scenesync login INVITE`, or set SCENESYNC_URL");
    } else {
        ok = scn_file_read(path, LONGEST_INVITE, &text, error) &&
             (scn_invite_parse(scn_buf_str(&text), invite, error) ||
              scn_error_context(error, "%s", path));
    }
    scn_buf_free(&text);
    free(path);
    return ok;
}

bool scn_login_find(scn_invite *invite, scn_error *error) {
    char *url = scn_environment("SCENESYNC_URL");
    if (!url) {
        return read_saved(invite, error);
    }
    bool ok = scn_invite_parse(scn_str_of(url), invite, error);
    free(url);
    return ok || scn_error_context(error, "SCENESYNC_URL");
}

bool scn_login_save(const scn_invite *invite, scn_error *error) {
    char *path = saved_path(error);
    if (!path) {
        return false;
    }
    char *folder = scn_filepath_folder(path);
    scn_buf text = {0};
    scn_invite_write(invite, &text);
    scn_buf_add_char(&text, '\n');
    bool ok =
        scn_folder_make(folder, error) && scn_file_write_private(path, scn_buf_str(&text), error);
    scn_buf_free(&text);
    free(folder);
    free(path);
    return ok;
}

bool scn_login_forget(scn_error *error) {
    char *path = saved_path(error);
    bool ok = path && scn_file_remove(path, error);
    free(path);
    return ok;
}
