#include "client/cli/files.h"

#include "client/cli/output.h"
#include "client/cli/server.h"
#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/working/events.h"

scn_schema *cli_load_schema(cli_call *call, const char *name_or_file) {
    scn_schema *schema = scn_schema_builtin(name_or_file);
    if (schema) {
        return schema;
    }
    scn_buf text = {0};
    if (scn_file_read(name_or_file, SCN_MAX_ENTITY_BYTES, &text, &call->error)) {
        schema = scn_schema_read(scn_buf_str(&text), name_or_file, &call->error);
    } else if (call->error.status == SCN_NOT_FOUND) {
        scn_fail(&call->error, SCN_NOT_FOUND,
                 "there is no schema %s; give `hazel`, `generic` or a schema's file", name_or_file);
    }
    scn_buf_free(&text);
    return schema;
}

bool cli_choose_schema(cli_call *call, const char *file, scn_schema **schema) {
    if (cli_has(call, "schema")) {
        *schema = cli_load_schema(call, cli_value(call, "schema"));
        return *schema != NULL;
    }
    scn_tracked_scene tracked;
    *schema = NULL;
    if (!scn_tracked_scene_find(file, &tracked, &call->error)) {
        return false;
    }
    if (tracked.schema) {
        *schema = scn_schema_retain(tracked.schema);
    }
    scn_tracked_scene_free(&tracked);
    return true;
}

bool cli_is_file(const char *path) {
    scn_file_info info;
    return scn_file_stat(path, &info, NULL) && !info.is_folder;
}

bool cli_is_tracked(const char *file) {
    scn_tracked_scene tracked;
    scn_error error;
    // Records that cannot be read count, so that editing the file reports them.
    if (!scn_tracked_scene_find(file, &tracked, &error)) {
        return true;
    }
    bool found = tracked.uid != NULL;
    scn_tracked_scene_free(&tracked);
    return found;
}

// Releases `schema`. `spare` is as in scn_read_options.
static scn_scene *parse_under(cli_call *call, const char *file, scn_str bytes, scn_buf *spare,
                              scn_schema *schema, const scn_scene *like) {
    scn_read_options options = {
        .file = file, .schema = schema, .like = like, .allow_repeated_ids = true, .spare = spare};
    scn_scene *scene = scn_scene_read(bytes, &options, &call->error);
    scn_schema_release(schema);
    return scene;
}

scn_scene *cli_parse_scene(cli_call *call, const char *file, scn_str bytes, const scn_scene *like) {
    scn_schema *schema = NULL;
    if (!like && !cli_choose_schema(call, file, &schema)) {
        return NULL;
    }
    return parse_under(call, file, bytes, NULL, schema, like);
}

scn_scene *cli_read_scene(cli_call *call, const char *file, const scn_scene *like) {
    scn_buf bytes = {0};
    scn_scene *scene = NULL;
    scn_schema *schema = NULL;
    if (scn_file_read(file, SCN_MAX_SCENE_BYTES, &bytes, &call->error) &&
        (like || cli_choose_schema(call, file, &schema))) {
        scene = parse_under(call, file, scn_buf_str(&bytes), &bytes, schema, like);
    }
    scn_buf_free(&bytes);
    return scene;
}

static scn_scene *fetch_scene(cli_call *call, const char *source, const scn_scene *like) {
    const char *at = strchr(source, '@');
    scn_str name = {source, at ? (size_t)(at - source) : strlen(source)};
    cli_scene scene;
    if (!cli_find_scene(call, scn_str_copy(&call->arena, name).ptr, &scene)) {
        return NULL;
    }
    scn_message request = cli_request("export", &scene);
    cli_set_revision(&request, at && at[1] ? at + 1 : NULL);
    if (!cli_ask(call, &request)) {
        return NULL;
    }
    scn_str schema_text = scn_get_str(call->reply.header, "schema_text");
    scn_schema *schema = cli_has(call, "schema")
                             ? cli_load_schema(call, cli_value(call, "schema"))
                             : scn_schema_read(schema_text, source, &call->error);
    return schema ? parse_under(call, source, scn_buf_str(&call->reply.body), NULL, schema, like)
                  : NULL;
}

scn_scene *cli_find_version(cli_call *call, const char *source, const scn_scene *like) {
    bool has_revision = strchr(source, '@') != NULL;
    // Where versions are compared, a file is one of them. Elsewhere it names its scene.
    bool compares = call->command->least == call->command->most && call->command->least > 1;
    if (cli_is_file(source)) {
        return cli_has(call, "branch") && !compares ? fetch_scene(call, source, like)
                                                    : cli_read_scene(call, source, like);
    }
    if (!has_revision && !cli_connect(call)) {
        // A mistyped file name should not be blamed on a server.
        bool blames_server = call->error.status != SCN_NOT_FOUND && !strpbrk(source, "./\\");
        return blames_server ? NULL : cli_read_scene(call, source, like);
    }
    scn_scene *scene = fetch_scene(call, source, like);
    if (!scene && !has_revision && call->error.status == SCN_NOT_FOUND) {
        scn_error_context(&call->error, "there is no file %s, and on the server", source);
    }
    return scene;
}

scn_scene *cli_recognised(cli_call *call, scn_scene *scene, const char *source) {
    if (scene && !scn_scene_is_recognised(scene, source, &call->error)) {
        scn_scene_free(scene);
        return NULL;
    }
    return scene;
}

