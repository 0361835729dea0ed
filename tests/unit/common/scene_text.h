// What the tests of reading and writing scenes share: scenes from text, and changes to them.
#ifndef SCN_TESTS_SCENE_TEXT_H
#define SCN_TESTS_SCENE_TEXT_H

#include "tests/unit/common/merging.h"

// Reads with repeated ids allowed, and asserts that writing gives the same bytes.
scn_scene *scene_read(const char *file, scn_str bytes);
void assert_written(const scn_scene *scene, const char *expected);
// Replays the list items of a diff, and checks that rolling it back restores the bytes.
void scene_change(scn_scene *scene, const char *changes);
void assert_contains(scn_str text, const char *part);

#endif
