// The requests for clients that know nothing of an engine's spelling, as the web page: what new
// things hold, and a plan of edits carried out as one revision.
#ifndef SCN_HUB_REQUESTS_AUTHORING_H
#define SCN_HUB_REQUESTS_AUTHORING_H

#include "server/hub/request.h"

scn_step_fn scn_handle_defaults, scn_handle_edit;

#endif
