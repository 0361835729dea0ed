// The real hub on a sound disk, the lines to it, and an admin who hears every revision for the
// oracle. It also has the clock.
#ifndef SCN_WORKING_SIMULATION_OFFICE_H
#define SCN_WORKING_SIMULATION_OFFICE_H

#include "server/hub/hub.h"
#include "tests/simulation/disk.h"
#include "tests/working_simulation/oracle.h"

#define SCENE "level"
#define SCENE_FILE "level.hazel"

// Zero is cut. Messages wait at either end until they are carried.
typedef struct server_link {
    scn_peer *peer;
    SCN_VECTOR(scn_message) up;
    size_t carried;
} server_link;

typedef struct office {
    int64_t now;
    bool verbose;
    oracle oracle;
    disk disk;
    scn_hub *hub;
    server_link admin;
} office;

void tell(const office *o, const char *format, ...) SCN_PRINTF(2, 3);

// Makes an account for each name, and publishes the oracle's level.
void office_open(office *o, const char *const *names, size_t count, char (*tokens)[SCN_TOKEN_SIZE]);
void office_close(office *o);
// The admin's request about the scene. Takes over `request`.
void office_ask(office *o, json_t *request);

// It begins with `hello`, under the id 1.
void link_open(office *o, server_link *way, const char *token);
void link_cut(office *o, server_link *way);
// Takes over the header.
void link_post(server_link *way, json_t *header, scn_str body);
// Each carries one message, if there is one.
bool link_carry_up(office *o, server_link *way);
bool link_carry_down(office *o, server_link *way, scn_message *message);

#endif
