#include "client/platform/desktop.h"

#include <stdio.h>

#ifdef __APPLE__
const char scn_desktop_opener[] = "open";
#else
const char scn_desktop_opener[] = "xdg-open";
#endif

bool scn_desktop_started_by_click(void) {
    return false;
}

bool scn_desktop_read_line(scn_buf *line) {
    char *text = NULL;
    size_t room = 0;
    bool read = getline(&text, &room, stdin) >= 0;
    if (read) {
        scn_buf_add_bytes(line, text, strcspn(text, "\r\n"));
    }
    free(text);
    return read;
}
