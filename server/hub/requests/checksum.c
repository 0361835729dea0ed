// The checksum of a scene's latest revision, for replicas to compare theirs with. It is worked out
// only when asked for, and once for all who ask at that revision.
#include "server/hub/events.h"
#include "server/hub/requests/handlers.h"

bool scn_checksum_scans(const scn_request *request) {
    return request->room->checksum_revision != request->room->head.revision;
}

static void answer(scn_request *request) {
    scn_set_cursor(scn_request_reply(request), request->head);
    scn_set_text(request->reply, "checksum", request->room->checksum.hex);
    scn_request_end(request);
}

// A scene that is not in memory is not brought there for this.
static bool sum_scene(scn_request *request, scn_db *db) {
    if (!request->scene) {
        request->scene = scn_scenes_rebuild(db, request->room->id, request->head.revision, NULL);
    }
    if (request->scene) {
        *(scn_checksum *)request->state = scn_checksum_of(request->scene);
    }
    scn_scene_free(request->scene);
    request->scene = NULL;
    return true;
}

static void summed(scn_request *request) {
    request->room->checksum = *(scn_checksum *)request->state;
    request->room->checksum_revision = request->head.revision;
    answer(request);
}

static void start_summing(scn_request *request) {
    scn_request_unlock_room(request);
    scn_request_work(request, scn_request_scale(request), sum_scene, summed);
}

void scn_handle_checksum(scn_request *request) {
    if (scn_checksum_scans(request)) {
        scn_request_state(request, sizeof(scn_checksum), NULL);
        scn_request_copy_scene(request, start_summing);
    } else {
        answer(request);
    }
}
