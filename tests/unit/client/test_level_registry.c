#include "client/platform/paths.h"
#include "tests/unit/client/level_rig.h"

typedef struct transform {
    float translation[3];
    float scale[3];
} transform;

static const scn_member transform_members[] = {
    SCN_MEMBER(transform, translation, "Translation", SCN_AS_VECTOR),
    SCN_MEMBER(transform, scale, "Scale", SCN_AS_VECTOR),
    SCN_MEMBERS_END,
};
static scn_component transform_component = {"TransformComponent", .members = transform_members};
SCN_REGISTER(transform_component);

typedef struct light {
    uint8_t kind;
    int16_t layer;
    float color[3];
    double range;
    char cookie[12];
    uint64_t target;
    const char *note;
} light;

static void write_note(const void *object, scn_record *to) {
    const char *note = ((const light *)object)->note;
    scn_record_put(to, "Notes", SCN_AS_YAML, note, strlen(note));
}

static void read_note(void *object, scn_record *from) {
    const char *note = scn_record_get_text(from, "Notes", SCN_AS_YAML);
    ((light *)object)->note = note && strcmp(note, "[a, b]") == 0 ? "[a, b]" : "other";
}

static const char *const kinds[] = {"Point", "Spot", NULL};
static const scn_member light_members[] = {
    SCN_ENUM(light, kind, "Kind", kinds),
    SCN_MEMBER(light, layer, "Layer", SCN_AS_INT),
    SCN_MEMBER(light, color, "Beam.Color", SCN_AS_COLOR),
    SCN_MEMBER(light, range, "Beam.Range", SCN_AS_FLOAT),
    SCN_OPTIONAL(light, cookie, "Cookie", SCN_AS_TEXT),
    SCN_MEMBER(light, target, "Target", SCN_AS_ENTITY),
    SCN_MEMBERS_END,
};
static const light usual_light = {.color = {1, 1, 1}, .range = 10, .note = "[]"};
static scn_component light_component = {"Light", .members = light_members, .serialise = write_note,
                                        .deserialise = read_note, .defaults = &usual_light};
SCN_REGISTER(light_component);

typedef struct mover {
    float speed;
    uint64_t goal;
} mover;

static const scn_member mover_members[] = {
    SCN_MEMBER(mover, speed, "Speed", SCN_AS_FLOAT),
    SCN_MEMBER(mover, goal, "Goal", SCN_AS_ENTITY),
    SCN_MEMBERS_END,
};
static const mover usual_mover = {.speed = 5};
static scn_component player = {"Game.Player", true, mover_members, .defaults = &usual_mover};
static scn_component enemy = {"Game.Enemy", true, mover_members, .defaults = &usual_mover};
SCN_REGISTER(player);
SCN_REGISTER(enemy);

static void writing_what_was_read_changes_nothing(void **state) {
    level_rig *r = *state;
    transform t;
    assert_ok(scn_level_read(r->level, "101", "TransformComponent", &t));
    assert_true(t.translation[0] == 0.1F);
    assert_ok(scn_level_write(r->level, "101", "TransformComponent", &t));
    assert_string_equal(saved_text(r), level_rig_text);
    assert_false(scn_level_get_status(r->level)->can_undo);
}

static void a_write_leaves_all_else_as_it_is(void **state) {
    level_rig *r = *state;
    transform t = {{0.1F, 2, 0}, {1, 1, 1}};
    assert_ok(scn_level_write(r->level, "101", "TransformComponent", &t));
    char *expected = scn_strdup(level_rig_text);
    strstr(expected, "0.10, 0")[6] = '2';
    assert_string_equal(saved_text(r), expected);
    free(expected);
}

static void a_new_component_gets_the_schemas_other_fields(void **state) {
    level_rig *r = *state;
    transform t = {{1, 2, 3}, {1, 1, 1}};
    assert_refused(scn_level_read(r->level, "102", "TransformComponent", &t), "not_found");
    assert_ok(scn_level_write(r->level, "102", "TransformComponent", &t));
    assert_string_equal(scn_level_get_yaml(r->level, "102", "TransformComponent"),
                        "{Translation: [1, 2, 3], Rotation: [0, 0, 0], Scale: [1, 1, 1]}");
}

static void every_kind_of_member_comes_back(void **state) {
    level_rig *r = *state;
    light written = {1, -300, {1, 0.5F, 0}, 0.1, "", 101, "[a, b]"};
    assert_ok(scn_level_write(r->level, "102", "Light", &written));
    assert_string_equal(scn_level_get_yaml(r->level, "102", "Light"),
                        "{Kind: Spot, Layer: -300, Beam: {Color: [1, 0.5, 0], Range: 0.1}, "
                        "Target: 101, Notes: [a, b]}");
    memcpy(written.cookie, "star.png", sizeof "star.png");
    assert_ok(scn_level_write(r->level, "102", "Light", &written));
    light read = {0};
    assert_ok(scn_level_read(r->level, "102", "Light", &read));
    assert_true(read.kind == 1 && read.layer == -300 && read.color[1] == 0.5F &&
                read.range == 0.1 && read.target == 101);
    assert_string_equal(read.cookie, "star.png");
    assert_string_equal(read.note, "[a, b]");
}

