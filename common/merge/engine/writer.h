// Carries out decided changes on a scene and records them in an outcome. Apply and replay both
// write through it, which is why replaying the effects gives the same bytes.
#ifndef SCN_MERGE_ENGINE_WRITER_H
#define SCN_MERGE_ENGINE_WRITER_H

#include "common/merge/apply.h"

typedef struct scn_writer {
    scn_scene *scene;
    scn_outcome *outcome;
    bool steps_only; // nobody wants the effects
    bool narrows;    // a long value that is set is written, and recorded, as a Patch
    // The entity last read or written stays parsed. Its successor is parsed into the other arena.
    scn_entity *entity;
    bool in_scene; // it was found there, and nothing has been written since
    const scn_node *root;
    scn_arena arenas[2];
    size_t current;
} scn_writer;

// The nodes are valid until the writer writes, or reads another entity.
scn_field scn_writer_read(scn_writer *writer, scn_str id, scn_path path);
// Carries out a change whatever its From. Of the five plain kinds, only the To counts: it gives the
// field a value, or removes it when it is NULL, and with the empty path it creates or deletes.
bool scn_writer_write(scn_writer *writer, const scn_change *change, scn_error *error);
// Takes back everything written, and empties the outcome.
void scn_writer_retract(scn_writer *writer);
void scn_writer_free(scn_writer *writer);

#endif
