#include "server/hub/released.h"

#include "common/dialect/hierarchy.h"
#include "common/merge/release.h"
#include "common/merge/value/patch.h"
#include "common/schema/release.h"
#include "server/hub/events.h"

bool scn_peer_is_released(const scn_peer *peer) {
    unsigned later_forms = SCN_FEATURE_DIFFS_2 | SCN_FEATURE_SCHEMAS_2;
    return (peer->features & later_forms) != later_forms;
}

size_t scn_released_bytes(const scn_outcome *outcome) {
    if (scn_diff_fits_release(&outcome->effects)) {
        return 0;
    }
    size_t bytes = 1;
    for (size_t i = 0; i < outcome->steps.count; i++) {
        const scn_step *step = &outcome->steps.items[i];
        bytes += step->before ? scn_entity_text(step->before).len : 0;
        bytes += step->after ? scn_entity_text(step->after).len : 0;
    }
    return bytes;
}

void scn_released_diff(const scn_outcome *outcome, const scn_scene *scene, scn_buf *out) {
    scn_diff diff = {0};
    scn_outcome_for_release(outcome, scene, &diff);
    scn_diff_write(&diff, out);
    scn_diff_free(&diff);
}

void scn_released_schema(json_t *object) {
    scn_str text = scn_get_str(object, "schema_text");
    scn_schema *schema = text.len > 0 ? scn_schema_read(text, "a schema", NULL) : NULL;
    if (schema) {
        scn_buf older = {0};
        scn_schema_write_for_release(schema, &older);
        scn_set_str(object, "schema_text", scn_buf_str(&older));
        scn_buf_free(&older);
    }
    scn_schema_release(schema);
}

void scn_released_event(scn_buf *out, const char *uid, const scn_revision *revision) {
    scn_revision shown = *revision;
    scn_buf text = {0};
    if (scn_str_is(revision->kind, "schema")) {
        json_t *notes = json_loadb(revision->notes.ptr, revision->notes.len, JSON_ALLOW_NUL, NULL);
        scn_released_schema(notes);
        scn_buf_add_json(&text, notes);
        json_decref(notes);
        shown.notes = scn_buf_str(&text);
    }
    scn_write_revision_event(out, uid, &shown);
    scn_buf_free(&text);
}

static bool only_appends(const scn_node *patch, scn_str child) {
    if (scn_patch_count(patch) != 1) {
        return false;
    }
    scn_patch_part part = scn_patch_part_at(patch, 0);
    scn_node list = scn_node_collection(SCN_LIST, part.to.items, part.to.count);
    scn_strs ids = {0};
    scn_children_listed(&list, &ids);
    bool appends = part.at + part.from.count == scn_patch_length(patch) &&
                   ids.count == part.from.count + 1 &&
                   scn_str_equal(ids.items[part.from.count], child);
    for (size_t i = 0; appends && i < part.from.count; i++) {
        appends = scn_node_equal(&part.from.items[i], &part.to.items[i]);
    }
    free(ids.items);
    return appends;
}

bool scn_released_new_child(scn_db *db, int64_t scene, int64_t revision, const scn_diff *diff,
                            scn_buf *out) {
    const scn_change *changes = diff->changes.items;
    if (diff->changes.count != 2 || changes[0].kind != SCN_CREATE || changes[1].kind != SCN_PATCH) {
        return false;
    }
    scn_diff create = *diff;
    create.changes.count = 1;
    scn_schema *schema = scn_schemas_at(db, scene, revision);
    bool follows = schema && schema->hierarchy.parent.count > 0 &&
                   scn_path_equal(changes[1].path, schema->hierarchy.children) &&
                   only_appends(changes[1].patch, changes[0].entity) &&
                   scn_diff_fits_release(&create);
    scn_schema_release(schema);
    if (follows) {
        scn_diff_write(&create, out);
    }
    return follows;
}

static void write_step(void *out, const scn_scene *scene, const scn_outcome *outcome) {
    if (outcome) {
        scn_released_diff(outcome, scene, out);
    }
}

bool scn_translate_revision(scn_translator *translator, scn_db *db, int64_t revision,
                            scn_buf *out) {
    int64_t scene = translator->scene;
    if (!translator->state) {
        translator->revision = revision - 1;
        translator->state = scn_scenes_rebuild(db, scene, translator->revision, NULL);
    }
    int64_t from = translator->revision;
    translator->revision = revision;
    return translator->state &&
           scn_scenes_advance(db, scene, translator->state, from, revision - 1, NULL, NULL) &&
           scn_scenes_advance(db, scene, translator->state, revision - 1, revision, write_step,
                              out);
}
