// Decides what a changed file means: which of its differences are its author's edits, and which
// only show that the editor has not been reopened. It touches no file, store or clock.
#ifndef SCN_WORKING_JUDGE_H
#define SCN_WORKING_JUDGE_H

#include "client/working/accident.h"
#include "client/working/memory.h"

typedef struct scn_save {
    scn_scene *scene;
    const char *file; // for messages
    bool paired;      // its ids were given by name, since its editor writes one id for all
    bool fresh;       // made from the file as it stood on disk, and not by the scene editor
    size_t unwritten; // when fresh: how many of the latest versions may not have reached the disk
} scn_save;

// Zero may be freed.
typedef struct scn_verdict {
    size_t base;
    scn_diff edits;    // to send
    scn_diff lacked;   // what takes the latest version the rest of the way to the save
    size_t dropped;    // how many of those, at the end, are components that the editor lost
    scn_diff replaced; // those of the edits that undo what we wrote, on less than proof
    scn_accident accident;
    bool may_be_unfinished;
    bool only_own; // every edit starts from a value that this copy gave
    bool reordered;
} scn_verdict;

// Fails with SCN_SCHEMA, naming line, entity and field, when the save adds a schema error. An
// accident comes before that, and is a verdict.
bool scn_judge(const scn_memory *memory, const scn_save *save, scn_verdict *verdict,
               scn_error *error);
// Remembers a save whose edits were taken. Takes over its scene.
void scn_judge_accept(scn_memory *memory, scn_save *save, const scn_verdict *verdict);
void scn_verdict_free(scn_verdict *verdict);

#endif
