// test-puppet SCENE [FILE to publish]: an editor driven over standard input. A command is one line
// of words between tabs. Its answer is lines of the same shape, and last "ok" or "failed". It takes
// the locale from the environment and leaves SIGPIPE fatal, as a host may.
#include <scenesync/scenesync.h>

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_WORDS 8

static void print_field(const char *name, const char *text) {
    printf("\t%s=", name);
    for (; *text; text++) {
        putchar(*text == '\n' || *text == '\t' ? ' ' : *text);
    }
}

static void print_event(const scn_event *event) {
    static const char *const kinds[] = {"",         "ready",      "created",  "changed", "deleted",
                                        "conflict", "resolved",   "presence", "left",    "locked",
                                        "unlocked", "connection", "history",  "reply",   "notice"};
    printf("kind=%s\tid=%lld\trevision=%lld", kinds[event->kind], (long long)event->id,
           (long long)event->revision);
    print_field("entity", event->entity);
    print_field("user", event->user);
    print_field("text", event->text);
    print_field("code", event->code);
    print_field("path", event->path);
    print_field("incoming", event->incoming);
    print_field("body", event->body);
    print_field("selection", "");
    for (size_t i = 0; i < event->selection_count; i++) {
        printf("%s%s", i ? "," : "", event->selection[i]);
    }
    printf("\town=%d\tcomponents=", event->own);
    for (size_t i = 0; i < event->component_count; i++) {
        printf("%s%s", i ? "," : "", event->components[i]);
    }
    putchar('\n');
}

static bool print_text(const char *text) {
    if (text) {
        printf("value=%s\n", text);
    }
    return text != NULL;
}

static bool print_number(int64_t number) {
    printf("value=%lld\n", (long long)number);
    return number != 0;
}

static void print_status(const scn_level_status *status) {
    printf("ready=%d\tonline=%d\tunstored=%zu\tunsent=%zu\tentities=%zu\tpoint=%s", status->ready,
           status->online, status->unstored, status->unsent, status->entities,
           localeconv()->decimal_point);
    print_field("user", status->user);
    print_field("problem", status->problem ? status->problem : "");
    putchar('\n');
}

static long number(const char *text) {
    return text ? strtol(text, NULL, 10) : 0;
}

static bool halve(scn_level *level, const char *id, const char *path) {
    float values[3];
    if (!scn_level_get_floats(level, id, path, values, 3)) {
        return false;
    }
    values[0] /= 2;
    return scn_level_set_floats(level, id, path, values, 3);
}

#define IS(name) (strcmp(words[0], name) == 0)

static bool run_fallible(scn_level *level, const char *const *words) {
    const scn_entity_desc named = {.name = words[1]};
    return IS("wait")      ? scn_level_wait(level, (int)number(words[1]))
           : IS("get")     ? print_text(scn_level_get_yaml(level, words[1], words[2]))
           : IS("set")     ? scn_level_set_yaml(level, words[1], words[2], words[3])
           : IS("halve")   ? halve(level, words[1], words[2])
           : IS("create")  ? print_text(scn_level_create(level, &named))
           : IS("delete")  ? scn_level_delete(level, words[1])
           : IS("commit")  ? scn_level_commit(level)
           : IS("undo")    ? scn_level_undo(level)
           : IS("redo")    ? scn_level_redo(level)
           : IS("lock")    ? print_number(scn_level_lock(level, words[1], 0))
           : IS("unlock")  ? print_number(scn_level_unlock(level, words[1]))
           : IS("take")    ? print_number(scn_level_resolve(level, number(words[1]), true))
           : IS("history") ? print_number(scn_level_history(level, words[1], 0, 0))
                           : print_number(scn_level_ask(level, words[0], words[1]));
}

static bool run(scn_level *level, const char *const *words, size_t count) {
    if (IS("frame")) {
        for (const scn_event *event = scn_level_update(level); event; event = event->next) {
            print_event(event);
        }
    } else if (IS("status")) {
        print_status(scn_level_get_status(level));
    } else if (IS("begin")) {
        scn_level_begin(level, words[1]);
    } else if (IS("drag")) {
        scn_level_begin_drag(level);
    } else if (IS("drop")) {
        scn_level_end_drag(level);
    } else if (IS("select")) {
        scn_level_select(level, words + 1, count - 1);
    } else {
        return run_fallible(level, words);
    }
    return true;
}

int main(int argc, char **argv) {
    setlocale(LC_ALL, "");
    signal(SIGPIPE, SIG_DFL);
    const char *file = argc > 2 ? argv[2] : NULL;
    scn_level *level = scn_level_open(&(scn_level_desc){.invite = getenv("SCENESYNC_URL"),
                                                        .name = argv[1],
                                                        .store = getenv("PUPPET_STORE"),
                                                        .file = file,
                                                        .publish = file != NULL});
    char *line = NULL;
    for (size_t capacity = 0; level && getline(&line, &capacity, stdin) > 0;) {
        const char *words[MOST_WORDS] = {""};
        size_t count = 0;
        for (char *word = strtok(line, "\t\n"); word && count < MOST_WORDS;
             word = strtok(NULL, "\t\n")) {
            words[count++] = word;
        }
        if (run(level, words, count)) {
            puts("ok");
        } else {
            printf("failed\t%s\t%s\n", scn_last_code(), scn_last_error());
        }
        fflush(stdout);
    }
    free(line);
    struct sigaction action;
    sigset_t blocked;
    sigaction(SIGPIPE, NULL, &action);
    sigprocmask(SIG_SETMASK, NULL, &blocked);
    bool undisturbed = action.sa_handler == SIG_DFL && !sigismember(&blocked, SIGPIPE);
    return level && scn_level_close(level) && undisturbed ? 0 : 1;
}
