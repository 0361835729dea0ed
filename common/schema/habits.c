#include "common/schema/habits.h"

#include "common/base/number.h"

#include <assert.h>
#include <stddef.h>

extern const unsigned char scn_hazel_habits[];

// More than this would pass a designer's visible change off as drift.
#define MOST_DRIFT 0.001

typedef enum value_kind {
    TEXT,
    FLAG,
    DRIFT,
    PATH,
    PATHS,
    ASSUMED,
} value_kind;

static const struct key {
    const char *name;
    value_kind kind;
    size_t offset;
} keys[] = {
    {"AssetPaths", PATHS, offsetof(scn_habits, assets)},
    {"ProjectFile", TEXT, offsetof(scn_habits, project_suffix)},
    {"AssetFolderKey", PATH, offsetof(scn_habits, folder_key)},
    {"UsualAssetFolder", TEXT, offsetof(scn_habits, usual_folder)},
    {"Assumes", ASSUMED, offsetof(scn_habits, assumed)},
    {"Respells", FLAG, offsetof(scn_habits, respells)},
    {"Angles", PATH, offsetof(scn_habits, angles)},
    {"Scale", PATH, offsetof(scn_habits, scale)},
    {"Drift", DRIFT, offsetof(scn_habits, drift)},
    {"ScriptFields", PATHS, offsetof(scn_habits, script_fields)},
    {"ScriptSources", TEXT, offsetof(scn_habits, source_suffix)},
    {"BodyType", PATH, offsetof(scn_habits, body_type)},
    {"StaticBody", TEXT, offsetof(scn_habits, static_body)},
    {"DynamicBody", TEXT, offsetof(scn_habits, dynamic_body)},
    {"Position", PATH, offsetof(scn_habits, position)},
    {"Owns", PATHS, offsetof(scn_habits, owned)},
};

static bool refuse(const scn_node *node, const char *cause, scn_error *error) {
    return scn_fail(error, SCN_BAD_INPUT, "%.*s %s", SCN_FMT(node->key), cause);
}

// The items of a list, or the keys of a map.
static bool read_paths(const scn_node *node, scn_paths *paths, scn_arena *arena, scn_error *error) {
    scn_path *items = scn_arena_alloc(arena, node->count * sizeof *items);
    *paths = (scn_paths){items, node->count};
    for (size_t i = 0; i < node->count; i++) {
        const scn_node *item = &node->items[i];
        if (node->kind == SCN_MAP ? !scn_path_parse(arena, item->key, &items[i], error)
                                  : !scn_path_from_node(arena, item, &items[i], error)) {
            return false;
        }
    }
    return true;
}

static bool read_value(scn_habits *habits, const struct key *key, const scn_node *node,
                       scn_arena *arena, scn_error *error) {
    void *slot = (char *)habits + key->offset;
    switch (key->kind) {
    case TEXT:
        *(scn_str *)slot = scn_node_text(node);
        return node->kind == SCN_SCALAR || refuse(node, "must be text", error);
    case FLAG:
        *(bool *)slot = scn_is_true(scn_node_text(node));
        return scn_is_flag(scn_node_text(node)) || refuse(node, "must be true or false", error);
    case DRIFT:
        return (scn_parse_double(scn_node_text(node), &habits->drift) && habits->drift >= 0 &&
                habits->drift <= MOST_DRIFT) ||
               refuse(node, "must be a number from 0 to 0.001", error);
    case PATH:
        return scn_path_from_node(arena, node, slot, error);
    case PATHS:
        return node->kind == SCN_LIST
                   ? read_paths(node, slot, arena, error)
                   : refuse(node, "must be a list of paths, like [Sprite.Texture]", error);
    case ASSUMED:
        habits->assumed_values = node;
        return node->kind == SCN_MAP
                   ? read_paths(node, slot, arena, error)
                   : refuse(node, "must map paths to values, like {Sprite.Tiling: 1}", error);
    }
    return false;
}

static bool read_entry(scn_habits *habits, const scn_node *node, scn_arena *arena,
                       scn_error *error) {
    for (size_t i = 0; i < SCN_COUNT(keys); i++) {
        if (scn_str_is(node->key, keys[i].name)) {
            return read_value(habits, &keys[i], node, arena, error);
        }
    }
    scn_buf cause = {0};
    for (size_t i = 0; i < SCN_COUNT(keys); i++) {
        scn_buf_format(&cause, "%s%s", i ? ", " : "is not a habit; use one of ", keys[i].name);
    }
    refuse(node, cause.ptr, error);
    scn_buf_free(&cause);
    return false;
}

bool scn_habits_read(scn_habits *habits, const scn_node *node, scn_str source, const char *file,
                     scn_arena *arena, scn_error *error) {
    *habits = (scn_habits){0};
    const scn_node *wrong = NULL;
    if (node && node->kind != SCN_MAP && !scn_node_is_null(node)) {
        refuse(node, "must be `hazel`, or a map with a habit on each indented line", error);
        wrong = node;
    }
    for (size_t i = 0; node && !wrong && i < node->count; i++) {
        wrong = read_entry(habits, &node->items[i], arena, error) ? NULL : &node->items[i];
    }
    return !wrong || scn_error_context(error, "%s:%zu", file, scn_line_at(source, wrong->entry));
}

void scn_habits_of_hazel(scn_habits *habits, scn_arena *arena) {
    scn_str text = scn_str_of((const char *)scn_hazel_habits);
    const scn_node *root = scn_yaml_parse(arena, text, "hazel", NULL);
    bool read = scn_habits_read(habits, root, text, "hazel", arena, NULL);
    assert(root && read);
    (void)read;
}

size_t scn_paths_find(scn_paths paths, scn_path path) {
    size_t i = 0;
    while (i < paths.count && !scn_path_equal(paths.items[i], path)) {
        i++;
    }
    return i;
}
