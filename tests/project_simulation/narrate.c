// What --verbose prints, here and in the simulation of branches.
#include "tests/project_simulation/studio.h"

#include <stdio.h>

void narrate(const studio *s, const char *format, ...) {
    if (s->verbose) {
        va_list arguments;
        va_start(arguments, format);
        vprintf(format, arguments);
        va_end(arguments);
        putchar('\n');
    }
}
