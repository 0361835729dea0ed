#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/platform/process.h"
#include "client/platform/system.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include <cmocka.h>

static void assert_holds(const char *path, const char *expected) {
    scn_buf content = {0};
    assert_true(scn_file_read(path, 100, &content, NULL));
    assert_string_equal(content.ptr, expected);
    scn_buf_free(&content);
}

static void assert_made(char *made, const char *expected) {
    assert_string_equal(made, expected);
    free(made);
}

static bool list_entry(void *listing, const char *path, const char *name, bool is_folder) {
    scn_buf_format(listing, "%s%s ", path + strlen("./"), is_folder ? "/" : "");
    return strcmp(name, "skipped") != 0;
}

static void assert_listing(const char *expected) {
    scn_buf listing = {0};
    assert_true(scn_folder_walk(".", list_entry, &listing, NULL));
    assert_made(listing.ptr, expected);
}

static void writing_keeps_the_mode_and_follows_links(void **state) {
    (void)state;
    assert_int_equal(symlink("real", "link"), 0);
    assert_true(scn_file_write("link", SCN_STR("one"), NULL));
    assert_int_equal(chmod("real", 0662), 0);
    assert_true(scn_file_write("link", SCN_STR("two"), NULL));
    assert_true(scn_file_replace("link", SCN_STR("two"), SCN_STR("three"), NULL));
    assert_holds("real", "three");
    scn_file_info info;
    assert_true(scn_file_stat("real", &info, NULL));
    assert_int_equal(info.mode, 0662);
    assert_true(scn_file_write_private("real", SCN_STR("secret"), NULL));
    assert_true(scn_file_stat("real", &info, NULL));
    assert_int_equal(info.mode, 0600);
    assert_listing("link real ");
}

static void refusals_change_nothing(void **state) {
    (void)state;
    scn_error error;
    assert_true(scn_file_create("a", SCN_STR("old"), NULL));
    assert_false(scn_file_create("a", SCN_STR("new"), &error));
    assert_int_equal(error.status, SCN_EXISTS);
    assert_false(scn_file_replace("a", SCN_STR("odd"), SCN_STR("new"), &error));
    assert_int_equal(error.status, SCN_CONFLICT);
    assert_false(scn_file_replace("gone", SCN_STR("old"), SCN_STR("new"), &error));
    assert_int_equal(error.status, SCN_CONFLICT);
    assert_false(scn_file_write("nowhere/b", SCN_STR("new"), &error));
    assert_int_equal(error.status, SCN_NOT_FOUND);
    assert_int_equal(chmod("a", 0444), 0);
    assert_false(scn_file_write("a", SCN_STR("new"), &error));
    assert_non_null(strstr(error.message, "read-only"));
    assert_holds("a", "old");
    assert_listing("a ");
}

static void reading_stops_at_its_limit(void **state) {
    (void)state;
    assert_true(scn_file_write("a", SCN_STR("four"), NULL));
    scn_buf content = {0};
    scn_error error;
    assert_true(scn_file_read("a", 4, &content, NULL));
    assert_false(scn_file_read("a", 3, &content, &error));
    assert_int_equal(error.status, SCN_LIMIT);
    assert_false(scn_file_read("/dev/zero", 100000, &content, &error));
    assert_int_equal(error.status, SCN_LIMIT);
    assert_false(scn_file_read(".", 100000, &content, &error));
    assert_non_null(strstr(error.message, "not a folder"));
    assert_made(content.ptr, "four");
}

static void a_file_with_a_writer_is_not_replaced(void **state) {
    (void)state;
    assert_true(scn_file_write("a", SCN_STR("old"), NULL));
    int reader = open("a", O_RDONLY);
    assert_false(scn_file_has_writer("a"));
    int writer = open("a", O_WRONLY);
    assert_true(scn_file_has_writer("a"));
    assert_false(scn_file_replace("a", SCN_STR("old"), SCN_STR("new"), NULL));
    close(writer);
    assert_true(scn_file_replace("a", SCN_STR("old"), SCN_STR("new"), NULL));
    close(reader);
    assert_holds("a", "new");
}

typedef struct racing_editor {
    uv_sem_t start;
    unsigned delay_us;
    bool by_rename;
    bool saved;
} racing_editor;

