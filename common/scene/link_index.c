// The index of who points at whom. An edit only marks its entity, which is read again at the next
// question, so a drag never pays for the index.
#include "common/scene/hierarchy.h"
#include "common/scene/links.h"

enum {
    AS_PARENT = 1,
    AS_DEPENDANT = 2,
    AS_LISTER = 4,
    AS_ANYTHING = 8
};

// An id that something points at, or that points at something.
typedef struct vertex {
    scn_table sources; // id to edge
    struct edge *edges;
    size_t edge_count;
    bool stale;
    size_t len;
    char id[];
} vertex;

typedef struct edge {
    vertex *target;
    unsigned ways;
} edge;

struct scn_links {
    const scn_scene *scene;
    scn_table vertices;
    SCN_VECTOR(vertex *) stale;
};

static scn_str id_of(const vertex *v) {
    return (scn_str){v->id, v->len};
}

static vertex *vertex_for(scn_links *links, scn_str id) {
    vertex *v = scn_table_get(&links->vertices, id);
    if (!v) {
        v = scn_alloc(sizeof *v + id.len);
        v->len = id.len;
        memcpy(v->id, id.ptr, id.len);
        scn_table_put(&links->vertices, id_of(v), v);
    }
    return v;
}

static void free_vertex(vertex *v) {
    scn_table_free(&v->sources);
    free(v->edges);
    free(v);
}

static void drop_if_unused(scn_links *links, vertex *v) {
    if (v->stale || v->edge_count || v->sources.count) {
        return;
    }
    scn_table_remove(&links->vertices, id_of(v));
    free_vertex(v);
}

static void disconnect(scn_links *links, vertex *source) {
    for (size_t i = 0; i < source->edge_count; i++) {
        scn_table_remove(&source->edges[i].target->sources, id_of(source));
        drop_if_unused(links, source->edges[i].target);
    }
    free(source->edges);
    source->edges = NULL;
    source->edge_count = 0;
}

static void connect_all(scn_links *links, scn_str id, const scn_link_list *found) {
    vertex *source = vertex_for(links, id);
    source->edges = scn_resize(NULL, found->count, sizeof(edge));
    for (size_t i = 0; i < found->count; i++) {
        const scn_link *link = &found->items[i];
        vertex *target = vertex_for(links, link->target);
        edge *e = scn_table_get(&target->sources, id);
        if (!e) {
            e = &source->edges[source->edge_count++];
            *e = (edge){target, AS_ANYTHING};
            scn_table_put(&target->sources, id_of(source), e);
        }
        e->ways |= link->kind == SCN_LINK_PARENT ? AS_PARENT : 0;
        e->ways |= link->kind == SCN_LINK_CHILD ? AS_LISTER : 0;
        e->ways |= scn_link_is_derived(link->kind) || target == source ? 0 : AS_DEPENDANT;
    }
}

static void read_entity(scn_links *links, const scn_entity *entity, scn_arena *arena) {
    scn_str id = scn_entity_id(entity);
    scn_arena_reset(arena);
    const scn_node *root = scn_entity_parse(entity, arena);
    scn_link_list found = {0};
    scn_links_of(links->scene, id, root, arena, &found);
    if (found.count) {
        connect_all(links, id, &found);
    }
    free(found.items);
}

static void refresh(scn_links *links) {
    scn_arena arena = {0};
    for (size_t i = 0; i < links->stale.count; i++) {
        vertex *v = links->stale.items[i];
        disconnect(links, v);
        const scn_entity *entity = scn_scene_find(links->scene, id_of(v));
        if (entity) {
            read_entity(links, entity, &arena);
        }
        v->stale = false;
        drop_if_unused(links, v);
    }
    links->stale.count = 0;
    scn_arena_free(&arena);
}

scn_links *scn_links_build(const scn_scene *scene) {
    scn_links *links = scn_alloc(sizeof *links);
    links->scene = scene;
    scn_arena arena = {0};
    size_t cursor = 0;
    for (const scn_entity *entity = scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID)); entity;
         entity = scn_scene_next(scene, &cursor)) {
        read_entity(links, entity, &arena);
    }
    scn_arena_free(&arena);
    return links;
}

void scn_links_update(scn_links *links, const scn_scene *scene, const scn_entity *before,
                      const scn_entity *after) {
    // Bounds what one question has to catch up on.
    enum {
        MOST_STALE = 2048
    };
    links->scene = scene;
    vertex *v = vertex_for(links, scn_entity_id(after ? after : before));
    if (!v->stale) {
        v->stale = true;
        SCN_PUSH(links->stale, v);
    }
    if (links->stale.count > MOST_STALE) {
        refresh(links);
    }
}

void scn_links_free(scn_links *links) {
    if (!links) {
        return;
    }
    for (size_t i = 0; i < links->vertices.count; i++) {
        free_vertex(links->vertices.items[i].value);
    }
    scn_table_free(&links->vertices);
    free(links->stale.items);
    free(links);
}

const scn_hierarchy *scn_links_hierarchy(scn_links *links) {
    return &scn_scene_schema(links->scene)->hierarchy;
}

static int by_id(const void *a, const void *b) {
    return scn_str_compare(*(const scn_str *)a, *(const scn_str *)b);
}

// Sorted, so that the answer does not depend on the order in which the index was built.
static void collect(scn_links *links, scn_str id, unsigned way, scn_arena *arena, scn_strs *ids) {
    refresh(links);
    const vertex *target = scn_table_get(&links->vertices, id);
    size_t first = ids->count;
    for (size_t i = 0; target && i < target->sources.count; i++) {
        const edge *e = target->sources.items[i].value;
        if (e->ways & way) {
            SCN_PUSH(*ids, scn_str_copy(arena, target->sources.items[i].key));
        }
    }
    if (ids->count > first) {
        qsort(ids->items + first, ids->count - first, sizeof *ids->items, by_id);
    }
}

bool scn_links_lists_only(scn_links *links) {
    const scn_hierarchy *spelling = scn_links_hierarchy(links);
    return !spelling->parent.count && spelling->form && spelling->form != SCN_CHILDREN_LINKED;
}

scn_str scn_links_lister(scn_links *links, scn_str id, scn_arena *arena) {
    scn_strs ids = {0};
    collect(links, id, AS_LISTER, arena, &ids);
    scn_str first = ids.count ? ids.items[0] : (scn_str){0};
    free(ids.items);
    return first;
}

void scn_links_children(scn_links *links, scn_str id, scn_arena *arena, scn_strs *ids) {
    collect(links, id, AS_PARENT, arena, ids);
    const vertex *lister = scn_links_lists_only(links) ? scn_table_get(&links->vertices, id) : NULL;
    for (size_t i = 0; lister && i < lister->edge_count; i++) {
        scn_str child = id_of(lister->edges[i].target);
        if ((lister->edges[i].ways & AS_LISTER) && scn_scene_find(links->scene, child)) {
            SCN_PUSH(*ids, scn_str_copy(arena, child));
        }
    }
}

void scn_links_sources(scn_links *links, scn_str id, scn_arena *arena, scn_strs *ids) {
    collect(links, id, AS_ANYTHING, arena, ids);
}

void scn_links_dependants(scn_links *links, scn_str id, scn_arena *arena, scn_strs *ids) {
    collect(links, id, AS_DEPENDANT, arena, ids);
}
