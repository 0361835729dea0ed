// A diff to and from its YAML (docs/diffs.md).
#include "common/base/limits.h"
#include "common/base/number.h"
#include "common/merge/diff.h"
#include "common/merge/value/patch.h"

static const struct {
    const char *name;
    bool has_path;
    bool has_to;
    const char *keys[8]; // that it may have, beside its name and its Path
} kinds[] = {
    [SCN_CREATE] = {"Create", false, true, {"To", "Refers", "Revives", "Among", "Holders"}},
    [SCN_SET] = {"Set", true, true, {"From", "To", "Refers", "Revives", "Given", "Holders"}},
    [SCN_ADD] = {"Add", true, true, {"To", "Refers", "Revives", "Among", "Given", "Holders"}},
    [SCN_REMOVE] = {"Remove", true, false, {"From", "Among", "Given"}},
    [SCN_DELETE] = {"Delete", false, false, {"From", "Among"}},
    [SCN_PATCH] = {"Patch", true, false, {"Length", "Parts", "Refers", "Given"}},
    [SCN_ORDER] = {"Order", true, true, {"From", "To"}},
};

const char *scn_change_kind_name(scn_change_kind kind) {
    return kinds[kind].name;
}

static bool at_node(const scn_diff *diff, const scn_node *node, scn_error *error) {
    return scn_error_context(error, "%s:%zu", diff->file, scn_line_at(diff->source, node->entry));
}

static bool refuse(const scn_diff *diff, const scn_node *node, const char *cause,
                   scn_error *error) {
    scn_fail(error, SCN_BAD_INPUT, "%s", cause);
    return at_node(diff, node, error);
}

static bool lists_scalars(const scn_node *list) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].kind != SCN_SCALAR) {
            return false;
        }
    }
    return list->kind == SCN_LIST;
}

static const scn_node *find_kind(const scn_node *item, scn_change_kind *kind) {
    for (size_t i = 0; i < SCN_COUNT(kinds); i++) {
        const scn_node *target = scn_node_child(item, kinds[i].name);
        if (target) {
            *kind = (scn_change_kind)i;
            return target;
        }
    }
    return NULL;
}

// A misspelt From would make a change unconditional, so no key is passed over.
static bool check_keys(const scn_diff *diff, const scn_node *item, const scn_node *target,
                       scn_change_kind kind, scn_error *error) {
    for (size_t i = 0; i < item->count; i++) {
        const scn_node *entry = &item->items[i];
        scn_str key = entry->key;
        bool known = scn_str_equal(key, target->key) ||
                     (kinds[kind].has_path && scn_str_is(key, "Path")) ||
                     scn_str_among(key, kinds[kind].keys);
        if (known && scn_node_get(item, key) == entry) {
            continue;
        }
        scn_fail(
            error, SCN_BAD_INPUT,
            "this %s cannot have %s %.*s; check its spelling, and begin each change with a dash",
            kinds[kind].name, known ? "a second" : "the key", SCN_FMT(key));
        return at_node(diff, entry, error);
    }
    return true;
}

static bool maps_paths(const scn_node *map) {
    scn_arena arena = {0};
    bool valid = map->kind == SCN_MAP && map->count;
    for (size_t i = 0; valid && i < map->count; i++) {
        scn_path path;
        valid = scn_path_parse(&arena, map->items[i].key, &path, NULL) && path.count;
    }
    scn_arena_free(&arena);
    return valid;
}

static const char *what_is_wrong_with_lists(const scn_change *change) {
    if (change->refers && !lists_scalars(change->refers)) {
        return "Refers must be a list of ids";
    }
    if (change->holders && !lists_scalars(change->holders)) {
        return "Holders must be a list of ids";
    }
    if (change->among && !lists_scalars(change->among)) {
        return "Among must be a list of keys, like [Gate, Tower, Well]";
    }
    if (change->given && !maps_paths(change->given)) {
        return "Given must map paths to values, like {ScriptComponent.ClassName: Game.Door}";
    }
    if (change->kind == SCN_ORDER &&
        (!lists_scalars(change->to) || (change->from && !lists_scalars(change->from)))) {
        return "the From and To of an Order must be lists of keys, like [Gate, Tower, Well]";
    }
    return change->patch ? scn_patch_fault(change->patch) : NULL;
}

