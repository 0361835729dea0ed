#include "protocol/proxy.h"

#include "common/base/number.h"

#include <openssl/x509v3.h>
#include <sodium.h>

#define DEFAULT_PORT 80

static bool set_credentials(scn_proxy *proxy, scn_str escaped, scn_error *error) {
    scn_buf plain = {0};
    for (size_t at = 0; at < escaped.len; at++) {
        unsigned char byte;
        if (escaped.ptr[at] == '%' && at + 2 < escaped.len &&
            sodium_hex2bin(&byte, 1, escaped.ptr + at + 1, 2, NULL, NULL, NULL) == 0) {
            at += 2;
        } else {
            byte = (unsigned char)escaped.ptr[at];
        }
        scn_buf_add_bytes(&plain, &byte, 1);
    }
    bool fits = sodium_base64_encoded_len(plain.len, sodium_base64_VARIANT_ORIGINAL) <=
                sizeof proxy->credentials;
    if (fits && plain.len) {
        sodium_bin2base64(proxy->credentials, sizeof proxy->credentials,
                          (const unsigned char *)plain.ptr, plain.len,
                          sodium_base64_VARIANT_ORIGINAL);
    }
    scn_buf_free(&plain);
    return fits || scn_fail(error, SCN_BAD_INPUT, "the user and password are too long");
}

// One past the last `byte` in the text, or 0.
static size_t after_last(scn_str text, char byte) {
    while (text.len && text.ptr[text.len - 1] != byte) {
        text.len--;
    }
    return text.len;
}

static bool has_port(scn_str address) {
    return after_last(address, ':') > after_last(address, ']');
}

bool scn_proxy_parse(scn_str url, scn_proxy *proxy, scn_error *error) {
    *proxy = (scn_proxy){0};
    if (scn_str_starts(url, "http://")) {
        url = scn_str_slice(url, strlen("http://"), url.len);
    } else if (scn_str_contains(url, SCN_STR("://"))) {
        return scn_fail(error, SCN_BAD_INPUT, "only a proxy at http://HOST:PORT can be used");
    }
    size_t host = after_last(url, '@');
    scn_str address = scn_str_slice(url, host, url.len);
    if (!scn_invite_set_address(&proxy->address, address, error)) {
        return false;
    }
    if (!has_port(address)) {
        proxy->address.port = DEFAULT_PORT;
    }
    return !host || set_credentials(proxy, scn_str_slice(url, 0, host - 1), error);
}

// `bits` is empty for one address.
static bool is_in_network(const char *host, scn_str network, scn_str bits) {
    char *text = scn_str_dup(network);
    ASN1_OCTET_STRING *start = a2i_IPADDRESS(text);
    ASN1_OCTET_STRING *address = a2i_IPADDRESS(host);
    bool inside = start && address && ASN1_STRING_length(start) == ASN1_STRING_length(address);
    uint64_t all = inside ? 8 * (uint64_t)ASN1_STRING_length(start) : 0;
    uint64_t count = all;
    inside = inside && (!bits.len || (scn_parse_u64(bits, &count) && count <= all));
    for (size_t bit = 0; inside && bit < count; bit++) {
        int differs =
            ASN1_STRING_get0_data(start)[bit / 8] ^ ASN1_STRING_get0_data(address)[bit / 8];
        inside = !(differs & (0x80 >> bit % 8));
    }
    ASN1_OCTET_STRING_free(address);
    ASN1_OCTET_STRING_free(start);
    free(text);
    return inside;
}

static bool is_in_domain(const char *host, scn_str domain) {
    if (scn_str_starts(domain, ".")) {
        domain = scn_str_slice(domain, 1, domain.len);
    }
    size_t length = strlen(host);
    if (!domain.len || domain.len > length) {
        return false;
    }
    const char *end = host + length - domain.len;
    return (end == host || end[-1] == '.') && OPENSSL_strncasecmp(end, domain.ptr, domain.len) == 0;
}

static bool entry_names(scn_str entry, const scn_invite *server) {
    size_t bits = after_last(entry, '/');
    if (bits) {
        return is_in_network(server->host, scn_str_slice(entry, 0, bits - 1),
                             scn_str_slice(entry, bits, entry.len));
    }
    if (scn_str_is(entry, "*") || is_in_network(server->host, entry, (scn_str){0})) {
        return true;
    }
    scn_invite named;
    if (scn_str_starts(entry, "*")) {
        entry = scn_str_slice(entry, 1, entry.len);
    }
    return scn_invite_set_address(&named, entry, NULL) &&
           (!has_port(entry) || named.port == server->port) &&
           is_in_domain(server->host, scn_str_of(named.host));
}

bool scn_proxy_is_excluded(scn_str list, const scn_invite *server) {
    size_t start = 0;
    for (size_t at = 0; at <= list.len; at++) {
        if (at == list.len || list.ptr[at] == ',' || list.ptr[at] == ' ') {
            if (at > start && entry_names(scn_str_slice(list, start, at), server)) {
                return true;
            }
            start = at + 1;
        }
    }
    return false;
}

bool scn_proxy_can_reach(const scn_proxy *proxy, const scn_invite *server) {
    scn_str loopback = SCN_STR("localhost,127.0.0.0/8,::1");
    return !scn_proxy_is_excluded(loopback, server) ||
           scn_proxy_is_excluded(loopback, &proxy->address);
}

void scn_proxy_write_connect(const scn_proxy *proxy, const scn_invite *server, scn_buf *out) {
    scn_buf address = {0};
    scn_invite_write_address(server, &address);
    scn_buf_format(out, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n", address.ptr, address.ptr);
    if (proxy->credentials[0]) {
        scn_buf_format(out, "Proxy-Authorization: Basic %s\r\n", proxy->credentials);
    }
    scn_buf_add_text(out, "\r\n");
    scn_buf_free(&address);
}

bool scn_proxy_check(const scn_http_head *response, scn_error *error) {
    if (response->status == 401 || response->status == 407) {
        return scn_fail(error, SCN_UNREACHABLE,
                        "the proxy wants a user and password; set HTTPS_PROXY to "
                        "http://USER:PASSWORD@HOST:PORT");
    }
    return response->status / 100 == 2 ||
           scn_fail(
               error, SCN_UNREACHABLE,
               "the proxy answered with status %d; have it allow CONNECT to the server's port, "
               "or add the server to NO_PROXY",
               response->status);
}
