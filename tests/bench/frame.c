// bench-frame SCENE SECONDS: an editor at 60 frames a second, which drags an entity of its own. It
// prints, as JSON, what its calls took while others were editing. The invite is in SCENESYNC_URL.
#include <scenesync/scenesync.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define HERTZ 60
#define PLAYS 9
#define PATIENCE_MS 600000
#define HEIGHT "Lift.Height" // no vector, so that load.c can tell it from its own edits

static double now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void sleep_until(double deadline) {
    double left = deadline - now_ms();
    if (left > 0) {
        nanosleep(&(struct timespec){.tv_nsec = (long)(left * 1e6)}, NULL);
    }
}

static void require(bool condition) {
    if (!condition) {
        fprintf(stderr, "%s\n", scn_last_error());
        exit(1);
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double percentile(double *times, size_t count, size_t percent) {
    qsort(times, count, sizeof *times, ascending);
    return times[(count - 1) * percent / 100];
}

static size_t count_kind(const scn_event *event, scn_event_kind kind) {
    size_t count = 0;
    for (; event; event = event->next) {
        count += event->kind == kind;
    }
    return count;
}

static double time_play(scn_level *level) {
    double times[PLAYS];
    for (size_t i = 0; i < PLAYS; i++) {
        double start = now_ms();
        scn_level *game = scn_level_play(level);
        times[i] = now_ms() - start;
        require(game && scn_level_close(game));
    }
    return percentile(times, PLAYS, 100);
}

int main(int argc, char **argv) {
    size_t frames = argc == 3 ? HERTZ * strtoul(argv[2], NULL, 10) : 0;
    if (frames == 0) {
        fputs("usage: bench-frame SCENE SECONDS\n", stderr);
        return 2;
    }
    scn_level *level =
        scn_level_open(&(scn_level_desc){.invite = getenv("SCENESYNC_URL"), .name = argv[1]});
    require(scn_level_wait(level, PATIENCE_MS));
    const char *own = scn_level_create(level, &(scn_entity_desc){.id = "1"});
    require(own && scn_level_set_double(level, own, HEIGHT, 0) &&
            scn_level_wait(level, PATIENCE_MS));
    while (!count_kind(scn_level_update(level), SCN_EVENT_READY)) {
    }
    fputs("ready\n", stderr);
    for (double end = now_ms() + PATIENCE_MS;
         !count_kind(scn_level_update(level), SCN_EVENT_CHANGED) && now_ms() < end;) {
        sleep_until(now_ms() + 1);
    }

    double *updates = calloc(2 * frames, sizeof *updates);
    require(updates);
    double *edits = updates + frames;
    size_t changes = 0;
    double first = now_ms();
    scn_level_begin_drag(level);
    for (size_t i = 0; i < frames; i++) {
        sleep_until(first + (double)i * 1000 / HERTZ);
        double start = now_ms();
        const scn_event *events = scn_level_update(level);
        updates[i] = now_ms() - start;
        changes += count_kind(events, SCN_EVENT_CHANGED);
        start = now_ms();
        require(scn_level_set_double(level, "1", HEIGHT, (double)i + 1));
        edits[i] = now_ms() - start;
    }
    scn_level_end_drag(level);
    printf("{\"p50\": %f, \"p99\": %f, \"most\": %f, \"edit_p99\": %f, \"changes\": %f, \"play\": "
           "%f}\n",
           percentile(updates, frames, 50), percentile(updates, frames, 99),
           percentile(updates, frames, 100), percentile(edits, frames, 99),
           (double)changes / (double)frames, time_play(level));
    free(updates);
    require(scn_level_wait(level, PATIENCE_MS) && scn_level_close(level));
    return 0;
}
