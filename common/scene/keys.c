// Keys entities whose ids repeat.
#include "common/scene/internal.h"
#include "common/scene/pair.h"

typedef struct keyer {
    const scn_scene *scene;
    const scn_scene *like;
    scn_table ids;     // each id that was read, to its `holders`
    scn_table numbers; // each "ID/Name", to the last number that it was given
    scn_table made;    // the new keys
    scn_arena arena;
} keyer;

typedef struct holders {
    size_t count;
    bool keyed_before; // in `like`
} holders;

static bool needs_key(const keyer *k, scn_str id) {
    const holders *found = scn_table_get(&k->ids, id);
    return found && (found->count > 1 || found->keyed_before);
}

static void *zeroed_at(keyer *k, scn_table *table, scn_str key, size_t size) {
    void *value = scn_table_get(table, key);
    if (!value) {
        value = memset(scn_arena_alloc(&k->arena, size), 0, size);
        scn_table_put(table, scn_str_copy(&k->arena, key), value);
    }
    return value;
}

static scn_str new_key(keyer *k, const scn_entity *entity) {
    scn_arena scratch = {0};
    scn_buf text = {0};
    scn_buf_add(&text, scn_entity_written_id(entity));
    scn_buf_add_char(&text, '/');
    scn_buf_add(&text, scn_scene_name_of(k->scene, entity, &scratch));
    scn_arena_free(&scratch);
    size_t stem = text.len;
    size_t *number = zeroed_at(k, &k->numbers, scn_buf_str(&text), sizeof *number);
    for (bool taken = true; taken;) {
        scn_buf_set_len(&text, stem);
        if (++*number > 1) {
            scn_buf_format(&text, "#%zu", *number);
        }
        scn_str key = scn_buf_str(&text);
        taken = scn_table_get(&k->made, key) || scn_table_get(&k->ids, key) ||
                (k->like && scn_scene_find(k->like, key));
    }
    scn_str key = scn_buf_move(&text, &k->arena);
    scn_table_put(&k->made, key, k);
    return key;
}

static scn_entity *with_key(keyer *k, const scn_entity *entity, const scn_entity *counterpart) {
    scn_piece piece = scn_entity_piece(entity);
    const holders *same = scn_table_get(&k->ids, piece.id);
    if (counterpart) {
        scn_piece old = scn_entity_piece(counterpart);
        piece.id = old.id;
        piece.key_slash = old.key_slash;
    } else if (same->count > 1 || (k->like && scn_scene_find(k->like, piece.id))) {
        piece.id = new_key(k, entity);
        piece.key_slash = scn_entity_written_id(entity).len;
    }
    return scn_entity_new(&piece);
}

static void find_counterparts(keyer *k, scn_entities *found) {
    const scn_entity *entity;
    for (size_t cursor = 0; (entity = scn_scene_next(k->like, &cursor)) != NULL;) {
        holders *same = scn_table_get(&k->ids, scn_entity_written_id(entity));
        if (same && scn_entity_piece(entity).key_slash) {
            same->keyed_before = true;
        }
    }
    for (size_t cursor = 0; (entity = scn_scene_next(k->like, &cursor)) != NULL;) {
        if (needs_key(k, scn_entity_written_id(entity))) {
            SCN_PUSH(*found, entity);
        }
    }
}

void scn_add_with_keys(scn_scene *scene, scn_entity **entities, size_t count,
                       const scn_scene *like) {
    keyer k = {.scene = scene, .like = like};
    for (size_t i = 0; i < count; i++) {
        ((holders *)zeroed_at(&k, &k.ids, scn_entity_id(entities[i]), sizeof(holders)))->count++;
    }
    scn_pair_side now = {.scene = scene};
    scn_pair_side old = {.scene = like};
    if (like) {
        find_counterparts(&k, &old.entities);
    }
    for (size_t i = 0; i < count; i++) {
        if (needs_key(&k, scn_entity_id(entities[i]))) {
            SCN_PUSH(now.entities, entities[i]);
        }
    }
    const scn_entity **pairs = scn_pair(&now, &old, true);
    for (size_t i = 0, next = 0; i < count; i++) {
        scn_entity *entity = entities[i];
        if (needs_key(&k, scn_entity_id(entity))) {
            entity = with_key(&k, entity, pairs[next++]);
            scn_entity_release(entities[i]);
        }
        // A key can meet an id that has a slash in it, and then the entity gets another.
        while (!scn_scene_append(scene, entity)) {
            scn_piece piece = scn_entity_piece(entity);
            piece.id = new_key(&k, entity);
            piece.key_slash = scn_entity_written_id(entity).len;
            scn_entity *renamed = scn_entity_new(&piece);
            scn_entity_release(entity);
            entity = renamed;
        }
    }
    free((void *)pairs);
    free((void *)now.entities.items);
    free((void *)old.entities.items);
    scn_table_free(&k.ids);
    scn_table_free(&k.numbers);
    scn_table_free(&k.made);
    scn_arena_free(&k.arena);
}
