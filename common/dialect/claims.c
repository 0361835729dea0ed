#include "common/dialect/claims.h"

#include "common/base/number.h"
#include "common/dialect/shape.h"
#include "common/schema/items.h"

// A camera lies at most this deep, as in Entity.Components.CameraComponent.Camera.Primary.
enum {
    DEEPEST_CAMERA = 5
};

static const char *const primary_keys[] = {
    "primary",       "isprimary",       "is_primary", "main",         "ismain", "is_main",
    "primarycamera", "isprimarycamera", "maincamera", "ismaincamera", NULL};

bool scn_may_claim(const scn_schema *schema, scn_str text) {
    const scn_paths *declared = &schema->merging.unique;
    for (size_t i = 0; i < declared->count; i++) {
        if (scn_str_contains(text, declared->items[i].keys[declared->items[i].count - 1])) {
            return true;
        }
    }
    return !declared->items && scn_str_contains(text, SCN_STR("amera")) &&
           (scn_str_contains(text, SCN_STR("rimary")) || scn_str_contains(text, SCN_STR("ain")));
}

static const scn_node *neutral_of(scn_field field, scn_arena *arena) {
    scn_str text = field.node->text;
    if (!scn_is_flag(text) && field.type) {
        return scn_type_default(field.type, arena);
    }
    scn_node neutral = scn_node_plain(scn_is_flag(text)     ? SCN_STR("false")
                                      : scn_is_number(text) ? SCN_STR("0")
                                                            : SCN_STR(""));
    return scn_arena_copy(arena, &neutral, sizeof neutral);
}

static void add_claim(scn_field field, scn_path path, scn_str what, scn_arena *arena,
                      scn_claims *claims) {
    if (!field.node || field.node->kind != SCN_SCALAR || scn_node_is_null(field.node)) {
        return;
    }
    const scn_node *neutral = neutral_of(field, arena);
    if (scn_field_compare(field, field.node, neutral) == SCN_DIFFERENT) {
        scn_str name = scn_str_format(arena, "%.*s=%.*s", SCN_FMT(what),
                                      SCN_FMT(scn_fold_flag(field.node->text)));
        SCN_PUSH(*claims, (scn_claim){name, path, field.node, neutral});
    }
}

static void add_primary_cameras(scn_field field, scn_path path, scn_arena *arena,
                                scn_claims *claims) {
    if (path.count > 1 && scn_word_among(field.key, primary_keys) &&
        scn_is_true(scn_node_text(field.node)) &&
        (scn_word_contains(path.keys[path.count - 2], "camera") ||
         scn_word_contains(scn_component_kind(field.schema, field.container), "camera"))) {
        add_claim(field, path, SCN_STR("camera"), arena, claims);
    }
    scn_fields parts = {0};
    if (path.count < DEEPEST_CAMERA) {
        scn_field_parts(field, arena, &parts);
    }
    for (size_t i = 0; i < parts.count; i++) {
        add_primary_cameras(parts.items[i], scn_path_join(arena, path, parts.items[i].key), arena,
                            claims);
    }
    free(parts.items);
}

void scn_claims_in(scn_field field, scn_path path, scn_arena *arena, scn_claims *claims) {
    const scn_paths *declared = &field.schema->merging.unique;
    if (!declared->items) {
        add_primary_cameras(field, path, arena, claims);
    }
    for (size_t i = 0; declared->items && i < declared->count; i++) {
        scn_path whole = declared->items[i];
        if (scn_path_within(whole, path)) {
            scn_path rest = {whole.keys + path.count, whole.count - path.count};
            add_claim(scn_field_find(field, rest), whole, scn_path_text(arena, whole), arena,
                      claims);
        }
    }
}
