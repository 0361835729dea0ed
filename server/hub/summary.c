// What a revision did, in names: "created Lamp; changed Door (TransformComponent.Scale)".
#include "server/hub/pending.h"

#define MAX_NAMES 3
#define MAX_LABEL_BYTES 120

typedef enum action {
    CREATED,
    CHANGED,
    DELETED,
    ACTIONS,
} action;

static const char *const action_names[] = {"created ", "changed ", "deleted "};

static void write_short(scn_buf *out, scn_str text) {
    size_t length = text.len > MAX_LABEL_BYTES ? MAX_LABEL_BYTES : text.len;
    // Never in the middle of a character.
    while (length > 0 && length < text.len && (text.ptr[length] & 0xc0) == 0x80) {
        length--;
    }
    scn_buf_add_bytes(out, text.ptr, length);
    scn_buf_add_text(out, length < text.len ? "..." : "");
}

void scn_write_label(scn_buf *out, scn_str name, scn_str id) {
    write_short(out, name.len ? name : id);
}

void scn_write_waiting_value(scn_buf *out, const scn_conflict *conflict) {
    if (conflict->path.len > 0) {
        scn_buf_add_text(out, " (");
        write_short(out, conflict->path);
        scn_buf_add_text(out, ": ");
        write_short(out, conflict->incoming.len ? conflict->incoming : SCN_STR("removed"));
        scn_buf_add_char(out, ')');
    }
}

static action action_of(const scn_change *change) {
    return change->kind == SCN_CREATE ? CREATED : change->kind == SCN_DELETE ? DELETED : CHANGED;
}

static void write_entity(scn_buf *out, const scn_diff *effects, const scn_change *first) {
    scn_write_label(out, first->name, first->entity);
    if (action_of(first) != CHANGED) {
        return;
    }
    size_t others = 0;
    for (size_t i = 0; i < effects->changes.count; i++) {
        const scn_change *change = &effects->changes.items[i];
        others += change != first && scn_str_equal(change->entity, first->entity);
    }
    scn_buf_add_text(out, first->kind == SCN_ORDER   ? " (the order of "
                          : first->kind == SCN_PATCH ? " (part of "
                                                     : " (");
    for (size_t i = 0; i < first->path.count; i++) {
        scn_buf_add_text(out, i ? "." : "");
        write_short(out, first->path.keys[i]);
    }
    if (others > 0) {
        scn_buf_format(out, " and %zu more", others);
    }
    scn_buf_add_char(out, ')');
}

void scn_write_summary(scn_buf *out, const scn_diff *effects) {
    const scn_change *named[ACTIONS][MAX_NAMES];
    size_t counts[ACTIONS] = {0};
    scn_table seen = {0};
    for (size_t i = 0; i < effects->changes.count; i++) {
        scn_change *change = &effects->changes.items[i];
        action what = action_of(change);
        bool again = effects->changes.count > 1 && scn_table_put(&seen, change->entity, change);
        if ((!again || what != CHANGED) && counts[what]++ < MAX_NAMES) {
            named[what][counts[what] - 1] = change;
        }
    }
    scn_table_free(&seen);
    const char *separator = "";
    for (size_t what = 0; what < ACTIONS; what++) {
        for (size_t i = 0; i < counts[what] && i < MAX_NAMES; i++) {
            scn_buf_add_text(out, i ? ", " : separator);
            scn_buf_add_text(out, i ? "" : action_names[what]);
            write_entity(out, effects, named[what][i]);
            separator = "; ";
        }
        if (counts[what] > MAX_NAMES) {
            scn_buf_format(out, " and %zu more", counts[what] - MAX_NAMES);
        }
    }
}
