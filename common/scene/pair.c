#include "common/scene/pair.h"

#include "common/scene/internal.h"

enum {
    // Among namesakes, each is compared with this many, which keeps the time linear.
    WINDOW = 32
};

// The hashes here need not resist attack: a collision only makes a worse pair.
typedef SCN_VECTOR(uint64_t) hashes;

typedef struct likeness {
    const scn_entity *entity;
    uint64_t id;
    uint64_t name;
    uint64_t contents;      // without the id and the name
    const uint64_t *fields; // one hash for each scalar, sorted
    size_t field_count;
    uint64_t bucket;
    size_t index;
    bool is_old;
    bool paired;
} likeness;

static uint64_t mix(uint64_t hash, scn_str text) {
    for (size_t i = 0; i < text.len; i++) {
        hash = (hash ^ (unsigned char)text.ptr[i]) * 0x100000001B3U;
    }
    hash = (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9U;
    return hash ^ hash >> 32;
}

static void collect(const scn_node *node, uint64_t way, const scn_node *name, scn_str id,
                    hashes *fields) {
    if (node->kind == SCN_SCALAR && node != name && !scn_str_equal(node->text, id)) {
        SCN_PUSH(*fields, mix(way, node->text));
    }
    for (size_t i = 0; i < node->count; i++) {
        collect(&node->items[i],
                mix(way + 1 + (node->kind == SCN_LIST ? i : 0), node->items[i].key), name, id,
                fields);
    }
}

static int by_value(const void *a, const void *b) {
    const uint64_t *left = a;
    const uint64_t *right = b;
    return (*left > *right) - (*left < *right);
}

static void describe(const scn_pair_side *side, bool is_old, likeness *all, scn_arena *arena) {
    scn_arena scratch = {0};
    hashes fields = {0};
    for (size_t i = 0; i < side->entities.count; i++, fields.count = 0) {
        scn_arena_reset(&scratch);
        const scn_entity *entity = side->entities.items[i];
        const scn_node *root = scn_entity_parse(entity, &scratch);
        const scn_node *name = scn_scene_name_node(side->scene, root, &scratch, NULL);
        scn_str id = scn_entity_written_id(entity);
        // A short id, such as 0, would hide every field that has that value.
        bool distinctive = scn_id_is_distinctive(id);
        for (size_t j = 0; j < root->count; j++) {
            if (distinctive || !scn_str_equal(root->items[j].text, id)) {
                collect(&root->items[j], mix(0, root->items[j].key), name,
                        distinctive ? id : (scn_str){0}, &fields);
            }
        }
        all[i] = (likeness){.entity = entity,
                            .id = mix(1, id),
                            .name = mix(2, scn_node_text(name)),
                            .field_count = fields.count,
                            .index = i,
                            .is_old = is_old};
        for (size_t j = 0; j < fields.count; j++) {
            all[i].contents += fields.items[j];
        }
        if (fields.count) {
            qsort(fields.items, fields.count, sizeof(uint64_t), by_value);
        }
        all[i].fields = scn_arena_copy(arena, fields.items, fields.count * sizeof(uint64_t));
    }
    free(fields.items);
    scn_arena_free(&scratch);
}

// How many scalars one of the two has and the other lacks.
static size_t distance(const likeness *a, const likeness *b) {
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < a->field_count && j < b->field_count;) {
        uint64_t left = a->fields[i];
        uint64_t right = b->fields[j];
        shared += left == right;
        i += left <= right;
        j += right <= left;
    }
    return a->field_count + b->field_count - 2 * shared;
}

static void join(likeness *now, likeness *old, const scn_entity **pairs) {
    now->paired = old->paired = true;
    pairs[now->index] = old->entity;
}

// Pairs the closest first. Both counts are at most WINDOW.
static void pair_closest(likeness *now, size_t now_count, likeness *old, size_t old_count,
                         const scn_entity **pairs) {
    size_t distances[WINDOW * WINDOW];
    size_t count = now_count * old_count;
    for (size_t i = 0; i < count; i++) {
        distances[i] = distance(&now[i / old_count], &old[i % old_count]);
    }
    for (;;) {
        size_t best = count;
        for (size_t i = 0; i < count; i++) {
            if ((best == count || distances[i] < distances[best]) && !now[i / old_count].paired &&
                !old[i % old_count].paired) {
                best = i;
            }
        }
        if (best == count) {
            return;
        }
        join(&now[best / old_count], &old[best % old_count], pairs);
    }
}

static size_t window_of(size_t left) {
    return left < WINDOW ? left : WINDOW;
}

static void pair_bucket(likeness *now, size_t count, bool alike, const scn_entity **pairs) {
    size_t now_count = 0;
    while (now_count < count && !now[now_count].is_old) {
        now_count++;
    }
    likeness *old = now + now_count;
    size_t old_count = count - now_count;
    for (size_t at = 0; at < now_count && at < old_count; at += alike ? 1 : WINDOW) {
        if (alike) {
            join(&now[at], &old[at], pairs);
        } else {
            pair_closest(now + at, window_of(now_count - at), old + at, window_of(old_count - at),
                         pairs);
        }
    }
}

static int by_bucket(const void *a, const void *b) {
    const likeness *left = a;
    const likeness *right = b;
    if (left->bucket != right->bucket) {
        return left->bucket < right->bucket ? -1 : 1;
    }
    if (left->is_old != right->is_old) {
        return left->is_old ? 1 : -1;
    }
    return (left->index > right->index) - (left->index < right->index);
}

const scn_entity **scn_pair(const scn_pair_side *now, const scn_pair_side *old, bool same_id) {
    static const struct {
        bool name;
        bool contents;
    } rounds[] = {{true, true}, {true, false}, {false, true}};
    const scn_entity **pairs = scn_alloc(now->entities.count * sizeof(const scn_entity *));
    if (now->entities.count == 0 || old->entities.count == 0) {
        return pairs;
    }
    size_t count = now->entities.count + old->entities.count;
    likeness *all = scn_resize(NULL, count, sizeof *all);
    scn_arena arena = {0};
    describe(now, false, all, &arena);
    describe(old, true, all + now->entities.count, &arena);
    for (size_t round = 0; round < SCN_COUNT(rounds); round++) {
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            all[i].bucket = all[i].id * same_id + all[i].name * rounds[round].name +
                            all[i].contents * rounds[round].contents;
            if (!all[i].paired) {
                all[left++] = all[i];
            }
        }
        count = left;
        qsort(all, count, sizeof *all, by_bucket);
        for (size_t start = 0, end = 0; start < count; start = end) {
            while (end < count && all[end].bucket == all[start].bucket) {
                end++;
            }
            pair_bucket(all + start, end - start, rounds[round].contents, pairs);
        }
    }
    scn_arena_free(&arena);
    free(all);
    return pairs;
}
