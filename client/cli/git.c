// git-setup, and git-text, the diff driver that it installs.
#include "client/cli/git.h"

#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/server.h"
#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/platform/process.h"
#include "client/platform/system.h"

#define ATTRIBUTES "merge=scenesync diff=scenesync"
#define LARGEST_FILE_TO_SNIFF ((size_t)8 << 20)
#define FILES_TO_SNIFF_PER_EXTENSION 20

#define GIT(...) ((const char *const[]){"git", __VA_ARGS__, NULL})

// Runs git in `folder`, and gives its output without the last line break.
static bool run_git(cli_call *call, const char *folder, const char *const *words, scn_str *output) {
    scn_process_result result = {0};
    bool ok = scn_process_run(words, folder, &result, &call->error);
    if (ok && result.exit_code != 0) {
        const char *said = result.errors.ptr ? result.errors.ptr : "";
        ok = scn_fail(&call->error, SCN_BAD_INPUT, "git %s: %.*s", words[1],
                      (int)strcspn(said, "\r\n"), said);
    }
    if (scn_str_ends(scn_buf_str(&result.output), "\n")) {
        scn_buf_set_len(&result.output, result.output.len - 1);
    }
    if (output) {
        *output = scn_str_copy(&call->arena, scn_buf_str(&result.output));
    }
    scn_buf_free(&result.output);
    scn_buf_free(&result.errors);
    return ok;
}

// Whether the text holds a key that scenes have, and other programs' files do not.
static bool looks_like_scene(scn_str text) {
    static const char *const keys[] = {"\nEntities:", "\nActors:", "- Entity:", "- EntityID:"};
    for (size_t i = 0; i < SCN_COUNT(keys); i++) {
        if (scn_str_contains(text, scn_str_of(keys[i])) || scn_str_starts(text, keys[i] + 1)) {
            return true;
        }
    }
    return false;
}

static bool reads_as_scene(scn_str text, const char *file) {
    scn_read_options options = {.file = file, .allow_repeated_ids = true};
    scn_scene *scene = scn_scene_read(text, &options, NULL);
    bool is_scene = scene && scn_scene_count(scene) > 0;
    scn_scene_free(scene);
    return is_scene;
}

bool cli_git_merge_other_format(cli_call *call) {
    for (size_t side = 0; side < 3; side++) {
        const char *file = cli_argument(call, side);
        scn_buf text = {0};
        bool other = scn_file_read(file, SCN_MAX_SCENE_BYTES, &text, NULL) &&
                     !looks_like_scene(scn_buf_str(&text)) &&
                     !reads_as_scene(scn_buf_str(&text), file);
        scn_buf_free(&text);
        if (!other) {
            return false;
        }
    }
    scn_process_result result = {0};
    bool ok =
        scn_process_run(GIT("merge-file", "-L", "ours", "-L", "base", "-L", "theirs", "--",
                            cli_argument(call, 1), cli_argument(call, 0), cli_argument(call, 2)),
                        NULL, &result, &call->error);
    if (ok && result.exit_code != 0) {
        cli_needs_attention(call);
    }
    scn_buf_free(&result.output);
    scn_buf_free(&result.errors);
    return ok;
}

static bool is_scene_file(const char *path) {
    scn_buf text = {0};
    scn_file_info info;
    bool is_scene =
        scn_file_stat(path, &info, NULL) && info.is_file && info.size <= LARGEST_FILE_TO_SNIFF &&
        scn_file_read(path, LARGEST_FILE_TO_SNIFF, &text, NULL) &&
        looks_like_scene(scn_buf_str(&text)) && reads_as_scene(scn_buf_str(&text), path);
    scn_buf_free(&text);
    return is_scene;
}

static void add_pattern(scn_table *patterns, scn_str pattern) {
    scn_table_put(patterns, pattern, patterns);
}

// A pattern for one file, in which nothing is a wildcard.
static scn_str exact_pattern(scn_arena *arena, const char *path) {
    scn_buf pattern = {0};
    scn_buf_add_char(&pattern, '/');
    for (; *path; path++) {
        if (strchr("\\*?[", *path)) {
            scn_buf_add_char(&pattern, '\\');
        }
        scn_buf_add_char(&pattern, *path);
    }
    return scn_buf_move(&pattern, arena);
}

