#include "common/merge/conflict.h"

#include "common/merge/value/excerpt.h"
#include "common/merge/value/keys.h"
#include "common/merge/value/patch.h"

#include <assert.h>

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
    [SCN_CONFLICT_COUPLED] = {"coupled", "a field that it belongs with was changed"},
    [SCN_CONFLICT_NOT_UNIQUE] = {"not_unique",
                                 "only one entity may have that value, and another was given it"},
    [SCN_CONFLICT_UNACCOUNTED] = {"unaccounted", "the merge could not find a place for it"},
};

const char *scn_conflict_kind_name(scn_conflict_kind kind) {
    return kinds[kind].name;
}

const char *scn_conflict_kind_reason(scn_conflict_kind kind) {
    return kinds[kind].reason;
}

scn_str scn_conflict_value(scn_arena *arena, const scn_node *node) {
    scn_buf text = {0};
    if (node) {
        scn_write_inline(&text, node);
    }
    return scn_buf_move(&text, arena);
}

static scn_str values_by_path(const scn_diff *take, bool incoming, scn_arena *arena) {
    scn_arena scratch = {0};
    scn_node *entries = scn_arena_alloc(&scratch, take->changes.count * sizeof *entries);
    size_t count = 0;
    for (size_t i = 0; i < take->changes.count; i++) {
        const scn_change *change = &take->changes.items[i];
        const scn_node *value = incoming ? change->to : change->from;
        if (change->patch) {
            value = scn_excerpt_of_patch(change->patch, NULL, &scratch)
                        .of[incoming ? SCN_THEIRS : SCN_BASE];
        }
        if (value && !change->revives) {
            entries[count] = *value;
            entries[count++].key = scn_path_text(&scratch, change->path);
        }
    }
    scn_node map = scn_node_collection(SCN_MAP, entries, count);
    scn_str text = scn_conflict_value(arena, count ? &map : NULL);
    scn_arena_free(&scratch);
    return text;
}

void scn_conflict_set_diff(scn_conflict *conflict, const scn_diff *take, scn_arena *arena) {
    assert(take->changes.count > 0);
    scn_buf text = {0};
    scn_diff_write(take, &text);
    conflict->diff = scn_buf_move(&text, arena);
    scn_path edited = take->changes.items[take->changes.count - 1].path;
    if (conflict->kind == SCN_CONFLICT_GONE &&
        !scn_str_equal(scn_path_text(arena, edited), conflict->path)) {
        conflict->base = values_by_path(take, false, arena);
        conflict->incoming = values_by_path(take, true, arena);
    }
}

// A part of a value is replaced only by the same part, and an order by an order. A Set of the whole
// was made from a value that lacked the part.
static bool covers(const scn_change *newer, const scn_change *old) {
    if (!scn_path_equal(old->path, newer->path)) {
        return newer->kind != SCN_PATCH && newer->kind != SCN_ORDER &&
               scn_path_within(old->path, newer->path);
    }
    if (newer->kind == SCN_PATCH || (old->kind == SCN_PATCH && newer->kind == SCN_SET)) {
        return old->patch && newer->patch && scn_patch_covers(newer->patch, old->patch);
    }
    return newer->kind != SCN_ORDER ||
           (old->kind == SCN_ORDER && scn_keys_cover(newer->to, old->to));
}

// The change of `newer` that makes `old` pointless, or NULL.
static scn_change *replacement(const scn_change *old, const scn_diff *newer) {
    for (size_t i = 0; i < newer->changes.count; i++) {
        scn_change *change = &newer->changes.items[i];
        if (scn_str_equal(change->entity, old->entity) &&
            (old->revives || !change->revives || !old->to) && covers(change, old)) {
            return change;
        }
    }
    return NULL;
}

// Keeps what `older` has that `newer` does not replace, after whatever `newer` brings back.
static void join(scn_diff *joined, const scn_diff *older, scn_diff *newer) {
    // An entity that only the older values pointed at need not come back.
    bool older_counts = false;
    for (size_t i = 0; !older_counts && i < older->changes.count; i++) {
        older_counts =
            !older->changes.items[i].revives && !replacement(&older->changes.items[i], newer);
    }
    scn_str subject = newer->changes.items[newer->changes.count - 1].entity;
    for (int revives = 1; revives >= 0; revives--) {
        for (size_t i = 0; i < older->changes.count; i++) {
            const scn_change *old = &older->changes.items[i];
            if (old->revives != (bool)revives) {
                continue;
            }
            scn_change *later = replacement(old, newer);
            if (!later && (older_counts || scn_str_equal(old->entity, subject))) {
                scn_diff_add(joined, old);
            } else if (later && later->kind == SCN_SET && old->kind == SCN_SET &&
                       scn_path_equal(later->path, old->path)) {
                later->from = old->from;
            }
        }
        for (size_t i = 0; i < newer->changes.count; i++) {
            if (newer->changes.items[i].revives == (bool)revives) {
                scn_diff_add(joined, &newer->changes.items[i]);
            }
        }
    }
}

// Two excerpts as one map. Of a place that both have, the newer's items stand.
static scn_str join_excerpts(scn_str older, scn_str newer, scn_arena *arena) {
    const scn_node *maps[] = {scn_yaml_parse(arena, older, "", NULL),
                              scn_yaml_parse(arena, newer, "", NULL)};
    if (!scn_is_excerpt(older) || !scn_is_excerpt(newer) || !maps[0] || !maps[1]) {
        return newer;
    }
    scn_table places = {0};
    for (size_t m = 0; m < SCN_COUNT(maps); m++) {
        for (size_t i = 0; i < maps[m]->count; i++) {
            scn_table_put(&places, maps[m]->items[i].key, (void *)&maps[m]->items[i]);
        }
    }
    scn_node *entries = scn_arena_alloc(arena, places.count * sizeof *entries);
    for (size_t i = 0; i < places.count; i++) {
        entries[i] = *(const scn_node *)places.items[i].value;
    }
    scn_node joined = scn_node_collection(SCN_MAP, entries, places.count);
    scn_table_free(&places);
    return scn_conflict_value(arena, &joined);
}

void scn_conflict_supersede(scn_conflict *newer, const scn_conflict *older, scn_arena *arena) {
    scn_diff old = {0};
    scn_diff new = {0};
    scn_diff joined = {0};
    scn_str base = newer->base;
    newer->base = scn_str_copy(arena, older->base);
    if (scn_diff_read(&old, older->diff, NULL, NULL) &&
        scn_diff_read(&new, newer->diff, NULL, NULL) && new.changes.count) {
        join(&joined, &old, &new);
        if (scn_is_excerpt(base)) {
            newer->base = join_excerpts(older->base, base, arena);
            newer->current = join_excerpts(older->current, newer->current, arena);
            newer->incoming = join_excerpts(older->incoming, newer->incoming, arena);
        }
        scn_conflict_set_diff(newer, &joined, arena);
    }
    scn_diff_free(&old);
    scn_diff_free(&new);
    scn_diff_free(&joined);
}
