#include "server/hub/project.h"

#include "server/hub/branch.h"

#define MAX_FORMER_PATHS 8

scn_project *scn_project_new(scn_hub *hub, const scn_project_record *record) {
    scn_project *project = scn_alloc(sizeof *project);
    project->hub = hub;
    project->id = record->id;
    project->name = scn_str_dup(record->name);
    project->author = scn_str_dup(record->author);
    project->time = record->time;
    project->former = json_object();
    project->settings =
        json_loadb(record->settings.ptr, record->settings.len, JSON_ALLOW_NUL, NULL);
    project->is_protected = record->is_protected;
    project->deleted = record->deleted;
    project->label = record->label.len > 0 ? scn_str_dup(record->label) : NULL;
    project->main = scn_table_get(&hub->projects, scn_split_branch_name(record->name).project);
    if (project->main) {
        SCN_PUSH(project->main->branches, project);
    } else {
        project->lobby = scn_room_new(hub, NULL);
        project->lobby->published = true;
    }
    hub->last_scene = record->last_scene > hub->last_scene ? record->last_scene : hub->last_scene;
    scn_table_put(&hub->projects, scn_str_of(project->name), project);
    hub->last_project = project->id > hub->last_project ? project->id : hub->last_project;
    return project;
}

void scn_project_free(scn_project *project) {
    scn_table_remove(&project->hub->projects, scn_str_of(project->name));
    SCN_DROP(project->hub->changed_projects, project)
    for (size_t i = 0; i < project->branches.count; i++) {
        project->branches.items[i]->main = NULL;
    }
    if (project->main) {
        SCN_DROP(project->main->branches, project)
    }
    if (project->lobby) {
        scn_room_free(project->lobby);
    }
    free(project->branches.items);
    free(project->label);
    scn_path_set_free(&project->paths);
    json_decref(project->settings);
    json_decref(project->former);
    free(project->rooms.items);
    free(project->followers.items);
    free(project->changed.items);
    free(project->author);
    free(project->name);
    free(project);
}

// Git may hold a scene at an old path for weeks. Clients must know that such a file is no new
// level.
static void remember_former_path(scn_project *project, const char *uid,
                                 const scn_path_change *change, bool is_latest) {
    if (change->from.len > 0 && !scn_str_is(change->kind, "add")) {
        json_t *paths = json_object_get(project->former, uid);
        if (!paths) {
            json_object_set_new(project->former, uid, paths = json_array());
        }
        json_array_insert_new(paths, is_latest ? 0 : json_array_size(paths),
                              scn_json_string(change->from));
        json_array_remove(paths, MAX_FORMER_PATHS);
    }
}

static void read_list(scn_project *project, scn_db *db) {
    scn_rows *rows = scn_path_changes_latest(db, project->id, SCN_LAST_CHANGE, INT64_MAX);
    for (scn_path_change change; scn_path_changes_next(db, rows, &change);) {
        scn_room *room = scn_room_find(project->hub, change.uid);
        scn_str path;
        if (!room || scn_project_of_name(project->hub, scn_str_of(room->name), &path) != project ||
            (!room->archived && !scn_path_set_add(&project->paths, path, NULL))) {
            scn_db_damaged(db, "the project %s has no place for %.*s", project->name,
                           SCN_FMT(change.path));
            return;
        }
        scn_project_list_room(project, room, &change);
    }
    rows = scn_path_changes_back_from(db, project->id, SCN_LAST_CHANGE);
    for (scn_path_change change; scn_path_changes_next(db, rows, &change);) {
        remember_former_path(project, change.uid.ptr, &change, false);
    }
}

void scn_projects_read(scn_hub *hub, scn_db *db) {
    scn_rows *rows = scn_projects_list(db);
    for (scn_project_record record; scn_projects_next(db, rows, &record);) {
        scn_project *project = scn_project_new(hub, &record);
        project->stored = true;
        read_list(project, db);
        if (project->main && !project->deleted) {
            scn_untouched_rooms untouched = {0};
            scn_untouched_rooms_read(&untouched, project, db);
            scn_untouched_rooms_open(&untouched, project);
            scn_untouched_rooms_free(&untouched);
        }
    }
}

scn_project *scn_project_of_name(const scn_hub *hub, scn_str name, scn_str *path) {
    scn_str project;
    return scn_split_scene_name(name, &project, path) ? scn_table_get(&hub->projects, project)
                                                      : NULL;
}

scn_str scn_room_path(const scn_room *room) {
    return scn_str_of(room->name + strlen(room->project->name) + 1);
}

bool scn_project_is_covered(const scn_peer *peer, scn_str name, scn_error *error) {
    return scn_peer_may_use_project(peer, name) ||
           scn_fail(error, SCN_DENIED,
                    "the invite of %s does not cover the project %.*s; ask an admin for one that "
                    "does",
                    peer->user, SCN_FMT(name));
}

