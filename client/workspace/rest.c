#include "client/workspace/rest.h"

#include "client/git/command.h"
#include "common/base/number.h"

scn_rest scn_rest_read(const char *text) {
    scn_str fields = scn_str_of(text);
    scn_rest rest = {.stamp = scn_git_next_field(&fields, ' ')};
    uint64_t revision = 0;
    scn_parse_u64(scn_git_next_field(&fields, ' '), &revision);
    rest.revision = (int64_t)revision;
    rest.hash = scn_git_next_field(&fields, ' ');
    rest.blob = fields;
    return rest;
}

char *scn_rest_write(const scn_rest *rest) {
    scn_buf text = {0};
    scn_buf_format(&text, "%.*s %lld %.*s %.*s", SCN_FMT(rest->stamp), (long long)rest->revision,
                   SCN_FMT(rest->hash), SCN_FMT(rest->blob));
    return text.ptr;
}

bool scn_rest_has_stamp(const char *text, const scn_stamp *stamp) {
    return stamp->text[0] && scn_str_is(scn_rest_read(text).stamp, stamp->text);
}
