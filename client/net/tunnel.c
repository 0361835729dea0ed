#include "client/net/tunnel.h"

#include "client/platform/system.h"

struct scn_tunnel {
    scn_proxy proxy;
    scn_http_parser *parser;
};

// Lower case comes first, as it does for curl and git.
static char *either_variable(const char *lower, const char *upper) {
    char *value = scn_environment(lower);
    return value ? value : scn_environment(upper);
}

bool scn_tunnel_start(const scn_invite *server, scn_tunnel **tunnel, scn_buf *request,
                      scn_error *error) {
    char *url = either_variable("https_proxy", "HTTPS_PROXY");
    char *exclusions = either_variable("no_proxy", "NO_PROXY");
    bool wanted = url && !server->plain && !scn_proxy_is_excluded(scn_str_of(exclusions), server);
    scn_proxy proxy = {0};
    bool readable = wanted && scn_proxy_parse(scn_str_of(url), &proxy, error);
    free(exclusions);
    free(url);
    *tunnel = NULL;
    if (!wanted || !scn_proxy_can_reach(&proxy, server)) {
        return true;
    }
    if (!readable) {
        return scn_error_context(error, "mend HTTPS_PROXY, or add the server to NO_PROXY");
    }
    *tunnel = scn_alloc(sizeof **tunnel);
    **tunnel = (scn_tunnel){proxy, scn_http_parser_new(true)};
    scn_proxy_write_connect(&proxy, server, request);
    return true;
}

void scn_tunnel_free(scn_tunnel *tunnel) {
    if (tunnel) {
        scn_http_parser_free(tunnel->parser);
        free(tunnel);
    }
}

const scn_invite *scn_tunnel_proxy(const scn_tunnel *tunnel) {
    return &tunnel->proxy.address;
}

bool scn_tunnel_receive(scn_tunnel *tunnel, scn_str *input, bool *open, scn_error *error) {
    const scn_http_head *response;
    bool ok = scn_http_parse(tunnel->parser, input, &response, error) &&
              (!response || scn_proxy_check(response, error));
    *open = ok && response;
    return ok;
}
