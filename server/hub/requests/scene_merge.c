#include "server/hub/requests/scene_merge.h"

#include "common/merge/counted_ids.h"
#include "server/hub/merge_note.h"
#include "server/hub/requests/handlers.h"
#include "server/store/authors.h"
#include "server/store/conflicts.h"
#include "server/store/images.h"

#include <sodium.h>

static bool is_update(const scn_scene_merge *merge) {
    return merge->terms->into == merge->terms->branch;
}

static scn_scene_place place_of(const scn_room *room) {
    return (scn_scene_place){scn_room_path(room), room->archived};
}

// Finding the base.

static scn_merge_record keep(scn_merge_record record, scn_arena *arena) {
    scn_str *texts[] = {&record.branch,  &record.scene,        &record.batch, &record.checksum,
                        &record.follows, &record.source_batch, &record.path,  &record.moved_from};
    for (size_t i = 0; i < SCN_COUNT(texts); i++) {
        *texts[i] = scn_str_copy(arena, *texts[i]);
    }
    return record;
}

// One twin may be the other's parent. If a restore lost one, and a replica published it again, then
// neither is.
static void start_from_fork(scn_scene_merge *merge, scn_db *db) {
    const scn_room *child = merge->source->id > merge->target->id ? merge->source : merge->target;
    const scn_room *parent = child == merge->source ? merge->target : merge->source;
    scn_revision fork;
    merge->base_place = place_of(merge->source);
    if (scn_forks_parent(db, child->id).scene != parent->id ||
        !scn_revisions_find(db, child->id, child->fork, &fork)) {
        return;
    }
    char hex[2 * SCN_HASH_BYTES + 1];
    sodium_bin2hex(hex, sizeof hex, fork.hash.bytes, SCN_HASH_BYTES);
    merge->record.follows = scn_str_copy(&merge->arena, scn_str_of(hex));
    merge->base = (scn_scene_span){merge->source->id, child->fork};
    merge->merged_through = child->fork;
    // A scene that a merge added was not there before it, which is as good as archived.
    scn_str path = scn_branches_first_path(db, merge->terms->branch->main->id, child->id);
    merge->base_place = (scn_scene_place){
        scn_str_copy(&merge->arena, path.len > 0 ? path : scn_room_path(child)), path.len == 0};
}

// A merge that came back after a restore is believed only if it follows the same base as it did,
// and its source has come back byte for byte. Were the base to hold what one twin never had, the
// next merge would take that for deleted. An older base costs a conflict at worst.
static scn_scene_span recovered_source(const scn_scene_merge *merge, const scn_merge_record *record,
                                       scn_db *db) {
    int64_t scene = (record->is_update == is_update(merge) ? merge->source : merge->target)->id;
    scn_receipt receipt;
    if (!scn_str_equal(record->follows, merge->record.follows) ||
        !scn_batches_find(db, scene, scn_batch_of(record->source_batch), &receipt) ||
        !scn_scenes_can_rebuild(db, scene, receipt.revision)) {
        return (scn_scene_span){0};
    }
    scn_scene *past = scn_scenes_rebuild(db, scene, receipt.revision, NULL);
    bool is_same = past && scn_str_is(record->checksum, scn_checksum_of(past).hex);
    scn_scene_free(past);
    return is_same ? (scn_scene_span){scene, receipt.revision} : (scn_scene_span){0};
}

static void find_base(scn_scene_merge *merge, scn_db *db) {
    start_from_fork(merge, db);
    SCN_VECTOR(scn_merge_record) records = {0};
    scn_rows *rows = scn_merges_of(db, merge->record.branch, merge->record.scene);
    for (scn_merge_record record; scn_merges_next(db, rows, &record);) {
        if (!record.is_void) {
            SCN_PUSH(records, keep(record, &merge->arena));
        }
    }
    for (size_t i = records.count; i-- > 0;) {
        const scn_merge_record *record = &records.items[i];
        scn_scene_span source =
            record->source.scene ? record->source : recovered_source(merge, record, db);
        if (source.scene && scn_scenes_can_rebuild(db, source.scene, source.last)) {
            merge->base = source;
        }
        // One that made no revision has no checksum, and cannot come back after a restore.
        if (source.scene && record->checksum.len > 0) {
            merge->record.follows = record->batch;
        }
        if (source.scene == merge->source->id) {
            merge->merged_through = source.last;
        }
        if (record->path.len > 0) {
            merge->base_place = (scn_scene_place){record->path, record->archived};
        }
    }
    free(records.items);
}

