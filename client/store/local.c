#include "client/store/local.h"

#include "client/store/format.h"

#include <assert.h>

// Long enough for another process to store the largest scene.
#define BUSY_MILLISECONDS 120000

typedef struct participant {
    scn_local_end_fn *on_end;
    void *context;
} participant;

typedef SCN_VECTOR(participant) participants;

struct scn_local {
    scn_db *db;
    int depth; // of transactions
    int64_t generation;
    participants enlisted;
    scn_schema *last_schema;
};

static void explain(scn_error *error, const char *path, scn_db_fault fault, const char *cause) {
    const char *remedy = "check that its folder exists, is on a local disk and can be written";
    if (fault == SCN_DB_DAMAGED) {
        scn_fail(error, SCN_IO, "%s is damaged (%s); move it away, and clone the scene again", path,
                 cause);
        return;
    }
    if (fault == SCN_DB_FULL) {
        remedy = "free some space and try again";
    } else if (fault == SCN_DB_BUSY) {
        remedy = "another scenesync is using it; try again when that has finished";
    } else if (fault == SCN_DB_CORRUPT || fault == SCN_DB_NOT_A_DATABASE) {
        remedy = "move it away, and clone the scene again";
    }
    scn_fail(error, SCN_IO, "%s: %s; %s", path, cause, remedy);
}

// Looks before anything is written, so that a file which is refused is left as it was.
static bool prepare(scn_db *db, scn_error *error) {
    int64_t found = 0;
    if (!scn_db_read_format(db, &scn_local_format, &found, error)) {
        return false;
    }
    if (found == SCN_FORMAT_FOREIGN) {
        return scn_fail(error, SCN_BAD_INPUT, "%s is some other database; choose another path",
                        scn_db_path(db));
    }
    if (found > (int64_t)scn_local_format.count) {
        return scn_fail(error, SCN_VERSION,
                        "%s has store format %lld, and scenesync " SCN_VERSION_TEXT
                        " reads up to format %zu; upgrade scenesync",
                        scn_db_path(db), (long long)found, scn_local_format.count);
    }
    if (found == SCN_FORMAT_BLANK) {
        scn_db_script(db, "PRAGMA auto_vacuum = FULL");
    }
    scn_db_script(db, "PRAGMA journal_size_limit = 4194304");
    return scn_db_make_durable(db, error) && scn_db_migrate(db, &scn_local_format, error);
}

scn_local *scn_local_open(const char *path, const char *vfs, scn_error *error) {
    scn_db_options options = {path, vfs, SCN_DB_CREATE, BUSY_MILLISECONDS, explain};
    scn_db *db = scn_db_open(&options, error);
    if (!db || !prepare(db, error)) {
        scn_db_close(db);
        return NULL;
    }
    scn_local *local = scn_alloc(sizeof *local);
    local->db = db;
    return local;
}

void scn_local_close(scn_local *local) {
    if (local) {
        scn_db_close(local->db);
        free(local->enlisted.items);
        scn_schema_release(local->last_schema);
        free(local);
    }
}

const char *scn_local_path(const scn_local *local) {
    return scn_db_path(local->db);
}

scn_db *scn_local_db(const scn_local *local) {
    return local->db;
}

scn_schema *scn_local_read_schema(scn_local *local, scn_str text, scn_error *error) {
    if (!local->last_schema || !scn_str_equal(local->last_schema->text, text)) {
        scn_schema_release(local->last_schema);
        local->last_schema = scn_schema_read(text, "the scene's schema", error);
    }
    return scn_schema_retain(local->last_schema);
}

bool scn_local_begin(scn_local *local, scn_error *error) {
    // Otherwise nobody would be told how the outermost transaction ended.
    assert(local->depth > 0 || !scn_db_in_transaction(local->db));
    scn_db_begin_write(local->db);
    if (local->depth == 0 && scn_db_changed_elsewhere(local->db)) {
        local->generation++;
    }
    if (scn_db_failed(local->db)) {
        return scn_db_end(local->db, error);
    }
    local->depth++;
    return true;
}

bool scn_local_commit(scn_local *local, scn_error *error) {
    assert(local->depth > 0);
    bool stored = scn_db_end(local->db, error);
    if (--local->depth == 0) {
        participants ended = local->enlisted;
        local->enlisted = (participants){0};
        for (size_t i = 0; i < ended.count; i++) {
            ended.items[i].on_end(ended.items[i].context, stored);
        }
        free(ended.items);
    }
    return stored;
}

void scn_local_roll_back(scn_local *local) {
    scn_error reason;
    scn_fail(&reason, SCN_IO, "%s: the change was given up", scn_local_path(local));
    scn_db_fail(local->db, &reason);
    scn_local_commit(local, NULL);
}

int64_t scn_local_generation(const scn_local *local) {
    return local->generation;
}

void scn_local_enlist(scn_local *local, scn_local_end_fn *on_end, void *context) {
    assert(local->depth > 0);
    SCN_PUSH(local->enlisted, (participant){on_end, context});
}

void scn_local_delist(scn_local *local, const void *context) {
    for (size_t i = local->enlisted.count; i-- > 0;) {
        if (local->enlisted.items[i].context == context) {
            local->enlisted.items[i] = local->enlisted.items[--local->enlisted.count];
        }
    }
}

static int64_t format_of(scn_db *db, const char *owner) {
    return scn_db_number(db, "SELECT format FROM formats WHERE owner = ?",
                         SCN_VALUES(SCN_STRING(owner)));
}

bool scn_local_migrate(scn_local *local, const char *owner, const scn_migration *steps,
                       size_t count, scn_error *error) {
    assert(local->depth == 0);
    scn_db *db = local->db;
    int64_t format = 0;
    do {
        if (!scn_local_begin(local, error)) {
            return false;
        }
        format = format_of(db, owner);
        if (format >= 0 && format < (int64_t)count) {
            const scn_migration *step = &steps[format++];
            scn_db_script(db, step->sql ? step->sql : "");
            if (step->convert && !scn_db_failed(db)) {
                step->convert(db);
            }
            scn_db_run(db, "INSERT OR REPLACE INTO formats (owner, format) VALUES (?, ?)",
                       SCN_VALUES(SCN_STRING(owner), SCN_INT(format)));
        }
        if (!scn_local_commit(local, error)) {
            return false;
        }
    } while (format >= 0 && format < (int64_t)count);
    return format == (int64_t)count ||
           scn_fail(error, SCN_VERSION,
                    "%s has format %lld of its \"%s\" tables, and scenesync " SCN_VERSION_TEXT
                    " reads up to format %zu; upgrade scenesync",
                    scn_local_path(local), (long long)format, owner, count);
}
