#include "client/working/reporter.h"

#include "client/saves/describe.h"
#include "client/working/authors.h"
#include "protocol/json.h"

enum {
    MOST_NAMED = 6,
    REMEMBERED = 16, // things that were said
    // The same thing is said again only after it has not happened for so long.
    DRAG_MS = 5000,
    REOPEN_MS = 10 * 60 * 1000,
    LOSS_MS = 8 * 60 * 60 * 1000,
};

#define REOPEN_TEXT "the file was updated; if it is open in your editor, reopen it"

typedef struct summary {
    int64_t work;
    scn_str text;
    const scn_spare_id *spares; // in the same arena
    size_t spare_count;
} summary;

typedef struct saying {
    scn_file_hash text;
    int64_t until;
} saying;

struct scn_reporter {
    scn_replica *replica;
    const char *word;
    bool once;
    scn_file_events events;
    SCN_VECTOR(summary) outbox;
    scn_arena outbox_texts;
    SCN_VECTOR(char *) taken_ids; // ours in the file, but a colleague's since the last write
    saying said[REMEMBERED];
    bool said_stale; // since the editor was last reopened
    size_t dropped;  // what the last save lost, which is reported already
    size_t sent;
    size_t received;
};

scn_reporter *scn_reporter_new(scn_replica *replica, const char *word, bool once) {
    scn_reporter *reporter = scn_alloc(sizeof *reporter);
    *reporter = (scn_reporter){.replica = replica, .word = word, .once = once};
    return reporter;
}

static void forget_taken_ids(scn_reporter *reporter) {
    while (reporter->taken_ids.count) {
        free(reporter->taken_ids.items[--reporter->taken_ids.count]);
    }
}

void scn_reporter_free(scn_reporter *reporter) {
    if (reporter) {
        forget_taken_ids(reporter);
        free(reporter->taken_ids.items);
        scn_file_events_clear(&reporter->events);
        free(reporter->outbox.items);
        scn_arena_free(&reporter->outbox_texts);
        free(reporter);
    }
}

scn_file_events *scn_reporter_events(scn_reporter *reporter) {
    return &reporter->events;
}

void scn_reporter_count(const scn_reporter *reporter, size_t *sent, size_t *received) {
    *sent = reporter->sent;
    *received = reporter->received;
}

// Its place among the things that were said, or else the place that is least needed.
static saying *find_saying(scn_reporter *reporter, scn_str text, int64_t now) {
    scn_file_hash hash = scn_hash_of(text);
    saying *oldest = reporter->said;
    for (saying *said = reporter->said; said < reporter->said + REMEMBERED; said++) {
        if (scn_hash_equal(said->text, hash)) {
            return said;
        }
        oldest = said->until < oldest->until ? said : oldest;
    }
    *oldest = (saying){hash, now};
    return oldest;
}

static void say(scn_reporter *reporter, scn_file_event_kind kind, scn_str text, int64_t now,
                int64_t quiet_ms) {
    saying *said = find_saying(reporter, text, now);
    if (!reporter->once || now >= said->until) {
        scn_file_events_add(&reporter->events, kind, "%.*s", SCN_FMT(text));
    }
    said->until = now + quiet_ms;
}

static summary summarise(int64_t work, const scn_diff *diff, const scn_scene *view,
                         scn_arena *arena) {
    scn_spare_id *spares = scn_arena_alloc(arena, (diff->spares.count + 1) * sizeof *spares);
    for (size_t i = 0; i < diff->spares.count; i++) {
        spares[i] = (scn_spare_id){scn_str_copy(arena, diff->spares.items[i].id),
                                   scn_str_copy(arena, diff->spares.items[i].spare)};
    }
    return (summary){work, scn_describe(arena, view, diff->changes.items, diff->changes.count),
                     spares, diff->spares.count};
}

void scn_reporter_expect(scn_reporter *reporter) {
    scn_replica *replica = reporter->replica;
    reporter->outbox.count = 0;
    scn_arena_free(&reporter->outbox_texts);
    reporter->outbox_texts = (scn_arena){0};
    const scn_scene *view =
        scn_replica_get_status(replica).pending ? scn_replica_view(replica, NULL) : NULL;
    for (size_t i = 0; view && i < scn_replica_get_status(replica).pending; i++) {
        scn_work work = scn_replica_work(replica, i);
        scn_diff diff = {0};
        if (!work.recovered && scn_diff_read(&diff, work.diff, "unsent work", NULL)) {
            SCN_PUSH(reporter->outbox, summarise(work.id, &diff, view, &reporter->outbox_texts));
        }
        scn_diff_free(&diff);
    }
}

