// Makes the new entities that changes put into a scene.
#include "common/dialect/shape.h"
#include "common/scene/envelope.h"
#include "common/scene/reader.h"
#include "common/schema/schema.h"
#include "common/yaml/lines.h"
#include "common/yaml/route.h"

// The levels that are left for an entity's text, once it stands in the file.
static int nesting_left(const scn_scene *scene, const scn_piece *piece) {
    if (scn_is_settings(piece->id)) {
        return SCN_MAX_NESTING;
    }
    bool has_dash = scn_dash_at(piece->text, scn_skip_trivia(piece->text, 0));
    int left = SCN_MAX_NESTING - (int)scene->list_path.count - !has_dash;
    return left > 0 ? left : 1;
}

static bool within_limits(const scn_scene *scene, const scn_piece *piece, size_t old_size,
                          scn_error *error) {
    if (piece->text.len <= old_size) {
        return true;
    }
    if (piece->text.len > SCN_MAX_ENTITY_BYTES) {
        return scn_fail(error, SCN_LIMIT,
                        "it would be past the limit of %zu MiB for one entity; split it",
                        SCN_MAX_ENTITY_BYTES >> 20);
    }
    size_t growth = (piece->text.len - old_size) * (scene->encoding.utf16 ? 2 : 1);
    return scn_scene_bytes(scene) + growth <= SCN_MAX_SCENE_BYTES ||
           scn_fail(error, SCN_LIMIT, "the scene would be past its limit of %zu GiB; split it",
                    SCN_MAX_SCENE_BYTES >> 30);
}

static bool check_settings(const scn_scene *scene, const scn_node *root, scn_arena *arena,
                           scn_error *error) {
    static const char misleading[] =
        "that key would be read as an entity or as the entity list; give it another name";
    const scn_node *list = root;
    for (size_t i = 0; list && i < scene->list_path.count; i++) {
        if (list->kind != SCN_MAP && !scn_node_is_null(list)) {
            return scn_fail(error, SCN_BAD_INPUT,
                            "%.*s holds the entity list, so it must stay a map",
                            SCN_FMT(list->key));
        }
        list = scn_node_get(list, scene->list_path.keys[i]);
    }
    if (!scn_list_is_empty(list)) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "the entity list is not a setting; create or delete entities instead");
    }
    if (scn_find_second_list(root, scene->list_path) || scn_find_stray(root, scene->list_path)) {
        return scn_fail(error, SCN_BAD_INPUT, "%s", misleading);
    }
    // A reader must find the list where it is, or else find none.
    scn_path found = scn_find_list(root, arena);
    bool misleads = found.count == 0 ||
                    (!scn_path_equal(found, scene->list_path) && scn_node_get(root, found.keys[0]));
    if (misleads && scene->schema->list_path.count && found.count && list) {
        return true;
    }
    return !misleads || scn_fail(error, SCN_BAD_INPUT, "%s", misleading);
}

// A key of stray bytes that comes to stand first could pass for a byte order mark.
static bool keeps_encoding(const scn_scene *scene, scn_str text, scn_error *error) {
    scn_buf storage = {0};
    scn_encoding seen = {0};
    bool decoded = scene->encoding.marked || scn_decode(text, "", &storage, &text, &seen, NULL);
    scn_buf_free(&storage);
    return (decoded && !seen.marked && !seen.utf16) ||
           scn_fail(error, SCN_BAD_INPUT,
                    "the file would begin with bytes that name another encoding; rename that key");
}

