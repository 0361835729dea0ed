// new, create, set, unset and delete.
#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/filter.h"
#include "client/cli/output.h"
#include "client/platform/file.h"
#include "common/base/nearest.h"
#include "common/merge/apply.h"
#include "common/merge/edit.h"

typedef struct editing editing;

struct editing {
    cli_call *call;
    // Turns the command into changes, and sets `id`.
    bool (*describe)(editing *edit, scn_scene *scene, scn_diff *diff, scn_error *error);
    scn_path path;
    const scn_node *value;
    scn_str id;   // of the entity that the command is about
    bool bulk;    // filters stand in place of ENTITY
    scn_strs ids; // of the entities that they picked, or of that one
    size_t changes;
    size_t deleted;
};

bool cli_new(cli_call *call) {
    const char *file = cli_argument(call, 0);
    const char *name = cli_value(call, "name");
    scn_node value = scn_node_string(scn_str_of(name ? name : "Untitled"));
    scn_buf text = {0};
    scn_write_entry(&text, SCN_STR("Scene"), &value, 0, &(scn_style){0});
    scn_buf_add_text(&text, "Entities:\n  []\n");
    bool ok = scn_file_create(file, scn_buf_str(&text), &call->error);
    scn_buf_free(&text);
    if (ok) {
        cli_set_result(call, json_pack("{so}", "file", scn_json_string(scn_str_of(file))));
    }
    return ok;
}

// Leaves `*id` alone when `id_or_name` is NULL.
static bool find_id(editing *edit, const scn_scene *scene, const char *id_or_name, scn_str *id,
                    scn_error *error) {
    if (!id_or_name) {
        return true;
    }
    if (strcmp(id_or_name, SCN_SETTINGS_ID) != 0 && !scn_scene_is_recognised(scene, NULL, error)) {
        return false;
    }
    const scn_entity *entity = scn_edit_lookup(scene, scn_str_of(id_or_name), error);
    if (entity) {
        *id = scn_str_copy(&edit->call->arena, scn_entity_id(entity));
    }
    return entity != NULL;
}

static bool refuse_conflict(const scn_conflict *conflict, scn_error *error) {
    return scn_fail(error, SCN_BAD_INPUT, "%.*s%s%.*s cannot be changed like that: %s",
                    SCN_FMT(conflict->name.len > 0 ? conflict->name : conflict->entity),
                    conflict->path.len > 0 ? ", " : "", SCN_FMT(conflict->path),
                    scn_conflict_kind_reason(conflict->kind));
}

static bool apply_edit(void *context, scn_scene *scene, scn_error *error) {
    editing *edit = context;
    const char *file = cli_argument(edit->call, 0);
    scn_diff diff = {0};
    scn_outcome outcome = {0};
    bool ok =
        edit->describe(edit, scene, &diff, error) && scn_apply(scene, &diff, NULL, &outcome, error);
    if (ok && outcome.conflicts.count > 0) {
        ok = refuse_conflict(&outcome.conflicts.items[0], error);
        scn_outcome_roll_back(&outcome, scene);
    }
    edit->changes = outcome.effects.changes.count;
    for (size_t i = 0; i < edit->changes; i++) {
        edit->deleted += outcome.effects.changes.items[i].kind == SCN_DELETE;
    }
    scn_outcome_free(&outcome);
    scn_diff_free(&diff);
    return ok || scn_error_context(error, "%s", file);
}

static void report_bulk(cli_call *call, const editing *edit) {
    size_t count = edit->ids.count;
    cli_set_result(call, json_pack("{sn sI}", "id", "changes", (json_int_t)edit->changes));
    scn_set_text(call->result, "file", cli_argument(call, 0));
    scn_set_strs(call->result, "ids", edit->ids.items, count);
    cli_notice("%zu %s matched, and that made %zu change%s.", count, cli_entities(count),
               edit->changes, cli_plural(edit->changes));
}

