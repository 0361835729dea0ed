// Making a scene. Its room exists from the moment the request arrives, so that its name is taken,
// and a repeat or an edit that follows it waits its turn.
#include "server/hub/pending.h"
#include "server/hub/quota.h"
#include "server/hub/requests/handlers.h"
#include "server/store/names.h"

#include <sodium.h>

typedef struct publication {
    scn_arena arena;
    scn_revision revision;
    scn_blob *snapshot;
    scn_staging staging;
    scn_placement placement;
} publication;

static bool is_uid(scn_str text) {
    return text.len == SCN_UID_SIZE - 1 && text.ptr[0] == '#' &&
           strspn(text.ptr + 1, "0123456789abcdef") == text.len - 1;
}

static scn_room *room_published_by(const scn_hub *hub, scn_str batch) {
    for (size_t i = 0; i < hub->rooms.count; i++) {
        if (scn_str_is(batch, hub->rooms.items[i]->origin)) {
            return hub->rooms.items[i];
        }
    }
    return NULL;
}

static scn_room *new_room(scn_hub *hub, scn_listing listing) {
    char uid[SCN_UID_SIZE] = "#";
    if (listing.uid.len == 0) {
        unsigned char random[(SCN_UID_SIZE - 2) / 2];
        randombytes_buf(random, sizeof random);
        sodium_bin2hex(uid + 1, sizeof uid - 1, random, sizeof random);
        listing.uid = scn_str_of(uid);
    }
    listing.id = hub->last_scene + 1;
    listing.first_name = listing.name;
    return scn_room_new(hub, &listing);
}

scn_room *scn_route_publish(scn_request *request) {
    scn_hub *hub = request->hub;
    scn_error *error = request->error;
    scn_listing listing = {.uid = scn_get_str(request->header, "scene")};
    if (!scn_need_str(request->header, "name", &listing.name, error) ||
        !scn_check_scene_name(listing.name, error) ||
        !scn_need_str(request->header, "batch", &listing.origin, error)) {
        return NULL;
    }
    if (scn_has(request->header, "scene") && !is_uid(listing.uid)) {
        scn_fail(error, SCN_BAD_INPUT, "`scene` must be a uid: # and 32 lower-case hex digits");
        return NULL;
    }
    scn_room *room = scn_room_find(hub, listing.uid);
    if (!room && listing.uid.len == 0) {
        // The scene may have been renamed since the first answer was lost.
        room = room_published_by(hub, listing.origin);
        room = room && scn_str_is(listing.name, room->first_name) ? room : NULL;
    }
    room = room ? room : scn_room_find(hub, listing.name);
    if (!scn_peer_may_use(request->peer, room, listing.name, error)) {
        return NULL;
    }
    return room ? room : new_room(hub, listing);
}

static void release_publication(scn_request *request) {
    publication *state = request->state;
    scn_blob_release(state->snapshot);
    scn_placement_release(&state->placement);
    scn_arena_free(&state->arena);
}

static void reply_with(scn_request *request, scn_revision_cursor cursor) {
    scn_set_text(scn_request_reply(request), "scene", request->room->uid);
    scn_set_text(request->reply, "name", request->room->name);
    scn_set_cursor(request->reply, cursor);
}

static bool read_scene(scn_request *request, scn_db *db) {
    (void)db;
    publication *state = request->state;
    scn_revision *revision = &state->revision;
    scn_str schema_text = scn_get_str(request->header, "schema_text");
    scn_schema *schema = schema_text.len > 0 ? scn_read_schema(schema_text, request->error) : NULL;
    if (schema_text.len > 0 && !schema) {
        return false;
    }
    const char *file = scn_get_str(request->header, "file").ptr;
    scn_read_options options = {.file = file ? file : request->room->name, .schema = schema};
    request->scene = scn_scene_read(scn_buf_str(&request->body), &options, request->error);
    scn_schema_release(schema);
    if (request->scene) {
        revision->number = 1;
        revision->changes = revision->entities = (int64_t)scn_scene_count(request->scene);
        revision->summary =
            scn_str_format(&state->arena, "published %lld entit%s", (long long)revision->entities,
                           revision->entities == 1 ? "y" : "ies");
        revision->hash = scn_revision_hash(revision, (scn_hash){0}, scn_buf_str(&request->body));
    }
    // Freed before more is built, since this is when a server's memory is at its peak.
    scn_buf_free(&request->body);
    if (!request->scene || !scn_scene_fits(request->scene, request->error)) {
        scn_scene_free(request->scene);
        request->scene = NULL;
        return false;
    }
    state->snapshot = scn_blob_of_scene(request->scene);
    scn_scene_links(request->scene);
    return true;
}

