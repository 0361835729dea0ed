// bench-load [--drag] SCENE ENTITIES CLIENTS EDITORS HERTZ SECONDS [EDITS]: edits a generated level
// from thin clients, waits until every client has every edit, and prints what it saw as JSON. With
// HERTZ 0 each editor keeps 64 edits in flight. The invite is in SCENESYNC_URL. peer/load.js is its
// twin. With --drag, each editor moves one entity by previews, and commits as often as the library
// does. IN_FLIGHT in the environment replaces the 64.
#include "common/base/number.h"
#include "tests/bench/thin_client.h"

#include <stdio.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    COMMIT_MS = 1200,
    BUCKET_NS = 10000,
    BUCKETS = 1000000,
    PATIENCE_SECONDS = 120
};

// As level.py numbers its entities.
static const uint64_t first_id = 1000000000000000000ULL, id_step = 7919000000037ULL;

typedef struct client {
    thin_client link;
    uint64_t sent;
    uint64_t acknowledged;
    uint64_t due;
    SCN_VECTOR(uint64_t) steps; // when each step of its drag was sent
    size_t *steps_seen;         // of each editor's
} client;

static struct {
    const char *scene;
    bool drag;
    uint64_t commits;
    uint64_t entities, client_count, editors, hertz, seconds, most_edits, in_flight;
    client *clients;
    SCN_VECTOR(uint64_t) sent_at;
    uint64_t arrivals;
    uint32_t latencies[BUCKETS];
    uint64_t latency_count;
    scn_buf message;
} run = {.most_edits = UINT64_MAX, .in_flight = 64};

static uint64_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

// The new position says which edit this is and whose, and differs from any earlier run's.
static void edit(client *c, uint64_t now) {
    static long process;
    process = process ? process : getpid();
    uint64_t editor = (uint64_t)(c - run.clients);
    uint64_t entity = (c->sent++ * run.editors + editor) % run.entities;
    const uint64_t numbers[] = {c->sent,           (uint64_t)process << 16 | editor,
                                c->sent,           first_id + entity * id_step,
                                run.sent_at.count, editor,
                                (uint64_t)process};
    static const char *const before[] = {"\",\"id\":",
                                         ",\"batch\":\"",
                                         ":",
                                         "\"}\nChanges:\n  - Set: ",
                                         "\n    Path: TransformComponent.Translation\n    To: [",
                                         ", ",
                                         ", "};
    scn_buf_set_len(&run.message, 0);
    scn_buf_add_text(&run.message, "{\"type\":\"submit\",\"scene\":\"");
    scn_buf_add_text(&run.message, run.scene);
    for (size_t i = 0; i < SCN_COUNT(numbers); i++) {
        scn_buf_add_text(&run.message, before[i]);
        scn_buf_add_u64(&run.message, numbers[i]);
    }
    scn_buf_add_text(&run.message, "]\n");
    thin_queue(&c->link, scn_buf_str(&run.message));
    SCN_PUSH(run.sent_at, now);
}

// Sends the drag's next position, which is the number of the step.
static void drag(client *c, uint64_t now) {
    unsigned long long editor = (unsigned long long)(c - run.clients);
    SCN_PUSH(c->steps, now);
    SCN_PUSH(run.sent_at, now);
    bool commits = (c->steps.count + editor) % (run.hertz * COMMIT_MS / 1000) == 0;
    for (int submit = 0; submit <= commits; submit++) {
        scn_buf_set_len(&run.message, 0);
        scn_buf_format(&run.message, "{\"type\":\"%s\",\"scene\":\"%s\",\"id\":%llu",
                       submit ? "submit" : "preview", run.scene, (unsigned long long)++c->sent);
        if (submit) {
            scn_buf_format(&run.message, ",\"batch\":\"%dd%llu:%zu\"", getpid(), editor,
                           c->steps.count);
        }
        scn_buf_format(&run.message,
                       "}\nChanges:\n  - Set: %llu\n    Path: TransformComponent.Translation\n"
                       "    To: [%zu, %llu, %d]\n",
                       first_id + editor * id_step, c->steps.count, editor, getpid());
        thin_queue(&c->link, scn_buf_str(&run.message));
    }
    run.commits += commits;
}

static void count_latency(uint64_t nanoseconds) {
    uint64_t bucket = nanoseconds / BUCKET_NS;
    run.latencies[bucket < BUCKETS ? bucket : BUCKETS - 1]++;
    run.latency_count++;
}

// A step that the server dropped for a newer one counts as arriving with that one.
static void see_step(const client *c, scn_str event, uint64_t now) {
    char *at = memrchr(event.ptr, '[', event.len);
    uint64_t step = at ? strtoull(at + 1, &at, 10) : 0;
    uint64_t editor = at ? strtoull(at + 1, NULL, 10) : 0;
    if (editor >= run.editors || step > run.clients[editor].steps.count) {
        give_up("a step that nobody sent", event);
    }
    for (size_t *seen = &c->steps_seen[editor]; *seen < step; ++*seen) {
        count_latency(now - run.clients[editor].steps.items[*seen]);
        run.arrivals++;
    }
}

static bool has_everyone_everything(void) {
    bool answered = true;
    for (size_t i = 0; run.drag && i < run.editors; i++) {
        answered &= run.clients[i].acknowledged == run.clients[i].sent;
    }
    return answered && run.arrivals == run.sent_at.count * (run.client_count - run.drag);
}

