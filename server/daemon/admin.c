#include "server/daemon/admin.h"

#include "server/daemon/log.h"

#include <sodium.h>
#include <stdio.h>

#define KEPT_NAME "admin-invite"

typedef struct token_hash {
    unsigned char bytes[crypto_generichash_BYTES];
} token_hash;

static scn_str hash_token(const scn_invite *invite, token_hash *hash) {
    crypto_generichash(hash->bytes, sizeof hash->bytes, (const unsigned char *)invite->token,
                       strlen(invite->token), NULL, 0);
    return (scn_str){(const char *)hash->bytes, sizeof hash->bytes};
}

static scn_buf line_of(const scn_invite *invite) {
    scn_buf line = {0};
    scn_invite_write(invite, &line);
    scn_buf_add_char(&line, '\n');
    return line;
}

bool scn_admin_read(const scn_folder *folder, scn_invite *invite) {
    scn_buf text = {0};
    scn_error ignored;
    bool found = scn_disk_read(folder->invite_file, &text, &ignored) &&
                 scn_invite_parse(scn_buf_str(&text), invite, &ignored);
    scn_buf_free(&text);
    return found;
}

bool scn_admin_find(const scn_folder *folder, bool *issued, bool *matches, scn_error *error) {
    scn_buf kept = {0};
    scn_invite invite;
    token_hash hash;
    *issued = scn_store_kept(&folder->store, KEPT_NAME, &kept, error);
    *matches = *issued && scn_admin_read(folder, &invite) &&
               scn_str_equal(scn_buf_str(&kept), hash_token(&invite, &hash));
    scn_buf_free(&kept);
    return *issued || error->status == SCN_NOT_FOUND;
}

bool scn_admin_issue(const scn_folder *folder, scn_invite *invite, scn_error *error) {
    if (!scn_store_add_admin(&folder->store, "admin", scn_wall_clock(), invite->token, error)) {
        return false;
    }
    // The hash goes last: a first start that dies on the way is followed by another first start.
    scn_buf line = line_of(invite);
    token_hash hash;
    bool kept = scn_disk_write(folder->invite_file, scn_buf_str(&line), error) &&
                scn_store_keep(&folder->store, KEPT_NAME, hash_token(invite, &hash), error);
    scn_buf_free(&line);
    return kept;
}

void scn_admin_refresh(const scn_folder *folder, const scn_invite *address) {
    scn_invite old;
    if (!scn_admin_read(folder, &old)) {
        return;
    }
    scn_invite current = *address;
    memcpy(current.token, old.token, sizeof current.token);
    scn_buf before = line_of(&old);
    scn_buf after = line_of(&current);
    scn_error error;
    if (strcmp(before.ptr, after.ptr) != 0 &&
        !scn_disk_write(folder->invite_file, scn_buf_str(&after), &error)) {
        scn_log(SCN_LOG_WARNING, "the admin's invite is out of date: %s", error.message);
    }
    scn_buf_free(&before);
    scn_buf_free(&after);
}

void scn_admin_print(const scn_invite *invite) {
    scn_buf line = line_of(invite);
    fputs(line.ptr, stdout);
    fflush(stdout);
    scn_buf_free(&line);
}
