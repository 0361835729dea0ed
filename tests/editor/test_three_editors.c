// Three editors that reopen only now and then, against the rules of client/saves/judge.h. The
// test knows which version each editor really holds, so it knows what each save should have done.
// SCENESYNC_SAVES sets the number of saves in each run, and SCENESYNC_SEED the seed.
// An argument, such as "on_the_same*", picks among the tests.
#include "client/platform/file.h"
#include "client/platform/system.h"
#include "client/saves/join.h"
#include "client/saves/judge.h"
#include "common/merge/apply.h"
#include "tests/editor/editor.h"

#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    DESIGNERS = 3,
    ENTITIES = 12, // about; it drifts as they are made and deleted
};

typedef struct designer {
    test_editor *editor;
    char file[64];
    scn_versions versions;
    scn_scene *held; // what the editor last loaded or saved
} designer;

typedef struct tally {
    size_t edits;
    size_t conflicts;
    size_t misjudged; // saves that were compared with a version which the editor did not hold
    size_t needless;  // conflicts over a value that the editor had seen
    size_t stopped;   // saves that were held
    size_t reported;  // differences from the right result that a conflict or a notice tells of
    size_t lost;      // and those that nothing does
} tally;

typedef struct studio {
    char folder[32];
    uint64_t random;
    bool overlap;      // or else an entity belongs to the designer whose number is its id modulo 3
    const char *order; // in which the editors save
    scn_scene *server;
    designer designers[DESIGNERS];
    test_editor *loader;
    tally tally;
} studio;

static uint64_t setting(const char *name, uint64_t usual) {
    char *text = scn_environment(name);
    uint64_t value = text ? strtoull(text, NULL, 10) : usual;
    free(text);
    return value;
}

static uint64_t draw(studio *s, uint64_t below) {
    s->random = s->random * 6364136223846793005U + 1442695040888963407U;
    return (s->random >> 24) % below;
}

static const char *run(test_editor *editor, const char *const *words, size_t count) {
    const char *answer = NULL;
    if (!test_editor_run(editor, words, count, &answer)) {
        fail_msg("%s: %s", words[0], answer);
    }
    return answer;
}

#define RUN(editor, ...)                                                                           \
    run(editor, (const char *[]){__VA_ARGS__}, SCN_COUNT(((const char *[]){__VA_ARGS__})))

static void create(studio *s, size_t who) {
    char id[24];
    uint64_t number = (draw(s, (uint64_t)1 << 30) << 30 | draw(s, 1 << 30) | (uint64_t)1 << 60);
    snprintf(id, sizeof id, "%llu", (unsigned long long)number * DESIGNERS + who);
    RUN(s->designers[who].editor, "create", "Prop", id);
    RUN(s->designers[who].editor, "add", id, "Rigidbody2DComponent");
}

// Picks one of the entities that the designer may touch, and returns how many there are.
static size_t pick(studio *s, size_t who, char id[24]) {
    size_t count = 0;
    const char *rest = RUN(s->designers[who].editor, "list");
    for (char *end = NULL; *rest; rest = end) {
        unsigned long long number = strtoull(rest, &end, 10);
        if ((s->overlap || number % DESIGNERS == who) && draw(s, ++count) == 0) {
            snprintf(id, 24, "%llu", number);
        }
    }
    return count;
}

// Switches, snapped positions and new components are where two designers often do the same thing.
static void edit(studio *s, size_t who) {
    test_editor *editor = s->designers[who].editor;
    char id[24];
    char value[64];
    size_t count = pick(s, who, id);
    size_t usual = s->overlap ? ENTITIES : ENTITIES / DESIGNERS;
    uint64_t kind = draw(s, 100);
    if (count < 2 || (kind < 16 && count <= usual)) {
        create(s, who);
    } else if (kind < 16) {
        RUN(editor, "delete", id);
    } else if (kind < 32) {
        const char *path = "Rigidbody2DComponent.FixedRotation";
        bool on = strcmp(RUN(editor, "get", id, path), "true") == 0;
        RUN(editor, "set", id, path, on ? "false" : "true");
    } else if (kind < 40) {
        bool has = RUN(editor, "get", id, "CircleRendererComponent")[0];
        RUN(editor, has ? "remove" : "add", id, "CircleRendererComponent");
    } else if (kind < 50) {
        snprintf(value, sizeof value, "[%d, 1, 1]", 1 + (int)draw(s, 3));
        RUN(editor, "set", id, "TransformComponent.Scale", value);
    } else {
        snprintf(value, sizeof value, "[%d.%03d, 0.1, 0]", (int)draw(s, 100), (int)draw(s, 1000));
        RUN(editor, "set", id,
            kind < 85 ? "TransformComponent.Translation" : "TransformComponent.Rotation", value);
    }
}