static void find_undone(scn_scene_merge *merge, scn_db *db) {
    scn_rows *rows = scn_merges_of(db, merge->record.branch, merge->record.scene);
    for (scn_merge_record record; !merge->takes_part && scn_merges_next(db, rows, &record);) {
        if (scn_str_equal(record.batch, merge->terms->undoes)) {
            merge->record = keep(record, &merge->arena);
            merge->takes_part = merge->has_changes = true;
        }
    }
}

static void survey_twins(scn_scene_merge *merge, scn_db *db) {
    const scn_room *source = merge->source;
    find_base(merge, db);
    merge->has_changes =
        merge->base.scene != source->id || merge->base.last != source->head.revision;
    merge->takes_part = merge->has_changes || source->archived != merge->base_place.archived ||
                        !scn_str_equal(scn_room_path(source), merge->base_place.path);
}

void scn_scene_merge_survey(scn_scene_merge *merge, scn_db *db) {
    const scn_merge_terms *terms = merge->terms;
    const scn_room *source = merge->source;
    const scn_room *target = merge->target;
    scn_uid twin = scn_twin_uid(scn_str_of(source->uid), scn_branch_name_of(terms->branch));
    merge->record = (scn_merge_record){
        .branch = scn_str_of(terms->branch->name),
        .scene =
            scn_str_copy(&merge->arena, scn_str_of(is_update(merge) ? twin.text : source->uid)),
        .batch = terms->revision.batch,
        .is_update = is_update(merge),
        .source = {source->id, source->head.revision},
        .path = scn_str_copy(&merge->arena, scn_room_path(source)),
        .archived = source->archived,
    };
    merge->place = place_of(target ? target : source);
    if (!target) {
        merge->takes_part = merge->record.flipped = terms->undoes.len == 0 && !source->archived;
        return;
    }
    (terms->undoes.len > 0 ? find_undone : survey_twins)(merge, db);
    if (!target->scene && (merge->has_changes || terms->review)) {
        merge->loaded = scn_scenes_rebuild(db, target->id, target->head.revision, source->scene);
    }
}

static bool has_open_conflicts(scn_db *db, int64_t scene, scn_str batch) {
    scn_receipt receipt;
    if (!scn_batches_find(db, scene, scn_batch_of(batch), &receipt)) {
        return false;
    }
    scn_conflict_record conflict;
    scn_rows *rows = scn_conflicts_opened_by(db, scene, receipt.revision);
    bool any = scn_conflicts_next(db, rows, &conflict);
    scn_db_stop(rows);
    return any;
}

bool scn_scene_merge_awaits_decisions(const scn_scene_merge *merge, scn_db *db) {
    if (merge->source->conflicts == 0) {
        return false;
    }
    bool awaits = false;
    scn_rows *rows = scn_merges_of(db, merge->record.branch, merge->record.scene);
    for (scn_merge_record record; !awaits && scn_merges_next(db, rows, &record);) {
        awaits = !record.is_void && record.is_update != is_update(merge) &&
                 has_open_conflicts(db, merge->source->id, record.batch);
    }
    scn_db_stop(rows);
    return awaits;
}

void scn_scene_merge_begin(scn_scene_merge *merge) {
    if (merge->loaded) {
        merge->target->scene = merge->loaded;
        merge->target->scene_bytes = scn_scene_bytes(merge->loaded);
        merge->target->linked = false;
        merge->loaded = NULL;
    }
    if (merge->has_changes) {
        merge->target->last_used = merge->target->hub->now;
        merge->pending = scn_pending_new(merge->target->owner);
    }
}

// Deciding.