static const char *what_is_wrong(const scn_change *change) {
    if (!change->entity.len) {
        return "the change names no entity; give its id, or `scene` for the keys outside the list";
    }
    if (kinds[change->kind].has_path && !change->path.count) {
        return "the change has no Path; add one, like `Path: TransformComponent.Scale`";
    }
    if (kinds[change->kind].has_to && !change->to) {
        return "the change has no To; add the new value";
    }
    if (!kinds[change->kind].has_path && scn_str_is(change->entity, SCN_SETTINGS_ID)) {
        return "`scene` cannot be created or deleted; use Set, Add or Remove with a Path";
    }
    if (change->kind == SCN_CREATE && change->to->kind != SCN_MAP) {
        return "the To of a Create must be the whole entity, with its id and components";
    }
    if (change->kind == SCN_DELETE && change->from && change->from->kind != SCN_MAP) {
        return "the From of a Delete must be the whole entity; leave it out to delete regardless";
    }
    return what_is_wrong_with_lists(change);
}

// The comment that scn_diff_write puts after an id.
static scn_str name_after(scn_str source, const scn_node *id) {
    static const char mark[] = "  # ";
    scn_str rest = scn_str_slice(source, id->end, source.len);
    if (id->aliased || !scn_str_starts(rest, mark)) {
        return (scn_str){0};
    }
    size_t end = sizeof mark - 1;
    while (end < rest.len && rest.ptr[end] != '\n' && rest.ptr[end] != '\r') {
        end++;
    }
    return scn_str_slice(rest, sizeof mark - 1, end);
}

static bool read_change(scn_diff *diff, const scn_node *item, scn_error *error) {
    scn_change change = {.offset = item->entry};
    const scn_node *target = find_kind(item, &change.kind);
    if (!target) {
        return refuse(diff, item,
                      "this is not a change; begin it with Create, Set, Add, Remove, Delete, "
                      "Patch or Order and an entity's id",
                      error);
    }
    if (!check_keys(diff, item, target, change.kind, error)) {
        return false;
    }
    const scn_node *path = scn_node_child(item, "Path");
    if (path && !scn_path_from_node(&diff->arena, path, &change.path, error)) {
        return at_node(diff, path, error);
    }
    change.entity = scn_node_text(target);
    change.name = name_after(diff->source, target);
    change.from = scn_node_child(item, "From");
    change.to = scn_node_child(item, "To");
    change.refers = scn_node_child(item, "Refers");
    change.patch = change.kind == SCN_PATCH ? item : NULL;
    change.among = scn_node_child(item, "Among");
    change.given = scn_node_child(item, "Given");
    change.holders = scn_node_child(item, "Holders");
    change.revives = scn_is_true(scn_node_text(scn_node_child(item, "Revives")));
    const char *wrong = what_is_wrong(&change);
    if (wrong) {
        return refuse(diff, item, wrong, error);
    }
    SCN_PUSH(diff->changes, change);
    return true;
}

static bool read_broken(scn_diff *diff, const scn_node *item, scn_error *error) {
    if (item->count != 2 || !lists_scalars(item)) {
        return refuse(diff, item, "a broken link is two ids, like [12, 34]", error);
    }
    SCN_PUSH(diff->broken, (scn_broken_link){item->items[0].text, item->items[1].text});
    return true;
}

static bool read_spares(scn_diff *diff, const scn_node *map, scn_error *error) {
    bool sound = map->kind == SCN_MAP;
    for (size_t i = 0; sound && i < map->count; i++) {
        scn_spare_id pair = {map->items[i].key, scn_node_text(&map->items[i])};
        sound = scn_id_is_counted(pair.id) && scn_id_is_counted(pair.spare);
        SCN_PUSH(diff->spares, pair);
    }
    return sound || refuse(diff, map, "Spares maps small ids to others, like {4: 731205}", error);
}

