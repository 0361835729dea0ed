#include "client/request/login.h"

#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/platform/system.h"

#define MAX_FILE_BYTES ((size_t)4 << 20)
#define LOCK_WAIT_MS 10000

typedef struct login {
    scn_invite invite;
    scn_str project; // empty for the whole server
} login;

// Both files in memory. Zero is none.
typedef struct logins {
    bool has_default;
    scn_invite default_invite;
    SCN_VECTOR(login) list; // oldest first
    scn_file_lock *lock;
    scn_arena arena;
} logins;

static const char *path_of(logins *all, const char *name, scn_error *error) {
    char *folder = scn_config_folder(error);
    char *path = folder ? scn_filepath_join(folder, name) : NULL;
    const char *copy = path ? scn_str_copy(&all->arena, scn_str_of(path)).ptr : NULL;
    free(path);
    free(folder);
    return copy;
}

static bool read_if_there(logins *all, const char *path, scn_str *text, scn_error *error) {
    scn_buf bytes = {0};
    bool ok = !path || !scn_file_exists(path) || scn_file_read(path, MAX_FILE_BYTES, &bytes, error);
    *text = scn_buf_move(&bytes, &all->arena);
    return ok;
}

// Each line is an invite and then, after a space, perhaps a project.
static bool read_list(logins *all, scn_error *error) {
    const char *path = path_of(all, "logins", NULL);
    scn_str text;
    if (!read_if_there(all, path, &text, error)) {
        return false;
    }
    for (const char *line = text.ptr; *line; line += strspn(line, "\r\n")) {
        size_t end = strcspn(line, "\r\n");
        size_t url = strcspn(line, " \r\n");
        login entry = {.project = scn_str_slice((scn_str){line, end}, url + (url < end), end)};
        if (end > 0 && !scn_invite_parse((scn_str){line, url}, &entry.invite, error)) {
            return scn_error_context(error, "%s", path);
        }
        if (end > 0) {
            SCN_PUSH(all->list, entry);
        }
        line += end;
    }
    return true;
}

static bool read_default(logins *all, scn_error *error) {
    const char *path = path_of(all, "invite", NULL);
    scn_str text;
    if (!read_if_there(all, path, &text, error)) {
        return false;
    }
    all->has_default = text.len > 0 && scn_invite_parse(text, &all->default_invite, error);
    return text.len == 0 || all->has_default || scn_error_context(error, "%s", path);
}

static void free_logins(logins *all) {
    scn_file_lock_release(all->lock);
    free(all->list.items);
    scn_arena_free(&all->arena);
}

// The latest. `server` may be NULL, for any.
static login *find(const logins *all, const scn_invite *server, scn_str project) {
    for (size_t i = all->list.count; i-- > 0;) {
        login *entry = &all->list.items[i];
        if (scn_str_equal(entry->project, project) &&
            (!server || scn_invite_same_server(&entry->invite, server))) {
            return entry;
        }
    }
    return NULL;
}

static void put(logins *all, const scn_invite *invite, scn_str project) {
    login *entry = find(all, invite, project);
    if (entry) {
        entry->invite = *invite;
    } else {
        SCN_PUSH(all->list, (login){*invite, project});
    }
}

// An earlier release writes only `invite`, so that file has the last word on its server.
static bool read_logins(logins *all, scn_error *error) {
    if (!read_list(all, error) || !read_default(all, error)) {
        return false;
    }
    if (all->has_default) {
        put(all, &all->default_invite, SCN_STR(""));
    }
    return true;
}

static bool read_variable(scn_invite *invite, bool *is_set, scn_error *error) {
    char *url = scn_environment("SCENESYNC_URL");
    *is_set = url != NULL;
    bool ok = !url || scn_invite_parse(scn_str_of(url), invite, error) ||
              scn_error_context(error, "SCENESYNC_URL");
    free(url);
    return ok;
}

static bool fail_to_find(const scn_invite *server, bool variable_is_set, scn_error *error) {
    if (!server) {
        return scn_fail(error, SCN_NOT_FOUND,
                        "no server is set; run `scenesync login INVITE`, or set SCENESYNC_URL");
    }
    scn_buf address = {0};
    scn_invite_write_address(server, &address);
    scn_fail(error, SCN_NOT_FOUND,
             "this project is on %s, for which you have no login%s; run `scenesync join INVITE` "
             "with an invite from there",
             address.ptr, variable_is_set ? " (SCENESYNC_URL is another server's)" : "");
    scn_buf_free(&address);
    return false;
}

