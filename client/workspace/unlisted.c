#include "client/workspace/unlisted.h"

#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "client/project/parking.h"
#include "client/working/ledger.h"
#include "client/workspace/placing.h"
#include "common/base/limits.h"
#include "protocol/json.h"
#include "protocol/project_names.h"

// A watch leaves a new file alone for this long. It may be half written, or the first half of a
// move.
#define LIE_STILL_MS 700

typedef enum file_kind {
    UNREAD,
    A_SCENE,
    NO_SCENE,
    UNREADABLE,
} file_kind;

typedef struct unlisted_file {
    scn_stamp stamp;
    int64_t since; // when it was first seen with that stamp
    bool seen;
    bool was_tried_as_tracked;
    bool is_decided; // it stays as it is
    uint64_t told;

    file_kind kind;
    scn_likeness_sample sample;
    char *fault; // why it is no scene, or cannot be read
    char path[];
} unlisted_file;

struct scn_unlisted {
    const scn_workspace_context *context;
    scn_copies *copies;
    scn_table by_path;
};

scn_unlisted *scn_unlisted_new(const scn_workspace_context *context, scn_copies *copies) {
    scn_unlisted *unlisted = scn_alloc(sizeof *unlisted);
    *unlisted = (scn_unlisted){.context = context, .copies = copies};
    return unlisted;
}

static void forget(scn_unlisted *unlisted, unlisted_file *file) {
    scn_table_remove(&unlisted->by_path, scn_str_of(file->path));
    free(file->fault);
    free(file);
}

void scn_unlisted_free(scn_unlisted *unlisted) {
    if (unlisted) {
        while (unlisted->by_path.count > 0) {
            forget(unlisted, unlisted->by_path.items[0].value);
        }
        scn_table_free(&unlisted->by_path);
        free(unlisted);
    }
}

static char *file_of(const scn_unlisted *unlisted, const unlisted_file *file) {
    return scn_project_file(unlisted->context->folder->root, scn_str_of(file->path));
}

static unlisted_file *see(scn_unlisted *unlisted, scn_str path) {
    char *name = scn_project_file(unlisted->context->folder->root, path);
    scn_stamp stamp = scn_stamp_of(name);
    free(name);
    unlisted_file *file = scn_table_get(&unlisted->by_path, path);
    uint64_t told = file ? file->told : 0;
    if (file && strcmp(file->stamp.text, stamp.text) != 0) {
        forget(unlisted, file);
        file = NULL;
    }
    if (!file) {
        file = scn_alloc(sizeof *file + path.len + 1);
        memcpy(file->path, path.ptr, path.len);
        file->stamp = stamp;
        file->since = scn_steady_ms();
        file->told = told;
        scn_table_put(&unlisted->by_path, scn_str_of(file->path), file);
    }
    file->seen = true;
    return file;
}

void scn_unlisted_see(scn_unlisted *unlisted, scn_str path) {
    see(unlisted, path);
}

void scn_unlisted_forget_unseen(scn_unlisted *unlisted) {
    for (size_t i = unlisted->by_path.count; i-- > 0;) {
        unlisted_file *file = unlisted->by_path.items[i].value;
        if (file->seen) {
            file->seen = false;
        } else {
            forget(unlisted, file);
        }
    }
}

void scn_unlisted_add_paths(const scn_unlisted *unlisted, scn_strs *paths) {
    for (size_t i = 0; i < unlisted->by_path.count; i++) {
        SCN_PUSH(*paths, unlisted->by_path.items[i].key);
    }
}

static void decide(scn_unlisted *unlisted, unlisted_file *file, scn_file_event_kind kind,
                   const char *text) {
    file->is_decided = true;
    if (text) {
        scn_workspace_tell(unlisted->context, &file->told, scn_str_of(file->path), kind, "%s",
                           text);
    }
}

void scn_unlisted_refuse(scn_unlisted *unlisted, scn_str path, const scn_error *refusal) {
    scn_error error = *refusal;
    scn_error_context(&error, "it is not shared");
    unlisted_file *file = see(unlisted, path);
    file->seen = false;
    decide(unlisted, file, SCN_FILE_REFUSED, error.message);
}

