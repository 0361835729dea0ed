// A tracked file: a working copy, with the real disk, git and clock that its turns ask about.
// Between turns it holds no descriptor but its store's. One thread uses it at a time, and processes
// take turns through a lock.
#ifndef SCN_TRACKED_TRACKED_H
#define SCN_TRACKED_TRACKED_H

#include "client/tracked/own_store.h"
#include "client/working/working.h"

typedef struct scn_tracked scn_tracked;

// Fails with SCN_NOT_FOUND when the file is not tracked. `options` may be NULL.
scn_tracked *scn_tracked_open(const char *file, const scn_working_options *options,
                              scn_error *error);
// The same, but only for a file that has a store of its own.
scn_tracked *scn_tracked_open_alone(const char *file, const scn_working_options *options,
                                    scn_error *error);
// These start to track a file in a store of its own, and the first sync does the rest. Calling one
// again after an interruption carries on. `schema` may be NULL, to have one picked.
scn_tracked *scn_tracked_publish(const char *file, const char *name, const scn_schema *schema,
                                 scn_error *error);
scn_tracked *scn_tracked_clone(const char *file, const char *name, scn_error *error);

// For a working copy in a store that many share. The store is borrowed, and the rest is copied.
// Nothing stored names the file, so opening a copy with another `file` is all that a move takes.
typedef struct scn_tracked_place {
    scn_local *store;
    int64_t key;
    const char *file;
    const char *lock; // a file that is made for the purpose; the copies of a store may share one
    const char *kept; // the folder for copies of this file's saves, made when it is needed
} scn_tracked_place;

// A key that is new holds no scene yet: call one of the next two.
scn_tracked *scn_tracked_open_at(const scn_tracked_place *place, const scn_working_options *options,
                                 scn_error *error);
bool scn_tracked_start_publish(scn_tracked *tracked, const char *name, const scn_schema *schema,
                               scn_error *error);
bool scn_tracked_start_clone(scn_tracked *tracked, const char *name, scn_error *error);

void scn_tracked_close(scn_tracked *tracked); // NULL is allowed
// Closes it, and stops tracking the file. Unsent work is kept as a diff, and `events` say where.
bool scn_tracked_untrack(scn_tracked *tracked, scn_file_events *events, scn_error *error);
// Closes one that has a store of its own, having moved all that it holds to `place`.
bool scn_tracked_move_to(scn_tracked *tracked, const scn_tracked_place *place, scn_error *error);

// Its status, its events and its replica are the working copy's.
scn_working *scn_tracked_working(scn_tracked *tracked);
const char *scn_tracked_file(const scn_tracked *tracked);
const char *scn_tracked_kept_folder(const scn_tracked *tracked);
// Whether `publish` or `clone` began to track it in this process.
bool scn_tracked_is_new(const scn_tracked *tracked);

// Takes one turn. Unless the copy is patient, it waits a few seconds for a file that is busy.
// `content` is for the kinds that write it. Fails with the status's `failure`.
bool scn_tracked_turn(scn_tracked *tracked, scn_turn_kind kind, scn_str content, scn_error *error);
// Keeps other processes out for several turns. Calls nest. Fails with SCN_NOT_FOUND when the file
// has been untracked meanwhile.
bool scn_tracked_lock(scn_tracked *tracked, scn_error *error);
void scn_tracked_unlock(scn_tracked *tracked);

// The file was touched, so the next turn reads it whatever its times say.
void scn_tracked_touch(scn_tracked *tracked);
// Whether the file, git or another process may have done something since the last turn. It costs a
// few calls of stat.
bool scn_tracked_is_stale(scn_tracked *tracked);
// Whether its own store has been removed or moved away.
bool scn_tracked_is_orphaned(const scn_tracked *tracked);
bool scn_tracked_is_same(const scn_tracked *a, const scn_tracked *b);
// Frees the scenes and the bytes that it holds in memory, until a turn needs them.
void scn_tracked_unload(scn_tracked *tracked);

// For git's merge driver, which runs beside `watch` and so takes no lock. False, with nothing
// appended, for a file that is not tracked or is paused.
bool scn_tracked_git_bookmark(const char *file, scn_buf *bookmark);

#endif
