#include "client/git/command.h"

#include "client/platform/process.h"

bool scn_git_run(const char *folder, const char *const *words, scn_buf *output, scn_error *error) {
    static const char *const start[] = {"git", "--no-optional-locks", "--literal-pathspecs"};
    SCN_VECTOR(const char *) arguments = {0};
    for (size_t i = 0; i < SCN_COUNT(start); i++) {
        SCN_PUSH(arguments, start[i]);
    }
    for (size_t i = 0; words[i]; i++) {
        SCN_PUSH(arguments, words[i]);
    }
    SCN_PUSH(arguments, NULL);

    scn_process_result result = {0};
    bool ok = scn_process_run(arguments.items, folder, &result, error);
    if (ok && result.exit_code != 0) {
        const char *said = result.errors.ptr ? result.errors.ptr : "";
        ok = scn_fail(error, SCN_BAD_INPUT, "git %s: %.*s", words[0], (int)strcspn(said, "\r\n"),
                      said);
    }
    if (ok && output) {
        scn_buf_add(output, scn_buf_str(&result.output));
    }
    scn_buf_free(&result.output);
    scn_buf_free(&result.errors);
    free(arguments.items);
    return ok;
}

bool scn_git_text(const char *folder, const char *const *words, scn_arena *arena, scn_str *text,
                  scn_error *error) {
    scn_buf output = {0};
    bool ok = scn_git_run(folder, words, &output, error);
    if (scn_str_ends(scn_buf_str(&output), "\n")) {
        scn_buf_set_len(&output, output.len - 1);
    }
    *text = scn_buf_move(&output, arena);
    return ok;
}

scn_str scn_git_next_field(scn_str *rest, char separator) {
    const char *end = rest->len ? memchr(rest->ptr, separator, rest->len) : NULL;
    size_t length = end ? (size_t)(end - rest->ptr) : rest->len;
    scn_str field = scn_str_slice(*rest, 0, length);
    *rest = scn_str_slice(*rest, end ? length + 1 : length, rest->len);
    return field;
}
