// The quick way of reading. It holds one entity's nodes at a time.
#include "common/dialect/shape.h"
#include "common/scene/reader.h"
#include "common/schema/schema.h"
#include "common/yaml/lines.h"

// Anchors reach across pieces, and their limit is the file's, so they are left to the whole parse.
static const scn_node *parse_alone(scn_piece *piece, int nesting, scn_arena *arena) {
    const scn_node *root = scn_parse_plain(arena, piece->text, nesting);
    piece->plain = root != NULL;
    if (root) {
        return root;
    }
    scn_anchors anchors = {0};
    scn_parse_options options = {.nesting = nesting, .expansion = 1, .anchors = &anchors};
    root = scn_parse_libyaml(arena, piece->text, &options, NULL);
    bool anchored = anchors.defined.count > 0;
    scn_anchors_free(&anchors);
    return anchored ? NULL : root;
}

static void end_line(scn_buf *text, const scn_envelope *envelope) {
    if (!scn_str_ends(scn_buf_str(text), "\n")) {
        scn_buf_add(text, scn_line_break(envelope->missing_break == 2));
    }
}

static bool read_settings(scn_reader *reader, const scn_split *split) {
    scn_scene *scene = reader->scene;
    scn_buf text = {0};
    scn_split_settings(&text, reader->text, split, &scene->envelope);
    end_line(&text, &scene->envelope);
    scn_piece piece = {.id = SCN_STR(SCN_SETTINGS_ID), .text = scn_buf_move(&text, &reader->arena)};
    const scn_node *root = parse_alone(&piece, SCN_MAX_NESTING, &reader->arena);
    if (!root || root->kind != SCN_MAP) {
        return false;
    }
    scn_reader_find_list(reader, root);
    scn_envelope found = scene->envelope;
    scene->envelope.settings = scn_entity_new(&piece);
    return scene->list_path.count && scn_split_locate(&found, piece.text, root, scene->list_path) &&
           found.cut_start == scene->envelope.cut_start &&
           scn_column_at(piece.text, scn_path_follow(root, scene->list_path)->entry) ==
               split->key_column &&
           !scn_find_second_list(root, scene->list_path) && !scn_find_stray(root, scene->list_path);
}

// What follows the first `key: ` that begins a line, which is nearly always the id.
static scn_str guess_id(scn_str text, scn_str key) {
    for (size_t line = 0, next; line < text.len; line = next) {
        next = scn_line_after(text, line);
        size_t at = line;
        while (at < next && (text.ptr[at] == ' ' || text.ptr[at] == '-')) {
            at++;
        }
        if (next - at <= key.len + 2 || text.ptr[at + key.len] != ':' ||
            memcmp(text.ptr + at, key.ptr, key.len) != 0) {
            continue;
        }
        size_t start = at + key.len + 2;
        start += text.ptr[start] == '"' || text.ptr[start] == '\'';
        for (at = start; at < next && text.ptr[at] > '"' && text.ptr[at] != '\'';) {
            at++;
        }
        return scn_str_slice(text, start, at);
    }
    return (scn_str){0};
}

// An earlier version of the scene, and the slot of the entity last shared with it.
typedef struct earlier {
    const scn_scene *scene;
    size_t slot;
} earlier;

static scn_entity *share_slot(earlier *like, size_t slot, scn_str text) {
    const scn_entity *old = like->scene->slots.items[slot].entity;
    if (!old || !scn_str_equal(scn_entity_text(old), text)) {
        return NULL;
    }
    scn_piece piece = scn_entity_piece(old);
    like->slot = slot;
    return piece.key_slash || piece.spelling.len ? NULL : scn_entity_retain(old);
}

static scn_entity *share_id(earlier *like, scn_str id, scn_str text) {
    return like->scene ? share_slot(like, scn_scene_slot(like->scene, id), text) : NULL;
}

// Editors keep the order or reverse it, so a neighbour of the last one is tried first.
static scn_entity *share_unparsed(earlier *like, scn_str id_key, scn_str text) {
    if (!like->scene) {
        return NULL;
    }
    scn_slot last = like->scene->slots.items[like->slot];
    scn_entity *entity = share_slot(like, last.next, text);
    if (!entity) {
        entity = share_slot(like, last.previous, text);
    }
    return entity ? entity : share_id(like, guess_id(text, id_key), text);
}

static scn_entity *read_entity(scn_reader *reader, earlier *like, scn_str text,
                               scn_arena *scratch) {
    const scn_scene *scene = reader->scene;
    scn_entity *entity = share_unparsed(like, scene->id_path.keys[scene->id_path.count - 1], text);
    if (entity) {
        return entity;
    }
    scn_arena_reset(scratch);
    scn_piece piece = {.text = text};
    int nesting = SCN_MAX_NESTING - (int)scene->list_path.count;
    const scn_node *root = scn_piece_map(parse_alone(&piece, nesting, scratch));
    const char *cause;
    if (!root || scn_reader_take_id(reader, root, &piece, &cause)) {
        return NULL;
    }
    entity = share_id(like, piece.id, text);
    return entity ? entity : scn_entity_new(&piece);
}

static scn_str text_of(scn_reader *reader, scn_span span) {
    scn_str text = scn_str_slice(reader->text, span.start, span.end);
    if (span.end < reader->text.len || scn_str_ends(text, "\n")) {
        return text;
    }
    scn_buf whole = {0};
    scn_buf_add(&whole, text);
    end_line(&whole, &reader->scene->envelope);
    return scn_buf_move(&whole, &reader->arena);
}

static bool read_entities(scn_reader *reader, const scn_split *split) {
    const scn_scene *scene = reader->scene;
    scn_piece first = {.text = text_of(reader, split->entities.items[0])};
    const scn_node *root = scn_piece_map(parse_alone(&first, 0, &reader->arena));
    if (!root) {
        return false;
    }
    scn_reader_find_id(reader, root);
    // Where two keys could be the id, it takes every entity to choose between them.
    scn_path rival = scn_reader_rival_id(reader, root);
    if (rival.count && !scn_str_equal(scn_id_at(root, scene->id_path), scn_id_at(root, rival))) {
        return false;
    }
    earlier like = {reader->options->like, 0};
    if (like.scene && !(scn_path_equal(like.scene->id_path, scene->id_path) &&
                        like.scene->list_path.count == scene->list_path.count)) {
        like.scene = NULL;
    }
    scn_arena scratch = {0};
    for (size_t i = 0; i < split->entities.count; i++) {
        scn_span span = split->entities.items[i];
        scn_entity *entity = read_entity(reader, &like, text_of(reader, span), &scratch);
        if (!entity) {
            break;
        }
        SCN_PUSH(reader->entities, entity);
        SCN_PUSH(reader->offsets, scn_skip_trivia(reader->text, span.start));
    }
    scn_arena_free(&scratch);
    return reader->entities.count == split->entities.count;
}

bool scn_read_by_lines(scn_reader *reader) {
    scn_path path = reader->scene->schema->list_path;
    scn_split split = {0};
    bool whole = scn_split_lines(reader->text, path.count ? path.keys[path.count - 1] : SCN_STR(""),
                                 &split) &&
                 scn_reader_check_size(reader, &split) && read_settings(reader, &split) &&
                 read_entities(reader, &split);
    free(split.entities.items);
    return whole;
}
