#include "common/scene/dialect.h"

#include "common/dialect/find.h"
#include "common/dialect/shape.h"
#include "common/scene/internal.h"

enum {
    SAMPLED = 8
};

// Versions of one scene, in any of which an entity may be.
typedef struct versions {
    scn_scene *const *scenes;
    size_t count;
    scn_table repeated; // the ids that are written for entities that go by another
} versions;

static bool is_entity(void *context, scn_str id) {
    const versions *all = context;
    for (size_t i = 0; i < all->count; i++) {
        if (scn_scene_slot(all->scenes[i], id)) {
            return true;
        }
    }
    return scn_table_get(&all->repeated, id);
}

static scn_clues open_clues(versions *all, const scn_schema *schema) {
    for (size_t i = 0; i < all->count; i++) {
        const scn_scene *scene = all->scenes[i];
        size_t cursor = 0;
        for (const scn_entity *entity; scene->keyed && (entity = scn_scene_next(scene, &cursor));) {
            scn_table_put(&all->repeated, scn_entity_written_id(entity), all);
        }
    }
    return (scn_clues){.schema = schema, .is_entity = is_entity, .context = all};
}

static void close_clues(scn_clues *clues) {
    scn_table_free(&((versions *)clues->context)->repeated);
    scn_clues_free(clues);
}

static const scn_node *parse(const void *entity, scn_arena *arena) {
    return scn_entity_parse(entity, arena);
}

static void hear(scn_clues *clues, const scn_entity *entity) {
    scn_clues_add_text(clues, scn_entity_written_id(entity), scn_entity_text(entity),
                       scn_entity_words(entity), parse, entity);
}

// Adds the entities of `scene`, but for those that it shares with `other`, which may be NULL.
static void testify(scn_clues *clues, const scn_scene *scene, const scn_scene *other) {
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = other ? scn_scene_next_unshared(scene, other, &cursor)
                                                   : scn_scene_next(scene, &cursor));) {
        hear(clues, entity);
    }
}

static void testify_shared(scn_clues *clues, const scn_scene *scene, const scn_scene *other) {
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor));) {
        if (scn_scene_find(other, scn_entity_id(entity)) == entity) {
            hear(clues, entity);
        }
    }
}

static scn_schema *conclude(const scn_scene *scene, const scn_clues *clues,
                            const scn_node *first_entity) {
    scn_arena arena = {0};
    const scn_node *entities[SAMPLED];
    scn_sample sample = {scene->list_path,
                         scene->id_path,
                         scn_entity_parse(scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID)), &arena),
                         entities,
                         0,
                         clues};
    size_t cursor = 0;
    for (const scn_entity *entity;
         sample.count < SAMPLED && (entity = scn_scene_next(scene, &cursor));) {
        entities[sample.count++] = scn_entity_parse(entity, &arena);
    }
    if (sample.count == 0 && first_entity) {
        entities[sample.count++] = first_entity;
        sample.id_path = scn_find_id(first_entity, &arena);
    }
    scn_schema *schema = scn_dialect_find(&sample);
    scn_arena_free(&arena);
    return schema;
}

void scn_scene_find_dialect(scn_scene *scene, const scn_scene *like) {
    versions all = {&scene, .count = 1};
    scn_clues clues = open_clues(&all, scene->schema);
    bool inherits = like && like->schema == scene->schema && like->index.count &&
                    scn_path_equal(like->list_path, scene->list_path) &&
                    scn_path_equal(like->id_path, scene->id_path);
    testify(&clues, scene, inherits ? like : NULL);
    if (inherits && clues.has_unexplained) {
        testify_shared(&clues, scene, like);
    }
    if (!inherits || clues.has_unexplained) {
        scn_scene_take_schema(scene, conclude(scene, &clues, NULL));
    }
    close_clues(&clues);
}

void scn_scene_add_clues(const scn_scene *scene, scn_clues *clues) {
    testify(clues, scene, NULL);
}

scn_schema *scn_scene_learn(scn_scene *scene, scn_clues *clues, const scn_node *first_entity) {
    testify(clues, scene, NULL);
    scn_schema *before = scn_schema_retain(scene->schema);
    scn_scene_take_schema(scene, conclude(scene, clues, first_entity));
    if (scene->schema == before) {
        scn_schema_release(before);
        return NULL;
    }
    return before;
}

void scn_scenes_share_dialect(scn_scene *const *scenes, size_t count) {
    versions all = {scenes, .count = count};
    const scn_scene *last = scenes[count - 1];
    scn_clues clues = open_clues(&all, scn_schema_declared(last->schema));
    // What the others changed comes first, since a large scene is heard only in part.
    const scn_scene *largest = last;
    for (size_t i = 0; i < count; i++) {
        testify(&clues, scenes[i], scenes[i] == last ? NULL : last);
        largest = scenes[i]->index.count > largest->index.count ? scenes[i] : largest;
    }
    scn_schema *shared = conclude(largest, &clues, NULL);
    for (size_t i = 0; i < count; i++) {
        scn_scene_take_schema(scenes[i], scn_schema_retain(shared));
    }
    scn_schema_release(shared);
    close_clues(&clues);
}

void scn_scene_set_schema(scn_scene *scene, const scn_schema *schema) {
    scn_scene_take_schema(scene, scn_schema_retain(schema));
    if (!schema->declared) {
        scn_scene_find_dialect(scene, NULL);
    }
}

scn_str scn_scene_dialect(const scn_scene *scene) {
    return scene->schema->dialect;
}

bool scn_scene_set_dialect(scn_scene *scene, scn_str text, scn_error *error) {
    if (scene->schema->declared && scn_str_equal(text, scene->schema->dialect)) {
        return true;
    }
    scn_schema *schema = scn_schema_complete(scene->schema, text, error);
    if (schema) {
        scn_scene_take_schema(scene, schema);
    }
    return schema != NULL;
}

void scn_scene_assume_hierarchy(scn_scene *scene) {
    versions all = {&scene, .count = 1};
    scn_clues clues = open_clues(&all, scene->schema);
    clues.lenient = true;
    testify(&clues, scene, NULL);
    scn_scene_take_schema(scene, conclude(scene, &clues, NULL));
    close_clues(&clues);
}
