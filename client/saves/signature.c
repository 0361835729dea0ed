#include "client/saves/signature.h"

#include <sodium.h>

enum {
    FEWEST_MOVABLE = 3,
    FEWEST_FOR_A_DIRECTION = 3,
    FEWEST_FOR_THREE_MOVES = 8,
    MOST_TRIES = 32,
    TRIES_FOR_EACH_MOVE = 12, // after so many, it moves one entity more
};

static uint64_t hash_of(const scn_entity *entity) {
    static const unsigned char key[crypto_shorthash_KEYBYTES] = {0};
    unsigned char bytes[crypto_shorthash_BYTES];
    scn_str id = scn_entity_id(entity);
    crypto_shorthash(bytes, (const unsigned char *)id.ptr, id.len, key);
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof bytes; i++) {
        hash = hash << 8 | bytes[i];
    }
    return hash;
}

// The order's count when it is no witness.
static size_t index_in(const scn_signature *order, uint64_t hash) {
    size_t i = 0;
    while (i < order->count && order->witnesses[i] != hash) {
        i++;
    }
    return i;
}

// An engine plays through the first camera that it finds. Taking too much for one does no harm.
static bool may_be_camera(const scn_entity *entity) {
    return scn_str_contains(scn_entity_text(entity), SCN_STR("Camera"));
}

// Puts those of `members` that the scene has into its order. `entities` may be NULL.
static scn_signature as_in_scene(const scn_scene *scene, const scn_signature *members,
                                 const scn_entity **entities) {
    scn_signature order = {0};
    size_t cursor = 0;
    for (const scn_entity *entity;
         order.count < members->count && (entity = scn_scene_next(scene, &cursor));) {
        uint64_t hash = hash_of(entity);
        if (index_in(members, hash) == members->count) {
            continue;
        }
        if (entities) {
            entities[order.count] = entity;
        }
        order.witnesses[order.count++] = hash;
    }
    return order;
}

static void enlist(scn_signature *members, const scn_scene *scene, bool cameras) {
    size_t cursor = 0;
    for (const scn_entity *entity;
         members->count < SCN_MOST_WITNESSES && (entity = scn_scene_next(scene, &cursor));) {
        uint64_t hash = hash_of(entity);
        if (may_be_camera(entity) == cameras && index_in(members, hash) == members->count) {
            members->witnesses[members->count++] = hash;
        }
    }
}

scn_signature scn_signature_of(const scn_scene *scene, const scn_signature *earlier) {
    scn_signature order = as_in_scene(scene, earlier, NULL);
    if (order.count == SCN_MOST_WITNESSES) {
        return order;
    }
    enlist(&order, scene, false);
    enlist(&order, scene, true);
    return as_in_scene(scene, &order, NULL);
}

// How many witnesses must be deleted before the two cannot be told apart, in either direction.
static size_t moves_between(const scn_signature *a, const scn_signature *b) {
    size_t ranks[SCN_MOST_WITNESSES];
    size_t rising[SCN_MOST_WITNESSES];
    size_t falling[SCN_MOST_WITNESSES];
    size_t shared = 0;
    size_t longest = 0;
    for (size_t i = 0; i < a->count; i++) {
        size_t rank = index_in(b, a->witnesses[i]);
        if (rank == b->count) {
            continue;
        }
        ranks[shared] = rank;
        rising[shared] = falling[shared] = 1;
        for (size_t k = 0; k < shared; k++) {
            size_t *runs = ranks[k] < rank ? rising : falling;
            runs[shared] = runs[k] + 1 > runs[shared] ? runs[k] + 1 : runs[shared];
        }
        longest = rising[shared] > longest ? rising[shared] : longest;
        longest = falling[shared] > longest ? falling[shared] : longest;
        shared++;
    }
    return shared - longest;
}

// 0 when the order is `wanted` moves from every other. One near miss outweighs many far ones.
static uint64_t crowding(const scn_signature *order, const scn_signature *others, size_t count,
                         size_t wanted) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        size_t moves = moves_between(order, &others[i]);
        sum += moves < wanted ? (uint64_t)1 << 12 * (wanted - moves) : 0;
    }
    return sum;
}

static void move_to_end(scn_signature *order, uint64_t witness) {
    size_t i = index_in(order, witness);
    memmove(&order->witnesses[i], &order->witnesses[i + 1],
            (order->count - 1 - i) * sizeof witness);
    order->witnesses[order->count - 1] = witness;
}

