// What is taken out of a save as the editor's own doing, and what must stay an edit.
#include "common/habits/habits.h"
#include "common/schema/validate.h"
#include "tests/unit/common/scene_text.h"

#define EDITOR SCN_SAVED_BY_EDITOR
#define TEXT SCN_SAVED_BY_TEXT
#define UNKNOWN SCN_SAVED_BY_UNKNOWN

#define TEXTURE(path) "SpriteRendererComponent: {TexturePath: '" path "'}"
#define PLACED(at, angles, scale)                                                                  \
    "TransformComponent: {Translation: [" at "], Rotation: [" angles "], Scale: [" scale "]}"
#define TURNED(angles) PLACED("0, 0, 0", angles, "1, 1, 1")
#define SCALED(angles, scale) PLACED("0, 0, 0", angles, scale)
#define SCRIPT(class, fields) "ScriptComponent: {ClassName: " #class ", ScriptFields: [" fields "]}"
#define BARE(class) "ScriptComponent: {ClassName: " #class "}"
#define FIELD(name, type, data) "{Name: " #name ", Type: " #type ", Data: " #data "}"
#define SPEED(data) FIELD(Speed, Float, data)
#define RANGE FIELD(Range, Int, 7)

// What is left of the save.
#define NOTHING "="
#define ALL NULL