// Sets `key_slash`, when the id is the one in the text with a name after it.
static bool check_id(scn_piece *piece, const scn_node *root, scn_path path, scn_arena *arena,
                     scn_error *error) {
    scn_str held = scn_id_at(root, path);
    bool keyed = piece->id.len > held.len && piece->id.ptr[held.len] == '/';
    piece->key_slash = keyed ? held.len : 0;
    if (held.len == 0 ||
        !scn_str_equal(held, keyed ? scn_str_slice(piece->id, 0, held.len) : piece->id)) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "%.*s must hold the entity's id, which cannot be changed; create another "
                        "entity instead",
                        SCN_FMT(scn_path_text(arena, path)));
    }
    const scn_node *second = scn_find_undashed(root);
    return !second ||
           scn_fail(error, SCN_BAD_INPUT, "an entity has only one %.*s key", SCN_FMT(second->key));
}

// An empty scene takes its spelling of ids from its first entity.
static scn_path id_path_for(const scn_scene *scene, const scn_node *root, scn_arena *arena) {
    bool open = scene->index.count == 0 && scene->schema->id_path.count == 0;
    scn_path path = open ? scn_find_id(root, arena) : (scn_path){0};
    return path.count ? path : scene->id_path;
}

// Any entity may come to be the first, from which a reader learns where ids are. A new key such as
// `guid` is harmless only if the other entities show that their label is the id.
static bool keeps_id_readable(const scn_scene *scene, const scn_entity *old, const scn_node *root,
                              scn_arena *arena, scn_error *error) {
    if (scene->schema->id_path.count) {
        return true;
    }
    scn_path usual = id_path_for(scene, root, arena);
    scn_path path = scn_find_id(root, arena);
    bool has_company = scene->index.count > (old ? 1 : 0);
    if (scn_path_equal(path, usual) ||
        (has_company && scn_path_equal(scn_find_label_id(root, arena), usual))) {
        return true;
    }
    if (old && scn_path_equal(path, scn_find_id(scn_entity_parse(old, arena), arena))) {
        return true;
    }
    if (path.count == 0) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "its id would not be recognised; spell it as the other entities do, or use "
                        "a schema that says where the id is");
    }
    return scn_fail(error, SCN_BAD_INPUT,
                    "%.*s would be read as the entity's id; use another key, or a schema that says "
                    "where the id is",
                    SCN_FMT(scn_path_text(arena, path)));
}

// With no key, or under one that engines do not use, a reader knows the list only by its entities.
static bool keeps_list_readable(const scn_scene *scene, const scn_entity *old, const scn_node *root,
                                scn_arena *arena, scn_error *error) {
    scn_omissions omitted = scene->envelope.omitted;
    if (old && omitted.dash &&
        (omitted.key ? scn_find_list(root, arena).count > 0
                     : !scn_is_plainly_entity(root, arena))) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "the file would no longer be read as one entity; keep its first key, and "
                        "give no component the name of an entity list");
    }
    if (scene->schema->list_path.count ||
        scn_is_list_key(scene->list_path.keys[scene->list_path.count - 1]) ||
        scn_is_plainly_entity(root, arena) ||
        (old && !scn_is_plainly_entity(scn_entity_parse(old, arena), arena))) {
        return true;
    }
    return scn_fail(error, SCN_BAD_INPUT,
                    "it would no longer be recognised as an entity; use a schema that says where "
                    "the list and the id are");
}

// Parses and judges a new text, which lies in `arena`, and makes the entity.
static scn_entity *finish(const scn_scene *scene, scn_piece *piece, const scn_entity *old,
                          scn_arena *arena, const scn_node **parsed, scn_error *error) {
    bool is_settings = scn_is_settings(piece->id);
    const scn_node *root = NULL;
    if (within_limits(scene, piece, old ? scn_entity_text(old).len : 0, error)) {
        root = scn_piece_map(scn_piece_parse(piece, arena, nesting_left(scene, piece), error));
    }
    bool accepted = root && (is_settings ? check_settings(scene, root, arena, error) &&
                                               keeps_encoding(scene, piece->text, error)
                                         : check_id(piece, root, id_path_for(scene, root, arena),
                                                    arena, error) &&
                                               keeps_id_readable(scene, old, root, arena, error) &&
                                               keeps_list_readable(scene, old, root, arena, error));
    if (!accepted) {
        scn_error_context(error, "entity %.*s", SCN_FMT(piece->id));
        return NULL;
    }
    scn_entity *entity = scn_entity_new(piece);
    if (is_settings) {
        scn_entity *fitted = scn_envelope_with(scene, entity).settings;
        scn_entity_release(entity);
        entity = fitted;
        piece->text = scn_str_copy(arena, scn_entity_text(entity));
        root = scn_piece_parse(piece, arena, 0, NULL);
    }
    if (parsed) {
        *parsed = root;
    }
    return entity;
}

