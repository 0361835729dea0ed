// A scene: entities keyed by id, in the file's order, plus the keys outside the entity list. An
// entity is its source text, immutable and shared between scenes and threads by counting owners.
// One scene is used by one thread at a time; give another thread a copy.
#ifndef SCN_SCENE_SCENE_H
#define SCN_SCENE_SCENE_H

#include "common/dialect/id_style.h"
#include "common/schema/schema.h"

typedef struct scn_links scn_links;
typedef struct scn_entity scn_entity;
typedef struct scn_scene scn_scene;

// The keys outside the entity list are held as the entity SCN_SETTINGS_ID. In its text the list is
// empty, or null or missing while there are no entities: adding the first may respell it. It can be
// found and replaced, but is neither counted nor walked.

// Both are valid for as long as the entity is.
scn_str scn_entity_id(const scn_entity *entity);
scn_str scn_entity_text(const scn_entity *entity);
// The id that the text holds: where ids repeat, the one above has a name after it.
scn_str scn_entity_written_id(const scn_entity *entity);
// The entity's map, with offsets into its text. Cannot fail: the text was parsed when it was made.
const scn_node *scn_entity_parse(const scn_entity *entity, scn_arena *arena);
scn_entity *scn_entity_retain(const scn_entity *entity); // NULL is allowed
void scn_entity_release(scn_entity *entity);             // NULL is allowed
// An entity again from its id and the text that scn_entity_text gave, as a store keeps them.
scn_entity *scn_entity_from_text(scn_str id, scn_str text, scn_error *error);

typedef struct scn_read_options {
    const char *file;         // for messages, and to pick a schema by its extension
    const scn_schema *schema; // NULL: that of `like`, or else what pick_schema.h chooses
    // For a scene that was stored with its dialect: nothing is then guessed. Without it, the
    // dialect is that of `schema` or `like`, if they have one, and whatever the file adds to it.
    scn_str dialect;
    // An earlier version. Entities with the same bytes are shared with it and not parsed again.
    const scn_scene *like;
    // Without this, a repeated id is an error that names both lines and `scenesync fix`. With it,
    // such entities are keyed "ID/Name" ("ID/Name#2" for the next of that name), paired with those
    // of `like` as well as can be, and their text is left alone.
    bool allow_repeated_ids;
    // The buffer that the bytes lie in, if the caller has no more use for them. A large scene may
    // then keep it in place of a copy, and leave it empty.
    scn_buf *spare;
} scn_read_options;

// Copies what it needs from `bytes`. A file is read whole or refused, never as a smaller scene. A
// second thread helps with a large one.
scn_scene *scn_scene_read(scn_str bytes, const scn_read_options *options, scn_error *error);
// Fails for a file that has no entity list and is not plainly an empty scene either, so that all of
// it was taken for settings. `file` may be NULL, and then the message names no line.
bool scn_scene_is_recognised(const scn_scene *scene, const char *file, scn_error *error);
// Appends the file. A scene that was not changed gives the bytes that were read.
void scn_scene_write(const scn_scene *scene, scn_buf *out);
// The same bytes piece by piece, until `sink` returns false.
bool scn_scene_stream(const scn_scene *scene, bool (*sink)(void *context, scn_str piece),
                      void *context);
// Whether it writes exactly these bytes.
bool scn_scene_is_text(const scn_scene *scene, scn_str bytes);
// Shares every entity, so it costs a pointer each.
scn_scene *scn_scene_copy(const scn_scene *scene);
void scn_scene_free(scn_scene *scene); // NULL is allowed

size_t scn_scene_count(const scn_scene *scene);
// About the size of the file, without writing it.
size_t scn_scene_bytes(const scn_scene *scene);
// Borrowed until the scene next changes; NULL when there is none.
const scn_entity *scn_scene_find(const scn_scene *scene, scn_str id);
// Walks the entities in order: start with *cursor 0, and stop at NULL.
const scn_entity *scn_scene_next(const scn_scene *scene, size_t *cursor);
// The same, passing over those that it shares with `other`. For a copy, or a scene that was read
// like the other, each of those costs one comparison, whatever the order.
const scn_entity *scn_scene_next_unshared(const scn_scene *scene, const scn_scene *other,
                                          size_t *cursor);
