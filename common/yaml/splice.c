// Splices any YAML. Anchors and aliases are first moved out of the way, and the result is read
// back: where a rare spelling defeats the cut, more of the text is written anew.
#include "common/yaml/emit.h"
#include "common/yaml/lines.h"
#include "common/yaml/route.h"

// Bytes to drop, and the value, if any, to write in their place.
typedef struct patch {
    size_t start;
    size_t end;
    const scn_node *value;
} patch;

typedef SCN_VECTOR(patch) patches;

static int by_start(const void *a, const void *b) {
    const patch *left = a;
    const patch *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

static void apply_patches(scn_buf *out, scn_str source, patches *list) {
    if (list->count) {
        qsort(list->items, list->count, sizeof(patch), by_start);
    }
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const patch *next = &list->items[i];
        if (next->start > kept) {
            scn_buf_add(out, scn_str_slice(source, kept, next->start));
        }
        if (next->value) {
            scn_write_inline(out, next->value);
        }
        kept = next->end;
    }
    scn_buf_add(out, scn_str_slice(source, kept, source.len));
    free(list->items);
}

static patch expansion_of(const scn_alias *alias) {
    return (patch){alias->offset, alias->offset + 1 + alias->name.len, alias->value};
}

static patch removal_of(const scn_anchor *anchor, scn_str source) {
    patch removal = {anchor->offset, anchor->offset + 1 + anchor->name.len, NULL};
    size_t next = scn_skip_spaces(source, removal.end);
    if (!scn_line_ends_at(source, next)) {
        removal.end = next;
    } else if (removal.start && source.ptr[removal.start - 1] == ' ') {
        removal.start--;
    }
    return removal;
}

void scn_expand_aliases(scn_buf *out, scn_str source, const scn_anchors *anchors) {
    patches list = {0};
    for (size_t i = 0; i < anchors->aliases.count; i++) {
        SCN_PUSH(list, expansion_of(&anchors->aliases.items[i]));
    }
    apply_patches(out, source, &list);
}

// Whether `offset` lies in the text that the splice replaces or removes.
static bool is_cut(const scn_splice *splice, size_t offset) {
    if (splice->kind == SCN_SPLICE_APPEND) {
        return false;
    }
    const scn_node *item = &splice->container->items[splice->index];
    return offset >= (splice->kind == SCN_SPLICE_REMOVE ? item->entry : item->start) &&
           offset < item->end;
}

static bool is_changed(const scn_anchor *anchor, const scn_splice *splice) {
    const scn_node *value = anchor->value;
    return is_cut(splice, anchor->offset) ||
           (value->kind != SCN_SCALAR && value->start <= splice->container->start &&
            splice->container->end <= value->end);
}

// The same meaning, with no anchor on what the splice changes and no alias in its way.
static void untie(scn_buf *out, scn_str source, const scn_anchors *anchors,
                  const scn_splice *splice) {
    patches list = {0};
    for (size_t i = 0; i < anchors->defined.count; i++) {
        if (is_changed(&anchors->defined.items[i], splice)) {
            SCN_PUSH(list, removal_of(&anchors->defined.items[i], source));
        }
    }
    for (size_t i = 0; i < anchors->aliases.count; i++) {
        const scn_alias *alias = &anchors->aliases.items[i];
        bool entered = splice->container->aliased && splice->container->start == alias->offset;
        if (entered || is_cut(splice, alias->offset) ||
            (alias->anchor != SCN_FOREIGN &&
             is_changed(&anchors->defined.items[alias->anchor], splice))) {
            SCN_PUSH(list, expansion_of(alias));
        }
    }
    apply_patches(out, source, &list);
}

