// From a decided revision to its row, its events and its answer.
#include "protocol/view.h"
#include "server/hub/pending.h"
#include "server/hub/released.h"

// Past this many, a revision is indexed as touching everything, and its conflicts go in slices.
#define MAX_LISTED_STEPS 256
// What replaying costs besides the diff, in bytes of diff that would cost the same.
#define REVISION_OVERHEAD 100
#define ENTITY_SHARE 8

static scn_str json_text(scn_arena *arena, const json_t *object) {
    scn_buf text = {0};
    scn_buf_add_json(&text, object);
    return scn_buf_move(&text, arena);
}

// Each entity that lost something, as it stood before its first loss.
static void collect_tombstones(scn_pending *pending) {
    const scn_outcome *outcome = &pending->outcome;
    scn_table seen = {0};
    for (size_t i = 0; i < outcome->steps.count; i++) {
        scn_change_kind kind = outcome->effects.changes.items[i].kind;
        scn_entity *before = outcome->steps.items[i].before;
        if ((kind == SCN_DELETE || kind == SCN_REMOVE) && before &&
            !scn_table_put(&seen, scn_entity_id(before), before)) {
            SCN_PUSH(pending->tombstones, scn_entity_retain(before));
        }
    }
    scn_table_free(&seen);
}

static void index_entities(scn_pending *pending) {
    const scn_outcome *outcome = &pending->outcome;
    bool many = outcome->steps.count + pending->closed.count > MAX_LISTED_STEPS;
    for (size_t i = 0; i < outcome->steps.count; i++) {
        const scn_entity *after = outcome->steps.items[i].after;
        pending->log_bytes += after ? scn_entity_text(after).len / ENTITY_SHARE : 0;
        if (!many) {
            SCN_PUSH(pending->index_entries,
                     scn_index_entry_of(&outcome->effects.changes.items[i]));
        }
    }
    if (many) {
        pending->index_entries.count = 0;
        SCN_PUSH(pending->index_entries, (scn_index_entry){0});
    }
}

// Puts the conflicts that it opened and closed into the answer, and returns the same for its event.
static json_t *record_conflicts(scn_pending *pending) {
    json_t *notes = json_object();
    scn_conflict_list list = {0};
    for (size_t i = 0; i < pending->opened.count; i++) {
        if (pending->dry_run) {
            pending->opened.items[i].id = pending->opened.items[i].revision = 0;
        }
        scn_conflict_list_add(&list, &pending->opened.items[i]);
    }
    if (list.full) {
        scn_set_int(notes, "opened", (int64_t)pending->opened.count);
    }
    if (pending->opened.count > 0) {
        scn_conflict_list_move(&list, notes, "conflicts");
    }
    if (pending->closed.count > 0) {
        json_t *ids = json_array();
        for (size_t i = 0; i < pending->closed.count; i++) {
            json_array_append_new(ids, json_integer(pending->closed.items[i]));
        }
        json_object_set_new(notes, "resolved", ids);
    }
    json_object_update(scn_pending_answer(pending), notes);
    // `conflicts` in an answer are those that the request ran into.
    if (pending->reopens && pending->opened.count > 0) {
        json_object_set(pending->answer, "reopened", json_object_get(notes, "conflicts"));
    }
    if (pending->reopens || pending->opened.count == 0) {
        json_object_set_new(pending->answer, "conflicts", json_array());
    }
    if (pending->schema) {
        scn_set_str(notes, "schema_text", pending->schema->text);
    }
    if (pending->schema || pending->learned) {
        scn_set_str(notes, "dialect",
                    (pending->schema ? pending->schema : pending->learned)->dialect);
    }
    if (pending->merged) {
        json_object_set(notes, "merged", pending->merged);
    }
    return notes;
}

static void summarise(scn_pending *pending, scn_buf *text) {
    scn_buf_consume(text, text->len);
    scn_buf_add(text, pending->headline);
    if (pending->outcome.steps.count > 0) {
        scn_buf_add_text(text, text->len ? ": " : "");
        scn_write_summary(text, &pending->outcome.effects);
    }
    if (pending->opened.count > 0) {
        const scn_conflict *first = &pending->opened.items[0].conflict;
        scn_buf_format(text, "%s%s%zu conflict%s on ", text->len ? "; " : "",
                       pending->reopens ? "reopened " : "", pending->opened.count,
                       pending->opened.count == 1 ? "" : "s, the first");
        scn_write_label(text, first->name, first->entity);
    }
}

// With its own texts in one block, a pending revision needs nothing of its request's message.
static void keep_texts(scn_pending *pending, scn_str summary) {
    scn_revision *revision = &pending->revision;
    scn_str *texts[] = {&revision->batch, &revision->gesture, &revision->message,
                        &revision->summary};
    revision->summary = summary;
    scn_buf_reserve(&pending->texts, revision->batch.len + revision->gesture.len +
                                         revision->message.len + summary.len);
    for (size_t i = 0; i < SCN_COUNT(texts); i++) {
        const char *copy = pending->texts.ptr + pending->texts.len;
        scn_buf_add(&pending->texts, *texts[i]);
        texts[i]->ptr = copy;
    }
    pending->batch.run.ptr = revision->batch.ptr;
}

