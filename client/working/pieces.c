// A delta is a compressed run of steps: a text to add, and then a stretch of the base to copy. The
// stretch's start is counted from that of the one before, which keeps a reversed list small.
#include "client/working/pieces.h"

#include "client/working/delta.h"
#include "client/working/packing.h"
#include "common/base/limits.h"

typedef struct piece {
    scn_str text;
    size_t offset;
    scn_entity *entity; // that holds the text; NULL when the arena does
} piece;

struct scn_pieces {
    SCN_VECTOR(piece) list;
    size_t length;
    scn_arena arena;
};

// Follows a scene's stream, to tell which pieces are an entity's own text.
typedef struct follower {
    const scn_scene *scene;
    size_t cursor;
    const scn_entity *next;
} follower;

static follower follow(const scn_scene *scene) {
    follower f = {.scene = scene};
    f.next = scn_scene_next(scene, &f.cursor);
    return f;
}

static const scn_entity *entity_of(follower *f, scn_str text) {
    const scn_entity *entity = f->next;
    if (!entity || scn_entity_text(entity).ptr != text.ptr) {
        return NULL;
    }
    f->next = scn_scene_next(f->scene, &f->cursor);
    return entity;
}

typedef struct collector {
    follower follower;
    scn_pieces *pieces;
} collector;

static bool collect(void *context, scn_str text) {
    collector *c = context;
    scn_pieces *pieces = c->pieces;
    scn_entity *entity = scn_entity_retain(entity_of(&c->follower, text));
    text = entity ? text : scn_str_copy(&pieces->arena, text);
    SCN_PUSH(pieces->list, (piece){text, pieces->length, entity});
    pieces->length += text.len;
    return true;
}

scn_pieces *scn_pieces_of(const scn_scene *scene) {
    collector c = {follow(scene), scn_alloc(sizeof *c.pieces)};
    scn_scene_stream(scene, collect, &c);
    return c.pieces;
}

void scn_pieces_free(scn_pieces *pieces) {
    if (!pieces) {
        return;
    }
    for (size_t i = 0; i < pieces->list.count; i++) {
        scn_entity_release(pieces->list.items[i].entity);
    }
    free(pieces->list.items);
    scn_arena_free(&pieces->arena);
    free(pieces);
}

// After so many searches through all the pieces, an index of them is cheaper.
#define MOST_SEARCHES 16

typedef struct delta_maker {
    follower follower;
    const scn_pieces *base;
    size_t last; // the piece that was last found
    size_t searches;
    scn_table by_id;
    // The step that is being made.
    scn_buf added;
    size_t start;
    size_t length;
    size_t last_start;
    scn_buf steps;
} delta_maker;

static const piece *search(delta_maker *m, const scn_entity *entity) {
    piece *all = m->base->list.items;
    size_t count = m->base->list.count;
    for (size_t i = 0; m->searches <= MOST_SEARCHES && i < count; i++) {
        if (m->searches == MOST_SEARCHES && all[i].entity) {
            scn_table_put(&m->by_id, scn_entity_id(all[i].entity), &all[i]);
        } else if (all[i].entity == entity) {
            m->searches++;
            return &all[i];
        }
    }
    m->searches++;
    return scn_table_get(&m->by_id, scn_entity_id(entity));
}

// Editors keep the order of the entities or reverse it, so it is mostly beside the last.
static const piece *find(delta_maker *m, const scn_entity *entity) {
    const piece *all = m->base->list.items;
    const piece *found = NULL;
    if (m->last + 1 < m->base->list.count && all[m->last + 1].entity == entity) {
        found = &all[m->last + 1];
    } else {
        found =
            m->last && all[m->last - 1].entity == entity ? &all[m->last - 1] : search(m, entity);
    }
    m->last = found ? (size_t)(found - all) : m->last;
    return found && found->entity == entity ? found : NULL;
}

static void end_step(delta_maker *m) {
    scn_pack_text(&m->steps, scn_buf_str(&m->added));
    scn_pack_number(&m->steps, (uint64_t)m->last_start - m->start);
    scn_pack_number(&m->steps, m->length);
    scn_buf_set_len(&m->added, 0);
    m->last_start = m->start;
    m->length = 0;
}

static bool add_to_delta(void *context, scn_str text) {
    delta_maker *m = context;
    const scn_entity *entity = entity_of(&m->follower, text);
    const piece *known = entity ? find(m, entity) : NULL;
    // The last entity may lack its line break in either text.
    known = known && known->text.len >= text.len ? known : NULL;
    if (m->length && !(known && known->offset == m->start + m->length)) {
        end_step(m);
    }
    if (known) {
        m->start = m->length ? m->start : known->offset;
        m->length += text.len;
    } else {
        scn_buf_add(&m->added, text);
    }
    return true;
}

void scn_pieces_make_delta(const scn_pieces *base, const scn_scene *scene, scn_buf *delta) {
    delta_maker m = {.follower = follow(scene), .base = base};
    scn_scene_stream(scene, add_to_delta, &m);
    end_step(&m);
    scn_delta_make((scn_str){0}, scn_buf_str(&m.steps), delta);
    scn_table_free(&m.by_id);
    scn_buf_free(&m.added);
    scn_buf_free(&m.steps);
}

static int compare_offset(const void *offset, const void *item) {
    const piece *p = item;
    size_t wanted = *(const size_t *)offset;
    return wanted < p->offset ? -1 : wanted - p->offset >= p->text.len;
}

static bool copy(const scn_pieces *base, uint64_t start, uint64_t length, scn_buf *text) {
    if (start > base->length || length > base->length - start ||
        text->len + length > 2 * (uint64_t)SCN_MAX_SCENE_BYTES) {
        return false;
    }
    size_t at = (size_t)start;
    size_t end = at + (size_t)length;
    const piece *p =
        length ? bsearch(&at, base->list.items, base->list.count, sizeof *p, compare_offset) : NULL;
    for (; p && at < end; p++) {
        size_t until = end - p->offset < p->text.len ? end - p->offset : p->text.len;
        scn_buf_add(text, scn_str_slice(p->text, at - p->offset, until));
        at = p->offset + until;
    }
    return true;
}

bool scn_pieces_apply_delta(const scn_pieces *base, scn_str delta, scn_buf *text) {
    scn_buf steps = {0};
    bool intact = scn_delta_apply((scn_str){0}, delta, &steps);
    scn_unpacker in = {scn_buf_str(&steps), false};
    scn_buf_reserve(text, base->length + steps.len);
    for (uint64_t start = 0; intact && in.rest.len;) {
        scn_buf_add(text, scn_unpack_text(&in));
        start -= scn_unpack_number(&in);
        intact = copy(base, start, scn_unpack_number(&in), text) && !in.failed;
    }
    scn_buf_free(&steps);
    return intact;
}
