#include "protocol/project_names.h"

#include <assert.h>

#define MAX_PROJECT_NAME_BYTES 64
#define MAX_PATH_BYTES 1024

void scn_buf_add_folded(scn_buf *buf, scn_str path) {
    size_t start = buf->len;
    scn_buf_add(buf, path);
    for (char *at = buf->ptr + start; at < buf->ptr + buf->len; at++) {
        if (*at >= 'A' && *at <= 'Z') {
            *at = (char)(*at - 'A' + 'a');
        }
    }
}

bool scn_is_same_path(scn_str a, scn_str b) {
    scn_buf both = {0};
    scn_buf_add_folded(&both, a);
    scn_buf_add_folded(&both, b);
    bool same = a.len == b.len && memcmp(both.ptr, both.ptr + a.len, a.len) == 0;
    scn_buf_free(&both);
    return same;
}

// How many bytes come before the first of `stops`, or a NUL.
static size_t span_before(scn_str text, const char *stops) {
    size_t length = 0;
    while (length < text.len && !strchr(stops, text.ptr[length])) {
        length++;
    }
    return length;
}

static bool is_among_folded(scn_str text, const char *const *words) {
    scn_buf folded = {0};
    scn_buf_add_folded(&folded, text);
    bool found = scn_str_among(scn_buf_str(&folded), words);
    scn_buf_free(&folded);
    return found;
}

bool scn_is_device_name(scn_str name) {
    static const char *const devices[] = {"con", "prn", "aux", "nul", "conin$", "conout$", NULL};
    static const char *const ports[] = {"com", "lpt", NULL};
    scn_str stem = scn_str_slice(name, 0, span_before(name, ". "));
    bool digit = stem.len == 4 && stem.ptr[3] >= '0' && stem.ptr[3] <= '9';
    bool superscript = stem.len == 5 && stem.ptr[3] == '\xC2';
    return digit || superscript ? is_among_folded(scn_str_slice(stem, 0, 3), ports)
                                : is_among_folded(stem, devices);
}

// Such as "GIT~1", by which Windows also knows ".git".
static bool is_short_name(scn_str part) {
    size_t stem = span_before(part, ".");
    size_t digits = stem;
    while (digits > 0 && part.ptr[digits - 1] >= '0' && part.ptr[digits - 1] <= '9') {
        digits--;
    }
    return stem <= 8 && part.len - stem <= 4 && digits < stem && digits > 0 &&
           part.ptr[digits - 1] == '~';
}

// Controls, and the marks of direction and joining that macOS leaves out of a name.
static bool is_invisible(scn_str character) {
    const unsigned char *bytes = (const unsigned char *)character.ptr;
    if (character.len == 3 && bytes[0] == 0xe2) {
        unsigned code = 0x2000U | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3fU);
        return (code >= 0x200c && code <= 0x200f) || (code >= 0x202a && code <= 0x202e) ||
               (code >= 0x2066 && code <= 0x206f);
    }
    return bytes[0] < ' ' || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0) ||
           scn_str_is(character, "\xEF\xBB\xBF");
}

// What is wrong with one name in a path, or NULL.
static const char *fault_of(scn_str part) {
    if (part.len == 0) {
        return "has an empty part, or begins at the root of a disk";
    }
    for (scn_str rest = part; rest.len > 0;) {
        size_t length = scn_utf8_length(rest);
        if (length == 0 || is_invisible(scn_str_slice(rest, 0, length))) {
            return "is not UTF-8, or has an invisible character";
        }
        rest = scn_str_slice(rest, length, rest.len);
    }
    if (scn_str_is(part, "..")) {
        return "leads out of its folder";
    }
    if (part.ptr[0] == '.') {
        return "has a hidden part, such as .git";
    }
    if (span_before(part, "<>:\"/\\|?*") < part.len) {
        return "has one of < > : \" / \\ | ? *, which Windows forbids in a name";
    }
    if (scn_str_ends(part, ".") || scn_str_ends(part, " ")) {
        return "has a part that ends in a dot or a space, which Windows drops";
    }
    if (scn_is_device_name(part) || is_short_name(part)) {
        return "has a part that Windows reserves, such as AUX or GIT~1";
    }
    return NULL;
}

static bool refuse(scn_error *error, const char *what, scn_str name, const char *fault) {
    scn_buf shown = {0};
    scn_buf_add_printable(&shown, scn_str_slice(name, 0, name.len < 256 ? name.len : 256));
    scn_fail(error, SCN_BAD_INPUT, "the %s `%.*s` %s; choose another", what,
             SCN_FMT(scn_buf_str(&shown)), fault);
    scn_buf_free(&shown);
    return false;
}

bool scn_check_project_name(scn_str name, scn_error *error) {
    if (name.len == 0 || name.len > MAX_PROJECT_NAME_BYTES) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "a project's name must have 1 to %d bytes; choose another",
                        MAX_PROJECT_NAME_BYTES);
    }
    const char *fault = fault_of(name);
    if (!fault && (strchr("# -", name.ptr[0]) || memchr(name.ptr, '@', name.len))) {
        fault = "holds @, or begins with #, - or a space";
    }
    return !fault || refuse(error, "project's name", name, fault);
}

