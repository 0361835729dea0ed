// branch create, list, switch, diff, update, merge, delete and protect.
#include "client/cli/branch.h"
#include "client/cli/commands.h"
#include "client/cli/conflicts.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/project.h"
#include "client/cli/times.h"
#include "client/cli/workspace.h"
#include "client/project/config.h"
#include "protocol/branch_names.h"

// The project and the branch that the command names, as in "game:night"; NULL on failure.
static const char *find_branch(cli_call *call) {
    const char *project = cli_find_project(call, "a project's folder");
    scn_branch_name name = scn_split_branch_name(scn_str_of(project));
    if (!project || !cli_argument(call, 0)) {
        return project;
    }
    name.branch = scn_str_of(cli_argument(call, 0));
    return scn_check_branch_name(name.branch, &call->error)
               ? scn_join_branch_name(&call->arena, name).ptr
               : NULL;
}

static const char *branch_of(cli_call *call, const char *project) {
    return scn_str_copy(&call->arena, scn_split_branch_name(scn_str_of(project)).branch).ptr;
}

// Asks about the branch that the command names, with these further fields, which it consumes.
static const char *ask(cli_call *call, const char *type, json_t *fields) {
    const char *project = find_branch(call);
    scn_message request = cli_branch_request(type, project);
    json_object_update_new(request.header, fields);
    if (!project) {
        scn_message_free(&request);
    }
    return project && cli_ask(call, &request) ? project : NULL;
}

// A deleted branch that has nothing which main lacks is as good as a new one, once it is updated.
// Otherwise the error stays that of its name.
static bool take_up_merged(cli_call *call) {
    scn_error taken = call->error;
    const char *project =
        taken.status == SCN_EXISTS && !cli_has(call, "at") ? ask(call, "branch_diff", NULL) : NULL;
    const json_t *report = call->reply.header;
    if (!project || !scn_has(report, "deleted") ||
        json_array_size(json_object_get(report, "scenes")) > 0) {
        call->error = taken;
        return false;
    }
    if (!ask(call, "branch_delete", json_pack("{sb}", "deleted", false))) {
        return false;
    }
    scn_message entry = scn_message_copy(&call->reply);
    scn_message update = cli_branch_request("branch_update", project);
    bool ok = cli_commit(call, &update);
    if (!ok) {
        scn_error refusal = call->error;
        ask(call, "branch_delete", json_pack("{sb}", "deleted", true));
        call->error = refusal;
    }
    scn_message_free(&call->reply);
    call->reply = entry;
    return ok;
}

bool cli_branch_create(cli_call *call) {
    json_t *fields = json_object();
    scn_set_text(fields, "at", cli_value(call, "at"));
    if (!ask(call, "branch_create", fields) && !take_up_merged(call)) {
        return false;
    }
    const char *branch = cli_field(cli_reply_is_result(call), "branch");
    cli_print(call, "Created %s from main%s%s", branch, cli_has(call, "at") ? " at " : "",
              cli_has(call, "at") ? cli_value(call, "at") : "");
    cli_notice("`scenesync branch switch %s` makes this folder follow it.",
               cli_quoted(call, branch));
    return true;
}

static const char *counted(cli_call *call, const json_t *entry, const char *key, const char *noun) {
    size_t count = (size_t)cli_count(entry, key);
    return count ? scn_str_format(&call->arena, ", %zu %s%s", count, noun, cli_plural(count)).ptr
                 : "";
}

static void print_branch(cli_call *call, const json_t *entry, int width) {
    const char *following = cli_joined(call, entry, "following");
    cli_print(call, "%c %-*s  %s  %s%s%s%s%s%s", scn_get_bool(entry, "current", false) ? '*' : ' ',
              width, cli_field(entry, "branch"), cli_time_text(call, cli_count(entry, "time")),
              cli_field(entry, "author"), counted(call, entry, "changed", "changed scene"),
              counted(call, entry, "conflicts", "conflict"), following[0] ? ", followed by " : "",
              following,
              scn_get_bool(entry, "deleted", false)     ? " (deleted)"
              : scn_get_bool(entry, "protected", false) ? " (protected)"
                                                        : "");
}

