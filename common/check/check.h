// Finds what is wrong with a scene that can be read: schema violations, repeated ids and broken
// links. The report owns everything that it points to.
#ifndef SCN_CHECK_CHECK_H
#define SCN_CHECK_CHECK_H

#include "common/scene/scene.h"

typedef enum scn_fault_kind {
    SCN_FAULT_SCHEMA,
    SCN_FAULT_REPEATED_ID,
    SCN_FAULT_DANGLING_PARENT,
    SCN_FAULT_DANGLING_REFERENCE,
    SCN_FAULT_CYCLE,
    SCN_FAULT_CHILDREN,   // a children list or count disagrees with the parents
    SCN_FAULT_NEAR_HAZEL, // a .hazel file that only this keeps from fitting the hazel schema
    SCN_FAULT_MISSING_ASSET,
    SCN_FAULT_MISSING_SCRIPT,
} scn_fault_kind;

typedef struct scn_fault {
    scn_fault_kind kind;
    bool warning; // real scenes live with it, and it blocks nothing
    size_t line;  // from 1, in the file as scn_scene_write gives it
    scn_str entity;
    scn_str name;    // of the entity; may be empty
    scn_str path;    // dotted; may be empty
    scn_str message; // the cause and the remedy, without the file, line or entity
} scn_fault;

// Zero is an empty report.
typedef struct scn_report {
    SCN_VECTOR(scn_fault) faults;
    size_t errors;           // how many are not warnings
    scn_entity *last_entity; // that of the fault last added
    scn_arena arena;
} scn_report;

// Fills an empty report, in the order of lines. Read the scene with `allow_repeated_ids`. `file`
// may be NULL; it serves to tell a .hazel file that just misses the hazel schema.
void scn_check(const scn_scene *scene, const char *file, scn_report *report);
void scn_report_free(scn_report *report);

// Such as "repeated_id", for JSON.
const char *scn_fault_kind_name(scn_fault_kind kind);
// "file:line: error: entity 12 (Lamp): message", safe for a terminal, with no line break.
void scn_fault_write(scn_buf *out, const char *file, const scn_fault *fault);

#endif
