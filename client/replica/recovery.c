// After a fork. The restored server's snapshot is taken at once, and everything kept from before is
// doubted. The server is asked which batches it lacks, and those go to the front of the outbox.
// Each step is one transaction, so that a crash resumes where it stopped.
#include "client/replica/state.h"
#include "common/base/number.h"

#define BATCHES_PER_QUESTION 2000

// A scene is republished under the batch "restored-HASH:REVISION", which tells every other replica
// what part of the lost history it includes.
#define REPUBLISHED "restored-"

static bool parse_republished(scn_str batch, scn_cursor *cursor) {
    size_t colon = sizeof REPUBLISHED - 1 + SCN_HASH_DIGITS;
    uint64_t revision = 0;
    if (!scn_str_starts(batch, REPUBLISHED) || batch.len <= colon || batch.ptr[colon] != ':' ||
        !scn_parse_u64(scn_str_slice(batch, colon + 1, batch.len), &revision) ||
        revision > INT64_MAX) {
        return false;
    }
    *cursor = (scn_cursor){.revision = (int64_t)revision};
    memcpy(cursor->hash, batch.ptr + colon - SCN_HASH_DIGITS, SCN_HASH_DIGITS);
    return true;
}

// It starts from its latest snapshot, since only the revisions after that can be offered.
void scn_recovery_republish(scn_replica *replica, json_t *request, scn_buf *body) {
    scn_local_query *latest = scn_local_select(
        replica->store,
        "SELECT position, '" REPUBLISHED "' || hash || ':' || revision FROM history WHERE kind = ?"
        " ORDER BY position DESC LIMIT 1",
        "i", (int64_t)SCN_ENTRY_SNAPSHOT);
    int64_t position = 0;
    while (scn_local_next(latest)) {
        position = scn_local_int(latest, 0);
        scn_set_str(request, "batch", scn_local_bytes(latest, 1));
    }
    if (position == replica->row.file_position) {
        scn_local_get_file(replica->store, SCN_CONFIRMED_FILE, body);
        return;
    }
    scn_error error;
    scn_scene *scene = scn_replica_past(replica, position, &error);
    if (!scene) {
        scn_local_doom(replica->store, &error);
        return;
    }
    scn_scene_write(scene, body);
    scn_scene_free(scene);
}

// What a republished scene includes must not be applied to it a second time.
static void spare_republished(scn_replica *replica, const scn_cursor *base) {
    scn_local *store = replica->store;
    int64_t era =
        scn_local_number(
            store, "SELECT era + 1 FROM history WHERE revision = ? AND hash = ? ORDER BY era DESC",
            "it", base->revision, base->hash) -
        1;
    if (era >= 0) {
        scn_local_run(store, "UPDATE history SET fate = ? WHERE (era, revision) <= (?, ?)", "iii",
                      (int64_t)SCN_FATE_SPENT, era, base->revision);
    } else if (replica->row.cursor.revision < base->revision) {
        // It is probably ahead of us. As that cannot be proved, our own scene will be set aside.
        scn_local_run(store, "UPDATE history SET fate = iif(kind = ?, ?, ?)", "iii",
                      (int64_t)SCN_ENTRY_SNAPSHOT, (int64_t)SCN_FATE_LOST, (int64_t)SCN_FATE_SPENT);
    }
}

void scn_recovery_begin(scn_replica *replica, const json_t *reply) {
    scn_replica_row *row = &replica->row;
    scn_local_run(replica->store, "UPDATE history SET fate = ? WHERE fate = ?", "ii",
                  (int64_t)SCN_FATE_DOUBTED, (int64_t)SCN_FATE_HELD);
    scn_str origin = scn_get_str(reply, "origin");
    scn_cursor base;
    if (!scn_str_is(origin, row->origin) && parse_republished(origin, &base)) {
        spare_republished(replica, &base);
    }
    row->forked_from = row->forked_from ? row->forked_from : row->position;
    row->era++;
}

static void copy_field(json_t *to, const json_t *from, const char *key) {
    if (scn_has(from, key)) {
        json_object_set(to, key, json_object_get(from, key));
    }
}

static json_t *request_for(const json_t *event, scn_str *body) {
    json_t *recovered = json_object();
    static const char *const facts[] = {"author", "time", "kind", "conflicts", "resolved"};
    for (size_t i = 0; i < SCN_COUNT(facts); i++) {
        copy_field(recovered, event, facts[i]);
    }
    json_t *request = json_object();
    bool sets_schema = scn_has(event, "schema_text");
    scn_set_text(request, "type", sets_schema ? "schema_set" : "submit");
    copy_field(request, event, "message");
    copy_field(request, event, "gesture");
    json_object_set_new(request, "recovered", recovered);
    if (sets_schema) {
        *body = scn_get_str(event, "schema_text");
    } else if (body->len == 0) {
        *body = SCN_STR("Changes: []\n");
    }
    return request;
}