static void arrive(const client *c, scn_str event, uint64_t now) {
    char *at = memrchr(event.ptr, '[', event.len);
    if (!at) {
        return; // frame.c's own drag
    }
    uint64_t number = strtoull(at + 1, &at, 10);
    if (number >= run.sent_at.count) {
        give_up("an edit that nobody sent", event);
    }
    run.arrivals++;
    if (strtoull(at + 1, NULL, 10) == (uint64_t)(c - run.clients)) {
        return;
    }
    count_latency(now - run.sent_at.items[number]);
}

static void hear(client *c) {
    thin_read(&c->link);
    uint64_t now = now_ns();
    for (scn_str message; thin_next(&c->link, &message);) {
        if (scn_str_starts(message, "{\"type\":\"ok\"")) {
            c->acknowledged++;
        } else if (scn_str_starts(message, "{\"type\":\"preview\"")) {
            see_step(c, message, now);
        } else if (!run.drag && scn_str_starts(message, "{\"type\":\"revision\"")) {
            arrive(c, message, now);
        }
    }
    thin_flush(&c->link);
}

static void send_what_is_due(uint64_t now) {
    for (client *c = run.clients; c < run.clients + run.editors; c++) {
        while (run.sent_at.count < run.most_edits &&
               (run.hertz ? c->due <= now : c->sent - c->acknowledged < run.in_flight)) {
            (run.drag ? drag : edit)(c, now);
            c->due += run.hertz ? 1000000000 / run.hertz : 0;
        }
        thin_flush(&c->link);
    }
}

static double percentile_ms(double share) {
    size_t bucket = 0;
    for (uint64_t seen = run.latencies[0]; (double)seen < share * (double)run.latency_count;) {
        seen += run.latencies[++bucket];
    }
    return (double)(bucket + 1) * BUCKET_NS / 1e6;
}

static void join_all(int poll, const scn_invite *invite) {
    run.clients = scn_alloc(run.client_count * sizeof *run.clients);
    scn_buf_format(&run.message, "{\"type\":\"open\",\"id\":0,\"scene\":\"%s\",\"live\":true%s}",
                   run.scene, run.drag ? ",\"previews\":true" : "");
    for (client *c = run.clients; c < run.clients + run.client_count; c++) {
        c->steps_seen = scn_alloc(run.editors * sizeof *c->steps_seen);
        thin_connect(&c->link, invite);
        thin_call(&c->link, scn_buf_str(&run.message));
        epoll_ctl(poll, EPOLL_CTL_ADD, c->link.socket, &(struct epoll_event){EPOLLIN, {.ptr = c}});
    }
}

static uint64_t drive(int poll) {
    uint64_t start = now_ns();
    uint64_t stop = start + run.seconds * 1000000000;
    for (uint64_t i = 0; run.hertz && i < run.editors; i++) {
        run.clients[i].due = start + i * 1000000000 / run.hertz / run.editors;
    }
    for (uint64_t now = start;; now = now_ns()) {
        if (now < stop && run.sent_at.count < run.most_edits) {
            send_what_is_due(now);
        } else if (has_everyone_everything()) {
            return now - start;
        } else if (now > stop + PATIENCE_SECONDS * 1000000000ULL) {
            give_up("lost", SCN_STR("not every client got every edit"));
        }
        struct epoll_event ready[64];
        int count = epoll_wait(poll, ready, SCN_COUNT(ready), 1);
        for (int i = 0; i < count; i++) {
            hear(ready[i].data.ptr);
        }
    }
}

int main(int argc, char **argv) {
    uint64_t *const settings[] = {&run.entities, &run.client_count, &run.editors,
                                  &run.hertz,    &run.seconds,      &run.most_edits};
    run.drag = argc > 1 && strcmp(argv[1], "--drag") == 0;
    argc -= run.drag;
    argv += run.drag;
    scn_invite invite;
    bool usable = (argc == 7 || argc == 8) &&
                  scn_invite_parse(scn_str_of(getenv("SCENESYNC_URL")), &invite, NULL);
    for (int i = 2; usable && i < argc; i++) {
        usable = scn_parse_u64(scn_str_of(argv[i]), settings[i - 2]);
    }
    const char *in_flight = getenv("IN_FLIGHT");
    usable = usable && (!in_flight || scn_parse_u64(scn_str_of(in_flight), &run.in_flight));
    if (!usable || !run.entities || !run.editors || run.editors > run.client_count ||
        (run.drag && !run.hertz)) {
        give_up(
            "usage",
            SCN_STR("bench-load [--drag] SCENE ENTITIES CLIENTS EDITORS HERTZ SECONDS [EDITS]"));
    }
    run.scene = argv[1];
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});

    int poll = epoll_create1(0);
    join_all(poll, &invite);
    (void)fprintf(stderr, "ready\n");
    double seconds = (double)drive(poll) / 1e9;
    printf("{\"edits\": %zu, \"seconds\": %f, \"p50\": %f, \"p99\": %f}\n",
           run.drag ? (size_t)run.commits : run.sent_at.count, seconds, percentile_ms(0.5),
           percentile_ms(0.99));
    for (size_t i = 0; i < run.client_count; i++) {
        thin_close(&run.clients[i].link);
    }
    return 0;
}
