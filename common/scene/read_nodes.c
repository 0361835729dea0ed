// The thorough way of reading: every form, and a plain answer for a file that cannot be read.
#include "common/dialect/shape.h"
#include "common/scene/omissions.h"
#include "common/scene/reader.h"
#include "common/schema/schema.h"
#include "common/yaml/emit.h"
#include "common/yaml/lines.h"

enum {
    LARGE_FILE = 16 << 20
};

typedef struct document {
    scn_reader *reader;
    const scn_node *root;
    const scn_node *list;
    scn_anchors anchors;
    size_t next_alias;
    scn_split split;
    scn_arena nodes;
    scn_arena scratch;
} document;

static const char inseparable[] =
    "this cannot be read apart from the rest of the file; write the entities as an indented list, "
    "each after a dash, with no alias of the list and no anchor defined twice";

static bool refuse(const document *d, size_t offset, const char *cause) {
    return scn_reader_refuse(d->reader, SCN_BAD_INPUT, offset, cause);
}

static bool parse(document *d, scn_error *error) {
    scn_reader *reader = d->reader;
    scn_anchors_free(&d->anchors);
    scn_parse_options options = {reader->options->file, SCN_MAX_NESTING,
                                 scn_expansion_limit(reader->text.len), NULL, &d->anchors};
    scn_arena_free(&d->nodes);
    d->root = NULL;
    // Nodes take several times the text's size, so a large file must first show that it is YAML.
    if (reader->text.len < LARGE_FILE) {
        d->root = scn_parse(&d->nodes, reader->text, &options, error);
    } else if (scn_check_syntax(reader->text, &options, error)) {
        d->root = scn_parse_libyaml(&d->nodes, reader->text, &options, error);
    }
    return d->root != NULL;
}

// Reads the file again with the key or the dash that it omits.
static bool add_omitted(document *d, const scn_node *value, scn_omissions omitted) {
    scn_reader *reader = d->reader;
    const scn_node *second = omitted.dash ? scn_find_undashed(value) : NULL;
    if (second) {
        return refuse(d, second->entry, scn_undashed_cause);
    }
    scn_str before = reader->text;
    size_t first = value->flow || value->aliased ? value->start : value->items->entry;
    if (value->aliased || (value->flow && !omitted.dash) ||
        scn_skip_spaces(before, scn_line_start(before, first)) != first) {
        return refuse(d, first, inseparable);
    }
    scn_buf text = {0};
    scn_add_omitted(&text, before, value, omitted);
    reader->text = scn_buf_move(&text, &reader->arena);
    reader->scene->envelope.omitted = omitted;
    reader->added_line = omitted.key ? scn_line_at(before, first) : 0;
    if (!parse(d, NULL)) {
        return refuse(d, first, inseparable);
    }
    if (omitted.key) {
        reader->scene->list_path =
            scn_path_join(&reader->scene->arena, (scn_path){0}, SCN_STR("Entities"));
    }
    d->list = scn_path_follow(d->root, reader->scene->list_path);
    return (d->list && d->list->kind == SCN_LIST) || refuse(d, first, inseparable);
}

// With no list where the schema says, there must be no entities anywhere else.
static bool check_missing_list(document *d) {
    scn_arena *arena = &d->reader->arena;
    scn_path path = d->reader->scene->list_path;
    for (size_t count = 1; count < path.count; count++) {
        const scn_node *holder = scn_path_follow(d->root, (scn_path){path.keys, count});
        if (holder && holder->kind != SCN_MAP && !scn_node_is_null(holder)) {
            return refuse(d, holder->entry, "the schema expects the entity list under this key");
        }
    }
    const scn_node *found = scn_path_follow(d->root, scn_find_list(d->root, arena));
    if (scn_list_is_empty(found)) {
        return true;
    }
    return refuse(d, found->entry,
                  scn_str_format(arena,
                                 "there are entities here, but the schema expects them under %.*s; "
                                 "use a schema that fits this engine",
                                 SCN_FMT(scn_path_text(arena, path)))
                      .ptr);
}

// Deep in a component such a key is data. In the place of the list or its entities it is a slip of
// the program that wrote the file, which would hide them.
static const scn_node *find_entity_as_key(const scn_node *map, scn_path list_path) {
    for (size_t i = 0; map && map->kind == SCN_MAP && i < map->count; i++) {
        if (scn_is_complex_key(map->items[i].key)) {
            return &map->items[i];
        }
    }
    return list_path.count ? find_entity_as_key(scn_node_get(map, list_path.keys[0]),
                                                (scn_path){list_path.keys + 1, list_path.count - 1})
                           : NULL;
}

