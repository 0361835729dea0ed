#include "client/working/inquiry.h"

#include "client/saves/versions.h"
#include "client/working/authors.h"
#include "common/scene/digest.h"
#include "protocol/json.h"

#include <sodium.h>

enum {
    FIRST_BATCH = 4, // revisions that are asked for at once
    LARGEST_BATCH = 32,
    MOST_REVISIONS = 2048,
    MOST_BYTES = 64 << 20,
    PATIENCE = 4, // revisions in a row that are further from the save than the nearest
    THOROUGH_PATIENCE = 64,
};

typedef enum subject {
    CONFIRMED_DIGEST,
    SCENE_DIGEST,
    FETCH,
    REVISION,
} subject;

typedef struct request {
    subject subject;
    size_t index; // of the scene, or of the revision in the search
    json_t *header;
    int64_t ticket; // 0 until it is sent
} request;

typedef struct past_revision {
    char *author; // NULL when the server would not show it
    scn_diff effects;
} past_revision;

// Takes revisions back out of a copy of the base, latest first, and counts how many places then
// differ from the save.
typedef struct search {
    scn_scene *save;
    scn_scene *base;
    scn_scene *scene;
    int64_t base_revision;
    size_t patience;
    SCN_VECTOR(past_revision) revisions; // counting back from the base's
    size_t awaited;
    size_t undone;
    size_t bytes;
    int64_t distance; // less that of the base
    int64_t least;
    size_t nearest;    // how many were undone there
    size_t last_level; // and when the distance was last as small
    bool others_gained;
} search;

struct scn_inquiry {
    scn_replica *replica;
    SCN_VECTOR(request) requests; // that have no reply yet
    scn_scene *confirmed;
    scn_scene *scenes[SCN_MOST_SCENES_ASKED];
    size_t scene_count;
    search search;
    scn_findings findings;
};

static json_t *add_request(scn_inquiry *inquiry, subject about, size_t index, const char *type) {
    json_t *header = json_object();
    scn_set_text(header, "type", type);
    scn_set_text(header, "scene", scn_replica_get_status(inquiry->replica).uid);
    SCN_PUSH(inquiry->requests, (request){about, index, header, 0});
    return header;
}

// Revision 1 is the scene as it was published, with nothing before it.
static void ask_for_revisions(scn_inquiry *inquiry) {
    search *s = &inquiry->search;
    size_t batch = s->undone < FIRST_BATCH ? FIRST_BATCH : s->undone;
    while (s->awaited < batch && s->awaited < LARGEST_BATCH &&
           s->base_revision - (int64_t)s->revisions.count > 1) {
        scn_set_int(add_request(inquiry, REVISION, s->revisions.count, "show"), "at",
                    s->base_revision - (int64_t)s->revisions.count);
        SCN_PUSH(s->revisions, (past_revision){0});
        s->awaited++;
    }
}

scn_inquiry *scn_inquiry_new(scn_replica *replica, const scn_questions *questions,
                             scn_error *error) {
    const scn_scene *confirmed = scn_replica_confirmed(replica, error);
    if (!confirmed) {
        return NULL;
    }
    scn_inquiry *inquiry = scn_alloc(sizeof *inquiry);
    inquiry->replica = replica;
    inquiry->confirmed = scn_scene_copy(confirmed);
    for (; inquiry->scene_count < questions->scene_count; inquiry->scene_count++) {
        inquiry->scenes[inquiry->scene_count] =
            scn_scene_copy(questions->scenes[inquiry->scene_count]);
    }
    if (questions->scene_count) {
        scn_set_int(add_request(inquiry, CONFIRMED_DIGEST, 0, "digests"), "at",
                    scn_replica_get_status(replica).revision);
    }
    if (questions->fetch) {
        scn_set_int(add_request(inquiry, FETCH, 0, "export"), "at", questions->fetch);
    }
    if (questions->save) {
        inquiry->search = (search){.save = scn_scene_copy(questions->save),
                                   .base = scn_scene_copy(questions->base),
                                   .scene = scn_scene_copy(questions->base),
                                   .base_revision = questions->base_revision,
                                   .patience = questions->thorough ? THOROUGH_PATIENCE : PATIENCE};
        ask_for_revisions(inquiry);
    }
    return inquiry;
}

