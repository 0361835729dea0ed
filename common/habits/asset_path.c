#include "common/habits/asset_path.h"

// No system opens a longer path, and each place where a prefix may end costs a look at the disk.
#define LONGEST_PATH 32768

static bool is_slash(char byte) {
    return byte == '/' || byte == '\\';
}

static char lower(char byte) {
    return (char)(byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte);
}

bool scn_asset_path_is_absolute(scn_str path) {
    return (path.len && is_slash(path.ptr[0])) ||
           (path.len > 2 && path.ptr[1] == ':' && is_slash(path.ptr[2]));
}

scn_str scn_asset_path_portable(scn_str path, scn_arena *arena) {
    scn_str copy = scn_str_copy(arena, path);
    for (char *at = (char *)copy.ptr; at < copy.ptr + copy.len; at++) {
        if (*at == '\\') {
            *at = '/';
        }
    }
    return copy;
}

static bool same_but_for_slashes(scn_str a, scn_str b) {
    for (size_t i = 0; a.len == b.len && i < a.len; i++) {
        if (a.ptr[i] != b.ptr[i] && !(is_slash(a.ptr[i]) && is_slash(b.ptr[i]))) {
            return false;
        }
    }
    return a.len == b.len;
}

// Whether the first `end` bytes of `path` finish with this folder and a slash. Windows opens a
// folder in any case of letters, and a project whose asset folder is its own spells that ".".
static bool prefix_ends_at(scn_str path, size_t end, scn_str name) {
    if (!end || !is_slash(path.ptr[end - 1])) {
        return false;
    }
    size_t start = --end;
    while (start && !is_slash(path.ptr[start - 1])) {
        start--;
    }
    if (scn_str_is(scn_str_slice(path, start, end), ".")) {
        return true;
    }
    for (size_t i = 0; end - start == name.len && i < name.len; i++) {
        if (lower(path.ptr[start + i]) != lower(name.ptr[i])) {
            return false;
        }
    }
    return name.len && end - start == name.len;
}

bool scn_asset_path_is_prefixed(scn_str saved, scn_str loaded, scn_str folder_name) {
    return saved.len > loaded.len && prefix_ends_at(saved, saved.len - loaded.len, folder_name) &&
           same_but_for_slashes(scn_str_slice(saved, saved.len - loaded.len, saved.len), loaded);
}

// The folder's name may also be that of a folder above or within it, so the prefix can end in
// several places. It is the first that leaves the loaded path or a file that is there. Failing
// that it is the last, as when the prefix has grown and the file is missing.
scn_str scn_asset_path_relative(scn_str saved, const scn_str *loaded,
                                const scn_asset_folder *folder, scn_arena *arena) {
    if (saved.len > LONGEST_PATH) {
        return saved;
    }
    scn_str portable = scn_asset_path_portable(saved, arena);
    scn_str last = saved;
    for (size_t end = 0; end <= saved.len; end++) {
        scn_str rest = scn_str_slice(portable, end, saved.len);
        if (end && !prefix_ends_at(saved, end, folder->name)) {
            continue;
        }
        if (loaded && same_but_for_slashes(rest, *loaded)) {
            return end ? *loaded : saved;
        }
        if (!rest.len || scn_asset_path_is_absolute(rest) || scn_str_starts(rest, "./")) {
            continue;
        }
        last = end ? rest : saved;
        if (folder->holds && folder->holds(folder, rest)) {
            break;
        }
    }
    return last;
}
