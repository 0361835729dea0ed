#include "tests/unit/client/level_rig.h"

#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"

const char level_rig_text[] = "Scene: Untitled\r\n"
                              "Entities:\r\n"
                              "  - Entity: 101\r\n"
                              "    TagComponent:\r\n"
                              "      Tag: Door  # the front one\r\n"
                              "    TransformComponent:\r\n"
                              "      Translation: [0.10, 0, 0]\r\n"
                              "      Rotation: [0, 0, 0]\r\n"
                              "      Scale: [1.0, 1.0, 1.0]\r\n"
                              "      Pivot: [4, 5, 6]\r\n"
                              "    Mystery: {Handle: 16704718035390383336}\r\n"
                              "  - Entity: 102\r\n"
                              "    TagComponent:\r\n"
                              "      Tag: Crate\r\n";

void level_rig_fail(const char *call, const char *file, int line) {
    print_error("%s: %s\n", call, scn_last_error());
    _fail(file, line);
}

void reopen_with(level_rig *r, const char *text, const char *schema) {
    scn_level_close(r->level);
    assert_true(scn_file_write(r->file, scn_str_of(text), NULL));
    assert_ok(r->level = scn_level_open(&(scn_level_desc){.file = r->file, .schema = schema}));
}

const char *saved_text(level_rig *r) {
    assert_ok(scn_level_save(r->level, r->file));
    scn_buf_set_len(&r->text, 0);
    assert_true(scn_file_read(r->file, 1 << 20, &r->text, NULL));
    return r->text.ptr;
}

const char *next_events(level_rig *r) {
    static const char marks[SCN_EVENT_NOTICE + 1] = {[SCN_EVENT_READY] = '.',
                                                     [SCN_EVENT_CREATED] = '+',
                                                     [SCN_EVENT_CHANGED] = '~',
                                                     [SCN_EVENT_DELETED] = '-',
                                                     [SCN_EVENT_NOTICE] = '!'};
    scn_buf_set_len(&r->text, 0);
    for (const scn_event *event = scn_level_update(r->level); event; event = event->next) {
        scn_buf_format(&r->text, "%s%c%s", r->text.len ? " " : "", marks[event->kind],
                       event->entity);
    }
    return r->text.ptr;
}

int level_rig_setup(void **state) {
    level_rig *r = *state = scn_alloc(sizeof *r);
    r->folder = make_temporary_folder();
    r->file = scn_filepath_join(r->folder, "level.hazel");
    scn_buf_add_char(&r->text, ' ');
    reopen_with(r, level_rig_text, "hazel");
    assert_string_equal(next_events(r), "+101 +102 .");
    return 0;
}

int level_rig_teardown(void **state) {
    level_rig *r = *state;
    scn_level_close(r->level);
    scn_folder_remove(r->folder, NULL);
    scn_buf_free(&r->text);
    free(r->folder);
    free(r->file);
    free(r);
    return 0;
}