json_t *scn_scene_merge_entry(scn_scene_merge *merge) {
    if (!merge->entry) {
        const scn_room *source = merge->source;
        int64_t before = merge->target ? merge->target->head.revision : 0;
        scn_uid target =
            scn_twin_uid(scn_str_of(source->uid), scn_branch_name_of(merge->terms->branch));
        merge->entry = json_pack(
            "{ss ss ss ss sI sI si si si si ss s[] s[]}", "path", "", "status", "unchanged",
            "source", source->uid, "target", target.text, "before", (json_int_t)before, "revision",
            (json_int_t)(merge->target ? before : source->head.revision), "changes", 0, "created",
            0, "changed", 0, "deleted", 0, "summary", "", "authors", "conflicts");
    }
    return merge->entry;
}

static json_t *list_authors(scn_scene_merge *merge, scn_db *db) {
    scn_table found = {0};
    scn_authors_list(db, merge->record.source, merge->merged_through,
                     scn_branch_name_of(merge->terms->into), &merge->arena, &found);
    json_t *authors = json_array();
    for (size_t i = 0; i < found.count; i++) {
        json_array_append_new(authors, scn_json_string(found.items[i].key));
    }
    scn_table_free(&found);
    json_object_set_new(scn_scene_merge_entry(merge), "authors", authors);
    return authors;
}

static bool has_effect(const scn_pending *pending) {
    return pending->outcome.steps.count + pending->opened.count + pending->closed.count > 0;
}

static void report_contents(scn_scene_merge *merge) {
    const scn_pending *pending = merge->pending;
    json_t *entry = scn_scene_merge_entry(merge);
    json_t *entities = scn_list_entities(&pending->outcome.effects);
    const char *kind;
    const json_t *ids;
    json_object_foreach(entities, kind, ids) {
        scn_set_int(entry, kind, (int64_t)json_array_size(ids));
    }
    if (merge->terms->review) {
        json_object_set(entry, "entities", entities);
    }
    json_decref(entities);
    scn_buf summary = {0};
    scn_write_summary(&summary, &pending->outcome.effects);
    scn_set_str(entry, "summary", scn_buf_str(&summary));
    scn_buf_free(&summary);
    scn_set_text(entry, "status", "changed");
    scn_set_int(entry, "revision", merge->target->head.revision + 1);
    scn_set_int(entry, "changes", (int64_t)pending->outcome.steps.count);
    scn_set_int(entry, "opened", (int64_t)pending->opened.count);
    scn_conflict_list list = {0};
    for (size_t i = 0; i < pending->opened.count && !list.full; i++) {
        scn_conflict_record record = pending->opened.items[i];
        if (merge->terms->dry_run) {
            record.id = record.revision = 0;
        }
        scn_conflict_list_add(&list, &record);
    }
    scn_conflict_list_move(&list, entry, "conflicts");
}

// A schema is a revision of its own kind, and is not merged.
static bool schemas_agree(const scn_scene_merge *merge, const scn_scene *base,
                          const scn_scene *source, scn_error *error) {
    scn_str text = scn_scene_schema(source)->text;
    return scn_str_equal(text, scn_scene_schema(base)->text) ||
           scn_str_equal(text, scn_scene_schema(merge->target->scene)->text) ||
           scn_fail(error, SCN_SCHEMA,
                    "its schema has changed; give %s the same one with `scenesync schema set`, "
                    "and try again",
                    merge->target->name);
}

static bool differs(const scn_scene *base, scn_scene *scene) {
    scn_diff diff = {0};
    scn_diff_scenes(&diff, base, scene, SCN_DIFF_BARE);
    bool any = diff.changes.count > 0;
    scn_diff_free(&diff);
    return any;
}

static void note(scn_scene_merge *merge, scn_str sentence) {
    scn_set_str(scn_scene_merge_entry(merge), "note", sentence);
}

static void note_merged(scn_scene_merge *merge, scn_db *db, const scn_scene *source) {
    scn_revision head;
    scn_merge_record *record = &merge->record;
    if (scn_revisions_find(db, record->source.scene, record->source.last, &head)) {
        record->source_batch = scn_str_copy(&merge->arena, head.batch);
        record->checksum = scn_str_copy(&merge->arena, scn_str_of(scn_checksum_of(source).hex));
        merge->pending->merged = scn_merge_note_new(record, merge->source, list_authors(merge, db));
    }
}

