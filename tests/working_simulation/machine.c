#include "tests/working_simulation/machine.h"

#include "protocol/features.h"
#include "protocol/json.h"
#include "tests/simulation/chance.h"

#include <stdio.h>

enum {
    HELLO = 1,
    MOST_ROUNDS = 200,
};

// What the answers of one turn point to.
typedef struct turn {
    scn_buf read;
    scn_buf blob;
    scn_git_review review;
} turn;

void machine_start(machine *m, scn_working_options options) {
    char path[64];
    (void)snprintf(path, sizeof path, "/%s/store.db", m->disk.name);
    machine_stop(m);
    m->disk.fuse = m->disk.faults = 0;
    disk_power_on(&m->disk);
    scn_error error;
    m->store = scn_local_open(path, NULL, &error);
    if (m->store) {
        m->working = scn_working_open(m->store, SCN_LOCAL_FIRST_KEY, SCENE_FILE, &options, &error);
    }
    if (!m->working || (!m->file.len && !scn_working_clone(m->working, SCENE, &error))) {
        broken("%s cannot start: %s", m->disk.name, error.message);
    }
    machine_take_turn(m);
}

void machine_cut(machine *m) {
    if (m->signed_in) {
        scn_replica_disconnected(scn_working_replica(m->working));
    }
    link_cut(m->office, &m->link);
    free(m->tickets.items);
    memset(&m->tickets, 0, sizeof m->tickets);
    m->signed_in = false;
}

void machine_stop(machine *m) {
    machine_cut(m);
    scn_working_close(m->working);
    scn_local_close(m->store);
    m->working = NULL;
    m->store = NULL;
}

void machine_lose_power(machine *m) {
    tell(m->office, "%s loses power", m->disk.name);
    disk_power_off(&m->disk);
    machine_stop(m);
}

static bool is_running(machine *m) {
    if (m->working && m->disk.off) {
        machine_lose_power(m);
    }
    return m->working;
}

void machine_connect(machine *m) {
    if (is_running(m) && !m->link.peer) {
        link_open(m->office, &m->link, m->token);
        while (m->tickets.count <= HELLO) {
            SCN_PUSH(m->tickets, 0);
        }
    }
}

static void write_file(machine *m, const turn *t, scn_str content, scn_error *error) {
    if (!scn_str_equal(scn_buf_str(&t->read), scn_buf_str(&m->file))) {
        scn_fail(error, SCN_CONFLICT, "it was saved meanwhile");
    } else if (m->disk.faults && one_in(2)) {
        scn_fail(error, SCN_IO, "the disk is full");
    } else {
        tell(m->office, "%s's file is written, with %zu entities", m->disk.name,
             level_read(content).count);
        scn_buf_set_len(&m->file, 0);
        scn_buf_add(&m->file, content);
        if (m->git) {
            git_notice_write(m->git);
        }
    }
}

static scn_answer carry_out(machine *m, turn *t, scn_action *action) {
    scn_answer answer = {0};
    if (m->disk.off) {
        scn_fail(&answer.error, SCN_IO, "the power is off");
    } else if (action->kind == SCN_ACTION_READ_FILE && !m->file.len) {
        scn_fail(&answer.error, SCN_NOT_FOUND, "there is no file");
    } else if (action->kind == SCN_ACTION_READ_FILE) {
        scn_buf_add(&t->read, scn_buf_str(&m->file));
        answer.bytes = scn_buf_str(&t->read);
        answer.hash = scn_hash_of(answer.bytes);
    } else if (action->kind == SCN_ACTION_REVIEW_GIT && m->git) {
        action->question.path = SCENE_FILE;
        action->question.now = m->office->now;
        scn_git_review_file(m->git, &action->question, &t->review, NULL);
        answer.review = &t->review;
    } else if (action->kind == SCN_ACTION_READ_BLOB) {
        scn_buf_set_len(&t->blob, 0);
        scn_git_read(m->git, SCENE_FILE, action->content, &t->blob, NULL);
        answer.bytes = scn_buf_str(&t->blob);
    } else if (action->kind == SCN_ACTION_KEEP_COPY) {
        answer.bytes = SCN_STR("a copy");
    } else if (action->kind == SCN_ACTION_WRITE_FILE) {
        if (m->git && !git_is_at_rest(m->git) &&
            !scn_str_equal(action->content, git_head_text(m->git))) {
            broken("%s's file is overwritten while it is git's", m->disk.name);
        }
        write_file(m, t, action->content, &answer.error);
    }
    return answer;
}

static void tell_events(machine *m) {
    scn_file_events *events = scn_working_events(m->working);
    for (size_t i = 0; i < events->list.count; i++) {
        tell(m->office, "%s is told: %s", m->disk.name, events->list.items[i].text.ptr);
    }
    scn_file_events_clear(events);
}

