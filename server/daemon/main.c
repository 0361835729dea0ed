// scenesyncd: reads the settings, and then serves or carries out one task.
#include "server/daemon/daemon.h"
#include "server/daemon/log.h"
#include "server/daemon/tasks.h"

#include <signal.h>
#include <sodium.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

// The exit code of a check that finds a fault.
#define FAULT_FOUND 1
#define LAST_LINES_MS 1000

static int run(const scn_settings *settings, scn_folder *folder, scn_error *error) {
    bool done = false;
    if (settings->health_check) {
        return scn_task_check_health(settings, error) ? 0 : FAULT_FOUND;
    }
    if (settings->verify && !scn_folder_need_store(folder, error)) {
        return scn_status_exit_code(error->status);
    }
    if (settings->verify) {
        return scn_task_verify(folder, error) ? 0 : FAULT_FOUND;
    }
    if (settings->restore) {
        done = scn_task_restore(settings, folder, error);
    } else if (settings->trim) {
        done = scn_task_trim(settings, folder, error);
    } else if (settings->new_admin_invite) {
        done = scn_task_new_admin(settings, folder, error);
    } else {
        done = scn_serve(settings, folder, error);
    }
    return done ? 0 : scn_status_exit_code(error->status);
}

static void print_help(void) {
    scn_buf help = {0};
    scn_settings_help(&help);
    fputs(help.ptr, stdout);
    scn_buf_free(&help);
}

static void tune_allocation(void) {
    // Its statistics cost a lock for every block.
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
#ifdef __GLIBC__
    // Or each busy turn gives pages back to the kernel that the next must fault in again.
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
#endif
}

int main(int argc, char **argv) {
    scn_settings settings;
    scn_error error;
    if (!scn_settings_read(&settings, argc, argv, &error)) {
        scn_buf shown = {0};
        scn_buf_add_printable(&shown, scn_str_of(error.message));
        fprintf(stderr, "scenesyncd: %s\n", shown.ptr);
        scn_buf_free(&shown);
        return scn_status_exit_code(error.status);
    }
    if (settings.help) {
        print_help();
        return 0;
    }
    if (settings.version) {
        puts("scenesyncd " SCN_VERSION_TEXT);
        return 0;
    }
    if (sodium_init() < 0) {
        abort();
    }
    tune_allocation();
    scn_log_configure(&settings);
    umask(0077);
    // A closed socket or a full quota should fail the one write, not end the process.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    scn_folder folder = scn_folder_at(settings.data);
    int code = run(&settings, &folder, &error);
    scn_folder_give_to_owner(&folder);
    if (code != 0) {
        scn_log(SCN_LOG_ERROR, "%s", error.message);
    }
    scn_folder_close(&folder);
    scn_log_flush(LAST_LINES_MS);
    return code;
}
