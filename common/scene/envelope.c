#include "common/scene/envelope.h"

#include "common/scene/omissions.h"
#include "common/scene/split.h"
#include "common/yaml/lines.h"
#include "common/yaml/route.h"

#include <assert.h>

// The place that a scene has for one more entity, or for one in place of another.
typedef struct opening {
    scn_envelope envelope; // holds its settings
    // Comments and blank lines around an empty list, which go with its first entity.
    scn_str before;
    scn_str after;
} opening;

// `map`, which may be NULL or no map, with `list` at the end of the path.
static scn_node with_list(scn_arena *arena, const scn_node *map, scn_path path, scn_node list) {
    if (path.count == 0) {
        return list;
    }
    size_t count = map && map->kind == SCN_MAP ? map->count : 0;
    scn_node *items = scn_arena_alloc(arena, (count + 1) * sizeof *items);
    for (size_t i = 0; i < count; i++) {
        items[i] = map->items[i];
    }
    const scn_node *old = count ? scn_node_get(map, path.keys[0]) : NULL;
    size_t index = old ? (size_t)(old - map->items) : count++;
    items[index] = with_list(arena, old, (scn_path){path.keys + 1, path.count - 1}, list);
    items[index].key = path.keys[0];
    return scn_node_collection(SCN_MAP, items, count);
}

// The settings with a list of one stand-in entity, which shows where entities would go.
static scn_str with_stand_in(const scn_scene *scene, scn_arena *arena) {
    scn_node field = scn_node_plain(SCN_STR("0"));
    field.key = SCN_STR("Entity");
    scn_node entity = scn_node_collection(SCN_MAP, &field, 1);
    scn_path rest = scene->list_path;
    const scn_node *container = scn_entity_parse(scene->envelope.settings, arena);
    const scn_node *old = scn_node_get(container, rest.keys[0]);
    while (rest.count > 1 && old && old->kind == SCN_MAP) {
        rest = (scn_path){rest.keys + 1, rest.count - 1};
        container = old;
        old = scn_node_get(container, rest.keys[0]);
    }
    scn_node value = with_list(arena, NULL, (scn_path){rest.keys + 1, rest.count - 1},
                               scn_node_collection(SCN_LIST, &entity, 1));
    scn_splice splice = {old ? SCN_SPLICE_REPLACE : SCN_SPLICE_APPEND, container,
                         old ? (size_t)(old - container->items) : 0, rest.keys[0], .value = &value};
    scn_buf text = {0};
    scn_splice_text(&text, scn_entity_text(scene->envelope.settings), &splice, &scene->style);
    return scn_buf_move(&text, arena);
}

// A comment that stood beside an empty list gets a line of its own, which the entity keeps.
static scn_str comments_after(scn_str text, size_t at, size_t end, size_t column,
                              scn_arena *arena) {
    at = scn_skip_spaces(text, at);
    scn_buf after = {0};
    if (scn_line_ends_at(text, at)) {
        at = scn_line_after(text, at);
    } else {
        scn_buf_add_repeated(&after, ' ', column + 2);
    }
    scn_buf_add(&after, scn_str_slice(text, at, end));
    return scn_buf_move(&after, arena);
}

static opening find_opening(const scn_scene *scene, scn_arena *arena) {
    opening room = {.envelope = scene->envelope};
    if (scene->index.count) {
        scn_entity_retain(room.envelope.settings);
        return room;
    }
    scn_str text = with_stand_in(scene, arena);
    const scn_node *root = scn_parse(arena, text, &(scn_parse_options){0}, NULL);
    const scn_node *list = scn_path_follow(root, scene->list_path);
    scn_split split = {0};
    scn_split_nodes(text, list, &split);
    if (!split.flow) {
        room.before =
            scn_str_slice(text, split.list.start, scn_line_start(text, list->items->entry));
        room.after = comments_after(text, list->end, split.list.end, split.column, arena);
    }
    scn_buf settings = {0};
    scn_split_settings(&settings, text, &split, &room.envelope);
    scn_piece piece = {.id = SCN_STR(SCN_SETTINGS_ID), .text = scn_buf_move(&settings, arena)};
    scn_piece_parse(&piece, arena, 0, NULL);
    room.envelope.settings = scn_entity_new(&piece);
    free(split.entities.items);
    return room;
}

static bool fits(const opening *room, const scn_entity *entity) {
    scn_str text = scn_entity_text(entity);
    size_t first = scn_skip_trivia(text, 0);
    if (room->envelope.flow) {
        return first == 0 && !scn_dash_at(text, 0) && scn_str_ends(text, "}");
    }
    size_t around = room->before.len + room->after.len;
    return scn_dash_at(text, first) && scn_column_at(text, first) == room->envelope.column &&
           scn_str_ends(text, "\n") && text.len > around &&
           scn_str_equal(scn_str_slice(text, 0, room->before.len), room->before) &&
           scn_str_equal(scn_str_slice(text, text.len - room->after.len, text.len), room->after);
}

