// Printing conflicts, and the commands conflicts and resolve.
#include "client/cli/conflicts.h"

#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/project.h"
#include "client/cli/times.h"
#include "client/request/history.h"
#include "common/base/number.h"
#include "protocol/conflict.h"

#define LONGEST_VALUE 160
#define MOST_IN_A_NOTICE 50

static void print_line(cli_call *call, cli_stream stream, cli_color color, scn_buf *line) {
    if (stream == CLI_AS_NOTICE) {
        cli_notice("%s", line->ptr);
    } else {
        cli_print_colored(call, color, "%s", line->ptr);
    }
    scn_buf_free(line);
}

static scn_buf headline(const scn_conflict_record *record) {
    const scn_conflict *conflict = &record->conflict;
    scn_buf line = {0};
    scn_buf_add_text(&line, "Conflict");
    if (record->id > 0) {
        scn_buf_format(&line, " %lld", (long long)record->id);
    }
    if (conflict->name.len > 0) {
        scn_buf_format(&line, ": %.*s (%.*s)", SCN_FMT(conflict->name), SCN_FMT(conflict->entity));
    } else {
        scn_buf_format(&line, ": %.*s", SCN_FMT(conflict->entity));
    }
    if (conflict->path.len > 0) {
        scn_buf_format(&line, ", %.*s", SCN_FMT(conflict->path));
    }
    scn_buf_format(&line, ": %s", scn_conflict_kind_reason(conflict->kind));
    if (conflict->kind == SCN_CONFLICT_GONE && conflict->name.len == 0 && conflict->path.len == 0) {
        scn_buf_add_text(&line, ", or never existed");
    }
    return line;
}

static scn_buf value_line(const char *label, scn_str value, scn_str author, const char *when) {
    scn_buf line = {0};
    size_t shown = value.len < LONGEST_VALUE ? value.len : LONGEST_VALUE;
    while (shown < value.len && (value.ptr[shown] & 0xC0) == 0x80) {
        shown++;
    }
    if (value.len == 0) {
        scn_buf_format(&line, "    %-8s (nothing)", label);
    } else {
        scn_buf_format(&line, "    %-8s %.*s%s", label, (int)shown, value.ptr,
                       shown < value.len ? "..." : "");
    }
    if (author.len > 0) {
        scn_buf_format(&line, "  by %.*s", SCN_FMT(author));
    }
    if (when) {
        scn_buf_format(&line, ", %s", when);
    }
    return line;
}

static void print_conflict(cli_call *call, const scn_conflict_record *record, cli_sides sides,
                           cli_stream stream) {
    const scn_conflict *conflict = &record->conflict;
    scn_buf line = headline(record);
    print_line(call, stream, CLI_BOLD, &line);
    if (conflict->base.len > 0) {
        line = value_line("was", conflict->base, SCN_STR(""), NULL);
        print_line(call, stream, CLI_DIM, &line);
    }
    line = value_line(sides.current, conflict->current, record->current_author, NULL);
    print_line(call, stream, CLI_GREEN, &line);
    line = value_line(sides.incoming, conflict->incoming, record->author,
                      record->time > 0 ? cli_time_text(call, record->time) : NULL);
    print_line(call, stream, CLI_YELLOW, &line);
}

void cli_print_conflicts(cli_call *call, json_t *conflicts, cli_sides sides, cli_stream stream) {
    static const char *const promised[] = {"id",     "entity", "name",    "path",
                                           "author", "base",   "current", "incoming"};
    size_t count = json_array_size(conflicts);
    size_t shown = stream == CLI_AS_NOTICE && count > MOST_IN_A_NOTICE ? MOST_IN_A_NOTICE : count;
    for (size_t i = 0; i < count; i++) {
        json_t *object = json_array_get(conflicts, i);
        scn_conflict_record record;
        if (i < shown && scn_conflict_from_json(object, &record, NULL)) {
            print_conflict(call, &record, sides, stream);
        }
        if (i < shown && scn_has(object, "refusal")) {
            cli_notice("    %.*s", SCN_FMT(scn_get_str(object, "refusal")));
        }
        for (size_t key = 0; key < SCN_COUNT(promised); key++) {
            if (!json_object_get(object, promised[key])) {
                json_object_set_new(object, promised[key], json_null());
            }
        }
    }
    if (shown < count) {
        cli_notice("Only the first %zu conflicts are shown.", shown);
    }
}

void cli_print_closed(cli_call *call, const json_t *conflicts, bool in_full) {
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        scn_conflict_record record;
        if (!scn_conflict_from_json(json_array_get(conflicts, i), &record, NULL)) {
            continue;
        }
        scn_buf line = headline(&record);
        cli_print_colored(call, CLI_BOLD, "# Closes: %s", line.ptr);
        scn_buf_free(&line);
        if (!in_full) {
            continue;
        }
        cli_print(call, "#     What %.*s had waiting:", SCN_FMT(record.author));
        for (scn_str rest = record.conflict.diff; rest.len > 0;) {
            const char *end = memchr(rest.ptr, '\n', rest.len);
            size_t length = end ? (size_t)(end - rest.ptr) : rest.len;
            cli_print(call, "#     %.*s", (int)length, rest.ptr);
            rest = scn_str_slice(rest, length + (end != NULL), rest.len);
        }
    }
}

