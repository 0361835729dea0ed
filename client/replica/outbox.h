// Work that the server has not confirmed, in the order in which it is sent. It owns the table
// `outbox`, and borrows the layers: item N of the outbox is layer N, as far as there are layers.
//
// Work gets its identity, the batch, whenever it is written, and not when it is first sent. So two
// copies of one store send it as one batch, which the server applies once.
#ifndef SCN_REPLICA_OUTBOX_H
#define SCN_REPLICA_OUTBOX_H

#include "client/replica/context.h"
#include "client/replica/layers.h"

#define SCN_BATCH_SIZE 64

typedef struct scn_outbox scn_outbox;

typedef struct scn_outbox_item {
    int64_t id;
    char *batch;
    bool frozen;
    json_t *request; // its header, without `id`, `scene` or `batch`
    scn_buf body;
} scn_outbox_item;

scn_outbox *scn_outbox_new(const scn_replica_context *context, scn_layers *layers);
void scn_outbox_load(scn_outbox *outbox);
void scn_outbox_free(scn_outbox *outbox);
// An identity that no other batch has.
void scn_outbox_new_batch(scn_outbox *outbox, char batch[SCN_BATCH_SIZE]);

size_t scn_outbox_count(const scn_outbox *outbox);
const scn_outbox_item *scn_outbox_at(const scn_outbox *outbox, size_t index);
// Both give an index, or SIZE_MAX when the work is not there.
size_t scn_outbox_find(const scn_outbox *outbox, int64_t work);
size_t scn_outbox_find_batch(const scn_outbox *outbox, scn_str batch);
// Lays the first `count` items on the confirmed scene, which must have been read. Work that no
// longer fits stays out of the view until the server has judged it.
void scn_outbox_lay(scn_outbox *outbox, size_t count);

// As scn_replica_add and scn_replica_replace. Unless the work is `unchecked`, the confirmed scene
// must have been read.
bool scn_outbox_add(scn_outbox *outbox, const scn_diff *diff, const scn_work_options *options,
                    int64_t *work, scn_error *error);
bool scn_outbox_replace(scn_outbox *outbox, size_t index, const scn_diff *diff,
                        const scn_work_options *options, scn_error *error);
// Stores a frozen request ahead of all others; one with that batch which is there already keeps its
// request, and moves up. It shows after the next scn_outbox_load.
void scn_outbox_put_first(scn_outbox *outbox, const char *batch, const json_t *request,
                          scn_str body);
void scn_outbox_freeze(scn_outbox *outbox, size_t index);

// The two ways out, each with its event. What is refused is kept as a rejection; with the option
// `in_order`, so is all behind it, which the server cannot have taken.
void scn_outbox_accept(scn_outbox *outbox, size_t index, const json_t *header);
void scn_outbox_refuse(scn_outbox *outbox, size_t index, const scn_error *reason, int64_t now);

#endif
