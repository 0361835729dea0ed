#include "client/replica/in_flight.h"

#include <assert.h>

#define MAX_BATCHES 128

typedef struct sent_batch {
    int64_t request;
    int64_t work;
    json_t *reply;    // an `ok` that waits for its revision to be stored
    bool follows_gap; // an earlier one failed, so its own refusal says nothing about it
} sent_batch;

struct scn_in_flight {
    scn_outbox *outbox;
    scn_journal *journal;
    SCN_VECTOR(sent_batch) sent;
};

scn_in_flight *scn_in_flight_new(scn_outbox *outbox, scn_journal *journal) {
    scn_in_flight *in_flight = scn_alloc(sizeof *in_flight);
    in_flight->outbox = outbox;
    in_flight->journal = journal;
    return in_flight;
}

void scn_in_flight_clear(scn_in_flight *in_flight) {
    while (in_flight->sent.count > 0) {
        json_decref(in_flight->sent.items[--in_flight->sent.count].reply);
    }
}

void scn_in_flight_free(scn_in_flight *in_flight) {
    scn_in_flight_clear(in_flight);
    free(in_flight->sent.items);
    free(in_flight);
}

static void forget(scn_in_flight *in_flight, size_t index) {
    sent_batch *gap = &in_flight->sent.items[index];
    json_decref(gap->reply);
    memmove(gap, gap + 1, (--in_flight->sent.count - index) * sizeof *gap);
}

static size_t find_request(const scn_in_flight *in_flight, int64_t id) {
    for (size_t i = 0; i < in_flight->sent.count; i++) {
        if (in_flight->sent.items[i].request == id && !in_flight->sent.items[i].reply) {
            return i;
        }
    }
    return SIZE_MAX;
}

bool scn_in_flight_awaits(const scn_in_flight *in_flight, int64_t id) {
    return find_request(in_flight, id) != SIZE_MAX;
}

static const sent_batch *find_work(const scn_in_flight *in_flight, int64_t work) {
    for (size_t i = 0; i < in_flight->sent.count; i++) {
        if (in_flight->sent.items[i].work == work) {
            return &in_flight->sent.items[i];
        }
    }
    return NULL;
}

static bool has_room(const scn_in_flight *in_flight) {
    for (size_t i = 0; i < in_flight->sent.count; i++) {
        if (in_flight->sent.items[i].follows_gap) {
            return false;
        }
    }
    return in_flight->sent.count < MAX_BATCHES;
}

// Freezes all that is about to be sent, so that one write to the disk serves for them all.
static void freeze_from(scn_in_flight *in_flight, size_t first) {
    size_t end = first + MAX_BATCHES - in_flight->sent.count;
    for (size_t i = first; i < end && i < scn_outbox_count(in_flight->outbox); i++) {
        scn_outbox_freeze(in_flight->outbox, i);
    }
}

json_t *scn_in_flight_next(scn_in_flight *in_flight, int64_t id, scn_str *body) {
    size_t count = has_room(in_flight) ? scn_outbox_count(in_flight->outbox) : 0;
    const char *after = NULL;
    for (size_t i = 0; i < count; i++) {
        const scn_outbox_item *item = scn_outbox_at(in_flight->outbox, i);
        const sent_batch *sent = find_work(in_flight, item->id);
        if (sent) {
            after = sent->reply ? after : item->batch;
            continue;
        }
        freeze_from(in_flight, i);
        SCN_PUSH(in_flight->sent, (sent_batch){.request = id, .work = item->id});
        json_t *request = json_deep_copy(item->request);
        scn_set_text(request, "batch", item->batch);
        scn_set_text(request, "after", after);
        *body = scn_buf_str(&item->body);
        return request;
    }
    return NULL;
}

void scn_in_flight_accepted(scn_in_flight *in_flight, int64_t id, const json_t *reply) {
    size_t at = find_request(in_flight, id);
    assert(at != SIZE_MAX);
    in_flight->sent.items[at].reply = json_deep_copy(reply);
    in_flight->sent.items[at].follows_gap = false;
}

// These say nothing against the work itself.
static bool may_pass_later(scn_status status) {
    return status == SCN_STORAGE || status == SCN_UNREACHABLE || status == SCN_IO ||
           status == SCN_DENIED || status == SCN_VERSION;
}

bool scn_in_flight_refused(scn_in_flight *in_flight, int64_t id, const scn_error *refusal,
                           int64_t now) {
    size_t at = find_request(in_flight, id);
    assert(at != SIZE_MAX);
    size_t index = scn_outbox_find(in_flight->outbox, in_flight->sent.items[at].work);
    bool judged = !in_flight->sent.items[at].follows_gap && index != SIZE_MAX;
    forget(in_flight, at);
    for (size_t i = at; i < in_flight->sent.count; i++) {
        in_flight->sent.items[i].follows_gap = !in_flight->sent.items[i].reply;
    }
    if (judged && may_pass_later(refusal->status)) {
        return false;
    }
    if (judged) {
        scn_outbox_refuse(in_flight->outbox, index, refusal, now);
    }
    return true;
}

// No event came for this batch, so the request is all there is to offer after a fork.
static void keep_request(scn_journal *journal, const scn_outbox_item *item, const json_t *reply,
                         int64_t now) {
    scn_journal_entry entry = {SCN_ENTRY_REQUEST, .batch = item->batch, .header = item->request,
                               .body = scn_buf_str(&item->body)};
    bool made_revision = scn_get_int(reply, "changes", 0) > 0 ||
                         json_array_size(json_object_get(reply, "conflicts")) > 0;
    if (made_revision && scn_cursor_get(reply, &entry.cursor, NULL)) {
        scn_journal_add(journal, &entry, now);
    }
}

void scn_in_flight_acknowledge(scn_in_flight *in_flight, int64_t revision, int64_t now) {
    scn_outbox *outbox = in_flight->outbox;
    for (size_t i = 0; i < in_flight->sent.count;) {
        const sent_batch *sent = &in_flight->sent.items[i];
        size_t index = sent->reply ? scn_outbox_find(outbox, sent->work) : SIZE_MAX;
        if (index != SIZE_MAX && scn_get_int(sent->reply, "revision", 0) <= revision) {
            keep_request(in_flight->journal, scn_outbox_at(outbox, index), sent->reply, now);
            scn_outbox_accept(outbox, index, sent->reply);
        } else if (!sent->reply || index != SIZE_MAX) {
            i++;
            continue;
        }
        forget(in_flight, i);
    }
}
