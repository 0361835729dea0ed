#include "client/workspace/images.h"

#include "client/platform/paths.h"
#include "client/project/files.h"
#include "common/habits/needs.h"
#include "protocol/image.h"
#include "protocol/project_names.h"

// A row is a name in a scene. `path` is the file's, from the root; `stamp` is how that was when it
// was last looked at.
static const scn_migration steps[] = {
    {.sql = "CREATE TABLE images(replica INTEGER, uid TEXT, name TEXT, path TEXT, stamp TEXT,"
            " task INT, UNIQUE(replica, name));"
            "CREATE INDEX images_by_task ON images(task) WHERE task;"},
};

typedef enum image_task {
    TASK_NONE,
    TASK_OFFER, // send it if the server has none of this name
    TASK_SEND,
    TASK_REMOVE,
} image_task;

typedef struct image_job {
    int64_t key;
    image_task task;
    scn_str uid;
    scn_str name;
    scn_str path;
    scn_buf bytes;
    scn_arena arena;
} image_job;

struct scn_uploader {
    const scn_project_folder *folder;
    scn_uploader_options options;
    scn_assets *assets;
    scn_channel *channel; // while a reply is awaited
    image_job job;
    bool has_tasks;
    json_t *listed; // the server's names for the scene `listed_key`
    int64_t listed_key;
    json_t *refused; // paths, so that each is reported once
};

scn_uploader *scn_uploader_open(const scn_project_folder *folder,
                                const scn_uploader_options *options, scn_error *error) {
    if (!scn_local_migrate(folder->store, "images", steps, SCN_COUNT(steps), error)) {
        return NULL;
    }
    scn_uploader *uploader = scn_alloc(sizeof *uploader);
    *uploader = (scn_uploader){folder, *options, .has_tasks = true, .refused = json_object()};
    return uploader;
}

static void free_job(image_job *job) {
    scn_buf_free(&job->bytes);
    scn_arena_free(&job->arena);
    *job = (image_job){0};
}

void scn_uploader_close(scn_uploader *uploader) {
    if (uploader) {
        free_job(&uploader->job);
        scn_assets_free(uploader->assets);
        json_decref(uploader->listed);
        json_decref(uploader->refused);
        free(uploader);
    }
}

static scn_db *db_of(const scn_uploader *uploader) {
    return scn_local_db(uploader->folder->store);
}

// Noting what scenes name.

static bool has_image_extension(scn_str name) {
    static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp"};
    bool found = false;
    for (size_t i = 0; !found && i < SCN_COUNT(extensions); i++) {
        scn_str extension = scn_str_of(extensions[i]);
        found =
            name.len > extension.len &&
            scn_is_same_path(scn_str_slice(name, name.len - extension.len, name.len), extension);
    }
    return found && name.len <= SCN_MAX_IMAGE_NAME_BYTES && scn_is_utf8(name);
}

// Whether a dot is followed by a letter. Most entities are numbers alone, and need not be parsed.
static bool may_name_a_file(scn_str text) {
    for (size_t i = 1; i < text.len; i++) {
        if (text.ptr[i - 1] == '.' && (text.ptr[i] | 0x20) >= 'a' && (text.ptr[i] | 0x20) <= 'z') {
            return true;
        }
    }
    return false;
}

static void list_names(const scn_scene *scene, scn_arena *arena, scn_table *names) {
    scn_arena scratch = {0};
    scn_needs needs = {0};
    size_t cursor = 0;
    for (const scn_entity *entity = scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID)); entity;
         entity = scn_scene_next(scene, &cursor)) {
        if (!may_name_a_file(scn_entity_text(entity))) {
            continue;
        }
        scn_str id = scn_entity_id(entity);
        needs.count = 0;
        scn_arena_reset(&scratch);
        scn_needs_of(
            id, scn_field_root(scn_scene_schema(scene), id, scn_entity_parse(entity, &scratch)),
            &scratch, &needs);
        for (size_t i = 0; i < needs.count && names->count < SCN_MAX_IMAGES_OF_SCENE; i++) {
            scn_str name = needs.items[i].name;
            if (needs.items[i].kind == SCN_NEED_ASSET && has_image_extension(name) &&
                !scn_table_get(names, name)) {
                scn_table_put(names, scn_str_copy(arena, name), names);
            }
        }
    }
    free(needs.items);
    scn_arena_free(&scratch);
}

