#include "client/project/roster.h"

#include "client/project/parking.h"
#include "client/project/roster_rows.h"
#include "protocol/json.h"

#include <assert.h>

#define MAX_REQUESTS 32
#define MAX_SPARE_PATHS_TRIED 3
#define UNREAD (-1)

// A member, with what is nobody else's business.
typedef struct roster_item {
    scn_project_member member; // first, so that the one is the other
    bool asking;
    bool in_the_way; // another scene wants its path
    bool stuck;      // it could not be moved out of the way
    bool seen;       // while rows are read
    int spare_paths_tried;
    scn_list_place asked; // the wish that the request is for; no place for a step aside
} roster_item;

struct scn_roster {
    scn_local *store;
    scn_roster_options options;
    int64_t generation; // of the store, when its rows were read
    SCN_VECTOR(scn_project_member *) members;
    scn_table by_uid;
    scn_table by_here;
    scn_table by_path; // of those that this connection lists
    char *user;        // NULL while there is no connection
    bool may_edit;
    size_t requests;
};

static roster_item *item_of(scn_project_member *member) {
    return (roster_item *)member;
}

// `text` may be what the field holds.
static void set_text(char **field, const char *text) {
    char *copy = scn_strdup(text);
    free(*field);
    *field = copy;
}

static void set_place(scn_list_place *place, scn_list_place value) {
    set_text(&place->path, value.path);
    set_text(&place->author, value.author);
    place->archived = value.archived;
    place->time = value.time;
}

static bool is_same_place(const scn_list_place *a, const scn_list_place *b) {
    return a->path && b->path && strcmp(a->path, b->path) == 0 && a->archived == b->archived;
}

static void unindex(scn_table *table, scn_str key, const scn_project_member *member) {
    if (key.ptr && scn_table_get(table, key) == member) {
        scn_table_remove(table, key);
    }
}

static void set_indexed(scn_table *table, char **field, scn_project_member *member,
                        const char *text) {
    unindex(table, scn_str_of(*field), member);
    set_text(field, text);
    if (*field) {
        scn_table_put(table, scn_str_of(*field), member);
    }
}

static void set_entry(scn_roster *roster, scn_project_member *member, json_t *entry) {
    unindex(&roster->by_path, scn_get_str(member->entry, "path"), member);
    json_incref(entry);
    json_decref(member->entry);
    member->entry = entry;
    if (entry) {
        scn_table_put(&roster->by_path, scn_get_str(entry, "path"), member);
    }
}

static scn_project_member *new_member(scn_roster *roster) {
    roster_item *item = scn_alloc(sizeof *item);
    SCN_PUSH(roster->members, &item->member);
    return &item->member;
}

static void store(scn_roster *roster, const scn_project_member *member) {
    if (member->key) {
        scn_roster_rows_put(roster->store, member);
    }
}

// Two members have turned out to be one scene. The other is left empty.
static void set_uid(scn_roster *roster, scn_project_member *member, const char *uid) {
    scn_project_member *other = scn_roster_with_uid(roster, scn_str_of(uid));
    set_indexed(&roster->by_uid, &member->uid, member, uid);
    if (other && other != member) {
        set_entry(roster, member, other->entry);
        set_entry(roster, other, NULL);
        set_text(&other->uid, NULL);
    }
}

static void forget_copy(scn_roster *roster, scn_project_member *member) {
    member->key = 0;
    member->adopting = false;
    set_indexed(&roster->by_here, &member->here, member, NULL);
    set_place(&member->wish, (scn_list_place){0});
    set_text(&member->rest, NULL);
}

static void read_row(scn_roster *roster, const scn_table *by_key, const scn_project_member *row) {
    scn_project_member *member =
        scn_table_get(by_key, (scn_str){(const char *)&row->key, sizeof row->key});
    member = member ? member : scn_roster_with_uid(roster, scn_str_of(row->uid));
    member = member ? member : new_member(roster);
    item_of(member)->seen = true;
    member->key = row->key;
    member->adopting = row->adopting;
    set_uid(roster, member, row->uid);
    set_indexed(&roster->by_here, &member->here, member, row->here);
    set_place(&member->listed, row->listed);
    set_place(&member->wish, row->wish);
    set_text(&member->rest, row->rest);
}

