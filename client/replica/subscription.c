#include "client/replica/subscription.h"

#include "client/replica/audit.h"
#include "client/replica/in_flight.h"
#include "client/replica/intake.h"
#include "client/replica/recovery.h"
#include "common/merge/release.h"
#include "protocol/features.h"
#include "protocol/message.h"

#include <assert.h>

#define FIRST_PAUSE 250
#define LONGEST_PAUSE 10000

typedef enum phase {
    OFFLINE,
    CLOSED,
    ABSENT, // the server lacks the scene
    PUBLISHING,
    OPENING,
    FOLLOWING,
} phase;

typedef void reply_fn(scn_subscription *self, const json_t *reply, scn_str body, int64_t now);

struct scn_subscription {
    const scn_replica_parts *parts;
    scn_in_flight *in_flight;
    scn_preview_stream *previews;

    // The rest is zero while it is offline.
    phase phase;
    bool may_edit;
    scn_buf address;
    char fingerprint[SCN_FINGERPRINT_DIGITS + 1];
    unsigned features;
    bool needs_snapshot; // the confirmed scene is not what the server's history leads to
    scn_audit audit;
    int64_t awaited; // the id of the one request that is not a batch; 0 for none
    reply_fn *on_reply;
    scn_recovery recovery;
    scn_cursor seen; // how far this connection has come; the store may be further
    int64_t head;
    scn_buf outgoing;
    scn_error stuck;
    int64_t retry_at;
    int64_t pause;
};

scn_subscription *scn_subscription_new(const scn_replica_parts *parts) {
    scn_subscription *self = scn_alloc(sizeof *self);
    self->parts = parts;
    self->in_flight = scn_in_flight_new(parts->outbox, parts->journal);
    self->previews = scn_preview_stream_new(parts->drag);
    return self;
}

void scn_subscription_free(scn_subscription *self) {
    scn_subscription_disconnect(self);
    scn_in_flight_free(self->in_flight);
    scn_preview_stream_free(self->previews);
    free(self);
}

void scn_subscription_connect(scn_subscription *self, bool may_edit) {
    scn_subscription_disconnect(self);
    self->phase = CLOSED;
    self->may_edit = may_edit;
}

void scn_subscription_name_server(scn_subscription *self, const scn_invite *invite) {
    memcpy(self->fingerprint, invite->fingerprint, sizeof self->fingerprint);
    scn_invite_write_address(invite, &self->address);
    scn_buf_add_text(&self->address, invite->prefix);
}

void scn_subscription_set_features(scn_subscription *self, unsigned features) {
    self->features = features;
}

void scn_subscription_disconnect(scn_subscription *self) {
    scn_buf_free(&self->address);
    scn_buf_free(&self->outgoing);
    scn_mirror_drop_listing(self->parts->mirror);
    scn_in_flight_clear(self->in_flight);
    scn_preview_stream_reset(self->previews, false);
    *self = (scn_subscription){self->parts, self->in_flight, self->previews, .phase = OFFLINE};
}

void scn_subscription_reopen(scn_subscription *self) {
    if (self->phase != OFFLINE) {
        scn_in_flight_clear(self->in_flight);
        scn_preview_stream_reset(self->previews, false);
        self->phase = CLOSED;
        self->awaited = 0;
        self->recovery = (scn_recovery){0};
    }
}

static void pause_for(scn_subscription *self, const scn_error *reason, int64_t now) {
    self->stuck = *reason;
    self->pause = self->pause ? 2 * self->pause : FIRST_PAUSE;
    self->pause = self->pause < LONGEST_PAUSE ? self->pause : LONGEST_PAUSE;
    self->retry_at = now + self->pause;
}

static void resume(scn_subscription *self) {
    self->stuck.status = SCN_OK;
    self->pause = 0;
    self->retry_at = 0;
}

void scn_subscription_restart(scn_subscription *self) {
    scn_subscription_reopen(self);
    resume(self);
}

void scn_subscription_fail(scn_subscription *self, const scn_error *reason, int64_t now) {
    scn_subscription_reopen(self);
    pause_for(self, reason, now);
}

static bool is_caught_up(const scn_subscription *self) {
    return self->phase == FOLLOWING && self->seen.revision >= self->head &&
           !scn_journal_forked_from(self->parts->journal) &&
           !scn_mirror_is_stale(self->parts->mirror);
}

static bool has_sent_all(const scn_subscription *self) {
    return self->parts->context->options.pull_only || scn_outbox_count(self->parts->outbox) == 0;
}

