// A row is a place, with the author and revision of its latest change; a NULL author is this copy.
// Two rows have no entity: one for the latest foreign revision, and one for the latest snapshot.
#include "client/working/authors.h"

#include "protocol/json.h"

#define FOREIGN_PATH SCN_STR("")
#define SNAPSHOT_PATH SCN_STR("snapshot")

static scn_db *db_of(const scn_replica *replica) {
    return scn_local_db(scn_replica_store(replica));
}

static void put(scn_replica *replica, scn_str entity, scn_str path, const char *author,
                int64_t revision) {
    scn_db_run(db_of(replica),
               "INSERT INTO working_authors (replica, entity, path, author, revision)"
               " VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (replica, entity, path)"
               " DO UPDATE SET author = ?4, revision = ?5 WHERE revision < ?5",
               SCN_VALUES(SCN_INT(scn_replica_key(replica)), SCN_BLOB(entity), SCN_BLOB(path),
                          SCN_STRING(author), SCN_INT(revision)));
}

void scn_authors_add_past(scn_replica *replica, const char *author, int64_t revision,
                          const scn_diff *effects) {
    scn_buf path = {0};
    for (size_t i = 0; i < effects->changes.count; i++) {
        const scn_change *change = &effects->changes.items[i];
        if (change->kind == SCN_DELETE) {
            scn_db_run(
                db_of(replica),
                "DELETE FROM working_authors WHERE replica = ? AND entity = ? AND revision < ?",
                SCN_VALUES(SCN_INT(scn_replica_key(replica)), SCN_BLOB(change->entity),
                           SCN_INT(revision)));
        }
        scn_buf_set_len(&path, 0);
        scn_path_write(&path, change->path);
        put(replica, change->entity, scn_buf_str(&path), author, revision);
    }
    scn_buf_free(&path);
}

void scn_authors_on_event(scn_replica *replica, const scn_replica_event *event) {
    int64_t revision = scn_get_int(event->header, "revision", 0);
    if (event->kind == SCN_REPLICA_SNAPSHOT) {
        scn_db_run(db_of(replica), "DELETE FROM working_authors WHERE replica = ?",
                   SCN_VALUES(SCN_INT(scn_replica_key(replica))));
        put(replica, (scn_str){0}, SNAPSHOT_PATH, "", revision);
    } else if (event->kind == SCN_REPLICA_REVISION) {
        const char *author = scn_get_text(event->header, "author");
        scn_diff effects = {0};
        if (event->body.len && scn_diff_read(&effects, event->body, "a revision", NULL)) {
            scn_authors_add_past(replica, event->work ? NULL : author, revision, &effects);
        }
        scn_diff_free(&effects);
    } else {
        return;
    }
    if (!event->work) {
        put(replica, (scn_str){0}, FOREIGN_PATH, "", revision);
    }
}

static int64_t revision_at(scn_replica *replica, scn_str path) {
    return scn_db_number(
        db_of(replica),
        "SELECT revision FROM working_authors WHERE replica = ? AND entity = x'' AND path = ?",
        SCN_VALUES(SCN_INT(scn_replica_key(replica)), SCN_BLOB(path)));
}

int64_t scn_authors_foreign_revision(scn_replica *replica) {
    if (!scn_local_begin(scn_replica_store(replica), NULL)) {
        return 0;
    }
    int64_t revision = revision_at(replica, FOREIGN_PATH);
    scn_local_commit(scn_replica_store(replica), NULL);
    return revision;
}

// Of two dotted paths.
static bool overlap(scn_str a, scn_str b) {
    scn_str shorter = a.len < b.len ? a : b;
    scn_str longer = a.len < b.len ? b : a;
    return !shorter.len || (memcmp(shorter.ptr, longer.ptr, shorter.len) == 0 &&
                            (shorter.len == longer.len || longer.ptr[shorter.len] == '.'));
}

static void give(scn_author_shares *shares, scn_author_kind kind, scn_str name,
                 const scn_change *change) {
    size_t i = 0;
    while (i < shares->list.count && (shares->list.items[i].kind != kind ||
                                      !scn_str_equal(shares->list.items[i].name, name))) {
        i++;
    }
    if (i == shares->list.count) {
        SCN_PUSH(shares->list,
                 (scn_author_share){.kind = kind, .name = scn_str_copy(&shares->arena, name)});
    }
    SCN_PUSH(shares->list.items[i].changes, *change);
}

// Returns whether anyone is known to have changed the place.
static bool give_to_authors(scn_replica *replica, const scn_change *change, scn_str path,
                            int64_t since, bool everyone, scn_author_shares *shares) {
    scn_db *db = db_of(replica);
    scn_rows *row = scn_db_query(
        db,
        "SELECT path, author FROM working_authors WHERE replica = ? AND entity = ? AND revision > ?"
        " ORDER BY revision DESC",
        SCN_VALUES(SCN_INT(scn_replica_key(replica)), SCN_BLOB(change->entity), SCN_INT(since)));
    bool found = false;
    while ((!found || (everyone && !path.len)) && scn_db_next(db, row)) {
        const char *author = scn_column_string(row, 1);
        if (overlap(scn_column_str(row, 0), path)) {
            give(shares, author ? SCN_AUTHOR_NAMED : SCN_AUTHOR_SELF,
                 scn_str_of(author ? author : "you"), change);
            found = true;
        }
    }
    scn_db_stop(row);
    return found;
}

void scn_authors_share(scn_replica *replica, const scn_change *changes, size_t count, int64_t since,
                       bool everyone, scn_author_shares *shares) {
    bool begun = scn_local_begin(scn_replica_store(replica), NULL);
    bool has_snapshot = begun && revision_at(replica, SNAPSHOT_PATH) > since;
    scn_buf path = {0};
    for (size_t i = 0; i < count; i++) {
        scn_buf_set_len(&path, 0);
        scn_path_write(&path, changes[i].path);
        if (!begun ||
            !give_to_authors(replica, &changes[i], scn_buf_str(&path), since, everyone, shares)) {
            give(shares, has_snapshot ? SCN_AUTHOR_TEAM : SCN_AUTHOR_UNKNOWN,
                 scn_str_of(has_snapshot ? "the team" : "someone"), &changes[i]);
        }
    }
    scn_buf_free(&path);
    if (begun) {
        scn_local_commit(scn_replica_store(replica), NULL);
    }
}

void scn_author_shares_free(scn_author_shares *shares) {
    for (size_t i = 0; i < shares->list.count; i++) {
        free(shares->list.items[i].changes.items);
    }
    free(shares->list.items);
    scn_arena_free(&shares->arena);
    *shares = (scn_author_shares){0};
}
