// What could not be delivered, kept until its author has dealt with it.
#include "client/replica/state.h"

typedef struct file_name {
    char text[32];
} file_name;

static file_name file_of(int64_t id) {
    file_name name;
    snprintf(name.text, sizeof name.text, "aside/%lld", (long long)id);
    return name;
}

int64_t scn_rejection_add(scn_replica *replica, bool whole_scene, const char *reason, scn_str body,
                          int64_t now) {
    scn_local_run(replica->store, "INSERT INTO asides VALUES (NULL, ?, ?, ?)", "iit", now,
                  (int64_t)whole_scene, reason);
    int64_t id = scn_local_last_id(replica->store);
    file_name file = file_of(id);
    scn_local_put_file(replica->store, file.text, body);
    return id;
}

bool scn_replica_rejections(scn_replica *replica, scn_arena *arena, scn_rejections *asides,
                            scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    scn_local_query *rows = scn_local_select(
        replica->store, "SELECT id, time, whole_scene, reason FROM asides ORDER BY id", "");
    while (scn_local_next(rows)) {
        SCN_PUSH(*asides, (scn_rejection){scn_local_int(rows, 0), scn_local_int(rows, 1),
                                          scn_local_int(rows, 2),
                                          scn_str_copy(arena, scn_local_bytes(rows, 3))});
    }
    return scn_replica_commit(replica, error);
}

bool scn_replica_read_rejection(scn_replica *replica, int64_t id, scn_buf *body, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    file_name file = file_of(id);
    bool found = scn_local_get_file(replica->store, file.text, body) ||
                 scn_fail(error, SCN_NOT_FOUND, "nothing is set aside as %lld", (long long)id);
    return scn_replica_finish(replica, found, error);
}

bool scn_replica_drop_rejection(scn_replica *replica, int64_t id, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    file_name file = file_of(id);
    scn_local_remove_file(replica->store, file.text);
    scn_local_run(replica->store, "DELETE FROM asides WHERE id = ?", "i", id);
    return scn_replica_commit(replica, error);
}
