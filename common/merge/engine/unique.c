// Values that only one entity may have. A change says who had the value where it was made, so
// anyone else who has it has claimed it since: two people have each chosen a primary camera.
#include "common/merge/engine/merge.h"

static bool was_seen(const scn_change *change, scn_str id) {
    for (size_t i = 0; i < change->holders->count; i++) {
        if (scn_str_equal(change->holders->items[i].text, id)) {
            return true;
        }
    }
    return false;
}

static bool still_claims(scn_merge *m, const scn_claimant *one) {
    scn_field field = scn_writer_read(&m->writer, one->entity, one->claim.path);
    return scn_field_compare(field, field.node, one->claim.node) == SCN_SAME;
}

// Whether the claim must wait. If it is being taken, its rivals give way unless they are locked.
static bool is_contested(scn_merge *m, const scn_change *change, const scn_claim *claim) {
    const scn_claimant *first = scn_table_get(&m->census.claimants, claim->name);
    bool contested = false;
    for (const scn_claimant *one = first; one; one = one->next) {
        if (scn_str_equal(one->entity, change->entity)) {
            return false;
        }
    }
    for (const scn_claimant *one = first; one && !contested; one = one->next) {
        if (was_seen(change, one->entity) || !still_claims(m, one)) {
            continue;
        }
        contested = !m->options->take || scn_merge_is_locked(m, one->entity);
        if (!contested) {
            scn_merge_write(m, NULL, one->entity, one->claim.path, one->claim.neutral);
        }
    }
    return contested;
}

// `claim` lies in a copy of the change's value, where it gives way to what the entity has now.
static void hold_claim(scn_merge *m, const scn_change *change, const scn_claim *claim) {
    const scn_node *present = scn_writer_read(&m->writer, change->entity, claim->path).node;
    scn_change set = {SCN_SET,
                      change->entity,
                      claim->path,
                      .from = scn_node_copy(&m->arena, present ? present : claim->neutral),
                      .to = scn_node_copy(&m->arena, claim->node),
                      .holders = change->holders};
    scn_merge_show(m, scn_merge_hold(m, SCN_CONFLICT_NOT_UNIQUE, &set),
                   (scn_sides){{[SCN_OURS] = set.from, [SCN_THEIRS] = set.to}});
    scn_node *own = (scn_node *)claim->node;
    scn_str key = own->key;
    *own = *set.from;
    own->key = key;
}

const scn_node *scn_merge_settle_claims(scn_merge *m, const scn_change *change) {
    if (!m->census.taken) {
        scn_census_take(&m->census, m->scene);
    }
    const scn_node *value = scn_node_copy(&m->arena, change->to);
    scn_field field = scn_writer_read(&m->writer, change->entity, change->path);
    scn_claims claims = {0};
    scn_claims_in(scn_field_holding(field, value), change->path, &m->arena, &claims);
    for (size_t i = 0; i < claims.count; i++) {
        if (is_contested(m, change, &claims.items[i])) {
            hold_claim(m, change, &claims.items[i]);
        }
    }
    free(claims.items);
    return value;
}
