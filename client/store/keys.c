// All rows of one replica, in every table that has the column `replica`, whoever owns it. The
// statements are made from the tables' own descriptions, so they bypass the wrapper's cache.
#include "client/store/local.h"

#include <assert.h>
#include <sqlite3.h>

// One table, with its names quoted for SQL.
typedef struct keyed_table {
    scn_str name;
    scn_str columns; // all but `replica`, each after a comma
    scn_str parameters;
} keyed_table;

typedef SCN_VECTOR(keyed_table) keyed_tables;

static keyed_tables list_tables(scn_db *db, scn_arena *arena) {
    scn_rows *rows = scn_db_query(
        db,
        "SELECT printf('\"%w\"', t.name), group_concat(printf(', \"%w\"', c.name), ''),"
        " group_concat(', ?', '') FROM sqlite_master t, pragma_table_info(t.name) c"
        " WHERE t.type = 'table' AND c.name != 'replica'"
        " AND 'replica' IN (SELECT name FROM pragma_table_info(t.name)) GROUP BY t.name",
        NULL);
    keyed_tables tables = {0};
    while (scn_db_next(db, rows)) {
        SCN_PUSH(tables, (keyed_table){scn_str_copy(arena, scn_column_str(rows, 0)),
                                       scn_str_copy(arena, scn_column_str(rows, 1)),
                                       scn_str_copy(arena, scn_column_str(rows, 2))});
    }
    return tables;
}

int64_t scn_local_new_key(scn_local *local) {
    scn_db *db = scn_local_db(local);
    assert(scn_db_in_transaction(db));
    scn_db_run(db, "INSERT INTO replicas DEFAULT VALUES", NULL);
    return scn_db_last_id(db);
}

void scn_local_erase(scn_local *local, int64_t key) {
    scn_db *db = scn_local_db(local);
    assert(scn_db_in_transaction(db) && key > 0);
    scn_arena arena = {0};
    keyed_tables tables = list_tables(db, &arena);
    for (size_t i = 0; i < tables.count; i++) {
        scn_db_script(db, scn_str_format(&arena, "DELETE FROM %s WHERE replica = %lld",
                                         tables.items[i].name.ptr, (long long)key)
                              .ptr);
    }
    free(tables.items);
    scn_arena_free(&arena);
}

// Returns the database that failed, or NULL.
static sqlite3 *copy_rows(sqlite3_stmt *select, sqlite3_stmt *insert) {
    int code = 0;
    while ((code = sqlite3_step(select)) == SQLITE_ROW) {
        for (int i = 0; i < sqlite3_column_count(select); i++) {
            if (sqlite3_bind_value(insert, i + 1, sqlite3_column_value(select, i)) != SQLITE_OK) {
                return sqlite3_db_handle(insert);
            }
        }
        if (sqlite3_step(insert) != SQLITE_DONE) {
            return sqlite3_db_handle(insert);
        }
        sqlite3_reset(insert);
    }
    return code == SQLITE_DONE ? NULL : sqlite3_db_handle(select);
}

static void copy_table(scn_db *to, const char *insert_sql, scn_db *from, const char *select_sql) {
    sqlite3_stmt *select = NULL;
    sqlite3_stmt *insert = NULL;
    sqlite3 *failed = NULL;
    if (sqlite3_prepare_v2(scn_db_handle(from), select_sql, -1, &select, NULL) != SQLITE_OK) {
        failed = scn_db_handle(from);
    } else if (sqlite3_prepare_v2(scn_db_handle(to), insert_sql, -1, &insert, NULL) != SQLITE_OK) {
        failed = scn_db_handle(to);
    } else {
        failed = copy_rows(select, insert);
    }
    if (failed) {
        scn_error error;
        scn_fail(&error, SCN_IO, "%s cannot be copied into %s: %s; it is as it was, so try again",
                 scn_db_path(from), scn_db_path(to), sqlite3_errmsg(failed));
        scn_db_fail(to, &error);
    }
    sqlite3_finalize(select);
    sqlite3_finalize(insert);
}

void scn_local_import(scn_local *local, int64_t key, scn_local *from, int64_t from_key) {
    assert(local != from);
    scn_db *to = scn_local_db(local);
    scn_db *source = scn_local_db(from);
    scn_local_erase(local, key);
    scn_db_begin_read(source);
    scn_arena arena = {0};
    keyed_tables tables = list_tables(source, &arena);
    for (size_t i = 0; i < tables.count && !scn_db_failed(to); i++) {
        const keyed_table *table = &tables.items[i];
        scn_str insert = scn_str_format(&arena, "INSERT INTO %s (replica%s) VALUES (?%s)",
                                        table->name.ptr, table->columns.ptr, table->parameters.ptr);
        scn_str select =
            scn_str_format(&arena, "SELECT %lld%s FROM %s WHERE replica = %lld", (long long)key,
                           table->columns.ptr, table->name.ptr, (long long)from_key);
        copy_table(to, insert.ptr, source, select.ptr);
    }
    free(tables.items);
    scn_arena_free(&arena);
    scn_error error;
    if (!scn_db_end(source, &error)) {
        scn_db_fail(to, &error);
    }
}
