#include "server/hub/events.h"

#include "protocol/view.h"

// Escaping may make text six times as long, and a header must still fit in a message.
#define LIST_BYTES ((size_t)2 << 20)
#define VALUE_BYTES ((size_t)64 << 10)
#define RECORD_BYTES 64

#define ADD(out, literal) scn_buf_add(out, SCN_STR(literal))

// libsodium's takes five times as long, to hide the digits from timing. A hash is no secret.
static const char *spell_hash(scn_hash hash, char hex[2 * SCN_HASH_BYTES + 1]) {
    static const char digits[] = "0123456789abcdef";
    char *next = hex;
    for (size_t i = 0; i < SCN_HASH_BYTES; i++) {
        *next++ = digits[hash.bytes[i] >> 4];
        *next++ = digits[hash.bytes[i] & 0xf];
    }
    *next = '\0';
    return hex;
}

static void write_cursor(scn_buf *out, int64_t revision, scn_hash hash) {
    char hex[2 * SCN_HASH_BYTES + 1];
    ADD(out, ",\"revision\":");
    scn_buf_add_u64(out, (uint64_t)revision);
    ADD(out, ",\"hash\":\"");
    scn_buf_add_bytes(out, spell_hash(hash, hex), sizeof hex - 1);
    ADD(out, "\"");
}

static void write_integer(scn_buf *out, int64_t number) {
    if (number < 0) {
        ADD(out, "-");
    }
    scn_buf_add_u64(out, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

static void write_text(scn_buf *out, scn_str key, scn_str text) {
    if (text.len > 0) {
        scn_buf_add(out, key);
        scn_buf_add_json_string(out, text);
    }
}

// Ends the object with the members of another, which may be empty.
static void close_with(scn_buf *out, scn_str object) {
    if (object.len > sizeof "{}" - 1) {
        ADD(out, ",");
        scn_buf_add(out, scn_str_slice(object, 1, object.len));
    } else {
        ADD(out, "}");
    }
}

void scn_write_revision_event(scn_buf *out, const char *uid, const scn_revision *revision) {
    ADD(out, "{\"type\":\"revision\",\"scene\":\"");
    scn_buf_add_text(out, uid);
    ADD(out, "\"");
    write_cursor(out, revision->number, revision->hash);
    write_text(out, SCN_STR(",\"batch\":"), revision->batch);
    write_text(out, SCN_STR(",\"author\":"), revision->author);
    ADD(out, ",\"time\":");
    write_integer(out, revision->time);
    write_text(out, SCN_STR(",\"message\":"), revision->message);
    write_text(out, SCN_STR(",\"kind\":"), revision->kind);
    write_text(out, SCN_STR(",\"recovered_by\":"), revision->recovered_by);
    close_with(out, revision->notes);
}

void scn_write_result(scn_buf *out, int64_t re, const scn_receipt *receipt, bool duplicate) {
    ADD(out, "{\"type\":\"ok\",\"re\":");
    write_integer(out, re);
    write_cursor(out, receipt->revision, receipt->hash);
    ADD(out, ",\"changes\":");
    write_integer(out, receipt->changes);
    if (duplicate) {
        ADD(out, ",\"duplicate\":true");
    }
    close_with(out, receipt->answer.len ? receipt->answer : SCN_STR("{\"conflicts\":[]}"));
}

void scn_set_cursor(json_t *object, scn_revision_cursor cursor) {
    char hex[2 * SCN_HASH_BYTES + 1];
    scn_set_int(object, "revision", cursor.revision);
    scn_set_text(object, "hash", spell_hash(cursor.hash, hex));
}

bool scn_conflict_list_add(scn_conflict_list *list, const scn_conflict_record *record) {
    if (list->bytes > LIST_BYTES) {
        list->full = true;
        return false;
    }
    scn_conflict_record shown = *record;
    scn_conflict *c = &shown.conflict;
    scn_str *texts[] = {&c->entity, &c->name, &c->path, &c->base, &c->current, &c->incoming};
    bool cut = c->diff.len > 8 * VALUE_BYTES;
    if (cut) {
        c->diff.len = 0;
    }
    list->bytes += RECORD_BYTES + c->diff.len;
    for (size_t i = 0; i < SCN_COUNT(texts); i++) {
        cut = cut || texts[i]->len > VALUE_BYTES;
        texts[i]->len = texts[i]->len > VALUE_BYTES ? VALUE_BYTES : texts[i]->len;
        list->bytes += texts[i]->len;
    }
    json_t *item = scn_conflict_to_json(&shown);
    if (cut) {
        scn_set_bool(item, "cut", true);
    }
    list->items = list->items ? list->items : json_array();
    json_array_append_new(list->items, item);
    return true;
}

void scn_conflict_list_move(scn_conflict_list *list, json_t *object, const char *key) {
    json_object_set_new(object, key, list->items ? list->items : json_array());
    if (list->full) {
        scn_set_bool(object, "more", true);
    }
    *list = (scn_conflict_list){0};
}

void scn_add_conflict_values(json_t *object) {
    const json_t *conflicts = json_object_get(object, "conflicts");
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        json_t *item = json_array_get(conflicts, i);
        scn_conflict_record record;
        scn_buf values = {0};
        if (scn_conflict_from_json(item, &record, NULL)) {
            scn_view_conflict_values(&values, &record.conflict);
            json_object_set_new(item, "values",
                                json_loadb(values.ptr, values.len, JSON_ALLOW_NUL, NULL));
        }
        scn_buf_free(&values);
    }
}
