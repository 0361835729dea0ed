#include "client/working/exchange.h"

#include "client/replica/driver.h"
#include "client/working/state.h"
#include "common/scene/digest.h"

#include <sodium.h>

// A digest is a sum over entities. So the server gives that of our confirmed scene, and the save's
// follows from the few entities that differ, where computing it afresh would parse them all.
typedef struct question {
    scn_exchange *exchange;
    scn_working *working;
    scn_file_hash about; // empty when none is open
    scn_scene *save;
    scn_scene *confirmed;
} question;

struct scn_exchange {
    scn_driver *driver;
    scn_exchange_options options;
    question *questions; // one for each copy
    size_t count;
};

static void close_question(question *q) {
    scn_scene_free(q->save);
    scn_scene_free(q->confirmed);
    *q = (question){.exchange = q->exchange, .working = q->working};
}

static void ask(question *q, scn_message *request, scn_channel_reply *on_reply) {
    scn_replica *replica = q->working->replica;
    scn_set_text(request->header, "scene", scn_replica_get_status(replica).uid);
    scn_channel_request(scn_driver_channel(q->exchange->driver, replica), request, on_reply, q);
}

// A refusal is an answer too: a server that lacks the scene has no past revisions of it.
static void on_answer(void *user, scn_message *reply, const scn_error *error) {
    question *q = user;
    scn_working *w = q->working;
    if (reply) {
        w->answered = q->about;
        w->past_revision = error ? 0 : scn_get_int(reply->header, "revision", 0);
    }
    close_question(q);
    if (reply) {
        q->exchange->options.on_progress(q->exchange->options.user, w);
    }
}

static scn_digest digest_of_save(const question *q, scn_str confirmed_hex) {
    scn_digest digest;
    if (confirmed_hex.len != 2 * sizeof digest.bytes ||
        sodium_hex2bin(digest.bytes, sizeof digest.bytes, confirmed_hex.ptr, confirmed_hex.len,
                       NULL, NULL, NULL) != 0) {
        return scn_scene_digest(q->save);
    }
    scn_strs ids = {0};
    scn_differing_ids(q->confirmed, q->save, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        scn_digest_update(&digest, q->save, scn_scene_find(q->confirmed, ids.items[i]),
                          scn_scene_find(q->save, ids.items[i]));
    }
    free(ids.items);
    return digest;
}

static void on_confirmed_digest(void *user, scn_message *reply, const scn_error *error) {
    (void)error;
    question *q = user;
    if (!reply || !scn_driver_channel(q->exchange->driver, q->working->replica)) {
        close_question(q);
        return;
    }
    scn_digest digest = digest_of_save(q, scn_get_str(reply->header, "digest"));
    char hex[2 * sizeof digest.bytes + 1];
    scn_message request = scn_message_new("digests");
    scn_set_text(request.header, "digest",
                 sodium_bin2hex(hex, sizeof hex, digest.bytes, sizeof digest.bytes));
    ask(q, &request, on_answer);
}

static void open_question(question *q) {
    scn_working *w = q->working;
    const scn_scene *confirmed = scn_replica_confirmed(w->replica, NULL);
    if (!confirmed) {
        return;
    }
    q->about = w->candidate.hash;
    q->save = scn_scene_copy(w->candidate.save.scene);
    q->confirmed = scn_scene_copy(confirmed);
    scn_message request = scn_message_new("digests");
    scn_set_int(request.header, "at", scn_replica_get_status(w->replica).revision);
    ask(q, &request, on_confirmed_digest);
}

void scn_exchange_advance(scn_exchange *exchange, scn_working *working) {
    question *q = exchange->questions;
    while (q->working != working) {
        q++;
    }
    bool in_doubt = working->state == SCN_FILE_IN_DOUBT;
    scn_replica_hold_outbox(working->replica, in_doubt);
    if (in_doubt && working->candidate.save.scene && !q->about.text[0] &&
        scn_driver_channel(exchange->driver, working->replica)) {
        open_question(q);
    }
    scn_news_summarise_outbox(working, NULL);
    scn_driver_wake(exchange->driver);
}

static void on_connected(void *user, const scn_message *hello) {
    (void)hello;
    scn_exchange *exchange = user;
    exchange->options.on_connection(exchange->options.user, NULL);
    for (size_t i = 0; i < exchange->count; i++) {
        scn_working *working = exchange->questions[i].working;
        scn_channel *link = scn_driver_channel(exchange->driver, working->replica);
        if (!link) {
            continue;
        }
        scn_channel_watch_traffic(link, exchange->options.on_traffic,
                                  exchange->options.traffic_user);
        working->offered = true;
        scn_exchange_advance(exchange, working);
    }
}

static void on_lost(void *user, const scn_error *error) {
    scn_exchange *exchange = user;
    for (size_t i = 0; i < exchange->count; i++) {
        if (!scn_driver_channel(exchange->driver, exchange->questions[i].working->replica)) {
            close_question(&exchange->questions[i]);
        }
    }
    exchange->options.on_connection(exchange->options.user, error);
}

static void on_progress(void *user, scn_replica *replica) {
    scn_exchange *exchange = user;
    for (size_t i = 0; i < exchange->count; i++) {
        if (exchange->questions[i].working->replica == replica) {
            exchange->options.on_progress(exchange->options.user, exchange->questions[i].working);
        }
    }
}

scn_exchange *scn_exchange_start(struct uv_loop_s *loop, const scn_invite *invite,
                                 scn_working *const *copies, size_t count,
                                 const scn_exchange_options *options) {
    scn_exchange *exchange = scn_alloc(sizeof *exchange);
    scn_driver_options callbacks = {.user = exchange,
                                    .on_connected = on_connected,
                                    .on_lost = on_lost,
                                    .on_progress = on_progress,
                                    .timeout_ms = options->timeout_ms};
    exchange->driver = scn_driver_start(loop, invite, &callbacks);
    exchange->options = *options;
    exchange->questions = scn_alloc((count + 1) * sizeof *exchange->questions);
    exchange->count = count;
    for (size_t i = 0; i < count; i++) {
        exchange->questions[i] = (question){.exchange = exchange, .working = copies[i]};
        scn_driver_add(exchange->driver, copies[i]->replica);
    }
    return exchange;
}

void scn_exchange_stop(scn_exchange *exchange) {
    scn_driver_stop(exchange->driver);
    for (size_t i = 0; i < exchange->count; i++) {
        close_question(&exchange->questions[i]);
    }
    free(exchange->questions);
    free(exchange);
}
