#include "common/dialect/references.h"

#include "common/dialect/id_style.h"
#include "common/dialect/shape.h"

bool scn_is_reference(scn_field field) {
    if (field.type && field.type->kind != SCN_TYPE_ANY) {
        return field.type->kind == SCN_TYPE_ENTITY;
    }
    if (scn_str_among(field.key, field.schema->keys.of[SCN_KEYS_VALUE])) {
        return scn_str_is(scn_node_text(scn_node_child(field.container, "Type")), "Entity");
    }
    const char *const *start = field.schema->keys.of[SCN_KEYS_REFERENCE_START];
    while (*start && !scn_str_starts(field.key, *start)) {
        start++;
    }
    return *start && scn_id_is_distinctive(field.node->text) &&
           !scn_str_contains(field.key, SCN_STR("Anchor"));
}

// Takes the first of `words` that `*key` ends with off it.
static bool strip_ending(scn_str *key, const char *const *words) {
    for (; *words; words++) {
        size_t len = strlen(*words);
        if (len <= key->len &&
            scn_word_contains(scn_str_slice(*key, key->len - len, key->len), *words)) {
            key->len -= len;
            return true;
        }
    }
    return false;
}

bool scn_sounds_like_reference(scn_str key) {
    static const char *const suffixes[] = {"_id", "id", "handle", "ref", NULL};
    static const char *const nouns[] = {"entity",     "entities", "actor", "target",
                                        "gameobject", "targets",  "owner", NULL};
    strip_ending(&key, suffixes);
    // A factor is no actor.
    return !scn_word_contains(key, "factor") && !scn_word_contains(key, "identity") &&
           strip_ending(&key, nouns);
}
