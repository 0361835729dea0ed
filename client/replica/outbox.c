// Work that the server has not confirmed. It gets its identity whenever it is written, and not when
// it is first sent, so that two copies of one store send it as one batch.
#include "client/replica/state.h"
#include "common/merge/compose.h"

#include <assert.h>

static void free_item(scn_outbox_item *item) {
    free(item->batch);
    json_decref(item->request);
    scn_buf_free(&item->body);
    free(item);
}

static void list_by_batch(scn_replica *replica, scn_outbox_item *item) {
    scn_table_put(&replica->outbox_by_batch, scn_str_of(item->batch), item);
}

void scn_outbox_load(scn_replica *replica) {
    scn_local_query *rows = scn_local_select(
        replica->store, "SELECT id, batch, frozen, request, body FROM outbox ORDER BY place, id",
        "");
    while (scn_local_next(rows)) {
        scn_outbox_item *item = scn_alloc(sizeof *item);
        item->id = scn_local_int(rows, 0);
        item->batch = scn_str_dup(scn_local_bytes(rows, 1));
        item->frozen = scn_local_int(rows, 2);
        item->request = scn_stored_json(replica, scn_local_bytes(rows, 3));
        scn_buf_add(&item->body, scn_local_bytes(rows, 4));
        SCN_PUSH(replica->outbox, item);
        list_by_batch(replica, item);
    }
}

void scn_outbox_forget(scn_replica *replica) {
    scn_view_unwind(replica, 0);
    for (size_t i = 0; i < replica->outbox.count; i++) {
        free_item(replica->outbox.items[i]);
    }
    free(replica->outbox.items);
    memset(&replica->outbox, 0, sizeof replica->outbox);
    scn_table_free(&replica->outbox_by_batch);
    replica->outbox_by_batch = (scn_table){0};
}

size_t scn_outbox_index(const scn_replica *replica, int64_t work) {
    for (size_t i = 0; i < replica->outbox.count; i++) {
        if (replica->outbox.items[i]->id == work) {
            return i;
        }
    }
    return SIZE_MAX;
}

bool scn_outbox_diff(const scn_outbox_item *item, scn_diff *diff) {
    scn_error ignored;
    return scn_str_is(scn_get_str(item->request, "type"), "submit") &&
           scn_diff_read(diff, scn_buf_str(&item->body), "unsent work", &ignored);
}

void scn_outbox_remove(scn_replica *replica, size_t index) {
    scn_outbox_item *item = replica->outbox.items[index];
    if (index < replica->applied && item->outcome.steps.count == 0) {
        scn_outcome_free(&item->outcome);
        replica->applied--;
    } else {
        scn_view_unwind(replica, index);
    }
    scn_local_run(replica->store, "DELETE FROM outbox WHERE id = ?", "i", item->id);
    scn_table_remove(&replica->outbox_by_batch, scn_str_of(item->batch));
    free_item(item);
    for (size_t i = index + 1; i < replica->outbox.count; i++) {
        replica->outbox.items[i - 1] = replica->outbox.items[i];
    }
    replica->outbox.count--;
}

static scn_replica_event notice_of(scn_replica_event_kind kind, const scn_outbox_item *item) {
    return (scn_replica_event){kind, .work = item->id,
                               .recovered = scn_has(item->request, "recovered")};
}

void scn_outbox_accept(scn_replica *replica, size_t index, const json_t *header) {
    scn_replica_event notice = notice_of(SCN_REPLICA_ACCEPTED, replica->outbox.items[index]);
    notice.header = header;
    scn_outbox_remove(replica, index);
    scn_replica_notify(replica, notice);
}

void scn_outbox_refuse(scn_replica *replica, size_t index, const scn_error *reason, int64_t now) {
    const scn_outbox_item *item = replica->outbox.items[index];
    scn_replica_event notice = notice_of(SCN_REPLICA_REFUSED, item);
    notice.error = reason;
    notice.rejection =
        scn_rejection_add(replica, false, reason->message, scn_buf_str(&item->body), now);
    scn_outbox_remove(replica, index);
    scn_replica_notify(replica, notice);
}

// Tries `diff` in the place of item `index`, and leaves it in the view if it fits.
static bool try_at(scn_replica *replica, size_t index, const scn_diff *diff, scn_error *error) {
    if (!scn_confirmed_load(replica)) {
        return scn_fail(error, SCN_NOT_FOUND,
                        "the scene \"%s\" has not come from the server yet; sync it first",
                        replica->row.name);
    }
    scn_view_extend(replica, index);
    if (scn_view_push(replica, diff, error)) {
        return true;
    }
    scn_view_unwind(replica, index);
    return false;
}

