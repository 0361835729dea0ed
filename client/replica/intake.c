#include "client/replica/intake.h"

#include "client/replica/recovery.h"

bool scn_intake_snapshot(const scn_replica_parts *parts, const scn_cursor *cursor,
                         const json_t *reply, scn_str body, bool repair, int64_t now,
                         scn_error *error) {
    scn_scene *scene = scn_confirmed_parse(parts->confirmed, reply, body, error);
    if (!scene) {
        return scn_error_context(error, "the server's snapshot cannot be used");
    }
    if (scn_get_bool(reply, "forked", false)) {
        scn_recovery_begin(parts, reply);
    }
    scn_journal_entry entry = {SCN_ENTRY_SNAPSHOT, *cursor, scn_get_text(reply, "batch"),
                               .body = body};
    bool differs = scn_confirmed_take_snapshot(parts->confirmed, scene, &entry,
                                               scn_get_str(reply, "dialect"), now);
    scn_identity_set_origin(parts->identity, scn_get_str(reply, "origin"));
    scn_mirror_set_stale(parts->mirror, true);
    scn_replica_emit(parts->context, (scn_replica_event){SCN_REPLICA_SNAPSHOT, .header = reply});
    if (repair && differs) {
        scn_error reason;
        scn_fail(&reason, SCN_CONFLICT,
                 "this copy of \"%s\" differed from the server's at one revision, and now has the "
                 "server's; your unsent work is kept. Please report this as a bug",
                 parts->identity->name);
        scn_replica_emit(parts->context,
                         (scn_replica_event){SCN_REPLICA_REPAIRED, .error = &reason});
    }
    return true;
}

// The event as the journal keeps it: without what its columns hold, and ready to be offered again.
static json_t *header_to_keep(const json_t *event, json_t *resolved) {
    static const char *const known[] = {"type", "scene", "revision", "hash", "batch"};
    json_t *kept = json_copy((json_t *)event);
    if (resolved) {
        json_object_set_new(kept, "resolved", resolved);
    }
    for (size_t i = 0; i < SCN_COUNT(known); i++) {
        json_object_del(kept, known[i]);
    }
    return kept;
}

bool scn_intake_revision(const scn_replica_parts *parts, const scn_cursor *cursor,
                         const json_t *event, scn_str body, int64_t now, scn_error *error) {
    size_t own = scn_outbox_find_batch(parts->outbox, scn_get_str(event, "batch"));
    if (!scn_confirmed_apply(parts->confirmed, event, body, own == 0, error)) {
        return false;
    }
    json_t *kept = header_to_keep(event, scn_mirror_follow(parts->mirror, event));
    scn_journal_entry entry = {SCN_ENTRY_REVISION, *cursor, scn_get_text(event, "batch"), kept,
                               body};
    scn_confirmed_record(parts->confirmed, &entry, now);
    json_decref(kept);
    const scn_outbox_item *item = own != SIZE_MAX ? scn_outbox_at(parts->outbox, own) : NULL;
    int64_t work = item && !scn_has(item->request, "recovered") ? item->id : 0;
    scn_replica_emit(parts->context, (scn_replica_event){SCN_REPLICA_REVISION, work,
                                                         .header = event, .body = body});
    if (item) {
        scn_outbox_accept(parts->outbox, own, event);
    }
    return true;
}
