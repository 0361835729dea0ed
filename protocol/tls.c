#include "protocol/tls.h"

#include "protocol/invite.h"
#include "protocol/trust.h"

#include <limits.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <sodium.h>

struct scn_tls_identity {
    SSL_CTX *context;
    char fingerprint[SCN_FINGERPRINT_DIGITS + 1];
};

// What a client expects of its server's certificate.
typedef struct expectation {
    char *host;
    char *fingerprint;
    scn_error refusal;
} expectation;

struct scn_tls {
    SSL *ssl;
    // OpenSSL reads and writes the caller's own buffers, for the length of a call.
    BIO_METHOD *method;
    scn_str incoming;
    scn_buf *outgoing;
    expectation *expected; // NULL on a server
    bool ready;
    bool ended;
    bool failed;
};

// For the constructors that fail only when memory runs out.
static void *must(void *object) {
    if (!object) {
        abort();
    }
    return object;
}

// Also empties OpenSSL's queue of errors, which belongs to the thread and so to our host too.
static const char *take_reason(void) {
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    ERR_clear_error();
    return reason ? reason : "no reason given";
}

static void get_fingerprint(const X509 *certificate, char hex[SCN_FINGERPRINT_DIGITS + 1]) {
    unsigned char digest[SCN_FINGERPRINT_DIGITS / 2];
    hex[0] = '\0';
    if (X509_digest(certificate, EVP_sha256(), digest, NULL)) {
        sodium_bin2hex(hex, SCN_FINGERPRINT_DIGITS + 1, digest, sizeof digest);
    }
}

static SSL_CTX *new_context(const SSL_METHOD *method) {
    SSL_CTX *context = must(SSL_CTX_new(method));
    SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    return context;
}

static BIO *open_text(scn_str text) {
    return must(BIO_new_mem_buf(text.ptr ? text.ptr : "", text.len < INT_MAX ? (int)text.len : 0));
}

// An empty passphrase keeps OpenSSL from asking for one on the terminal.
#define NO_PASSPHRASE ((void *)"")

static bool use_chain(SSL_CTX *context, scn_str pem, scn_error *error) {
    BIO *text = open_text(pem);
    X509 *leaf = PEM_read_bio_X509(text, NULL, NULL, NO_PASSPHRASE);
    bool used = leaf && SSL_CTX_use_certificate(context, leaf);
    X509_free(leaf);
    for (X509 *next; used && (next = PEM_read_bio_X509(text, NULL, NULL, NO_PASSPHRASE));) {
        used = SSL_CTX_add1_chain_cert(context, next);
        X509_free(next);
    }
    // A chain that is cut short, as while it is being renewed, ends in some other error.
    used = used && ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    BIO_free(text);
    const char *reason = take_reason();
    return used || scn_fail(error, SCN_BAD_INPUT,
                            "the certificate cannot be used (%s); give it in PEM form", reason);
}

static bool use_key(SSL_CTX *context, scn_str pem, scn_error *error) {
    BIO *text = open_text(pem);
    EVP_PKEY *key = PEM_read_bio_PrivateKey(text, NULL, NULL, NO_PASSPHRASE);
    const char *fault = NULL;
    if (!key) {
        fault = "cannot be read; give it in PEM form, with no passphrase";
    } else if (!SSL_CTX_use_PrivateKey(context, key) || !SSL_CTX_check_private_key(context)) {
        fault = "does not belong to the certificate; give the two as a pair";
    }
    EVP_PKEY_free(key);
    BIO_free(text);
    ERR_clear_error();
    return !fault || scn_fail(error, SCN_BAD_INPUT, "the key %s", fault);
}

scn_tls_identity *scn_tls_identity_new(scn_str certificate, scn_str key, scn_error *error) {
    scn_tls_identity *identity = scn_alloc(sizeof *identity);
    identity->context = new_context(TLS_server_method());
    if (!use_chain(identity->context, certificate, error) ||
        !use_key(identity->context, key, error)) {
        scn_tls_identity_free(identity);
        return NULL;
    }
    get_fingerprint(SSL_CTX_get0_certificate(identity->context), identity->fingerprint);
    return identity;
}

void scn_tls_identity_free(scn_tls_identity *identity) {
    if (identity) {
        SSL_CTX_free(identity->context);
        free(identity);
    }
}

const char *scn_tls_identity_fingerprint(const scn_tls_identity *identity) {
    return identity->fingerprint;
}

static int read_incoming(BIO *bio, char *room, size_t size, size_t *count) {
    scn_str *incoming = &((scn_tls *)BIO_get_data(bio))->incoming;
    *count = incoming->len < size ? incoming->len : size;
    if (*count == 0) {
        BIO_set_retry_read(bio);
        return 0;
    }
    BIO_clear_retry_flags(bio);
    memcpy(room, incoming->ptr, *count);
    *incoming = scn_str_slice(*incoming, *count, incoming->len);
    return 1;
}

static int write_outgoing(BIO *bio, const char *bytes, size_t size, size_t *count) {
    scn_buf_add_bytes(((scn_tls *)BIO_get_data(bio))->outgoing, bytes, size);
    *count = size;
    return 1;
}

