#include "protocol/view.h"

#include "common/scene/links.h"

#include <sodium.h>

typedef struct writer {
    scn_buf *out;
    scn_arena arena;
    scn_table repaired; // the strings that were not UTF-8, each once
} writer;

static void writer_free(writer *view) {
    scn_table_free(&view->repaired);
    scn_arena_free(&view->arena);
}

static void add_escape(scn_buf *out, unsigned char byte) {
    if (byte == '"' || byte == '\\') {
        scn_buf_add_char(out, '\\');
        scn_buf_add_char(out, (char)byte);
    } else {
        scn_buf_format(out, "\\u%04x", byte);
    }
}

// Appends a string without its quotes. False when a byte had to be read as Latin-1.
static bool add_characters(scn_buf *out, scn_str text) {
    bool valid = true;
    size_t written = 0;
    for (size_t at = 0; at < text.len;) {
        unsigned char byte = (unsigned char)text.ptr[at];
        size_t length = byte < 0x80 ? byte >= ' ' && byte != '"' && byte != '\\'
                                    : scn_utf8_length(scn_str_slice(text, at, text.len));
        if (length > 0) {
            at += length;
            continue;
        }
        scn_buf_add(out, scn_str_slice(text, written, at));
        add_escape(out, byte);
        valid = valid && byte < 0x80;
        written = ++at;
    }
    scn_buf_add(out, scn_str_slice(text, written, text.len));
    return valid;
}

void scn_view_string(scn_buf *out, scn_str text) {
    scn_buf_add_char(out, '"');
    add_characters(out, text);
    scn_buf_add_char(out, '"');
}

static void write_string(writer *view, scn_str text) {
    scn_buf_add_char(view->out, '"');
    if (!add_characters(view->out, text)) {
        scn_table_put(&view->repaired, text, view);
    }
    scn_buf_add_char(view->out, '"');
}

static void separate(scn_buf *out, size_t index) {
    if (index > 0) {
        scn_buf_add_char(out, ',');
    }
}

// The key that a path has for this entry. `seen` counts the entries so far with each key.
static scn_str numbered_key(writer *view, scn_table *seen, scn_str key) {
    size_t *count = scn_table_get(seen, key);
    if (count) {
        return scn_str_format(&view->arena, "%.*s#%llu", SCN_FMT(key),
                              (unsigned long long)++*count);
    }
    size_t first = 1;
    scn_table_put(seen, key, scn_arena_copy(&view->arena, &first, sizeof first));
    return key;
}

static void write_node(writer *view, const scn_node *node) {
    if (!node || scn_node_is_null(node)) {
        scn_buf_add_text(view->out, "null");
        return;
    }
    if (node->kind == SCN_SCALAR) {
        write_string(view, node->text);
        return;
    }
    bool map = node->kind == SCN_MAP;
    scn_table seen = {0};
    scn_buf_add_char(view->out, map ? '{' : '[');
    for (size_t i = 0; i < node->count; i++) {
        separate(view->out, i);
        if (map) {
            write_string(view, numbered_key(view, &seen, node->items[i].key));
            scn_buf_add_char(view->out, ':');
        }
        write_node(view, &node->items[i]);
    }
    scn_buf_add_char(view->out, map ? '}' : ']');
    scn_table_free(&seen);
}

void scn_view_node(scn_buf *out, const scn_node *node) {
    writer view = {.out = out};
    write_node(&view, node);
    writer_free(&view);
}

static bool holds_list_of_maps(const scn_node *node) {
    for (size_t i = 0; i < node->count; i++) {
        const scn_node *item = &node->items[i];
        if ((node->kind == SCN_LIST && item->kind == SCN_MAP) || holds_list_of_maps(item)) {
            return true;
        }
    }
    return false;
}

// Says which lists at or below `field` act as maps, and under which keys, so that a client can
// spell the path of a field without knowing the merge engine's rules.
static void write_keyed_lists(writer *view, scn_field field, scn_path path, size_t *written) {
    scn_fields parts = {0};
    if (!field.node || !holds_list_of_maps(field.node) ||
        !scn_field_parts(field, &view->arena, &parts)) {
        return;
    }
    if (field.node->kind == SCN_LIST && parts.count == field.node->count) {
        scn_buf_add_text(view->out, (*written)++ ? ",{\"path\":[" : ",\"keyed\":[{\"path\":[");
        for (size_t i = 0; i < path.count; i++) {
            separate(view->out, i);
            write_string(view, path.keys[i]);
        }
        scn_buf_add_text(view->out, "],\"keys\":[");
        for (size_t i = 0; i < parts.count; i++) {
            separate(view->out, i);
            write_string(view, parts.items[i].key);
        }
        bool wrapped = parts.count > 0 && parts.items[0].node != &field.node->items[0];
        scn_buf_add_text(view->out, wrapped ? "],\"wrapped\":true}" : "]}");
    }
    for (size_t i = 0; i < parts.count; i++) {
        write_keyed_lists(view, parts.items[i],
                          scn_path_join(&view->arena, path, parts.items[i].key), written);
    }
    free(parts.items);
}

