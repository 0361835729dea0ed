// A level with no server, for the tests of the public interface.
#ifndef SCN_TESTS_LEVEL_RIG_H
#define SCN_TESTS_LEVEL_RIG_H

#include "tests/unit/client/replica_rig.h"

#include <scenesync/scenesync.h>

#define POSITION "TransformComponent.Translation"
#define assert_ok(call) ((call) ? (void)0 : level_rig_fail(#call, __FILE__, __LINE__))
#define assert_refused(call, code)                                                                 \
    do {                                                                                           \
        assert_false(call);                                                                        \
        assert_string_equal(scn_last_code(), code);                                                \
    } while (0)

// The Hazel scene `level_rig_text`, with Door (101) and Crate (102), whose first events are taken.
typedef struct level_rig {
    char *folder;
    char *file;
    scn_level *level;
    scn_buf text;
} level_rig;

extern const char level_rig_text[];

int level_rig_setup(void **state);
int level_rig_teardown(void **state);
#define LEVEL_TEST(test) cmocka_unit_test_setup_teardown(test, level_rig_setup, level_rig_teardown)

void level_rig_fail(const char *call, const char *file, int line);
// Replaces the level with one that holds `text`.
void reopen_with(level_rig *r, const char *text, const char *schema);
// These two last until the next of either. Events read like "+101 ~102 -103".
const char *saved_text(level_rig *r);
const char *next_events(level_rig *r);

#endif
