// The replica's interface: it owns the parts, and puts a transaction round each call to them.
#include "client/replica/replica.h"

#include "client/replica/rejections.h"
#include "client/replica/subscription.h"

#include <assert.h>
#include <sodium.h>

struct scn_replica {
    scn_replica_context context;
    scn_identity identity;
    scn_layers *layers;
    scn_replica_parts parts;
    scn_subscription *subscription;
    bool owns_store;
    bool outbox_held;

    int depth;          // of its own transactions
    bool enlisted;      // in the store's outermost one
    int64_t generation; // the store's when memory was read; -1 when it must be read again
};

static void reload(scn_replica *replica) {
    const scn_replica_parts *parts = &replica->parts;
    scn_identity_load(parts->identity);
    scn_journal_load(parts->journal);
    scn_confirmed_load(parts->confirmed);
    scn_mirror_load(parts->mirror);
    scn_outbox_load(parts->outbox);
    replica->generation = scn_local_generation(scn_replica_store(replica));
}

static scn_replica *assemble(const scn_replica_options *options) {
    scn_replica *replica = scn_alloc(sizeof *replica);
    scn_replica_parts *parts = &replica->parts;
    replica->context = (scn_replica_context){*options, scn_local_db(options->store)};
    replica->identity.context = &replica->context;
    replica->layers = scn_layers_new(options->track_touched);
    parts->context = &replica->context;
    parts->identity = &replica->identity;
    parts->journal = scn_journal_new(parts->context);
    parts->confirmed = scn_confirmed_new(parts->identity, parts->journal, replica->layers);
    parts->outbox = scn_outbox_new(parts->context, replica->layers);
    parts->mirror = scn_mirror_new(parts->context);
    parts->drag = scn_drag_new(parts->outbox);
    replica->subscription = scn_subscription_new(parts);
    replica->generation = -1;
    return replica;
}

scn_replica *scn_replica_open(const scn_replica_options *options, scn_error *error) {
    assert(options->store ? options->key > 0 : options->path != NULL);
    if (sodium_init() < 0) {
        scn_fail(error, SCN_IO, "the system gives no random numbers; check /dev/urandom");
        return NULL;
    }
    scn_replica_options placed = *options;
    if (!placed.store) {
        placed.store = scn_local_open(options->path, options->vfs, error);
        placed.key = SCN_LOCAL_FIRST_KEY;
    }
    if (!placed.store) {
        return NULL;
    }
    scn_replica *replica = assemble(&placed);
    replica->owns_store = !options->store;
    if (scn_local_begin(placed.store, error)) {
        scn_db_run(replica->context.db,
                   "INSERT INTO replicas (replica) SELECT ?1"
                   " WHERE NOT EXISTS (SELECT 1 FROM replicas WHERE replica = ?1)",
                   SCN_VALUES(SCN_INT(placed.key)));
        bool read = scn_replica_begin(replica, NULL) && scn_replica_commit(replica, NULL);
        if (scn_local_commit(placed.store, error) && read) {
            return replica;
        }
    }
    scn_replica_close(replica);
    return NULL;
}

void scn_replica_close(scn_replica *replica) {
    if (!replica) {
        return;
    }
    assert(replica->depth == 0);
    const scn_replica_parts *parts = &replica->parts;
    if (replica->enlisted) {
        scn_local_delist(scn_replica_store(replica), replica);
    }
    scn_subscription_free(replica->subscription);
    scn_drag_free(parts->drag);
    scn_mirror_free(parts->mirror);
    scn_outbox_free(parts->outbox);
    scn_confirmed_free(parts->confirmed);
    scn_journal_free(parts->journal);
    scn_layers_free(replica->layers);
    scn_identity_free(parts->identity);
    if (replica->owns_store) {
        scn_local_close(scn_replica_store(replica));
    }
    free(replica);
}

scn_local *scn_replica_store(const scn_replica *replica) {
    return replica->context.options.store;
}

int64_t scn_replica_key(const scn_replica *replica) {
    return replica->context.options.key;
}

bool scn_replicas_with_work(scn_local *store, scn_replica_keys *keys, scn_error *error) {
    scn_db *db = scn_local_db(store);
    scn_db_begin_read(db);
    scn_rows *rows = scn_db_query(db,
                                  "SELECT replica FROM outbox UNION SELECT replica FROM replicas"
                                  " WHERE forked_from > 0 OR (revision = 0 AND origin != '')",
                                  NULL);
    while (scn_db_next(db, rows)) {
        SCN_PUSH(*keys, scn_column_int(rows, 0));
    }
    return scn_db_end(db, error);
}

