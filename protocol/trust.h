// The system's certificate authorities, for invites that hold no fingerprint.
#ifndef SCN_PROTOCOL_TRUST_H
#define SCN_PROTOCOL_TRUST_H

#include <openssl/x509_vfy.h>

// Why no authority vouches for the server's chain, or NULL when one does. The host's name is not
// checked here. SSL_CERT_FILE names other authorities to use.
const char *scn_trust_fault(X509_STORE_CTX *chain);

#endif