static void save_after_delay(void *argument) {
    racing_editor *editor = argument;
    uv_sem_wait(&editor->start);
    usleep(editor->delay_us);
    int file = open(editor->by_rename ? "b" : "a", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    editor->saved = write(file, "save", 4) == 4 && close(file) == 0 &&
                    (!editor->by_rename || rename("b", "a") == 0);
}

// Whichever comes first, the save must be what is left. The delay homes in on the moment of the
// swap.
static void a_save_that_races_the_replacement_is_never_lost(void **state) {
    (void)state;
    racing_editor editor = {0};
    uv_sem_init(&editor.start, 0);
    for (int round = 0; round < 200; round++) {
        assert_true(scn_file_write("a", SCN_STR("old"), NULL));
        editor.by_rename = round % 2;
        uv_thread_t thread;
        assert_int_equal(uv_thread_create(&thread, save_after_delay, &editor), 0);
        uv_sem_post(&editor.start);
        bool replaced = scn_file_replace("a", SCN_STR("old"), SCN_STR("new"), NULL);
        uv_thread_join(&thread);
        assert_true(editor.saved);
        assert_holds("a", "save");
        editor.delay_us = replaced ? editor.delay_us * 9 / 10 : editor.delay_us * 11 / 10 + 20;
    }
    uv_sem_destroy(&editor.start);
    assert_listing("a ");
}

static void clearing_up_brings_back_a_file_that_was_left_absent(void **state) {
    (void)state;
    // The prefix is that of "a": the first 8 bytes of its BLAKE2b-128.
    assert_true(scn_file_write(".scenesync-27c35e6e9373877f-1.old", SCN_STR("old"), NULL));
    assert_true(scn_file_write(".scenesync-27c35e6e9373877f-2.tmp", SCN_STR("ne"), NULL));
    scn_arena arena = {0};
    scn_strs displaced = {0};
    scn_file_clear_up("b", &arena, &displaced);
    assert_listing(".scenesync-27c35e6e9373877f-1.old .scenesync-27c35e6e9373877f-2.tmp ");
    scn_file_clear_up("a", &arena, &displaced);
    assert_int_equal(displaced.count, 0);
    assert_holds("a", "old");
    assert_listing("a ");
}

static void a_lock_has_one_holder(void **state) {
    (void)state;
    scn_error error;
    scn_file_lock *lock = scn_file_lock_take("lock", 0, NULL);
    assert_non_null(lock);
    assert_null(scn_file_lock_take("lock", 20, &error));
    assert_int_equal(error.status, SCN_CONFLICT);
    scn_file_lock_release(lock);
    lock = scn_file_lock_take("lock", 0, NULL);
    assert_non_null(lock);
    scn_file_lock_release(lock);
}

static void walking_and_removing_follow_no_links(void **state) {
    (void)state;
    assert_true(scn_folder_make("b/skipped/deep/", NULL) && scn_folder_make("a", NULL));
    assert_true(scn_file_write("a/kept", SCN_STR(""), NULL));
    assert_int_equal(symlink("../a", "b/link"), 0);
    assert_listing("a/ a/kept b/ b/link b/skipped/ ");
    assert_true(scn_folder_remove("b", NULL) && scn_folder_remove("b", NULL));
    assert_listing("a/ a/kept ");
    assert_false(scn_folder_make("a/kept/c", NULL));
}

static void paths_are_taken_apart_and_resolved(void **state) {
    (void)state;
    assert_made(scn_filepath_folder("a"), ".");
    assert_made(scn_filepath_folder("/a"), "/");
    assert_made(scn_filepath_folder("a//b/"), "a");
    assert_made(scn_filepath_join("/", "a"), "/a");
    assert_string_equal(scn_filepath_name("a/b.c"), "b.c");
    assert_true(scn_folder_make("real", NULL));
    assert_int_equal(symlink("real", "link") | symlink("loop", "loop"), 0);
    char *resolved = scn_filepath_resolve("./link/new/../file", NULL);
    assert_true(scn_filepath_is_absolute(resolved));
    assert_made(scn_filepath_display(resolved), "real/file");
    free(resolved);
    assert_null(scn_filepath_resolve("loop", NULL));
}

static void any_name_becomes_one_harmless_file_name(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"Level 1.hazel", "Level 1.hazel"},
        {"关卡", "关卡"},
        {"../up", "%2E.%2Fup"},
        {"C:\\x?", "C%3A%5Cx%3F"},
        {"nul.txt", "%6Eul.txt"},
        {"COM1", "%43OM1"},
        {"Console", "Console"},
        {"end. ", "end.%20"},
        {"100%\xff", "100%25%FF"},
        {"-rf", "%2Drf"},
    };
    for (size_t i = 0; i < SCN_COUNT(cases); i++) {
        assert_made(scn_filepath_safe_name(scn_str_of(cases[i][0])), cases[i][1]);
    }
    char text[600];
    memset(text, '?', sizeof text);
    char *first = scn_filepath_safe_name((scn_str){text, sizeof text});
    char *second = scn_filepath_safe_name((scn_str){text, sizeof text - 1});
    assert_string_not_equal(first, second);
    assert_true(scn_file_create(first, SCN_STR(""), NULL));
    free(first);
    free(second);
}

static void a_program_is_run_without_a_shell_between(void **state) {
    (void)state;
    const char *const arguments[] = {"sh", "-c", "printf %s \"$0\"; pwd >&2; exit 3", "a $b", NULL};
    scn_process_result result = {0};
    assert_true(scn_process_run(arguments, "/", &result, NULL));
    assert_int_equal(result.exit_code, 3);
    assert_made(result.output.ptr, "a $b");
    assert_made(result.errors.ptr, "/\n");
}

static int enter_new_folder(void **state) {
    char *above = scn_environment("TMPDIR");
    *state = scn_filepath_join(above ? above : "/tmp", "scenesync-XXXXXX");
    free(above);
    return mkdtemp(*state) ? chdir(*state) : -1;
}

static int remove_folder(void **state) {
    bool removed = chdir("/") == 0 && scn_folder_remove(*state, NULL);
    free(*state);
    return removed ? 0 : -1;
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_new_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(writing_keeps_the_mode_and_follows_links),
        IN_A_FOLDER(refusals_change_nothing),
        IN_A_FOLDER(reading_stops_at_its_limit),
        IN_A_FOLDER(a_file_with_a_writer_is_not_replaced),
        IN_A_FOLDER(a_save_that_races_the_replacement_is_never_lost),
        IN_A_FOLDER(clearing_up_brings_back_a_file_that_was_left_absent),
        IN_A_FOLDER(a_lock_has_one_holder),
        IN_A_FOLDER(walking_and_removing_follow_no_links),
        IN_A_FOLDER(paths_are_taken_apart_and_resolved),
        IN_A_FOLDER(any_name_becomes_one_harmless_file_name),
        IN_A_FOLDER(a_program_is_run_without_a_shell_between),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
