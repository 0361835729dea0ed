// A database's format is the number of migration steps that it has been through, and a new one goes
// through them all. Each step is one transaction, which also raises the number, so a power cut
// leaves a whole database of some format, and the next start goes on from there.
#ifndef SCN_SYSTEM_MIGRATE_H
#define SCN_SYSTEM_MIGRATE_H

#include "common/system/db.h"

// A step that has been released never changes. Either part may be NULL.
typedef struct scn_migration {
    const char *sql;
    // Runs after `sql`, for what SQL cannot say. Its statements see the tables as they are at this
    // step, so it must not call code that expects later ones.
    void (*convert)(scn_db *db);
} scn_migration;

typedef struct scn_db_format {
    int32_t application_id;
    const scn_migration *steps;
    size_t count; // which is the number of the current format
} scn_db_format;

#define SCN_FORMAT_BLANK 0
#define SCN_FORMAT_FOREIGN (-1) // another program's database

// Finds the database's format, and writes nothing. The caller refuses a foreign or newer one in its
// own words.
bool scn_db_read_format(scn_db *db, const scn_db_format *format, int64_t *found, scn_error *error);
// Runs the steps that the database has not been through. Several processes may do so at once.
bool scn_db_migrate(scn_db *db, const scn_db_format *format, scn_error *error);

#endif
