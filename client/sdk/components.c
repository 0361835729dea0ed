// Reads and writes registered components and scripts. A write changes only the fields that differ,
// so it merges with colleagues' edits, and fields that the engine does not know stay as they are.
#include "client/sdk/codec.h"
#include "client/sdk/level.h"
#include "client/sdk/registry.h"

// One registered component on one entity.
typedef struct site {
    scn_level *level;
    scn_str id;
    scn_path path;    // of the component; for a script, of the one that holds scripts
    scn_field holder; // what is there
    bool present;     // and for a script, that it is of this class
    scn_record record;
    scn_record defaults;
} site;

static scn_path path_of(scn_level *level, const scn_schema *schema, scn_str component) {
    return scn_path_join(&level->scratch, schema->components_path, component);
}

static site site_of(scn_level *level, scn_field root, const scn_component *component) {
    site at = {.level = level, .record = {.component = component, .arena = &level->scratch}};
    scn_script_layout *layout = &at.record.layout;
    if (component->script) {
        *layout = scn_script_layout_of(root.schema);
    }
    at.defaults = at.record;
    at.path = path_of(level, root.schema,
                      component->script ? layout->component : scn_str_of(component->name));
    at.holder = scn_field_find(root, at.path);
    at.present = component->script
                     ? scn_str_is(scn_node_text(scn_node_get(at.holder.node, layout->class_name)),
                                  component->name)
                     : at.holder.node != NULL;
    if (at.present) {
        at.record.from = component->script ? scn_field_child(at.holder, layout->fields) : at.holder;
    }
    return at;
}

static bool open_site(scn_level *level, const char *id, const char *name, site *at) {
    scn_field root;
    const scn_component *component = scn_registry_find(name, scn_thread_error());
    if (!component || !scn_level_root(level, id, &root)) {
        return false;
    }
    *at = site_of(level, root, component);
    at->id = scn_str_of(id);
    at->record.entity = id;
    return true;
}

bool scn_registered_path(scn_level *level, scn_field root, const char *name, scn_path *path) {
    scn_error ignored;
    const scn_component *component = scn_registry_find(name, &ignored);
    if (component) {
        site at = site_of(level, root, component);
        *path = at.present || !component->script ? at.path : (scn_path){0};
    }
    return component != NULL;
}

const char *scn_level_script(scn_level *level, const char *id) {
    scn_field root;
    if (!scn_level_root(level, id, &root)) {
        return NULL;
    }
    scn_script_layout layout = scn_script_layout_of(root.schema);
    scn_field holder = scn_field_find(root, path_of(level, root.schema, layout.component));
    const scn_node *name = scn_node_get(holder.node, layout.class_name);
    if (!name) {
        scn_fail(scn_thread_error(), SCN_NOT_FOUND, "entity %s has no script", id);
        return NULL;
    }
    return scn_level_give(level, scn_node_text(name));
}

// Callbacks may call the level, which empties its scratch arena, so the call takes that away.
static void take_scratch(site *at, scn_arena *own) {
    *own = at->level->scratch;
    at->level->scratch = (scn_arena){0};
    at->record.arena = own;
    at->defaults.arena = own;
}

static void return_scratch(site *at) {
    scn_arena_free(&at->level->scratch);
    at->level->scratch = *at->record.arena;
    free(at->record.fields.items);
    free(at->record.removed.items);
    free(at->defaults.fields.items);
    free(at->defaults.removed.items);
}

bool scn_level_read(scn_level *level, const char *id, const char *name, void *object) {
    scn_error *error = scn_thread_error();
    site at;
    if (!open_site(level, id, name, &at)) {
        return false;
    }
    if (!at.present) {
        return scn_fail(error, SCN_NOT_FOUND, "entity %s has no %s", id, name);
    }
    scn_arena arena;
    take_scratch(&at, &arena);
    bool read = scn_record_to_object(&at.record, object, error) ||
                scn_error_context(error, "entity %s", id);
    return_scratch(&at);
    return read;
}

static scn_node entry(scn_str key, scn_node value) {
    value.key = key;
    return value;
}

static const scn_node *map_of(site *at, const scn_node *entries, size_t count) {
    scn_arena *arena = at->record.arena;
    scn_node map = scn_node_collection(
        SCN_MAP, scn_arena_copy(arena, entries, count * sizeof *entries), count);
    return scn_arena_copy(arena, &map, sizeof map);
}

static const scn_node *script_item(site *at, const scn_recorded *field) {
    const scn_script_layout *layout = &at->record.layout;
    scn_node entries[] = {
        entry(layout->name, scn_node_string(field->path.keys[0])),
        entry(layout->type, scn_node_plain(scn_str_of(scn_script_type(&field->held)))),
        entry(layout->data, *field->value),
    };
    return map_of(at, entries, SCN_COUNT(entries));
}

// Whether a field that the scene lacks can stay out of it. An engine gives a script's missing
// fields their defaults by itself.
static bool may_stay_out(site *at, const scn_recorded *field, size_t index) {
    const scn_component *component = at->record.component;
    if (!(field->held.optional || component->script) || (field->by_callback && !at->present)) {
        return false;
    }
    for (size_t i = 0; i < at->defaults.fields.count; i++) {
        const scn_recorded *usual =
            &at->defaults.fields.items[(index + i) % at->defaults.fields.count];
        if (scn_path_equal(usual->path, field->path)) {
            return scn_codec_alike(&field->held, usual->value, field->value);
        }
    }
    if (component->script || field->by_callback || field->held.size == 0) {
        return false;
    }
    scn_error ignored;
    void *zeros = scn_alloc(field->held.size);
    const scn_node *zero = scn_codec_write(&field->held, zeros, at->record.arena, &ignored);
    free(zeros);
    return zero && scn_codec_alike(&field->held, zero, field->value);
}