static bool write_scene(scn_request *request, scn_commit *commit) {
    publication *state = request->state;
    scn_revision *revision = &state->revision;
    const scn_room *room = request->room;
    scn_db *db = commit->db;
    if (!scn_blob_stage(db, state->snapshot, &state->staging)) {
        return false;
    }
    revision->blob = state->staging.id;
    scn_scenes_add(db, &(scn_listing){.id = room->id,
                                      .uid = scn_str_of(room->uid),
                                      .name = scn_str_of(room->name),
                                      .first_name = scn_str_of(room->name),
                                      .origin = revision->batch});
    scn_placement_write(&state->placement, db);
    scn_schemas_add(db, room->id, 1, scn_scene_schema(request->scene));
    scn_snapshots_add(db, room->id, (scn_snapshot){1, revision->blob});
    scn_revisions_add(db, room->id, revision, NULL, 0);
    scn_receipt receipt = {1, revision->changes, revision->hash, {0}};
    scn_batches_add(db, &commit->batches, room->id, scn_batch_of(revision->batch), &receipt);
    return true;
}

static void published(scn_request *request) {
    publication *state = request->state;
    scn_room *room = request->room;
    free(room->origin);
    free(room->schema);
    room->origin = scn_str_dup(state->revision.batch);
    room->schema = scn_str_dup(scn_scene_schema(request->scene)->name);
    room->published = room->linked = true;
    room->head = room->tip = (scn_revision_cursor){1, state->revision.hash};
    room->entities = state->revision.entities;
    scn_quota_add_bytes(room, SCN_REVISION_BYTES + (int64_t)state->snapshot->size);
    room->scene_bytes = state->snapshot->size;
    // A project brings thousands at once, and a small one is quickly read again.
    if (!state->placement.project || scn_room_is_large(room)) {
        room->scene = request->scene;
        request->scene = NULL;
    }
    scn_room_cache_snapshot(room, state->snapshot, room->head);
    scn_placement_finish(&state->placement, room);
    request->hub->counters.revisions++;
    scn_hub_emit(request->hub,
                 (scn_hub_event){false, "published", request->peer->user, room->name, NULL});
    reply_with(request, room->head);
    scn_request_end(request);
}

static void store_scene(scn_request *request) {
    scn_request_stage(request, write_scene, published);
}

static bool repeat_answer(scn_request *request, scn_db *db) {
    scn_receipt receipt;
    if (!scn_batches_find(db, request->room->id, scn_batch_of(scn_str_of(request->room->origin)),
                          &receipt)) {
        return scn_db_damaged(db, "the batch that published a scene is missing");
    }
    reply_with(request, (scn_revision_cursor){receipt.revision, receipt.hash});
    scn_set_bool(request->reply, "duplicate", true);
    return true;
}

// Clients mark the batch of a scene that they bring back after a restore (docs/replica.md).
static bool is_republication(scn_str batch) {
    return scn_str_starts(batch, "restored-");
}

// The first answer was lost, and then the scene was too, and a colleague has brought it back. No
// revision has this cursor, so opening with it gives the scene as it now is.
static void answer_for_lost_history(scn_request *request) {
    reply_with(request, (scn_revision_cursor){.revision = 1});
    scn_set_bool(request->reply, "duplicate", true);
    scn_request_end(request);
}

static bool decide_place(scn_request *request, scn_str name) {
    publication *state = request->state;
    scn_path_change *change = &state->placement.change;
    change->author = state->revision.author;
    change->time = state->revision.time < request->now ? state->revision.time : request->now;
    change->recovered_by = is_republication(state->revision.batch) ? scn_request_user(request)
                                                                   : state->revision.recovered_by;
    return scn_placement_decide(&state->placement, request->room, name, false, request->error) &&
           scn_branch_may_change(state->placement.project, request->peer, request->error);
}

void scn_handle_publish(scn_request *request) {
    publication *state = scn_request_state(request, sizeof *state, release_publication);
    const scn_room *room = request->room;
    scn_str name = scn_get_str(request->header, "name");
    scn_str uid = scn_get_str(request->header, "scene");
    bool other_uid = uid.len > 0 && !scn_str_is(uid, room->uid);
    state->revision.kind = SCN_STR("publish");
    if (!scn_read_revision_fields(request, &state->revision, true)) {
        scn_request_end(request);
        return;
    }
    if (room->published && !other_uid && scn_str_is(state->revision.batch, room->origin)) {
        request->hub->counters.duplicates++;
        scn_request_work(request, SCN_JOB_QUICK, repeat_answer, NULL);
    } else if (room->published && scn_str_is(uid, room->uid) &&
               is_republication(scn_str_of(room->origin)) &&
               !is_republication(state->revision.batch)) {
        answer_for_lost_history(request);
    } else if (room->published) {
        scn_name_is_taken(room, scn_str_of(room->name), request->error);
        scn_request_end(request);
    } else if (other_uid || !scn_str_is(name, room->name)) {
        scn_fail(request->error, SCN_STORAGE, "another publish of it has just failed; try again");
        scn_request_end(request);
    } else if (!decide_place(request, name) ||
               !scn_quota_has_room(room, state->placement.project, request->body.len,
                                   request->error)) {
        scn_request_end(request);
    } else {
        bool large = request->body.len > request->hub->options.large_bytes;
        scn_request_work(request, large ? SCN_JOB_LONG : SCN_JOB_QUICK, read_scene, store_scene);
    }
}
