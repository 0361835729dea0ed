#include "server/daemon/routes.h"

#include "server/web/assets.h"

#include <strings.h>

#define TEXT "text/plain; charset=utf-8"
#define TEXT_HEADERS "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n"

static void respond(scn_client *client, scn_http_response response) {
    // The deadline for signing in ends plain HTTP too, and should not fall in mid-request.
    int64_t left = client->deadline - scn_daemon_now(client->daemon);
    response.close |= left < client->daemon->settings->sign_in_timeout / 2;
    scn_connection_respond(client->connection, &response);
}

static void respond_text(scn_client *client, int status, const char *text) {
    respond(client, (scn_http_response){status, TEXT, TEXT_HEADERS, scn_str_of(text), false});
}

// Whether two "HOST[:PORT]" name one place, where no port means `usual_port`.
static bool same_place(const char *a, const char *b, const char *usual_port) {
    const char *longer = strlen(a) > strlen(b) ? a : b;
    const char *shorter = longer == a ? b : a;
    size_t length = strlen(shorter);
    return strncasecmp(longer, shorter, length) == 0 &&
           (!longer[length] || strcmp(longer + length, usual_port) == 0);
}

// Browsers let any site open a WebSocket to us, but they say which site it is.
static bool is_own_page(const scn_daemon *daemon, const scn_http_head *request) {
    scn_str origin = scn_http_get(request, "Origin");
    if (!origin.ptr) {
        return true;
    }
    bool secure = scn_str_starts(origin, "https://");
    if (!secure && !scn_str_starts(origin, "http://")) {
        return false;
    }
    const char *site = strstr(origin.ptr, "//") + 2;
    const char *usual_port = secure ? ":443" : ":80";
    const char *host = scn_http_get(request, "Host").ptr;
    scn_buf public = {0};
    scn_invite_write_address(&daemon->address, &public);
    bool own =
        (host && same_place(site, host, usual_port)) || same_place(site, public.ptr, usual_port);
    scn_buf_free(&public);
    return own;
}

static void serve_sync(scn_client *client, const scn_http_head *request) {
    if (is_own_page(client->daemon, request)) {
        scn_client_upgrade(client, request);
    } else {
        respond_text(client, 403,
                     "Only this server's own page may connect. Behind a proxy, pass the Host "
                     "header on, or set --public-address.\n");
    }
}

// The cause is in the log: it may name a path, and this route needs no token.
static void serve_health(scn_client *client, const scn_http_head *request) {
    (void)request;
    scn_error cause;
    if (client->daemon->stop_by) {
        respond_text(client, 503, "stopping\n");
    } else if (!scn_hub_health(client->daemon->hub, &cause)) {
        respond_text(client, 503, "the store cannot be written; the log says why\n");
    } else {
        respond_text(client, 200, "ok\n");
    }
}

static void serve_metrics(scn_client *client, const scn_http_head *request) {
    (void)request;
    scn_daemon *daemon = client->daemon;
    scn_hub_counters counters = scn_hub_count(daemon->hub);
    daemon->metrics.connections = daemon->clients.authenticated.count;
    scn_buf text = {0};
    scn_metrics_write(&daemon->metrics, &counters, &text);
    respond(client, (scn_http_response){200, "text/plain; version=0.0.4; charset=utf-8",
                                        TEXT_HEADERS, scn_buf_str(&text), false});
    scn_buf_free(&text);
}

static void serve_page(scn_client *client, const scn_http_head *request) {
    scn_web_asset asset;
    if (scn_web_asset_find(request->path, &asset)) {
        respond(client,
                (scn_http_response){200, asset.content_type, SCN_WEB_HEADERS, asset.body, false});
    } else {
        respond_text(client, 404, "Not found. The routes are /, /sync, /healthz and /metrics.\n");
    }
}

static const struct {
    const char *path;
    void (*serve)(scn_client *client, const scn_http_head *request);
} ROUTES[] = {
    {"/sync", serve_sync},
    {"/healthz", serve_health},
    {"/metrics", serve_metrics},
};

void scn_route(scn_client *client, const scn_http_head *request) {
    if (!scn_connection_is_tls(client->connection) && !client->from.loopback &&
        !client->daemon->settings->no_tls) {
        respond(client, (scn_http_response){403, TEXT, TEXT_HEADERS,
                                            SCN_STR("Plain HTTP is answered only on the server's "
                                                    "own machine. Use https://.\n"),
                                            true});
        return;
    }
    if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0) {
        respond(client, (scn_http_response){405, TEXT, TEXT_HEADERS "Allow: GET, HEAD\r\n",
                                            SCN_STR("Use GET.\n"), true});
        return;
    }
    for (size_t i = 0; i < SCN_COUNT(ROUTES); i++) {
        if (scn_str_is(request->path, ROUTES[i].path)) {
            ROUTES[i].serve(client, request);
            return;
        }
    }
    serve_page(client, request);
}
