// Turns what the replica and the judge have found into notes for a person.
#include "client/working/describe.h"
#include "client/working/losses.h"
#include "client/working/state.h"
#include "protocol/json.h"

#define MOST_AUTHORS_NAMED 3
#define MOST_AUTHORS_KEPT 1024

void scn_news_forget_authors(scn_working *w) {
    while (w->authors.count) {
        free(w->authors.items[--w->authors.count]);
    }
}

int64_t scn_news_foreign_revision(scn_working *w) {
    if (!scn_replica_begin(w->replica, NULL)) {
        return 0;
    }
    int64_t revision = scn_db_number(scn_local_db(scn_replica_store(w->replica)),
                                     "SELECT foreign_revision FROM working", NULL);
    scn_replica_commit(w->replica, NULL);
    return revision;
}

// Our own revision comes as anyone's, and is known for ours only by the notice that follows it.
static void on_revision(scn_working *w, const json_t *header) {
    scn_db_run(scn_local_db(scn_replica_store(w->replica)),
               "UPDATE working SET foreign_before = foreign_revision, foreign_revision = ?",
               SCN_VALUES(SCN_INT(scn_get_int(header, "revision", 0))));
    if (w->authors.count == MOST_AUTHORS_KEPT) {
        scn_news_forget_authors(w);
    }
    const char *author = scn_get_text(header, "author");
    SCN_PUSH(w->authors, scn_strdup(author ? author : "the team"));
    w->received++;
}

static void on_accepted(scn_working *w, const scn_replica_event *notice) {
    long long revision = scn_get_int(notice->header, "revision", 0);
    if (notice->recovered) {
        return;
    }
    if (scn_str_is(scn_get_str(notice->header, "type"), "revision")) {
        scn_db_run(scn_local_db(scn_replica_store(w->replica)),
                   "UPDATE working SET foreign_revision = foreign_before", NULL);
        free(w->authors.items[--w->authors.count]);
        w->received--;
    }
    w->sent++;
    json_t *conflicts = json_object_get(notice->header, "conflicts");
    json_array_extend(w->conflicts, conflicts);
    for (size_t i = 0; i < w->outbox.count; i++) {
        if (w->outbox.items[i].work == notice->work) {
            scn_notes_add(&w->notes, SCN_NOTE_SENT, "you %.*s (revision %lld%s)",
                          SCN_FMT(w->outbox.items[i].text), revision,
                          json_array_size(conflicts) ? ", with a conflict" : "");
        }
    }
}

void scn_news_notify(void *working, const scn_replica_event *notice) {
    scn_working *w = working;
    switch (notice->kind) {
    case SCN_REPLICA_REVISION:
    case SCN_REPLICA_SNAPSHOT:
        on_revision(w, notice->header);
        break;
    case SCN_REPLICA_ACCEPTED:
        on_accepted(w, notice);
        break;
    case SCN_REPLICA_REFUSED:
        if (!notice->recovered) {
            SCN_PUSH(w->own_asides, notice->rejection);
        }
        break;
    case SCN_REPLICA_FORKED:
        if (notice->count == 0) {
            scn_notes_add(&w->notes, SCN_NOTE_OTHER, "the server was restored from a backup");
        } else {
            scn_notes_add(
                &w->notes, SCN_NOTE_OTHER,
                "the server was restored from a backup; bringing back %zu lost revision%s",
                notice->count, notice->count == 1 ? "" : "s");
        }
        break;
    case SCN_REPLICA_REPUBLISHED:
        scn_notes_add(&w->notes, SCN_NOTE_OTHER,
                      "the server had lost this scene, so it was published again");
        break;
    default:
        break;
    }
}

