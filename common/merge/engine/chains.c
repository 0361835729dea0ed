// The order of children that are linked to their siblings. An author's changes to the links are
// written as they come, and where nobody else has touched them the chain is then right. Otherwise
// this reads those changes as the reordering that they spell, and merges that.
#include "common/merge/engine/child_order.h"
#include "common/merge/value/order.h"

enum {
    FROM,
    TO,
    OURS,
    VERSIONS
};

typedef struct sibling {
    scn_str id;
    bool was_child;
    // Where the author has changed no link, theirs is taken to be ours.
    scn_str next[VERSIONS];
    bool authored;
    struct sibling *previous[VERSIONS]; // in the author's versions, only by a link that they made
    bool visited[VERSIONS];
} sibling;

typedef struct chain {
    scn_merge *m;
    scn_str parent;
    scn_table siblings;
} chain;

static scn_relation link_relation(const scn_merge *m, const scn_change *change) {
    return scn_str_is(change->entity, SCN_SETTINGS_ID)
               ? scn_settings_relation_of(m->schema, change->path)
               : scn_relation_of(m->schema, change->path, change->to);
}

static const scn_change *authors_link(scn_merge *m, scn_str id, scn_relation relation) {
    const scn_change *found = NULL;
    for (const scn_entry *entry = scn_merge_entries_of(m, id); entry; entry = entry->next) {
        found = link_relation(m, &entry->change) == relation ? &entry->change : found;
    }
    return found;
}

static scn_str next_in(scn_merge *m, const scn_node *root) {
    const scn_node *next =
        root ? scn_relations_of(m->schema, root, &m->scratch).nodes[SCN_RELATION_NEXT] : NULL;
    return !next || scn_names_nobody(m->scene, next) ? (scn_str){0}
                                                     : scn_str_copy(&m->scratch, next->text);
}

static void add_sibling(chain *c, scn_str id) {
    scn_merge *m = c->m;
    if (scn_table_get(&c->siblings, id)) {
        return;
    }
    const scn_node *before = scn_merge_root_before(m, id).node;
    scn_str parent = before ? scn_parent_of(m->scene, before, &m->scratch) : (scn_str){0};
    sibling s = {id, .was_child =
                         before && scn_str_equal(parent.len ? parent : SCN_TOP_LEVEL, c->parent)};
    const scn_change *link = authors_link(m, id, SCN_RELATION_NEXT);
    s.authored = link || !s.was_child;
    s.next[OURS] = s.was_child ? next_in(m, before) : (scn_str){0};
    s.next[FROM] = link && link->from && s.was_child ? link->from->text : s.next[OURS];
    s.next[TO] = next_in(m, scn_writer_read(&m->writer, id, (scn_path){0}).node);
    scn_table_put(&c->siblings, id, scn_arena_copy(&m->scratch, &s, sizeof s));
}

static void link_back(chain *c) {
    for (size_t i = 0; i < c->siblings.count; i++) {
        sibling *s = c->siblings.items[i].value;
        for (size_t version = 0; version < VERSIONS; version++) {
            sibling *next = scn_table_get(&c->siblings, s->next[version]);
            if (next && (version == OURS || s->authored)) {
                next->previous[version] = s;
            }
        }
    }
}

// A link to a child that we have removed leads to where our own link does.
static void follow(const chain *c, sibling *at, size_t version, scn_strs *ids) {
    scn_str resume = {0};
    while (at && !at->visited[version]) {
        at->visited[version] = true;
        SCN_PUSH(*ids, at->id);
        resume = at->was_child ? at->next[OURS] : resume;
        sibling *next = scn_table_get(&c->siblings, at->next[version]);
        bool removed =
            !next && !scn_names_nobody(c->m->scene, &(scn_node){.text = at->next[version]});
        at = removed ? scn_table_get(&c->siblings, resume) : next;
    }
}

static void follow_ours(const chain *c, scn_strs *ids) {
    for (int circles = 0; circles < 2; circles++) {
        for (size_t i = 0; i < c->siblings.count; i++) {
            sibling *s = c->siblings.items[i].value;
            if (s->was_child && (circles || !s->previous[OURS])) {
                follow(c, s, OURS, ids);
            }
        }
    }
}

