#include "tests/simulation/drags.h"

#include "common/merge/compose.h"
#include "common/merge/edit.h"
#include "tests/simulation/designer.h"

#include <stdio.h>

void drag_commit(workspace *s) {
    if (!s->replica || !scn_replica_drag_deadline(s->replica)) {
        return;
    }
    int64_t id = 0;
    if (!scn_replica_commit_drag(s->replica, &id, NULL) || s->disk.off) {
        workspace_crash(s);
        return;
    }
    say(s->world, "%s commits the drag that is work %zu", s->disk.name, s->dragged);
    workspace_hand_over(s, id, s->dragged);
}

// Made from what the designer sees, as an editor's is, so it may start from a colleague's preview.
static bool make_step(workspace *s, scn_str entity, const char *value, scn_diff *step) {
    static const scn_str keys[] = {{"Place", 5}, {"Turn", 4}};
    scn_scene *seen = scn_replica_live_view(s->replica, NULL);
    scn_node node = scn_node_plain(scn_str_of(value));
    return seen && scn_edit_set(step, seen, entity, (scn_path){keys, 2}, &node, NULL);
}

static bool hold_step(workspace *s, work *made, size_t index, scn_str entity) {
    char value[sizeof made->mark];
    char message[32];
    (void)snprintf(value, sizeof value, "8%03zu%03zu8", index, ++s->steps);
    (void)snprintf(message, sizeof message, "%zu", index);
    scn_diff step = {0};
    scn_diff both = {0};
    scn_work_options options = {message, .gesture = message};
    bool held = make_step(s, entity, value, &step) &&
                scn_replica_hold_step(s->replica, &step, &options, s->world->now) &&
                scn_compose(&both, &made->changes, &step);
    if (held) {
        scn_diff_free(&made->changes);
        made->changes = both;
        memcpy(made->mark, value, sizeof value);
    }
    scn_diff_free(&step);
    return held;
}

void drag_on(workspace *s) {
    model *m = &s->world->model;
    int64_t deadline = s->replica ? scn_replica_drag_deadline(s->replica) : 0;
    if (deadline) {
        work *made = &m->works.items[s->dragged];
        if (deadline <= s->world->now || one_in(6) ||
            !hold_step(s, made, s->dragged, made->changes.changes.items[0].entity)) {
            drag_commit(s);
        }
        return;
    }
    const scn_scene *view = s->replica ? scn_replica_view(s->replica, NULL) : NULL;
    scn_arena arena = {0};
    work made = {0};
    if (view && hold_step(s, &made, m->works.count, designer_pick(view, &arena))) {
        s->dragged = m->works.count;
        SCN_PUSH(m->works, made);
    }
    scn_arena_free(&arena);
}

bool drag_shows_previews(workspace *s) {
    const scn_scene *view = s->replica ? scn_replica_view(s->replica, NULL) : NULL;
    scn_scene *plain = view ? scn_scene_copy(view) : NULL;
    scn_scene *seen = view ? scn_replica_live_view(s->replica, NULL) : NULL;
    scn_diff diff = {0};
    if (seen && !scn_replica_drag_deadline(s->replica)) {
        scn_diff_scenes(&diff, plain, seen, SCN_DIFF_BARE);
    }
    bool differs = diff.changes.count > 0;
    if (differs) {
        assert_loads(seen, s->disk.name);
    }
    scn_diff_free(&diff);
    scn_scene_free(plain);
    return differs;
}
