// Opening a replica, giving it a scene, and the transactions that keep memory and store in step.
#include "client/replica/state.h"
#include "common/schema/schema.h"

#include <assert.h>
#include <sodium.h>

static void random_hex(char *hex, size_t digits) {
    unsigned char bytes[16];
    assert(digits / 2 <= sizeof bytes);
    randombytes_buf(bytes, digits / 2);
    sodium_bin2hex(hex, digits + 1, bytes, digits / 2);
}

void scn_replica_new_batch(scn_replica *replica, char batch[SCN_BATCH_SIZE]) {
    snprintf(batch, SCN_BATCH_SIZE, "%s:%llu", replica->run,
             (unsigned long long)++replica->batches);
}

void scn_replica_notify(scn_replica *replica, scn_replica_event notice) {
    if (replica->options.notify && scn_local_check(replica->store, NULL)) {
        replica->options.notify(replica->options.context, &notice);
    }
}

void scn_replica_set_text(scn_replica *replica, char **field, scn_str text) {
    if (!scn_str_is(text, *field)) {
        char *copy = scn_str_dup(text);
        free(*field);
        *field = copy;
        replica->row_changed = true;
    }
}

static void reload(scn_replica *replica) {
    scn_outbox_forget(replica);
    scn_row_load(replica);
    scn_outbox_load(replica);
    replica->stale = false;
}

