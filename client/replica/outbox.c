#include "client/replica/outbox.h"

#include "client/replica/rejections.h"
#include "common/merge/compose.h"
#include "protocol/json.h"

#include <assert.h>
#include <sodium.h>

struct scn_outbox {
    const scn_replica_context *context;
    scn_layers *layers;
    SCN_VECTOR(scn_outbox_item *) queue;
    scn_table by_batch;
    // Work is sent in the order of the column `place`, then of `id`. It is 0 but for what was put
    // first, and this is the lowest.
    int64_t first_place;
    char run[17];
    uint64_t batches;
};

scn_outbox *scn_outbox_new(const scn_replica_context *context, scn_layers *layers) {
    scn_outbox *outbox = scn_alloc(sizeof *outbox);
    outbox->context = context;
    outbox->layers = layers;
    unsigned char bytes[sizeof outbox->run / 2];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(outbox->run, sizeof outbox->run, bytes, sizeof bytes);
    return outbox;
}

void scn_outbox_new_batch(scn_outbox *outbox, char batch[SCN_BATCH_SIZE]) {
    snprintf(batch, SCN_BATCH_SIZE, "%s:%llu", outbox->run, (unsigned long long)++outbox->batches);
}

static void free_item(scn_outbox_item *item) {
    free(item->batch);
    json_decref(item->request);
    scn_buf_free(&item->body);
    free(item);
}

static void forget(scn_outbox *outbox) {
    scn_layers_unwind(outbox->layers, 0);
    while (outbox->queue.count > 0) {
        free_item(outbox->queue.items[--outbox->queue.count]);
    }
    scn_table_free(&outbox->by_batch);
    outbox->by_batch = (scn_table){0};
    outbox->first_place = 0;
}

void scn_outbox_free(scn_outbox *outbox) {
    forget(outbox);
    free(outbox->queue.items);
    free(outbox);
}

void scn_outbox_load(scn_outbox *outbox) {
    const scn_replica_context *context = outbox->context;
    forget(outbox);
    scn_rows *rows = scn_db_query(context->db,
                                  "SELECT id, batch, frozen, request, body, place FROM outbox"
                                  " WHERE replica = ? ORDER BY place, id",
                                  SCN_VALUES(SCN_KEY(context)));
    while (scn_db_next(context->db, rows)) {
        scn_outbox_item *item = scn_alloc(sizeof *item);
        item->id = scn_column_int(rows, 0);
        item->batch = scn_str_dup(scn_column_str(rows, 1));
        item->frozen = scn_column_int(rows, 2);
        item->request = scn_stored_json(context, scn_column_str(rows, 3));
        scn_buf_add(&item->body, scn_column_str(rows, 4));
        if (outbox->queue.count == 0) {
            outbox->first_place = scn_column_int(rows, 5);
        }
        SCN_PUSH(outbox->queue, item);
        scn_table_put(&outbox->by_batch, scn_str_of(item->batch), item);
    }
}

size_t scn_outbox_count(const scn_outbox *outbox) {
    return outbox->queue.count;
}

const scn_outbox_item *scn_outbox_at(const scn_outbox *outbox, size_t index) {
    assert(index < outbox->queue.count);
    return outbox->queue.items[index];
}

size_t scn_outbox_find(const scn_outbox *outbox, int64_t work) {
    for (size_t i = 0; i < outbox->queue.count; i++) {
        if (outbox->queue.items[i]->id == work) {
            return i;
        }
    }
    return SIZE_MAX;
}

size_t scn_outbox_find_batch(const scn_outbox *outbox, scn_str batch) {
    const scn_outbox_item *item = scn_table_get(&outbox->by_batch, batch);
    return item ? scn_outbox_find(outbox, item->id) : SIZE_MAX;
}

// False for a request whose body is not a diff.
static bool read_diff(const scn_outbox_item *item, scn_diff *diff) {
    scn_error ignored;
    return scn_str_is(scn_get_str(item->request, "type"), "submit") &&
           scn_diff_read(diff, scn_buf_str(&item->body), "unsent work", &ignored);
}

