// diff and apply.
#include "client/cli/commands.h"
#include "client/cli/conflicts.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "common/merge/unknown.h"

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
    json_t *changes = call->json ? changes_json(&diff) : NULL;
    scn_diff_narrow(&diff);
    scn_diff_write(&diff, &text);
    cli_print_diff(call, scn_buf_str(&text));
    if (call->json) {
        cli_set_result(call, json_pack("{so so}", "changes", changes, "diff",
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
        cli_warn_if_unrecognised(b, cli_argument(call, 1));
        print_difference(call, a, b);
    }
    scn_scene_free(b);
    scn_scene_free(a);
    return ok;
}

typedef struct applying {
    const char *file;
    scn_diff diff;
    scn_apply_options options;
    scn_outcome outcome;
} applying;

// A file has no history, to tell an entity that was deleted from a slip of the hand.
static void point_out(const scn_diff *diff, const scn_scene *scene, const scn_table *unknown) {
    enum {
        SHOWN = 5
    };
    scn_arena arena = {0};
    for (size_t i = 0; i < unknown->count && i < SHOWN; i++) {
        const scn_change *change = unknown->items[i].value;
        if (!change->name.len) {
            cli_notice("%s:%zu: no entity has the id %.*s; it was deleted, or never existed%s",
                       diff->file, scn_line_at(diff->source, change->offset),
                       SCN_FMT(change->entity), scn_unknown_hint(scene, change->entity, &arena));
        }
    }
    scn_arena_free(&arena);
}

static bool apply_to(void *context, scn_scene *scene, scn_error *error) {
    applying *job = context;
    cli_warn_if_unrecognised(scene, job->file);
    scn_table unknown = {0};
    scn_unknown_entities(&job->diff, scene, &unknown);
    bool ok = scn_apply(scene, &job->diff, &job->options, &job->outcome, error);
    if (ok) {
        point_out(&job->diff, scene, &unknown);
    }
    scn_table_free(&unknown);
    return ok;
}

static bool apply_to_file(cli_call *call, applying *job, const char *file, const char *output) {
    if (!output && cli_is_tracked(file)) {
        return cli_edit_file(call, file, apply_to, job);
    }
    return cli_edit_untracked(call, file, output, apply_to, job);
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
    applying job = {file, .options.take = cli_has(call, "take")};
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