// Where the file is or, if it has yet to come, would be. A colleague's scene may name any file on
// this disk, so all that lie outside the project or are hidden are left alone.
static char *path_of_image(scn_uploader *uploader, scn_str name) {
    const scn_project_folder *folder = uploader->folder;
    char *file = scn_assets_locate(uploader->assets, name);
    if (!file) {
        char *assets = scn_project_file(folder->root, folder->config.assets);
        file = scn_project_file(assets, name);
        free(assets);
    }
    char *path = scn_project_path_of(folder->root, file);
    free(file);
    if (path && !scn_check_relative_path(scn_str_of(path), NULL)) {
        free(path);
        path = NULL;
    }
    return path;
}

static scn_stamp stamp_at(const scn_uploader *uploader, scn_str path) {
    char *file = scn_project_file(uploader->folder->root, path);
    scn_stamp stamp = scn_stamp_of(file);
    free(file);
    return stamp;
}

// Takes those that have rows out of `names`.
static void drop_unnamed(scn_uploader *uploader, int64_t key, scn_table *names, scn_arena *arena) {
    scn_db *db = db_of(uploader);
    scn_strs gone = {0};
    scn_rows *rows = scn_db_query(db, "SELECT name FROM images WHERE replica = ? AND task != ?",
                                  SCN_VALUES(SCN_INT(key), SCN_INT(TASK_REMOVE)));
    while (scn_db_next(db, rows)) {
        if (!scn_table_remove(names, scn_column_str(rows, 0))) {
            SCN_PUSH(gone, scn_str_copy(arena, scn_column_str(rows, 0)));
        }
    }
    for (size_t i = 0; i < gone.count; i++) {
        scn_db_run(db, "UPDATE images SET task = ? WHERE replica = ? AND name = ?",
                   SCN_VALUES(SCN_INT(TASK_REMOVE), SCN_INT(key), SCN_TEXT(gone.items[i])));
    }
    free(gone.items);
}

void scn_uploader_note_scene(scn_uploader *uploader, int64_t key, const char *uid, const char *file,
                             const scn_scene *scene, bool distrust) {
    scn_db *db = db_of(uploader);
    scn_arena arena = {0};
    scn_table names = {0};
    list_names(scene, &arena, &names);
    drop_unnamed(uploader, key, &names, &arena);
    if (distrust) {
        scn_db_run(db, "UPDATE images SET task = ? WHERE replica = ? AND task = 0 AND stamp != ''",
                   SCN_VALUES(SCN_INT(TASK_OFFER), SCN_INT(key)));
    }
    if (names.count > 0) {
        if (uploader->assets) {
            scn_assets_turn_to(uploader->assets, file, scn_scene_schema(scene));
        } else {
            uploader->assets = scn_assets_open(file, scn_scene_schema(scene));
        }
        scn_project_direct_assets(uploader->folder->root, &uploader->folder->config,
                                  uploader->assets);
    }
    for (size_t i = 0; i < names.count; i++) {
        char *path = path_of_image(uploader, names.items[i].key);
        scn_stamp stamp = path ? stamp_at(uploader, scn_str_of(path)) : (scn_stamp){0};
        scn_db_run(db,
                   "INSERT OR REPLACE INTO images(replica, uid, name, path, stamp, task)"
                   " VALUES(?, ?, ?, ?, ?, ?)",
                   SCN_VALUES(SCN_INT(key), SCN_STRING(uid), SCN_TEXT(names.items[i].key),
                              SCN_STRING(path), SCN_STRING(stamp.text),
                              SCN_INT(stamp.text[0] ? TASK_OFFER : TASK_NONE)));
        free(path);
    }
    uploader->has_tasks = true;
    scn_table_free(&names);
    scn_arena_free(&arena);
}

