#include "client/tracked/work_tree.h"

#include "client/platform/paths.h"

#define LINK_PREFIX "gitdir: "
#define MOST_LINK_BYTES 65536

char *scn_work_tree_top(const char *path, scn_file_info *info) {
    char *folder = scn_strdup(path);
    while (folder) {
        char *dot_git = scn_filepath_join(folder, ".git");
        bool found = scn_file_stat(dot_git, info, NULL);
        free(dot_git);
        if (found) {
            return folder;
        }
        char *above = scn_filepath_above(folder);
        free(folder);
        folder = above;
    }
    return NULL;
}

// The .git of a linked work tree or a submodule is a file that names the folder.
static char *follow_link(const char *top, const char *dot_git) {
    scn_buf link = {0};
    char *found = NULL;
    if (scn_file_read(dot_git, MOST_LINK_BYTES, &link, NULL) &&
        scn_str_starts(scn_buf_str(&link), LINK_PREFIX)) {
        char *named = link.ptr + strlen(LINK_PREFIX);
        named[strcspn(named, "\r\n")] = '\0';
        char *path =
            scn_filepath_is_absolute(named) ? scn_strdup(named) : scn_filepath_join(top, named);
        char *head = scn_filepath_join(path, "HEAD");
        found = scn_file_exists(head) ? scn_filepath_resolve(path, NULL) : NULL;
        free(head);
        free(path);
    }
    scn_buf_free(&link);
    return found;
}

bool scn_work_tree_locate(const char *folder, char **git_folder, char **within) {
    scn_file_info info;
    char *top = scn_work_tree_top(folder, &info);
    *git_folder = top ? scn_filepath_join(top, ".git") : NULL;
    if (top && !info.is_folder) {
        char *link = *git_folder;
        *git_folder = follow_link(top, link);
        free(link);
    }
    *within = *git_folder ? scn_strdup(scn_filepath_within(folder, top)) : NULL;
    free(top);
    return *git_folder != NULL;
}
