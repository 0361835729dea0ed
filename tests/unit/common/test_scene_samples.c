// Scenes from real engines, which the project does not hold. They are read from SCENESYNC_SCENES,
// and these tests are skipped without it.
#include "common/check/fix.h"
#include "common/check/infer.h"
#include "common/scene/reader.h"
#include "tests/unit/common/scene_text.h"

#include <glob.h>
#include <stdio.h>

typedef void sample_test(const char *file, scn_str bytes, scn_scene *scene);

static scn_buf read_file(const char *path) {
    scn_buf bytes = {0};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    for (size_t got = 1; got; scn_buf_set_len(&bytes, bytes.len + got)) {
        got = fread(scn_buf_reserve(&bytes, BUFSIZ), 1, BUFSIZ, file);
    }
    fclose(file);
    return bytes;
}

static void for_each_sample(const char *folder, sample_test *test) {
    const char *root = getenv("SCENESYNC_SCENES");
    if (!root) {
        skip();
    }
    scn_buf pattern = {0};
    scn_buf_format(&pattern, "%s/%s/*/*", root, folder);
    glob_t found = {0};
    assert_int_equal(glob(pattern.ptr, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        scn_buf bytes = read_file(found.gl_pathv[i]);
        scn_scene *scene = scene_read(found.gl_pathv[i], scn_buf_str(&bytes));
        test(found.gl_pathv[i], scn_buf_str(&bytes), scene);
        scn_scene_free(scene);
        scn_buf_free(&bytes);
    }
    globfree(&found);
    scn_buf_free(&pattern);
}

static void read_both_ways(const char *file, scn_str bytes, scn_scene *scene) {
    scn_read_options options = {.file = file, .allow_repeated_ids = true};
    scn_scene *whole = scn_scene_read_by(SCN_READ_BY_NODES, bytes, &options, NULL);
    assert_non_null(whole);
    assert_same_bytes(whole, scene);
    scn_arena arena = {0};
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor)) != NULL;) {
        scn_str text = scn_entity_text(entity);
        assert_true(
            scn_str_equal(text, scn_entity_text(scn_scene_find(whole, scn_entity_id(entity)))));
        scn_arena_reset(&arena);
        assert_true(scn_node_equal(scn_parse(&arena, text, &(scn_parse_options){0}, NULL),
                                   scn_parse_libyaml(&arena, text, &(scn_parse_options){0}, NULL)));
    }
    scn_arena_free(&arena);
    scn_scene_free(whole);
}

static void every_sample_reads_alike_both_ways_and_is_written_back(void **state) {
    (void)state;
    for_each_sample("files", read_both_ways);
    for_each_sample("history", read_both_ways);
}

// Sets each scalar and each vector below `container` in turn.
static void edit_fields(const scn_scene *scene, const scn_entity *entity, const scn_node *container,
                        const scn_node *id, scn_arena *arena) {
    scn_str before = scn_entity_text(entity);
    scn_node value = scn_node_plain(SCN_STR("edited"));
    for (size_t i = 0; i < container->count; i++) {
        const scn_node *field = &container->items[i];
        if (field->kind != SCN_SCALAR && !field->flow) {
            edit_fields(scene, entity, field, id, arena);
        }
        if (field == id || (field->kind != SCN_SCALAR && !(field->flow && field->count))) {
            continue;
        }
        scn_arena_reset(arena);
        scn_splice splice = {SCN_SPLICE_REPLACE, container, i, .value = &value};
        scn_error error = {0};
        scn_entity *edited = scn_entity_splice(scene, entity, &splice, arena, NULL, &error);
        if (!edited) {
            fail_msg("%.*s: %s", SCN_FMT(field->key), error.message);
        }
        scn_str expected =
            scn_str_format(arena, "%.*s%sedited%s", (int)field->start, before.ptr,
                           field->start == field->end ? " " : "", before.ptr + field->end);
        assert_string_equal(scn_entity_text(edited).ptr, expected.ptr);
        scn_entity_release(edited);
    }
}

static void edit_every_field(const char *file, scn_str bytes, scn_scene *scene) {
    (void)file;
    (void)bytes;
    scn_arena nodes = {0};
    scn_arena scratch = {0};
    size_t cursor = 0;
    for (const scn_entity *entity = scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID)); entity;
         entity = scn_scene_next(scene, &cursor)) {
        scn_arena_reset(&nodes);
        const scn_node *root = scn_entity_parse(entity, &nodes);
        scn_path fixed = cursor ? scn_scene_id_path(scene) : scn_scene_list_path(scene);
        edit_fields(scene, entity, root, scn_path_follow(root, fixed), &scratch);
    }
    scn_arena_free(&nodes);
    scn_arena_free(&scratch);
}

static void an_edit_to_any_field_changes_only_its_text(void **state) {
    (void)state;
    for_each_sample("files", edit_every_field);
}

static void fix_and_infer(const char *file, scn_str bytes, scn_scene *scene) {
    (void)bytes;
    scn_scene *fixed = scn_fix(scene, file, NULL, NULL);
    assert_non_null(fixed);
    assert_int_equal(scn_scene_count(fixed), scn_scene_count(scene));
    scn_buf text = {0};
    scn_schema_infer(&text, SCN_STR("inferred"), &fixed, 1);
    scn_schema *schema = scn_schema_read(scn_buf_str(&text), file, NULL);
    assert_non_null(schema);
    scn_scene_set_schema(fixed, schema);
    scn_report report = {0};
    scn_check(fixed, file, &report);
    for (size_t i = 0; i < report.faults.count; i++) {
        if (report.faults.items[i].kind != SCN_FAULT_DANGLING_REFERENCE) {
            fail_msg("%s: %s", file, report.faults.items[i].message.ptr);
        }
    }
    scn_report_free(&report);
    scn_schema_release(schema);
    scn_buf_free(&text);
    scn_scene_free(fixed);
}

static void every_sample_once_fixed_passes_its_inferred_schema(void **state) {
    (void)state;
    for_each_sample("files", fix_and_infer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_reads_alike_both_ways_and_is_written_back),
        cmocka_unit_test(an_edit_to_any_field_changes_only_its_text),
        cmocka_unit_test(every_sample_once_fixed_passes_its_inferred_schema),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
