// A project's list of scenes: as it is, as it was, how it changed, and its checkpoints.
#include "server/hub/requests/handlers.h"

#include "server/store/names.h"

#define DEFAULT_LOG_ENTRIES 50
#define MAX_LOG_ENTRIES 1000

typedef struct project_request {
    const scn_project *project;
    scn_project_checkpoint checkpoint;
} project_request;

// NULL has ended the request.
static project_request *begin(scn_request *request, bool whole) {
    const scn_project *project = scn_find_project(request, whole);
    if (!project) {
        scn_request_end(request);
        return NULL;
    }
    project_request *state = scn_request_state(request, sizeof *state, NULL);
    state->project = project;
    scn_set_text(scn_request_reply(request), "project", project->name);
    scn_request_unlock_room(request);
    return state;
}

// Takes the scenes that the token does not cover out of one of the reply's lists, and ends.
static void end_with_visible(scn_request *request, const char *key) {
    const json_t *all = json_object_get(request->reply, key);
    json_t *visible = json_array();
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *entry = json_array_get(all, i);
        const scn_room *room = scn_room_find(request->hub, scn_get_str(entry, "scene"));
        if (room && scn_peer_may_use(request->peer, room, (scn_str){0}, NULL)) {
            json_array_append(visible, entry);
        }
    }
    json_object_set_new(request->reply, key, visible);
    scn_request_end(request);
}

// 0, with an error, when that has been trimmed.
static int64_t revision_at_time(scn_db *db, const scn_path_change *change, int64_t time,
                                scn_error *error) {
    int64_t number = scn_revisions_last_before(db, change->scene, time + 1);
    scn_revision revision;
    if (number > 1 && scn_revisions_find(db, change->scene, number, &revision) &&
        revision.time > time) {
        scn_fail(
            error, SCN_NOT_FOUND,
            "the history of %.*s has been trimmed past then; use a later date, or a checkpoint",
            SCN_FMT(change->path));
        return 0;
    }
    return number;
}

static bool list_scene(scn_request *request, scn_db *db, const scn_project *project,
                       const scn_path_change *change) {
    scn_str label = scn_get_str(request->header, "at");
    int64_t revision =
        label.ptr
            ? scn_checkpoints_find(db, change->scene, label)
            : revision_at_time(db, change, scn_get_int(request->header, "time", 0), request->error);
    if (revision == 0) {
        return label.ptr && scn_db_damaged(db, "a scene lacks its project's checkpoint");
    }
    json_t *entry = json_object();
    scn_set_str(entry, "scene", change->uid);
    json_object_set_new(entry, "name",
                        json_sprintf("%s/%.*s", project->name, SCN_FMT(change->path)));
    scn_set_str(entry, "path", change->path);
    scn_set_int(entry, "revision", revision);
    json_array_append_new(json_object_get(request->reply, "scenes"), entry);
    return true;
}

// Until when a branch's history is main's.
static int64_t fork_time(scn_db *db, const scn_project *branch) {
    scn_project_checkpoint at;
    return branch->label && scn_project_checkpoints_find(db, branch->main->id,
                                                         scn_str_of(branch->label), &at)
               ? at.checkpoint.time
               : branch->time;
}

// The project that has the checkpoint: this one, or its main from before the fork. Otherwise NULL.
static const scn_project *find_checkpoint(scn_db *db, const scn_project *project, scn_str label,
                                          scn_project_checkpoint *found) {
    if (scn_project_checkpoints_find(db, project->id, label, found)) {
        return project;
    }
    int64_t until = project->main ? fork_time(db, project) : 0;
    return project->main && scn_project_checkpoints_find(db, project->main->id, label, found) &&
                   found->checkpoint.time <= until
               ? project->main
               : NULL;
}

static bool list_past(scn_request *request, scn_db *db) {
    const scn_project *asked = ((project_request *)request->state)->project;
    scn_str label = scn_get_str(request->header, "at");
    int64_t time = label.ptr ? INT64_MAX : scn_get_int(request->header, "time", -1);
    scn_project_checkpoint found = {.checkpoint.revision = SCN_LAST_CHANGE};
    if (!label.ptr && (time < 0 || time == INT64_MAX)) {
        return scn_fail(request->error, SCN_BAD_INPUT,
                        "`at` must be a checkpoint's name, and `time` milliseconds since 1970");
    }
    const scn_project *project = label.ptr ? find_checkpoint(db, asked, label, &found)
                                 : asked->main && time < fork_time(db, asked) ? asked->main
                                                                              : asked;
    if (!project) {
        return scn_fail(request->error, SCN_NOT_FOUND,
                        "the project %s has no checkpoint called %.*s; `scenesync checkpoints` "
                        "lists those it has",
                        asked->name, SCN_FMT(label));
    }
    json_object_set_new(request->reply, "scenes", json_array());
    bool ok = true;
    scn_rows *rows = scn_path_changes_latest(db, project->id, found.checkpoint.revision, time);
    for (scn_path_change change; ok && scn_path_changes_next(db, rows, &change);) {
        ok = change.archived || list_scene(request, db, project, &change);
    }
    rows = scn_branches_untouched(db, project->id, 0);
    for (scn_untouched scene; ok && scn_branches_next_untouched(db, rows, &scene);) {
        scene.place.uid = scn_str_of(scene.uid.text);
        ok = list_scene(request, db, project, &scene.place);
    }
    return ok;
}

