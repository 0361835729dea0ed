#include "client/project/roster_rows.h"

// docs/replica.md explains the table.
static const scn_migration steps[] = {
    {.sql = "CREATE TABLE members(replica INTEGER PRIMARY KEY, uid TEXT, here TEXT,"
            " path TEXT, archived INT, time INT, author TEXT,"
            " wish TEXT, wish_archived INT, wish_time INT, wish_author TEXT,"
            " adopting INT, rest TEXT);"
            "CREATE INDEX members_by_path ON members(here COLLATE NOCASE);"},
    {.sql = "CREATE TABLE parked(replica INTEGER PRIMARY KEY, uid TEXT, here TEXT,"
            " path TEXT, archived INT, time INT, author TEXT,"
            " wish TEXT, wish_archived INT, wish_time INT, wish_author TEXT,"
            " adopting INT, rest TEXT, branch TEXT);"
            "CREATE INDEX parked_by_path ON parked(here COLLATE NOCASE);"},
};

bool scn_roster_rows_migrate(scn_local *store, scn_error *error) {
    return scn_local_migrate(store, "project", steps, SCN_COUNT(steps), error);
}

void scn_roster_rows_put(scn_local *store, const scn_project_member *member) {
    scn_db_run(scn_local_db(store),
               "INSERT OR REPLACE INTO members(" SCN_MEMBER_COLUMNS
               ") VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               SCN_VALUES(SCN_MEMBER_VALUES(member)));
}

scn_rows *scn_roster_rows_list(scn_local *store) {
    return scn_db_query(scn_local_db(store),
                        "SELECT " SCN_MEMBER_COLUMNS " FROM members ORDER BY replica", NULL);
}

static char *text_in(scn_rows *rows, int column) {
    return (char *)scn_column_string(rows, column);
}

static scn_list_place place_in(scn_rows *rows, int first) {
    return (scn_list_place){text_in(rows, first), scn_column_int(rows, first + 1) != 0,
                            scn_column_int(rows, first + 2), text_in(rows, first + 3)};
}

bool scn_roster_rows_next(scn_local *store, scn_rows *rows, scn_project_member *row) {
    if (!scn_db_next(scn_local_db(store), rows)) {
        return false;
    }
    *row = (scn_project_member){.key = scn_column_int(rows, 0),
                                .uid = text_in(rows, 1),
                                .here = text_in(rows, 2),
                                .listed = place_in(rows, 3),
                                .wish = place_in(rows, 7),
                                .adopting = scn_column_int(rows, 11) != 0,
                                .rest = text_in(rows, 12)};
    return true;
}

bool scn_roster_look_up(scn_local *store, scn_str path, int64_t *key, scn_error *error) {
    bool is_nested = scn_db_in_transaction(scn_local_db(store));
    if ((!is_nested && !scn_roster_rows_migrate(store, error)) || !scn_local_begin(store, error)) {
        return false;
    }
    *key = scn_db_number(scn_local_db(store),
                         "SELECT replica FROM members WHERE here = ? COLLATE NOCASE",
                         SCN_VALUES(SCN_TEXT(path)));
    return scn_local_commit(store, error);
}
