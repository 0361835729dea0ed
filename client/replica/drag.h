// The replica's own drag. A drag is hundreds of values of which only the last matters, so its steps
// are held in memory, folded into one diff, and shown to colleagues as a preview. Now and then what
// is held is committed to the outbox, and it stays in the preview until the server has confirmed
// it:
//
//     steps      x=1  x=2  x=3 | commit 0->3 | x=4  x=5 | end, commit 3->5 | confirmed
//     preview    x=1  x=2  x=3      x=3        x=4  x=5         x=5           withdrawn
//
// So a colleague has each revision before the preview that stood in for it goes. It borrows the
// outbox.
#ifndef SCN_REPLICA_DRAG_H
#define SCN_REPLICA_DRAG_H

#include "client/replica/outbox.h"

typedef struct scn_drag scn_drag;

scn_drag *scn_drag_new(const scn_outbox *outbox);
void scn_drag_free(scn_drag *drag);

// False, holding nothing more, when the step does more than set fields, is of another gesture, does
// not go on from what is held, or would make the preview too large.
bool scn_drag_hold(scn_drag *drag, const scn_diff *step, const scn_work_options *options,
                   int64_t now);
// When what is held is to be committed; 0 when nothing is held.
int64_t scn_drag_deadline(const scn_drag *drag);
// What is held, which may have no changes, and how to add it to the outbox. `options` may be NULL.
const scn_diff *scn_drag_held(const scn_drag *drag, scn_work_options *options);
// What was held is in the outbox as `work`, or for 0 came to nothing.
void scn_drag_committed(scn_drag *drag, int64_t work);

// Whether the preview has changed since this last said so.
bool scn_drag_take_change(scn_drag *drag);
// Appends nothing when there is nothing to show.
void scn_drag_write_preview(const scn_drag *drag, scn_buf *out);
// Whether the preview has this change's field.
bool scn_drag_covers(const scn_drag *drag, const scn_change *change);

#endif