// It may replace the base and theirs. Ours is a copy of the target, and is only looked at.
static bool apply_changes(scn_scene_merge *merge, scn_three_way *sides, scn_error *error) {
    scn_pending *pending = merge->pending;
    // The source's dialect knows all that the base's did.
    scn_scene_set_schema(sides->base, scn_scene_schema(sides->theirs));
    scn_spare_ids renumbered = {0};
    bool ok = scn_three_way_separate_ids(sides, &renumbered, &merge->arena, error);
    free(renumbered.items);
    scn_diff edits = {0};
    if (ok) {
        scn_diff_scenes(&edits, sides->base, sides->theirs, SCN_DIFF_EDITS);
    }
    pending->revision.kind = SCN_STR("merge");
    pending->headline = scn_str_format(&pending->arena, "merged %.*s",
                                       SCN_FMT(scn_branch_name_of(merge->terms->from)));
    pending->base = sides->base;
    pending->source = merge->record.source;
    ok = ok && (edits.changes.count == 0 || scn_pending_apply(pending, &edits, NULL, error));
    pending->base = NULL;
    scn_diff_free(&edits);
    return ok;
}

static scn_scene *scene_of(const scn_room *room, scn_db *db, const scn_scene *like) {
    return room->scene ? scn_scene_copy(room->scene)
                       : scn_scenes_rebuild(db, room->id, room->head.revision, like);
}

static bool merge_contents(scn_scene_merge *merge, scn_db *db, scn_error *error) {
    scn_scene *source = scene_of(merge->source, db, merge->target->scene);
    if (!source) {
        return false;
    }
    scn_three_way sides = {merge->base.scene
                               ? scn_scenes_rebuild(db, merge->base.scene, merge->base.last, source)
                               : scn_three_way_empty_base(source, error),
                           scn_scene_copy(merge->target->scene), scn_scene_copy(source)};
    bool ok = sides.base && schemas_agree(merge, sides.base, source, error) &&
              apply_changes(merge, &sides, error);
    if (ok && has_effect(merge->pending)) {
        note_merged(merge, db, source);
    }
    scn_scene_free(sides.base);
    scn_scene_free(sides.ours);
    scn_scene_free(sides.theirs);
    scn_scene_free(source);
    return ok;
}

// Whether the target has work that the source has not had.
static bool target_has_changed(const scn_scene_merge *merge, scn_db *db) {
    if (!merge->base.scene) {
        return true;
    }
    scn_scene *target = scene_of(merge->target, db, NULL);
    scn_scene *base =
        target ? scn_scenes_rebuild(db, merge->base.scene, merge->base.last, target) : NULL;
    bool any = !base || differs(base, target);
    scn_scene_free(base);
    scn_scene_free(target);
    return any;
}

// A place merges as a field does, but there is no conflict to keep: what the target has stands, and
// the report says so.
static void merge_place(scn_scene_merge *merge, scn_db *db) {
    scn_scene_place base = merge->base_place;
    scn_scene_place source = place_of(merge->source);
    scn_scene_place *place = &merge->place;
    scn_str from = scn_branch_name_of(merge->terms->from);
    scn_str into = scn_branch_name_of(merge->terms->into);
    if (scn_str_equal(place->path, base.path)) {
        place->path = source.path;
    } else if (!scn_str_equal(source.path, base.path) && !scn_str_equal(source.path, place->path)) {
        note(merge,
             scn_str_format(&merge->arena, "%.*s has moved it to %.*s, and %.*s's move stands",
                            SCN_FMT(from), SCN_FMT(source.path), SCN_FMT(into)));
    }
    if (source.archived == base.archived || source.archived == place->archived) {
        return;
    }
    if (source.archived && target_has_changed(merge, db)) {
        note(merge, scn_str_format(&merge->arena,
                                   "%.*s has archived it, but %.*s has changed it, so it stays",
                                   SCN_FMT(from), SCN_FMT(into)));
    } else {
        place->archived = source.archived;
        merge->record.flipped = true;
    }
}

