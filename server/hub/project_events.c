// What a project's followers hear: the entries of the scenes that have changed. One connection can
// thus keep up with thousands of scenes without opening any.
#include "server/hub/follower.h"
#include "server/hub/project.h"

#include "server/hub/events.h"

// The first change is told at once. A drag's later ones are then gathered for this long.
#define ANNOUNCE_EVERY_MS 100
#define MAX_PEOPLE_SHOWN 16

static void add_once(json_t *people, scn_table *seen, scn_peer *peer) {
    if (!scn_table_put(seen, scn_str_of(peer->user), peer)) {
        json_array_append_new(people, scn_json_string(scn_str_of(peer->user)));
    }
}

json_t *scn_project_describe_followers(const scn_project *project) {
    json_t *people = json_array();
    scn_table seen = {0};
    for (size_t i = 0; i < project->followers.count; i++) {
        if (scn_peer_listens(project->followers.items[i])) {
            add_once(people, &seen, project->followers.items[i]);
        }
    }
    scn_table_free(&seen);
    return people;
}

static json_t *people_in(const scn_room *room) {
    json_t *people = json_array();
    scn_table seen = {0};
    for (size_t i = 0; i < room->followers.count && seen.count < MAX_PEOPLE_SHOWN; i++) {
        if (room->followers.items[i]->started) {
            add_once(people, &seen, room->followers.items[i]->peer);
        }
    }
    scn_table_free(&seen);
    return people;
}

json_t *scn_room_describe(const scn_room *room, json_t *entry) {
    scn_set_text(entry, "name", room->name);
    scn_set_text(entry, "scene", room->uid);
    scn_set_int(entry, "revision", room->head.revision);
    scn_set_int(entry, "entities", room->entities);
    scn_set_text(entry, "schema", room->schema);
    scn_set_int(entry, "conflicts", room->conflicts);
    scn_set_bool(entry, "archived", room->archived);
    if (room->project) {
        scn_set_text(entry, "project", room->project->name);
        scn_set_str(entry, "path", scn_room_path(room));
        scn_set_cursor(entry, room->head);
        json_object_set_new(entry, "people", people_in(room));
        scn_set_int(entry, "locks", (int64_t)room->locks.count);
        if (room->project->main && room->fork) {
            scn_set_int(entry, "fork", room->fork);
        }
        scn_set_int(entry, "listed", room->listed);
        scn_set_text(entry, "listed_by", room->listed_by);
        const json_t *former = json_object_get(room->project->former, room->uid);
        json_object_set_new(entry, "former", former ? json_deep_copy(former) : json_array());
    }
    return entry;
}

void scn_project_touch(scn_room *room) {
    scn_project *project = room->project;
    if (!project || project->followers.count == 0 || room->entry_changed) {
        return;
    }
    if (project->changed.count == 0) {
        SCN_PUSH(room->hub->changed_projects, project);
    }
    room->entry_changed = true;
    SCN_PUSH(project->changed, room);
}

void scn_project_follow(scn_project *project, scn_peer *peer, bool follow) {
    SCN_DROP(project->followers, peer)
    if (follow) {
        SCN_PUSH(project->followers, peer);
    }
}

void scn_projects_forget_peer(scn_peer *peer) {
    const scn_table *projects = &peer->hub->projects;
    for (size_t i = 0; i < projects->count; i++) {
        scn_project_follow(projects->items[i].value, peer, false);
    }
}

// NULL when the peer may see none of what changed.
static scn_outgoing *event_for(const scn_project *project, const scn_peer *peer) {
    json_t *scenes = json_array();
    for (size_t i = 0; i < project->changed.count; i++) {
        const scn_room *room = project->changed.items[i];
        if (scn_peer_may_use(peer, room, (scn_str){0}, NULL)) {
            json_array_append_new(scenes, scn_room_describe(room, json_object()));
        }
    }
    if (json_array_size(scenes) == 0) {
        json_decref(scenes);
        return NULL;
    }
    json_t *event = scn_message_new("project").header;
    scn_set_text(event, "project", project->name);
    json_object_set_new(event, "scenes", scenes);
    return scn_outgoing_of_json(SCN_OUTGOING_EVENT, event);
}

static void announce(scn_project *project) {
    scn_outgoing *whole = NULL;
    for (size_t i = 0; i < project->followers.count; i++) {
        scn_peer *peer = project->followers.items[i];
        if (scn_peer_may_use_project(peer, scn_str_of(project->name))) {
            whole = whole ? whole : event_for(project, peer);
            scn_peer_send(peer, whole);
            continue;
        }
        scn_outgoing *part = event_for(project, peer);
        if (part) {
            scn_peer_give(peer, part);
        }
    }
    scn_outgoing_release(whole);
    while (project->changed.count > 0) {
        project->changed.items[--project->changed.count]->entry_changed = false;
    }
    project->announced = project->hub->now;
}

int64_t scn_projects_announce(scn_hub *hub) {
    int64_t next = INT64_MAX;
    for (size_t i = hub->changed_projects.count; i-- > 0;) {
        scn_project *project = hub->changed_projects.items[i];
        int64_t due = project->announced + ANNOUNCE_EVERY_MS;
        // The second test is for a clock that was set back.
        if (hub->now >= due || hub->now < project->announced) {
            announce(project);
            SCN_DROP(hub->changed_projects, project)
        } else if (due < next) {
            next = due;
        }
    }
    return next;
}
