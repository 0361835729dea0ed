// The two ways of reading a scene, for scn_scene_read and for the tests that compare them. The
// quick way splits by indentation and gives up on anything doubtful. The other parses the whole
// file, and alone reports what is wrong with it.
#ifndef SCN_SCENE_READER_H
#define SCN_SCENE_READER_H

#include "common/scene/pick_schema.h"
#include "common/scene/split.h"

typedef struct scn_reader {
    const scn_read_options *options;
    scn_error *error;
    scn_str text;      // decoded
    size_t added_line; // the line that scn_add_omitted put into `text`, or 0
    scn_scene *scene;  // gets its envelope and its paths, but no entities yet
    SCN_VECTOR(scn_entity *) entities;
    SCN_VECTOR(size_t) offsets; // in `text`, of each entity or the comments above it
    // Each entity's slot in `options->like` if it is shared with that, or else 0. Empty if few are.
    SCN_VECTOR(uint32_t) shared;
    scn_backing *backing;  // gets `options->spare` in the end, if entities lie in that
    scn_schema *candidate; // NULL unless a schema is to be picked
    scn_fit fit;           // of the entities, to the candidate
    bool past_limit;
    scn_arena arena;
} scn_reader;

bool scn_read_by_lines(scn_reader *reader);
bool scn_read_by_nodes(scn_reader *reader);

typedef enum scn_read_way {
    SCN_READ_EITHER,
    SCN_READ_BY_LINES,
    SCN_READ_BY_NODES,
} scn_read_way;

scn_scene *scn_scene_read_by(scn_read_way way, scn_str bytes, const scn_read_options *options,
                             scn_error *error);

bool scn_reader_check_size(scn_reader *reader, const scn_split *split);
// Sets the scene's paths, from the schema or else from the settings and the first entity.
void scn_reader_find_list(scn_reader *reader, const scn_node *root);
void scn_reader_find_id(scn_reader *reader, const scn_node *first);
// The way to a label, such as `Entity: 7`, that could be the id in place of the key that was found.
scn_path scn_reader_rival_id(scn_reader *reader, const scn_node *first);
// Sets the id of `piece`. Returns NULL, or the node at fault with the cause in `*cause`.
const scn_node *scn_reader_take_id(const scn_reader *reader, const scn_node *entity,
                                   scn_piece *piece, const char **cause);
// A key that would hide entities from the list, or NULL.
const scn_node *scn_find_second_list(const scn_node *root, scn_path list_path);
// An entity that has slipped out of the list, so that its keys stand beside the list's; or NULL.
const scn_node *scn_find_stray(const scn_node *root, scn_path list_path);
bool scn_reader_refuse(const scn_reader *reader, scn_status status, size_t offset,
                       const char *cause);

extern const char scn_undashed_cause[];

#endif