static void what_does_not_fit_is_named_and_never_cut(void **state) {
    level_rig *r = *state;
    light value = usual_light;
    assert_ok(scn_level_write(r->level, "102", "Light", &value));
    assert_ok(scn_level_set_text(r->level, "102", "Light.Cookie", "twelve bytes"));
    assert_refused(scn_level_read(r->level, "102", "Light", &value), "limit");
    assert_non_null(strstr(scn_last_error(), "Light.Cookie"));
    value.kind = 2;
    assert_refused(scn_level_write(r->level, "102", "Light", &value), "bad_input");
}

static void a_scripts_data_goes_to_its_own_class(void **state) {
    level_rig *r = *state;
    mover value = usual_mover;
    assert_ok(scn_level_write(r->level, "102", "Game.Player", &value));
    assert_string_equal(scn_level_get_yaml(r->level, "102", "ScriptComponent"),
                        "{ClassName: Game.Player}");
    value = (mover){2.5F, 101};
    assert_ok(scn_level_write(r->level, "102", "Game.Player", &value));
    value.speed = 3;
    assert_ok(scn_level_write(r->level, "102", "Game.Player", &value));
    assert_string_equal(
        scn_level_get_yaml(r->level, "102", "ScriptComponent.ScriptFields"),
        "[{Name: Speed, Type: Float, Data: 3}, {Name: Goal, Type: Entity, Data: 101}]");
    assert_string_equal(scn_level_script(r->level, "102"), "Game.Player");
    assert_false(scn_level_has(r->level, "102", "Game.Enemy"));
    assert_refused(scn_level_read(r->level, "102", "Game.Enemy", &value), "not_found");
    assert_refused(scn_level_remove(r->level, "102", "Game.Enemy"), "not_found");

    assert_ok(scn_level_delete(r->level, "101"));
    assert_ok(scn_level_read(r->level, "102", "Game.Player", &value));
    assert_true(value.speed == 3 && value.goal == 0);
    assert_ok(scn_level_write(r->level, "102", "Game.Enemy", &usual_mover));
    assert_ok(scn_level_read(r->level, "102", "Game.Enemy", &value));
    assert_true(value.speed == 5);
    assert_ok(scn_level_remove(r->level, "102", "Game.Enemy"));
    assert_null(scn_level_script(r->level, "102"));
}

static void the_saved_schema_holds_edits_to_the_registry(void **state) {
    level_rig *r = *state;
    static const char *const bases[] = {"hazel", NULL};
    char *schema = scn_filepath_join(r->folder, "engine.yaml");
    for (size_t i = 0; i < SCN_COUNT(bases); i++) {
        assert_ok(scn_save_schema(schema, bases[i]));
        reopen_with(r, level_rig_text, schema);
        assert_ok(scn_level_set_int(r->level, "102", "Light.Layer", 3));
        assert_string_equal(
            scn_level_get_yaml(r->level, "102", "Light"),
            "{Kind: Point, Layer: 3, Beam: {Color: [1, 1, 1], Range: 10}, Target: 0}");
        assert_refused(scn_level_set_int(r->level, "102", "Light.Layer", 40000), "schema");
        assert_refused(scn_level_set_text(r->level, "102", "Light.Kind", "Sun"), "schema");
        assert_refused(scn_level_remove(r->level, "102", "Light.Beam"), "schema");
        assert_ok(scn_level_write(r->level, "102", "Game.Player", &(mover){1, 101}));
        assert_refused(
            scn_level_set_text(r->level, "102", "ScriptComponent.ScriptFields.Speed.Data", "fast"),
            "schema");
    }
    free(schema);
}

static void mistakes_in_the_registry_are_reported(void **state) {
    level_rig *r = *state;
    transform t = {0};
    assert_refused(scn_level_read(r->level, "101", "Mystery", &t), "not_found");
    scn_component twin = {"TransformComponent", .members = transform_members};
    scn_register(&twin);
    assert_refused(scn_level_read(r->level, "101", "TransformComponent", &t), "exists");
    scn_unregister(&twin);
    assert_ok(scn_level_read(r->level, "101", "TransformComponent", &t));
    const scn_member wrong[] = {SCN_MEMBER(transform, scale, "Scale", SCN_AS_INT), SCN_MEMBERS_END};
    scn_component odd = {"Odd", .members = wrong};
    scn_register(&odd);
    assert_refused(scn_level_write(r->level, "101", "Odd", &t), "bad_input");
    assert_refused(scn_save_schema(r->file, NULL), "bad_input");
    assert_non_null(strstr(scn_last_error(), "Odd.Scale"));
    scn_unregister(&odd);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LEVEL_TEST(writing_what_was_read_changes_nothing),
        LEVEL_TEST(a_write_leaves_all_else_as_it_is),
        LEVEL_TEST(a_new_component_gets_the_schemas_other_fields),
        LEVEL_TEST(every_kind_of_member_comes_back),
        LEVEL_TEST(what_does_not_fit_is_named_and_never_cut),
        LEVEL_TEST(a_scripts_data_goes_to_its_own_class),
        LEVEL_TEST(the_saved_schema_holds_edits_to_the_registry),
        LEVEL_TEST(mistakes_in_the_registry_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
