#include "common/base/table.h"

#include <sodium.h>

enum {
    SEARCHED_IN_LINE = 16
};

// Open addressing with linear probing, never more than half full.
typedef struct scn_table_slot {
    uint32_t hash;
    uint32_t item; // its index plus one; 0 for an empty slot
} slot;

static uint32_t hash_of(const scn_table *table, scn_str key) {
    unsigned char digest[crypto_shorthash_BYTES];
    crypto_shorthash(digest, (const unsigned char *)(key.len ? key.ptr : ""), key.len,
                     table->secret);
    uint32_t hash;
    memcpy(&hash, digest, sizeof hash);
    return hash;
}

// The slot that holds `key`, or the empty one where it would go.
static slot *probe(const scn_table *table, scn_str key, uint32_t hash) {
    for (size_t at = hash & table->mask;; at = (at + 1) & table->mask) {
        slot *found = &table->slots[at];
        if (!found->item ||
            (found->hash == hash && scn_str_equal(table->items[found->item - 1].key, key))) {
            return found;
        }
    }
}

static void place(scn_table *table, slot placed) {
    size_t at = placed.hash & table->mask;
    while (table->slots[at].item) {
        at = (at + 1) & table->mask;
    }
    table->slots[at] = placed;
}

static void grow(scn_table *table, size_t count) {
    slot *old = table->slots;
    size_t old_size = old ? table->mask + 1 : 0;
    size_t size = old ? old_size * 2 : (size_t)SEARCHED_IN_LINE * 4;
    while (size < 2 * count) {
        size *= 2;
    }
    table->slots = scn_alloc(size * sizeof(slot));
    table->mask = size - 1;
    if (!old) {
        randombytes_buf(table->secret, sizeof table->secret);
        for (size_t i = 0; i < table->count; i++) {
            place(table, (slot){hash_of(table, table->items[i].key), (uint32_t)i + 1});
        }
    }
    for (size_t i = 0; i < old_size; i++) {
        if (old[i].item) {
            place(table, old[i]);
        }
    }
    free(old);
}

void scn_table_reserve(scn_table *table, size_t count) {
    if (count > SEARCHED_IN_LINE && count > table->capacity) {
        table->items = scn_resize(table->items, count, sizeof *table->items);
        table->capacity = count;
        grow(table, count);
    }
}

static scn_table_entry *find(const scn_table *table, scn_str key) {
    if (table->slots) {
        const slot *found = probe(table, key, hash_of(table, key));
        return found->item ? &table->items[found->item - 1] : NULL;
    }
    for (size_t i = 0; i < table->count; i++) {
        if (scn_str_equal(table->items[i].key, key)) {
            return &table->items[i];
        }
    }
    return NULL;
}

void *scn_table_get(const scn_table *table, scn_str key) {
    const scn_table_entry *entry = find(table, key);
    return entry ? entry->value : NULL;
}

void *scn_table_put(scn_table *table, scn_str key, void *value) {
    if (table->count >= (table->slots ? (table->mask + 1) / 2 : SEARCHED_IN_LINE)) {
        grow(table, table->count + 1);
    }
    scn_table_entry *entry = NULL;
    if (table->slots) {
        uint32_t hash = hash_of(table, key);
        slot *found = probe(table, key, hash);
        if (found->item) {
            entry = &table->items[found->item - 1];
        } else {
            *found = (slot){hash, (uint32_t)table->count + 1};
        }
    } else {
        entry = find(table, key);
    }
    if (!entry) {
        SCN_PUSH(*table, (scn_table_entry){key, value});
        return NULL;
    }
    void *old = entry->value;
    *entry = (scn_table_entry){key, value};
    return old;
}

// Shifts the rest of the run back, so that no tombstone is needed.
static void vacate(scn_table *table, size_t gap) {
    for (size_t at = (gap + 1) & table->mask; table->slots[at].item; at = (at + 1) & table->mask) {
        size_t from_home = (at - table->slots[at].hash) & table->mask;
        if (from_home >= ((at - gap) & table->mask)) {
            table->slots[gap] = table->slots[at];
            gap = at;
        }
    }
    table->slots[gap] = (slot){0};
}

void *scn_table_remove(scn_table *table, scn_str key) {
    scn_table_entry *entry = find(table, key);
    if (!entry) {
        return NULL;
    }
    void *value = entry->value;
    const scn_table_entry *last = &table->items[table->count - 1];
    if (table->slots) {
        vacate(table, (size_t)(probe(table, key, hash_of(table, key)) - table->slots));
        if (entry != last) {
            probe(table, last->key, hash_of(table, last->key))->item =
                (uint32_t)(entry - table->items) + 1;
        }
    }
    *entry = *last;
    table->count--;
    return value;
}

static void *duplicate(const void *items, size_t count, size_t size) {
    return items ? memcpy(scn_resize(NULL, count, size), items, count * size) : NULL;
}

scn_table scn_table_copy(const scn_table *table) {
    scn_table copy = *table;
    copy.items = duplicate(table->items, table->count, sizeof *table->items);
    copy.capacity = table->count;
    copy.slots = duplicate(table->slots, table->mask + 1, sizeof(slot));
    return copy;
}

void scn_table_free(scn_table *table) {
    free(table->items);
    free(table->slots);
    *table = (scn_table){0};
}
