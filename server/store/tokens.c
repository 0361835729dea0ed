#include "server/store/tokens.h"

#include <sodium.h>

#define GRANTS "SELECT user, role, scenes, created, expires, revoked FROM tokens "

// A token is 192 random bits, so a fast hash protects it as well as a slow one would.
static scn_str hash_token(scn_str token, unsigned char hash[crypto_generichash_BYTES]) {
    crypto_generichash(hash, crypto_generichash_BYTES, (const unsigned char *)token.ptr, token.len,
                       NULL, 0);
    return (scn_str){(const char *)hash, crypto_generichash_BYTES};
}

void scn_token_new(char token[SCN_TOKEN_SIZE]) {
    unsigned char secret[SCN_TOKEN_SIZE / 2];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(token, SCN_TOKEN_SIZE, secret, sizeof secret);
}

void scn_tokens_add(scn_db *db, const char *token, const scn_grant *grant) {
    unsigned char hash[crypto_generichash_BYTES];
    scn_db_run(db,
               "INSERT INTO tokens(hash, user, role, scenes, created, expires, revoked)"
               " VALUES(?, ?, ?, ?, ?, ?, 0)",
               SCN_VALUES(SCN_BLOB(hash_token(scn_str_of(token), hash)), SCN_TEXT(grant->user),
                          SCN_TEXT(scn_str_of(scn_role_name(grant->role))), SCN_TEXT(grant->scenes),
                          SCN_INT(grant->created), SCN_INT(grant->expires)));
}

bool scn_tokens_find(scn_db *db, scn_str token, scn_grant *grant) {
    unsigned char hash[crypto_generichash_BYTES];
    scn_rows *rows =
        scn_db_query(db, GRANTS "WHERE hash = ?", SCN_VALUES(SCN_BLOB(hash_token(token, hash))));
    return scn_tokens_next(db, rows, grant);
}

void scn_tokens_revoke(scn_db *db, scn_str user) {
    scn_db_run(db, "UPDATE tokens SET revoked = 1 WHERE user = ?", SCN_VALUES(SCN_TEXT(user)));
}

scn_rows *scn_tokens_list(scn_db *db) {
    return scn_db_query(db, GRANTS "ORDER BY user, rowid", NULL);
}

bool scn_tokens_next(scn_db *db, scn_rows *rows, scn_grant *grant) {
    if (!scn_db_next(db, rows)) {
        return false;
    }
    *grant = (scn_grant){
        .user = scn_column_str(rows, 0),
        .scenes = scn_column_str(rows, 2),
        .created = scn_column_int(rows, 3),
        .expires = scn_column_int(rows, 4),
        .revoked = scn_column_int(rows, 5) != 0,
    };
    return scn_role_named(scn_column_str(rows, 1), &grant->role) ||
           scn_db_damaged(db, "a token has no role");
}
