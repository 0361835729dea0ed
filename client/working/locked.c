#include "client/working/locked.h"

#include "protocol/json.h"

#define KEY_OF(replica) SCN_INT(scn_replica_key(replica))

// Takes out what met a lock at the place of `edit`.
static bool take(scn_replica *replica, const scn_change *edit, scn_diff *locked) {
    scn_db *db = scn_local_db(scn_replica_store(replica));
    scn_buf path = {0};
    scn_path_write(&path, edit->path);
    const scn_db_value *place =
        SCN_VALUES(KEY_OF(replica), SCN_BLOB(edit->entity), SCN_BLOB(scn_buf_str(&path)));
    scn_rows *row = scn_db_query(
        db, "SELECT diff FROM working_locked WHERE replica = ? AND entity = ? AND path = ?", place);
    bool found = scn_db_next(db, row) && scn_diff_read(locked, scn_column_str(row, 0), "", NULL);
    scn_db_stop(row);
    if (found) {
        scn_db_run(db, "DELETE FROM working_locked WHERE replica = ? AND entity = ? AND path = ?",
                   place);
    }
    scn_buf_free(&path);
    return found && locked->changes.count == 1;
}

static void put(scn_replica *replica, scn_change *change) {
    scn_buf path = {0};
    scn_buf text = {0};
    scn_path_write(&path, change->path);
    scn_diff_write(&(scn_diff){.changes = {change, 1, 1}}, &text);
    scn_db_run(scn_local_db(scn_replica_store(replica)),
               "INSERT INTO working_locked (replica, entity, path, diff) VALUES (?, ?, ?, ?)",
               SCN_VALUES(KEY_OF(replica), SCN_BLOB(change->entity), SCN_BLOB(scn_buf_str(&path)),
                          SCN_BLOB(scn_buf_str(&text))));
    scn_buf_free(&path);
    scn_buf_free(&text);
}

// An edit that was on its way before we heard of the lock conflicts too, and carries the chain on.
static void add_change(scn_replica *replica, scn_change change, bool met_lock) {
    scn_diff locked = {0};
    const scn_change *earlier = take(replica, &change, &locked) ? locked.changes.items : NULL;
    bool goes_on =
        earlier && earlier->to && change.from && scn_node_equal(earlier->to, change.from);
    change.from = goes_on ? earlier->from : change.from;
    if (met_lock || goes_on) {
        put(replica, &change);
    }
    scn_diff_free(&locked);
}

static scn_str place_of(scn_arena *arena, const scn_change *change) {
    return scn_str_format(arena, "%.*s %s", SCN_FMT(change->entity),
                          scn_path_text(arena, change->path).ptr);
}

// A conflict that takes an earlier one's place keeps that one's From, so ours comes from the work.
void scn_locked_add(scn_replica *replica, scn_str work, const json_t *conflicts) {
    scn_diff sent = {0};
    if (!json_array_size(conflicts) || !scn_diff_read(&sent, work, "sent work", NULL)) {
        return;
    }
    scn_table places = {0};
    for (size_t i = 0; i < sent.changes.count; i++) {
        scn_table_put(&places, place_of(&sent.arena, &sent.changes.items[i]),
                      &sent.changes.items[i]);
    }
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        const json_t *conflict = json_array_get(conflicts, i);
        scn_diff waiting = {0};
        scn_diff_read(&waiting, scn_get_str(conflict, "diff"), "a conflict", NULL);
        for (size_t k = 0; k < waiting.changes.count; k++) {
            const scn_change *ours =
                scn_table_get(&places, place_of(&waiting.arena, &waiting.changes.items[k]));
            if (ours) {
                add_change(replica, *ours, scn_str_is(scn_get_str(conflict, "kind"), "locked"));
            }
        }
        scn_diff_free(&waiting);
    }
    scn_table_free(&places);
    scn_diff_free(&sent);
}

// Whether the edit goes on from the locked one, which has not been taken or overtaken since.
static bool goes_on_from(const scn_scene *view, const scn_change *edit, scn_diff *locked) {
    const scn_change *earlier = &locked->changes.items[0];
    const scn_entity *entity = scn_scene_find(view, edit->entity);
    if (!entity || edit->kind != SCN_SET || earlier->kind != SCN_SET || !earlier->from) {
        return false;
    }
    scn_field root = scn_field_root(scn_scene_schema(view), edit->entity,
                                    scn_entity_parse(entity, &locked->arena));
    scn_field field = scn_field_find(root, edit->path);
    return scn_field_compare(field, edit->from, earlier->to) != SCN_DIFFERENT &&
           scn_field_compare(field, field.node, earlier->from) != SCN_DIFFERENT;
}

bool scn_locked_rebase(scn_replica *replica, const scn_diff *edits, scn_diff *rebased) {
    const scn_scene *view = NULL;
    if (scn_db_number(scn_local_db(scn_replica_store(replica)),
                      "SELECT 1 FROM working_locked WHERE replica = ?",
                      SCN_VALUES(KEY_OF(replica)))) {
        view = scn_replica_view(replica, NULL);
    }
    if (!view) {
        return false;
    }
    scn_diff_append(rebased, edits);
    rebased->changes.count = 0;
    for (size_t i = 0; i < edits->changes.count; i++) {
        scn_change edit = edits->changes.items[i];
        scn_diff locked = {0};
        if (take(replica, &edit, &locked) && goes_on_from(view, &edit, &locked)) {
            edit.from = locked.changes.items[0].from;
        }
        scn_diff_add(rebased, &edit);
        scn_diff_free(&locked);
    }
    return true;
}
