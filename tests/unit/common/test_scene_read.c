// The forms that scene files take, and the ones that are refused.
#include "common/base/limits.h"
#include "common/base/number.h"
#include "common/scene/digest.h"
#include "common/yaml/encoding.h"
#include "tests/unit/common/scene_text.h"

#include <limits.h>

#define UUID "0a1b2c3d-0000-4000-8000-00000000000a"
#define TWO "Scene: A\nEntities:\n  - Entity: 1\n    Name: a\n  - Entity: 2\n    Name: b\n"

static const struct form {
    const char *text;
    const char *list;
    const char *ids; // each entity as "id=name "
} forms[] = {
    {TWO, "Entities", "1=a 2=b "},
    {"Entities:\n- Entity: 0\n  TagComponent:\n    Tag: a\nAfter: 1", "Entities", "0=a "},
    {"Actors:\n  - Actor: Crane\n    ID: 7\n", "Actors", "7=Crane "},
    {"Actors:\n  - Actor: 7\n    ID: 7\n    Name: Crane\n", "Actors", "7=Crane "},
    {"Entities:\n  - Entity: Lamp\n    guid: " UUID "\n", "Entities", UUID "=Lamp "},
    {"Entities:\n  - Entity: 18446744073709551615\n    ID: 3\n", "Entities",
     "18446744073709551615= "},
    {"Entities:\n  - Entity: 1\n    guid: x\n  - Entity: 2\n", "Entities", "1= 2= "},
    {"Entities:\n  - {Entity: 1, ID: 0}\n  - {Entity: 2, ID: 0}\n", "Entities", "1= 2= "},
    {"Entities:\n  - {Entity: 0, ID: 1}\n  - {Entity: 0, ID: 2}\n", "Entities", "1=0 2=0 "},
    {"Entities:\n  - EntityID: 0\n    EntitySceneParams: {Name: a}\n", "Entities", "0=a "},
    {"Entities:\n  - Entity: 1\n    BaseComponent: {Tag: 0, Name: a}\n", "Entities", "1=a "},
    {"Entities:\n  - Entity: 1\n    struct A::IdentityComponent: {Name: a}\n", "Entities", "1=a "},
    {"Entities:\n  - Entity: 1\n    Components:\n      - Mesh: {Name: m}\n      - Tag: {Tag: a}\n",
     "Entities", "1=a "},
    {"Entities:\n  - Entity: 1\n    Components:\n      - {Type: TagComponent, Tag: a}\n",
     "Entities", "1=a "},
    {"Prefab:\n  - Entity: 1\n", "Prefab", "1= "},
    {"Prefab: 1\nEntities:\n  - Entity: 1\n", "Entities", "1= "},
    {"Prefab:\n  Entities:\n    - Entity:\n        IDComponent: {ID: 5}\n        TagComponent: "
     "{Tag: a}\n",
     "Prefab.Entities", "5=a "},
    {"Prefab:\n  Entity: 1\n  Name: a\n", "Prefab", "1=a "},
    {"Prefab: Crate\nEntity: 1\nName: a", "Entities", "1=a "},
    {"- Entity: 1\n- Entity: 2\n", "Entities", "1= 2= "},
    {"Things:\n  - Thing: 710000000000001\n    Transform: {}\n", "Things", "710000000000001= "},
    {"Scene: A\nMaterials:\n  - Handle: 710000000000001\n", "Entities", ""},
    {"Entities: [{Entity: 1, Name: a\rb}]", "Entities", "1=a\rb "},
    {"Prefab:\n  Root: 710000000000001\n", "Entities", ""},
    {"Prefab:\n  ID: 7\n  Components: []\n", "Prefab", "7= "},
    {"Scene: A\nEntities:\n  []", "Entities", ""},
    {"Prefab:\n  Version: 1\n", "Entities", ""},
    {"Scene: A\nEntities:", "Entities", ""},
    {"Scene: A\nLights:\n  - Color: 1\n", "Entities", ""},
    {"Entities: [{Entity: 1}, {Entity: 2, Name: b}]\n", "Entities", "1= 2=b "},
    {"{\"Entities\": [\n\t{\"Entity\": \"1\"}\n]}", "Entities", "1= "},
    {"# c\n---\nEntities: # c\n# c\n  - Entity: 1 # c\n\n# c\n  -\n    Entity: 2\n...\n",
     "Entities", "1= 2= "},
    {"Entities:\n  - Entity: 1\n    Name: \"a\n  - Entity: 2\"\n", "Entities", "1=a - Entity: 2 "},
    {"Note: |\n  Entities:\n  - Entity: 9\nEntities:\n  - Entity: 1\n", "Entities", "1= "},
    {"Entities:\n  - Entity: 1\n    Name: &n a\n  - Entity: 2\n    Name: *n\n", "Entities",
     "1=a 2=a "},
    {"Entities:\n  - Entity: 1\n    Name: \xB5\xC6\n    Name: b\n", "Entities", "1=\xB5\xC6 "},
    {"Entities:\n  - {Entity: 1, Name: a}\n  - {Entity: 1, Name: a}\n  - {Entity: 2}\n", "Entities",
     "1/a=a 1/a#2=a 2= "},
};

