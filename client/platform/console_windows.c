#include "client/platform/console.h"

#include "common/base/memory.h"

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <shellapi.h>

static volatile LONG interrupts;
static volatile LONG catching;

// The console outlives us, so it is put back as it was.
static UINT old_code_page;
static struct {
    HANDLE handle;
    DWORD mode;
} old_modes[2];

static HANDLE handle_of(FILE *stream) {
    return (HANDLE)_get_osfhandle(_fileno(stream));
}

static void restore_console(void) {
    for (int i = 1; i >= 0; i--) {
        if (old_modes[i].handle) {
            SetConsoleMode(old_modes[i].handle, old_modes[i].mode);
        }
    }
    if (old_code_page) {
        SetConsoleOutputCP(old_code_page);
    }
}

static void on_exit_normally(void) {
    fflush(NULL);
    restore_console();
}

static BOOL WINAPI on_control(DWORD event) {
    bool asked = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    if (asked && catching && InterlockedIncrement(&interrupts) == 1) {
        return TRUE;
    }
    restore_console();
    return FALSE;
}

static void read_arguments(int *argc, char ***argv) {
    int count = 0;
    WCHAR **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    if (!wide) {
        return;
    }
    char **arguments = scn_alloc(((size_t)count + 1) * sizeof *arguments);
    for (int i = 0; i < count; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        arguments[i] = scn_alloc((size_t)size + 1);
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, arguments[i], size, NULL, NULL);
    }
    LocalFree(wide);
    *argc = count;
    *argv = arguments;
}

void scn_console_start(int *argc, char ***argv) {
    read_arguments(argc, argv);
    _setmode(_fileno(stdin), _O_BINARY);
    FILE *outputs[] = {stdout, stderr};
    for (int i = 0; i < 2; i++) {
        _setmode(_fileno(outputs[i]), _O_BINARY);
        HANDLE handle = handle_of(outputs[i]);
        if (GetConsoleMode(handle, &old_modes[i].mode)) {
            old_modes[i].handle = handle;
            SetConsoleMode(handle, old_modes[i].mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
        }
    }
    if (old_modes[0].handle || old_modes[1].handle) {
        old_code_page = GetConsoleOutputCP();
        SetConsoleOutputCP(CP_UTF8);
    }
    atexit(on_exit_normally);
    SetConsoleCtrlHandler(on_control, TRUE);
}

// _isatty would also say yes to NUL.
bool scn_console_is_terminal(FILE *stream) {
    DWORD mode;
    return GetConsoleMode(handle_of(stream), &mode);
}

bool scn_console_takes_codes(FILE *stream) {
    DWORD mode;
    return GetConsoleMode(handle_of(stream), &mode) && (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void scn_interrupts_catch(void) {
    catching = 1;
}

bool scn_interrupted(void) {
    return interrupts > 0;
}
