// The working copies of a project's members. One is open only while it has something to do. When it
// has no more, the roster notes how its file, the server and git then stood, and it stays closed,
// across runs too, until one of the three differs. This module owns each member's `user`.
#ifndef SCN_WORKSPACE_COPIES_H
#define SCN_WORKSPACE_COPIES_H

#include "client/tracked/exchange.h"
#include "client/workspace/context.h"
#include "client/workspace/likeness.h"

typedef struct scn_copies scn_copies;

scn_copies *scn_copies_new(const scn_workspace_context *context);
// Closes those that are open. NULL is allowed.
void scn_copies_free(scn_copies *copies);

// Each makes a copy due if it may have something to do.
void scn_copies_check_file(scn_copies *copies, scn_project_member *member, bool touched);
void scn_copies_check_git(scn_copies *copies, scn_project_member *member);
void scn_copies_check_outboxes(scn_copies *copies);

// For a watch: gives a turn to each open copy that may need one. Returns whether any is open or
// due.
bool scn_copies_poll(scn_copies *copies);

// Whether its file was not there at the last check.
bool scn_copies_is_missing(const scn_project_member *member);
// Whether all that its file holds is known to be on the server.
bool scn_copies_is_at_rest(scn_copies *copies, scn_project_member *member);
// Whether its working copy has seen the file as it is, and has nothing left to decide about it.
bool scn_copies_has_taken_file(scn_copies *copies, scn_project_member *member);
// Of its latest version. False when it has none.
bool scn_copies_sample(scn_copies *copies, scn_project_member *member, scn_likeness_sample *sample);
// Before its file is moved. It opens again afterwards, and then says `notice`, which may be NULL.
void scn_copies_close(scn_copies *copies, scn_project_member *member, const char *notice);
// What was last said about its place, for scn_workspace_tell.
uint64_t *scn_copies_told(scn_copies *copies, scn_project_member *member);

typedef struct scn_copies_hooks {
    void *user;
    // Its scene has come or changed. This is called inside a transaction.
    void (*on_scene)(void *user, scn_project_member *member, const scn_scene *scene, bool was_lost);
    // It was dropped, so the file at `path` is no scene's. With `is_another`, that file is not the
    // level that the server has there; otherwise `refusal` says why it cannot be published.
    void (*on_dropped)(void *user, scn_str path, bool is_another, const scn_error *refusal);
} scn_copies_hooks;

// Where open copies take their turns: in `exchange`, or by themselves when that is NULL, as in a
// sync that has no server. With `listed`, the roster knows what the server has.
void scn_copies_set_exchange(scn_copies *copies, scn_exchange *exchange, bool listed);
// Takes all of them out of the exchange, until the above is called again.
void scn_copies_suspend(scn_copies *copies);
// Passes on what a turn in the exchange has brought.
void scn_copies_after_turn(scn_copies *copies, scn_tracked *tracked, bool explain);
// Opens, finishes and closes what it can, outside any transaction. `*at_work` says whether to call
// it again soon. It fails when the store does.
bool scn_copies_tend(scn_copies *copies, const scn_copies_hooks *hooks, bool *at_work,
                     scn_error *error);
// Reports on each member that has not been reported on. With `open`, each is opened for that.
void scn_copies_report_rest(scn_copies *copies, bool open);
void scn_copies_pass_over(scn_copies *copies, scn_project_member *member); // it needs no report

#endif
