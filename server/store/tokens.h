// Tokens, of which only hashes are stored, and what each allows. A user may have several.
#ifndef SCN_STORE_TOKENS_H
#define SCN_STORE_TOKENS_H

#include "common/system/db.h"
#include "protocol/requests.h"
#include "server/store/store.h"

// It borrows its text: when it was read, until the next row.
typedef struct scn_grant {
    scn_str user;
    scn_role role;
    scn_str scenes; // a JSON array of uids, names and {"project": P}; empty for every scene
    int64_t created;
    int64_t expires; // 0 for never
    bool revoked;
} scn_grant;

void scn_token_new(char token[SCN_TOKEN_SIZE]);
void scn_tokens_add(scn_db *db, const char *token, const scn_grant *grant);
bool scn_tokens_find(scn_db *db, scn_str token, scn_grant *grant);
void scn_tokens_revoke(scn_db *db, scn_str user);
// Rows for scn_tokens_next, by user.
scn_rows *scn_tokens_list(scn_db *db);
bool scn_tokens_next(scn_db *db, scn_rows *rows, scn_grant *grant);

#endif
