// A stand-in for Hazel's editor, on the parser that Hazel uses, with the habits that
// docs/hazel.md lists. It never reloads by itself, and opening fails wherever Hazel's loader would
// throw.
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
//   read TEXT            text                    (opening and saving with no file)
//   list                 get ENTITY PATH         set ENTITY PATH VALUE
//   create NAME [ID]     delete ENTITY           add ENTITY COMPONENT
//   remove ENTITY COMPONENT
//   dump ENTITY          its YAML, as a save has it; load YAML adds one entity, as opening does
//   project FILE.hproj   its asset folder goes before each texture's path from then on
//   assets FOLDER        the same, with no file to say so
//   browse               what the Content Browser shows
//   build CLASSES        the local scripts, as in scripts.hpp
//   field ENTITY NAME VALUE        texture ENTITY PATH (within the asset folder)
//   select ENTITY                  drag ENTITY DISTANCE FRAMES
//   play FRAMES                    stop
//   order reversed|sorted|kept     how it saves; the last two are other engines' ways
// A save that could not be written succeeds, as Hazel's does, but answers "unwritten". Saving a
// class that the build lacks fails, and loses the scene.
// `*answer` is the result or the error, and is valid until the next command.
bool test_editor_run(test_editor *editor, const char *const *words, size_t count,
                     const char **answer);

#ifdef __cplusplus
}
#endif

#endif