// What `node`, which lies `depth` steps along the route, should mean after the splice.
static scn_node spliced(scn_arena *arena, const scn_node *node, const scn_route *route,
                        size_t depth, const scn_splice *splice) {
    scn_node result = *node;
    scn_node *items = scn_arena_alloc(arena, (node->count + 1) * sizeof *items);
    for (size_t i = 0; i < node->count; i++) {
        items[i] = node->items[i];
    }
    result.items = items;
    size_t index = splice->index;
    if (depth < route->count) {
        index = route->steps[depth];
        items[index] = spliced(arena, &node->items[index], route, depth + 1, splice);
    } else if (splice->kind == SCN_SPLICE_REMOVE) {
        memmove(&items[index], &items[index + 1], (--result.count - index) * sizeof *items);
    } else if (splice->kind == SCN_SPLICE_REPLACE) {
        items[index] = *splice->value;
        items[index].key = node->items[index].key;
    } else {
        items[result.count] = *splice->value;
        items[result.count++].key = splice->key;
    }
    return result;
}

typedef struct attempt {
    scn_arena arena;
    scn_str source;
    const scn_node *root;
    const scn_node *foreign;
    scn_anchors anchors;
    scn_node wanted;
    const scn_style *style;
} attempt;

// The root of `text`, if it means what `meaning` does.
static const scn_node *read_back(attempt *a, scn_str text, const scn_node *meaning) {
    const scn_node *root =
        scn_parse(&a->arena, text, &(scn_parse_options){.foreign = a->foreign}, NULL);
    return root && scn_node_equal(root, meaning) ? root : NULL;
}

static bool try_splice(scn_buf *out, attempt *a, const scn_route *route, scn_splice splice) {
    scn_buf untied = {0};
    scn_buf result = {0};
    splice.container = scn_route_follow(a->root, route);
    untie(&untied, a->source, &a->anchors, &splice);
    const scn_node *root = read_back(a, scn_buf_str(&untied), a->root);
    if (root) {
        splice.container = scn_route_follow(root, route);
        scn_splice_plain(&result, scn_buf_str(&untied), a->foreign, &splice, a->style);
    }
    bool right = root && read_back(a, scn_buf_str(&result), &a->wanted);
    if (right) {
        scn_buf_add(out, scn_buf_str(&result));
    }
    scn_buf_free(&untied);
    scn_buf_free(&result);
    return right;
}

static bool try_whole_container(scn_buf *out, attempt *a, scn_route route) {
    if (route.count == 0) {
        return false;
    }
    scn_splice splice = {.kind = SCN_SPLICE_REPLACE, .value = scn_route_follow(&a->wanted, &route)};
    splice.index = route.steps[--route.count];
    return try_splice(out, a, &route, splice);
}

static void write_anew(scn_buf *out, const attempt *a) {
    if (a->root->flow || a->wanted.count == 0) {
        scn_write_inline(out, &a->wanted);
        if (scn_str_ends(a->source, "\n")) {
            scn_buf_add(out, scn_line_break(a->style->crlf));
        }
    } else {
        scn_emit_items(out, &a->wanted, scn_column_at(a->source, a->root->items->entry), a->style);
    }
}

void scn_splice_any(scn_buf *out, scn_str source, const scn_node *foreign, const scn_route *route,
                    const scn_splice *splice, const scn_style *style) {
    attempt a = {.source = source, .foreign = foreign, .style = style};
    a.root = scn_parse(&a.arena, source,
                       &(scn_parse_options){.foreign = foreign, .anchors = &a.anchors}, NULL);
    a.wanted = spliced(&a.arena, a.root, route, 0, splice);
    if (!try_splice(out, &a, route, *splice) && !try_whole_container(out, &a, *route)) {
        write_anew(out, &a);
    }
    scn_anchors_free(&a.anchors);
    scn_arena_free(&a.arena);
}

void scn_splice_text(scn_buf *out, scn_str source, const scn_splice *splice,
                     const scn_style *style) {
    scn_arena arena = {0};
    const scn_node *root = scn_parse(&arena, source, &(scn_parse_options){0}, NULL);
    scn_route route = scn_route_to(root, splice->container);
    scn_splice_any(out, source, NULL, &route, splice, style);
    scn_arena_free(&arena);
}
