// The one allocation policy: input limits bound every allocation, and none returns NULL. When
// memory runs out the process aborts, which the stores survive as they do a power failure.
#ifndef SCN_BASE_MEMORY_H
#define SCN_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

// Release all of these with free().
void *scn_alloc(size_t size); // zeroed
void *scn_resize(void *block, size_t count, size_t size);
char *scn_strdup(const char *text); // NULL gives NULL

// Many small blocks that are freed together. Zero is an empty arena.
typedef struct scn_arena {
    struct scn_arena_block *blocks;
    char *next;
    char *end;
} scn_arena;

void *scn_arena_alloc(scn_arena *arena, size_t size); // not zeroed
void *scn_arena_copy(scn_arena *arena, const void *bytes, size_t size);
// Forgets every block's contents but keeps the newest block, for use in a loop.
void scn_arena_reset(scn_arena *arena);
void scn_arena_free(scn_arena *arena);

// A growable array. Zero is an empty one; release it with free(vector.items).
#define SCN_VECTOR(type)                                                                           \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

void *scn_vector_room(void *items, size_t count, size_t *capacity, size_t size);

// Appends a value, which must not mention the vector's count. Evaluates `vector` several times.
#define SCN_PUSH(vector, ...)                                                                      \
    ((vector).items = scn_vector_room((vector).items, (vector).count, &(vector).capacity,          \
                                      sizeof *(vector).items),                                     \
     (void)((vector).items[(vector).count] = (__VA_ARGS__)), (void)(vector).count++)

#endif
