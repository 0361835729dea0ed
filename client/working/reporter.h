// Puts what happens to a working copy into words, with the names of those who did it. It owns the
// list of events, and remembers what it has said, so that `watch` says each thing once.
#ifndef SCN_WORKING_REPORTER_H
#define SCN_WORKING_REPORTER_H

#include "client/replica/replica.h"
#include "client/saves/judge.h"
#include "client/working/events.h"
#include "common/habits/needs.h"

typedef struct scn_reporter scn_reporter;

// Both are borrowed; `word` is the file's name for commands. With `once`, nothing is repeated.
scn_reporter *scn_reporter_new(scn_replica *replica, const char *word, bool once);
void scn_reporter_free(scn_reporter *reporter); // NULL is allowed
scn_file_events *scn_reporter_events(scn_reporter *reporter);
void scn_reporter_count(const scn_reporter *reporter, size_t *sent, size_t *received);

// Notes what the outbox holds while it still does, for when the server takes it.
void scn_reporter_expect(scn_reporter *reporter);
void scn_reporter_on_replica_event(scn_reporter *reporter, const scn_replica_event *event);
// In these, `scene` gives entities their names, and `now` is on the turns' clock.
void scn_reporter_on_save(scn_reporter *reporter, const scn_scene *scene,
                          const scn_verdict *verdict, int64_t now);
// The changes have been written to the file. Those of revisions up to `since` are old to the user.
void scn_reporter_on_write(scn_reporter *reporter, const scn_scene *scene, const scn_diff *changes,
                           int64_t since, int64_t now);

// The file has come to name these, and this disk lacks them.
void scn_reporter_on_missing(scn_reporter *reporter, const scn_scene *scene,
                             const scn_needs *missing);

// Such as "ben moved Door; cy added Lamp".
scn_str scn_reporter_attribute(scn_reporter *reporter, const scn_scene *scene,
                               const scn_change *changes, size_t count, scn_arena *arena);
// Such as "you deleted Lamp, which takes back work by ben".
scn_str scn_reporter_consequence(scn_reporter *reporter, const scn_scene *scene,
                                 const scn_diff *edits, scn_arena *arena);
// Why a save is held, what confirming would do, and the two commands that end the hold.
scn_str scn_reporter_explain_hold(scn_reporter *reporter, scn_hold_reason hold,
                                  const scn_scene *scene, const scn_diff *edits, scn_arena *arena);

#endif