void scn_inquiry_free(scn_inquiry *inquiry) {
    if (!inquiry) {
        return;
    }
    for (size_t i = 0; i < inquiry->requests.count; i++) {
        json_decref(inquiry->requests.items[i].header);
    }
    for (size_t i = 0; i < inquiry->scene_count; i++) {
        scn_scene_free(inquiry->scenes[i]);
    }
    search *s = &inquiry->search;
    for (size_t i = 0; i < s->revisions.count; i++) {
        free(s->revisions.items[i].author);
        scn_diff_free(&s->revisions.items[i].effects);
    }
    free(s->revisions.items);
    free(inquiry->requests.items);
    scn_scene_free(s->save);
    scn_scene_free(s->base);
    scn_scene_free(s->scene);
    scn_scene_free(inquiry->confirmed);
    scn_scene_free(inquiry->findings.fetched);
    scn_scene_free(inquiry->findings.nearest);
    free(inquiry);
}

json_t *scn_inquiry_next_request(scn_inquiry *inquiry, int64_t *ticket) {
    for (size_t i = 0; i < inquiry->requests.count; i++) {
        request *next = &inquiry->requests.items[i];
        if (!next->ticket) {
            randombytes_buf(ticket, sizeof *ticket);
            next->ticket = *ticket |= 1;
            return json_deep_copy(next->header);
        }
    }
    return NULL;
}

void scn_inquiry_ask_again(scn_inquiry *inquiry) {
    for (size_t i = 0; i < inquiry->requests.count; i++) {
        inquiry->requests.items[i].ticket = 0;
    }
}

// A digest is a sum over entities. So the server gives that of our confirmed scene, and another's
// follows from the few entities that differ, where computing it afresh would parse them all.
static scn_digest digest_of(const scn_scene *scene, const scn_scene *confirmed, scn_str hex) {
    scn_digest digest;
    if (hex.len != 2 * sizeof digest.bytes ||
        sodium_hex2bin(digest.bytes, sizeof digest.bytes, hex.ptr, hex.len, NULL, NULL, NULL) !=
            0) {
        return scn_scene_digest(scene);
    }
    scn_strs ids = {0};
    scn_differing_ids(confirmed, scene, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        scn_digest_update(&digest, scene, scn_scene_find(confirmed, ids.items[i]),
                          scn_scene_find(scene, ids.items[i]));
    }
    free(ids.items);
    return digest;
}

static void ask_for_digests(scn_inquiry *inquiry, scn_str confirmed_hex) {
    for (size_t i = 0; i < inquiry->scene_count; i++) {
        scn_digest digest = digest_of(inquiry->scenes[i], inquiry->confirmed, confirmed_hex);
        char hex[2 * sizeof digest.bytes + 1];
        scn_set_text(add_request(inquiry, SCENE_DIGEST, i, "digests"), "digest",
                     sodium_bin2hex(hex, sizeof hex, digest.bytes, sizeof digest.bytes));
    }
}

// The base holds its editor's own work too, so some changes may have no place in it.
static void undo(scn_scene *scene, const scn_diff *effects) {
    scn_diff inverse = {0};
    scn_diff_invert(&inverse, effects);
    if (!scn_replay(scene, &inverse, NULL, NULL)) {
        for (size_t i = 0; i < inverse.changes.count; i++) {
            scn_replay(scene, &(scn_diff){.changes = {&inverse.changes.items[i], 1, 1}}, NULL,
                       NULL);
        }
    }
    scn_diff_free(&inverse);
}

static int64_t count_differences(search *s, const scn_diff *effects) {
    scn_table seen = {0};
    scn_diff differences = {0};
    for (size_t i = 0; i < effects->changes.count; i++) {
        const scn_str *id = &effects->changes.items[i].entity;
        if (!scn_table_put(&seen, *id, s)) {
            scn_diff_entities(&differences, s->scene, s->save, id, 1, SCN_DIFF_BARE);
        }
    }
    int64_t count = (int64_t)differences.changes.count;
    scn_diff_free(&differences);
    scn_table_free(&seen);
    return count;
}

