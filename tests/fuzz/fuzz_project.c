// scenesync.yaml survives writing, also by way of the server's settings, and holds no token. A path
// that is accepted stays below its root.
#include "client/project/config.h"
#include "protocol/project_names.h"
#include "tests/fuzz/fuzz.h"

static void require_below_root(scn_str path) {
    scn_arena arena = {0};
    scn_str whole = scn_str_format(&arena, "/%.*s/", SCN_FMT(path));
    REQUIRE(whole.len == path.len + 2 && !strpbrk(whole.ptr, "\\:"));
    REQUIRE(!strstr(whole.ptr, "/.") && !strstr(whole.ptr, "//") && !strstr(whole.ptr, "./"));
    scn_arena_free(&arena);
}

static void try_lines_as_paths(scn_str input, const scn_project_config *config) {
    scn_path_set set = {0};
    scn_strs added = {0};
    for (size_t start = 0, end = 0; end <= input.len; end++) {
        if (end < input.len && input.ptr[end] != '\n') {
            continue;
        }
        scn_str path = scn_str_slice(input, start, end);
        start = end + 1;
        if (scn_check_scene_path(path, NULL) && scn_path_set_add(&set, path, NULL)) {
            require_below_root(path);
            REQUIRE(!scn_path_set_add(&set, path, NULL));
            REQUIRE(!scn_project_config_covers(config, path) || config->scenes.count > 0);
            SCN_PUSH(added, path);
        }
    }
    for (size_t i = 0; i < added.count; i++) {
        scn_path_set_remove(&set, added.items[i]);
    }
    REQUIRE(set.parts.count == 0);
    scn_path_set_free(&set);
    free(added.items);
}

static void require_round_trip(const scn_project_config *config) {
    scn_buf first = {0};
    scn_buf second = {0};
    scn_project_config read;
    scn_project_config_write(config, &first);
    fuzz_note(scn_buf_str(&first));
    REQUIRE(scn_project_config_read(&read, scn_buf_str(&first), "again", NULL));

    json_t *settings = scn_project_config_settings(&read);
    scn_project_config joined = {.server = read.server, .project = read.project};
    REQUIRE(scn_project_config_take_settings(&joined, settings, NULL));
    scn_project_config_write(&joined, &second);
    REQUIRE_SAME(scn_buf_str(&first), scn_buf_str(&second));
    json_decref(settings);
    scn_project_config_free(&joined);
    scn_project_config_free(&read);
    scn_buf_free(&second);
    scn_buf_free(&first);
}

void fuzz(scn_str input) {
    scn_project_config config;
    scn_error error;
    if (scn_project_config_read(&config, input, SCN_PROJECT_FILE, &error)) {
        REQUIRE(!config.server.token[0]);
        if (config.assets.len > 0) {
            require_below_root(config.assets);
        }
        require_round_trip(&config);
    } else {
        REQUIRE(scn_str_starts(scn_str_of(error.message), SCN_PROJECT_FILE));
    }
    try_lines_as_paths(input, &config);
    scn_project_config_free(&config);
}