static void read_rows(scn_roster *roster) {
    scn_table by_key = {0};
    scn_arena arena = {0};
    for (size_t i = 0; i < roster->members.count; i++) {
        scn_project_member *member = roster->members.items[i];
        const char *key = scn_arena_copy(&arena, &member->key, sizeof member->key);
        item_of(member)->seen = false;
        scn_table_put(&by_key, (scn_str){key, sizeof member->key}, member);
    }
    scn_rows *rows = scn_roster_rows_list(roster->store);
    for (scn_project_member row; scn_roster_rows_next(roster->store, rows, &row);) {
        read_row(roster, &by_key, &row);
    }
    for (size_t i = 0; !scn_db_failed(scn_local_db(roster->store)) && i < roster->members.count;
         i++) {
        if (!item_of(roster->members.items[i])->seen) {
            forget_copy(roster, roster->members.items[i]);
        }
    }
    scn_table_free(&by_key);
    scn_arena_free(&arena);
}

static bool is_on_its_branch(const scn_roster *roster, scn_error *error) {
    char *branch = scn_parking_current_branch(roster->store);
    bool same =
        !roster->options.branch || strcmp(branch, roster->options.branch) == 0 ||
        scn_fail(error, SCN_IO, "the folder has just been switched to %s; try again", branch);
    free(branch);
    return same;
}

bool scn_roster_begin(scn_roster *roster, scn_error *error) {
    if (!scn_local_begin(roster->store, error)) {
        return false;
    }
    if (roster->generation != scn_local_generation(roster->store)) {
        if (!is_on_its_branch(roster, error)) {
            scn_local_commit(roster->store, NULL);
            return false;
        }
        roster->generation = scn_local_generation(roster->store);
        read_rows(roster);
    }
    return true;
}

bool scn_roster_commit(scn_roster *roster, scn_error *error) {
    bool stored = scn_local_commit(roster->store, error);
    if (!stored) {
        roster->generation = UNREAD;
    }
    return stored;
}

scn_roster *scn_roster_open(scn_local *store, const scn_roster_options *options, scn_error *error) {
    scn_roster *roster = scn_alloc(sizeof *roster);
    *roster = (scn_roster){.store = store, .options = *options, .generation = UNREAD};
    if (!scn_roster_rows_migrate(store, error) || !scn_roster_begin(roster, error) ||
        !scn_roster_commit(roster, error)) {
        scn_roster_close(roster);
        return NULL;
    }
    return roster;
}

void scn_roster_close(scn_roster *roster) {
    if (!roster) {
        return;
    }
    scn_roster_disconnected(roster);
    for (size_t i = 0; i < roster->members.count; i++) {
        scn_project_member *member = roster->members.items[i];
        forget_copy(roster, member);
        set_place(&member->listed, (scn_list_place){0});
        set_place(&item_of(member)->asked, (scn_list_place){0});
        free(member->uid);
        free(member);
    }
    free(roster->members.items);
    scn_table_free(&roster->by_uid);
    scn_table_free(&roster->by_here);
    scn_table_free(&roster->by_path);
    free(roster);
}

size_t scn_roster_count(const scn_roster *roster) {
    return roster->members.count;
}

scn_project_member *scn_roster_member(const scn_roster *roster, size_t index) {
    return roster->members.items[index];
}

scn_project_member *scn_roster_at(const scn_roster *roster, scn_str here) {
    return scn_table_get(&roster->by_here, here);
}

scn_project_member *scn_roster_listed_at(const scn_roster *roster, scn_str path) {
    return scn_table_get(&roster->by_path, path);
}

scn_project_member *scn_roster_with_uid(const scn_roster *roster, scn_str uid) {
    return scn_table_get(&roster->by_uid, uid);
}

void scn_roster_add_files(const scn_roster *roster, scn_path_set *paths) {
    for (size_t i = 0; i < roster->by_here.count; i++) {
        scn_path_set_add(paths, roster->by_here.items[i].key, NULL);
    }
}

const scn_list_place *scn_member_goal(const scn_project_member *member) {
    return member->wish.path ? &member->wish : &member->listed;
}

const char *scn_member_place(const scn_project_member *member) {
    const scn_list_place *goal = scn_member_goal(member);
    return !goal->path ? member->here : goal->archived ? NULL : goal->path;
}

bool scn_member_once_had_path(const scn_project_member *member, const char *path) {
    const json_t *former = json_object_get(member->entry, "former");
    for (size_t i = 0; i < json_array_size(former); i++) {
        if (scn_str_is(scn_json_str(json_array_get(former, i)), path)) {
            return true;
        }
    }
    return false;
}

