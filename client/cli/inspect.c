// ls and get.
#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/filter.h"
#include "client/cli/output.h"
#include "common/merge/edit.h"
#include "common/scene/links.h"

static int widest_id(const scn_scene *scene) {
    enum {
        WIDEST = 64
    };
    size_t width = 0;
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor));) {
        size_t length = scn_entity_id(entity).len;
        if (length > width && length <= WIDEST) {
            width = length;
        }
    }
    return (int)width;
}

static void list_entity(cli_call *call, const scn_scene *scene, const scn_entity *entity, int width,
                        scn_arena *arena) {
    const scn_node *root = scn_entity_parse(entity, arena);
    scn_str id = scn_entity_id(entity);
    scn_str name = scn_node_text(scn_scene_name_node(scene, root, arena, NULL));
    if (call->json) {
        json_array_append_new(call->result,
                              json_pack("{so so so}", "id", scn_json_string(id), "name",
                                        scn_json_string(name), "parent",
                                        cli_json_optional(scn_parent_of(scene, root, arena))));
        return;
    }
    scn_buf printable = {0};
    scn_buf_add_printable(&printable, name);
    if (name.len > 0) {
        cli_print(call, "%-*.*s  %s", width, SCN_FMT(id), printable.ptr);
    } else {
        cli_print(call, "%.*s", SCN_FMT(id));
    }
    scn_buf_free(&printable);
}

bool cli_ls(cli_call *call) {
    const char *source = cli_argument(call, 0);
    scn_scene *scene = cli_recognised(call, cli_find_version(call, source, NULL), source);
    scn_strs ids = {0};
    if (!scene || !cli_filter_entities(call, scene, &ids, &call->error)) {
        scn_scene_free(scene);
        return false;
    }
    cli_set_result(call, json_array());
    int width = widest_id(scene);
    scn_arena arena = {0};
    for (size_t i = 0; i < ids.count; i++) {
        list_entity(call, scene, scn_scene_find(scene, ids.items[i]), width, &arena);
        scn_arena_reset(&arena);
    }
    free(ids.items);
    if (scn_scene_repeated_ids(scene) > 0) {
        cli_notice("%s: %zu entities share an id, so they are listed as ID/Name. `scenesync fix` "
                   "gives them ids of their own.",
                   cli_argument(call, 0), scn_scene_repeated_ids(scene));
    }
    scn_arena_free(&arena);
    scn_scene_free(scene);
    return true;
}

static void print_value(cli_call *call, const scn_node *value) {
    scn_buf text = {0};
    if (value->kind == SCN_SCALAR || value->flow) {
        scn_write_inline(&text, value);
        scn_buf_add_char(&text, '\n');
    } else {
        scn_write_document(&text, value, &(scn_style){0});
    }
    cli_print_document(call, scn_buf_str(&text));
    scn_buf_free(&text);
}

static bool get_from(cli_call *call, const scn_scene *scene) {
    scn_str path_text = scn_str_of(cli_argument(call, 2));
    scn_path path = {0};
    const scn_entity *entity =
        scn_edit_lookup(scene, scn_str_of(cli_argument(call, 1)), &call->error);
    if (!entity ||
        (path_text.ptr && !scn_path_parse(&call->arena, path_text, &path, &call->error))) {
        return false;
    }
    scn_str id = scn_entity_id(entity);
    const scn_node *value = scn_edit_get(scene, id, path, &call->arena, &call->error);
    if (!value) {
        return false;
    }
    print_value(call, value);
    cli_set_result(call,
                   json_pack("{so so so so?}", "entity", scn_json_string(id), "name",
                             scn_json_string(scn_scene_name_of(scene, entity, &call->arena)),
                             "path", cli_json_optional(path_text), "value", cli_json_node(value)));
    return true;
}

bool cli_get(cli_call *call) {
    scn_scene *scene = cli_find_version(call, cli_argument(call, 0), NULL);
    if (!scene) {
        return false;
    }
    cli_warn_if_unrecognised(scene, cli_argument(call, 0));
    bool ok = get_from(call, scene) || scn_error_context(&call->error, "%s", cli_argument(call, 0));
    scn_scene_free(scene);
    return ok;
}
