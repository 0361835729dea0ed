#include "tests/simulation/model.h"

#include "common/base/number.h"
#include "common/schema/validate.h"
#include "tests/simulation/chance.h"

#include <stdio.h>

void history_free(history *h) {
    scn_scene_free(h->scene);
    scn_buf_free(&h->delivered);
    scn_buf_free(&h->batches);
    scn_buf_free(&h->recovered);
    *h = (history){0};
}

void history_copy(history *to, const history *from) {
    history_free(to);
    to->scene = scn_scene_copy(from->scene);
    to->revision = from->revision;
    memcpy(to->hash, from->hash, sizeof to->hash);
    scn_buf_add(&to->delivered, scn_buf_str(&from->delivered));
    scn_buf_add(&to->batches, scn_buf_str(&from->batches));
    scn_buf_add(&to->recovered, scn_buf_str(&from->recovered));
}

static const scn_node *root_of(const scn_table *roots, const scn_node *id) {
    return scn_table_get(roots, scn_node_text(id));
}

static size_t times_listed(const scn_node *parent, scn_str id) {
    const scn_node *children = scn_node_child(parent, "Children");
    size_t times = 0;
    for (size_t i = 0; children && i < children->count; i++)
        times += scn_str_equal(scn_node_text(scn_node_child(&children->items[i], "Handle")), id);
    return times;
}

// Reads the links by hand, so as not to trust the engine's own idea of them.
static const char *fault_in_links(const scn_table *roots, scn_str id, const scn_node *root) {
    const scn_node *parent = scn_node_child(root, "Parent");
    if (!scn_str_is(scn_node_text(parent), "0") && times_listed(root_of(roots, parent), id) != 1)
        return "is not listed once by a parent that exists";
    const scn_node *children = scn_node_child(root, "Children");
    for (size_t i = 0; children && i < children->count; i++) {
        const scn_node *child = root_of(roots, scn_node_child(&children->items[i], "Handle"));
        if (!scn_str_equal(scn_node_text(scn_node_child(child, "Parent")), id))
            return "lists an entity that is not its child";
    }
    size_t depth = 0;
    for (const scn_node *at = root; at; at = root_of(roots, scn_node_child(at, "Parent")))
        if (depth++ > roots->count)
            return "is in a cycle";
    const scn_node *target = scn_node_child(scn_node_child(root, "Joint"), "Target");
    if (target && !scn_str_is(target->text, "0") && !root_of(roots, target))
        return "refers to an entity that is gone";
    return NULL;
}

void assert_loads(scn_scene *scene, const char *whose) {
    scn_buf text = {0};
    scn_scene_write(scene, &text);
    scn_arena arena = {0};
    const scn_node *list =
        scn_node_child(scn_yaml_parse(&arena, scn_buf_str(&text), whose, NULL), "Entities");
    if (!list)
        broken("%s does not parse:\n%s", whose, text.ptr);
    scn_table roots = {0};
    for (size_t i = 0; i < list->count; i++) {
        const scn_node *root = &list->items[i];
        if (scn_table_put(&roots, scn_node_text(scn_node_child(root, "Entity")), (void *)root))
            broken("%s repeats an id:\n%s", whose, text.ptr);
    }
    for (size_t i = 0; i < roots.count; i++) {
        scn_table_entry entity = roots.items[i];
        scn_violations found = {0};
        scn_validate(scn_scene_schema(scene), entity.key, entity.value, &arena, &found);
        const char *fault = found.count ? found.items[0].message.ptr
                                        : fault_in_links(&roots, entity.key, entity.value);
        if (fault)
            broken("in %s, %.*s %s:\n%s", whose, SCN_FMT(entity.key), fault, text.ptr);
    }
    scn_table_free(&roots);
    scn_arena_free(&arena);
    scn_buf_free(&text);
}

void assert_agrees(const model *m, scn_scene *scene, const char *whose) {
    scn_diff diff = {0};
    scn_diff_scenes(&diff, m->history.scene, scene, SCN_DIFF_BARE);
    scn_buf text = {0};
    scn_diff_write(&diff, &text);
    if (diff.changes.count)
        broken("%s differs from the history by\n%s", whose, text.ptr);
    scn_buf_free(&text);
    scn_diff_free(&diff);
}

bool model_has(const model *m, size_t index) {
    return index < m->history.delivered.len && m->history.delivered.ptr[index];
}

bool model_has_by_proxy(const model *m, size_t index) {
    return scn_str_contains(scn_buf_str(&m->history.recovered),
                            scn_str_of(m->works.items[index].mark));
}

// One author's conflicts on one field are one conflict, which holds the latest value.
static bool is_superseded(const scn_message *event, const json_t *conflict) {
    return json_integer_value(json_object_get(conflict, "time")) >
           json_integer_value(json_object_get(event->header, "time"));
}

static bool accounts_for(const scn_message *event, scn_str mark) {
    const json_t *conflicts = json_object_get(event->header, "conflicts");
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        const json_t *conflict = json_array_get(conflicts, i);
        if (scn_str_contains(scn_get_str(conflict, "diff"), mark) || is_superseded(event, conflict))
            return true;
    }
    return scn_str_contains(scn_buf_str(&event->body), mark);
}

// A work's message is its number.
static void note_work(model *m, const scn_message *event) {
    uint64_t index;
    if (!scn_parse_u64(scn_get_str(event->header, "message"), &index))
        return;
    if (model_has(m, index))
        broken("work %llu is in history twice", (unsigned long long)index);
    scn_buf *delivered = &m->history.delivered;
    if (delivered->len <= index)
        scn_buf_add_repeated(delivered, 0, index + 1 - delivered->len);
    delivered->ptr[index] = 1;
    if (!accounts_for(event, scn_str_of(m->works.items[index].mark)) &&
        !model_has_by_proxy(m, index))
        broken("work %llu is neither in its revision nor in a conflict", (unsigned long long)index);
}

static void note_batch(history *h, scn_str batch) {
    size_t before = h->batches.len;
    scn_buf_format(&h->batches, " %.*s ", SCN_FMT(batch));
    scn_str all = scn_buf_str(&h->batches);
    if (scn_str_contains(scn_str_slice(all, 0, before), scn_str_slice(all, before, all.len)))
        broken("the batch %.*s made two revisions", SCN_FMT(batch));
}

void model_hear(model *m, const scn_message *event) {
    history *h = &m->history;
    if (json_integer_value(json_object_get(event->header, "revision")) != ++h->revision)
        broken("revision %lld was skipped or repeated", (long long)h->revision);
    (void)snprintf(h->hash, sizeof h->hash, "%.*s", SCN_FMT(scn_get_str(event->header, "hash")));
    note_batch(h, scn_get_str(event->header, "batch"));
    note_work(m, event);
    if (scn_has(event->header, "recovered_by") && scn_has(event->header, "kind"))
        scn_buf_add(&h->recovered, scn_buf_str(&event->body));
    scn_diff effects = {0};
    scn_error error;
    if (event->body.len && (!scn_diff_read(&effects, scn_buf_str(&event->body), NULL, &error) ||
                            !scn_replay(h->scene, &effects, NULL, &error)))
        broken("revision %lld does not follow: %s", (long long)h->revision, error.message);
    scn_diff_free(&effects);
    assert_loads(h->scene, "the server's scene");
}
