// Each scene's revisions: the rows, their hash chain, and the index from entities to revisions.
// `scene` is always the number that the store knows a scene by. Reading sees through a fork.
#ifndef SCN_STORE_REVISIONS_H
#define SCN_STORE_REVISIONS_H

#include "common/merge/diff.h"
#include "server/store/blob.h"
#include "server/store/forks.h"

#define SCN_HASH_BYTES 16
#define SCN_REVISION_BYTES 200 // about what one takes besides its diff and notes
#define SCN_REVISION_BITS 40
#define SCN_LAST_REVISION (((int64_t)1 << SCN_REVISION_BITS) - 1)

// One scene's rows lie side by side and in order under this key, with no further index.
static inline int64_t scn_key(int64_t scene, int64_t number) {
    return scene << SCN_REVISION_BITS | number;
}

typedef struct scn_hash {
    unsigned char bytes[SCN_HASH_BYTES];
} scn_hash;

// It borrows its text: when it was read, until the next row.
typedef struct scn_revision {
    int64_t number;
    int64_t time;
    scn_hash hash;
    int64_t entities; // in the scene afterwards
    int64_t changes;
    int64_t undone; // the revision that an undo took back
    int64_t blob;   // holds a large diff, or the published file; 0 when `diff` does
    // About the size of its diff in the first release's forms; 0 when it is in them.
    int64_t released_bytes;
    scn_str author;
    scn_str kind;
    scn_str batch;
    scn_str gesture;
    scn_str recovered_by;
    scn_str message;
    scn_str summary;
    scn_str notes; // a JSON object with the rarer fields of its event, or empty
    scn_str diff;
} scn_revision;

// `body` is the revision's diff, or the published file.
scn_hash scn_revision_hash(const scn_revision *revision, scn_hash previous, scn_str body);

// Hashes of what one change set. Zero stands for every entity, in a revision with too many to list.
typedef struct scn_index_entry {
    uint32_t entity;
    uint32_t path;
} scn_index_entry;

scn_index_entry scn_index_entry_of(const scn_change *change);
void scn_revisions_add(scn_db *db, int64_t scene, const scn_revision *revision,
                       const scn_index_entry *entries, size_t count);

bool scn_revisions_find(scn_db *db, int64_t scene, int64_t number, scn_revision *revision);
int64_t scn_revisions_last(scn_db *db, int64_t scene);
// Rows for scn_revisions_next: the revisions from `first` to `last`, but none from before a fork.
scn_rows *scn_revisions_forward(scn_db *db, int64_t scene, int64_t first, int64_t last);
bool scn_revisions_next(scn_db *db, scn_rows *rows, scn_revision *revision);

// Zero, but for `scene` and `last`, is every revision.
typedef struct scn_revision_filter {
    int64_t scene;
    int64_t last;
    scn_str author;
    bool with_merged; // a merge of that author's work counts too
    int64_t since;
    int64_t until; // 0 for no end
    scn_str entity;
    bool latest_only; // it may skip a revision whose paths in `entity` were all set again later
    bool with_resolutions; // closing a conflict of `entity` counts, even with no change to it
} scn_revision_filter;

// Visits the revisions that pass the filter, newest first, until `visit` returns false. With an
// entity, `changes` holds the revision's changes to it, and the published file is not visited.
typedef bool scn_revision_visitor(void *context, const scn_revision *revision,
                                  const scn_diff *changes);
void scn_revisions_search(scn_db *db, const scn_revision_filter *filter,
                          scn_revision_visitor *visit, void *context);

// The revision's diff as text, using `room` if it is in a blob; and parsed.
scn_str scn_revisions_body(scn_db *db, const scn_revision *revision, scn_buf *room);
bool scn_revisions_diff(scn_db *db, const scn_revision *revision, scn_diff *diff);

// The oldest revision from which the log is whole.
int64_t scn_revisions_floor(scn_db *db, int64_t scene);
// About how many bytes the events after `after` would take. Stops counting once past `enough`.
size_t scn_revisions_bytes(scn_db *db, int64_t scene, int64_t after, size_t enough);
// About how many more they would take in the first release's forms.
size_t scn_revisions_released_bytes(scn_db *db, int64_t scene, int64_t after);
// The last revision of those that, like all before them, were made before `time`; or the floor.
int64_t scn_revisions_last_before(scn_db *db, int64_t scene, int64_t time);

typedef SCN_VECTOR(int64_t) scn_revision_numbers;

// Appends the revisions that checkpoints name, and that scenes were forked at.
void scn_revisions_pin_named(scn_db *db, int64_t scene, scn_revision_numbers *pinned);
// Deletes a share of what lies below `floor` and is not among `pinned`, which is sorted, going on
// from `*next`, which starts at 0. Returns whether it is done.
bool scn_revisions_trim(scn_db *db, int64_t scene, int64_t floor,
                        const scn_revision_numbers *pinned, int64_t *next);

#endif
