#include "client/workspace/scan.h"

static void on_folder(void *user, const char *folder) {
    const scn_scan_parts *parts = user;
    if (parts->folders) {
        scn_folder_watch_keep(parts->folders, folder);
    }
}

// On a disk that ignores case, a folder may be spelled otherwise than the server has it.
static bool is_respelled_member(const scn_scan_parts *parts, scn_str path, const char *file) {
    int64_t key = 0;
    const scn_roster *roster = parts->context->roster;
    scn_roster_look_up(parts->context->folder->store, path, &key, NULL);
    for (size_t i = 0; key && i < scn_roster_count(roster); i++) {
        const scn_project_member *member = scn_roster_member(roster, i);
        if (member->key == key && member->here) {
            char *own = scn_workspace_file_of(parts->context, member);
            bool same = strcmp(scn_stamp_of(own).text, scn_stamp_of(file).text) == 0;
            free(own);
            return same;
        }
    }
    return false;
}

static void on_file(void *user, scn_str path, const char *file) {
    const scn_scan_parts *parts = user;
    if (!scn_roster_at(parts->context->roster, path) &&
        scn_project_config_covers(&parts->context->folder->config, path) &&
        !is_respelled_member(parts, path, file)) {
        scn_unlisted_see(parts->unlisted, path);
    }
}

void scn_scan_disk(scn_scan_parts *parts) {
    const scn_workspace_context *context = parts->context;
    scn_project_walk(context->folder->root, &context->folder->config,
                     &(scn_project_visitor){parts, on_file, on_folder}, NULL);
    scn_unlisted_forget_unseen(parts->unlisted);
    if (parts->folders) {
        scn_folder_watch_drop_rest(parts->folders);
    }
    for (size_t i = 0; i < scn_roster_count(context->roster); i++) {
        if (scn_roster_member(context->roster, i)->here) {
            scn_copies_check_file(parts->copies, scn_roster_member(context->roster, i), false);
        }
    }
}

void scn_scan_git(const scn_scan_parts *parts) {
    const scn_roster *roster = parts->context->roster;
    scn_strs paths = {0};
    scn_unlisted_add_paths(parts->unlisted, &paths);
    for (size_t i = 0; i < scn_roster_count(roster); i++) {
        if (scn_roster_member(roster, i)->here) {
            SCN_PUSH(paths, scn_str_of(scn_roster_member(roster, i)->here));
        }
    }
    scn_checkout_look(parts->context->checkout, &paths,
                      parts->context->options->working.decision == SCN_DECIDE_RESUME);
    free(paths.items);
    for (size_t i = 0; i < scn_roster_count(roster); i++) {
        if (scn_roster_member(roster, i)->here) {
            scn_copies_check_git(parts->copies, scn_roster_member(roster, i));
        }
    }
}
