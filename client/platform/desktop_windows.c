#include "client/platform/desktop.h"

#include <stdio.h>
#include <windows.h>

#define LONGEST_LINE 4096

const char scn_desktop_opener[] = "explorer.exe";

// A shell would be sharing the console with us.
bool scn_desktop_started_by_click(void) {
    DWORD processes[2];
    DWORD mode;
    return GetConsoleProcessList(processes, 2) == 1 &&
           GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode);
}

bool scn_desktop_read_line(scn_buf *line) {
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    WCHAR wide[LONGEST_LINE];
    char text[3 * LONGEST_LINE + 1] = "";
    DWORD count = 0;
    // A console gives UTF-8 only by way of its own characters. A pipe's bytes are taken as they
    // are.
    if (GetConsoleMode(input, &count)) {
        if (!ReadConsoleW(input, wide, LONGEST_LINE, &count, NULL) || count == 0) {
            return false;
        }
        WideCharToMultiByte(CP_UTF8, 0, wide, (int)count, text, (int)sizeof text - 1, NULL, NULL);
    } else if (!fgets(text, (int)sizeof text, stdin)) {
        return false;
    }
    scn_buf_add_bytes(line, text, strcspn(text, "\r\n"));
    return true;
}
