// What the tests of the merge engine share: small scenes from text, and assertions about them.
#ifndef SCN_TESTS_MERGING_H
#define SCN_TESTS_MERGING_H

#include "common/merge/apply.h"
#include "common/merge/edit.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

// A scene of these list items, under the generic schema.
scn_scene *scene_of(const char *entities);
scn_scene *scene_under(const char *schema, const char *text);

// Applies the list items of a diff, and checks that replaying its effects gives the same bytes.
scn_outcome applied(scn_scene *scene, const char *changes, const scn_apply_options *options);
scn_outcome applied_diff(scn_scene *scene, const scn_diff *diff, const scn_apply_options *options);
// Merges into `ours` through the diff's text.
scn_outcome merged(const scn_scene *base, scn_scene *ours, scn_scene *theirs);
void take_conflict(scn_scene *scene, const scn_conflict *conflict);

// `expected` is YAML on one line, or NULL for nothing.
void assert_field(const scn_scene *scene, const char *id, const char *path, const char *expected);
void assert_same_meaning(const scn_scene *a, scn_scene *b);
void assert_same_bytes(const scn_scene *a, const scn_scene *b);
// The kinds of the conflicts, in the order of scn_conflict_kind and separated by spaces.
void assert_conflicts(const scn_outcome *outcome, const char *kinds);

#endif