static void assert_form(const struct form *form, scn_str bytes) {
    scn_arena arena = {0};
    scn_scene *scene = scene_read("f", bytes);
    scn_buf ids = {0};
    scn_buf_add_text(&ids, "");
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor)) != NULL;) {
        scn_buf_format(&ids, "%.*s=%.*s ", SCN_FMT(scn_entity_id(entity)),
                       SCN_FMT(scn_scene_name_of(scene, entity, &arena)));
    }
    assert_string_equal(scn_buf_move(&ids, &arena).ptr, form->ids);
    assert_string_equal(scn_path_text(&arena, scn_scene_list_path(scene)).ptr, form->list);
    scn_scene *clean = scene_read("f", scn_str_of(form->text));
    assert_true(scn_digest_equal(scn_scene_digest(scene), scn_scene_digest(clean)));
    scn_scene_free(clean);
    scn_scene_free(scene);
    scn_arena_free(&arena);
}

// Every `every`-th line ends with CRLF.
static scn_str resaved(const char *text, size_t every, scn_encoding encoding, scn_arena *arena) {
    scn_buf lines = {0};
    for (size_t line = 0; *text; text++) {
        if (*text == '\n' && line++ % every == 0) {
            scn_buf_add_char(&lines, '\r');
        }
        scn_buf_add_char(&lines, *text);
    }
    scn_buf out = {0};
    scn_buf_add(&out, scn_encoding_mark(encoding));
    if (encoding.utf16) {
        scn_encode_utf16(&out, scn_buf_str(&lines), encoding.big_endian);
    } else {
        scn_buf_add(&out, scn_buf_str(&lines));
    }
    scn_buf_free(&lines);
    return scn_buf_move(&out, arena);
}

static void every_form_reads_the_same_however_it_was_saved(void **state) {
    static const scn_encoding encodings[] = {
        {0}, {true, false, false}, {true, true, false}, {true, true, true}, {false, true, false}};
    for (size_t i = 0; i < SCN_COUNT(forms); i++) {
        assert_form(&forms[i], scn_str_of(forms[i].text));
        for (size_t j = 0; j < SCN_COUNT(encodings); j++) {
            if (!encodings[j].utf16 || !strchr(forms[i].text, '\xB5')) {
                assert_form(&forms[i], resaved(forms[i].text, 1 + j % 2, encodings[j], *state));
            }
        }
    }
}

static void assert_refused(scn_str text, scn_status status, const char *start, const char *cause) {
    scn_error error = {0};
    assert_null(scn_scene_read(text, &(scn_read_options){.file = "f"}, &error));
    assert_contains(scn_str_of(error.message), cause);
    assert_contains((scn_str){error.message, strlen(start)}, start);
    assert_int_equal(error.status, status);
}