static const struct habit_case {
    const char *name;
    scn_saved_by by;
    const char *base;
    const char *saved;
    const char *left;
} cases[] = {
    {"an absolute prefix", EDITOR, TEXTURE("Art/a.png"), TEXTURE("/g/Assets/Art/a.png"), NOTHING},
    {"a prefix on Windows", EDITOR, TEXTURE("Art/a.png"), TEXTURE("C:\\g\\assets\\Art/a.png"),
     NOTHING},
    {"a prefix that has grown", EDITOR, TEXTURE("gone.png"),
     TEXTURE("../g/Assets/../g/Assets/gone.png"), NOTHING},
    {"a prefix before a path that was wrong", EDITOR, TEXTURE("g/Assets/Art/a.png"),
     TEXTURE("g/Assets/g/Assets/Art/a.png"), NOTHING},
    {"a project that is its own asset folder", EDITOR, TEXTURE("a.png"), TEXTURE("./a.png"),
     NOTHING},
    {"a new texture", EDITOR, TEXTURE("a.png"), TEXTURE("C:\\Assets\\g\\Assets\\Art\\a.png"),
     TEXTURE("Art/a.png")},
    {"a new texture in a folder named like the asset folder", EDITOR, TEXTURE("a.png"),
     TEXTURE("/g/Assets/Pack/Assets/a.png"), TEXTURE("Pack/Assets/a.png")},
    {"a first texture", EDITOR, "Other: 1", TEXTURE("Assets/Art/a.png"), TEXTURE("Art/a.png")},
    {"a path with no prefix", EDITOR, TEXTURE("a.png"), TEXTURE("Pack/Assets/a.png"), ALL},
    {"a path that was typed", TEXT, TEXTURE("a.png"), TEXTURE("Pack/Assets/later.png"), ALL},

    {"an assumed default", EDITOR, "SpriteRendererComponent: {Color: [1, 1, 1, 1]}",
     "SpriteRendererComponent: {Color: [1, 1, 1, 1], TilingFactor: 1}", NOTHING},
    {"an edit back to the default", EDITOR, "SpriteRendererComponent: {TilingFactor: 2}",
     "SpriteRendererComponent: {TilingFactor: 1}", ALL},
    {"a first value that is not the default", EDITOR, "SpriteRendererComponent: {A: 1}",
     "SpriteRendererComponent: {A: 1, TilingFactor: 3}", ALL},
    {"an empty tag", EDITOR, "TagComponent: {Tag: ''}", "TagComponent: {Tag: Entity}", NOTHING},
    {"a tag renamed to the default", EDITOR, "TagComponent: {Tag: Door}",
     "TagComponent: {Tag: Entity}", ALL},
    {"assumed components", EDITOR, "A: 1", "A: 1, TagComponent: {Tag: Entity}, " TURNED("0, 0, 0"),
     NOTHING},
    {"an empty list of script fields", EDITOR, BARE(Door), SCRIPT(Door, ""), NOTHING},
    {"no list where it was empty", EDITOR, SCRIPT(Door, ""), BARE(Door), NOTHING},
    {"true for yes", EDITOR, "CameraComponent: {Primary: yes}", "CameraComponent: {Primary: true}",
     NOTHING},
    {"false for yes", EDITOR, "CameraComponent: {Primary: yes}",
     "CameraComponent: {Primary: false}", ALL},
    {"a double read as a float", EDITOR, SCALED("0, 0, 0", "0.3333333333333333, 1, 1"),
     SCALED("0, 0, 0", "0.333333343, 1, 1"), NOTHING},

    {"drift beside a move", EDITOR, PLACED("0, 0, 0", "0, 0, 0.5", "2, 1, 1"),
     PLACED("4, 0, 0", "0, -0, 0.500013411", "2.00003409, 0.999981821, 1"),
     PLACED("4, 0, 0", "0, 0, 0.5", "2, 1, 1")},
    {"degrees and back", EDITOR, TURNED("0, 0, 0.52359879"), TURNED("0, 0, 0.523598731"), NOTHING},
    {"a whole turn taken off", EDITOR, TURNED("0, 0, 4"), TURNED("0, 0, -2.28318548"), NOTHING},
    {"the same turn by other angles", EDITOR, TURNED("0, 2, 0"),
     TURNED("3.14159274, 1.14159262, 3.14159274"), NOTHING},
    {"a whole turn added", EDITOR, TURNED("0, 0, 1"), TURNED("0, 0, 7.28318548"), ALL},
    {"a hundredth of a degree", EDITOR, TURNED("0, 0, 0.52359879"), TURNED("0, 0, 0.523773313"),
     ALL},
    {"the least move", EDITOR, PLACED("1, 0, 0", "0, 0, 1", "1, 1, 1"),
     PLACED("1.00000012, 0, 0", "0, 0, 1", "1, 1, 1"), ALL},
    {"a tiny scale typed in the editor", EDITOR, SCALED("0, 0, 1", "1, 1, 1"),
     SCALED("0, 0, 1", "1.00004995, 1, 1"), ALL},
    {"a tiny scale beside a move", EDITOR, SCALED("0, 0, 1", "2, 1, 1"),
     PLACED("4, 0, 0", "0, 0, 1", "2.0000999, 1, 1"), ALL},
    {"a tiny scale of an entity that is not turned", EDITOR, SCALED("0, 0, 0", "2, 1, 1"),
     SCALED("0, 0, 0", "2.00003409, 1, 1"), ALL},
    {"a small change of a small scale", EDITOR, SCALED("0, 0, 1", "0.001, 1, 1"),
     SCALED("0, 0, 1", "0.00101234568, 1, 1"), ALL},
    {"a turn taken off in a text editor", TEXT, TURNED("0, 0, 4"), TURNED("0, 0, -2.2832"), ALL},
    {"digits that no editor writes", TEXT, SCALED("0, 0, 1", "2, 1, 1"),
     SCALED("0, 0, 1", "2.000034, 1, 1"), ALL},

    {"a field that the class lacks", EDITOR, SCRIPT(Door, RANGE ", " SPEED(1)),
     SCRIPT(Door, SPEED(2)), SCRIPT(Door, SPEED(2) ", " RANGE)},
    {"a class with no fields", EDITOR, SCRIPT(Door, RANGE), BARE(Door), NOTHING},
    {"another class", EDITOR, SCRIPT(Door, RANGE), BARE(Gate), ALL},
    {"a script removed", EDITOR, "A: 1, " SCRIPT(Door, RANGE), "A: 1", ALL},
    {"a field removed in a text editor", TEXT, SCRIPT(Door, RANGE), BARE(Door), ALL},
    {"a field that is set for the first time", EDITOR, BARE(Door), SCRIPT(Door, SPEED(1)), ALL},
    {"a field read as its old type", EDITOR, SCRIPT(Door, SPEED(1)),
     SCRIPT(Door, FIELD(Speed, Int, 1065353216)), NOTHING},
    {"a field given a new type and a value", EDITOR, SCRIPT(Door, FIELD(Speed, Int, 1)),
     SCRIPT(Door, SPEED(1)), ALL},
};

