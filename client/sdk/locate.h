// Which scene on which server a level is to be, and where its store lies.
#ifndef SCN_SDK_LOCATE_H
#define SCN_SDK_LOCATE_H

#include "protocol/invite.h"

struct scn_level_desc;

// Zero is an empty one. It owns the texts.
typedef struct scn_location {
    scn_invite invite;
    char *name;
    char *store;
    // Of a project's scene: the project's root, and its asset folder. Otherwise these are NULL.
    char *root;
    char *assets;
    char *name_by_path; // what `name` is in a folder that has not joined
} scn_location;

// From `invite` and `name`, or from `project_file`. Free the location either way.
bool scn_locate(const struct scn_level_desc *desc, scn_location *location, scn_error *error);
void scn_location_free(scn_location *location);

#endif
