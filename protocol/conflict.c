#include "protocol/conflict.h"

static void set_value(json_t *object, const char *key, scn_str yaml) {
    json_object_set_new(object, key, yaml.len > 0 ? scn_json_string(yaml) : json_null());
}

static void set_known_int(json_t *object, const char *key, int64_t number) {
    if (number != 0) {
        scn_set_int(object, key, number);
    }
}

static void set_known_str(json_t *object, const char *key, scn_str text) {
    if (text.len > 0) {
        scn_set_str(object, key, text);
    }
}

json_t *scn_conflict_to_json(const scn_conflict_record *record) {
    const scn_conflict *conflict = &record->conflict;
    json_t *object = json_object();
    set_known_int(object, "id", record->id);
    scn_set_text(object, "kind", scn_conflict_kind_name(conflict->kind));
    scn_set_str(object, "entity", conflict->entity);
    scn_set_str(object, "name", conflict->name);
    scn_set_str(object, "path", conflict->path);
    set_known_str(object, "author", record->author);
    set_known_int(object, "time", record->time);
    set_known_int(object, "revision", record->revision);
    set_known_int(object, "reopened", record->reopened);
    set_known_str(object, "current_author", record->current_author);
    set_value(object, "base", conflict->base);
    set_value(object, "current", conflict->current);
    set_value(object, "incoming", conflict->incoming);
    scn_set_text(object, "reason", scn_conflict_kind_reason(conflict->kind));
    scn_set_str(object, "diff", conflict->diff);
    return object;
}

static scn_conflict_kind kind_named(scn_str name) {
    for (int kind = SCN_CONFLICT_CHANGED; kind < SCN_CONFLICT_KINDS; kind++) {
        if (scn_str_is(name, scn_conflict_kind_name((scn_conflict_kind)kind))) {
            return (scn_conflict_kind)kind;
        }
    }
    return SCN_CONFLICT_CHANGED;
}

bool scn_conflict_from_json(const json_t *object, scn_conflict_record *record, scn_error *error) {
    *record = (scn_conflict_record){
        .conflict.kind = kind_named(scn_get_str(object, "kind")),
        .conflict.name = scn_get_str(object, "name"),
        .conflict.path = scn_get_str(object, "path"),
        .conflict.base = scn_get_str(object, "base"),
        .conflict.current = scn_get_str(object, "current"),
        .conflict.incoming = scn_get_str(object, "incoming"),
        .conflict.diff = scn_get_str(object, "diff"),
        .id = scn_get_int(object, "id", 0),
        .revision = scn_get_int(object, "revision", 0),
        .reopened = scn_get_int(object, "reopened", 0),
        .time = scn_get_int(object, "time", 0),
        .author = scn_get_str(object, "author"),
        .current_author = scn_get_str(object, "current_author"),
    };
    return scn_need_str(object, "entity", &record->conflict.entity, error);
}
