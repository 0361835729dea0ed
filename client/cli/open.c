// open. Anyone on the machine can read a command line, so the browser is given only the path of a
// private file, and that file sends it on to the sign-in link.
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/project.h"
#include "client/platform/desktop.h"
#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/project/config.h"
#include "client/request/login.h"

// The result needs no escaping in HTML either.
static void add_field(scn_buf *url, const char *name, const char *value) {
    scn_buf_format(url, "%s=", name);
    for (; *value; value++) {
        bool is_letter = (*value | 0x20) >= 'a' && (*value | 0x20) <= 'z';
        if (is_letter || strchr("0123456789-._~/", *value)) {
            scn_buf_add_char(url, *value);
        } else {
            scn_buf_format(url, "%%%02X", (unsigned char)*value);
        }
    }
}

// The server's own machine may use plain HTTP, which spares it the warning about a certificate.
static void add_address(scn_buf *url, const scn_invite *invite) {
    static const char *const loopback[] = {"127.0.0.1", "localhost", "::1", NULL};
    bool is_local = invite->fingerprint[0] && scn_str_among(scn_str_of(invite->host), loopback);
    scn_buf_add_text(url, invite->plain || is_local ? "http://" : "https://");
    scn_invite_write_address(invite, url);
    scn_buf_format(url, "%s/", invite->prefix);
}

static bool add_place(cli_call *call, scn_buf *url) {
    char *root = scn_project_find_root(".");
    bool in_project = root || cli_has(call, "project");
    free(root);
    cli_scene scene;
    if (cli_argument(call, 0)) {
        if (!cli_find_scene(call, cli_argument(call, 0), &scene)) {
            return false;
        }
        scn_message request = cli_request("checkpoints", &scene); // is there such a scene?
        add_field(url, "scene", scene.name);
        return cli_ask(call, &request);
    }
    const char *project = in_project ? cli_find_project(call, "a SCENE") : NULL;
    if (project) {
        add_field(url, "project", project);
    }
    return (project || !in_project) && cli_connect(call);
}

static bool show(cli_call *call, const char *address, scn_str place) {
    scn_buf page = {0};
    scn_buf_format(&page,
                   "<!doctype html>\n<title>scenesync</title>\n"
                   "<meta http-equiv=\"refresh\" content=\"0; url=%s#",
                   address);
    add_field(&page, "token", call->session.invite.token);
    scn_buf_format(&page, "%s%.*s\">\n", place.len > 0 ? "&amp;" : "", SCN_FMT(place));
    char *settings = scn_config_folder(&call->error);
    char *folder = settings ? scn_filepath_resolve(settings, &call->error) : NULL;
    char *file = folder ? scn_filepath_join(folder, SCN_SIGN_IN_PAGE) : NULL;
    bool ok = file && scn_folder_make(folder, &call->error) &&
              scn_file_write_private(file, scn_buf_str(&page), &call->error) &&
              scn_desktop_show_page(file, &call->error);
    free(file);
    free(folder);
    free(settings);
    scn_buf_free(&page);
    return ok;
}

bool cli_open(cli_call *call) {
    scn_buf place = {0};
    scn_buf url = {0};
    bool ok = add_place(call, &place);
    if (ok) {
        add_address(&url, &call->session.invite);
        ok = show(call, url.ptr, scn_buf_str(&place));
    }
    if (ok) {
        scn_buf_format(&url, "%s%.*s", place.len > 0 ? "#" : "", SCN_FMT(scn_buf_str(&place)));
        cli_print(call, "Opened %s in your browser", url.ptr);
        cli_set_result(call, json_pack("{ss}", "url", url.ptr));
    }
    scn_buf_free(&url);
    scn_buf_free(&place);
    return ok;
}
