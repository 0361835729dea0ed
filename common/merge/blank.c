#include "common/merge/blank.h"

#include "common/base/number.h"
#include "common/dialect/shape.h"
#include "common/scene/hierarchy.h"
#include "common/schema/items.h"

#include <math.h>

enum {
    SAMPLED = 64,
    DEEPEST_BODY = 2, // as in Entity.Components
};

// The same place in each of the entities that were sampled. NULL where one lacks it.
typedef struct peers {
    const scn_node *nodes[SAMPLED];
    size_t count;
} peers;

typedef struct stripper {
    scn_str id;
    const scn_node *essentials[SCN_RELATION_KINDS + 1]; // the id, the relations and the name
    size_t w_index;                                     // in a quaternion
} stripper;

static bool is_rotation(scn_str key) {
    return scn_word_contains(key, "rotation") || scn_word_contains(key, "orientation");
}

static bool is_placement(scn_str key) {
    return is_rotation(key) || scn_word_contains(key, "scale") ||
           scn_word_contains(key, "position") || scn_word_contains(key, "translation") ||
           scn_word_contains(key, "location");
}

// Positive when quaternions begin with w, which is the largest part of a small rotation.
static double lean_to_w_first(const scn_node *node) {
    double first = 0;
    double last = 0;
    if (node->kind == SCN_LIST && node->count == 4 && is_rotation(node->key) &&
        scn_parse_double(scn_node_text(&node->items[0]), &first) &&
        scn_parse_double(scn_node_text(&node->items[3]), &last)) {
        return fabs(first) - fabs(last);
    }
    double lean = 0;
    for (size_t i = 0; i < node->count; i++) {
        lean += lean_to_w_first(&node->items[i]);
    }
    return lean;
}

static void set_number(scn_node *node, bool one) {
    scn_str key = node->key;
    *node = scn_node_plain(one ? SCN_STR("1") : SCN_STR("0"));
    node->key = key;
}

// No offset, no rotation and a scale of one. Outside a transform, the key has to say which it is.
static void make_identity(const stripper *s, scn_node *node, bool in_transform) {
    bool scale = scn_word_contains(node->key, "scale") || scn_word_contains(node->key, "size");
    bool quaternion = node->count == 4 && is_rotation(node->key);
    bool matrix = in_transform && node->kind == SCN_LIST && node->count &&
                  node->items[0].count >= node->count && node->items[0].kind == SCN_LIST;
    if (is_placement(node->key) && scn_is_number(scn_node_text(node))) {
        set_number(node, scale);
    }
    for (size_t i = 0; i < node->count; i++) {
        scn_node *item = (scn_node *)&node->items[i];
        bool listed = node->kind == SCN_LIST;
        bool w = listed ? i == s->w_index : item->key.len == 1 && (item->key.ptr[0] | 0x20) == 'w';
        if ((listed || item->key.len == 1) && scn_is_number(scn_node_text(item))) {
            if (in_transform || is_placement(node->key)) {
                set_number(item, scale || (quaternion && w));
            }
            continue;
        }
        make_identity(s, item, in_transform);
        if (matrix && i < item->count) {
            set_number((scn_node *)&item->items[i], true);
        }
    }
}

// What a component is called, be it a map's entry, `- Transform: {...}` or `- Type: Transform`.
static scn_str kind_of(const scn_node *component) {
    if (component->key.len || component->kind != SCN_MAP) {
        return component->key;
    }
    scn_str kind = scn_component_kind(component);
    return kind.len || component->count != 1 ? kind : component->items[0].key;
}

static bool is_transform(const scn_node *component) {
    return component->kind != SCN_SCALAR && scn_word_contains(kind_of(component), "transform");
}

static bool is_body(const scn_node *node, size_t depth) {
    return depth < DEEPEST_BODY && node->kind != SCN_SCALAR &&
           (scn_is_label_key(node->key) || scn_is_components_key(node->key));
}

static bool has_transform(const scn_node *body, size_t depth) {
    for (size_t i = 0; i < body->count; i++) {
        const scn_node *item = &body->items[i];
        if (is_body(item, depth) ? has_transform(item, depth + 1) : is_transform(item)) {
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

static peers peers_at(const peers *bodies, scn_str key) {
    peers found = {.count = bodies->count};
    for (size_t i = 0; i < bodies->count; i++) {
        found.nodes[i] = scn_node_get(bodies->nodes[i], key);
    }
    return found;
}

// NULL unless every entity has a value here.
static const scn_node *commonest(const peers *values) {
    const scn_node *best = NULL;
    size_t most = 0;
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

// Whether a key of the entity itself, such as Active or position, belongs in a new one too.
static bool settle_plain_key(const stripper *s, scn_node *item, const peers *values) {
    if (item->kind == SCN_SCALAR &&
        (scn_is_label_key(item->key) ||
         (scn_is_id_key(item->key) && scn_str_equal(item->text, s->id)))) {
        return true;
    }
    bool plain = item->kind == SCN_SCALAR ||
                 (is_placement(item->key) && !scn_word_contains(item->key, "component"));
    const scn_node *usual = plain ? commonest(values) : NULL;
    if (!usual || scn_id_is_distinctive(scn_node_text(usual))) {
        return false;
    }
    if (usual->kind == SCN_SCALAR) {
        *item = *usual;
    }
    make_identity(s, item, false);
    return true;
}

static void strip(const stripper *s, scn_node *body, const peers *bodies, size_t depth) {
    scn_node *items = (scn_node *)body->items;
    uint32_t kept = 0;
    for (size_t i = 0; i < body->count; i++) {
        scn_node *item = &items[i];
        peers values = peers_at(bodies, item->key);
        if (is_body(item, depth)) {
            strip(s, item, &values, depth + 1);
        } else if (is_transform(item) || is_essential(s, item)) {
            make_identity(s, item, is_transform(item));
        } else if (body->kind != SCN_MAP || !settle_plain_key(s, item, &values)) {
            continue;
        }
        items[kept++] = *item;
    }
    body->count = kept;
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
        lean += lean_to_w_first(root);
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
    stripper s = {scn_node_text(id), {id}, lean > 0 ? 0 : 3};
    scn_relations relations = scn_relations_of(schema, blank, arena);
    for (size_t relation = SCN_RELATION_PARENT; relation < SCN_RELATION_KINDS; relation++) {
        s.essentials[relation] = relations.nodes[relation];
    }
    s.essentials[SCN_RELATION_KINDS] = scn_scene_name_node(scene, blank, arena, NULL);
    strip(&s, blank, &roots, 0);
    return blank;
}
