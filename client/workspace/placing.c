#include "client/workspace/placing.h"

#include "client/platform/folder.h"
#include "client/platform/native.h"
#include "client/platform/paths.h"
#include "client/tracked/own_store.h"
#include "client/working/ledger.h"
#include "common/base/limits.h"
#include "protocol/json.h"
#include "protocol/project_names.h"

typedef struct placer {
    const scn_workspace_context *context;
    scn_copies *copies;
    scn_path_set taken; // the paths of members' files, once something needs a new one
    bool knows_taken;
    scn_table vacated; // paths that files have left in this transaction, in lower case
    scn_arena arena;   // for those
    bool needs_scan;
    bool awaits_copies;
} placer;

static scn_str folded(placer *p, scn_str path) {
    scn_buf text = {0};
    scn_buf_add_folded(&text, path);
    return scn_buf_move(&text, &p->arena);
}

static void vacate(placer *p, const char *path) {
    scn_table_put(&p->vacated, folded(p, scn_str_of(path)), p);
    scn_project_prune_folders(p->context->folder->root, scn_str_of(path));
}

static bool is_same_file(const char *a, const char *b) {
    scn_file_info first;
    scn_file_info second;
    return scn_file_stat(a, &first, NULL) && scn_file_stat(b, &second, NULL) &&
           first.inode == second.inode && first.device == second.device;
}

// The state of a project may lie on another disk than its files, where its repository does.
static bool copy_and_remove(const char *from, const char *to, scn_error *error) {
    scn_buf bytes = {0};
    bool ok = scn_file_read(from, SCN_MAX_SCENE_BYTES, &bytes, error) &&
              scn_file_create(to, scn_buf_str(&bytes), error) && scn_file_remove(from, error);
    scn_buf_free(&bytes);
    return ok;
}

bool scn_move_scene_file(const char *from, const char *to, scn_error *error) {
    char *folder = scn_filepath_folder(to);
    bool has_folder = scn_folder_make(folder, error);
    free(folder);
    if (!has_folder || is_same_file(from, to)) {
        return has_folder && scn_file_rename(from, to, error);
    }
    int status = scn_native_rename_new(from, to);
    if (status == UV_EXDEV) {
        return copy_and_remove(from, to, error);
    }
    status = status ? status : scn_fs_sync_entry(to);
    status = status ? status : scn_fs_sync_entry(from);
    return status == 0 || scn_fs_fail(error, status, "move", from);
}

bool scn_place_beside(const scn_workspace_context *context, scn_str path) {
    const char *root = context->folder->root;
    char *from = scn_project_file(root, path);
    char *spare = scn_roster_spare_path(context->roster, path, scn_roster_user(context->roster));
    char *to = scn_project_file(root, scn_str_of(spare));
    while (scn_file_exists(to)) {
        char *next = scn_roster_spare_path(context->roster, scn_str_of(spare), "2");
        free(spare);
        free(to);
        spare = next;
        to = scn_project_file(root, scn_str_of(spare));
    }
    scn_error error;
    bool moved = scn_move_scene_file(from, to, &error);
    if (moved) {
        scn_workspace_tell(context, NULL, path, SCN_FILE_HELD,
                           "the team has another level at this path, so both are kept, and yours "
                           "is now %s",
                           spare);
    } else {
        scn_workspace_tell(context, NULL, path, SCN_FILE_REFUSED, "%s", error.message);
    }
    free(to);
    free(spare);
    free(from);
    return moved;
}

static void forget_taken(placer *p) {
    scn_path_set_free(&p->taken);
    p->taken = (scn_path_set){0};
    p->knows_taken = false;
}

// Paths that files have left stay in the set until they are in the way.
static bool take_path(placer *p, const scn_project_member *member, scn_str path, scn_error *error) {
    if (!p->knows_taken) {
        scn_roster_add_files(p->context->roster, &p->taken);
    }
    p->knows_taken = true;
    if (scn_is_same_path(scn_str_of(member->here), path) ||
        scn_path_set_add(&p->taken, path, NULL)) {
        return true;
    }
    forget_taken(p);
    scn_roster_add_files(p->context->roster, &p->taken);
    p->knows_taken = true;
    return scn_path_set_add(&p->taken, path, error);
}

