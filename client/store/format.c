#include "client/store/format.h"

#define APPLICATION_ID 1396919875 // "SCNC"

// The tables of format 1, but for `files`. Its writer made them in a second transaction, so a store
// of that format may lack them.
#define ONE_REPLICA                                                                                \
    "CREATE TABLE IF NOT EXISTS replica (name, uid, schema_text, origin, hash, revision,"          \
    " position, file_position, replay_cost, floor, pin, history_bytes, era, forked_from,"          \
    " archived, conflicts_stale, address, fingerprint);"                                           \
    "CREATE TABLE IF NOT EXISTS history (position, kind, fate, era, revision, hash, batch,"        \
    " received, header, body);"                                                                    \
    "CREATE TABLE IF NOT EXISTS outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, place, batch,"       \
    " frozen, request, body);"                                                                     \
    "CREATE TABLE IF NOT EXISTS asides (id INTEGER PRIMARY KEY AUTOINCREMENT, time, whole_scene,"  \
    " reason);"                                                                                    \
    "CREATE TABLE IF NOT EXISTS conflicts (id, conflict);"

#define NUMBER " INTEGER NOT NULL DEFAULT 0"
#define TEXT " TEXT NOT NULL DEFAULT ''"

#define KEYED_REPLICAS                                                                             \
    "CREATE TABLE replicas (replica INTEGER PRIMARY KEY AUTOINCREMENT, name" TEXT ", uid" TEXT     \
    ", origin" TEXT ", address" TEXT ", fingerprint" TEXT ", archived" NUMBER ", revision" NUMBER  \
    ", hash" TEXT ", file_position" NUMBER ", replay_cost" NUMBER ", position" NUMBER              \
    ", floor" NUMBER ", pin" NUMBER ", history_bytes" NUMBER ", era" NUMBER ", forked_from" NUMBER \
    ", conflicts_stale" NUMBER ", last_work" NUMBER ", last_rejection" NUMBER ", schema_text" TEXT \
    ", dialect" TEXT ");"                                                                          \
    "INSERT INTO replicas (replica, name, uid, origin, address, fingerprint, archived, revision,"  \
    " hash, file_position, replay_cost, position, floor, pin, history_bytes, era, forked_from,"    \
    " conflicts_stale, last_work, last_rejection, schema_text)"                                    \
    " SELECT 1, name, uid, origin, address, fingerprint, archived, revision, hash, file_position," \
    " replay_cost, position, floor, pin, history_bytes, era, forked_from, conflicts_stale,"        \
    " ifnull((SELECT seq FROM sqlite_sequence WHERE name = 'outbox'), 0),"                         \
    " ifnull((SELECT seq FROM sqlite_sequence WHERE name = 'asides'), 0), schema_text"             \
    " FROM replica;"                                                                               \
    "DROP TABLE replica;"

// Makes a table anew with the column `replica` in front, and gives its rows to replica 1.
#define KEYED(table, definition, columns)                                                          \
    "CREATE TABLE keyed (replica INTEGER NOT NULL, " definition ");"                               \
    "INSERT INTO keyed (replica, " columns ") SELECT 1, " columns " FROM " table ";"               \
    "DROP TABLE " table "; ALTER TABLE keyed RENAME TO " table ";"

// clang-format off
static const scn_migration steps[] = {
    {.sql = "CREATE TABLE files (name TEXT NOT NULL, part INTEGER NOT NULL, bytes BLOB NOT NULL,"
            " PRIMARY KEY (name, part))"},
    {.sql = ONE_REPLICA
            KEYED_REPLICAS
            KEYED("files",
                  "name TEXT NOT NULL, part INTEGER NOT NULL, bytes BLOB NOT NULL,"
                  " PRIMARY KEY (replica, name, part)",
                  "name, part, bytes")
            KEYED("history",
                  "position INTEGER NOT NULL, kind INTEGER NOT NULL, fate INTEGER NOT NULL,"
                  " era INTEGER NOT NULL, revision INTEGER NOT NULL, hash TEXT NOT NULL,"
                  " batch TEXT NOT NULL, received INTEGER NOT NULL, header BLOB NOT NULL,"
                  " body BLOB NOT NULL, PRIMARY KEY (replica, position)",
                  "position, kind, fate, era, revision, hash, batch, received, header, body")
            KEYED("outbox",
                  "id INTEGER NOT NULL, place INTEGER NOT NULL, batch TEXT NOT NULL,"
                  " frozen INTEGER NOT NULL, request BLOB NOT NULL, body BLOB NOT NULL,"
                  " PRIMARY KEY (replica, id), UNIQUE (replica, batch)",
                  "id, place, batch, frozen, request, body")
            KEYED("asides",
                  "id INTEGER NOT NULL, time INTEGER NOT NULL, whole_scene INTEGER NOT NULL,"
                  " reason TEXT NOT NULL, PRIMARY KEY (replica, id)",
                  "id, time, whole_scene, reason")
            KEYED("conflicts",
                  "id INTEGER NOT NULL, conflict BLOB NOT NULL, PRIMARY KEY (replica, id)",
                  "id, conflict")
            "CREATE TABLE formats (owner TEXT PRIMARY KEY, format INTEGER NOT NULL) WITHOUT ROWID"},
};
// clang-format on

const scn_db_format scn_local_format = {APPLICATION_ID, steps, SCN_COUNT(steps)};
