#include "client/workspace/switching.h"

#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/project/parking.h"
#include "client/tracked/sync.h"
#include "client/working/switches.h"
#include "client/working/tables.h"
#include "client/workspace/pause.h"
#include "client/workspace/placing.h"
#include "client/workspace/rest.h"
#include "common/base/limits.h"
#include "protocol/branch_names.h"
#include "protocol/json.h"

#define LOCK_WAIT_MS 30000

typedef struct switcher {
    const scn_project_folder *folder;
    scn_str branch;
    bool carry;
    scn_roster *roster;
    scn_parked_list parked;
    scn_table twins;    // by uid, the other branch's members that have yet to be given a file
    scn_table listed;   // by uid, its entries
    scn_table kept;     // the paths of the files that stay
    scn_table captured; // by path, the hash of each file that was not at rest and has been taken
    scn_arena arena;
} switcher;

static scn_tracked *open_at(const scn_project_folder *folder, int64_t key, const char *file,
                            scn_error *error) {
    scn_arena arena = {0};
    scn_tracked_place place = scn_project_place(folder, key, file, &arena);
    scn_tracked *tracked = scn_tracked_open_at(&place, NULL, error);
    scn_arena_free(&arena);
    return tracked;
}

// Before the switch.

static bool is_ours_to_switch(const switcher *s, scn_error *error) {
    scn_strs paths = {0};
    for (size_t i = 0; i < scn_roster_count(s->roster); i++) {
        if (scn_roster_member(s->roster, i)->here) {
            SCN_PUSH(paths, scn_str_of(scn_roster_member(s->roster, i)->here));
        }
    }
    scn_checkout *checkout = scn_checkout_open(s->folder->root, s->folder->store);
    scn_checkout_look(checkout, &paths, false);
    const char *claim =
        scn_workspace_is_paused(s->folder) ? "the folder is paused" : scn_checkout_claim(checkout);
    bool is_ours = !claim || scn_fail(error, SCN_BAD_INPUT,
                                      "its files are git's for now, since %s; switch when that is "
                                      "over, or run `scenesync resume`",
                                      claim);
    scn_checkout_close(checkout);
    free(paths.items);
    return is_ours;
}

static void note_captured(switcher *s, const scn_project_member *member, scn_tracked *tracked,
                          scn_str bytes) {
    scn_working_status status = scn_working_get_status(scn_tracked_working(tracked));
    if (!status.explanation && status.problem.status == SCN_OK) {
        scn_file_hash hash = scn_hash_of(bytes);
        scn_table_put(&s->captured, scn_str_copy(&s->arena, scn_str_of(member->here)),
                      scn_arena_copy(&s->arena, &hash, sizeof hash));
    }
}

// Even a save that the server has yet to verify is taken, since later it would be too late.
static bool capture(switcher *s, const scn_project_member *member, scn_error *error) {
    char *file = scn_project_file(s->folder->root, scn_str_of(member->here));
    scn_stamp stamp = scn_stamp_of(file);
    bool ok = scn_rest_has_stamp(member->rest, &stamp);
    if (!ok) {
        scn_buf bytes = {0};
        bool is_read = stamp.text[0] && scn_file_read(file, SCN_MAX_SCENE_BYTES, &bytes, NULL);
        scn_tracked *tracked = open_at(s->folder, member->key, file, error);
        ok = tracked && scn_tracked_turn(tracked, SCN_TURN_CAPTURE, (scn_str){0}, error);
        if (ok && is_read) {
            note_captured(s, member, tracked, scn_buf_str(&bytes));
        }
        scn_tracked_close(tracked);
        scn_buf_free(&bytes);
    }
    free(file);
    return ok;
}

static bool prepare(switcher *s, scn_error *error) {
    if (!scn_working_tables_migrate(s->folder->store, error) ||
        !scn_roster_begin(s->roster, error)) {
        return false;
    }
    bool ok = is_ours_to_switch(s, error);
    ok = scn_roster_commit(s->roster, ok ? error : NULL) && ok;
    for (size_t i = 0; ok && i < scn_roster_count(s->roster); i++) {
        const scn_project_member *member = scn_roster_member(s->roster, i);
        ok = !member->here || capture(s, member, error);
    }
    return ok;
}

// The switch.

static scn_replica *open_replica(const switcher *s, int64_t key) {
    scn_error error;
    scn_replica *replica =
        scn_replica_open(&(scn_replica_options){.store = s->folder->store, .key = key}, &error);
    if (!replica) {
        scn_db_fail(scn_local_db(s->folder->store), &error);
    }
    return replica;
}

