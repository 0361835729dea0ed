// Keeps a project's folder and the server in step, once or until told to stop, over one connection.
// It follows the project's list, and opens a scene's working copy only while its file or its
// history has changed, so thousands of scenes cost little more than those in use.
//
//     roster      the list, and what the user has done to it        client/project
//     copies      which working copies are open, and why
//     opening     gives a new working copy its scene
//     scan        finds what has changed on the disk and in git
//     unlisted    files that are no scene's: new, moved, or left over
//     placing     makes, moves and sets aside files, as the list says
//     checkout    whether the folder is git's for now
//     pause       whether the user has paused the project
//     last_server which server the scenes came from
//     images      textures, for the page
//     switching   from one of the project's branches to another
#ifndef SCN_WORKSPACE_WORKSPACE_H
#define SCN_WORKSPACE_WORKSPACE_H

#include "client/net/channel.h"
#include "client/tracked/project_folder.h"

// How things stand with one file. All of it is borrowed.
typedef struct scn_workspace_report {
    const void *scene; // the same in each report on one scene, wherever its file goes
    const char *file;  // for showing
    const char *name;
    int64_t revision;
    scn_tracked *tracked; // NULL when there was no need to open it, or when its file is deleted
    bool deleted;         // and that waits for a person to confirm it
} scn_workspace_report;

typedef enum scn_workspace_purpose {
    SCN_WORKSPACE_SYNC,
    SCN_WORKSPACE_JOIN, // publishes nothing, and holds a file that differs from the scene at its
                        // path
    SCN_WORKSPACE_INIT, // says what it leaves out
} scn_workspace_purpose;

typedef struct scn_workspace_options {
    scn_workspace_purpose purpose;
    scn_working_options working; // `patient` makes it a watch
    scn_strs only;               // paths of files or folders; none is the whole project
    bool is_leaving;             // the folder is about to be switched to another branch
    int timeout_ms;
    scn_channel_traffic *on_traffic; // may be NULL
    void *traffic_user;

    void *user;
    // Something has happened to the list, or to a file that is not on it. `file` may be NULL.
    void (*on_event)(void *user, const char *file, scn_file_event_kind kind, const char *text);
    // For a sync: each scene at least once, and the last report on it is the latest.
    void (*on_report)(void *user, const scn_workspace_report *report);
    // For a watch, as in client/tracked/watch.h.
    void (*on_turn)(void *user, scn_tracked *tracked, bool explain);
    void (*on_connection)(void *user, const scn_error *error);
    bool (*should_stop)(void *user);
} scn_workspace_options;

// The folder must have its store. With no invite, it does what it can without a server. A sync
// fails when the server cannot be reached, and takes saves and moves all the same. A watch fails
// only when the server turns us away.
bool scn_workspace_run(const scn_project_folder *folder, const scn_invite *invite,
                       const scn_workspace_options *options, scn_error *error);
// Reports what a sync would have to send, with no server, and changes no file.
bool scn_workspace_inspect(const scn_project_folder *folder, const scn_workspace_options *options,
                           scn_error *error);
// Whether scenes written at these paths below `destination`, which is absolute, would be taken for
// new levels of a project that has been joined further up.
bool scn_workspace_would_publish(const char *destination, const scn_strs *paths);

#endif
