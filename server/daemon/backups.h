// Scheduled backups: files named for their time, of which the newest few are kept. The schedule
// is read from those names, so it carries on across restarts.
#ifndef SCN_DAEMON_BACKUPS_H
#define SCN_DAEMON_BACKUPS_H

#include "server/daemon/folder.h"
#include "server/daemon/metrics.h"
#include "server/daemon/settings.h"

#include <uv.h>

typedef struct scn_backups {
    const scn_settings *settings;
    const scn_store_options *store;
    const char *path;
    scn_metrics *metrics;
    int64_t due;
    bool running;

    // The pool's, while it is running.
    uv_work_t work;
    int64_t began;
    bool made;
} scn_backups;

// Borrows all of its arguments.
bool scn_backups_open(scn_backups *backups, const scn_settings *settings, scn_folder *folder,
                      scn_metrics *metrics, scn_error *error);
// Starts a backup in the loop's pool, if one is due.
void scn_backups_tick(scn_backups *backups, uv_loop_t *loop, int64_t now);

#endif
