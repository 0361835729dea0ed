// What a merge does to its target's list: it adds, moves and archives many scenes at once, and one
// may take the path that another leaves. While that is on its way to the disk, the list takes no
// other change.
#ifndef SCN_HUB_REQUESTS_LIST_MERGE_H
#define SCN_HUB_REQUESTS_LIST_MERGE_H

#include "server/hub/requests/scene_merge.h"

// Zero is no change.
typedef struct scn_list_merge {
    scn_project *project;
    SCN_VECTOR(struct scn_list_step) steps;
    bool holds_list;
    scn_arena arena;
} scn_list_merge;

// Gives each scene the place that it wants or, if that is taken, one beside it, and says so in its
// entry. A dry run reserves nothing.
bool scn_list_merge_decide(scn_list_merge *list, scn_scene_merge *merges, size_t count,
                           scn_error *error);
void scn_list_merge_write(const scn_list_merge *list, scn_db *db);
// It is on disk.
void scn_list_merge_publish(const scn_list_merge *list);
void scn_list_merge_free(scn_list_merge *list);

#endif