static bool is_scene(scn_unlisted *unlisted, unlisted_file *file) {
    if (file->kind == UNREAD && !file->stamp.text[0]) {
        file->kind = NO_SCENE; // reading a pipe would never end
        file->fault = scn_strdup("it is not an ordinary file");
    } else if (file->kind == UNREAD) {
        char *name = file_of(unlisted, file);
        scn_buf bytes = {0};
        scn_error error;
        scn_scene *scene = scn_project_read_scene(name, unlisted->context->schema, &bytes, &error);
        file->kind = scene ? A_SCENE : error.status == SCN_NOT_FOUND ? NO_SCENE : UNREADABLE;
        file->fault = scene ? NULL : scn_strdup(error.message);
        file->sample = scene ? scn_sample_scene(scene) : file->sample;
        scn_scene_free(scene);
        scn_buf_free(&bytes);
        free(name);
    }
    return file->kind == A_SCENE;
}

// Moves.

static bool is_at_other_branchs_path(const scn_unlisted *unlisted, const unlisted_file *file) {
    char *branch = scn_parking_branch_at(unlisted->context->folder->store, scn_str_of(file->path));
    bool is = branch != NULL;
    free(branch);
    return is;
}

// Git undoes a move that it has yet to hear of, as by `git reset --hard`. That is no move back.
static bool is_where_git_has_it(scn_unlisted *unlisted, const unlisted_file *file,
                                const scn_project_member *member) {
    return scn_member_once_had_path(member, file->path) &&
           scn_checkout_blob(unlisted->context->checkout, scn_str_of(file->path)).len > 0;
}

// 0 when the file is not the member's.
static int score_move(scn_unlisted *unlisted, unlisted_file *file, const scn_project_member *member,
                      const scn_likeness_sample *before) {
    bool same_name = strcmp(scn_filepath_name(member->here), scn_filepath_name(file->path)) == 0;
    const scn_project_member *listed =
        scn_roster_listed_at(unlisted->context->roster, scn_str_of(file->path));
    // A file that was there before, or that the server lists as another scene, is a copy at most.
    if (file->is_decided || (listed && listed != member && !listed->listed.archived) ||
        !is_scene(unlisted, file)) {
        return 0;
    }
    int kept = before->entities > 0 ? scn_sample_kept(before, &file->sample) : same_name * 100;
    if (kept < SCN_SAME_LEVEL || is_where_git_has_it(unlisted, file, member)) {
        return 0;
    }
    // That may be a save of the level as the other branch has it.
    if (is_at_other_branchs_path(unlisted, file)) {
        return 0;
    }
    return 2 * kept + scn_sample_kept(&file->sample, before) + 20 * same_name;
}

static unlisted_file *find_by_stamp(const scn_table *by_stamp, const scn_project_member *member) {
    return member->rest ? scn_table_get(by_stamp, scn_stamp_identity(member->rest)) : NULL;
}

static unlisted_file *find_by_entities(scn_unlisted *unlisted, scn_project_member *member) {
    scn_likeness_sample before;
    unlisted_file *best = NULL;
    int best_score = 0;
    bool has_sample =
        unlisted->by_path.count > 0 && scn_copies_sample(unlisted->copies, member, &before);
    for (size_t i = 0; has_sample && i < unlisted->by_path.count; i++) {
        unlisted_file *file = unlisted->by_path.items[i].value;
        int score = score_move(unlisted, file, member, &before);
        best = score > best_score ? file : best;
        best_score = score > best_score ? score : best_score;
    }
    return best;
}

// A rename keeps a file's size, time and inode. Those come first, since a project may have many
// scenes with the same entities.
void scn_unlisted_find_moves(scn_unlisted *unlisted, scn_move_fn *on_move, void *user) {
    const scn_workspace_context *context = unlisted->context;
    scn_table by_stamp = {0};
    for (size_t i = 0; i < unlisted->by_path.count; i++) {
        unlisted_file *file = unlisted->by_path.items[i].value;
        scn_table_put(&by_stamp, scn_stamp_identity(file->stamp.text), file);
    }
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; unlisted->by_path.count > 0 && i < scn_roster_count(context->roster);
             i++) {
            scn_project_member *member = scn_roster_member(context->roster, i);
            unlisted_file *file = !scn_copies_is_missing(member) ? NULL
                                  : pass == 0                    ? find_by_stamp(&by_stamp, member)
                                              : find_by_entities(unlisted, member);
            if (file && scn_check_scene_path(scn_str_of(file->path), NULL)) {
                scn_table_remove(&by_stamp, scn_stamp_identity(file->stamp.text));
                on_move(user, member, scn_str_of(file->path));
                forget(unlisted, file);
            }
        }
    }
    scn_table_free(&by_stamp);
}