char *scn_roster_spare_path(const scn_roster *roster, scn_str path, const char *label) {
    size_t dot = path.len;
    while (dot > 0 && path.ptr[--dot] != '.') {
    }
    bool usable = label && scn_check_project_name(scn_str_of(label), NULL);
    scn_buf spare = {0};
    for (int number = 1; number == 1 || scn_roster_at(roster, scn_buf_str(&spare)) ||
                         scn_roster_listed_at(roster, scn_buf_str(&spare));
         number++) {
        spare.len = 0;
        scn_buf_format(&spare, "%.*s (%s", (int)dot, path.ptr, usable ? label : "other");
        if (number > 1) {
            scn_buf_format(&spare, " %d", number);
        }
        scn_buf_format(&spare, ")%.*s", SCN_FMT(scn_str_slice(path, dot, path.len)));
    }
    return spare.ptr;
}

// What the user and the owner do.

static void place_file(scn_roster *roster, scn_project_member *member, scn_str here) {
    char *text = here.len > 0 ? scn_str_dup(here) : NULL;
    set_indexed(&roster->by_here, &member->here, member, text);
    set_text(&member->rest, NULL);
    free(text);
}

scn_project_member *scn_roster_take(scn_roster *roster, scn_project_member *member, scn_str here,
                                    bool adopting) {
    member = member ? member : new_member(roster);
    assert(!member->key);
    member->key = scn_local_new_key(roster->store);
    member->adopting = adopting;
    scn_roster_set_here(roster, member, here);
    return member;
}

void scn_roster_drop(scn_roster *roster, scn_project_member *member) {
    scn_local_erase(roster->store, member->key);
    forget_copy(roster, member);
}

void scn_roster_set_here(scn_roster *roster, scn_project_member *member, scn_str here) {
    place_file(roster, member, here);
    store(roster, member);
}

void scn_roster_set_rest(scn_roster *roster, scn_project_member *member, const char *rest) {
    if (!scn_str_is(scn_str_of(member->rest), rest)) {
        set_text(&member->rest, rest);
        store(roster, member);
    }
}

void scn_roster_end_adopting(scn_roster *roster, scn_project_member *member) {
    member->adopting = false;
    store(roster, member);
}

void scn_roster_wish(scn_roster *roster, scn_project_member *member, scn_str path, bool archived) {
    char *text = scn_str_dup(path);
    // It must also outdate a lost move that was waiting to be brought back, as colleagues have
    // that.
    if (member->wish.path && member->wish.time > member->listed.time) {
        member->listed.time = member->wish.time;
    }
    set_place(&member->wish, (scn_list_place){text, archived, 0, NULL});
    store(roster, member);
    free(text);
}

// What the server says.

static void refuse(scn_roster *roster, scn_project_member *member, const char *format, ...)
    SCN_PRINTF(3, 4);

static void refuse(scn_roster *roster, scn_project_member *member, const char *format, ...) {
    scn_buf text = {0};
    va_list arguments;
    va_start(arguments, format);
    scn_buf_vformat(&text, format, arguments);
    va_end(arguments);
    roster->options.on_refusal(roster->options.context, member, text.ptr);
    scn_buf_free(&text);
}

// Whether a wish still stands, now that the scene has been given another place.
static bool outlives(const scn_roster *roster, const scn_project_member *member,
                     const scn_list_place *now) {
    bool went_back = now->time < member->listed.time;
    bool was_cleared_away = member->listed.archived && now->archived;
    return went_back || was_cleared_away || now->time < member->wish.time ||
           scn_str_is(scn_str_of(now->author), roster->user);
}

static void merge_entry(scn_roster *roster, scn_project_member *member) {
    const json_t *entry = member->entry;
    scn_list_place now = {(char *)scn_get_text(entry, "path"),
                          scn_get_bool(entry, "archived", false), scn_get_int(entry, "listed", 0),
                          (char *)scn_get_text(entry, "listed_by")};
    scn_list_place *wish = &member->wish;
    bool has_changed = !is_same_place(&now, &member->listed);
    // If a restored server happens to have what the user wants, it must still hear of the wish, or
    // a colleague would bring back the move that the user meant to undo.
    bool wish_is_later = wish->path && wish->time == 0 && now.time < member->listed.time;
    bool was_granted = is_same_place(&now, wish) && !item_of(member)->asking && !wish_is_later;
    if (wish_is_later) {
        now.time = member->listed.time;
        set_place(&member->listed, now);
        store(roster, member);
        return;
    }
    if (!has_changed && now.time <= member->listed.time && !was_granted) {
        return;
    }
    if (was_granted) {
        now.time = now.time > wish->time ? now.time : wish->time;
        set_place(wish, (scn_list_place){0});
    } else if (has_changed && !wish->path && member->key && now.time < member->listed.time &&
               roster->may_edit) {
        set_place(wish, member->listed); // the server has been restored
    } else if ((has_changed || wish->time > 0) && wish->path && member->listed.path &&
               !is_same_place(&now, wish) && !outlives(roster, member, &now)) {
        if (wish->time == 0) {
            refuse(roster, member, "%s %s%s before you %s it, and that stands",
                   now.author ? now.author : "someone",
                   now.archived ? "archived it" : "moved it to ", now.archived ? "" : now.path,
                   wish->archived ? "archived" : "moved");
        }
        set_place(wish, (scn_list_place){0});
    }
    set_place(&member->listed, now);
    store(roster, member);
}

