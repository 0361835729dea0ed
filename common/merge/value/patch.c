#include "common/merge/value/patch.h"

#include "common/base/limits.h"
#include "common/base/number.h"

static bool read_number(const scn_node *map, const char *key, size_t *number) {
    uint64_t read = 0;
    bool valid = scn_parse_u64(scn_node_text(scn_node_child(map, key)), &read) &&
                 read <= SCN_MAX_ENTITY_BYTES;
    *number = (size_t)read;
    return valid;
}

size_t scn_patch_length(const scn_node *patch) {
    size_t length;
    read_number(patch, "Length", &length);
    return length;
}

size_t scn_patch_count(const scn_node *patch) {
    return scn_node_child(patch, "Parts")->count;
}

scn_patch_part scn_patch_part_at(const scn_node *patch, size_t index) {
    const scn_node *map = &scn_node_child(patch, "Parts")->items[index];
    scn_patch_part part = {.from = scn_items_of(scn_node_child(map, "From")),
                           .to = scn_items_of(scn_node_child(map, "To")),
                           .unique = scn_is_true(scn_node_text(scn_node_child(map, "Unique"))),
                           .inner = scn_node_child(map, "Parts") ? map : NULL,
                           .key = scn_node_child(map, "Key")};
    read_number(map, "At", &part.at);
    return part;
}

const scn_node *scn_patch_brings(const scn_node *patch, size_t index) {
    return scn_node_child(&scn_node_child(patch, "Parts")->items[index], "To");
}

static size_t patched_length(const scn_node *patch) {
    size_t length = scn_patch_length(patch);
    for (size_t i = 0; i < scn_patch_count(patch); i++) {
        scn_patch_part part = scn_patch_part_at(patch, i);
        length += part.to.count - part.from.count;
    }
    return length;
}

static bool is_list(const scn_node *node) {
    return node && node->kind == SCN_LIST;
}

static const char *fault_of_part(const scn_node *map) {
    static const char *const flat[] = {"At", "From", "To", "Unique", NULL};
    static const char *const nested[] = {"At", "Key", "Length", "Parts", NULL};
    bool nests = scn_node_child(map, "Parts");
    size_t at;
    bool valid = read_number(map, "At", &at);
    for (size_t i = 0; valid && i < map->count; i++) {
        valid = scn_str_among(map->items[i].key, nests ? nested : flat);
    }
    if (valid && nests) {
        return scn_patch_fault(map);
    }
    return valid && is_list(scn_node_child(map, "From")) && is_list(scn_node_child(map, "To"))
               ? NULL
               : "each of the Parts must be like {At: 12, From: [0], To: [3]}";
}

const char *scn_patch_fault(const scn_node *patch) {
    const scn_node *parts = scn_node_child(patch, "Parts");
    size_t length;
    if (!read_number(patch, "Length", &length) || !is_list(parts)) {
        return "a Patch needs Length, the number of items or lines that it saw, and a list of "
               "Parts";
    }
    size_t passed = 0;
    for (size_t i = 0; i < parts->count; i++) {
        const char *fault = fault_of_part(&parts->items[i]);
        if (fault) {
            return fault;
        }
        scn_patch_part part = scn_patch_part_at(patch, i);
        if (part.at < passed) {
            return "the Parts overlap or are out of order; sort them by At";
        }
        passed = part.at + (part.inner ? 1 : part.from.count);
        if (passed > length) {
            return "one of the Parts lies past the Length; At counts from 0";
        }
    }
    return NULL;
}

static void add_entry(scn_nodes *map, const char *key, scn_node value) {
    value.key = scn_str_of(key);
    SCN_PUSH(*map, value);
}

static scn_node number_node(size_t number, scn_arena *arena) {
    return scn_node_plain(scn_str_format(arena, "%zu", number));
}

static scn_node list_node(scn_sequence items, bool flow, scn_arena *arena) {
    scn_nodes copies = {0};
    scn_nodes_append(&copies, items);
    for (size_t i = 0; i < copies.count; i++) {
        copies.items[i].key = (scn_str){0};
    }
    scn_node list =
        scn_node_collection(SCN_LIST, scn_nodes_move(&copies, arena).items, items.count);
    list.flow = flow;
    return list;
}

