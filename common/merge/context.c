#include "common/merge/context.h"

#include "common/dialect/coupling.h"
#include "common/dialect/hierarchy.h"
#include "common/merge/value/keys.h"
#include "common/merge/value/sequence.h"

enum {
    HEAVIEST_GIVEN = 16384, // bytes of one field
    MOST_HOLDERS = 16,      // past this, the scene plainly does not keep the value unique
};

static void add_given(const scn_coupling *group, const scn_change *change, scn_field root,
                      scn_arena *arena, scn_nodes *given) {
    // A field that goes cannot be wrong for any class.
    if (group->kind == SCN_COUPLING_CLASS && !change->to &&
        scn_coupling_member(group, change->path) == 0) {
        return;
    }
    for (size_t i = scn_coupling_has_sizes(group->kind); i < group->count; i++) {
        scn_path member = group->members[i];
        const scn_node *seen = scn_field_find(root, member).node;
        if (scn_path_within(change->path, member) || scn_path_within(member, change->path) ||
            (seen && scn_weight(seen, HEAVIEST_GIVEN) > HEAVIEST_GIVEN)) {
            continue;
        }
        scn_node entry = seen ? *scn_node_copy(arena, seen) : scn_node_plain(SCN_STR("~"));
        entry.key = scn_path_text(arena, member);
        scn_node so_far = scn_node_collection(SCN_MAP, given->items, given->count);
        if (!scn_node_get(&so_far, entry.key)) {
            SCN_PUSH(*given, entry);
        }
    }
}

const scn_node *scn_given_for(const scn_change *change, scn_field root, scn_arena *arena) {
    if (!change->path.count || change->kind == SCN_ORDER ||
        scn_relation_of(root.schema, change->path, change->to ? change->to : change->from) >
            SCN_RELATION_PARENT) {
        return NULL;
    }
    scn_arena scratch = {0};
    scn_couplings groups = {0};
    scn_nodes given = {0};
    scn_couplings_at(root, change->path, &scratch, &groups);
    for (size_t i = 0; i < groups.count; i++) {
        add_given(&groups.items[i], change, root, arena, &given);
    }
    free(groups.items);
    scn_arena_free(&scratch);
    scn_sequence entries = scn_nodes_move(&given, arena);
    scn_node map = scn_node_collection(SCN_MAP, entries.items, entries.count);
    return entries.count ? scn_arena_copy(arena, &map, sizeof map) : NULL;
}

static void enrol(scn_census *census, scn_str id, const scn_claim *claim) {
    scn_arena *arena = &census->arena;
    scn_claimant made = {scn_str_copy(arena, id),
                         {scn_str_copy(arena, claim->name), scn_path_copy(arena, claim->path),
                          scn_node_copy(arena, claim->node), scn_node_copy(arena, claim->neutral)},
                         scn_table_get(&census->claimants, claim->name)};
    scn_table_put(&census->claimants, made.claim.name, scn_arena_copy(arena, &made, sizeof made));
}

void scn_census_take(scn_census *census, const scn_scene *scene) {
    const scn_schema *schema = scn_scene_schema(scene);
    scn_arena scratch = {0};
    scn_claims claims = {0};
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor));) {
        if (!scn_may_claim(schema, scn_entity_text(entity))) {
            continue;
        }
        scn_arena_reset(&scratch);
        claims.count = 0;
        scn_str id = scn_entity_id(entity);
        scn_claims_in(scn_field_root(schema, id, scn_entity_parse(entity, &scratch)), (scn_path){0},
                      &scratch, &claims);
        for (size_t i = 0; i < claims.count; i++) {
            enrol(census, id, &claims.items[i]);
        }
    }
    free(claims.items);
    scn_arena_free(&scratch);
    census->taken = true;
}

void scn_census_free(scn_census *census) {
    scn_table_free(&census->claimants);
    scn_arena_free(&census->arena);
}

const scn_node *scn_holders_for(const scn_change *change, scn_field root,
                                const scn_scene *const scenes[2], scn_census *census,
                                scn_arena *arena) {
    if (!change->to || change->kind == SCN_ORDER || scn_str_is(change->entity, SCN_SETTINGS_ID)) {
        return NULL;
    }
    scn_claims claims = {0};
    scn_claims_in(scn_field_holding(scn_field_find(root, change->path), change->to), change->path,
                  arena, &claims);
    if (claims.count && !census->taken) {
        scn_census_take(census, scenes[0]);
        if (scenes[1] != scenes[0]) {
            scn_census_take(census, scenes[1]);
        }
    }
    scn_table others = {0};
    for (size_t i = 0; i < claims.count; i++) {
        const scn_claimant *one = scn_table_get(&census->claimants, claims.items[i].name);
        for (; one && others.count <= MOST_HOLDERS; one = one->next) {
            if (!scn_str_equal(one->entity, change->entity)) {
                scn_table_put(&others, one->entity, &others);
            }
        }
    }
    scn_str ids[MOST_HOLDERS];
    bool told = claims.count && others.count <= MOST_HOLDERS;
    for (size_t i = 0; told && i < others.count; i++) {
        ids[i] = scn_str_copy(arena, others.items[i].key);
    }
    const scn_node *holders = told ? scn_keys_node(ids, others.count, arena) : NULL;
    free(claims.items);
    scn_table_free(&others);
    return holders;
}

void scn_change_add_context(scn_change *change, const scn_scene *scene, scn_field root,
                            scn_arena *arena) {
    scn_census census = {0};
    change->given = scn_given_for(change, root, arena);
    change->holders =
        scn_holders_for(change, root, (const scn_scene *[]){scene, scene}, &census, arena);
    scn_census_free(&census);
}