static void a_broken_file_is_refused_with_its_line_and_cause(void **state) {
    static const char *const cases[][3] = {
        {"", "f:1:", "empty"},
        {"# nothing\n", "f:1:", "empty"},
        {"Sce", "f:1:", "not a scene"},
        {TWO "<<<<<<< HEAD\n    A: 1\n=======\n    A: 2\n>>>>>>> b\n", "f:7:", "conflict markers"},
        {TWO "\tA: 1\n", "f:7:", "tab"},
        {TWO "    A:\n    \tB: 1\n", "f:8:", "tab"},
        {TWO "    A: 1    B: 2\n", "f:7:", "joined"},
        {TWO "    A: [1, 2]  - Entity: 3\n", "f:7:", "joined"},
        {TWO "    A: [1, 2", "f:7:", "never closed"},
        {TWO "    A: \"b\n    C: 1\n", "f:7:", "never closed"},
        {TWO "    Transf", "f:7:", "cut short"},
        {TWO "  -", "f:7:", "not an entity"},
        {TWO "   A: 1\n", "f:7:", "indentation"},
        {TWO "    A: *b\n", "f:7:", "no anchor"},
        {TWO "    A: &a [*a]\n", "f:7:", "no anchor"},
        {TWO "    A: \"C:\\dir\"\n", "f:7:", "backslash"},
        {TWO "---\n" TWO, "f:8:", "second YAML document"},
        {TWO TWO, "f:8:", "second time"},
        {TWO "  - Name: c\n", "f:7:", "no id"},
        {TWO "  - Entity: scene\n", "f:7:", "settings"},
        {TWO "  - Entity: 1\n", "f:7:", "line 3 and line 7 both have it; run `scenesync fix`"},
        {TWO "    Entity: 3\n", "f:7:", "without its list dash"},
        {"Entities:\n  Entity: 1\n  A: 1\n  Entity: 2\n", "f:4:", "without its list dash"},
        {"Entities:\nEntity: 1\nA: {b: 1}\n", "f:2:", "without its list dash"},
        {"Entity: 1\nA: 1\nEntity: 2\n", "f:3:", "without its list dash"},
        {"Entities:\n  ? Entity: 1\n    A: 1\n  : Entity: 2\n", "f:2:", "? Entity:"},
        {"Entities:\n  - Health: 100\n", "f:2:", "no id"},
        {"Actors:\n- Actor: a\n- Actor: b\n  ID: 1\n", "f:3:", "the first entity has none"},
        {"# c\rScene: A\r", "f:1:", "carriage return"},
        {TWO "    A:\xC2\xA0x\n    B: 1\n", "f:7:", "no-break space"},
        {"Entities: 3\n", "f:1:", "list of entities"},
        {"- Entity: 1\n- A: 1\n", "f:2:", "no id"},
        {"Scene: A\rEntities:\r  - Entity: 1\r", "f:1:", "carriage return"},
        {"\xFF\xFE\x01\xD8\x41\x41", "f:1:", "half a character"},
    };
    (void)state;
    for (size_t i = 0; i < SCN_COUNT(cases); i++) {
        assert_refused(scn_str_of(cases[i][0]), SCN_BAD_INPUT, cases[i][1], cases[i][2]);
    }
    assert_refused(SCN_STR(TWO "\0\0\0\0"), SCN_BAD_INPUT, "f:7:", "zero bytes");
    assert_refused(SCN_STR(TWO "# \0\n"), SCN_BAD_INPUT, "f:7:", "zero bytes");
}

static void a_schema_never_hides_entities(void **state) {
    (void)state;
    scn_error error = {0};
    scn_schema *hazel = scn_schema_builtin("hazel");
    assert_null(scn_scene_read(SCN_STR("Scene: A\nActors:\n  - Actor: 1\n"),
                               &(scn_read_options){.schema = hazel}, &error));
    assert_contains(scn_str_of(error.message), "expects them under Entities");
    scn_schema_release(hazel);
}

static scn_str with_value(char opener, size_t count, char closer, scn_arena *arena) {
    scn_buf text = {0};
    scn_buf_add_text(&text, TWO "    A: ");
    scn_buf_add_repeated(&text, opener, count);
    scn_buf_add_repeated(&text, closer, count);
    return scn_buf_move(&text, arena);
}