static void past_listed(scn_request *request) {
    end_with_visible(request, "scenes");
}

void scn_handle_project(scn_request *request) {
    if (scn_has(request->header, "at") || scn_has(request->header, "time")) {
        if (begin(request, false)) {
            scn_request_work(request, SCN_JOB_LONG, list_past, past_listed);
        }
        return;
    }
    // Answered in this very step, so that no event can come between the list and the following.
    scn_project *project = scn_find_project(request, false);
    if (project) {
        json_t *reply = scn_request_reply(request);
        scn_set_text(reply, "project", project->name);
        json_object_set_new(reply, "settings", json_deep_copy(scn_main_of(project)->settings));
        json_object_set_new(
            reply, "scenes",
            scn_describe_rooms(request->peer, project->rooms.items, project->rooms.count, true));
    }
    if (project && scn_has(request->header, "follow")) {
        scn_project_follow(project, request->peer, scn_get_bool(request->header, "follow", false));
    }
    scn_request_end(request);
}

static json_t *describe_change(const scn_path_change *change) {
    json_t *entry = json_object();
    scn_set_int(entry, "number", change->number);
    scn_set_str(entry, "kind", change->kind);
    scn_set_str(entry, "scene", change->uid);
    scn_set_str(entry, "path", change->path);
    if (change->from.len > 0) {
        scn_set_str(entry, "from", change->from);
    }
    scn_set_str(entry, "author", change->author);
    scn_set_int(entry, "time", change->time);
    if (change->recovered_by.len > 0) {
        scn_set_str(entry, "recovered_by", change->recovered_by);
    }
    return entry;
}

static bool list_changes(scn_request *request, scn_db *db) {
    const scn_project *project = ((project_request *)request->state)->project;
    int64_t before = scn_get_int(request->header, "before", SCN_LAST_CHANGE);
    int64_t limit = scn_get_int(request->header, "limit", DEFAULT_LOG_ENTRIES);
    if (before < 1 || before > SCN_LAST_CHANGE || limit < 1 || limit > MAX_LOG_ENTRIES) {
        return scn_fail(request->error, SCN_BAD_INPUT,
                        "`before` must be a change's number, and `limit` from 1 to %d",
                        MAX_LOG_ENTRIES);
    }
    json_t *log = json_array();
    scn_path_change change = {0};
    scn_rows *rows = scn_path_changes_back_from(db, project->id, before - 1);
    while (limit-- > 0 && scn_path_changes_next(db, rows, &change)) {
        json_array_append_new(log, describe_change(&change));
    }
    json_object_set_new(request->reply, "log", log);
    scn_set_bool(request->reply, "more", change.number > 1);
    scn_set_int(request->reply, "before", change.number);
    return true;
}

static void changes_listed(scn_request *request) {
    end_with_visible(request, "log");
}

void scn_handle_project_log(scn_request *request) {
    if (begin(request, false)) {
        scn_request_work(request, SCN_JOB_QUICK, list_changes, changes_listed);
    }
}

static void add_checkpoints(scn_db *db, const scn_project *project, int64_t until, json_t *list) {
    scn_rows *rows = scn_project_checkpoints_list(db, project->id);
    for (scn_project_checkpoint found;
         scn_project_checkpoints_next(db, rows, &found) && found.checkpoint.time <= until;) {
        json_t *entry = json_object();
        scn_set_str(entry, "label", found.checkpoint.label);
        scn_set_str(entry, "author", found.checkpoint.author);
        scn_set_int(entry, "time", found.checkpoint.time);
        scn_set_int(entry, "scenes", found.scenes);
        json_array_append_new(list, entry);
    }
}

static bool list_checkpoints(scn_request *request, scn_db *db) {
    const scn_project *project = ((project_request *)request->state)->project;
    json_t *list = json_array();
    if (project->main) {
        add_checkpoints(db, project->main, fork_time(db, project), list);
    }
    add_checkpoints(db, project, INT64_MAX, list);
    json_object_set_new(request->reply, "checkpoints", list);
    return true;
}

void scn_handle_project_checkpoints(scn_request *request) {
    if (begin(request, false)) {
        scn_request_work(request, SCN_JOB_QUICK, list_checkpoints, NULL);
    }
}

// It is decided on the writer, which is the one place where all scenes stand still.
static bool write_checkpoint(scn_request *request, scn_commit *commit) {
    project_request *state = request->state;
    scn_branches_touch(commit->db, state->project->id, 0);
    scn_project_checkpoints_add(commit->db, state->project->id, &state->checkpoint, request->error);
    return true;
}

static void checkpoint_stored(scn_request *request) {
    scn_set_int(request->reply, "scenes", ((project_request *)request->state)->checkpoint.scenes);
    scn_request_end(request);
}

void scn_handle_project_checkpoint(scn_request *request) {
    project_request *state = begin(request, true);
    if (!state) {
        return;
    }
    scn_checkpoint *checkpoint = &state->checkpoint.checkpoint;
    checkpoint->author = scn_request_user(request);
    checkpoint->time = request->now;
    if (scn_branch_may_change(state->project, request->peer, request->error) &&
        scn_need_str(request->header, "label", &checkpoint->label, request->error) &&
        scn_check_label(checkpoint->label, request->error)) {
        scn_request_write(request, write_checkpoint, checkpoint_stored);
    } else {
        scn_request_end(request);
    }
}
