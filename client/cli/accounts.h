// What `login` and `join` share.
#ifndef SCN_CLI_ACCOUNTS_H
#define SCN_CLI_ACCOUNTS_H

#include "client/cli/call.h"

// `source` is the URL, a file that holds it, or "-" for standard input.
bool cli_read_invite(cli_call *call, const char *source, scn_invite *invite);

#endif
