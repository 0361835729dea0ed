// The user's desktop, for those who would rather not type: its browser, and a double click.
#ifndef SCN_PLATFORM_DESKTOP_H
#define SCN_PLATFORM_DESKTOP_H

#include "common/base/error.h"
#include "common/base/text.h"

// Shows a web page's file in the program that BROWSER names, or else the user's own browser. It
// does not wait for that program.
bool scn_desktop_show_page(const char *file, scn_error *error);
// The system's program that opens a file as a double click would.
extern const char scn_desktop_opener[];

// Whether the program was started by a double click, so that its window will close when it ends.
bool scn_desktop_started_by_click(void);
// Appends a line that the user types, in UTF-8 and without its ending. False at the end of input.
bool scn_desktop_read_line(scn_buf *line);

#endif
