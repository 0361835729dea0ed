// One scene as the hub has it, and the queue of requests for it. They run in order, and most wait
// until every earlier change is on disk and then hold the room until they unlock it. The owner may
// take the scene and the locks to another thread; nothing else touches them meanwhile.
#ifndef SCN_HUB_ROOM_H
#define SCN_HUB_ROOM_H

#include "protocol/checksum.h"
#include "server/hub/state.h"
#include "server/store/batches.h"
#include "server/store/checkpoints.h"
#include "server/store/conflicts.h"
#include "server/store/locks.h"
#include "server/store/scenes.h"

#define SCN_UID_SIZE 34
// In place of an entity's id, for a lock on all that the scene holds or may come to hold.
#define SCN_WHOLE_SCENE "*"

typedef struct scn_revision_cursor {
    int64_t revision;
    scn_hash hash;
} scn_revision_cursor;

struct scn_room {
    scn_hub *hub;
    int64_t id;
    char uid[SCN_UID_SIZE];

    // What is on disk, and so may be shown.
    bool published;
    bool archived;
    char *name;
    char *first_name;
    char *origin;
    char *schema;
    scn_revision_cursor head;
    int64_t entities;
    int64_t conflicts;
    int64_t stored_bytes;      // as its quota counts them
    scn_table locks;           // entity to scn_lock
    scn_blob *cached_snapshot; // the file at `cached_at`, kept for the next to join; or NULL
    scn_revision_cursor cached_at;
    scn_checksum checksum; // of the file at `checksum_revision`
    int64_t checksum_revision;

    // Its place in a project, which project.h looks after.
    scn_project *project; // or NULL
    int64_t listed;       // when it was last added, moved or archived
    char *listed_by;
    bool relisting; // a new name, or its archiving, is on its way to the disk
    bool entry_changed;
    int64_t fork;   // the last revision that is another scene's, or 0; it never changes
    bool untouched; // of a branch, and nothing has been stored for it

    // What has been decided, which runs ahead of the disk by `unstored` batches.
    scn_scene *scene; // NULL when it is not in memory
    bool linked;      // its links are built, so that an edit takes no time to speak of
    scn_revision_cursor tip;
    size_t unstored;
    scn_table runs; // the highest counter of each recent run of batches

    size_t log_bytes;   // since the last snapshot
    size_t scene_bytes; // when it was last seen; 0 if it has not been
    size_t undigested;  // revisions
    bool snapshotting;

    scn_queue queue;
    scn_request *owner;
    int64_t turn_of;      // the connection of the last owner, until its turn is ended; or 0
    scn_request *scanner; // it is reading all of the scene, and may have unlocked the room
    size_t requests;
    bool scheduled;
    int64_t last_used;
    SCN_VECTOR(scn_follower *) followers;
    size_t viewers;  // followers of the JSON view
    size_t released; // followers that take the first release's forms
    size_t watchers; // followers of presence
};

// An unpublished room, which goes away again with its last request.
scn_room *scn_room_new(scn_hub *hub, const scn_listing *listing);
void scn_room_free(scn_room *room);
// By name or uid; NULL when there is none.
scn_room *scn_room_find(const scn_hub *hub, scn_str address);
// Has the room's queue looked at before the hub returns to its host.
void scn_room_schedule(scn_room *room);
// Whether work on all of this scene may take long.
bool scn_room_is_large(const scn_room *room);
void scn_room_cache_snapshot(scn_room *room, scn_blob *snapshot, scn_revision_cursor cursor);
// The highest counter that a run has used here, if the room knows it without asking the store.
bool scn_room_knows_run(const scn_room *room, scn_str run, int64_t *highest);
void scn_room_remember_run(scn_room *room, scn_batch highest);
void scn_room_forget_runs(scn_room *room);

void scn_room_set_lock(scn_room *room, const scn_lock *lock);
void scn_room_remove_lock(scn_room *room, scn_str entity);
// The lock that someone other than `user` holds at `now`, on the entity or on the whole scene.
const scn_lock *scn_room_lock_against(const scn_room *room, scn_str entity, scn_str user,
                                      int64_t now);
// Fails with SCN_CONFLICT when someone else has locked the whole scene.
bool scn_room_check_unlocked(const scn_room *room, scn_str user, int64_t now, scn_error *error);

#endif