void scn_outbox_lay(scn_outbox *outbox, size_t count) {
    for (size_t i = scn_layers_count(outbox->layers); i < count; i++) {
        scn_diff diff = {0};
        scn_error ignored;
        bool is_diff = read_diff(scn_outbox_at(outbox, i), &diff);
        scn_layers_push(outbox->layers, is_diff ? &diff : NULL, &ignored);
        if (is_diff) {
            scn_diff_free(&diff);
        }
    }
}

static void remove_at(scn_outbox *outbox, size_t index) {
    scn_outbox_item **gap = &outbox->queue.items[index];
    scn_layers_remove(outbox->layers, index);
    scn_db_run(outbox->context->db, "DELETE FROM outbox WHERE replica = ? AND id = ?",
               SCN_VALUES(SCN_KEY(outbox->context), SCN_INT((*gap)->id)));
    scn_table_remove(&outbox->by_batch, scn_str_of((*gap)->batch));
    free_item(*gap);
    memmove(gap, gap + 1, (--outbox->queue.count - index) * sizeof *gap);
}

static scn_replica_event event_about(scn_replica_event_kind kind, const scn_outbox_item *item) {
    return (scn_replica_event){kind, .work = item->id,
                               .recovered = scn_has(item->request, "recovered")};
}

void scn_outbox_accept(scn_outbox *outbox, size_t index, const json_t *header) {
    scn_replica_event event = event_about(SCN_REPLICA_ACCEPTED, scn_outbox_at(outbox, index));
    event.header = header;
    scn_buf body = outbox->queue.items[index]->body;
    outbox->queue.items[index]->body = (scn_buf){0};
    event.body = scn_buf_str(&body);
    remove_at(outbox, index);
    scn_replica_emit(outbox->context, event);
    scn_buf_free(&body);
}

static void refuse_one(scn_outbox *outbox, size_t index, const scn_error *reason, int64_t now) {
    const scn_outbox_item *item = scn_outbox_at(outbox, index);
    scn_replica_event event = event_about(SCN_REPLICA_REFUSED, item);
    event.error = reason;
    event.rejection =
        scn_rejections_add(outbox->context, false, reason->message, scn_buf_str(&item->body), now);
    remove_at(outbox, index);
    scn_replica_emit(outbox->context, event);
}

void scn_outbox_freeze(scn_outbox *outbox, size_t index) {
    scn_outbox_item *item = outbox->queue.items[index];
    if (!item->frozen) {
        item->frozen = true;
        scn_db_run(outbox->context->db, "UPDATE outbox SET frozen = 1 WHERE replica = ? AND id = ?",
                   SCN_VALUES(SCN_KEY(outbox->context), SCN_INT(item->id)));
    }
}

static int64_t new_id(const scn_outbox *outbox) {
    return scn_db_number(
        outbox->context->db,
        "UPDATE replicas SET last_work = last_work + 1 WHERE replica = ? RETURNING last_work",
        SCN_VALUES(SCN_KEY(outbox->context)));
}

void scn_outbox_put_first(scn_outbox *outbox, const char *batch, const json_t *request,
                          scn_str body) {
    scn_buf text = {0};
    scn_buf_add_json(&text, request);
    int64_t id = new_id(outbox);
    outbox->first_place--;
    scn_db_run(outbox->context->db,
               "INSERT INTO outbox (replica, id, place, batch, frozen, request, body)"
               " VALUES (?, ?, ?, ?, 1, ?, ?)"
               " ON CONFLICT (replica, batch) DO UPDATE SET place = excluded.place, frozen = 1",
               SCN_VALUES(SCN_KEY(outbox->context), SCN_INT(id), SCN_INT(outbox->first_place),
                          SCN_STRING(batch), SCN_BLOB(scn_buf_str(&text)), SCN_BLOB(body)));
    scn_buf_free(&text);
}

