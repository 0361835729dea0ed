// In a list of bases each id is followed by a space, and may have one of two marks before it.
#include "client/working/blobs.h"

#define MOST_BASES 6
#define OTHER_BRANCH "!"
#define COMMITTED "="

static scn_git_blob *find(const scn_git_blobs *blobs, scn_str id) {
    for (size_t i = 0; i < blobs->list.count; i++) {
        if (scn_str_equal(blobs->list.items[i].id, id)) {
            return &blobs->list.items[i];
        }
    }
    return NULL;
}

void scn_git_blobs_want(scn_git_blobs *blobs, scn_str id) {
    if (id.len && !find(blobs, id)) {
        SCN_PUSH(blobs->list, (scn_git_blob){.id = scn_str_copy(&blobs->arena, id)});
    }
}

// A version that comes again keeps its place, and counts as it came last.
static void add_version(scn_git_versions *versions, scn_git_version version) {
    for (size_t i = 0; i < versions->count; i++) {
        if (scn_str_equal(versions->items[i].blob, version.blob)) {
            versions->items[i] = version;
            return;
        }
    }
    SCN_PUSH(*versions, version);
}

static scn_git_versions read_list(scn_str list) {
    scn_git_versions versions = {0};
    for (const char *space; list.len && (space = memchr(list.ptr, ' ', list.len));) {
        size_t end = (size_t)(space - list.ptr);
        bool other = scn_str_starts(list, OTHER_BRANCH);
        bool committed = scn_str_starts(list, COMMITTED);
        SCN_PUSH(versions,
                 (scn_git_version){scn_str_slice(list, other || committed, end), other, committed});
        list = scn_str_slice(list, end + 1, list.len);
    }
    return versions;
}

void scn_git_blobs_list_bases(scn_buf *list, const char *earlier, const scn_git_versions *versions,
                              scn_str except) {
    scn_git_versions all = read_list(scn_str_of(earlier));
    for (size_t i = 0; i < versions->count; i++) {
        // Of the saves that were committed, only the last before each base is of use.
        const scn_git_version *version = &versions->items[i];
        if (!version->committed || (i + 1 < versions->count && !version[1].committed)) {
            add_version(&all, *version);
        }
    }
    for (size_t i = all.count > MOST_BASES ? all.count - MOST_BASES : 0; i < all.count; i++) {
        const scn_git_version *version = &all.items[i];
        const char *mark = version->committed ? COMMITTED : "";
        if (version->blob.len && !scn_str_equal(version->blob, except)) {
            scn_buf_format(list, "%s%.*s ", version->other_branch ? OTHER_BRANCH : mark,
                           SCN_FMT(version->blob));
        }
    }
    free(all.items);
}

void scn_git_blobs_want_bases(scn_git_blobs *blobs, scn_str list) {
    scn_git_versions versions = read_list(list);
    for (size_t i = 0; i < versions.count; i++) {
        scn_git_blobs_want(blobs, versions.items[i].blob);
        scn_git_blob *blob = find(blobs, versions.items[i].blob);
        if (blob) {
            blob->committed = versions.items[i].committed;
            blob->is_base = !blob->committed;
            blob->other_branch = versions.items[i].other_branch;
        }
    }
    free(versions.items);
}

scn_git_blob *scn_git_blobs_next_unread(scn_git_blobs *blobs) {
    for (size_t i = 0; i < blobs->list.count; i++) {
        if (!blobs->list.items[i].is_read) {
            return &blobs->list.items[i];
        }
    }
    return NULL;
}

void scn_git_blob_set(scn_git_blob *blob, scn_str bytes, const scn_scene *like) {
    blob->is_read = true;
    scn_buf_add(&blob->bytes, bytes);
    blob->scene = scn_scene_read(bytes, &(scn_read_options){.file = "git", .like = like}, NULL);
}

const scn_git_blob *scn_git_blobs_find(const scn_git_blobs *blobs, scn_str id) {
    return find(blobs, id);
}

const scn_scene *scn_git_blobs_get(const scn_git_blobs *blobs, scn_str id) {
    const scn_git_blob *blob = find(blobs, id);
    return blob ? blob->scene : NULL;
}

void scn_git_blobs_clear(scn_git_blobs *blobs) {
    for (size_t i = 0; i < blobs->list.count; i++) {
        scn_buf_free(&blobs->list.items[i].bytes);
        scn_scene_free(blobs->list.items[i].scene);
    }
    free(blobs->list.items);
    scn_arena_free(&blobs->arena);
    *blobs = (scn_git_blobs){0};
}
