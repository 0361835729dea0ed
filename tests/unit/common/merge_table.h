// Tables of three-way merges of small scenes.
#ifndef SCN_TESTS_MERGE_TABLE_H
#define SCN_TESTS_MERGE_TABLE_H

#include "tests/unit/common/merging.h"

#define FAR "9000000000000000001"
#define NODE(id, parent, children)                                                                 \
    "  - Entity: " #id "\n    Parent: " #parent "\n    Children: [" children "]\n"
#define THING(id, body) "  - Entity: " #id "\n    " body "\n"
#define AIM(id, target) THING(id, "Fields: [{Name: Aim, Type: Entity, Data: " #target "}]")
#define INDEXED(id, parent, count, children)                                                       \
    THING(id, "Relationship: {Parent: " #parent ", ChildrenCount: " #count                         \
              ", Children: {" children "}}")
#define LINKED(id, parent, first, next, previous)                                                  \
    THING(id, "Family: {ParentID: " #parent ", ChildID: " #first ", NextSiblingID: " #next         \
              ", PreviousSiblingID: " #previous "}")

typedef struct merge_case {
    const char *name;
    const char *base;
    const char *ours;
    const char *theirs;
    const char *conflicts;
    const char *result; // NULL when ours stands as it is
    const char *taken;  // after taking every conflict; NULL when there are none
} merge_case;

// Runs each case as a test, under this schema's text, or `generic` if that is NULL. Returns how
// many failed.
int run_merge_table(const char *schema, const merge_case *cases, size_t count);

#endif