static void limits_hold_to_the_byte_and_the_level(void **state) {
    scn_scene_free(scene_read("f", with_value('[', SCN_MAX_NESTING - 3, ']', *state)));
    assert_refused(with_value('[', SCN_MAX_NESTING - 2, ']', *state), SCN_LIMIT, "f:7:", "64");
    size_t half = (SCN_MAX_ENTITY_BYTES - strlen("  - Entity: 2\n    Name: b\n    A: ")) / 2;
    scn_scene_free(scene_read("f", with_value('x', half, 'y', *state)));
    assert_refused(with_value('x', half + 1, 'y', *state), SCN_LIMIT, "f:5:", "16 MiB");
    assert_refused(
        scn_str_format(*state, "%s\n=======", with_value('x', half - 1, 'y', *state).ptr),
        SCN_BAD_INPUT, "f:8:", "conflict markers");
    // Refused by its size alone, before a byte of it is looked at.
    assert_refused((scn_str){TWO, SCN_MAX_SCENE_BYTES + 1}, SCN_LIMIT, "f:1:", "1 GiB");
    scn_buf many = {0};
    scn_buf_add_text(&many, "Entities:\n");
    for (size_t i = 0; i <= SCN_MAX_ENTITIES; i++) {
        scn_buf_add(&many, SCN_STR("- a\n"));
    }
    assert_refused(scn_buf_str(&many), SCN_LIMIT, "f:2000002:", "2000000 entities");
    scn_buf_free(&many);
}

static scn_scene *read_like(const scn_scene *like, const char *text) {
    return scn_scene_read(scn_str_of(text),
                          &(scn_read_options){.like = like, .allow_repeated_ids = true}, NULL);
}

static void equal_entities_are_shared_in_any_order(void **state) {
    (void)state;
    scn_scene *a = scene_read("f", SCN_STR(TWO));
    scn_scene *b =
        read_like(a, "Entities:\n  - Entity: 2\n    Name: c\n  - Entity: 1\n    Name: a");
    assert_ptr_equal(scn_scene_find(a, SCN_STR("1")), scn_scene_find(b, SCN_STR("1")));
    assert_field(b, "2", "Name", "c");
    scn_scene_free(a);
    scn_scene_free(b);
}

enum {
    MANY = 3000 // enough for a second thread
};

// Entities from `first` on by `step`. Every `edited`th has another name, and every `gone`th is
// replaced by one with a new id.
static scn_str many(int first, int step, int edited, int gone, const char *tail, scn_arena *arena) {
    scn_buf text = {0};
    scn_buf_add_text(&text, "Scene: A\nEntities:\n");
    for (int i = first; i > 0 && i <= MANY; i += step) {
        scn_buf_format(&text, "%s  - Entity: %d\n    TagComponent: {Tag: %s}\n",
                       i % 100 ? "" : "  # a hundred\n", i % gone ? i : MANY + i,
                       i % edited ? "a" : "b");
    }
    scn_buf_add_text(&text, tail);
    return scn_buf_move(&text, arena);
}

static void a_large_scene_reads_the_same_like_another(void **state) {
    scn_scene *like = scene_read("f.hazel", many(1, 1, INT_MAX, INT_MAX, "", *state));
    assert_true(scn_str_is(scn_scene_schema(like)->name, "hazel"));
    const scn_str texts[] = {many(1, 1, 7, 11, "", *state), many(MANY, -1, 13, 11, "", *state),
                             many(1, 3, 2, 5, "After: 1", *state), many(1, 1, 7, 17, "", *state)};
    for (size_t i = 0; i < SCN_COUNT(texts); i++) {
        scn_scene *alone = scene_read("f.hazel", texts[i]);
        scn_scene *shared = read_like(like, texts[i].ptr);
        assert_true(scn_scene_is_text(shared, texts[i]));
        assert_int_equal(scn_scene_count(shared), scn_scene_count(alone));
        assert_true(scn_digest_equal(scn_scene_digest(shared), scn_scene_digest(alone)));
        size_t changed = 0;
        for (int number = 1; number <= 2 * MANY; number++) {
            scn_str id = scn_str_format(*state, "%d", number);
            const scn_entity *entity = scn_scene_find(shared, id);
            const scn_entity *old = scn_scene_find(like, id);
            assert_int_equal(!entity, !scn_scene_find(alone, id));
            bool same =
                entity && old && scn_str_equal(scn_entity_text(entity), scn_entity_text(old));
            assert_int_equal(same, entity && entity == old);
            changed += entity && !same;
        }
        for (size_t cursor = 0; scn_scene_next_unshared(shared, like, &cursor);) {
            changed--;
        }
        assert_int_equal(changed, 0);
        scene_change(shared, "- {Create: 9999, To: {Entity: 9999}}\n- {Delete: 1}\n");
        scn_scene_free(alone);
        scn_scene_free(like);
        like = shared;
    }
    scn_scene_free(like);
}

