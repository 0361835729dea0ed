#include "common/merge/conflict.h"

#include "common/merge/diff.h"

static const struct {
    const char *name;
    const char *reason;
} kinds[] = {
    [SCN_CONFLICT_CHANGED] = {"changed", "it was changed to something else"},
    [SCN_CONFLICT_GONE] = {"gone", "what it edits was deleted"},
    [SCN_CONFLICT_TARGET_GONE] = {"target_gone", "what it points at was deleted"},
    [SCN_CONFLICT_EDITED] = {"edited", "what it deletes was edited since"},
    [SCN_CONFLICT_IN_USE] = {"in_use", "what it deletes has a child or is referred to"},
    [SCN_CONFLICT_PARENT_GONE] = {"parent_gone", "its parent was deleted, so it is at the root"},
    [SCN_CONFLICT_CYCLE] = {"cycle", "it would put the entity under itself"},
    [SCN_CONFLICT_ID_TAKEN] = {"id_taken", "a different entity has that id"},
    [SCN_CONFLICT_LOCKED] = {"locked", "someone else has locked the entity"},
};

const char *scn_conflict_kind_name(scn_conflict_kind kind) {
    return kinds[kind].name;
}

const char *scn_conflict_kind_reason(scn_conflict_kind kind) {
    return kinds[kind].reason;
}

static bool is_replaced(const scn_change *old, const scn_diff *newer) {
    for (size_t i = 0; i < newer->changes.count; i++) {
        const scn_change *change = &newer->changes.items[i];
        if (scn_str_equal(change->entity, old->entity) && (old->revives || !change->revives) &&
            scn_path_within(old->path, change->path))
            return true;
    }
    return false;
}

// Keeps what `older` has that `newer` does not replace, after whatever `newer` brings back.
static void join(scn_diff *joined, const scn_diff *older, const scn_diff *newer) {
    for (int revives = 1; revives >= 0; revives--) {
        for (size_t i = 0; i < older->changes.count; i++) {
            const scn_change *old = &older->changes.items[i];
            // An entity that only the older value pointed at need not come back.
            if (old->revives == (bool)revives && !is_replaced(old, newer) &&
                (!revives ||
                 scn_str_equal(old->entity, newer->changes.items[newer->changes.count - 1].entity)))
                scn_diff_add(joined, old);
        }
        for (size_t i = 0; i < newer->changes.count; i++)
            if (newer->changes.items[i].revives == (bool)revives)
                scn_diff_add(joined, &newer->changes.items[i]);
    }
}

void scn_conflict_supersede(scn_conflict *newer, const scn_conflict *older, scn_arena *arena) {
    scn_diff old = {0};
    scn_diff new = {0};
    scn_diff joined = {0};
    if (scn_diff_read(&old, older->diff, NULL, NULL) &&
        scn_diff_read(&new, newer->diff, NULL, NULL) && new.changes.count) {
        join(&joined, &old, &new);
        scn_buf text = {0};
        scn_diff_write(&joined, &text);
        newer->diff = scn_buf_move(&text, arena);
    }
    newer->base = scn_str_copy(arena, older->base);
    scn_diff_free(&old);
    scn_diff_free(&new);
    scn_diff_free(&joined);
}