// Returns whether the search should go on.
static bool step_back(scn_inquiry *inquiry, const char *user) {
    search *s = &inquiry->search;
    const past_revision *revision = &s->revisions.items[s->undone];
    if (!revision->author) {
        return false;
    }
    int64_t before = count_differences(s, &revision->effects);
    undo(s->scene, &revision->effects);
    int64_t growth = count_differences(s, &revision->effects) - before;
    s->undone++;
    s->distance += growth;
    s->others_gained |= growth < 0 && !scn_str_is(scn_str_of(user), revision->author);
    if (s->distance < s->least) {
        s->least = s->distance;
        s->nearest = s->undone;
        inquiry->findings.nearest_lacks_others = s->others_gained;
    }
    s->last_level = s->distance == s->least ? s->undone : s->last_level;
    return s->undone - s->last_level < s->patience && s->undone < MOST_REVISIONS &&
           s->bytes < MOST_BYTES;
}

static void go_on_searching(scn_inquiry *inquiry, const char *user) {
    search *s = &inquiry->search;
    bool going = true;
    while (going && s->undone < s->revisions.count) {
        going = step_back(inquiry, user);
    }
    if (going) {
        ask_for_revisions(inquiry);
    }
    if (s->awaited || !s->nearest) {
        return;
    }
    inquiry->findings.nearest = scn_scene_copy(s->base);
    inquiry->findings.nearest_revision = s->base_revision - (int64_t)s->nearest;
    for (size_t i = 0; i < s->nearest; i++) {
        undo(inquiry->findings.nearest, &s->revisions.items[i].effects);
    }
}

static void take_revision(scn_inquiry *inquiry, size_t index, const json_t *reply, scn_str body,
                          const char *user) {
    search *s = &inquiry->search;
    past_revision *revision = &s->revisions.items[index];
    if (reply && (!body.len || scn_diff_read(&revision->effects, body, "a revision", NULL))) {
        revision->author = scn_str_dup(scn_get_str(reply, "author"));
        s->bytes += body.len;
    }
    if (--s->awaited == 0) {
        go_on_searching(inquiry, user);
    }
}

bool scn_inquiry_receive(scn_inquiry *inquiry, int64_t ticket, const json_t *header, scn_str body,
                         const char *user) {
    size_t i = 0;
    while (i < inquiry->requests.count && inquiry->requests.items[i].ticket != ticket) {
        i++;
    }
    if (i == inquiry->requests.count) {
        return false;
    }
    request answered = inquiry->requests.items[i];
    inquiry->requests.items[i] = inquiry->requests.items[--inquiry->requests.count];
    json_decref(answered.header);
    const json_t *reply = scn_str_is(scn_get_str(header, "type"), "ok") ? header : NULL;
    if (answered.subject == CONFIRMED_DIGEST) {
        ask_for_digests(inquiry, scn_get_str(reply, "digest"));
    } else if (answered.subject == SCENE_DIGEST) {
        inquiry->findings.revisions[answered.index] = scn_get_int(reply, "revision", 0);
    } else if (answered.subject == REVISION) {
        take_revision(inquiry, answered.index, reply, body, user);
    } else if (reply) {
        scn_read_options options = {.file = "a revision", .like = inquiry->confirmed};
        inquiry->findings.fetched = scn_scene_read(body, &options, NULL);
    }
    return inquiry->requests.count == 0;
}

const scn_findings *scn_inquiry_findings(const scn_inquiry *inquiry) {
    return inquiry->requests.count ? NULL : &inquiry->findings;
}

void scn_inquiry_store_authors(const scn_inquiry *inquiry) {
    const search *s = &inquiry->search;
    for (size_t i = 0; i < s->revisions.count && s->revisions.items[i].author; i++) {
        scn_authors_add_past(inquiry->replica, s->revisions.items[i].author,
                             s->base_revision - (int64_t)i, &s->revisions.items[i].effects);
    }
}
