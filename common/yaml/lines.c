#include "common/yaml/lines.h"

#include "common/yaml/node.h"

size_t scn_skip_trivia(scn_str text, size_t at) {
    while (at < text.len) {
        char byte = text.ptr[at];
        if (byte == '#') {
            at = scn_line_after(text, at);
        } else if (byte == ' ' || byte == '\t' || scn_line_ends_at(text, at)) {
            at++;
        } else {
            break;
        }
    }
    return at;
}

bool scn_uses_crlf(scn_str text) {
    return scn_str_ends(scn_str_slice(text, 0, scn_line_after(text, 0)), "\r\n");
}

size_t scn_line_at(scn_str source, size_t offset) {
    size_t line = 1;
    scn_str before = scn_str_slice(source, 0, offset < source.len ? offset : source.len);
    for (size_t at = 0; at < before.len; line += before.ptr[at - 1] == '\n') {
        at = scn_line_after(before, at);
    }
    return line;
}
