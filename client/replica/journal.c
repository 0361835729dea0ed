#include "client/replica/journal.h"

#define KEPT_MILLISECONDS ((int64_t)30 * 24 * 60 * 60 * 1000)
#define KEPT_BYTES ((int64_t)1 << 30)

// Whether the server has an entry's batch. These numbers are stored.
enum {
    FATE_HELD = 0,
    FATE_UNVERIFIED = 1,
    FATE_LOST = 2,
    FATE_SPENT = 3, // it was offered again, or a republished scene includes it
};

struct scn_journal {
    const scn_replica_context *context;
    scn_db *db;
    int64_t position;
    int64_t floor; // the earliest position that the entries lead back to
    int64_t bytes;
    int64_t era;
    int64_t forked_from;
    bool unsaved;
};

scn_journal *scn_journal_new(const scn_replica_context *context) {
    scn_journal *journal = scn_alloc(sizeof *journal);
    journal->context = context;
    journal->db = context->db;
    return journal;
}

void scn_journal_free(scn_journal *journal) {
    free(journal);
}

void scn_journal_load(scn_journal *journal) {
    scn_rows *row = scn_db_query(journal->db,
                                 "SELECT position, floor, history_bytes, era, forked_from"
                                 " FROM replicas WHERE replica = ?",
                                 SCN_VALUES(SCN_KEY(journal->context)));
    if (scn_replica_row(journal->context, row)) {
        journal->position = scn_column_int(row, 0);
        journal->floor = scn_column_int(row, 1);
        journal->bytes = scn_column_int(row, 2);
        journal->era = scn_column_int(row, 3);
        journal->forked_from = scn_column_int(row, 4);
        scn_db_stop(row);
    }
    journal->unsaved = false;
}

void scn_journal_save(scn_journal *journal) {
    if (journal->unsaved) {
        scn_db_run(journal->db,
                   "UPDATE replicas SET position = ?, floor = ?, history_bytes = ?,"
                   " era = ?, forked_from = ? WHERE replica = ?",
                   SCN_VALUES(SCN_INT(journal->position), SCN_INT(journal->floor),
                              SCN_INT(journal->bytes), SCN_INT(journal->era),
                              SCN_INT(journal->forked_from), SCN_KEY(journal->context)));
    }
    journal->unsaved = false;
}

int64_t scn_journal_position(const scn_journal *journal) {
    return journal->position;
}

void scn_journal_add(scn_journal *journal, const scn_journal_entry *entry, int64_t now) {
    scn_buf header = {0};
    if (entry->header) {
        scn_buf_add_json(&header, entry->header);
    }
    journal->position++;
    journal->bytes += (int64_t)(header.len + entry->body.len);
    journal->unsaved = true;
    scn_db_run(journal->db,
               "INSERT INTO history (replica, position, kind, fate, era, revision, hash, batch,"
               " received, header, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               SCN_VALUES(SCN_KEY(journal->context), SCN_INT(journal->position),
                          SCN_INT(entry->kind), SCN_INT(FATE_HELD), SCN_INT(journal->era),
                          SCN_INT(entry->cursor.revision), SCN_STRING(entry->cursor.hash),
                          SCN_TEXT(scn_str_of(entry->batch)), SCN_INT(now),
                          SCN_BLOB(scn_buf_str(&header)), SCN_BLOB(entry->body)));
    scn_buf_free(&header);
}

void scn_journal_raise_floor(scn_journal *journal) {
    journal->floor = journal->position;
    journal->unsaved = true;
}

void scn_journal_clear(scn_journal *journal) {
    scn_db_run(journal->db, "DELETE FROM history WHERE replica = ?",
               SCN_VALUES(SCN_KEY(journal->context)));
    journal->bytes = 0;
    journal->unsaved = true;
}

void scn_journal_set_hash(scn_journal *journal, const char *hash) {
    scn_db_run(journal->db, "UPDATE history SET hash = ? WHERE replica = ?",
               SCN_VALUES(SCN_STRING(hash), SCN_KEY(journal->context)));
}