static void a_spare_buffer_lasts_as_long_as_an_entity_in_it(void **state) {
    scn_str text = many(1, 1, 7, 11, "", *state);
    scn_buf bytes = {0};
    scn_buf_add(&bytes, text);
    scn_read_options options = {.spare = &bytes};
    scn_buf_add_text(&bytes, "  - Name: a\n");
    assert_null(scn_scene_read(scn_buf_str(&bytes), &options, NULL));
    scn_buf_set_len(&bytes, text.len);
    scn_scene *scene = scn_scene_read(scn_buf_str(&bytes), &options, NULL);
    assert_null(bytes.ptr);
    assert_true(scn_scene_is_text(scene, text));
    scene_change(scene, "- {Set: 2, Path: TagComponent.Tag, To: c}\n");
    scn_entity *kept = scn_entity_retain(scn_scene_find(scene, SCN_STR("7")));
    scn_scene_free(scene);
    assert_true(scn_str_is(scn_entity_text(kept), "  - Entity: 7\n    TagComponent: {Tag: b}\n"));
    scn_entity_release(kept);
}

static void a_fault_at_the_end_of_a_large_scene_is_found(void **state) {
    scn_scene *like = scene_read("f.hazel", many(1, 1, INT_MAX, INT_MAX, "", *state));
    static const char *const faults[][2] = {
        {"  - Entity: 5\n    TagComponent: {Tag: a}\n", "on line 11 and line 6033"},
        {"  - Entity: 6\n", "on line 13 and line 6033"},
        {"  - Name: a\n", "f:6033: this entity has no id"}};
    for (size_t i = 0; i < 2 * SCN_COUNT(faults); i++) {
        scn_error error;
        scn_read_options options = {.file = "f", .like = i % 2 ? like : NULL};
        assert_null(scn_scene_read(many(1, 1, INT_MAX, INT_MAX, faults[i / 2][0], *state), &options,
                                   &error));
        assert_contains(scn_str_of(error.message), faults[i / 2][1]);
    }
    scn_scene *misfit = scene_read(
        "f.hazel", many(1, 1, 2, INT_MAX, "  - {Entity: 0, TransformComponent: 1}\n", *state));
    assert_true(scn_str_is(scn_scene_schema(misfit)->name, "generic"));
    scn_scene_free(misfit);
    scn_scene_free(like);
}

static void repeated_ids_are_paired_by_name_then_by_likeness(void **state) {
    (void)state;
    scn_scene *a = scene_read("f", SCN_STR("Entities:\n"
                                           "  - {Entity: 7, Name: Box, At: 1, Size: 1}\n"
                                           "  - {Entity: 7, Name: Box, At: 2, Size: 2}\n"
                                           "  - {Entity: 7, Name: Old, At: 3}\n"));
    scn_scene *b = read_like(a, "Entities:\n"
                                "  - {Entity: 7, Name: Box, At: 8, Size: 8}\n"
                                "  - {Entity: 7, Name: New, At: 3}\n"
                                "  - {Entity: 7, Name: Box, At: 9, Size: 2}\n"
                                "  - {Entity: 7, Name: Box, At: 1, Size: 1}\n");
    assert_field(b, "7/Box", "At", "1");
    assert_field(b, "7/Box#2", "At", "9");
    assert_field(b, "7/Box#3", "At", "8");
    assert_field(b, "7/Old", "Name", "New");
    scn_scene *last = read_like(a, "Entities:\n  - {Entity: 7, Name: Old, At: 4}\n");
    assert_field(last, "7/Old", "At", "4");
    scn_scene_free(a);
    scn_scene_free(b);
    scn_scene_free(last);
}

static scn_str new_id_after(const char *file, const char *id, scn_arena *arena) {
    scn_scene *scene = scene_read(
        file,
        scn_str_format(arena, "Scene: A\nEntities:\n- Entity: %s\n  TagComponent: {Tag: a}", id));
    scn_str made = scn_scene_new_id(scene, arena);
    scn_scene_free(scene);
    return made;
}

