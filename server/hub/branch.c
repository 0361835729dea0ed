#include "server/hub/branch.h"

scn_project *scn_main_of(const scn_project *project) {
    return project->main ? project->main : (scn_project *)project;
}

scn_str scn_branch_name_of(const scn_project *project) {
    return scn_split_branch_name(scn_str_of(project->name)).branch;
}

scn_room *scn_twin_room(const scn_room *room, const scn_project *branch) {
    scn_uid uid = scn_twin_uid(scn_str_of(room->uid), scn_branch_name_of(branch));
    scn_room *twin = scn_room_find(room->hub, scn_str_of(uid.text));
    const scn_project *other = room->project == branch ? branch->main : branch;
    return twin && twin->project == other ? twin : NULL;
}

bool scn_branch_is_live(const scn_project *project, scn_status status, scn_error *error) {
    scn_str name = scn_branch_name_of(project);
    return !project->deleted ||
           scn_fail(error, status,
                    "the branch %.*s has been deleted; switch to another, or bring it back with "
                    "`scenesync branch delete %.*s --undo`",
                    SCN_FMT(name), SCN_FMT(name));
}

bool scn_no_such_branch(scn_branch_name name, scn_error *error) {
    return scn_fail(error, SCN_NOT_FOUND,
                    "%.*s has no branch called %.*s; `scenesync branch list` shows those it has",
                    SCN_FMT(name.project), SCN_FMT(name.branch));
}

bool scn_branch_of_name_is_live(const scn_hub *hub, scn_str scene, scn_error *error) {
    scn_str project;
    scn_str path;
    if (!scn_split_scene_name(scene, &project, &path)) {
        return true;
    }
    const scn_project *branch = scn_table_get(&hub->projects, project);
    scn_branch_name name = scn_split_branch_name(project);
    return branch ? scn_branch_is_live(branch, SCN_NOT_FOUND, error)
                  : !scn_table_get(&hub->projects, name.project) || scn_no_such_branch(name, error);
}

bool scn_branch_may_change(const scn_project *project, const scn_peer *peer, scn_error *error) {
    if (project && project->is_protected && peer->role < SCN_ROLE_ADMIN) {
        return scn_fail(
            error, SCN_DENIED,
            "main of %s is protected; work on a branch, to which `scenesync branch switch "
            "B --carry` takes your edits, and have an admin merge it",
            project->name);
    }
    return !project || !project->deleted || scn_branch_is_live(project, SCN_DENIED, error);
}

void scn_branches_announce(const scn_project *main) {
    json_t *header = scn_message_new("branches").header;
    scn_set_text(header, "project", main->name);
    scn_outgoing *event = scn_outgoing_of_json(SCN_OUTGOING_EVENT, header);
    for (size_t i = 0; i <= main->branches.count; i++) {
        const scn_project *project = i > 0 ? main->branches.items[i - 1] : main;
        for (size_t j = 0; j < project->followers.count; j++) {
            scn_peer_send(project->followers.items[j], event);
        }
    }
    scn_outgoing_release(event);
}

scn_room *scn_branch_add_room(scn_project *project, const scn_fork_listing *fork) {
    scn_room *room = scn_room_new(project->hub, &fork->listing);
    room->published = true;
    room->head = room->tip = fork->head;
    room->entities = fork->entities;
    scn_path_set_add(&project->paths, fork->place.path, NULL);
    scn_project_list_room(project, room, &fork->place);
    return room;
}

void scn_untouched_rooms_read(scn_untouched_rooms *rooms, const scn_project *branch, scn_db *db) {
    scn_arena *arena = &rooms->arena;
    scn_rows *rows = scn_branches_untouched(db, branch->id, 0);
    for (scn_untouched found; scn_branches_next_untouched(db, rows, &found);) {
        scn_path_change place = found.place;
        scn_revision head;
        scn_stored_schema schema;
        if (!scn_schemas_find(db, place.scene, found.revision, &schema) ||
            !scn_revisions_find(db, place.scene, found.revision, &head)) {
            scn_db_damaged(db, "the branch %s lacks the revision that it began at", branch->name);
            return;
        }
        place.path = scn_str_copy(arena, place.path);
        place.author = scn_str_copy(arena, place.author);
        scn_str name = scn_str_format(arena, "%s/%.*s", branch->name, SCN_FMT(place.path));
        scn_listing listing = {place.scene,
                               scn_str_copy(arena, scn_str_of(found.uid.text)),
                               name,
                               name,
                               .fork = found.revision,
                               .schema = scn_str_copy(arena, schema.name)};
        SCN_PUSH(rooms->forks,
                 (scn_fork_listing){listing, place, {head.number, head.hash}, head.entities});
    }
}

void scn_untouched_rooms_open(const scn_untouched_rooms *rooms, scn_project *branch) {
    for (size_t i = 0; i < rooms->forks.count; i++) {
        if (!scn_room_find(branch->hub, rooms->forks.items[i].listing.uid)) {
            scn_branch_add_room(branch, &rooms->forks.items[i])->untouched = true;
        }
    }
}

void scn_untouched_rooms_free(scn_untouched_rooms *rooms) {
    free(rooms->forks.items);
    scn_arena_free(&rooms->arena);
}