bool scn_project_is_visible(const scn_peer *peer, const scn_project *project) {
    bool visible = scn_peer_may_use_project(peer, scn_str_of(project->name));
    for (size_t i = 0; !visible && i < project->rooms.count; i++) {
        visible = scn_peer_may_use(peer, project->rooms.items[i], (scn_str){0}, NULL);
    }
    return visible && project->stored;
}

static bool may_enter(const scn_project *project, const scn_room *room, scn_str path,
                      scn_error *error) {
    if (room->project && room->project != project) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "%s cannot leave its project; give it a name that begins with %s/, or "
                        "export it and publish the file",
                        room->name, room->project->name);
    }
    scn_str unused;
    const scn_project *current = scn_project_of_name(room->hub, scn_str_of(room->name), &unused);
    if ((project && !project->stored) || (current && !current->stored)) {
        return scn_fail(error, SCN_STORAGE, "its project is just being made; try again");
    }
    if (!project) {
        return true;
    }
    if (project->is_merging_list) {
        return scn_fail(error, SCN_STORAGE, "a merge is just changing its project; try again");
    }
    if (!room->project && project->rooms.count >= SCN_MAX_SCENES_OF_PROJECT) {
        return scn_fail(error, SCN_LIMIT, "a project can have at most %d scenes; start another",
                        SCN_MAX_SCENES_OF_PROJECT);
    }
    return scn_check_scene_path(path, error);
}

bool scn_placement_decide(scn_placement *placement, const scn_room *room, scn_str name,
                          bool archived, scn_error *error) {
    scn_str path = {0};
    scn_project *project = scn_project_of_name(room->hub, name, &path);
    bool keeps_name = room->published && scn_str_is(name, room->name);
    if ((!keeps_name && !scn_branch_of_name_is_live(room->hub, name, error)) ||
        !may_enter(project, room, path, error)) {
        return false;
    }
    if (!project) {
        return true;
    }
    bool has_the_path =
        room->project && !room->archived && scn_is_same_path(scn_room_path(room), path);
    if (!archived && !has_the_path && !scn_path_set_add(&project->paths, path, error)) {
        return false;
    }
    placement->project = project;
    project->placements++;
    placement->reserved = !archived && !has_the_path;

    scn_path_change *change = &placement->change;
    change->kind = !room->project               ? SCN_STR("add")
                   : archived == room->archived ? SCN_STR("move")
                   : archived                   ? SCN_STR("archive")
                                                : SCN_STR("unarchive");
    change->scene = room->id;
    change->path = scn_str_copy(&placement->arena, path);
    change->archived = archived;
    if (!scn_str_is(name, room->name)) {
        scn_str former = room->project ? scn_room_path(room) : scn_str_of(room->name);
        change->from = scn_str_copy(&placement->arena, former);
    }
    // Times order one scene's changes, for recovery, so they rise even if the clock does not.
    if (change->time <= room->listed) {
        change->time = room->listed + 1;
    }
    return true;
}

void scn_placement_write(const scn_placement *placement, scn_db *db) {
    if (placement->project) {
        scn_path_changes_add(db, placement->project->id, &placement->change);
    }
}

void scn_placement_finish(scn_placement *placement, scn_room *room) {
    scn_project *project = placement->project;
    const scn_path_change *change = &placement->change;
    if (!project) {
        return;
    }
    if (room->project && !room->archived) {
        scn_path_set_remove(&project->paths, scn_room_path(room));
    }
    if (!change->archived && !placement->reserved) {
        scn_path_set_add(&project->paths, change->path, NULL); // the same, in another case
    }
    placement->reserved = false;
    scn_project_note_change(project, room, change);
}

void scn_placement_release(scn_placement *placement) {
    if (placement->project) {
        placement->project->placements--;
    }
    if (placement->reserved) {
        scn_path_set_remove(&placement->project->paths, placement->change.path);
    }
    scn_arena_free(&placement->arena);
}

void scn_project_list_room(scn_project *project, scn_room *room, const scn_path_change *change) {
    if (!room->project) {
        room->project = project;
        scn_main_of(project)->stored_bytes += room->stored_bytes;
        SCN_PUSH(project->rooms, room);
    }
    // A scene that a restore lost comes back at whatever path its bringer last knew. That counts
    // as the oldest knowledge there is, so that anyone who saw a later move can bring that back.
    bool brought_back = change->recovered_by.len > 0 && scn_str_is(change->kind, "add");
    room->listed = brought_back ? 0 : change->time;
    free(room->listed_by);
    room->listed_by = scn_str_dup(change->author);
    scn_project_touch(room);
}

void scn_project_note_change(scn_project *project, scn_room *room, const scn_path_change *change) {
    remember_former_path(project, room->uid, change, true);
    scn_project_list_room(project, room, change);
}
