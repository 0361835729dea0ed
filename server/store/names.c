#include "server/store/names.h"

#define MAX_NAME_BYTES 200

static bool is_control(scn_str rest) {
    unsigned char first = (unsigned char)rest.ptr[0];
    return first < 0x20 || first == 0x7f || (first == 0xc2 && (unsigned char)rest.ptr[1] < 0xa0);
}

static bool check_name(scn_str name, const char *what, scn_error *error) {
    if (name.len == 0 || name.len > MAX_NAME_BYTES) {
        return scn_fail(error, name.len ? SCN_LIMIT : SCN_BAD_INPUT,
                        "a %s's name must have 1 to %d bytes; choose another", what,
                        MAX_NAME_BYTES);
    }
    for (scn_str rest = name; rest.len > 0;) {
        size_t length = scn_utf8_length(rest);
        if (length == 0 || is_control(rest)) {
            return scn_fail(error, SCN_BAD_INPUT,
                            "a %s's name must be UTF-8 with no control characters; choose another",
                            what);
        }
        rest = scn_str_slice(rest, length, rest.len);
    }
    if (name.ptr[0] == ' ' || name.ptr[name.len - 1] == ' ') {
        return scn_fail(error, SCN_BAD_INPUT,
                        "a %s's name cannot begin or end with a space; choose another", what);
    }
    return true;
}

bool scn_check_scene_name(scn_str name, scn_error *error) {
    if (!check_name(name, "scene", error)) {
        return false;
    }
    if (name.ptr[0] == '#' || memchr(name.ptr, '@', name.len)) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "a scene's name cannot begin with # or hold @, which mark a uid and a "
                        "revision; choose another");
    }
    return true;
}

bool scn_check_user_name(scn_str name, scn_error *error) {
    return check_name(name, "user", error);
}

bool scn_check_label(scn_str label, scn_error *error) {
    if (!check_name(label, "checkpoint", error)) {
        return false;
    }
    for (size_t i = 0; i < label.len; i++) {
        if (label.ptr[i] < '0' || label.ptr[i] > '9') {
            return true;
        }
    }
    return scn_fail(error, SCN_BAD_INPUT,
                    "a checkpoint called %.*s would be taken for a revision number; try v%.*s",
                    SCN_FMT(label), SCN_FMT(label));
}
