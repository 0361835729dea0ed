#include "tests/branch_simulation/team.h"

#include <stdio.h>

#define HELLO (-1)
#define MOST_ROUNDS 2000

#define EACH_REPLICA(t, replica)                                                                   \
    for (size_t each = 0; each < (size_t)BRANCHES * SCENES; each++)                                \
        if (!(t)->deleted[each / SCENES] &&                                                        \
            ((replica) = (t)->replicas[each / SCENES][each % SCENES]))

const char *team_branch_name(size_t branch) {
    static char name[24];
    (void)snprintf(name, sizeof name, "b%zu", branch);
    return branch ? name : "main";
}

const char *team_scene_name(size_t branch, size_t scene) {
    static char name[64];
    (void)snprintf(name, sizeof name, "game%s%s/%zu.scene", branch ? ":" : "",
                   branch ? team_branch_name(branch) : "", scene);
    return name;
}

static line *line_of(team *t) {
    return &t->studio.desks[0].line;
}

void team_hang_up(team *t) {
    line_cut(&t->studio, line_of(t));
}

// Returns whether the connection is a new one.
static bool connect_if_cut(team *t) {
    studio *s = &t->studio;
    if (line_of(t)->peer) {
        return false;
    }
    if (!s->hub) {
        t->crashes++;
        host_start(s);
        if (t->after_crash) {
            t->after_crash(t->context);
        }
    }
    team_hang_up(t);
    line_of(t)->peer = scn_hub_connect(s->hub, line_of(t), s->now);
    line_post(line_of(t),
              json_pack("{ss si si ss s[ss]}", "type", "hello", "id", HELLO, "protocol", 1, "token",
                        s->desks[0].token, "features", "diffs-2", "schemas-2"),
              (scn_str){0});
    scn_replica *replica;
    EACH_REPLICA(t, replica) {
        scn_replica_connected(replica, true);
    }
    return true;
}

static void hear(team *t, int64_t awaited, scn_message *answer) {
    scn_buf bytes = queue_take(&line_of(t)->down);
    scn_message message;
    narrate(&t->studio, "  heard %.*s", (int)strcspn(bytes.ptr, "\n"), bytes.ptr);
    if (!scn_message_parse(scn_buf_str(&bytes), &message, NULL)) {
        broken("the server sent nonsense");
    }
    scn_buf_free(&bytes);
    scn_replica *replica;
    EACH_REPLICA(t, replica) {
        scn_replica_receive(replica, message.header, scn_buf_str(&message.body), t->studio.now,
                            NULL);
    }
    if (answer && scn_message_re(&message) == awaited) {
        *answer = message;
    } else {
        scn_message_free(&message);
    }
}

// A few messages and a few jobs, so that they meet in many orders.
static void take_round(team *t, int64_t awaited, scn_message *answer) {
    studio *s = &t->studio;
    line *way = line_of(t);
    s->now += 1 + (int64_t)below(100);
    scn_replica *replica;
    EACH_REPLICA(t, replica) {
        scn_str body;
        for (json_t *header;
             (header = scn_replica_next_request(replica, ++s->last_id, s->now, &body));) {
            line_post(way, header, body);
        }
    }
    for (size_t most = 1 + below(6); way->peer && way->up.count > 0 && most > 0; most--) {
        scn_buf message = queue_take(&way->up);
        narrate(s, "  sent %.*s", (int)strcspn(message.ptr, "\n"), message.ptr);
        scn_hub_receive(s->hub, way->peer, scn_buf_str(&message), s->now);
        scn_buf_free(&message);
    }
    host_work(s, below(12));
    while (way->down.count > 0) {
        hear(t, awaited, answer);
    }
}

static bool is_settled(team *t) {
    bool settled = line_of(t)->peer && scn_hub_is_idle(t->studio.hub);
    scn_replica *replica;
    EACH_REPLICA(t, replica) {
        settled = settled && scn_replica_get_status(replica).settled;
    }
    return settled;
}

