// Sends the server the images that a project's scenes name, so that the page can draw them. Images
// belong to git and are never written here. One is sent when the server has none of that name, or
// when its file has changed on this disk: so someone who has yet to pull does not put an old one
// back. They go one at a time, and only from files inside the project that are images.
#ifndef SCN_WORKSPACE_IMAGES_H
#define SCN_WORKSPACE_IMAGES_H

#include "client/net/channel.h"
#include "client/tracked/project_folder.h"

typedef struct scn_uploader scn_uploader;

typedef struct scn_uploader_options {
    void *user;
    void (*on_refusal)(void *user, const char *file, const char *reason);
    void (*on_idle)(void *user); // it has nothing more to send
} scn_uploader_options;

// The folder is borrowed.
scn_uploader *scn_uploader_open(const scn_project_folder *folder,
                                const scn_uploader_options *options, scn_error *error);
void scn_uploader_close(scn_uploader *uploader); // NULL is allowed; after its channel is closed

// Stores which images a scene names now. With `distrust`, the server is asked about all of them
// again, as after a restore. Call it in a transaction.
void scn_uploader_note_scene(scn_uploader *uploader, int64_t key, const char *uid, const char *file,
                             const scn_scene *scene, bool distrust);
// Looks for images whose files have come or changed. Call it in a transaction.
void scn_uploader_scan(scn_uploader *uploader);
// Goes on sending, if there is anything to send. Call it outside any transaction.
void scn_uploader_send(scn_uploader *uploader, scn_channel *channel);
bool scn_uploader_is_busy(const scn_uploader *uploader);

#endif