static scn_outgoing *view_event(scn_pending *pending, json_t *notes) {
    scn_revision revision = pending->revision;
    scn_buf header = {0};
    scn_buf body = {0};
    if (notes) {
        scn_add_conflict_values(notes);
        revision.notes = json_text(&pending->arena, notes);
    }
    scn_write_revision_event(&header, pending->room->uid, &revision);
    scn_view_revision(&body, pending->room->scene, pending->outcome.steps.items,
                      pending->outcome.steps.count);
    if (pending->learned) {
        scn_view_add_dialect(&body, pending->room->scene);
    }
    scn_outgoing *event =
        scn_outgoing_new(SCN_OUTGOING_EVENT, scn_buf_str(&header), scn_buf_str(&body));
    scn_buf_free(&header);
    scn_buf_free(&body);
    return event;
}

static scn_outgoing *released_event(const scn_pending *pending) {
    scn_buf header = {0};
    scn_buf body = {0};
    scn_released_event(&header, pending->room->uid, &pending->revision);
    scn_released_diff(&pending->outcome, pending->room->scene, &body);
    scn_outgoing *event =
        scn_outgoing_new(SCN_OUTGOING_EVENT, scn_buf_str(&header), scn_buf_str(&body));
    scn_buf_free(&header);
    scn_buf_free(&body);
    return event;
}

static void make_revision(scn_pending *pending, scn_str diff, json_t *notes, scn_buf *text) {
    scn_room *room = pending->room;
    scn_revision *revision = &pending->revision;
    size_t large_bytes = room->hub->options.large_bytes;
    revision->number = room->tip.revision + 1;
    revision->entities = (int64_t)scn_scene_count(room->scene);
    revision->changes = (int64_t)pending->outcome.steps.count;
    revision->notes = json_object_size(notes) ? json_text(&pending->arena, notes) : (scn_str){0};
    revision->released_bytes = (int64_t)scn_released_bytes(&pending->outcome);
    revision->hash = scn_revision_hash(revision, room->tip.hash, diff);
    pending->scene_bytes = scn_scene_bytes(room->scene);
    pending->log_bytes = REVISION_OVERHEAD + diff.len;
    pending->stored_bytes = SCN_REVISION_BYTES + diff.len + revision->notes.len;
    index_entities(pending);
    collect_tombstones(pending);
    // Only a pending revision that holds the room can be stored in slices.
    pending->large = pending->db && (diff.len > large_bytes || pending->schema ||
                                     pending->opened.count > MAX_LISTED_STEPS);

    scn_buf_consume(text, text->len);
    scn_write_revision_event(text, room->uid, revision);
    if (pending->large && diff.len > large_bytes) {
        pending->blob = scn_blob_of_text(diff);
        pending->events.current =
            scn_outgoing_with_blob(SCN_OUTGOING_EVENT, scn_buf_str(text), pending->blob);
    } else {
        pending->events.current = scn_outgoing_new(SCN_OUTGOING_EVENT, scn_buf_str(text), diff);
        revision->diff = pending->events.current->blob
                             ? scn_str_copy(&pending->arena, diff)
                             : (scn_str){pending->events.current->text + text->len + 1, diff.len};
    }
    if (pending->schema) {
        scn_scene_set_schema(room->scene, pending->schema);
    }
    pending->events.view = pending->viewed ? view_event(pending, notes) : NULL;
    if (pending->released && (revision->released_bytes > 0 || pending->schema)) {
        pending->events.released = released_event(pending);
    }
}

// The dialect changes only with a revision's changes, and is stored with them.
static void settle_dialect(scn_pending *pending) {
    scn_scene *scene = pending->room->scene;
    const scn_schema *before = pending->outcome.schema_before;
    if (!before) {
        return;
    }
    pending->linked = false;
    if (pending->outcome.steps.count == 0) {
        scn_scene_set_schema(scene, before);
    } else if (!scn_str_equal(before->dialect, scn_scene_dialect(scene))) {
        pending->learned = scn_schema_retain(scn_scene_schema(scene));
    }
}

void scn_pending_finalise(scn_pending *pending) {
    const scn_room *room = pending->room;
    settle_dialect(pending);
    size_t changes = pending->outcome.steps.count;
    bool noted = pending->opened.count > 0 || pending->closed.count > 0 || pending->schema ||
                 pending->learned;
    json_t *notes = noted || pending->answer || pending->merged ? record_conflicts(pending) : NULL;
    scn_buf diff = {0};
    scn_buf text = {0};
    scn_buf_reserve(&diff, 511);
    scn_buf_reserve(&text, 511);
    if (pending->dry_run && scn_peer_is_released(pending->request->peer)) {
        scn_released_diff(&pending->outcome, room->scene, &diff);
    } else {
        scn_diff_write(&pending->outcome.effects, &diff);
    }

    pending->receipt = (scn_receipt){room->tip.revision, (int64_t)changes, room->tip.hash, {0}};
    if (pending->answer) {
        pending->receipt.answer = json_text(&pending->arena, pending->answer);
    }
    summarise(pending, &text);
    keep_texts(pending, scn_buf_str(&text));
    pending->makes_revision = !pending->dry_run && (changes > 0 || noted);
    if (pending->makes_revision) {
        make_revision(pending, scn_buf_str(&diff), notes, &text);
        pending->receipt.revision = pending->revision.number;
        pending->receipt.hash = pending->revision.hash;
    }
    scn_buf_consume(&text, text.len);
    scn_write_result(&text, pending->request->id, &pending->receipt, false);
    pending->request->outgoing =
        scn_outgoing_new(SCN_OUTGOING_REPLY, scn_buf_str(&text),
                         pending->dry_run ? scn_buf_str(&diff) : (scn_str){0});
    // Rolling back takes only the steps. The rest is freed while it is still in the cache.
    scn_diff_free(&pending->outcome.effects);
    json_decref(notes);
    scn_buf_free(&diff);
    scn_buf_free(&text);
}