static int64_t conflicts_opened_by(scn_db *db, int64_t scene, int64_t number) {
    scn_revision revision = {0};
    scn_revisions_find(db, scene, number, &revision);
    json_t *notes = json_loadb(revision.notes.ptr, revision.notes.len, JSON_ALLOW_NUL, NULL);
    int64_t count =
        scn_get_int(notes, "opened", (int64_t)json_array_size(json_object_get(notes, "conflicts")));
    json_decref(notes);
    return count;
}

static bool undo(scn_scene_merge *merge, scn_db *db, scn_error *error) {
    const scn_merge_record *record = &merge->record;
    merge->place.path = record->moved_from.len > 0 ? record->moved_from : merge->place.path;
    merge->place.archived = record->flipped ? !record->archived : merge->place.archived;
    // It may have moved the scene, or added it, and made no revision.
    scn_receipt receipt;
    if (!scn_batches_find(db, merge->target->id, scn_batch_of(record->batch), &receipt)) {
        return true;
    }
    if (receipt.revision < scn_revisions_floor(db, merge->target->id)) {
        return scn_fail(error, SCN_NOT_FOUND, "that revision has been trimmed from history");
    }
    merge->pending->revision.kind = SCN_STR("undo");
    bool ok = scn_undo_revision(merge->pending, receipt.revision, error);
    if ((int64_t)merge->pending->closed.count <
        conflicts_opened_by(db, merge->target->id, receipt.revision)) {
        note(merge, SCN_STR("some of its conflicts stay open, or were settled and stay so; "
                            "`scenesync conflicts` and `scenesync log` show them"));
    }
    json_t *left = json_object_get(merge->pending->answer, "left");
    if (ok && json_array_size(left) > 0) {
        json_object_set(scn_scene_merge_entry(merge), "left", left);
    }
    return ok;
}

static bool decide_contents(scn_scene_merge *merge, scn_db *db, scn_error *error) {
    scn_pending *pending = merge->pending;
    pending->revision = merge->terms->revision;
    pending->batch = scn_batch_of(pending->revision.batch);
    pending->db = db;
    scn_receipt receipt;
    if (!merge->terms->dry_run &&
        scn_batches_find(db, merge->target->id, pending->batch, &receipt)) {
        return scn_fail(error, SCN_BAD_INPUT, "that `batch` has been used already; choose another");
    }
    scn_scene_links(merge->target->scene);
    pending->linked = merge->is_applied = true;
    bool ok = (merge->terms->undoes.len > 0 ? undo : merge_contents)(merge, db, error);
    if (ok && has_effect(pending)) {
        report_contents(merge);
    }
    if (ok && has_effect(pending) && merge->place.archived && merge->target->archived) {
        note(merge, scn_str_format(&merge->arena,
                                   "it is archived on %.*s, and the changes are in it there",
                                   SCN_FMT(scn_branch_name_of(merge->terms->into))));
    }
    return ok;
}

static void report_addition(scn_scene_merge *merge, scn_db *db) {
    json_t *entry = scn_scene_merge_entry(merge);
    int64_t entities = merge->source->entities;
    scn_set_int(entry, "changes", entities);
    scn_set_int(entry, "created", entities);
    scn_set_str(entry, "summary",
                scn_str_format(&merge->arena, "%lld entit%s", (long long)entities,
                               entities == 1 ? "y" : "ies"));
    list_authors(merge, db);
}

bool scn_scene_merge_decide(scn_scene_merge *merge, scn_db *db, scn_error *error) {
    const scn_revision *revision = &merge->terms->revision;
    if (!merge->takes_part) {
        return true;
    }
    merge->record.time = revision->time;
    if (!merge->target) {
        report_addition(merge, db);
        return true;
    }
    if (merge->terms->undoes.len == 0) {
        merge_place(merge, db);
    }
    bool ok = !merge->has_changes || decide_contents(merge, db, error);
    bool moves = merge->place.archived != merge->target->archived ||
                 !scn_str_equal(merge->place.path, scn_room_path(merge->target));
    ok = ok && (!moves ||
                scn_room_check_unlocked(merge->target, revision->author, revision->time, error));
    return ok || scn_error_context(error, "%s", merge->source->name);
}