void scn_uploader_scan(scn_uploader *uploader) {
    scn_db *db = db_of(uploader);
    scn_arena arena = {0};
    scn_strs changed = {0};
    scn_rows *rows =
        scn_db_query(db, "SELECT DISTINCT path, stamp FROM images WHERE path NOT NULL", NULL);
    while (scn_db_next(db, rows)) {
        scn_stamp stamp = stamp_at(uploader, scn_column_str(rows, 0));
        if (stamp.text[0] && !scn_str_is(scn_column_str(rows, 1), stamp.text)) {
            SCN_PUSH(changed, scn_str_copy(&arena, scn_column_str(rows, 0)));
        }
    }
    for (size_t i = 0; i < changed.count; i++) {
        scn_stamp stamp = stamp_at(uploader, changed.items[i]);
        scn_db_run(db,
                   "UPDATE images SET stamp = ?1, task = CASE stamp WHEN '' THEN ?2 ELSE ?3 END"
                   " WHERE path = ?4 AND stamp != ?1 AND task != ?5",
                   SCN_VALUES(SCN_STRING(stamp.text), SCN_INT(TASK_OFFER), SCN_INT(TASK_SEND),
                              SCN_TEXT(changed.items[i]), SCN_INT(TASK_REMOVE)));
        uploader->has_tasks = true;
    }
    free(changed.items);
    scn_arena_free(&arena);
}

// Sending.

static void take_next_job(scn_uploader *uploader) {
    image_job *job = &uploader->job;
    scn_db *db = db_of(uploader);
    if (!scn_local_begin(uploader->folder->store, NULL)) {
        return;
    }
    if (job->task == TASK_REMOVE) {
        scn_db_run(db, "DELETE FROM images WHERE replica = ? AND name = ? AND task = ?",
                   SCN_VALUES(SCN_INT(job->key), SCN_TEXT(job->name), SCN_INT(job->task)));
    } else if (job->task != TASK_NONE) {
        scn_db_run(db, "UPDATE images SET task = 0 WHERE replica = ? AND name = ? AND task = ?",
                   SCN_VALUES(SCN_INT(job->key), SCN_TEXT(job->name), SCN_INT(job->task)));
    }
    free_job(job);
    scn_rows *rows = scn_db_query(
        db, "SELECT replica, task, uid, name, path FROM images WHERE task LIMIT 1", NULL);
    if (scn_db_next(db, rows)) {
        job->key = scn_column_int(rows, 0);
        job->task = (image_task)scn_column_int(rows, 1);
        job->uid = scn_str_copy(&job->arena, scn_column_str(rows, 2));
        job->name = scn_str_copy(&job->arena, scn_column_str(rows, 3));
        job->path = scn_str_copy(&job->arena, scn_column_str(rows, 4));
    }
    if (!scn_local_commit(uploader->folder->store, NULL)) {
        free_job(job);
    }
}

static void report(scn_uploader *uploader, const char *reason) {
    const char *path = uploader->job.path.ptr;
    if (!json_object_get(uploader->refused, path)) {
        json_object_set_new(uploader->refused, path, json_true());
        uploader->options.on_refusal(uploader->options.user, path, reason);
    }
}

static bool read_image(scn_uploader *uploader) {
    image_job *job = &uploader->job;
    const char *root = uploader->folder->root;
    char *file = scn_project_file(root, job->path);
    char *still = scn_project_path_of(root, file); // a link may have taken its place since
    scn_error error = {0};
    bool ok = still && scn_is_same_path(scn_str_of(still), job->path) &&
              scn_file_read(file, SCN_MAX_IMAGE_BYTES, &job->bytes, &error) &&
              scn_image_media(scn_buf_str(&job->bytes));
    if (error.status == SCN_LIMIT) {
        report(uploader, "an image can have at most 16 MiB");
    }
    free(still);
    free(file);
    return ok;
}

