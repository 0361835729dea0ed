#include "client/workspace/opening.h"

#include "client/platform/paths.h"

scn_tracked *scn_opening_open(const scn_workspace_context *context,
                              const scn_project_member *member, const scn_working_options *options,
                              scn_error *error) {
    char *file = scn_workspace_file_of(context, member);
    char *shown = scn_filepath_display(file);
    scn_arena arena = {0};
    scn_tracked_place place = scn_project_place(context->folder, member->key, shown, &arena);
    scn_tracked *tracked = scn_tracked_open_at(&place, options, error);
    scn_arena_free(&arena);
    free(shown);
    free(file);
    return tracked;
}

// A file that is tracked by itself brings its versions and its unsent work along.
static bool take_in_or_clone(const scn_workspace_context *context, const scn_project_member *member,
                             const scn_working_options *options, bool clones_later,
                             scn_tracked **tracked, scn_error *error) {
    scn_tracked *alone = scn_tracked_open_alone(scn_tracked_file(*tracked), NULL, NULL);
    if (!alone) {
        return clones_later || scn_tracked_start_clone(*tracked, member->uid, error);
    }
    scn_replica_status status =
        scn_replica_get_status(scn_working_replica(scn_tracked_working(alone)));
    if (strcmp(status.uid, member->uid) != 0) {
        scn_fail(
            error, SCN_EXISTS,
            "the project has a scene at this path, but the file is tracked as \"%s\"; move it, "
            "or run `scenesync untrack` on it",
            status.name);
        scn_tracked_close(alone);
        return false;
    }
    scn_arena arena = {0};
    const char *file = scn_str_copy(&arena, scn_str_of(scn_tracked_file(*tracked))).ptr;
    scn_tracked_place place = scn_project_place(context->folder, member->key, file, &arena);
    scn_tracked_close(*tracked);
    *tracked = scn_tracked_move_to(alone, &place, error)
                   ? scn_opening_open(context, member, options, error)
                   : NULL;
    scn_arena_free(&arena);
    return *tracked != NULL;
}

bool scn_opening_start(const scn_workspace_context *context, const scn_project_member *member,
                       const scn_working_options *options, bool clones_later, scn_tracked **tracked,
                       scn_error *error) {
    if (scn_replica_get_status(scn_working_replica(scn_tracked_working(*tracked))).name[0]) {
        return true;
    }
    if (member->listed.path) {
        return take_in_or_clone(context, member, options, clones_later, tracked, error);
    }
    scn_arena arena = {0};
    bool ok = scn_tracked_start_publish(
        *tracked, scn_workspace_name_at(context, member->here, &arena), context->schema, error);
    scn_arena_free(&arena);
    return ok;
}