// `after` is how many arguments follow ENTITY.
static bool count_arguments(cli_call *call, editing *edit, size_t after) {
    edit->bulk = cli_has_filter(call);
    if (call->arguments.count == after + 2 - edit->bulk) {
        return true;
    }
    return edit->bulk ? cli_usage_error(call, "give either an ENTITY or filters, not both")
                      : cli_usage_error(call, "too few arguments (usage: scenesync %s %s)",
                                        call->command->name, call->command->usage);
}

static const char *argument_from_end(const cli_call *call, size_t back) {
    return cli_argument(call, call->arguments.count - back);
}

static bool find_targets(editing *edit, scn_scene *scene, scn_error *error) {
    edit->ids.count = 0;
    if (edit->bulk) {
        return cli_filter_entities(edit->call, scene, &edit->ids, error) &&
               (edit->ids.count > 0 ||
                scn_fail(error, SCN_NOT_FOUND,
                         "no entity matches; try the filters with `scenesync ls`"));
    }
    bool found = find_id(edit, scene, cli_argument(edit->call, 1), &edit->id, error);
    SCN_PUSH(edit->ids, edit->id);
    return found;
}

static bool run_edit(cli_call *call, editing *edit) {
    const char *file = cli_argument(call, 0);
    edit->call = call;
    bool ok = cli_edit_file(call, file, apply_edit, edit);
    if (ok && edit->bulk) {
        report_bulk(call, edit);
    }
    free(edit->ids.items);
    if (!ok || edit->bulk) {
        return ok;
    }
    cli_set_result(call,
                   json_pack("{so so sI}", "file", scn_json_string(scn_str_of(file)), "id",
                             scn_json_string(edit->id), "changes", (json_int_t)edit->changes));
    return true;
}

static bool describe_create(editing *edit, scn_scene *scene, scn_diff *diff, scn_error *error) {
    cli_call *call = edit->call;
    scn_create_request request = {.name = scn_str_of(cli_value(call, "name"))};
    if (!find_id(edit, scene, cli_value(call, "parent"), &request.parent, error) ||
        !find_id(edit, scene, cli_value(call, "copy"), &request.copy, error) ||
        !scn_edit_create(diff, scene, &request, &edit->id, error)) {
        return false;
    }
    edit->id = scn_str_copy(&call->arena, edit->id);
    return true;
}

bool cli_create(cli_call *call) {
    editing edit = {.describe = describe_create};
    if (!run_edit(call, &edit)) {
        return false;
    }
    cli_print(call, "%s", edit.id.ptr);
    return true;
}

// The key, among those that `parent` holds or its schema knows, that `key` may be a slip for.
static scn_str nearest_key(scn_field parent, scn_str key, scn_arena *arena) {
    scn_nearest nearest = {.typed = key};
    scn_fields parts = {0};
    if (parent.node) {
        scn_field_parts(parent, arena, &parts);
    }
    for (size_t i = 0; i < parts.count; i++) {
        scn_nearest_consider(&nearest, parts.items[i].key);
    }
    for (size_t i = 0; parent.type && i < parent.type->field_count; i++) {
        scn_nearest_consider(&nearest, parent.type->fields[i].name);
    }
    free(parts.items);
    return nearest.word;
}

