// The messages that are sent for every edit. They are written by hand, since building a JSON tree
// for each would cost more than deciding the edit.
#ifndef SCN_HUB_EVENTS_H
#define SCN_HUB_EVENTS_H

#include "protocol/conflict.h"
#include "server/hub/room.h"
#include "server/store/batches.h"

// The header of a `revision` event.
void scn_write_revision_event(scn_buf *out, const char *uid, const scn_revision *revision);
// The whole answer to a batch.
void scn_write_result(scn_buf *out, int64_t re, const scn_receipt *receipt, bool duplicate);
void scn_set_cursor(json_t *object, scn_revision_cursor cursor);

// Conflicts for one header, which takes only so many. Zero is an empty list.
typedef struct scn_conflict_list {
    json_t *items;
    size_t bytes;
    bool full;
} scn_conflict_list;

// False when there is no room for it. Very long values are cut short.
bool scn_conflict_list_add(scn_conflict_list *list, const scn_conflict_record *record);
// Moves the list into `object`, and sets `more` there if it is not whole.
void scn_conflict_list_move(scn_conflict_list *list, json_t *object, const char *key);
// Gives each of the object's `conflicts` the `values` of the JSON view.
void scn_add_conflict_values(json_t *object);

#endif
