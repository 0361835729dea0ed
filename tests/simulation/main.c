// Each seed is one studio's day: edits, bad luck, and then calm, after which nothing may be
// missing.
#include "tests/simulation/drags.h"
#include "tests/simulation/seeds.h"
#include "tests/simulation/world.h"

#include <stdio.h>

// How rare each kind of bad luck is on this day; 0 for never. Days differ, since a storm of one
// kind hides what only another brings out.
typedef struct weather {
    size_t cuts, crashes, faults, restores, trims, copies, commands, drags;
} weather;

static struct {
    uint64_t works, revisions, power_failures, restores, previews, conflicts;
} totals;

void say(const world *w, const char *format, ...) {
    if (!w->verbose) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

static size_t odds(size_t least) {
    return one_in(3) ? 0 : least + below(3 * least);
}

static void bad_luck(world *w, workspace *s, const weather *day) {
    disk *victim = one_in(2) ? &w->disk : &s->disk;
    if (one_in(day->cuts)) {
        workspace_cut(s);
    }
    if (one_in(day->crashes)) {
        totals.power_failures++;
        victim->fuse = 1 + below(12);
        if (one_in(2)) {
            victim == &w->disk ? server_crash(w) : workspace_crash(s);
        }
    }
    if (one_in(day->faults)) {
        victim->faults = 1 + below(10);
    }
    if (one_in(day->restores)) {
        server_back_up(w);
    } else if (one_in(day->restores)) {
        server_restore(w);
    }
    if (one_in(day->trims)) {
        server_trim(w);
    }
    if (one_in(day->copies)) {
        workspace_copy(&w->workspaces[DESIGNERS], s);
    }
}

static void step(world *w, const weather *day) {
    workspace *s = &w->workspaces[below(WORKSPACES)];
    w->now += (int64_t)below(one_in(20) ? 4000 : 50);
    bad_luck(w, s, day);
    if (one_in(4)) {
        server_start(w);
    }
    if (one_in(3)) {
        workspace_start(s);
    }
    if (one_in(2)) {
        workspace_connect(s);
    }
    if (one_in(day->drags)) {
        drag_on(s);
    } else if (one_in(3)) {
        workspace_edit(s);
    }
    if (one_in(day->commands)) {
        workspace_command(s);
    }
    if (!one_in(3)) {
        workspace_send(s, 1 + below(4));
    }
    for (size_t jobs = below(5); jobs && server_work(w);) {
        jobs--;
    }
    if (!one_in(3)) {
        workspace_receive(s, 1 + below(8));
    }
    server_turn(w);
    totals.previews += day->drags && drag_shows_previews(s);
    // Now and then, since a later snapshot would put a wrong mirror right.
    if (one_in(4)) {
        workspace_assert_mirrors_the_conflicts(s);
    }
}

static bool is_settled(const workspace *s) {
    scn_replica_view(s->replica, NULL); // only a scene in memory is compared with the server's
    scn_replica_status status = scn_replica_get_status(s->replica);
    return status.settled && !scn_replica_deadline(s->replica) &&
           status.revision == s->world->model.history.revision;
}

static void calm(world *w) {
    say(w, "calm");
    w->disk.fuse = w->disk.faults = w->drifts = 0;
    for (size_t round = 0, quiet = 0; quiet < 2; round++) {
        server_start(w);
        bool busy = false;
        for (workspace *s = w->workspaces; s < w->workspaces + WORKSPACES && s->exists; s++) {
            s->disk.fuse = s->disk.faults = 0;
            workspace_start(s);
            drag_commit(s);
            workspace_connect(s);
            busy |= workspace_send(s, SIZE_MAX);
            server_settle(w);
            busy |= workspace_receive(s, SIZE_MAX);
            busy |= !s->replica || !is_settled(s);
            if (round > 200 && busy) {
                broken("%s never settles: %s", s->disk.name,
                       scn_replica_get_status(s->replica).stuck.message);
            }
        }
        quiet = busy ? 0 : quiet + 1;
        w->now += 1000;
    }
}

static void assert_nothing_is_missing(world *w) {
    for (size_t i = 0; i < w->model.works.count; i++) {
        const work *made = &w->model.works.items[i];
        if (made->handed_over && !model_has(&w->model, i) && !model_has_by_proxy(&w->model, i)) {
            broken("work %zu is in no revision", i);
        }
    }
    for (workspace *s = w->workspaces; s < w->workspaces + WORKSPACES && s->exists; s++) {
        scn_scene *view = scn_replica_live_view(s->replica, NULL);
        if (!view) {
            broken("%s has no scene", s->disk.name);
        }
        assert_agrees(&w->model, view, s->disk.name);
        workspace_assert_mirrors_the_conflicts(s);
    }
    server_assert_lists_the_conflicts(w);
    server_assert_exports_the_history(w);
    server_assert_undo_reverses_a_dismissal(w);
}

static void found(world *w) {
    static const char *const names[WORKSPACES] = {"first", "second", "third", "copy"};
    disk_attach(&w->disk, "server");
    disk_attach(&w->backup, "backup");
    server_found(w);
    for (size_t i = 0; i < WORKSPACES; i++) {
        workspace *s = &w->workspaces[i];
        *s = (workspace){.world = w, .exists = i < DESIGNERS, .token = w->tokens[i % DESIGNERS]};
        disk_attach(&s->disk, names[i]);
    }
}

static void dissolve(world *w) {
    w->verbose = false;
    for (workspace *s = w->workspaces; s < w->workspaces + WORKSPACES; s++) {
        workspace_crash(s);
        disk_detach(&s->disk);
        free(s->works.items);
    }
    server_crash(w);
    disk_detach(&w->disk);
    disk_detach(&w->backup);
    model_free(&w->model);
    history_free(&w->backed_up);
    free(w->tasks.items);
}

static void simulate(uint64_t seed, bool verbose) {
    chance_start(seed);
    world w = {.now = 1700000000000, .verbose = verbose};
    weather day = {odds(12), odds(20), odds(20), odds(20),
                   odds(40), odds(30), odds(8),  one_in(2) ? 2 : 0};
    w.drifts = one_in(4) ? 10 + below(30) : 0;
    found(&w);
    for (size_t steps = 60 + below(120); steps; steps--) {
        step(&w, &day);
    }
    calm(&w);
    assert_nothing_is_missing(&w);
    totals.works += w.model.works.count;
    totals.revisions += (uint64_t)w.model.history.revision;
    totals.conflicts += json_array_size(w.model.history.conflicts);
    totals.restores += w.restored;
    dissolve(&w);
}

int main(int argc, char **argv) {
    if (!run_seeds(argc, argv, simulate)) {
        return 2;
    }
    printf("%llu edits, %llu revisions, %llu previews, %llu power failures, "
           "%llu with a "
           "restore; %llu conflicts left open, nothing lost\n",
           (unsigned long long)totals.works, (unsigned long long)totals.revisions,
           (unsigned long long)totals.previews, (unsigned long long)totals.power_failures,
           (unsigned long long)totals.restores, (unsigned long long)totals.conflicts);
    return 0;
}
