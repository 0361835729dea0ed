// HTTPS_PROXY and NO_PROXY: whatever they hold, the proxy is sent exactly one CONNECT.
#include "protocol/proxy.h"
#include "tests/fuzz/fuzz.h"

void fuzz(scn_str input) {
    const scn_invite server = {.host = "10.1.2.3", .port = 7420};
    scn_proxy_is_excluded(input, &server);
    scn_proxy proxy;
    if (!scn_proxy_parse(input, &proxy, NULL)) {
        return;
    }
    scn_buf request = {0};
    scn_proxy_write_connect(&proxy, &server, &request);
    scn_http_parser *parser = scn_http_parser_new(false);
    scn_str rest = scn_buf_str(&request);
    const scn_http_head *head = NULL;
    fuzz_note(rest);
    REQUIRE(scn_http_parse(parser, &rest, &head, NULL) && head && !rest.len);
    REQUIRE(head->field_count == (proxy.credentials[0] ? 2 : 1));
    scn_http_parser_free(parser);
    scn_buf_free(&request);
}
