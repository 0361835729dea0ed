// Makes the new entities that changes put into a scene.
#include "common/dialect/shape.h"
#include "common/scene/envelope.h"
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

// Parses and judges a new text, which lies in `arena`, and makes the entity.
static scn_entity *finish(const scn_scene *scene, scn_piece *piece, const scn_entity *old,
                          scn_arena *arena, const scn_node **parsed, scn_error *error) {
    bool is_settings = scn_is_settings(piece->id);
    const scn_node *root = NULL;
    if (within_limits(scene, piece, old ? scn_entity_text(old).len : 0, error)) {
        root = scn_piece_map(scn_piece_parse(piece, arena, nesting_left(scene, piece), error));
    }
    bool accepted = root &&
                    (is_settings || check_id(piece, root, scn_envelope_id_path(scene, root, arena),
                                             arena, error)) &&
                    scn_envelope_accepts(scene, piece, old, root, arena, error);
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
        scn_envelope_spell(scene, root, arena, &piece);
    }
    return finish(scene, &piece, old, arena, parsed, error);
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
        scn_envelope_keep_comments(&text, foreign, arena);
    }
    piece->text = scn_buf_move(&text, arena);
    if (!scn_is_settings(piece->id)) {
        piece->text = scn_envelope_tidy(scene, piece->text, arena);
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
