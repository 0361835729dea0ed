#include "tests/simulation/changes.h"

#include "tests/simulation/chance.h"

// That an entity has this scalar or vector at this path, or with NULL that it has nothing there.
typedef struct claim {
    scn_str entity;
    scn_path path;
    const scn_node *value;
} claim;

// The designers' only plain lists have one item, so a patch of one is all of it.
static void make_whole(scn_change *change) {
    const scn_node *parts = scn_node_child(change->patch, "Parts");
    if (parts && parts->count == 1 && scn_str_is(change->path.keys[0], "DialogueNode")) {
        change->kind = SCN_SET;
        change->from = scn_node_child(parts->items, "From");
        change->to = scn_node_child(parts->items, "To");
        change->patch = NULL;
    }
}

void changes_read(scn_diff *diff, scn_str text) {
    scn_diff all = {0};
    scn_error error;
    if (text.len && !scn_diff_read(&all, text, NULL, &error)) {
        broken("a diff does not parse: %s\n%.*s", error.message, SCN_FMT(text));
    }
    for (size_t i = 0; i < all.changes.count; i++) {
        make_whole(&all.changes.items[i]);
    }
    scn_diff_append(diff, &all);
    scn_diff_free(&all);
}

const char *change_text(const scn_change *change, scn_arena *arena) {
    scn_diff alone = {0};
    scn_buf text = {0};
    scn_diff_add(&alone, change);
    scn_diff_write(&alone, &text);
    scn_diff_free(&alone);
    return scn_buf_move(&text, arena).ptr;
}

static scn_str key_of(const scn_node *container, size_t index) {
    const scn_node *part = &container->items[index];
    return container->kind == SCN_MAP ? part->key : scn_node_text(scn_node_child(part, "Name"));
}

static const scn_node *follow(const scn_node *node, scn_path path, size_t first) {
    for (size_t depth = first; node && depth < path.count; depth++) {
        size_t i = 0;
        while (i < node->count && !scn_str_equal(key_of(node, i), path.keys[depth])) {
            i++;
        }
        node = i < node->count ? &node->items[i] : NULL;
    }
    return node;
}

static bool is_met_by(const claim *c, const scn_node *node, size_t depth) {
    const scn_node *found = follow(node, c->path, depth);
    return found && c->value ? scn_node_equal(found, c->value) : found == c->value;
}

static bool is_in_diff(const claim *c, const scn_diff *diff, size_t first, bool any_value) {
    for (size_t i = first; diff && i < diff->changes.count; i++) {
        const scn_change *change = &diff->changes.items[i];
        // Bringing something back, in order to edit it, overrules only its removal.
        if (change->revives && (c->value || !any_value)) {
            continue;
        }
        if (scn_str_equal(change->entity, c->entity) && scn_path_within(c->path, change->path) &&
            (any_value || is_met_by(c, change->to, change->path.count))) {
            return true;
        }
    }
    return false;
}

typedef struct search {
    whereabouts places;
    const scn_diff *diff;
    size_t index;         // of the change that is looked for
    const scn_node *root; // of the change's entity in the scene
    scn_arena arena;
} search;

// `node` is what the change puts at `path`, or takes from there.
static bool is_found(search *s, scn_path path, const scn_node *node) {
    // Lists of children follow from the parents, and assert_loads checks that they do.
    if (path.count && scn_str_is(path.keys[0], "Children")) {
        return true;
    }
    if (node && node->kind != SCN_SCALAR && (!node->count || key_of(node, 0).len)) {
        for (size_t i = 0; i < node->count; i++) {
            if (!is_found(s, scn_path_join(&s->arena, path, key_of(node, i)), &node->items[i])) {
                return false;
            }
        }
        return true;
    }
    const scn_change *change = &s->diff->changes.items[s->index];
    claim c = {change->entity, path, change->to ? node : NULL};
    // One resolve may bring an entity back and then edit it, so only a diff's last word counts.
    return (s->places.scene && is_met_by(&c, s->root, 0)) ||
           is_in_diff(&c, s->places.held, 0, false) || is_in_diff(&c, s->places.newer, 0, true) ||
           is_in_diff(&c, s->diff, s->index + 1, true);
}

const scn_change *changes_find_lost(const scn_diff *diff, whereabouts places) {
    for (size_t i = 0; i < diff->changes.count; i++) {
        const scn_change *change = &diff->changes.items[i];
        if (change->revives ||
            (change->from && change->to && scn_node_equal(change->from, change->to))) {
            continue;
        }
        const scn_entity *entity =
            places.scene ? scn_scene_find(places.scene, change->entity) : NULL;
        search s = {.places = places, .diff = diff, .index = i};
        s.root = entity ? scn_entity_parse(entity, &s.arena) : NULL;
        bool found = is_found(&s, change->path, change->to ? change->to : change->from);
        scn_arena_free(&s.arena);
        if (!found) {
            return change;
        }
    }
    return NULL;
}
