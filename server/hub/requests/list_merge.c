#include "server/hub/requests/list_merge.h"

#include "server/hub/follower.h"

#define MAX_SPARE_PATHS 100

typedef struct scn_list_step {
    scn_scene_merge *merge;
    scn_listing listing;
    scn_path_change change;
} scn_list_step;

// The list as it will be.
typedef struct new_list {
    scn_table paths;   // of every scene, since archived ones keep their names
    scn_path_set live; // of those that are not archived
} new_list;

static bool claim(new_list *list, scn_scene_place place) {
    if (scn_table_get(&list->paths, place.path) ||
        (!place.archived && !scn_path_set_add(&list->live, place.path, NULL))) {
        return false;
    }
    scn_table_put(&list->paths, place.path, list);
    return true;
}

static bool changes_list(const scn_scene_merge *merge) {
    const scn_room *target = merge->target;
    return merge->takes_part && (!target || merge->place.archived != target->archived ||
                                 !scn_str_equal(merge->place.path, scn_room_path(target)));
}

static void claim_for_those_that_stay(const scn_list_merge *list, new_list *result) {
    scn_table leaving = {0};
    for (size_t i = 0; i < list->steps.count; i++) {
        scn_room *target = list->steps.items[i].merge->target;
        if (target) {
            scn_table_put(&leaving, scn_str_of(target->uid), target);
        }
    }
    for (size_t i = 0; i < list->project->rooms.count; i++) {
        const scn_room *room = list->project->rooms.items[i];
        if (!scn_table_get(&leaving, scn_str_of(room->uid))) {
            claim(result, (scn_scene_place){scn_room_path(room), room->archived});
        }
    }
    scn_table_free(&leaving);
}

// Such as "Levels/Main (night).hazel", and then "Levels/Main (night 2).hazel".
static scn_str spare_path(scn_str path, scn_str label, int number, scn_arena *arena) {
    size_t dot = path.len;
    while (dot > 0 && path.ptr[--dot] != '.') {
    }
    return scn_str_format(arena, "%.*s (%.*s%s)%.*s", (int)dot, path.ptr, SCN_FMT(label),
                          number > 1 ? scn_str_format(arena, " %d", number).ptr : "",
                          SCN_FMT(scn_str_slice(path, dot, path.len)));
}

static bool find_path(scn_list_merge *list, scn_scene_merge *merge, new_list *result,
                      scn_error *error) {
    scn_str wanted = scn_str_copy(&list->arena, merge->place.path);
    scn_str label = scn_branch_name_of(merge->terms->from);
    merge->place.path = wanted;
    for (int number = 1; !claim(result, merge->place); number++) {
        if (number > MAX_SPARE_PATHS) {
            return scn_fail(error, SCN_EXISTS, "%s has no room for a scene at %.*s; move it first",
                            list->project->name, SCN_FMT(wanted));
        }
        merge->place.path = spare_path(wanted, label, number, &list->arena);
        scn_set_str(scn_scene_merge_entry(merge), "note",
                    scn_str_format(&list->arena, "another scene is at %.*s, so both are kept",
                                   SCN_FMT(wanted)));
    }
    return true;
}

static void describe(scn_list_merge *list, scn_list_step *step) {
    scn_scene_merge *merge = step->merge;
    const scn_room *target = merge->target;
    json_t *entry = scn_scene_merge_entry(merge);
    bool archived = merge->place.archived;
    bool flips = !target || archived != target->archived;
    int64_t time = merge->terms->revision.time;
    step->change =
        (scn_path_change){scn_str_of(!target    ? "add"
                                     : !flips   ? "move"
                                     : archived ? "archive"
                                                : "unarchive"),
                          target ? target->id : 0,
                          merge->place.path,
                          .archived = archived,
                          .author = merge->terms->revision.author,
                          .time = target && time <= target->listed ? target->listed + 1 : time};
    scn_set_text(entry, "status",
                 !target    ? "added"
                 : !flips   ? "changed"
                 : archived ? "archived"
                            : "unarchived");
    if (target && !scn_str_equal(merge->place.path, scn_room_path(target))) {
        step->change.from = merge->record.moved_from =
            scn_str_copy(&list->arena, scn_room_path(target));
        scn_set_str(entry, "from", step->change.from);
    }
    scn_str name =
        scn_str_format(&list->arena, "%s/%.*s", list->project->name, SCN_FMT(merge->place.path));
    step->listing = (scn_listing){step->change.scene,
                                  scn_get_str(entry, "target"),
                                  name,
                                  name,
                                  .fork = merge->source->head.revision,
                                  .schema = scn_str_of(merge->source->schema)};
}

