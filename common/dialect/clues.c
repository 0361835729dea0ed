#include "common/dialect/clues.h"

#include "common/base/number.h"
#include "common/yaml/lines.h"

enum {
    DEEPEST = 4, // as in Entity.TransformComponent.Parent.guid
    LONGEST_KEY = 32,
    ENOUGH = 1024, // entities heard for each word; more would not change the verdict
};

// Keys in lower case and without punctuation, so that ParentID and parent_id are one spelling.
static const char *const parent_keys[] = {"parent",         "parentid",   "parententity",
                                          "parentuuid",     "parentguid", "parenthandle",
                                          "parententityid", NULL};
static const char *const children_keys[] = {
    "children",      "childrenids",     "childids",     "childentities", "childrenentities",
    "childrenuuids", "childrenhandles", "childhandles", "childs",        NULL};
static const char *const count_keys[] = {"childrencount", "childcount",  "numchildren",
                                         "childrensize",  "childrennum", NULL};
static const char *const first_keys[] = {"childid", "firstchild", "firstchildid", NULL};
static const char *const next_keys[] = {"nextsibling", "nextsiblingid", NULL};
static const char *const previous_keys[] = {"previoussibling", "previoussiblingid", "prevsibling",
                                            "prevsiblingid", NULL};
static const char *const wrapper_keys[] = {"guid", "id", "uuid", "handle", NULL};
static const char *const first_root_keys[] = {"rootentitychildid", "rootchildid", "firstroot",
                                              "firstrootid", NULL};

// An entity's text has one of these if it has one of those keys.
static const char *const telltales[SCN_HIERARCHY_WORDS] = {"Parent", "parent", "hild", "bling"};

static scn_str folded(scn_str key, char out[LONGEST_KEY]) {
    size_t len = 0;
    for (size_t i = 0; i < key.len && key.len <= LONGEST_KEY; i++) {
        if (key.ptr[i] != '_' && key.ptr[i] != ' ') {
            out[len++] = (char)(key.ptr[i] | 0x20);
        }
    }
    return (scn_str){out, len};
}

static bool key_among(scn_str key, const char *const *keys) {
    char room[LONGEST_KEY];
    return scn_str_among(folded(key, room), keys);
}

static scn_path unwrapped(scn_path path) {
    path.count -= path.count > 1 && key_among(path.keys[path.count - 1], wrapper_keys);
    return path;
}

bool scn_paths_are_beside(scn_path a, scn_path b) {
    a = unwrapped(a);
    b = unwrapped(b);
    return a.count && b.count &&
           scn_path_equal((scn_path){a.keys, a.count - 1}, (scn_path){b.keys, b.count - 1});
}

const scn_node *scn_find_first_root(const scn_node *settings) {
    for (size_t i = 0; i < settings->count; i++) {
        if (key_among(settings->items[i].key, first_root_keys)) {
            return &settings->items[i];
        }
    }
    return NULL;
}

// The entity's own keys, or a component whose name is about where the entity stands.
static bool in_hierarchy_place(scn_path path) {
    static const char *const parts[] = {"elation", "amily",  "ierarch", "ransform",  "Child",
                                        "Parent",  "Params", "Node",    "SceneGraph"};
    static const char *const bodies[] = {"Entity", "Actor", NULL};
    if (path.count == 1 || (path.count == 2 && scn_str_among(path.keys[0], bodies))) {
        return true;
    }
    for (size_t i = 0; i < SCN_COUNT(parts); i++) {
        if (scn_str_contains(path.keys[path.count - 2], scn_str_of(parts[i]))) {
            return true;
        }
    }
    return false;
}

static scn_relation sounds_like(scn_path path, const scn_node *value) {
    static const char *const *const keys[SCN_RELATION_KINDS] = {
        [SCN_RELATION_CHILDREN] = children_keys,
        [SCN_RELATION_COUNT] = count_keys,
        [SCN_RELATION_FIRST_CHILD] = first_keys,
        [SCN_RELATION_NEXT] = next_keys,
        [SCN_RELATION_PREVIOUS] = previous_keys};
    scn_str last = path.keys[path.count - 1];
    if (!last.len || !strchr("pcnfgiuh", last.ptr[0] | 0x20)) {
        return SCN_RELATION_NONE;
    }
    scn_path parent = unwrapped(path);
    if (value->kind == SCN_SCALAR && key_among(parent.keys[parent.count - 1], parent_keys)) {
        bool likely = in_hierarchy_place(parent) || scn_id_is_distinctive(value->text);
        return likely ? SCN_RELATION_PARENT : SCN_RELATION_NONE;
    }
    for (size_t relation = SCN_RELATION_CHILDREN; relation < SCN_RELATION_KINDS; relation++) {
        if (key_among(last, keys[relation]) && in_hierarchy_place(path)) {
            return (scn_relation)relation;
        }
    }
    return SCN_RELATION_NONE;
}

