// Runs a target without libFuzzer: on each file given, then on seeded mutations of them. Set
// SCENESYNC_MUTATIONS for more of those than the default.
#include "common/base/number.h"
#include "common/yaml/lines.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>

enum {
    MUTATIONS = 1500,
    LARGEST_INPUT = 1 << 16
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static scn_str read_file(const char *path, scn_arena *arena) {
    FILE *file = fopen(path, "rb");
    REQUIRE(file != NULL);
    char *bytes = scn_arena_alloc(arena, LARGEST_INPUT);
    size_t size = fread(bytes, 1, LARGEST_INPUT, file);
    fclose(file);
    return (scn_str){bytes, size};
}

// Replaces a few bytes, or a line, with some from `donor`.
static scn_str mutate(dice *d, scn_str text, scn_str donor, scn_arena *arena) {
    size_t start = roll(d, text.len + 1);
    size_t end = start + roll(d, (text.len - start) % 4 + 1);
    size_t from = roll(d, donor.len + 1);
    size_t to = from + roll(d, (donor.len - from) % 4 + 1);
    if (roll(d, 2)) {
        start = scn_line_start(text, start);
        end = roll(d, 2) ? start : scn_line_after(text, start);
        from = scn_line_start(donor, from);
        to = roll(d, 4) ? scn_line_after(donor, from) : from;
    }
    scn_buf out = {0};
    scn_buf_add(&out, scn_str_slice(text, 0, start));
    scn_buf_add(&out, scn_str_slice(donor, from, to));
    scn_buf_add(&out, scn_str_slice(text, end, text.len));
    return scn_buf_move(&out, arena);
}

// In a block of its exact size, so that reading past the end is caught.
static void run(scn_str input) {
    uint8_t *exact = scn_resize(NULL, input.len, 1);
    memcpy(exact, input.ptr, input.len);
    LLVMFuzzerTestOneInput(exact, input.len);
    free(exact);
}

int main(int argc, char **argv) {
    scn_arena arena = {0};
    scn_strs inputs = {0};
    for (int i = 1; i < argc; i++) {
        scn_str input = read_file(argv[i], &arena);
        SCN_PUSH(inputs, input);
        run(input);
    }
    REQUIRE(inputs.count > 0);
    uint64_t mutations;
    if (!scn_parse_u64(scn_str_of(getenv("SCENESYNC_MUTATIONS")), &mutations)) {
        mutations = MUTATIONS;
    }
    dice d = {mutations};
    scn_arena scratch = {0};
    for (uint64_t i = 0; i < mutations; i++) {
        scn_arena_reset(&scratch);
        scn_str input = inputs.items[roll(&d, inputs.count)];
        for (size_t changes = 1 + roll(&d, 3); changes; changes--) {
            input = mutate(&d, input, roll(&d, 2) ? input : inputs.items[roll(&d, inputs.count)],
                           &scratch);
        }
        run(input);
    }
    scn_arena_free(&scratch);
    scn_arena_free(&arena);
    free(inputs.items);
    return 0;
}
