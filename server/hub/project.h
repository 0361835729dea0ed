// Projects as the hub has them: which rooms are in each, which paths are taken, and who follows its
// list. The hub owns them, and only the loop's thread touches them, but for `id` and `name`.
//
// A scene is in project P exactly when its name begins with "P/". Requests in different rooms run
// side by side, so one that gives a scene a path reserves it first, as it does the name.
#ifndef SCN_HUB_PROJECT_H
#define SCN_HUB_PROJECT_H

#include "protocol/project_names.h"
#include "server/hub/request.h"
#include "server/store/projects.h"

#define SCN_MAX_SCENES_OF_PROJECT 20000

struct scn_project {
    scn_hub *hub;
    int64_t id;
    char *name;
    char *author;
    int64_t time;
    json_t *settings;
    int64_t stored_bytes; // of all its rooms, and its branches'
    bool stored;          // until then nothing can be put into it

    // Of a branch (branch.h). The first two never change.
    scn_project *main; // NULL in any other project
    char *label;
    bool deleted;
    // Of main.
    SCN_VECTOR(scn_project *) branches;
    scn_room *lobby; // it has no scene, and orders what concerns the branches
    bool is_protected;

    size_t placements;    // that are on their way to the disk
    bool is_merging_list; // so that there can be none

    SCN_VECTOR(scn_room *) rooms;
    scn_path_set paths; // of the scenes that are not archived, and those that are reserved
    json_t *former;     // by uid, the last few paths that a scene has left
    SCN_VECTOR(scn_peer *) followers;
    SCN_VECTOR(scn_room *) changed; // since the followers were last told
    int64_t announced;
};

// One that is not stored yet.
scn_project *scn_project_new(scn_hub *hub, const scn_project_record *record);
void scn_project_free(scn_project *project);
// Reads every project, after the rooms.
void scn_projects_read(scn_hub *hub, scn_db *db);
// The project that a scene of this name is in, and its path there; NULL when there is none.
scn_project *scn_project_of_name(const scn_hub *hub, scn_str name, scn_str *path);
// Of a room that is in a project.
scn_str scn_room_path(const scn_room *room);

// Whether the peer's token covers the whole project, which need not exist yet.
bool scn_project_is_covered(const scn_peer *peer, scn_str name, scn_error *error);
// Whether it covers the project or any of its scenes.
bool scn_project_is_visible(const scn_peer *peer, const scn_project *project);

// A change to a project's list, on its way to the disk. It lies in its request's state. Zero is no
// change, as for a scene outside any project, and the last three functions then do nothing.
typedef struct scn_placement {
    scn_project *project;
    scn_path_change change; // the caller sets its author and time, and perhaps `recovered_by`
    bool reserved;
    scn_arena arena;
} scn_placement;

// Decides whether the room may have this name, and be archived or not, and reserves its path.
bool scn_placement_decide(scn_placement *placement, const scn_room *room, scn_str name,
                          bool archived, scn_error *error);
void scn_placement_write(const scn_placement *placement, scn_db *db);
// It is on disk. Call it before the room takes its new name.
void scn_placement_finish(scn_placement *placement, scn_room *room);
void scn_placement_release(scn_placement *placement);
// Puts a published room into the project, or notes its latest change there.
void scn_project_list_room(scn_project *project, scn_room *room, const scn_path_change *change);
// The same for a change that has just been stored.
void scn_project_note_change(scn_project *project, scn_room *room, const scn_path_change *change);

// The room's entry in a list of scenes. Fills `entry` and returns it.
json_t *scn_room_describe(const scn_room *room, json_t *entry);
// Something in that entry has changed. Does nothing for a room outside any project.
void scn_project_touch(scn_room *room);
void scn_project_follow(scn_project *project, scn_peer *peer, bool follow);
// The users who follow it, each once.
json_t *scn_project_describe_followers(const scn_project *project);
void scn_projects_forget_peer(scn_peer *peer);
// Tells followers what has changed. Returns when it next needs to be called, or INT64_MAX.
int64_t scn_projects_announce(scn_hub *hub);

#endif