// The file at a path that the server names, if one may be written there; otherwise NULL.
static char *accept_path(placer *p, scn_project_member *member, scn_str path) {
    const scn_project_folder *folder = p->context->folder;
    scn_error error;
    char *file = scn_project_scene_file(folder->root, path, &error);
    bool ok = file &&
              (scn_project_config_covers(&folder->config, path) ||
               scn_fail(&error, SCN_BAD_INPUT,
                        "%.*s is no scene by the patterns in " SCN_PROJECT_FILE
                        "; pull that file, or add a pattern to it",
                        SCN_FMT(path))) &&
              (!scn_project_is_nested(folder->root, path) ||
               scn_fail(&error, SCN_BAD_INPUT, "%.*s lies in another project", SCN_FMT(path))) &&
              take_path(p, member, path, &error);
    if (!ok) {
        scn_workspace_tell(
            p->context, scn_copies_told(p->copies, member), (scn_str){0}, SCN_FILE_REFUSED,
            "nothing is written for a scene that the server lists: %s", error.message);
        free(file);
        return NULL;
    }
    return file;
}

static const char *mover_of(const scn_project_member *member) {
    const char *author = scn_member_goal(member)->author;
    return author ? author : "someone";
}

static bool set_aside(placer *p, scn_project_member *member, bool is_archived) {
    const scn_workspace_context *context = p->context;
    char *here = scn_strdup(member->here);
    char *file = scn_workspace_file_of(context, member);
    char *aside = scn_project_aside_file(context->folder, member->key);
    bool was_at_rest = scn_copies_is_at_rest(p->copies, member);
    bool is_there = scn_file_exists(file);
    scn_error error;
    scn_copies_close(p->copies, member, NULL);
    bool ok =
        !is_there || (scn_file_remove(aside, &error) && scn_move_scene_file(file, aside, &error));
    if (ok) {
        scn_roster_set_here(context->roster, member, (scn_str){0});
        vacate(p, here);
    } else {
        scn_workspace_tell(context, scn_copies_told(p->copies, member), scn_str_of(here),
                           SCN_FILE_REFUSED, "%s", error.message);
    }
    if (ok && is_archived && is_there) {
        scn_workspace_tell(context, NULL, scn_str_of(here),
                           was_at_rest ? SCN_FILE_RECEIVED : SCN_FILE_HELD,
                           "%s archived it. Your copy%s is set aside as %s, and comes back with "
                           "the scene",
                           mover_of(member), was_at_rest ? "" : ", with any unsent work,", aside);
    }
    free(aside);
    free(file);
    free(here);
    return ok;
}

// Only at the path that git has it at can a working copy tell git's writing from a save.
static bool awaits_copy(placer *p, scn_project_member *member) {
    bool waits = scn_checkout_blob(p->context->checkout, scn_str_of(member->here)).len > 0 &&
                 scn_member_place(member) && !scn_copies_is_missing(member) &&
                 !scn_copies_has_taken_file(p->copies, member);
    p->awaits_copies = p->awaits_copies || waits;
    return waits;
}

// Whether no other member's file is at `path`. One that is to leave anyway is set aside meanwhile.
static bool clear_of_members(placer *p, const scn_project_member *member, scn_str path) {
    scn_project_member *occupant = scn_roster_at(p->context->roster, path);
    return !occupant || occupant == member ||
           (!scn_str_is(path, scn_member_place(occupant)) &&
            scn_workspace_covers_member(p->context, occupant) && !awaits_copy(p, occupant) &&
            set_aside(p, occupant, !scn_member_place(occupant)));
}

// Git's own version of the scene at its new path can be had from git again.
static bool clear_of_unlisted(placer *p, scn_str path, const char *file) {
    if (scn_checkout_is_unchanged(p->context->checkout, path)) {
        return scn_file_remove(file, NULL);
    }
    bool moved = scn_place_beside(p->context, path);
    p->needs_scan = p->needs_scan || moved;
    return moved;
}

// An editor here may have open the level that was at the path, and would save it over this one.
static void guard_reused_path(placer *p, const scn_project_member *member, scn_str path) {
    const scn_roster *roster = p->context->roster;
    for (size_t i = 0; !p->context->is_first_sync && i < scn_roster_count(roster); i++) {
        const scn_project_member *other = scn_roster_member(roster, i);
        if (other != member && other->key && scn_member_once_had_path(other, path.ptr)) {
            scn_ledger_note_reused_path(p->context->folder->store, member->key);
            return;
        }
    }
}

static void note_arrival(placer *p, scn_project_member *member, scn_str path) {
    const scn_workspace_context *context = p->context;
    scn_buf notice = {0};
    if (member->here && !member->wish.path && !scn_member_once_had_path(member, member->here)) {
        scn_buf_format(&notice, "the team has it here, and not at %s; open it from here",
                       member->here);
    } else if (member->here && !member->wish.path) {
        scn_buf_format(&notice, "%s moved it here from %s; open it from here", mover_of(member),
                       member->here);
    } else if (!member->wish.path) {
        scn_buf_format(&notice, "%s brought it here", mover_of(member));
    }
    char *left = scn_strdup(member->here);
    scn_copies_close(p->copies, member, notice.ptr);
    scn_roster_set_here(context->roster, member, path);
    if (left) {
        vacate(p, left);
    }
    free(left);
    scn_buf_free(&notice);
}

