#include "common/base/thread.h"

#include <windows.h>

typedef struct job {
    void (*work)(void *context);
    void *context;
} job;

static DWORD WINAPI help(void *argument) {
    const job *given = argument;
    given->work(given->context);
    return 0;
}

void scn_run_with_helper(void (*work)(void *context), void *context) {
    job given = {work, context};
    HANDLE helper = CreateThread(NULL, 0, help, &given, 0, NULL);
    work(context);
    if (helper) {
        WaitForSingleObject(helper, INFINITE);
        CloseHandle(helper);
    }
}

long scn_count_up(long *counter) {
    return InterlockedIncrement(counter) - 1;
}
