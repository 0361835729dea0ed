// Entities from an engine's own serializer, and what events and callbacks know of their entity.
#include "client/platform/file.h"
#include "client/platform/paths.h"
#include "tests/unit/client/level_rig.h"

#include <math.h>

// The rig's Door, as Hazel would write it.
#define DOOR(tag, translation, more)                                                               \
    "Entity: 101\nTagComponent:\n  Tag: " tag "\nTransformComponent:\n  Translation: " translation \
    "\n  Rotation: [0, 0, 0]\n  Scale: [1, 1, 1]\n" more
#define LOADED DOOR("Door", "[0.100000001, 0, 0]", "")

static void assert_yaml(scn_level *level, const char *id, const char *path, const char *expected) {
    const char *yaml = scn_level_get_yaml(level, id, path);
    assert_ok(yaml);
    assert_string_equal(yaml, expected);
}

static void respelling_and_drift_are_no_edit(void **state) {
    level_rig *r = *state;
    assert_ok(
        scn_level_store_yaml(r->level, "101", LOADED, DOOR("Door", "[0.100000016, 0, 0]", "")));
    assert_string_equal(saved_text(r), level_rig_text);
    assert_false(scn_level_get_status(r->level)->can_undo);
}

static void only_what_differs_is_changed_however_the_text_is_saved(void **state) {
    level_rig *r = *state;
    static const char *const edits[] = {
        DOOR("Gate", "[0.100000001, 0, 0]", ""),
        "\xEF\xBB\xBF---\r\n- Entity: 101\r\n  TagComponent: {Tag: Gate}\r\n  "
        "TransformComponent:\r\n"
        "    {Scale: [1, 1, 1], Rotation: [0, 0, 0], Translation: [0.1, 0, 0]}\r\n",
    };
    char *expected = scn_strdup(level_rig_text);
    static const char renamed[] = {'G', 'a', 't', 'e'};
    memcpy(strstr(expected, "Door"), renamed, sizeof renamed);
    for (size_t i = 0; i < SCN_COUNT(edits); i++) {
        assert_ok(scn_level_store_yaml(r->level, "101", LOADED, edits[i]));
        assert_string_equal(saved_text(r), expected);
        assert_ok(scn_level_undo(r->level));
    }
    free(expected);
}

static void a_field_that_the_engine_reads_otherwise_can_still_be_edited(void **state) {
    level_rig *r = *state;
    assert_ok(scn_level_store_yaml(r->level, "101", DOOR("DOOR", "[0, 0, 0]", ""),
                                   DOOR("DOOR", "[0, 5, 0]", "")));
    assert_yaml(r->level, "101", POSITION, "[0, 5, 0]");
    assert_yaml(r->level, "101", "TagComponent.Tag", "Door");
}

static void bad_yaml_fails_and_changes_nothing(void **state) {
    level_rig *r = *state;
    scn_level *level = r->level;
    assert_refused(scn_level_store_yaml(level, "101", LOADED, "Entity: 101\nTag: ["), "bad_input");
    assert_non_null(strstr(scn_last_error(), "the YAML:"));
    assert_refused(scn_level_store_yaml(level, "101", NULL, LOADED), "bad_input");
    assert_refused(scn_level_store_yaml(level, "101", LOADED, ""), "bad_input");
    assert_refused(scn_level_store_yaml(level, "102", LOADED, LOADED), "bad_input");
    assert_refused(scn_level_store_yaml(level, "404", LOADED, LOADED), "not_found");
    assert_refused(scn_level_store_yaml(level, "101", LOADED, DOOR("Gate", "[1, 2]", "")),
                   "schema");
    assert_refused(scn_level_create_from_yaml(level, LOADED), "exists");
    assert_refused(scn_level_create_from_yaml(level, "[{Entity: 7}, {Tag: none}]"), "bad_input");
    assert_refused(scn_level_create_from_yaml(level, "[]"), "bad_input");
    assert_refused(scn_level_create_from_yaml(level, NULL), "bad_input");
    assert_string_equal(saved_text(r), level_rig_text);
}

static void a_family_is_created_together_and_keeps_its_own_lists(void **state) {
    level_rig *r = *state;
    reopen_with(r,
                "Entities:\n  - {Entity: 1, Parent: 0, Children: [2]}\n"
                "  - {Entity: 2, Parent: 1, Children: []}\n",
                NULL);
    assert_string_equal(scn_level_create_from_yaml(r->level,
                                                   "[{Entity: 4, Parent: 3, Children: []},"
                                                   " {Entity: 3, Parent: 0, Children: [4]}]"),
                        "4");
    // The engine has moved 2 from 1 to 3, and stores the three in any order.
    scn_level_begin(r->level, NULL);
    assert_ok(scn_level_store_yaml(r->level, "3", "{Entity: 3, Parent: 0, Children: [4]}",
                                   "{Entity: 3, Parent: 0, Children: [4, 2]}"));
    assert_ok(scn_level_store_yaml(r->level, "2", "{Entity: 2, Parent: 1, Children: []}",
                                   "{Entity: 2, Parent: 3, Children: []}"));
    assert_ok(scn_level_store_yaml(r->level, "1", "{Entity: 1, Parent: 0, Children: [2]}",
                                   "{Entity: 1, Parent: 0, Children: []}"));
    assert_ok(scn_level_commit(r->level));
    assert_yaml(r->level, "3", "Children", "[4, 2]");
    assert_yaml(r->level, "1", "Children", "[]");
}

