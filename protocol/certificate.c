// The part of protocol/tls.h that makes a server's first certificate.
#include "protocol/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

// Clients pin the certificate, so its expiry would only break invites.
enum {
    VALID_DAYS = 36500
};

static bool add_extension(X509 *certificate, int nid, const char *value) {
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, NULL, nid, value);
    bool added = extension && X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
    return added;
}

static bool add_names(X509 *certificate, const char *host) {
    scn_buf names = {0};
    scn_buf_add_text(&names, "DNS:localhost,IP:127.0.0.1,IP:::1");
    if (host && host[0] && !strchr(host, ',')) {
        ASN1_OCTET_STRING *address = a2i_IPADDRESS(host);
        scn_buf_format(&names, ",%s:%s", address ? "IP" : "DNS", host);
        ASN1_OCTET_STRING_free(address);
    }
    bool added = add_extension(certificate, NID_subject_alt_name, names.ptr);
    scn_buf_free(&names);
    return added;
}

static bool fill(X509 *certificate, EVP_PKEY *key, const char *host, time_t now) {
    X509_NAME *name = X509_get_subject_name(certificate);
    BIGNUM *serial = BN_new();
    bool filled = serial && BN_rand(serial, 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) &&
                  BN_to_ASN1_INTEGER(serial, X509_get_serialNumber(certificate)) &&
                  X509_set_version(certificate, X509_VERSION_3) &&
                  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                             (const unsigned char *)"scenesync", -1, -1, 0) &&
                  X509_set_issuer_name(certificate, name) &&
                  X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, &now) &&
                  X509_time_adj_ex(X509_getm_notAfter(certificate), VALID_DAYS, 0, &now) &&
                  X509_set_pubkey(certificate, key) && add_names(certificate, host) &&
                  add_extension(certificate, NID_basic_constraints, "critical,CA:FALSE") &&
                  add_extension(certificate, NID_ext_key_usage, "serverAuth") &&
                  X509_sign(certificate, key, EVP_sha256());
    BN_free(serial);
    return filled;
}

static bool move_text(BIO *from, scn_buf *to) {
    char *text = NULL;
    long size = BIO_get_mem_data(from, &text);
    scn_buf_add_bytes(to, text, (size_t)size);
    return BIO_reset(from) == 1;
}

bool scn_tls_self_sign(const char *host, int64_t now, scn_buf *certificate, scn_buf *key,
                       scn_error *error) {
    EVP_PKEY *pair = EVP_EC_gen("P-256"); // browsers do not take Ed25519
    X509 *x509 = X509_new();
    BIO *pem = BIO_new(BIO_s_mem());
    bool made = pair && x509 && pem && fill(x509, pair, host, (time_t)(now / 1000)) &&
                PEM_write_bio_X509(pem, x509) && move_text(pem, certificate) &&
                PEM_write_bio_PrivateKey(pem, pair, NULL, NULL, 0, NULL, NULL) &&
                move_text(pem, key);
    BIO_free(pem);
    X509_free(x509);
    EVP_PKEY_free(pair);
    ERR_clear_error();
    return made ||
           scn_fail(error, SCN_IO, "OpenSSL could not make a certificate; give one instead");
}