bool cli_branch_list(cli_call *call) {
    const char *current = ask(call, "branches", NULL);
    if (!current) {
        return false;
    }
    const json_t *all = json_object_get(call->reply.header, "branches");
    int width = cli_column_width(all, "branch");
    cli_set_result(call, json_array());
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *entry = json_array_get(all, i);
        scn_set_bool(entry, "current", strcmp(cli_field(entry, "project"), current) == 0);
        scn_set_bool(entry, "protected",
                     i == 0 && scn_get_bool(call->reply.header, "protected", false));
        if (cli_has(call, "deleted") || scn_get_bool(entry, "current", false) ||
            !scn_get_bool(entry, "deleted", false)) {
            json_array_append(call->result, entry);
            print_branch(call, entry, width);
        }
    }
    return true;
}

bool cli_branch_delete(cli_call *call) {
    bool deleted = !cli_has(call, "undo");
    if (!ask(call, "branch_delete", json_pack("{sb}", "deleted", deleted))) {
        return false;
    }
    const char *branch = cli_field(cli_reply_is_result(call), "branch");
    if (deleted) {
        cli_print(call, "Deleted %s. Bring it back with `scenesync branch delete %s --undo`.",
                  branch, cli_quoted(call, branch));
    } else {
        cli_print(call, "%s is back", branch);
    }
    return true;
}

bool cli_branch_protect(cli_call *call) {
    bool protect = !cli_has(call, "undo");
    if (!ask(call, "project_protect", json_pack("{sb}", "protected", protect))) {
        return false;
    }
    scn_set_bool(cli_reply_is_result(call), "protected", protect);
    cli_print(call, "%s may change main of %s%s", protect ? "Only admins" : "Every editor",
              cli_field(call->result, "project"), protect ? "; editors work on branches" : "");
    return true;
}

// A branch that the folder has followed before needs no server. If a restore has lost it, the sync
// after the switch makes it again.
bool cli_branch_switch(cli_call *call) {
    char *found = scn_project_find_root(".");
    const char *root = found ? scn_str_copy(&call->arena, scn_str_of(found)).ptr : NULL;
    free(found);
    if (!root) {
        return scn_fail(&call->error, SCN_NOT_FOUND,
                        "this folder is in no project; run it in one that `scenesync init` or "
                        "`scenesync join` has made");
    }
    scn_invite invite;
    const char *project = find_branch(call);
    if (!project || !cli_find_server(call, &invite)) {
        return false;
    }
    json_t *listed = cli_list_project(call, project);
    scn_switch to = {cli_argument(call, 0), listed, cli_has(call, "carry")};
    scn_error refusal = call->error;
    bool is_missing = !listed && refusal.status == SCN_NOT_FOUND;
    bool ok = (listed || ((is_missing || refusal.status == SCN_UNREACHABLE) && !to.carry)) &&
              cli_switch_workspace(call, root, listed || is_missing ? &invite : NULL, &to);
    if (!ok && is_missing && call->error.status == SCN_UNREACHABLE) {
        call->error = refusal; // the folder has never followed it either
    }
    json_decref(listed);
    return ok;
}

// Reports.

static void print_scene(cli_call *call, json_t *entry) {
    const char *status = cli_field(entry, "status");
    const char *from = cli_field(entry, "from");
    const char *summary = cli_field(entry, "summary");
    const char *authors = cli_joined(call, entry, "authors");
    bool has_word = strcmp(status, "changed") != 0 && strcmp(status, "unchanged") != 0;
    cli_print_colored(call, CLI_BOLD, "%s%s%s%s%s", cli_field(entry, "path"), has_word ? ", " : "",
                      has_word ? status : "", from[0] ? ", moved from " : "", from);
    if (summary[0]) {
        cli_print(call, "    %s%s%s", summary, authors[0] ? ", by " : "", authors);
    }
    if (scn_has(entry, "note")) {
        cli_print_colored(call, CLI_YELLOW, "    %s", cli_field(entry, "note"));
        cli_needs_attention(call);
    }
    if (scn_has(entry, "diff")) {
        cli_print_diff(call, scn_get_str(entry, "diff"));
    }
    if (scn_has(entry, "left")) {
        cli_print(call, "    What has changed since was left alone:");
        cli_print_conflicts(call, json_object_get(entry, "left"), CLI_SERVER_SIDES, CLI_AS_RESULT);
        cli_needs_attention(call);
    }
    cli_print_conflicts(call, json_object_get(entry, "conflicts"), CLI_SERVER_SIDES, CLI_AS_RESULT);
}

typedef struct merge_words {
    const char *from;
    const char *into;
    const char *done; // such as "Merged"; NULL for a dry run
} merge_words;

