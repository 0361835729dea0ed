#include "client/saves/lineage.h"

// Fewer witnesses have so few orders that a forgotten version may share one with a remembered one.
#define FEWEST_ACROSS_A_GAP 9

static scn_ordering learn(scn_ordering known, const scn_version *version,
                          scn_signature_match match) {
    if (!scn_signature_is_shown(match)) {
        return known;
    }
    if (match.direction == SCN_DIRECTION_REVERSED) {
        return SCN_ORDERING_REVERSES;
    }
    return !known && version->has_own_order ? SCN_ORDERING_KEEPS : known;
}

// A text editor goes on from its own last save, and not from the version that it first opened.
static void prefer_last_text_save(const scn_versions *versions, scn_direction *directions) {
    bool superseded = false;
    for (size_t k = versions->list.count; k--;) {
        if (directions[k] == SCN_DIRECTION_SAME) {
            directions[k] = superseded ? SCN_DIRECTION_OTHER : SCN_DIRECTION_SAME;
            superseded |= versions->list.items[k].origin == SCN_ORIGIN_TEXT;
        }
    }
}

static scn_lineage_kind find_range(scn_lineage *lineage, const scn_versions *versions) {
    size_t allowed = 0;
    for (size_t k = 0; k < versions->list.count; k++) {
        if (scn_lineage_allows(lineage, k)) {
            lineage->first = allowed++ ? lineage->first : k;
            lineage->last = k;
        }
    }
    if (allowed == 0) {
        return SCN_LINEAGE_UNKNOWN;
    }
    bool exact = allowed == 1 && versions->list.items[lineage->first].has_own_order &&
                 lineage->directions[lineage->first] != SCN_DIRECTION_UNSEEN;
    return exact ? SCN_LINEAGE_EXACT : SCN_LINEAGE_SHARED;
}

scn_lineage scn_lineage_of(const scn_versions *versions, const scn_scene *save) {
    scn_lineage lineage = {.ordering = versions->ordering};
    size_t witnesses = 0;
    scn_positions *positions = scn_positions_of(save);
    lineage.directions = scn_resize(NULL, versions->list.count, sizeof *lineage.directions);
    for (size_t k = 0; k < versions->list.count; k++) {
        const scn_version *version = &versions->list.items[k];
        scn_signature_match match = scn_signature_compare(&version->order, positions);
        lineage.directions[k] = match.direction;
        lineage.ordering = learn(lineage.ordering, version, match);
        witnesses = version->order.count > witnesses ? version->order.count : witnesses;
    }
    scn_positions_free(positions);

    prefer_last_text_save(versions, lineage.directions);
    lineage.kind = find_range(&lineage, versions);
    size_t needed = versions->has_gap ? FEWEST_ACROSS_A_GAP : SCN_FEWEST_WITNESSES;
    if (witnesses < needed || (lineage.kind != SCN_LINEAGE_UNKNOWN && !lineage.ordering)) {
        lineage.kind = SCN_LINEAGE_SILENT;
    }
    if (lineage.kind < SCN_LINEAGE_SHARED) {
        scn_lineage_free(&lineage);
    }
    return lineage;
}

bool scn_lineage_allows(const scn_lineage *lineage, size_t version) {
    return !lineage->directions || lineage->directions[version] != SCN_DIRECTION_OTHER;
}

void scn_lineage_free(scn_lineage *lineage) {
    free(lineage->directions);
    lineage->directions = NULL;
}
