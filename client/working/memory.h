// What a working copy remembers: the editor's last save, and each version written to the file
// since. The editor holds one of them. The latest is a scene, and each earlier one a step back from
// the next, so a version costs only the entities that changed. Nothing here touches a file.
#ifndef SCN_WORKING_MEMORY_H
#define SCN_WORKING_MEMORY_H

#include "common/scene/scene.h"

// Past either bound the oldest written version is forgotten. The last save never is.
#define SCN_MAX_VERSIONS 2000
#define SCN_MAX_VERSION_BYTES ((size_t)8 << 20)
#define SCN_MAX_MARKS 4096

// Where version 0 came from. These numbers are stored.
typedef enum scn_origin {
    SCN_ORIGIN_CLONED = 0,
    SCN_ORIGIN_FOUND = 1,     // published or adopted: who wrote it is not known
    SCN_ORIGIN_SAVED = 2,     // a save that kept the order of the entities, as a text editor does
    SCN_ORIGIN_REORDERED = 3, // a save that did not, and so came from a scene editor
} scn_origin;

// An entity as one version had it, before the next changed it. Owns both.
typedef struct scn_former {
    scn_buf id;
    scn_entity *entity; // NULL when that version lacked it
} scn_former;

typedef SCN_VECTOR(scn_former) scn_step_back;

// Zero is a memory of nothing, fit only to be reset or freed.
typedef struct scn_memory {
    scn_scene *latest;               // version `steps.count`
    SCN_VECTOR(scn_step_back) steps; // steps[k] leads from version k + 1 to version k
    // Leads from version 0 to an earlier save, which the editor still holds if all saves since came
    // from some other program, such as a text editor. Empty when there is no such doubt.
    scn_step_back earlier_save;
    scn_origin origin;
    bool has_gap;               // versions between 0 and 1 were forgotten
    SCN_VECTOR(uint64_t) marks; // oldest first
} scn_memory;

// Both take over the scene. The first makes it version 0 and the only one; marks stay.
void scn_memory_reset(scn_memory *memory, scn_scene *scene, scn_origin origin);
void scn_memory_add(scn_memory *memory, scn_scene *written);
// As the first, and keeps the earlier save, or else the present version 0, as the earlier save.
void scn_memory_reset_in_doubt(scn_memory *memory, scn_scene *scene, scn_origin origin);
// The same memory with the earlier save as its version 0. It borrows all but `steps.items`.
scn_memory scn_memory_from_earlier_save(const scn_memory *memory);
// A new scene. Entities that later versions removed come last.
scn_scene *scn_memory_version(const scn_memory *memory, size_t version);
void scn_memory_free(scn_memory *memory);

// A mark is a fact that outlives the versions, kept as a hash. These letters are part of it.
typedef enum scn_mark_kind {
    SCN_MARK_OWN_EDIT = 'e',  // this copy gave a place that value
    SCN_MARK_DELETED = 'd',   // a save deleted the entity that is this on one line
    SCN_MARK_KNOWN_KEY = 'k', // the editor knows the component with that path
    SCN_MARK_FILE = 'f',      // the file once had the bytes with that hash
} scn_mark_kind;

void scn_memory_mark(scn_memory *memory, scn_mark_kind kind, scn_str fact);
bool scn_memory_has_mark(const scn_memory *memory, scn_mark_kind kind, scn_str fact);

// Everything but `latest`, which is stored as the file that it is.
void scn_memory_encode(const scn_memory *memory, scn_buf *out);
// Takes over `latest`, even on failure.
bool scn_memory_decode(scn_memory *memory, scn_scene *latest, scn_str bytes, scn_error *error);

// Appends the ids, borrowed from the scenes, whose entities are not the same bytes in both.
void scn_differing_ids(const scn_scene *a, const scn_scene *b, scn_strs *ids);

#endif
