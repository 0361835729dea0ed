// Who last set each field of an entity.
#include "common/merge/value/keys.h"
#include "common/schema/field.h"
#include "server/hub/requests/handlers.h"
#include "server/store/authors.h"

#define MAX_VALUE_BYTES 4096
// Looking behind a merge is a search of history for each field, so one entity gets only so many.
#define MAX_MERGED_FIELDS 512

typedef struct blaming {
    scn_entity_query lookup;
    scn_entity *entity;
    scn_schema *schema;
    scn_arena arena;
    json_t *fields;
    size_t unknown;
    scn_table open; // the text of a path to the fields that lie within it and have no author yet
    scn_field root;
    scn_table ordered;           // the lists whose order has been credited
    SCN_VECTOR(json_t *) merged; // the fields that a merge set last
} blaming;

typedef SCN_VECTOR(json_t *) field_list;

static void release_blaming(scn_request *request) {
    blaming *state = request->state;
    for (size_t i = 0; i < state->open.count; i++) {
        free(((field_list *)state->open.items[i].value)->items);
    }
    scn_table_free(&state->open);
    scn_table_free(&state->ordered);
    free(state->merged.items);
    scn_entity_release(state->entity);
    scn_schema_release(state->schema);
    scn_arena_free(&state->arena);
}

static json_t *add_row(blaming *state, scn_str path, const scn_node *node) {
    json_t *item = json_object();
    scn_buf value = {0};
    scn_write_inline(&value, node);
    if (value.len > MAX_VALUE_BYTES) {
        scn_buf_set_len(&value, MAX_VALUE_BYTES);
        scn_buf_add_text(&value, "...");
    }
    scn_set_str(item, "path", path);
    scn_set_str(item, "value", scn_buf_str(&value));
    scn_buf_free(&value);
    json_array_append_new(state->fields, item);
    return item;
}

static void set_author(blaming *state, json_t *item, const scn_revision *revision) {
    if (revision && scn_str_is(revision->kind, "merge") &&
        state->merged.count < MAX_MERGED_FIELDS) {
        SCN_PUSH(state->merged, item);
    }
    json_object_set_new(item, "revision", revision ? json_integer(revision->number) : json_null());
    json_object_set_new(item, "author", revision ? scn_json_string(revision->author) : json_null());
    json_object_set_new(item, "time", revision ? json_integer(revision->time) : json_null());
}

static void add_field(blaming *state, scn_field field, scn_path path) {
    json_t *item = add_row(state, scn_path_text(&state->arena, path), field.node);
    state->unknown++;
    for (size_t length = 0; length <= path.count; length++) {
        scn_str prefix = scn_path_text(&state->arena, (scn_path){path.keys, length});
        field_list *within = scn_table_get(&state->open, prefix);
        if (!within) {
            within = scn_arena_copy(&state->arena, &(field_list){0}, sizeof *within);
            scn_table_put(&state->open, prefix, within);
        }
        SCN_PUSH(*within, item);
    }
}

static void add_fields(blaming *state, scn_field field, scn_path path) {
    scn_fields parts = {0};
    if (!scn_field_parts(field, &state->arena, &parts) || parts.count == 0) {
        add_field(state, field, path);
    }
    for (size_t i = 0; i < parts.count; i++) {
        add_fields(state, parts.items[i], scn_path_join(&state->arena, path, parts.items[i].key));
    }
    free(parts.items);
}

// Credits the fields within `path` that have no author yet. Without a revision, they are older than
// the log.
static void credit(blaming *state, scn_path path, const scn_revision *revision) {
    scn_buf text = {0};
    scn_path_write(&text, path);
    field_list *within = scn_table_get(&state->open, scn_buf_str(&text));
    scn_buf_free(&text);
    for (; within && within->count > 0; within->count--) {
        json_t *item = within->items[within->count - 1];
        if (json_object_get(item, "revision")) {
            continue;
        }
        set_author(state, item, revision);
        state->unknown--;
    }
}

// The order of a list is a field only once someone has changed it. Its value is the keys.
static void credit_order(blaming *state, scn_path path, const scn_revision *revision) {
    scn_str text = scn_path_text(&state->arena, path);
    scn_strs keys = {0};
    if (!scn_table_put(&state->ordered, text, state) &&
        scn_list_keys(scn_field_find(state->root, path), &state->arena, &keys)) {
        json_t *item = add_row(state, text, scn_keys_node(keys.items, keys.count, &state->arena));
        set_author(state, item, revision);
    }
    free(keys.items);
}

static bool credit_changes(void *context, const scn_revision *revision, const scn_diff *changes) {
    blaming *state = context;
    for (size_t i = 0; i < changes->changes.count; i++) {
        const scn_change *change = &changes->changes.items[i];
        if (change->kind == SCN_ORDER) {
            credit_order(state, change->path, revision);
        } else if (change->to || change->patch) {
            credit(state, change->path, revision);
        }
    }
    return state->unknown > 0;
}

// The field keeps the merge's revision, since that is the one that this scene has.
static void look_behind_merge(blaming *state, scn_db *db, int64_t scene, json_t *item) {
    scn_author_search search = {db, &state->arena, scn_entity_id(state->entity),
                                .or_publisher = true};
    if (scn_path_parse(&state->arena, scn_get_str(item, "path"), &search.path, NULL)) {
        scn_authors_find(&search, (scn_scene_span){scene, scn_get_int(item, "revision", 0)});
    }
    if (search.branch.len > 0) {
        scn_set_str(item, "author", search.author);
        scn_set_int(item, "time", search.time);
        scn_set_str(item, "branch", search.branch);
    }
}

static bool search_history(scn_request *request, scn_db *db) {
    blaming *state = request->state;
    scn_str id = scn_entity_id(state->entity);
    state->fields = json_array();
    json_object_set_new(request->reply, "fields", state->fields);
    state->root = scn_field_root(state->schema, id, scn_entity_parse(state->entity, &state->arena));
    add_fields(state, state->root, (scn_path){0});
    scn_revision_filter filter = {request->room->id, request->head.revision, .entity = id,
                                  .latest_only = true};
    scn_revisions_search(db, &filter, credit_changes, state);
    scn_revision first;
    bool whole = scn_revisions_floor(db, filter.scene) == 1 &&
                 scn_revisions_find(db, filter.scene, 1, &first);
    credit(state, (scn_path){0}, whole ? &first : NULL);
    for (size_t i = 0; i < state->merged.count; i++) {
        look_behind_merge(state, db, filter.scene, state->merged.items[i]);
    }
    return true;
}

static void describe_entity(scn_request *request, const scn_scene *scene,
                            const scn_entity *entity) {
    blaming *state = request->state;
    state->entity = scn_entity_retain(entity);
    state->schema = scn_schema_retain(scn_scene_schema(scene));
    scn_set_str(scn_request_reply(request), "entity", scn_entity_id(state->entity));
    scn_set_str(request->reply, "name", scn_scene_name_of(scene, state->entity, &state->arena));
    if (!scn_scene_find(scene, scn_entity_id(state->entity))) {
        scn_set_bool(request->reply, "deleted", true);
    }
}

static void start_search(scn_request *request) {
    scn_request_work(request, SCN_JOB_QUICK, search_history, NULL);
}

void scn_handle_blame(scn_request *request) {
    blaming *state = scn_request_state(request, sizeof *state, release_blaming);
    state->lookup = (scn_entity_query){describe_entity, start_search};
    scn_look_up_entity(request);
}
