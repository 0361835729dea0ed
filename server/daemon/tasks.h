// What scenesyncd does in place of serving. Each prints its result on standard output.
#ifndef SCN_DAEMON_TASKS_H
#define SCN_DAEMON_TASKS_H

#include "server/daemon/folder.h"
#include "server/daemon/settings.h"

// These two need the server stopped.
bool scn_task_restore(const scn_settings *settings, scn_folder *folder, scn_error *error);
bool scn_task_trim(const scn_settings *settings, scn_folder *folder, scn_error *error);

bool scn_task_verify(const scn_folder *folder, scn_error *error);
bool scn_task_new_admin(const scn_settings *settings, scn_folder *folder, scn_error *error);
bool scn_task_check_health(const scn_settings *settings, scn_error *error);

#endif