static void follow_authors(const chain *c, scn_str our_first, size_t version, scn_strs *ids) {
    const scn_change *link = authors_link(c->m, c->parent, SCN_RELATION_FIRST_CHILD);
    sibling *first =
        link ? scn_table_get(&c->siblings, scn_node_text(version == TO ? link->to : link->from))
             : NULL;
    if (!first) {
        first = scn_table_get(&c->siblings, our_first);
        for (size_t left = c->siblings.count; first && first->previous[version] && left; left--) {
            first = first->previous[version];
        }
    }
    follow(c, first, version, ids);
}

// A newcomer that followed a child whom we have removed still knows whom it precedes.
static void place_the_rest(const chain *c, scn_strs *order) {
    for (size_t i = 0; i < c->siblings.count; i++) {
        sibling *s = c->siblings.items[i].value;
        scn_strs run = {0};
        for (; s && !s->was_child && !s->visited[TO];
             s = scn_table_get(&c->siblings, s->next[TO])) {
            s->visited[TO] = true;
            SCN_PUSH(run, s->id);
        }
        if (run.count && s) {
            SCN_PUSH(run, s->id);
        }
        if (run.count) {
            scn_order_merge(order, &(scn_strs){0}, &run, false);
        }
        free(run.items);
    }
}

static void hold_links_of(const chain *c, scn_str id, bool is_parent) {
    scn_merge *m = c->m;
    for (const scn_entry *entry = scn_merge_entries_of(m, id); entry; entry = entry->next) {
        scn_relation relation = link_relation(m, &entry->change);
        if (is_parent ? relation == SCN_RELATION_FIRST_CHILD
                      : relation == SCN_RELATION_NEXT || relation == SCN_RELATION_PREVIOUS) {
            scn_hold *hold = scn_merge_hold(m, SCN_CONFLICT_CHANGED, &entry->change);
            hold->entity = scn_str_copy(&m->arena, c->parent);
            hold->place = m->schema->hierarchy.children;
        }
    }
}

// All the links make one conflict, which shows the children in each side's order.
static void hold_links(const chain *c, const scn_strs ids[VERSIONS]) {
    scn_merge *m = c->m;
    size_t first = m->holds.count;
    for (size_t i = 0; i < c->siblings.count; i++) {
        hold_links_of(c, c->siblings.items[i].key, false);
    }
    hold_links_of(c, c->parent, true);
    scn_sides orders = {
        {[SCN_OURS] = scn_keys_node(ids[OURS].items, ids[OURS].count, &m->scratch),
         [SCN_THEIRS] = scn_keys_node(ids[TO].items, ids[TO].count, &m->scratch),
         [SCN_BASE] = scn_keys_node(ids[FROM].items, ids[FROM].count, &m->scratch)}};
    if (m->holds.count > first) {
        scn_merge_show(m, &m->holds.items[m->holds.count - 1], orders);
    }
    for (size_t i = first; i + 1 < m->holds.count; i++) {
        m->holds.items[i].role = SCN_HOLD_COMPANION;
    }
}

void scn_order_chain(scn_merge *m, scn_str parent, const scn_child_list *edit, scn_strs *children) {
    chain c = {.m = m, .parent = parent};
    scn_table staying = {0};
    for (size_t i = 0; i < children->count; i++) {
        add_sibling(&c, children->items[i]);
        scn_table_put(&staying, children->items[i], &c);
    }
    for (size_t i = 0; i < edit->involved.count; i++) {
        add_sibling(&c, edit->involved.items[i].key);
    }
    link_back(&c);
    scn_strs ids[VERSIONS] = {0};
    follow_ours(&c, &ids[OURS]);
    scn_strs order = {0};
    for (size_t i = 0; i < ids[OURS].count; i++) {
        SCN_PUSH(order, ids[OURS].items[i]);
    }
    for (size_t version = FROM; version <= TO; version++) {
        follow_authors(&c, order.count ? order.items[0] : (scn_str){0}, version, &ids[version]);
    }
    if (!scn_order_merge(&order, &ids[FROM], &ids[TO], m->options->take)) {
        hold_links(&c, ids);
    }
    place_the_rest(&c, &order);
    children->count = 0;
    for (size_t i = 0; i < order.count; i++) {
        if (scn_table_remove(&staying, order.items[i])) {
            SCN_PUSH(*children, order.items[i]);
        }
    }
    for (size_t i = 0; i < staying.count; i++) {
        SCN_PUSH(*children, staying.items[i].key);
    }
    for (size_t version = 0; version < VERSIONS; version++) {
        free(ids[version].items);
    }
    free(order.items);
    scn_table_free(&staying);
    scn_table_free(&c.siblings);
}
