#include "common/habits/classes.h"

enum {
    LONGEST_NAMESPACE = 1024
};

typedef struct scanner {
    scn_str source;
    size_t at;
    scn_buf prefix;            // the namespaces that are open, each with a dot after it
    size_t settled;            // how much of that lies outside the next brace
    SCN_VECTOR(size_t) braces; // its length outside each open brace
} scanner;

static bool looking_at(const scanner *s, const char *text) {
    return scn_str_starts(scn_str_slice(s->source, s->at, s->source.len), text);
}

static void skip_past(scanner *s, const char *end) {
    while (s->at < s->source.len && !looking_at(s, end)) {
        s->at++;
    }
    s->at += s->at < s->source.len ? strlen(end) : 0;
}

// It ends with its line at the latest, so that a stray quote hides little.
static void skip_quoted(scanner *s, char quote) {
    while (s->at < s->source.len) {
        char byte = s->source.ptr[s->at++];
        if (byte == quote || byte == '\n') {
            return;
        }
        s->at += byte == '\\' && s->at < s->source.len;
    }
}

static bool is_letter(char byte) {
    char lower = (char)(byte | 0x20);
    return (lower >= 'a' && lower <= 'z') || (byte >= '0' && byte <= '9') || byte == '_' ||
           byte == '.' || (unsigned char)byte >= 0x80;
}

// Comments, strings and the preprocessor's lines.
static bool skip_prose(scanner *s) {
    static const char *const pairs[][2] = {{"//", "\n"},         {"/*", "*/"},  {"#", "\n"},
                                           {"\"\"\"", "\"\"\""}, {"@\"", "\""}, {"@$\"", "\""}};
    for (size_t i = 0; i < SCN_COUNT(pairs); i++) {
        if (looking_at(s, pairs[i][0])) {
            s->at += strlen(pairs[i][0]);
            skip_past(s, pairs[i][1]);
            while (pairs[i][0][0] == '@' && looking_at(s, "\"")) {
                s->at++; // a doubled quote stands for one
                skip_past(s, "\"");
            }
            return true;
        }
    }
    char byte = s->source.ptr[s->at];
    if (byte == '"' || byte == '\'') {
        s->at++;
        skip_quoted(s, byte);
        return true;
    }
    return false;
}

// A dotted name or one sign. Empty at the end.
static scn_str next_token(scanner *s) {
    while (s->at < s->source.len) {
        size_t start = s->at;
        while (s->at < s->source.len && is_letter(s->source.ptr[s->at])) {
            s->at++;
        }
        if (s->at > start) {
            return scn_str_slice(s->source, start, s->at);
        }
        if ((unsigned char)s->source.ptr[s->at] <= ' ') {
            s->at++;
        } else if (!skip_prose(s)) {
            return scn_str_slice(s->source, start, ++s->at);
        }
    }
    return (scn_str){0};
}

// `namespace A { ... }` ends with its brace, and `namespace A;` holds for the rest of the file.
static void follow_scope(scanner *s, scn_str token) {
    if (scn_str_is(token, "{")) {
        SCN_PUSH(s->braces, s->settled);
    } else if (scn_str_is(token, "}") && s->braces.count) {
        scn_buf_set_len(&s->prefix, s->braces.items[--s->braces.count]);
    }
    s->settled = s->prefix.len;
}

void scn_classes_declared(scn_str source, scn_arena *arena, scn_strs *classes) {
    scanner s = {.source = source};
    scn_buf_add_text(&s.prefix, "");
    scn_str previous = {0};
    for (scn_str token; (token = next_token(&s)).len; previous = token) {
        if (!is_letter(token.ptr[0])) {
            follow_scope(&s, token);
        } else if (scn_str_is(previous, "namespace") &&
                   s.prefix.len + token.len < LONGEST_NAMESPACE) {
            scn_buf_format(&s.prefix, "%.*s.", SCN_FMT(token));
        } else if (scn_str_is(previous, "class")) {
            SCN_PUSH(*classes, scn_str_format(arena, "%s%.*s", s.prefix.ptr, SCN_FMT(token)));
        }
    }
    scn_buf_free(&s.prefix);
    free(s.braces.items);
}
