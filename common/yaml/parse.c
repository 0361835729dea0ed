#include "common/yaml/parse.h"

#include "common/yaml/encoding.h"

#include <stdio.h>

enum {
    ALWAYS_EXPANDED = 64 << 10
};

void scn_anchors_free(scn_anchors *anchors) {
    free(anchors->defined.items);
    free(anchors->aliases.items);
    *anchors = (scn_anchors){0};
}

size_t scn_expansion_limit(size_t size) {
    if (size > SIZE_MAX / SCN_MAX_ALIAS_EXPANSION) {
        return SIZE_MAX;
    }
    size *= SCN_MAX_ALIAS_EXPANSION;
    return size > ALWAYS_EXPANDED ? size : ALWAYS_EXPANDED;
}

bool scn_fail_at(scn_error *error, scn_status status, const char *file, scn_str source,
                 size_t offset, const char *format, ...) {
    if (!error) {
        return false;
    }
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return scn_fail(error, status, "%s:%zu: %s", file ? file : "input", scn_line_at(source, offset),
                    cause);
}

const scn_node *scn_parse(scn_arena *arena, scn_str source, const scn_parse_options *options,
                          scn_error *error) {
    // Offsets have 32 bits, which leaves room for a diff that holds two scenes.
    if (source.len >= UINT32_MAX) {
        scn_fail_at(error, SCN_LIMIT, options->file, source, 0,
                    "the text is past the limit of 4 GiB; split it");
        return NULL;
    }
    const scn_node *root = scn_parse_plain(arena, source, options->nesting);
    return root ? root : scn_parse_libyaml(arena, source, options, error);
}

const scn_node *scn_yaml_parse(scn_arena *arena, scn_str source, const char *file,
                               scn_error *error) {
    scn_parse_options options = {.file = file, .expansion = scn_expansion_limit(source.len)};
    return scn_parse(arena, source, &options, error);
}

const scn_node *scn_yaml_parse_copy(scn_arena *arena, scn_str bytes, const char *file,
                                    scn_str *source, scn_error *error) {
    scn_buf storage = {0};
    scn_encoding encoding;
    bool decoded = scn_decode(bytes, file, &storage, source, &encoding, error);
    if (decoded) {
        *source = scn_str_copy(arena, *source);
    }
    scn_buf_free(&storage);
    return decoded ? scn_yaml_parse(arena, *source, file, error) : NULL;
}
