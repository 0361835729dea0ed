// A fault that should never happen: a replica's confirmed scene comes to differ from the server's,
// as it would through a bug in replaying. The replica must notice, and lose nothing in mending it.
#ifndef SCN_SIMULATION_DRIFT_H
#define SCN_SIMULATION_DRIFT_H

#include "client/replica/replica.h"

// Call it just after the replica has carried out a revision.
void drift(scn_replica *replica);

#endif
