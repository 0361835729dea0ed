// Opening, saving and closing a level, and its copies for play.
#include "client/sdk/level.h"

#include "client/platform/file.h"
#include "client/platform/paths.h"
#include "client/sdk/locate.h"
#include "common/base/limits.h"
#include "common/yaml/encoding.h"

#include <sodium.h>

bool scn_level_enter(scn_level *level) {
    if (!level) {
        return scn_fail(scn_thread_error(), SCN_BAD_INPUT,
                        "the level is NULL; check the result of scn_level_open");
    }
    scn_arena_reset(&level->scratch);
    return level->scene ||
           scn_fail(
               scn_thread_error(), SCN_NOT_FOUND,
               "the scene has not arrived yet; wait for SCN_EVENT_READY, or call scn_level_wait");
}

const char *scn_level_give(scn_level *level, scn_str text) {
    return scn_str_copy(&level->given, text).ptr;
}

bool scn_level_root(scn_level *level, const char *id, scn_field *root) {
    if (!scn_level_enter(level)) {
        return false;
    }
    const scn_entity *entity = scn_scene_find(level->scene, scn_str_of(id));
    if (!entity) {
        scn_fail(scn_thread_error(), SCN_NOT_FOUND,
                 "no entity has the id \"%s\"; scn_level_find gives the id for a name",
                 id ? id : "");
        return false;
    }
    *root = scn_field_root(scn_scene_schema(level->scene), scn_entity_id(entity),
                           scn_entity_parse(entity, &level->scratch));
    return true;
}

scn_schema *scn_schema_named(const char *name, scn_error *error) {
    scn_schema *schema = scn_schema_builtin(name);
    scn_buf bytes = {0};
    scn_buf decoded = {0};
    scn_str text;
    scn_encoding encoding;
    if (!schema && scn_file_read(name, SCN_MAX_ENTITY_BYTES, &bytes, error) &&
        scn_decode(scn_buf_str(&bytes), name, &decoded, &text, &encoding, error)) {
        schema = scn_schema_read(text, name, error);
    }
    scn_buf_free(&decoded);
    scn_buf_free(&bytes);
    return schema;
}

static void write_empty_scene(const scn_schema *schema, scn_buf *out) {
    scn_arena arena = {0};
    scn_str entities = SCN_STR("Entities");
    scn_path list = schema->list_path.count ? schema->list_path : (scn_path){&entities, 1};
    scn_node title = scn_node_plain(SCN_STR("Untitled"));
    title.key = SCN_STR("Scene");
    scn_node plain = scn_node_collection(SCN_MAP, &title, 1);
    scn_node none = scn_node_collection(SCN_LIST, NULL, 0);
    const scn_node *settings =
        schema->settings.field_count ? scn_type_default(&schema->settings, &arena) : &plain;
    const scn_node *root = scn_edit_with_value(
        scn_field_root(schema, SCN_STR(SCN_SETTINGS_ID), settings), list, &none, &arena);
    scn_write_document(out, root ? root : settings, &(scn_style){0});
    scn_arena_free(&arena);
}

static scn_scene *first_scene(const scn_level_desc *desc, scn_error *error) {
    const char *schema_name = desc->schema || desc->file ? desc->schema : "generic";
    scn_schema *schema = schema_name ? scn_schema_named(schema_name, error) : NULL;
    if (schema_name && !schema) {
        return NULL;
    }
    scn_buf bytes = {0};
    scn_scene *scene = NULL;
    if (!desc->file) {
        write_empty_scene(schema, &bytes);
    }
    if (!desc->file || scn_file_read(desc->file, SCN_MAX_SCENE_BYTES, &bytes, error)) {
        scn_read_options options = {.file = desc->file ? desc->file : "the new scene",
                                    .schema = schema};
        scene = scn_scene_read(scn_buf_str(&bytes), &options, error);
    }
    scn_buf_free(&bytes);
    scn_schema_release(schema);
    return scene;
}

static void join(scn_level *level, const scn_level_desc *desc, scn_error *error) {
    scn_location location = {0};
    bool located = scn_locate(desc, &location, error);
    scn_scene *scene = located && desc->publish ? first_scene(desc, error) : NULL;
    if (located && (scene || !desc->publish)) {
        level->worker =
            scn_worker_start(&location.invite, location.name, location.store, scene, error);
    }
    if (level->worker) {
        level->mailbox = scn_worker_mailbox(level->worker);
        level->project_root = scn_strdup(location.root);
        level->asset_folder = scn_strdup(location.assets);
    }
    scn_location_free(&location);
}

static bool check_desc(const scn_level_desc *desc, scn_error *error) {
    if (sodium_init() < 0) {
        return scn_fail(error, SCN_IO, "the system gives no random numbers; check /dev/urandom");
    }
    if (desc->project_file && (desc->invite || desc->name || desc->file || desc->publish)) {
        return scn_fail(
            error, SCN_BAD_INPUT,
            "`project_file` stands for `invite`, `name` and `file`, and is published by "
            "`scenesync sync`; set one or the others");
    }
    // Otherwise an unset variable would quietly give a level whose edits go nowhere.
    if (!desc->invite && !desc->project_file && (desc->name || desc->store || desc->publish)) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "`name`, `store` and `publish` need a server; set `invite` to the URL that "
                        "`scenesync invite` prints");
    }
    return true;
}

