// What a working copy remembers of its file: the editor's last save, and each version that the file
// has had since. The editor holds one of them. The latest is a scene, and each earlier one a step
// back from the next, so a version costs only the entities that changed. Nothing here touches a
// file.
#ifndef SCN_SAVES_VERSIONS_H
#define SCN_SAVES_VERSIONS_H

#include "client/saves/signature.h"

// Past either bound the oldest quarter is forgotten. The last save never is.
#define SCN_MAX_VERSIONS 2000
#define SCN_MAX_VERSION_BYTES ((size_t)8 << 20)
#define SCN_MAX_FACTS 4096

// Of a file's bytes, in hex. Empty stands for no file.
typedef struct scn_file_hash {
    char text[33];
} scn_file_hash;

scn_file_hash scn_hash_of(scn_str bytes);
scn_file_hash scn_hash_of_scene(const scn_scene *scene); // of what it writes
bool scn_hash_equal(scn_file_hash a, scn_file_hash b);

// Where a version came from. These numbers are stored.
typedef enum scn_origin {
    SCN_ORIGIN_CLONED = 0,
    SCN_ORIGIN_FOUND = 1,     // published or adopted: who wrote it is not known
    SCN_ORIGIN_SAVED = 2,     // a save that kept the order of the entities, and may be anyone's
    SCN_ORIGIN_REORDERED = 3, // a save that did not, and so came from a scene editor
    SCN_ORIGIN_WRITTEN = 4,   // by a sync or an editing command
    SCN_ORIGIN_REPLACED = 5,  // by an edit marked fresh, or by a file that was confirmed
    SCN_ORIGIN_TEXT = 6,      // a save that kept the order of a version which we had just written
    SCN_ORIGIN_GIT = 7,
} scn_origin;

// An entity as one version had it, before the next changed it. Owns both.
typedef struct scn_former {
    scn_buf id;
    scn_entity *entity; // NULL when that version lacked it
} scn_former;

typedef SCN_VECTOR(scn_former) scn_step_back;

typedef struct scn_version {
    int64_t number; // counts up from 1, and is never used twice
    scn_origin origin;
    int64_t revision; // the server's that it was made from
    bool is_revision; // and it holds nothing else, so that it can be fetched again
    scn_signature order;
    bool has_own_order; // we gave it that order, or gave it to the version that it was saved from
    scn_file_hash file; // of the bytes that the file had; the caller sets it
    char *spares;       // see scn_spares_attach; owned, and may be NULL
    scn_step_back step; // leads here from the next version; empty in the latest
    bool stored;        // cleared whenever any of this changes
} scn_version;

// What saves have shown of how the editor orders entities. These numbers are stored.
typedef enum scn_ordering {
    SCN_ORDERING_UNKNOWN = 0,
    SCN_ORDERING_KEEPS = 1,
    SCN_ORDERING_REVERSES = 2,
} scn_ordering;

// Zero remembers nothing, and is fit only to be reset or freed.
typedef struct scn_versions {
    scn_scene *latest;
    SCN_VECTOR(scn_version) list; // oldest first
    // An earlier save, whose step leads from the first of the list. The editor still holds it if
    // all saves since came from some other program. Its number is 0 when there is no such doubt.
    scn_version earlier_save;
    bool has_gap; // versions between the first two were forgotten
    scn_ordering ordering;
    SCN_VECTOR(uint64_t) facts; // oldest first
    bool facts_stored;
} scn_versions;

static inline scn_version *scn_versions_last(const scn_versions *versions) {
    return &versions->list.items[versions->list.count - 1];
}

// These take over the scene, which becomes the latest version, and return that. The first forgets
// the others. The second too, but keeps the earlier save, or else the first, as the earlier save.
scn_version *scn_versions_reset(scn_versions *versions, scn_scene *scene, scn_origin origin);
scn_version *scn_versions_reset_in_doubt(scn_versions *versions, scn_scene *scene,
                                         scn_origin origin);
scn_version *scn_versions_add(scn_versions *versions, scn_scene *scene, scn_origin origin);
// For a version that we are about to write. It gets an order of its own, so write `latest`.
scn_version *scn_versions_add_written(scn_versions *versions, scn_scene *scene, int64_t revision,
                                      bool is_revision);
// Gives a scene that is to follow the latest an order of its own, if the editor lets us.
bool scn_versions_give_order(const scn_versions *versions, scn_scene *scene);

// The same versions with the earlier save as the first. It borrows all but `list.items`.
scn_versions scn_versions_from_earlier_save(const scn_versions *versions);
// A new scene. Entities that later versions removed come last.
scn_scene *scn_versions_scene(const scn_versions *versions, size_t index);
void scn_versions_free(scn_versions *versions);

// Takes over `entity`, which may be NULL.
void scn_step_back_add(scn_step_back *step, scn_str id, scn_entity *entity);
void scn_step_back_take(const scn_step_back *step, scn_scene *scene);

// A fact outlives the versions, and is kept as a hash. These letters are part of it.
typedef enum scn_fact_kind {
    SCN_FACT_OWN_EDIT = 'e',  // this copy gave a place that value
    SCN_FACT_DELETED = 'd',   // a save deleted the entity that is this on one line
    SCN_FACT_KNOWN_KEY = 'k', // the editor knows the component with that path
    SCN_FACT_FILE = 'f',      // the file once had the bytes with that hash
} scn_fact_kind;

void scn_versions_learn(scn_versions *versions, scn_fact_kind kind, scn_str fact);
bool scn_versions_know(const scn_versions *versions, scn_fact_kind kind, scn_str fact);

// Appends the ids, borrowed from the scenes, whose entities are not the same bytes in both.
void scn_differing_ids(const scn_scene *a, const scn_scene *b, scn_strs *ids);

#endif
