// What scenes, users and checkpoints may be called: any printable UTF-8, within a length, that
// cannot be taken for something else where a command or a request holds it.
#ifndef SCN_STORE_NAMES_H
#define SCN_STORE_NAMES_H

#include "common/base/error.h"
#include "common/base/text.h"

bool scn_check_scene_name(scn_str name, scn_error *error);
bool scn_check_user_name(scn_str name, scn_error *error);
bool scn_check_label(scn_str label, scn_error *error);

#endif
