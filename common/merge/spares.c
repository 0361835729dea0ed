#include "common/merge/spares.h"

#include "common/merge/renumber.h"

// Appends the pairs in a text that was kept with a save, which lie in `arena`.
static void read_pairs(scn_str text, scn_arena *arena, scn_spare_ids *pairs) {
    const scn_node *map = text.len ? scn_yaml_parse_copy(arena, text, "", &text, NULL) : NULL;
    for (size_t i = 0; map && i < map->count; i++) {
        SCN_PUSH(*pairs, (scn_spare_id){map->items[i].key, scn_node_text(&map->items[i])});
    }
}

// Counted ids need no quotes.
static void write_pair(scn_buf *out, scn_spare_id pair) {
    scn_buf_format(out, "%.*s: %.*s\n", SCN_FMT(pair.id), SCN_FMT(pair.spare));
}

void scn_spares_pending(scn_str spares, const scn_scene *written, scn_buf *pending) {
    scn_arena arena = {0};
    scn_spare_ids pairs = {0};
    read_pairs(spares, &arena, &pairs);
    for (size_t i = 0; i < pairs.count; i++) {
        if (!scn_scene_find(written, pairs.items[i].spare)) {
            write_pair(pending, pairs.items[i]);
        }
    }
    free(pairs.items);
    scn_arena_free(&arena);
}

static bool is_a_colleagues(const scn_change *create, const scn_scene *written, scn_arena *arena) {
    const scn_entity *entity = written ? scn_scene_find(written, create->entity) : NULL;
    if (!entity) {
        return false;
    }
    scn_field root =
        scn_field_root(scn_scene_schema(written), create->entity, scn_entity_parse(entity, arena));
    return scn_field_compare(root, root.node, create->to) != SCN_DIFFERENT;
}

static void note_scalars(const scn_node *node, scn_table *mentioned) {
    if (node && node->kind == SCN_SCALAR) {
        scn_table_put(mentioned, node->text, mentioned);
    }
    for (size_t i = 0; node && i < node->count; i++) {
        note_scalars(&node->items[i], mentioned);
    }
}

void scn_spares_attach(scn_diff *edits, scn_str inherited, const scn_scene *written,
                       scn_buf *spares) {
    scn_arena arena = {0};
    scn_arena scratch = {0};
    scn_spare_ids pairs = {0};
    scn_table created = {0};
    scn_table mentioned = {0};
    for (size_t i = 0; i < edits->changes.count; i++) {
        const scn_change *change = &edits->changes.items[i];
        if (change->kind == SCN_CREATE && scn_id_is_counted(change->entity)) {
            scn_table_put(&created, change->entity, &created);
            scn_arena_reset(&scratch);
            if (!is_a_colleagues(change, written, &scratch)) {
                SCN_PUSH(pairs, (scn_spare_id){change->entity, scn_id_new_spare(&arena)});
            }
        }
    }
    size_t fresh = pairs.count;
    read_pairs(inherited, &arena, &pairs);
    for (size_t i = 0; pairs.count && i < edits->changes.count; i++) {
        const scn_change *change = &edits->changes.items[i];
        scn_table_put(&mentioned, change->entity, &mentioned);
        note_scalars(change->from, &mentioned);
        note_scalars(change->to, &mentioned);
        note_scalars(change->among, &mentioned);
        note_scalars(change->given, &mentioned);
        note_scalars(change->holders, &mentioned);
    }
    for (size_t i = 0; i < pairs.count; i++) {
        // An id that is counted a second time is another entity's.
        scn_spare_id pair = pairs.items[i];
        if (i >= fresh && scn_table_get(&created, pair.id)) {
            continue;
        }
        write_pair(spares, pair);
        if (scn_table_get(&mentioned, pair.id)) {
            scn_diff_add_spare(edits, pair);
        }
    }
    free(pairs.items);
    scn_table_free(&mentioned);
    scn_table_free(&created);
    scn_arena_free(&scratch);
    scn_arena_free(&arena);
}

bool scn_spares_use(const scn_diff *diff, const scn_scene *scene, const scn_apply_options *options,
                    scn_diff *renumbered) {
    scn_table taken = {0};
    for (size_t i = 0; diff->spares.count && i < diff->changes.count; i++) {
        const scn_change *change = &diff->changes.items[i];
        if (change->kind == SCN_CREATE && scn_scene_find(scene, change->entity)) {
            scn_table_put(&taken, change->entity, &taken);
        }
    }
    scn_table ids = {0};
    for (size_t i = 0; i < diff->spares.count; i++) {
        scn_spare_id *pair = &diff->spares.items[i];
        if (scn_table_get(&taken, pair->id) || scn_scene_find(scene, pair->spare) ||
            scn_apply_remembers(options, pair->spare)) {
            scn_table_put(&ids, pair->id, &pair->spare);
        }
    }
    bool used = ids.count > 0;
    if (used) {
        scn_diff_append(renumbered, diff);
        renumbered->source = diff->source;
        renumbered->file = diff->file;
        for (size_t i = 0; i < diff->changes.count; i++) {
            renumbered->changes.items[i].offset = diff->changes.items[i].offset;
        }
        scn_renumber_diff(renumbered, scene, &ids);
    }
    scn_table_free(&ids);
    scn_table_free(&taken);
    return used;
}
