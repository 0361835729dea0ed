// Carries an object's fields to and from the scene, by its table of members and its callbacks.
#include "client/sdk/codec.h"
#include "client/sdk/registry.h"

static bool fail_at(scn_record *record, const char *name, const scn_error *error) {
    if (record->failure.status == SCN_OK) {
        record->failure = *error;
        scn_error_context(&record->failure, "%s.%s", record->component->name, name ? name : "");
    }
    return false;
}

static bool path_of(scn_record *record, const char *name, scn_path *path) {
    scn_str text = scn_str_copy(record->arena, scn_str_of(name));
    scn_error error;
    if (text.len == 0) {
        scn_fail(&error, SCN_BAD_INPUT, "a field has no name; give it one");
        return fail_at(record, name, &error);
    }
    if (record->component->script) {
        *path = scn_path_join(record->arena, (scn_path){0}, text);
        return true;
    }
    return scn_path_parse(record->arena, text, path, &error) || fail_at(record, name, &error);
}

const scn_node *scn_record_find(const scn_record *record, scn_path path) {
    if (!record->from.node) {
        return NULL;
    }
    const scn_node *node = scn_field_find(record->from, path).node;
    return record->component->script ? scn_node_get(node, record->layout.data) : node;
}

static bool get_member(scn_record *record, const scn_member *held, void *value) {
    scn_path path;
    const scn_node *node =
        path_of(record, held->name, &path) ? scn_record_find(record, path) : NULL;
    scn_error error;
    return node &&
           (scn_codec_read(held, node, value, &error) || fail_at(record, held->name, &error));
}

bool scn_record_get(scn_record *record, const char *name, scn_as as, void *value, size_t size) {
    return get_member(record, &(scn_member){.name = name, .as = as, .size = size}, value);
}

const char *scn_record_get_text(scn_record *record, const char *name, scn_as as) {
    scn_path path;
    const scn_node *node = path_of(record, name, &path) ? scn_record_find(record, path) : NULL;
    scn_error error;
    const char *text = node ? scn_codec_text(as, node, record->arena, &error) : NULL;
    if (node && !text) {
        fail_at(record, name, &error);
    }
    return text;
}

static void put_member(scn_record *record, const scn_member *held, const void *value,
                       bool by_callback) {
    scn_recorded field = {.held = *held, .by_callback = by_callback};
    scn_error error;
    if (!path_of(record, held->name, &field.path)) {
        return;
    }
    field.held.name = scn_str_copy(record->arena, scn_str_of(held->name)).ptr;
    field.value = scn_codec_write(held, value, record->arena, &error);
    if (field.value) {
        SCN_PUSH(record->fields, field);
    } else {
        fail_at(record, held->name, &error);
    }
}

// A callback may leave a field out at times, so none of its fields is required.
void scn_record_put(scn_record *record, const char *name, scn_as as, const void *value,
                    size_t size) {
    put_member(record, &(scn_member){.name = name, .as = as, .size = size, .optional = true}, value,
               true);
}

void scn_record_remove(scn_record *record, const char *name) {
    scn_path path;
    if (path_of(record, name, &path)) {
        SCN_PUSH(record->removed, path);
    }
}

const char *scn_record_entity(const scn_record *record) {
    return record->entity ? record->entity : "";
}

static bool check(const scn_record *record, scn_error *error) {
    if (record->failure.status != SCN_OK) {
        *error = record->failure;
    }
    return record->failure.status == SCN_OK;
}

bool scn_record_to_object(scn_record *record, void *object, scn_error *error) {
    const scn_component *component = record->component;
    for (const scn_member *member = component->members; member && member->name; member++) {
        char *value = (char *)object + member->offset;
        if (!get_member(record, member, value) && component->defaults &&
            record->failure.status == SCN_OK) {
            memmove(value, (const char *)component->defaults + member->offset, member->size);
        }
    }
    if (component->deserialise) {
        component->deserialise(object, record);
    }
    return check(record, error);
}

bool scn_record_from_object(scn_record *record, const void *object, scn_error *error) {
    const scn_component *component = record->component;
    for (const scn_member *member = component->members; member && member->name; member++) {
        put_member(record, member, (const char *)object + member->offset, false);
    }
    if (component->serialise) {
        component->serialise(object, record);
    }
    return check(record, error);
}
