// A step of a drag. It is answered at once, and the answer says nothing of any edit.
#include "server/hub/follower.h"
#include "server/hub/previews.h"
#include "server/hub/requests/handlers.h"

void scn_handle_preview(scn_request *request) {
    scn_follower *author = scn_follower_find(request->peer, request->room);
    if (author && author->started && author->previews) {
        scn_previews_show(author, scn_buf_str(&request->body), request->error);
    } else {
        scn_fail(request->error, SCN_BAD_INPUT,
                 "open the scene with \"previews\": true before sending one");
    }
    scn_request_end(request);
}
