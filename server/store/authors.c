#include "server/store/authors.h"

#include "protocol/json.h"
#include "server/store/batches.h"
#include "server/store/scenes.h"

// Merges that came back after a restore are named by clients, and could lead in a circle.
#define MAX_MERGES_FOLLOWED 16
#define MAX_AUTHORS 32

typedef struct step {
    scn_author_search *search;
    bool found;
    json_t *notes; // of the merge that it found
} step;

static json_t *notes_of_merge(const scn_revision *revision) {
    return scn_str_is(revision->kind, "merge")
               ? json_loadb(revision->notes.ptr, revision->notes.len, JSON_ALLOW_NUL, NULL)
               : NULL;
}

static bool take(void *context, const scn_revision *revision, const scn_diff *changes) {
    step *state = context;
    scn_author_search *search = state->search;
    search->large_revisions += revision->blob != 0;
    for (size_t i = 0; !state->found && i < changes->changes.count; i++) {
        const scn_change *change = &changes->changes.items[i];
        state->found = scn_path_within(change->path, search->path) ||
                       (change->kind != SCN_ORDER && scn_path_within(search->path, change->path));
    }
    if (state->found) {
        search->author = scn_str_copy(search->arena, revision->author);
        search->time = revision->time;
        state->notes = notes_of_merge(revision);
    }
    return !state->found;
}

static bool take_publisher(scn_author_search *search, int64_t scene) {
    scn_revision first;
    bool found = search->or_publisher && scn_revisions_floor(search->db, scene) == 1 &&
                 scn_revisions_find(search->db, scene, 1, &first);
    if (found) {
        search->author = scn_str_copy(search->arena, first.author);
        search->time = first.time;
    }
    return found;
}

// By its batch, since a restore may have given the revision another number.
static scn_scene_span source_of(scn_db *db, const json_t *merged) {
    int64_t scene = scn_scenes_with_uid(db, scn_get_str(merged, "scene"));
    scn_receipt receipt;
    return scene && scn_batches_find(db, scene, scn_batch_of(scn_get_str(merged, "source")),
                                     &receipt)
               ? (scn_scene_span){scene, receipt.revision}
               : (scn_scene_span){0};
}

void scn_authors_find(scn_author_search *search, scn_scene_span history) {
    scn_str branch = {0};
    for (int depth = 0; history.scene && depth < MAX_MERGES_FOLLOWED; depth++) {
        step state = {.search = search};
        scn_revision_filter filter = {history.scene, history.last, .entity = search->entity,
                                      .latest_only = true};
        scn_revisions_search(search->db, &filter, take, &state);
        if (state.found || take_publisher(search, history.scene)) {
            search->branch = branch;
        }
        const json_t *merged = json_object_get(state.notes, "merged");
        history = merged ? source_of(search->db, merged) : (scn_scene_span){0};
        branch = scn_str_copy(search->arena, scn_get_str(merged, "branch"));
        json_decref(state.notes);
    }
}

static void add_author(scn_table *authors, scn_str author, scn_arena *arena) {
    if (authors->count < MAX_AUTHORS && !scn_table_get(authors, author)) {
        scn_table_put(authors, scn_str_copy(arena, author), authors);
    }
}

void scn_authors_list(scn_db *db, scn_scene_span history, int64_t after, scn_str except,
                      scn_arena *arena, scn_table *authors) {
    scn_rows *rows = scn_revisions_forward(db, history.scene, after + 1, history.last);
    for (scn_revision revision; scn_revisions_next(db, rows, &revision);) {
        json_t *notes = notes_of_merge(&revision);
        const json_t *merged = json_object_get(notes, "merged");
        const json_t *theirs = scn_str_equal(scn_get_str(merged, "branch"), except)
                                   ? NULL
                                   : json_object_get(merged, "authors");
        for (size_t i = 0; i < json_array_size(theirs); i++) {
            add_author(authors, scn_json_str(json_array_get(theirs, i)), arena);
        }
        if (!merged && revision.changes > 0) {
            add_author(authors, revision.author, arena);
        }
        json_decref(notes);
    }
}