scn_level *scn_level_open(const scn_level_desc *desc) {
    static const scn_level_desc defaults = {0};
    scn_error *error = scn_thread_error();
    desc = desc ? desc : &defaults;
    if (!check_desc(desc, error)) {
        return NULL;
    }
    scn_level *level = scn_alloc(sizeof *level);
    if (desc->invite || desc->project_file) {
        join(level, desc, error);
    } else {
        level->scene = first_scene(desc, error);
    }
    if (!level->worker && !level->scene) {
        free(level);
        return NULL;
    }
    const char *file = desc->project_file ? desc->project_file : desc->file;
    level->file = file ? scn_filepath_resolve(file, NULL) : NULL;
    if (level->scene) {
        scn_roster_fill(&level->unannounced, level->scene);
        level->announcing = true;
    }
    return level;
}

bool scn_level_close(scn_level *level) {
    if (!level) {
        return true;
    }
    while (level->savepoints.count > 0) {
        scn_level_cancel(level);
    }
    bool stored = !level->worker || scn_worker_stop(level->worker, scn_thread_error());
    for (size_t i = 0; i < level->own.count; i++) {
        scn_diff_free(&level->own.items[i].diff);
        scn_outcome_free(&level->own.items[i].outcome);
    }
    free(level->own.items);
    free(level->open.items);
    free(level->savepoints.items);
    scn_undo_steps_free(&level->undo);
    scn_undo_steps_free(&level->redo);
    scn_earlier_free(&level->last_frame);
    scn_earlier_free(&level->before_play);
    scn_roster_free(&level->unannounced);
    scn_arrivals_free(&level->arrivals);
    json_decref(level->events);
    json_decref(level->notices);
    scn_assets_free(level->assets);
    free(level->file);
    free(level->project_root);
    free(level->asset_folder);
    scn_scene_free(level->workbench);
    scn_scene_free(level->scene);
    scn_arena_free(&level->given);
    scn_arena_free(&level->scratch);
    free(level);
    return stored;
}

bool scn_level_save(scn_level *level, const char *file) {
    if (!scn_level_enter(level)) {
        return false;
    }
    scn_buf bytes = {0};
    scn_scene_write(level->scene, &bytes);
    bool saved = scn_file_write(file ? file : "", scn_buf_str(&bytes), scn_thread_error());
    scn_buf_free(&bytes);
    return saved;
}

bool scn_level_wait(scn_level *level, int milliseconds) {
    if (!level || !level->worker) {
        return scn_level_enter(level);
    }
    scn_mailbox_flush(level->mailbox);
    bool settled = scn_mailbox_wait(level->mailbox, milliseconds, scn_thread_error());
    scn_level_take_in(level, true);
    return settled;
}

const scn_level_status *scn_level_get_status(scn_level *level) {
    static const scn_level_status none = {.user = ""};
    if (!level) {
        return &none;
    }
    scn_worker_status worker = {0};
    if (level->worker) {
        worker = scn_mailbox_status(level->mailbox);
    }
    scn_level_status status = {
        .ready = level->scene != NULL,
        .online = worker.online,
        .problem = worker.problem.status != SCN_OK
                       ? scn_level_give(level, scn_str_of(worker.problem.message))
                       : NULL,
        .user = scn_level_give(level, scn_str_of(worker.user)),
        .revision = worker.revision,
        .entities = level->scene ? scn_scene_count(level->scene) : 0,
        .unstored = (size_t)(level->edits - worker.stored),
        .unsent = worker.unsent,
        .can_undo = level->undo.count > 0,
        .can_redo = level->redo.count > 0,
    };
    return scn_arena_copy(&level->given, &status, sizeof status);
}

scn_level *scn_level_play(scn_level *level) {
    if (!scn_level_enter(level)) {
        return NULL;
    }
    scn_level *copy = scn_alloc(sizeof *copy);
    copy->scene = scn_scene_copy(level->scene);
    copy->played = true;
    copy->file = scn_strdup(level->file);
    copy->project_root = scn_strdup(level->project_root);
    copy->asset_folder = scn_strdup(level->asset_folder);
    return copy;
}

bool scn_level_keep(scn_level *level, scn_level *played, const char *id) {
    if (!scn_level_enter(level) || !scn_level_enter(played)) {
        return false;
    }
    if (!played->played) {
        return scn_fail(scn_thread_error(), SCN_BAD_INPUT,
                        "the second level must be one that scn_level_play gave");
    }
    scn_earlier *before = scn_table_get(&played->before_play, scn_str_of(id));
    scn_field untouched;
    if (!before) {
        return scn_level_root(played, id, &untouched);
    }
    scn_table one = {0};
    scn_table_put(&one, scn_entity_id(before->entity), before);
    scn_diff changes = {0};
    scn_level_diff_since(played, &one, &changes);
    scn_table_free(&one);
    bool kept = scn_level_edit(level, &changes, true);
    // So that keeping it again later brings only what is new.
    if (kept) {
        scn_table_remove(&played->before_play, scn_entity_id(before->entity));
        scn_entity_release(before->entity);
        free(before);
    }
    return kept;
}