// A batch that is in the outbox already keeps its request, and moves up to its place in history.
static void offer(scn_replica *replica, scn_local_query *entry, int64_t place) {
    json_t *header = scn_stored_json(replica, scn_local_bytes(entry, 2));
    scn_str body = scn_local_bytes(entry, 3);
    json_t *request = scn_local_int(entry, 0) == SCN_ENTRY_REVISION ? request_for(header, &body)
                                                                    : json_incref(header);
    scn_buf text = {0};
    scn_buf_add_json(&text, request);
    scn_local_run(replica->store,
                  "INSERT INTO outbox VALUES (NULL, ?1, ?2, 1, ?3, ?4)"
                  " ON CONFLICT (batch) DO UPDATE SET place = ?1, frozen = 1",
                  "itbb", place, scn_local_text(entry, 1), scn_buf_str(&text), body);
    scn_buf_free(&text);
    json_decref(request);
    json_decref(header);
}

static size_t offer_lost(scn_replica *replica) {
    int64_t place = scn_local_number(replica->store, "SELECT min(place) FROM outbox", "");
    scn_local_query *entries = scn_local_select(
        replica->store,
        "SELECT kind, batch, header, body FROM history WHERE fate = ? AND kind != ?"
        " ORDER BY era DESC, revision DESC",
        "ii", (int64_t)SCN_FATE_LOST, (int64_t)SCN_ENTRY_SNAPSHOT);
    size_t count = 0;
    for (; scn_local_next(entries); count++) {
        offer(replica, entries, --place);
    }
    scn_outbox_forget(replica);
    scn_outbox_load(replica);
    return count;
}

static void set_old_scene_aside(scn_replica *replica, int64_t now) {
    scn_error reason;
    scn_fail(&reason, SCN_CONFLICT,
             "the server was restored from a backup, and may lack work on \"%s\" that this copy "
             "cannot send back. It returns when its authors sync; until then it is in this scene, "
             "from before the restore",
             replica->row.name);
    scn_replica_event notice = {SCN_REPLICA_UNRECOVERED, .error = &reason};
    scn_scene *old = scn_replica_past(replica, replica->row.forked_from, &reason);
    if (old) {
        scn_buf bytes = {0};
        scn_scene_write(old, &bytes);
        notice.rejection =
            scn_rejection_add(replica, true, reason.message, scn_buf_str(&bytes), now);
        scn_buf_free(&bytes);
        scn_scene_free(old);
    }
    scn_replica_notify(replica, notice);
}

static void finish(scn_replica *replica, int64_t now) {
    bool may_edit = replica->session.may_edit;
    if (scn_local_number(replica->store, "SELECT 1 FROM history WHERE fate = ? AND (kind = ? OR ?)",
                         "iii", (int64_t)SCN_FATE_LOST, (int64_t)SCN_ENTRY_SNAPSHOT,
                         (int64_t)!may_edit)) {
        set_old_scene_aside(replica, now);
    }
    size_t count = may_edit ? offer_lost(replica) : 0;
    scn_local_run(replica->store, "UPDATE history SET fate = ? WHERE fate = ?", "ii",
                  (int64_t)SCN_FATE_SPENT, (int64_t)SCN_FATE_LOST);
    replica->row.forked_from = 0;
    replica->row_changed = true;
    scn_replica_notify(replica, (scn_replica_event){SCN_REPLICA_FORKED, .count = count});
}

json_t *scn_recovery_next(scn_replica *replica, int64_t now) {
    scn_replica_session *session = &replica->session;
    int64_t from = session->asked_era == replica->row.era ? session->asked_through : 0;
    scn_local_query *doubted = scn_local_select(
        replica->store,
        "SELECT position, batch FROM history WHERE position > ? AND fate = ? ORDER BY position"
        " LIMIT ?",
        "iii", from, (int64_t)SCN_FATE_DOUBTED, (int64_t)BATCHES_PER_QUESTION);
    json_t *batches = json_array();
    while (scn_local_next(doubted)) {
        session->asked_through = scn_local_int(doubted, 0);
        json_array_append_new(batches, scn_json_string(scn_local_bytes(doubted, 1)));
    }
    session->asked_era = replica->row.era;
    if (json_array_size(batches) == 0) {
        json_decref(batches);
        finish(replica, now);
        return NULL;
    }
    session->asked_after = from;
    json_t *request = scn_session_request(replica, "missing");
    json_object_set_new(request, "batches", batches);
    return request;
}

void scn_recovery_reply(scn_replica *replica, const json_t *reply, scn_str body, int64_t now) {
    (void)body;
    (void)now;
    const scn_replica_session *session = &replica->session;
    if (session->asked_era != replica->row.era) {
        return;
    }
    scn_table missing = {0};
    json_t *batches = json_object_get(reply, "batches");
    for (size_t i = 0; i < json_array_size(batches); i++) {
        scn_table_put(&missing, scn_json_str(json_array_get(batches, i)), batches);
    }
    scn_local_query *asked = scn_local_select(
        replica->store,
        "SELECT position, batch FROM history WHERE position > ? AND position <= ? AND fate = ?",
        "iii", session->asked_after, session->asked_through, (int64_t)SCN_FATE_DOUBTED);
    while (scn_local_next(asked)) {
        bool lost = scn_table_get(&missing, scn_local_bytes(asked, 1)) != NULL;
        scn_local_run(replica->store, "UPDATE history SET fate = ? WHERE position = ?", "ii",
                      (int64_t)(lost ? SCN_FATE_LOST : SCN_FATE_HELD), scn_local_int(asked, 0));
    }
    scn_table_free(&missing);
}
