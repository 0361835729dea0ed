// bench-join SCENE: joins from nothing, as far as being able to read any entity, and prints how
// long that took, how much of it went on connecting, and how many entities it has.
// The invite is in SCENESYNC_URL.
#include "client/net/remote.h"
#include "common/scene/scene.h"

#include <stdio.h>
#include <uv.h>

static scn_scene *join(scn_remote *remote, const char *name, scn_error *error) {
    scn_message request = scn_message_new("open");
    json_object_set_new(request.header, "scene", json_string(name));
    scn_message reply;
    scn_scene *scene = NULL;
    if (scn_remote_call(remote, &request, &reply, error)) {
        const char *text = json_string_value(json_object_get(reply.header, "schema_text"));
        scn_schema *schema = scn_schema_read(scn_str_of(text), NULL, error);
        scn_read_options options = {.file = name,
                                    .schema = schema,
                                    .dialect = scn_get_str(reply.header, "dialect"),
                                    .spare = &reply.body};
        scene = schema ? scn_scene_read(scn_buf_str(&reply.body), &options, error) : NULL;
        scn_schema_release(schema);
    }
    scn_message_free(&reply);
    return scene;
}

int main(int argc, char **argv) {
    uint64_t start = uv_hrtime();
    scn_error error = {SCN_BAD_INPUT, "usage: bench-join SCENE"};
    scn_invite invite;
    scn_remote *remote = NULL;
    if (argc == 2 && scn_invite_parse(scn_str_of(getenv("SCENESYNC_URL")), &invite, &error)) {
        remote = scn_remote_connect(&invite, 0, &error);
    }
    uint64_t connected = uv_hrtime();
    scn_scene *scene = remote ? join(remote, argv[1], &error) : NULL;
    if (scene) {
        printf("{\"seconds\": %f, \"connecting\": %f, \"entities\": %zu}\n",
               (double)(uv_hrtime() - start) / 1e9, (double)(connected - start) / 1e9,
               scn_scene_count(scene));
    } else {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    int code = scene ? 0 : 1;
    scn_scene_free(scene);
    scn_remote_close(remote);
    return code;
}