static void print_outcome(cli_call *call, merge_words words) {
    size_t scenes = json_array_size(json_object_get(call->result, "scenes"));
    size_t changes = (size_t)cli_count(call->result, "changes");
    size_t conflicts = json_array_size(json_object_get(call->result, "conflicts"));
    if (scenes == 0 && !cli_has(call, "undo")) {
        cli_print(call, "%s has nothing new for %s", words.from, words.into);
    } else {
        cli_print(call, "%s %s into %s: %zu change%s in %zu scene%s",
                  words.done ? words.done : "Would merge", words.from, words.into, changes,
                  cli_plural(changes), scenes, cli_plural(scenes));
    }
    if (conflicts > 0 && words.done) {
        cli_notice("%zu change%s wait%s on %s: see `scenesync conflicts --branch %s`.", conflicts,
                   cli_plural(conflicts), conflicts == 1 ? "s" : "", words.into,
                   cli_quoted(call, words.into));
    } else if (conflicts > 0 && strcmp(words.into, SCN_MAIN_BRANCH) == 0) {
        cli_notice("To settle conflicts away from main, run `scenesync branch update %s` first.",
                   cli_quoted(call, words.from));
    }
    if (scn_has(call->result, "blocked")) {
        cli_notice("It cannot be merged yet: %s", cli_field(call->result, "blocked"));
    }
    if (conflicts > 0 || scn_has(call->result, "blocked")) {
        cli_needs_attention(call);
    }
}

// As in other results, `conflicts` is a list.
static void print_report(cli_call *call, const char *project, bool is_update, const char *done) {
    const char *branch = branch_of(call, project);
    const json_t *scenes = json_object_get(call->result, "scenes");
    json_t *conflicts = json_array();
    for (size_t i = 0; i < json_array_size(scenes); i++) {
        json_t *entry = json_array_get(scenes, i);
        json_t *own = json_object_get(entry, "conflicts");
        print_scene(call, entry);
        for (size_t k = 0; k < json_array_size(own); k++) {
            scn_set_text(json_array_get(own, k), "file", cli_field(entry, "path"));
        }
        json_array_extend(conflicts, own);
    }
    json_object_set_new(call->result, "conflicts", conflicts);
    scn_set_text(call->result, "branch", branch);
    print_outcome(call, (merge_words){is_update ? SCN_MAIN_BRANCH : branch,
                                      is_update ? branch : SCN_MAIN_BRANCH, done});
}

bool cli_branch_diff(cli_call *call) {
    bool is_update = cli_has(call, "update");
    const char *project = ask(call, "branch_diff", json_pack("{sb}", "update", is_update));
    if (!project) {
        return false;
    }
    const json_t *scenes = json_object_get(cli_reply_is_result(call), "scenes");
    for (size_t i = 0; i < json_array_size(scenes); i++) {
        json_t *entry = json_array_get(scenes, i);
        if (cli_count(entry, "changes") == 0 || cli_count(entry, "before") == 0) {
            continue;
        }
        if (!ask(call, "branch_review",
                 json_pack("{ss sb sb}", "scene", cli_field(entry, "source"), "update", is_update,
                           "diff", true))) {
            return false;
        }
        scn_set_str(entry, "diff", scn_buf_str(&call->reply.body));
    }
    print_report(call, project, is_update, NULL);
    return true;
}

static bool merge(cli_call *call, bool is_update) {
    const char *project = find_branch(call);
    if (!project) {
        return false;
    }
    bool undo = cli_has(call, "undo");
    bool dry_run = cli_has(call, "dry-run");
    if (undo && dry_run) {
        return cli_usage_error(call, "give only one of --undo and --dry-run");
    }
    scn_message request = cli_branch_request(undo        ? "branch_undo"
                                             : is_update ? "branch_update"
                                                         : "branch_merge",
                                             project);
    json_object_update_new(request.header,
                           json_pack("{sb sb sb sb}", "update", is_update, "dry_run", dry_run,
                                     "atomic", cli_has(call, "atomic"), "again",
                                     cli_has(call, "again")));
    scn_set_text(request.header, "message", cli_value(call, "message"));
    scn_set_text(request.header, "version", cli_value(call, "reviewed"));
    if (!cli_commit(call, &request)) {
        return false;
    }
    cli_reply_is_result(call);
    print_report(call, project, is_update, dry_run ? NULL : undo ? "Undid the merge of" : "Merged");
    if (!is_update && !undo) {
        cli_warn_of_unsent(project);
    }
    return true;
}

bool cli_branch_update(cli_call *call) {
    return merge(call, true);
}

bool cli_branch_merge(cli_call *call) {
    return merge(call, false);
}
