#include "common/base/memory.h"

#include <stdint.h>
#include <string.h>

enum {
    ALIGNMENT = 8,
    FIRST_BLOCK = 1000, // small enough for the allocator's quickest path
    LARGEST_BLOCK = 1 << 20
};

struct scn_arena_block {
    struct scn_arena_block *older;
    size_t size;
    char bytes[];
};

static void *or_abort(void *block) {
    if (!block) {
        abort();
    }
    return block;
}

void *scn_alloc(size_t size) {
    return or_abort(calloc(1, size ? size : 1));
}

void *scn_resize(void *block, size_t count, size_t size) {
    if (size && count > SIZE_MAX / size) {
        abort();
    }
    size_t bytes = count * size;
    return or_abort(realloc(block, bytes ? bytes : 1));
}

char *scn_strdup(const char *text) {
    if (!text) {
        return NULL;
    }
    size_t size = strlen(text) + 1;
    return memcpy(scn_resize(NULL, size, 1), text, size);
}

static void add_block(scn_arena *arena, size_t needed) {
    size_t size = arena->blocks ? arena->blocks->size * 4 : FIRST_BLOCK;
    if (size > LARGEST_BLOCK) {
        size = LARGEST_BLOCK;
    }
    if (size < needed) {
        size = needed;
    }
    struct scn_arena_block *block = scn_resize(NULL, sizeof *block + size, 1);
    block->older = arena->blocks;
    block->size = size;
    *arena = (scn_arena){block, block->bytes, block->bytes + size};
}

void *scn_arena_alloc(scn_arena *arena, size_t size) {
    if (size > SIZE_MAX / 2) {
        abort();
    }
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->blocks || (size_t)(arena->end - arena->next) < size) {
        add_block(arena, size);
    }
    void *bytes = arena->next;
    arena->next += size;
    return bytes;
}

void *scn_arena_copy(scn_arena *arena, const void *bytes, size_t size) {
    void *copy = scn_arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

static void free_blocks(struct scn_arena_block *block) {
    while (block) {
        struct scn_arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void scn_arena_reset(scn_arena *arena) {
    if (!arena->blocks) {
        return;
    }
    free_blocks(arena->blocks->older);
    arena->blocks->older = NULL;
    arena->next = arena->blocks->bytes;
}

void scn_arena_free(scn_arena *arena) {
    free_blocks(arena->blocks);
    *arena = (scn_arena){0};
}

void *scn_vector_room(void *items, size_t count, size_t *capacity, size_t size) {
    if (items && count < *capacity) {
        return items;
    }
    *capacity = count < 4 ? 4 : count * 2;
    return scn_resize(items, *capacity, size);
}
