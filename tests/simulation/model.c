#include "tests/simulation/model.h"

#include "common/base/number.h"
#include "common/schema/validate.h"
#include "tests/simulation/chance.h"
#include "tests/simulation/changes.h"
#include "tests/simulation/conflicts.h"

#include <stdio.h>

void history_free(history *h) {
    scn_scene_free(h->scene);
    json_decref(h->conflicts);
    scn_buf_free(&h->delivered);
    scn_buf_free(&h->batches);
    scn_buf_free(&h->recovered);
    *h = (history){0};
}

void history_copy(history *to, const history *from) {
    history_free(to);
    to->scene = scn_scene_copy(from->scene);
    to->conflicts = json_copy(from->conflicts);
    to->revision = from->revision;
    memcpy(to->hash, from->hash, sizeof to->hash);
    scn_buf_add(&to->delivered, scn_buf_str(&from->delivered));
    scn_buf_add(&to->batches, scn_buf_str(&from->batches));
    scn_buf_add(&to->recovered, scn_buf_str(&from->recovered));
}

void model_free(model *m) {
    history_free(&m->history);
    for (size_t i = 0; i < m->works.count; i++) {
        scn_diff_free(&m->works.items[i].changes);
    }
    for (size_t i = 0; i < m->deeds.count; i++) {
        scn_diff_free(&m->deeds.items[i].changes);
    }
    free(m->works.items);
    free(m->deeds.items);
}

static const scn_node *root_of(const scn_table *roots, const scn_node *id) {
    return scn_table_get(roots, scn_node_text(id));
}

static size_t times_listed(const scn_node *parent, scn_str id) {
    const scn_node *children = scn_node_child(parent, "Children");
    size_t times = 0;
    for (size_t i = 0; children && i < children->count; i++) {
        times += scn_str_equal(scn_node_text(scn_node_child(&children->items[i], "Handle")), id);
    }
    return times;
}

static bool dangles(const scn_table *roots, const scn_node *target) {
    return target && !scn_str_is(target->text, "0") && !root_of(roots, target);
}

static const char *fault_in_script(const scn_table *roots, const scn_node *root) {
    const scn_node *fields = scn_node_child(scn_node_child(root, "Script"), "Fields");
    for (size_t i = 0; fields && i < fields->count; i++) {
        const scn_node *name = scn_node_child(&fields->items[i], "Name");
        for (size_t j = 0; j < i; j++) {
            if (scn_node_equal(name, scn_node_child(&fields->items[j], "Name"))) {
                return "has two script fields of one name";
            }
        }
        if (scn_str_is(name->text, "Owner") &&
            dangles(roots, scn_node_child(&fields->items[i], "Data"))) {
            return "has a script field that refers to an entity that is gone";
        }
    }
    return NULL;
}

// Reads the links by hand, so as not to trust the engine's own idea of them.
static const char *fault_in_links(const scn_table *roots, scn_str id, const scn_node *root) {
    const scn_node *parent = scn_node_child(root, "Parent");
    if (!scn_str_is(scn_node_text(parent), "0") && times_listed(root_of(roots, parent), id) != 1) {
        return "is not listed once by a parent that exists";
    }
    const scn_node *children = scn_node_child(root, "Children");
    for (size_t i = 0; children && i < children->count; i++) {
        const scn_node *child = root_of(roots, scn_node_child(&children->items[i], "Handle"));
        if (!scn_str_equal(scn_node_text(scn_node_child(child, "Parent")), id)) {
            return "lists an entity that is not its child";
        }
    }
    size_t depth = 0;
    for (const scn_node *at = root; at; at = root_of(roots, scn_node_child(at, "Parent"))) {
        if (depth++ > roots->count) {
            return "is in a cycle";
        }
    }
    if (dangles(roots, scn_node_child(scn_node_child(root, "Joint"), "Target"))) {
        return "refers to an entity that is gone";
    }
    return fault_in_script(roots, root);
}

