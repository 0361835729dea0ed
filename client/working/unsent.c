#include "client/working/unsent.h"

// One entity's changes. None of them lies within another.
typedef SCN_VECTOR(scn_change) change_list;

typedef struct joiner {
    const scn_schema *schema;
    scn_table entities; // change_list by id
    scn_arena arena;
} joiner;

// The place of a change, holding `value`. The way there is rebuilt only to learn its type.
static scn_field field_at(const joiner *j, const scn_change *change, const scn_node *value) {
    scn_field root = scn_field_root(j->schema, change->entity, NULL);
    return scn_field_holding(scn_field_find(root, change->path), value);
}

// The splice's container, as it would be afterwards.
static const scn_node *spliced(joiner *j, const scn_splice *splice) {
    const scn_node *old = splice->container;
    scn_node *items = scn_arena_alloc(&j->arena, (old->count + 1) * sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < old->count; i++) {
        bool is_spliced = splice->kind != SCN_SPLICE_APPEND && i == splice->index;
        if (is_spliced && splice->kind == SCN_SPLICE_REMOVE)
            continue;
        items[count] = is_spliced ? *splice->value : old->items[i];
        items[count++].key = old->items[i].key;
    }
    if (splice->kind == SCN_SPLICE_APPEND) {
        items[count] = *splice->value;
        items[count++].key = splice->key;
    }
    scn_node *changed = scn_arena_copy(&j->arena, old, sizeof *changed);
    changed->items = items;
    changed->count = (uint32_t)count;
    return changed;
}

// `whole` with `to` in place of `from` at `path`; NULL when that is not what it has there.
static const scn_node *substitute(joiner *j, scn_field whole, scn_path path, const scn_node *from,
                                  const scn_node *to) {
    if (!whole.node || whole.node->kind == SCN_SCALAR)
        return NULL;
    scn_field part = scn_field_child(whole, path.keys[0]);
    if (path.count > 1) {
        to = substitute(j, part, (scn_path){path.keys + 1, path.count - 1}, from, to);
        if (!to)
            return NULL;
    } else if (scn_field_compare(part, part.node, from) == SCN_DIFFERENT) {
        return NULL;
    }
    scn_splice splice;
    if (!scn_field_splice(part, to, &j->arena, &splice))
        return NULL;
    const scn_node *changed = spliced(j, &splice);
    if (splice.container == whole.node)
        return changed;
    // It lies inside a list's item, as in `- Transform: {...}`.
    size_t item = (size_t)(splice.container - whole.node->items);
    return spliced(j, &(scn_splice){SCN_SPLICE_REPLACE, whole.node, item, .value = changed});
}

static scn_path below(const scn_change *inner, const scn_change *outer) {
    return (scn_path){inner->path.keys + outer->path.count, inner->path.count - outer->path.count};
}

static const scn_node *join_references(joiner *j, const scn_node *a, const scn_node *b) {
    if (!a || !b)
        return a ? a : b;
    scn_node *both = scn_arena_copy(&j->arena, a, sizeof *both);
    scn_node *items = scn_arena_alloc(&j->arena, (a->count + b->count) * sizeof *items);
    memcpy(items, a->items, a->count * sizeof *items);
    memcpy(items + a->count, b->items, b->count * sizeof *items);
    both->items = items;
    both->count += b->count;
    return both;
}

// Folds `later` into the earlier change that it lies within.
static bool fold_into(joiner *j, scn_change *earlier, const scn_change *later) {
    scn_field left = field_at(j, earlier, earlier->to);
    earlier->name = later->name;
    if (later->path.count == earlier->path.count) {
        earlier->to = later->to;
        earlier->refers = later->refers;
        return scn_field_compare(left, left.node, later->from) != SCN_DIFFERENT;
    }
    earlier->to = substitute(j, left, below(later, earlier), later->from, later->to);
    earlier->refers = join_references(j, earlier->refers, later->refers);
    return earlier->to != NULL;
}

static bool add_later(joiner *j, change_list *changes, scn_change later) {
    for (size_t i = 0; i < changes->count; i++)
        if (scn_path_within(later.path, changes->items[i].path))
            return fold_into(j, &changes->items[i], &later);
    // It takes the place of the earlier changes within it, and so starts from before them.
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const scn_change *earlier = &changes->items[i];
        if (!scn_path_within(earlier->path, later.path)) {
            changes->items[kept++] = *earlier;
            continue;
        }
        later.from = substitute(j, field_at(j, &later, later.from), below(earlier, &later),
                                earlier->to, earlier->from);
        if (!later.from)
            return false;
    }
    changes->count = kept;
    SCN_PUSH(*changes, later);
    return true;
}

static change_list *changes_of(joiner *j, scn_str id) {
    change_list *changes = scn_table_get(&j->entities, id);
    if (!changes) {
        changes = scn_arena_copy(&j->arena, &(change_list){0}, sizeof *changes);
        scn_table_put(&j->entities, id, changes);
    }
    return changes;
}

static void emit(const joiner *j, scn_change change, scn_diff *both) {
    scn_field before = field_at(j, &change, change.from);
    if (change.from && change.to && change.from->kind == SCN_MAP) {
        // It was removed and put back, and only the fields that differ are edits.
        size_t first = both->changes.count;
        scn_diff_values(both, change.entity, before, change.path, change.to);
        for (size_t i = first; i < both->changes.count; i++)
            both->changes.items[i].name = scn_str_copy(&both->arena, change.name);
    } else if (scn_field_compare(before, change.from, change.to) != SCN_SAME) {
        if (change.path.count)
            change.kind = !change.from ? SCN_ADD : change.to ? SCN_SET : SCN_REMOVE;
        else
            change.kind = change.to ? SCN_CREATE : SCN_DELETE;
        scn_diff_add(both, &change);
    }
}

static void add_broken(scn_diff *both, const scn_diff *part) {
    for (size_t i = 0; both->changes.count && i < part->broken.count; i++)
        scn_diff_add_broken(both, part->broken.items[i].source, part->broken.items[i].target);
}

bool scn_join_edits(scn_diff *both, const scn_schema *schema, const scn_diff *earlier,
                    const scn_diff *later) {
    joiner j = {.schema = schema};
    for (size_t i = 0; i < earlier->changes.count; i++) {
        change_list *changes = changes_of(&j, earlier->changes.items[i].entity);
        SCN_PUSH(*changes, earlier->changes.items[i]);
    }
    bool joined = true;
    for (size_t i = 0; joined && i < later->changes.count; i++)
        joined =
            add_later(&j, changes_of(&j, later->changes.items[i].entity), later->changes.items[i]);
    for (size_t e = 0; e < j.entities.count; e++) {
        change_list *changes = j.entities.items[e].value;
        for (size_t i = 0; joined && i < changes->count; i++)
            emit(&j, changes->items[i], both);
        free(changes->items);
    }
    if (joined) {
        add_broken(both, earlier);
        add_broken(both, later);
    }
    scn_table_free(&j.entities);
    scn_arena_free(&j.arena);
    return joined;
}
