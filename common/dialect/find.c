#include "common/dialect/find.h"

#include "common/dialect/belief.h"
#include "common/dialect/editor.h"
#include "common/dialect/name.h"

#include <assert.h>

typedef struct finder {
    const scn_sample *sample;
    const scn_schema *known;
    const scn_schema *declared;
    SCN_VECTOR(scn_node) findings;
    scn_arena arena;
} finder;

static void add(finder *f, const char *key, scn_node value) {
    value.key = scn_str_of(key);
    SCN_PUSH(f->findings, value);
}

static void add_path(finder *f, const char *key, scn_path declared, scn_path found) {
    if (!declared.count && found.count) {
        add(f, key, scn_path_node(&f->arena, found));
    }
}

// Where the entities that have a name keep it; empty if they differ, as they do in components that
// go by ids of their own.
static scn_path shared_name_path(finder *f) {
    scn_path shared = {0};
    for (size_t i = 0; i < f->sample->count; i++) {
        const scn_node *root = f->sample->entities[i];
        scn_path path;
        const scn_node *name = scn_find_name(f->known, f->sample->id_path, root, &f->arena, &path);
        if (!name) {
            continue;
        }
        if ((shared.count && !scn_path_equal(shared, path)) ||
            scn_field_find(scn_field_root(f->known, (scn_str){0}, root), path).node != name) {
            return (scn_path){0};
        }
        shared = path;
    }
    for (size_t i = 0; i < shared.count; i++) {
        if (scn_id_is_distinctive(shared.keys[i])) {
            return (scn_path){0};
        }
    }
    return shared;
}

static void find_shape(finder *f) {
    const scn_sample *sample = f->sample;
    scn_path name = f->known->name_path.count ? f->known->name_path : shared_name_path(f);
    add_path(f, "List", f->declared->list_path, sample->list_path);
    add_path(f, "Id", f->declared->id_path,
             sample->count ? sample->id_path : f->known->found_id_path);
    add_path(f, "Name", f->declared->name_path, name);
}

static void find_hierarchy(finder *f) {
    scn_belief belief = {f->declared->hierarchy, false};
    const scn_clues *clues = f->sample->clues;
    const scn_node *first_root = scn_find_first_root(f->sample->settings);
    if (!scn_hierarchy_exists(&belief.hierarchy)) {
        belief = scn_believe(clues);
        if (first_root && belief.hierarchy.form == SCN_CHILDREN_LINKED &&
            clues->is_entity(clues->context, first_root->text)) {
            belief.unproven = false;
        }
        if (scn_hierarchy_exists(&belief.hierarchy)) {
            add(f, belief.unproven ? "Unproven" : "Hierarchy",
                scn_hierarchy_node(&belief.hierarchy, &f->arena));
        }
    }
    if (first_root && !belief.unproven && belief.hierarchy.form == SCN_CHILDREN_LINKED) {
        add(f, "FirstRoot", scn_node_string(first_root->key));
    }
}

static void find_habits(finder *f) {
    scn_node habits = scn_guess_habits(f->sample->settings, &f->arena);
    if (habits.count && !f->declared->habits.owned.count) {
        add(f, "Habits", habits);
    }
}

scn_schema *scn_dialect_find(const scn_sample *sample) {
    const scn_schema *known = sample->clues->schema;
    finder f = {sample, known, .declared = scn_schema_declared(known)};
    find_shape(&f);
    find_hierarchy(&f);
    find_habits(&f);
    add(&f, "Keys", scn_vocabulary_node(&known->keys, &f.arena));
    scn_buf text = {0};
    scn_node document = scn_node_collection(SCN_MAP, f.findings.items, f.findings.count);
    scn_write_document(&text, &document, &(scn_style){.empty_in_line = true});
    scn_schema *complete = scn_str_equal(scn_buf_str(&text), known->dialect)
                               ? scn_schema_retain(known)
                               : scn_schema_complete(known, scn_buf_str(&text), NULL);
    assert(complete);
    scn_buf_free(&text);
    free(f.findings.items);
    scn_arena_free(&f.arena);
    return complete;
}
