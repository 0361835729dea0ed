// Reads a file as a later version of a working copy's scene. Some editors write one id for every
// entity; theirs are paired by name with the ids that the remembered versions have.
#ifndef SCN_SAVES_READING_H
#define SCN_SAVES_READING_H

#include "client/saves/versions.h"

// `one_id` says that the editor has done that before, and `*paired` whether it has this time.
scn_scene *scn_save_read(const scn_versions *versions, scn_str bytes, const char *file, bool one_id,
                         bool *paired, scn_error *error);

#endif