// A member for a scene that the folder meets for the first time.
static scn_parked *new_twin(switcher *s, const json_t *entry) {
    scn_project_member member = {.key = scn_local_new_key(s->folder->store),
                                 .uid = (char *)scn_get_text(entry, "scene"),
                                 .listed = {(char *)scn_get_text(entry, "path"), false,
                                            scn_get_int(entry, "listed", 0),
                                            (char *)scn_get_text(entry, "listed_by")}};
    scn_replica *replica = open_replica(s, member.key);
    if (replica) {
        scn_replica_follow(replica, member.uid, NULL);
    }
    scn_replica_close(replica);
    return scn_arena_copy(&s->arena, &(scn_parked){s->branch.ptr, member}, sizeof(scn_parked));
}

static scn_uid twin_uid(const switcher *s, const scn_project_member *member) {
    scn_uid on_main = scn_twin_uid(scn_str_of(member->uid), scn_str_of(s->folder->branch));
    return scn_twin_uid(scn_str_of(on_main.text), s->branch);
}

// Whether the other branch has the scene, and has not archived it.
static bool is_live(const switcher *s, const scn_uid *uid) {
    const scn_parked *known = scn_table_get(&s->twins, scn_str_of(uid->text));
    const json_t *entry = scn_table_get(&s->listed, scn_str_of(uid->text));
    return scn_get_text(entry, "path") ? !scn_get_bool(entry, "archived", false)
                                       : known && !scn_member_goal(&known->member)->archived;
}

// NULL unless it is live.
static scn_parked *take_twin(switcher *s, const scn_project_member *member) {
    scn_uid uid = twin_uid(s, member);
    if (!is_live(s, &uid)) {
        return NULL;
    }
    scn_str key = scn_str_of(uid.text);
    return scn_table_get(&s->twins, key) ? scn_table_remove(&s->twins, key)
                                         : new_twin(s, scn_table_get(&s->listed, key));
}

// A file that cannot be moved stays, and is then held as the other branch's.
static void move_unless_in_the_way(const char *from, const char *to) {
    if (scn_file_exists(from) && !scn_file_exists(to)) {
        scn_move_scene_file(from, to, NULL);
    }
}

static void set_aside(const switcher *s, const scn_project_member *member) {
    char *file = scn_project_file(s->folder->root, scn_str_of(member->here));
    char *aside = scn_project_aside_file(s->folder, member->key);
    if (scn_file_exists(file) && scn_file_remove(aside, NULL)) {
        move_unless_in_the_way(file, aside);
        scn_project_prune_folders(s->folder->root, scn_str_of(member->here));
    }
    free(aside);
    free(file);
}

static void carry_work(const switcher *s, int64_t from_key, int64_t to_key) {
    scn_replica *from = open_replica(s, from_key);
    scn_replica *to = open_replica(s, to_key);
    scn_error error;
    if (from && to && !scn_replica_move_work(from, to, &error)) {
        scn_db_fail(scn_local_db(s->folder->store), &error);
    }
    scn_replica_close(to);
    scn_replica_close(from);
}

// A deletion that was never confirmed must not reach the other branch.
static void write_if_missing(const switcher *s, const scn_project_member *member) {
    char *file = scn_project_file(s->folder->root, scn_str_of(member->here));
    char *folder = scn_filepath_folder(file);
    if (!scn_file_exists(file)) {
        scn_folder_make(folder, NULL);
        scn_switches_write_again(s->folder->store, member->key);
    }
    free(folder);
    free(file);
}

// Whether the replica has all that these bytes of the member's file hold.
static bool holds_nothing_new(const switcher *s, const scn_project_member *member, const char *file,
                              scn_str bytes) {
    const scn_file_hash *captured = scn_table_get(&s->captured, scn_str_of(member->here));
    scn_stamp stamp = scn_stamp_of(file);
    return captured ? strcmp(captured->text, scn_hash_of(bytes).text) == 0
                    : scn_rest_has_stamp(member->rest, &stamp);
}

