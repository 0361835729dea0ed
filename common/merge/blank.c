#include "common/merge/blank.h"

#include "common/dialect/components.h"
#include "common/dialect/shape.h"
#include "common/scene/hierarchy.h"

enum {
    SAMPLED = 64,
    SEARCHED = 4096, // entities whose text must mention a component, for all to have it
};

// The same place in each of the entities that were sampled. NULL where one lacks it.
typedef struct peers {
    const scn_node *nodes[SAMPLED];
    size_t count;
} peers;

typedef struct stripper {
    const scn_scene *scene;
    scn_arena *arena;
    scn_str id;
    const scn_node *essentials[SCN_RELATION_KINDS + 1]; // the id, the relations and the name
    bool w_first;
} stripper;

static bool has_transform(const scn_node *holder, size_t depth) {
    for (size_t i = 0; i < holder->count; i++) {
        const scn_node *item = &holder->items[i];
        if (scn_holds_components(item, depth) ? has_transform(item, depth + 1)
                                              : scn_is_transform(item)) {
            return true;
        }
    }
    return false;
}

static bool is_essential(const stripper *s, const scn_node *node) {
    for (size_t i = 0; i < SCN_COUNT(s->essentials); i++) {
        if (node == s->essentials[i]) {
            return true;
        }
    }
    for (size_t i = 0; i < node->count; i++) {
        if (is_essential(s, &node->items[i])) {
            return true;
        }
    }
    return false;
}

static const scn_node *component_named(const scn_node *holder, scn_str name) {
    for (size_t i = 0; holder && name.len && i < holder->count; i++) {
        if (scn_str_equal(scn_component_name(&holder->items[i]), name)) {
            return &holder->items[i];
        }
    }
    return NULL;
}

static peers peers_at(const peers *holders, scn_str name) {
    peers found = {.count = holders->count};
    for (size_t i = 0; i < holders->count; i++) {
        found.nodes[i] = component_named(holders->nodes[i], name);
    }
    return found;
}

// `own`, unless others share a value. NULL unless every entity has one here.
static const scn_node *commonest(const peers *values, const scn_node *own) {
    const scn_node *best = own;
    size_t most = 1;
    for (size_t i = 0; i < values->count; i++) {
        if (!values->nodes[i]) {
            return NULL;
        }
        size_t alike = 0;
        for (size_t j = 0; j <= i; j++) {
            alike += scn_node_equal(values->nodes[i], values->nodes[j]);
        }
        if (alike > most) {
            most = alike;
            best = values->nodes[i];
        }
    }
    return best;
}

// The sample is of the first entities, which are often all of a kind.
static bool others_mention(const scn_scene *scene, scn_str name) {
    size_t cursor = 0;
    const scn_entity *entity;
    for (size_t i = 0; i < SEARCHED && (entity = scn_scene_next(scene, &cursor)); i++) {
        if (!scn_str_contains(scn_entity_text(entity), name)) {
            return false;
        }
    }
    return true;
}

// Whether a key such as Active, or a component, belongs in a new entity too. If so, it is given its
// usual value. What a scene's only entity has shows no habit, unless it is a plain key.
static bool settle(const stripper *s, scn_node *item, const peers *values) {
    if (item->kind == SCN_SCALAR &&
        (scn_is_label_key(item->key) ||
         (scn_is_id_key(item->key) && scn_str_equal(item->text, s->id)))) {
        return true;
    }
    bool placement = scn_is_placement_key(item->key) && !scn_word_contains(item->key, "component");
    bool plain = placement || (item->kind == SCN_SCALAR && !scn_id_is_distinctive(item->text));
    const scn_node *usual = commonest(values, item);
    if (!usual || (!plain && values->count < 2) ||
        !others_mention(s->scene, scn_component_name(item))) {
        return false;
    }
    *item = *scn_node_copy(s->arena, usual);
    if (placement) {
        scn_reset_placement(item, s->w_first);
    }
    return true;
}

static void strip(const stripper *s, scn_node *holder, const peers *holders, size_t depth) {
    scn_node *items = (scn_node *)holder->items;
    scn_table seen = {0};
    uint32_t kept = 0;
    for (size_t i = 0; i < holder->count; i++) {
        scn_node *item = &items[i];
        scn_str name = scn_component_name(item);
        bool repeated = scn_table_put(&seen, name, &seen);
        peers values = peers_at(holders, name);
        if (scn_holds_components(item, depth)) {
            strip(s, item, &values, depth + 1);
        } else if (scn_is_transform(item) || is_essential(s, item)) {
            scn_reset_placement(item, s->w_first);
        } else if (repeated || !settle(s, item, &values)) {
            continue;
        }
        items[kept++] = *item;
    }
    holder->count = kept;
    scn_table_free(&seen);
}

// Some engines give only children the component that names a parent.
static int fitness(const scn_scene *scene, const scn_schema *schema, const scn_node *root,
                   bool child, scn_arena *arena) {
    const scn_node *parent = scn_relations_of(schema, root, arena).nodes[SCN_RELATION_PARENT];
    return 2 * (scn_names_nobody(scene, parent) != child) + has_transform(root, 0);
}

scn_node *scn_blank_entity(const scn_scene *scene, const scn_schema *schema, bool child,
                           scn_arena *arena, scn_str *model) {
    peers roots = {0};
    const scn_node *best = NULL;
    int best_fitness = -1;
    double lean = 0;
    size_t cursor = 0;
    for (const scn_entity *entity;
         roots.count < SAMPLED && (entity = scn_scene_next(scene, &cursor));) {
        const scn_node *root = scn_entity_parse(entity, arena);
        roots.nodes[roots.count++] = root;
        lean += scn_lean_to_w_first(root);
        int fit = fitness(scene, schema, root, child, arena);
        if (fit > best_fitness) {
            best_fitness = fit;
            best = root;
            *model = scn_entity_id(entity);
        }
    }
    if (!best) {
        return NULL;
    }
    scn_node *blank = scn_node_copy(arena, best);
    const scn_node *id = scn_path_follow(blank, scn_scene_id_path(scene));
    stripper s = {scene, arena, scn_node_text(id), {id}, lean > 0};
    scn_relations relations = scn_relations_of(schema, blank, arena);
    for (size_t relation = SCN_RELATION_PARENT; relation < SCN_RELATION_KINDS; relation++) {
        s.essentials[relation] = relations.nodes[relation];
    }
    s.essentials[SCN_RELATION_KINDS] = scn_scene_name_node(scene, blank, arena, NULL);
    strip(&s, blank, &roots, 0);
    return blank;
}
