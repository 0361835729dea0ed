// The images that a scene names, kept so that the page can draw them. They are reached only through
// a scene, so whoever may not read the scene cannot have them. None of this holds the room.
#include "server/hub/requests/handlers.h"

#include "protocol/image.h"
#include "server/hub/follower.h"
#include "server/store/images.h"

static bool list_images(scn_request *request, scn_db *db) {
    json_t *list = json_array();
    scn_rows *rows = scn_images_of_scene(db, request->room->id);
    for (scn_image_record image; scn_images_next(db, rows, &image);) {
        json_t *entry = json_object();
        scn_set_str(entry, "name", image.name);
        scn_set_str(entry, "hash", image.hash);
        scn_set_str(entry, "media", image.media);
        scn_set_int(entry, "bytes", image.bytes);
        json_array_append_new(list, entry);
    }
    json_object_set_new(scn_request_reply(request), "images", list);
    return true;
}

void scn_handle_images(scn_request *request) {
    scn_request_unlock_room(request);
    scn_request_work(request, SCN_JOB_QUICK, list_images, NULL);
}

static bool load_image(scn_request *request, scn_db *db) {
    scn_str hash;
    scn_image_record image;
    if (!scn_need_str(request->header, "hash", &hash, request->error)) {
        return false;
    }
    if (!scn_images_next(db, scn_images_with_hash(db, request->room->id, hash), &image)) {
        return scn_fail(request->error, SCN_NOT_FOUND,
                        "the scene has no image with that hash; `images` lists those it has");
    }
    scn_set_str(scn_request_reply(request), "media", image.media);
    request->reply_blob = scn_blob_load(db, image.blob);
    return true;
}

void scn_handle_image(scn_request *request) {
    scn_request_unlock_room(request);
    scn_request_work(request, SCN_JOB_LONG, load_image, NULL);
}

typedef struct upload {
    int64_t project;
    bool may_share; // its token covers the scenes whose images a hash alone could reach
    scn_image_hash hash;
    scn_image_record image; // with no hash, the name is to be removed
    scn_blob *blob;
    scn_staging staging;
    bool stored;
    bool changed;
} upload;

static void release_upload(scn_request *request) {
    const upload *state = request->state;
    scn_blob_release(state->blob);
    // What it staged may have gone unused, and what it replaced may have lost its last name.
    if (state->staging.id != 0 || state->changed) {
        request->hub->has_orphan_blobs = true;
    }
}

static bool pack_image(scn_request *request, scn_db *db) {
    (void)db;
    upload *state = request->state;
    scn_str bytes = scn_buf_str(&request->body);
    state->hash = scn_image_hash_of(bytes);
    if (state->image.hash.len > 0 && !scn_str_is(state->image.hash, state->hash.text)) {
        return scn_fail(request->error, SCN_BAD_INPUT, "`hash` is not that of the body");
    }
    state->image.hash = scn_str_of(state->hash.text);
    state->image.bytes = (int64_t)bytes.len;
    state->blob = scn_blob_of_text(bytes);
    scn_buf_free(&request->body);
    return true;
}

static bool is_within_limits(scn_request *request, scn_db *db, bool is_new) {
    const upload *state = request->state;
    int64_t limit = (int64_t)request->hub->options.image_bytes;
    if (scn_images_other_names(db, request->room->id, state->image.name) >=
        SCN_MAX_IMAGES_OF_SCENE) {
        return scn_fail(request->error, SCN_LIMIT, "a scene can have at most %d images",
                        SCN_MAX_IMAGES_OF_SCENE);
    }
    return !is_new ||
           scn_images_total(db, state->project) + scn_images_cost(state->image.bytes) <= limit ||
           scn_fail(request->error, SCN_LIMIT,
                    "the project's images would pass their limit of %lld MiB; use smaller ones, or "
                    "have the server's --image-megabytes raised",
                    (long long)(limit >> 20));
}

// Decided on the writer, and again for each share of the blob, since other uploads run beside it.
static bool write_image(scn_request *request, scn_commit *commit) {
    upload *state = request->state;
    scn_image_record *image = &state->image;
    scn_db *db = commit->db;
    if (image->hash.len > 0) {
        bool is_new = !scn_images_exists(db, state->project, image->hash);
        bool needs_body = !state->blob && (is_new || !state->may_share);
        if (needs_body || !is_within_limits(request, db, is_new)) {
            return true;
        }
        if (is_new && !scn_blob_stage(db, state->blob, &state->staging)) {
            return false;
        }
        if (is_new) {
            image->blob = state->staging.id;
            scn_images_add(db, state->project, image);
        }
    }
    state->changed =
        scn_images_set_name(db, state->project, request->room->id, image->name, image->hash);
    state->stored = true;
    return true;
}

static void image_stored(scn_request *request) {
    const upload *state = request->state;
    if (state->changed) {
        scn_broadcast(request->room, scn_message_new("images").header, false);
    }
    scn_set_bool(scn_request_reply(request), "stored", state->stored);
    scn_request_end(request);
}

static void store_image(scn_request *request) {
    scn_request_stage(request, write_image, image_stored);
}

static bool read_upload(scn_request *request, upload *state) {
    const scn_project *project = request->room->project;
    scn_image_record *image = &state->image;
    scn_error *error = request->error;
    if (!project) {
        return scn_fail(error, SCN_BAD_INPUT, "only a project's scenes can have images");
    }
    state->project = scn_main_of(project)->id;
    state->may_share = scn_peer_may_use_project(request->peer, scn_str_of(project->name));
    image->media = scn_str_of(scn_image_media(scn_buf_str(&request->body)));
    if (!scn_need_str(request->header, "name", &image->name, error) ||
        (scn_has(request->header, "hash") &&
         !scn_need_str(request->header, "hash", &image->hash, error))) {
        return false;
    }
    if (image->name.len == 0 || image->name.len > SCN_MAX_IMAGE_NAME_BYTES) {
        return scn_fail(error, SCN_BAD_INPUT, "an image's name must have 1 to %d bytes",
                        SCN_MAX_IMAGE_NAME_BYTES);
    }
    if (request->body.len > SCN_MAX_IMAGE_BYTES) {
        return scn_fail(error, SCN_LIMIT, "an image can have at most %zu MiB; use a smaller one",
                        SCN_MAX_IMAGE_BYTES >> 20);
    }
    return request->body.len == 0 || image->media.len > 0 ||
           scn_fail(error, SCN_BAD_INPUT, "that is not a PNG, JPEG, GIF, WebP or BMP image");
}

void scn_handle_image_put(scn_request *request) {
    upload *state = scn_request_state(request, sizeof *state, release_upload);
    scn_request_unlock_room(request);
    if (!read_upload(request, state)) {
        scn_request_end(request);
    } else if (request->body.len > 0) {
        scn_request_work(request, SCN_JOB_LONG, pack_image, store_image);
    } else {
        scn_request_write(request, write_image, image_stored);
    }
}
