#include "server/daemon/certificate.h"

#include "protocol/limits.h"
#include "server/daemon/address.h"
#include "server/daemon/folder.h"
#include "server/daemon/log.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <sodium.h>

// The certificate's PEM and then the key's, kept as one value so that they cannot be parted.
#define KEPT_NAME "tls-identity"

static bool is_self_signed(scn_str pem) {
    BIO *input = BIO_new_mem_buf(pem.ptr, (int)pem.len);
    X509 *first = PEM_read_bio_X509(input, NULL, NULL, NULL);
    bool self_signed = first && X509_self_signed(first, 0) == 1;
    X509_free(first);
    BIO_free(input);
    ERR_clear_error();
    return self_signed;
}

static bool adopt(scn_certificate *certificate, scn_str chain, scn_str key, scn_error *error) {
    scn_tls_identity *identity = scn_tls_identity_new(chain, key, error);
    if (!identity) {
        return false;
    }
    scn_certificate_free(certificate);
    certificate->identity = identity;
    certificate->self_signed = is_self_signed(chain);
    return true;
}

static bool make_own(const scn_settings *settings, const scn_store_options *store, scn_buf *pem,
                     scn_error *error) {
    scn_invite address;
    scn_buf key = {0};
    bool made = scn_address_public(settings, SCN_DEFAULT_PORT, NULL, &address, error) &&
                scn_tls_self_sign(address.host, scn_wall_clock(), pem, &key, error);
    scn_buf_add(pem, scn_buf_str(&key));
    scn_buf_free(&key);
    return made && scn_store_keep(store, KEPT_NAME, scn_buf_str(pem), error);
}

static bool load_own(scn_certificate *certificate, const scn_settings *settings,
                     const scn_store_options *store, scn_error *error) {
    scn_buf pem = {0};
    bool found = scn_store_kept(store, KEPT_NAME, &pem, error) ||
                 (error->status == SCN_NOT_FOUND && make_own(settings, store, &pem, error));
    bool loaded = found && adopt(certificate, scn_buf_str(&pem), scn_buf_str(&pem), error);
    scn_buf_free(&pem);
    return loaded;
}

// Notes what the files hold now, and says whether that is new.
static bool record_change(scn_certificate *certificate, const scn_buf *chain, const scn_buf *key) {
    unsigned char hash[sizeof certificate->seen];
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, sizeof hash);
    crypto_generichash_update(&state, (const unsigned char *)chain->ptr, chain->len);
    crypto_generichash_update(&state, (const unsigned char *)key->ptr, key->len);
    crypto_generichash_final(&state, hash, sizeof hash);
    bool changed = memcmp(hash, certificate->seen, sizeof hash) != 0;
    memcpy(certificate->seen, hash, sizeof hash);
    return changed;
}

static bool load_files(scn_certificate *certificate, const scn_settings *settings, bool *changed,
                       scn_error *error) {
    scn_buf chain = {0};
    scn_buf key = {0};
    bool loaded = scn_disk_read(settings->tls_cert, &chain, error) &&
                  scn_disk_read(settings->tls_key, &key, error);
    *changed = record_change(certificate, &chain, &key);
    if (loaded && *changed && !adopt(certificate, scn_buf_str(&chain), scn_buf_str(&key), error)) {
        loaded = scn_error_context(error, "%s with %s", settings->tls_cert, settings->tls_key);
    }
    scn_buf_free(&chain);
    scn_buf_free(&key);
    return loaded;
}

bool scn_certificate_load(scn_certificate *certificate, const scn_settings *settings,
                          const scn_store_options *store, scn_error *error) {
    bool changed = false;
    if (settings->tls_cert) {
        return load_files(certificate, settings, &changed, error);
    }
    return settings->no_tls || load_own(certificate, settings, store, error);
}

bool scn_certificate_renew(scn_certificate *certificate, const scn_settings *settings) {
    if (!settings->tls_cert) {
        return false;
    }
    bool was_pinned = certificate->self_signed;
    bool changed = false;
    scn_error error;
    bool loaded = load_files(certificate, settings, &changed, &error);
    if (!changed) {
        return false;
    }
    if (!loaded) {
        scn_log(SCN_LOG_WARNING, "keeping the present certificate: %s", error.message);
    } else if (was_pinned) {
        scn_log(SCN_LOG_WARNING, "renewed the certificate; invites that hold the fingerprint of "
                                 "the old one need the one now in admin.invite");
    } else {
        scn_log(SCN_LOG_INFO, "renewed the certificate");
    }
    return loaded;
}

const char *scn_certificate_pin(const scn_certificate *certificate) {
    return certificate->self_signed ? scn_tls_identity_fingerprint(certificate->identity) : NULL;
}

void scn_certificate_free(scn_certificate *certificate) {
    if (certificate->identity) {
        scn_tls_identity_free(certificate->identity);
    }
    certificate->identity = NULL;
}
