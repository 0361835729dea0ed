// From a decided draft to its revision, its events and its answer.
#include "protocol/view.h"
#include "server/hub/draft.h"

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
static void collect_graves(scn_draft *draft) {
    const scn_outcome *outcome = &draft->outcome;
    scn_table seen = {0};
    for (size_t i = 0; i < outcome->steps.count; i++) {
        scn_change_kind kind = outcome->effects.changes.items[i].kind;
        scn_entity *before = outcome->steps.items[i].before;
        if ((kind == SCN_DELETE || kind == SCN_REMOVE) && before &&
            !scn_table_put(&seen, scn_entity_id(before), before)) {
            SCN_PUSH(draft->graves, scn_entity_retain(before));
        }
    }
    scn_table_free(&seen);
}

static void index_entities(scn_draft *draft) {
    const scn_outcome *outcome = &draft->outcome;
    bool many = outcome->steps.count > MAX_LISTED_STEPS;
    for (size_t i = 0; i < outcome->steps.count; i++) {
        const scn_entity *after = outcome->steps.items[i].after;
        draft->log_bytes += after ? scn_entity_text(after).len / ENTITY_SHARE : 0;
        if (!many) {
            SCN_PUSH(draft->touched, scn_touch_of(&outcome->effects.changes.items[i]));
        }
    }
    if (many) {
        SCN_PUSH(draft->touched, (scn_touch){0});
    }
}

// Puts the conflicts that it opened and closed into the answer, and returns the same for its event.
static json_t *note_conflicts(scn_draft *draft) {
    json_t *notes = json_object();
    scn_conflict_list list = {0};
    for (size_t i = 0; i < draft->opened.count; i++) {
        if (draft->dry_run) {
            draft->opened.items[i].id = draft->opened.items[i].revision = 0;
        }
        scn_conflict_list_add(&list, &draft->opened.items[i]);
    }
    if (draft->opened.count > 0) {
        scn_conflict_list_move(&list, notes, "conflicts");
    }
    if (draft->closed.count > 0) {
        json_t *ids = json_array();
        for (size_t i = 0; i < draft->closed.count; i++) {
            json_array_append_new(ids, json_integer(draft->closed.items[i]));
        }
        json_object_set_new(notes, "resolved", ids);
    }
    json_object_update(scn_draft_answer(draft), notes);
    if (draft->opened.count == 0) {
        json_object_set_new(draft->answer, "conflicts", json_array());
    }
    if (draft->schema) {
        scn_set_str(notes, "schema_text", draft->schema->text);
    }
    return notes;
}

static void summarise(scn_draft *draft, scn_buf *text) {
    scn_buf_consume(text, text->len);
    scn_buf_add(text, draft->headline);
    if (draft->outcome.steps.count > 0) {
        scn_buf_add_text(text, text->len ? ": " : "");
        scn_write_summary(text, &draft->outcome.effects);
    }
    if (draft->opened.count > 0) {
        const scn_conflict *first = &draft->opened.items[0].conflict;
        scn_buf_format(text, "%s%zu conflict%s on ", text->len ? "; " : "", draft->opened.count,
                       draft->opened.count == 1 ? "" : "s, the first");
        scn_write_label(text, first->name, first->entity);
    }
}

// With its own texts in one block, a waiting draft needs nothing of its request's message.
static void keep_texts(scn_draft *draft, scn_str summary) {
    scn_revision *revision = &draft->revision;
    scn_str *texts[] = {&revision->batch, &revision->gesture, &revision->message,
                        &revision->summary};
    revision->summary = summary;
    scn_buf_reserve(&draft->texts, revision->batch.len + revision->gesture.len +
                                       revision->message.len + summary.len);
    for (size_t i = 0; i < SCN_COUNT(texts); i++) {
        const char *copy = draft->texts.ptr + draft->texts.len;
        scn_buf_add(&draft->texts, *texts[i]);
        texts[i]->ptr = copy;
    }
    draft->batch.run.ptr = revision->batch.ptr;
}

