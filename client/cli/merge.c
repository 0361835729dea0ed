// merge, which is also git's merge driver.
#include "client/cli/commands.h"
#include "client/cli/conflicts.h"
#include "client/cli/files.h"
#include "client/cli/git.h"
#include "client/cli/output.h"
#include "client/platform/file.h"
#include "common/merge/counted_ids.h"

enum {
    BASE,
    OURS,
    THEIRS,
};

static const char *const side_labels[] = {"in the common ancestor", "on our side", "on their side"};

typedef struct merging {
    const char *git_path; // the real name of the files, when git is the caller
    bool schema_given;
    scn_three_way sides;
    scn_buf ours_bytes;
    scn_spare_ids renumbered; // their new entities whose ids we had used
    scn_outcome outcome;
} merging;

static scn_scene *parse_side(cli_call *call, merging *job, size_t side, const scn_buf *bytes,
                             const scn_scene *like) {
    scn_read_options options = {.file = job->git_path ? job->git_path : cli_argument(call, side),
                                .like = like,
                                .allow_repeated_ids = true};
    scn_schema *schema = NULL;
    if (!like && !cli_choose_schema(call, job->git_path ? job->git_path : cli_argument(call, OURS),
                                    &schema)) {
        return NULL;
    }
    job->schema_given = job->schema_given || schema != NULL;
    options.schema = schema;
    scn_scene *scene = scn_scene_read(scn_buf_str(bytes), &options, &call->error);
    scn_schema_release(schema);
    if (!scene && job->git_path) {
        scn_error_context(&call->error, "%s", side_labels[side]);
    }
    return scene;
}

static bool is_on_server(cli_call *call, const merging *job, size_t side) {
    return !job->git_path && !cli_is_file(cli_argument(call, side));
}

// Leaves `*scene` NULL for the empty base that git gives when both sides added the file.
static bool read_side(cli_call *call, merging *job, size_t side, const scn_scene *like,
                      scn_scene **scene) {
    if (is_on_server(call, job, side)) {
        job->schema_given = job->schema_given || !like;
        *scene = cli_find_version(call, cli_argument(call, side), like);
        return *scene != NULL;
    }
    scn_buf *bytes = &job->ours_bytes; // serves each side in turn, and ours last
    scn_buf_set_len(bytes, 0);
    if (!scn_file_read(cli_argument(call, side), SCN_MAX_SCENE_BYTES, bytes, &call->error)) {
        return false;
    }
    if (side == BASE && job->git_path && bytes->len == 0) {
        return true;
    }
    *scene = parse_side(call, job, side, bytes, like);
    return *scene != NULL;
}

// A side whose entities were not found would seem to have deleted them all.
static bool is_recognised(cli_call *call, const merging *job, size_t side, const scn_scene *scene) {
    if (job->git_path) {
        return scn_scene_is_recognised(scene, job->git_path, &call->error) ||
               scn_error_context(&call->error, "%s", side_labels[side]);
    }
    return scn_scene_is_recognised(scene, cli_argument(call, side), &call->error);
}

static bool read_sides(cli_call *call, merging *job) {
    scn_three_way *sides = &job->sides;
    if (!read_side(call, job, BASE, NULL, &sides->base) ||
        !read_side(call, job, THEIRS, sides->base, &sides->theirs) ||
        !read_side(call, job, OURS, sides->base ? sides->base : sides->theirs, &sides->ours) ||
        !is_recognised(call, job, THEIRS, sides->theirs) ||
        !is_recognised(call, job, OURS, sides->ours)) {
        return false;
    }
    if (!job->schema_given) {
        scn_three_way_agree_on_schema(sides);
    }
    return true;
}

static const char *save_rejected(cli_call *call, const merging *job, const char *beside) {
    scn_diff rejected = {0};
    scn_buf text = {0};
    const char *path = NULL;
    if (scn_three_way_rejected(&job->outcome, &rejected, &call->error)) {
        scn_buf_add_text(&text, "# Their side of a merge's conflicts, for `scenesync apply "
                                "--take`. Remove the changes that you do not want.\n");
        scn_diff_write(&rejected, &text);
        path = cli_save_beside(call, beside, "theirs", "diff", scn_buf_str(&text));
    }
    scn_buf_free(&text);
    scn_diff_free(&rejected);
    return path;
}

// A tracked file is changed through its working copy, which a watcher may be changing too.
static bool repeat_on_tracked(void *context, scn_scene *scene, scn_error *error) {
    const merging *job = context;
    scn_outcome outcome = {0};
    bool ok = scn_apply(scene, &job->outcome.effects, NULL, &outcome, error);
    if (ok && outcome.conflicts.count > 0) {
        ok = scn_fail(error, SCN_IO, "the file changed during the merge; run the command again");
    }
    scn_outcome_free(&outcome);
    return ok;
}

static bool write_result(cli_call *call, merging *job, const char *output) {
    const char *ours = cli_argument(call, OURS);
    if (output) {
        scn_buf_free(&job->ours_bytes);
        return cli_write_scene(call, output, job->sides.ours);
    }
    if (!job->git_path && cli_is_tracked(ours)) {
        return cli_edit_file(call, ours, repeat_on_tracked, job);
    }
    return cli_replace_scene(call, ours, scn_buf_str(&job->ours_bytes), job->sides.ours);
}

