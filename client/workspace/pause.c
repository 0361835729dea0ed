#include "client/workspace/pause.h"

#define PAUSED_FILE "paused"

bool scn_workspace_is_paused(const scn_project_folder *folder) {
    scn_buf text = {0};
    bool paused = scn_local_get_file(folder->store, 0, PAUSED_FILE, &text);
    scn_buf_free(&text);
    return paused;
}

bool scn_workspace_note_pause(const scn_workspace_context *context, scn_error *error) {
    scn_local *store = context->folder->store;
    scn_decision decision = context->options->working.decision;
    if (context->options->only.count > 0 ||
        (decision != SCN_DECIDE_PAUSE && decision != SCN_DECIDE_RESUME)) {
        return true;
    }
    if (!scn_local_begin(store, error)) {
        return false;
    }
    if (decision == SCN_DECIDE_PAUSE) {
        scn_local_put_file(store, 0, PAUSED_FILE, SCN_STR("yes"));
    } else {
        scn_local_remove_file(store, 0, PAUSED_FILE);
    }
    return scn_local_commit(store, error);
}