// Adds the file's extension if it is a scene, or the file alone where others share its extension.
static void sniff(cli_call *call, const char *top, const char *file, scn_table *tries,
                  scn_table *patterns) {
    static const char *const shared[] = {"*.yaml", "*.yml", "*.txt", "*.asset", NULL};
    const char *extension = strrchr(scn_filepath_name(file), '.');
    if (!extension || scn_str_is(scn_str_of(extension), ".bak") || strstr(file, ".scenesync/")) {
        return;
    }
    scn_str pattern = scn_str_format(&call->arena, "*%s", extension);
    bool is_shared = scn_str_among(pattern, shared);
    size_t *count = scn_table_get(tries, pattern);
    if (!count) {
        count = scn_arena_copy(&call->arena, &(size_t){0}, sizeof *count);
        scn_table_put(tries, pattern, count);
    }
    if (scn_table_get(patterns, pattern) ||
        (!is_shared && ++*count > FILES_TO_SNIFF_PER_EXTENSION)) {
        return;
    }
    char *path = scn_filepath_join(top, file);
    if (is_scene_file(path)) {
        add_pattern(patterns, is_shared ? exact_pattern(&call->arena, file) : pattern);
    }
    free(path);
}

static bool choose_patterns(cli_call *call, const char *top, scn_table *patterns) {
    static const char *const usual[] = {"*.hazel", "*.hscene", "*.hprefab", "*.scene", "*.prefab"};
    for (size_t i = 0; i < call->arguments.count; i++) {
        add_pattern(patterns, scn_str_of(cli_argument(call, i)));
    }
    if (patterns->count > 0) {
        return true;
    }
    for (size_t i = 0; i < SCN_COUNT(usual); i++) {
        add_pattern(patterns, scn_str_of(usual[i]));
    }
    scn_str files;
    if (!run_git(call, top, GIT("ls-files", "-z", "--cached", "--others", "--exclude-standard"),
                 &files)) {
        return false;
    }
    scn_table tries = {0};
    for (size_t at = 0; at < files.len; at += strlen(files.ptr + at) + 1) {
        sniff(call, top, files.ptr + at, &tries, patterns);
    }
    scn_table_free(&tries);
    return true;
}

static void write_attribute_line(scn_buf *out, scn_str pattern) {
    if (!strpbrk(pattern.ptr, " \t\n\r\"#")) {
        scn_buf_add(out, pattern);
    } else {
        scn_buf_add_char(out, '"');
        for (size_t i = 0; i < pattern.len; i++) {
            unsigned char byte = (unsigned char)pattern.ptr[i];
            if (byte < ' ' || byte == '"' || byte == '\\') {
                scn_buf_format(out, "\\%03o", byte);
            } else {
                scn_buf_add_char(out, (char)byte);
            }
        }
        scn_buf_add_char(out, '"');
    }
    scn_buf_add_text(out, " " ATTRIBUTES);
}

// Appends the lines that the file lacks.
static bool add_attributes(cli_call *call, const char *top, const char *name,
                           const scn_table *patterns) {
    char *path = scn_filepath_is_absolute(name) ? scn_strdup(name) : scn_filepath_join(top, name);
    char *folder = scn_filepath_folder(path);
    scn_buf text = {0};
    bool ok = scn_file_exists(path) ? scn_file_read(path, SCN_MAX_ENTITY_BYTES, &text, &call->error)
                                    : scn_folder_make(folder, &call->error);
    size_t old_length = text.len;
    const char *newline = scn_str_contains(scn_buf_str(&text), SCN_STR("\r\n")) ? "\r\n" : "\n";
    for (size_t i = 0; ok && i < patterns->count; i++) {
        scn_buf line = {0};
        write_attribute_line(&line, patterns->items[i].key);
        if (!scn_str_contains(scn_buf_str(&text), scn_buf_str(&line))) {
            bool mid_line = text.len > 0 && text.ptr[text.len - 1] != '\n';
            scn_buf_format(&text, "%s%s%s", mid_line ? newline : "", line.ptr, newline);
        }
        scn_buf_free(&line);
    }
    ok = ok && (text.len == old_length || scn_file_write(path, scn_buf_str(&text), &call->error));
    scn_buf_free(&text);
    free(folder);
    free(path);
    return ok;
}

// The merge driver's command. Git expands % in it, and quotes %P itself.
static const char *merge_command(cli_call *call, const char *program) {
    scn_buf command = {0};
    for (; *program; program++) {
        scn_buf_add_repeated(&command, *program, *program == '%' ? 2 : 1);
    }
    scn_buf_add_text(&command, " merge --git-path %P -- %O %A %B");
    return scn_buf_move(&command, &call->arena).ptr;
}

