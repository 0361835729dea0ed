#include "protocol/requests.h"

static const char *const role_names[] = {"viewer", "editor", "admin"};

#define KIND(constant, name, role, scene) {name, SCN_REQUEST_##constant, SCN_ROLE_##role, scene},
static const scn_request_kind kinds[] = {SCN_REQUESTS(KIND)};

const char *scn_role_name(scn_role role) {
    return role_names[role];
}

bool scn_role_named(scn_str name, scn_role *role) {
    for (size_t i = 0; i < SCN_COUNT(role_names); i++) {
        if (scn_str_is(name, role_names[i])) {
            *role = (scn_role)i;
            return true;
        }
    }
    return false;
}

const scn_request_kind *scn_request_kind_named(const char *name) {
    for (size_t i = 0; i < SCN_COUNT(kinds); i++) {
        if (strcmp(name, kinds[i].name) == 0) {
            return &kinds[i];
        }
    }
    return NULL;
}
