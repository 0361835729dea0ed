// Finds the classes that a source file declares, in C# or a language with its braces and comments.
#ifndef SCN_HABITS_CLASSES_H
#define SCN_HABITS_CLASSES_H

#include "common/base/text.h"

// Appends their names with their namespaces, as in "Game.Doors.Hinge", in `arena`. Any text will
// do: it need not compile.
void scn_classes_declared(scn_str source, scn_arena *arena, scn_strs *classes);

#endif