static scn_scene *save(designer *d) {
    RUN(d->editor, "save", d->file);
    scn_buf bytes = {0};
    assert_true(scn_file_read(d->file, SIZE_MAX / 2, &bytes, NULL));
    scn_read_options options = {.file = d->file, .like = d->versions.latest};
    scn_scene *scene = scn_scene_read(scn_buf_str(&bytes), &options, NULL);
    assert_non_null(scene);
    scn_buf_free(&bytes);
    return scene;
}

static void hold(designer *d, const scn_scene *scene) {
    scn_scene_free(d->held);
    d->held = scn_scene_copy(scene);
}

static void write_file(studio *s, const designer *d) {
    scn_buf bytes = {0};
    scn_scene_write(d->versions.latest, &bytes);
    FILE *file = fopen(d->file, "wb");
    assert_int_equal(fwrite(bytes.ptr, 1, bytes.len, file), bytes.len);
    assert_int_equal(fclose(file), 0);
    scn_buf_free(&bytes);
    RUN(s->loader, "open", d->file);
}

static void receive(studio *s, designer *d) {
    scn_scene *next = scn_scene_copy(d->versions.latest);
    scn_outcome outcome;
    assert_true(scn_conform(next, s->server, &outcome, NULL));
    if (outcome.steps.count) {
        scn_versions_add_written(&d->versions, next, 0, false);
        write_file(s, d);
    } else {
        scn_scene_free(next);
    }
    scn_outcome_free(&outcome);
}

static bool mentions(const scn_diff *diff, const scn_change *change) {
    for (size_t i = 0; i < diff->changes.count; i++) {
        const scn_change *other = &diff->changes.items[i];
        if (scn_str_equal(other->entity, change->entity) &&
            (scn_path_within(other->path, change->path) ||
             scn_path_within(change->path, other->path))) {
            return true;
        }
    }
    return false;
}

static void count_differences(studio *s, scn_scene *right, const scn_verdict *verdict,
                              const scn_outcome *outcome) {
    scn_diff told = {0};
    scn_diff_append(&told, &verdict->omitted);
    scn_diff_append(&told, &verdict->replaced);
    for (size_t i = 0; i < outcome->conflicts.count; i++) {
        scn_diff waiting = {0};
        assert_true(scn_diff_read(&waiting, outcome->conflicts.items[i].diff, "conflict", NULL));
        scn_diff_append(&told, &waiting);
        scn_diff_free(&waiting);
    }
    scn_diff wrong = {0};
    scn_diff_scenes(&wrong, s->server, right, SCN_DIFF_BARE);
    for (size_t i = 0; i < wrong.changes.count; i++) {
        ++*(mentions(&told, &wrong.changes.items[i]) ? &s->tally.reported : &s->tally.lost);
    }
    scn_diff_free(&wrong);
    scn_diff_free(&told);
}

static bool differ(const scn_scene *a, scn_scene *b) {
    scn_diff diff = {0};
    scn_diff_scenes(&diff, a, b, SCN_DIFF_BARE);
    size_t count = diff.changes.count;
    scn_diff_free(&diff);
    return count > 0;
}

static scn_field field_in(const scn_scene *scene, const scn_change *change, scn_arena *arena) {
    const scn_entity *entity = scn_scene_find(scene, change->entity);
    const scn_node *root = entity ? scn_entity_parse(entity, arena) : NULL;
    return scn_field_find(scn_field_root(scn_scene_schema(scene), change->entity, root),
                          change->path);
}