// After a failure, whatever the transaction did in memory is suspect, and so is what it heard from
// the server.
static void on_transaction_end(void *context, bool stored) {
    scn_replica *replica = context;
    scn_local *store = scn_replica_store(replica);
    assert(replica->depth == 0);
    replica->enlisted = false;
    scn_confirmed_end(replica->parts.confirmed, stored);
    if (stored) {
        return;
    }
    scn_layers_unwind(replica->layers, 0);
    scn_subscription_reopen(replica->subscription);
    // So that the status is true at once. If the store cannot be read now, the next turn does it.
    bool begun = scn_local_begin(store, NULL);
    if (begun) {
        reload(replica);
    }
    if (!begun || !scn_local_commit(store, NULL)) {
        replica->generation = -1;
    }
}

bool scn_replica_begin(scn_replica *replica, scn_error *error) {
    scn_local *store = scn_replica_store(replica);
    if (!scn_local_begin(store, error)) {
        return false;
    }
    replica->depth++;
    if (!replica->enlisted) {
        replica->enlisted = true;
        scn_local_enlist(store, on_transaction_end, replica);
    }
    if (replica->generation != scn_local_generation(store)) {
        reload(replica);
    }
    return !scn_db_failed(replica->context.db) || scn_replica_commit(replica, error);
}

bool scn_replica_commit(scn_replica *replica, scn_error *error) {
    assert(replica->depth > 0);
    if (--replica->depth == 0) {
        scn_journal_save(replica->parts.journal);
        scn_confirmed_save(replica->parts.confirmed);
    }
    return scn_local_commit(scn_replica_store(replica), error);
}

void scn_replica_roll_back(scn_replica *replica) {
    assert(replica->depth > 0);
    replica->depth--;
    scn_local_roll_back(scn_replica_store(replica));
}

// Ends a transaction that may have been given up without a write, which fails no enclosing one.
static bool finish(scn_replica *replica, bool succeeded, scn_error *error) {
    return scn_replica_commit(replica, error) && succeeded;
}

static bool begin_unattached(scn_replica *replica, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    if (scn_confirmed_cursor(replica->parts.confirmed)->revision > 0) {
        scn_fail(error, SCN_EXISTS, "%s already holds the scene \"%s\"; use another store",
                 scn_db_path(replica->context.db), replica->identity.name);
        return finish(replica, false, error);
    }
    scn_subscription_restart(replica->subscription);
    return true;
}

bool scn_replica_follow(scn_replica *replica, const char *name_or_uid, scn_error *error) {
    if (!begin_unattached(replica, error)) {
        return false;
    }
    scn_identity_set_name(&replica->identity, scn_str_of(name_or_uid), false);
    scn_identity_set_uid(&replica->identity, SCN_STR(""));
    scn_identity_set_origin(&replica->identity, SCN_STR(""));
    return scn_replica_commit(replica, error);
}

// A second try must keep its identity, since the server may have taken the first.
static bool is_being_published(scn_replica *replica, const char *name, scn_str bytes) {
    const scn_replica_parts *parts = &replica->parts;
    scn_buf stored = {0};
    bool same = replica->identity.origin[0] && strcmp(replica->identity.name, name) == 0 &&
                scn_confirmed_write(parts->confirmed, scn_journal_position(parts->journal), &stored,
                                    NULL) &&
                scn_str_equal(scn_buf_str(&stored), bytes);
    scn_buf_free(&stored);
    return same;
}

static void give_fresh_identity(scn_replica *replica, const char *name) {
    unsigned char random[16];
    char text[SCN_BATCH_SIZE] = "#";
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(text + 1, sizeof text - 1, random, sizeof random);
    scn_identity_set_uid(&replica->identity, scn_str_of(text));
    scn_outbox_new_batch(replica->parts.outbox, text);
    scn_identity_set_origin(&replica->identity, scn_str_of(text));
    scn_identity_set_name(&replica->identity, scn_str_of(name), false);
}

bool scn_replica_publish(scn_replica *replica, const char *name, const scn_scene *scene,
                         int64_t now, scn_error *error) {
    if (!begin_unattached(replica, error)) {
        return false;
    }
    scn_buf bytes = {0};
    scn_scene_write(scene, &bytes);
    if (!is_being_published(replica, name, scn_buf_str(&bytes))) {
        give_fresh_identity(replica, name);
    }
    scn_confirmed_publish(replica->parts.confirmed, scene, scn_buf_str(&bytes),
                          replica->identity.origin, now);
    scn_buf_free(&bytes);
    return scn_replica_commit(replica, error);
}

bool scn_replica_set_name(scn_replica *replica, const char *name, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    scn_identity_set_name(&replica->identity, scn_str_of(name), replica->identity.archived);
    return scn_replica_commit(replica, error);
}

