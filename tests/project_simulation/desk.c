// A simulated designer's machine. It drives the roster and the replicas as client/workspace does,
// with each member's `here` in place of a file. A member's `user` is its replica.
#include "tests/project_simulation/studio.h"

#include <stdio.h>

#define HELLO (-1)
#define LIST (-2)

#define EACH_MEMBER(d, member)                                                                     \
    for (size_t each = 0; each < scn_roster_count((d)->roster) &&                                  \
                          ((member) = scn_roster_member((d)->roster, each));                       \
         each++)

static void on_refusal(void *context, scn_project_member *member, const char *text) {
    desk *d = context;
    narrate(d->studio, "%s is told of %s: %s", d->disk.name, member->uid, text);
    story_of(d->studio, member->uid)->contested = true;
}

// As a program would after any failure of its store, it starts again.
static bool survives(desk *d, bool done) {
    if (!done || d->disk.off) {
        desk_crash(d);
    }
    return d->store != NULL;
}

static bool open_replica(desk *d, scn_project_member *member) {
    member->user =
        scn_replica_open(&(scn_replica_options){.store = d->store, .key = member->key}, NULL);
    return member->user != NULL;
}

void desk_start(desk *d) {
    if (d->store) {
        return;
    }
    char path[64];
    (void)snprintf(path, sizeof path, "/%s/project.db", d->disk.name);
    d->disk.fuse = d->disk.faults = 0;
    disk_power_on(&d->disk);
    scn_error error;
    d->store = scn_local_open(path, NULL, &error);
    d->roster =
        d->store
            ? scn_roster_open(d->store, &(scn_roster_options){d, .on_refusal = on_refusal}, &error)
            : NULL;
    if (!d->roster) {
        broken("%s does not start: %s", d->disk.name, error.message);
    }
    scn_project_member *member;
    EACH_MEMBER(d, member) {
        if (!open_replica(d, member)) {
            broken("%s cannot open %s", d->disk.name, member->uid);
        }
    }
}

void desk_cut(desk *d) {
    line_cut(d->studio, &d->line);
    if (d->listed) {
        scn_project_member *member;
        EACH_MEMBER(d, member) {
            if (member->user) {
                scn_replica_disconnected(member->user);
            }
        }
        scn_roster_disconnected(d->roster);
    }
    d->listed = false;
    d->moves.count = 0;
}

void desk_crash(desk *d) {
    if (!d->store) {
        return;
    }
    narrate(d->studio, "%s loses power", d->disk.name);
    disk_power_off(&d->disk);
    desk_cut(d);
    scn_project_member *member;
    EACH_MEMBER(d, member) {
        scn_replica_close(member->user);
    }
    scn_roster_close(d->roster);
    scn_local_close(d->store);
    d->store = NULL;
}

void desk_connect(desk *d) {
    studio *s = d->studio;
    if (d->store && s->hub && !d->line.peer) {
        desk_cut(d);
        d->line.peer = scn_hub_connect(s->hub, &d->line, s->now);
        line_post(&d->line,
                  json_pack("{ss si si ss}", "type", "hello", "id", HELLO, "protocol", 1, "token",
                            d->token),
                  (scn_str){0});
        line_post(&d->line,
                  json_pack("{ss si ss sb}", "type", "project", "id", LIST, "project", "game",
                            "follow", true),
                  (scn_str){0});
    }
}

static void connect_replica(scn_replica *replica) {
    scn_replica_connected(replica, true);
    scn_replica_name_server(replica, &(scn_invite){.host = "server"});
}

// What a designer does.

static bool add_scene(desk *d, const char *path) {
    static const char text[] = "Scene: Level\nEntities:\n  - Entity: 1\n    Size: 1\n";
    scn_project_member *member = scn_roster_take(d->roster, NULL, scn_str_of(path), false);
    scn_scene *scene = scn_scene_read(scn_str_of(text), &(scn_read_options){.file = path}, NULL);
    bool added = open_replica(d, member) &&
                 scn_replica_publish(member->user, "unnamed", scene, d->studio->now, NULL);
    scn_scene_free(scene);
    if (added) {
        scn_roster_set_uid(d->roster, member, scn_replica_get_status(member->user).uid);
    }
    if (added && d->listed) {
        connect_replica(member->user);
    }
    return added;
}

