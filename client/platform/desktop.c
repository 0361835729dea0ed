#include "client/platform/desktop.h"

#include "client/platform/system.h"

#include <uv.h>

bool scn_desktop_show_page(const char *file, scn_error *error) {
    char *browser = scn_environment("BROWSER");
    const char *arguments[] = {browser ? browser : scn_desktop_opener, file, NULL};
    uv_process_options_t options = {
        .file = arguments[0], .args = (char **)arguments, .flags = UV_PROCESS_DETACHED};
    uv_loop_t loop;
    uv_process_t process;
    int status = uv_loop_init(&loop);
    if (status == 0) {
        status = uv_spawn(&loop, &process, &options);
        uv_close((uv_handle_t *)&process, NULL);
        uv_run(&loop, UV_RUN_DEFAULT);
        uv_loop_close(&loop);
    }
    if (status != 0) {
        scn_fail(error, SCN_IO, "cannot run %s: %s; set BROWSER, or open %s in a browser yourself",
                 arguments[0], uv_strerror(status), file);
    }
    free(browser);
    return status == 0;
}