static bool holds(const scn_asset_folder *folder, scn_str path) {
    (void)folder;
    static const char *const files[] = {"a.png", "Art/a.png", "Pack/Assets/a.png", NULL};
    return scn_str_among(path, files);
}

static const scn_asset_folder assets = {{"Assets", 6}, holds};

// Each argument is the components of an entity, up to a NULL. Their ids count from 1.
static scn_scene *level(const char *schema, ...) {
    scn_buf text = {0};
    scn_buf_add_text(&text, "Scene: Untitled\nEntities:\n");
    va_list entities;
    va_start(entities, schema);
    int id = 1;
    for (const char *components; (components = va_arg(entities, const char *));) {
        scn_buf_format(&text, "  - {Entity: %d, %s}\n", id++, components);
    }
    va_end(entities);
    scn_scene *scene = scene_under(schema, text.ptr);
    scn_buf_free(&text);
    return scene;
}

#define HAZEL(...) level("hazel", __VA_ARGS__, NULL)
#define GENERIC(...) level("generic", __VA_ARGS__, NULL)

static const scn_node *first_root(const scn_scene *scene, scn_arena *arena) {
    return scn_entity_parse(scn_scene_find(scene, SCN_STR("1")), arena);
}

static void a_scene_and_an_entity_lose_the_same(void **state) {
    const struct habit_case *row = *state;
    scn_scene *base = HAZEL(row->base);
    scn_scene *save = HAZEL(row->saved);
    scn_scene *expected = HAZEL(!row->left                        ? row->saved
                                : strcmp(row->left, NOTHING) == 0 ? row->base
                                                                  : row->left);
    scn_save_facts facts = {.by = row->by, .assets = &assets};
    scn_arena arena = {0};
    scn_scene *cleaned = scn_habits_remove(base, save, &facts, NULL);
    assert_true(scn_node_equal(first_root(expected, &arena), first_root(cleaned, &arena)));
    assert_true(scn_node_equal(first_root(expected, &arena),
                               scn_habits_remove_from(scn_scene_schema(base), SCN_STR("1"),
                                                      first_root(base, &arena),
                                                      first_root(save, &arena), &facts, &arena)));
    // The editor's next save holds the same habits, and its base is this result.
    scn_scene *again = scn_habits_remove(cleaned, save, &facts, NULL);
    assert_same_meaning(cleaned, again);
    scn_scene *scenes[] = {base, save, expected, cleaned, again};
    for (size_t i = 0; i < SCN_COUNT(scenes); i++) {
        scn_scene_free(scenes[i]);
    }
    scn_arena_free(&arena);
}

// Frees both scenes.
static void assert_edits(scn_scene *base, scn_scene *save, scn_save_facts facts, size_t edits,
                         size_t doubts) {
    scn_diff doubted = {0};
    scn_diff diff = {0};
    scn_scene *cleaned = scn_habits_remove(base, save, &facts, &doubted);
    scn_diff_scenes(&diff, base, cleaned, SCN_DIFF_BARE);
    assert_int_equal(diff.changes.count, edits);
    assert_int_equal(doubted.changes.count, doubts);
    scn_diff_free(&diff);
    scn_diff_free(&doubted);
    scn_scene_free(cleaned);
    scn_scene_free(save);
    scn_scene_free(base);
}

static void with_no_project_a_new_path_stays_as_it_is(void **state) {
    (void)state;
    scn_save_facts facts = {.by = EDITOR};
    assert_edits(HAZEL(TEXTURE("a.png")), HAZEL(TEXTURE("/g/Assets/a.png")), facts, 0, 0);
    assert_edits(HAZEL(TEXTURE("a.png")), HAZEL(TEXTURE("assets/Art/a.png")), facts, 1, 0);
}

