// admin.invite, the one place where a token is kept as it is. The store remembers a hash of the
// token in that file, which tells a first start from a later one, and whose file it is.
#ifndef SCN_DAEMON_ADMIN_H
#define SCN_DAEMON_ADMIN_H

#include "protocol/invite.h"
#include "server/daemon/folder.h"

// False when the file is missing or damaged.
bool scn_admin_read(const scn_folder *folder, scn_invite *invite);
// Whether this store has had an admin.invite written, and whether that is the file there now.
bool scn_admin_find(const scn_folder *folder, bool *issued, bool *matches, scn_error *error);
// Makes an admin's token, puts it in `invite`, and writes the file.
bool scn_admin_issue(const scn_folder *folder, scn_invite *invite, scn_error *error);
// Brings the file's address and fingerprint up to date. A file that the operator has taken away
// stays away.
void scn_admin_refresh(const scn_folder *folder, const scn_invite *address);
// Prints the invite alone on standard output.
void scn_admin_print(const scn_invite *invite);

#endif