// A dry run.

static scn_blob *blob_of_diff(const scn_diff *diff) {
    scn_buf text = {0};
    scn_diff_write(diff, &text);
    scn_blob *blob = scn_blob_of_text(scn_buf_str(&text));
    scn_buf_free(&text);
    return blob;
}

// With its schema, so that it can be checked.
static scn_blob *blob_of_result(scn_scene_merge *merge, const scn_scene *scene, bool view) {
    scn_set_str(scn_scene_merge_entry(merge), "schema_text", scn_scene_schema(scene)->text);
    return (view ? scn_blob_of_view : scn_blob_of_scene)(scene);
}

static scn_blob *review_addition(scn_scene_merge *merge, scn_db *db, bool as_diff, bool view) {
    scn_scene *scene = scene_of(merge->source, db, NULL);
    scn_scene *empty = scene ? scn_three_way_empty_base(scene, NULL) : NULL;
    scn_blob *blob = NULL;
    if (empty) {
        scn_diff diff = {0};
        scn_diff_scenes(&diff, empty, scene, SCN_DIFF_BARE);
        json_object_set_new(scn_scene_merge_entry(merge), "entities", scn_list_entities(&diff));
        blob = as_diff ? blob_of_diff(&diff) : blob_of_result(merge, scene, view);
        scn_diff_free(&diff);
    }
    scn_scene_free(empty);
    scn_scene_free(scene);
    return blob;
}

scn_blob *scn_scene_merge_review(scn_scene_merge *merge, scn_db *db, bool as_diff, bool view) {
    static const scn_diff nothing = {0};
    if (!merge->target) {
        return review_addition(merge, db, as_diff, view);
    }
    json_t *entry = scn_scene_merge_entry(merge);
    if (!scn_has(entry, "entities")) {
        json_object_set_new(entry, "entities", scn_list_entities(&nothing));
    }
    if (view) {
        scn_add_conflict_values(entry);
    }
    return as_diff ? blob_of_diff(merge->pending ? &merge->pending->outcome.effects : &nothing)
                   : blob_of_result(merge, merge->target->scene, view);
}

void scn_scene_merge_roll_back(scn_scene_merge *merge) {
    if (merge->is_applied) {
        scn_outcome_roll_back(&merge->pending->outcome, merge->target->scene);
        merge->pending->linked = !merge->pending->outcome.schema_before;
        merge->is_applied = false;
    }
}

// Storing.

void scn_scene_merge_finalise(scn_scene_merge *merge) {
    if (merge->pending) {
        scn_pending_finalise(merge->pending);
    }
}

static bool makes_revision(const scn_scene_merge *merge) {
    return merge->pending && merge->pending->makes_revision;
}

bool scn_scene_merge_stage(scn_scene_merge *merge, scn_db *db) {
    return !makes_revision(merge) || scn_pending_stage(merge->pending, db);
}

void scn_scene_merge_write(scn_scene_merge *merge, scn_commit *commit) {
    if (!merge->takes_part) {
        return;
    }
    if (merge->terms->undoes.len > 0) {
        scn_merges_set_undone(commit->db, &merge->record, true);
    } else {
        scn_merges_put(commit->db, &merge->record);
    }
    if (merge->target) {
        scn_branches_touch(commit->db, merge->terms->into->id, merge->target->id);
        scn_images_share_names(commit->db, merge->source->id, merge->target->id);
    }
    if (makes_revision(merge)) {
        scn_pending_write(merge->pending, commit);
    }
}

void scn_scene_merge_publish(scn_scene_merge *merge) {
    scn_room *target = merge->target;
    merge->is_applied = false;
    if (!target || !merge->takes_part) {
        return;
    }
    target->untouched = false;
    if (makes_revision(merge)) {
        scn_room_forget_runs(target);
        scn_pending_publish(merge->pending);
        target->tip = target->head;
    }
}

void scn_scene_merge_free(scn_scene_merge *merge) {
    scn_scene_free(merge->loaded);
    json_decref(merge->entry);
    scn_arena_free(&merge->arena);
}