static bool set(site *at, scn_path path, const scn_node *value) {
    scn_diff diff = {0};
    return scn_level_edit(
        at->level, &diff,
        scn_edit_set(&diff, at->level->scene, at->id, path, value, scn_thread_error()));
}

static const scn_node *list_of(site *at, const scn_node *items, size_t count) {
    scn_arena *arena = at->record.arena;
    scn_node list =
        scn_node_collection(SCN_LIST, scn_arena_copy(arena, items, count * sizeof *items), count);
    return scn_arena_copy(arena, &list, sizeof list);
}

static bool add_script(site *at) {
    const scn_record *record = &at->record;
    scn_node *items = scn_arena_alloc(record->arena, (record->fields.count + 1) * sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < record->fields.count; i++) {
        if (!may_stay_out(at, &record->fields.items[i], i)) {
            items[count++] = *script_item(at, &record->fields.items[i]);
        }
    }
    scn_node entries[] = {
        entry(record->layout.class_name, scn_node_string(scn_str_of(record->component->name))),
        entry(record->layout.fields, scn_node_collection(SCN_LIST, items, count)),
    };
    return set(at, at->path, map_of(at, entries, count ? 2 : 1));
}

static bool add_component(site *at) {
    scn_arena *arena = at->record.arena;
    static const scn_node empty = {.kind = SCN_MAP};
    const scn_node *whole = at->holder.type ? scn_type_default(at->holder.type, arena) : &empty;
    for (size_t i = 0; i < at->record.fields.count; i++) {
        const scn_recorded *field = &at->record.fields.items[i];
        scn_field holder = scn_field_holding(at->holder, whole);
        if (!scn_field_find(holder, field->path).node && may_stay_out(at, field, i)) {
            continue;
        }
        whole = scn_edit_with_value(holder, field->path, field->value, arena);
        if (!whole) {
            return scn_fail(scn_thread_error(), SCN_BAD_INPUT,
                            "%s has no place for %s; check its description against the schema",
                            at->record.component->name, field->held.name);
        }
    }
    return set(at, at->path, whole);
}

static bool change_script_field(site *at, const scn_recorded *field, const scn_node *value,
                                bool exists, bool *has_list) {
    scn_arena *arena = at->record.arena;
    scn_path list = scn_path_join(arena, at->path, at->record.layout.fields);
    scn_path item = scn_path_join(arena, list, field->path.keys[0]);
    if (exists) {
        return set(at, scn_path_join(arena, item, at->record.layout.data), value);
    }
    if (*has_list) {
        return set(at, item, script_item(at, field));
    }
    *has_list = true;
    return set(at, list, list_of(at, script_item(at, field), 1));
}

static scn_path path_in_entity(site *at, scn_path field) {
    scn_arena *arena = at->record.arena;
    scn_path path = at->record.component->script
                        ? scn_path_join(arena, at->path, at->record.layout.fields)
                        : at->path;
    for (size_t k = 0; k < field.count; k++) {
        path = scn_path_join(arena, path, field.keys[k]);
    }
    return path;
}

static bool remove_fields(site *at) {
    bool removed = true;
    for (size_t i = 0; removed && i < at->record.removed.count; i++) {
        scn_path path = path_in_entity(at, at->record.removed.items[i]);
        scn_scene *scene = at->level->scene;
        scn_diff diff = {0};
        removed = !scn_edit_get(scene, at->id, path, at->record.arena, NULL) ||
                  scn_level_edit(at->level, &diff,
                                 scn_edit_unset(&diff, scene, at->id, path, scn_thread_error()));
    }
    return removed;
}

static bool change_fields(site *at) {
    scn_arena *arena = at->record.arena;
    bool has_list = at->record.from.node && at->record.from.node->count > 0;
    bool changed = true;
    for (size_t i = 0; changed && i < at->record.fields.count; i++) {
        const scn_recorded *field = &at->record.fields.items[i];
        const scn_node *present = scn_record_find(&at->record, field->path);
        if (present ? scn_codec_close(&field->held, present, field->value)
                    : may_stay_out(at, field, i)) {
            continue;
        }
        const scn_node *value = scn_codec_shape(&field->held, field->value, present, arena);
        if (at->record.component->script) {
            changed = change_script_field(at, field, value, present != NULL, &has_list);
            continue;
        }
        changed = set(at, path_in_entity(at, field->path), value);
    }
    return changed;
}

bool scn_level_write(scn_level *level, const char *id, const char *name, const void *object) {
    scn_error *error = scn_thread_error();
    site at;
    if (!open_site(level, id, name, &at)) {
        return false;
    }
    const scn_component *component = at.record.component;
    scn_arena arena;
    take_scratch(&at, &arena);
    // The transaction also keeps alive the entity that the parsed fields point into.
    scn_level_begin(level, NULL);
    bool written = scn_record_from_object(&at.record, object, error) &&
                   (!component->defaults ||
                    scn_record_from_object(&at.defaults, component->defaults, error)) &&
                   (at.present          ? change_fields(&at)
                    : component->script ? add_script(&at)
                                        : add_component(&at)) &&
                   remove_fields(&at);
    if (written) {
        scn_level_commit(level);
    } else {
        scn_level_cancel(level);
    }
    return_scratch(&at);
    return written;
}
