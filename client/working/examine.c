// Reading the file, and judging what it holds. Nothing here is stored.
#include "client/platform/system.h"
#include "client/working/state.h"
#include "common/base/limits.h"
#include "common/check/fix.h"

#define WRITER_WAIT_MS 5000
#define WRITER_POLL_MS 25

static bool still_being_written(const scn_working *w, scn_error *error) {
    return scn_fail(error, SCN_CONFLICT,
                    "%s is still being written by another program; try again when that is done",
                    w->paths.file);
}

static bool read_once(scn_working *w, scn_error *error) {
    const char *file = w->paths.file;
    scn_file_info before;
    if (!scn_file_stat(file, &before, error)) {
        w->reread = true;
        w->changed_at = w->hash.text[0] ? scn_steady_ms() : w->changed_at;
        w->hash = (scn_file_hash){0};
        return false;
    }
    if (!before.is_file) {
        return scn_fail(error, SCN_BAD_INPUT, "%s is not an ordinary file", file);
    }
    if (!w->reread && scn_file_unchanged(&w->info, &before)) {
        return true;
    }
    w->reread = true;
    if (scn_file_has_writer(file)) {
        return still_being_written(w, error);
    }
    scn_buf bytes = {0};
    bool read = scn_file_read(file, SCN_MAX_SCENE_BYTES, &bytes, error) &&
                scn_file_stat(file, &w->info, error);
    if (read && (scn_file_has_writer(file) || !scn_file_unchanged(&before, &w->info))) {
        read = still_being_written(w, error);
    }
    if (read && !(w->hash.text[0] && scn_str_equal(scn_buf_str(&bytes), scn_buf_str(&w->bytes)))) {
        scn_buf old = w->bytes;
        w->bytes = bytes;
        bytes = old;
        w->hash = scn_hash_of(scn_buf_str(&w->bytes));
        w->changed_at = scn_steady_ms();
    }
    scn_buf_free(&bytes);
    w->reread = !read;
    return read;
}

bool scn_working_read(scn_working *w, scn_error *error) {
    int64_t deadline = scn_steady_ms() + (w->options.patient ? 0 : WRITER_WAIT_MS);
    while (!read_once(w, error)) {
        if (error->status != SCN_CONFLICT || scn_steady_ms() >= deadline) {
            return false;
        }
        scn_sleep_ms(WRITER_POLL_MS);
    }
    return true;
}

// The id that an entity's text spells, which is not its key when that id is repeated.
static scn_str spelled_id(const scn_scene *scene, const scn_entity *entity, scn_arena *arena) {
    return scn_node_text(
        scn_path_follow(scn_entity_parse(entity, arena), scn_scene_id_path(scene)));
}

// Whether every entity has one id, which is none of ours. A block pasted twice repeats one of ours.
static bool has_one_id(const scn_working *w, const scn_scene *scene) {
    if (!scn_scene_count(scene) || scn_scene_repeated_ids(scene) + 1 < scn_scene_count(scene)) {
        return false;
    }
    scn_arena arena = {0};
    size_t cursor = 0;
    scn_str id = spelled_id(scene, scn_scene_next(scene, &cursor), &arena);
    bool one = scn_scene_count(scene) > 1 || w->record.one_id;
    for (const scn_entity *entity; one && (entity = scn_scene_next(scene, &cursor));) {
        one = scn_str_equal(id, spelled_id(scene, entity, &arena));
    }
    // A scene that was published with one entity kept the editor's id for it.
    const scn_entity *ours = scn_scene_find(w->memory.latest, id);
    if (one && ours) {
        scn_str name = scn_scene_name_of(scene, ours, &arena);
        size_t namesakes = 0;
        cursor = 0;
        for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor));) {
            namesakes += scn_str_equal(name, scn_scene_name_of(scene, entity, &arena));
        }
        one = scn_scene_count(scene) > 1 && namesakes < 2;
    }
    scn_arena_free(&arena);
    return one;
}

// Every entity that the editor may hold, as `first` has it if it does.
static scn_scene *every_entity(const scn_memory *memory, size_t first) {
    scn_scene *all = scn_memory_version(memory, first);
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(memory->latest, &cursor));) {
        if (!scn_scene_find(all, scn_entity_id(entity))) {
            scn_step step = scn_scene_put(all, entity);
            scn_step_release(&step);
        }
    }
    for (size_t k = 0; k < memory->steps.count; k++) {
        for (size_t i = 0; i < memory->steps.items[k].count; i++) {
            const scn_entity *entity = memory->steps.items[k].items[i].entity;
            if (entity && !scn_scene_find(all, scn_entity_id(entity))) {
                scn_step step = scn_scene_put(all, entity);
                scn_step_release(&step);
            }
        }
    }
    return all;
}

static size_t count_differing(const scn_scene *a, const scn_scene *b) {
    scn_strs ids = {0};
    scn_differing_ids(a, b, &ids);
    free(ids.items);
    return ids.count;
}