scn_entity *scn_entity_make(const scn_scene *scene, scn_str id, const scn_node *root,
                            scn_arena *arena, const scn_node **parsed, scn_error *error) {
    if (!root || root->kind != SCN_MAP) {
        scn_fail(error, SCN_BAD_INPUT, "entity %.*s: an entity is a map of its id and components",
                 SCN_FMT(id));
        return NULL;
    }
    const scn_entity *old = scn_scene_find(scene, id);
    if (!old && scene->index.count >= SCN_MAX_ENTITIES) {
        scn_fail(error, SCN_LIMIT, "the scene is at its limit of %zu entities; split it",
                 SCN_MAX_ENTITIES);
        return NULL;
    }
    scn_piece piece = {.id = id};
    if (scn_is_settings(id)) {
        scn_buf text = {0};
        scn_write_document(&text, root, &scene->style);
        piece.text = scn_buf_move(&text, arena);
    } else {
        scn_opening opening = scn_envelope_opening(scene, arena);
        scn_opening_spell(&opening, scene, root, arena, &piece);
        scn_entity_release(opening.envelope.settings);
    }
    return finish(scene, &piece, old, arena, parsed, error);
}

// Removing an entity's last key can leave a comment at its end that a reader would give to the next
// entity. Indenting it keeps it where it is.
static void keep_last_comments(scn_buf *text, const scn_node *foreign, scn_arena *arena) {
    scn_str whole = scn_buf_str(text);
    const scn_node *root = scn_parse(arena, whole, &(scn_parse_options){.foreign = foreign}, NULL);
    if (!root || root->kind != SCN_LIST) {
        return;
    }
    size_t column = scn_column_at(whole, root->items->entry);
    size_t line = scn_line_after(whole, root->end);
    scn_str tail = scn_str_copy(arena, scn_str_slice(whole, line, whole.len));
    scn_buf_set_len(text, line);
    scn_add_comments_past(text, tail, column);
}

static scn_style style_for(const scn_scene *scene, const scn_piece *piece,
                           const scn_splice *splice) {
    scn_style style = scene->style;
    // A scalar, or a vector in place of another, looks the same in any style. Most changes are
    // these.
    const scn_node *old =
        splice->kind == SCN_SPLICE_REPLACE ? &splice->container->items[splice->index] : NULL;
    if (piece->plain && old &&
        (splice->value->kind == SCN_SCALAR ||
         (old->flow && old->count && old->kind == splice->value->kind))) {
        return style;
    }
    scn_style_learn(&style, piece->text);
    // The empty list in the settings only marks the place of the entities.
    if (scn_is_settings(piece->id)) {
        style.empty_in_line = scene->style.empty_in_line;
    }
    return style;
}

