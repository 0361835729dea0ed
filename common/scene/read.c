#include "common/base/number.h"
#include "common/dialect/shape.h"
#include "common/scene/dialect.h"
#include "common/scene/envelope.h"
#include "common/scene/pair.h"
#include "common/scene/reader.h"
#include "common/schema/schema.h"
#include "common/yaml/lines.h"

const char scn_undashed_cause[] =
    "an entity begins here without its list dash, so the entities would be read as one. The "
    "program that wrote this did not begin a sequence; put '- ' before the first key of each "
    "entity";

static size_t line_at(const scn_reader *reader, size_t offset) {
    size_t line = scn_line_at(reader->text, offset);
    return line - (reader->added_line && line > reader->added_line);
}

bool scn_reader_refuse(const scn_reader *reader, scn_status status, size_t offset,
                       const char *cause) {
    return scn_fail(reader->error, status, "%s:%zu: %s", reader->options->file,
                    line_at(reader, offset), cause);
}

bool scn_reader_check_size(scn_reader *reader, const scn_split *split) {
    scn_arena *arena = &reader->arena;
    for (size_t i = 0; i < split->entities.count; i++) {
        scn_span span = split->entities.items[i];
        reader->past_limit = i == SCN_MAX_ENTITIES || span.end - span.start > SCN_MAX_ENTITY_BYTES;
        if (!reader->past_limit) {
            continue;
        }
        scn_str cause =
            i == SCN_MAX_ENTITIES
                ? scn_str_format(arena, "the scene is past its limit of %zu entities; split it", i)
                : scn_str_format(arena,
                                 "this is past the limit of %zu MiB for one entity; split it",
                                 SCN_MAX_ENTITY_BYTES >> 20);
        return scn_reader_refuse(reader, SCN_LIMIT, span.start, cause.ptr);
    }
    return true;
}

void scn_reader_find_list(scn_reader *reader, const scn_node *root) {
    scn_scene *scene = reader->scene;
    scn_path path = scene->schema->list_path;
    scn_path stored = scene->schema->found_list_path;
    if (!path.count && reader->options->dialect.len && scn_path_follow(root, stored)) {
        path = stored;
    }
    scene->list_path =
        scn_path_copy(&scene->arena, path.count ? path : scn_find_list(root, &reader->arena));
}

// Where the schema or a stored dialect says that ids are; empty when that is for the file to show.
static scn_path given_id_path(const scn_reader *reader, const scn_node *first) {
    const scn_schema *schema = reader->scene->schema;
    bool stored = !schema->id_path.count && reader->options->dialect.len && first &&
                  scn_id_at(first, schema->found_id_path).len;
    return stored ? schema->found_id_path : schema->id_path;
}

void scn_reader_find_id(scn_reader *reader, const scn_node *first) {
    scn_scene *scene = reader->scene;
    scn_path path = given_id_path(reader, first);
    if (path.count == 0 && first) {
        path = scn_find_id(first, &reader->arena);
    }
    if (path.count == 0) {
        scn_str list = scene->list_path.keys[scene->list_path.count - 1];
        path = scn_path_join(&reader->arena, path,
                             scn_str_is(list, "Actors") ? SCN_STR("Actor") : SCN_STR("Entity"));
    }
    scene->id_path = scn_path_copy(&scene->arena, path);
}

scn_path scn_reader_rival_id(scn_reader *reader, const scn_node *first) {
    scn_path label = scn_find_label_id(first, &reader->arena);
    bool settled =
        given_id_path(reader, first).count || scn_path_equal(label, reader->scene->id_path);
    return settled ? (scn_path){0} : label;
}

// Whether what stands in the place of the id is a name, with the real id beside it.
static bool has_id_elsewhere(const scn_scene *scene, const scn_node *entity, scn_str id) {
    if (scene->schema->id_path.count || scn_is_integer(id) || scn_id_is_distinctive(id)) {
        return false;
    }
    scn_arena arena = {0};
    scn_str found = scn_id_at(entity, scn_find_id(entity, &arena));
    scn_arena_free(&arena);
    return found.len && !scn_str_equal(found, id) && scn_is_label_key(scene->id_path.keys[0]);
}

const scn_node *scn_reader_take_id(const scn_reader *reader, const scn_node *entity,
                                   scn_piece *piece, const char **cause) {
    const scn_node *second = scn_find_undashed(entity);
    piece->id = scn_id_at(entity, reader->scene->id_path);
    if (second) {
        *cause = scn_undashed_cause;
    } else if (entity->kind != SCN_MAP) {
        *cause = "this item of the entity list is not an entity; remove it, or restore the file if "
                 "it was cut short";
    } else if (piece->id.len == 0) {
        *cause = "this entity has no id where one is expected; give it one, or name the id's "
                 "key in a schema";
    } else if (has_id_elsewhere(reader->scene, entity, piece->id)) {
        *cause = "this entity has an id beside its name, but the first entity has none; give that "
                 "one an id, or name the id's key in a schema";
    } else if (scn_is_settings(piece->id)) {
        *cause = "the id 'scene' stands for the scene's settings; give this entity another";
    } else {
        return NULL;
    }
    return second ? second : entity;
}