static long control(BIO *bio, int command, long number, void *pointer) {
    (void)bio, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

static scn_tls *new_tls(SSL_CTX *context) {
    scn_tls *tls = scn_alloc(sizeof *tls);
    tls->ssl = must(SSL_new(context));
    tls->method = must(BIO_meth_new(BIO_TYPE_SOURCE_SINK, "buffers"));
    BIO_meth_set_read_ex(tls->method, read_incoming);
    BIO_meth_set_write_ex(tls->method, write_outgoing);
    BIO_meth_set_ctrl(tls->method, control);
    BIO *bio = must(BIO_new(tls->method));
    BIO_set_data(bio, tls);
    SSL_set_bio(tls->ssl, bio, bio);
    return tls;
}

scn_tls *scn_tls_server(const scn_tls_identity *identity) {
    scn_tls *tls = new_tls(identity->context);
    SSL_set_accept_state(tls->ssl);
    return tls;
}

static bool is_address(const char *host) {
    ASN1_OCTET_STRING *address = a2i_IPADDRESS(host);
    bool parsed = address != NULL;
    ASN1_OCTET_STRING_free(address);
    return parsed;
}

static bool check_authority(X509_STORE_CTX *chain, expectation *expected) {
    X509 *leaf = X509_STORE_CTX_get0_cert(chain);
    const char *host = expected->host;
    const char *fault = scn_trust_fault(chain);
    if (fault) {
        return scn_fail(&expected->refusal, SCN_DENIED,
                        "its certificate is not trusted (%s); use an invite that has its "
                        "fingerprint, or name its authority's certificate in SSL_CERT_FILE",
                        fault);
    }
    unsigned strictly = X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS;
    int named = is_address(host) ? X509_check_ip_asc(leaf, host, 0)
                                 : X509_check_host(leaf, host, 0, strictly, NULL);
    return named == 1 || scn_fail(&expected->refusal, SCN_DENIED,
                                  "its certificate is not for the host %s; use an invite with the "
                                  "name that the certificate has",
                                  host);
}

static bool check_fingerprint(X509_STORE_CTX *chain, expectation *expected) {
    char found[SCN_FINGERPRINT_DIGITS + 1];
    get_fingerprint(X509_STORE_CTX_get0_cert(chain), found);
    return strcmp(found, expected->fingerprint) == 0 ||
           scn_fail(&expected->refusal, SCN_DENIED,
                    "its certificate has the fingerprint %s, not the invite's, so nothing was "
                    "sent; if the certificate was replaced, ask the admin for a new invite",
                    found);
}

static int check_server(X509_STORE_CTX *chain, void *user) {
    expectation *expected = user;
    bool trusted = expected->fingerprint[0] ? check_fingerprint(chain, expected)
                                            : check_authority(chain, expected);
    ERR_clear_error();
    X509_STORE_CTX_set_error(chain, trusted ? X509_V_OK : X509_V_ERR_CERT_REJECTED);
    return trusted;
}

scn_tls *scn_tls_client(const char *host, const char *fingerprint) {
    expectation *expected = scn_alloc(sizeof *expected);
    expected->host = scn_strdup(host);
    expected->fingerprint = scn_strdup(fingerprint);
    SSL_CTX *context = new_context(TLS_client_method());
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_cert_verify_callback(context, check_server, expected);
    scn_tls *tls = new_tls(context);
    SSL_CTX_free(context);
    tls->expected = expected;
    if (!is_address(host)) {
        SSL_set_tlsext_host_name(tls->ssl, expected->host);
    }
    SSL_set_connect_state(tls->ssl);
    return tls;
}

void scn_tls_free(scn_tls *tls) {
    if (!tls) {
        return;
    }
    SSL_free(tls->ssl);
    BIO_meth_free(tls->method);
    if (tls->expected) {
        free(tls->expected->host);
        free(tls->expected->fingerprint);
        free(tls->expected);
    }
    free(tls);
}

// Also drives the handshake.
static bool decrypt(scn_tls *tls, scn_buf *plain, scn_error *error) {
    char record[SCN_TLS_RECORD_BYTES];
    size_t count = 0;
    ERR_clear_error();
    while (SSL_read_ex(tls->ssl, record, sizeof record, &count)) {
        scn_buf_add_bytes(plain, record, count);
    }
    int result = SSL_get_error(tls->ssl, 0);
    tls->ended = result == SSL_ERROR_ZERO_RETURN;
    if (result == SSL_ERROR_WANT_READ || tls->ended) {
        tls->ready = tls->ready || SSL_is_init_finished(tls->ssl);
        return true;
    }
    tls->failed = true;
    const char *reason = take_reason();
    if (tls->expected && tls->expected->refusal.status != SCN_OK) {
        return scn_fail(error, SCN_DENIED, "%s", tls->expected->refusal.message);
    }
    return scn_fail(error, SCN_UNREACHABLE, "TLS failed (%s)%s", reason,
                    tls->expected && !tls->ready
                        ? "; check the port, and that the server has TLS 1.3 turned on"
                        : "");
}

bool scn_tls_receive(scn_tls *tls, scn_str bytes, scn_buf *plain, scn_buf *out, scn_error *error) {
    tls->incoming = bytes;
    tls->outgoing = out;
    bool sound = decrypt(tls, plain, error);
    tls->incoming = (scn_str){0};
    return sound;
}

bool scn_tls_ready(const scn_tls *tls) {
    return tls->ready;
}

bool scn_tls_ended(const scn_tls *tls) {
    return tls->ended;
}

void scn_tls_send(scn_tls *tls, scn_str plain, scn_buf *out) {
    size_t count = 0;
    tls->outgoing = out;
    if (plain.len > 0 && tls->ready && !tls->failed &&
        !SSL_write_ex(tls->ssl, plain.ptr, plain.len, &count)) {
        tls->failed = tls->ended = true;
        ERR_clear_error();
    }
}

void scn_tls_close(scn_tls *tls, scn_buf *out) {
    tls->outgoing = out;
    if (tls->ready && !tls->failed) {
        SSL_shutdown(tls->ssl);
        ERR_clear_error();
    }
}
