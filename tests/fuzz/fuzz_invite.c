// Invites: what is accepted is written back to the same invite, and is safe in an HTTP request.
#include "protocol/websocket.h"
#include "tests/fuzz/fuzz.h"

static void require_one_request(const scn_invite *invite) {
    scn_buf request = {0};
    scn_ws_key key;
    scn_ws_write_request(invite, &key, &request);
    scn_http_parser *parser = scn_http_parser_new(false);
    scn_str rest = scn_buf_str(&request);
    const scn_http_head *head = NULL;
    fuzz_note(rest);
    REQUIRE(scn_http_parse(parser, &rest, &head, NULL) && head && head->websocket && !rest.len);
    scn_http_parser_free(parser);
    scn_buf_free(&request);
}

void fuzz(scn_str input) {
    scn_invite invite = {0};
    scn_invite again = {0};
    scn_invite_set_address(&again, input, NULL);
    if (!scn_invite_parse(input, &invite, NULL)) {
        return;
    }
    scn_buf url = {0};
    scn_invite_write(&invite, &url);
    fuzz_note(scn_buf_str(&url));
    REQUIRE(scn_invite_parse(scn_buf_str(&url), &again, NULL));
    REQUIRE(again.port == invite.port && again.plain == invite.plain);
    REQUIRE(strcmp(again.host, invite.host) == 0 && strcmp(again.prefix, invite.prefix) == 0);
    REQUIRE(strcmp(again.token, invite.token) == 0);
    REQUIRE(invite.plain || strcmp(again.fingerprint, invite.fingerprint) == 0);
    require_one_request(&invite);
    scn_buf_free(&url);
}