// The bytes of the strings that were repaired, which a client needs to write a From that matches.
static void write_raw_strings(writer *view) {
    for (size_t i = 0; i < view->repaired.count; i++) {
        scn_str text = view->repaired.items[i].key;
        size_t size = text.len * 2 + 1;
        char *hex = scn_arena_alloc(&view->arena, size);
        sodium_bin2hex(hex, size, (const unsigned char *)text.ptr, text.len);
        scn_buf_add_text(view->out, i == 0 ? ",\"raw\":{" : ",");
        scn_view_string(view->out, text);
        scn_buf_format(view->out, ":\"%s\"", hex);
    }
    if (view->repaired.count > 0) {
        scn_buf_add_char(view->out, '}');
    }
}

static void write_entity(writer *view, const scn_scene *scene, const scn_entity *entity) {
    scn_str id = scn_entity_id(entity);
    const scn_node *root = scn_entity_parse(entity, &view->arena);
    scn_str parent = scn_parent_of(scene, root, &view->arena);

    scn_buf_add_text(view->out, "{\"id\":");
    write_string(view, id);
    scn_buf_add_text(view->out, ",\"name\":");
    write_string(view, scn_node_text(scn_scene_name_node(scene, root, &view->arena, NULL)));
    scn_buf_add_text(view->out, parent.len > 0 ? ",\"parent\":" : ",\"parent\":null");
    if (parent.len > 0) {
        write_string(view, parent);
    }
    scn_buf_add_text(view->out, ",\"data\":");
    write_node(view, root);

    size_t lists = 0;
    write_keyed_lists(view, scn_field_root(scn_scene_schema(scene), id, root), (scn_path){0},
                      &lists);
    if (lists > 0) {
        scn_buf_add_char(view->out, ']');
    }
    write_raw_strings(view);
    scn_buf_add_char(view->out, '}');

    scn_table_free(&view->repaired);
    view->repaired = (scn_table){0};
    scn_arena_reset(&view->arena);
}

void scn_view_entity(scn_buf *out, const scn_scene *scene, const scn_entity *entity) {
    writer view = {.out = out};
    write_entity(&view, scene, entity);
    writer_free(&view);
}

static void add_settings(scn_buf *out, const scn_entity *settings) {
    scn_arena arena = {0};
    scn_buf_add_text(out, "\"settings\":");
    scn_view_node(out, settings ? scn_entity_parse(settings, &arena) : NULL);
    scn_arena_free(&arena);
}

void scn_view_add_dialect(scn_buf *out, const scn_scene *scene) {
    scn_buf_set_len(out, out->len - strlen("}"));
    scn_buf_add_text(out, ",\"dialect\":");
    scn_view_node(out, scn_scene_schema(scene)->findings);
    scn_buf_add_char(out, '}');
}

void scn_view_snapshot(scn_buf *out, const scn_scene *scene) {
    scn_buf_add_char(out, '{');
    add_settings(out, scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID)));
    scn_buf_add_text(out, ",\"schema\":");
    scn_view_node(out, scn_scene_schema(scene)->document);
    scn_buf_add_text(out, ",\"entities\":[");

    writer view = {.out = out};
    size_t cursor = 0;
    const scn_entity *entity;
    for (size_t i = 0; (entity = scn_scene_next(scene, &cursor)) != NULL; i++) {
        separate(out, i);
        write_entity(&view, scene, entity);
    }
    scn_buf_add_text(out, "]}");
    writer_free(&view);
}

void scn_view_revision(scn_buf *out, const scn_scene *scene, const scn_step *steps, size_t count) {
    scn_table last = {0}; // from each id to its last step
    for (size_t i = 0; i < count; i++) {
        const scn_entity *entity = steps[i].after ? steps[i].after : steps[i].before;
        if (entity) {
            scn_table_put(&last, scn_entity_id(entity), (void *)&steps[i]);
        }
    }
    const scn_step *settings = scn_table_get(&last, SCN_STR(SCN_SETTINGS_ID));

    writer view = {.out = out};
    scn_buf_add_text(out, "{\"changed\":[");
    for (size_t i = 0, written = 0; i < last.count; i++) {
        const scn_step *step = last.items[i].value;
        if (step->after && step != settings) {
            separate(out, written++);
            write_entity(&view, scene, step->after);
        }
    }
    scn_buf_add_text(out, "],\"deleted\":[");
    for (size_t i = 0, written = 0; i < last.count; i++) {
        const scn_step *step = last.items[i].value;
        if (!step->after) {
            separate(out, written++);
            scn_view_string(out, last.items[i].key);
        }
    }
    scn_buf_add_char(out, ']');
    if (settings) {
        scn_buf_add_char(out, ',');
        add_settings(out, settings->after);
    }
    scn_buf_add_char(out, '}');
    writer_free(&view);
    scn_table_free(&last);
}

static void add_value(scn_buf *out, const char *opening, scn_str yaml) {
    scn_arena arena = {0};
    scn_buf_add_text(out, opening);
    scn_view_node(out, yaml.len > 0 ? scn_yaml_parse(&arena, yaml, "conflict", NULL) : NULL);
    scn_arena_free(&arena);
}

void scn_view_conflict_values(scn_buf *out, const scn_conflict *conflict) {
    add_value(out, "{\"base\":", conflict->base);
    add_value(out, ",\"current\":", conflict->current);
    add_value(out, ",\"incoming\":", conflict->incoming);
    scn_buf_add_char(out, '}');
}
