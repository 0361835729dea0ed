#include "server/daemon/tasks.h"

#include "protocol/limits.h"
#include "server/daemon/address.h"
#include "server/daemon/admin.h"
#include "server/daemon/certificate.h"
#include "server/daemon/log.h"
#include "server/hub/hub.h"

#include <errno.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <stdio.h>
#include <unistd.h>

#define HEALTH_SECONDS 5

// The address is the one in admin.invite, which the server keeps current, or else the settings'.
static bool issue_invite(const scn_settings *settings, const scn_folder *folder, bool file_is_ours,
                         scn_invite *invite, scn_error *error) {
    if (file_is_ours && !settings->public_address && scn_admin_read(folder, invite)) {
        return scn_admin_issue(folder, invite, error);
    }
    struct sockaddr_storage listen;
    scn_certificate certificate = {0};
    bool issued = scn_address_listen(settings, false, &listen, error) &&
                  scn_certificate_load(&certificate, settings, &folder->store, error);
    if (issued) {
        int port = scn_endpoint_of(&listen).port;
        issued = scn_address_public(settings, port ? port : SCN_DEFAULT_PORT,
                                    scn_certificate_pin(&certificate), invite, error) &&
                 scn_admin_issue(folder, invite, error);
    }
    scn_certificate_free(&certificate);
    return issued;
}

static bool upgrade_store(scn_folder *folder, scn_error *error) {
    scn_buf copy = {0};
    bool upgraded =
        scn_folder_lock(folder, NULL) && scn_store_upgrade(&folder->store, &copy, error);
    if (upgraded) {
        scn_log(SCN_LOG_INFO, "upgraded: the store as it was is kept in %.*s", SCN_FMT(copy));
    }
    scn_buf_free(&copy);
    return upgraded;
}

bool scn_task_new_admin(const scn_settings *settings, scn_folder *folder, scn_error *error) {
    scn_invite invite;
    // An older store is upgraded only if no server is using it.
    bool issued = scn_folder_need_store(folder, error) &&
                  (issue_invite(settings, folder, true, &invite, error) ||
                   (error->status == SCN_VERSION && upgrade_store(folder, error) &&
                    issue_invite(settings, folder, true, &invite, error)));
    if (issued) {
        scn_admin_print(&invite);
    }
    return issued;
}

// Moves a store's files from one folder to another, or deletes them when `to` is NULL. The database
// goes last, so its log is never left behind for another database to pick up.
static bool move_store(const char *from, const char *to, scn_arena *arena, scn_error *error) {
    scn_strs names = {0};
    bool moved = scn_disk_list(from, SCN_STORE_NAME, arena, &names, error) &&
                 (!to || names.count == 0 || scn_disk_make_folder(to, error));
    for (size_t i = names.count; moved && i-- > 0;) {
        const char *name = names.items[i].ptr;
        const char *file = scn_str_format(arena, "%s/%s", from, name).ptr;
        if (to) {
            moved = scn_file_rename(file, scn_str_format(arena, "%s/%s", to, name).ptr, error);
        } else {
            unlink(file);
        }
    }
    free(names.items);
    return moved;
}

// The backup is unpacked and verified beside the store before that is touched.
static bool replace_store(const char *backup, scn_folder *folder, scn_error *error) {
    scn_arena *arena = &folder->names;
    const char *fresh = scn_str_format(arena, "%s/restoring", folder->path).ptr;
    const char *aside = scn_str_format(arena, "%s/" SCN_REPLACED_PREFIX "%s", folder->path,
                                       scn_disk_stamp(arena, scn_wall_clock()).ptr)
                            .ptr;
    scn_store_options unpacked = {.path = scn_str_format(arena, "%s/" SCN_STORE_NAME, fresh).ptr};
    bool replaced = scn_disk_make_folder(fresh, error) && move_store(fresh, NULL, arena, error) &&
                    scn_store_restore(&unpacked, backup, error) &&
                    move_store(folder->path, aside, arena, error) &&
                    move_store(fresh, folder->path, arena, error);
    move_store(fresh, NULL, arena, NULL);
    rmdir(fresh);
    if (access(aside, F_OK) == 0) {
        printf("The store that was there is now in %s.\n", aside);
    }
    return replaced;
}

