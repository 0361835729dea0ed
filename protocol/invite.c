#include "protocol/invite.h"

#include "common/base/number.h"
#include "protocol/limits.h"

#define SECURE_SCHEME "scenesync://"
#define PLAIN_SCHEME "scenesync+plain://"
#define SPACE " \t\r\n"
#define HEX "0123456789abcdefABCDEF"
#define UNRESERVED "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-._~"

static bool is_one_of(char byte, const char *set) {
    return byte && strchr(set, byte);
}

static scn_str take(scn_str *rest, size_t count) {
    scn_str taken = {rest->ptr, count};
    *rest = (scn_str){rest->ptr + count, rest->len - count};
    return taken;
}

// Removes from `rest`, and returns, all that comes before the first of `stops`.
static scn_str take_until(scn_str *rest, const char *stops) {
    size_t end = 0;
    while (end < rest->len && !is_one_of(rest->ptr[end], stops)) {
        end++;
    }
    return take(rest, end);
}

static bool skip(scn_str *rest, const char *prefix) {
    bool found = scn_str_starts(*rest, prefix);
    if (found) {
        take(rest, strlen(prefix));
    }
    return found;
}

static scn_str trim_end(scn_str text, const char *bytes) {
    while (text.len > 0 && is_one_of(text.ptr[text.len - 1], bytes)) {
        text.len--;
    }
    return text;
}

// The parts go into an HTTP request and onto terminals, so each has a closed alphabet.
static bool copy_part(char *part, size_t room, scn_str text, const char *alphabet) {
    if (text.len >= room) {
        return false;
    }
    if (text.len > 0) {
        memcpy(part, text.ptr, text.len);
    }
    part[text.len] = '\0';
    return strspn(part, alphabet) == text.len;
}

static bool take_host(scn_invite *invite, scn_str *rest) {
    if (skip(rest, "[")) {
        return copy_part(invite->host, sizeof invite->host, take_until(rest, "]"), HEX ":.") &&
               strchr(invite->host, ':') && skip(rest, "]");
    }
    return copy_part(invite->host, sizeof invite->host, take_until(rest, ":/"), UNRESERVED) &&
           invite->host[0];
}

bool scn_invite_set_address(scn_invite *invite, scn_str address, scn_error *error) {
    if (address.len == 0 || !take_host(invite, &address)) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "the host is not a name, an IPv4 address or an IPv6 address in brackets");
    }
    uint64_t port = SCN_DEFAULT_PORT;
    if (skip(&address, ":") && (!scn_parse_u64(take_until(&address, "/"), &port) || port > 65535)) {
        return scn_fail(error, SCN_BAD_INPUT, "the port is not a number up to 65535");
    }
    invite->port = (int)port;
    if ((address.len > 0 && address.ptr[0] != '/') ||
        !copy_part(invite->prefix, sizeof invite->prefix, trim_end(address, "/"),
                   UNRESERVED "/%+@:=,")) {
        return scn_fail(error, SCN_BAD_INPUT, "what follows the host and port is not a plain path");
    }
    return true;
}

static bool set_fingerprint(scn_invite *invite, scn_str digits, scn_error *error) {
    if (digits.len != SCN_FINGERPRINT_DIGITS ||
        !copy_part(invite->fingerprint, sizeof invite->fingerprint, digits, HEX)) {
        return scn_fail(error, SCN_BAD_INPUT, "the fingerprint is not %d hex digits",
                        SCN_FINGERPRINT_DIGITS);
    }
    for (size_t i = 0; i < digits.len; i++) {
        invite->fingerprint[i] |= 'a' - 'A'; // digits have this bit already
    }
    return true;
}

static bool set_secrets(scn_invite *invite, scn_str fragment, scn_error *error) {
    while (skip(&fragment, "#") || skip(&fragment, "&")) {
        scn_str field = take_until(&fragment, "&");
        if (skip(&field, "token=")) {
            if (!copy_part(invite->token, sizeof invite->token, field, UNRESERVED "+/=")) {
                return scn_fail(error, SCN_BAD_INPUT, "the token is damaged");
            }
        } else if (skip(&field, "fingerprint=") && !set_fingerprint(invite, field, error)) {
            return false;
        }
    }
    return true;
}

static bool parse(scn_str url, scn_invite *invite, scn_error *error) {
    skip(&url, "\xEF\xBB\xBF");
    while (url.len > 0 && is_one_of(url.ptr[0], SPACE)) {
        take(&url, 1);
    }
    url = trim_end(url, SPACE);
    // Windows' `set NAME="..."` keeps the quotes that the ampersand calls for.
    if (skip(&url, "\"") || skip(&url, "'")) {
        url = trim_end(url, "\"'");
    }
    invite->plain = skip(&url, PLAIN_SCHEME);
    if (!invite->plain && !skip(&url, SECURE_SCHEME)) {
        return scn_fail(error, SCN_BAD_INPUT, "it does not begin with " SECURE_SCHEME);
    }
    if (!scn_invite_set_address(invite, take_until(&url, "#"), error)) {
        return false;
    }
    if (invite->port == 0) {
        return scn_fail(error, SCN_BAD_INPUT, "the port is 0");
    }
    return set_secrets(invite, url, error);
}

bool scn_invite_parse(scn_str url, scn_invite *invite, scn_error *error) {
    *invite = (scn_invite){0};
    scn_error cause;
    return (parse(url, invite, &cause) &&
            (invite->token[0] || scn_fail(&cause, SCN_BAD_INPUT, "it has no \"#token=\""))) ||
           scn_fail(error, SCN_BAD_INPUT,
                    "the invite cannot be read: %s; paste the whole invite, in quotes",
                    cause.message);
}

bool scn_invite_parse_server(scn_str url, scn_invite *server, scn_error *error) {
    *server = (scn_invite){0};
    return parse(url, server, error) &&
           (!server->token[0] ||
            scn_fail(error, SCN_BAD_INPUT,
                     "it holds a token, which is a secret; take `token=...` out, and have that "
                     "invite revoked if others have seen it"));
}

bool scn_invite_same_server(const scn_invite *a, const scn_invite *b) {
    return (strcmp(a->host, b->host) == 0 && a->port == b->port &&
            strcmp(a->prefix, b->prefix) == 0) ||
           (a->fingerprint[0] && strcmp(a->fingerprint, b->fingerprint) == 0);
}

void scn_invite_write_address(const scn_invite *invite, scn_buf *out) {
    bool ipv6 = strchr(invite->host, ':') != NULL;
    scn_buf_format(out, "%s%s%s:%d", ipv6 ? "[" : "", invite->host, ipv6 ? "]" : "", invite->port);
}

static void write_url(const scn_invite *invite, const char *token, scn_buf *out) {
    scn_buf_add_text(out, invite->plain ? PLAIN_SCHEME : SECURE_SCHEME);
    scn_invite_write_address(invite, out);
    scn_buf_format(out, "%s/", invite->prefix);
    if (token) {
        scn_buf_format(out, "#token=%s", token);
    }
    if (invite->fingerprint[0] && !invite->plain) {
        scn_buf_format(out, "%cfingerprint=%s", token ? '&' : '#', invite->fingerprint);
    }
}

void scn_invite_write(const scn_invite *invite, scn_buf *out) {
    write_url(invite, invite->token, out);
}

void scn_invite_write_server(const scn_invite *server, scn_buf *out) {
    write_url(server, NULL, out);
}