// The entity before or after this one; NULL at the end.
const scn_entity *scn_scene_beside(const scn_scene *scene, const scn_entity *entity, bool after);
// How many entities were keyed by name because their id is repeated.
size_t scn_scene_repeated_ids(const scn_scene *scene);

// What was declared, completed by the scene's dialect. Borrowed until the scene next changes.
const scn_schema *scn_scene_schema(const scn_scene *scene);
// A schema that has a dialect brings it along. For any other, the dialect is found afresh.
void scn_scene_set_schema(scn_scene *scene, const scn_schema *schema);
// What has been worked out from the scene, as text to store and to send (docs/schemas.md).
scn_str scn_scene_dialect(const scn_scene *scene);
// Sets exactly this one, or fails and changes nothing.
bool scn_scene_set_dialect(scn_scene *scene, scn_str text, scn_error *error);
// Believes whatever is shaped like a hierarchy, since a broken one gives no evidence. For check and
// fix, on a copy that nothing is merged into.
void scn_scene_assume_hierarchy(scn_scene *scene);
bool scn_has_hazel_extension(const char *file); // NULL is allowed
// Where the entity list is in the settings, and the id in an entity.
scn_path scn_scene_list_path(const scn_scene *scene);
scn_path scn_scene_id_path(const scn_scene *scene);
// An id in the scene's style that none of its entities has.
scn_str scn_scene_new_id(const scn_scene *scene, scn_arena *arena);
// The node that names an entity, given its parsed map, and the way there; NULL when it has no
// name. `path` may be NULL.
const scn_node *scn_scene_name_node(const scn_scene *scene, const scn_node *root, scn_arena *arena,
                                    scn_path *path);
// The name, or an empty string.
scn_str scn_scene_name_of(const scn_scene *scene, const scn_entity *entity, scn_arena *arena);

// A copy in which each entity, in order, has the id at its index in `ids`, or the one in its text
// where that is empty. Fails unless they are then distinct. Links are left as they are.
scn_scene *scn_scene_with_ids(const scn_scene *scene, const scn_str *ids, scn_error *error);

// What follows is for the merge engine: everything else changes a scene through apply.h.

// A new entity in the scene's style. Fails when `root` is not a map that holds `id` as its id, or
// is past a limit. `*parsed` is the new entity's map, in `arena`.
scn_entity *scn_entity_make(const scn_scene *scene, scn_str id, const scn_node *root,
                            scn_arena *arena, const scn_node **parsed, scn_error *error);
// A new entity that is `entity` with one splice, whose container came from scn_entity_parse. Fails
// when that would change its id, put entities into the settings, or pass a limit.
scn_entity *scn_entity_splice(const scn_scene *scene, const scn_entity *entity,
                              const scn_splice *splice, scn_arena *arena, const scn_node **parsed,
                              scn_error *error);

// One entity replaced, added (`before` is NULL) or removed (`after` is NULL). Owns both.
typedef struct scn_step {
    scn_entity *before;
    scn_entity *after;
    size_t position; // where it stood, so that undoing a removal restores the order
    // The text around the entities as it was, if the step changed that.
    struct scn_envelope *envelope;
    uint32_t *order; // of all entities as it was, if the step changed that and nothing else
} scn_step;

// Each takes constant time, and the scene retains what it keeps. A new id goes last.
scn_step scn_scene_put(scn_scene *scene, const scn_entity *entity);
// The same, but a new id goes after the entity `previous`, or first if that is NULL.
scn_step scn_scene_put_after(scn_scene *scene, const scn_entity *entity,
                             const scn_entity *previous);
scn_step scn_scene_remove(scn_scene *scene, scn_str id);
// `ids` names every entity once. To all appearances the step replaces the settings by themselves.
scn_step scn_scene_reorder(scn_scene *scene, const scn_str *ids);
// Undoes the latest step that has not been undone; the scene then writes the bytes it wrote before.
void scn_scene_undo(scn_scene *scene, const scn_step *step);
void scn_step_release(scn_step *step);

// Whether a reader of the scene's file would find the list and the ids where they are. Steps can
// leave too little to tell by, as when a list under an unusual key loses its last entity.
bool scn_scene_round_trips(const scn_scene *scene, scn_error *error);

// Who points at whom (links.h). Built on first use by parsing every entity, then kept up to date;
// a copy starts without it.
scn_links *scn_scene_links(scn_scene *scene);

#endif