static void a_field_that_every_script_loses_is_kept_in_doubt(void **state) {
    (void)state;
    const char *set = SCRIPT(Door, RANGE);
    const char *bare = BARE(Door);
    scn_save_facts text = {.by = TEXT};
    assert_edits(HAZEL(set, set), HAZEL(bare, bare), text, 0, 2);
    assert_edits(HAZEL(set, set), HAZEL(bare, set), text, 1, 0);
    assert_edits(HAZEL(set, TEXTURE("a")), HAZEL(bare, TEXTURE("Assets/a")), text, 0, 1);
    assert_edits(HAZEL(set), HAZEL(bare), (scn_save_facts){.by = UNKNOWN}, 0, 1);
    assert_edits(HAZEL(set), HAZEL(bare), (scn_save_facts){.by = EDITOR}, 0, 0);
    assert_edits(GENERIC(set, set), GENERIC(bare, bare), (scn_save_facts){.by = EDITOR}, 0, 2);
    assert_edits(GENERIC(set), GENERIC(bare), (scn_save_facts){.by = EDITOR}, 1, 0);
}

static void a_removed_field_stays_removed_until_it_is_set(void **state) {
    (void)state;
    scn_scene *versions[] = {HAZEL(SCRIPT(Door, SPEED(1))), HAZEL(SCRIPT(Door, SPEED(2))),
                             HAZEL(BARE(Door))};
    scn_diff former = {0};
    scn_former_fields_add(&former, versions[0], versions[1]);
    scn_former_fields_add(&former, versions[1], versions[2]);
    scn_save_facts facts = {.by = EDITOR, .former_fields = &former};
    assert_edits(HAZEL(BARE(Door)), HAZEL(SCRIPT(Door, SPEED(1))), facts, 0, 0);
    assert_edits(HAZEL(BARE(Door)), HAZEL(SCRIPT(Door, SPEED(2))), facts, 0, 0);
    assert_edits(HAZEL(BARE(Door)), HAZEL(SCRIPT(Door, SPEED(3))), facts, 1, 0);
    scn_former_fields_learn(&former, versions[1], versions[2]);
    assert_edits(HAZEL(BARE(Door)), HAZEL(SCRIPT(Door, SPEED(1))), facts, 1, 0);
    assert_edits(HAZEL(BARE(Door)), HAZEL(SCRIPT(Door, SPEED(2))), facts, 0, 0);
    scn_former_fields_learn(&former, versions[2], versions[2]);
    assert_edits(HAZEL(BARE(Door)), HAZEL(SCRIPT(Door, SPEED(2))), facts, 1, 0);
    scn_diff_free(&former);
    for (size_t i = 0; i < SCN_COUNT(versions); i++) {
        scn_scene_free(versions[i]);
    }
}

static void a_field_that_was_never_loaded_does_not_become_zero(void **state) {
    (void)state;
    const char *set = SCRIPT(Door, SPEED(2));
    const char *zero = SCRIPT(Door, SPEED(0));
    scn_diff former = {0};
    scn_save_facts facts = {.by = EDITOR, .former_fields = &former};
    assert_edits(HAZEL(set), HAZEL(zero), facts, 1, 0);
    assert_edits(HAZEL(set, set), HAZEL(set, zero), facts, 1, 0);
    assert_edits(HAZEL(set, set), HAZEL(zero, zero), facts, 0, 2);

    scn_scene *team = HAZEL(set);
    const char *saves[] = {BARE(Door), zero, set};
    for (size_t i = 0; i < SCN_COUNT(saves); i++) {
        scn_scene *save = HAZEL(saves[i]);
        scn_former_fields_learn(&former, save, team);
        bool loaded = saves[i] == set;
        assert_edits(HAZEL(set), HAZEL(zero), facts, loaded, !loaded);
        assert_edits(HAZEL(set), HAZEL(SCRIPT(Door, SPEED(3))), facts, 1, 0);
        scn_scene_free(save);
    }
    scn_scene_free(team);
    scn_diff_free(&former);
}

