// A project's branches: listing, making and deleting them, and protecting main. What changes any of
// that runs in the project's lobby, one at a time.
#include "server/hub/branch.h"
#include "server/hub/requests/handlers.h"

#define MAX_BRANCHES 200
// Each scene of each branch has a room, which takes about a kilobyte.
#define MAX_ROOMS 500000
// The store's keys have 23 bits for a scene. The rest is left to those who publish.
#define LAST_FORKED_SCENE 8000000

static scn_project *find_main(scn_request *request) {
    scn_str name;
    return scn_need_str(request->header, "project", &name, request->error)
               ? scn_find_project_named(request, scn_split_branch_name(name).project, true)
               : NULL;
}

scn_room *scn_route_to_project(scn_request *request) {
    const scn_project *main = find_main(request);
    return main ? main->lobby : NULL;
}

// Without regard to case, as a client's disk may have them.
static scn_project *branch_like(const scn_project *main, scn_str name) {
    for (size_t i = 0; i < main->branches.count; i++) {
        if (scn_is_same_path(scn_branch_name_of(main->branches.items[i]), name)) {
            return main->branches.items[i];
        }
    }
    return NULL;
}

scn_project *scn_find_branch(scn_request *request) {
    const scn_project *main = find_main(request);
    scn_str name;
    if (!main || !scn_need_str(request->header, "branch", &name, request->error)) {
        return NULL;
    }
    scn_project *branch = branch_like(main, name);
    if (branch && scn_str_equal(scn_branch_name_of(branch), name)) {
        return branch;
    }
    if (scn_str_is(name, SCN_MAIN_BRANCH)) {
        scn_fail(request->error, SCN_BAD_INPUT,
                 "main is what branches are made from and merged into; name one of them");
    } else {
        scn_no_such_branch((scn_branch_name){scn_str_of(main->name), name}, request->error);
    }
    return NULL;
}

static json_t *describe(const scn_project *project, json_t *entry) {
    int64_t changed = 0;
    int64_t conflicts = 0;
    for (size_t i = 0; i < project->rooms.count; i++) {
        const scn_room *room = project->rooms.items[i];
        changed += project->main && !room->untouched &&
                   (room->head.revision > room->fork || room->listed >= project->time);
        conflicts += room->conflicts;
    }
    scn_set_str(entry, "branch", scn_branch_name_of(project));
    scn_set_text(entry, "project", project->name);
    scn_set_text(entry, "author", project->author);
    scn_set_int(entry, "time", project->time);
    scn_set_text(entry, "at", project->label);
    scn_set_bool(entry, "deleted", project->deleted);
    scn_set_int(entry, "changed", changed);
    scn_set_int(entry, "conflicts", conflicts);
    json_object_set_new(entry, "following", scn_project_describe_followers(project));
    return entry;
}

void scn_handle_branches(scn_request *request) {
    const scn_project *main = find_main(request);
    if (main) {
        json_t *list = json_pack("[o]", describe(main, json_object()));
        for (size_t i = 0; i < main->branches.count; i++) {
            if (main->branches.items[i]->stored) {
                json_array_append_new(list, describe(main->branches.items[i], json_object()));
            }
        }
        scn_set_bool(scn_request_reply(request), "protected", main->is_protected);
        json_object_set_new(request->reply, "branches", list);
    }
    scn_request_end(request);
}

typedef struct branch_write {
    scn_project *project;
    scn_project_record record;
    scn_untouched_rooms rooms;
    const char *event;
    scn_arena arena;
} branch_write;

static void release_write(scn_request *request) {
    branch_write *state = request->state;
    if (state->project && !state->project->stored) {
        scn_project_free(state->project);
    }
    scn_untouched_rooms_free(&state->rooms);
    scn_arena_free(&state->arena);
}

static void written(scn_request *request) {
    const branch_write *state = request->state;
    scn_project *project = state->project;
    project->stored = true;
    project->deleted = state->record.deleted;
    project->is_protected = state->record.is_protected;
    scn_untouched_rooms_open(&state->rooms, project);
    scn_branches_announce(scn_main_of(project));
    scn_hub_emit(request->hub, (scn_hub_event){.name = state->event,
                                               .user = request->peer->user,
                                               .detail = project->name});
    describe(project, scn_request_reply(request));
    scn_request_end(request);
}

// It is decided on the writer, which is the one place where all scenes stand still.
static bool write_branch(scn_request *request, scn_commit *commit) {
    branch_write *state = request->state;
    if (scn_branches_fork(commit->db, &state->record, request->error)) {
        scn_projects_put(commit->db, &state->record);
        scn_untouched_rooms_read(&state->rooms, state->project, commit->db);
    }
    return true;
}

static bool has_room_for_branch(const scn_project *main, scn_error *error) {
    size_t live = 0;
    for (size_t i = 0; i < main->branches.count; i++) {
        live += !main->branches.items[i]->deleted;
    }
    if (main->hub->rooms.count + main->rooms.count > MAX_ROOMS) {
        return scn_fail(error, SCN_LIMIT,
                        "the server would have over %d scenes, counting each branch's; delete some "
                        "branches, and have it restarted",
                        MAX_ROOMS);
    }
    return live < MAX_BRANCHES ||
           scn_fail(error, SCN_LIMIT, "a project can have at most %d branches; delete one",
                    MAX_BRANCHES);
}

