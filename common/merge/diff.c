// A diff as a container of changes.
#include "common/merge/diff.h"

#include "common/merge/value/narrow.h"

void scn_diff_add(scn_diff *diff, const scn_change *change) {
    scn_change copy = {
        .kind = change->kind,
        .entity = scn_str_copy(&diff->arena, change->entity),
        .path = scn_path_copy(&diff->arena, change->path),
        .from = scn_node_copy(&diff->arena, change->from),
        .to = scn_node_copy(&diff->arena, change->to),
        .refers = scn_node_copy(&diff->arena, change->refers),
        .revives = change->revives,
        .name = scn_str_copy(&diff->arena, change->name),
        .patch = scn_node_copy(&diff->arena, change->patch),
        .among = scn_node_copy(&diff->arena, change->among),
        .given = scn_node_copy(&diff->arena, change->given),
        .holders = scn_node_copy(&diff->arena, change->holders),
    };
    SCN_PUSH(diff->changes, copy);
}

void scn_diff_add_broken(scn_diff *diff, scn_str source, scn_str target) {
    scn_broken_link link = {scn_str_copy(&diff->arena, source), scn_str_copy(&diff->arena, target)};
    SCN_PUSH(diff->broken, link);
}

void scn_diff_add_spare(scn_diff *diff, scn_spare_id pair) {
    SCN_PUSH(diff->spares, (scn_spare_id){scn_str_copy(&diff->arena, pair.id),
                                          scn_str_copy(&diff->arena, pair.spare)});
}

static void copy_broken(scn_diff *diff, const scn_diff *other) {
    for (size_t i = 0; i < other->broken.count; i++) {
        scn_diff_add_broken(diff, other->broken.items[i].source, other->broken.items[i].target);
    }
}

void scn_diff_append(scn_diff *diff, const scn_diff *more) {
    for (size_t i = 0; i < more->changes.count; i++) {
        scn_diff_add(diff, &more->changes.items[i]);
    }
    copy_broken(diff, more);
    for (size_t i = 0; i < more->spares.count; i++) {
        scn_diff_add_spare(diff, more->spares.items[i]);
    }
}

void scn_diff_invert(scn_diff *inverse, const scn_diff *effects) {
    static const scn_change_kind opposite[] = {
        [SCN_CREATE] = SCN_DELETE, [SCN_SET] = SCN_SET,       [SCN_ADD] = SCN_REMOVE,
        [SCN_REMOVE] = SCN_ADD,    [SCN_DELETE] = SCN_CREATE, [SCN_PATCH] = SCN_PATCH,
        [SCN_ORDER] = SCN_ORDER};
    scn_arena arena = {0};
    for (size_t i = effects->changes.count; i--;) {
        const scn_change *effect = &effects->changes.items[i];
        scn_change change = {opposite[effect->kind], effect->entity,     effect->path,
                             .from = effect->to,     .to = effect->from, .name = effect->name,
                             .among = effect->among};
        change.patch = effect->patch ? scn_patch_invert(effect->patch, &arena) : NULL;
        scn_diff_add(inverse, &change);
    }
    copy_broken(inverse, effects);
    scn_arena_free(&arena);
}

bool scn_diff_narrow(scn_diff *diff) {
    bool narrowed = false;
    for (size_t i = 0; i < diff->changes.count; i++) {
        scn_change *change = &diff->changes.items[i];
        if (change->kind != SCN_SET || !change->from) {
            continue;
        }
        // A resized grid stays whole: if it has to wait, no patch could be taken in its place.
        bool resizes = change->given && change->from->count != change->to->count &&
                       (change->given->count > 1 || change->given->items->kind != SCN_SCALAR);
        change->patch = resizes ? NULL : scn_narrow(change->from, change->to, &diff->arena);
        if (change->patch) {
            change->kind = SCN_PATCH;
            change->from = change->to = NULL;
            narrowed = true;
        }
    }
    return narrowed;
}

void scn_diff_free(scn_diff *diff) {
    free(diff->changes.items);
    free(diff->broken.items);
    free(diff->spares.items);
    scn_arena_free(&diff->arena);
    *diff = (scn_diff){0};
}
