#include "common/merge/compose.h"

#include "common/base/table.h"
#include "common/yaml/write.h"

// Each change is compared with those of its own entity, so their number is bounded.
#define MAX_CHANGES_PER_ENTITY 64

typedef struct folded {
    scn_change change;
    struct folded *same_entity;
    struct folded *next;
    bool rewritten;
} folded;

static bool spelled_alike(const scn_node *a, const scn_node *b) {
    scn_buf first = {0};
    scn_buf second = {0};
    scn_write_inline(&first, a);
    scn_write_inline(&second, b);
    bool alike = scn_str_equal(scn_buf_str(&first), scn_buf_str(&second));
    scn_buf_free(&first);
    scn_buf_free(&second);
    return alike;
}

typedef struct folding {
    scn_arena arena;
    scn_table by_entity;
    folded *first;
    folded **end;
} folding;

static bool fold(folding *list, const scn_change *change) {
    if (change->kind != SCN_SET || change->refers || change->revives || change->holders) {
        return false;
    }
    folded *latest = scn_table_get(&list->by_entity, change->entity);
    size_t count = 0;
    for (folded *other = latest; other; other = other->same_entity) {
        if (scn_path_equal(other->change.path, change->path)) {
            if (change->from && !spelled_alike(change->from, other->change.to)) {
                return false;
            }
            other->change.to = change->to;
            other->change.from = change->from ? other->change.from : NULL;
            other->rewritten = true;
            return true;
        }
        if (scn_path_within(other->change.path, change->path) ||
            scn_path_within(change->path, other->change.path) ||
            ++count >= MAX_CHANGES_PER_ENTITY) {
            return false;
        }
    }
    folded *added = scn_arena_alloc(&list->arena, sizeof *added);
    *added = (folded){*change, .same_entity = latest};
    scn_table_put(&list->by_entity, change->entity, added);
    *list->end = added;
    list->end = &added->next;
    return true;
}

static bool fold_all(folding *list, const scn_diff *diff) {
    bool folds = diff->broken.count == 0 && diff->spares.count == 0;
    for (size_t i = 0; folds && i < diff->changes.count; i++) {
        folds = fold(list, &diff->changes.items[i]);
    }
    return folds;
}

// A Given speaks of the scene before its own diff, which the joined diff must not have changed.
static bool changes_a_given(const folding *list, scn_arena *arena) {
    for (const folded *item = list->first; item; item = item->next) {
        const scn_node *given = item->change.given;
        for (size_t i = 0; given && i < given->count; i++) {
            scn_path path = {0};
            scn_path_parse(arena, given->items[i].key, &path, NULL);
            const folded *other = scn_table_get(&list->by_entity, item->change.entity);
            for (; other; other = other->same_entity) {
                if (scn_path_within(other->change.path, path) ||
                    scn_path_within(path, other->change.path)) {
                    return true;
                }
            }
        }
    }
    return false;
}

bool scn_compose(scn_diff *both, const scn_diff *earlier, const scn_diff *later) {
    folding list = {0};
    list.end = &list.first;
    bool composed =
        fold_all(&list, earlier) && fold_all(&list, later) && !changes_a_given(&list, &list.arena);
    for (const folded *item = list.first; composed && item; item = item->next) {
        const scn_change *change = &item->change;
        if (!item->rewritten || !change->from || !spelled_alike(change->from, change->to)) {
            scn_diff_add(both, change);
        }
    }
    scn_table_free(&list.by_entity);
    scn_arena_free(&list.arena);
    return composed;
}