static int64_t audit_deadline(const scn_subscription *self) {
    bool possible = (self->features & SCN_FEATURE_CHECKSUM) && !self->awaited &&
                    is_caught_up(self) && has_sent_all(self);
    return possible ? scn_audit_deadline(&self->audit, self->parts->confirmed) : 0;
}

int64_t scn_subscription_deadline(const scn_subscription *self) {
    return self->retry_at ? self->retry_at : audit_deadline(self);
}

void scn_subscription_describe(const scn_subscription *self, scn_replica_status *status) {
    bool following = self->phase == FOLLOWING;
    status->caught_up = is_caught_up(self);
    status->settled = status->caught_up && has_sent_all(self) && !self->audit.owed;
    // Work that cannot be sent does not keep it from receiving.
    if (!status->settled && (status->caught_up || !following)) {
        status->stuck = self->stuck;
    }
}

const scn_preview_stream *scn_subscription_previews(const scn_subscription *self) {
    return self->previews;
}

static const scn_cursor *stored(const scn_subscription *self) {
    return scn_confirmed_cursor(self->parts->confirmed);
}

// False when another process has taken the store further, or elsewhere.
static bool is_in_step(const scn_subscription *self) {
    return scn_cursor_equal(&self->seen, stored(self));
}

static void acknowledge(scn_subscription *self, int64_t now) {
    scn_in_flight_acknowledge(self->in_flight, is_in_step(self) ? self->seen.revision : -1, now);
}

static bool is_refusal(const json_t *reply, scn_error *error) {
    const scn_message message = {.header = (json_t *)reply};
    return !scn_message_check(&message, error);
}

static void remember_server(const scn_subscription *self) {
    scn_identity_set_server(self->parts->identity, scn_buf_str(&self->address),
                            scn_str_of(self->fingerprint));
}

static void take_name(scn_identity *identity, const json_t *header) {
    scn_str name =
        scn_has(header, "name") ? scn_get_str(header, "name") : scn_str_of(identity->name);
    scn_identity_set_name(identity, name, scn_get_bool(header, "archived", false));
}

static void on_published(scn_subscription *self, const json_t *reply, scn_str body, int64_t now) {
    (void)body;
    const scn_replica_parts *parts = self->parts;
    scn_error error;
    scn_cursor cursor;
    if (!scn_cursor_get(reply, &cursor, &error)) {
        scn_subscription_fail(self, &error, now);
        return;
    }
    if (stored(self)->revision == 0) {
        scn_confirmed_published(parts->confirmed, &cursor);
        scn_identity_set_uid(parts->identity, scn_get_str(reply, "scene"));
        remember_server(self);
    } else if (!scn_get_bool(reply, "duplicate", false)) {
        scn_replica_emit(parts->context,
                         (scn_replica_event){SCN_REPLICA_REPUBLISHED, .header = reply});
    }
    scn_subscription_reopen(self);
}

static void on_opened(scn_subscription *self, const json_t *reply, scn_str body, int64_t now) {
    const scn_replica_parts *parts = self->parts;
    bool snapshot = scn_str_is(scn_get_str(reply, "mode"), "snapshot");
    if (snapshot && !is_in_step(self)) {
        scn_subscription_reopen(self);
        return;
    }
    scn_error error;
    if (!scn_cursor_get(reply, &self->seen, &error) ||
        (snapshot && !scn_intake_snapshot(parts, &self->seen, reply, body, self->needs_snapshot,
                                          now, &error))) {
        scn_subscription_fail(self, &error, now);
        return;
    }
    if (is_in_step(self)) {
        scn_confirmed_set_dialect(parts->confirmed, scn_get_str(reply, "dialect"));
    }
    scn_identity_set_uid(parts->identity, scn_get_str(reply, "scene"));
    take_name(parts->identity, reply);
    remember_server(self);
    scn_confirmed_trim(parts->confirmed, now);
    scn_preview_stream_reset(self->previews,
                             self->may_edit && scn_get_bool(reply, "previews", false));
    self->phase = FOLLOWING;
    self->head = scn_get_int(reply, "head", self->seen.revision);
    self->needs_snapshot = false;
    self->stuck.status = SCN_OK;
}

static void on_missing(scn_subscription *self, const json_t *reply, scn_str body, int64_t now) {
    (void)body;
    (void)now;
    scn_recovery_take_reply(&self->recovery, self->parts, reply);
}

