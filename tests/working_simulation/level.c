#include "tests/working_simulation/level.h"

#include "common/base/number.h"
#include "tests/simulation/chance.h"

const char *const field_names[FIELDS] = {"Translation", "Scale"};

uint64_t number_in(scn_str text) {
    uint64_t number = 0;
    if (!scn_parse_u64(text, &number)) {
        broken("\"%.*s\" is no number that an editor wrote", SCN_FMT(text));
    }
    return number;
}

prop prop_read(const scn_node *entity) {
    prop read = {.id = number_in(scn_node_text(scn_node_child(entity, "Entity")))};
    const scn_node *transform = scn_node_child(entity, "TransformComponent");
    for (size_t f = 0; f < FIELDS; f++) {
        const scn_node *vector = scn_node_child(transform, field_names[f]);
        read.values[f] = number_in(scn_node_text(vector ? vector->items : NULL));
    }
    return read;
}

level level_read(scn_str text) {
    scn_arena arena = {0};
    const scn_node *list = scn_node_child(scn_yaml_parse(&arena, text, "", NULL), "Entities");
    if (!list) {
        broken("a file does not load:\n%.*s", SCN_FMT(text));
    }
    level read = {0};
    for (size_t i = 0; i < list->count; i++) {
        level_add(&read, prop_read(&list->items[i]));
    }
    scn_arena_free(&arena);
    return read;
}

static int compare_ids(const void *a, const void *b) {
    uint64_t first = ((const prop *)a)->id;
    uint64_t second = ((const prop *)b)->id;
    return (first > second) - (first < second);
}

void level_write(level held, saving_order order, scn_buf *text) {
    if (order == SORTED) {
        qsort(held.props, held.count, sizeof(prop), compare_ids);
    }
    scn_buf_set_len(text, 0);
    scn_buf_add_text(text, "Scene: Untitled\nEntities:");
    for (size_t i = 0; i < held.count; i++) {
        const prop *p = &held.props[order == REVERSED ? held.count - 1 - i : i];
        scn_buf_format(text,
                       "\n  - Entity: %llu\n    TagComponent:\n      Tag: Prop%u\n"
                       "    TransformComponent:\n      Translation: [%zu, 0, 0]\n"
                       "      Rotation: [0, 0, 0]\n      Scale: [%zu, 1, 1]",
                       (unsigned long long)p->id, (unsigned)(p->id % 1000), p->values[0],
                       p->values[1]);
    }
}

prop *level_find(level *within, uint64_t id) {
    for (size_t i = 0; i < within->count; i++) {
        if (within->props[i].id == id) {
            return &within->props[i];
        }
    }
    return NULL;
}

void level_add(level *to, prop added) {
    if (to->count == MOST_PROPS || level_find(to, added.id)) {
        broken("a level has no room for %llu", (unsigned long long)added.id);
    }
    to->props[to->count++] = added;
}

void level_remove(level *from, uint64_t id) {
    prop *gone = level_find(from, id);
    from->count--;
    memmove(gone, gone + 1, (size_t)(from->props + from->count - gone) * sizeof *gone);
}

bool level_equal(level *a, level *b) {
    for (size_t i = 0; i < a->count; i++) {
        const prop *other = level_find(b, a->props[i].id);
        if (!other || memcmp(other->values, a->props[i].values, sizeof other->values) != 0) {
            return false;
        }
    }
    return a->count == b->count;
}
