#include "common/dialect/editor.h"

#include "common/base/number.h"

// "Editor Camera", "editor_camera" and "m_EditorCamera" all become "editorcamera".
static scn_str folded(scn_str key, char *letters, size_t room) {
    size_t len = 0;
    for (size_t i = scn_str_starts(key, "m_") ? 2 : 0; i < key.len; i++) {
        if (len == room) {
            return (scn_str){0};
        }
        if (key.ptr[i] != ' ' && key.ptr[i] != '_') {
            letters[len++] = (char)(key.ptr[i] | 0x20);
        }
    }
    return (scn_str){letters, len};
}

// A wrong guess would keep a setting from the team, so each name must say that it is the editor's:
// `Camera` or `Viewport` alone may well be the game's.
bool scn_is_viewport_key(scn_str key) {
    static const char *const starts[] = {"editorcam", "editorview", "sceneviewcamera",
                                         "viewportcamera"};
    char letters[64];
    scn_str word = folded(key, letters, sizeof letters);
    for (size_t i = 0; i < SCN_COUNT(starts); i++) {
        if (scn_str_starts(word, starts[i])) {
            return true;
        }
    }
    return false;
}

scn_node scn_guess_habits(const scn_node *settings, scn_arena *arena) {
    SCN_VECTOR(scn_node) keys = {0};
    for (size_t i = 0; settings && i < settings->count; i++) {
        if (scn_is_viewport_key(settings->items[i].key)) {
            SCN_PUSH(keys, scn_node_string(settings->items[i].key));
        }
    }
    scn_node owns = scn_node_collection(SCN_LIST, keys.items, keys.count);
    owns.key = SCN_STR("Owns");
    owns.flow = true;
    scn_node habits = scn_node_collection(SCN_MAP, scn_node_copy(arena, &owns), keys.count > 0);
    free(keys.items);
    return habits;
}

static bool has_word(scn_str key, const char *word) {
    char letters[64];
    return scn_str_contains(folded(key, letters, sizeof letters), scn_str_of(word));
}

static bool fixes_aspect(const scn_node *node) {
    for (size_t i = 0; i < node->count; i++) {
        const scn_node *entry = &node->items[i];
        scn_str flag = scn_node_text(entry);
        if (has_word(entry->key, "fixedaspect") ? scn_is_true(flag) || scn_str_is(flag, "1")
                                                : fixes_aspect(entry)) {
            return true;
        }
    }
    return false;
}

bool scn_is_camera_key(scn_str key) {
    return has_word(key, "camera");
}

bool scn_follows_window(const scn_node *camera, scn_str key) {
    return has_word(key, "aspectratio") && !fixes_aspect(camera);
}

const scn_node *scn_guess_script_fields(scn_str component_key, const scn_node *component) {
    if (component->kind != SCN_MAP || !scn_str_contains(component_key, SCN_STR("Script"))) {
        return NULL;
    }
    for (size_t i = 0; i < component->count; i++) {
        const scn_node *entry = &component->items[i];
        if (scn_str_ends(entry->key, "Fields") && entry->count) {
            return entry;
        }
    }
    return NULL;
}

bool scn_may_name_script_class(scn_str key) {
    return scn_str_ends(key, "Name") || scn_str_ends(key, "Handle") ||
           scn_str_ends(key, "ScriptID") || scn_str_ends(key, "Class");
}

bool scn_looks_like_asset(scn_str key, scn_str text) {
    static const char *const endings[] = {"path",    "paths",    "file",   "filename",
                                          "texture", "textures", "source", "shader"};
    enum {
        LONGEST_EXTENSION = 8
    };
    size_t start = text.len; // of the extension
    while (start && text.len - start <= LONGEST_EXTENSION &&
           !strchr("./\\ ", text.ptr[start - 1])) {
        start--;
    }
    if (start < 2 || text.ptr[start - 1] != '.' || text.len - start < 2 || scn_is_number(text)) {
        return false;
    }
    char letters[64];
    scn_str word = folded(key, letters, sizeof letters);
    for (size_t i = 0; i < SCN_COUNT(endings); i++) {
        if (scn_str_ends(word, endings[i])) {
            return true;
        }
    }
    return false;
}
