// Reading history: the log, one revision, and checkpoints.
#include "server/hub/events.h"
#include "server/hub/released.h"
#include "server/hub/requests/handlers.h"
#include "server/store/names.h"
#include "server/store/resolutions.h"

#define DEFAULT_PAGE 50
#define MAX_PAGE 1000
#define MAX_SHOWN_IDS 200000

static void describe(scn_db *db, int64_t scene, const scn_revision *revision, json_t *entry) {
    scn_set_cursor(entry, (scn_revision_cursor){revision->number, revision->hash});
    scn_set_str(entry, "author", revision->author);
    scn_set_int(entry, "time", revision->time);
    scn_set_str(entry, "message", revision->message);
    scn_set_str(entry, "summary", revision->summary);
    scn_set_str(entry, "kind", revision->kind.len ? revision->kind : SCN_STR("edit"));
    scn_set_int(entry, "changes", revision->changes);
    if (revision->undone) {
        scn_set_int(entry, "undone", revision->undone);
    }
    if (revision->recovered_by.len > 0) {
        scn_set_str(entry, "recovered_by", revision->recovered_by);
    }
    if (revision->gesture.len > 0) {
        scn_set_str(entry, "gesture", revision->gesture);
    }
    json_t *notes = json_loadb(revision->notes.ptr, revision->notes.len, JSON_ALLOW_NUL, NULL);
    if (scn_has(notes, "conflicts")) {
        size_t listed = json_array_size(json_object_get(notes, "conflicts"));
        scn_set_int(entry, "opened", scn_get_int(notes, "opened", (int64_t)listed));
    }
    if (scn_has(notes, "merged")) {
        json_object_set(entry, "merged", json_object_get(notes, "merged"));
    }
    json_decref(notes);
    json_t *labels = json_array();
    scn_rows *rows = scn_checkpoints_between(db, scene, revision->number, revision->number);
    for (scn_checkpoint checkpoint; scn_checkpoints_next(db, rows, &checkpoint);) {
        json_array_append_new(labels, scn_json_string(checkpoint.label));
    }
    json_object_set_new(entry, "checkpoints", labels);
}

typedef struct page {
    scn_entity_query lookup;
    scn_db *db;
    scn_revision_filter filter;
    int64_t head;
    char *entity;
    size_t limit;
    json_t *entries;
    bool more;
    bool created; // the entity's first change was its creation
} page;

static void release_page(scn_request *request) {
    free(((page *)request->state)->entity);
}

static bool add_entry(void *context, const scn_revision *revision, const scn_diff *changes) {
    (void)changes;
    page *state = context;
    state->more = json_array_size(state->entries) == state->limit;
    if (!state->more) {
        json_t *entry = json_object();
        describe(state->db, state->filter.scene, revision, entry);
        json_array_append_new(state->entries, entry);
    }
    return !state->more;
}

static bool record_creation(void *context, const scn_revision *revision, const scn_diff *changes) {
    (void)revision;
    ((page *)context)->created = changes->changes.items[0].kind == SCN_CREATE;
    return true;
}

// The published file belongs to an entity's history unless its first change created it.
static void add_publication(page *state) {
    scn_revision_filter all = {state->filter.scene, state->head, .entity = state->filter.entity};
    scn_revisions_search(state->db, &all, record_creation, state);
    scn_revision_filter first = state->filter;
    first.entity = (scn_str){0};
    first.last = first.last < 1 ? first.last : 1;
    if (!state->created) {
        scn_revisions_search(state->db, &first, add_entry, state);
    }
}

static bool read_log(scn_request *request, scn_db *db) {
    page *state = request->state;
    state->db = db;
    state->entries = json_array();
    scn_revisions_search(db, &state->filter, add_entry, state);
    if (state->entity && !state->more) {
        add_publication(state);
    }
    json_object_set_new(scn_request_reply(request), "log", state->entries);
    scn_set_bool(request->reply, "more", state->more);
    scn_set_text(request->reply, "entity", state->entity);
    return true;
}

static void start_log(scn_request *request) {
    scn_request_unlock_room(request);
    scn_request_work(request, SCN_JOB_QUICK, read_log, NULL);
}