bool scn_task_restore(const scn_settings *settings, scn_folder *folder, scn_error *error) {
    if (access(settings->restore, R_OK) != 0) {
        return scn_fail(error, SCN_IO, "cannot read %s: %s; give a file from `scenesync backup`",
                        settings->restore, strerror(errno));
    }
    bool issued = false;
    bool matches = false;
    scn_invite invite;
    if (!scn_folder_lock(folder, error) || !replace_store(settings->restore, folder, error) ||
        !scn_admin_find(folder, &issued, &matches, error) ||
        (!matches && !issue_invite(settings, folder, false, &invite, error))) {
        return false;
    }
    printf("Restored %s into %s. The admin's invite is in %s.\n"
           "Tokens are as they were at the backup: revoke again any that were revoked since.\n",
           settings->restore, folder->path, folder->invite_file);
    return true;
}

bool scn_task_verify(const scn_folder *folder, scn_error *error) {
    scn_store_report report;
    if (!scn_store_verify(&folder->store, &report, error)) {
        return false;
    }
    printf("%s is sound. Scenes: %" PRIu64 ". Revisions: %" PRIu64 ". Snapshots: %" PRIu64 ".\n",
           folder->store.path, report.scenes, report.revisions, report.snapshots);
    return true;
}

typedef struct trim_tally {
    size_t scenes;
    scn_error *error;
    bool failed;
} trim_tally;

static void tally_event(void *context, const scn_hub_event *event) {
    trim_tally *tally = context;
    tally->scenes += strcmp(event->name, "trimmed") == 0;
    if (event->warning) {
        tally->failed = true;
        scn_fail(tally->error, SCN_STORAGE, "%s", event->detail ? event->detail : event->name);
    }
}

bool scn_task_trim(const scn_settings *settings, scn_folder *folder, scn_error *error) {
    if (!scn_folder_need_store(folder, error) || !scn_folder_lock(folder, error)) {
        return false;
    }
    trim_tally tally = {.error = error};
    scn_hub_options options = {.store = folder->store, .context = &tally, .on_event = tally_event};
    scn_hub *hub = scn_hub_open(&options, error);
    if (!hub) {
        return false;
    }
    int64_t now = scn_wall_clock();
    scn_hub_trim(hub, now - settings->trim, now);
    scn_hub_run_jobs(hub, now);
    scn_hub_close(hub);
    printf("Scenes trimmed: %zu.\n", tally.scenes);
    return !tally.failed;
}

// From the loopback address, since no other is answered without TLS.
static bool connect_locally(int socket, const struct sockaddr_storage *server) {
    struct sockaddr_in four = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    bool is_four = server->ss_family == AF_INET;
    socklen_t size = is_four ? sizeof four : sizeof six;
    struct timeval patience = {.tv_sec = HEALTH_SECONDS};
    return setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
           setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
           bind(socket, is_four ? (struct sockaddr *)&four : (struct sockaddr *)&six, size) == 0 &&
           connect(socket, (const struct sockaddr *)server, size) == 0;
}

bool scn_task_check_health(const scn_settings *settings, scn_error *error) {
    static const char REQUEST[] = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n";
    static const char HEALTHY[] = "HTTP/1.1 200";
    struct sockaddr_storage server;
    if (!scn_address_listen(settings, true, &server, error)) {
        return false;
    }
    char status[sizeof HEALTHY] = {0};
    int requester = socket(server.ss_family, SOCK_STREAM, 0);
    bool answered = requester >= 0 && connect_locally(requester, &server) &&
                    send(requester, REQUEST, sizeof REQUEST - 1, 0) > 0 &&
                    recv(requester, status, sizeof status - 1, MSG_WAITALL) >= 0;
    if (!answered) {
        scn_fail(error, SCN_UNREACHABLE, "no answer from %s: %s", settings->listen,
                 strerror(errno));
    }
    if (requester >= 0) {
        close(requester);
    }
    if (answered && strcmp(status, HEALTHY) != 0) {
        return scn_fail(error, SCN_STORAGE, "the server at %s is not healthy; its log says why",
                        settings->listen);
    }
    if (answered) {
        puts("ok");
    }
    return answered;
}
