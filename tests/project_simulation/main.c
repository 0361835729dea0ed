// project_simulation FIRST_SEED COUNT [--verbose]
// Each seed is one day: scenes are added, edited, moved, archived and brought back among a few
// paths, through cuts, crashes and restores. After the calm that follows,
// - every scene that anyone added is on the server, with every edit that was not refused and kept;
// - a scene that only one designer has placed is where they last put it, unless they were told;
// - every designer has exactly the server's scenes, each at its path.
#include "common/base/number.h"
#include "tests/project_simulation/studio.h"

#include <stdio.h>

static struct {
    size_t scenes, uncontested, restores;
} totals;

story *story_of(studio *s, const char *uid) {
    for (size_t i = 0; i < s->stories.count; i++) {
        if (strcmp(s->stories.items[i].uid, uid) == 0) {
            return &s->stories.items[i];
        }
    }
    SCN_PUSH(s->stories, (story){0});
    story *fresh = &s->stories.items[s->stories.count - 1];
    (void)snprintf(fresh->uid, sizeof fresh->uid, "%s", uid);
    return fresh;
}

static void bad_luck(studio *s, desk *d, size_t rarity) {
    if (one_in(rarity)) {
        desk_cut(d);
    }
    if (one_in(2 * rarity)) {
        (one_in(2) ? &s->disk : &d->disk)->fuse = 1 + below(8);
    }
    if (one_in(3 * rarity)) {
        s->disk.faults = 1 + below(6);
    }
    if (one_in(2 * rarity)) {
        host_back_up(s);
    } else if (one_in(2 * rarity)) {
        totals.restores += s->backed_up;
        host_restore(s);
    }
}

static void step(studio *s, size_t rarity) {
    desk *d = &s->desks[below(TEAM_SIZE)];
    s->now += 1 + (int64_t)below(one_in(10) ? 3000 : 120);
    bad_luck(s, d, rarity);
    if (one_in(3)) {
        host_start(s);
        desk_start(d);
    }
    if (one_in(2)) {
        desk_connect(d);
    }
    if (one_in(4)) {
        desk_act(d);
    }
    desk_send(d, below(8));
    host_work(s, below(12));
    desk_receive(d, below(12));
}

static void calm(studio *s) {
    narrate(s, "calm");
    s->disk.fuse = s->disk.faults = 0;
    for (size_t round = 0, quiet = 0; quiet < 12; round++) {
        bool busy = false;
        host_start(s);
        for (desk *d = s->desks; d < s->desks + TEAM_SIZE; d++) {
            d->disk.fuse = 0;
            // A replica that was refused tries again only on a new connection.
            if (quiet == 6) {
                desk_cut(d);
            }
            desk_start(d);
            desk_connect(d);
            busy |= desk_send(d, SIZE_MAX);
            host_work(s, SIZE_MAX);
            busy |= desk_receive(d, SIZE_MAX);
        }
        if (round > 500) {
            broken("the project never settles");
        }
        quiet = !busy || quiet == 6 ? quiet + 1 : quiet > 6 ? 7 : 0;
        s->now += 2000;
    }
}

static void assert_has_its_edits(studio *s, const story *told) {
    scn_message export = host_ask(s, json_pack("{ss ss}", "type", "export", "scene", told->uid));
    for (const char *at = told->marks.ptr; at && *at; at += strcspn(at, " ") + 1) {
        char id[24];
        (void)snprintf(id, sizeof id, "%.*s", (int)strcspn(at, " "), at);
        bool found = strstr(export.body.ptr, id) != NULL;
        for (size_t i = 0; told->was_archived && i < TEAM_SIZE; i++) {
            found = found || desk_keeps(&s->desks[i], told->uid, id);
        }
        if (!found) {
            broken("the entity %s of %s is lost", id, told->uid);
        }
    }
    scn_message_free(&export);
}

static void assert_is_in_place(studio *s, const json_t *entry) {
    const char *uid = scn_get_text(entry, "scene");
    const char *path = scn_get_text(entry, "path");
    bool archived = scn_get_bool(entry, "archived", false);
    const story *told = story_of(s, uid);
    if (told->mover && !told->contested &&
        (archived != told->archived || (!archived && strcmp(path, told->path) != 0))) {
        broken("%s is at %s%s, against the wish of %s", uid, path, archived ? ", archived" : "",
               told->mover->disk.name);
    }
    totals.uncontested += !told->contested;
    for (const desk *d = s->desks; d < s->desks + TEAM_SIZE; d++) {
        const scn_project_member *member = scn_roster_with_uid(d->roster, scn_str_of(uid));
        if (!member || member->wish.path ||
            !scn_str_is(scn_str_of(member->here), archived ? "" : path) ||
            (!archived &&
             !scn_str_is(scn_get_str(entry, "hash"), scn_replica_get_status(member->user).hash))) {
            broken("%s does not have %s as the server does", d->disk.name, uid);
        }
    }
}

static void assert_nothing_is_lost(studio *s) {
    scn_message list = host_ask(s, json_pack("{ss ss}", "type", "project", "project", "game"));
    const json_t *scenes = json_object_get(list.header, "scenes");
    for (size_t i = 0; i < json_array_size(scenes); i++) {
        assert_is_in_place(s, json_array_get(scenes, i));
    }
    scn_message_free(&list);
    for (size_t i = 0; i < s->stories.count; i++) {
        assert_has_its_edits(s, &s->stories.items[i]);
    }
    totals.scenes += s->stories.count;
    // Starting checks that the history of the list leads to the scenes' names.
    host_crash(s);
    host_start(s);
}

static void simulate(uint64_t seed, bool verbose) {
    static const char *const names[TEAM_SIZE] = {"ada", "ben", "cy"};
    chance_start(seed);
    studio s = {.now = 1700000000000, .verbose = verbose};
    disk_attach(&s.disk, "server");
    disk_attach(&s.backup, "backup");
    for (size_t i = 0; i < TEAM_SIZE; i++) {
        s.desks[i].studio = &s;
        disk_attach(&s.desks[i].disk, names[i]);
    }
    host_found(&s);
    size_t rarity = 8 + below(60);
    for (size_t steps = 80 + below(160); steps > 0; steps--) {
        step(&s, rarity);
    }
    calm(&s);
    assert_nothing_is_lost(&s);

    s.verbose = false;
    for (desk *d = s.desks; d < s.desks + TEAM_SIZE; d++) {
        desk_crash(d);
        disk_detach(&d->disk);
        free(d->moves.items);
    }
    host_crash(&s);
    disk_detach(&s.disk);
    disk_detach(&s.backup);
    for (size_t i = 0; i < s.stories.count; i++) {
        scn_buf_free(&s.stories.items[i].marks);
    }
    free(s.stories.items);
    free(s.jobs.items);
}

int main(int argc, char **argv) {
    uint64_t first;
    uint64_t count;
    if (argc < 3 || !scn_parse_u64(scn_str_of(argv[1]), &first) ||
        !scn_parse_u64(scn_str_of(argv[2]), &count)) {
        (void)fputs("usage: project_simulation FIRST_SEED COUNT [--verbose]\n", stderr);
        return 2;
    }
    disks_install();
    for (uint64_t seed = first; seed < first + count; seed++) {
        simulate(seed, argc > 3);
    }
    printf("%llu seeds: %zu scenes, %zu of them placed by one designer alone, and %zu restores; "
           "nothing lost\n",
           (unsigned long long)count, totals.scenes, totals.uncontested, totals.restores);
    return 0;
}