// A conflict is needless when the editor held what the server had, at each place that it is about.
static size_t count_needless(const scn_outcome *outcome, const scn_scene *held,
                             const scn_scene *server) {
    size_t needless = 0;
    for (size_t i = 0; i < outcome->conflicts.count; i++) {
        scn_diff waiting = {0};
        assert_true(scn_diff_read(&waiting, outcome->conflicts.items[i].diff, "conflict", NULL));
        bool seen = true;
        for (size_t k = 0; k < waiting.changes.count; k++) {
            scn_field mine = field_in(held, &waiting.changes.items[k], &waiting.arena);
            scn_field theirs = field_in(server, &waiting.changes.items[k], &waiting.arena);
            seen = seen && scn_field_compare(mine, mine.node, theirs.node) == SCN_SAME &&
                   !mine.container == !theirs.container;
        }
        needless += seen;
        scn_diff_free(&waiting);
    }
    return needless;
}

static void save_and_send(studio *s, designer *d) {
    scn_save saved = {.scene = save(d), .file = d->file};
    scn_diff meant = {0};
    scn_diff_scenes(&meant, d->held, saved.scene, SCN_DIFF_EDITS);
    scn_scene *before = scn_scene_copy(s->server);
    scn_scene *right = scn_scene_copy(s->server);
    scn_outcome outcome;
    assert_true(scn_apply(right, &meant, NULL, &outcome, NULL));
    scn_outcome_free(&outcome);

    scn_verdict verdict;
    assert_true(scn_judge(&d->versions, &saved, &verdict, NULL));
    assert_true(scn_apply(s->server, &verdict.edits, NULL, &outcome, NULL));
    s->tally.edits += meant.changes.count;
    s->tally.conflicts += outcome.conflicts.count;
    s->tally.misjudged += differ(d->held, verdict.base_scene);
    s->tally.needless += count_needless(&outcome, d->held, before);
    s->tally.stopped += verdict.hold != SCN_HOLD_NONE;
    count_differences(s, right, &verdict, &outcome);
    scn_judge_accept(&d->versions, &verdict);
    hold(d, saved.scene);
    scn_scene_free(saved.scene);
    scn_scene_free(before);

    scn_verdict_free(&verdict);
    scn_outcome_free(&outcome);
    scn_scene_free(right);
    scn_diff_free(&meant);
}

static void reopen(designer *d) {
    RUN(d->editor, "open", d->file);
    hold(d, d->versions.latest);
}

static int open_studio(void **state) {
    studio *s = *state = scn_alloc(sizeof *s);
    s->random = setting("SCENESYNC_SEED", 1);
    s->loader = test_editor_new();
    snprintf(s->folder, sizeof s->folder, "/tmp/scenesync-XXXXXX");
    assert_non_null(mkdtemp(s->folder));
    for (size_t who = 0; who < DESIGNERS; who++) {
        designer *d = &s->designers[who];
        snprintf(d->file, sizeof d->file, "%s/%zu.hazel", s->folder, who);
        d->editor = who ? s->designers[0].editor : test_editor_new();
        for (size_t i = 0; i < ENTITIES / DESIGNERS; i++) {
            create(s, who);
        }
    }
    s->server = save(&s->designers[0]);
    for (size_t who = 0; who < DESIGNERS; who++) {
        designer *d = &s->designers[who];
        d->editor = who ? test_editor_new() : d->editor;
        scn_versions_reset(&d->versions, scn_scene_copy(s->server), SCN_ORIGIN_CLONED);
        write_file(s, d);
        reopen(d);
    }
    return 0;
}

static int close_studio(void **state) {
    studio *s = *state;
    for (size_t who = 0; who < DESIGNERS; who++) {
        designer *d = &s->designers[who];
        test_editor_free(d->editor);
        scn_versions_free(&d->versions);
        scn_scene_free(d->held);
        unlink(d->file);
    }
    test_editor_free(s->loader);
    scn_scene_free(s->server);
    int removed = rmdir(s->folder);
    free(s);
    return removed;
}

// The first designer runs `watch`; the others sync when they save, and now and then between.
static void work(studio *s) {
    uint64_t saves = setting("SCENESYNC_SAVES", 60);
    for (size_t who = 0; s->order && who < DESIGNERS; who++) {
        RUN(s->designers[who].editor, "order", s->order);
    }
    for (uint64_t i = 0; i < saves; i++) {
        size_t who = draw(s, DESIGNERS);
        if (draw(s, 5) == 0) {
            reopen(&s->designers[who]);
        }
        for (uint64_t edits = 1 + draw(s, 3); edits; edits--) {
            edit(s, who);
        }
        save_and_send(s, &s->designers[who]);
        for (size_t other = 0; other < DESIGNERS; other++) {
            if (other == who || other == 0 || draw(s, 3) == 0) {
                receive(s, &s->designers[other]);
            }
        }
    }
    const tally *t = &s->tally;
    print_message(
        "%llu saves, %zu edits: %zu saves judged against the wrong version, %zu held; %zu "
        "conflicts, %zu of them needless; %zu edits misjudged and reported, %zu lost silently\n",
        (unsigned long long)saves, t->edits, t->misjudged, t->stopped, t->conflicts, t->needless,
        t->reported, t->lost);
}

