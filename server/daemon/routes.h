// What the server answers over HTTP: /sync, /healthz, /metrics and the web page's files.
#ifndef SCN_DAEMON_ROUTES_H
#define SCN_DAEMON_ROUTES_H

#include "server/daemon/client.h"

// Always answers.
void scn_route(scn_client *client, const scn_http_head *request);

#endif
