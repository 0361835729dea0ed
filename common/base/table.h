// A hash table from bytes to pointers. Each table has its own secret hash key, so ids cannot be
// chosen to collide. It borrows its keys, which usually lie inside the values.
#ifndef SCN_BASE_TABLE_H
#define SCN_BASE_TABLE_H

#include "common/base/text.h"

typedef struct scn_table_entry {
    scn_str key;
    void *value;
} scn_table_entry;

// Zero is an empty table. Walk it as `items[0 .. count)`: the order is that of insertion, except
// that a removal moves the last entry into the gap. It never depends on the hash key.
typedef struct scn_table {
    scn_table_entry *items;
    size_t count;
    size_t capacity;
    struct scn_table_slot *slots; // NULL while the table is small enough to search in line
    size_t mask;
    unsigned char secret[16];
} scn_table;

void *scn_table_get(const scn_table *table, scn_str key);
// `value` is not NULL. Replaces both key and value when the key is there, and returns the old
// value.
void *scn_table_put(scn_table *table, scn_str key, void *value);
// Returns the value that was removed, or NULL.
void *scn_table_remove(scn_table *table, scn_str key);
// Makes room for this many entries in all, which saves growing step by step.
void scn_table_reserve(scn_table *table, size_t count);
// Borrows the same keys.
scn_table scn_table_copy(const scn_table *table);
void scn_table_free(scn_table *table);

#endif
