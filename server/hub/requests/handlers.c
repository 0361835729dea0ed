#include "server/hub/requests/handlers.h"

#include "server/hub/dispatch.h"
#include "server/hub/fast_path.h"
#include "server/hub/requests/authoring.h"

static scn_room *to_lobby(scn_request *request) {
    return request->hub->lobby;
}

static bool always(const scn_request *request) {
    (void)request;
    return true;
}

// protocol/requests.h gives the role that each needs, and whether it names a scene.
static const scn_handler handlers[SCN_REQUEST_COUNT] = {
    [SCN_REQUEST_HELLO] = {scn_handle_hello, .route = to_lobby},
    [SCN_REQUEST_SCENES] = {scn_handle_scenes, .route = to_lobby, .instant = true},
    [SCN_REQUEST_OPEN] = {scn_handle_open, .bulky = true},
    [SCN_REQUEST_CLOSE] = {scn_handle_close, .instant = true},
    [SCN_REQUEST_EXPORT] = {scn_handle_export, .scans = always, .bulky = true},
    [SCN_REQUEST_DIGESTS] = {scn_handle_digests, .scans = always, .bulky = true},
    [SCN_REQUEST_CHECKSUM] = {scn_handle_checksum, .scans = scn_checksum_scans, .bulky = true},
    [SCN_REQUEST_SCHEMA_GET] = {scn_handle_schema_get, .bulky = true},
    [SCN_REQUEST_DEFAULTS] = {scn_handle_defaults, .loads = true, .bulky = true},
    [SCN_REQUEST_LOG] = {scn_handle_log, .scans = scn_names_by_search, .bulky = true},
    [SCN_REQUEST_SHOW] = {scn_handle_show, .bulky = true},
    [SCN_REQUEST_BLAME] = {scn_handle_blame, .scans = scn_names_by_search, .loads = true,
                           .bulky = true},
    [SCN_REQUEST_CHECKPOINTS] = {scn_handle_checkpoints, .bulky = true},
    [SCN_REQUEST_CONFLICTS] = {scn_handle_conflicts, .bulky = true},
    [SCN_REQUEST_MISSING] = {scn_handle_missing, .bulky = true},
    [SCN_REQUEST_WHO] = {scn_handle_who, .bulky = true},
    [SCN_REQUEST_SELECT] = {scn_handle_select, .instant = true},
    [SCN_REQUEST_PROJECTS] = {scn_handle_projects, .route = to_lobby, .instant = true},
    [SCN_REQUEST_PROJECT] = {scn_handle_project, .route = to_lobby, .bulky = true},
    [SCN_REQUEST_PROJECT_LOG] = {scn_handle_project_log, .route = to_lobby, .bulky = true},
    [SCN_REQUEST_PROJECT_CHECKPOINTS] = {scn_handle_project_checkpoints, .route = to_lobby,
                                         .bulky = true},
    [SCN_REQUEST_BRANCHES] = {scn_handle_branches, .route = to_lobby, .instant = true},
    [SCN_REQUEST_BRANCH_DIFF] = {scn_handle_branch_diff, .route = scn_route_to_project,
                                 .bulky = true},
    [SCN_REQUEST_BRANCH_REVIEW] = {scn_handle_branch_review, .route = scn_route_to_project,
                                   .bulky = true},
    [SCN_REQUEST_IMAGES] = {scn_handle_images, .bulky = true},
    [SCN_REQUEST_IMAGE] = {scn_handle_image, .bulky = true},
    [SCN_REQUEST_PUBLISH] = {scn_handle_publish, .route = scn_route_publish},
    [SCN_REQUEST_SUBMIT] = {scn_handle_submit, .fast_path = scn_fast_path_request, .loads = true,
                            .changes = true},
    [SCN_REQUEST_PREVIEW] = {scn_handle_preview, .instant = true, .unqueued = true,
                             .changes = true},
    [SCN_REQUEST_CREATE] = {scn_handle_create, .loads = true, .changes = true},
    [SCN_REQUEST_EDIT] = {scn_handle_edit, .loads = true, .changes = true},
    [SCN_REQUEST_RESOLVE] = {scn_handle_resolve, .loads = true, .changes = true},
    [SCN_REQUEST_UNDO] = {scn_handle_undo, .loads = true, .changes = true},
    [SCN_REQUEST_RESTORE] = {scn_handle_restore, .loads = true, .changes = true},
    [SCN_REQUEST_CHECKPOINT] = {scn_handle_checkpoint, .changes = true},
    [SCN_REQUEST_LOCK] = {scn_handle_lock, .loads = true, .changes = true},
    [SCN_REQUEST_UNLOCK] = {scn_handle_unlock, .loads = true},
    [SCN_REQUEST_SCHEMA_SET] = {scn_handle_schema_set, .loads = true, .changes = true},
    [SCN_REQUEST_RENAME] = {scn_handle_rename},
    [SCN_REQUEST_PROJECT_CREATE] = {scn_handle_project_create, .route = to_lobby},
    [SCN_REQUEST_PROJECT_SET] = {scn_handle_project_set, .route = to_lobby},
    [SCN_REQUEST_PROJECT_CHECKPOINT] = {scn_handle_project_checkpoint, .route = to_lobby},
    [SCN_REQUEST_BRANCH_CREATE] = {scn_handle_branch_create, .route = scn_route_to_project},
    [SCN_REQUEST_BRANCH_DELETE] = {scn_handle_branch_delete, .route = scn_route_to_project},
    [SCN_REQUEST_BRANCH_UPDATE] = {scn_handle_branch_update, .route = scn_route_to_project},
    [SCN_REQUEST_BRANCH_MERGE] = {scn_handle_branch_merge, .route = scn_route_to_project},
    [SCN_REQUEST_BRANCH_UNDO] = {scn_handle_branch_undo, .route = scn_route_to_project},
    [SCN_REQUEST_MOVE] = {scn_handle_move},
    [SCN_REQUEST_IMAGE_PUT] = {scn_handle_image_put, .changes = true},
    [SCN_REQUEST_ARCHIVE] = {scn_handle_archive},
    [SCN_REQUEST_PROJECT_PROTECT] = {scn_handle_project_protect, .route = scn_route_to_project},
    [SCN_REQUEST_INVITE] = {scn_handle_invite, .route = to_lobby},
    [SCN_REQUEST_REVOKE] = {scn_handle_revoke, .route = to_lobby},
    [SCN_REQUEST_USERS] = {scn_handle_users, .route = to_lobby, .bulky = true},
    [SCN_REQUEST_BACKUP] = {scn_handle_backup, .route = to_lobby, .bulky = true},
};

const scn_handler *scn_handler_for(scn_request_type type) {
    return &handlers[type];
}
