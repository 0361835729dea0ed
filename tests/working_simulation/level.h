// A level as a model editor holds it: entities in order, each with two numbers.
#ifndef SCN_WORKING_SIMULATION_LEVEL_H
#define SCN_WORKING_SIMULATION_LEVEL_H

#include "common/yaml/node.h"

enum {
    FIELDS = 2,
    MOST_PROPS = 64,
};

typedef struct prop {
    uint64_t id;
    size_t values[FIELDS];
} prop;

typedef struct level {
    prop props[MOST_PROPS];
    size_t count;
} level;

typedef enum saving_order {
    REVERSED, // as Hazel
    SORTED,
    KEPT,
} saving_order;

// The keys of the two numbers' vectors, in an entity's TransformComponent.
extern const char *const field_names[FIELDS];

uint64_t number_in(scn_str text);
prop prop_read(const scn_node *entity);
// Ends the simulation if an editor could not load the text.
level level_read(scn_str text);
// Replaces what `text` holds.
void level_write(level held, saving_order order, scn_buf *text);

prop *level_find(level *within, uint64_t id); // NULL when there is none
void level_add(level *to, prop added);
void level_remove(level *from, uint64_t id);
bool level_equal(level *a, level *b); // in any order

#endif