// In brackets a new entity follows the last on its line, or stands below it if that began a line.
static scn_str lead_after(const scn_entity *last) {
    if (!last) {
        return SCN_STR("");
    }
    scn_str lead = scn_entity_piece(last).lead;
    size_t line = scn_line_start(lead, lead.len);
    if (line == 0) {
        return SCN_STR(" ");
    }
    return scn_str_slice(lead, line - (line > 1 && lead.ptr[line - 2] == '\r' ? 2 : 1), lead.len);
}

static void spell(const opening *room, const scn_scene *scene, const scn_node *root,
                  scn_arena *arena, scn_piece *piece) {
    scn_buf text = {0};
    piece->spelling = piece->borrowed = piece->lead = piece->trail = (scn_str){0};
    if (room->envelope.flow) {
        scn_write_inline(&text, root);
        piece->lead = lead_after(scn_scene_last(scene));
    } else {
        scn_buf_add(&text, room->before);
        scn_write_item(&text, root, room->envelope.column, &scene->style);
        scn_buf_add(&text, room->after);
    }
    piece->text = scn_buf_move(&text, arena);
}

// Appends comments and blank lines, the comments indented past `column`, so that a reader gives
// them to what stands above them.
static void add_comments_past(scn_buf *out, scn_str lines, size_t column) {
    for (size_t at = 0, next; at < lines.len; at = next) {
        next = scn_line_after(lines, at);
        size_t indent = scn_skip_spaces(lines, at) - at;
        if (at + indent < next && lines.ptr[at + indent] == '#' && indent <= column) {
            scn_buf_add_repeated(out, ' ', column + 2 - indent);
        }
        scn_buf_add(out, scn_str_slice(lines, at, next));
    }
}

// Indents the comments above the empty list that a reader would give to the first entity.
static scn_str keep_comments_above(scn_str text, scn_envelope *envelope, scn_arena *arena) {
    size_t start = scn_first_entity_start(text, envelope->cut_start, envelope->column);
    scn_buf out = {0};
    scn_buf_add(&out, scn_str_slice(text, 0, start));
    add_comments_past(&out, scn_str_slice(text, start, envelope->cut_start), envelope->column);
    scn_buf_add(&out, scn_str_slice(text, envelope->cut_start, text.len));
    envelope->cut_start += out.len - text.len;
    envelope->cut_end += out.len - text.len;
    return scn_buf_move(&out, arena);
}

// The settings as a reader would cut them from the file: with the line of the empty list as it
// writes that, and with no lines around it that it would give to an entity.
static scn_str as_read(scn_str text, scn_envelope *envelope, size_t key_column, scn_arena *arena) {
    text = keep_comments_above(text, envelope, arena);
    scn_split split = {.list = {envelope->cut_start, envelope->cut_end},
                       .column = envelope->column,
                       .key_column = key_column};
    size_t adrift_end = scn_entity_end(text, envelope->cut_end, envelope->column);
    while (split.list.end < adrift_end && text.ptr[split.list.end] != '#') {
        split.list.end++;
    }
    scn_buf out = {0};
    scn_split_settings(&out, text, &split, envelope);
    return scn_buf_move(&out, arena);
}

static scn_str respell_settings(const scn_scene *scene, const scn_node *root, scn_arena *arena) {
    scn_node settings =
        with_list(arena, root, scene->list_path, scn_node_collection(SCN_LIST, NULL, 0));
    scn_style style = {.crlf = scene->style.crlf};
    if (!scene->envelope.flow && scene->envelope.column < 2 * (scene->list_path.count - 1)) {
        style.indent = 1;
    }
    scn_buf text = {0};
    scn_write_document(&text, &settings, &style);
    return scn_buf_move(&text, arena);
}

scn_envelope scn_envelope_with(const scn_scene *scene, const scn_entity *settings) {
    scn_envelope envelope = scene->envelope;
    if (envelope.omitted.key) {
        envelope.omitted = (scn_omissions){0};
    }
    if (scene->index.count == 0) {
        envelope.settings = scn_entity_retain(settings);
        return envelope;
    }
    scn_arena arena = {0};
    scn_piece piece = scn_entity_piece(settings);
    const scn_node *root = scn_entity_parse(settings, &arena);
    if (!scn_split_locate(&envelope, piece.text, root, scene->list_path)) {
        piece = (scn_piece){.id = piece.id, .text = respell_settings(scene, root, &arena)};
        root = scn_piece_parse(&piece, &arena, 0, NULL);
        bool located = scn_split_locate(&envelope, piece.text, root, scene->list_path);
        assert(located);
        (void)located;
    }
    if (!envelope.flow) {
        size_t key_column =
            scn_column_at(piece.text, scn_path_follow(root, scene->list_path)->entry);
        scn_envelope uncut = envelope;
        if (piece.spelling.len) {
            piece.spelling = as_read(piece.spelling, &uncut, key_column, &arena);
        }
        piece.text = as_read(piece.text, &envelope, key_column, &arena);
    }
    bool same = scn_str_equal(piece.text, scn_entity_text(settings));
    envelope.settings = same ? scn_entity_retain(settings) : scn_entity_new(&piece);
    scn_arena_free(&arena);
    return envelope;
}