static bool is_ignored_by_git(scn_unlisted *unlisted, const unlisted_file *file) {
    const scn_workspace_context *context = unlisted->context;
    scn_str path = scn_str_of(file->path);
    if (scn_workspace_names(context, path) ||
        !scn_checkout_ignores_folder_of(context->checkout, path)) {
        return false;
    }
    char *folder =
        scn_str_dup(scn_str_slice(path, 0, path.len - strlen(scn_filepath_name(file->path))));
    bool has_member = false;
    for (size_t i = 0; !has_member && i < scn_roster_count(context->roster); i++) {
        has_member =
            scn_str_starts(scn_str_of(scn_roster_member(context->roster, i)->here), folder);
    }
    free(folder);
    return !has_member;
}

void scn_unlisted_report(scn_unlisted *unlisted) {
    for (size_t i = 0; i < unlisted->by_path.count; i++) {
        unlisted_file *file = unlisted->by_path.items[i].value;
        if (scn_workspace_covers(unlisted->context, scn_str_of(file->path)) &&
            !is_ignored_by_git(unlisted, file) && is_scene(unlisted, file)) {
            decide(unlisted, file, SCN_FILE_OTHER, "it is not one of the project's scenes yet");
        }
    }
}

// Files that are tracked by themselves.

static void take_if_tracked(scn_unlisted *unlisted, unlisted_file *file) {
    const scn_workspace_context *context = unlisted->context;
    char *name = file_of(unlisted, file);
    scn_tracked *tracked = scn_tracked_open_alone(name, NULL, NULL);
    free(name);
    file->was_tried_as_tracked = true;
    if (!tracked) {
        return;
    }
    scn_replica_status status =
        scn_replica_get_status(scn_working_replica(scn_tracked_working(tracked)));
    scn_project_member *member = scn_roster_with_uid(context->roster, scn_str_of(status.uid));
    scn_tracked_close(tracked);
    if (member && member->entry && !member->key) {
        scn_roster_take(context->roster, member, scn_str_of(file->path), false);
        scn_copies_close(unlisted->copies, member, NULL);
        forget(unlisted, file);
    } else {
        decide(unlisted, file, SCN_FILE_OTHER,
               "it is tracked by itself, so `watch` needs its name; `scenesync init` takes it into "
               "the project");
    }
}

bool scn_unlisted_take_tracked(scn_unlisted *unlisted) {
    size_t before = unlisted->by_path.count;
    for (size_t i = unlisted->by_path.count; i-- > 0;) {
        unlisted_file *file = unlisted->by_path.items[i].value;
        if (!file->was_tried_as_tracked &&
            scn_workspace_covers(unlisted->context, scn_str_of(file->path))) {
            take_if_tracked(unlisted, file);
        }
    }
    return unlisted->by_path.count < before;
}

// Files at paths that scenes have left.

// Only over a file that holds nothing new.
static bool move_save_over(scn_unlisted *unlisted, scn_project_member *member, const char *from,
                           const char *to) {
    scn_buf save = {0};
    scn_buf old = {0};
    scn_error error;
    bool ok = scn_file_read(to, SCN_MAX_SCENE_BYTES, &old, &error) &&
              scn_copies_is_at_rest(unlisted->copies, member) &&
              scn_file_read(from, SCN_MAX_SCENE_BYTES, &save, &error) &&
              scn_file_replace(to, scn_buf_str(&old), scn_buf_str(&save), &error);
    if (ok && scn_file_holds(from, scn_buf_str(&save))) {
        scn_file_remove(from, NULL);
    }
    scn_buf_free(&old);
    scn_buf_free(&save);
    return ok;
}

// An editor that had the level open when a colleague moved it saves at the old path. The save goes
// to where the level is now, and is judged there like any other. Its base may be a version that
// git put at the old path, of which the working copy knows nothing.
static void redirect_save(scn_unlisted *unlisted, unlisted_file *file, scn_project_member *member) {
    const scn_workspace_context *context = unlisted->context;
    char *from = file_of(unlisted, file);
    char *to = scn_workspace_file_of(context, member);
    bool ok = scn_file_exists(to) ? move_save_over(unlisted, member, from, to)
                                  : scn_move_scene_file(from, to, NULL);
    if (ok) {
        scn_git_versions others = {0};
        scn_checkout_other_versions(context->checkout, scn_str_of(file->path), &others);
        scn_ledger_note_git_versions(context->folder->store, member->key, &others);
        free(others.items);
        scn_project_prune_folders(context->folder->root, scn_str_of(file->path));
        scn_workspace_tell(context, NULL, scn_str_of(file->path), SCN_FILE_REOPEN,
                           "%s has moved this level, so the save went to %s; open it from there",
                           member->listed.author, member->here);
        scn_copies_check_file(unlisted->copies, member, true);
        forget(unlisted, file);
    } else {
        scn_workspace_tell(context, &file->told, scn_str_of(file->path), SCN_FILE_HELD,
                           "its scene has moved to %s, which has changes too, so this save waits",
                           member->here);
    }
    free(to);
    free(from);
}

