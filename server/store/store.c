#include "server/store/store.h"

#include "server/store/format.h"
#include "server/store/names.h"
#include "server/store/tokens.h"

#include <sodium.h>

static scn_db *begin(const scn_store_options *options, void (*begin_transaction)(scn_db *db),
                     scn_error *error) {
    if (sodium_init() < 0) {
        scn_fail(error, SCN_IO, "the system gives no random numbers");
        return NULL;
    }
    scn_db *db = scn_store_connect(options, SCN_DB_CREATE, error);
    if (db) {
        begin_transaction(db);
    }
    return db;
}

static bool end(scn_db *db, scn_error *error) {
    bool done = db && scn_db_end(db, error);
    scn_db_close(db);
    return done;
}

bool scn_store_add_admin(const scn_store_options *options, const char *user, int64_t now,
                         char token[SCN_TOKEN_SIZE], scn_error *error) {
    scn_grant grant = {.user = scn_str_of(user), .role = SCN_ROLE_ADMIN, .created = now};
    scn_db *db =
        scn_check_user_name(grant.user, error) ? begin(options, scn_db_begin_write, error) : NULL;
    if (db) {
        scn_token_new(token);
        scn_tokens_add(db, token, &grant);
    }
    return end(db, error);
}

bool scn_store_keep(const scn_store_options *options, const char *name, scn_str bytes,
                    scn_error *error) {
    scn_db *db = begin(options, scn_db_begin_write, error);
    if (db) {
        scn_db_run(db, "INSERT OR REPLACE INTO kept(name, bytes) VALUES(?, ?)",
                   SCN_VALUES(SCN_TEXT(scn_str_of(name)), SCN_BLOB(bytes)));
    }
    return end(db, error);
}

bool scn_store_kept(const scn_store_options *options, const char *name, scn_buf *bytes,
                    scn_error *error) {
    scn_db *db = begin(options, scn_db_begin_read, error);
    if (!db) {
        return false;
    }
    scn_rows *rows = scn_db_query(db, "SELECT bytes FROM kept WHERE name = ?",
                                  SCN_VALUES(SCN_TEXT(scn_str_of(name))));
    bool found = scn_db_next(db, rows);
    if (found) {
        scn_buf_add(bytes, scn_column_str(rows, 0));
    }
    return end(db, error) && (found || scn_fail(error, SCN_NOT_FOUND, "no %s is stored", name));
}
