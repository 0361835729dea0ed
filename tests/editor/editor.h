// A stand-in for Hazel's editor, on the parser that Hazel uses. It never reloads by itself, keeps
// floats as 32 bits and forgets what it does not know. Saving reverses the entities and writes
// `Scene: Untitled`. Opening fails wherever Hazel's loader would throw.
#ifndef TESTS_EDITOR_EDITOR_H
#define TESTS_EDITOR_EDITOR_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct test_editor test_editor;

test_editor *test_editor_new(void);
void test_editor_free(test_editor *editor);

// Runs one command. ENTITY is an id or a name, and VALUE is YAML.
//   open FILE            save FILE               parse FILE (any YAML, to try the parser alone)
//   list                 get ENTITY PATH         set ENTITY PATH VALUE
//   create NAME [ID]     delete ENTITY           add ENTITY COMPONENT
//   remove ENTITY COMPONENT
// `*answer` is the result or the error, and is valid until the next command.
bool test_editor_run(test_editor *editor, const char *const *words, size_t count,
                     const char **answer);

#ifdef __cplusplus
}
#endif

#endif