static scn_parcel *view_event(scn_draft *draft, json_t *notes) {
    scn_revision revision = draft->revision;
    scn_buf header = {0};
    scn_buf body = {0};
    if (notes) {
        scn_add_conflict_values(notes);
        revision.notes = json_text(&draft->arena, notes);
    }
    scn_write_revision_event(&header, draft->room->uid, &revision);
    scn_view_revision(&body, draft->room->scene, draft->outcome.steps.items,
                      draft->outcome.steps.count);
    scn_parcel *event = scn_parcel_new(SCN_PARCEL_EVENT, scn_buf_str(&header), scn_buf_str(&body));
    scn_buf_free(&header);
    scn_buf_free(&body);
    return event;
}

static void make_revision(scn_draft *draft, scn_str diff, json_t *notes, scn_buf *text) {
    scn_room *room = draft->room;
    scn_revision *revision = &draft->revision;
    size_t large_bytes = room->hub->options.large_bytes;
    revision->number = room->tip.revision + 1;
    revision->entities = (int64_t)scn_scene_count(room->scene);
    revision->changes = (int64_t)draft->outcome.steps.count;
    revision->notes = json_object_size(notes) ? json_text(&draft->arena, notes) : (scn_str){0};
    revision->hash = scn_revision_hash(revision, room->tip.hash, diff);
    draft->scene_bytes = scn_scene_bytes(room->scene);
    draft->log_bytes = REVISION_OVERHEAD + diff.len;
    index_entities(draft);
    collect_graves(draft);
    // Only a draft that holds the room can be stored in slices.
    draft->large = draft->db && (diff.len > large_bytes || draft->schema ||
                                 draft->opened.count > MAX_LISTED_STEPS);

    scn_buf_consume(text, text->len);
    scn_write_revision_event(text, room->uid, revision);
    if (draft->large && diff.len > large_bytes) {
        draft->blob = scn_blob_of_text(diff);
        draft->event = scn_parcel_with_blob(SCN_PARCEL_EVENT, scn_buf_str(text), draft->blob);
    } else {
        draft->event = scn_parcel_new(SCN_PARCEL_EVENT, scn_buf_str(text), diff);
        revision->diff = draft->event->blob
                             ? scn_str_copy(&draft->arena, diff)
                             : (scn_str){draft->event->text + text->len + 1, diff.len};
    }
    if (draft->schema) {
        scn_scene_set_schema(room->scene, draft->schema);
    }
    draft->view_event = draft->viewed ? view_event(draft, notes) : NULL;
}

void scn_draft_seal(scn_draft *draft) {
    const scn_room *room = draft->room;
    size_t changes = draft->outcome.steps.count;
    bool noted = draft->opened.count > 0 || draft->closed.count > 0 || draft->schema;
    json_t *notes = noted || draft->answer ? note_conflicts(draft) : NULL;
    scn_buf diff = {0};
    scn_buf text = {0};
    scn_buf_reserve(&diff, 511);
    scn_buf_reserve(&text, 511);
    scn_diff_write(&draft->outcome.effects, &diff);

    draft->receipt = (scn_receipt){room->tip.revision, (int64_t)changes, room->tip.hash, {0}};
    if (draft->answer) {
        draft->receipt.answer = json_text(&draft->arena, draft->answer);
    }
    summarise(draft, &text);
    keep_texts(draft, scn_buf_str(&text));
    draft->makes_revision = !draft->dry_run && (changes > 0 || noted);
    if (draft->makes_revision) {
        make_revision(draft, scn_buf_str(&diff), notes, &text);
        draft->receipt.revision = draft->revision.number;
        draft->receipt.hash = draft->revision.hash;
    }
    scn_buf_consume(&text, text.len);
    scn_write_result(&text, draft->request->id, &draft->receipt, false);
    draft->request->parcel = scn_parcel_new(SCN_PARCEL_REPLY, scn_buf_str(&text),
                                            draft->dry_run ? scn_buf_str(&diff) : (scn_str){0});
    // Rolling back takes only the steps. The rest is freed while it is still in the cache.
    scn_diff_free(&draft->outcome.effects);
    json_decref(notes);
    scn_buf_free(&diff);
    scn_buf_free(&text);
}
