// submit, undo, checkpoint and restore: the commands that add to history without a working file.
#include "client/cli/commands.h"
#include "client/cli/conflicts.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/project.h"

static bool report_dry_run(cli_call *call) {
    json_t *conflicts = json_object_get(call->result, "conflicts");
    size_t changes = (size_t)cli_count(call->result, "changes");
    size_t count = json_array_size(conflicts);
    scn_set_str(call->result, "diff", scn_buf_str(&call->reply.body));
    cli_print_diff(call, scn_buf_str(&call->reply.body));
    cli_print_conflicts(call, conflicts, CLI_SERVER_SIDES, CLI_AS_NOTICE);
    cli_notice("Dry run: this would make %zu change%s and %zu conflict%s. Nothing was stored.",
               changes, cli_plural(changes), count, cli_plural(count));
    if (count > 0) {
        cli_needs_attention(call);
    }
    return true;
}

// A request that is all or nothing lists the conflicts that refused it.
static bool report_refusal(cli_call *call) {
    json_t *conflicts = json_object_get(call->reply.header, "conflicts");
    if (json_array_size(conflicts) > 0) {
        cli_print_conflicts(call, conflicts, CLI_SERVER_SIDES, CLI_AS_NOTICE);
        cli_set_result(call, json_pack("{sO}", "conflicts", conflicts));
    }
    return false;
}

bool cli_submit(cli_call *call) {
    bool dry_run = cli_has(call, "dry-run");
    cli_scene scene;
    scn_diff diff;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene) ||
        !cli_read_diff(call, cli_argument(call, 1), &diff)) {
        return false;
    }
    scn_message request = cli_request("submit", &scene);
    scn_buf_add(&request.body, diff.source);
    scn_diff_free(&diff);
    scn_set_text(request.header, "message", cli_value(call, "message"));
    scn_set_bool(request.header, "atomic", cli_has(call, "atomic"));
    scn_set_bool(request.header, "dry_run", dry_run);
    if (!(dry_run ? cli_ask(call, &request) : cli_commit(call, &request))) {
        return report_refusal(call);
    }

    const json_t *result = cli_reply_is_result(call);
    if (dry_run) {
        return report_dry_run(call);
    }
    size_t changes = (size_t)cli_count(result, "changes");
    cli_print(call, "%zu change%s took effect; %s is at revision %lld", changes,
              cli_plural(changes), scene.name, cli_count(result, "revision"));
    cli_report_revision(call, &scene);
    return true;
}

// Sends a request about the scene and the revision that the first two arguments name.
static bool commit_at_revision(cli_call *call, const char *type, cli_scene *scene) {
    if (!cli_find_scene(call, cli_argument(call, 0), scene)) {
        return false;
    }
    scn_message request = cli_request(type, scene);
    cli_set_revision(&request, cli_argument(call, 1));
    if (cli_has(call, "further")) {
        scn_set_bool(request.header, "further", true);
    }
    if (!cli_commit(call, &request)) {
        return report_refusal(call);
    }
    cli_reply_is_result(call);
    return true;
}

bool cli_undo(cli_call *call) {
    cli_scene scene;
    if (!commit_at_revision(call, "undo", &scene)) {
        return false;
    }
    json_t *left = json_object_get(call->result, "left");
    long long undone = cli_count(call->result, "undone");
    json_t *reopened = json_object_get(call->result, "reopened");
    if (cli_count(call->result, "changes") > 0 || reopened || scn_has(call->result, "resolved")) {
        cli_print(call, "Revision %lld of %s takes back %srevision %lld",
                  cli_count(call->result, "revision"), scene.name,
                  json_array_size(left) > 0 ? "part of " : "", undone);
    } else {
        cli_print(call, "Nothing changed: nothing of revision %lld is left to take back", undone);
    }
    if (reopened) {
        cli_notice("Open again:");
        cli_print_conflicts(call, reopened, CLI_SERVER_SIDES, CLI_AS_NOTICE);
    }
    if (json_array_size(left) > 0) {
        cli_notice("Left alone, because of what others have done since:");
        cli_print_conflicts(call, left, (cli_sides){"now", "undone"}, CLI_AS_NOTICE);
        cli_needs_attention(call);
    }
    cli_report_revision(call, &scene);
    return true;
}

bool cli_restore(cli_call *call) {
    cli_scene scene;
    if (!commit_at_revision(call, "restore", &scene)) {
        return false;
    }
    if (cli_count(call->result, "changes") > 0) {
        cli_print(call, "Revision %lld returns %s to %s. `scenesync undo` takes that back.",
                  cli_count(call->result, "revision"), scene.name, cli_argument(call, 1));
    } else {
        cli_print(call, "Nothing changed in %s", scene.name);
    }
    cli_report_revision(call, &scene);
    return true;
}

bool cli_checkpoint(cli_call *call) {
    if (!cli_argument(call, 1)) {
        return cli_project_checkpoint(call);
    }
    const char *label = cli_argument(call, 1);
    cli_scene scene;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
        return false;
    }
    scn_message request = cli_request("checkpoint", &scene);
    scn_set_text(request.header, "label", label);
    cli_set_revision(&request, cli_value(call, "at"));
    if (!cli_ask(call, &request)) {
        return false;
    }
    scn_set_text(cli_reply_is_result(call), "label", label);
    cli_print(call, "Revision %lld of %s is now called %s", cli_count(call->result, "revision"),
              scene.name, label);
    return true;
}
