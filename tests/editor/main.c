// The test editor as a program. With arguments it runs that one command, so `test-editor open FILE`
// tells whether Hazel loads a file. Without, it takes a command a line, its words parted by tabs,
// and answers each with a line that begins "ok" or "error".
#include "tests/editor/editor.h"

#include <stdio.h>
#include <string.h>

static bool answer(test_editor *editor, const char *const *words, size_t count) {
    const char *text = NULL;
    bool ok = test_editor_run(editor, words, count, &text);
    printf("%s ", ok ? "ok" : "error");
    for (; *text; text++) {
        putchar(*text == '\n' ? ' ' : *text);
    }
    putchar('\n');
    return fflush(stdout) == 0 && ok;
}

static void converse(test_editor *editor) {
    char line[4096];
    while (fgets(line, sizeof line, stdin)) {
        const char *words[4];
        size_t count = 0;
        for (char *word = strtok(line, "\t\n"); word && count < 4; word = strtok(NULL, "\t\n")) {
            words[count++] = word;
        }
        answer(editor, words, count);
    }
}

int main(int argc, char **argv) {
    test_editor *editor = test_editor_new();
    bool ok = true;
    if (argc > 1) {
        ok = answer(editor, (const char *const *)argv + 1, (size_t)argc - 1);
    } else {
        converse(editor);
    }
    test_editor_free(editor);
    return ok ? 0 : 1;
}
