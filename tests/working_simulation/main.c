// Each seed is a day of three designers who save over working files, reopen now and then, and use
// git, through crashes, full disks, cuts, locks and a server that refuses their work. Throughout,
// - the server hears of no change that its author did not make, and of none twice;
// - with Hazel's editor and no git, a move conflicts only with a value the editor had not seen;
// - a file that is git's for now is not overwritten.
// After the calm that follows, every saved edit is in a revision or a conflict, unless its author
// destroyed it, and every file holds the server's level.
#include "tests/simulation/chance.h"
#include "tests/simulation/seeds.h"
#include "tests/working_simulation/designer.h"

#include <stdio.h>

enum {
    TEAM = 3,
    FIRST_PROPS = 13,
};

// How rare each of these is on this day; 0 for never.
typedef struct weather {
    size_t cuts, crashes, faults, refusals, locks, git, stops;
} weather;

static struct {
    size_t saves, edits, conflicts, holds, reported, crashes;
} totals;

static size_t odds(size_t least) {
    return one_in(3) ? 0 : least + below(3 * least);
}

static void set_archived(office *o, bool archived) {
    tell(o, "the scene %s the archive", archived ? "goes into" : "leaves");
    office_ask(o, json_pack("{ss sb}", "type", "archive", "archived", archived));
}

static void lock_something(office *o) {
    char id[24];
    const level *live = &o->oracle.server;
    (void)snprintf(id, sizeof id, "%llu", (unsigned long long)live->props[below(3)].id);
    tell(o, "%s is locked", id);
    office_ask(
        o, json_pack("{ss s[s] si}", "type", "lock", "entities", id, "seconds", 1 + (int)below(8)));
}

static void bad_luck(office *o, machine *m, const weather *day) {
    if (one_in(day->cuts)) {
        machine_cut(m);
    }
    if (one_in(day->crashes)) {
        totals.crashes++;
        m->disk.fuse = 1 + below(12);
    }
    if (one_in(day->faults)) {
        m->disk.faults = 1 + below(6);
    }
    if (one_in(day->stops)) {
        tell(o, "%s stops scenesync", m->disk.name);
        machine_stop(m);
    }
    if (one_in(day->refusals)) {
        set_archived(o, one_in(2));
    }
    if (one_in(day->locks)) {
        lock_something(o);
    }
}

static void step(office *o, designer *d, const weather *day) {
    machine *m = &d->machine;
    o->now += 1 + (int64_t)below(one_in(8) ? 3000 : 200);
    bad_luck(o, m, day);
    if (!m->working && one_in(2)) {
        machine_start(m, (scn_working_options){.patient = !one_in(3)});
    }
    if (one_in(2)) {
        machine_connect(m);
    }
    if (one_in(6)) {
        designer_reopen(d);
    }
    if (one_in(3)) {
        designer_edit_and_save(d);
    }
    if (one_in(day->git)) {
        designer_use_git(d);
    }
    if (!one_in(4)) {
        machine_take_turn(m);
    }
    for (size_t rounds = below(4); rounds; rounds--) {
        machine_talk(m, below(4), below(8));
    }
    if (m->working && scn_working_get_status(m->working).hold && one_in(2)) {
        designer_settle_hold(d);
    }
}

static void calm(office *o, designer *team) {
    tell(o, "calm");
    set_archived(o, false);
    for (designer *d = team; d < team + TEAM; d++) {
        designer_come_back(d);
        designer_come_back(d);
        for (size_t holds = 0; designer_settle_hold(d); holds++) {
            if (holds > 2) {
                broken("a hold of %s's never ends", d->machine.disk.name);
            }
        }
    }
    for (designer *d = team; d < team + TEAM; d++) {
        scn_working_state state = machine_run(&d->machine, SCN_DECIDE_NOTHING, NULL).state;
        level file = level_read(scn_buf_str(&d->machine.file));
        if (state != SCN_WORKING_IN_STEP || !level_equal(&file, &o->oracle.server)) {
            broken("%s's file is not the server's level, in state %d", d->machine.disk.name,
                   (int)state);
        }
    }
}

static void simulate(uint64_t seed, bool verbose) {
    static const char *const names[TEAM] = {"ada", "ben", "cy"};
    chance_start(seed);
    office o = {.now = 1700000000000, .verbose = verbose};
    weather day = {odds(8), odds(12), odds(15), odds(10), odds(10), odds(3), odds(6)};
    saving_order order = day.git || !one_in(2) ? REVERSED : one_in(2) ? SORTED : KEPT;
    o.oracle.bases_are_known = order == REVERSED && !day.git;
    for (uint64_t i = 0; i < FIRST_PROPS; i++) {
        level_add(&o.oracle.server, (prop){.id = 7100000001111111000 + i});
    }
    char tokens[TEAM][SCN_TOKEN_SIZE];
    office_open(&o, names, TEAM, tokens);
    designer team[TEAM];
    for (size_t i = 0; i < TEAM; i++) {
        team[i] = (designer){.order = order};
        designer_arrive(&team[i], &o, names[i], tokens[i], day.git > 0);
    }
    for (size_t steps = 40 + below(100); steps; steps--) {
        step(&o, &team[below(TEAM)], &day);
    }
    calm(&o, team);
    oracle_assert_nothing_is_lost(&o.oracle);

    totals.edits += o.oracle.edits.count;
    totals.reported += o.oracle.reported;
    totals.conflicts += o.oracle.conflicts;
    for (designer *d = team; d < team + TEAM; d++) {
        totals.saves += d->saves;
        totals.holds += d->holds;
        designer_leave(d);
    }
    office_close(&o);
}

int main(int argc, char **argv) {
    if (!run_seeds(argc, argv, simulate)) {
        return 2;
    }
    printf("%zu saves, %zu edits, %zu power failures, %zu holds, %zu conflicts, %zu deletes "
           "reported as not sent; nothing lost\n",
           totals.saves, totals.edits, totals.crashes, totals.holds, totals.conflicts,
           totals.reported);
    return 0;
}