// The last entry to go stays as a snapshot with no body, which stands for all that went before.
void scn_journal_trim(scn_journal *journal, int64_t limit, int64_t now) {
    if (journal->forked_from) {
        return;
    }
    scn_db *db = journal->db;
    scn_db_value key = SCN_KEY(journal->context);
    scn_rows *entries =
        scn_db_query(db,
                     "SELECT position, received, length(header) + length(body), kind FROM history"
                     " WHERE replica = ? AND position <= ? ORDER BY position",
                     SCN_VALUES(key, SCN_INT(limit)));
    int64_t bytes = journal->bytes;
    int64_t kept_bytes = bytes;
    int64_t last = 0;
    while (scn_db_next(db, entries) &&
           (scn_column_int(entries, 1) < now - KEPT_MILLISECONDS || bytes > KEPT_BYTES)) {
        bytes -= scn_column_int(entries, 2);
        if (scn_column_int(entries, 3) != SCN_ENTRY_REQUEST) {
            last = scn_column_int(entries, 0);
            kept_bytes = bytes;
        }
    }
    scn_db_stop(entries);
    if (kept_bytes == journal->bytes) {
        return;
    }
    scn_db_run(db, "DELETE FROM history WHERE replica = ? AND position < ?",
               SCN_VALUES(key, SCN_INT(last)));
    scn_db_run(db,
               "UPDATE history SET kind = ?, header = x'', body = x''"
               " WHERE replica = ? AND position = ?",
               SCN_VALUES(SCN_INT(SCN_ENTRY_SNAPSHOT), key, SCN_INT(last)));
    journal->bytes = kept_bytes;
    journal->floor = last > journal->floor ? last : journal->floor;
    journal->unsaved = true;
}

scn_rows *scn_journal_forward(const scn_journal *journal, int64_t position) {
    return scn_db_query(
        journal->db,
        "SELECT body FROM history WHERE replica = ? AND position > ? AND kind = ?"
        " ORDER BY position",
        SCN_VALUES(SCN_KEY(journal->context), SCN_INT(position), SCN_INT(SCN_ENTRY_REVISION)));
}

scn_rows *scn_journal_backward(const scn_journal *journal, int64_t position) {
    return scn_db_query(
        journal->db,
        "SELECT body FROM history WHERE replica = ? AND position > ? AND kind != ?"
        " ORDER BY position DESC",
        SCN_VALUES(SCN_KEY(journal->context), SCN_INT(position), SCN_INT(SCN_ENTRY_REQUEST)));
}

bool scn_journal_reaches(const scn_journal *journal, int64_t position) {
    return position >= journal->floor && position <= journal->position;
}

int64_t scn_journal_latest_snapshot(const scn_journal *journal, scn_cursor *cursor) {
    scn_rows *latest =
        scn_db_query(journal->db,
                     "SELECT position, revision, hash FROM history WHERE replica = ? AND kind = ?"
                     " ORDER BY position DESC LIMIT 1",
                     SCN_VALUES(SCN_KEY(journal->context), SCN_INT(SCN_ENTRY_SNAPSHOT)));
    int64_t position = 0;
    *cursor = (scn_cursor){0};
    while (scn_db_next(journal->db, latest)) {
        position = scn_column_int(latest, 0);
        cursor->revision = scn_column_int(latest, 1);
        snprintf(cursor->hash, sizeof cursor->hash, "%s", scn_column_string(latest, 2));
    }
    return position;
}

static void change_fate(scn_journal *journal, int from, int to) {
    scn_db_run(journal->db, "UPDATE history SET fate = ? WHERE replica = ? AND fate = ?",
               SCN_VALUES(SCN_INT(to), SCN_KEY(journal->context), SCN_INT(from)));
}

void scn_journal_begin_fork(scn_journal *journal) {
    change_fate(journal, FATE_HELD, FATE_UNVERIFIED);
    journal->forked_from = journal->forked_from ? journal->forked_from : journal->position;
    journal->era++;
    journal->unsaved = true;
}

void scn_journal_spare(scn_journal *journal, const scn_cursor *base, int64_t revision) {
    scn_db *db = journal->db;
    scn_db_value key = SCN_KEY(journal->context);
    int64_t era = scn_db_number(db,
                                "SELECT ifnull(max(era), -1) FROM history"
                                " WHERE replica = ? AND revision = ? AND hash = ?",
                                SCN_VALUES(key, SCN_INT(base->revision), SCN_STRING(base->hash)));
    if (era >= 0) {
        // What an earlier fork has left unverified or lost is not in that base.
        scn_db_run(db,
                   "UPDATE history SET fate = ?1 WHERE replica = ?2 AND (era, revision) <= (?3, ?4)"
                   " AND (era = ?3 OR fate = ?5)",
                   SCN_VALUES(SCN_INT(FATE_SPENT), key, SCN_INT(era), SCN_INT(base->revision),
                              SCN_INT(FATE_HELD)));
    } else if (revision < base->revision) {
        // It is probably ahead of us. As that cannot be proved, our own scene will be kept.
        scn_db_run(
            db, "UPDATE history SET fate = iif(kind = ?, ?, ?) WHERE replica = ?",
            SCN_VALUES(SCN_INT(SCN_ENTRY_SNAPSHOT), SCN_INT(FATE_LOST), SCN_INT(FATE_SPENT), key));
    }
}