static void on_different_entities_nothing_is_lost_and_nobody_is_stopped(void **state) {
    studio *s = *state;
    work(s);
    assert_true(s->tally.edits > 0);
    assert_int_equal(s->tally.lost + s->tally.reported, 0);
    assert_int_equal(s->tally.conflicts + s->tally.stopped, 0);
}

static void on_the_same_entities_every_save_finds_its_version(void **state) {
    studio *s = *state;
    s->overlap = true;
    work(s);
    assert_true(s->tally.conflicts > 0);
    assert_int_equal(s->tally.misjudged + s->tally.needless + s->tally.stopped, 0);
    assert_int_equal(s->tally.lost + s->tally.reported, 0);
}

// Only an editor that reverses is promised more: one that sorts says nothing by its order.
static void assert_under_one_edit_in_ten_thousand_is_lost_silently(studio *s, const char *order) {
    s->overlap = true;
    s->order = order;
    work(s);
    assert_true(s->tally.conflicts > 0);
    assert_true(s->tally.lost * 10000 < s->tally.edits);
}

static void on_the_same_entities_editors_that_sort_lose_next_to_nothing(void **state) {
    assert_under_one_edit_in_ten_thousand_is_lost_silently(*state, "sorted");
}

static void on_the_same_entities_editors_that_keep_the_order_lose_next_to_nothing(void **state) {
    assert_under_one_edit_in_ten_thousand_is_lost_silently(*state, "kept");
}

static void joined_saves_are_the_difference_between_the_first_and_the_last(void **state) {
    studio *s = *state;
    designer *d = &s->designers[0];
    for (int round = 0; round < 10; round++) {
        scn_scene *first = scn_scene_copy(d->held);
        scn_diff joined = {0};
        for (int i = 0; i < 6; i++) {
            edit(s, 0);
            edit(s, 0);
            scn_scene *next = save(d);
            scn_diff later = {0};
            scn_diff both = {0};
            scn_diff_scenes(&later, d->held, next, SCN_DIFF_EDITS);
            assert_true(scn_join_edits(&both, &joined, &later, next));
            scn_diff_free(&joined);
            scn_diff_free(&later);
            joined = both;
            hold(d, next);
            scn_scene_free(next);
        }
        scn_diff direct = {0};
        scn_diff_scenes(&direct, first, d->held, SCN_DIFF_EDITS);
        assert_int_equal(joined.changes.count, direct.changes.count);
        scn_outcome outcome;
        assert_true(scn_apply(first, &joined, NULL, &outcome, NULL));
        assert_int_equal(outcome.conflicts.count, 0);
        scn_diff left = {0};
        scn_diff_scenes(&left, first, d->held, SCN_DIFF_BARE);
        assert_int_equal(left.changes.count, 0);
        scn_diff_free(&left);
        scn_diff_free(&direct);
        scn_diff_free(&joined);
        scn_outcome_free(&outcome);
        scn_scene_free(first);
    }
}

#define IN_STUDIO(test) cmocka_unit_test_setup_teardown(test, open_studio, close_studio)

int main(int argc, char **argv) {
    if (argc > 1) {
        cmocka_set_test_filter(argv[1]);
    }
    const struct CMUnitTest tests[] = {
        IN_STUDIO(on_different_entities_nothing_is_lost_and_nobody_is_stopped),
        IN_STUDIO(on_the_same_entities_every_save_finds_its_version),
        IN_STUDIO(on_the_same_entities_editors_that_sort_lose_next_to_nothing),
        IN_STUDIO(on_the_same_entities_editors_that_keep_the_order_lose_next_to_nothing),
        IN_STUDIO(joined_saves_are_the_difference_between_the_first_and_the_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