static bool add_entity(desk *d, scn_project_member *member, const char *id) {
    char text[128];
    (void)snprintf(text, sizeof text, "Changes:\n  - Create: %s\n    To: {Entity: %s, Size: 2}\n",
                   id, id);
    scn_diff diff;
    scn_error error;
    if (!scn_diff_read(&diff, scn_str_of(text), "an edit", &error)) {
        broken("%s: %s", d->disk.name, error.message);
    }
    bool added = scn_replica_add(member->user, &diff, NULL, NULL, NULL);
    scn_diff_free(&diff);
    return added;
}

// A wish that may not have been stored leaves the story open.
static void tell_story(desk *d, const char *uid, const char *path, bool archived, bool stored) {
    story *told = story_of(d->studio, uid);
    narrate(d->studio, "%s wants %s at %s%s%s", d->disk.name, uid, path,
            archived ? ", archived" : "", stored ? "" : ", perhaps in vain");
    told->contested |= !stored || (told->mover && told->mover != d);
    told->mover = d;
    told->archived = archived;
    told->was_archived |= archived;
    (void)snprintf(told->path, sizeof told->path, "%s", path);
}

static void edit(desk *d, scn_project_member *member) {
    char id[24];
    (void)snprintf(id, sizeof id, "%lld", 1000 + (long long)++d->studio->last_id);
    if (!scn_replica_view(member->user, NULL)) {
        return;
    }
    bool added = add_entity(d, member, id);
    if (added) {
        narrate(d->studio, "%s adds %s to %s", d->disk.name, id, member->uid);
        scn_buf_format(&story_of(d->studio, member->uid)->marks, "%s ", id);
    }
    survives(d, added);
}

void desk_act(desk *d) {
    if (!d->store) {
        return;
    }
    size_t count = scn_roster_count(d->roster);
    scn_project_member *member =
        count > 0 && !one_in(5) ? scn_roster_member(d->roster, below(count)) : NULL;
    char path[64];
    (void)snprintf(path, sizeof path, "%c.hazel", (int)('A' + below(6)));
    bool archives = member && member->here && one_in(4);
    if (member && member->here && one_in(2)) {
        edit(d, member);
        return;
    }
    if ((member && !member->key) || (!archives && scn_roster_at(d->roster, scn_str_of(path))) ||
        !survives(d, scn_roster_begin(d->roster, NULL))) {
        return;
    }
    bool done = true;
    if (archives) {
        (void)snprintf(path, sizeof path, "%s", member->here);
    }
    if (member) {
        scn_roster_set_here(d->roster, member, archives ? (scn_str){0} : scn_str_of(path));
        scn_roster_wish(d->roster, member, scn_str_of(path), archives);
    } else {
        done = add_scene(d, path);
    }
    done = scn_roster_commit(d->roster, NULL) && done;
    const scn_project_member *acted = member ? member : scn_roster_member(d->roster, count);
    if (acted->uid && (member || done)) {
        tell_story(d, acted->uid, path, archives, done);
    }
    survives(d, done);
}

// What the machine does.

static bool put_file_in_place(desk *d, scn_project_member *member) {
    const char *place = scn_member_place(member);
    scn_project_member *occupant = place ? scn_roster_at(d->roster, scn_str_of(place)) : NULL;
    if (occupant && occupant != member) {
        if (!scn_str_is(scn_str_of(scn_member_place(occupant)), place)) {
            scn_roster_set_here(d->roster, occupant, (scn_str){0});
        }
    } else if (!member->key && place && member->entry) {
        scn_roster_take(d->roster, member, scn_str_of(place), false);
        if (!open_replica(d, member) || !scn_replica_follow(member->user, member->uid, NULL)) {
            return false;
        }
        connect_replica(member->user);
    } else if (member->key && !scn_str_is(scn_str_of(member->here), place)) {
        scn_roster_set_here(d->roster, member, scn_str_of(place));
    }
    return true;
}

// False while its scene must wait for a path.
static bool may_send(desk *d, scn_project_member *member) {
    scn_replica_status status = scn_replica_get_status(member->user);
    if (member->entry || status.caught_up) {
        return true;
    }
    if (status.revision == 0 && member->listed.path && !status.schema_text[0]) {
        return true; // there is nothing here to bring back
    }
    const char *path = scn_roster_offer(d->roster, member);
    char name[128];
    (void)snprintf(name, sizeof name, "game/%s", path ? path : "");
    return path &&
           (strcmp(name, status.name) == 0 || scn_replica_set_name(member->user, name, NULL));
}

