// What makes a batch count exactly once: its identity and its first answer, kept for good.
#ifndef SCN_STORE_BATCHES_H
#define SCN_STORE_BATCHES_H

#include "server/store/revisions.h"

// "run:counter" in its two parts. Any other text is a run of its own, with the counter -1.
typedef struct scn_batch {
    scn_str run;
    int64_t counter;
} scn_batch;

scn_batch scn_batch_of(scn_str text);

typedef struct scn_receipt {
    int64_t revision;
    int64_t changes;
    scn_hash hash;
    scn_str answer; // a JSON object with the rarer fields of the reply, or empty
} scn_receipt;

// Gathers one transaction's batches, so that those of one run with consecutive counters share a
// row. Zero is empty. It borrows each run until it is flushed.
typedef struct scn_batch_writer {
    int64_t scene;
    scn_batch last;
    scn_buf receipts;
} scn_batch_writer;

void scn_batches_add(scn_db *db, scn_batch_writer *writer, int64_t scene, scn_batch batch,
                     const scn_receipt *receipt);
void scn_batches_flush(scn_db *db, scn_batch_writer *writer);

// The receipt borrows its answer until the next call.
bool scn_batches_find(scn_db *db, int64_t scene, scn_batch batch, scn_receipt *receipt);
// Whether the scene ever had this revision with this hash. It reads every receipt, so it is for
// revisions that have been trimmed from the log.
bool scn_batches_witness(scn_db *db, int64_t scene, int64_t revision, scn_hash hash);
// The highest counter recorded for a run, or -2.
int64_t scn_batches_highest(scn_db *db, int64_t scene, scn_str run);

#endif