static bool reserve(scn_list_merge *list, scn_error *error) {
    scn_project *project = list->project;
    if (project->placements > 0) {
        return scn_fail(error, SCN_STORAGE, "a scene is just being added or moved; try again");
    }
    size_t scenes = project->rooms.count;
    for (size_t i = 0; i < list->steps.count; i++) {
        scn_list_step *step = &list->steps.items[i];
        if (step->merge->target) {
            continue;
        }
        if (scn_room_find(project->hub, step->listing.uid)) {
            return scn_fail(error, SCN_EXISTS,
                            "another scene has the uid that %.*s needs; save it as a new level",
                            SCN_FMT(step->listing.name));
        }
        if (++scenes > SCN_MAX_SCENES_OF_PROJECT) {
            return scn_fail(error, SCN_LIMIT, "a project can have at most %d scenes",
                            SCN_MAX_SCENES_OF_PROJECT);
        }
        step->listing.id = step->change.scene = ++project->hub->last_scene;
    }
    list->holds_list = project->is_merging_list = true;
    return true;
}

bool scn_list_merge_decide(scn_list_merge *list, scn_scene_merge *merges, size_t count,
                           scn_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (changes_list(&merges[i])) {
            SCN_PUSH(list->steps, (scn_list_step){.merge = &merges[i]});
        }
    }
    if (list->steps.count == 0) {
        return true;
    }
    list->project = merges->terms->into;
    new_list result = {0};
    claim_for_those_that_stay(list, &result);
    bool ok = true;
    for (size_t i = 0; ok && i < list->steps.count; i++) {
        ok = find_path(list, list->steps.items[i].merge, &result, error);
        describe(list, &list->steps.items[i]);
    }
    scn_table_free(&result.paths);
    scn_path_set_free(&result.live);
    return ok && (merges->terms->dry_run || reserve(list, error));
}

// Here and below, all leave their places before any takes a new one.
void scn_list_merge_write(const scn_list_merge *list, scn_db *db) {
    for (size_t i = 0; i < list->steps.count; i++) {
        const scn_listing *listing = &list->steps.items[i].listing;
        scn_scenes_update(db, listing->id, listing->uid, false);
    }
    for (size_t i = 0; i < list->steps.count; i++) {
        const scn_list_step *step = &list->steps.items[i];
        if (step->merge->target) {
            scn_scenes_update(db, step->listing.id, step->listing.name, step->change.archived);
        } else {
            scn_scenes_add(db, &step->listing);
            scn_forks_add(db, step->listing.id, step->merge->record.source, 0);
        }
        scn_path_changes_add(db, list->project->id, &step->change);
    }
}

static void move_room(scn_project *project, scn_room *room, const scn_list_step *step) {
    free(room->name);
    room->name = scn_str_dup(step->listing.name);
    room->archived = step->change.archived;
    scn_table_put(&project->hub->addresses, scn_str_of(room->name), room);
    if (!room->archived) {
        scn_path_set_add(&project->paths, step->change.path, NULL);
    }
    scn_project_note_change(project, room, &step->change);
    scn_broadcast_listing(room);
}

void scn_list_merge_publish(const scn_list_merge *list) {
    scn_project *project = list->project;
    for (size_t i = 0; i < list->steps.count; i++) {
        const scn_room *room = list->steps.items[i].merge->target;
        if (room) {
            scn_table_remove(&project->hub->addresses, scn_str_of(room->name));
        }
        if (room && !room->archived) {
            scn_path_set_remove(&project->paths, scn_room_path(room));
        }
    }
    for (size_t i = 0; i < list->steps.count; i++) {
        const scn_list_step *step = &list->steps.items[i];
        const scn_room *source = step->merge->source;
        if (step->merge->target) {
            move_room(project, step->merge->target, step);
        } else {
            scn_branch_add_room(project, &(scn_fork_listing){step->listing, step->change,
                                                             source->head, source->entities});
        }
    }
}

void scn_list_merge_free(scn_list_merge *list) {
    if (list->holds_list) {
        list->project->is_merging_list = false;
    }
    free(list->steps.items);
    scn_arena_free(&list->arena);
}