// NULL when the work was not expected.
static const summary *summary_of(const scn_reporter *reporter, int64_t work) {
    for (size_t i = 0; i < reporter->outbox.count; i++) {
        if (reporter->outbox.items[i].work == work) {
            return &reporter->outbox.items[i];
        }
    }
    return NULL;
}

// Our revision creates an entity under its spare when a colleague has made one with its id first.
static void announce_new_ids(scn_reporter *reporter, const scn_replica_event *event) {
    const summary *ours = summary_of(reporter, event->work);
    scn_diff effects = {0};
    if (!ours || !ours->spare_count || !scn_diff_read(&effects, event->body, "", NULL)) {
        return;
    }
    scn_table created = {0};
    for (size_t i = 0; i < effects.changes.count; i++) {
        if (effects.changes.items[i].kind == SCN_CREATE) {
            scn_table_put(&created, effects.changes.items[i].entity, &effects);
        }
    }
    for (const scn_spare_id *pair = ours->spares; pair < ours->spares + ours->spare_count; pair++) {
        if (scn_table_get(&created, pair->spare)) {
            scn_file_events_add(&reporter->events, SCN_FILE_OTHER,
                                "a colleague has just used the id %.*s, so your new entity has the "
                                "id %.*s; your later saves still reach it",
                                SCN_FMT(pair->id), SCN_FMT(pair->spare));
            SCN_PUSH(reporter->taken_ids, scn_str_dup(pair->id));
        }
    }
    scn_table_free(&created);
    scn_diff_free(&effects);
}

static void announce_accepted(scn_reporter *reporter, const scn_replica_event *event) {
    scn_file_events *events = &reporter->events;
    json_t *conflicts = json_object_get(event->header, "conflicts");
    reporter->sent++;
    if (json_array_size(conflicts)) {
        events->conflicts = events->conflicts ? events->conflicts : json_array();
        json_array_extend(events->conflicts, conflicts);
        events->conflict_count +=
            (size_t)scn_get_int(event->header, "opened", (int64_t)json_array_size(conflicts));
    }
    const summary *ours = summary_of(reporter, event->work);
    if (ours) {
        scn_file_events_add(events, SCN_FILE_SENT, "you %.*s (revision %lld%s)",
                            SCN_FMT(ours->text),
                            (long long)scn_get_int(event->header, "revision", 0),
                            json_array_size(conflicts) ? ", with a conflict" : "");
    }
}

void scn_reporter_on_replica_event(scn_reporter *reporter, const scn_replica_event *event) {
    scn_file_events *events = &reporter->events;
    if (event->kind == SCN_REPLICA_REVISION || event->kind == SCN_REPLICA_SNAPSHOT) {
        reporter->received += !event->work;
        announce_new_ids(reporter, event);
    } else if (event->kind == SCN_REPLICA_ACCEPTED && !event->recovered) {
        announce_accepted(reporter, event);
    } else if (event->kind == SCN_REPLICA_FORKED && event->count == 0) {
        scn_file_events_add(events, SCN_FILE_OTHER, "the server was restored from a backup");
    } else if (event->kind == SCN_REPLICA_FORKED) {
        scn_file_events_add(events, SCN_FILE_OTHER,
                            "the server was restored from a backup; bringing back %zu lost "
                            "revision%s",
                            event->count, event->count == 1 ? "" : "s");
    } else if (event->kind == SCN_REPLICA_REPUBLISHED) {
        scn_file_events_add(events, SCN_FILE_OTHER,
                            "the server had lost this scene, so it was published again");
    }
}

static scn_str describe_share(const scn_author_share *share, const scn_scene *scene,
                              scn_arena *arena) {
    scn_str what = scn_describe(arena, scene, share->changes.items, share->changes.count);
    return scn_str_format(arena, "%.*s %.*s", SCN_FMT(share->name), SCN_FMT(what));
}

scn_str scn_reporter_attribute(scn_reporter *reporter, const scn_scene *scene,
                               const scn_change *changes, size_t count, scn_arena *arena) {
    scn_author_shares shares = {0};
    scn_authors_share(reporter->replica, changes, count, 0, false, &shares);
    scn_buf text = {0};
    for (size_t i = 0; i < shares.list.count && i < MOST_NAMED; i++) {
        scn_buf_add_text(&text, i ? "; " : "");
        scn_buf_add(&text, describe_share(&shares.list.items[i], scene, arena));
    }
    scn_buf_add_text(&text, shares.list.count > MOST_NAMED ? "; and others did more" : "");
    scn_author_shares_free(&shares);
    return scn_buf_move(&text, arena);
}

