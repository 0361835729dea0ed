#include "client/replica/mirror.h"

#include "protocol/json.h"

struct scn_mirror {
    const scn_replica_context *context;
    bool stale;
    // While the conflicts are being listed: the pages so far, and the revisions heard meanwhile.
    json_t *listed;
    json_t *overtaking;
};

scn_mirror *scn_mirror_new(const scn_replica_context *context) {
    scn_mirror *mirror = scn_alloc(sizeof *mirror);
    mirror->context = context;
    return mirror;
}

void scn_mirror_free(scn_mirror *mirror) {
    scn_mirror_drop_listing(mirror);
    free(mirror);
}

void scn_mirror_load(scn_mirror *mirror) {
    mirror->stale =
        scn_db_number(mirror->context->db, "SELECT conflicts_stale FROM replicas WHERE replica = ?",
                      SCN_VALUES(SCN_KEY(mirror->context)));
}

bool scn_mirror_is_stale(const scn_mirror *mirror) {
    return mirror->stale;
}

void scn_mirror_set_stale(scn_mirror *mirror, bool stale) {
    mirror->stale = stale;
    scn_db_run(mirror->context->db, "UPDATE replicas SET conflicts_stale = ? WHERE replica = ?",
               SCN_VALUES(SCN_INT(stale), SCN_KEY(mirror->context)));
}

json_t *scn_mirror_list(const scn_mirror *mirror) {
    const scn_replica_context *context = mirror->context;
    json_t *conflicts = json_array();
    scn_rows *rows =
        scn_db_query(context->db, "SELECT conflict FROM conflicts WHERE replica = ? ORDER BY id",
                     SCN_VALUES(SCN_KEY(context)));
    while (scn_db_next(context->db, rows)) {
        json_array_append_new(conflicts, scn_stored_json(context, scn_column_str(rows, 0)));
    }
    return conflicts;
}

static void put_all(const scn_replica_context *context, const json_t *conflicts) {
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        const json_t *conflict = json_array_get(conflicts, i);
        scn_buf text = {0};
        scn_buf_add_json(&text, conflict);
        scn_db_run(context->db,
                   "INSERT OR REPLACE INTO conflicts (replica, id, conflict) VALUES (?, ?, ?)",
                   SCN_VALUES(SCN_KEY(context), SCN_INT(scn_get_int(conflict, "id", 0)),
                              SCN_BLOB(scn_buf_str(&text))));
        scn_buf_free(&text);
    }
}

// A restored server numbers its conflicts anew, so a resolved one is remembered by what it was on.
static void close_one(const scn_replica_context *context, int64_t id, json_t *subjects) {
    scn_rows *rows = scn_db_query(
        context->db, "DELETE FROM conflicts WHERE replica = ? AND id = ? RETURNING conflict",
        SCN_VALUES(SCN_KEY(context), SCN_INT(id)));
    while (scn_db_next(context->db, rows)) {
        json_t *conflict = scn_stored_json(context, scn_column_str(rows, 0));
        json_t *subject = json_object();
        scn_set_str(subject, "entity", scn_get_str(conflict, "entity"));
        scn_set_str(subject, "path", scn_get_str(conflict, "path"));
        scn_set_str(subject, "author", scn_get_str(conflict, "author"));
        json_array_append_new(subjects, subject);
        json_decref(conflict);
    }
}

json_t *scn_mirror_follow(scn_mirror *mirror, const json_t *event) {
    const json_t *resolved = json_object_get(event, "resolved");
    json_t *subjects = resolved ? json_array() : NULL;
    for (size_t i = 0; i < json_array_size(resolved); i++) {
        close_one(mirror->context, json_integer_value(json_array_get(resolved, i)), subjects);
    }
    put_all(mirror->context, json_object_get(event, "conflicts"));
    if (scn_get_bool(event, "more", false)) {
        scn_mirror_set_stale(mirror, true);
    }
    return subjects;
}

void scn_mirror_request_page(scn_mirror *mirror, json_t *request) {
    size_t count = json_array_size(mirror->listed);
    if (count > 0) {
        const json_t *last = json_array_get(mirror->listed, count - 1);
        scn_set_int(request, "after", scn_get_int(last, "id", 0));
    } else if (!mirror->listed) {
        mirror->listed = json_array();
        mirror->overtaking = json_array();
    }
}

static void replace(scn_mirror *mirror) {
    scn_db_run(mirror->context->db, "DELETE FROM conflicts WHERE replica = ?",
               SCN_VALUES(SCN_KEY(mirror->context)));
    put_all(mirror->context, mirror->listed);
    scn_mirror_set_stale(mirror, false);
    // The list may have been read before these. Following one twice does no harm.
    for (size_t i = 0; i < json_array_size(mirror->overtaking); i++) {
        json_decref(scn_mirror_follow(mirror, json_array_get(mirror->overtaking, i)));
    }
}

void scn_mirror_take_page(scn_mirror *mirror, const json_t *reply, bool is_current) {
    json_array_extend(mirror->listed, json_object_get(reply, "conflicts"));
    if (scn_get_bool(reply, "more", false)) {
        return;
    }
    if (mirror->listed && is_current) {
        replace(mirror);
    }
    scn_mirror_drop_listing(mirror);
}

void scn_mirror_overhear(scn_mirror *mirror, const json_t *event) {
    if (mirror->overtaking) {
        json_array_append_new(mirror->overtaking, json_deep_copy(event));
    }
}

void scn_mirror_drop_listing(scn_mirror *mirror) {
    json_decref(mirror->listed);
    json_decref(mirror->overtaking);
    mirror->listed = mirror->overtaking = NULL;
}
