// Returning a whole scene to an earlier revision, as a new one.
#include "server/hub/pending.h"
#include "server/hub/requests/handlers.h"

static bool decide_restore(scn_pending *pending, scn_error *error) {
    scn_scene *scene = pending->room->scene;
    scn_revision revision;
    if (!scn_has(pending->request->header, "at")) {
        return scn_fail(error, SCN_BAD_INPUT, "`restore` needs `at`: a revision or a checkpoint");
    }
    if (!scn_find_revision(pending->request, pending->db, &revision)) {
        return false;
    }
    scn_scene *past = scn_scenes_rebuild(pending->db, pending->room->id, revision.number, scene);
    if (!past) {
        return false;
    }
    scn_diff diff = {0};
    scn_diff_scenes(&diff, scene, past, SCN_DIFF_EXACT);
    bool restored = scn_pending_apply(pending, &diff, NULL, error);
    pending->headline =
        scn_str_format(&pending->arena, "restored revision %lld", (long long)revision.number);
    scn_diff_free(&diff);
    scn_scene_free(past);
    return restored;
}

void scn_handle_restore(scn_request *request) {
    scn_pending_start(request, "restore", scn_request_scale(request), decide_restore);
}