static bool resembles(scn_unlisted *unlisted, const unlisted_file *file,
                      scn_project_member *member) {
    scn_likeness_sample latest;
    return member->key && scn_copies_sample(unlisted->copies, member, &latest) &&
           scn_sample_kept(&latest, &file->sample) >= SCN_SAME_LEVEL;
}

// Whether the file belongs to a scene that was at its path, and so is no new level.
static bool deal_with_leftover(scn_unlisted *unlisted, unlisted_file *file,
                               scn_project_member *member) {
    const scn_workspace_context *context = unlisted->context;
    const scn_list_place *goal = scn_member_goal(member);
    bool is_gits = scn_checkout_is_unchanged(context->checkout, scn_str_of(file->path));
    bool left_by_me =
        scn_str_is(scn_str_of(member->listed.author), scn_roster_user(context->roster)) &&
        !scn_copies_is_missing(member);
    if (!is_gits && ((left_by_me && !goal->archived) || !resembles(unlisted, file, member))) {
        return false;
    }
    scn_buf text = {0};
    if (goal->archived) {
        scn_buf_format(&text,
                       "its scene is archived, so this file is not synced. Remove it, or share it "
                       "as a new level with `scenesync publish`");
    } else if (is_gits || !member->here) {
        scn_buf_format(&text, "its scene has moved to %s, so this file is not synced; remove it",
                       goal->path);
    }
    if (text.len > 0) {
        decide(unlisted, file, is_gits ? SCN_FILE_OTHER : SCN_FILE_HELD, text.ptr);
    } else {
        redirect_save(unlisted, file, member);
    }
    scn_buf_free(&text);
    return true;
}

static bool is_leftover(scn_unlisted *unlisted, unlisted_file *file, const scn_table *left) {
    scn_project_member *member = scn_table_get(left, scn_str_of(file->path));
    return member && !scn_workspace_names(unlisted->context, scn_str_of(file->path)) &&
           deal_with_leftover(unlisted, file, member);
}

// An editor that had another branch's level open saves it at the path that it had there.
static bool is_left_branchs(scn_unlisted *unlisted, unlisted_file *file) {
    const scn_workspace_context *context = unlisted->context;
    scn_str path = scn_str_of(file->path);
    char *branch = scn_workspace_names(context, path)
                       ? NULL
                       : scn_parking_branch_at(context->folder->store, path);
    if (!branch) {
        return false;
    }
    file->is_decided = true;
    scn_workspace_tell(
        context, &file->told, path, SCN_FILE_HELD,
        "the branch %s has a level at this path and %s has none, so it is not sent. "
        "It goes there if you switch back; `scenesync publish` makes it a new level here",
        branch, context->folder->branch);
    free(branch);
    return true;
}

static void list_left_paths(const scn_roster *roster, scn_table *left) {
    for (size_t i = 0; i < scn_roster_count(roster); i++) {
        scn_project_member *member = scn_roster_member(roster, i);
        const json_t *former = json_object_get(member->entry, "former");
        for (size_t j = 0; j < json_array_size(former); j++) {
            scn_table_put(left, scn_json_str(json_array_get(former, j)), member);
        }
        if (member->entry && scn_member_goal(member)->archived) {
            scn_table_put(left, scn_get_str(member->entry, "path"), member);
        }
    }
}

// New levels.

static void publish(scn_unlisted *unlisted, unlisted_file *file, scn_path_set *taken) {
    const scn_workspace_context *context = unlisted->context;
    scn_str path = scn_str_of(file->path);
    scn_error error;
    char *name = scn_project_scene_file(context->folder->root, path, &error);
    if (name && scn_path_set_add(taken, path, &error)) {
        if (context->options->purpose != SCN_WORKSPACE_INIT) {
            scn_workspace_tell(context, NULL, path, SCN_FILE_SENT,
                               "it is a new level, and goes to the team");
        }
        scn_parking_release(context->folder->store, path);
        scn_copies_close(unlisted->copies, scn_roster_take(context->roster, NULL, path, false),
                         NULL);
        forget(unlisted, file);
    } else {
        scn_error_context(&error, "it is not shared");
        decide(unlisted, file, SCN_FILE_REFUSED, error.message);
    }
    free(name);
}

