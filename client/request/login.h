// Which invite to use: the one in SCENESYNC_URL, or one that was saved. A token goes only to the
// address in its own invite, so whatever picks among logins cannot send one elsewhere.
//
// The settings folder holds `invite`, for use outside any project, and `logins`, with a line for
// each server and for each project. Only the user can read them.
#ifndef SCN_REQUEST_LOGIN_H
#define SCN_REQUEST_LOGIN_H

#include "protocol/invite.h"

// Also in that folder: what `scenesync open` gives the browser. It holds a token.
#define SCN_SIGN_IN_PAGE "open.html"

// For a project on `server`, or on any server when that is NULL. A login that was saved for the
// project comes before one for the whole server. Fails with SCN_NOT_FOUND.
bool scn_login_find_for(const scn_invite *server, scn_str project, scn_invite *invite,
                        scn_error *error);
// Whether one was saved for a project of this name.
bool scn_login_has(scn_str project);

// Makes it the login for its server, for these projects there, and for use outside any project.
bool scn_login_save(const scn_invite *invite, const scn_strs *projects, scn_error *error);
// Makes it the login for one project, and for the other uses only where there is none yet.
bool scn_login_save_for(const scn_invite *invite, scn_str project, scn_error *error);
// Forgets every login for `server` or, when that is NULL, for the server used outside any project.
bool scn_login_forget(const scn_invite *server, scn_error *error);

#endif