void scn_envelope_spell(const scn_scene *scene, const scn_node *root, scn_arena *arena,
                        scn_piece *piece) {
    opening room = find_opening(scene, arena);
    spell(&room, scene, root, arena, piece);
    scn_entity_release(room.envelope.settings);
}

scn_entity *scn_envelope_fit(const scn_scene *scene, const scn_entity *entity,
                             scn_envelope *envelope) {
    scn_arena arena = {0};
    opening room = find_opening(scene, &arena);
    scn_entity *fitted;
    if (fits(&room, entity)) {
        fitted = scn_entity_retain(entity);
    } else {
        scn_piece piece = scn_entity_piece(entity);
        spell(&room, scene, scn_entity_parse(entity, &arena), &arena, &piece);
        scn_piece_parse(&piece, &arena, 0, NULL);
        fitted = scn_entity_new(&piece);
    }
    *envelope = room.envelope;
    scn_arena_free(&arena);
    return fitted;
}

// Whether a reader would put back the very line break that the file leaves out.
static bool can_lack_final_break(const scn_scene *scene) {
    scn_str last = scn_entity_text(scene->envelope.settings);
    // It goes by the first line, so long as that is not the only one.
    bool one_line = scn_line_after(last, 0) == last.len;
    if (scene->envelope.missing_break != scn_line_break(scn_uses_crlf(last)).len ||
        (one_line && memchr(last.ptr, '\r', last.len))) {
        return false;
    }
    if (scene->index.count && scene->envelope.cut_end == last.len) {
        last = scn_entity_text(scn_scene_last(scene));
    }
    size_t length = scn_str_ends(last, "\r\n") ? 2 : scn_str_ends(last, "\n");
    return length == scene->envelope.missing_break && last.len > length &&
           last.ptr[last.len - length - 1] != '\n' && last.ptr[last.len - length - 1] != '\r';
}

bool scn_envelope_settle(const scn_scene *scene, scn_envelope *settled) {
    scn_omissions omitted = scene->envelope.omitted;
    size_t count = scene->index.count;
    bool needs_list = (omitted.dash && count != 1) || (omitted.key && count == 0);
    bool needs_break = scene->envelope.missing_break && !can_lack_final_break(scene);
    if (!needs_list && !needs_break) {
        return false;
    }
    *settled = scene->envelope;
    if (needs_list) {
        settled->omitted = (scn_omissions){0};
    }
    if (needs_break) {
        settled->missing_break = 0;
    }
    scn_entity_retain(settled->settings);
    return true;
}

scn_style scn_envelope_style(const scn_scene *scene) {
    const scn_envelope *envelope = &scene->envelope;
    scn_str settings = scn_entity_text(envelope->settings);
    scn_style style = {.block_maps = true};
    if (scene->index.count == 0 || envelope->flow) {
        scn_style_learn(&style, settings);
    } else {
        scn_str head = scn_str_slice(settings, 0, envelope->cut_start);
        scn_style_learn(&style, scn_str_slice(settings, envelope->cut_end, settings.len));
        scn_style_learn(&style, head);
        // Braces among the settings say nothing about entities.
        style.block_maps = true;
        size_t brackets = scn_skip_spaces(settings, envelope->cut_start) - envelope->cut_start;
        style.flush_lists = brackets > envelope->column && !envelope->omitted.key;
        style.empty_in_line = style.empty_in_line || style.flush_lists;
        scn_style_learn(&style, scn_entity_text(scn_scene_first(scene)));
    }
    style.crlf = scn_uses_crlf(settings);
    return style;
}

void scn_envelope_keep_comments(scn_buf *text, const scn_node *foreign, scn_arena *arena) {
    scn_str whole = scn_buf_str(text);
    const scn_node *root = scn_parse(arena, whole, &(scn_parse_options){.foreign = foreign}, NULL);
    if (!root || root->kind != SCN_LIST) {
        return;
    }
    size_t column = scn_column_at(whole, root->items->entry);
    size_t line = scn_line_after(whole, root->end);
    scn_str tail = scn_str_copy(arena, scn_str_slice(whole, line, whole.len));
    scn_buf_set_len(text, line);
    add_comments_past(text, tail, column);
}

scn_str scn_envelope_tidy(const scn_scene *scene, scn_str text, scn_arena *arena) {
    scn_omissions omitted = scene->envelope.omitted;
    return omitted.dash ? scn_empty_blank_lines(text, omitted, arena) : text;
}
