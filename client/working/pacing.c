#include "client/working/pacing.h"

enum {
    POLL_MS = 20,
    SLOW_POLL_MS = 250,
    SLOW_AFTER_MS = 1000,
    // How long a file that may be half written must lie still. Not every writer keeps it open.
    UNFINISHED_QUIET_MS = 700,
    INTERRUPTED_QUIET_MS = 5000,
    // One git command often follows another, and needs the file as the first left it.
    GIT_QUIET_MS = 1000,
    REWRITE_GAP_MS = 100, // so that a colleague's drag does not rewrite the file on every frame
    AFTER_FAILURE_MS = 2000,
    FIRST_RETRY_MS = 1000,
    LONGEST_RETRY_MS = 60000,
};

static bool waits_until(scn_pacing *pacing, int64_t time) {
    if (!pacing->patient || time <= pacing->now) {
        return false;
    }
    pacing->deadline = pacing->deadline && pacing->deadline < time ? pacing->deadline : time;
    return true;
}

void scn_pacing_begin_turn(scn_pacing *pacing, int64_t now) {
    if (!pacing->now) {
        pacing->changed_at = now;
    }
    pacing->now = now;
    pacing->deadline = 0;
}

bool scn_pacing_see_file(scn_pacing *pacing, scn_file_hash file) {
    if (scn_hash_equal(pacing->file, file)) {
        return false;
    }
    pacing->file = file;
    pacing->changed_at = pacing->now;
    return true;
}

void scn_pacing_poll(scn_pacing *pacing) {
    bool slow = pacing->now - pacing->changed_at > SLOW_AFTER_MS;
    waits_until(pacing, pacing->now + (slow ? SLOW_POLL_MS : POLL_MS));
}

void scn_pacing_try_later(scn_pacing *pacing) {
    waits_until(pacing, pacing->now + AFTER_FAILURE_MS);
}

void scn_pacing_go_on(scn_pacing *pacing) {
    pacing->deadline = pacing->now;
}

bool scn_pacing_awaits_writer(scn_pacing *pacing, bool unreadable) {
    pacing->seen_unfinished |= unreadable;
    int64_t quiet = pacing->seen_unfinished ? INTERRUPTED_QUIET_MS : UNFINISHED_QUIET_MS;
    return waits_until(pacing, pacing->changed_at + quiet);
}

bool scn_pacing_awaits_git(scn_pacing *pacing) {
    return waits_until(pacing, pacing->changed_at + GIT_QUIET_MS);
}

bool scn_pacing_awaits_rewrite(scn_pacing *pacing) {
    return pacing->written_at && waits_until(pacing, pacing->written_at + REWRITE_GAP_MS);
}

bool scn_pacing_awaits_retry(scn_pacing *pacing) {
    if (!pacing->retry_at) {
        int64_t pause = pacing->retry_pause ? 2 * pacing->retry_pause : FIRST_RETRY_MS;
        pacing->retry_pause = pause < LONGEST_RETRY_MS ? pause : LONGEST_RETRY_MS;
        pacing->retry_at = pacing->now + pacing->retry_pause;
    }
    if (!pacing->patient || waits_until(pacing, pacing->retry_at)) {
        return true;
    }
    pacing->retry_at = 0;
    return false;
}

void scn_pacing_save_is_whole(scn_pacing *pacing) {
    pacing->seen_unfinished = false;
}

void scn_pacing_wrote(scn_pacing *pacing, scn_file_hash file) {
    pacing->file = file;
    pacing->written_at = pacing->now;
}

void scn_pacing_nothing_is_refused(scn_pacing *pacing) {
    pacing->retry_at = pacing->retry_pause = 0;
}
