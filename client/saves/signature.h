// The order of entities as a sign of which version a save was made from. Hazel saves entities in
// the reverse of the order that it loaded, and that order means nothing to it. So each version that
// we write gets an order of its own, and a save names its base by showing that order.
//
// Only a dozen entities, the witnesses, ever move, and their sequence is the signature of an order:
//
//     version 1   A B C D E F G H
//     version 2   A C E F H B D G    B, D and G went to the end
//     a save      G D B H F C A      version 2 reversed, with E deleted
//
// Any two orders are three moves apart, so a save still tells them apart with two witnesses
// deleted.
#ifndef SCN_SAVES_SIGNATURE_H
#define SCN_SAVES_SIGNATURE_H

#include "common/scene/scene.h"

#define SCN_MOST_WITNESSES 12
// With fewer, there are too few orders to go round, and chance explains a match.
#define SCN_FEWEST_WITNESSES 5

typedef struct scn_signature {
    uint64_t witnesses[SCN_MOST_WITNESSES]; // hashes of their ids, which are stored
    size_t count;
} scn_signature;

// The scene's order. It keeps the witnesses of `earlier` that the scene still has.
scn_signature scn_signature_of(const scn_scene *scene, const scn_signature *earlier);
// Moves a few entities, and never a camera, so that the scene's `order` is far from all `others`.
// False, with nothing moved, when the scene is too small.
bool scn_signature_make_own(scn_scene *scene, scn_signature *order, const scn_signature *others,
                            size_t count);

// Where each entity of a save stands.
typedef struct scn_positions scn_positions;

scn_positions *scn_positions_of(const scn_scene *save);
void scn_positions_free(scn_positions *positions); // NULL is allowed

typedef enum scn_direction {
    SCN_DIRECTION_UNSEEN, // the save has too few of the witnesses to say
    SCN_DIRECTION_OTHER,
    SCN_DIRECTION_SAME,
    SCN_DIRECTION_REVERSED,
} scn_direction;

typedef struct scn_signature_match {
    scn_direction direction;
    size_t witnesses; // that the save has
} scn_signature_match;

scn_signature_match scn_signature_compare(const scn_signature *order, const scn_positions *save);
// Whether the save shows the order, in either direction, in so many witnesses that it is no chance.
bool scn_signature_is_shown(scn_signature_match match);

#endif
