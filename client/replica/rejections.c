#include "client/replica/rejections.h"

typedef struct file_name {
    char text[32];
} file_name;

static file_name file_of(int64_t id) {
    file_name name;
    snprintf(name.text, sizeof name.text, "aside/%lld", (long long)id);
    return name;
}

int64_t scn_rejections_add(const scn_replica_context *context, bool whole_scene, const char *reason,
                           scn_str body, int64_t now) {
    int64_t id = scn_db_number(context->db,
                               "UPDATE replicas SET last_rejection = last_rejection + 1"
                               " WHERE replica = ? RETURNING last_rejection",
                               SCN_VALUES(SCN_KEY(context)));
    scn_db_run(context->db,
               "INSERT INTO asides (replica, id, time, whole_scene, reason) VALUES (?, ?, ?, ?, ?)",
               SCN_VALUES(SCN_KEY(context), SCN_INT(id), SCN_INT(now), SCN_INT(whole_scene),
                          SCN_STRING(reason)));
    file_name file = file_of(id);
    scn_local_put_file(context->options.store, context->options.key, file.text, body);
    return id;
}

void scn_rejections_list(const scn_replica_context *context, scn_arena *arena,
                         scn_rejections *rejections) {
    scn_rows *rows = scn_db_query(
        context->db,
        "SELECT id, time, whole_scene, reason FROM asides WHERE replica = ? ORDER BY id",
        SCN_VALUES(SCN_KEY(context)));
    while (scn_db_next(context->db, rows)) {
        SCN_PUSH(*rejections, (scn_rejection){scn_column_int(rows, 0), scn_column_int(rows, 1),
                                              scn_column_int(rows, 2),
                                              scn_str_copy(arena, scn_column_str(rows, 3))});
    }
}

bool scn_rejections_read(const scn_replica_context *context, int64_t id, scn_buf *body) {
    file_name file = file_of(id);
    return scn_local_get_file(context->options.store, context->options.key, file.text, body);
}

void scn_rejections_drop(const scn_replica_context *context, int64_t id) {
    file_name file = file_of(id);
    scn_local_remove_file(context->options.store, context->options.key, file.text);
    scn_db_run(context->db, "DELETE FROM asides WHERE replica = ? AND id = ?",
               SCN_VALUES(SCN_KEY(context), SCN_INT(id)));
}
