#include "common/yaml/explain.h"

#include "common/yaml/lines.h"

typedef struct cause {
    const char *symptom; // a part of libyaml's problem or context
    bool at_context;     // the line to name is where the construct began
    const char *words;
} cause;

static const char misplaced[] =
    "the indentation of this line, or what stands before it, does not fit the lines above; line it "
    "up with its neighbours, and check for a missing dash or for two lines joined into one";

static const cause causes[] = {
    {"unknown escape", false,
     "a backslash in double quotes begins an escape that does not exist; double it, or use single "
     "quotes"},
    {"quoted scalar", true,
     "a quote opened here is never closed, or holds a bad escape; close it, or restore the file if "
     "it was cut short"},
    {"flow sequence", true,
     "a '[' opened here is never closed, or lacks a comma; close it, or restore the file if it was "
     "cut short"},
    {"flow mapping", true,
     "a '{' opened here is never closed, or lacks a comma; close it, or restore the file if it was "
     "cut short"},
    {"flow node", false,
     "a value is missing in brackets; add it, or restore the file if it was cut short"},
    {"simple key", true,
     "this line has no 'key: value' colon; add it, or restore the file if it was cut short"},
    {"cannot start any token", false,
     "a value begins with a character that YAML reserves; put the value in quotes"},
    {"block collection", false, misplaced},
    {"block mapping", false, misplaced},
    {"block sequence entries", false, misplaced},
    {"<document start>", false, misplaced},
};

static size_t find_conflict_marker(scn_str source) {
    for (size_t at = 0; at < source.len; at = scn_line_after(source, at)) {
        scn_str rest = scn_str_slice(source, at, source.len);
        if (scn_str_starts(rest, "<<<<<<<") || scn_str_starts(rest, "=======") ||
            scn_str_starts(rest, ">>>>>>>")) {
            return at;
        }
    }
    return SIZE_MAX;
}

static bool is_indented_with_tab(scn_str source, size_t offset) {
    size_t at = scn_line_start(source, offset);
    while (at < source.len && (source.ptr[at] == ' ' || source.ptr[at] == '-')) {
        at++;
    }
    return at < source.len && source.ptr[at] == '\t';
}

// One in the place of the space after a colon is noticed only on the next line.
static size_t find_no_break_space(scn_str source, size_t offset) {
    size_t line = scn_line_start(source, offset);
    size_t end = scn_line_after(source, offset);
    for (size_t at = line ? scn_line_start(source, line - 1) : 0; at + 1 < end; at++) {
        if (source.ptr[at] == '\xC2' && source.ptr[at + 1] == '\xA0') {
            return at;
        }
    }
    return SIZE_MAX;
}

// Whether a whole `key: ` or a closing bracket or quote stands before `offset` on its line.
static bool follows_a_value(scn_str source, size_t offset) {
    scn_str before = scn_str_slice(source, scn_line_start(source, offset), offset);
    return scn_str_contains(before, SCN_STR(": ")) || scn_str_contains(before, SCN_STR("]")) ||
           scn_str_contains(before, SCN_STR("}"));
}

static bool mentions(const char *text, const char *part) {
    return text && strstr(text, part);
}

static const char *words_for(const scn_syntax_fault *fault, scn_str source, size_t *offset) {
    size_t marker = find_conflict_marker(source);
    if (marker != SIZE_MAX) {
        *offset = marker;
        return "the file holds git conflict markers; check out one side, or merge the two with "
               "`scenesync merge` (`scenesync git-setup` makes git do that)";
    }
    if (is_indented_with_tab(source, *offset)) {
        return "this line is indented with a tab, which YAML forbids; indent it with spaces";
    }
    size_t pasted = find_no_break_space(source, *offset);
    if (pasted != SIZE_MAX) {
        *offset = pasted;
        return "this line has a no-break space, as text pasted from a web page does; type an "
               "ordinary space there";
    }
    bool in_block = mentions(fault->problem, "not allowed in this context") ||
                    mentions(fault->context, "block mapping") ||
                    mentions(fault->context, "block collection");
    if (in_block && follows_a_value(source, *offset)) {
        return "two lines seem to be joined into one; put the line break back, or put quotes "
               "around a value that holds ': '";
    }
    if (mentions(fault->problem, "not allowed in this context")) {
        return misplaced;
    }
    for (size_t i = 0; i < SCN_COUNT(causes); i++) {
        if (!mentions(fault->problem, causes[i].symptom) &&
            !mentions(fault->context, causes[i].symptom)) {
            continue;
        }
        if (causes[i].at_context) {
            *offset = fault->context_offset;
        }
        return causes[i].words;
    }
    return NULL;
}

bool scn_explain(const scn_syntax_fault *fault, scn_str source, const char *file,
                 scn_error *error) {
    if (!error) {
        return false;
    }
    size_t offset = fault->offset < source.len ? fault->offset : source.len - 1;
    const char *words = words_for(fault, source, &offset);
    if (words) {
        return scn_fail_at(error, SCN_BAD_INPUT, file, source, offset, "%s", words);
    }
    return scn_fail_at(error, SCN_BAD_INPUT, file, source, offset,
                       "this is not YAML (%s); mend the line, or put its value in quotes",
                       fault->problem ? fault->problem : "it cannot be read");
}