static void receive_entry(scn_roster *roster, json_t *entry) {
    scn_str uid = scn_get_str(entry, "scene");
    scn_str path = scn_get_str(entry, "path");
    if (uid.len == 0 || path.len == 0 || strlen(uid.ptr) < uid.len || strlen(path.ptr) < path.len) {
        return;
    }
    scn_project_member *member = scn_roster_with_uid(roster, uid);
    if (!member) {
        member = new_member(roster);
        set_uid(roster, member, uid.ptr);
    }
    set_entry(roster, member, entry);
    merge_entry(roster, member);
}

void scn_roster_receive(scn_roster *roster, const json_t *scenes) {
    for (size_t i = 0; i < json_array_size(scenes); i++) {
        receive_entry(roster, json_array_get(scenes, i));
    }
}

void scn_roster_set_uid(scn_roster *roster, scn_project_member *member, const char *uid) {
    set_uid(roster, member, uid);
    store(roster, member);
}

void scn_roster_connected(scn_roster *roster, const json_t *scenes, const char *user,
                          bool may_edit) {
    scn_roster_disconnected(roster);
    set_text(&roster->user, user);
    roster->may_edit = may_edit;
    scn_roster_receive(roster, scenes);
}

void scn_roster_disconnected(scn_roster *roster) {
    set_text(&roster->user, NULL);
    roster->requests = 0;
    for (size_t i = 0; i < roster->members.count; i++) {
        roster_item *item = item_of(roster->members.items[i]);
        set_entry(roster, &item->member, NULL);
        item->asking = item->in_the_way = item->stuck = false;
        item->spare_paths_tried = 0;
    }
}

const char *scn_roster_user(const scn_roster *roster) {
    return roster->user;
}

// What the server is asked.

typedef enum path_state {
    PATH_FREE,
    PATH_CLEARING, // a scene that is archived or leaving has it, and will be moved aside
    PATH_TAKEN,
} path_state;

static bool has_to_move(const scn_project_member *member) {
    return member->entry && member->wish.path;
}

static path_state claim_path(scn_roster *roster, const scn_project_member *claimant, scn_str path) {
    scn_project_member *occupant = scn_roster_listed_at(roster, path);
    if (!occupant || occupant == claimant) {
        return PATH_FREE;
    }
    const scn_list_place *goal = scn_member_goal(occupant);
    if (item_of(occupant)->stuck || (!goal->archived && scn_str_is(path, goal->path))) {
        return PATH_TAKEN;
    }
    item_of(occupant)->in_the_way = true;
    return PATH_CLEARING;
}

static void wish_for_spare_path(scn_roster *roster, scn_project_member *member) {
    scn_list_place *wish = &member->wish;
    char *spare = scn_roster_spare_path(roster, scn_str_of(wish->path),
                                        wish->archived ? "archived" : roster->user);
    if (!wish->archived) {
        refuse(roster, member, "another scene is at %s, so both are kept, and this one goes to %s",
               wish->path, spare);
    }
    set_text(&wish->path, spare);
    store(roster, member);
    free(spare);
}

const char *scn_roster_offer(scn_roster *roster, scn_project_member *member) {
    const scn_list_place *goal = scn_member_goal(member);
    scn_list_place wanted = goal->path ? *goal : (scn_list_place){.path = member->here};
    path_state state = claim_path(roster, member, scn_str_of(wanted.path));
    if (state == PATH_FREE) {
        return wanted.path;
    }
    if (state == PATH_CLEARING && !wanted.archived) {
        return NULL;
    }
    set_place(&member->wish, wanted);
    wish_for_spare_path(roster, member);
    return member->wish.path;
}

static json_t *move_request(scn_roster *roster, scn_project_member *member, const char *path) {
    roster_item *item = item_of(member);
    item->asking = true;
    roster->requests++;
    json_t *request = json_pack("{ss}", "type", "move");
    scn_set_text(request, "scene", member->uid);
    scn_set_text(request, "from", scn_get_text(member->entry, "path"));
    scn_set_text(request, "path", path);
    return request;
}

