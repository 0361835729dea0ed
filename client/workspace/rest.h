// How a member's file, the server and git stood when its working copy last had nothing to do. The
// roster stores it as text.
#ifndef SCN_WORKSPACE_REST_H
#define SCN_WORKSPACE_REST_H

#include "client/project/files.h"

// Borrows its texts. Zero is a copy that has never rested.
typedef struct scn_rest {
    scn_str stamp; // empty when the file was too fresh to be known by it
    int64_t revision;
    scn_str hash;
    scn_str blob; // what HEAD had
} scn_rest;

scn_rest scn_rest_read(const char *text);   // NULL is allowed
char *scn_rest_write(const scn_rest *rest); // to be released with free()
bool scn_rest_has_stamp(const char *text, const scn_stamp *stamp);

#endif