static void advise(cli_call *call, const merging *job, const char *result, const char *saved) {
    size_t count = job->outcome.conflicts.count;
    cli_notice("%s is merged and loads, with our side of %zu conflict%s.", result, count,
               cli_plural(count));
    result = cli_quoted(call, result);
    saved = cli_quoted(call, saved);
    cli_notice("  To keep ours:    leave it as it is");
    cli_notice("  To take theirs:  scenesync apply %s %s --take", result, saved);
    if (job->git_path) {
        cli_notice("Then delete %s and run `git add %s`.", saved, result);
    } else {
        cli_notice("Then delete %s.", saved);
    }
}

static void report_renumbered(cli_call *call, const merging *job) {
    json_t *list = json_array();
    for (size_t i = 0; i < job->renumbered.count; i++) {
        scn_spare_id pair = job->renumbered.items[i];
        const scn_scene *theirs = job->sides.theirs;
        scn_str name = scn_scene_name_of(theirs, scn_scene_find(theirs, pair.spare), &call->arena);
        cli_notice("Both sides made an entity %.*s, so their %.*s has the id %.*s.",
                   SCN_FMT(pair.id), SCN_FMT(name.len ? name : SCN_STR("one")),
                   SCN_FMT(pair.spare));
        json_array_append_new(list, json_pack("{so so so}", "name", cli_json_optional(name), "from",
                                              scn_json_string(pair.id), "to",
                                              scn_json_string(pair.spare)));
    }
    json_object_set_new(call->result, "renumbered", list);
}

// Git shows nobody this result, and takes it for the base whatever the exit code.
static bool merge_ancestors(cli_call *call, merging *job) {
    scn_scene *ancestor = scn_three_way_ancestor(&job->sides, &call->error);
    cli_set_result(call, json_object());
    bool ok = ancestor && cli_replace_scene(call, cli_argument(call, OURS),
                                            scn_buf_str(&job->ours_bytes), ancestor);
    scn_scene_free(ancestor);
    return ok;
}

// Gives git one side, unchanged, as the result.
static bool keep_side(cli_call *call, size_t side) {
    scn_buf bytes = {0};
    bool ok = scn_file_read(cli_argument(call, side), SCN_MAX_SCENE_BYTES, &bytes, &call->error) &&
              scn_file_write(cli_argument(call, OURS), scn_buf_str(&bytes), &call->error);
    scn_buf_free(&bytes);
    return ok;
}

static bool merge_sides(cli_call *call, merging *job) {
    const char *ours = job->git_path ? job->git_path : cli_argument(call, OURS);
    const char *output = cli_output_path(call, cli_argument(call, OURS));
    const char *result = output && strcmp(output, "-") != 0 ? output : ours;
    if (!scn_three_way_merge(&job->sides, &job->outcome, &call->error)) {
        return scn_error_context(&call->error, "%s cannot be merged", ours);
    }

    // Their side is safe on disk before the result can replace it.
    const char *saved = NULL;
    if (job->outcome.conflicts.count > 0) {
        saved = save_rejected(call, job, result);
        if (!saved) {
            return false;
        }
    }
    cli_set_result(call, json_pack("{so}", "theirs", cli_json_optional(scn_str_of(saved))));
    if (!write_result(call, job, output)) {
        return false;
    }
    report_renumbered(call, job);
    cli_report_outcome(call, &job->outcome, result, (cli_sides){"ours", "theirs"});
    if (saved) {
        advise(call, job, result, saved);
    }
    return true;
}

bool cli_merge(cli_call *call) {
    merging job = {.git_path = cli_value(call, "git-path")};
    bool ancestors = cli_has(call, "git-ancestors");
    if (ancestors && !job.git_path) {
        return cli_usage_error(call, "--git-ancestors is for git, and goes with --git-path");
    }
    if (job.git_path && !ancestors && cli_git_is_unstashing(call, job.git_path)) {
        return keep_side(call, THEIRS);
    }
    bool ok = read_sides(call, &job);
    if (ok && is_on_server(call, &job, OURS) && !cli_has(call, "output")) {
        ok = cli_usage_error(call, "OURS is on the server, so give -o a file for the result");
    } else if (ok) {
        ok = scn_three_way_separate_ids(&job.sides, &job.renumbered, &call->arena, &call->error) &&
             (ancestors ? merge_ancestors(call, &job) : merge_sides(call, &job));
    } else {
        ok = job.git_path && cli_git_merge_other_format(call);
    }
    // Ancestors that cannot be merged give way to their own base, which hides no edit of either.
    ok = ok || (ancestors && keep_side(call, BASE));
    free(job.renumbered.items);
    scn_outcome_free(&job.outcome);
    scn_scene_free(job.sides.theirs);
    scn_scene_free(job.sides.ours);
    scn_scene_free(job.sides.base);
    scn_buf_free(&job.ours_bytes);
    return ok;
}
