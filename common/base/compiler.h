// The few things that GCC, Clang and MSVC spell differently.
#ifndef SCN_BASE_COMPILER_H
#define SCN_BASE_COMPILER_H

#include <stdbool.h>

#if defined(__MINGW32__)
#define SCN_PRINTF(string, first) __attribute__((format(gnu_printf, string, first)))
#elif defined(__GNUC__)
#define SCN_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define SCN_PRINTF(string, first)
#endif

#define SCN_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// A count of owners that threads may share. `scn_refs_drop` is true for the last owner.
typedef long scn_refs;

#if defined(_MSC_VER)
#include <intrin.h>
#define scn_refs_add(refs) ((void)_InterlockedIncrement(refs))
#define scn_refs_drop(refs) (_InterlockedDecrement(refs) == 0)
#else
#define scn_refs_add(refs) ((void)__atomic_add_fetch(refs, 1, __ATOMIC_RELAXED))
#define scn_refs_drop(refs) (__atomic_sub_fetch(refs, 1, __ATOMIC_ACQ_REL) == 0)
#endif

#endif