scn_replica *scn_replica_open(const scn_replica_options *options, scn_error *error) {
    if (sodium_init() < 0) {
        scn_fail(error, SCN_IO, "the system gives no random numbers; check /dev/urandom");
        return NULL;
    }
    scn_replica *replica = scn_alloc(sizeof *replica);
    replica->options = *options;
    replica->all_touched = true;
    random_hex(replica->run, sizeof replica->run - 1);
    replica->store = scn_local_open(options->path, options->vfs, error);
    if (replica->store && scn_local_begin(replica->store, error)) {
        scn_tables_create(replica);
        scn_local_changed_elsewhere(replica->store);
        reload(replica);
        if (scn_local_commit(replica->store, error)) {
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
    scn_replica_disconnected(replica);
    scn_outbox_forget(replica);
    scn_view_forget_touched(replica);
    scn_scene_free(replica->scene);
    scn_row_free(&replica->row);
    scn_buf_free(&replica->outgoing);
    scn_local_close(replica->store);
    free(replica);
}

bool scn_replica_begin(scn_replica *replica, scn_error *error) {
    if (!scn_local_begin(replica->store, error)) {
        return false;
    }
    if (replica->depth++ == 0 && (scn_local_changed_elsewhere(replica->store) || replica->stale)) {
        reload(replica);
    }
    return scn_local_check(replica->store, NULL) || scn_replica_commit(replica, error);
}

// Whatever the transaction did in memory is suspect, and so is what it heard from the server.
static void distrust_memory(scn_replica *replica) {
    scn_view_unwind(replica, 0);
    if (replica->scene_changed) {
        replica->scene_position = 0;
    }
    replica->stale = true;
    scn_session_reopen(replica);
    // So that the status is true at once. If the store cannot be read now, the next turn does it.
    if (scn_local_begin(replica->store, NULL)) {
        reload(replica);
        replica->stale = !scn_local_commit(replica->store, NULL);
    }
}

bool scn_replica_commit(scn_replica *replica, scn_error *error) {
    assert(replica->depth > 0);
    if (--replica->depth > 0) {
        return scn_local_commit(replica->store, error);
    }
    if (replica->row_changed) {
        scn_row_save(replica);
    }
    bool stored = scn_local_commit(replica->store, error);
    if (!stored) {
        distrust_memory(replica);
    }
    replica->row_changed = false;
    replica->scene_changed = false;
    return stored;
}

void scn_replica_roll_back(scn_replica *replica) {
    if (scn_local_begin(replica->store, NULL)) {
        scn_local_roll_back(replica->store);
    }
    scn_replica_commit(replica, NULL);
}

bool scn_replica_finish(scn_replica *replica, bool succeeded, scn_error *error) {
    return scn_replica_commit(replica, error) && succeeded;
}

scn_local *scn_replica_store(scn_replica *replica) {
    return replica->store;
}

static bool begin_unattached(scn_replica *replica, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    if (replica->row.cursor.revision > 0) {
        scn_fail(error, SCN_EXISTS, "%s already holds the scene \"%s\"; use another store",
                 scn_local_path(replica->store), replica->row.name);
        return scn_replica_finish(replica, false, error);
    }
    scn_session_reopen(replica);
    scn_session_resume(replica);
    return true;
}

bool scn_replica_follow(scn_replica *replica, const char *name_or_uid, scn_error *error) {
    if (!begin_unattached(replica, error)) {
        return false;
    }
    scn_replica_set_text(replica, &replica->row.name, scn_str_of(name_or_uid));
    scn_replica_set_text(replica, &replica->row.uid, SCN_STR(""));
    scn_replica_set_text(replica, &replica->row.origin, SCN_STR(""));
    return scn_replica_commit(replica, error);
}

// A second try must keep its identity, since the server may have taken the first.
static bool is_being_published(scn_replica *replica, const char *name, scn_str bytes) {
    scn_buf stored = {0};
    bool same = replica->row.origin[0] && strcmp(replica->row.name, name) == 0 &&
                scn_local_get_file(replica->store, SCN_CONFIRMED_FILE, &stored) &&
                scn_str_equal(scn_buf_str(&stored), bytes);
    scn_buf_free(&stored);
    return same;
}

bool scn_replica_publish(scn_replica *replica, const char *name, const scn_scene *scene,
                         int64_t now, scn_error *error) {
    if (!begin_unattached(replica, error)) {
        return false;
    }
    scn_replica_row *row = &replica->row;
    scn_buf bytes = {0};
    scn_scene_write(scene, &bytes);
    if (!is_being_published(replica, name, scn_buf_str(&bytes))) {
        char text[SCN_BATCH_SIZE] = "#";
        random_hex(text + 1, 32);
        scn_replica_set_text(replica, &row->uid, scn_str_of(text));
        scn_replica_new_batch(replica, text);
        scn_replica_set_text(replica, &row->origin, scn_str_of(text));
        scn_replica_set_text(replica, &row->name, scn_str_of(name));
    }
    scn_confirmed_replace(replica, scn_scene_copy(scene), scn_buf_str(&bytes));
    scn_buf_free(&bytes);
    scn_local_run(replica->store, "DELETE FROM history", "");
    row->floor = row->position;
    row->history_bytes = 0;
    scn_history_entry first = {SCN_ENTRY_SNAPSHOT, .cursor.revision = 1, .batch = row->origin};
    scn_history_add(replica, &first, now);
    return scn_replica_commit(replica, error);
}

scn_replica_status scn_replica_get_status(const scn_replica *replica) {
    const scn_replica_row *row = &replica->row;
    const scn_replica_session *session = &replica->session;
    scn_replica_status status = {
        .name = row->name,
        .uid = row->uid,
        .schema_text = row->schema_text,
        .archived = row->archived,
        .revision = row->cursor.revision,
        .hash = row->cursor.hash,
        .position = row->position,
        .pending = replica->outbox.count,
        .recovering = row->forked_from != 0,
    };
    bool following = session->phase == SCN_PHASE_FOLLOWING;
    status.caught_up = following && session->seen.revision >= session->head && !row->forked_from &&
                       !row->conflicts_stale;
    status.settled = status.caught_up && (replica->options.pull_only || status.pending == 0);
    // Work that cannot be sent does not keep it from receiving.
    if (!status.settled && (status.caught_up || !following)) {
        status.stuck = session->stuck;
    }
    return status;
}