static bool find_list(document *d) {
    scn_reader *reader = d->reader;
    if (d->root->kind == SCN_LIST && d->root->count) {
        return add_omitted(d, d->root, (scn_omissions){.key = true});
    }
    if (d->root->kind != SCN_MAP) {
        return refuse(d, d->root->start,
                      scn_node_is_null(d->root)
                          ? "the file is empty but for blanks and comments; restore it, or start a "
                            "scene with `scenesync new`"
                          : "this is not a scene, which has keys such as 'Scene:' and 'Entities:'; "
                            "check the file's name, or restore it if it was cut short");
    }
    scn_reader_find_list(reader, d->root);
    scn_path path = reader->scene->list_path;
    const scn_node *as_key = find_entity_as_key(d->root, path);
    if (as_key) {
        return refuse(d, as_key->entry,
                      "a whole map or list is used as a key, as in '? Entity:'. The program that "
                      "wrote this began a map where it meant a list; begin each item with '- ' "
                      "instead");
    }
    d->list = path.count ? scn_path_follow(d->root, path) : NULL;
    if (!d->list && scn_is_entity(d->root)) {
        return add_omitted(d, d->root, (scn_omissions){.key = true, .dash = true});
    }
    const scn_node *second = scn_find_second_list(d->root, path);
    if (second) {
        return refuse(d, second->entry,
                      "the entity list is given a second time, and only the first would be loaded; "
                      "join the two");
    }
    const scn_node *stray = scn_find_stray(d->root, path);
    if (stray) {
        return refuse(d, stray->entry, scn_undashed_cause);
    }
    if (!d->list) {
        return check_missing_list(d);
    }
    if (scn_list_is_empty(d->list)) {
        return true;
    }
    if (d->list->kind == SCN_LIST) {
        return !d->list->aliased || refuse(d, d->list->start, inseparable);
    }
    if (d->list->kind == SCN_MAP && scn_word_contains(d->list->key, "prefab")) {
        return add_omitted(d, d->list, (scn_omissions){.dash = true});
    }
    const scn_node *undashed = scn_find_undashed(d->list);
    if (scn_is_entity(d->list)) {
        return refuse(d, undashed ? undashed->entry : d->list->start, scn_undashed_cause);
    }
    return refuse(d, d->list->entry,
                  "this key should hold the list of entities, each after a dash; mend it, or "
                  "restore the file if it was cut short");
}

static bool lies_in(size_t offset, scn_span span) {
    return offset >= span.start && offset < span.end;
}

// Notes the aliases before `end` whose anchors lie in `lender`, or outside it.
static void borrow(document *d, scn_piece *piece, size_t end, scn_span lender, bool inside) {
    scn_buf borrowed = {0};
    scn_table seen = {0};
    for (; d->next_alias < d->anchors.aliases.count; d->next_alias++) {
        scn_alias *alias = &d->anchors.aliases.items[d->next_alias];
        if (alias->offset >= end) {
            break;
        }
        if (alias->offset < lender.start ||
            lies_in(d->anchors.defined.items[alias->anchor].offset, lender) != inside ||
            scn_table_put(&seen, alias->name, alias)) {
            continue;
        }
        scn_buf_add_text(&borrowed, borrowed.len ? ", " : "{");
        scn_emit_flow_entry(&borrowed, alias->name, alias->value);
    }
    if (borrowed.len) {
        scn_buf_add_char(&borrowed, '}');
        piece->spelling = piece->text;
        piece->borrowed = scn_buf_move(&borrowed, &d->scratch);
    }
    scn_table_free(&seen);
}

static const scn_node *parse_piece(document *d, scn_piece *piece) {
    if (piece->spelling.len && !scn_piece_resolve(piece, &d->scratch)) {
        return NULL;
    }
    return scn_piece_parse(piece, &d->scratch, 0, NULL);
}

static bool read_entity(document *d, const scn_node *item, scn_span span) {
    scn_reader *reader = d->reader;
    scn_str text = reader->text;
    scn_arena_reset(&d->scratch);
    scn_piece piece = {.text = scn_str_slice(text, span.start, span.end)};
    const char *cause;
    const scn_node *faulty = scn_reader_take_id(reader, item, &piece, &cause);
    if (faulty) {
        return refuse(d, faulty->entry, cause);
    }
    if (d->split.flow) {
        piece.lead = scn_str_slice(text, span.start, item->start);
        piece.text = scn_str_slice(text, item->start, item->end);
        piece.trail = scn_str_slice(text, item->end, span.end);
    }
    borrow(d, &piece, span.end, span, false);
    const scn_node *root = parse_piece(d, &piece);
    const scn_node *alone = scn_piece_map(root);
    if (!alone || !scn_node_equal(alone, item) || (d->split.flow ? !root->flow : root == alone)) {
        return refuse(d, item->entry, inseparable);
    }
    reader->fit = scn_fit_with(reader->fit, reader->candidate, piece.id, alone, &d->scratch);
    SCN_PUSH(reader->entities, scn_entity_new(&piece));
    SCN_PUSH(reader->offsets, item->entry);
    return true;
}