// A colleague may have renamed an entity, so the names of the last save and of the latest version
// are both tried. The pairing that leaves fewer entities changed wins.
static scn_scene *pair_by_name(const scn_memory *memory, const scn_scene *scene, scn_error *error) {
    size_t versions[] = {0, memory->steps.count};
    scn_scene *best = NULL;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < (memory->steps.count ? 2 : 1); i++) {
        scn_scene *reference = every_entity(memory, versions[i]);
        scn_scene *paired = scn_adopt_ids(scene, reference, NULL, error);
        size_t differing = paired ? count_differing(reference, paired) : SIZE_MAX;
        scn_scene_free(reference);
        scn_scene_free(differing < fewest ? best : paired);
        best = differing < fewest ? paired : best;
        fewest = differing < fewest ? differing : fewest;
    }
    return best;
}

scn_scene *scn_working_parse(scn_working *w, scn_str bytes, bool *paired, scn_error *error) {
    scn_read_options options = {
        .file = w->paths.file, .like = w->memory.latest, .allow_repeated_ids = true};
    scn_scene *scene = scn_scene_read(bytes, &options, error);
    *paired = scene && has_one_id(w, scene);
    if (!scene || (!*paired && !scn_scene_repeated_ids(scene))) {
        return scene;
    }
    options.allow_repeated_ids = false; // for the error that names both lines
    scn_scene *result =
        *paired ? pair_by_name(&w->memory, scene, error) : scn_scene_read(bytes, &options, error);
    scn_scene_free(scene);
    return result;
}

void scn_candidate_free(scn_candidate *candidate) {
    scn_scene_free(candidate->save.scene);
    scn_verdict_free(&candidate->verdict);
    *candidate = (scn_candidate){0};
}

static void make_candidate(scn_working *w, scn_str bytes, scn_file_hash hash, bool fresh) {
    scn_candidate *candidate = &w->candidate;
    scn_save *save = &candidate->save;
    scn_candidate_free(candidate);
    candidate->hash = hash;
    *save = (scn_save){.file = w->paths.file, .fresh = fresh};
    if (!scn_hash_equal(hash, w->record.editing)) {
        save->unwritten = (size_t)w->record.unwritten;
    }
    save->scene = scn_working_parse(w, bytes, &save->paired, &candidate->refusal);
    if (save->scene && !scn_judge(&w->memory, save, &candidate->verdict, &candidate->refusal)) {
        scn_scene_free(save->scene);
        save->scene = NULL;
    }
}

bool scn_working_examine(scn_working *w, scn_str bytes, scn_file_hash hash, bool fresh,
                         scn_error *error) {
    if (!scn_record_load_versions(w, error)) {
        return false;
    }
    scn_candidate *candidate = &w->candidate;
    if (!scn_hash_equal(candidate->hash, hash) || candidate->save.fresh != fresh) {
        make_candidate(w, bytes, hash, fresh);
    }
    return candidate->save.scene ||
           scn_fail(error, candidate->refusal.status, "%s", candidate->refusal.message);
}

// Whether the candidate, were it a past revision, would take back someone else's work unasked.
static bool would_hurt(scn_working *w) {
    const scn_candidate *candidate = &w->candidate;
    const scn_diff *edits = &candidate->verdict.edits;
    if (!edits->changes.count || candidate->verdict.only_own || scn_news_foreign_revision(w) <= 1) {
        return false;
    }
    // Someone who says that an edit is fresh, and changes one entity, means it.
    return !candidate->save.fresh ||
           !scn_str_equal(edits->changes.items[0].entity,
                          edits->changes.items[edits->changes.count - 1].entity);
}

scn_accident scn_working_accident(scn_working *w) {
    const scn_candidate *candidate = &w->candidate;
    const scn_verdict *verdict = &candidate->verdict;
    bool answered = scn_hash_equal(w->answered, candidate->hash);
    if (scn_hash_equal(candidate->hash, w->record.editing) || !verdict->edits.changes.count) {
        return SCN_ACCIDENT_NONE;
    }
    if (w->record.no_base) {
        return answered && w->past_revision ? SCN_ACCIDENT_NONE : SCN_ACCIDENT_UNKNOWN_BASE;
    }
    if (verdict->accident) {
        return verdict->accident;
    }
    bool past =
        answered ? w->past_revision && w->past_revision < scn_news_foreign_revision(w)
                 : scn_memory_has_mark(&w->memory, SCN_MARK_FILE, scn_str_of(candidate->hash.text));
    if ((past && would_hurt(w)) ||
        scn_edits_repeat(scn_scene_schema(w->memory.latest), &verdict->edits, &w->record.suspect)) {
        return SCN_ACCIDENT_PAST_REVISION;
    }
    return SCN_ACCIDENT_NONE;
}

bool scn_working_needs_answer(scn_working *w) {
    const scn_candidate *candidate = &w->candidate;
    if (scn_hash_equal(w->answered, candidate->hash) ||
        scn_hash_equal(candidate->hash, w->record.editing)) {
        return false;
    }
    if (w->record.no_base) {
        return candidate->verdict.edits.changes.count > 0;
    }
    return !scn_working_accident(w) && would_hurt(w);
}