static void on_conflicts(scn_subscription *self, const json_t *reply, scn_str body, int64_t now) {
    (void)body;
    (void)now;
    scn_mirror_take_page(self->parts->mirror, reply, self->seen.revision >= stored(self)->revision);
}

static void repair(scn_subscription *self) {
    scn_subscription_reopen(self);
    self->needs_snapshot = true;
}

static void on_checksum(scn_subscription *self, const json_t *reply, scn_str body, int64_t now) {
    (void)body;
    if (!scn_audit_take_reply(&self->audit, self->parts->confirmed, reply, now)) {
        repair(self);
    }
}

static void on_refusal(scn_subscription *self, scn_error *refusal, int64_t now) {
    const scn_identity *identity = self->parts->identity;
    bool attached = stored(self)->revision > 0;
    if (self->phase == OPENING && refusal->status == SCN_NOT_FOUND && attached) {
        if (self->may_edit && !self->parts->context->options.pull_only &&
            scn_identity_is_server(identity, scn_buf_str(&self->address),
                                   scn_str_of(self->fingerprint))) {
            self->phase = ABSENT;
            return;
        }
        scn_fail(refusal, SCN_NOT_FOUND,
                 "this server does not have the scene \"%s\", which came from %s; check the "
                 "invite, or have an editor sync it",
                 identity->name, identity->address);
    } else if (self->phase == PUBLISHING && attached) {
        scn_error_context(refusal, "the server has lost \"%s\", and it cannot be published again",
                          identity->name);
    }
    scn_subscription_fail(self, refusal, now);
}

static void on_reply(scn_subscription *self, const json_t *reply, scn_str body, int64_t now) {
    int64_t re = scn_get_int(reply, "re", 0);
    scn_error refusal;
    bool refused = is_refusal(reply, &refusal);
    if (re == self->awaited) {
        self->awaited = 0;
        if (refused && self->on_reply != on_checksum) {
            on_refusal(self, &refusal, now);
        } else {
            self->on_reply(self, reply, body, now);
        }
    } else if (scn_preview_stream_awaits(self->previews, re)) {
        scn_preview_stream_answered(self->previews, re);
    } else if (!refused) {
        scn_in_flight_accepted(self->in_flight, re, reply);
        if (!self->retry_at) {
            resume(self);
        }
        acknowledge(self, now);
    } else if (!scn_in_flight_refused(self->in_flight, re, &refusal, now)) {
        pause_for(self, &refusal, now);
    }
}

static void on_revision(scn_subscription *self, const json_t *event, scn_str body, int64_t now) {
    scn_cursor next;
    scn_error error;
    if (!scn_cursor_get(event, &next, &error)) {
        scn_subscription_fail(self, &error, now);
        return;
    }
    bool is_new = next.revision > stored(self)->revision;
    if (next.revision != self->seen.revision + 1 || (is_new && !is_in_step(self))) {
        scn_subscription_reopen(self);
        return;
    }
    if (is_new && !scn_intake_revision(self->parts, &next, event, body, now, &error)) {
        repair(self);
        return;
    }
    if (self->features & SCN_FEATURE_CHECKSUM) {
        scn_audit_hear_revision(&self->audit);
    }
    scn_mirror_overhear(self->parts->mirror, event);
    self->seen = next;
    acknowledge(self, now);
}

bool scn_subscription_wants(const scn_subscription *self, const json_t *header) {
    if (scn_has(header, "re")) {
        int64_t re = scn_get_int(header, "re", 0);
        return (re != 0 && re == self->awaited) || scn_in_flight_awaits(self->in_flight, re) ||
               scn_preview_stream_awaits(self->previews, re);
    }
    return self->phase == FOLLOWING &&
           scn_str_is(scn_get_str(header, "scene"), self->parts->identity->uid);
}

void scn_subscription_receive(scn_subscription *self, const json_t *header, scn_str body,
                              int64_t now) {
    scn_str type = scn_get_str(header, "type");
    if (scn_has(header, "re")) {
        on_reply(self, header, body, now);
    } else if (scn_str_is(type, "revision")) {
        on_revision(self, header, body, now);
    } else if (scn_str_is(type, "preview")) {
        scn_preview_stream_hear(self->previews, header, body);
    } else {
        if (scn_str_is(type, "scene")) {
            take_name(self->parts->identity, header);
        }
        scn_replica_emit(self->parts->context,
                         (scn_replica_event){SCN_REPLICA_SERVER_EVENT, .header = header});
    }
}