scn_replica_status scn_replica_get_status(const scn_replica *replica) {
    const scn_replica_parts *parts = &replica->parts;
    const scn_cursor *cursor = scn_confirmed_cursor(parts->confirmed);
    scn_replica_status status = {
        .name = replica->identity.name,
        .uid = replica->identity.uid,
        .schema_text = scn_confirmed_schema_text(parts->confirmed),
        .archived = replica->identity.archived,
        .revision = cursor->revision,
        .hash = cursor->hash,
        .position = scn_journal_position(parts->journal),
        .pending = scn_outbox_count(parts->outbox),
        .recovering = scn_journal_forked_from(parts->journal) != 0,
    };
    scn_subscription_describe(replica->subscription, &status);
    return status;
}

static bool read_scene(scn_replica *replica, scn_error *error) {
    return scn_confirmed_read(replica->parts.confirmed) ||
           scn_fail(error, SCN_NOT_FOUND,
                    "the scene \"%s\" has not come from the server yet; sync it first",
                    replica->identity.name);
}

static scn_scene *show(scn_replica *replica, bool with_outbox, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return NULL;
    }
    bool read = read_scene(replica, error);
    if (read) {
        size_t count = with_outbox ? scn_outbox_count(replica->parts.outbox) : 0;
        scn_layers_unwind(replica->layers, count);
        scn_outbox_lay(replica->parts.outbox, count);
    }
    return finish(replica, read, error) ? scn_layers_scene(replica->layers) : NULL;
}

scn_scene *scn_replica_view(scn_replica *replica, scn_error *error) {
    return show(replica, true, error);
}

scn_scene *scn_replica_confirmed(scn_replica *replica, scn_error *error) {
    return show(replica, false, error);
}

scn_scene *scn_replica_live_view(scn_replica *replica, scn_error *error) {
    scn_scene *view = scn_replica_view(replica, error);
    const scn_diff *held = scn_drag_held(replica->parts.drag, NULL);
    scn_error ignored; // the server will judge it
    if (view && held->changes.count > 0) {
        scn_layers_push(replica->layers, held, &ignored);
    }
    if (view) {
        scn_preview_stream_lay(scn_subscription_previews(replica->subscription), replica->layers);
    }
    return view;
}

void scn_replica_unload(scn_replica *replica) {
    scn_confirmed_unload(replica->parts.confirmed);
}

scn_scene *scn_replica_past(scn_replica *replica, int64_t position, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return NULL;
    }
    scn_scene *scene = scn_confirmed_past(replica->parts.confirmed, position, error);
    if (!scn_replica_commit(replica, error)) {
        scn_scene_free(scene);
        return NULL;
    }
    return scene;
}

bool scn_replica_take_touched(scn_replica *replica, scn_arena *arena, scn_strs *ids) {
    return scn_layers_take_touched(replica->layers, arena, ids);
}

json_t *scn_replica_conflicts(scn_replica *replica, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return NULL;
    }
    json_t *conflicts = scn_mirror_list(replica->parts.mirror);
    if (!scn_replica_commit(replica, error)) {
        json_decref(conflicts);
        return NULL;
    }
    return conflicts;
}

static const scn_work_options default_options;

bool scn_replica_add(scn_replica *replica, const scn_diff *diff, const scn_work_options *options,
                     int64_t *work, scn_error *error) {
    assert(!scn_replica_drag_deadline(replica));
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    options = options ? options : &default_options;
    int64_t id = 0;
    bool added = (options->unchecked || read_scene(replica, error)) &&
                 scn_outbox_add(replica->parts.outbox, diff, options, &id, error);
    if (work) {
        *work = id;
    }
    return finish(replica, added, error);
}

bool scn_replica_is_unsent(const scn_replica *replica, int64_t work) {
    const scn_outbox *outbox = replica->parts.outbox;
    size_t index = scn_outbox_find(outbox, work);
    return index != SIZE_MAX && !scn_outbox_at(outbox, index)->frozen;
}

bool scn_replica_replace(scn_replica *replica, int64_t work, const scn_diff *diff,
                         const scn_work_options *options, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    scn_outbox *outbox = replica->parts.outbox;
    options = options ? options : &default_options;
    bool needs_scene = !options->unchecked && diff && diff->changes.count > 0;
    bool replaced = (scn_replica_is_unsent(replica, work) ||
                     scn_fail(error, SCN_CONFLICT, "that work has already been sent")) &&
                    (!needs_scene || read_scene(replica, error)) &&
                    scn_outbox_replace(outbox, scn_outbox_find(outbox, work), diff, options, error);
    return finish(replica, replaced, error);
}

bool scn_replica_move_work(scn_replica *replica, scn_replica *to, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    bool moved = true;
    for (size_t index = 0; moved && index < scn_outbox_count(replica->parts.outbox);) {
        scn_work work = scn_replica_work(replica, index);
        scn_work_options options = {work.message, .unchecked = true};
        scn_diff diff = {0};
        index += work.recovered;
        moved = work.recovered ||
                (scn_diff_read(&diff, work.diff, "unsent work", error) &&
                 scn_replica_add(to, &diff, &options, NULL, error) &&
                 scn_outbox_replace(replica->parts.outbox, index, NULL, &options, error));
        scn_diff_free(&diff);
    }
    return finish(replica, moved, error);
}