bool scn_login_find_for(const scn_invite *server, scn_str project, scn_invite *invite,
                        scn_error *error) {
    bool is_set;
    if (!read_variable(invite, &is_set, error)) {
        return false;
    }
    if (is_set && (!server || scn_invite_same_server(invite, server))) {
        return true;
    }
    logins all = {0};
    bool ok = read_logins(&all, error);
    const login *entry = NULL;
    if (!server && all.has_default && project.len > 0) {
        entry = find(&all, &all.default_invite, project);
    }
    if (!entry && project.len > 0) {
        entry = find(&all, server, project);
    }
    if (!entry && (server || all.has_default)) {
        entry = find(&all, server ? server : &all.default_invite, SCN_STR(""));
    }
    if (entry) {
        *invite = entry->invite;
    }
    ok = ok && (entry || fail_to_find(server, is_set, error));
    free_logins(&all);
    return ok;
}

bool scn_login_has(scn_str project) {
    logins all = {0};
    bool found = read_list(&all, NULL) && find(&all, NULL, project);
    free_logins(&all);
    return found;
}

// What cannot be read is left out, so that logging in again mends a damaged file.
static bool begin_change(logins *all, scn_error *error) {
    char *folder = scn_config_folder(error);
    if (folder && scn_folder_make(folder, error)) {
        all->lock = scn_file_lock_take(path_of(all, "lock", error), LOCK_WAIT_MS, error);
    }
    free(folder);
    if (all->lock) {
        read_logins(all, NULL);
    }
    return all->lock != NULL;
}

static bool write_or_remove(logins *all, const char *name, scn_buf *text, scn_error *error) {
    const char *path = path_of(all, name, error);
    bool ok = text->len > 0 ? scn_file_write_private(path, scn_buf_str(text), error)
                            : scn_file_remove(path, error);
    scn_buf_free(text);
    return ok;
}

static bool write_logins(logins *all, scn_error *error) {
    scn_buf text = {0};
    for (size_t i = 0; i < all->list.count; i++) {
        const login *entry = &all->list.items[i];
        scn_invite_write(&entry->invite, &text);
        scn_buf_format(&text, "%s%.*s\n", entry->project.len ? " " : "", SCN_FMT(entry->project));
    }
    if (!write_or_remove(all, "logins", &text, error)) {
        return false;
    }
    if (all->has_default) {
        scn_invite_write(&all->default_invite, &text);
        scn_buf_add_char(&text, '\n');
    }
    return write_or_remove(all, "invite", &text, error);
}

bool scn_login_save(const scn_invite *invite, const scn_strs *projects, scn_error *error) {
    logins all = {0};
    bool ok = begin_change(&all, error);
    put(&all, invite, SCN_STR(""));
    for (size_t i = 0; i < projects->count; i++) {
        put(&all, invite, projects->items[i]);
    }
    all.has_default = true;
    all.default_invite = *invite;
    ok = ok && write_logins(&all, error);
    free_logins(&all);
    return ok;
}

bool scn_login_save_for(const scn_invite *invite, scn_str project, scn_error *error) {
    logins all = {0};
    bool ok = begin_change(&all, error);
    const login *old = find(&all, invite, project);
    const login *general = find(&all, invite, SCN_STR(""));
    // The invite that this one replaces may have been revoked, so it goes from its other uses too.
    bool replaces = old && general && strcmp(old->invite.token, general->invite.token) == 0;
    if (!general || replaces) {
        put(&all, invite, SCN_STR(""));
    }
    if (!all.has_default || (replaces && scn_invite_same_server(&all.default_invite, invite))) {
        all.has_default = true;
        all.default_invite = find(&all, invite, SCN_STR(""))->invite;
    }
    put(&all, invite, project);
    ok = ok && write_logins(&all, error);
    free_logins(&all);
    return ok;
}

bool scn_login_forget(const scn_invite *server, scn_error *error) {
    logins all = {0};
    bool ok = begin_change(&all, error);
    server = server ? server : &all.default_invite;
    size_t kept = 0;
    for (size_t i = 0; i < all.list.count; i++) {
        if (!scn_invite_same_server(&all.list.items[i].invite, server)) {
            all.list.items[kept++] = all.list.items[i];
        }
    }
    all.list.count = kept;
    all.has_default = all.has_default && !scn_invite_same_server(&all.default_invite, server);
    ok = ok && write_logins(&all, error) &&
         scn_file_remove(path_of(&all, SCN_SIGN_IN_PAGE, error), error);
    free_logins(&all);
    return ok;
}
