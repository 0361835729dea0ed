#include "common/merge/release.h"

#include "common/merge/value/narrow.h"

#include <assert.h>

static bool has_later_keys(const scn_change *change) {
    return change->among || change->given || change->holders;
}

static void drop_later_keys(scn_change *change) {
    change->among = change->given = change->holders = NULL;
}

bool scn_diff_fits_release(const scn_diff *diff) {
    for (size_t i = 0; i < diff->changes.count; i++) {
        const scn_change *change = &diff->changes.items[i];
        if (change->kind == SCN_PATCH || change->kind == SCN_ORDER || has_later_keys(change)) {
            return false;
        }
    }
    return diff->spares.count == 0;
}

static const scn_node *value_in(const scn_entity *entity, const scn_scene *scene, scn_path path,
                                scn_arena *arena) {
    scn_field root = scn_field_root(scn_scene_schema(scene), scn_entity_id(entity),
                                    scn_entity_parse(entity, arena));
    return scn_field_find(root, path).node;
}

void scn_outcome_for_release(const scn_outcome *outcome, const scn_scene *scene, scn_diff *diff) {
    const scn_diff *effects = &outcome->effects;
    assert(effects->changes.count == outcome->steps.count);
    scn_arena arena = {0};
    for (size_t i = 0; i < effects->changes.count; i++) {
        scn_change change = effects->changes.items[i];
        const scn_step *step = &outcome->steps.items[i];
        bool inserts = change.kind == SCN_ADD && change.among;
        if (step->order) {
            continue;
        }
        if (inserts || change.kind == SCN_PATCH || change.kind == SCN_ORDER) {
            scn_path path = {change.path.keys, change.path.count - inserts};
            scn_arena_reset(&arena);
            change = (scn_change){SCN_SET,
                                  change.entity,
                                  path,
                                  .from = value_in(step->before, scene, path, &arena),
                                  .to = value_in(step->after, scene, path, &arena),
                                  .name = change.name};
        }
        drop_later_keys(&change);
        scn_diff_add(diff, &change);
    }
    for (size_t i = 0; i < effects->broken.count; i++) {
        scn_diff_add_broken(diff, effects->broken.items[i].source, effects->broken.items[i].target);
    }
    scn_arena_free(&arena);
}

static void strip(scn_diff *diff) {
    size_t kept = 0;
    for (size_t i = 0; i < diff->changes.count; i++) {
        drop_later_keys(&diff->changes.items[i]);
        if (diff->changes.items[i].kind != SCN_ORDER) {
            diff->changes.items[kept++] = diff->changes.items[i];
        }
    }
    diff->changes.count = kept;
    diff->spares.count = 0;
}

bool scn_diff_text_for_server(scn_str text, bool knows_new_forms, scn_buf *out) {
    scn_diff diff;
    if ((knows_new_forms && text.len <= SCN_SHORT_CHANGE) ||
        !scn_diff_read(&diff, text, NULL, NULL)) {
        return false;
    }
    bool rewritten = knows_new_forms ? scn_diff_narrow(&diff) : !scn_diff_fits_release(&diff);
    if (rewritten && !knows_new_forms) {
        strip(&diff);
    }
    if (rewritten) {
        scn_diff_write(&diff, out);
    }
    scn_diff_free(&diff);
    return rewritten;
}
