// git-text, which is the diff driver, and what the merge driver needs to know of git.
#include "client/cli/git.h"

#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/git/command.h"
#include "client/git/review.h"
#include "client/platform/file.h"
#include "client/platform/process.h"
#include "client/project/files.h"
#include "client/tracked/tracked.h"

static bool reads_as_scene(scn_str text, const char *file) {
    scn_read_options options = {.file = file, .allow_repeated_ids = true};
    scn_scene *scene = scn_scene_read(text, &options, NULL);
    bool is_scene = scene && scn_scene_count(scene) > 0;
    scn_scene_free(scene);
    return is_scene;
}

bool cli_is_scene_text(scn_str text, const char *file) {
    return scn_looks_like_scene(text) && reads_as_scene(text, file);
}

static bool is_unstashing(const cli_call *call, scn_git *git, const char *tracked,
                          const char *stashed) {
    scn_buf bookmark = {0};
    scn_buf base = {0};
    scn_buf theirs = {0};
    bool unstashing = scn_tracked_git_bookmark(tracked, &bookmark) &&
                      scn_file_read(cli_argument(call, 0), SCN_MAX_SCENE_BYTES, &base, NULL) &&
                      scn_file_read(cli_argument(call, 2), SCN_MAX_SCENE_BYTES, &theirs, NULL) &&
                      scn_git_is_unstashing(git, stashed, scn_buf_str(&bookmark),
                                            scn_buf_str(&base), scn_buf_str(&theirs));
    scn_buf_free(&theirs);
    scn_buf_free(&base);
    scn_buf_free(&bookmark);
    return unstashing;
}

// When a pull has moved the file, git gives its new path and the stash has it at its old one. It
// is tracked at the old one too, until the next sync.
bool cli_git_is_unstashing(const cli_call *call, const char *path) {
    scn_git *git = scn_git_open(".");
    bool unstashing = git && is_unstashing(call, git, path, path);
    char *old = git && !unstashing ? scn_git_stashed_path(git, cli_argument(call, 2)) : NULL;
    if (old) {
        unstashing = is_unstashing(call, git, old, old) || is_unstashing(call, git, path, old);
    }
    free(old);
    scn_git_close(git);
    return unstashing;
}

bool cli_git_merge_other_format(cli_call *call) {
    for (size_t side = 0; side < 3; side++) {
        const char *file = cli_argument(call, side);
        scn_buf text = {0};
        bool other = scn_file_read(file, SCN_MAX_SCENE_BYTES, &text, NULL) &&
                     !scn_looks_like_scene(scn_buf_str(&text)) &&
                     !reads_as_scene(scn_buf_str(&text), file);
        scn_buf_free(&text);
        if (!other) {
            return false;
        }
    }
    scn_process_result result = {0};
    bool ok = scn_process_run(SCN_GIT_WORDS("git", "merge-file", "-L", "ours", "-L", "base", "-L",
                                            "theirs", "--", cli_argument(call, 1),
                                            cli_argument(call, 0), cli_argument(call, 2)),
                              NULL, &result, &call->error);
    if (ok && result.exit_code != 0) {
        cli_needs_attention(call);
    }
    scn_buf_free(&result.output);
    scn_buf_free(&result.errors);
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
    scn_schema *schema = NULL;
    bool ok = (!cli_has(call, "schema") || cli_choose_schema(call, file, &schema)) &&
              cli_read_input(call, file, &text);
    if (ok) {
        // What cannot be read is shown as it is, since a failure would end the whole `git diff`.
        scn_read_options options = {.schema = schema, .allow_repeated_ids = true};
        scn_scene *scene = scn_scene_read(scn_buf_str(&text), &options, NULL);
        if (scene && scn_scene_is_recognised(scene, NULL, NULL)) {
            scn_buf_free(&text);
            write_sorted(&text, scene);
        }
        scn_scene_free(scene);
        cli_set_result(call, json_object());
        ok = cli_write_output(call, "-", scn_buf_str(&text));
    }
    scn_schema_release(schema);
    scn_buf_free(&text);
    return ok;
}
