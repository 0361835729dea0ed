#include "client/replica/drag.h"

#include "common/merge/compose.h"
#include "protocol/limits.h"

// So that a drag of 120 frames makes at most four revisions, even at 30 frames a second.
#define COMMIT_MS 1200
// Of the commits that wait for the server, so many of the latest stay in the preview.
#define MOST_UNCONFIRMED 4

typedef struct commit {
    int64_t work;
    scn_diff diff;
} commit;

struct scn_drag {
    const scn_outbox *outbox;
    scn_diff held;
    char *gesture;
    char *message;
    int64_t deadline;
    commit unconfirmed[MOST_UNCONFIRMED]; // oldest first
    size_t unconfirmed_count;
    bool changed;
};

scn_drag *scn_drag_new(const scn_outbox *outbox) {
    scn_drag *drag = scn_alloc(sizeof *drag);
    drag->outbox = outbox;
    return drag;
}

static void forget_oldest(scn_drag *drag) {
    scn_diff_free(&drag->unconfirmed[0].diff);
    memmove(drag->unconfirmed, drag->unconfirmed + 1, --drag->unconfirmed_count * sizeof(commit));
    drag->changed = true;
}

void scn_drag_free(scn_drag *drag) {
    while (drag->unconfirmed_count > 0) {
        forget_oldest(drag);
    }
    scn_diff_free(&drag->held);
    free(drag->gesture);
    free(drag->message);
    free(drag);
}

// Adds the values of `diff`, but for fields that `shown` has already. `fields` lists those.
static void add_values(scn_diff *shown, scn_table *fields, const scn_diff *diff) {
    for (size_t i = 0; i < diff->changes.count; i++) {
        const scn_change *change = &diff->changes.items[i];
        scn_str path = scn_path_text(&shown->arena, change->path);
        scn_str field =
            scn_str_format(&shown->arena, "%.*s\n%.*s", SCN_FMT(change->entity), SCN_FMT(path));
        if (!scn_table_put(fields, field, shown)) {
            scn_diff_add(shown,
                         &(scn_change){SCN_SET, change->entity, change->path, .to = change->to});
        }
    }
}

static void write_preview(const scn_drag *drag, const scn_diff *held, scn_buf *out) {
    scn_diff shown = {0};
    scn_table fields = {0};
    add_values(&shown, &fields, held);
    for (size_t i = drag->unconfirmed_count; i-- > 0;) {
        add_values(&shown, &fields, &drag->unconfirmed[i].diff);
    }
    if (shown.changes.count > 0) {
        scn_diff_write(&shown, out);
    }
    scn_table_free(&fields);
    scn_diff_free(&shown);
}

void scn_drag_write_preview(const scn_drag *drag, scn_buf *out) {
    write_preview(drag, &drag->held, out);
}

bool scn_drag_hold(scn_drag *drag, const scn_diff *step, const scn_work_options *options,
                   int64_t now) {
    bool continues = scn_str_is(scn_str_of(options->gesture), drag->gesture) &&
                     scn_str_is(scn_str_of(options->message), drag->message);
    scn_diff both = {0};
    if ((drag->deadline && !continues) || !scn_compose(&both, &drag->held, step)) {
        return false;
    }
    scn_buf preview = {0};
    write_preview(drag, &both, &preview);
    bool fits = preview.len <= SCN_MAX_PREVIEW_BYTES;
    scn_buf_free(&preview);
    if (!fits) {
        scn_diff_free(&both);
        return false;
    }
    scn_diff_free(&drag->held);
    drag->held = both;
    drag->changed = true;
    if (!drag->deadline) {
        drag->deadline = now + COMMIT_MS;
        scn_replace_text(&drag->gesture, scn_str_of(options->gesture));
        scn_replace_text(&drag->message, scn_str_of(options->message));
    }
    return true;
}

int64_t scn_drag_deadline(const scn_drag *drag) {
    return drag->deadline;
}

const scn_diff *scn_drag_held(const scn_drag *drag, scn_work_options *options) {
    if (options) {
        *options = (scn_work_options){drag->message && drag->message[0] ? drag->message : NULL,
                                      drag->gesture, .compose = true, .unchecked = true};
    }
    return &drag->held;
}

void scn_drag_committed(scn_drag *drag, int64_t work) {
    if (work && drag->unconfirmed_count == MOST_UNCONFIRMED) {
        forget_oldest(drag);
    }
    if (work) {
        drag->unconfirmed[drag->unconfirmed_count++] = (commit){work, drag->held};
    } else {
        scn_diff_free(&drag->held);
    }
    drag->held = (scn_diff){0};
    drag->deadline = 0;
}

bool scn_drag_take_change(scn_drag *drag) {
    while (drag->unconfirmed_count > 0 &&
           scn_outbox_find(drag->outbox, drag->unconfirmed[0].work) == SIZE_MAX) {
        forget_oldest(drag);
    }
    bool changed = drag->changed;
    drag->changed = false;
    return changed;
}

static bool has_field(const scn_diff *diff, const scn_change *change) {
    for (size_t i = 0; i < diff->changes.count; i++) {
        const scn_change *own = &diff->changes.items[i];
        if (scn_str_equal(own->entity, change->entity) &&
            (scn_path_within(own->path, change->path) ||
             scn_path_within(change->path, own->path))) {
            return true;
        }
    }
    return false;
}

bool scn_drag_covers(const scn_drag *drag, const scn_change *change) {
    bool covered = has_field(&drag->held, change);
    for (size_t i = 0; !covered && i < drag->unconfirmed_count; i++) {
        const commit *one = &drag->unconfirmed[i];
        covered =
            has_field(&one->diff, change) && scn_outbox_find(drag->outbox, one->work) != SIZE_MAX;
    }
    return covered;
}