static void filter_by_entity(scn_request *request, const scn_scene *scene,
                             const scn_entity *entity) {
    (void)scene;
    page *state = request->state;
    state->entity = scn_str_dup(scn_entity_id(entity));
    state->filter.entity = (scn_str){state->entity, scn_entity_id(entity).len};
}

void scn_handle_log(scn_request *request) {
    const json_t *header = request->header;
    page *state = scn_request_state(request, sizeof *state, release_page);
    int64_t before = scn_get_int(header, "before", INT64_MAX);
    int64_t limit = scn_get_int(header, "limit", DEFAULT_PAGE);
    int64_t until = scn_get_int(header, "until", INT64_MAX);
    state->head = request->head.revision;
    state->limit = limit > MAX_PAGE ? MAX_PAGE : (size_t)limit;
    state->filter = (scn_revision_filter){
        .scene = request->room->id,
        .last = before > state->head ? state->head
                : before > 0         ? before - 1
                                     : 0,
        .author = scn_get_str(header, "author"),
        .with_merged = true,
        .since = scn_get_int(header, "since", 0),
        .until = until ? until : -1,
        .with_resolutions = true,
    };
    if (limit < 1) {
        scn_fail(request->error, SCN_BAD_INPUT, "`limit` must be at least 1");
        scn_request_end(request);
    } else if (scn_has(header, "entity")) {
        state->lookup = (scn_entity_query){filter_by_entity, start_log};
        scn_request_load(request, scn_look_up_entity);
    } else {
        start_log(request);
    }
}

// The published file, as the diff that would create its entities.
static void write_publication(scn_db *db, int64_t scene, scn_buf *out, json_t *created) {
    scn_scene *first = scn_scenes_rebuild(db, scene, 1, NULL);
    scn_arena arena = {0};
    scn_buf piece = {0};
    size_t cursor = 0;
    for (const scn_entity *entity; first && (entity = scn_scene_next(first, &cursor));) {
        scn_arena_reset(&arena);
        scn_change change = {.kind = SCN_CREATE,
                             .entity = scn_entity_id(entity),
                             .to = scn_entity_parse(entity, &arena),
                             .name = scn_scene_name_of(first, entity, &arena)};
        scn_buf_consume(&piece, piece.len);
        scn_diff_write(&(scn_diff){.changes = {&change, 1, 1}}, &piece);
        size_t heading = out->len > 0 ? strcspn(piece.ptr, "\n") + 1 : 0;
        scn_buf_add_bytes(out, piece.ptr + heading, piece.len - heading);
        if (json_array_size(created) < MAX_SHOWN_IDS) {
            json_array_append_new(created, scn_json_string(change.entity));
        }
    }
    if (out->len == 0) {
        scn_diff_write(&(scn_diff){0}, out);
    }
    scn_buf_free(&piece);
    scn_arena_free(&arena);
    scn_scene_free(first);
}

json_t *scn_list_entities(const scn_diff *diff) {
    json_t *entities = json_pack("{s[]s[]s[]}", "created", "changed", "deleted");
    scn_table seen = {0};
    for (size_t i = 0; i < diff->changes.count && seen.count < MAX_SHOWN_IDS; i++) {
        scn_change *change = &diff->changes.items[i];
        const scn_change *earlier = scn_table_get(&seen, change->entity);
        if (!earlier || change->kind == SCN_DELETE) {
            scn_table_put(&seen, change->entity, change);
        }
    }
    for (size_t i = 0; i < seen.count; i++) {
        const scn_change *change = seen.items[i].value;
        const char *list = change->kind == SCN_CREATE   ? "created"
                           : change->kind == SCN_DELETE ? "deleted"
                                                        : "changed";
        json_array_append_new(json_object_get(entities, list), scn_json_string(change->entity));
    }
    scn_table_free(&seen);
    return entities;
}

static void list_closed(scn_db *db, int64_t scene, int64_t revision, json_t *reply) {
    scn_conflict_list list = {0};
    scn_rows *rows = scn_resolutions_of(db, scene, revision);
    for (scn_conflict_record record; !list.full && scn_conflicts_next(db, rows, &record);) {
        scn_conflict_list_add(&list, &record);
    }
    if (list.items) {
        scn_conflict_list_move(&list, reply, "closed");
    }
}