static bool put_in_place(const switcher *s, const scn_project_member *member, const char *save) {
    char *file = scn_project_file(s->folder->root, scn_str_of(member->here));
    scn_buf old = {0};
    scn_buf saved = {0};
    bool ok = !scn_file_exists(file)
                  ? scn_move_scene_file(save, file, NULL)
                  : scn_file_read(file, SCN_MAX_SCENE_BYTES, &old, NULL) &&
                        holds_nothing_new(s, member, file, scn_buf_str(&old)) &&
                        scn_file_read(save, SCN_MAX_SCENE_BYTES, &saved, NULL) &&
                        scn_file_replace(file, scn_buf_str(&old), scn_buf_str(&saved), NULL) &&
                        scn_file_holds(save, scn_buf_str(&saved)) && scn_file_remove(save, NULL);
    scn_buf_free(&saved);
    scn_buf_free(&old);
    free(file);
    return ok;
}

// An editor that kept the twin open has saved it at the path that it has on the other branch. The
// save takes the place of the member's file, and is judged there like any other: if the switch goes
// no further, it is held as the other branch's.
static bool take_waiting_save(const switcher *s, const scn_project_member *member,
                              scn_error *error) {
    scn_uid uid = twin_uid(s, member);
    const scn_parked *twin = scn_table_get(&s->twins, scn_str_of(uid.text));
    const char *path = twin && is_live(s, &uid) ? twin->member.here : NULL;
    if (!path || scn_roster_at(s->roster, scn_str_of(path))) {
        return true;
    }
    char *save = scn_project_scene_file(s->folder->root, scn_str_of(path), NULL);
    bool ok = !save || !scn_file_exists(save) || put_in_place(s, member, save) ||
              scn_fail(error, SCN_CONFLICT,
                       "%s and %s are one level, and each has a save that is not sent; settle "
                       "%s as `scenesync status` says, and switch again",
                       member->here, path, member->here);
    free(save);
    return ok;
}

static void leave(switcher *s, scn_project_member *member) {
    scn_replica *unpublished = member->uid ? NULL : open_replica(s, member->key);
    if (unpublished && scn_replica_get_status(unpublished).uid[0]) {
        scn_roster_set_uid(s->roster, member, scn_replica_get_status(unpublished).uid);
    }
    scn_replica_close(unpublished);
    scn_parked *twin = take_twin(s, member);
    if (!twin) {
        set_aside(s, member);
        return;
    }
    if (s->carry) {
        carry_work(s, member->key, twin->member.key);
    }
    twin->member.here = member->here;
    scn_parking_put(s->folder->store, twin);
    scn_switches_hand_over(s->folder->store, member->key, scn_str_of(s->folder->branch),
                           twin->member.key, s->branch);
    write_if_missing(s, &twin->member);
    scn_table_put(&s->kept, scn_str_of(member->here), member);
}

// A file that is at its path already is a save from an editor that kept it open.
static void come_back(const switcher *s, scn_parked *parked) {
    scn_project_member *member = &parked->member;
    bool has_left = scn_switches_has_left(s->folder->store, member->key);
    if (has_left) {
        scn_switches_start_afresh(s->folder->store, member->key);
    }
    char *file = member->here && !has_left && !scn_table_get(&s->kept, scn_str_of(member->here))
                     ? scn_project_scene_file(s->folder->root, scn_str_of(member->here), NULL)
                     : NULL;
    if (file) {
        char *aside = scn_project_aside_file(s->folder, member->key);
        move_unless_in_the_way(aside, file);
        free(aside);
    } else {
        // It is placed as the list says. One that the list lacks needs a place to wish for.
        member->wish.path = scn_member_goal(member)->path ? member->wish.path : member->here;
        member->here = NULL;
        scn_parking_put(s->folder->store, parked);
    }
    free(file);
}

static bool find_twins(switcher *s, const json_t *listed, scn_error *error) {
    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_t *entry = json_array_get(listed, i);
        scn_table_put(&s->listed, scn_get_str(entry, "scene"), entry);
    }
    scn_parking_list(s->folder->store, &s->arena, &s->parked);
    for (size_t i = 0; i < s->parked.count; i++) {
        scn_parked *parked = &s->parked.items[i];
        const char *uid = parked->member.uid;
        if (scn_str_is(s->branch, parked->branch)) {
            scn_table_put(&s->twins, uid ? scn_str_of(uid) : scn_str_format(&s->arena, "%zu", i),
                          parked);
        }
    }
    return listed || s->twins.count > 0 ||
           scn_fail(error, SCN_UNREACHABLE,
                    "this folder has never followed %.*s, so switching to it needs the server",
                    SCN_FMT(s->branch));
}

