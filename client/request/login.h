// Which server to talk to: the invite in SCENESYNC_URL, or else the one that was saved.
#ifndef SCN_REQUEST_LOGIN_H
#define SCN_REQUEST_LOGIN_H

#include "protocol/invite.h"

// Fails with SCN_NOT_FOUND when there is neither.
bool scn_login_find(scn_invite *invite, scn_error *error);
// Keeps it in the settings folder, where only the user can read it.
bool scn_login_save(const scn_invite *invite, scn_error *error);
bool scn_login_forget(scn_error *error);

#endif