static void announce_stale(scn_reporter *reporter, const scn_scene *scene, scn_change *omitted,
                           size_t count, scn_arena *arena) {
    scn_diff kept = {0};
    scn_diff_invert(&kept, &(scn_diff){.changes = {omitted, count, count}});
    scn_str what =
        scn_reporter_attribute(reporter, scene, kept.changes.items, kept.changes.count, arena);
    scn_file_events_add(&reporter->events, SCN_FILE_KEPT,
                        "kept what this save lacks (%.*s). Reopen the scene to see it, or take it "
                        "back with `scenesync sync %s --revert`",
                        SCN_FMT(what), reporter->word);
    scn_diff_free(&kept);
}

void scn_reporter_on_save(scn_reporter *reporter, const scn_scene *scene,
                          const scn_verdict *verdict, int64_t now) {
    scn_arena arena = {0};
    scn_change *omitted = verdict->omitted.changes.items;
    size_t stale = verdict->omitted.changes.count - verdict->dropped;
    if (verdict->base > 0 || !stale) {
        reporter->said_stale = false;
        find_saying(reporter, SCN_STR(REOPEN_TEXT), now)->until = now;
    }
    if (stale && !(reporter->once && reporter->said_stale)) {
        announce_stale(reporter, scene, omitted, stale, &arena);
        reporter->said_stale = true;
    }
    reporter->dropped = verdict->dropped;
    if (verdict->dropped) {
        scn_str what = scn_describe(&arena, scene, omitted + stale, verdict->dropped);
        say(reporter, SCN_FILE_KEPT,
            scn_str_format(&arena,
                           "kept what the editor does not seem to know (its save %.*s). If you "
                           "meant that, run `scenesync sync %s --revert`",
                           SCN_FMT(what), reporter->word),
            now, LOSS_MS);
    }
    if (verdict->replaced.changes.count) {
        scn_str what = scn_reporter_consequence(reporter, scene, &verdict->replaced, &arena);
        scn_file_events_add(&reporter->events, SCN_FILE_OTHER,
                            "this save replaces recent work (%.*s). If you had not reopened the "
                            "scene, run `scenesync undo %s`",
                            SCN_FMT(what), reporter->word);
    }
    scn_arena_free(&arena);
}

static bool has_taken_id(const scn_reporter *reporter, const scn_change *change) {
    for (size_t i = 0; i < reporter->taken_ids.count; i++) {
        if (scn_str_is(change->entity, reporter->taken_ids.items[i])) {
            return true;
        }
    }
    return false;
}

void scn_reporter_on_write(scn_reporter *reporter, const scn_scene *scene, const scn_diff *changes,
                           int64_t since, int64_t now) {
    SCN_VECTOR(scn_change) shown = {0};
    for (size_t i = 0; i < changes->changes.count; i++) {
        const scn_change *change = &changes->changes.items[i];
        if (!has_taken_id(reporter, change) &&
            !scn_habits_own(scn_scene_schema(scene), change->entity, change->path, change->from)) {
            SCN_PUSH(shown, *change);
        }
    }
    // In the file our entity seems to turn into the colleague's, but they have only added theirs.
    for (size_t i = 0; i < reporter->taken_ids.count; i++) {
        SCN_PUSH(shown,
                 (scn_change){SCN_CREATE, .entity = scn_str_of(reporter->taken_ids.items[i])});
    }
    scn_author_shares shares = {0};
    scn_authors_share(reporter->replica, shown.items, shown.count, since, false, &shares);
    bool received = false;
    for (size_t i = 0; i < shares.list.count; i++) {
        const scn_author_share *share = &shares.list.items[i];
        if (share->kind == SCN_AUTHOR_NAMED || share->kind == SCN_AUTHOR_TEAM) {
            say(reporter, SCN_FILE_RECEIVED, describe_share(share, scene, &shares.arena), now,
                DRAG_MS);
            received = true;
        }
    }
    if (received || shown.count > reporter->dropped) {
        say(reporter, SCN_FILE_REOPEN, SCN_STR(REOPEN_TEXT), now, REOPEN_MS);
    }
    reporter->dropped = 0;
    forget_taken_ids(reporter);
    scn_author_shares_free(&shares);
    free(shown.items);
}

