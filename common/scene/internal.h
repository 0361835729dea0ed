// How a scene is held, for the files of this folder alone. docs/scenes.md gives the picture.
#ifndef SCN_SCENE_INTERNAL_H
#define SCN_SCENE_INTERNAL_H

#include "common/base/table.h"
#include "common/scene/scene.h"
#include "common/yaml/encoding.h"
#include "common/yaml/parse.h"

// What an entity is made of. All but `id` and `text` are nearly always empty.
typedef struct scn_piece {
    scn_str id;
    // Parses alone: a block list of one item with the comments around it, or a map in braces.
    scn_str text;
    // Where the file has aliases of anchors outside the entity: the text as the file spells it,
    // and a YAML map from those names to their values.
    scn_str spelling;
    scn_str borrowed;
    // In a list in brackets, what lies between the entity and the commas around it.
    scn_str lead;
    scn_str trail;
    bool plain;       // scn_parse_plain reads the text
    size_t key_slash; // where the id is "ID/Name", the offset of that slash; else 0
} scn_piece;

// A file's bytes, in which entities that were read from it have their text. It goes with the last.
typedef struct scn_backing {
    scn_refs refs;
    scn_buf bytes;
} scn_backing;

void scn_backing_release(scn_backing *backing); // NULL is allowed

scn_entity *scn_entity_new(const scn_piece *piece);
// The same, with the text left where it is. The entity takes over one hold on `backing`.
scn_entity *scn_entity_new_in(scn_backing *backing, const scn_piece *piece);
scn_piece scn_entity_piece(const scn_entity *entity);
// scn_hierarchy_words of its text. A reader that will need them notes them while it has the text at
// hand, before it lets anyone else have the entity.
unsigned scn_entity_words(const scn_entity *entity);
void scn_entity_note_words(scn_entity *entity);
// The entity's map, given the root of its text; NULL when that is not one entity.
const scn_node *scn_piece_map(const scn_node *root);
// Parses `text` and sets `plain`. Returns the root.
const scn_node *scn_piece_parse(scn_piece *piece, scn_arena *arena, int nesting, scn_error *error);
// Sets `text` from `spelling` and `borrowed`, and forgets both when no alias is borrowed any more.
bool scn_piece_resolve(scn_piece *piece, scn_arena *arena);

// A file that lacks the key of the list or the dash of its only entity is held as if it had them.
typedef struct scn_omissions {
    bool key;
    bool dash;
} scn_omissions;

// The text around the entities.
typedef struct scn_envelope {
    scn_entity *settings;
    // While there are entities, they are written in place of these bytes of the settings.
    size_t cut_start;
    size_t cut_end;
    size_t column; // of the dashes
    bool flow;     // the list is in brackets
    bool trailing_comma;
    scn_omissions omitted;
    size_t missing_break; // the length of the final line break, when the file lacks it
} scn_envelope;

// Entities are a doubly linked list through an array. Slot 0 is its head, and stands for "none".
typedef struct scn_slot {
    scn_entity *entity;
    uint32_t previous;
    uint32_t next;
} scn_slot;

struct scn_scene {
    scn_envelope envelope;
    scn_encoding encoding;
    SCN_VECTOR(scn_slot) slots;
    uint32_t free_slot; // the first of a chain through `next`
    scn_table index;    // from id to slot
    size_t bytes;
    size_t keyed;     // entities whose id is repeated
    size_t borrowers; // entities with aliases of anchors outside them
    scn_schema *schema;
    scn_links *links;
    // The style depends on the present text alone, so that a scene and the same scene written and
    // read again take later changes alike.
    scn_style style;
    scn_path list_path;
    scn_path id_path;
    scn_arena arena; // for the paths
};

// Has no settings yet.
scn_scene *scn_scene_new(const scn_schema *schema);
// The text around the entities, ready for scn_scene_append to fill with them or their like.
scn_scene *scn_scene_without_entities(const scn_scene *scene);
// 0 when no entity has that id.
uint32_t scn_scene_slot(const scn_scene *scene, scn_str id);
// Takes over the caller's hold on `entity`. False, taking nothing, when its id is there already.
bool scn_scene_append(scn_scene *scene, scn_entity *entity);
// Fills a scene that has no entities, starting from the index of `like`, in which `shared` gives
// the slot of each entity that it has too. Takes them all over, or none if an id is repeated.
bool scn_scene_fill_like(scn_scene *scene, const scn_scene *like, scn_entity *const *entities,
                         const uint32_t *shared, size_t count);
// Gives the entities that were appended back to the caller.
void scn_scene_forget_entities(scn_scene *scene);
// Takes over the caller's hold on `schema`, and looks for no dialect.
void scn_scene_take_schema(scn_scene *scene, scn_schema *schema);

static inline const scn_entity *scn_scene_first(const scn_scene *scene) {
    return scene->slots.items[scene->slots.items[0].next].entity;
}

static inline const scn_entity *scn_scene_last(const scn_scene *scene) {
    return scene->slots.items[scene->slots.items[0].previous].entity;
}

static inline bool scn_is_settings(scn_str id) {
    return scn_str_equal(id, SCN_STR(SCN_SETTINGS_ID));
}

#endif
