#include "server/hub/quota.h"

#include "server/hub/branch.h"

#include <sodium.h>

// A token that has been quiet may ask this many seconds' worth at once, as a client does that comes
// back with a full outbox.
#define BURST_SECONDS 10
// An allowance counts thousandths of a request, so that each millisecond adds a whole number.
#define REQUEST_COST 1000

struct scn_allowance {
    unsigned char token_hash[crypto_generichash_BYTES_MIN];
    int64_t left;
    int64_t refilled;
};

void scn_quota_add_bytes(scn_room *room, int64_t bytes) {
    room->stored_bytes += bytes;
    if (room->project) {
        scn_main_of(room->project)->stored_bytes += bytes;
    }
}

bool scn_quota_has_room(const scn_room *room, const scn_project *project, size_t bytes,
                        scn_error *error) {
    int64_t quota = room->hub->options.project_bytes;
    project = project ? scn_main_of(project) : NULL;
    return (project ? project->stored_bytes : room->stored_bytes) + (int64_t)bytes <= quota ||
           scn_fail(error, SCN_STORAGE,
                    "the %s %s would pass its quota of %lld MiB on the server, so this was not "
                    "stored; have the operator raise --project-megabytes, or trim history",
                    project ? "project" : "scene", project ? project->name : room->name,
                    (long long)(quota >> 20));
}

scn_allowance *scn_quota_allowance(scn_hub *hub, scn_str token) {
    scn_allowance fresh = {.left = hub->options.rate * BURST_SECONDS * REQUEST_COST,
                           .refilled = hub->now};
    crypto_generichash(fresh.token_hash, sizeof fresh.token_hash, (const unsigned char *)token.ptr,
                       token.len, NULL, 0);
    scn_str key = {(const char *)fresh.token_hash, sizeof fresh.token_hash};
    scn_allowance *allowance = scn_table_get(&hub->allowances, key);
    if (!allowance) {
        allowance = scn_alloc(sizeof *allowance);
        *allowance = fresh;
        key.ptr = (const char *)allowance->token_hash;
        scn_table_put(&hub->allowances, key, allowance);
    }
    return allowance;
}

bool scn_quota_spend(const scn_peer *peer, scn_error *error) {
    scn_allowance *allowance = peer->allowance;
    int64_t rate = peer->hub->options.rate;
    int64_t most = rate * BURST_SECONDS * REQUEST_COST;
    int64_t passed = peer->hub->now - allowance->refilled;
    allowance->refilled = peer->hub->now;
    allowance->left += passed > 0 ? passed * rate : 0; // the clock may be set back
    allowance->left = allowance->left < most ? allowance->left : most;
    if (allowance->left < REQUEST_COST) {
        return scn_fail(error, SCN_STORAGE,
                        "the invite of %s is past its quota of %lld requests a second, so this one "
                        "was not carried out; try again shortly, or have the operator raise "
                        "--max-rate",
                        peer->user, (long long)rate);
    }
    allowance->left -= REQUEST_COST;
    return true;
}

void scn_quota_refund(const scn_peer *peer) {
    peer->allowance->left += REQUEST_COST;
}

void scn_quota_free(scn_hub *hub) {
    for (size_t i = 0; i < hub->allowances.count; i++) {
        free(hub->allowances.items[i].value);
    }
    scn_table_free(&hub->allowances);
}
