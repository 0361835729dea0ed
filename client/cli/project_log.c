// log, across a project: every scene's revisions and the changes to the list, by time.
#include "client/cli/history.h"
#include "client/cli/output.h"
#include "client/cli/project.h"
#include "client/cli/times.h"
#include "client/request/history.h"

#define FIRST_PAGE_ENTRIES 200

typedef struct merged_log {
    cli_call *call;
    json_t *scenes;
    json_t *filter;
    size_t limit;
    SCN_VECTOR(json_t *) entries;
    json_t *unfinished; // the scenes that have more than a first page, each with its `before`
    bool more;
} merged_log;

static int newest_first(const void *a, const void *b) {
    static const char *const keys[] = {"time", "number", "revision"};
    const json_t *first = *(json_t *const *)a;
    const json_t *second = *(json_t *const *)b;
    for (size_t i = 0; i < SCN_COUNT(keys); i++) {
        long long difference = cli_count(second, keys[i]) - cli_count(first, keys[i]);
        if (difference != 0) {
            return difference < 0 ? -1 : 1;
        }
    }
    return strcmp(cli_field(first, "scene"), cli_field(second, "scene"));
}

// Keeps the newest, and from then on asks for nothing older than they are.
static void keep_newest(merged_log *log) {
    if (log->entries.count > 0) {
        qsort(log->entries.items, log->entries.count, sizeof *log->entries.items, newest_first);
    }
    while (log->entries.count > log->limit) {
        json_t *dropped = log->entries.items[--log->entries.count];
        scn_set_int(log->filter, "since", cli_count(dropped, "time"));
        json_decref(dropped);
        log->more = true;
    }
}

static void add_entries(merged_log *log, const json_t *entries, const json_t *scene) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_incref(json_array_get(entries, i));
        cli_mark_scene(entry, scene);
        SCN_PUSH(log->entries, entry);
    }
    if (log->entries.count / 2 > log->limit) {
        keep_newest(log);
    }
}

static scn_message first_page_request(void *user, size_t index) {
    const merged_log *log = user;
    scn_message request = scn_message_new("log");
    json_object_update(request.header, log->filter);
    scn_set_text(request.header, "scene", cli_field(json_array_get(log->scenes, index), "scene"));
    scn_set_int(request.header, "limit",
                log->limit < FIRST_PAGE_ENTRIES ? (int64_t)log->limit + 1 : FIRST_PAGE_ENTRIES);
    return request;
}

static bool take_first_page(void *user, size_t index, scn_message *reply, scn_error *error) {
    (void)error;
    merged_log *log = user;
    json_t *scene = json_array_get(log->scenes, index);
    const json_t *page = json_object_get(reply->header, "log");
    size_t count = json_array_size(page);
    if (scn_get_bool(reply->header, "more", false) && count > 0 && count <= log->limit) {
        scn_set_int(scene, "before", cli_count(json_array_get(page, count - 1), "revision"));
        json_array_append(log->unfinished, scene);
    }
    add_entries(log, page, scene);
    return true;
}

static bool read_revisions(merged_log *log) {
    cli_call *call = log->call;
    bool ok = scn_remote_call_each(call->session.remote, json_array_size(log->scenes),
                                   first_page_request, take_first_page, log, &call->error);
    for (size_t i = 0; ok && i < json_array_size(log->unfinished); i++) {
        const json_t *scene = json_array_get(log->unfinished, i);
        json_t *filter = json_copy(log->filter);
        json_t *entries = json_array();
        bool more;
        scn_set_text(filter, "scene", cli_field(scene, "scene"));
        scn_set_int(filter, "before", cli_count(scene, "before"));
        ok = scn_history_read(&call->session, filter, log->limit, entries, &more, &call->error);
        add_entries(log, entries, scene);
        json_decref(entries);
        json_decref(filter);
    }
    return ok;
}

// NULL for a scene that was simply published, which its first revision tells.
static const char *summarise(cli_call *call, const json_t *change) {
    const char *kind = cli_field(change, "kind");
    const char *from = cli_field(change, "from");
    if (strcmp(kind, "archive") == 0 || strcmp(kind, "unarchive") == 0) {
        return kind[0] == 'a' ? "archived it" : "brought it back from the archive";
    }
    const char *verb = strcmp(kind, "add") == 0 ? "took it into the project" : "moved it";
    return from[0] ? scn_str_format(&call->arena, "%s from %s", verb, from).ptr : NULL;
}

static void add_change(merged_log *log, const char *project, json_t *change) {
    const char *summary = summarise(log->call, change);
    const char *author = scn_get_text(log->filter, "author");
    int64_t time = cli_count(change, "time");
    if (!summary || time < scn_get_int(log->filter, "since", 0) ||
        time > scn_get_int(log->filter, "until", INT64_MAX) ||
        (author && strcmp(author, cli_field(change, "author")) != 0)) {
        return;
    }
    scn_set_str(change, "scene",
                scn_str_format(&log->call->arena, "%s/%s", project, cli_field(change, "path")));
    scn_set_text(change, "summary", summary);
    json_object_set_new(change, "revision", json_null());
    json_object_set_new(change, "checkpoints", json_array());
    SCN_PUSH(log->entries, json_incref(change));
}

bool cli_read_project_log(cli_call *call, const char *project, json_t *changes) {
    for (int64_t before = INT64_MAX; before > 0;) {
        scn_message request = cli_project_request("project_log", project);
        scn_set_int(request.header, "limit", 1000);
        if (before < INT64_MAX) {
            scn_set_int(request.header, "before", before);
        }
        if (!cli_ask(call, &request)) {
            return false;
        }
        json_array_extend(changes, json_object_get(call->reply.header, "log"));
        int64_t next = cli_count(call->reply.header, "before");
        before = scn_get_bool(call->reply.header, "more", false) && next < before ? next : 0;
    }
    return true;
}

static bool read_changes(merged_log *log, const char *project) {
    json_t *changes = json_array();
    bool ok = cli_read_project_log(log->call, project, changes);
    for (size_t i = 0; ok && i < json_array_size(changes); i++) {
        add_change(log, project, json_array_get(changes, i));
    }
    json_decref(changes);
    return ok;
}

bool cli_project_log(cli_call *call) {
    const char *project = cli_find_project(call, "a SCENE");
    if (!project) {
        return false;
    }
    if (cli_has(call, "before")) {
        return cli_usage_error(call, "--before is for one scene; use --until across a project");
    }
    merged_log log = {call, .filter = json_object(), .unfinished = json_array()};
    bool ok = cli_read_log_flags(call, log.filter, &log.limit) &&
              (log.scenes = cli_list_project(call, project)) && read_changes(&log, project) &&
              read_revisions(&log);
    keep_newest(&log);
    cli_set_result(call, ok ? json_array() : NULL);
    for (size_t i = 0; i < log.entries.count; i++) {
        if (ok) {
            cli_print_entry(call, log.entries.items[i], "");
            json_array_append(call->result, log.entries.items[i]);
        }
        json_decref(log.entries.items[i]);
    }
    if (ok && log.more) {
        cli_notice("For older entries, add -n NUMBER or --until WHEN.");
    }
    free(log.entries.items);
    json_decref(log.scenes);
    json_decref(log.filter);
    json_decref(log.unfinished);
    return ok;
}