// One entity, or one value of it, as it is searched.
typedef struct search {
    scn_clues *clues;
    scn_str holder;
    scn_arena *scratch;
    scn_str keys[DEEPEST];
    bool spoke; // it had more than `Parent: 0` and empty lists
} search;

static scn_clue_site *site_at(search *s, scn_path path, scn_relation relation) {
    scn_clues *clues = s->clues;
    scn_str keys[DEEPEST];
    for (size_t i = 0; i < path.count; i++) {
        keys[i] = scn_id_is_distinctive(path.keys[i]) ? SCN_STR(SCN_ANY_KEY) : path.keys[i];
    }
    path.keys = keys;
    scn_str text = scn_path_text(s->scratch, path);
    scn_clue_site *site = scn_table_get(&clues->sites, text);
    if (!site) {
        scn_clue_site made = {scn_path_copy(&clues->arena, path), .relation = relation};
        site = scn_arena_copy(&clues->arena, &made, sizeof made);
        scn_table_put(&clues->sites, scn_str_copy(&clues->arena, text), site);
    }
    return site;
}

static bool names_an_entity(const scn_clues *clues, const scn_clue *clue) {
    for (size_t i = 0; i < clue->count; i++) {
        if (clues->is_entity(clues->context, clue->ids[i])) {
            return true;
        }
    }
    return false;
}

// Whether the scene is worth another look on account of this clue. Most are not, and so the usual
// edit never pays for one.
static bool is_unexplained(const scn_clues *clues, const scn_clue_site *site,
                           const scn_clue *clue) {
    const scn_schema *schema = clues->schema;
    const scn_hierarchy *believed = &schema->hierarchy;
    bool beside = scn_paths_are_beside(site->path, believed->parent) ||
                  scn_paths_are_beside(site->path, believed->children);
    bool is_first = !scn_hierarchy_exists(believed) && !scn_hierarchy_exists(&schema->unproven);
    switch (site->relation) {
    case SCN_RELATION_PARENT:
        if (believed->parent.count) {
            return clue->nobody && !believed->none.ptr &&
                   scn_path_equal(site->path, believed->parent);
        }
        return (is_first && clue->nobody) || names_an_entity(clues, clue);
    case SCN_RELATION_CHILDREN:
        if (believed->children.count) {
            return scn_path_equal(site->path, believed->children) && clue->count &&
                   site->spelling.form != believed->form;
        }
        return (clue->count == 0 && (is_first || beside)) || names_an_entity(clues, clue);
    case SCN_RELATION_COUNT:
        return beside && !believed->count.count;
    default:
        return !believed->next.count && (beside || names_an_entity(clues, clue));
    }
}

static void add_clue(search *s, scn_path path, scn_relation relation, const scn_node *value) {
    scn_clues *clues = s->clues;
    scn_clue_site *site = site_at(s, path, relation);
    bool is_list = relation == SCN_RELATION_CHILDREN;
    if (is_list ? !scn_lists_ids(value) : value->kind != SCN_SCALAR) {
        site->misshapen++;
        s->spoke = true;
        return;
    }
    scn_strs ids = {0};
    if (is_list) {
        scn_children_listed(value, &ids);
    } else {
        SCN_PUSH(ids, value->text);
    }
    for (size_t i = 0; i < ids.count; i++) {
        ids.items[i] = scn_str_copy(&clues->arena, ids.items[i]);
    }
    scn_clue clue = {scn_str_copy(&clues->arena, s->holder),
                     scn_arena_copy(&clues->arena, ids.items, ids.count * sizeof *ids.items),
                     ids.count, !is_list && scn_spells_nobody(value)};
    free(ids.items);
    if (is_list && !site->spelling.form) {
        site->spelling = scn_children_spelling(value);
        scn_str *key = &site->spelling.handle_key;
        *key = key->len ? scn_str_copy(&clues->arena, *key) : (scn_str){0};
    }
    SCN_PUSH(site->values, clue);
    s->spoke = s->spoke || (clue.count && (!clue.nobody || (relation != SCN_RELATION_COUNT &&
                                                            names_an_entity(clues, &clue))));
    clues->has_unexplained = clues->has_unexplained || is_unexplained(clues, site, &clue);
}

