// A mirror of the scene's open conflicts, so that they can be shown with no server.
#include "client/replica/state.h"

static void put_all(scn_replica *replica, const json_t *conflicts) {
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        const json_t *conflict = json_array_get(conflicts, i);
        scn_buf text = {0};
        scn_buf_add_json(&text, conflict);
        scn_local_run(replica->store, "INSERT OR REPLACE INTO conflicts VALUES (?, ?)", "ib",
                      scn_get_int(conflict, "id", 0), scn_buf_str(&text));
        scn_buf_free(&text);
    }
}

void scn_mirror_drop_listing(scn_replica *replica) {
    json_decref(replica->session.listed);
    json_decref(replica->session.overtaking);
    replica->session.listed = replica->session.overtaking = NULL;
}

json_t *scn_mirror_next(scn_replica *replica) {
    scn_replica_session *session = &replica->session;
    json_t *request = scn_session_request(replica, "conflicts");
    size_t count = json_array_size(session->listed);
    if (count > 0) {
        const json_t *last = json_array_get(session->listed, count - 1);
        scn_set_int(request, "after", scn_get_int(last, "id", 0));
    } else if (!session->listed) {
        session->listed = json_array();
        session->overtaking = json_array();
    }
    return request;
}

static void replace(scn_replica *replica) {
    scn_local_run(replica->store, "DELETE FROM conflicts", "");
    put_all(replica, replica->session.listed);
    replica->row.conflicts_stale = false;
    replica->row_changed = true;
    // The list may have been read before these. Following one twice does no harm.
    json_t *overtaking = replica->session.overtaking;
    for (size_t i = 0; i < json_array_size(overtaking); i++) {
        json_decref(scn_mirror_follow(replica, json_array_get(overtaking, i)));
    }
}

void scn_mirror_reply(scn_replica *replica, const json_t *reply, scn_str body, int64_t now) {
    (void)body;
    (void)now;
    json_array_extend(replica->session.listed, json_object_get(reply, "conflicts"));
    if (scn_get_bool(reply, "more", false)) {
        return;
    }
    // A list older than the store would undo what another process has mirrored since.
    if (replica->session.listed && replica->session.seen.revision >= replica->row.cursor.revision) {
        replace(replica);
    }
    scn_mirror_drop_listing(replica);
}

// A restored server numbers its conflicts anew, so a resolved one is remembered by its place.
static void close_one(scn_replica *replica, int64_t id, json_t *places) {
    scn_local_query *rows =
        scn_local_select(replica->store, "SELECT conflict FROM conflicts WHERE id = ?", "i", id);
    while (scn_local_next(rows)) {
        json_t *conflict = scn_stored_json(replica, scn_local_bytes(rows, 0));
        json_t *place = json_object();
        scn_set_str(place, "entity", scn_get_str(conflict, "entity"));
        scn_set_str(place, "path", scn_get_str(conflict, "path"));
        scn_set_str(place, "author", scn_get_str(conflict, "author"));
        json_array_append_new(places, place);
        json_decref(conflict);
    }
    scn_local_run(replica->store, "DELETE FROM conflicts WHERE id = ?", "i", id);
}

json_t *scn_mirror_follow(scn_replica *replica, const json_t *event) {
    const json_t *resolved = json_object_get(event, "resolved");
    json_t *places = resolved ? json_array() : NULL;
    for (size_t i = 0; i < json_array_size(resolved); i++) {
        close_one(replica, json_integer_value(json_array_get(resolved, i)), places);
    }
    put_all(replica, json_object_get(event, "conflicts"));
    if (scn_get_bool(event, "more", false)) {
        replica->row.conflicts_stale = replica->row_changed = true;
    }
    return places;
}

json_t *scn_replica_conflicts(scn_replica *replica, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return NULL;
    }
    json_t *conflicts = json_array();
    scn_local_query *rows =
        scn_local_select(replica->store, "SELECT conflict FROM conflicts ORDER BY id", "");
    while (scn_local_next(rows)) {
        json_array_append_new(conflicts, scn_stored_json(replica, scn_local_bytes(rows, 0)));
    }
    if (!scn_replica_commit(replica, error)) {
        json_decref(conflicts);
        return NULL;
    }
    return conflicts;
}
