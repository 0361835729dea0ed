#include "client/platform/paths.h"

#include "client/platform/native.h"
#include "client/platform/system.h"
#include "protocol/project_names.h"

#include <sodium.h>

enum {
    MAX_LINKS = 40,
    MAX_SAFE_NAME_BYTES = 200,
};

static bool is_separator(char byte) {
    return byte && strchr(scn_native_separators, byte);
}

char *scn_filepath_join(const char *folder, const char *name) {
    scn_buf path = {0};
    scn_buf_add_text(&path, folder);
    if (path.len > 0 && !is_separator(path.ptr[path.len - 1])) {
        scn_buf_add_char(&path, scn_native_separators[0]);
    }
    scn_buf_add_text(&path, name);
    return path.ptr;
}

// The length of the first `length` bytes without the separators at their end.
static size_t trim_separators(const char *path, size_t length) {
    size_t root = scn_native_root_length(path);
    while (length > root && is_separator(path[length - 1])) {
        length--;
    }
    return length;
}

const char *scn_filepath_name(const char *path) {
    size_t root = scn_native_root_length(path);
    size_t start = trim_separators(path, strlen(path));
    while (start > root && !is_separator(path[start - 1])) {
        start--;
    }
    return path + start;
}

char *scn_filepath_folder(const char *path) {
    size_t length = trim_separators(path, (size_t)(scn_filepath_name(path) - path));
    return scn_str_dup(length > 0 ? (scn_str){path, length} : SCN_STR("."));
}

char *scn_filepath_above(const char *path) {
    char *above = scn_filepath_folder(path);
    if (strlen(above) < strlen(path)) {
        return above;
    }
    free(above);
    return NULL;
}

const char *scn_filepath_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    if (strncmp(path, folder, length) != 0) {
        return NULL;
    }
    const char *rest = path + length;
    size_t separators = strspn(rest, scn_native_separators);
    return !*rest || separators || length == scn_native_root_length(folder) ? rest + separators
                                                                            : NULL;
}

bool scn_filepath_is_absolute(const char *path) {
    return scn_native_root_length(path) > 0;
}

// The text that uv_fs_realpath or uv_fs_readlink found, or NULL.
static char *take_text(uv_fs_t *request, int status) {
    char *text = status == 0 ? scn_strdup(request->ptr) : NULL;
    uv_fs_req_cleanup(request);
    return text;
}

static char *append_name(const char *folder, const char *name) {
    char *part = scn_str_dup((scn_str){name, trim_separators(name, strlen(name))});
    char *path = strcmp(part, ".") == 0    ? scn_strdup(folder)
                 : strcmp(part, "..") == 0 ? scn_filepath_folder(folder)
                                           : scn_filepath_join(folder, part);
    free(part);
    return path;
}

static char *resolve(const char *path, int links, int *status) {
    uv_fs_t request;
    *status = uv_fs_realpath(NULL, &request, path, NULL);
    char *resolved = take_text(&request, *status);
    if (resolved || *status == UV_ELOOP || links > MAX_LINKS) {
        return resolved;
    }
    char *folder = scn_filepath_folder(path);
    // A link to a file that is not there yet still says where the file belongs.
    char *target = take_text(&request, uv_fs_readlink(NULL, &request, path, NULL));
    if (target) {
        char *linked = scn_filepath_join(scn_filepath_is_absolute(target) ? "" : folder, target);
        resolved = resolve(linked, links + 1, status);
        free(linked);
    } else if (strcmp(folder, path) != 0) {
        char *above = resolve(folder, links, status);
        resolved = above ? append_name(above, scn_filepath_name(path)) : NULL;
        free(above);
    }
    free(target);
    free(folder);
    return resolved;
}

char *scn_filepath_resolve(const char *path, scn_error *error) {
    int status = UV_ENOENT;
    char *resolved = path[0] ? resolve(path, 0, &status) : NULL;
    if (!resolved) {
        scn_fs_fail(error, status, "find", path);
    }
    return resolved;
}

char *scn_filepath_display(const char *path) {
    char *here = scn_filepath_resolve(".", NULL);
    char *prefix = here ? scn_filepath_join(here, "") : NULL;
    bool below = prefix && scn_str_starts(scn_str_of(path), prefix) && path[strlen(prefix)];
    char *shown = scn_strdup(below ? path + strlen(prefix) : path);
    free(prefix);
    free(here);
    return shown;
}

static bool is_unsafe_at(scn_str text, size_t at) {
    unsigned char byte = (unsigned char)text.ptr[at];
    bool at_an_end = at == 0 || at == text.len - 1;
    return byte < ' ' || byte == 0x7f || strchr("<>:\"/\\|?*%", byte) ||
           (at_an_end && (byte == '.' || byte == ' ')) ||
           (at == 0 && (byte == '-' || scn_is_device_name(text)));
}

char *scn_filepath_safe_name(scn_str text) {
    scn_buf name = {0};
    size_t at = 0;
    while (at < text.len && name.len < MAX_SAFE_NAME_BYTES) {
        size_t length = scn_utf8_length(scn_str_slice(text, at, text.len));
        if (length == 0 || is_unsafe_at(text, at)) {
            scn_buf_format(&name, "%%%02X", (unsigned char)text.ptr[at++]);
        } else {
            scn_buf_add_bytes(&name, text.ptr + at, length);
            at += length;
        }
    }
    if (at < text.len || text.len == 0) {
        unsigned char hash[crypto_generichash_BYTES_MIN];
        char hex[2 * sizeof hash + 1];
        crypto_generichash(hash, sizeof hash, (const unsigned char *)text.ptr, text.len, NULL, 0);
        scn_buf_format(&name, "%%~%s", sodium_bin2hex(hex, sizeof hex, hash, sizeof hash));
    }
    return name.ptr;
}

bool scn_filepath_check_name(const char *path, scn_error *error) {
    scn_str name = scn_str_of(scn_filepath_name(path));
    bool usable = !scn_is_device_name(name) && !strpbrk(name.ptr, "<>:\"|?*") &&
                  !scn_str_ends(name, ".") && !scn_str_ends(name, " ");
    if (usable || !scn_native_names_are_strict) {
        return true;
    }
    char *safe = scn_filepath_safe_name(name);
    scn_fail(error, SCN_BAD_INPUT, "Windows cannot call a file %s; choose another name, such as %s",
             name.ptr, safe);
    free(safe);
    return false;
}

char *scn_config_folder(scn_error *error) {
    char *folder = scn_environment("SCENESYNC_HOME");
    char *settings = folder ? NULL : scn_native_settings_folder();
    if (settings) {
        folder = scn_filepath_join(settings, "scenesync");
        free(settings);
    }
    if (!folder) {
        scn_fail(error, SCN_IO, "there is no folder for settings; name one in SCENESYNC_HOME");
    }
    return folder;
}
