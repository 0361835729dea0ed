// What only a program may do, never the library: its arguments, its terminal and Ctrl+C.
#ifndef SCN_PLATFORM_CONSOLE_H
#define SCN_PLATFORM_CONSOLE_H

#include <stdbool.h>
#include <stdio.h>

// Call it first in main. Arguments become UTF-8, the standard streams binary, and a console takes
// UTF-8 and colour until the program exits.
void scn_console_start(int *argc, char ***argv);

bool scn_console_is_terminal(FILE *stream);
// Whether it is a terminal that obeys escape codes.
bool scn_console_takes_codes(FILE *stream);
// Whether to write colour: to such a terminal, unless NO_COLOR is set.
bool scn_console_has_colour(FILE *stream);

// From now on Ctrl+C or a request to terminate only sets a flag. A second one ends the program.
void scn_interrupts_catch(void);
bool scn_interrupted(void);

#endif