static json_t *publish_request(scn_subscription *self, scn_str *body) {
    const scn_replica_parts *parts = self->parts;
    json_t *request = scn_identity_request(parts->identity, "publish");
    scn_set_text(request, "name", parts->identity->name);
    scn_set_text(request, "schema_text", scn_confirmed_schema_text(parts->confirmed));
    scn_error error;
    if (self->phase == ABSENT) {
        scn_recovery_republish(parts, request, &self->outgoing);
    } else if (scn_confirmed_write(parts->confirmed, scn_journal_position(parts->journal),
                                   &self->outgoing, &error)) {
        scn_set_text(request, "batch", parts->identity->origin);
    } else {
        scn_db_damaged(parts->context->db, "%s", error.message);
    }
    *body = scn_buf_str(&self->outgoing);
    self->phase = PUBLISHING;
    self->on_reply = on_published;
    return request;
}

static json_t *open_request(scn_subscription *self) {
    json_t *request = scn_identity_request(self->parts->identity, "open");
    self->seen = *stored(self);
    if (self->seen.revision > 0 && !self->needs_snapshot) {
        json_object_set_new(request, "cursor", scn_cursor_json(&self->seen));
    }
    if (self->parts->context->options.presence) {
        scn_set_bool(request, "presence", true);
    }
    if (self->parts->context->options.previews) {
        scn_set_bool(request, "previews", true);
    }
    scn_mirror_drop_listing(self->parts->mirror);
    self->phase = OPENING;
    self->on_reply = on_opened;
    return request;
}

// The requests that are not batches go one at a time.
static json_t *next_single_request(scn_subscription *self, int64_t now, scn_str *body) {
    const scn_replica_parts *parts = self->parts;
    if (self->phase == ABSENT || (stored(self)->revision == 0 && parts->identity->origin[0])) {
        return publish_request(self, body);
    }
    if (self->phase == CLOSED) {
        return parts->identity->name[0] ? open_request(self) : NULL;
    }
    json_t *request = scn_journal_forked_from(parts->journal)
                          ? scn_recovery_next(&self->recovery, parts, self->may_edit, now)
                          : NULL;
    if (request) {
        self->on_reply = on_missing;
    } else if (scn_mirror_is_stale(parts->mirror)) {
        request = scn_identity_request(parts->identity, "conflicts");
        scn_mirror_request_page(parts->mirror, request);
        self->on_reply = on_conflicts;
    } else if (audit_deadline(self) && audit_deadline(self) <= now) {
        request = scn_identity_request(parts->identity, "checksum");
        self->on_reply = on_checksum;
    }
    return request;
}

bool scn_subscription_may_send(scn_subscription *self, int64_t now) {
    scn_buf_free(&self->outgoing);
    self->outgoing = (scn_buf){0};
    // A deadline further off than the pause means that the clock was set back.
    bool pausing = now < self->retry_at && self->retry_at - now <= self->pause;
    if (self->phase == OFFLINE || pausing) {
        return false;
    }
    self->retry_at = 0;
    return true;
}

// The outbox keeps whole values, since it cannot know which server will take them.
static void fit_to_server(scn_subscription *self, const json_t *request, scn_str *body) {
    scn_buf_consume(&self->outgoing, self->outgoing.len);
    if (scn_str_is(scn_get_str(request, "type"), "submit") &&
        scn_diff_text_for_server(*body, self->features & SCN_FEATURE_DIFFS_2, &self->outgoing)) {
        *body = scn_buf_str(&self->outgoing);
    }
}

json_t *scn_subscription_next(scn_subscription *self, int64_t id, bool hold_outbox, int64_t now,
                              scn_str *body) {
    assert(self->phase != OFFLINE);
    const scn_replica_parts *parts = self->parts;
    if (self->phase == FOLLOWING && self->seen.revision >= stored(self)->revision &&
        !is_in_step(self)) {
        scn_subscription_reopen(self); // another process has met a fork
    }
    if (scn_preview_stream_next(self->previews, id, &self->outgoing)) {
        *body = scn_buf_str(&self->outgoing);
        return scn_identity_request(parts->identity, "preview");
    }
    json_t *request = self->awaited ? NULL : next_single_request(self, now, body);
    if (request) {
        self->awaited = id;
    } else if (self->phase == FOLLOWING && !scn_journal_forked_from(parts->journal) &&
               !hold_outbox && !parts->context->options.pull_only) {
        request = scn_in_flight_next(self->in_flight, id, body);
        if (request) {
            scn_set_text(request, "scene", parts->identity->uid);
            fit_to_server(self, request, body);
        }
    }
    return request;
}
