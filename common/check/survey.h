// One pass over a scene's entities, which notes where each stands and who its parent and children
// are. check and fix both work from it. It borrows the scene's entities.
#ifndef SCN_CHECK_SURVEY_H
#define SCN_CHECK_SURVEY_H

#include "common/check/check.h"
#include "common/scene/hierarchy.h"

// A field that states a relation, as its entity has it.
typedef struct scn_statement {
    bool present;
    size_t line;
    scn_str text;
    scn_str path; // empty when it is where the scene usually has it
} scn_statement;

// Only entities that state a relation have one.
typedef struct scn_statements {
    scn_statement parent; // its text is empty for a root
    scn_statement list;
    scn_statement count;
    const scn_str *listed;
    size_t listed_count;
} scn_statements;

typedef struct scn_surveyed {
    const scn_entity *entity;
    size_t top;  // the line on which its text begins
    size_t line; // and that of its first key
    const scn_statements *stated;
    struct scn_surveyed *parent;
    // The entities that name this one as their parent, in the file's order.
    struct scn_surveyed *first_child;
    struct scn_surveyed *next_sibling;
    struct scn_surveyed *first_holder; // of its id, which may be itself
    struct scn_surveyed *above; // its parent or, where none is stored, the first that lists it
    bool shares_id;
    bool closes_cycle;        // set for one entity in each cycle of parents
    bool listed_below_itself; // the same for a cycle of lists
    size_t mark;              // for whoever walks the members
} scn_surveyed;

typedef struct scn_survey {
    const scn_scene *scene;
    scn_surveyed settings;
    scn_surveyed *members;
    size_t count;
    scn_table holders; // from each id as written to its first holder
    scn_hierarchy spelling;
    size_t list_lines; // how many lines further down the settings after the list stand in the file
    size_t list_offset;
    scn_arena arena;
} scn_survey;

// Called for the settings and for each entity, while it is parsed. `scratch` lasts for the call.
typedef void scn_visit(void *context, const scn_survey *survey, const scn_surveyed *member,
                       const scn_node *root, scn_arena *scratch);

// `visit` may be NULL.
void scn_survey_scene(scn_survey *survey, const scn_scene *scene, scn_visit *visit, void *context);
void scn_survey_free(scn_survey *survey);

// Counts a member's lines from the last offset asked for, since an entity may have many faults.
typedef struct scn_line_finder {
    const scn_survey *survey;
    const scn_surveyed *member;
    size_t offset;
    size_t breaks; // before that offset
} scn_line_finder;

// The line in the file of an offset in the member's text.
size_t scn_find_line(scn_line_finder *finder, size_t offset);

static inline bool scn_surveyed_is_orphan(const scn_surveyed *member) {
    return member->stated->parent.text.len && !member->parent;
}

// Appends what the member's list of children should hold: what it rightly holds, then what it
// lacks.
void scn_survey_children(const scn_survey *survey, const scn_surveyed *member, scn_strs *ids);
// Whether the list holds exactly `ids`, and whether the count, if there is one, is theirs.
bool scn_surveyed_lists(const scn_surveyed *member, const scn_strs *ids);
bool scn_surveyed_counts(const scn_surveyed *member, size_t count);

// Adds a fault of `entity`, copying its texts. `report` may be NULL.
void scn_report_add(scn_report *report, const scn_scene *scene, const scn_entity *entity,
                    scn_fault fault, const char *format, ...) SCN_PRINTF(5, 6);
void scn_report_sort(scn_report *report);

// The hazel schema, if this is a .hazel file that only some fields keep from fitting it.
scn_schema *scn_near_hazel(const scn_scene *scene, const char *file);

#endif