bool scn_check_relative_path(scn_str path, scn_error *error) {
    if (path.len > MAX_PATH_BYTES) {
        return refuse(error, "path", path, "is too long");
    }
    for (size_t start = 0, end = 0; end <= path.len; end++) {
        if (end == path.len || path.ptr[end] == '/') {
            const char *fault = fault_of(scn_str_slice(path, start, end));
            if (fault) {
                return refuse(error, "path", path, fault);
            }
            start = end + 1;
        }
    }
    return true;
}

static scn_str after_last(scn_str text, char byte) {
    size_t start = text.len;
    while (start > 0 && text.ptr[start - 1] != byte) {
        start--;
    }
    return scn_str_slice(text, start, text.len);
}

// Engines call their scenes anything, .txt included, so only what is known to be run is listed.
static bool may_be_run(scn_str name) {
    static const char *const names[] = {
        SCN_PROJECT_FILE,      "cmakelists.txt", "requirements.txt",
        "compose.yaml",        "compose.yml",    "docker-compose.yml",
        "docker-compose.yaml", "conanfile.txt",  NULL};
    static const char *const extensions[] = {
        "bash",    "bat",     "c",    "cc",      "cmake", "cmd", "com", "cpp", "cs",
        "csproj",  "desktop", "dll",  "exe",     "h",     "hpp", "hta", "htm", "html",
        "ini",     "js",      "json", "lnk",     "lua",   "mk",  "msi", "pl",  "props",
        "ps1",     "py",      "rb",   "reg",     "scr",   "sh",  "sln", "so",  "svg",
        "targets", "url",     "vbs",  "vcxproj", "zsh",   NULL};
    scn_str extension = after_last(name, '.');
    return extension.len == name.len || is_among_folded(name, names) ||
           is_among_folded(extension, extensions);
}

bool scn_check_scene_path(scn_str path, scn_error *error) {
    if (!scn_check_relative_path(path, error)) {
        return false;
    }
    if (memchr(path.ptr, '@', path.len)) {
        return refuse(error, "path", path, "holds @, which marks a revision in a scene's name");
    }
    return !may_be_run(after_last(path, '/')) ||
           refuse(error, "path", path,
                  "has no extension, or names a kind of file that is no scene");
}

bool scn_split_scene_name(scn_str name, scn_str *project, scn_str *path) {
    const char *slash = name.len > 0 ? memchr(name.ptr, '/', name.len) : NULL;
    if (slash) {
        *project = scn_str_slice(name, 0, (size_t)(slash - name.ptr));
        *path = scn_str_slice(name, project->len + 1, name.len);
    }
    return slash != NULL;
}

typedef struct set_part {
    size_t files; // at or below it
    bool is_file;
    char text[]; // the folded path, and then the path as it was first spelled
} set_part;

static bool ends_part(scn_str path, size_t end) {
    return end == path.len || path.ptr[end] == '/';
}

static bool has_room(const scn_path_set *set, scn_str path, scn_str folded, scn_error *error) {
    for (size_t end = 1; end <= path.len; end++) {
        const set_part *part =
            ends_part(path, end) ? scn_table_get(&set->parts, scn_str_slice(folded, 0, end)) : NULL;
        if (!part || (!part->is_file && end < path.len)) {
            continue;
        }
        scn_str other = {part->text + end, end};
        if (part->is_file && scn_str_equal(other, path)) {
            return scn_fail(error, SCN_EXISTS, "a scene is already at %.*s; choose another path",
                            SCN_FMT(path));
        }
        return scn_fail(error, SCN_EXISTS,
                        "%.*s and the %s %.*s cannot both be on a disk that ignores case; choose "
                        "another path",
                        SCN_FMT(path), part->is_file ? "scene" : "folder", SCN_FMT(other));
    }
    return true;
}

bool scn_path_set_add(scn_path_set *set, scn_str path, scn_error *error) {
    scn_buf folded = {0};
    scn_buf_add_folded(&folded, path);
    bool ok = has_room(set, path, scn_buf_str(&folded), error);
    for (size_t end = 1; ok && end <= path.len; end++) {
        if (!ends_part(path, end)) {
            continue;
        }
        set_part *part = scn_table_get(&set->parts, (scn_str){folded.ptr, end});
        if (!part) {
            part = scn_alloc(sizeof *part + 2 * end);
            part->is_file = end == path.len;
            memcpy(part->text, folded.ptr, end);
            memcpy(part->text + end, path.ptr, end);
            scn_table_put(&set->parts, (scn_str){part->text, end}, part);
        }
        part->files++;
    }
    scn_buf_free(&folded);
    return ok;
}

void scn_path_set_remove(scn_path_set *set, scn_str path) {
    scn_buf folded = {0};
    scn_buf_add_folded(&folded, path);
    for (size_t end = 1; end <= path.len; end++) {
        if (!ends_part(path, end)) {
            continue;
        }
        set_part *part = scn_table_get(&set->parts, (scn_str){folded.ptr, end});
        assert(part);
        if (--part->files == 0) {
            free(scn_table_remove(&set->parts, (scn_str){folded.ptr, end}));
        }
    }
    scn_buf_free(&folded);
}

void scn_path_set_free(scn_path_set *set) {
    for (size_t i = 0; i < set->parts.count; i++) {
        free(set->parts.items[i].value);
    }
    scn_table_free(&set->parts);
}
