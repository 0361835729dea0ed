#include "common/yaml/path.h"

#include "common/base/limits.h"
#include "common/yaml/write.h"

static bool too_deep(scn_error *error) {
    return scn_fail(error, SCN_LIMIT, "the path is longer than the nesting limit of %d keys",
                    SCN_MAX_NESTING);
}

static bool parse_dotted(scn_arena *arena, scn_str text, scn_path *path, scn_error *error) {
    scn_str keys[SCN_MAX_NESTING];
    size_t count = 0;
    for (size_t start = 0, at = 0; text.len && at <= text.len; at++) {
        if (at < text.len && text.ptr[at] != '.') {
            continue;
        }
        if (at == start) {
            return scn_fail(error, SCN_BAD_INPUT,
                            "the path %.*s has an empty key; write it like "
                            "TransformComponent.Scale, or as a list where a key has a dot",
                            SCN_FMT(text));
        }
        if (count == SCN_MAX_NESTING) {
            return too_deep(error);
        }
        keys[count++] = scn_str_slice(text, start, at);
        start = at + 1;
    }
    *path = (scn_path){scn_arena_copy(arena, keys, count * sizeof *keys), count};
    return true;
}

bool scn_path_from_node(scn_arena *arena, const scn_node *node, scn_path *path, scn_error *error) {
    if (node->kind == SCN_SCALAR) {
        return parse_dotted(arena, node->text, path, error);
    }
    if (node->count > SCN_MAX_NESTING) {
        return too_deep(error);
    }
    bool only_keys = node->kind == SCN_LIST;
    scn_str *keys = scn_arena_alloc(arena, node->count * sizeof *keys);
    for (size_t i = 0; i < node->count; i++) {
        only_keys = only_keys && node->items[i].kind == SCN_SCALAR;
        keys[i] = node->items[i].text;
    }
    *path = (scn_path){keys, node->count};
    return only_keys || scn_fail(error, SCN_BAD_INPUT,
                                 "a path is dotted, like TransformComponent.Scale, or a list of "
                                 "keys, like [Fields, a.b]");
}

bool scn_path_parse(scn_arena *arena, scn_str text, scn_path *path, scn_error *error) {
    if (!scn_str_starts(text, "[")) {
        return parse_dotted(arena, text, path, error);
    }
    const scn_node *list = scn_yaml_parse(arena, text, "the path", error);
    return list && scn_path_from_node(arena, list, path, error);
}

static bool needs_list(scn_path path) {
    for (size_t i = 0; i < path.count; i++) {
        if (path.keys[i].len == 0 || memchr(path.keys[i].ptr, '.', path.keys[i].len)) {
            return true;
        }
    }
    return path.count && scn_str_starts(path.keys[0], "[");
}

static scn_node as_list(scn_arena *arena, scn_path path) {
    scn_node *items = scn_arena_alloc(arena, path.count * sizeof *items);
    for (size_t i = 0; i < path.count; i++) {
        items[i] = scn_node_string(path.keys[i]);
    }
    scn_node list = scn_node_collection(SCN_LIST, items, path.count);
    list.flow = true;
    return list;
}

void scn_path_write(scn_buf *out, scn_path path) {
    if (needs_list(path)) {
        scn_arena arena = {0};
        scn_node list = as_list(&arena, path);
        scn_write_inline(out, &list);
        scn_arena_free(&arena);
        return;
    }
    for (size_t i = 0; i < path.count; i++) {
        if (i) {
            scn_buf_add_char(out, '.');
        }
        scn_buf_add(out, path.keys[i]);
    }
}

scn_str scn_path_text(scn_arena *arena, scn_path path) {
    scn_buf text = {0};
    scn_path_write(&text, path);
    return scn_buf_move(&text, arena);
}

scn_node scn_path_node(scn_arena *arena, scn_path path) {
    return needs_list(path) ? as_list(arena, path) : scn_node_string(scn_path_text(arena, path));
}

scn_path scn_path_copy(scn_arena *arena, scn_path path) {
    scn_str *keys = scn_arena_alloc(arena, path.count * sizeof *keys);
    for (size_t i = 0; i < path.count; i++) {
        keys[i] = scn_str_copy(arena, path.keys[i]);
    }
    return (scn_path){keys, path.count};
}

scn_path scn_path_join(scn_arena *arena, scn_path path, scn_str key) {
    scn_str *keys = scn_arena_alloc(arena, (path.count + 1) * sizeof *keys);
    for (size_t i = 0; i < path.count; i++) {
        keys[i] = path.keys[i];
    }
    keys[path.count] = key;
    return (scn_path){keys, path.count + 1};
}

bool scn_path_within(scn_path path, scn_path prefix) {
    if (prefix.count > path.count) {
        return false;
    }
    for (size_t i = 0; i < prefix.count; i++) {
        if (!scn_str_equal(path.keys[i], prefix.keys[i])) {
            return false;
        }
    }
    return true;
}

bool scn_path_equal(scn_path a, scn_path b) {
    return a.count == b.count && scn_path_within(a, b);
}

const scn_node *scn_path_follow(const scn_node *root, scn_path path) {
    for (size_t i = 0; i < path.count; i++) {
        root = scn_node_get(root, path.keys[i]);
    }
    return root;
}
