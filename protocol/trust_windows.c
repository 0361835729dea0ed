// wincrypt.h defines names that OpenSSL's headers then take back, so it comes first.
#include <windows.h>

#include <wincrypt.h>

#include "protocol/trust.h"

#include "common/base/compiler.h"

static PCCERT_CONTEXT add_certificate(HCERTSTORE store, X509 *certificate) {
    unsigned char *der = NULL;
    int size = i2d_X509(certificate, &der);
    PCCERT_CONTEXT added = NULL;
    if (size > 0) {
        CertAddEncodedCertificateToStore(store, X509_ASN_ENCODING, der, (DWORD)size,
                                         CERT_STORE_ADD_USE_EXISTING, &added);
    }
    OPENSSL_free(der);
    return added;
}

static const char *judge(PCCERT_CONTEXT leaf, HCERTSTORE others) {
    LPSTR usage = szOID_PKIX_KP_SERVER_AUTH;
    CERT_CHAIN_PARA wanted = {.cbSize = sizeof wanted, .RequestedUsage.Usage = {1, &usage}};
    PCCERT_CHAIN_CONTEXT built = NULL;
    if (!leaf || !CertGetCertificateChain(NULL, leaf, NULL, others, &wanted, 0, NULL, &built)) {
        return "Windows cannot read it";
    }
    CERT_CHAIN_POLICY_PARA policy = {.cbSize = sizeof policy};
    CERT_CHAIN_POLICY_STATUS status = {.cbSize = sizeof status};
    bool judged = CertVerifyCertificateChainPolicy(CERT_CHAIN_POLICY_SSL, built, &policy, &status);
    // Wine's policy passes a chain that ends at no root at all, so the chain's own verdict counts
    // too.
    bool whole = built->TrustStatus.dwErrorStatus == CERT_TRUST_NO_ERROR;
    CertFreeCertificateChain(built);
    if (whole && judged && status.dwError == 0) {
        return NULL;
    }
    return status.dwError == (DWORD)CERT_E_EXPIRED ? "certificate has expired"
                                                   : "no authority that Windows trusts signed it";
}

// Windows judges the chain itself, since it fetches roots on demand and keeps a list of revoked
// ones.
static const char *ask_windows(X509_STORE_CTX *chain) {
    HCERTSTORE store = CertOpenStore(CERT_STORE_PROV_MEMORY, 0, 0, 0, NULL);
    STACK_OF(X509) *sent = X509_STORE_CTX_get0_untrusted(chain);
    for (int i = 0; i < sk_X509_num(sent); i++) {
        CertFreeCertificateContext(add_certificate(store, sk_X509_value(sent, i)));
    }
    PCCERT_CONTEXT leaf = add_certificate(store, X509_STORE_CTX_get0_cert(chain));
    const char *fault = judge(leaf, store);
    CertFreeCertificateContext(leaf);
    CertCloseStore(store, 0);
    return fault;
}

const char *scn_trust_fault(X509_STORE_CTX *chain) {
    WCHAR wide[1024];
    DWORD length = GetEnvironmentVariableW(L"SSL_CERT_FILE", wide, SCN_COUNT(wide));
    if (length == 0) {
        return ask_windows(chain);
    }
    char path[3 * SCN_COUNT(wide)];
    if (length >= SCN_COUNT(wide) ||
        !WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, sizeof path, NULL, NULL) ||
        X509_STORE_load_file(X509_STORE_CTX_get0_store(chain), path) != 1) {
        return "SSL_CERT_FILE cannot be read";
    }
    return X509_verify_cert(chain) == 1
               ? NULL
               : X509_verify_cert_error_string(X509_STORE_CTX_get_error(chain));
}
