#include "tests/simulation/conflicts.h"

#include "tests/simulation/chance.h"
#include "tests/simulation/changes.h"

// Where that id is, or would go.
static size_t place_of(const json_t *open, int64_t id) {
    size_t at = 0;
    while (at < json_array_size(open) && scn_get_int(json_array_get(open, at), "id", 0) < id) {
        at++;
    }
    return at;
}

static const json_t *find(const json_t *open, int64_t id) {
    const json_t *found = json_array_get(open, place_of(open, id));
    return found && scn_get_int(found, "id", 0) == id ? found : NULL;
}

static void assert_lives_on(const json_t *conflict, whereabouts places, const char *fate) {
    scn_diff changes = {0};
    changes_read(&changes, scn_get_str(conflict, "diff"));
    const scn_change *lost = changes_find_lost(&changes, places);
    if (lost) {
        broken("conflict %lld was %s, and lost\n%s", (long long)scn_get_int(conflict, "id", 0),
               fate, change_text(lost, &changes.arena));
    }
    scn_diff_free(&changes);
}

static bool deletes(const json_t *conflict) {
    scn_diff changes = {0};
    changes_read(&changes, scn_get_str(conflict, "diff"));
    bool found = false;
    for (size_t i = 0; i < changes.changes.count; i++) {
        found |= changes.changes.items[i].kind == SCN_DELETE;
    }
    scn_diff_free(&changes);
    return found;
}

static void close_resolved(json_t *open, const json_t *event, const scn_diff *effects,
                           const scn_scene *scene) {
    static const char *const closers[] = {"resolve", "undo", NULL};
    const json_t *ids = json_object_get(event, "resolved");
    bool taken =
        scn_str_is(scn_get_str(event, "message"), "take") && !scn_has(event, "recovered_by");
    int64_t deleting_revision = 0;
    for (size_t i = 0; i < json_array_size(ids); i++) {
        int64_t id = json_integer_value(json_array_get(ids, i));
        const json_t *conflict = find(open, id);
        if (!conflict || !scn_str_among(scn_get_str(event, "kind"), closers)) {
            broken("conflict %lld was closed, but not open or not by a resolve or an undo",
                   (long long)id);
        }
        // One revision's conflicts are taken as one diff, whose deletes come last and take
        // subtrees and references with them. What they sweep away must still be in history.
        int64_t revision = scn_get_int(conflict, "revision", 0);
        whereabouts places = {.scene = scene,
                              .held = revision == deleting_revision ? effects : NULL};
        if (deletes(conflict)) {
            deleting_revision = revision;
        }
        // Each that is taken may overrule those before it, and a newcomer gets another id.
        if (taken && i + 1 == json_array_size(ids) &&
            !scn_str_is(scn_get_str(conflict, "kind"), "id_taken")) {
            assert_lives_on(conflict, places, "taken");
        }
        json_array_remove(open, place_of(open, id));
    }
}

static void assert_supersedes(const json_t *newer, const json_t *older) {
    if (!scn_str_equal(scn_get_str(newer, "author"), scn_get_str(older, "author")) ||
        scn_get_int(newer, "time", 0) < scn_get_int(older, "time", 0)) {
        broken("conflict %lld gave way to an earlier one, or to someone else's",
               (long long)scn_get_int(older, "id", 0));
    }
    scn_diff changes = {0};
    changes_read(&changes, scn_get_str(newer, "diff"));
    assert_lives_on(older, (whereabouts){.newer = &changes}, "superseded");
    scn_diff_free(&changes);
}

void conflicts_follow(json_t *open, const json_t *event, const scn_diff *effects,
                      const scn_scene *scene) {
    close_resolved(open, event, effects, scene);
    const json_t *opened = json_object_get(event, "conflicts");
    for (size_t i = 0; i < json_array_size(opened); i++) {
        json_t *conflict = json_array_get(opened, i);
        if (scn_str_is(scn_get_str(conflict, "kind"), "unaccounted")) {
            broken("apply dropped a change, and only its own check kept it:\n%.*s",
                   SCN_FMT(scn_get_str(conflict, "diff")));
        }
        int64_t id = scn_get_int(conflict, "id", 0);
        const json_t *older = find(open, id);
        if (older) {
            assert_supersedes(conflict, older);
            json_array_remove(open, place_of(open, id));
        }
        json_array_insert(open, place_of(open, id), conflict);
    }
}

void assert_same_conflicts(const json_t *open, const json_t *listed, const char *whose) {
    if (json_equal(open, listed)) {
        return;
    }
    scn_buf text = {0};
    scn_buf_add_json(&text, listed);
    scn_buf_add_text(&text, "\nand history has\n");
    scn_buf_add_json(&text, open);
    broken("%s does not list the open conflicts: it has\n%s", whose, text.ptr);
}
