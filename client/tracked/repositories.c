#include "client/tracked/repositories.h"

#include "client/platform/file.h"
#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "client/tracked/work_tree.h"

#define GENERATION_MS 100

typedef struct work_tree {
    char *top;
    uint64_t inode; // of its .git, which may be removed and made again
    scn_git *git;   // NULL when git would not open it
    size_t users;
    uint64_t generation;
    int64_t generation_at;
} work_tree;

static SCN_VECTOR(work_tree) known;

static work_tree *open_tree(const char *top, uint64_t inode) {
    size_t kept = 0;
    for (size_t i = 0; i < known.count; i++) {
        work_tree *tree = &known.items[i];
        if (strcmp(tree->top, top) == 0 && tree->inode != inode && !tree->users) {
            scn_git_close(tree->git);
            free(tree->top);
        } else {
            known.items[kept++] = *tree;
        }
    }
    known.count = kept;
    for (size_t i = 0; i < known.count; i++) {
        if (strcmp(known.items[i].top, top) == 0 && known.items[i].inode == inode) {
            return &known.items[i];
        }
    }
    SCN_PUSH(known, (work_tree){scn_strdup(top), inode, .git = scn_git_open(top)});
    return &known.items[known.count - 1];
}

scn_git *scn_repository_of(const char *path) {
    scn_file_info info;
    char *resolved = scn_filepath_resolve(path, NULL);
    char *top = resolved ? scn_work_tree_top(resolved, &info) : NULL;
    work_tree *tree = top ? open_tree(top, info.inode) : NULL;
    free(top);
    free(resolved);
    if (!tree || !tree->git) {
        return NULL;
    }
    tree->users++;
    return tree->git;
}

static work_tree *tree_of(const scn_git *git) {
    work_tree *tree = known.items;
    while (tree->git != git) {
        tree++;
    }
    return tree;
}

void scn_repository_release(scn_git *git) {
    if (git) {
        tree_of(git)->users--;
    }
}

uint64_t scn_repository_generation(scn_git *git) {
    work_tree *tree = tree_of(git);
    int64_t now = scn_steady_ms();
    if (!tree->generation || now - tree->generation_at > GENERATION_MS) {
        tree->generation = scn_git_generation(git);
        tree->generation_at = now;
    }
    return tree->generation;
}
