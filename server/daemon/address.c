#include "server/daemon/address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>

static bool parse_listen(const scn_settings *settings, scn_invite *where, scn_error *error) {
    *where = (scn_invite){0};
    scn_buf text = {0};
    scn_buf_format(&text, "%s%s", settings->listen[0] == ':' ? "0.0.0.0" : "", settings->listen);
    bool parsed = scn_invite_set_address(where, scn_buf_str(&text), error);
    scn_buf_free(&text);
    if (parsed && where->prefix[0]) {
        parsed = scn_fail(error, SCN_BAD_INPUT, "give HOST:PORT, with no path");
    }
    return parsed || scn_error_context(error, "--listen");
}

static void any_to_loopback(scn_invite *where) {
    if (strcmp(where->host, "0.0.0.0") == 0) {
        snprintf(where->host, sizeof where->host, "127.0.0.1");
    } else if (strcmp(where->host, "::") == 0) {
        snprintf(where->host, sizeof where->host, "::1");
    }
}

bool scn_address_listen(const scn_settings *settings, bool to_connect,
                        struct sockaddr_storage *address, scn_error *error) {
    scn_invite where;
    if (!parse_listen(settings, &where, error)) {
        return false;
    }
    if (to_connect) {
        any_to_loopback(&where);
    }
    char port[12];
    snprintf(port, sizeof port, "%d", where.port);
    struct addrinfo *found = NULL;
    int code =
        getaddrinfo(where.host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (code != 0) {
        return scn_fail(error, SCN_BAD_INPUT, "--listen: %s: %s; give an address of this machine",
                        where.host, gai_strerror(code));
    }
    *address = (struct sockaddr_storage){0};
    memcpy(address, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

// A URL says whether clients use TLS, and so which port is the default.
static bool parse_url(scn_str url, scn_invite *invite, scn_error *error) {
    invite->plain = scn_str_starts(url, "http://");
    const char *host = strstr(url.ptr, "//") + 2;
    size_t length = strcspn(host, "/");
    bool has_port = length > 0 && host[length - 1] != ']' && memchr(host, ':', length);
    if (!scn_invite_set_address(invite, scn_str_of(host), error)) {
        return false;
    }
    if (!has_port) {
        invite->port = invite->plain ? 80 : 443;
    }
    return true;
}

static bool parse_public(const scn_settings *settings, scn_invite *invite, scn_error *error) {
    scn_invite direct = *invite;
    scn_str text = scn_str_of(settings->public_address);
    if (scn_str_starts(text, "http://") || scn_str_starts(text, "https://")) {
        return parse_url(text, invite, error);
    }
    if (!scn_invite_set_address(invite, text, error)) {
        return false;
    }
    // Any other address than our own is taken for the proxy that ends TLS, so that a token is
    // sent in the clear only when the operator has asked for that with http://.
    invite->plain &= invite->port == direct.port && strcmp(invite->host, direct.host) == 0;
    return true;
}

bool scn_address_public(const scn_settings *settings, int port, const char *fingerprint,
                        scn_invite *invite, scn_error *error) {
    if (!parse_listen(settings, invite, error)) {
        return false;
    }
    any_to_loopback(invite);
    invite->port = port;
    invite->plain = settings->no_tls;
    if (settings->public_address && !parse_public(settings, invite, error)) {
        return scn_error_context(error, "--public-address");
    }
    if (invite->port == 0) {
        invite->port = port;
    }
    if (fingerprint && !invite->plain) {
        snprintf(invite->fingerprint, sizeof invite->fingerprint, "%s", fingerprint);
    }
    return true;
}

scn_endpoint scn_endpoint_of(const struct sockaddr_storage *address) {
    scn_endpoint endpoint = {0};
    const struct sockaddr_in *four = (const struct sockaddr_in *)address;
    const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)address;
    const unsigned char *quad = NULL;
    if (address->ss_family == AF_INET) {
        endpoint.port = ntohs(four->sin_port);
        quad = (const unsigned char *)&four->sin_addr;
    } else if (address->ss_family == AF_INET6) {
        endpoint.port = ntohs(six->sin6_port);
        endpoint.loopback = IN6_IS_ADDR_LOOPBACK(&six->sin6_addr);
        inet_ntop(AF_INET6, &six->sin6_addr, endpoint.host, sizeof endpoint.host);
        if (IN6_IS_ADDR_V4MAPPED(&six->sin6_addr)) {
            quad = &six->sin6_addr.s6_addr[12];
        }
    }
    if (quad) {
        endpoint.loopback = quad[0] == 127;
        inet_ntop(AF_INET, quad, endpoint.host, sizeof endpoint.host);
    }
    return endpoint;
}
