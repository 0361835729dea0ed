// Finding the entity that a question about history names.
#include "common/merge/edit.h"
#include "server/hub/requests/handlers.h"

typedef struct tombstone_search {
    const scn_scene *scene;
    scn_str name;
    scn_entity *found;
} tombstone_search;

static bool has_that_name(void *context, const scn_entity *tombstone) {
    tombstone_search *search = context;
    scn_arena arena = {0};
    if (!scn_scene_find(search->scene, scn_entity_id(tombstone)) &&
        scn_str_equal(scn_scene_name_of(search->scene, tombstone, &arena), search->name)) {
        search->found = scn_entity_retain(tombstone);
    }
    scn_arena_free(&arena);
    return search->found != NULL;
}

static scn_entity *find_entity(scn_request *request, scn_db *db, const scn_scene *scene) {
    tombstone_search search = {.scene = scene};
    scn_error error;
    if (!scn_need_str(request->header, "entity", &search.name, request->error)) {
        return NULL;
    }
    search.found = scn_entity_retain(scn_edit_lookup(search.scene, search.name, &error));
    if (!search.found && error.status == SCN_NOT_FOUND) {
        search.found = scn_tombstones_find(db, request->room->id, search.name, 0);
    }
    if (!search.found && error.status == SCN_NOT_FOUND) {
        scn_tombstones_search(db, request->room->id, search.name, has_that_name, &search);
    }
    if (!search.found) {
        *request->error = error;
    }
    return search.found;
}

bool scn_names_by_search(const scn_request *request) {
    const scn_scene *scene = request->room->scene;
    return scn_has(request->header, "entity") &&
           !(scene && scn_scene_find(scene, scn_get_str(request->header, "entity")));
}

static bool look_up(scn_request *request, scn_db *db) {
    const scn_scene *scene = request->scene ? request->scene : request->room->scene;
    scn_entity *entity = find_entity(request, db, scene);
    if (entity) {
        ((const scn_entity_query *)request->state)->found(request, scene, entity);
    }
    scn_entity_release(entity);
    scn_scene_free(request->scene);
    request->scene = NULL;
    return entity != NULL;
}

static void looked_up(scn_request *request) {
    scn_request_unlock_room(request);
    ((const scn_entity_query *)request->state)->then(request);
}

static void search_copy(scn_request *request) {
    scn_request_unlock_room(request);
    scn_request_work(request, scn_request_scale(request), look_up, looked_up);
}

// A search is made in a copy, so that edits go on meanwhile.
void scn_look_up_entity(scn_request *request) {
    if (scn_names_by_search(request)) {
        scn_request_copy_scene(request, search_copy);
    } else {
        scn_request_work(request, SCN_JOB_QUICK, look_up, looked_up);
    }
}