static bool is_new_name(const scn_project *main, scn_str name, scn_error *error) {
    const scn_project *other =
        scn_is_same_path(name, SCN_STR(SCN_MAIN_BRANCH)) ? main : branch_like(main, name);
    if (other && other->deleted) {
        return scn_fail(error, SCN_EXISTS,
                        "a deleted branch is called %.*s, and keeps its name with its work; choose "
                        "another, or bring it back with `scenesync branch delete %.*s --undo`",
                        SCN_FMT(scn_branch_name_of(other)), SCN_FMT(scn_branch_name_of(other)));
    }
    return !other ||
           scn_fail(error, SCN_EXISTS,
                    "a branch is already called %.*s; switch to it, or choose another name",
                    SCN_FMT(scn_branch_name_of(other)));
}

// Scenes outside any project may have the names, or the uids, that the branch's would.
static bool is_clear_of_scenes(const scn_project *main, scn_str name, scn_error *error) {
    const scn_table *addresses = &main->hub->addresses;
    const scn_room *other = NULL;
    for (size_t i = 0; !other && i < addresses->count; i++) {
        scn_str project;
        scn_str path;
        if (scn_split_scene_name(addresses->items[i].key, &project, &path) &&
            scn_str_equal(project, name)) {
            other = addresses->items[i].value;
        }
    }
    for (size_t i = 0; !other && i < main->rooms.count; i++) {
        scn_uid uid =
            scn_twin_uid(scn_str_of(main->rooms.items[i]->uid), scn_split_branch_name(name).branch);
        other = scn_room_find(main->hub, scn_str_of(uid.text));
    }
    return !other || scn_fail(error, SCN_EXISTS,
                              "the scene %s is in the way of that branch's; choose another name",
                              other->name);
}

static bool plan_branch(scn_request *request, const scn_project *main, branch_write *state) {
    scn_hub *hub = request->hub;
    scn_error *error = request->error;
    scn_project_record *record = &state->record;
    scn_branch_name name = {.project = scn_str_of(main->name)};
    // Scenes that are on their way into main may reach the disk first.
    int64_t most = (int64_t)(main->rooms.count + main->placements);
    *record = (scn_project_record){hub->last_project + 1,
                                   .settings = SCN_STR("{}"),
                                   .author = scn_request_user(request),
                                   .time = request->now,
                                   .main = main->id,
                                   .first_scene = hub->last_scene + 1,
                                   .last_scene = hub->last_scene + most};
    if (!scn_need_str(request->header, "branch", &name.branch, error) ||
        !scn_check_branch_name(name.branch, error) || !is_new_name(main, name.branch, error) ||
        !has_room_for_branch(main, error) ||
        (scn_has(request->header, "at") &&
         !scn_need_str(request->header, "at", &record->label, error))) {
        return false;
    }
    record->name = scn_join_branch_name(&state->arena, name);
    return is_clear_of_scenes(main, record->name, error) &&
           (record->last_scene <= LAST_FORKED_SCENE ||
            scn_fail(error, SCN_LIMIT,
                     "a server can have at most %d scenes, counting each branch's",
                     LAST_FORKED_SCENE));
}

void scn_handle_branch_create(scn_request *request) {
    branch_write *state = scn_request_state(request, sizeof *state, release_write);
    const scn_project *main = find_main(request);
    state->event = "branch_created";
    if (main && plan_branch(request, main, state)) {
        state->project = scn_project_new(request->hub, &state->record);
        scn_request_write(request, write_branch, written);
    } else {
        scn_request_end(request);
    }
}

static bool write_flags(scn_request *request, scn_commit *commit) {
    branch_write *state = request->state;
    const scn_project_record *record = &state->record;
    scn_projects_set_flags(commit->db, state->project->id, record->is_protected, record->deleted);
    // The untouched scenes of a deleted branch get no rooms when the server starts.
    if (state->project->main && !record->deleted) {
        scn_untouched_rooms_read(&state->rooms, state->project, commit->db);
    }
    return true;
}

void scn_handle_branch_delete(scn_request *request) {
    branch_write *state = scn_request_state(request, sizeof *state, release_write);
    scn_project *branch = state->project = scn_find_branch(request);
    state->record.deleted = scn_get_bool(request->header, "deleted", true);
    state->event = state->record.deleted ? "branch_deleted" : "branch_restored";
    bool comes_back = branch && branch->deleted && !state->record.deleted;
    if (branch && (!comes_back || has_room_for_branch(branch->main, request->error))) {
        scn_request_write(request, write_flags, written);
    } else {
        scn_request_end(request);
    }
}

void scn_handle_project_protect(scn_request *request) {
    branch_write *state = scn_request_state(request, sizeof *state, release_write);
    state->project = find_main(request);
    state->record.is_protected = scn_get_bool(request->header, "protected", true);
    state->event = state->record.is_protected ? "protected" : "unprotected";
    if (state->project) {
        scn_request_write(request, write_flags, written);
    } else {
        scn_request_end(request);
    }
}
