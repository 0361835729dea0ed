// Recognising a file as a past revision. Digests cost two parses an edit, so they are worked out
// when first asked for, or when the scene has gone quiet, and then stored.
#include "server/hub/requests/handlers.h"

#include <sodium.h>

#define ROW_BYTES ((size_t)4096 * SCN_DIGEST_BYTES)
#define MAX_STEPS_BACK 4096

typedef struct digesting {
    scn_digest wanted;
    scn_digest digest;
    scn_buf fresh; // of the revisions up to the latest
    size_t stored; // bytes of them
} digesting;

static void release_digesting(scn_request *request) {
    scn_buf_free(&((digesting *)request->state)->fresh);
}

static void follow(void *context, const scn_scene *scene, const scn_outcome *outcome) {
    digesting *state = context;
    if (!outcome) {
        state->digest = scn_scene_digest(scene);
    }
    for (size_t i = 0; outcome && i < outcome->steps.count; i++) {
        const scn_step *step = &outcome->steps.items[i];
        scn_digest_update(&state->digest, scene, step->before, step->after);
    }
    scn_buf_add_bytes(&state->fresh, state->digest.bytes, SCN_DIGEST_BYTES);
}

// Gives each place its earlier value. What was removed could come back in another order, which may
// change a digest, so that is not tried.
static bool step_back(scn_db *db, const scn_revision *revision, scn_scene *scene) {
    scn_diff effects = {0};
    scn_diff inverse = {0};
    bool exact =
        !scn_str_is(revision->kind, "schema") && scn_revisions_diff(db, revision, &effects);
    for (size_t i = 0; exact && i < effects.changes.count; i++) {
        exact = effects.changes.items[i].kind != SCN_REMOVE;
    }
    scn_diff_invert(&inverse, &effects);
    exact = exact && scn_replay(scene, &inverse, NULL, NULL);
    scn_diff_free(&inverse);
    scn_diff_free(&effects);
    return exact;
}

// A scene that means what a revision does. A few steps back from the request's copy of the latest
// cost far less than reading a snapshot.
static scn_scene *scene_meaning(scn_request *request, scn_db *db, int64_t wanted) {
    int64_t scene = request->room->id;
    int64_t at = request->head.revision;
    bool near = request->scene && at - wanted <= MAX_STEPS_BACK;
    for (scn_revision revision; near && at > wanted; at--) {
        near = scn_revisions_find(db, scene, at, &revision) &&
               step_back(db, &revision, request->scene);
    }
    if (!near) {
        return scn_scenes_rebuild(db, scene, wanted, request->scene);
    }
    scn_scene *past = request->scene;
    request->scene = NULL;
    return past;
}

static void digest_the_rest(scn_request *request, digesting *state, scn_db *db) {
    int64_t scene = request->room->id;
    int64_t floor = scn_revisions_floor(db, scene);
    int64_t last = scn_digests_last(db, scene, &state->digest);
    int64_t from = last > floor ? last : floor;
    if (last >= request->head.revision || from > request->head.revision) {
        return;
    }
    scn_scene *past = scene_meaning(request, db, from);
    if (past && last < from) {
        follow(state, past, NULL);
    }
    if (past) {
        scn_scenes_advance(db, scene, past, from, request->head.revision, follow, state);
    }
    scn_scene_free(past);
}

static bool reply_digest(scn_request *request, const digesting *state, scn_db *db) {
    scn_revision revision;
    if (!scn_find_revision(request, db, &revision)) {
        return false;
    }
    scn_digest digest;
    char hex[2 * SCN_DIGEST_BYTES + 1];
    scn_set_int(scn_request_reply(request), "revision", revision.number);
    if (scn_digests_pick(scn_buf_str(&state->fresh), request->head.revision, revision.number,
                         &digest) ||
        scn_digests_at(db, request->room->id, revision.number, &digest)) {
        scn_set_text(request->reply, "digest",
                     sodium_bin2hex(hex, sizeof hex, digest.bytes, SCN_DIGEST_BYTES));
    }
    return true;
}

static bool find_digest(scn_request *request, scn_db *db) {
    digesting *state = request->state;
    int64_t scene = request->room->id;
    digest_the_rest(request, state, db);
    scn_scene_free(request->scene);
    request->scene = NULL;
    if (scn_has(request->header, "at")) {
        return reply_digest(request, state, db);
    }
    int64_t found =
        scn_digests_search(scn_buf_str(&state->fresh), request->head.revision, state->wanted);
    found = found ? found : scn_digests_find(db, scene, state->wanted);
    scn_revision kept;
    json_object_set_new(scn_request_reply(request), "revision",
                        scn_revisions_find(db, scene, found, &kept) ? json_integer(found)
                                                                    : json_null());
    return true;
}

static bool write_digests(scn_request *request, scn_commit *commit) {
    digesting *state = request->state;
    while (state->stored < state->fresh.len && scn_db_spend(commit->db, ROW_BYTES)) {
        size_t left = state->fresh.len - state->stored;
        scn_str row = {state->fresh.ptr + state->stored, left < ROW_BYTES ? left : ROW_BYTES};
        int64_t last = request->head.revision - (int64_t)((left - row.len) / SCN_DIGEST_BYTES);
        scn_digests_add(commit->db, request->room->id, last, row);
        state->stored += row.len;
    }
    return state->stored == state->fresh.len;
}

// They are only a cache, so the answer stands even if they cannot be stored.
static void answer_anyway(scn_request *request) {
    request->error->status = SCN_OK;
}

static void store_digests(scn_request *request) {
    request->roll_back = answer_anyway;
    if (((digesting *)request->state)->fresh.len > 0) {
        scn_request_write(request, write_digests, NULL);
    } else {
        scn_request_end(request);
    }
}

static void start_search(scn_request *request) {
    scn_request_unlock_room(request);
    scn_request_work(request, scn_request_scale(request), find_digest, store_digests);
}

void scn_handle_digests(scn_request *request) {
    digesting *state = scn_request_state(request, sizeof *state, release_digesting);
    scn_str hex = scn_get_str(request->header, "digest");
    if (request->peer && !scn_has(request->header, "at") &&
        (hex.len != 2 * sizeof state->wanted.bytes ||
         sodium_hex2bin(state->wanted.bytes, SCN_DIGEST_BYTES, hex.ptr, hex.len, NULL, NULL,
                        NULL) != 0)) {
        scn_fail(request->error, SCN_BAD_INPUT, "`digest` must be 32 hex digits");
        scn_request_end(request);
        return;
    }
    request->room->undigested = 0;
    scn_request_copy_scene(request, start_search);
}