bool scn_news_summarise_outbox(scn_working *w, scn_error *error) {
    w->outbox.count = 0;
    scn_arena_reset(&w->outbox_texts);
    if (!scn_replica_get_status(w->replica).pending) {
        return true;
    }
    const scn_scene *view = scn_replica_view(w->replica, error);
    for (size_t i = 0; view && i < scn_replica_get_status(w->replica).pending; i++) {
        scn_work work = scn_replica_work(w->replica, i);
        scn_diff diff = {0};
        if (!work.recovered && scn_diff_read(&diff, work.diff, "unsent work", NULL)) {
            SCN_PUSH(w->outbox, (scn_work_summary){work.id, scn_describe(&w->outbox_texts, view,
                                                                         diff.changes.items,
                                                                         diff.changes.count)});
        }
        scn_diff_free(&diff);
    }
    return view != NULL;
}

static scn_str describe(scn_working *w, const scn_change *changes, size_t count) {
    return scn_describe(&w->notes.arena, w->memory.latest, changes, count);
}

void scn_news_of_save(scn_working *w, const scn_verdict *verdict) {
    const scn_diff *lacked = &verdict->lacked;
    size_t stale = lacked->changes.count - verdict->dropped;
    if (stale) {
        scn_diff part = {.changes = {lacked->changes.items, stale, stale}};
        scn_diff kept = {0};
        scn_diff_invert(&kept, &part);
        scn_notes_add(&w->notes, SCN_NOTE_KEPT,
                      "kept what this save lacks (someone %.*s). Reopen the scene to see it, or "
                      "take it back with `scenesync sync %s --revert`",
                      SCN_FMT(describe(w, kept.changes.items, kept.changes.count)),
                      scn_working_word(w));
        scn_diff_free(&kept);
    }
    w->dropped = verdict->dropped;
    if (verdict->dropped) {
        scn_notes_add(&w->notes, SCN_NOTE_KEPT,
                      "kept what the editor does not seem to know (its save %.*s). If you meant "
                      "that, run `scenesync sync %s --revert`",
                      SCN_FMT(describe(w, lacked->changes.items + stale, verdict->dropped)),
                      scn_working_word(w));
    }
    const scn_diff *replaced = &verdict->replaced;
    if (replaced->changes.count) {
        scn_notes_add(&w->notes, SCN_NOTE_OTHER,
                      "this save replaces recent work (you %.*s). If you had not reopened the "
                      "scene, run `scenesync undo %s`",
                      SCN_FMT(describe(w, replaced->changes.items, replaced->changes.count)),
                      scn_working_word(w));
    }
}

static scn_str name_authors(scn_working *w) {
    scn_table distinct = {0};
    for (size_t i = 0; i < w->authors.count; i++) {
        scn_table_put(&distinct, scn_str_of(w->authors.items[i]), w);
    }
    scn_buf names = {0};
    bool named =
        distinct.count <= MOST_AUTHORS_NAMED && !scn_table_get(&distinct, SCN_STR("the team"));
    for (size_t i = 0; named && i < distinct.count; i++) {
        if (i > 0) {
            scn_buf_add_text(&names, i + 1 == distinct.count ? " and " : ", ");
        }
        scn_buf_add(&names, distinct.items[i].key);
    }
    if (!names.len) {
        scn_buf_add_text(&names, "the team");
    }
    scn_table_free(&distinct);
    return scn_buf_move(&names, &w->notes.arena);
}

// Putting back what a lock held off is nobody's edit.
static bool met_a_lock(const scn_working *w, scn_str id) {
    for (size_t i = 0; i < json_array_size(w->conflicts); i++) {
        const json_t *conflict = json_array_get(w->conflicts, i);
        if (scn_str_is(scn_get_str(conflict, "kind"), "locked") &&
            scn_str_equal(scn_get_str(conflict, "entity"), id)) {
            return true;
        }
    }
    return false;
}