static void new_ids_follow_the_style_of_the_old(void **state) {
    scn_str uuid = new_id_after("f", UUID, *state);
    assert_true(uuid.len == 36 && uuid.ptr[14] == '4' && strchr("89ab", uuid.ptr[19]));
    assert_null(
        strpbrk(new_id_after("f", "0A1B2C3D0A1B2C3D0A1B2C3D0A1B2C3D", *state).ptr, "abcdef"));
    assert_int_equal(new_id_after("f", scn_str_format(*state, "%063da", 1).ptr, *state).len, 64);
    uint64_t small = 0;
    uint64_t hazel = 0;
    assert_true(scn_parse_u64(new_id_after("f", "2", *state), &small));
    assert_in_range(small, 1, INT32_MAX);
    for (int i = 0; i < 4 && hazel <= INT32_MAX; i++) {
        assert_true(scn_parse_u64(new_id_after("f.hazel", "2", *state), &hazel));
    }
    assert_true(hazel > INT32_MAX);
}

static bool same_digest(const char *a, const char *b, scn_arena *arena) {
    scn_scene *scenes[2];
    for (int i = 0; i < 2; i++) {
        scenes[i] =
            scene_read("f", scn_str_format(arena, "Entities:\n- {Entity: 1, %s}\n", i ? a : b));
    }
    bool same = scn_digest_equal(scn_scene_digest(scenes[0]), scn_scene_digest(scenes[1]));
    scn_scene_free(scenes[0]);
    scn_scene_free(scenes[1]);
    return same;
}

static void the_digest_follows_meaning(void **state) {
    assert_true(same_digest("A: [0.1, 1.0, -0, 1e3], B: 'x'", "B: x, A: [0.100000001, 1, 0, 1000]",
                            *state));
    assert_true(same_digest("F: [{Name: a, V: 1}, {Name: b, V: 2}]",
                            "F: [{Name: b, V: 2}, {Name: a, V: 1}]", *state));
    assert_false(same_digest("A: 1", "A: 0.999999881", *state));
    assert_false(same_digest("A: 16704718035390383336", "A: 16704718035390383337", *state));
    assert_false(same_digest("A: 16777216", "A: 16777217", *state));
    assert_true(same_digest("A: True, B: FALSE", "A: true, B: false", *state));
    assert_false(same_digest("Tag: True", "Tag: true", *state));
    assert_false(same_digest("Tag: 1.0", "Tag: 1", *state));
    assert_false(same_digest("A: 007", "A: 7", *state));
    assert_false(same_digest("A: [1, 2]", "A: [2, 1]", *state));
    assert_false(same_digest("A: ~", "A: '~'", *state));
    scn_scene *named = scene_read("f.hazel", SCN_STR("Scene: Yard\n"));
    scn_scene *saved = scene_read("f.hazel", SCN_STR("Scene: Untitled\nEntities:\n  []"));
    assert_true(scn_digest_equal(scn_scene_digest(named), scn_scene_digest(saved)));
    scn_scene_free(named);
    scn_scene_free(saved);
}

int main(void) {
    scn_arena arena = {0};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(every_form_reads_the_same_however_it_was_saved, &arena),
        cmocka_unit_test(a_broken_file_is_refused_with_its_line_and_cause),
        cmocka_unit_test(a_schema_never_hides_entities),
        cmocka_unit_test_prestate(limits_hold_to_the_byte_and_the_level, &arena),
        cmocka_unit_test(equal_entities_are_shared_in_any_order),
        cmocka_unit_test_prestate(a_large_scene_reads_the_same_like_another, &arena),
        cmocka_unit_test_prestate(a_spare_buffer_lasts_as_long_as_an_entity_in_it, &arena),
        cmocka_unit_test_prestate(a_fault_at_the_end_of_a_large_scene_is_found, &arena),
        cmocka_unit_test(repeated_ids_are_paired_by_name_then_by_likeness),
        cmocka_unit_test_prestate(new_ids_follow_the_style_of_the_old, &arena),
        cmocka_unit_test_prestate(the_digest_follows_meaning, &arena),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    scn_arena_free(&arena);
    return failed;
}
