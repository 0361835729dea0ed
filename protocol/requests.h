// The one table of requests, and the least role that may make each.
#ifndef SCN_PROTOCOL_REQUESTS_H
#define SCN_PROTOCOL_REQUESTS_H

#include "common/base/text.h"

// Each role may also do what the roles before it may.
typedef enum scn_role {
    SCN_ROLE_VIEWER,
    SCN_ROLE_EDITOR,
    SCN_ROLE_ADMIN,
} scn_role;

const char *scn_role_name(scn_role role);
bool scn_role_named(scn_str name, scn_role *role);

// The constant, the `type` on the wire, the least role, and whether it names an existing scene.
#define SCN_REQUESTS(ROW)                                                                          \
    ROW(HELLO, "hello", VIEWER, false)                                                             \
    ROW(SCENES, "scenes", VIEWER, false)                                                           \
    ROW(OPEN, "open", VIEWER, true)                                                                \
    ROW(CLOSE, "close", VIEWER, true)                                                              \
    ROW(EXPORT, "export", VIEWER, true)                                                            \
    ROW(DIGESTS, "digests", VIEWER, true)                                                          \
    ROW(CHECKSUM, "checksum", VIEWER, true)                                                        \
    ROW(SCHEMA_GET, "schema_get", VIEWER, true)                                                    \
    ROW(DEFAULTS, "defaults", VIEWER, true)                                                        \
    ROW(LOG, "log", VIEWER, true)                                                                  \
    ROW(SHOW, "show", VIEWER, true)                                                                \
    ROW(BLAME, "blame", VIEWER, true)                                                              \
    ROW(CHECKPOINTS, "checkpoints", VIEWER, true)                                                  \
    ROW(CONFLICTS, "conflicts", VIEWER, true)                                                      \
    ROW(MISSING, "missing", VIEWER, true)                                                          \
    ROW(WHO, "who", VIEWER, true)                                                                  \
    ROW(SELECT, "select", VIEWER, true)                                                            \
    ROW(PROJECTS, "projects", VIEWER, false)                                                       \
    ROW(PROJECT, "project", VIEWER, false)                                                         \
    ROW(PROJECT_LOG, "project_log", VIEWER, false)                                                 \
    ROW(PROJECT_CHECKPOINTS, "project_checkpoints", VIEWER, false)                                 \
    ROW(BRANCHES, "branches", VIEWER, false)                                                       \
    ROW(BRANCH_DIFF, "branch_diff", VIEWER, false)                                                 \
    ROW(BRANCH_REVIEW, "branch_review", VIEWER, false)                                             \
    ROW(IMAGES, "images", VIEWER, true)                                                            \
    ROW(IMAGE, "image", VIEWER, true)                                                              \
    ROW(PUBLISH, "publish", EDITOR, false)                                                         \
    ROW(SUBMIT, "submit", EDITOR, true)                                                            \
    ROW(PREVIEW, "preview", EDITOR, true)                                                          \
    ROW(CREATE, "create", EDITOR, true)                                                            \
    ROW(EDIT, "edit", EDITOR, true)                                                                \
    ROW(RESOLVE, "resolve", EDITOR, true)                                                          \
    ROW(UNDO, "undo", EDITOR, true)                                                                \
    ROW(RESTORE, "restore", EDITOR, true)                                                          \
    ROW(CHECKPOINT, "checkpoint", EDITOR, true)                                                    \
    ROW(LOCK, "lock", EDITOR, true)                                                                \
    ROW(UNLOCK, "unlock", EDITOR, true)                                                            \
    ROW(SCHEMA_SET, "schema_set", EDITOR, true)                                                    \
    ROW(RENAME, "rename", EDITOR, true)                                                            \
    ROW(PROJECT_CREATE, "project_create", EDITOR, false)                                           \
    ROW(PROJECT_SET, "project_set", EDITOR, false)                                                 \
    ROW(PROJECT_CHECKPOINT, "project_checkpoint", EDITOR, false)                                   \
    ROW(BRANCH_CREATE, "branch_create", EDITOR, false)                                             \
    ROW(BRANCH_DELETE, "branch_delete", EDITOR, false)                                             \
    ROW(BRANCH_UPDATE, "branch_update", EDITOR, false)                                             \
    ROW(BRANCH_MERGE, "branch_merge", EDITOR, false)                                               \
    ROW(BRANCH_UNDO, "branch_undo", EDITOR, false)                                                 \
    ROW(MOVE, "move", EDITOR, true)                                                                \
    ROW(IMAGE_PUT, "image_put", EDITOR, true)                                                      \
    ROW(ARCHIVE, "archive", ADMIN, true)                                                           \
    ROW(PROJECT_PROTECT, "project_protect", ADMIN, false)                                          \
    ROW(INVITE, "invite", ADMIN, false)                                                            \
    ROW(REVOKE, "revoke", ADMIN, false)                                                            \
    ROW(USERS, "users", ADMIN, false)                                                              \
    ROW(BACKUP, "backup", ADMIN, false)

#define SCN_REQUEST_CONSTANT(constant, name, role, scene) SCN_REQUEST_##constant,
typedef enum scn_request_type {
    SCN_REQUESTS(SCN_REQUEST_CONSTANT) SCN_REQUEST_COUNT
} scn_request_type;

typedef struct scn_request_kind {
    const char *name;
    scn_request_type type;
    scn_role role;
    bool names_scene;
} scn_request_kind;

// NULL for a type that this build does not know.
const scn_request_kind *scn_request_kind_named(const char *name);

#endif
