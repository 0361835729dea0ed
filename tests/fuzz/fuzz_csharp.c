// Finding the classes in a source file: each name ends with a word that the file holds.
#include "common/habits/classes.h"
#include "tests/fuzz/fuzz.h"

void fuzz(scn_str input) {
    scn_arena arena = {0};
    scn_strs classes = {0};
    scn_classes_declared(input, &arena, &classes);
    for (size_t i = 0; i < classes.count; i++) {
        const char *dot = strrchr(classes.items[i].ptr, '.');
        fuzz_note(classes.items[i]);
        REQUIRE(classes.items[i].len &&
                scn_str_contains(input, scn_str_of(dot ? dot + 1 : classes.items[i].ptr)));
    }
    free(classes.items);
    scn_arena_free(&arena);
}
