// Gives entities whose ids repeat ids of their own.
#include "common/base/limits.h"
#include "common/check/fix.h"
#include "common/check/survey.h"
#include "common/scene/links.h"
#include "common/scene/pair.h"

// The id that each member is to have, or nothing where it keeps its own.
typedef struct renaming {
    scn_survey survey;
    scn_str *ids;
    scn_table taken;
    scn_report *mended;
} renaming;

static void start(renaming *r, const scn_scene *scene, scn_report *mended) {
    *r = (renaming){.mended = mended};
    scn_survey_scene(&r->survey, scene, NULL, NULL);
    r->ids = scn_alloc(r->survey.count * sizeof *r->ids);
}

// `style` is the scene whose ids the new one should look like, and differ from.
static void give_fresh_id(renaming *r, size_t index, const scn_scene *style) {
    const scn_surveyed *member = &r->survey.members[index];
    scn_str id;
    do {
        id = scn_scene_new_id(style, &r->survey.arena);
    } while (scn_table_get(&r->survey.holders, id) || scn_table_put(&r->taken, id, r));
    r->ids[index] = id;
    scn_fault fault = {.kind = SCN_FAULT_REPEATED_ID, .line = member->line};
    scn_report_add(r->mended, r->survey.scene, member->entity, fault,
                   "its id was repeated; gave it the fresh id %.*s", SCN_FMT(id));
}

static void finish(renaming *r) {
    scn_survey_free(&r->survey);
    scn_table_free(&r->taken);
    free(r->ids);
}

// The map or list in `node` that holds `wanted`.
static bool find_holder(const scn_node *node, const scn_node *wanted, scn_splice *splice) {
    for (size_t i = 0; i < node->count; i++) {
        if (&node->items[i] == wanted) {
            splice->container = node;
            splice->index = i;
            return true;
        }
        if (find_holder(&node->items[i], wanted, splice)) {
            return true;
        }
    }
    return false;
}

// Points the entity's links at the same copy of their targets as the entity itself is.
static bool relink(scn_scene *scene, scn_str id, size_t copy, const scn_table *copies,
                   scn_error *error) {
    scn_arena arena = {0};
    scn_link_list links = {0};
    bool whole = true;
    size_t work = 0;
    for (bool more = true; more && whole && work < SCN_MAX_ENTITY_WORK;) {
        scn_arena_reset(&arena);
        const scn_entity *entity = scn_scene_find(scene, id);
        const scn_node *root = scn_entity_parse(entity, &arena);
        work += scn_entity_text(entity).len;
        links.count = 0;
        scn_links_of(scene, id, root, &arena, &links);
        more = false;
        for (size_t i = 0; i < links.count && !more; i++) {
            const scn_strs *ids = scn_table_get(copies, links.items[i].target);
            more = ids && copy < ids->count;
            if (!more) {
                continue;
            }
            scn_node value = scn_id_node(ids->items[copy]);
            scn_splice splice = {.kind = SCN_SPLICE_REPLACE, .value = &value};
            find_holder(root, links.items[i].node, &splice);
            scn_entity *changed = scn_entity_splice(scene, entity, &splice, &arena, NULL, error);
            whole = changed != NULL;
            scn_step step = whole ? scn_scene_put(scene, changed) : (scn_step){0};
            scn_step_release(&step);
            scn_entity_release(changed);
        }
    }
    free(links.items);
    scn_arena_free(&arena);
    return whole;
}

// A subtree that was pasted twice becomes two subtrees: each copy points within itself.
static bool relink_copies(renaming *r, scn_scene *fixed, scn_error *error) {
    scn_survey *survey = &r->survey;
    scn_table copies = {0}; // from a repeated id to the ids of its later holders
    for (size_t i = 0; i < survey->count; i++) {
        scn_surveyed *member = &survey->members[i];
        if (member->first_holder == member) {
            continue;
        }
        scn_str id = scn_entity_written_id(member->entity);
        scn_strs *ids = scn_table_get(&copies, id);
        if (!ids) {
            scn_table_put(&copies, id, ids = scn_alloc(sizeof *ids));
        }
        member->mark = ids->count;
        SCN_PUSH(*ids, r->ids[i]);
    }
    bool whole = true;
    for (size_t i = 0; whole && i < survey->count; i++) {
        if (survey->members[i].first_holder != &survey->members[i]) {
            whole = relink(fixed, r->ids[i], survey->members[i].mark, &copies, error);
        }
    }
    for (size_t i = 0; i < copies.count; i++) {
        free(((scn_strs *)copies.items[i].value)->items);
        free(copies.items[i].value);
    }
    scn_table_free(&copies);
    return whole;
}

scn_scene *scn_fix_ids(const scn_scene *scene, scn_report *mended, scn_error *error) {
    if (scn_scene_repeated_ids(scene) == 0) {
        return scn_scene_copy(scene);
    }
    renaming r;
    start(&r, scene, mended);
    // An id that every entity has is an editor's constant, and belongs to none of them.
    bool constant = r.survey.holders.count == 1 && r.survey.count > 1;
    for (size_t i = 0; i < r.survey.count; i++) {
        const scn_surveyed *member = &r.survey.members[i];
        if (constant || member->first_holder != member) {
            give_fresh_id(&r, i, scene);
        }
    }
    scn_scene *fixed = scn_scene_with_ids(scene, r.ids, error);
    if (fixed && !constant && !relink_copies(&r, fixed, error)) {
        scn_scene_free(fixed);
        fixed = NULL;
    }
    finish(&r);
    return fixed;
}

// An only entity shows no repeat, yet may hold the editor's constant in place of the id it was
// given.
static bool needs_id(const scn_survey *survey, const scn_surveyed *member,
                     const scn_scene *reference) {
    return member->shares_id ||
           (survey->count == 1 && !scn_scene_find(reference, scn_entity_id(member->entity)));
}

scn_scene *scn_adopt_ids(const scn_scene *scene, const scn_scene *reference, scn_report *mended,
                         scn_error *error) {
    renaming r;
    start(&r, scene, mended);
    scn_pair_side now = {.scene = scene};
    scn_pair_side old = {.scene = reference};
    for (size_t i = 0; i < r.survey.count; i++) {
        if (needs_id(&r.survey, &r.survey.members[i], reference)) {
            SCN_PUSH(now.entities, r.survey.members[i].entity);
        }
    }
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(reference, &cursor)) != NULL;) {
        const scn_surveyed *holder =
            scn_table_get(&r.survey.holders, scn_entity_written_id(entity));
        if (!holder || holder->shares_id) {
            SCN_PUSH(old.entities, entity);
        }
    }
    const scn_entity **pairs = scn_pair(&now, &old, false);
    for (size_t i = 0, next = 0; i < r.survey.count; i++) {
        if (!needs_id(&r.survey, &r.survey.members[i], reference)) {
            continue;
        }
        const scn_entity *pair = pairs[next++];
        if (pair && !scn_table_put(&r.taken, scn_entity_written_id(pair), &r)) {
            r.ids[i] = scn_entity_written_id(pair);
        } else {
            give_fresh_id(&r, i, scn_scene_count(reference) ? reference : scene);
        }
    }
    scn_scene *adopted = scn_scene_with_ids(scene, r.ids, error);
    free((void *)pairs);
    free((void *)now.entities.items);
    free((void *)old.entities.items);
    finish(&r);
    return adopted;
}
