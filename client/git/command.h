// Runs git so that asking changes nothing: it takes no lock, and a path is never a pattern.
#ifndef SCN_GIT_COMMAND_H
#define SCN_GIT_COMMAND_H

#include "common/base/error.h"
#include "common/base/text.h"

// The words that follow "git".
#define SCN_GIT_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// Runs it in `folder`, or here when that is NULL, and appends what it prints. `output` may be NULL.
// Any exit code but 0 fails with SCN_BAD_INPUT and git's own first line; no git at all, with
// SCN_IO.
bool scn_git_run(const char *folder, const char *const *words, scn_buf *output, scn_error *error);
// The same for text, which is copied into `arena` without its last line break.
bool scn_git_text(const char *folder, const char *const *words, scn_arena *arena, scn_str *text,
                  scn_error *error);

// Takes what lies before the next `separator`, or else all, off the front of `rest`.
scn_str scn_git_next_field(scn_str *rest, char separator);

#endif