static bool configure_drivers(cli_call *call, const char *top) {
    char *own_path = scn_program_path();
    const char *program = own_path ? cli_quoted(call, own_path) : "scenesync";
    const char *const settings[][2] = {
        {"merge.scenesync.name", "scenesync, field by field"},
        {"merge.scenesync.driver", merge_command(call, program)},
        // Where git first merges several ancestors into one, it must save no conflicts beside it.
        {"merge.scenesync.recursive", "binary"},
        {"diff.scenesync.textconv", scn_str_format(&call->arena, "%s git-text --", program).ptr},
        {"diff.scenesync.xfuncname", "^# (.*)$"},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < SCN_COUNT(settings); i++) {
        ok = run_git(call, top, GIT("config", "--local", settings[i][0], settings[i][1]), NULL);
    }
    free(own_path);
    return ok;
}

static void report_setup(cli_call *call, const scn_table *patterns) {
    json_t *list = json_array();
    for (size_t i = 0; i < patterns->count; i++) {
        json_array_append_new(list, scn_json_string(patterns->items[i].key));
    }
    cli_set_result(call, json_pack("{so}", "patterns", list));
    cli_print(call, "Git now merges and compares these with scenesync: %s",
              cli_joined(call, call->result, "patterns"));
    if (!cli_has(call, "local")) {
        cli_notice("Commit .gitattributes. Everyone runs `scenesync git-setup` once per clone.");
    }
}

bool cli_git_setup(cli_call *call) {
    scn_str top;
    scn_str own_attributes; // these also hold on branches that have no .gitattributes yet
    if (!run_git(call, NULL, GIT("rev-parse", "--show-toplevel"), &top) ||
        !run_git(call, top.ptr, GIT("rev-parse", "--git-path", "info/attributes"),
                 &own_attributes)) {
        return scn_error_context(&call->error, "run this inside a git repository");
    }
    scn_table patterns = {0};
    bool ok =
        choose_patterns(call, top.ptr, &patterns) && configure_drivers(call, top.ptr) &&
        add_attributes(call, top.ptr, own_attributes.ptr, &patterns) &&
        (cli_has(call, "local") || add_attributes(call, top.ptr, ".gitattributes", &patterns));
    if (ok) {
        report_setup(call, &patterns);
    }
    scn_table_free(&patterns);
    return ok;
}

static int compare_ids(const void *a, const void *b) {
    return scn_str_compare(*(const scn_str *)a, *(const scn_str *)b);
}

// Under a heading, which git repeats at the top of each hunk.
static void write_entity(scn_buf *out, const scn_scene *scene, scn_str id, scn_arena *arena) {
    const scn_entity *entity = scn_scene_find(scene, id);
    const scn_node *root = scn_entity_parse(entity, arena);
    scn_str name = scn_node_text(scn_scene_name_node(scene, root, arena, NULL));
    scn_buf_add_text(out, out->len > 0 ? "\n# " : "# ");
    scn_buf_add_printable(out, name.len > 0 ? name : id);
    scn_buf_add_char(out, '\n');
    scn_write_document(out, root, &(scn_style){0});
    scn_arena_reset(arena);
}

static void write_sorted(scn_buf *out, const scn_scene *scene) {
    scn_strs ids = {0};
    scn_arena arena = {0};
    size_t cursor = 0;
    SCN_PUSH(ids, SCN_STR(SCN_SETTINGS_ID));
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor));) {
        SCN_PUSH(ids, scn_entity_id(entity));
    }
    qsort(ids.items + 1, ids.count - 1, sizeof *ids.items, compare_ids);
    for (size_t i = 0; i < ids.count; i++) {
        write_entity(out, scene, ids.items[i], &arena);
    }
    scn_arena_free(&arena);
    free(ids.items);
}

bool cli_git_text(cli_call *call) {
    const char *file = cli_argument(call, 0);
    scn_buf text = {0};
    bool ok = cli_read_input(call, file, &text);
    if (ok) {
        // What cannot be read is shown as it is, since a failure would end the whole `git diff`.
        scn_read_options options = {.allow_repeated_ids = true};
        scn_scene *scene = scn_scene_read(scn_buf_str(&text), &options, NULL);
        if (scene) {
            scn_buf_free(&text);
            write_sorted(&text, scene);
        }
        scn_scene_free(scene);
        cli_set_result(call, json_object());
        ok = cli_write_output(call, "-", scn_buf_str(&text));
    }
    scn_buf_free(&text);
    return ok;
}
