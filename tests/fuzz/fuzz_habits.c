// Taking habits out of a save, which follows its base after a line of dashes. The result can be
// read again, and has the save's entities.
#include "common/habits/habits.h"
#include "tests/fuzz/fuzz.h"

static void remove_habits(const scn_scene *base, const scn_scene *save, scn_saved_by by) {
    static const scn_asset_folder assets = {.name = {"Assets", 6}};
    scn_diff former = {0};
    scn_former_fields_add(&former, save, base);
    scn_save_facts facts = {by, &assets, &former};
    scn_scene *cleaned = scn_habits_remove(base, save, &facts, NULL);
    scn_buf bytes = {0};
    scn_scene_write(cleaned, &bytes);
    fuzz_note(scn_buf_str(&bytes));
    scn_scene *read = scn_scene_read(scn_buf_str(&bytes), &(scn_read_options){.like = save}, NULL);
    REQUIRE(read && scn_scene_count(read) == scn_scene_count(save));
    scn_former_fields_learn(&former, save, cleaned);
    scn_diff_free(&former);
    scn_buf_free(&bytes);
    scn_scene_free(read);
    scn_scene_free(cleaned);
}

void fuzz(scn_str input) {
    size_t cut = 0;
    while (cut < input.len && !scn_str_starts(scn_str_slice(input, cut, input.len), "---\n")) {
        cut++;
    }
    scn_schema *schema = scn_schema_builtin(input.len % 4 ? "hazel" : "generic");
    scn_read_options options = {.schema = schema};
    scn_scene *base = scn_scene_read(scn_str_slice(input, 0, cut), &options, NULL);
    scn_scene *save = scn_scene_read(scn_str_slice(input, cut, input.len), &options, NULL);
    if (base && save) {
        scn_habits_play_signs(base, save);
        for (scn_saved_by by = SCN_SAVED_BY_UNKNOWN; by <= SCN_SAVED_BY_TEXT; by++) {
            remove_habits(base, save, by);
        }
    }
    scn_scene_free(save);
    scn_scene_free(base);
    scn_schema_release(schema);
}
