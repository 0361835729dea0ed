#include "common/system/migrate.h"

#include <assert.h>
#include <stdio.h>

static int64_t format_of(scn_db *db, const scn_db_format *format) {
    if (scn_db_number(db, "SELECT count(*) FROM sqlite_master", NULL) == 0) {
        return SCN_FORMAT_BLANK;
    }
    int64_t number = scn_db_number(db, "PRAGMA user_version", NULL);
    bool ours = scn_db_number(db, "PRAGMA application_id", NULL) == format->application_id;
    return ours && number > 0 ? number : SCN_FORMAT_FOREIGN;
}

bool scn_db_read_format(scn_db *db, const scn_db_format *format, int64_t *found, scn_error *error) {
    scn_db_begin_read(db);
    *found = format_of(db, format);
    return scn_db_end(db, error);
}

static void run_step(scn_db *db, const scn_db_format *format, int64_t from) {
    const scn_migration *step = &format->steps[from];
    if (step->sql) {
        scn_db_script(db, step->sql);
    }
    if (step->convert && !scn_db_failed(db)) {
        step->convert(db);
    }
    char stamp[96];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %lld",
             (int)format->application_id, (long long)from + 1);
    scn_db_script(db, stamp);
}

bool scn_db_migrate(scn_db *db, const scn_db_format *format, scn_error *error) {
    assert(!scn_db_in_transaction(db));
    int64_t current = (int64_t)format->count;
    int64_t found = 0;
    bool sound = scn_db_read_format(db, format, &found, error);
    while (sound && found >= SCN_FORMAT_BLANK && found < current) {
        scn_db_begin_write(db);
        // Asked again under the lock, since another process may have taken the step meanwhile.
        if (format_of(db, format) == found) {
            run_step(db, format, found);
        }
        sound = scn_db_end(db, error) && scn_db_read_format(db, format, &found, error);
    }
    return sound &&
           (found == current || scn_fail(error, SCN_VERSION,
                                         "%s is not in a format that version " SCN_VERSION_TEXT
                                         " knows; run a newer version",
                                         scn_db_path(db)));
}