static json_t *wish_request(scn_roster *roster, scn_project_member *member) {
    const scn_list_place *wish = &member->wish;
    path_state state = claim_path(roster, member, scn_str_of(wish->path));
    if (state == PATH_CLEARING && !wish->archived) {
        return NULL;
    }
    if (state != PATH_FREE) {
        wish_for_spare_path(roster, member);
    }
    json_t *request = move_request(roster, member, wish->path);
    set_place(&item_of(member)->asked, *wish);
    scn_set_bool(request, "archived", wish->archived);
    if (wish->time == 0) {
        scn_set_int(request, "seen", member->listed.time);
    }
    if (wish->time > scn_get_int(member->entry, "listed", 0) && wish->author) {
        json_object_set_new(request, "recovered",
                            json_pack("{so sI}", "author",
                                      scn_json_string(scn_str_of(wish->author)), "time",
                                      (json_int_t)wish->time));
    }
    return request;
}

// An archived scene makes room for a new one, and one of two scenes that swap paths for the other.
static json_t *step_aside_request(scn_roster *roster, scn_project_member *member) {
    const json_t *entry = member->entry;
    bool archived = scn_get_bool(entry, "archived", false);
    char *spare =
        scn_roster_spare_path(roster, scn_get_str(entry, "path"), archived ? "archived" : "moving");
    json_t *request = move_request(roster, member, spare);
    scn_set_bool(request, "from_archived", archived);
    set_place(&item_of(member)->asked, (scn_list_place){0});
    free(spare);
    return request;
}

json_t *scn_roster_next_request(scn_roster *roster, scn_project_member **member) {
    size_t count = roster->user && roster->requests < MAX_REQUESTS ? roster->members.count : 0;
    for (size_t i = 0; i < count; i++) {
        *member = roster->members.items[i];
        json_t *request = has_to_move(*member) && !(*member)->busy && !item_of(*member)->asking
                              ? wish_request(roster, *member)
                              : NULL;
        if (request) {
            return request;
        }
    }
    for (size_t i = 0; roster->requests == 0 && i < count; i++) {
        *member = roster->members.items[i];
        roster_item *item = item_of(*member);
        if (item->in_the_way && (*member)->entry && !(*member)->busy) {
            item->in_the_way = false;
            if (has_to_move(*member) || (*member)->listed.archived) {
                return step_aside_request(roster, *member);
            }
        }
    }
    return NULL;
}

static void take_refusal(scn_roster *roster, scn_project_member *member, const json_t *reply) {
    roster_item *item = item_of(member);
    scn_status status = scn_status_named(scn_get_text(reply, "code"));
    if (!item->asked.path) {
        item->stuck = true;
    } else if (!is_same_place(&item->asked, &member->wish)) {
        return; // it has been dropped or changed meanwhile
    } else if (status == SCN_EXISTS && item->spare_paths_tried++ < MAX_SPARE_PATHS_TRIED) {
        wish_for_spare_path(roster, member);
    } else {
        if (member->wish.time == 0) {
            refuse(roster, member, "the server would not %s it: %.*s",
                   member->wish.archived ? "archive" : "move",
                   SCN_FMT(scn_get_str(reply, "message")));
        }
        set_place(&member->wish, (scn_list_place){0});
        store(roster, member);
    }
}

bool scn_roster_reply(scn_roster *roster, scn_project_member *member, const json_t *reply) {
    roster_item *item = item_of(member);
    assert(item->asking);
    item->asking = item->in_the_way = false;
    roster->requests--;
    if (!scn_str_is(scn_get_str(reply, "type"), "ok")) {
        scn_status status = scn_status_named(scn_get_text(reply, "code"));
        if (status == SCN_STORAGE || status == SCN_UNREACHABLE) {
            return false;
        }
        take_refusal(roster, member, reply);
        return true;
    }
    json_t *entry = json_copy((json_t *)reply);
    receive_entry(roster, entry);
    json_decref(entry);
    // An `ok` settles the wish even if it says otherwise, as for a lost move that came too late.
    if (is_same_place(&item->asked, &member->wish)) {
        set_place(&member->wish, (scn_list_place){0});
        store(roster, member);
    }
    return true;
}

bool scn_roster_has_requests(const scn_roster *roster) {
    for (size_t i = 0; i < roster->members.count; i++) {
        scn_project_member *member = roster->members.items[i];
        if (has_to_move(member) || item_of(member)->in_the_way) {
            return true;
        }
    }
    return false;
}

bool scn_roster_is_asking(const scn_roster *roster) {
    return roster->requests > 0;
}
