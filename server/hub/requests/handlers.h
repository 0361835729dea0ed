// The first step of each request in docs/protocol.md. handlers.c says what each may count on.
#ifndef SCN_HUB_REQUESTS_HANDLERS_H
#define SCN_HUB_REQUESTS_HANDLERS_H

#include "server/hub/branch.h"

struct scn_pending;

scn_step_fn scn_handle_hello, scn_handle_invite, scn_handle_revoke, scn_handle_users;
scn_step_fn scn_handle_scenes, scn_handle_rename, scn_handle_archive, scn_handle_publish;
scn_step_fn scn_handle_open, scn_handle_close, scn_handle_missing;
scn_step_fn scn_handle_export, scn_handle_schema_get, scn_handle_digests, scn_handle_backup;
scn_step_fn scn_handle_checksum;
scn_step_fn scn_handle_log, scn_handle_show, scn_handle_blame;
scn_step_fn scn_handle_checkpoint, scn_handle_checkpoints;
scn_step_fn scn_handle_submit, scn_handle_create, scn_handle_schema_set;
scn_step_fn scn_handle_conflicts, scn_handle_resolve, scn_handle_undo, scn_handle_restore;
scn_step_fn scn_handle_who, scn_handle_select, scn_handle_preview;
scn_step_fn scn_handle_lock, scn_handle_unlock;
scn_step_fn scn_handle_projects, scn_handle_project_create, scn_handle_project_set, scn_handle_move;
scn_step_fn scn_handle_project, scn_handle_project_log;
scn_step_fn scn_handle_project_checkpoint, scn_handle_project_checkpoints;
scn_step_fn scn_handle_images, scn_handle_image, scn_handle_image_put;
scn_step_fn scn_handle_branches, scn_handle_branch_create, scn_handle_branch_delete;
scn_step_fn scn_handle_branch_diff, scn_handle_branch_review, scn_handle_project_protect;
scn_step_fn scn_handle_branch_merge, scn_handle_branch_update, scn_handle_branch_undo;

scn_room *scn_route_publish(scn_request *request);
// The lobby of the project that `project` names, or of its main.
scn_room *scn_route_to_project(scn_request *request);
bool scn_checksum_scans(const scn_request *request);
// Ends a user's locks in every scene, ahead of any request that comes later.
void scn_release_locks_of(scn_hub *hub, scn_str user);

// What several of them share.

// The revision that `at` names, or else the latest. It borrows its text from the store.
bool scn_find_revision(scn_request *request, scn_db *db, scn_revision *revision);
// Whether finding its `entity` may take a look at every entity: it is a name, or of one that is
// gone.
bool scn_names_by_search(const scn_request *request);
// For the owner of a loaded room: finds what `entity` names in the scene or, failing that, among
// deleted entities, and has `found` look at it on the pool. The room is unlocked before `then`.
typedef void scn_entity_fn(scn_request *request, const scn_scene *scene, const scn_entity *entity);
typedef struct scn_entity_query {
    scn_entity_fn *found;
    scn_step_fn *then;
} scn_entity_query;

// The request's state must begin with its scn_entity_query.
void scn_look_up_entity(scn_request *request);
// What `project` names. The token must cover it or, unless `whole`, one of its scenes.
scn_project *scn_find_project(scn_request *request, bool whole);
scn_project *scn_find_project_named(scn_request *request, scn_str name, bool whole);
// What `project` and `branch` name, deleted or not. It is never main.
scn_project *scn_find_branch(scn_request *request);
void scn_sort_rooms(scn_room **rooms, size_t count); // by name
// The entries of those that the peer may read. Sorts the rooms by name.
json_t *scn_describe_rooms(const scn_peer *peer, scn_room **rooms, size_t count, bool archived);
// Whether the request asks for the JSON view.
bool scn_read_view(scn_request *request, bool *view);
// `seconds` as a time to come, or `fallback` seconds from now; 0 when both are absent.
bool scn_read_expiry(scn_request *request, int64_t fallback, int64_t *expires);
// Sets `schema`, `schema_text` and `dialect` in the reply.
void scn_reply_schema(scn_request *request, scn_db *db, int64_t revision);
// Fails with SCN_EXISTS.
bool scn_name_is_taken(const scn_room *owner, scn_str name, scn_error *error);
// A schema's file, which must be small enough to travel in a header.
scn_schema *scn_read_schema(scn_str text, scn_error *error);
// {created, changed, deleted}: lists of the ids that a diff touches.
json_t *scn_list_entities(const scn_diff *diff);
// Decides the undo of one revision, which is in the log.
bool scn_undo_revision(struct scn_pending *pending, int64_t number, scn_error *error);
// The scene in the JSON view.
scn_blob *scn_blob_of_view(const scn_scene *scene);
// Fails with SCN_SCHEMA, naming the first entity and field that do not fit.
bool scn_scene_fits(const scn_scene *scene, scn_error *error);

#endif