// If its file is not where it was, then it is deleted, or git or a run that crashed has moved it.
static void move_member(placer *p, scn_project_member *member, scn_str path, const char *to) {
    char *from = scn_workspace_file_of(p->context, member);
    bool is_there = scn_file_exists(from);
    bool is_clear = !is_there || !scn_file_exists(to) || is_same_file(from, to) ||
                    clear_of_unlisted(p, path, to);
    // A save that is waiting in its file was made at its old path, and is its own.
    bool is_at_rest = scn_copies_is_at_rest(p->copies, member);
    scn_error error;
    scn_copies_close(p->copies, member, NULL);
    if (is_clear && (!is_there || scn_move_scene_file(from, to, &error))) {
        if (is_at_rest) {
            guard_reused_path(p, member, path);
        }
        note_arrival(p, member, path);
    } else if (is_clear) {
        scn_workspace_tell(p->context, scn_copies_told(p->copies, member), path, SCN_FILE_REFUSED,
                           "%s", error.message);
    }
    free(from);
}

// scn_place_beside and the roster end a spare path so.
static bool is_spare_path(const scn_project_member *member) {
    scn_buf label = {0};
    scn_buf_format(&label, " (%s).", mover_of(member));
    bool found = strstr(member->listed.path, label.ptr) != NULL;
    scn_buf_free(&label);
    return found;
}

static void take_member(placer *p, scn_project_member *member, scn_str path, const char *file) {
    bool joining = p->context->is_first_sync;
    scn_buf notice = {0};
    if (!joining) {
        scn_buf_format(&notice, "%s added it%s", mover_of(member),
                       is_spare_path(member) ? ". They had made it at another level's path, and "
                                               "both are kept"
                                             : "");
    }
    scn_roster_take(p->context->roster, member, path, !joining && scn_file_exists(file));
    guard_reused_path(p, member, path);
    scn_copies_close(p->copies, member, notice.ptr);
    scn_buf_free(&notice);
}

// No file goes to a path until the store knows that the last has left it. Otherwise, if Main and
// Cave swap and the power fails, each file would afterwards be taken for a save of the other scene.
static bool awaits_commit(placer *p, scn_str path) {
    bool waits = scn_table_get(&p->vacated, folded(p, path)) != NULL;
    p->needs_scan = p->needs_scan || waits;
    return waits;
}

static void place(placer *p, scn_project_member *member) {
    const char *wanted = scn_member_place(member);
    if (!wanted) {
        set_aside(p, member, true);
        return;
    }
    if (awaits_copy(p, member)) {
        return;
    }
    // A disk that ignores case may not rename Main to MAIN in one step.
    if (member->here && scn_is_same_path(scn_str_of(member->here), scn_str_of(wanted)) &&
        !set_aside(p, member, false)) {
        return;
    }
    char *path = scn_strdup(wanted);
    char *file =
        clear_of_members(p, member, scn_str_of(path)) && !awaits_commit(p, scn_str_of(path))
            ? accept_path(p, member, scn_str_of(path))
            : NULL;
    if (file && member->key) {
        move_member(p, member, scn_str_of(path), file);
    } else if (file) {
        take_member(p, member, scn_str_of(path), file);
    }
    free(file);
    free(path);
}

// A file that is tracked by itself stays beside its store until that has been taken in.
static bool has_own_store(const scn_workspace_context *context, const scn_project_member *member) {
    char *file = member->here ? scn_workspace_file_of(context, member) : NULL;
    scn_own_store store = {0};
    bool found = file && scn_own_store_find(file, &store);
    scn_own_store_free(&store);
    free(file);
    return found;
}

static bool is_misplaced(const scn_project_member *member) {
    return (member->key || member->entry) &&
           !scn_str_is(scn_str_of(member->here), scn_member_place(member));
}

bool scn_place_files(const scn_workspace_context *context, scn_copies *copies,
                     bool *awaits_copies) {
    placer p = {.context = context, .copies = copies};
    // Files that are here go first, since they may be in the way of those that are to come.
    for (int has_key = 1; has_key >= 0; has_key--) {
        for (size_t i = 0; i < scn_roster_count(context->roster); i++) {
            scn_project_member *member = scn_roster_member(context->roster, i);
            if ((member->key != 0) == has_key && is_misplaced(member) &&
                scn_workspace_covers_member(context, member) && !has_own_store(context, member)) {
                place(&p, member);
            }
        }
    }
    scn_path_set_free(&p.taken);
    scn_table_free(&p.vacated);
    scn_arena_free(&p.arena);
    *awaits_copies = p.awaits_copies;
    return p.needs_scan;
}
