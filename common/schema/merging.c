#include "common/schema/merging.h"

bool scn_order_read(const scn_node *node, bool *matters, scn_error *error) {
    if (!node) {
        return true;
    }
    *matters = scn_str_is(scn_node_text(node), "matters");
    return *matters || scn_str_is(scn_node_text(node), "noise") ||
           scn_fail(error, SCN_BAD_INPUT, "%.*s must be noise or matters", SCN_FMT(node->key));
}

static bool read_paths(const scn_node *list, scn_arena *arena, scn_paths *paths, const char *remedy,
                       scn_error *error) {
    scn_path *items = scn_arena_alloc(arena, (list->count + 1) * sizeof *items);
    *paths = (scn_paths){items, list->count};
    bool valid = list->kind == SCN_LIST;
    for (size_t i = 0; valid && i < list->count; i++) {
        if (!scn_path_from_node(arena, &list->items[i], &items[i], error)) {
            return false;
        }
        valid = items[i].count > 0;
    }
    return valid || scn_fail(error, SCN_BAD_INPUT, "%s", remedy);
}

static bool read_groups(scn_merging *rules, const scn_node *list, scn_arena *arena,
                        const scn_node **where, scn_error *error) {
    static const char remedy[] = "Together must be a list of groups, each of two paths or more, "
                                 "like [[Range.Min, Range.Max]]";
    scn_paths *groups = scn_arena_alloc(arena, (list->count + 1) * sizeof *groups);
    rules->groups = groups;
    rules->group_count = list->count;
    bool valid = list->kind == SCN_LIST;
    for (size_t i = 0; valid && i < list->count; i++) {
        *where = &list->items[i];
        if (!read_paths(&list->items[i], arena, &groups[i], remedy, error)) {
            return false;
        }
        valid = groups[i].count > 1;
    }
    return valid || scn_fail(error, SCN_BAD_INPUT, "%s", remedy);
}

bool scn_merging_read(scn_merging *rules, const scn_node *document, scn_arena *arena,
                      const scn_node **where, scn_error *error) {
    *where = scn_node_child(document, "Together");
    if (*where && !read_groups(rules, *where, arena, where, error)) {
        return false;
    }
    *where = scn_node_child(document, "Unique");
    if (*where &&
        !read_paths(*where, arena, &rules->unique,
                    "Unique must be a list of paths, like [CameraComponent.Primary]", error)) {
        return false;
    }
    *where = scn_node_child(document, "EntityOrder");
    return scn_order_read(*where, &rules->entity_order_matters, error);
}
