// diff and apply.
#include "client/cli/commands.h"
#include "client/cli/conflicts.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/platform/file.h"
#include "common/merge/apply.h"

static json_t *changes_json(const scn_diff *diff) {
    json_t *changes = json_array();
    scn_arena arena = {0};
    for (size_t i = 0; i < diff->changes.count; i++) {
        const scn_change *change = &diff->changes.items[i];
        json_array_append_new(
            changes,
            json_pack("{ss so so so so? so?}", "kind", scn_change_kind_name(change->kind), "entity",
                      scn_json_string(change->entity), "name", cli_json_optional(change->name),
                      "path", cli_json_optional(scn_path_text(&arena, change->path)), "from",
                      cli_json_node(change->from), "to", cli_json_node(change->to)));
        scn_arena_reset(&arena);
    }
    scn_arena_free(&arena);
    return changes;
}

static void print_difference(cli_call *call, const scn_scene *a, scn_scene *b) {
    scn_diff diff = {0};
    scn_buf text = {0};
    scn_diff_scenes(&diff, a, b, SCN_DIFF_EXACT);
    scn_diff_write(&diff, &text);
    cli_print_diff(call, scn_buf_str(&text));
    if (call->json) {
        cli_set_result(call, json_pack("{so so}", "changes", changes_json(&diff), "diff",
                                       scn_json_string(scn_buf_str(&text))));
    }
    if (diff.changes.count > 0) {
        cli_needs_attention(call);
    }
    scn_buf_free(&text);
    scn_diff_free(&diff);
}

bool cli_diff(cli_call *call) {
    scn_scene *a = cli_find_version(call, cli_argument(call, 0), NULL);
    scn_scene *b = a ? cli_find_version(call, cli_argument(call, 1), a) : NULL;
    bool ok = b != NULL;
    if (ok) {
        print_difference(call, a, b);
    }
    scn_scene_free(b);
    scn_scene_free(a);
    return ok;
}

typedef struct applying {
    scn_diff diff;
    scn_apply_options options;
    scn_outcome outcome;
} applying;

static bool apply_to(void *context, scn_scene *scene, scn_error *error) {
    applying *job = context;
    return scn_apply(scene, &job->diff, &job->options, &job->outcome, error);
}

static bool apply_to_file(cli_call *call, applying *job, const char *file, const char *output) {
    if (!output && cli_is_tracked(file)) {
        return cli_edit_file(call, file, apply_to, job);
    }
    scn_buf bytes = {0};
    scn_scene *scene = scn_file_read(file, SCN_MAX_SCENE_BYTES, &bytes, &call->error)
                           ? cli_parse_scene(call, file, scn_buf_str(&bytes), NULL)
                           : NULL;
    bool ok = scene && apply_to(job, scene, &call->error) &&
              (output ? cli_write_scene(call, output, scene)
                      : cli_replace_scene(call, file, scn_buf_str(&bytes), scene));
    scn_scene_free(scene);
    scn_buf_free(&bytes);
    return ok;
}

static void report_applied(cli_call *call, const applying *job, const char *file) {
    size_t count = job->outcome.conflicts.count;
    size_t changes = job->outcome.effects.changes.count;
    cli_report_outcome(call, &job->outcome, file, (cli_sides){"file", "diff"});
    if (count == 0) {
        return;
    }
    cli_notice("Applied %zu change%s, and left out %zu that conflict%s.%s", changes,
               cli_plural(changes), count, count == 1 ? "s" : "",
               job->options.take ? "" : " To let the diff win, apply it again with --take.");
}

bool cli_apply(cli_call *call) {
    const char *file = cli_argument(call, 0);
    const char *output = cli_output_path(call, file);
    applying job = {.options.take = cli_has(call, "take")};
    if (!cli_read_diff(call, cli_argument(call, 1), &job.diff)) {
        return false;
    }
    cli_set_result(call, json_object());
    bool ok = apply_to_file(call, &job, file, output);
    if (ok) {
        report_applied(call, &job, output ? output : file);
    }
    scn_outcome_free(&job.outcome);
    scn_diff_free(&job.diff);
    return ok;
}
