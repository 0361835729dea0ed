// The versions in git that one turn needs, by the ids of their blobs: first wanted, then read.
#ifndef SCN_WORKING_BLOBS_H
#define SCN_WORKING_BLOBS_H

#include "client/git/review.h"
#include "common/scene/scene.h"

typedef struct scn_git_blob {
    scn_str id;
    bool is_base;      // git put it in the file, so a save may have been made from it
    bool other_branch; // it did so on a branch that does not follow the team
    bool committed;    // it is no base, but a save that the bases after it may contain
    bool is_read;
    scn_buf bytes;
    scn_scene *scene; // NULL when git lacks it, or it is no scene
} scn_git_blob;

// Zero is empty. Owns its parts.
typedef struct scn_git_blobs {
    SCN_VECTOR(scn_git_blob) list;
    scn_arena arena;
} scn_git_blobs;

// An empty id is ignored.
void scn_git_blobs_want(scn_git_blobs *blobs, scn_str id);
// Appends a list of the latest bases: those of the list `earlier`, which may be NULL, and then the
// review's, less the blob `except`.
void scn_git_blobs_list_bases(scn_buf *list, const char *earlier, const scn_git_versions *versions,
                              scn_str except);
// Call it first, since their order counts.
void scn_git_blobs_want_bases(scn_git_blobs *blobs, scn_str list);

scn_git_blob *scn_git_blobs_next_unread(scn_git_blobs *blobs); // NULL when there is none
void scn_git_blob_set(scn_git_blob *blob, scn_str bytes, const scn_scene *like);
// Both are NULL for one that was not wanted.
const scn_git_blob *scn_git_blobs_find(const scn_git_blobs *blobs, scn_str id);
const scn_scene *scn_git_blobs_get(const scn_git_blobs *blobs, scn_str id);
void scn_git_blobs_clear(scn_git_blobs *blobs);

#endif
