#include "common/scene/envelope.h"

#include "common/scene/split.h"
#include "common/yaml/lines.h"
#include "common/yaml/route.h"

bool scn_list_is_empty(const scn_node *list) {
    return !list || scn_node_is_null(list) || (list->kind != SCN_SCALAR && list->count == 0);
}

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

scn_opening scn_envelope_opening(const scn_scene *scene, scn_arena *arena) {
    scn_opening opening = {.envelope = scene->envelope};
    if (scene->index.count) {
        scn_entity_retain(opening.envelope.settings);
        return opening;
    }
    scn_str text = with_stand_in(scene, arena);
    const scn_node *root = scn_parse(arena, text, &(scn_parse_options){0}, NULL);
    const scn_node *list = scn_path_follow(root, scene->list_path);
    scn_split split = {0};
    scn_split_nodes(text, list, &split);
    if (!split.flow) {
        opening.before =
            scn_str_slice(text, split.list.start, scn_line_start(text, list->items->entry));
        opening.after = comments_after(text, list->end, split.list.end, split.column, arena);
    }
    scn_buf settings = {0};
    scn_split_settings(&settings, text, &split, &opening.envelope);
    scn_piece piece = {.id = SCN_STR(SCN_SETTINGS_ID), .text = scn_buf_move(&settings, arena)};
    scn_piece_parse(&piece, arena, 0, NULL);
    opening.envelope.settings = scn_entity_new(&piece);
    free(split.entities.items);
    return opening;
}

bool scn_opening_fits(const scn_opening *opening, const scn_entity *entity) {
    scn_str text = scn_entity_text(entity);
    size_t first = scn_skip_trivia(text, 0);
    if (opening->envelope.flow) {
        return first == 0 && !scn_dash_at(text, 0) && scn_str_ends(text, "}");
    }
    size_t around = opening->before.len + opening->after.len;
    return scn_dash_at(text, first) && scn_column_at(text, first) == opening->envelope.column &&
           scn_str_ends(text, "\n") && text.len > around &&
           scn_str_equal(scn_str_slice(text, 0, opening->before.len), opening->before) &&
           scn_str_equal(scn_str_slice(text, text.len - opening->after.len, text.len),
                         opening->after);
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

void scn_opening_spell(const scn_opening *opening, const scn_scene *scene, const scn_node *root,
                       scn_arena *arena, scn_piece *piece) {
    scn_buf text = {0};
    piece->spelling = piece->borrowed = piece->lead = piece->trail = (scn_str){0};
    if (opening->envelope.flow) {
        scn_write_inline(&text, root);
        piece->lead = lead_after(scn_scene_last(scene));
    } else {
        scn_buf_add(&text, opening->before);
        scn_write_item(&text, root, opening->envelope.column, &scene->style);
        scn_buf_add(&text, opening->after);
    }
    piece->text = scn_buf_move(&text, arena);
}

bool scn_envelope_locate(scn_envelope *envelope, scn_str text, const scn_node *root,
                         scn_path list_path) {
    const scn_node *list = scn_path_follow(root, list_path);
    if (!list || list->kind != SCN_LIST || list->count || list->aliased) {
        return false;
    }
    if (envelope->flow) {
        const char *bracket = memchr(text.ptr + list->start, '[', list->end - list->start);
        envelope->cut_start = envelope->cut_end = (size_t)(bracket - text.ptr) + 1;
        return true;
    }
    envelope->cut_start = scn_line_start(text, list->end);
    envelope->cut_end = scn_line_after(text, list->end);
    const scn_node *holder = scn_path_follow(root, (scn_path){list_path.keys, list_path.count - 1});
    return !holder->flow && scn_skip_spaces(text, envelope->cut_start) == list->end - 2 &&
           text.ptr[list->end - 2] == '[' && scn_line_ends_at(text, list->end) &&
           scn_column_at(text, list->entry) <= envelope->column;
}

void scn_add_comments_past(scn_buf *out, scn_str lines, size_t column) {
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
    scn_add_comments_past(&out, scn_str_slice(text, start, envelope->cut_start), envelope->column);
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
    if (!scn_envelope_locate(&envelope, piece.text, root, scene->list_path)) {
        piece = (scn_piece){.id = piece.id, .text = respell_settings(scene, root, &arena)};
        root = scn_piece_parse(&piece, &arena, 0, NULL);
        scn_envelope_locate(&envelope, piece.text, root, scene->list_path);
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

// The dash takes two columns, and a list that had no key is indented under the one that it gets.
static size_t added_columns(scn_omissions omitted) {
    return omitted.key ? 4 : 2;
}

void scn_add_omitted(scn_buf *out, scn_str text, const scn_node *value, scn_omissions omitted) {
    size_t first = value->flow ? value->start : value->items->entry;
    size_t line = omitted.dash ? scn_line_start(text, first)
                               : scn_first_entity_start(text, first, scn_column_at(text, first));
    scn_buf_add(out, scn_str_slice(text, 0, line));
    if (omitted.key) {
        scn_buf_add_text(out, "Entities:");
        scn_buf_add(out, scn_line_break(scn_uses_crlf(text)));
    }
    if (omitted.dash) {
        size_t added = added_columns(omitted);
        size_t column = first - line + added - 2;
        size_t end = scn_line_after(text, value->end);
        // Comments in line with the entity's keys are its own.
        end = omitted.key ? scn_line_start(text, scn_skip_trivia(text, end))
                          : scn_entity_end(text, end, first - line - 1);
        scn_buf_add_repeated(out, ' ', column);
        scn_buf_add_text(out, "- ");
        for (size_t at = first; at < end; at = line) {
            line = scn_line_after(text, at);
            scn_buf_add_repeated(out, ' ', at == first || scn_line_ends_at(text, at) ? 0 : added);
            scn_buf_add(out, scn_str_slice(text, at, line));
        }
    }
    scn_buf_add(out, scn_str_slice(text, line, text.len));
}

void scn_remove_dash(scn_buf *out, scn_str text, scn_omissions omitted) {
    size_t added = added_columns(omitted);
    size_t dash = scn_skip_trivia(text, 0);
    size_t line = scn_line_start(text, dash);
    scn_buf_add(out, scn_str_slice(text, 0, line));
    scn_buf_add_repeated(out, ' ', dash - line + 2 - added);
    for (size_t at = dash + (text.ptr[dash + 1] == ' ' ? 2 : 1); at < text.len;) {
        line = scn_line_after(text, at);
        scn_buf_add(out, scn_str_slice(text, at, line));
        at = scn_skip_spaces(text, line);
        if (at > line + added) {
            at = line + added;
        }
    }
}

scn_str scn_empty_blank_lines(scn_str text, scn_omissions omitted, scn_arena *arena) {
    scn_buf kept = {0};
    for (size_t at = 0, next; at < text.len; at = next) {
        size_t content = scn_skip_spaces(text, at);
        bool blank = scn_line_ends_at(text, content) && content - at <= added_columns(omitted);
        next = scn_line_after(text, at);
        scn_buf_add(&kept, scn_str_slice(text, blank ? content : at, next));
    }
    return scn_buf_move(&kept, arena);
}
