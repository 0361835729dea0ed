// desktop PROGRAM
// Starts a program as a double click does: with no arguments, alone in a console. Its output is
// ours. A file "typed" is typed into that console, and a file "release" closes it.
#include <windows.h>

static void type(HANDLE file, DWORD process) {
    char bytes[1024];
    WCHAR text[1024];
    DWORD size = 0;
    ReadFile(file, bytes, sizeof bytes, &size, NULL);
    int count = MultiByteToWideChar(CP_UTF8, 0, bytes, (int)size, text, ARRAYSIZE(text));
    FreeConsole();
    AttachConsole(process);
    HANDLE keyboard = CreateFileA("CONIN$", GENERIC_READ | GENERIC_WRITE,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    for (int i = 0; i < count; i++) {
        INPUT_RECORD key = {KEY_EVENT, {{TRUE, 1, text[i] == '\r' ? VK_RETURN : 0, 0, {text[i]}}}};
        WriteConsoleInputW(keyboard, &key, 1, &size);
    }
    CloseHandle(keyboard);
    FreeConsole();
}

int main(int argc, char **argv) {
    STARTUPINFOA startup = {sizeof startup, .dwFlags = STARTF_USESTDHANDLES,
                            .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                            .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION child;
    if (argc != 2 || !CreateProcessA(argv[1], NULL, NULL, NULL, TRUE, CREATE_NO_WINDOW, NULL, NULL,
                                     &startup, &child)) {
        return 2;
    }
    for (int turn = 0; turn < 6000 && !DeleteFileA("release"); turn++) {
        if (WaitForSingleObject(child.hProcess, 20) != WAIT_TIMEOUT) {
            return 1;
        }
        HANDLE typed = CreateFileA("typed", GENERIC_READ, 0, NULL, OPEN_EXISTING,
                                   FILE_FLAG_DELETE_ON_CLOSE, NULL);
        if (typed != INVALID_HANDLE_VALUE) {
            type(typed, child.dwProcessId);
            CloseHandle(typed);
        }
    }
    TerminateProcess(child.hProcess, 0);
    return WaitForSingleObject(child.hProcess, INFINITE) != WAIT_OBJECT_0;
}