void assert_loads(scn_scene *scene, const char *whose) {
    scn_buf text = {0};
    scn_scene_write(scene, &text);
    scn_arena arena = {0};
    const scn_node *list =
        scn_node_child(scn_yaml_parse(&arena, scn_buf_str(&text), whose, NULL), "Entities");
    if (!list) {
        broken("%s does not parse:\n%s", whose, text.ptr);
    }
    scn_table roots = {0};
    for (size_t i = 0; i < list->count; i++) {
        const scn_node *root = &list->items[i];
        if (scn_table_put(&roots, scn_node_text(scn_node_child(root, "Entity")), (void *)root)) {
            broken("%s repeats an id:\n%s", whose, text.ptr);
        }
    }
    for (size_t i = 0; i < roots.count; i++) {
        scn_table_entry entity = roots.items[i];
        scn_violations found = {0};
        scn_validate(scn_scene_schema(scene), entity.key, entity.value, &arena, &found);
        const char *fault = found.count ? found.items[0].message.ptr
                                        : fault_in_links(&roots, entity.key, entity.value);
        if (fault) {
            broken("in %s, %.*s %s:\n%s", whose, SCN_FMT(entity.key), fault, text.ptr);
        }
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
    if (diff.changes.count) {
        broken("%s differs from the history by\n%s", whose, text.ptr);
    }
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

// A work's message is its number. NULL for any other revision.
static const work *note_work(model *m, const json_t *event) {
    uint64_t index;
    if (!scn_parse_u64(scn_get_str(event, "message"), &index)) {
        return NULL;
    }
    if (model_has(m, index)) {
        broken("work %llu is in history twice", (unsigned long long)index);
    }
    scn_buf *delivered = &m->history.delivered;
    if (delivered->len <= index) {
        scn_buf_add_repeated(delivered, 0, index + 1 - delivered->len);
    }
    delivered->ptr[index] = 1;
    return &m->works.items[index];
}

// Each change that a revision was asked for is in the scene, or in one of its conflicts.
static void assert_nothing_dropped(const model *m, const json_t *event, const work *made) {
    scn_diff held = {0}, newer = {0};
    const json_t *conflicts = json_object_get(event, "conflicts");
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        const json_t *conflict = json_array_get(conflicts, i);
        if (scn_str_is(scn_get_str(conflict, "kind"), "unaccounted")) {
            broken("apply could not account for\n%s", scn_get_text(conflict, "diff"));
        }
        // What comes back after a restore gives way to what its author has done since.
        bool later = scn_get_int(conflict, "time", 0) > scn_get_int(event, "time", 0);
        changes_read(later ? &newer : &held, scn_get_str(conflict, "diff"));
    }
    whereabouts places = {m->history.scene, &held, &newer};
    const scn_change *lost = NULL;
    if (scn_has(event, "recovered_by")) {
        // After several restores, replicas may hold different revisions of one batch.
        for (size_t i = 0; i < m->deeds.count; i++) {
            if (scn_str_equal(m->deeds.items[i].batch, scn_get_str(event, "batch")) &&
                !(lost = changes_find_lost(&m->deeds.items[i].changes, places))) {
                break;
            }
        }
    } else if (made) {
        lost = changes_find_lost(&made->changes, places);
    }
    if (lost) {
        broken("revision %lld neither applied nor holds\n%s", (long long)m->history.revision,
               change_text(lost, &held.arena));
    }
    scn_diff_free(&held);
    scn_diff_free(&newer);
}

static void note_deed(model *m, const scn_message *event) {
    deed done = {0};
    changes_read(&done.changes, scn_buf_str(&event->body));
    const json_t *conflicts = json_object_get(event->header, "conflicts");
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        changes_read(&done.changes, scn_get_str(json_array_get(conflicts, i), "diff"));
    }
    done.batch = scn_str_copy(&done.changes.arena, scn_get_str(event->header, "batch"));
    SCN_PUSH(m->deeds, done);
}

static void note_batch(history *h, scn_str batch) {
    size_t before = h->batches.len;
    scn_buf_format(&h->batches, " %.*s ", SCN_FMT(batch));
    scn_str all = scn_buf_str(&h->batches);
    if (scn_str_contains(scn_str_slice(all, 0, before), scn_str_slice(all, before, all.len))) {
        broken("the batch %.*s made two revisions", SCN_FMT(batch));
    }
}

void model_hear(model *m, const scn_message *event) {
    history *h = &m->history;
    if (json_integer_value(json_object_get(event->header, "revision")) != ++h->revision) {
        broken("revision %lld was skipped or repeated", (long long)h->revision);
    }
    (void)snprintf(h->hash, sizeof h->hash, "%.*s", SCN_FMT(scn_get_str(event->header, "hash")));
    note_batch(h, scn_get_str(event->header, "batch"));
    if (scn_has(event->header, "recovered_by") && scn_has(event->header, "kind")) {
        scn_buf_add(&h->recovered, scn_buf_str(&event->body));
    }
    scn_diff effects = {0};
    scn_error error;
    if (event->body.len && (!scn_diff_read(&effects, scn_buf_str(&event->body), NULL, &error) ||
                            !scn_replay(h->scene, &effects, NULL, &error))) {
        broken("revision %lld does not follow: %s", (long long)h->revision, error.message);
    }
    assert_loads(h->scene, "the server's scene");
    conflicts_follow(h->conflicts, event->header, &effects, h->scene);
    scn_diff_free(&effects);
    assert_nothing_dropped(m, event->header, note_work(m, event->header));
    note_deed(m, event);
}
