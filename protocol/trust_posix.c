#include "protocol/trust.h"

#include "common/base/compiler.h"

#include <stdlib.h>

// A static program's OpenSSL knows only where its own distribution keeps them.
static const char *const bundles[] = {
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
};

const char *scn_trust_fault(X509_STORE_CTX *chain) {
    X509_STORE *store = X509_STORE_CTX_get0_store(chain);
    X509_STORE_set_default_paths(store);
    bool loaded = getenv("SSL_CERT_FILE") || getenv("SSL_CERT_DIR") ||
                  sk_X509_OBJECT_num(X509_STORE_get0_objects(store)) > 0;
    for (size_t i = 0; !loaded && i < SCN_COUNT(bundles); i++) {
        loaded = X509_STORE_load_file(store, bundles[i]) == 1;
    }
    return X509_verify_cert(chain) == 1
               ? NULL
               : X509_verify_cert_error_string(X509_STORE_CTX_get_error(chain));
}
