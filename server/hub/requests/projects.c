// Making projects, and listing them. These run one at a time in the lobby.
#include "server/hub/requests/handlers.h"

#define MAX_PROJECTS 10000
#define MAX_SETTINGS_BYTES ((size_t)64 << 10)

scn_project *scn_find_project(scn_request *request, bool whole) {
    scn_str name;
    scn_project *project = scn_need_str(request->header, "project", &name, request->error)
                               ? scn_find_project_named(request, name, whole)
                               : NULL;
    return project && scn_branch_is_live(project, SCN_BAD_INPUT, request->error) ? project : NULL;
}

scn_project *scn_find_project_named(scn_request *request, scn_str name, bool whole) {
    scn_project *project = scn_table_get(&request->hub->projects, name);
    bool visible = project && scn_project_is_visible(request->peer, project);
    if ((whole || !visible) && !scn_project_is_covered(request->peer, name, request->error)) {
        return NULL;
    }
    scn_branch_name parts = scn_split_branch_name(name);
    if (!project && scn_table_get(&request->hub->projects, parts.project)) {
        scn_no_such_branch(parts, request->error);
    } else if (!visible) {
        scn_fail(request->error, SCN_NOT_FOUND,
                 "no project is called %.*s; `scenesync projects` lists those there are",
                 SCN_FMT(name));
    }
    return visible ? project : NULL;
}

static json_t *describe(const scn_project *project, const scn_peer *peer) {
    int64_t scenes = 0;
    int64_t conflicts = 0;
    for (size_t i = 0; i < project->rooms.count; i++) {
        const scn_room *room = project->rooms.items[i];
        if (!room->archived && scn_peer_may_use(peer, room, (scn_str){0}, NULL)) {
            scenes++;
            conflicts += room->conflicts;
        }
    }
    json_t *entry = json_object();
    scn_set_text(entry, "project", project->name);
    scn_set_int(entry, "scenes", scenes);
    scn_set_int(entry, "conflicts", conflicts);
    json_object_set_new(entry, "following", scn_project_describe_followers(project));
    scn_set_text(entry, "author", project->author);
    scn_set_int(entry, "time", project->time);
    json_object_set_new(entry, "settings", json_deep_copy(project->settings));
    return entry;
}

static int by_name(const void *a, const void *b) {
    return scn_str_compare(((const scn_table_entry *)a)->key, ((const scn_table_entry *)b)->key);
}

void scn_handle_projects(scn_request *request) {
    const scn_table *projects = &request->hub->projects;
    scn_table_entry *sorted = scn_resize(NULL, projects->count + 1, sizeof *sorted);
    size_t count = 0;
    for (size_t i = 0; i < projects->count; i++) {
        const scn_project *project = projects->items[i].value;
        if (!project->main && scn_project_is_visible(request->peer, project)) {
            sorted[count++] = projects->items[i];
        }
    }
    qsort(sorted, count, sizeof *sorted, by_name);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, describe(sorted[i].value, request->peer));
    }
    free(sorted);
    json_object_set_new(scn_request_reply(request), "projects", list);
    scn_request_end(request);
}

typedef struct taken_room {
    scn_room *room;
    scn_path_change change;
} taken_room;

typedef struct project_write {
    scn_arena arena;
    scn_project *project;
    scn_project_record record;
    SCN_VECTOR(taken_room) taken; // the scenes whose names began with the new project's already
} project_write;

static void release_write(scn_request *request) {
    project_write *state = request->state;
    if (state->project && !state->project->stored) {
        scn_project_free(state->project);
    }
    free(state->taken.items);
    scn_arena_free(&state->arena);
}

static bool read_settings(scn_request *request, project_write *state) {
    const json_t *settings = json_object_get(request->header, "settings");
    scn_buf text = {0};
    if (json_is_object(settings)) {
        scn_buf_add_json(&text, settings);
    } else if (scn_has(request->header, "settings")) {
        return scn_fail(request->error, SCN_BAD_INPUT, "`settings` must be an object");
    } else {
        scn_buf_add_text(&text, "{}");
    }
    state->record.settings = scn_buf_move(&text, &state->arena);
    return state->record.settings.len <= MAX_SETTINGS_BYTES ||
           scn_fail(request->error, SCN_LIMIT,
                    "a project's settings can have at most 64 KiB; use fewer patterns");
}

