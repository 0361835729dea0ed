// The server's TLS identity: the operator's two files, or else one that it makes for itself and
// keeps in the store, so that invites still hold after a backup is restored on another machine.
#ifndef SCN_DAEMON_CERTIFICATE_H
#define SCN_DAEMON_CERTIFICATE_H

#include "protocol/tls.h"
#include "server/daemon/settings.h"
#include "server/store/store.h"

typedef struct scn_certificate {
    scn_tls_identity *identity; // NULL with --no-tls
    bool self_signed;
    unsigned char seen[32]; // a hash of the files as last tried
} scn_certificate;

bool scn_certificate_load(scn_certificate *certificate, const scn_settings *settings,
                          const scn_store_options *store, scn_error *error);
// Takes up the operator's files if they have changed, and says whether it did. A pair that cannot
// be used, as when only one has been replaced so far, is logged once and changes nothing.
bool scn_certificate_renew(scn_certificate *certificate, const scn_settings *settings);
// The fingerprint for invites. NULL when an authority vouches for the certificate, since a
// fingerprint would not outlast its renewal.
const char *scn_certificate_pin(const scn_certificate *certificate);
void scn_certificate_free(scn_certificate *certificate);

#endif