static void children_that_the_engine_reorders_stay_so(void **state) {
    level_rig *r = *state;
    reopen_with(r,
                "Entities:\n  - {Entity: 1, Parent: 0, Children: [2, 3]}\n"
                "  - {Entity: 2, Parent: 1, Children: []}\n"
                "  - {Entity: 3, Parent: 1, Children: []}\n",
                NULL);
    assert_ok(scn_level_store_yaml(r->level, "1", "{Entity: 1, Parent: 0, Children: [2, 3]}",
                                   "{Entity: 1, Parent: 0, Children: [3, 2]}"));
    assert_yaml(r->level, "1", "Children", "[3, 2]");
}

static void a_texture_is_stored_relative_to_the_asset_folder(void **state) {
    level_rig *r = *state;
    char *project = scn_filepath_join(r->folder, "Game.hproj");
    assert_true(scn_file_write(project, SCN_STR("Project:\n  AssetDirectory: Assets\n"), NULL));
    scn_buf yaml = {0};
    scn_buf_format(&yaml,
                   "Entity: 7\nSpriteRendererComponent:\n  Color: [1, 1, 1, 1]\n"
                   "  TexturePath: %s/Assets/Textures/Wall.png\n",
                   r->folder);
    assert_ok(scn_level_create_from_yaml(r->level, yaml.ptr));
    assert_yaml(r->level, "7", "SpriteRendererComponent.TexturePath", "Textures/Wall.png");
    scn_buf_free(&yaml);
    free(project);
}

static void an_event_says_whose_it_is_and_which_components_changed(void **state) {
    level_rig *r = *state;
    assert_ok(scn_level_set_text(r->level, "101", "TagComponent.Tag", "Gate"));
    assert_ok(scn_level_remove(r->level, "101", "Mystery"));
    const scn_event *event = scn_level_update(r->level);
    assert_true(event->own && !event->next);
    assert_int_equal(event->component_count, 2);
    bool tag_first = strcmp(event->components[0], "TagComponent") == 0;
    assert_string_equal(event->components[!tag_first], "TagComponent");
    assert_string_equal(event->components[tag_first], "Mystery");

    reopen_with(r,
                "Entities:\n  - ID: 1\n    Components:\n      - Light: {Range: 1}\n"
                "      - Body: {Mass: 1}\n",
                NULL);
    next_events(r);
    assert_ok(scn_level_set_int(r->level, "1", "Components.Body.Mass", 2));
    event = scn_level_update(r->level);
    assert_int_equal(event->component_count, 1);
    assert_string_equal(event->components[0], "Body");
}

typedef struct pivot {
    float position[3];
    char seen_by[8];
} pivot;

static void write_pivot(const void *object, scn_record *to) {
    scn_record_put(to, "Translation", SCN_AS_VECTOR, ((const pivot *)object)->position,
                   sizeof(float[3]));
    scn_record_remove(to, "Pivot");
    scn_record_remove(to, "NeverThere");
}

static void read_pivot(void *object, scn_record *from) {
    pivot *read = object;
    scn_record_get(from, "Translation", SCN_AS_VECTOR, read->position, sizeof read->position);
    snprintf(read->seen_by, sizeof read->seen_by, "%s", scn_record_entity(from));
}

static scn_component transform = {"TransformComponent", .serialise = write_pivot,
                                  .deserialise = read_pivot};
SCN_REGISTER(transform);

static void a_callback_knows_its_entity_and_can_remove_a_field(void **state) {
    level_rig *r = *state;
    pivot object = {0};
    assert_ok(scn_level_read(r->level, "101", "TransformComponent", &object));
    assert_string_equal(object.seen_by, "101");
    object.position[0] = nextafterf(object.position[0], 1); // as an inspector may
    assert_ok(scn_level_write(r->level, "101", "TransformComponent", &object));
    assert_yaml(r->level, "101", "TransformComponent",
                "{Translation: [0.10, 0, 0], Rotation: [0, 0, 0], Scale: [1.0, 1.0, 1.0]}");
    object.position[0] = 0.1001F;
    assert_ok(scn_level_write(r->level, "101", "TransformComponent", &object));
    assert_yaml(r->level, "101", POSITION, "[0.100100003, 0, 0]");
}

static void a_file_outside_any_project_says_so(void **state) {
    level_rig *r = *state;
    assert_refused(scn_level_open(&(scn_level_desc){.project_file = r->file}), "not_found");
    assert_non_null(strstr(scn_last_error(), "is in no project"));
    assert_refused(scn_level_open(&(scn_level_desc){.project_file = r->file, .name = "a"}),
                   "bad_input");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LEVEL_TEST(respelling_and_drift_are_no_edit),
        LEVEL_TEST(only_what_differs_is_changed_however_the_text_is_saved),
        LEVEL_TEST(a_field_that_the_engine_reads_otherwise_can_still_be_edited),
        LEVEL_TEST(bad_yaml_fails_and_changes_nothing),
        LEVEL_TEST(a_family_is_created_together_and_keeps_its_own_lists),
        LEVEL_TEST(children_that_the_engine_reorders_stay_so),
        LEVEL_TEST(a_texture_is_stored_relative_to_the_asset_folder),
        LEVEL_TEST(an_event_says_whose_it_is_and_which_components_changed),
        LEVEL_TEST(a_callback_knows_its_entity_and_can_remove_a_field),
        LEVEL_TEST(a_file_outside_any_project_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