static void note_taken(machine *m) {
    scn_diff unsent = {0};
    scn_diff omitted = {0};
    if (m->git && scn_working_unsent(m->working, &unsent, &omitted, NULL)) {
        oracle_report(&m->office->oracle, m->disk.name, &omitted);
    }
    oracle_advance(&m->office->oracle, m->disk.name, IN_FILE, TAKEN);
    if (!scn_replica_get_status(scn_working_replica(m->working)).pending) {
        oracle_advance(&m->office->oracle, m->disk.name, TAKEN, ANSWERED);
    }
    scn_diff_free(&unsent);
    scn_diff_free(&omitted);
}

void machine_take_turn(machine *m) {
    if (!is_running(m)) {
        return;
    }
    turn t = {0};
    bool sound = !m->disk.fuse && !m->disk.faults;
    bool undisturbed = true;
    scn_turn_kind kind = m->link.peer ? SCN_TURN_SYNC : SCN_TURN_SYNC_OFFLINE;
    scn_action action = scn_working_start(m->working, &(scn_turn){kind, .now = ++m->office->now});
    while (action.kind != SCN_ACTION_NONE) {
        if (m->meanwhile && one_in(30)) {
            m->meanwhile(m->context);
            undisturbed = false;
        }
        scn_answer answer = carry_out(m, &t, &action);
        action = scn_working_continue(m->working, &answer);
    }
    scn_working_status status = scn_working_get_status(m->working);
    if (sound && status.failure.status && undisturbed) {
        broken("%s's turn fails: %s", m->disk.name, status.failure.message);
    }
    if (status.state == SCN_WORKING_IN_STEP && !status.failure.status && undisturbed) {
        note_taken(m);
    }
    tell(m->office, "%s has a turn, and is in state %d%s", m->disk.name, (int)status.state,
         status.failure.status ? ", having failed" : "");
    tell_events(m);
    scn_git_review_free(&t.review);
    scn_buf_free(&t.read);
    scn_buf_free(&t.blob);
}

static void post_requests(machine *m) {
    while (is_running(m) && m->signed_in) {
        int64_t id = (int64_t)m->tickets.count;
        int64_t ticket = 0;
        scn_str body = {0};
        json_t *header =
            scn_replica_next_request(scn_working_replica(m->working), id, m->office->now, &body);
        if (!header && !(header = scn_working_next_request(m->working, &ticket))) {
            return;
        }
        scn_set_int(header, "id", id);
        SCN_PUSH(m->tickets, ticket);
        link_post(&m->link, header, body);
    }
}

static void hear(machine *m, const scn_message *message) {
    scn_replica *replica = scn_working_replica(m->working);
    int64_t re = scn_message_re(message);
    scn_str body = scn_buf_str(&message->body);
    if (re == HELLO) {
        m->signed_in = true;
        scn_replica_connected(replica, true);
        scn_replica_set_features(replica, scn_features_read(message->header));
        scn_working_connected(m->working, m->disk.name);
    } else if (re > HELLO && m->tickets.items[re]) {
        scn_working_receive(m->working, m->tickets.items[re], message->header, body);
    } else {
        scn_replica_receive(replica, message->header, body, m->office->now, NULL);
    }
}

bool machine_talk(machine *m, size_t most_up, size_t most_down) {
    size_t up = 0;
    size_t down = 0;
    post_requests(m);
    while (up < most_up && link_carry_up(m->office, &m->link)) {
        up++;
    }
    for (scn_message message;
         down < most_down && is_running(m) && link_carry_down(m->office, &m->link, &message);
         down++) {
        hear(m, &message);
        scn_message_free(&message);
    }
    if (down) {
        machine_take_turn(m);
    }
    return up + down > 0;
}

scn_working_status machine_run(machine *m, scn_decision decision, scn_buf *explanation) {
    void (*meanwhile)(void *) = m->meanwhile;
    m->meanwhile = NULL;
    m->office->now += 1000;
    machine_start(m, (scn_working_options){.decision = decision});
    machine_connect(m);
    for (size_t round = 0, quiet = 0; quiet < 3; round++) {
        if (round > MOST_ROUNDS) {
            broken("a command of %s's never ends", m->disk.name);
        }
        quiet = machine_talk(m, SIZE_MAX, SIZE_MAX) ? 0 : quiet + 1;
        if (quiet == 1) {
            machine_take_turn(m);
        }
    }
    scn_working_status status = scn_working_get_status(m->working);
    if (!status.settled) {
        broken("a command of %s's waits for nothing", m->disk.name);
    }
    if (explanation) {
        scn_buf_add_text(explanation, status.explanation);
    }
    machine_stop(m);
    m->meanwhile = meanwhile;
    return (scn_working_status){.state = status.state, .hold = status.hold};
}