// Two designers must not give one order to different versions, so the choice is by chance.
static scn_signature draw(const scn_signature *order, scn_signature movable, size_t moves) {
    scn_signature drawn = *order;
    for (size_t i = 0; i < moves; i++) {
        uint64_t *witness = &movable.witnesses[randombytes_uniform((uint32_t)movable.count)];
        move_to_end(&drawn, *witness);
        *witness = movable.witnesses[--movable.count];
    }
    return drawn;
}

static void put_last(scn_scene *scene, const scn_entity *entity) {
    scn_step removed = scn_scene_remove(scene, scn_entity_id(entity));
    scn_step added = scn_scene_put(scene, removed.before);
    scn_step_release(&added);
    scn_step_release(&removed);
}

bool scn_signature_make_own(scn_scene *scene, scn_signature *order, const scn_signature *others,
                            size_t count) {
    const scn_entity *entities[SCN_MOST_WITNESSES];
    scn_signature before = as_in_scene(scene, order, entities);
    scn_signature movable = {0};
    for (size_t i = 0; i < before.count; i++) {
        if (!may_be_camera(entities[i])) {
            movable.witnesses[movable.count++] = before.witnesses[i];
        }
    }
    if (before.count < SCN_FEWEST_WITNESSES || movable.count < FEWEST_MOVABLE) {
        return false;
    }
    size_t wanted = before.count < FEWEST_FOR_THREE_MOVES ? 2 : 3;
    size_t moved = 0;
    uint64_t least = UINT64_MAX;
    for (size_t try = 0; try < MOST_TRIES && least > 0; try++) {
        size_t moves = wanted + try / TRIES_FOR_EACH_MOVE;
        moves = moves < movable.count ? moves : movable.count;
        scn_signature drawn = draw(&before, movable, moves);
        uint64_t crowded = crowding(&drawn, others, count, wanted);
        if (crowded < least) {
            *order = drawn;
            moved = moves;
            least = crowded;
        }
    }
    for (size_t i = order->count - moved; i < order->count; i++) {
        put_last(scene, entities[index_in(&before, order->witnesses[i])]);
    }
    return true;
}

typedef struct position {
    uint64_t hash;
    size_t index;
} position;

struct scn_positions {
    SCN_VECTOR(position) by_hash;
};

static int compare_hashes(const void *a, const void *b) {
    uint64_t first = ((const position *)a)->hash;
    uint64_t second = ((const position *)b)->hash;
    return (first > second) - (first < second);
}

scn_positions *scn_positions_of(const scn_scene *save) {
    scn_positions *positions = scn_alloc(sizeof *positions);
    size_t cursor = 0;
    size_t index = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(save, &cursor)); index++) {
        SCN_PUSH(positions->by_hash, (position){hash_of(entity), index});
    }
    if (index > 0) {
        qsort(positions->by_hash.items, index, sizeof(position), compare_hashes);
    }
    return positions;
}

void scn_positions_free(scn_positions *positions) {
    if (positions) {
        free(positions->by_hash.items);
        free(positions);
    }
}

scn_signature_match scn_signature_compare(const scn_signature *order, const scn_positions *save) {
    const position *previous = NULL;
    size_t seen = 0;
    size_t rises = 0;
    for (size_t i = 0; i < order->count && save->by_hash.count; i++) {
        const position *found = bsearch(&(position){order->witnesses[i], 0}, save->by_hash.items,
                                        save->by_hash.count, sizeof *found, compare_hashes);
        if (found) {
            rises += previous && previous->index < found->index;
            previous = found;
            seen++;
        }
    }
    if (seen < FEWEST_FOR_A_DIRECTION) {
        return (scn_signature_match){SCN_DIRECTION_UNSEEN, seen};
    }
    if (rises == 0) {
        return (scn_signature_match){SCN_DIRECTION_REVERSED, seen};
    }
    return (scn_signature_match){rises + 1 == seen ? SCN_DIRECTION_SAME : SCN_DIRECTION_OTHER,
                                 seen};
}

bool scn_signature_is_shown(scn_signature_match match) {
    return match.direction != SCN_DIRECTION_OTHER && match.witnesses >= SCN_FEWEST_WITNESSES;
}
