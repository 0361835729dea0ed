#include "common/schema/vocabulary.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    MOST_WORDS = 64 // of one role; each is tried on every item of a list
};

static const char *const role_names[SCN_KEY_ROLES] = {
    "Identity", "Components", "Kind", "Text", "TextEnding", "Value", "ReferenceStart"};

const scn_vocabulary scn_original_vocabulary = {{
    [SCN_KEYS_IDENTITY] =
        WORDS("guid", "GUID", "UUID", "uuid", "Name", "name", "ID", "Id", "id", "ComponentName"),
    [SCN_KEYS_COMPONENTS] = WORDS("Components", "components"),
    [SCN_KEYS_KIND] = WORDS("ComponentName", "Component", "Type"),
    [SCN_KEYS_TEXT] =
        WORDS("Tag", "tag", "name", "text", "Entity", "Actor", "Label", "Title", "Scene"),
    [SCN_KEYS_TEXT_ENDING] = WORDS("Name", "_name", "Path", "path", "Text", "String"),
    [SCN_KEYS_VALUE] = WORDS("Data", "Value", "data", "value"),
    [SCN_KEYS_REFERENCE_START] = WORDS("Connected"),
}};

void scn_vocabulary_read(scn_vocabulary *keys, const scn_node *map, scn_arena *arena) {
    for (size_t role = 0; role < SCN_KEY_ROLES; role++) {
        const scn_node *list = scn_node_child(map, role_names[role]);
        if (!list) {
            continue;
        }
        const char **words = scn_arena_alloc(arena, (list->count + 1) * sizeof *words);
        size_t count = 0;
        for (size_t i = 0; i < list->count && count < MOST_WORDS; i++) {
            const char *word = scn_str_copy(arena, scn_node_text(&list->items[i])).ptr;
            if (*word) {
                words[count++] = word;
            }
        }
        words[count] = NULL;
        keys->of[role] = words;
    }
}

scn_node scn_vocabulary_node(const scn_vocabulary *keys, scn_arena *arena) {
    scn_node *lists = scn_arena_alloc(arena, SCN_KEY_ROLES * sizeof *lists);
    for (size_t role = 0; role < SCN_KEY_ROLES; role++) {
        size_t count = 0;
        while (keys->of[role][count]) {
            count++;
        }
        scn_node *words = scn_arena_alloc(arena, count * sizeof *words);
        for (size_t i = 0; i < count; i++) {
            words[i] = scn_node_string(scn_str_of(keys->of[role][i]));
        }
        lists[role] = scn_node_collection(SCN_LIST, words, count);
        lists[role].flow = true;
        lists[role].key = scn_str_of(role_names[role]);
    }
    return scn_node_collection(SCN_MAP, lists, SCN_KEY_ROLES);
}
