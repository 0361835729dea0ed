#include "client/saves/versions.h"

#include "common/base/table.h"
#include "common/schema/schema.h"

#include <assert.h>
#include <sodium.h>

// Every save is compared with the earlier one, so it is forgotten once they lie far apart.
#define MAX_EARLIER_SAVE_BYTES ((size_t)128 << 10)

#define HASH_BYTES (sizeof(scn_file_hash) / 2)

static bool add_to_hash(void *state, scn_str bytes) {
    return crypto_generichash_update(state, (const unsigned char *)bytes.ptr, bytes.len) == 0;
}

static scn_file_hash end_hash(crypto_generichash_state *state) {
    scn_file_hash hash;
    unsigned char raw[HASH_BYTES];
    crypto_generichash_final(state, raw, sizeof raw);
    sodium_bin2hex(hash.text, sizeof hash.text, raw, sizeof raw);
    return hash;
}

scn_file_hash scn_hash_of(scn_str bytes) {
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, HASH_BYTES);
    add_to_hash(&state, bytes);
    return end_hash(&state);
}

scn_file_hash scn_hash_of_scene(const scn_scene *scene) {
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, HASH_BYTES);
    scn_scene_stream(scene, add_to_hash, &state);
    return end_hash(&state);
}

bool scn_hash_equal(scn_file_hash a, scn_file_hash b) {
    return strcmp(a.text, b.text) == 0;
}

static bool same_bytes(const scn_entity *a, const scn_entity *b) {
    return a == b || (a && b && scn_str_equal(scn_entity_text(a), scn_entity_text(b)));
}

void scn_differing_ids(const scn_scene *a, const scn_scene *b, scn_strs *ids) {
    scn_str settings = SCN_STR(SCN_SETTINGS_ID);
    if (!same_bytes(scn_scene_find(a, settings), scn_scene_find(b, settings))) {
        SCN_PUSH(*ids, settings);
    }
    size_t added = 0;
    size_t cursor = 0;
    for (const scn_entity *now; (now = scn_scene_next_unshared(b, a, &cursor));) {
        const scn_entity *old = scn_scene_find(a, scn_entity_id(now));
        added += old == NULL;
        if (!same_bytes(old, now)) {
            SCN_PUSH(*ids, scn_entity_id(now));
        }
    }
    bool lost_some = scn_scene_count(b) - added < scn_scene_count(a);
    cursor = 0;
    for (const scn_entity *old; lost_some && (old = scn_scene_next_unshared(a, b, &cursor));) {
        if (!scn_scene_find(b, scn_entity_id(old))) {
            SCN_PUSH(*ids, scn_entity_id(old));
        }
    }
}

void scn_step_back_add(scn_step_back *step, scn_str id, scn_entity *entity) {
    scn_former former = {.entity = entity};
    scn_buf_add(&former.id, id);
    SCN_PUSH(*step, former);
}

void scn_step_back_take(const scn_step_back *step, scn_scene *scene) {
    for (size_t i = 0; i < step->count; i++) {
        const scn_former *former = &step->items[i];
        scn_str id = scn_buf_str(&former->id);
        if (former->entity || scn_scene_find(scene, id)) {
            scn_step taken =
                former->entity ? scn_scene_put(scene, former->entity) : scn_scene_remove(scene, id);
            scn_step_release(&taken);
        }
    }
}

static void free_former(scn_former *former) {
    scn_buf_free(&former->id);
    scn_entity_release(former->entity);
}

static void forget(scn_version *version) {
    for (size_t i = 0; i < version->step.count; i++) {
        free_former(&version->step.items[i]);
    }
    free(version->step.items);
    free(version->spares);
    *version = (scn_version){0};
}

static scn_step_back step_between(const scn_scene *earlier, const scn_scene *later) {
    scn_strs ids = {0};
    scn_differing_ids(earlier, later, &ids);
    scn_step_back step = {0};
    for (size_t i = 0; i < ids.count; i++) {
        scn_step_back_add(&step, ids.items[i],
                          scn_entity_retain(scn_scene_find(earlier, ids.items[i])));
    }
    free(ids.items);
    return step;
}

