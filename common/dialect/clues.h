// Gathers what a scene's entities state under keys that sound like a hierarchy, for belief.h to
// weigh. The clues are copies, which the struct owns.
#ifndef SCN_DIALECT_CLUES_H
#define SCN_DIALECT_CLUES_H

#include "common/dialect/hierarchy.h"

#define SCN_HIERARCHY_WORDS 4

// One value of one entity: the id in a scalar, or the ids in a list.
typedef struct scn_clue {
    scn_str holder;
    const scn_str *ids;
    size_t count;
    bool nobody; // a scalar such as 0, which may yet be an entity's id
} scn_clue;

// A path whose last key sounds like a relation, with all that entities have there.
typedef struct scn_clue_site {
    scn_path path;
    scn_relation relation;
    SCN_VECTOR(scn_clue) values;
    size_t misshapen;       // values that could not be this relation, such as whole entities
    scn_hierarchy spelling; // the form of its lists, if one has shown it
} scn_clue_site;

// Set the first three, and perhaps `lenient`, and zero the rest.
typedef struct scn_clues {
    const scn_schema *schema; // with what is believed already
    bool (*is_entity)(void *context, scn_str id);
    void *context;
    bool lenient; // values need only be shaped like a hierarchy's, as those of a broken one are
    bool has_unexplained; // something has been added that the schema does not account for
    bool is_partial;      // entities have been passed over that had something to say
    scn_table sites;
    scn_table silent; // the lines of entities that said no more than `Parent: 0`
    size_t heard[SCN_HIERARCHY_WORDS];
    scn_arena arena;
} scn_clues;

// Adds `value`, which stands at `path` in the entity `id`, and all that lies within it.
void scn_clues_add(scn_clues *clues, scn_str id, scn_path path, const scn_node *value);
// One bit for each word of a hierarchy's keys that the text has.
unsigned scn_hierarchy_words(scn_str text);
// Adds a whole entity, whose text has those `words`, calling `parse` only if it may have something
// new to say. So a large scene costs little more than a search of its bytes.
void scn_clues_add_text(scn_clues *clues, scn_str id, scn_str text, unsigned words,
                        const scn_node *(*parse)(const void *entity, scn_arena *arena),
                        const void *entity);
void scn_clues_free(scn_clues *clues);

// Whether two paths end in the same map. A parent may be wrapped, as in Transform.Parent.guid.
bool scn_paths_are_beside(scn_path a, scn_path b);
// The entry of the settings whose key sounds like the first of a chain of roots, or NULL.
const scn_node *scn_find_first_root(const scn_node *settings);

#endif