static bool may_create(scn_request *request, scn_str name) {
    const scn_table *projects = &request->hub->projects;
    if (!scn_check_project_name(name, request->error) ||
        !scn_project_is_covered(request->peer, name, request->error)) {
        return false;
    }
    if (scn_table_get(projects, name)) {
        return scn_fail(request->error, SCN_EXISTS,
                        "a project is already called %.*s; join it, or choose another name",
                        SCN_FMT(name));
    }
    size_t count = 0;
    for (size_t i = 0; i < projects->count; i++) {
        count += !((const scn_project *)projects->items[i].value)->main;
    }
    return count < MAX_PROJECTS || scn_fail(request->error, SCN_LIMIT,
                                            "a server can have at most %d projects", MAX_PROJECTS);
}

// `address` leads to the room: it is its name, or one that it is about to have.
static bool take_room(scn_request *request, scn_str address, scn_room *room, scn_str path) {
    project_write *state = request->state;
    if (!room->published || room->relisting) {
        return scn_fail(request->error, SCN_STORAGE, "the scene %.*s is just changing; try again",
                        SCN_FMT(address));
    }
    if (!scn_check_scene_path(path, request->error) ||
        (!room->archived && !scn_path_set_add(&state->project->paths, path, request->error))) {
        return scn_error_context(request->error,
                                 "the scene %s would be in this project, and "
                                 "needs renaming first",
                                 room->name);
    }
    scn_path_change change = {SCN_STR("add"),
                              room->id,
                              scn_str_copy(&state->arena, path),
                              .archived = room->archived,
                              .author = state->record.author,
                              .time = state->record.time};
    SCN_PUSH(state->taken, (taken_room){room, change});
    return true;
}

static bool take_rooms(scn_request *request) {
    const project_write *state = request->state;
    const scn_table *addresses = &request->hub->addresses;
    for (size_t i = 0; i < addresses->count; i++) {
        scn_table_entry entry = addresses->items[i];
        scn_str path;
        if (scn_project_of_name(request->hub, entry.key, &path) == state->project &&
            !take_room(request, entry.key, entry.value, path)) {
            return false;
        }
    }
    return true;
}

static bool write_project(scn_request *request, scn_commit *commit) {
    const project_write *state = request->state;
    scn_projects_put(commit->db, &state->record);
    for (size_t i = 0; i < state->taken.count; i++) {
        scn_path_changes_add(commit->db, state->record.id, &state->taken.items[i].change);
    }
    return true;
}

static void created(scn_request *request) {
    const project_write *state = request->state;
    state->project->stored = true;
    for (size_t i = 0; i < state->taken.count; i++) {
        const taken_room *taken = &state->taken.items[i];
        scn_project_list_room(state->project, taken->room, &taken->change);
    }
    scn_hub_emit(request->hub, (scn_hub_event){.name = "project_created",
                                               .user = request->peer->user,
                                               .detail = state->project->name});
    scn_request_end(request);
}

void scn_handle_project_create(scn_request *request) {
    project_write *state = scn_request_state(request, sizeof *state, release_write);
    scn_project_record *record = &state->record;
    *record = (scn_project_record){request->hub->last_project + 1,
                                   .author = scn_request_user(request), .time = request->now};
    if (scn_need_str(request->header, "project", &record->name, request->error) &&
        may_create(request, record->name) && read_settings(request, state)) {
        state->project = scn_project_new(request->hub, record);
    }
    if (state->project && take_rooms(request)) {
        scn_request_write(request, write_project, created);
    } else {
        scn_request_end(request);
    }
}

static void settings_stored(scn_request *request) {
    const project_write *state = request->state;
    scn_str text = state->record.settings;
    json_decref(state->project->settings);
    state->project->settings = json_loadb(text.ptr, text.len, JSON_ALLOW_NUL, NULL);
    scn_request_end(request);
}

void scn_handle_project_set(scn_request *request) {
    project_write *state = scn_request_state(request, sizeof *state, release_write);
    const scn_project *named = scn_find_project(request, true);
    state->project = named ? scn_main_of(named) : NULL;
    if (!named || !scn_branch_may_change(state->project, request->peer, request->error) ||
        !read_settings(request, state)) {
        scn_request_end(request);
        return;
    }
    state->record.id = state->project->id;
    state->record.name = scn_str_of(state->project->name);
    scn_request_write(request, write_project, settings_stored);
}