static bool read_document(scn_diff *diff, const scn_node *root, scn_error *error) {
    if (!scn_node_child(root, "Changes")) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "%s:1: this is not a diff, which begins with `Changes:`; "
                        "`scenesync diff A B` prints one",
                        diff->file);
    }
    for (size_t i = 0; i < root->count; i++) {
        const scn_node *list = &root->items[i];
        if (scn_str_is(list->key, "Spares")) {
            if (!read_spares(diff, list, error)) {
                return false;
            }
            continue;
        }
        bool changes = scn_str_is(list->key, "Changes");
        if (!changes && !scn_str_is(list->key, "Broken")) {
            return refuse(diff, list,
                          "a diff holds only Changes, Broken and Spares; indent this under one",
                          error);
        }
        if (list->kind != SCN_LIST && !scn_node_is_null(list)) {
            return refuse(diff, list, "this must be a list; begin each item with a dash", error);
        }
        for (size_t j = 0; j < list->count; j++) {
            if (!(changes ? read_change : read_broken)(diff, &list->items[j], error)) {
                return false;
            }
        }
    }
    return true;
}

bool scn_diff_read(scn_diff *diff, scn_str text, const char *file, scn_error *error) {
    *diff = (scn_diff){0};
    file = file ? file : "the diff";
    if (text.len > SCN_MAX_SCENE_BYTES) {
        return scn_fail(error, SCN_LIMIT, "%s is larger than the limit of 1 GiB; split it", file);
    }
    diff->file = scn_str_copy(&diff->arena, scn_str_of(file)).ptr;
    const scn_node *root = scn_yaml_parse_copy(&diff->arena, text, file, &diff->source, error);
    if (root && read_document(diff, root, error)) {
        return true;
    }
    scn_diff_free(diff);
    return false;
}

static void write_change(scn_buf *out, const scn_change *change, scn_arena *arena) {
    static const scn_style style = {.empty_in_line = true};
    enum {
        INDENT = 4
    };
    scn_node id = scn_node_plain(change->entity);
    scn_buf_add_text(out, "  - ");
    scn_buf_add_text(out, kinds[change->kind].name);
    scn_buf_add_text(out, ": ");
    scn_write_inline(out, &id);
    if (change->name.len) {
        scn_buf_add_text(out, "  # ");
        scn_buf_add_printable(out, change->name);
    }
    scn_buf_add_char(out, '\n');
    if (change->path.count) {
        scn_node path = scn_path_node(arena, change->path);
        scn_write_entry(out, SCN_STR("Path"), &path, INDENT, &style);
    }
    const struct {
        scn_str key;
        const scn_node *value;
    } entries[] = {{SCN_STR("From"), change->from},
                   {SCN_STR("To"), change->to},
                   {SCN_STR("Length"), scn_node_child(change->patch, "Length")},
                   {SCN_STR("Parts"), scn_node_child(change->patch, "Parts")},
                   {SCN_STR("Among"), change->among},
                   {SCN_STR("Given"), change->given},
                   {SCN_STR("Holders"), change->holders},
                   {SCN_STR("Refers"), change->refers}};
    for (size_t i = 0; i < SCN_COUNT(entries); i++) {
        if (entries[i].value) {
            scn_write_entry(out, entries[i].key, entries[i].value, INDENT, &style);
        }
    }
    if (change->revives) {
        scn_buf_add_text(out, "    Revives: true\n");
    }
}

static void write_broken(scn_buf *out, scn_broken_link link) {
    const scn_node ids[] = {scn_node_plain(link.source), scn_node_plain(link.target)};
    scn_node pair = scn_node_collection(SCN_LIST, ids, SCN_COUNT(ids));
    scn_buf_add_text(out, "  - ");
    scn_write_inline(out, &pair);
    scn_buf_add_char(out, '\n');
}

void scn_diff_write(const scn_diff *diff, scn_buf *out) {
    scn_arena arena = {0};
    scn_buf_add_text(out, diff->changes.count ? "Changes:\n" : "Changes: []\n");
    for (size_t i = 0; i < diff->changes.count; i++) {
        scn_arena_reset(&arena);
        write_change(out, &diff->changes.items[i], &arena);
    }
    if (diff->broken.count) {
        scn_buf_add_text(out, "Broken:  # links that were already broken where this was made\n");
    }
    for (size_t i = 0; i < diff->broken.count; i++) {
        write_broken(out, diff->broken.items[i]);
    }
    for (size_t i = 0; i < diff->spares.count; i++) {
        scn_spare_id pair = diff->spares.items[i];
        scn_buf_format(out, "%s  %.*s: %.*s\n", i ? "" : "Spares:\n", SCN_FMT(pair.id),
                       SCN_FMT(pair.spare));
    }
    scn_arena_free(&arena);
}
