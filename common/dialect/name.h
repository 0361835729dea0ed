// Recognises where an engine keeps an entity's name, when no schema says.
#ifndef SCN_DIALECT_NAME_H
#define SCN_DIALECT_NAME_H

#include "common/yaml/path.h"

// The scalar that names the entity whose map is `root`, or NULL.
const scn_node *scn_guess_name(const scn_node *root, scn_path id_path);

#endif