static bool read_revision(scn_request *request, scn_db *db) {
    int64_t scene = request->room->id;
    scn_revision revision;
    if (!scn_find_revision(request, db, &revision)) {
        return false;
    }
    json_t *reply = scn_request_reply(request);
    json_t *entities = scn_list_entities(&(scn_diff){0});
    json_t *notes = json_loadb(revision.notes.ptr, revision.notes.len, JSON_ALLOW_NUL, NULL);
    json_object_update(reply, notes);
    json_decref(notes);
    json_object_set_new(reply, "entities", entities);
    describe(db, scene, &revision, reply);
    list_closed(db, scene, revision.number, reply);
    if (revision.number == 1) {
        write_publication(db, scene, &request->reply_body, json_object_get(entities, "created"));
        return true;
    }
    scn_diff diff = {0};
    if (scn_revisions_diff(db, &revision, &diff)) {
        json_object_set_new(reply, "entities", scn_list_entities(&diff));
    }
    if (revision.released_bytes == 0 || !scn_peer_is_released(request->peer) ||
        revision.number <= scn_revisions_floor(db, scene)) {
        scn_buf_add(&request->reply_body, diff.source);
    } else if (!scn_released_new_child(db, scene, revision.number, &diff, &request->reply_body)) {
        scn_translator translator = {.scene = scene};
        scn_translate_revision(&translator, db, revision.number, &request->reply_body);
        scn_scene_free(translator.state);
    }
    scn_diff_free(&diff);
    return true;
}

void scn_handle_show(scn_request *request) {
    scn_request_unlock_room(request);
    scn_request_work(request, scn_request_scale(request), read_revision, NULL);
}

static bool list_checkpoints(scn_request *request, scn_db *db) {
    json_t *list = json_array();
    scn_rows *rows = scn_checkpoints_between(db, request->room->id, 1, SCN_LAST_REVISION);
    for (scn_checkpoint checkpoint; scn_checkpoints_next(db, rows, &checkpoint);) {
        json_t *item = json_object();
        scn_set_str(item, "label", checkpoint.label);
        scn_set_int(item, "revision", checkpoint.revision);
        scn_set_str(item, "author", checkpoint.author);
        scn_set_int(item, "time", checkpoint.time);
        json_array_append_new(list, item);
    }
    json_object_set_new(scn_request_reply(request), "checkpoints", list);
    return true;
}

void scn_handle_checkpoints(scn_request *request) {
    scn_request_unlock_room(request);
    scn_request_work(request, SCN_JOB_QUICK, list_checkpoints, NULL);
}

static bool check_checkpoint(scn_request *request, scn_db *db) {
    scn_checkpoint *checkpoint = request->state;
    scn_revision revision;
    if (!scn_need_str(request->header, "label", &checkpoint->label, request->error) ||
        !scn_check_label(checkpoint->label, request->error) ||
        !scn_find_revision(request, db, &revision)) {
        return false;
    }
    // A trim of the other scene would not know to keep it.
    if (revision.number < request->room->fork) {
        return scn_fail(request->error, SCN_BAD_INPUT,
                        "revision %lld was made on another branch; name it there",
                        (long long)revision.number);
    }
    checkpoint->revision = revision.number;
    scn_set_int(scn_request_reply(request), "revision", revision.number);
    // Builds name checkpoints, so one never moves.
    int64_t existing = scn_checkpoints_find(db, request->room->id, checkpoint->label);
    return existing == 0 || existing == revision.number ||
           scn_fail(request->error, SCN_EXISTS,
                    "the checkpoint %.*s already names revision %lld; choose another name",
                    SCN_FMT(checkpoint->label), (long long)existing);
}

static bool write_checkpoint(scn_request *request, scn_commit *commit) {
    scn_checkpoints_add(commit->db, request->room->id, request->state);
    return true;
}

static void store_checkpoint(scn_request *request) {
    scn_request_write(request, write_checkpoint, NULL);
}

void scn_handle_checkpoint(scn_request *request) {
    scn_checkpoint *checkpoint = scn_request_state(request, sizeof *checkpoint, NULL);
    checkpoint->author = scn_request_user(request);
    checkpoint->time = request->now;
    scn_request_work(request, SCN_JOB_QUICK, check_checkpoint, store_checkpoint);
}
