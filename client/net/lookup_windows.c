#include "client/net/lookup.h"

void scn_thread_detach(uv_thread_t thread) {
    // The library must stay loaded for as long as the thread may run its code.
    static const WCHAR inside = 0;
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       &inside, &module);
    CloseHandle(thread);
}
