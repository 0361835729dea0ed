#include "client/platform/process.h"

#include "client/platform/native.h"

enum {
    BLOCK_BYTES = 16 << 10
};

static void on_room_needed(uv_handle_t *pipe, size_t suggested, uv_buf_t *block) {
    (void)suggested;
    *block = uv_buf_init(scn_buf_reserve(pipe->data, BLOCK_BYTES), BLOCK_BYTES);
}

static void on_read(uv_stream_t *pipe, ssize_t count, const uv_buf_t *block) {
    (void)block;
    scn_buf *text = pipe->data;
    if (count < 0) {
        uv_close((uv_handle_t *)pipe, NULL);
    } else {
        scn_buf_set_len(text, text->len + (size_t)count);
    }
}

static void on_ended(uv_process_t *process, int64_t exit_code, int signal_number) {
    scn_process_result *result = process->data;
    result->exit_code = signal_number ? 128 + signal_number : (int)exit_code;
    uv_close((uv_handle_t *)process, NULL);
}

bool scn_process_run(const char *const *arguments, const char *folder, scn_process_result *result,
                     scn_error *error) {
    uv_loop_t loop;
    int status = uv_loop_init(&loop);
    if (status != 0) {
        return scn_fs_fail(error, status, "run", arguments[0]);
    }
    uv_pipe_t pipes[2];
    uv_stdio_container_t streams[3] = {{.flags = UV_IGNORE}};
    for (size_t i = 0; i < SCN_COUNT(pipes); i++) {
        uv_pipe_init(&loop, &pipes[i], 0);
        pipes[i].data = i == 0 ? &result->output : &result->errors;
        streams[i + 1].flags = UV_CREATE_PIPE | UV_WRITABLE_PIPE;
        streams[i + 1].data.stream = (uv_stream_t *)&pipes[i];
    }
    uv_process_options_t options = {.exit_cb = on_ended,
                                    .file = arguments[0],
                                    .args = (char **)arguments,
                                    .cwd = folder,
                                    .stdio_count = SCN_COUNT(streams),
                                    .stdio = streams};
    uv_process_t process = {.data = result};
    status = uv_spawn(&loop, &process, &options);
    for (size_t i = 0; i < SCN_COUNT(pipes); i++) {
        if (status != 0 || uv_read_start((uv_stream_t *)&pipes[i], on_room_needed, on_read) != 0) {
            uv_close((uv_handle_t *)&pipes[i], NULL);
        }
    }
    if (status != 0) {
        uv_close((uv_handle_t *)&process, NULL);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return status == 0 ||
           scn_fail(error, SCN_IO, "cannot run %s: %s; install it, or put it on PATH", arguments[0],
                    uv_strerror(status));
}
