#include "protocol/branch_names.h"

#include "protocol/project_names.h"

#include <sodium.h>

#define SEPARATOR ":"
#define UID_BYTES 16

// A client keeps a folder for each branch, so its name must suit every disk, as a project's does.
bool scn_check_branch_name(scn_str name, scn_error *error) {
    return scn_check_project_name(name, NULL) ||
           scn_fail(error, SCN_BAD_INPUT,
                    "a branch's name must be one that a file could have, of 1 to 64 bytes, with no "
                    "/ : or @, and cannot begin with # - or a dot; choose another, such as "
                    "night-level");
}

scn_branch_name scn_split_branch_name(scn_str name) {
    size_t at = scn_str_find(name, 0, SCN_STR(SEPARATOR));
    return (scn_branch_name){scn_str_slice(name, 0, at), at < name.len
                                                             ? scn_str_slice(name, at + 1, name.len)
                                                             : SCN_STR(SCN_MAIN_BRANCH)};
}

scn_str scn_join_branch_name(scn_arena *arena, scn_branch_name name) {
    return scn_str_is(name.branch, SCN_MAIN_BRANCH)
               ? scn_str_copy(arena, name.project)
               : scn_str_format(arena, "%.*s" SEPARATOR "%.*s", SCN_FMT(name.project),
                                SCN_FMT(name.branch));
}

scn_uid scn_twin_uid(scn_str uid, scn_str branch) {
    unsigned char bytes[UID_BYTES];
    unsigned char mask[UID_BYTES] = {0};
    if (uid.len != 1 + 2 * UID_BYTES || uid.ptr[0] != '#' ||
        sodium_hex2bin(bytes, UID_BYTES, uid.ptr + 1, uid.len - 1, NULL, NULL, NULL) != 0) {
        return (scn_uid){{0}};
    }
    if (!scn_str_is(branch, SCN_MAIN_BRANCH)) {
        crypto_generichash(mask, UID_BYTES, (const unsigned char *)branch.ptr, branch.len, NULL, 0);
    }
    for (size_t i = 0; i < UID_BYTES; i++) {
        bytes[i] ^= mask[i];
    }
    scn_uid twin = {"#"};
    sodium_bin2hex(twin.text + 1, sizeof twin.text - 1, bytes, UID_BYTES);
    return twin;
}