void cli_warn_if_unrecognised(const scn_scene *scene, const char *source) {
    scn_error cause;
    if (!scn_scene_is_recognised(scene, source, &cause)) {
        cli_notice("%s", cause.message);
    }
}

bool cli_read_input(cli_call *call, const char *file, scn_buf *content) {
    return strcmp(file, "-") == 0 ? scn_stdin_read(SCN_MAX_SCENE_BYTES, content, &call->error)
                                  : scn_file_read(file, SCN_MAX_SCENE_BYTES, content, &call->error);
}

bool cli_read_diff(cli_call *call, const char *file, scn_diff *diff) {
    scn_buf text = {0};
    const char *shown = strcmp(file, "-") == 0 ? "standard input" : file;
    bool ok = cli_read_input(call, file, &text) &&
              scn_diff_read(diff, scn_buf_str(&text), shown, &call->error);
    scn_buf_free(&text);
    return ok;
}

static void print_notices(const char *file, scn_file_events *notices) {
    for (size_t i = 0; i < notices->list.count; i++) {
        cli_notice("%s: %.*s", file, SCN_FMT(notices->list.items[i].text));
    }
    scn_file_events_clear(notices);
}

bool cli_edit_untracked(cli_call *call, const char *file, const char *output, scn_file_edit edit,
                        void *context) {
    scn_buf bytes = {0};
    scn_scene *scene = scn_file_read(file, SCN_MAX_SCENE_BYTES, &bytes, &call->error)
                           ? cli_parse_scene(call, file, scn_buf_str(&bytes), NULL)
                           : NULL;
    bool ok = scene && edit(context, scene, &call->error) &&
              (output ? cli_write_scene(call, output, scene)
                      : cli_replace_scene(call, file, scn_buf_str(&bytes), scene));
    scn_scene_free(scene);
    scn_buf_free(&bytes);
    return ok;
}

bool cli_edit_file(cli_call *call, const char *file, scn_file_edit edit, void *context) {
    if (cli_has(call, "schema") && !cli_is_tracked(file)) {
        return cli_edit_untracked(call, file, NULL, edit, context);
    }
    if (cli_has(call, "schema")) {
        cli_notice("%s is tracked, so its scene's schema is used and not --schema.", file);
    }
    scn_file_events notices = {0};
    bool ok = scn_edit_file(file, edit, context, &notices, &call->error);
    print_notices(file, &notices);
    return ok;
}

bool cli_rewrite_file(cli_call *call, const char *file, scn_str old, const scn_scene *scene) {
    scn_buf text = {0};
    scn_file_events notices = {0};
    scn_scene_write(scene, &text);
    bool ok = scn_rewrite_file(file, old, scn_buf_str(&text), &notices, &call->error);
    print_notices(file, &notices);
    scn_buf_free(&text);
    return ok;
}

bool cli_write_output(cli_call *call, const char *file, scn_str content) {
    if (strcmp(file, "-") != 0) {
        return scn_overwrite_file(file, content, &call->error);
    }
    cli_print_document(call, content);
    if (call->json && json_is_object(call->result)) {
        scn_set_str(call->result, "text", content);
    }
    return true;
}

bool cli_write_with_folders(cli_call *call, const char *file, scn_str content) {
    char *folder = scn_filepath_folder(file);
    bool ok = scn_folder_make(folder, &call->error) && cli_write_output(call, file, content);
    free(folder);
    return ok;
}

bool cli_write_scene(cli_call *call, const char *file, const scn_scene *scene) {
    scn_buf text = {0};
    scn_scene_write(scene, &text);
    bool ok = cli_write_output(call, file, scn_buf_str(&text));
    scn_buf_free(&text);
    return ok;
}

static bool stream_scene(const void *scene, bool (*sink)(void *context, scn_str piece),
                         void *context) {
    return scn_scene_stream(scene, sink, context);
}

bool cli_replace_scene(cli_call *call, const char *file, scn_str old, const scn_scene *scene) {
    bool ok = scn_scene_is_text(scene, old) ||
              scn_file_replace_with(file, old, (scn_content){stream_scene, scene}, &call->error);
    if (!ok && call->error.status == SCN_CONFLICT) {
        call->error.status = SCN_IO; // nothing was done, which exit code 1 would deny
    }
    return ok;
}

const char *cli_output_path(cli_call *call, const char *in_place) {
    const char *output = cli_value(call, "output");
    char *resolved = output ? scn_filepath_resolve(output, NULL) : NULL;
    char *original = output ? scn_filepath_resolve(in_place, NULL) : NULL;
    bool same = resolved && original && strcmp(resolved, original) == 0;
    free(resolved);
    free(original);
    return same ? NULL : output;
}

const char *cli_save_beside(cli_call *call, const char *file, const char *label,
                            const char *extension, scn_str content) {
    const char *path = scn_str_format(&call->arena, "%s.%s.%s", file, label, extension).ptr;
    for (unsigned number = 2; !scn_file_create(path, content, &call->error); number++) {
        if (call->error.status != SCN_EXISTS) {
            return NULL;
        }
        if (scn_file_holds(path, content)) {
            break;
        }
        path = scn_str_format(&call->arena, "%s.%s-%u.%s", file, label, number, extension).ptr;
    }
    return path;
}

const char *cli_quoted(cli_call *call, const char *word) {
    char *quoted = scn_command_word(word);
    const char *kept = scn_str_copy(&call->arena, scn_str_of(quoted)).ptr;
    free(quoted);
    return kept;
}