static scn_node collect(scn_node_kind kind, scn_nodes *nodes, scn_arena *arena) {
    scn_sequence moved = scn_nodes_move(nodes, arena);
    return scn_node_collection(kind, moved.items, moved.count);
}

static scn_node part_node(const scn_patch_part *part, bool flow, scn_arena *arena) {
    scn_nodes map = {0};
    add_entry(&map, "At", number_node(part->at, arena));
    if (part->inner) {
        if (part->key) {
            add_entry(&map, "Key", *part->key);
        }
        add_entry(&map, "Length", *scn_node_child(part->inner, "Length"));
        add_entry(&map, "Parts", *scn_node_child(part->inner, "Parts"));
    } else {
        add_entry(&map, "From", list_node(part->from, flow, arena));
        add_entry(&map, "To", list_node(part->to, flow, arena));
    }
    if (part->unique) {
        add_entry(&map, "Unique", scn_node_plain(SCN_STR("true")));
    }
    return collect(SCN_MAP, &map, arena);
}

const scn_node *scn_patch_of(size_t length, const scn_patch_part *parts, size_t count, bool flow,
                             scn_arena *arena) {
    scn_nodes list = {0};
    for (size_t i = 0; i < count; i++) {
        SCN_PUSH(list, part_node(&parts[i], flow, arena));
    }
    scn_nodes map = {0};
    add_entry(&map, "Length", number_node(length, arena));
    add_entry(&map, "Parts", collect(SCN_LIST, &list, arena));
    scn_node patch = collect(SCN_MAP, &map, arena);
    return scn_arena_copy(arena, &patch, sizeof patch);
}

const scn_node *scn_patch_invert(const scn_node *patch, scn_arena *arena) {
    size_t count = scn_patch_count(patch);
    scn_patch_part *parts = scn_arena_alloc(arena, (count + 1) * sizeof *parts);
    size_t growth = 0; // may wrap below zero, and wraps back in the sum
    bool flow = true;
    for (size_t i = 0; i < count; i++) {
        scn_patch_part part = scn_patch_part_at(patch, i);
        parts[i] = (scn_patch_part){part.at + growth,
                                    part.to,
                                    part.from,
                                    part.unique,
                                    part.inner ? scn_patch_invert(part.inner, arena) : NULL,
                                    part.key};
        growth += part.to.count - part.from.count;
        const scn_node *from = scn_node_child(&scn_node_child(patch, "Parts")->items[i], "From");
        flow = flow && (!from || from->flow);
    }
    return scn_patch_of(patched_length(patch), parts, count, flow, arena);
}

static bool changes_item(const scn_patch_part *part, size_t offset) {
    return !scn_identical(&part->from.items[offset], &part->to.items[offset]);
}

static bool part_covers(const scn_patch_part *newer, const scn_patch_part *older) {
    if (newer->at != older->at || !newer->inner != !older->inner) {
        return false;
    }
    if (newer->inner) {
        return scn_str_equal(scn_node_text(newer->key), scn_node_text(older->key)) &&
               scn_patch_covers(newer->inner, older->inner);
    }
    size_t count = older->from.count;
    bool covers =
        newer->from.count == count && newer->to.count == count && older->to.count == count;
    for (size_t i = 0; covers && i < count; i++) {
        covers = changes_item(newer, i) || !changes_item(older, i);
    }
    return covers;
}

bool scn_patch_covers(const scn_node *newer, const scn_node *older) {
    size_t covered = 0;
    for (size_t i = 0; i < scn_patch_count(newer) && covered < scn_patch_count(older); i++) {
        scn_patch_part parts[] = {scn_patch_part_at(newer, i), scn_patch_part_at(older, covered)};
        covered += part_covers(&parts[0], &parts[1]);
    }
    return covered == scn_patch_count(older) && scn_patch_length(newer) == scn_patch_length(older);
}

void scn_patch_items(const scn_node *patch, scn_nodes *from, scn_nodes *to) {
    for (size_t i = 0; i < scn_patch_count(patch); i++) {
        scn_patch_part part = scn_patch_part_at(patch, i);
        scn_nodes_append(from, part.from);
        scn_nodes_append(to, part.to);
        if (part.inner) {
            scn_patch_items(part.inner, from, to);
        }
    }
}