static bool ask(desk *d) {
    studio *s = d->studio;
    bool ok = true;
    scn_project_member *member;
    EACH_MEMBER(d, member) {
        ok = ok && put_file_in_place(d, member);
        if (!ok || !member->user) {
            continue;
        }
        scn_str body;
        bool sends = may_send(d, member);
        for (json_t *header; sends && (header = scn_replica_next_request(member->user, ++s->last_id,
                                                                         s->now, &body));) {
            line_post(&d->line, header, body);
        }
        scn_replica_status status = scn_replica_get_status(member->user);
        member->busy = !status.settled && !status.stuck.status;
    }
    for (json_t *request; ok && (request = scn_roster_next_request(d->roster, &member));) {
        scn_set_int(request, "id", ++s->last_id);
        SCN_PUSH(d->moves, (asked_move){s->last_id, member});
        line_post(&d->line, request, (scn_str){0});
    }
    return ok;
}

bool desk_send(desk *d, size_t most) {
    studio *s = d->studio;
    if (d->listed && survives(d, scn_roster_begin(d->roster, NULL))) {
        bool asked = ask(d);
        survives(d, scn_roster_commit(d->roster, NULL) && asked);
    }
    size_t sent = 0;
    for (; d->line.peer && d->line.up.count > 0 && sent < most; sent++) {
        scn_buf message = queue_take(&d->line.up);
        narrate(s, "%s sends %.*s", d->disk.name, (int)strcspn(message.ptr, "\n"), message.ptr);
        scn_hub_receive(s->hub, d->line.peer, scn_buf_str(&message), s->now);
        scn_buf_free(&message);
    }
    return sent > 0;
}

static void hear(desk *d, const scn_message *message) {
    int64_t re = scn_message_re(message);
    const json_t *scenes = json_object_get(message->header, "scenes");
    scn_project_member *member;
    if (re == LIST && scenes) {
        d->listed = true;
        scn_roster_connected(d->roster, scenes, d->disk.name, true);
    } else if (scn_message_is(message, "project")) {
        scn_roster_receive(d->roster, scenes);
    }
    for (size_t i = 0; i < d->moves.count; i++) {
        if (d->moves.items[i].id == re) {
            scn_roster_reply(d->roster, d->moves.items[i].member, message->header);
        }
    }
    EACH_MEMBER(d, member) {
        if (member->user && re == LIST && scenes) {
            connect_replica(member->user);
        } else if (member->user && d->listed) {
            scn_replica_receive(member->user, message->header, scn_buf_str(&message->body),
                                d->studio->now, NULL);
        }
    }
}

bool desk_receive(desk *d, size_t most) {
    if (!d->store || d->line.down.count == 0 || !survives(d, scn_roster_begin(d->roster, NULL))) {
        return false;
    }
    for (size_t heard = 0; d->line.down.count > 0 && heard < most; heard++) {
        scn_buf bytes = queue_take(&d->line.down);
        scn_message message;
        narrate(d->studio, "%s hears %.*s", d->disk.name, (int)strcspn(bytes.ptr, "\n"), bytes.ptr);
        if (!scn_message_parse(scn_buf_str(&bytes), &message, NULL)) {
            broken("the server sent nonsense");
        }
        hear(d, &message);
        scn_message_free(&message);
        scn_buf_free(&bytes);
    }
    survives(d, scn_roster_commit(d->roster, NULL));
    return true;
}

bool desk_keeps(desk *d, const char *uid, const char *id) {
    scn_project_member *member = scn_roster_with_uid(d->roster, scn_str_of(uid));
    scn_arena arena = {0};
    scn_rejections kept = {0};
    scn_buf bodies = {0};
    if (member && member->user) {
        scn_replica_rejections(member->user, &arena, &kept, NULL);
    }
    for (size_t i = 0; i < kept.count; i++) {
        scn_replica_read_rejection(member->user, kept.items[i].id, &bodies, NULL);
    }
    bool found = scn_str_contains(scn_buf_str(&bodies), scn_str_of(id));
    scn_buf_free(&bodies);
    free(kept.items);
    scn_arena_free(&arena);
    return found;
}