static void splice_piece(const scn_scene *scene, scn_piece *piece, const scn_splice *splice,
                         scn_arena *arena) {
    scn_style style = style_for(scene, piece, splice);
    bool borrows = piece->spelling.len > 0;
    scn_parse_options any = {0};
    const scn_node *foreign = borrows ? scn_parse(arena, piece->borrowed, &any, NULL) : NULL;
    scn_buf text = {0};
    scn_buf_reserve(&text, piece->text.len + 64);
    if (piece->plain && !borrows) {
        scn_splice_plain(&text, piece->text, NULL, splice, &style);
    } else {
        scn_route route =
            scn_route_to(scn_parse(arena, piece->text, &any, NULL), splice->container);
        scn_splice_any(&text, borrows ? piece->spelling : piece->text, foreign, &route, splice,
                       &style);
    }
    if (splice->kind == SCN_SPLICE_REMOVE && memchr(text.ptr, '#', text.len)) {
        keep_last_comments(&text, foreign, arena);
    }
    piece->text = scn_buf_move(&text, arena);
    if (scene->envelope.omitted.dash && !scn_is_settings(piece->id)) {
        piece->text = scn_empty_blank_lines(piece->text, scene->envelope.omitted, arena);
    }
    if (borrows) {
        piece->spelling = piece->text;
        scn_piece_resolve(piece, arena);
    }
}

scn_entity *scn_entity_splice(const scn_scene *scene, const scn_entity *entity,
                              const scn_splice *splice, scn_arena *arena, const scn_node **parsed,
                              scn_error *error) {
    scn_piece piece = scn_entity_piece(entity);
    splice_piece(scene, &piece, splice, arena);
    return finish(scene, &piece, entity, arena, parsed, error);
}

// Puts `id` wherever the entity states `old` as its own: at the id's path, and in a label beside
// it.
static bool restate_id(const scn_scene *scene, scn_piece *piece, scn_str old, scn_arena *arena) {
    const scn_node *root = scn_piece_map(scn_piece_parse(piece, arena, 0, NULL));
    scn_path path = scene->id_path;
    const scn_node *holder = scn_path_follow(root, (scn_path){path.keys, path.count - 1});
    const scn_node *stated = scn_node_get(holder, path.keys[path.count - 1]);
    for (size_t i = 0; !scn_str_equal(stated->text, old) && i < root->count; i++) {
        if (scn_is_label_key(root->items[i].key)) {
            holder = root;
            stated = &root->items[i];
        }
    }
    if (!scn_str_equal(stated->text, old)) {
        return false;
    }
    scn_node value = scn_node_plain(piece->id);
    if (scn_str_starts(stated->spelling, "\"") && scn_id_is_distinctive(piece->id)) {
        value.plain = false;
        value.spelling = scn_str_format(arena, "\"%.*s\"", SCN_FMT(piece->id));
    }
    scn_splice splice = {SCN_SPLICE_REPLACE, holder, (size_t)(stated - holder->items),
                         .value = &value};
    splice_piece(scene, piece, &splice, arena);
    return true;
}

static scn_entity *with_id(const scn_scene *scene, const scn_entity *entity, scn_str id,
                           scn_arena *arena) {
    scn_piece piece = scn_entity_piece(entity);
    scn_str old = scn_entity_written_id(entity);
    if (id.len == 0 && !piece.key_slash) {
        return scn_entity_retain(entity);
    }
    piece.id = id.len ? id : old;
    piece.key_slash = 0;
    for (bool more = !scn_str_equal(piece.id, old); more;) {
        more = restate_id(scene, &piece, old, arena);
    }
    return scn_entity_new(&piece);
}

scn_scene *scn_scene_with_ids(const scn_scene *scene, const scn_str *ids, scn_error *error) {
    scn_scene *copy = scn_scene_without_entities(scene);
    scn_arena arena = {0};
    size_t cursor = 0;
    for (size_t i = 0; copy && i < scene->index.count; i++) {
        scn_arena_reset(&arena);
        scn_entity *entity = with_id(scene, scn_scene_next(scene, &cursor), ids[i], &arena);
        if (scn_scene_append(copy, entity)) {
            continue;
        }
        scn_fail(error, SCN_BAD_INPUT, "the id %.*s is repeated; run `scenesync fix` on the file",
                 SCN_FMT(scn_entity_id(entity)));
        scn_entity_release(entity);
        scn_scene_free(copy);
        copy = NULL;
    }
    scn_arena_free(&arena);
    return copy;
}