static void the_editor_owns_its_viewport_and_no_other_setting(void **state) {
    (void)state;
    static const struct {
        const char *schema;
        const char *before;
        const char *after;
        size_t edits;
    } rows[] = {
        {"generic", "EditorCamera: {At: [0, 0]}", "EditorCamera: {At: [1, 0], Zoom: 2}", 0},
        {"generic", "Gamma: 1", "Gamma: 1\neditor_camera: [1, 2]", 0},
        {"generic", "Camera: {At: [0, 0]}", "Camera: {At: [1, 0]}", 1},
        {"hazel", "Scene: Harbour", "Scene: Untitled", 0},
        {"hazel", "Scene: Untitled", "Scene: Harbour", 1},
        {"Schema: a\nEditorOwns: {View: {At: [0, 0]}}", "View: {At: [2, 0]}", "View: {At: [1, 0]}",
         0},
        {"Schema: a\nHabits: {Owns: [View.At]}", "View: {At: 1, Fog: 1}", "View: {At: 2, Fog: 2}",
         1},
        {"Schema: a\nHabits: {Owns: [View]}", "EditorCamera: 1", "EditorCamera: 2", 1},
    };
    scn_arena arena = {0};
    for (size_t i = 0; i < SCN_COUNT(rows); i++) {
        const char *form = "%s\nEntities:\n  - Entity: 1\n";
        assert_edits(scene_under(rows[i].schema, scn_str_format(&arena, form, rows[i].before).ptr),
                     scene_under(rows[i].schema, scn_str_format(&arena, form, rows[i].after).ptr),
                     (scn_save_facts){.by = TEXT}, rows[i].edits, 0);
    }
    scn_arena_free(&arena);
    scn_scene *scene = scene_under("generic", "EditorCamera: 1\nFog: 1\nEntities: [{Entity: 1}]");
    assert_contains(scn_scene_dialect(scene), "Habits:\n  Owns: [EditorCamera]\n");
    scn_scene_free(scene);
}

static void a_cameras_aspect_is_the_windows_unless_somebody_could_mean_it(void **state) {
    (void)state;
    static const struct {
        const char *form;
        const char *saved;
        size_t edits;
    } rows[] = {
        {"CameraComponent: {AspectRatio: %s}", "1.86422014", 0},
        {"Camera: {Lens: {Aspect Ratio: %s}, IsFixedAspectRatio: false}", "1.86422014", 0},
        {"Camera: {Camera: {AspectRatio: %s}, IsFixedAspectRatio: true}", "1.86422014", 1},
        {"CameraComponent: {AspectRatio: %s}", "2.3900001", 1},
        {"CameraComponent: {AspectRatio: %s}", "1.77777779", 1},
        {"CameraComponent: {Zoom: %s}", "1.86422014", 1},
        {"ImageComponent: {AspectRatio: %s}", "1.86422014", 1},
    };
    scn_arena arena = {0};
    for (size_t i = 0; i < SCN_COUNT(rows); i++) {
        const char *form =
            scn_str_format(&arena, "Entities:\n  - Entity: 1\n    %s\n", rows[i].form).ptr;
        assert_edits(scene_under("generic", scn_str_format(&arena, form, "1.5").ptr),
                     scene_under("generic", scn_str_format(&arena, form, rows[i].saved).ptr),
                     (scn_save_facts){0}, rows[i].edits, 0);
    }
    scn_arena_free(&arena);
}

#define BODY(type, at)                                                                             \
    PLACED(at, "0, 0, 0", "1, 1, 1") ", Rigidbody2DComponent: {BodyType: " #type "}"

static scn_play_signs in_play(scn_scene *base, scn_scene *save) {
    scn_play_signs playing = scn_habits_play_signs(base, save);
    scn_scene_free(base);
    scn_scene_free(save);
    return playing;
}

static void play_moves_the_dynamic_bodies_and_no_static_one(void **state) {
    (void)state;
    const char *ground = BODY(Static, "0, 0, 0");
    const char *box = BODY(Dynamic, "0, 5, 0");
    const char *fallen = BODY(Dynamic, "0, 1.01499879, 0");
    const char *typed = BODY(Dynamic, "0, 2.5, 0");
    const char *lifted = BODY(Dynamic, "0, 7.01499891, 0");
    assert_int_equal(in_play(HAZEL(box, box), HAZEL(fallen, fallen)), SCN_PLAY_CLEAR_SIGNS);
    assert_int_equal(in_play(HAZEL(box, box), HAZEL(fallen, lifted)), SCN_PLAY_SOME_SIGNS);
    assert_int_equal(in_play(HAZEL(ground, box), HAZEL(ground, fallen)), SCN_PLAY_SOME_SIGNS);
    assert_true(in_play(HAZEL(box, box, box), HAZEL(fallen, box, fallen)));
    assert_false(in_play(HAZEL(ground, box), HAZEL(ground, typed)));
    assert_false(in_play(HAZEL(box, box), HAZEL(box, fallen)));
    assert_false(in_play(HAZEL(ground, box), HAZEL(BODY(Static, "0, 1, 0"), fallen)));
    assert_false(in_play(GENERIC(ground, box), GENERIC(ground, fallen)));
}