static scn_message request_about(const image_job *job, const char *type) {
    scn_message request = scn_message_new(type);
    scn_set_str(request.header, "scene", job->uid);
    scn_set_str(request.header, "name", job->name);
    return request;
}

static void go_on(scn_uploader *uploader, bool job_is_done);

// Whether to go on with this job. After a loss it is left for the next connection.
static bool is_answered(scn_uploader *uploader, const scn_error *error) {
    if (error && (error->status == SCN_UNREACHABLE || error->status == SCN_STORAGE)) {
        free_job(&uploader->job);
        uploader->channel = NULL;
        uploader->has_tasks = error->status == SCN_UNREACHABLE;
        uploader->options.on_idle(uploader->options.user);
    } else if (error) {
        if (error->status == SCN_LIMIT) {
            report(uploader, error->message);
        }
        go_on(uploader, true);
    }
    return !error;
}

static void on_put(void *user, scn_message *reply, const scn_error *error) {
    scn_uploader *uploader = user;
    image_job *job = &uploader->job;
    if (!is_answered(uploader, error)) {
        return;
    }
    if (scn_get_bool(reply->header, "stored", true) || job->bytes.len == 0) {
        go_on(uploader, true);
        return;
    }
    scn_message request = request_about(job, "image_put");
    request.body = job->bytes;
    job->bytes = (scn_buf){0};
    scn_channel_request(uploader->channel, &request, on_put, uploader);
}

static void on_list(void *user, scn_message *reply, const scn_error *error) {
    scn_uploader *uploader = user;
    if (!is_answered(uploader, error)) {
        return;
    }
    const json_t *images = json_object_get(reply->header, "images");
    json_decref(uploader->listed);
    uploader->listed = json_object();
    uploader->listed_key = uploader->job.key;
    for (size_t i = 0; i < json_array_size(images); i++) {
        json_object_set_new(uploader->listed, scn_get_text(json_array_get(images, i), "name"),
                            json_true());
    }
    go_on(uploader, false);
}

// False when the job needs no request.
static bool start_job(scn_uploader *uploader) {
    image_job *job = &uploader->job;
    if (job->task == TASK_OFFER && uploader->listed_key != job->key) {
        scn_message request = request_about(job, "images");
        scn_channel_request(uploader->channel, &request, on_list, uploader);
        return true;
    }
    if ((job->task == TASK_OFFER && json_object_get(uploader->listed, job->name.ptr)) ||
        (job->task != TASK_REMOVE && !read_image(uploader))) {
        return false;
    }
    scn_message request = request_about(job, "image_put");
    if (job->task != TASK_REMOVE) {
        scn_set_text(request.header, "hash", scn_image_hash_of(scn_buf_str(&job->bytes)).text);
    }
    scn_channel_request(uploader->channel, &request, on_put, uploader);
    return true;
}

static void go_on(scn_uploader *uploader, bool job_is_done) {
    if (job_is_done) {
        take_next_job(uploader);
    }
    while (uploader->job.task != TASK_NONE && !start_job(uploader)) {
        take_next_job(uploader);
    }
    if (uploader->job.task == TASK_NONE) {
        uploader->channel = NULL;
        uploader->has_tasks = false;
        uploader->listed_key = 0;
        uploader->options.on_idle(uploader->options.user);
    }
}

void scn_uploader_send(scn_uploader *uploader, scn_channel *channel) {
    if (uploader->has_tasks && !uploader->channel && channel) {
        uploader->channel = channel;
        go_on(uploader, true);
    }
}

bool scn_uploader_is_busy(const scn_uploader *uploader) {
    return uploader->channel != NULL;
}
