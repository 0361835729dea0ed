// A diff: the document that travels on the wire, lies in history and can be typed by hand
// (docs/diffs.md). It owns everything that it points to.
#ifndef SCN_MERGE_DIFF_H
#define SCN_MERGE_DIFF_H

#include "common/scene/scene.h"
#include "common/schema/field.h"

typedef enum scn_change_kind {
    SCN_CREATE,
    SCN_SET,
    SCN_ADD,
    SCN_REMOVE,
    SCN_DELETE,
    SCN_PATCH, // parts of a long list or text; it has `patch`, and neither `from` nor `to`
    SCN_ORDER, // of a keyed list, or of the entities; `from` and `to` are lists of keys
} scn_change_kind;

typedef struct scn_change {
    scn_change_kind kind;
    scn_str entity; // an id, or SCN_SETTINGS_ID
    scn_path path;
    const scn_node *from; // what the author saw; NULL makes the change unconditional
    const scn_node *to;
    const scn_node *refers; // ids in `to` that name entities, though nothing else says so; or NULL
    bool revives;           // brings back what a conflict's other changes need, if it is taken
    scn_str name;           // the entity's name, written as a comment; may be empty
    size_t offset;          // in the text that the diff was read from
    // Each of these may be NULL.
    const scn_node *patch;   // see value/patch.h
    const scn_node *among;   // the keys around what is added or removed, its own included
    const scn_node *given;   // from the paths of the fields that it belongs with to what was seen
    const scn_node *holders; // the other entities seen with a value that only one may have
} scn_change;

// A link that was already dangling in the author's own scene. Apply leaves it so.
// A link from an entity to itself stands for its list of children.
typedef struct scn_broken_link {
    scn_str source; // the child, or the holder of the reference
    scn_str target;
} scn_broken_link;

// What the author's entity `id` goes by if a colleague has made one under that id too (spares.h).
typedef struct scn_spare_id {
    scn_str id;
    scn_str spare;
} scn_spare_id;

typedef SCN_VECTOR(scn_spare_id) scn_spare_ids;

// Zero is an empty diff.
typedef struct scn_diff {
    SCN_VECTOR(scn_change) changes;
    SCN_VECTOR(scn_broken_link) broken;
    scn_spare_ids spares;
    scn_str source;   // the text that it was read from, for line numbers; may be empty
    const char *file; // and its name
    scn_arena arena;
} scn_diff;

// Copies `text`. `file` names it in messages. On failure there is nothing to free.
bool scn_diff_read(scn_diff *diff, scn_str text, const char *file, scn_error *error);
void scn_diff_write(const scn_diff *diff, scn_buf *out);
// Appends a deep copy.
void scn_diff_add(scn_diff *diff, const scn_change *change);
void scn_diff_add_broken(scn_diff *diff, scn_str source, scn_str target);
void scn_diff_add_spare(scn_diff *diff, scn_spare_id pair);
// Appends deep copies of all of another diff's changes, broken links and spares.
void scn_diff_append(scn_diff *diff, const scn_diff *more);
// Appends what takes back `effects`, every one of which has its From.
void scn_diff_invert(scn_diff *inverse, const scn_diff *effects);
// Turns each Set of a long value into a Patch, where that is much shorter. False if none is.
bool scn_diff_narrow(scn_diff *diff);
void scn_diff_free(scn_diff *diff);
const char *scn_change_kind_name(scn_change_kind kind);

typedef enum scn_diff_mode {
    SCN_DIFF_EDITS, // for merging: apply will bring children lists in line with the parents
    SCN_DIFF_EXACT, // applying it to `a` gives `b`, even where b's children lists are wrong
    SCN_DIFF_BARE,  // the changes alone, with no look at links: for scn_replay, and for comparing
} scn_diff_mode;

// Appends the changes from `a` to `b`, under a's schema, none of them a Patch. Respelling is no
// change, and entities with equal bytes are not parsed. `b` may gain its index of links.
void scn_diff_scenes(scn_diff *diff, const scn_scene *a, scn_scene *b, scn_diff_mode mode);
// The same for the entities with these ids only, when the caller knows that no other differs. The
// order of the entities counts as a part of the settings.
void scn_diff_entities(scn_diff *diff, const scn_scene *a, scn_scene *b, const scn_str *ids,
                       size_t count, scn_diff_mode mode);
// Appends the changes that turn the value of `field`, at `path` in one entity, into `after`.
void scn_diff_values(scn_diff *diff, scn_str id, scn_field field, scn_path path,
                     const scn_node *after);
// Appends the changes that make the entity `source` point at nothing in place of any key of
// `targets`.
void scn_diff_clear_links(scn_diff *diff, scn_scene *scene, scn_str source,
                          const scn_table *targets);

#endif