static void a_schema_borrows_hazels_habits_or_states_its_own(void **state) {
    (void)state;
    static const struct {
        const char *text;
        size_t asset_paths;
        const char *refusal;
    } rows[] = {
        {"Schema: hazel", 1, NULL},
        {"Schema: fork", 0, NULL},
        {"Schema: fork\nHabits: hazel", 1, NULL},
        {"Schema: hazel\nHabits: {AssetPaths: [A.B, C.D]}", 2, NULL},
        {"Schema: a\nHabits: unity", 0, "s.yaml:2: Habits must be `hazel`, or a map"},
        {"Schema: a\nHabits:\n  Drift: 0.5", 0, "s.yaml:3: Drift must be a number from 0 to 0.001"},
        {"Schema: a\nHabits:\n  Owns: View", 0, "s.yaml:3: Owns must be a list of paths"},
        {"Schema: a\nHabits:\n  Paths: []", 0, "s.yaml:3: Paths is not a habit; use one of Asset"},
    };
    for (size_t i = 0; i < SCN_COUNT(rows); i++) {
        scn_error error = {0};
        scn_schema *schema = scn_schema_read(scn_str_of(rows[i].text), "s.yaml", &error);
        assert_int_equal(schema == NULL, rows[i].refusal != NULL);
        if (schema) {
            assert_int_equal(schema->habits.assets.count, rows[i].asset_paths);
        } else {
            assert_contains(scn_str_of(error.message), rows[i].refusal);
        }
        scn_schema_release(schema);
    }
}

static void script_fields_have_the_ranges_that_hazel_loads(void **state) {
    (void)state;
    static const struct {
        const char *script;
        bool loads;
    } rows[] = {
        {SCRIPT(A, FIELD(F, Byte, -128)), true},     {SCRIPT(A, FIELD(F, Byte, 128)), false},
        {SCRIPT(A, FIELD(F, Byte, a)), false},       {SCRIPT(A, FIELD(F, UByte, 255)), true},
        {SCRIPT(A, FIELD(F, UByte, 256)), false},    {SCRIPT(A, FIELD(F, UByte, -1)), false},
        {SCRIPT(A, FIELD(F, Double, 1e308)), true},  {SCRIPT(A, FIELD(F, Double, .inf)), true},
        {SCRIPT(A, FIELD(F, Double, 1e309)), false},
    };
    scn_arena arena = {0};
    for (size_t i = 0; i < SCN_COUNT(rows); i++) {
        scn_scene *scene = HAZEL(rows[i].script);
        scn_violations found = {0};
        scn_validate(scn_scene_schema(scene), SCN_STR("1"), first_root(scene, &arena), &arena,
                     &found);
        assert_int_equal(found.count, !rows[i].loads);
        free(found.items);
        scn_scene_free(scene);
    }
    scn_arena_free(&arena);
}

int main(void) {
    struct CMUnitTest tests[8 + SCN_COUNT(cases)] = {
        cmocka_unit_test(with_no_project_a_new_path_stays_as_it_is),
        cmocka_unit_test(a_field_that_every_script_loses_is_kept_in_doubt),
        cmocka_unit_test(a_removed_field_stays_removed_until_it_is_set),
        cmocka_unit_test(a_field_that_was_never_loaded_does_not_become_zero),
        cmocka_unit_test(the_editor_owns_its_viewport_and_no_other_setting),
        cmocka_unit_test(a_cameras_aspect_is_the_windows_unless_somebody_could_mean_it),
        cmocka_unit_test(play_moves_the_dynamic_bodies_and_no_static_one),
        cmocka_unit_test(a_schema_borrows_hazels_habits_or_states_its_own),
        cmocka_unit_test(script_fields_have_the_ranges_that_hazel_loads),
    };
    for (size_t i = 0; i < SCN_COUNT(cases); i++) {
        tests[8 + i] = (struct CMUnitTest){.name = cases[i].name,
                                           .test_func = a_scene_and_an_entity_lose_the_same,
                                           .initial_state = (void *)&cases[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
