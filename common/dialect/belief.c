#include "common/dialect/belief.h"

#include "common/base/number.h"

typedef struct tally {
    size_t in_favour;
    size_t against; // values that a broken hierarchy might have
    size_t absurd;  // and values that none would
} tally;

typedef struct jury {
    const scn_clues *clues;
    scn_hierarchy hierarchy;
    const scn_clue_site *list; // of the children, once that is believed
    // What is stated at the hierarchy's parent, in any of the versions that were heard.
    scn_table parents;  // from a child to its latest clue
    scn_table pairs;    // each child and parent together
    scn_table children; // from a parent to how many it has
    scn_arena arena;
} jury;

typedef tally weigh(jury *j, const scn_clue_site *site);

static const scn_clue_site *nth_site(const jury *j, size_t index) {
    return j->clues->sites.items[index].value;
}

static const scn_clue_site *site_at(const jury *j, scn_path path) {
    for (size_t i = 0; i < j->clues->sites.count; i++) {
        if (scn_path_equal(nth_site(j, i)->path, path)) {
            return nth_site(j, i);
        }
    }
    return NULL;
}

static bool is_entity(const jury *j, scn_str id) {
    return j->clues->is_entity(j->clues->context, id);
}

// `Parent: 0` names the entity 0 only where that one has something else for its own parent.
static bool names_an_entity(const jury *j, const scn_table *values, const scn_clue *clue) {
    if (!clue->nobody) {
        return is_entity(j, clue->ids[0]);
    }
    const scn_clue *its_own = scn_table_get(values, clue->ids[0]);
    return its_own && !scn_str_equal(its_own->ids[0], clue->ids[0]);
}

static scn_table by_holder(const scn_clue_site *site) {
    scn_table values = {0};
    for (size_t i = 0; i < site->values.count; i++) {
        scn_table_put(&values, site->values.items[i].holder, &site->values.items[i]);
    }
    return values;
}

// A long random id that names nothing was most likely deleted, and counts neither way. A small
// number could have been an id only in a scene that has such ids.
static void weigh_dangling(tally *t, const scn_clue *clue, scn_str id, size_t weight) {
    if (scn_id_is_distinctive(id)) {
        return;
    }
    bool alike =
        scn_is_integer(id) == scn_is_integer(clue->holder) && !scn_id_is_distinctive(clue->holder);
    *(alike ? &t->against : &t->absurd) += weight;
}

// Real scenes have links that dangle, so one that holds makes up for two of those.
static tally weigh_links(jury *j, const scn_clue_site *site) {
    tally t = {.absurd = site->misshapen};
    scn_table values = by_holder(site);
    for (size_t i = 0; i < site->values.count; i++) {
        const scn_clue *clue = &site->values.items[i];
        if (names_an_entity(j, &values, clue)) {
            t.in_favour += 2;
        } else if (!clue->nobody) {
            weigh_dangling(&t, clue, clue->ids[0], 1);
        }
    }
    scn_table_free(&values);
    return t;
}

static scn_str pair_of(jury *j, scn_str child, scn_str parent) {
    return scn_str_format(&j->arena, "%zu:%.*s%.*s", child.len, SCN_FMT(child), SCN_FMT(parent));
}

static void note_parents(jury *j, const scn_clue_site *parent) {
    j->parents = by_holder(parent);
    for (size_t i = 0; i < parent->values.count; i++) {
        const scn_clue *clue = &parent->values.items[i];
        if (!names_an_entity(j, &j->parents, clue) && clue->nobody && !j->hierarchy.none.ptr) {
            j->hierarchy.none = clue->ids[0];
        }
        if (scn_table_put(&j->pairs, pair_of(j, clue->holder, clue->ids[0]), j)) {
            continue;
        }
        size_t *count = scn_table_get(&j->children, clue->ids[0]);
        if (!count) {
            count = scn_arena_copy(&j->arena, &(size_t){0}, sizeof *count);
            scn_table_put(&j->children, clue->ids[0], count);
        }
        ++*count;
    }
}

// Whether a listed entity is the holder's child, as far as the parents can tell.
static bool may_be_child(jury *j, scn_str id, scn_str holder) {
    if (!j->hierarchy.parent.count) {
        return !scn_str_equal(id, holder);
    }
    return scn_table_get(&j->pairs, pair_of(j, id, holder)) ||
           (j->clues->is_partial && !scn_table_get(&j->parents, id));
}

// With no parents to bear it out, a list of small numbers names entities too easily.
static tally weigh_lists(jury *j, const scn_clue_site *site) {
    size_t weight = j->hierarchy.parent.count ? 1 : 2;
    tally t = {.absurd = site->misshapen};
    for (size_t i = 0; i < site->values.count; i++) {
        const scn_clue *clue = &site->values.items[i];
        for (size_t k = 0; k < clue->count; k++) {
            if (!is_entity(j, clue->ids[k])) {
                weigh_dangling(&t, clue, clue->ids[k], weight);
            } else if (may_be_child(j, clue->ids[k], clue->holder)) {
                t.in_favour++;
            } else {
                t.against += weight;
            }
        }
    }
    return t;
}

