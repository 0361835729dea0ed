// Who made a change. A merge is its merger's revision, so these look behind it, into the history of
// the scene that it came from.
#ifndef SCN_STORE_AUTHORS_H
#define SCN_STORE_AUTHORS_H

#include "server/store/revisions.h"

// One search's question and answer. The texts that it finds lie in `arena`.
typedef struct scn_author_search {
    scn_db *db;
    scn_arena *arena;
    scn_str entity;
    scn_path path;
    bool or_publisher; // counts for a place that has not changed since

    scn_str author; // empty when that is not known
    int64_t time;
    scn_str branch;         // where it was done, if a merge brought it
    size_t large_revisions; // that had to be read
} scn_author_search;

// Finds the last change at, above or below the path.
void scn_authors_find(scn_author_search *search, scn_scene_span history);

// Adds the authors of a scene's own revisions after `after`, as keys that lie in `arena`. What a
// merge brought from the branch `except` is left out.
void scn_authors_list(scn_db *db, scn_scene_span history, int64_t after, scn_str except,
                      scn_arena *arena, scn_table *authors);

#endif
