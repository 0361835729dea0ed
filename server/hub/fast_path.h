// The path of a live edit. A small diff that continues a known run of batches is decided on the
// loop, ahead of the disk. Anything else, a refusal or a conflict included, returns false with
// nothing changed, and goes the longer way, which judges only against what is on disk.
#ifndef SCN_HUB_FAST_PATH_H
#define SCN_HUB_FAST_PATH_H

#include "server/hub/request.h"

// For an editor's message as it arrives, when nothing waits in its room. Builds no JSON tree.
bool scn_fast_path_message(scn_peer *peer, scn_str message);
// For a `submit` that has come to the front of its room's queue.
bool scn_fast_path_request(scn_request *request);

#endif