static void store_item(scn_replica *replica, scn_outbox_item *item) {
    scn_buf request = {0};
    scn_buf_add_json(&request, item->request);
    scn_local_run(replica->store,
                  "INSERT OR REPLACE INTO outbox VALUES (nullif(?, 0), 0, ?, 0, ?, ?)", "itbb",
                  item->id, item->batch, scn_buf_str(&request), scn_buf_str(&item->body));
    item->id = item->id ? item->id : scn_local_last_id(replica->store);
    scn_buf_free(&request);
}

static bool write_item(scn_replica *replica, size_t index, const scn_diff *diff,
                       const scn_work_options *options, scn_error *error) {
    scn_view_unwind(replica, index);
    if (!options->unchecked && !try_at(replica, index, diff, error)) {
        return false;
    }
    scn_outbox_item *item = replica->outbox.items[index];
    char batch[SCN_BATCH_SIZE];
    scn_replica_new_batch(replica, batch);
    scn_table_remove(&replica->outbox_by_batch, scn_str_of(item->batch));
    free(item->batch);
    item->batch = scn_strdup(batch);
    list_by_batch(replica, item);

    // The message may be the old request's own, as scn_replica_work lends it.
    json_t *request = json_object();
    scn_set_text(request, "type", "submit");
    scn_set_text(request, "message", options->message);
    scn_set_text(request, "gesture", options->gesture);
    json_decref(item->request);
    item->request = request;
    scn_buf_free(&item->body);
    item->body = (scn_buf){0};
    scn_diff_write(diff, &item->body);
    store_item(replica, item);
    return true;
}

static bool rewrite(scn_replica *replica, size_t index, const scn_diff *diff,
                    const scn_work_options *options, scn_error *error) {
    if (diff && diff->changes.count > 0) {
        return write_item(replica, index, diff, options, error);
    }
    scn_outbox_remove(replica, index);
    return true;
}

static bool compose_with_last(const scn_replica *replica, const scn_diff *diff,
                              const scn_work_options *options, scn_diff *both) {
    if (!options->compose || replica->outbox.count == 0) {
        return false;
    }
    const scn_outbox_item *last = replica->outbox.items[replica->outbox.count - 1];
    scn_diff earlier = {0};
    if (last->frozen || !scn_str_is(scn_get_str(last->request, "gesture"), options->gesture) ||
        !scn_str_is(scn_get_str(last->request, "message"), options->message) ||
        !scn_outbox_diff(last, &earlier)) {
        return false;
    }
    bool composed = scn_compose(both, &earlier, diff);
    scn_diff_free(&earlier);
    return composed;
}

static bool add(scn_replica *replica, const scn_diff *diff, const scn_work_options *options,
                int64_t *work, scn_error *error) {
    scn_diff both = {0};
    if (compose_with_last(replica, diff, options, &both)) {
        *work = replica->outbox.items[replica->outbox.count - 1]->id;
        bool written = rewrite(replica, replica->outbox.count - 1, &both, options, error);
        scn_diff_free(&both);
        return written;
    }
    scn_outbox_item *item = scn_alloc(sizeof *item);
    SCN_PUSH(replica->outbox, item);
    if (!write_item(replica, replica->outbox.count - 1, diff, options, error)) {
        replica->outbox.count--;
        free_item(item);
        return false;
    }
    *work = item->id;
    return true;
}

static const scn_work_options default_options;

bool scn_replica_add(scn_replica *replica, const scn_diff *diff, const scn_work_options *options,
                     int64_t *work, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    int64_t id = 0;
    bool added = add(replica, diff, options ? options : &default_options, &id, error);
    if (work) {
        *work = id;
    }
    return scn_replica_finish(replica, added, error);
}

bool scn_replica_is_unsent(const scn_replica *replica, int64_t work) {
    size_t index = scn_outbox_index(replica, work);
    return index != SIZE_MAX && !replica->outbox.items[index]->frozen;
}

bool scn_replica_replace(scn_replica *replica, int64_t work, const scn_diff *diff,
                         const scn_work_options *options, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    bool replaced = scn_replica_is_unsent(replica, work)
                        ? rewrite(replica, scn_outbox_index(replica, work), diff,
                                  options ? options : &default_options, error)
                        : scn_fail(error, SCN_CONFLICT, "that work has already been sent");
    return scn_replica_finish(replica, replaced, error);
}

scn_work scn_replica_work(const scn_replica *replica, size_t index) {
    assert(index < replica->outbox.count);
    const scn_outbox_item *item = replica->outbox.items[index];
    return (scn_work){
        .id = item->id,
        .batch = item->batch,
        .frozen = item->frozen,
        .recovered = scn_has(item->request, "recovered"),
        .message = scn_get_text(item->request, "message"),
        .diff = scn_buf_str(&item->body),
    };
}
