// scenes, rename, archive, export, schema get and schema set.
#include "client/cli/branch.h"
#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/output.h"
#include "client/cli/project.h"
#include "client/cli/server.h"

static void print_scene(cli_call *call, const json_t *scene, int width) {
    if (cli_has(call, "names")) {
        cli_print(call, "%s", cli_field(scene, "name"));
        return;
    }
    size_t entities = (size_t)cli_count(scene, "entities");
    size_t conflicts = (size_t)cli_count(scene, "conflicts");
    scn_str open = {0};
    if (conflicts > 0) {
        open = scn_str_format(&call->arena, ", %zu conflict%s", conflicts, cli_plural(conflicts));
    }
    cli_print(call, "%-*s  revision %lld, %zu %s, schema %s%.*s%s", width, cli_field(scene, "name"),
              cli_count(scene, "revision"), entities, cli_entities(entities),
              cli_field(scene, "schema"), SCN_FMT(open),
              scn_get_bool(scene, "archived", false) ? " (archived)" : "");
}

bool cli_scenes(cli_call *call) {
    bool of_project = cli_has(call, "branch") || cli_has(call, "project") || cli_is_on_branch();
    const char *project = of_project ? cli_find_project(call, "no --branch,") : NULL;
    if (of_project && !project) {
        return false;
    }
    scn_message request = cli_project_request(of_project ? "project" : "scenes", project);
    scn_set_bool(request.header, "archived", cli_has(call, "archived"));
    if (!cli_ask(call, &request)) {
        return false;
    }
    json_t *scenes = cli_list_is_result(call, "scenes");
    for (size_t i = json_array_size(scenes); !cli_has(call, "archived") && i-- > 0;) {
        if (scn_get_bool(json_array_get(scenes, i), "archived", false)) {
            json_array_remove(scenes, i);
        }
    }
    int width = cli_column_width(scenes, "name");
    for (size_t i = 0; i < json_array_size(scenes); i++) {
        print_scene(call, json_array_get(scenes, i), width);
    }
    if (json_array_size(scenes) == 0) {
        cli_notice("There are no scenes yet. Make one with `scenesync publish FILE`.");
    }
    return true;
}

bool cli_rename(cli_call *call) {
    cli_scene scene;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
        return false;
    }
    const char *name = cli_name_on_branch(call, cli_argument(call, 1));
    if (!name) {
        return false;
    }
    scn_message request = cli_request("rename", &scene);
    scn_set_text(request.header, "name", name);
    if (!cli_ask(call, &request)) {
        return false;
    }
    scn_set_text(cli_reply_is_result(call), "name", name);
    cli_print(call, "Renamed %s to %s", scene.name, name);
    return true;
}

bool cli_archive(cli_call *call) {
    bool archived = !cli_has(call, "undo");
    cli_scene scene;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
        return false;
    }
    scn_message request = cli_request("archive", &scene);
    scn_set_bool(request.header, "archived", archived);
    if (!cli_ask(call, &request)) {
        return false;
    }
    scn_set_text(cli_reply_is_result(call), "name", scene.name);
    scn_set_bool(call->result, "archived", archived);
    if (archived) {
        cli_print(call, "Archived %s. Bring it back with `scenesync archive %s --undo`.",
                  scene.name, cli_quoted(call, scene.name));
    } else {
        cli_print(call, "%s is back from the archive", scene.name);
    }
    return true;
}

bool cli_export(cli_call *call) {
    if (!cli_argument(call, 0)) {
        return cli_project_export(call);
    }
    const char *file = cli_value(call, "output");
    cli_scene scene;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
        return false;
    }
    scn_message request = cli_request("export", &scene);
    cli_set_revision(&request, cli_value(call, "at"));
    if (!cli_ask(call, &request)) {
        return false;
    }
    json_t *result = cli_reply_is_result(call);
    json_object_del(result, "schema_text");
    if (!cli_write_with_folders(call, file ? file : "-", scn_buf_str(&call->reply.body))) {
        return false;
    }
    if (file && strcmp(file, "-") != 0) {
        scn_set_text(result, "file", file);
        cli_notice("Wrote revision %lld of %s to %s", cli_count(result, "revision"),
                   cli_field(result, "name"), file);
    }
    return true;
}

static void add_as_comments(scn_buf *out, scn_str dialect) {
    scn_buf_add_text(out,
                     "# Worked out from the scene itself. A schema that sets a key overrules it:");
    for (size_t i = 0; i < dialect.len; i++) {
        if (i == 0 || dialect.ptr[i - 1] == '\n') {
            scn_buf_add_text(out, "\n#   ");
        }
        if (dialect.ptr[i] != '\n') {
            scn_buf_add_char(out, dialect.ptr[i]);
        }
    }
    scn_buf_add_char(out, '\n');
}

// A schema comes back byte for byte, with the dialect beside it on standard error. But `generic`
// declares nothing, so there the dialect is the answer.
bool cli_schema_get(cli_call *call) {
    cli_scene scene;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
        return false;
    }
    scn_message request = cli_request("schema_get", &scene);
    if (!cli_ask(call, &request)) {
        return false;
    }
    const json_t *result = cli_reply_is_result(call);
    scn_str dialect = scn_get_str(result, "dialect");
    scn_schema *generic = scn_schema_builtin("generic");
    scn_buf comments = {0};
    if (dialect.len > 0 && !call->json) {
        bool is_generic = scn_str_equal(scn_buf_str(&call->reply.body), generic->text);
        add_as_comments(is_generic ? &call->reply.body : &comments, dialect);
    }
    bool written = cli_write_output(call, "-", scn_buf_str(&call->reply.body));
    for (const char *line = comments.ptr; line && *line; line += strcspn(line, "\n") + 1) {
        cli_notice("%.*s", (int)strcspn(line, "\n"), line);
    }
    scn_buf_free(&comments);
    scn_schema_release(generic);
    return written;
}

bool cli_schema_set(cli_call *call) {
    cli_scene scene;
    if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
        return false;
    }
    scn_schema *schema = cli_load_schema(call, cli_argument(call, 1));
    if (!schema) {
        return false;
    }
    scn_message request = cli_request("schema_set", &scene);
    scn_buf_add(&request.body, schema->text);
    bool ok = cli_commit(call, &request);
    if (ok) {
        scn_set_str(cli_reply_is_result(call), "schema", schema->name);
        cli_print(call, "%s has the schema %.*s as of revision %lld", scene.name,
                  SCN_FMT(schema->name), cli_count(call->result, "revision"));
    }
    scn_schema_release(schema);
    return ok;
}