const scn_node *scn_part_target(const scn_patch_part *part, const scn_node *item) {
    return part->key ? scn_node_get(item, part->key->text) : item;
}

scn_node scn_part_with(const scn_patch_part *part, const scn_node *item, const scn_node *value,
                       scn_arena *arena) {
    if (!part->key) {
        return *value;
    }
    scn_node *entries = scn_arena_copy(arena, item->items, item->count * sizeof *entries);
    entries[scn_part_target(part, item) - item->items] = *value;
    scn_node changed = *item;
    changed.items = entries;
    return changed;
}

static bool open_value(const scn_node *patch, const scn_node *value, scn_arena *arena,
                       scn_sequence *items) {
    return scn_sequence_of(value, arena, items) && items->count == scn_patch_length(patch);
}

bool scn_patch_fits(const scn_node *patch, const scn_node *value, scn_arena *arena) {
    scn_sequence items;
    bool fits = open_value(patch, value, arena, &items);
    for (size_t i = 0; fits && i < scn_patch_count(patch); i++) {
        scn_patch_part part = scn_patch_part_at(patch, i);
        for (size_t j = 0; fits && j < part.from.count; j++) {
            fits = scn_identical(&part.from.items[j], &items.items[part.at + j]);
        }
        if (part.inner) {
            fits = scn_patch_fits(part.inner, scn_part_target(&part, &items.items[part.at]), arena);
        }
    }
    return fits;
}

// The patched items so far, and which of the old ones each is.
typedef struct output {
    scn_sequence old;
    scn_node *items;
    uint32_t *origins;
    size_t count;
} output;

static void keep(output *out, size_t start, size_t end) {
    for (size_t i = start; i < end; i++) {
        out->items[out->count] = out->old.items[i];
        out->origins[out->count++] = (uint32_t)i;
    }
}

static void put(output *out, scn_node item) {
    out->items[out->count] = item;
    out->origins[out->count++] = SCN_UNMATCHED;
}

// The neighbours that a part carries keep the text that they have.
static void put_part(output *out, const scn_patch_part *part) {
    scn_sequence old = scn_sequence_slice(out->old, part->at, part->at + part->from.count);
    size_t shorter = old.count < part->to.count ? old.count : part->to.count;
    size_t tail = 0;
    while (tail < shorter && scn_identical(&old.items[old.count - 1 - tail],
                                           &part->to.items[part->to.count - 1 - tail])) {
        tail++;
    }
    for (size_t i = 0; i < part->to.count - tail; i++) {
        if (i < old.count - tail && scn_identical(&old.items[i], &part->to.items[i])) {
            keep(out, part->at + i, part->at + i + 1);
        } else {
            put(out, part->to.items[i]);
        }
    }
    keep(out, part->at + old.count - tail, part->at + old.count);
}

const scn_node *scn_patched(const scn_node *patch, const scn_node *value, scn_arena *arena,
                            const uint32_t **origins) {
    output out = {0};
    if (!open_value(patch, value, arena, &out.old)) {
        return NULL;
    }
    size_t room = patched_length(patch) + 1;
    out.items = scn_arena_alloc(arena, room * sizeof *out.items);
    out.origins = scn_arena_alloc(arena, room * sizeof *out.origins);
    size_t passed = 0;
    for (size_t i = 0; i < scn_patch_count(patch); i++) {
        scn_patch_part part = scn_patch_part_at(patch, i);
        keep(&out, passed, part.at);
        passed = part.at + (part.inner ? 1 : part.from.count);
        if (!part.inner) {
            put_part(&out, &part);
            continue;
        }
        const scn_node *item = &out.old.items[part.at];
        const scn_node *inner = scn_patched(part.inner, scn_part_target(&part, item), arena, NULL);
        if (!inner) {
            return NULL;
        }
        put(&out, scn_part_with(&part, item, inner, arena));
    }
    keep(&out, passed, out.old.count);
    if (origins) {
        *origins = out.origins;
    }
    return scn_sequence_value(value, (scn_sequence){out.items, out.count}, arena);
}