void scn_unlisted_take_own(scn_unlisted *unlisted) {
    const scn_workspace_context *context = unlisted->context;
    scn_path_set taken = {0};
    scn_roster_add_files(context->roster, &taken);
    for (size_t i = unlisted->by_path.count; i-- > 0;) {
        unlisted_file *file = unlisted->by_path.items[i].value;
        scn_str path = scn_str_of(file->path);
        char *name = file_of(unlisted, file);
        scn_tracked *alone = scn_tracked_open_alone(name, NULL, NULL);
        if (!alone && !is_at_other_branchs_path(unlisted, file) && !file->is_decided &&
            !scn_roster_at(context->roster, path) &&
            scn_checkout_blob(context->checkout, path).len == 0 &&
            !is_ignored_by_git(unlisted, file) && is_scene(unlisted, file)) {
            publish(unlisted, file, &taken);
        }
        scn_tracked_close(alone);
        free(name);
    }
    scn_path_set_free(&taken);
}

void scn_unlisted_claim_unread(scn_unlisted *unlisted) {
    for (size_t i = 0; i < unlisted->by_path.count; i++) {
        unlisted_file *file = unlisted->by_path.items[i].value;
        if (!is_ignored_by_git(unlisted, file) && !is_scene(unlisted, file)) {
            scn_parking_claim(unlisted->context->folder->store, scn_str_of(file->path));
        }
    }
}

typedef struct settling {
    scn_table left;     // paths that scenes have left, to their members
    scn_path_set taken; // by members' files
    bool may_publish;
} settling;

static void settle(scn_unlisted *unlisted, unlisted_file *file, settling *s) {
    const scn_workspace_context *context = unlisted->context;
    bool explains = context->options->purpose == SCN_WORKSPACE_INIT ||
                    scn_workspace_names(context, scn_str_of(file->path));
    if (is_ignored_by_git(unlisted, file)) {
        decide(unlisted, file, SCN_FILE_OTHER,
               explains ? "it is left out, since git ignores its folder; `scenesync publish` would "
                          "share it"
                        : NULL);
    } else if (!is_scene(unlisted, file)) {
        decide(unlisted, file, file->kind == NO_SCENE ? SCN_FILE_OTHER : SCN_FILE_REFUSED,
               file->kind == UNREADABLE || explains ? file->fault : NULL);
    } else if (is_leftover(unlisted, file, &s->left) || is_left_branchs(unlisted, file)) {
        return;
    } else if (!s->may_publish) {
        decide(unlisted, file, SCN_FILE_OTHER,
               "the server does not have it, and it is not sent now");
    } else {
        publish(unlisted, file, &s->taken);
    }
}

static bool is_still(scn_unlisted *unlisted, const unlisted_file *file) {
    char *name = file_of(unlisted, file);
    bool still = !unlisted->context->options->working.patient ||
                 (scn_steady_ms() - file->since >= LIE_STILL_MS && !scn_file_has_writer(name));
    free(name);
    return still;
}

static int last_path_first(const void *a, const void *b) {
    return strcmp((*(unlisted_file *const *)b)->path, (*(unlisted_file *const *)a)->path);
}

bool scn_unlisted_settle(scn_unlisted *unlisted, bool may_publish) {
    const scn_workspace_context *context = unlisted->context;
    SCN_VECTOR(unlisted_file *) ready = {0};
    bool waits = false;
    for (size_t i = unlisted->by_path.count; i-- > 0;) {
        unlisted_file *file = unlisted->by_path.items[i].value;
        scn_str path = scn_str_of(file->path);
        const scn_project_member *listed = scn_roster_listed_at(context->roster, path);
        if (scn_roster_at(context->roster, path)) {
            forget(unlisted, file);
        } else if (file->is_decided || !scn_workspace_covers(context, path) ||
                   (listed && scn_str_is(path, scn_member_place(listed)))) {
            continue;
        } else if (is_still(unlisted, file)) {
            SCN_PUSH(ready, file);
        } else {
            waits = true;
        }
    }
    settling s = {.may_publish = may_publish};
    if (ready.count > 0) {
        qsort(ready.items, ready.count, sizeof *ready.items, last_path_first);
        list_left_paths(context->roster, &s.left);
        scn_roster_add_files(context->roster, &s.taken);
    }
    while (ready.count > 0) {
        settle(unlisted, ready.items[--ready.count], &s);
    }
    free(ready.items);
    scn_table_free(&s.left);
    scn_path_set_free(&s.taken);
    return waits;
}