const scn_node *scn_find_second_list(const scn_node *root, scn_path list_path) {
    for (size_t depth = 0; root && depth < list_path.count; depth++) {
        const scn_node *first = scn_node_get(root, list_path.keys[depth]);
        for (const scn_node *entry = first; entry && ++entry < root->items + root->count;) {
            if (entry->count && scn_str_equal(entry->key, first->key)) {
                return entry;
            }
        }
        root = first;
    }
    return NULL;
}

const scn_node *scn_find_stray(const scn_node *root, scn_path list_path) {
    const scn_node *holder = scn_path_follow(root, (scn_path){list_path.keys, list_path.count - 1});
    const scn_node *list = scn_path_follow(root, list_path);
    if (!list) {
        return NULL;
    }
    // One `Entity:` by itself may be a setting, such as a prefab's root. One with components is
    // not.
    for (const scn_node *entry = list + 1; entry + 1 < holder->items + holder->count; entry++) {
        if (scn_is_label_key(entry->key) && entry[1].kind == SCN_MAP) {
            return entry;
        }
    }
    return scn_find_undashed(holder);
}

static size_t line_of_entity(const scn_reader *reader, size_t index) {
    return line_at(reader, scn_skip_trivia(reader->text, reader->offsets.items[index]));
}

static bool refuse_repeat(const scn_reader *reader, size_t second) {
    scn_str id = scn_entity_id(reader->entities.items[second]);
    size_t first = 0;
    while (!scn_str_equal(scn_entity_id(reader->entities.items[first]), id)) {
        first++;
    }
    size_t line = line_of_entity(reader, second);
    return scn_fail(reader->error, SCN_BAD_INPUT,
                    "%s:%zu: the id %.*s is repeated: the entities on line %zu and line %zu both "
                    "have it; run `scenesync fix` on the file to give fresh ids",
                    reader->options->file, line, SCN_FMT(id), line_of_entity(reader, first), line);
}

// Hands the entities to the scene.
static bool add_entities(scn_reader *reader) {
    const scn_read_options *options = reader->options;
    scn_scene *scene = reader->scene;
    size_t count = reader->entities.count;
    bool by_name = options->allow_repeated_ids && options->like && options->like->keyed;
    size_t added = 0;
    if (reader->shared.count && scn_scene_fill_like(scene, options->like, reader->entities.items,
                                                    reader->shared.items, count)) {
        added = count;
    } else {
        scn_table_reserve(&scene->index, count);
    }
    while (!by_name && added < count && scn_scene_append(scene, reader->entities.items[added])) {
        added++;
    }
    if (added < count) {
        scn_scene_forget_entities(scene);
        if (!options->allow_repeated_ids) {
            return refuse_repeat(reader, added);
        }
        scn_add_with_keys(scene, reader->entities.items, count, options->like);
    }
    reader->entities.count = 0;
    return true;
}

static void forget_entities(scn_reader *reader) {
    for (size_t i = 0; i < reader->entities.count; i++) {
        scn_entity_release(reader->entities.items[i]);
    }
    reader->entities.count = reader->offsets.count = reader->shared.count = 0;
}

// To YAML as yaml-cpp reads it, such a file is a single line. A list in brackets may well be one.
static bool has_bare_returns(scn_str text) {
    return !memchr(text.ptr, '\n', text.len) && memchr(text.ptr, '\r', text.len - 1) &&
           !scn_str_contains(text, SCN_STR("[{"));
}

static bool read_text(scn_reader *reader, scn_read_way way) {
    scn_envelope blank = {0};
    if (reader->text.len == 0) {
        return scn_reader_refuse(reader, SCN_BAD_INPUT, 0,
                                 "the file is empty (zero bytes), as after a save that failed; "
                                 "restore it, or start a scene with `scenesync new`");
    }
    if (scn_is_unity_text(reader->text)) {
        return scn_reader_refuse(reader, SCN_BAD_INPUT, 0,
                                 "this is a Unity file, and Unity's format is not supported; merge "
                                 "it with Unity's own UnityYAMLMerge");
    }
    if (has_bare_returns(reader->text)) {
        return scn_reader_refuse(
            reader, SCN_BAD_INPUT, 0,
            "lines end with a carriage return alone; save the file with LF or CRLF endings");
    }
    if (!scn_str_ends(reader->text, "\n")) {
        blank.missing_break = scn_line_break(scn_uses_crlf(reader->text)).len;
    }
    reader->scene->envelope = blank;
    if (way != SCN_READ_BY_NODES && scn_read_by_lines(reader)) {
        return true;
    }
    if (reader->past_limit || way == SCN_READ_BY_LINES) {
        return false;
    }
    forget_entities(reader);
    scn_entity_release(reader->scene->envelope.settings);
    reader->scene->envelope = blank;
    reader->fit = SCN_FIT_NO_ENTITY;
    return scn_read_by_nodes(reader);
}

