// When a working copy may act. One that is patient lets a file lie still before it believes it,
// spaces out its rewrites, and offers refused work again at growing intervals. One that is not has
// a person waiting, and acts at once. Times are on the turns' clock.
#ifndef SCN_WORKING_PACING_H
#define SCN_WORKING_PACING_H

#include "client/saves/versions.h"

// Set `patient`, and leave the rest to these functions.
typedef struct scn_pacing {
    bool patient;
    int64_t now;
    int64_t deadline; // for the next turn; 0 for none
    scn_file_hash file;
    int64_t changed_at;
    bool seen_unfinished; // an earlier part of the same save
    int64_t written_at;
    int64_t retry_at;
    int64_t retry_pause;
} scn_pacing;

void scn_pacing_begin_turn(scn_pacing *pacing, int64_t now);
// Returns whether the file is another than at the last turn.
bool scn_pacing_see_file(scn_pacing *pacing, scn_file_hash file);
// Asks for another turn soon, since neither closing a file nor git's ending makes an event.
void scn_pacing_poll(scn_pacing *pacing);
// Asks for one in a while, since the cause of a failure may pass unseen.
void scn_pacing_try_later(scn_pacing *pacing);
void scn_pacing_go_on(scn_pacing *pacing); // at once, whether or not it is patient

// Each of these says whether to wait, and then sets the deadline.
bool scn_pacing_awaits_writer(scn_pacing *pacing, bool unreadable);
bool scn_pacing_awaits_git(scn_pacing *pacing);
bool scn_pacing_awaits_rewrite(scn_pacing *pacing);
bool scn_pacing_awaits_retry(scn_pacing *pacing);

void scn_pacing_save_is_whole(scn_pacing *pacing);
void scn_pacing_wrote(scn_pacing *pacing, scn_file_hash file);
void scn_pacing_nothing_is_refused(scn_pacing *pacing);

#endif