// Unknown keys pass through a schema, so a slip would add a field that the engine ignores. One that
// is a letter or two from a field that the schema knows is refused, and any other is pointed out.
static bool check_spelling(const editing *edit, const scn_scene *scene, scn_error *error) {
    scn_arena *arena = &edit->call->arena;
    const scn_node *root = scn_entity_parse(scn_scene_find(scene, edit->id), arena);
    scn_field parent = scn_field_root(scn_scene_schema(scene), edit->id, root);
    for (size_t i = 0; i < edit->path.count; i++) {
        scn_str key = edit->path.keys[i];
        scn_field field = scn_field_child(parent, key);
        scn_str meant = field.node || field.type ? SCN_STR("") : nearest_key(parent, key, arena);
        if (meant.len == 0) {
            parent = field;
            continue;
        }
        scn_path rest = {edit->path.keys + i + 1, edit->path.count - i - 1};
        bool numbered = strpbrk(scn_str_copy(arena, key).ptr, "0123456789") != NULL;
        if (!numbered && edit->path.count > 1 &&
            scn_field_find(scn_field_child(parent, meant), rest).type) {
            return scn_fail(error, SCN_NOT_FOUND,
                            "there is no %.*s (did you mean %.*s?); use --add to make it anyway",
                            SCN_FMT(key), SCN_FMT(meant));
        }
        cli_notice("%.*s is new here (did you mean %.*s?)", SCN_FMT(key), SCN_FMT(meant));
        break;
    }
    return true;
}

static bool describe_set(editing *edit, scn_scene *scene, scn_diff *diff, scn_error *error) {
    if (!find_targets(edit, scene, error)) {
        return false;
    }
    edit->id = edit->ids.items[0];
    bool ok = cli_has(edit->call, "add") || check_spelling(edit, scene, error);
    for (size_t i = 0; ok && i < edit->ids.count; i++) {
        ok = scn_edit_set(diff, scene, edit->ids.items[i], edit->path, edit->value, error);
    }
    return ok;
}

static const scn_node *parse_value(cli_call *call, const char *text) {
    if (text[0] == '\0') {
        scn_node empty = scn_node_string(SCN_STR(""));
        return scn_node_copy(&call->arena, &empty);
    }
    const scn_node *value = scn_yaml_parse(&call->arena, scn_str_of(text), "VALUE", &call->error);
    // "#ff8800" and "Door #2" would lose their ends without a word.
    if (value && value->kind == SCN_SCALAR && value->plain && strchr(text, '#') &&
        !scn_str_contains(value->text, SCN_STR("#"))) {
        cli_usage_error(call, "VALUE is YAML, where # begins a comment, so write '\"%s\"'", text);
        return NULL;
    }
    return value;
}

static bool parse_path(cli_call *call, size_t back, scn_path *path) {
    return scn_path_parse(&call->arena, scn_str_of(argument_from_end(call, back)), path,
                          &call->error);
}

bool cli_set(cli_call *call) {
    editing edit = {.describe = describe_set};
    return count_arguments(call, &edit, 2) &&
           (edit.value = parse_value(call, argument_from_end(call, 1))) &&
           parse_path(call, 2, &edit.path) && run_edit(call, &edit);
}

// Those that lack the field are passed over, so long as one has it.
static bool describe_unset(editing *edit, scn_scene *scene, scn_diff *diff, scn_error *error) {
    if (!find_targets(edit, scene, error)) {
        return false;
    }
    for (size_t i = 0; i < edit->ids.count; i++) {
        if (!scn_edit_unset(diff, scene, edit->ids.items[i], edit->path, error) &&
            error->status != SCN_NOT_FOUND) {
            return false;
        }
    }
    return diff->changes.count > 0;
}

bool cli_unset(cli_call *call) {
    editing edit = {.describe = describe_unset};
    return count_arguments(call, &edit, 1) && parse_path(call, 1, &edit.path) &&
           run_edit(call, &edit);
}

static bool describe_delete(editing *edit, scn_scene *scene, scn_diff *diff, scn_error *error) {
    return find_targets(edit, scene, error) &&
           scn_edit_delete_all(diff, scene, edit->ids.items, edit->ids.count, error);
}

bool cli_delete(cli_call *call) {
    editing edit = {.describe = describe_delete};
    if (!count_arguments(call, &edit, 0) || !run_edit(call, &edit)) {
        return false;
    }
    if (edit.deleted > 1 && !edit.bulk) {
        cli_notice("Deleted %s and the %zu %s below it.", cli_argument(call, 1), edit.deleted - 1,
                   cli_entities(edit.deleted - 1));
    }
    return true;
}