// How many different ids the entities have at `path`; 0 if one of them has none.
static size_t count_ids(const scn_node *list, scn_path path) {
    scn_table ids = {0};
    size_t i = 0;
    for (; i < list->count && scn_id_at(&list->items[i], path).len; i++) {
        scn_table_put(&ids, scn_id_at(&list->items[i], path), &ids);
    }
    size_t count = i == list->count ? ids.count : 0;
    scn_table_free(&ids);
    return count;
}

// A key such as `ID` that some entities lack or share is not the id, if their label does better.
static void choose_id(document *d) {
    scn_scene *scene = d->reader->scene;
    const scn_node *first = d->list->items;
    scn_reader_find_id(d->reader, first);
    scn_path rival = scn_reader_rival_id(d->reader, first);
    if (rival.count == 0) {
        return;
    }
    size_t found = count_ids(d->list, scene->id_path);
    bool restated = scn_str_equal(scn_id_at(first, rival), scn_id_at(first, scene->id_path));
    if (found == 0 || (!restated && count_ids(d->list, rival) > found)) {
        scene->id_path = scn_path_copy(&scene->arena, rival);
    }
}

// Whether the two mean the same, but for what `whole` has in `list`.
static bool equal_around(const scn_node *whole, const scn_node *settings, const scn_node *list) {
    if (whole == list) {
        return true;
    }
    if (whole->kind != SCN_MAP || settings->kind != SCN_MAP || whole->count != settings->count) {
        return scn_node_equal(whole, settings);
    }
    for (size_t i = 0; i < whole->count; i++) {
        if (!scn_str_equal(whole->items[i].key, settings->items[i].key) ||
            !equal_around(&whole->items[i], &settings->items[i], list)) {
            return false;
        }
    }
    return true;
}

static bool read_settings(document *d) {
    scn_scene *scene = d->reader->scene;
    scn_buf text = {0};
    scn_split_settings(&text, d->reader->text, &d->split, &scene->envelope);
    scn_piece piece = {.id = SCN_STR(SCN_SETTINGS_ID), .text = scn_buf_move(&text, &d->scratch)};
    borrow(d, &piece, SIZE_MAX, d->split.list, true);
    const scn_node *root = parse_piece(d, &piece);
    scn_envelope found = scene->envelope;
    if (!root || !equal_around(d->root, root, d->list) ||
        !scn_split_locate(&found, piece.text, root, scene->list_path)) {
        return refuse(d, d->list->entry, inseparable);
    }
    scene->envelope.settings = scn_entity_new(&piece);
    return true;
}

static bool read_document(document *d) {
    scn_reader *reader = d->reader;
    if (!parse(d, reader->error) || !find_list(d)) {
        return false;
    }
    if (scn_list_is_empty(d->list)) {
        scn_piece piece = {.id = SCN_STR(SCN_SETTINGS_ID), .text = reader->text};
        scn_reader_find_id(reader, NULL);
        if (!scn_piece_parse(&piece, &d->scratch, 0, reader->error)) {
            return false;
        }
        reader->scene->envelope.settings = scn_entity_new(&piece);
        return true;
    }
    scn_split_nodes(reader->text, d->list, &d->split);
    if (!scn_reader_check_size(reader, &d->split)) {
        return false;
    }
    choose_id(d);
    for (size_t i = 0; i < d->list->count; i++) {
        if (!read_entity(d, &d->list->items[i], d->split.entities.items[i])) {
            return false;
        }
    }
    return read_settings(d);
}

bool scn_read_by_nodes(scn_reader *reader) {
    size_t missing = reader->scene->envelope.missing_break;
    if (missing) {
        char *text = scn_arena_alloc(&reader->arena, reader->text.len + missing);
        memcpy(text, reader->text.ptr, reader->text.len);
        memcpy(text + reader->text.len, scn_line_break(missing == 2).ptr, missing);
        reader->text = (scn_str){text, reader->text.len + missing};
    }
    document d = {.reader = reader};
    bool whole = read_document(&d);
    scn_anchors_free(&d.anchors);
    free(d.split.entities.items);
    scn_arena_free(&d.nodes);
    scn_arena_free(&d.scratch);
    return whole;
}
