#include "client/project/parking.h"

#include "client/project/roster_rows.h"
#include "protocol/branch_names.h"

#define BRANCH_FILE "branch"

char *scn_parking_current_branch(scn_local *store) {
    scn_buf name = {0};
    if (!scn_local_get_file(store, 0, BRANCH_FILE, &name)) {
        scn_buf_add_text(&name, SCN_MAIN_BRANCH);
    }
    return name.ptr;
}

void scn_parking_switch(scn_local *store, scn_str branch) {
    scn_db *db = scn_local_db(store);
    char *left = scn_parking_current_branch(store);
    const scn_db_value *wanted = SCN_VALUES(SCN_TEXT(branch));
    scn_db_run(db, "UPDATE members SET rest = NULL", NULL);
    scn_db_run(db,
               "INSERT INTO parked(" SCN_MEMBER_COLUMNS ", branch)"
               " SELECT " SCN_MEMBER_COLUMNS ", ? FROM members",
               SCN_VALUES(SCN_STRING(left)));
    scn_db_run(db, "DELETE FROM members", NULL);
    scn_db_run(db,
               "INSERT INTO members(" SCN_MEMBER_COLUMNS ")"
               " SELECT " SCN_MEMBER_COLUMNS " FROM parked WHERE branch = ?",
               wanted);
    scn_db_run(db, "DELETE FROM parked WHERE branch = ?", wanted);
    scn_local_put_file(store, 0, BRANCH_FILE, branch);
    free(left);
}

static char *keep(scn_arena *arena, const char *text) {
    return text ? scn_arena_copy(arena, text, strlen(text) + 1) : NULL;
}

void scn_parking_list(scn_local *store, scn_arena *arena, scn_parked_list *list) {
    scn_rows *rows =
        scn_db_query(scn_local_db(store),
                     "SELECT " SCN_MEMBER_COLUMNS ", branch FROM parked ORDER BY replica", NULL);
    for (scn_project_member row; scn_roster_rows_next(store, rows, &row);) {
        char **texts[] = {&row.uid,       &row.here,        &row.listed.path, &row.listed.author,
                          &row.wish.path, &row.wish.author, &row.rest};
        for (size_t i = 0; i < SCN_COUNT(texts); i++) {
            *texts[i] = keep(arena, *texts[i]);
        }
        SCN_PUSH(*list,
                 (scn_parked){keep(arena, scn_column_string(rows, SCN_MEMBER_COLUMN_COUNT)), row});
    }
}

void scn_parking_put(scn_local *store, const scn_parked *parked) {
    scn_db_run(scn_local_db(store),
               "INSERT OR REPLACE INTO parked(" SCN_MEMBER_COLUMNS ", branch)"
               " VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               SCN_VALUES(SCN_MEMBER_VALUES(&parked->member), SCN_STRING(parked->branch)));
}

static char *claim_file(scn_str path) {
    scn_buf name = {0};
    scn_buf_format(&name, "claim/%.*s", SCN_FMT(path));
    return name.ptr;
}

static char *parked_at(scn_local *store, scn_str path) {
    scn_db *db = scn_local_db(store);
    scn_rows *row = scn_db_query(db, "SELECT branch FROM parked WHERE here = ? COLLATE NOCASE",
                                 SCN_VALUES(SCN_TEXT(path)));
    char *branch = scn_db_next(db, row) ? scn_strdup(scn_column_string(row, 0)) : NULL;
    scn_db_stop(row);
    return branch;
}

char *scn_parking_branch_at(scn_local *store, scn_str path) {
    char *name = claim_file(path);
    char *current = scn_parking_current_branch(store);
    scn_buf claimant = {0};
    bool is_anothers = scn_local_get_file(store, 0, name, &claimant) &&
                       !scn_str_is(scn_buf_str(&claimant), current);
    char *branch = is_anothers ? scn_strdup(claimant.ptr) : parked_at(store, path);
    scn_buf_free(&claimant);
    free(current);
    free(name);
    return branch;
}

void scn_parking_claim(scn_local *store, scn_str path) {
    char *name = claim_file(path);
    char *current = scn_parking_current_branch(store);
    char *other = scn_parking_branch_at(store, path);
    if (!other) {
        scn_local_put_file(store, 0, name, scn_str_of(current));
    }
    free(other);
    free(current);
    free(name);
}

void scn_parking_release(scn_local *store, scn_str path) {
    char *name = claim_file(path);
    scn_local_remove_file(store, 0, name);
    free(name);
}