int64_t scn_journal_forked_from(const scn_journal *journal) {
    return journal->forked_from;
}

int64_t scn_journal_era(const scn_journal *journal) {
    return journal->era;
}

int64_t scn_journal_list_unverified(const scn_journal *journal, int64_t after, size_t most,
                                    json_t *batches) {
    scn_rows *entries = scn_db_query(journal->db,
                                     "SELECT position, batch FROM history WHERE replica = ?"
                                     " AND position > ? AND fate = ? ORDER BY position LIMIT ?",
                                     SCN_VALUES(SCN_KEY(journal->context), SCN_INT(after),
                                                SCN_INT(FATE_UNVERIFIED), SCN_INT(most)));
    int64_t last = after;
    while (scn_db_next(journal->db, entries)) {
        last = scn_column_int(entries, 0);
        json_array_append_new(batches, scn_json_string(scn_column_str(entries, 1)));
    }
    return last;
}

void scn_journal_verify(scn_journal *journal, int64_t after, int64_t through,
                        const json_t *missing) {
    scn_db *db = journal->db;
    scn_db_value key = SCN_KEY(journal->context);
    scn_table lost = {0};
    for (size_t i = 0; i < json_array_size(missing); i++) {
        scn_table_put(&lost, scn_json_str(json_array_get(missing, i)), journal);
    }
    scn_rows *entries =
        scn_db_query(db,
                     "SELECT position, batch FROM history WHERE replica = ? AND position > ?"
                     " AND position <= ? AND fate = ?",
                     SCN_VALUES(key, SCN_INT(after), SCN_INT(through), SCN_INT(FATE_UNVERIFIED)));
    while (scn_db_next(db, entries)) {
        int fate = scn_table_get(&lost, scn_column_str(entries, 1)) ? FATE_LOST : FATE_HELD;
        scn_db_run(db, "UPDATE history SET fate = ? WHERE replica = ? AND position = ?",
                   SCN_VALUES(SCN_INT(fate), key, SCN_INT(scn_column_int(entries, 0))));
    }
    scn_table_free(&lost);
}

bool scn_journal_has_lost(const scn_journal *journal, bool snapshots_only) {
    return scn_db_number(journal->db,
                         "SELECT 1 FROM history WHERE replica = ? AND fate = ? AND (kind = ? OR ?)",
                         SCN_VALUES(SCN_KEY(journal->context), SCN_INT(FATE_LOST),
                                    SCN_INT(SCN_ENTRY_SNAPSHOT), SCN_INT(!snapshots_only)));
}

size_t scn_journal_each_lost(const scn_journal *journal,
                             void (*visit)(void *context, const scn_journal_entry *entry),
                             void *context) {
    scn_rows *entries = scn_db_query(
        journal->db,
        "SELECT kind, batch, header, body FROM history WHERE replica = ? AND fate = ? AND kind != ?"
        " ORDER BY era DESC, revision DESC",
        SCN_VALUES(SCN_KEY(journal->context), SCN_INT(FATE_LOST), SCN_INT(SCN_ENTRY_SNAPSHOT)));
    size_t count = 0;
    for (; scn_db_next(journal->db, entries); count++) {
        json_t *header = scn_stored_json(journal->context, scn_column_str(entries, 2));
        visit(context, &(scn_journal_entry){(scn_entry_kind)scn_column_int(entries, 0),
                                            .batch = scn_column_string(entries, 1),
                                            .header = header, .body = scn_column_str(entries, 3)});
        json_decref(header);
    }
    return count;
}

void scn_journal_end_fork(scn_journal *journal) {
    change_fate(journal, FATE_LOST, FATE_SPENT);
    journal->forked_from = 0;
    journal->unsaved = true;
}
