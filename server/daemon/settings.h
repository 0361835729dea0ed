// scenesyncd's settings. One table gives each its flag, its SCENESYNCD_* variable, its default and
// its line of help. A flag beats a variable. Text is borrowed from the arguments or environment.
#ifndef SCN_DAEMON_SETTINGS_H
#define SCN_DAEMON_SETTINGS_H

#include "common/base/error.h"
#include "common/base/text.h"

// Times are in milliseconds; zero turns an optional one off.
typedef struct scn_settings {
    const char *data;
    const char *listen;
    const char *public_address;
    const char *tls_cert;
    const char *tls_key;
    bool no_tls;
    const char *log_format;
    const char *log_level;
    int64_t max_connections;
    int64_t sign_in_timeout;
    int64_t peer_timeout;
    int64_t unload_after;
    int64_t max_rate;
    int64_t project_megabytes;
    int64_t image_megabytes;
    int64_t backup_every;
    const char *backup_dir;
    int64_t backup_keep;
    int64_t keep_history;

    // Things to do in place of serving.
    const char *restore;
    bool verify;
    int64_t trim;
    bool new_admin_invite;
    bool health_check;
    bool version;
    bool help;
} scn_settings;

bool scn_settings_read(scn_settings *settings, int argc, char **argv, scn_error *error);
void scn_settings_help(scn_buf *out);

#endif