// What nobody is known to have changed may still be the work of whoever published the scene.
static bool has_delete(const scn_author_share *share) {
    for (size_t i = 0; i < share->changes.count; i++) {
        if (share->changes.items[i].kind == SCN_DELETE) {
            return true;
        }
    }
    return false;
}

scn_str scn_reporter_consequence(scn_reporter *reporter, const scn_scene *scene,
                                 const scn_diff *edits, scn_arena *arena) {
    scn_author_shares shares = {0};
    scn_authors_share(reporter->replica, edits->changes.items, edits->changes.count, 0, true,
                      &shares);
    scn_strs names = {0};
    bool others = false;
    for (size_t i = 0; i < shares.list.count; i++) {
        const scn_author_share *share = &shares.list.items[i];
        if (share->kind == SCN_AUTHOR_NAMED && names.count < MOST_NAMED) {
            SCN_PUSH(names, share->name);
        } else if (share->kind != SCN_AUTHOR_SELF) {
            others |= share->kind == SCN_AUTHOR_NAMED || has_delete(share);
        }
    }
    if (others) {
        scn_str rest = scn_str_of(names.count ? "others" : "the team");
        SCN_PUSH(names, rest);
    }
    scn_buf text = {0};
    scn_buf_add_text(&text, "you ");
    scn_buf_add(&text, scn_describe(arena, scene, edits->changes.items, edits->changes.count));
    for (size_t i = 0; i < names.count; i++) {
        const char *between = i + 1 == names.count ? " and " : ", ";
        scn_buf_add_text(&text, i ? between : ", which takes back work by ");
        scn_buf_add(&text, names.items[i]);
    }
    free(names.items);
    scn_author_shares_free(&shares);
    return scn_buf_move(&text, arena);
}

scn_str scn_reporter_explain_hold(scn_reporter *reporter, scn_hold_reason hold,
                                  const scn_scene *scene, const scn_diff *edits, scn_arena *arena) {
    scn_buf text = {0};
    scn_buf_format(&text, "%s is held, and nothing of it was sent: %s. Confirming would send ",
                   hold == SCN_HOLD_FROM_GIT ? "this pull" : "this save", scn_hold_cause(hold));
    if (edits->changes.count) {
        scn_buf_add_text(&text, "this: ");
        scn_buf_add_printable(&text, scn_reporter_consequence(reporter, scene, edits, arena));
    } else {
        scn_buf_add_text(&text, "nothing, and bring the file up to date");
    }
    scn_buf_format(&text,
                   ". Do that with `scenesync sync %s --confirm`, or set it aside with `scenesync "
                   "sync %s --discard`",
                   reporter->word, reporter->word);
    return scn_buf_move(&text, arena);
}

static void report_missing(scn_reporter *reporter, const scn_scene *scene, const scn_need *need) {
    scn_author_shares shares = {0};
    scn_authors_share(reporter->replica, &(scn_change){SCN_SET, need->entity, .path = need->path},
                      1, 0, false, &shares);
    const scn_author_share *author = &shares.list.items[0];
    scn_str name = scn_scene_name_of(scene, scn_scene_find(scene, need->entity), &shares.arena);
    bool is_script = need->kind == SCN_NEED_SCRIPT;
    if (author->kind != SCN_AUTHOR_SELF) {
        scn_file_events_add(scn_reporter_events(reporter), SCN_FILE_MISSING,
                            "%.*s gave %.*s the %s %.*s, which this disk lacks; pull%s before you "
                            "reopen the scene%s",
                            SCN_FMT(author->name), SCN_FMT(name.len ? name : need->entity),
                            is_script ? "script" : "asset", SCN_FMT(need->name),
                            is_script ? " and build" : "",
                            is_script ? ", or the editor may crash when you save" : "");
    }
    scn_author_shares_free(&shares);
}

void scn_reporter_on_missing(scn_reporter *reporter, const scn_scene *scene,
                             const scn_needs *missing) {
    enum {
        MOST_MISSING = 5 // of each kind
    };
    size_t counts[2] = {0};
    size_t unnamed = 0;
    for (size_t i = 0; i < missing->count; i++) {
        if (counts[missing->items[i].kind == SCN_NEED_SCRIPT]++ < MOST_MISSING) {
            report_missing(reporter, scene, &missing->items[i]);
        } else {
            unnamed++;
        }
    }
    if (unnamed) {
        scn_file_events_add(scn_reporter_events(reporter), SCN_FILE_MISSING,
                            "this disk lacks %zu more; `scenesync check %s` lists them", unnamed,
                            reporter->word);
    }
}