static tally weigh_counts(jury *j, const scn_clue_site *site) {
    tally t = {.absurd = site->misshapen};
    scn_table lengths = {0};
    for (size_t i = 0; j->list && i < j->list->values.count; i++) {
        const scn_clue *clue = &j->list->values.items[i];
        scn_table_put(&lengths,
                      pair_of(j, clue->holder, scn_str_format(&j->arena, "%zu", clue->count)), j);
    }
    for (size_t i = 0; i < site->values.count; i++) {
        const scn_clue *clue = &site->values.items[i];
        const size_t *children = scn_table_get(&j->children, clue->holder);
        uint64_t stated = 0;
        bool is_number = scn_parse_u64(clue->ids[0], &stated);
        if (is_number && stated == 0) {
            continue;
        }
        if (is_number && (scn_table_get(&lengths, pair_of(j, clue->holder, clue->ids[0])) ||
                          (children && *children == stated))) {
            t.in_favour++;
        } else if (!is_number) {
            t.absurd++;
        } else if (j->list || !j->clues->is_partial) {
            t.against++;
        }
    }
    scn_table_free(&lengths);
    return t;
}

typedef struct choice {
    const scn_clue_site *site; // NULL when none will do
    bool proven;
} choice;

// The shallowest site that the evidence bears out, or else that it does not speak against. The
// second kind, and with `only_beside` the first, must stand beside `anchor` if there is one.
static choice choose(jury *j, scn_relation relation, weigh *weigh_one, scn_path anchor,
                     bool only_beside) {
    choice best = {0};
    for (size_t i = 0; i < j->clues->sites.count; i++) {
        const scn_clue_site *site = nth_site(j, i);
        if (site->relation != relation) {
            continue;
        }
        bool beside = !anchor.count || scn_paths_are_beside(site->path, anchor);
        tally t = weigh_one(j, site);
        bool proven = t.in_favour > 0;
        size_t doubt = t.absurd + (j->clues->lenient && beside ? 0 : t.against);
        if (doubt > t.in_favour || (!beside && (only_beside || !proven))) {
            continue;
        }
        if (!best.site || proven > best.proven ||
            (proven == best.proven && site->path.count < best.site->path.count)) {
            best = (choice){site, proven};
        }
    }
    return best;
}

static bool believe_list(jury *j) {
    scn_hierarchy *h = &j->hierarchy;
    choice list = {site_at(j, h->children), true};
    if (!h->children.count) {
        list = choose(j, SCN_RELATION_CHILDREN, weigh_lists, h->parent, false);
    }
    if (!list.site || h->form == SCN_CHILDREN_LINKED) {
        return false;
    }
    j->list = list.site;
    h->children = j->list->path;
    if (j->list->spelling.form) {
        h->form = j->list->spelling.form;
        h->handle_key = j->list->spelling.handle_key;
    } else if (!h->form) {
        // Empty lists do not show their form. An entity's own are Hazel's, a component's are bare.
        h->form = h->children.count == 1 ? SCN_CHILDREN_HANDLES : SCN_CHILDREN_IDS;
        h->handle_key = SCN_STR("Handle");
    }
    return list.proven;
}

static bool believe_chain(jury *j) {
    scn_hierarchy *h = &j->hierarchy;
    if (!h->parent.count || h->children.count) {
        return false;
    }
    choice first = choose(j, SCN_RELATION_FIRST_CHILD, weigh_links, h->parent, true);
    choice next = choose(j, SCN_RELATION_NEXT, weigh_links, h->parent, true);
    choice previous = choose(j, SCN_RELATION_PREVIOUS, weigh_links, h->parent, true);
    if (!first.site || !next.site) {
        return false;
    }
    h->form = SCN_CHILDREN_LINKED;
    h->children = first.site->path;
    h->next = next.site->path;
    h->previous = previous.site ? previous.site->path : (scn_path){0};
    h->no_sibling = SCN_STR("0");
    for (size_t i = 0; i < next.site->values.count; i++) {
        const scn_clue *clue = &next.site->values.items[i];
        if (clue->nobody && !is_entity(j, clue->ids[0])) {
            h->no_sibling = clue->ids[0];
        }
    }
    return first.proven || next.proven;
}

static void believe_count(jury *j) {
    scn_hierarchy *h = &j->hierarchy;
    if (h->count.count || !scn_hierarchy_exists(h)) {
        return;
    }
    scn_path anchor = h->children.count ? h->children : h->parent;
    choice count = choose(j, SCN_RELATION_COUNT, weigh_counts, anchor, true);
    if (count.site) {
        h->count = count.site->path;
    }
}

// What is believed if `parent`, which may be NULL, is where entities name theirs.
static scn_belief believe_with(const scn_clues *clues, choice parent) {
    jury j = {clues, .hierarchy = clues->schema->hierarchy};
    bool proven = parent.proven || scn_hierarchy_exists(&j.hierarchy);
    if (parent.site) {
        j.hierarchy.parent = parent.site->path;
        note_parents(&j, parent.site);
    }
    proven |= believe_list(&j);
    proven |= believe_chain(&j);
    believe_count(&j);
    scn_table_free(&j.parents);
    scn_table_free(&j.pairs);
    scn_table_free(&j.children);
    scn_arena_free(&j.arena);
    return (scn_belief){j.hierarchy, !proven && !clues->lenient};
}

scn_belief scn_believe(const scn_clues *clues) {
    const scn_hierarchy *known = &clues->schema->hierarchy;
    jury j = {.clues = clues};
    if (known->parent.count) {
        return believe_with(clues, (choice){site_at(&j, known->parent), true});
    }
    choice parent = choose(&j, SCN_RELATION_PARENT, weigh_links, known->children, false);
    if (parent.proven || (clues->lenient && !known->children.count)) {
        return believe_with(clues, parent);
    }
    // Lists that name entities, beside parents that name none, are a hierarchy by themselves.
    scn_belief lists_alone = believe_with(clues, (choice){0});
    return lists_alone.unproven ? believe_with(clues, parent) : lists_alone;
}
