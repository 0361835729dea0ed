#include "client/replica/recovery.h"

#include "client/replica/rejections.h"
#include "common/base/number.h"

#define BATCHES_PER_REQUEST 2000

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
void scn_recovery_republish(const scn_replica_parts *parts, json_t *request, scn_buf *body) {
    scn_cursor base;
    int64_t position = scn_journal_latest_snapshot(parts->journal, &base);
    char batch[SCN_BATCH_SIZE];
    snprintf(batch, sizeof batch, REPUBLISHED "%s:%lld", base.hash, (long long)base.revision);
    scn_set_text(request, "batch", batch);
    scn_error error;
    if (!scn_confirmed_write(parts->confirmed, position, body, &error)) {
        scn_db_fail(parts->context->db, &error);
    }
}

void scn_recovery_begin(const scn_replica_parts *parts, const json_t *reply) {
    // What a republished scene includes must not be applied to it a second time.
    scn_str origin = scn_get_str(reply, "origin");
    scn_cursor base;
    if (!scn_str_is(origin, parts->identity->origin) && parse_republished(origin, &base)) {
        scn_journal_spare(parts->journal, &base, scn_confirmed_cursor(parts->confirmed)->revision);
    }
    scn_journal_begin_fork(parts->journal);
}

static void copy_field(json_t *to, const json_t *from, const char *key) {
    if (scn_has(from, key)) {
        json_object_set(to, key, json_object_get(from, key));
    }
}

static json_t *request_for(const json_t *event, scn_str *body) {
    json_t *recovered = json_object();
    static const char *const facts[] = {"author",    "time",     "kind",
                                        "conflicts", "resolved", "merged"};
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

static void offer(void *outbox, const scn_journal_entry *entry) {
    scn_str body = entry->body;
    json_t *made = entry->kind == SCN_ENTRY_REVISION ? request_for(entry->header, &body) : NULL;
    scn_outbox_put_first(outbox, entry->batch, made ? made : entry->header, body);
    json_decref(made);
}

static size_t offer_lost(const scn_replica_parts *parts) {
    size_t count = scn_journal_each_lost(parts->journal, offer, parts->outbox);
    scn_outbox_load(parts->outbox);
    return count;
}

static void keep_old_scene(const scn_replica_parts *parts, int64_t now) {
    scn_error reason;
    scn_fail(&reason, SCN_CONFLICT,
             "the server was restored from a backup, and may lack work on \"%s\" that this copy "
             "cannot send back. It returns when its authors sync; until then it is in this scene, "
             "from before the restore",
             parts->identity->name);
    scn_replica_event event = {SCN_REPLICA_UNRECOVERED, .error = &reason};
    scn_buf bytes = {0};
    int64_t position = scn_journal_forked_from(parts->journal);
    if (scn_confirmed_write(parts->confirmed, position, &bytes, &reason)) {
        scn_str old = scn_buf_str(&bytes);
        event.rejection = scn_rejections_add(parts->context, true, reason.message, old, now);
    }
    scn_buf_free(&bytes);
    scn_replica_emit(parts->context, event);
}

static void finish(const scn_replica_parts *parts, bool may_edit, int64_t now) {
    // A snapshot cannot be offered, and a viewer can offer nothing.
    if (scn_journal_has_lost(parts->journal, may_edit)) {
        keep_old_scene(parts, now);
    }
    size_t count = may_edit ? offer_lost(parts) : 0;
    scn_journal_end_fork(parts->journal);
    scn_replica_emit(parts->context, (scn_replica_event){SCN_REPLICA_FORKED, .count = count});
}

json_t *scn_recovery_next(scn_recovery *recovery, const scn_replica_parts *parts, bool may_edit,
                          int64_t now) {
    int64_t era = scn_journal_era(parts->journal);
    int64_t after = recovery->era == era ? recovery->through : 0;
    json_t *batches = json_array();
    *recovery = (scn_recovery){
        era, after,
        scn_journal_list_unverified(parts->journal, after, BATCHES_PER_REQUEST, batches)};
    if (json_array_size(batches) == 0) {
        json_decref(batches);
        finish(parts, may_edit, now);
        return NULL;
    }
    json_t *request = scn_identity_request(parts->identity, "missing");
    json_object_set_new(request, "batches", batches);
    return request;
}

void scn_recovery_take_reply(const scn_recovery *recovery, const scn_replica_parts *parts,
                             const json_t *reply) {
    if (recovery->era == scn_journal_era(parts->journal)) {
        scn_journal_verify(parts->journal, recovery->after, recovery->through,
                           json_object_get(reply, "batches"));
    }
}