void scn_replica_hold_outbox(scn_replica *replica, bool held) {
    replica->outbox_held = held;
}

scn_work scn_replica_work(const scn_replica *replica, size_t index) {
    const scn_outbox_item *item = scn_outbox_at(replica->parts.outbox, index);
    return (scn_work){
        .id = item->id,
        .batch = item->batch,
        .frozen = item->frozen,
        .recovered = scn_has(item->request, "recovered"),
        .message = scn_get_text(item->request, "message"),
        .diff = scn_buf_str(&item->body),
    };
}

bool scn_replica_hold_step(scn_replica *replica, const scn_diff *step,
                           const scn_work_options *options, int64_t now) {
    assert(options->gesture);
    return scn_preview_stream_may_send(scn_subscription_previews(replica->subscription)) &&
           scn_drag_hold(replica->parts.drag, step, options, now);
}

int64_t scn_replica_drag_deadline(const scn_replica *replica) {
    return scn_drag_deadline(replica->parts.drag);
}

bool scn_replica_commit_drag(scn_replica *replica, int64_t *work, scn_error *error) {
    assert(!scn_db_in_transaction(replica->context.db));
    scn_work_options options;
    const scn_diff *held = scn_drag_held(replica->parts.drag, &options);
    int64_t id = 0;
    if (held->changes.count > 0) {
        if (!scn_replica_begin(replica, error) ||
            !finish(replica, scn_outbox_add(replica->parts.outbox, held, &options, &id, error),
                    error)) {
            return false;
        }
        *work = id;
    }
    scn_drag_committed(replica->parts.drag, id);
    return true;
}

bool scn_replica_rejections(scn_replica *replica, scn_arena *arena, scn_rejections *rejections,
                            scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    scn_rejections_list(&replica->context, arena, rejections);
    return scn_replica_commit(replica, error);
}

bool scn_replica_read_rejection(scn_replica *replica, int64_t id, scn_buf *body, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    bool found = scn_rejections_read(&replica->context, id, body) ||
                 scn_fail(error, SCN_NOT_FOUND, "nothing rejected is kept as %lld", (long long)id);
    return finish(replica, found, error);
}

bool scn_replica_drop_rejection(scn_replica *replica, int64_t id, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    scn_rejections_drop(&replica->context, id);
    return scn_replica_commit(replica, error);
}

void scn_replica_connected(scn_replica *replica, bool may_edit) {
    scn_subscription_connect(replica->subscription, may_edit);
}

void scn_replica_name_server(scn_replica *replica, const scn_invite *invite) {
    scn_subscription_name_server(replica->subscription, invite);
}

void scn_replica_set_features(scn_replica *replica, unsigned features) {
    scn_subscription_set_features(replica->subscription, features);
}

void scn_replica_disconnected(scn_replica *replica) {
    scn_subscription_disconnect(replica->subscription);
}

bool scn_replica_receive(scn_replica *replica, const json_t *header, scn_str body, int64_t now,
                         scn_error *error) {
    if (!scn_subscription_wants(replica->subscription, header)) {
        return true;
    }
    scn_error failure;
    if (scn_replica_begin(replica, &failure)) {
        scn_subscription_receive(replica->subscription, header, body, now);
        if (scn_replica_commit(replica, &failure)) {
            return true;
        }
    }
    scn_replica_lost_messages(replica, &failure, now);
    if (error) {
        *error = failure;
    }
    return false;
}

void scn_replica_lost_messages(scn_replica *replica, const scn_error *reason, int64_t now) {
    scn_subscription_fail(replica->subscription, reason, now);
}

json_t *scn_replica_next_request(scn_replica *replica, int64_t id, int64_t now, scn_str *body) {
    assert(id != 0);
    *body = (scn_str){0};
    if (!scn_subscription_may_send(replica->subscription, now)) {
        return NULL;
    }
    scn_error failure;
    json_t *request = NULL;
    if (scn_replica_begin(replica, &failure)) {
        request = scn_subscription_next(replica->subscription, id, replica->outbox_held, now, body);
        if (scn_replica_commit(replica, &failure)) {
            if (request) {
                scn_set_int(request, "id", id);
            }
            return request;
        }
    }
    json_decref(request);
    *body = (scn_str){0};
    scn_replica_lost_messages(replica, &failure, now);
    return NULL;
}

int64_t scn_replica_deadline(const scn_replica *replica) {
    return scn_subscription_deadline(replica->subscription);
}