static bool change_over(switcher *s, const json_t *listed, scn_error *error) {
    if (!scn_roster_begin(s->roster, error)) {
        return false;
    }
    bool ok = find_twins(s, listed, error);
    for (size_t i = 0; ok && i < scn_roster_count(s->roster); i++) {
        const scn_project_member *member = scn_roster_member(s->roster, i);
        ok = !member->here || take_waiting_save(s, member, error);
    }
    if (!ok) {
        scn_roster_commit(s->roster, NULL);
        return false;
    }
    for (size_t i = 0; i < scn_roster_count(s->roster); i++) {
        if (scn_roster_member(s->roster, i)->here) {
            leave(s, scn_roster_member(s->roster, i));
        }
    }
    for (size_t i = 0; i < s->twins.count; i++) {
        come_back(s, s->twins.items[i].value);
    }
    scn_parking_switch(s->folder->store, s->branch);
    return scn_roster_commit(s->roster, error);
}

bool scn_workspace_switch(const scn_project_folder *folder, const scn_switch *to,
                          scn_error *error) {
    switcher s = {folder, scn_str_of(to->branch), .carry = to->carry};
    s.roster =
        scn_roster_open(folder->store, &(scn_roster_options){.branch = folder->branch}, error);
    scn_file_lock *lock = NULL;
    if (s.roster && prepare(&s, error)) {
        lock = scn_file_lock_take(scn_project_place(folder, 0, NULL, &s.arena).lock, LOCK_WAIT_MS,
                                  error);
    }
    bool ok = lock && change_over(&s, to->listed, error);
    scn_file_lock_release(lock);
    scn_roster_close(s.roster);
    scn_table_free(&s.twins);
    scn_table_free(&s.listed);
    scn_table_free(&s.kept);
    scn_table_free(&s.captured);
    free(s.parked.items);
    scn_arena_free(&s.arena);
    return ok;
}

// Afterwards.

static bool has_work(const scn_replica_keys *keys, int64_t key) {
    for (size_t i = 0; i < keys->count; i++) {
        if (keys->items[i] == key) {
            return true;
        }
    }
    return false;
}

static void tell(const scn_workspace_options *options, const scn_parked *parked,
                 scn_file_event_kind kind, const char *text) {
    const scn_project_member *member = &parked->member;
    scn_buf sentence = {0};
    scn_buf_format(&sentence, "%s, on the branch %s: %s",
                   member->here ? member->here : scn_member_goal(member)->path, parked->branch,
                   text);
    options->on_event(options->user, NULL, kind, sentence.ptr);
    scn_buf_free(&sentence);
}

// Returns whether its outbox is empty now.
static bool send_one(const scn_project_folder *folder, const scn_parked *parked,
                     const scn_invite *invite, const scn_workspace_options *options) {
    char *aside = scn_project_aside_file(folder, parked->member.key);
    scn_tracked *tracked = open_at(folder, parked->member.key, aside, NULL);
    free(aside);
    bool sent =
        tracked && scn_tracked_sync(invite, &tracked, 1,
                                    &(scn_sync_options){.timeout_ms = options->timeout_ms}, NULL);
    if (sent) {
        scn_working *working = scn_tracked_working(tracked);
        scn_replica_status status = scn_replica_get_status(scn_working_replica(working));
        sent = status.revision > 0 && status.pending == 0;
        bool conflicts = scn_working_events(working)->conflict_count > 0;
        if (sent) {
            tell(options, parked, conflicts ? SCN_FILE_HELD : SCN_FILE_SENT,
                 conflicts ? "your work is sent, and has met a conflict there"
                           : "the server has answered your work");
        }
    }
    scn_tracked_close(tracked);
    return sent;
}

void scn_workspace_send_parked(const scn_project_folder *folder, const scn_invite *invite,
                               const scn_workspace_options *options) {
    scn_arena arena = {0};
    scn_parked_list parked = {0};
    scn_replica_keys keys = {0};
    if (scn_local_begin(folder->store, NULL)) {
        scn_parking_list(folder->store, &arena, &parked);
        scn_local_commit(folder->store, NULL);
    }
    if (parked.count > 0) {
        scn_replicas_with_work(folder->store, &keys, NULL);
    }
    for (size_t i = 0; i < parked.count; i++) {
        const scn_parked *one = &parked.items[i];
        if (has_work(&keys, one->member.key) &&
            !(invite && send_one(folder, one, invite, options))) {
            tell(options, one, SCN_FILE_OTHER,
                 "your unsent work is kept, and goes there with a later sync");
        }
        if (one->member.wish.path) {
            tell(options, one, SCN_FILE_OTHER,
                 "its move or archiving is sent when you switch back");
        }
    }
    free(keys.items);
    free(parked.items);
    scn_arena_free(&arena);
}