void scn_news_of_write(scn_working *w, const scn_diff *changes) {
    const scn_schema *schema = scn_scene_schema(w->memory.latest);
    SCN_VECTOR(scn_change) shown = {0};
    size_t written = 0;
    for (size_t i = 0; i < changes->changes.count; i++) {
        const scn_change *change = &changes->changes.items[i];
        if (scn_editor_owns(schema, change->entity, change->path, change->from)) {
            continue;
        }
        written++;
        if (w->authors.count && !met_a_lock(w, change->entity)) {
            SCN_PUSH(shown, *change);
        }
    }
    if (shown.count) {
        scn_notes_add(&w->notes, SCN_NOTE_RECEIVED, "%.*s %.*s", SCN_FMT(name_authors(w)),
                      SCN_FMT(describe(w, shown.items, shown.count)));
    }
    if (written > w->dropped || (written && w->authors.count)) {
        scn_notes_add(&w->notes, SCN_NOTE_REOPEN,
                      "the file was updated; if it is open in your editor, reopen it");
    }
    free(shown.items);
    scn_news_forget_authors(w);
    w->dropped = 0;
}

void scn_news_of_unsent(scn_working *w, scn_str reason, const char *copy) {
    scn_notes_add(&w->notes, SCN_NOTE_REFUSED,
                  "some work did not reach the server: %.*s. It is kept in %s", SCN_FMT(reason),
                  copy);
}

scn_error scn_news_stuck(const scn_working *w) {
    scn_replica_status status = scn_replica_get_status(w->replica);
    scn_error told = status.stuck;
    if (told.status && status.pending) {
        scn_fail(&told, told.status,
                 "%s. Your work on %s is kept, and goes with the first sync that the server takes",
                 status.stuck.message, w->paths.file);
    }
    return told;
}

static bool is_own(const scn_working *w, int64_t aside) {
    for (size_t i = 0; i < w->own_asides.count; i++) {
        if (w->own_asides.items[i] == aside) {
            return true;
        }
    }
    return false;
}

// Our own refused work stays in the file, and goes again together with the save that mends it.
static bool await_mending(scn_working *w, const scn_rejection *aside, scn_str body) {
    scn_record *record = &w->record;
    if (!is_own(w, aside->id) || record->refusal ||
        !scn_diff_read(&record->refused, body, "refused work", NULL)) {
        return false;
    }
    scn_str text =
        scn_str_format(&w->notes.arena,
                       "%s: the server refused this save: %.*s. It is kept, and each sync tries it "
                       "again. Mend the cause, or set it aside with `scenesync sync %s --discard`",
                       w->paths.file, SCN_FMT(aside->reason), scn_working_word(w));
    record->refusal = scn_str_dup(text);
    if (w->state == SCN_FILE_TAKEN) {
        w->state = SCN_FILE_REFUSED;
        scn_fail(&w->trouble, SCN_SCHEMA, "%s", record->refusal);
    }
    return true;
}

static bool take_aside(scn_working *w, const scn_rejection *aside, scn_error *error) {
    scn_buf body = {0};
    char *copy = NULL;
    if (scn_replica_read_rejection(w->replica, aside->id, &body, error)) {
        copy = scn_keep_copy(&w->paths, aside->whole_scene ? SCN_KEPT_LOST_SCENE : SCN_KEPT_DIFF,
                             scn_buf_str(&body), error);
    }
    if (copy && !await_mending(w, aside, scn_buf_str(&body))) {
        scn_news_of_unsent(w, aside->reason, copy);
    }
    bool taken = copy && scn_record_store(w, NULL, error) &&
                 scn_replica_drop_rejection(w->replica, aside->id, error);
    free(copy);
    scn_buf_free(&body);
    return taken;
}

bool scn_news_take_asides(scn_working *w, scn_error *error) {
    scn_arena arena = {0};
    scn_rejections asides = {0};
    bool taken = scn_replica_rejections(w->replica, &arena, &asides, error);
    for (size_t i = 0; taken && i < asides.count; i++) {
        taken = take_aside(w, &asides.items[i], error);
    }
    w->own_asides.count = taken ? 0 : w->own_asides.count;
    free(asides.items);
    scn_arena_free(&arena);
    return taken;
}
