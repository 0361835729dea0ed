// The revisions and snapshots that a replica has received, each under the next position. They lead
// back to past versions of the scene, and are offered to a server that has lost them. It owns the
// table `history`.
#ifndef SCN_REPLICA_JOURNAL_H
#define SCN_REPLICA_JOURNAL_H

#include "client/replica/context.h"
#include "protocol/cursor.h"

typedef struct scn_journal scn_journal;

// These numbers are stored.
typedef enum scn_entry_kind {
    SCN_ENTRY_REVISION = 0, // `header` is its event, and `body` its effects
    SCN_ENTRY_SNAPSHOT = 1, // `body` leads to it from the position before
    SCN_ENTRY_REQUEST = 2,  // our own batch, whose revision arrived inside a snapshot
} scn_entry_kind;

typedef struct scn_journal_entry {
    scn_entry_kind kind;
    scn_cursor cursor;
    const char *batch;
    const json_t *header;
    scn_str body;
} scn_journal_entry;

scn_journal *scn_journal_new(const scn_replica_context *context);
void scn_journal_load(scn_journal *journal);
// Stores its counters, if they have changed. Every transaction ends with this.
void scn_journal_save(scn_journal *journal);
void scn_journal_free(scn_journal *journal);

// That of the latest entry; 0 before the first.
int64_t scn_journal_position(const scn_journal *journal);
void scn_journal_add(scn_journal *journal, const scn_journal_entry *entry, int64_t now);
// Says that nothing leads back from the latest entry to earlier positions.
void scn_journal_raise_floor(scn_journal *journal);
// Forgets every entry, for a scene that the server has not taken yet. Positions go on counting.
void scn_journal_clear(scn_journal *journal);
// Gives that scene's one entry the hash that the server has given it.
void scn_journal_set_hash(scn_journal *journal, const char *hash);
// Forgets what is old, as far as the position `limit`.
void scn_journal_trim(scn_journal *journal, int64_t limit, int64_t now);

// Rows whose one column is an entry's body: of the revisions after `position`, oldest first; and of
// all that lead back to `position`, newest first.
scn_rows *scn_journal_forward(const scn_journal *journal, int64_t position);
scn_rows *scn_journal_backward(const scn_journal *journal, int64_t position);
bool scn_journal_reaches(const scn_journal *journal, int64_t position);
// Returns its position.
int64_t scn_journal_latest_snapshot(const scn_journal *journal, scn_cursor *cursor);

// After a fork every entry is unverified, until the server has said whether it has that batch.
// Those that it lacks are lost, and once they are dealt with the fork is over.

void scn_journal_begin_fork(scn_journal *journal);
// The restored scene was published again from `base`, so entries up to there are not to be offered.
// `revision` is how far this replica had come.
void scn_journal_spare(scn_journal *journal, const scn_cursor *base, int64_t revision);
// The position before a fork that is not over, or 0.
int64_t scn_journal_forked_from(const scn_journal *journal);
// How many forks it has met.
int64_t scn_journal_era(const scn_journal *journal);
// Appends the batches of the first `most` unverified entries after the position `after`, and
// returns the position of the last.
int64_t scn_journal_list_unverified(const scn_journal *journal, int64_t after, size_t most,
                                    json_t *batches);
// Marks the unverified entries in that range as lost if their batch is in the array `missing`.
void scn_journal_verify(scn_journal *journal, int64_t after, int64_t through,
                        const json_t *missing);
bool scn_journal_has_lost(const scn_journal *journal, bool snapshots_only);
// Gives the lost entries that are not snapshots, newest first, and returns how many.
size_t scn_journal_each_lost(const scn_journal *journal,
                             void (*visit)(void *context, const scn_journal_entry *entry),
                             void *context);
void scn_journal_end_fork(scn_journal *journal);

#endif