static void search_value(search *s, const scn_node *value, size_t depth);

static void search_part(search *s, scn_str key, const scn_node *value, size_t depth) {
    s->keys[depth] = key;
    search_value(s, value, depth + 1);
}

static void search_value(search *s, const scn_node *value, size_t depth) {
    scn_path path = {s->keys, depth};
    scn_relation relation = depth ? sounds_like(path, value) : SCN_RELATION_NONE;
    if (relation) {
        add_clue(s, path, relation, value);
    } else if (depth < DEEPEST && value->kind == SCN_MAP) {
        for (size_t i = 0; i < value->count; i++) {
            search_part(s, value->items[i].key, &value->items[i], depth);
        }
    } else if (depth && depth < DEEPEST && value->count && value->items[0].kind == SCN_MAP) {
        scn_fields parts = {0};
        scn_field list = {s->clues->schema, value, .key = s->keys[depth - 1], .depth = depth};
        scn_field_parts(list, s->scratch, &parts);
        for (size_t i = 0; i < parts.count; i++) {
            search_part(s, parts.items[i].key, parts.items[i].node, depth);
        }
        free(parts.items);
    }
}

static bool is_open(const scn_schema *schema) {
    return !schema->flat && !scn_hierarchy_exists(&scn_schema_declared(schema)->hierarchy);
}

void scn_clues_add(scn_clues *clues, scn_str id, scn_path path, const scn_node *value) {
    if (path.count > DEEPEST || !is_open(clues->schema)) {
        return;
    }
    scn_arena scratch = {0};
    search s = {clues, id, .scratch = &scratch};
    for (size_t i = 0; i < path.count; i++) {
        s.keys[i] = path.keys[i];
    }
    search_value(&s, value, path.count);
    scn_arena_free(&scratch);
}

// Appends each line that has `word`, and the next one, on which a list would begin.
static void add_lines_with(scn_buf *lines, scn_str text, const char *word) {
    for (size_t at = 0; (at = scn_str_find(text, at, scn_str_of(word))) < text.len;) {
        size_t start = scn_line_start(text, at);
        at = scn_line_after(text, at);
        scn_buf_add(lines, scn_str_slice(text, start, scn_line_after(text, at)));
    }
}

unsigned scn_hierarchy_words(scn_str text) {
    unsigned words = 0;
    // Most texts have neither spelling of the first, and one search tells.
    for (unsigned i = scn_str_contains(text, SCN_STR("arent")) ? 0 : 2; i < SCN_HIERARCHY_WORDS;
         i++) {
        words |= (unsigned)scn_str_contains(text, scn_str_of(telltales[i])) << i;
    }
    return words;
}

void scn_clues_add_text(scn_clues *clues, scn_str id, scn_str text, unsigned words,
                        const scn_node *(*parse)(const void *entity, scn_arena *arena),
                        const void *entity) {
    if (!words || !is_open(clues->schema)) {
        return;
    }
    bool wanted = false;
    for (size_t i = 0; i < SCN_HIERARCHY_WORDS; i++) {
        wanted = wanted || ((words >> i & 1) && clues->heard[i] < ENOUGH);
    }
    clues->is_partial = clues->is_partial || !wanted;
    scn_buf lines = {0};
    for (size_t i = 0; wanted && i < SCN_HIERARCHY_WORDS; i++) {
        if (words >> i & 1) {
            add_lines_with(&lines, text, telltales[i]);
        }
    }
    if (wanted && !scn_table_get(&clues->silent, scn_buf_str(&lines))) {
        scn_arena scratch = {0};
        search s = {clues, id, .scratch = &scratch};
        search_value(&s, parse(entity, &scratch), 0);
        for (size_t i = 0; i < SCN_HIERARCHY_WORDS; i++) {
            clues->heard[i] += s.spoke && (words >> i & 1);
        }
        if (!s.spoke && clues->silent.count < ENOUGH) {
            scn_table_put(&clues->silent, scn_buf_move(&lines, &clues->arena), clues);
        }
        scn_arena_free(&scratch);
    }
    scn_buf_free(&lines);
}

void scn_clues_free(scn_clues *clues) {
    for (size_t i = 0; i < clues->sites.count; i++) {
        free(((scn_clue_site *)clues->sites.items[i].value)->values.items);
    }
    scn_table_free(&clues->sites);
    scn_table_free(&clues->silent);
    scn_arena_free(&clues->arena);
}
