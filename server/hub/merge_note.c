#include "server/hub/merge_note.h"

#include "server/hub/branch.h"

#define MAX_NOTE_BYTES ((size_t)16 << 10)

json_t *scn_merge_note_new(const scn_merge_record *merge, const scn_room *source, json_t *authors) {
    json_t *note = json_object();
    scn_set_str(note, "branch", scn_branch_name_of(source->project));
    json_object_set(note, "authors", authors);
    scn_set_text(note, "scene", source->uid);
    scn_set_str(note, "batch", merge->batch);
    scn_set_str(note, "source", merge->source_batch);
    scn_set_str(note, "checksum", merge->checksum);
    scn_set_str(note, "follows", merge->follows);
    return note;
}

// A merge from before the fork was between other scenes.
json_t *scn_merge_note_of_undo(const scn_room *room, const scn_revision *undone) {
    json_t *notes = json_loadb(undone->notes.ptr, undone->notes.len, JSON_ALLOW_NUL, NULL);
    json_t *note = undone->number > room->fork ? json_copy(json_object_get(notes, "merged")) : NULL;
    if (note) {
        scn_set_bool(note, "undone", !scn_get_bool(note, "undone", false));
    }
    json_decref(notes);
    return note;
}

// The branch that the two scenes are twins by.
static scn_str branch_of(const json_t *note, const scn_room *room) {
    return room->project->main ? scn_branch_name_of(room->project) : scn_get_str(note, "branch");
}

json_t *scn_merge_note_recover(const scn_room *room, const json_t *sent) {
    scn_str source = scn_get_str(sent, "branch");
    bool from_main = scn_str_is(source, SCN_MAIN_BRANCH);
    if (!room->project || !scn_check_branch_name(source, NULL) ||
        from_main != (room->project->main != NULL) ||
        json_dumpb(sent, NULL, 0, JSON_COMPACT) > MAX_NOTE_BYTES) {
        return NULL;
    }
    // Blame reads the scene that it names, so that is not the client's to choose.
    json_t *note = json_deep_copy(sent);
    scn_set_text(note, "scene", scn_twin_uid(scn_str_of(room->uid), branch_of(note, room)).text);
    return note;
}

static scn_merge_record record_of(const json_t *note, const scn_room *room, scn_arena *arena) {
    bool is_update = room->project->main != NULL;
    scn_branch_name name = {scn_str_of(scn_main_of(room->project)->name), branch_of(note, room)};
    return (scn_merge_record){
        .branch = scn_join_branch_name(arena, name),
        .scene = is_update ? scn_str_of(room->uid) : scn_get_str(note, "scene"),
        .batch = scn_get_str(note, "batch"),
        .is_update = is_update,
        .source_batch = scn_get_str(note, "source"),
        .checksum = scn_get_str(note, "checksum"),
        .follows = scn_get_str(note, "follows"),
    };
}

bool scn_merge_keeps_its_values(const scn_room *room, const scn_revision *revision, scn_db *db) {
    json_t *note =
        scn_str_is(revision->kind, "merge") ? scn_merge_note_of_undo(room, revision) : NULL;
    if (!note) {
        return false;
    }
    scn_arena arena = {0};
    scn_merge_record record = record_of(note, room, &arena);
    bool keeps = !scn_merges_is_followed_back(db, &record);
    scn_arena_free(&arena);
    json_decref(note);
    return keeps;
}

void scn_merge_note_write(const json_t *note, const scn_room *room, int64_t time, scn_db *db) {
    scn_arena arena = {0};
    scn_merge_record record = record_of(note, room, &arena);
    record.time = time;
    if (scn_has(note, "undone")) {
        scn_merges_set_undone(db, &record, scn_get_bool(note, "undone", false));
    } else {
        scn_merges_put(db, &record);
    }
    scn_arena_free(&arena);
}