// Only the rare forms, which are not written back as one piece after another, need this.
static bool check_round_trip(const scn_reader *reader, scn_str bytes) {
    const scn_scene *scene = reader->scene;
    bool rare = scene->borrowers || scn_entity_piece(scene->envelope.settings).spelling.len ||
                scene->envelope.omitted.key || scene->envelope.omitted.dash;
    return !rare || scn_scene_is_text(scene, bytes) ||
           scn_reader_refuse(reader, SCN_BAD_INPUT, 0,
                             "the entities are laid out in a way that could not be written back; "
                             "put them in an indented list, each after a dash");
}

scn_scene *scn_scene_read_by(scn_read_way way, scn_str bytes, const scn_read_options *options,
                             scn_error *error) {
    scn_read_options given = options ? *options : (scn_read_options){0};
    given.file = given.file ? given.file : "scene";
    if (bytes.len > SCN_MAX_SCENE_BYTES) {
        scn_fail(error, SCN_LIMIT,
                 "%s:1: the file is past the limit of %zu GiB for a scene; split it", given.file,
                 SCN_MAX_SCENE_BYTES >> 30);
        return NULL;
    }
    if (!given.schema && given.like) {
        given.schema = given.like->schema;
    }
    scn_scene *scene = scn_scene_new(given.schema);
    scn_reader reader = {.options = &given,
                         .error = error,
                         .scene = scene,
                         .candidate = given.schema ? NULL : scn_schema_candidate(given.file)};
    scn_buf decoded = {0};
    bool whole = (!given.dialect.len || scn_scene_set_dialect(scene, given.dialect, error)) &&
                 scn_decode(bytes, given.file, &decoded, &reader.text, &scene->encoding, error) &&
                 read_text(&reader, way) && add_entities(&reader) &&
                 check_round_trip(&reader, bytes);
    if (whole && !given.schema) {
        scn_scene_take_schema(scene, scn_schema_pick(scene, reader.candidate, reader.fit));
    }
    forget_entities(&reader);
    if (whole && reader.backing && reader.backing->refs > 1) {
        reader.backing->bytes = *given.spare;
        *given.spare = (scn_buf){0};
    }
    scn_backing_release(reader.backing);
    scn_schema_release(reader.candidate);
    free(reader.shared.items);
    free((void *)reader.entities.items);
    free(reader.offsets.items);
    scn_arena_free(&reader.arena);
    scn_buf_free(&decoded);
    if (!whole) {
        scn_scene_free(scene);
        return NULL;
    }
    scene->style = scn_envelope_style(scene);
    if (!given.dialect.len) {
        scn_scene_find_dialect(scene, given.like);
    } else if (!given.schema) {
        scn_scene_set_dialect(scene, given.dialect, NULL);
    }
    return scene;
}

scn_scene *scn_scene_read(scn_str bytes, const scn_read_options *options, scn_error *error) {
    return scn_scene_read_by(SCN_READ_EITHER, bytes, options, error);
}

bool scn_scene_is_recognised(const scn_scene *scene, const char *file, scn_error *error) {
    if (scn_scene_count(scene)) {
        return true;
    }
    scn_arena arena = {0};
    const scn_entity *settings = scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID));
    const scn_node *root = scn_entity_parse(settings, &arena);
    const scn_node *list = scn_find_unread_list(root);
    bool recognised = scn_path_follow(root, scene->list_path) || (!list && scn_has_scene_key(root));
    if (!recognised && list) {
        scn_fail(error, SCN_BAD_INPUT,
                 "no entity is recognised in this file; if %.*s lists them, give --schema a file "
                 "that names their List and Id, and if it is an empty scene, add `Entities: []`",
                 SCN_FMT(list->key));
    } else if (!recognised) {
        scn_fail(error, SCN_BAD_INPUT,
                 "no entity is recognised in this file, which does not look like a scene; check "
                 "its name, or add `Entities: []` if it is an empty one");
    }
    if (!recognised && file) {
        scn_error_context(error, "%s:%zu", file,
                          list ? scn_line_at(scn_entity_text(settings), list->entry) : 1);
    }
    scn_arena_free(&arena);
    return recognised;
}