static size_t bytes_of(const scn_step_back *step) {
    size_t bytes = 0;
    for (size_t i = 0; i < step->count; i++) {
        const scn_former *former = &step->items[i];
        bytes += former->id.len + (former->entity ? scn_entity_text(former->entity).len : 0);
    }
    return bytes;
}

static scn_version successor(const scn_versions *versions, const scn_scene *scene,
                             scn_origin origin) {
    scn_version last = versions->list.count ? *scn_versions_last(versions) : (scn_version){0};
    return (scn_version){.number = last.number + 1,
                         .origin = origin,
                         .revision = last.revision,
                         .order = scn_signature_of(scene, &last.order)};
}

static scn_version *make_latest(scn_versions *versions, scn_scene *scene, scn_version version) {
    scn_scene_free(versions->latest);
    versions->latest = scene;
    SCN_PUSH(versions->list, version);
    return scn_versions_last(versions);
}

static void forget_all(scn_versions *versions) {
    forget(&versions->earlier_save);
    while (versions->list.count) {
        forget(&versions->list.items[--versions->list.count]);
    }
    versions->has_gap = false;
}

scn_version *scn_versions_reset(scn_versions *versions, scn_scene *scene, scn_origin origin) {
    scn_version version = successor(versions, scene, origin);
    forget_all(versions);
    return make_latest(versions, scene, version);
}

scn_version *scn_versions_reset_in_doubt(scn_versions *versions, scn_scene *scene,
                                         scn_origin origin) {
    scn_version save =
        versions->earlier_save.number ? versions->earlier_save : versions->list.items[0];
    scn_scene *saved = scn_versions_scene(versions, 0);
    scn_step_back_take(&versions->earlier_save.step, saved);
    save.step = step_between(saved, scene);
    save.spares = scn_strdup(save.spares);
    save.stored = false;
    scn_scene_free(saved);
    scn_version *latest = scn_versions_reset(versions, scene, origin);
    if (!save.step.count || bytes_of(&save.step) > MAX_EARLIER_SAVE_BYTES) {
        forget(&save);
    }
    versions->earlier_save = save;
    return latest;
}

// Forgets so many versions after the first, whose step then leads straight back from the next.
static void forget_oldest(scn_versions *versions, size_t count) {
    scn_version *first = &versions->list.items[0];
    scn_table known = {0};
    for (size_t i = 0; i < first->step.count; i++) {
        scn_table_put(&known, scn_buf_str(&first->step.items[i].id), first);
    }
    for (size_t k = 1; k <= count; k++) {
        scn_step_back *step = &first[k].step;
        for (size_t i = 0; i < step->count; i++) {
            scn_str id = scn_buf_str(&step->items[i].id);
            if (scn_table_get(&known, id)) {
                free_former(&step->items[i]);
            } else {
                scn_table_put(&known, id, first);
                SCN_PUSH(first->step, step->items[i]);
            }
        }
        free(step->items);
        free(first[k].spares);
    }
    scn_table_free(&known);
    versions->list.count -= count;
    memmove(first + 1, first + 1 + count, (versions->list.count - 1) * sizeof *first);
    first->stored = false;
    versions->has_gap = true;
}

// The first and last steps are each bounded by the scene's size, and are not counted.
static void keep_within_bounds(scn_versions *versions) {
    size_t count = versions->list.count;
    size_t bytes = 0;
    for (size_t k = 1; k + 2 < count; k++) {
        bytes += bytes_of(&versions->list.items[k].step);
    }
    if (count <= SCN_MAX_VERSIONS && bytes <= SCN_MAX_VERSION_BYTES) {
        return;
    }
    size_t gone = 0;
    while (count - gone > SCN_MAX_VERSIONS / 4 * 3 || bytes > SCN_MAX_VERSION_BYTES / 4 * 3) {
        bytes -= bytes_of(&versions->list.items[++gone].step);
    }
    forget_oldest(versions, gone);
}