void team_settle(team *t) {
    for (size_t round = 0; round == 0 || !is_settled(t); round++) {
        if (round > MOST_ROUNDS) {
            broken("the replicas never settle");
        }
        connect_if_cut(t);
        take_round(t, 0, NULL);
    }
}

scn_message team_ask(team *t, json_t *request) {
    studio *s = &t->studio;
    json_object_set_new(request, "batch", json_sprintf("team:%lld", (long long)++s->last_id));
    scn_message answer = {0};
    int64_t id = 0;
    for (size_t round = 0; !answer.header; round++) {
        if (round > MOST_ROUNDS) {
            broken("a request is never answered");
        }
        if (connect_if_cut(t) || id == 0) {
            scn_set_int(request, "id", id = ++s->last_id);
            line_post(line_of(t), json_deep_copy(request), (scn_str){0});
        }
        take_round(t, id, &answer);
        if (scn_str_is(scn_get_str(answer.header, "code"), "storage")) {
            scn_message_free(&answer);
            answer = (scn_message){0};
            id = 0;
        }
    }
    json_decref(request);
    return answer;
}

scn_message team_do(team *t, json_t *request) {
    scn_message reply = team_ask(t, request);
    scn_error error;
    if (!scn_message_check(&reply, &error)) {
        broken("the server refuses: %s", error.message);
    }
    return reply;
}

static scn_replica *open_replica(team *t, size_t branch, size_t scene) {
    scn_local *store = t->studio.desks[0].store;
    scn_local_begin(store, NULL);
    int64_t key = scn_local_new_key(store);
    scn_local_commit(store, NULL);
    team_hang_up(t);
    return t->replicas[branch][scene] =
               scn_replica_open(&(scn_replica_options){.store = store, .key = key}, NULL);
}

void team_follow(team *t, size_t branch) {
    for (size_t scene = 0; scene < SCENES; scene++) {
        scn_replica_follow(open_replica(t, branch, scene), team_scene_name(branch, scene), NULL);
    }
    team_settle(t);
}

void team_edit(team *t, size_t branch, size_t scene, const char *changes) {
    scn_buf text = {0};
    scn_buf_format(&text, "Changes:\n  - %s\n", changes);
    narrate(&t->studio, "%s: %s", team_scene_name(branch, scene), changes);
    scn_diff diff;
    scn_error error;
    if (!scn_diff_read(&diff, scn_buf_str(&text), "an edit", &error) ||
        !scn_replica_add(t->replicas[branch][scene], &diff, NULL, NULL, &error)) {
        broken("%s", error.message);
    }
    scn_diff_free(&diff);
    scn_buf_free(&text);
}

void team_found(team *t, const char *text, bool verbose) {
    static const char *const names[TEAM_SIZE] = {"ada", "ben", "cy"};
    studio *s = &t->studio;
    *t = (team){.studio = {.now = 1700000000000, .verbose = verbose}};
    disk_attach(&s->disk, "server");
    disk_attach(&s->backup, "backup");
    for (size_t i = 0; i < TEAM_SIZE; i++) {
        disk_attach(&s->desks[i].disk, names[i]);
    }
    host_found(s);
    s->desks[0].store = scn_local_open("/ada/project.db", NULL, NULL);
    scn_scene *scene =
        scn_scene_read(scn_str_of(text), &(scn_read_options){.file = "a.scene"}, NULL);
    for (size_t i = 0; i < SCENES; i++) {
        scn_replica_publish(open_replica(t, 0, i), team_scene_name(0, i), scene, s->now, NULL);
    }
    scn_scene_free(scene);
    team_settle(t);
}

void team_disband(team *t) {
    studio *s = &t->studio;
    s->verbose = false;
    team_hang_up(t);
    for (size_t i = 0; i < (size_t)BRANCHES * SCENES; i++) {
        scn_replica_close(t->replicas[i / SCENES][i % SCENES]);
    }
    scn_local_close(s->desks[0].store);
    host_crash(s);
    for (size_t i = 0; i < TEAM_SIZE; i++) {
        disk_detach(&s->desks[i].disk);
    }
    disk_detach(&s->disk);
    disk_detach(&s->backup);
    free(s->jobs.items);
}