void cli_report_outcome(cli_call *call, const scn_outcome *outcome, const char *file,
                        cli_sides sides) {
    json_t *conflicts = json_array();
    for (size_t i = 0; i < outcome->conflicts.count; i++) {
        scn_conflict_record record = {.conflict = outcome->conflicts.items[i]};
        json_array_append_new(conflicts, scn_conflict_to_json(&record));
        cli_needs_attention(call);
    }
    cli_print_conflicts(call, conflicts, sides, CLI_AS_NOTICE);
    scn_set_text(call->result, "file", file);
    scn_set_int(call->result, "changes", (int64_t)outcome->effects.changes.count);
    json_object_set_new(call->result, "conflicts", conflicts);
}

static void advise_resolving(cli_call *call, const cli_scene *scene) {
    cli_notice("Settle each with `scenesync resolve %s ID --keep` (what is there now) or `--take` "
               "(the waiting change).",
               cli_quoted(call, scene->file ? scene->file : scene->name));
}

void cli_report_revision(cli_call *call, const cli_scene *scene) {
    json_t *conflicts = json_object_get(call->result, "conflicts");
    cli_print_conflicts(call, conflicts, CLI_SERVER_SIDES, CLI_AS_NOTICE);
    if (json_array_size(conflicts) > 0) {
        advise_resolving(call, scene);
        cli_needs_attention(call);
    }
    if (scene->file && cli_count(call->result, "changes") > 0) {
        cli_notice("%s gets this at its next `scenesync sync`.", scene->file);
    }
}

bool cli_conflicts(cli_call *call) {
    if (!cli_argument(call, 0)) {
        return cli_project_conflicts(call);
    }
    cli_scene scene;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
        return false;
    }
    json_t *conflicts = json_array();
    cli_set_result(call, conflicts);
    if (!cli_connect(call) ||
        !scn_history_conflicts(&call->session, scene.key, conflicts, &call->error)) {
        return false;
    }
    cli_print_conflicts(call, conflicts, CLI_SERVER_SIDES, CLI_AS_RESULT);
    if (json_array_size(conflicts) > 0) {
        advise_resolving(call, &scene);
    } else {
        cli_notice("%s has no open conflicts.", scene.name);
    }
    return true;
}

static bool choose_conflicts(cli_call *call, json_t *header) {
    if (cli_has(call, "keep") == cli_has(call, "take")) {
        return cli_usage_error(call, "give either --keep or --take");
    }
    if (cli_has(call, "all") == (call->arguments.count > 1)) {
        return cli_usage_error(call, "give either the ids of conflicts or --all");
    }
    scn_set_bool(header, "take", cli_has(call, "take"));
    if (cli_has(call, "all")) {
        scn_set_bool(header, "all", true);
        return true;
    }
    json_t *ids = json_array();
    json_object_set_new(header, "conflicts", ids);
    for (size_t i = 1; i < call->arguments.count; i++) {
        uint64_t id;
        if (!scn_parse_u64(scn_str_of(cli_argument(call, i)), &id) || id > INT64_MAX) {
            return cli_usage_error(call, "`%s` is not a number that `scenesync conflicts` lists",
                                   cli_argument(call, i));
        }
        json_array_append_new(ids, json_integer((json_int_t)id));
    }
    return true;
}

bool cli_resolve(cli_call *call) {
    cli_scene scene;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
        return false;
    }
    scn_message request = cli_request("resolve", &scene);
    if (!choose_conflicts(call, request.header)) {
        scn_message_free(&request);
        return false;
    }
    if (!cli_commit(call, &request)) {
        return false;
    }
    const json_t *result = cli_reply_is_result(call);
    size_t count = json_array_size(json_object_get(result, "resolved"));
    if (count == 0) {
        cli_print(call, "No conflict was resolved");
    } else {
        cli_print(call, "Resolved %zu conflict%s by %s, in revision %lld of %s", count,
                  cli_plural(count),
                  cli_has(call, "take") ? "taking what was waiting" : "keeping what is there",
                  cli_count(result, "revision"), scene.name);
        cli_notice("`scenesync undo %s %lld` opens %s again.", cli_quoted(call, scene.name),
                   cli_count(result, "revision"), count == 1 ? "it" : "them");
    }
    json_t *left = json_object_get(result, "left");
    if (json_array_size(left) > 0) {
        cli_notice("Still open, because this stands in the way of taking it:");
        cli_print_conflicts(call, left, (cli_sides){"now", "waiting"}, CLI_AS_NOTICE);
        cli_needs_attention(call);
    }
    cli_report_revision(call, &scene);
    return true;
}