scn_version *scn_versions_add(scn_versions *versions, scn_scene *scene, scn_origin origin) {
    assert(versions->latest);
    scn_version *last = scn_versions_last(versions);
    last->step = step_between(versions->latest, scene);
    last->stored = false;
    make_latest(versions, scene, successor(versions, scene, origin));
    keep_within_bounds(versions);
    return scn_versions_last(versions);
}

bool scn_versions_give_order(const scn_versions *versions, scn_scene *scene) {
    const scn_schema *schema = scn_scene_schema(scene);
    bool reverses =
        versions->ordering == SCN_ORDERING_REVERSES || scn_str_is(schema->name, "hazel");
    if (!reverses || schema->merging.entity_order_matters) {
        return false;
    }
    scn_signature *others = scn_resize(NULL, versions->list.count, sizeof *others);
    for (size_t k = 0; k < versions->list.count; k++) {
        others[k] = versions->list.items[k].order;
    }
    scn_signature order = scn_signature_of(scene, &scn_versions_last(versions)->order);
    bool given = scn_signature_make_own(scene, &order, others, versions->list.count);
    free(others);
    return given;
}

scn_version *scn_versions_add_written(scn_versions *versions, scn_scene *scene, int64_t revision,
                                      bool is_revision) {
    bool has_own_order = scn_versions_give_order(versions, scene);
    scn_version *version = scn_versions_add(versions, scene, SCN_ORIGIN_WRITTEN);
    version->revision = revision;
    version->is_revision = is_revision;
    version->has_own_order = has_own_order;
    return version;
}

scn_scene *scn_versions_scene(const scn_versions *versions, size_t index) {
    scn_scene *scene = scn_scene_copy(versions->latest);
    for (size_t k = versions->list.count; k-- > index;) {
        scn_step_back_take(&versions->list.items[k].step, scene);
    }
    return scene;
}

scn_versions scn_versions_from_earlier_save(const scn_versions *versions) {
    scn_versions longer = *versions;
    memset(&longer.list, 0, sizeof longer.list);
    SCN_PUSH(longer.list, versions->earlier_save);
    for (size_t k = 0; k < versions->list.count; k++) {
        SCN_PUSH(longer.list, versions->list.items[k]);
    }
    longer.earlier_save = (scn_version){0};
    longer.has_gap = false;
    return longer;
}

void scn_versions_free(scn_versions *versions) {
    forget_all(versions);
    scn_scene_free(versions->latest);
    free(versions->list.items);
    free(versions->facts.items);
    *versions = (scn_versions){0};
}

static uint64_t hash_of_fact(scn_fact_kind kind, scn_str fact) {
    const unsigned char key[crypto_shorthash_KEYBYTES] = {(unsigned char)kind};
    unsigned char bytes[crypto_shorthash_BYTES];
    crypto_shorthash(bytes, (const unsigned char *)(fact.len ? fact.ptr : ""), fact.len, key);
    uint64_t hash = 0;
    for (size_t i = sizeof bytes; i--;) {
        hash = hash << 8 | bytes[i];
    }
    return hash;
}

void scn_versions_learn(scn_versions *versions, scn_fact_kind kind, scn_str fact) {
    if (versions->facts.count >= SCN_MAX_FACTS) {
        size_t dropped = SCN_MAX_FACTS / 4;
        versions->facts.count -= dropped;
        memmove(versions->facts.items, versions->facts.items + dropped,
                versions->facts.count * sizeof *versions->facts.items);
    }
    SCN_PUSH(versions->facts, hash_of_fact(kind, fact));
    versions->facts_stored = false;
}

bool scn_versions_know(const scn_versions *versions, scn_fact_kind kind, scn_str fact) {
    uint64_t hash = hash_of_fact(kind, fact);
    for (size_t i = versions->facts.count; i--;) {
        if (versions->facts.items[i] == hash) {
            return true;
        }
    }
    return false;
}
