// What the fuzz targets share. A target defines `fuzz`, and states with REQUIRE what must hold for
// any input at all.
#ifndef SCN_TESTS_FUZZ_H
#define SCN_TESTS_FUZZ_H

#include "common/merge/apply.h"

void fuzz(scn_str input);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
#define REQUIRE_SAME(a, b) fuzz_require_same(__FILE__, __LINE__, a, b)

_Noreturn void fuzz_fail(const char *file, int line, const char *condition);
void fuzz_require_same(const char *file, int line, scn_str a, scn_str b);
// Shown if a requirement fails. The text must last until the next note.
void fuzz_note(scn_str text);

// Choices that follow from the input, so that a finding can be replayed.
typedef struct dice {
    uint64_t state;
} dice;

dice dice_from(scn_str input);
size_t roll(dice *d, size_t sides);

// The scene's file, in `arena`.
scn_str bytes_of(const scn_scene *scene, scn_arena *arena);
// Requires that the scene's file can be read, and means what the scene does.
scn_scene *read_back(const scn_scene *scene, const scn_schema *schema);
scn_str text_of(const scn_diff *diff, scn_arena *arena);
// Requires that the diff can be written and read again.
scn_diff through_text(const scn_diff *diff, scn_arena *arena);

// A random map or list in `root`, and a random change to it with a value from `values`.
scn_splice random_splice(dice *d, const scn_node *root, const scn_node *values);
// A list of awkward values.
const scn_node *awkward_values(void);
// Requires that `after` is `before` with that one change.
void require_spliced(const scn_node *before, const scn_splice *splice, const scn_node *after);

// A small scene with a hierarchy, references and script fields.
scn_scene *sample_scene(const scn_schema *schema);

#endif
