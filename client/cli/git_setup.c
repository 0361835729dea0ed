// git-setup, which installs the drivers and the settings that git needs beside a live scene.
#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/git.h"
#include "client/cli/output.h"
#include "client/cli/server.h"
#include "client/git/command.h"
#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "common/base/limits.h"
#include "common/base/table.h"

#define ATTRIBUTES "merge=scenesync diff=scenesync"
#define LARGEST_FILE_TO_SNIFF ((size_t)8 << 20)
#define FILES_TO_SNIFF_PER_EXTENSION 20

static bool run_git(cli_call *call, const char *folder, const char *const *words, scn_str *output) {
    return scn_git_text(folder, words, &call->arena, output, &call->error);
}

static bool is_scene_file(const char *path) {
    scn_buf text = {0};
    scn_file_info info;
    bool is_scene = scn_file_stat(path, &info, NULL) && info.is_file &&
                    info.size <= LARGEST_FILE_TO_SNIFF &&
                    scn_file_read(path, LARGEST_FILE_TO_SNIFF, &text, NULL) &&
                    cli_is_scene_text(scn_buf_str(&text), path);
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
    if (!run_git(call, top,
                 SCN_GIT_WORDS("ls-files", "-z", "--cached", "--others", "--exclude-standard"),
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
    if (ok && text.len > old_length) {
        ok = scn_file_write(path, scn_buf_str(&text), &call->error);
    }
    if (ok && text.len > old_length) {
        json_array_append_new(json_object_get(call->result, "files"),
                              cli_json_text(scn_str_of(name)));
        cli_print(call, "Added the scenes' patterns to %s.", name);
    }
    scn_buf_free(&text);
    free(folder);
    free(path);
    return ok;
}

// The merge driver's command. Git expands % in it, and quotes %P itself.
static const char *merge_command(cli_call *call, const char *program, const char *flags) {
    scn_buf command = {0};
    for (; *program; program++) {
        scn_buf_add_repeated(&command, *program, *program == '%' ? 2 : 1);
    }
    scn_buf_format(&command, " merge %s--git-path %%P -- %%O %%A %%B", flags);
    return scn_buf_move(&command, &call->arena).ptr;
}

// Sets one of git's settings unless it is so already, from whatever file.
static bool configure(cli_call *call, const char *top, const char *name, const char *value,
                      const char *purpose) {
    scn_str old;
    scn_git_text(top, SCN_GIT_WORDS("config", "--get", name), &call->arena, &old, NULL);
    if (scn_str_is(old, value)) {
        return true;
    }
    if (!scn_git_run(top, SCN_GIT_WORDS("config", "--local", name, value), NULL, &call->error)) {
        return false;
    }
    json_array_append_new(json_object_get(call->result, "settings"),
                          json_pack("{sssoso}", "name", name, "value",
                                    cli_json_text(scn_str_of(value)), "was",
                                    cli_json_optional(old)));
    cli_print(call, "Set %s%s%s, %s.", name, old.len ? ", which was " : "", old.len ? old.ptr : "",
              purpose);
    return true;
}

static bool configure_all(cli_call *call, const char *top) {
    char *own_path = scn_program_path();
    const char *program = own_path ? cli_quoted(call, own_path) : "scenesync";
    const char *const settings[][3] = {
        {"merge.scenesync.name", "scenesync, field by field", "to name the merge driver"},
        {"merge.scenesync.driver", merge_command(call, program, ""), "to merge scenes by field"},
        // Where git first merges several ancestors into one, it must save no conflicts beside it.
        {"merge.scenesync.recursive", "scenesync-ancestors", "for merges with several ancestors"},
        {"merge.scenesync-ancestors.driver", merge_command(call, program, "--git-ancestors "),
         "to merge those ancestors by field"},
        {"diff.scenesync.textconv", scn_str_format(&call->arena, "%s git-text --", program).ptr,
         "to compare scenes whatever their order"},
        {"diff.scenesync.xfuncname", "^# (.*)$", "to name the entity above each change"},
        {"merge.autoStash", "true", "so that `git pull` works while a scene is ahead of git"},
        {"rebase.autoStash", "true", "so that `git pull --rebase` does too"},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < SCN_COUNT(settings); i++) {
        ok = configure(call, top, settings[i][0], settings[i][1], settings[i][2]);
    }
    free(own_path);
    return ok;
}

static void report_setup(cli_call *call, const scn_table *patterns) {
    json_t *list = json_array();
    for (size_t i = 0; i < patterns->count; i++) {
        json_array_append_new(list, scn_json_string(patterns->items[i].key));
    }
    json_object_set_new(call->result, "patterns", list);
    cli_print(call, "Git now merges and compares these with scenesync: %s",
              cli_joined(call, call->result, "patterns"));
    if (!cli_has(call, "local")) {
        cli_notice("Commit .gitattributes. Everyone runs `scenesync git-setup` once per clone.");
    }
}

bool cli_git_setup(cli_call *call) {
    scn_str top;
    scn_str own_attributes; // these also hold on branches that have no .gitattributes yet
    if (!run_git(call, NULL, SCN_GIT_WORDS("rev-parse", "--show-toplevel"), &top) ||
        !run_git(call, top.ptr, SCN_GIT_WORDS("rev-parse", "--git-path", "info/attributes"),
                 &own_attributes)) {
        return scn_error_context(&call->error, "run this inside a git repository");
    }
    cli_set_result(call, json_pack("{s[]s[]}", "settings", "files"));
    scn_table patterns = {0};
    bool ok =
        choose_patterns(call, top.ptr, &patterns) && configure_all(call, top.ptr) &&
        add_attributes(call, top.ptr, own_attributes.ptr, &patterns) &&
        (cli_has(call, "local") || add_attributes(call, top.ptr, ".gitattributes", &patterns));
    if (ok) {
        report_setup(call, &patterns);
    }
    scn_table_free(&patterns);
    return ok;
}