static void store_item(const scn_outbox *outbox, scn_outbox_item *item) {
    scn_buf request = {0};
    scn_buf_add_json(&request, item->request);
    item->id = item->id ? item->id : new_id(outbox);
    scn_db_run(outbox->context->db,
               "INSERT OR REPLACE INTO outbox (replica, id, place, batch, frozen, request, body)"
               " VALUES (?, ?, 0, ?, 0, ?, ?)",
               SCN_VALUES(SCN_KEY(outbox->context), SCN_INT(item->id), SCN_STRING(item->batch),
                          SCN_BLOB(scn_buf_str(&request)), SCN_BLOB(scn_buf_str(&item->body))));
    scn_buf_free(&request);
}

// Tries `diff` in the place of item `index`, and leaves it in the view if it fits.
static bool try_at(scn_outbox *outbox, size_t index, const scn_diff *diff, scn_error *error) {
    scn_outbox_lay(outbox, index);
    if (scn_layers_push(outbox->layers, diff, error)) {
        return true;
    }
    scn_layers_unwind(outbox->layers, index);
    return false;
}

static bool write_item(scn_outbox *outbox, size_t index, const scn_diff *diff,
                       const scn_work_options *options, scn_error *error) {
    scn_outbox_item *item = outbox->queue.items[index];
    assert(!item->frozen);
    scn_layers_unwind(outbox->layers, index);
    if (!options->unchecked && !try_at(outbox, index, diff, error)) {
        return false;
    }
    char batch[SCN_BATCH_SIZE];
    scn_outbox_new_batch(outbox, batch);
    scn_table_remove(&outbox->by_batch, scn_str_of(item->batch));
    scn_replace_text(&item->batch, scn_str_of(batch));
    scn_table_put(&outbox->by_batch, scn_str_of(item->batch), item);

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
    store_item(outbox, item);
    return true;
}

bool scn_outbox_replace(scn_outbox *outbox, size_t index, const scn_diff *diff,
                        const scn_work_options *options, scn_error *error) {
    if (diff && diff->changes.count > 0) {
        return write_item(outbox, index, diff, options, error);
    }
    remove_at(outbox, index);
    return true;
}

static bool compose_with_last(const scn_outbox *outbox, const scn_diff *diff,
                              const scn_work_options *options, scn_diff *both) {
    if (!options->compose || outbox->queue.count == 0) {
        return false;
    }
    const scn_outbox_item *last = outbox->queue.items[outbox->queue.count - 1];
    scn_diff earlier = {0};
    if (last->frozen || !scn_str_is(scn_get_str(last->request, "gesture"), options->gesture) ||
        !scn_str_is(scn_get_str(last->request, "message"), options->message) ||
        !read_diff(last, &earlier)) {
        return false;
    }
    bool composed = scn_compose(both, &earlier, diff);
    scn_diff_free(&earlier);
    return composed;
}

bool scn_outbox_add(scn_outbox *outbox, const scn_diff *diff, const scn_work_options *options,
                    int64_t *work, scn_error *error) {
    scn_diff both = {0};
    if (compose_with_last(outbox, diff, options, &both)) {
        size_t last = outbox->queue.count - 1;
        *work = outbox->queue.items[last]->id;
        bool written = scn_outbox_replace(outbox, last, &both, options, error);
        scn_diff_free(&both);
        return written;
    }
    scn_outbox_item *item = scn_alloc(sizeof *item);
    SCN_PUSH(outbox->queue, item);
    if (!write_item(outbox, outbox->queue.count - 1, diff, options, error)) {
        outbox->queue.count--;
        free_item(item);
        return false;
    }
    *work = item->id;
    return true;
}

void scn_outbox_refuse(scn_outbox *outbox, size_t index, const scn_error *reason, int64_t now) {
    bool with_rest = outbox->context->options.in_order &&
                     !scn_has(scn_outbox_at(outbox, index)->request, "recovered");
    do {
        refuse_one(outbox, index, reason, now);
    } while (with_rest && index < outbox->queue.count);
}
