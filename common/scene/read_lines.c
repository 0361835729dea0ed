// The quick way of reading. It cuts the text into entities, shares those that an earlier version
// has, and parses the rest on two threads, each of which holds one entity's nodes at a time.
#include "common/base/parallel.h"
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
    uint32_t slot;
    bool reversed; // the text is going through it backwards
} earlier;

// The entity in this slot, if another scene can hold it as it is; otherwise empty.
static scn_piece sharable(const scn_scene *like, uint32_t slot) {
    const scn_entity *entity = like->slots.items[slot].entity;
    scn_piece piece = entity ? scn_entity_piece(entity) : (scn_piece){0};
    return piece.key_slash || piece.spelling.len ? (scn_piece){0} : piece;
}

static uint32_t slot_with_text(const scn_scene *like, scn_str id, scn_str text) {
    uint32_t slot = scn_scene_slot(like, id);
    return scn_str_equal(sharable(like, slot).text, text) ? slot : 0;
}

// Cuts off the next entity, and returns the slot of the same one in the earlier version, or 0.
// Editors keep the order or reverse it, so the neighbours of the last one are tried first, and a
// stretch that has not changed costs no more than comparing it.
static uint32_t cut_entity(scn_str text, scn_split *split, earlier *like) {
    scn_slot last = like->scene->slots.items[like->slot];
    for (int tries = 0; tries < 2; tries++, like->reversed = !like->reversed) {
        uint32_t slot = like->reversed ? last.previous : last.next;
        scn_piece known = sharable(like->scene, slot);
        if (known.plain && scn_split_skip(text, split, known.text)) {
            return like->slot = slot;
        }
    }
    scn_str cut = scn_split_next(text, split);
    scn_path id_path = like->scene->id_path;
    uint32_t slot =
        slot_with_text(like->scene, guess_id(cut, id_path.keys[id_path.count - 1]), cut);
    like->slot = slot ? slot : like->slot;
    return slot;
}

// Leaves NULL for each entity that has yet to be parsed.
static void cut_entities(scn_reader *reader, scn_split *split) {
    earlier like = {.scene = reader->options->like};
    while (split->dash != SIZE_MAX && split->entities.count <= SCN_MAX_ENTITIES) {
        SCN_PUSH(reader->offsets, split->list.end);
        if (!like.scene || !like.scene->index.count) {
            scn_split_next(reader->text, split);
            SCN_PUSH(reader->entities, NULL);
            continue;
        }
        uint32_t slot = cut_entity(reader->text, split, &like);
        SCN_PUSH(reader->shared, slot);
        SCN_PUSH(reader->entities, scn_entity_retain(like.scene->slots.items[slot].entity));
    }
}

static void unshare(scn_reader *reader) {
    for (size_t i = 0; i < reader->shared.count; i++) {
        scn_entity_release(reader->entities.items[i]);
        reader->entities.items[i] = NULL;
    }
    reader->shared.count = 0;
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

// What came of one stretch of the entities that are parsed.
typedef struct verdict {
    bool whole;
    scn_fit fit;
    long backed; // how many entities need a hold on the reader's backing
} verdict;

typedef struct parsing {
    const scn_reader *reader;
    const scn_split *split;
    scn_str last; // the text of the last entity, which may have been given its line break
    SCN_VECTOR(uint32_t) indices;
    verdict *verdicts;
} parsing;

static bool parse_entity(const parsing *p, size_t index, verdict *found, scn_arena *scratch) {
    const scn_reader *reader = p->reader;
    scn_span span = p->split->entities.items[index];
    bool is_last = index + 1 == p->split->entities.count;
    scn_str text = is_last ? p->last : scn_str_slice(reader->text, span.start, span.end);
    scn_piece piece = {.text = text};
    int nesting = SCN_MAX_NESTING - (int)reader->scene->list_path.count;
    const scn_node *root = scn_piece_map(parse_alone(&piece, nesting, scratch));
    const char *cause;
    if (!root || scn_reader_take_id(reader, root, &piece, &cause)) {
        return false;
    }
    found->fit = scn_fit_with(found->fit, reader->candidate, piece.id, root, scratch);
    const scn_scene *like = reader->options->like;
    uint32_t slot = reader->shared.count ? slot_with_text(like, piece.id, piece.text) : 0;
    if (slot) {
        reader->entities.items[index] = scn_entity_retain(like->slots.items[slot].entity);
        return true;
    }
    bool backed = reader->backing && !is_last;
    scn_entity *entity =
        backed ? scn_entity_new_in(reader->backing, &piece) : scn_entity_new(&piece);
    found->backed += backed;
    if (!reader->options->dialect.len) {
        scn_entity_note_words(entity);
    }
    reader->entities.items[index] = entity;
    return true;
}

static void parse_stretch(void *context, size_t start, size_t end) {
    const parsing *p = context;
    verdict found = {.whole = true};
    scn_arena scratch = {0};
    for (size_t i = start; found.whole && i < end; i++) {
        scn_arena_reset(&scratch);
        found.whole = parse_entity(p, p->indices.items[i], &found, &scratch);
    }
    scn_arena_free(&scratch);
    p->verdicts[start / SCN_STRETCH] = found;
}

// Copying a large file costs about as much as parsing it, mostly in getting the memory. It is kept
// instead if most of it is wanted.
static void choose_backing(scn_reader *reader, size_t unshared) {
    if (reader->options->spare && !reader->scene->encoding.utf16 && unshared > SCN_STRETCH &&
        2 * unshared > reader->entities.count) {
        reader->backing = scn_alloc(sizeof *reader->backing);
        reader->backing->refs = 1;
    }
}

static bool parse_entities(scn_reader *reader, const scn_split *split) {
    size_t count = split->entities.count;
    parsing p = {reader, split, .last = text_of(reader, split->entities.items[count - 1])};
    for (uint32_t i = 0; i < count; i++) {
        if (!reader->entities.items[i]) {
            SCN_PUSH(p.indices, i);
        }
    }
    size_t stretches = (p.indices.count + SCN_STRETCH - 1) / SCN_STRETCH;
    p.verdicts = scn_alloc(stretches * sizeof *p.verdicts);
    choose_backing(reader, p.indices.count);
    scn_parallel_for(p.indices.count, parse_stretch, &p);
    bool whole = true;
    for (size_t i = 0; i < stretches; i++) {
        whole = whole && p.verdicts[i].whole;
        reader->fit = p.verdicts[i].fit > reader->fit ? p.verdicts[i].fit : reader->fit;
        if (reader->backing) {
            reader->backing->refs += p.verdicts[i].backed;
        }
    }
    // The earlier version's index is worth taking over if most of it is still of use.
    const scn_scene *like = reader->options->like;
    if (like && (like->keyed || 2 * (count - p.indices.count) < like->slots.count)) {
        reader->shared.count = 0;
    }
    free(p.verdicts);
    free(p.indices.items);
    return whole;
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
    const scn_scene *like = reader->options->like;
    if (like && !(scn_path_equal(like->id_path, scene->id_path) &&
                  like->list_path.count == scene->list_path.count)) {
        unshare(reader);
    }
    return parse_entities(reader, split);
}

bool scn_read_by_lines(scn_reader *reader) {
    scn_path path = reader->scene->schema->list_path;
    scn_split split = {0};
    if (!scn_split_begin(reader->text, path.count ? path.keys[path.count - 1] : SCN_STR(""),
                         &split)) {
        return false;
    }
    cut_entities(reader, &split);
    bool whole = scn_reader_check_size(reader, &split) && read_settings(reader, &split) &&
                 read_entities(reader, &split);
    free(split.entities.items);
    return whole;
}
