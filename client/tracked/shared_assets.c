#include "client/tracked/shared_assets.h"

#include "client/platform/system.h"

enum {
    FRESH_MS = 1000
};

static scn_assets *shared;
static int64_t refreshed_at;

scn_assets *scn_shared_assets(const char *scene_file, const scn_schema *schema) {
    if (!shared) {
        shared = scn_assets_open(scene_file, schema);
    }
    if (scn_steady_ms() - refreshed_at > FRESH_MS) {
        refreshed_at = scn_steady_ms();
        scn_assets_refresh(shared);
    }
    scn_assets_turn_to(shared, scene_file, schema);
    return shared;
}
