// Says in plain words why a text is not YAML, going by what usually happens to scene files.
#ifndef SCN_YAML_EXPLAIN_H
#define SCN_YAML_EXPLAIN_H

#include "common/yaml/parse.h"

// What libyaml reported. `context` is NULL, or what it was reading since `context_offset`.
typedef struct scn_syntax_fault {
    const char *problem;
    size_t offset;
    const char *context;
    size_t context_offset;
} scn_syntax_fault;

// Always false, for `return scn_explain(...)`.
bool scn_explain(const scn_syntax_fault *fault, scn_str source, const char *file, scn_error *error);

#endif
