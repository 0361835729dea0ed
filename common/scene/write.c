// Puts a file together again from its pieces.
#include "common/scene/omissions.h"
#include "common/yaml/lines.h"
#include "common/yaml/route.h"

typedef struct writer {
    const scn_scene *scene;
    bool (*sink)(void *context, scn_str piece);
    void *context;
    // Only for scenes with aliases across entities: each anchor's value so far, as one line.
    scn_table anchors;
    scn_arena values;
    scn_arena scratch;
} writer;

static bool emit(writer *w, scn_str text, bool is_last) {
    if (is_last && scn_str_ends(text, "\n")) {
        text.len -= w->scene->envelope.missing_break;
    }
    if (text.len == 0) {
        return true;
    }
    if (!w->scene->encoding.utf16) {
        return w->sink(w->context, text);
    }
    scn_buf wide = {0};
    scn_encode_utf16(&wide, text, w->scene->encoding.big_endian);
    bool taken = w->sink(w->context, scn_buf_str(&wide));
    scn_buf_free(&wide);
    return taken;
}

static scn_str as_line(const scn_node *value, scn_arena *arena) {
    scn_buf line = {0};
    scn_write_inline(&line, value);
    return scn_buf_move(&line, arena);
}

// Notes the anchors that stand before `end` in the piece's text.
static void note_anchors(writer *w, const scn_piece *piece, size_t end) {
    if (piece->plain || !memchr(piece->text.ptr, '&', end)) {
        return;
    }
    scn_anchors anchors = {0};
    scn_parse(&w->scratch, piece->text, &(scn_parse_options){.anchors = &anchors}, NULL);
    for (size_t i = 0; i < anchors.defined.count; i++) {
        const scn_anchor *anchor = &anchors.defined.items[i];
        if (anchor->offset >= end) {
            continue;
        }
        scn_str value = as_line(anchor->value, &w->values);
        scn_table_put(&w->anchors, anchor->name, scn_arena_copy(&w->values, &value, sizeof value));
    }
    scn_anchors_free(&anchors);
}

// The piece as the file spells it. An alias whose anchor has changed or gone is written out.
static scn_str spell(writer *w, const scn_piece *piece) {
    if (piece->spelling.len == 0) {
        return piece->text;
    }
    scn_anchors anchors = {0};
    const scn_node *foreign =
        scn_parse(&w->scratch, piece->borrowed, &(scn_parse_options){0}, NULL);
    scn_parse(&w->scratch, piece->spelling,
              &(scn_parse_options){.foreign = foreign, .anchors = &anchors}, NULL);
    size_t stale = 0;
    for (size_t i = 0; i < anchors.aliases.count; i++) {
        scn_alias alias = anchors.aliases.items[i];
        const scn_str *now = scn_table_get(&w->anchors, alias.name);
        if (alias.anchor == SCN_FOREIGN &&
            !(now && scn_str_equal(*now, as_line(alias.value, &w->scratch)))) {
            anchors.aliases.items[stale++] = alias;
        }
    }
    anchors.aliases.count = stale;
    scn_buf text = {0};
    scn_expand_aliases(&text, piece->spelling, &anchors);
    scn_anchors_free(&anchors);
    return scn_buf_move(&text, &w->scratch);
}

static bool write_entity(writer *w, const scn_entity *entity, bool tracks_anchors, bool is_last) {
    const scn_envelope *envelope = &w->scene->envelope;
    scn_piece piece = scn_entity_piece(entity);
    scn_arena_reset(&w->scratch);
    scn_str text = spell(w, &piece);
    if (tracks_anchors) {
        note_anchors(w, &piece, piece.text.len);
    }
    if (envelope->flow) {
        return emit(w, piece.lead, false) && emit(w, text, false) && emit(w, piece.trail, false) &&
               ((is_last && !envelope->trailing_comma) || emit(w, SCN_STR(","), false));
    }
    if (envelope->omitted.dash) {
        scn_buf undashed = {0};
        scn_remove_dash(&undashed, text, envelope->omitted);
        text = scn_buf_move(&undashed, &w->scratch);
    }
    return emit(w, text, is_last && envelope->cut_end == scn_entity_text(envelope->settings).len);
}

static bool write_all(writer *w) {
    const scn_scene *scene = w->scene;
    const scn_envelope *envelope = &scene->envelope;
    scn_piece settings = scn_entity_piece(envelope->settings);
    if (scene->index.count == 0) {
        return emit(w, settings.text, true);
    }
    bool tracks_anchors = scene->borrowers || settings.spelling.len;
    if (tracks_anchors) {
        note_anchors(w, &settings, envelope->cut_start);
    }
    size_t head_end = envelope->cut_start;
    if (envelope->omitted.key) {
        head_end = scn_line_start(settings.text, head_end - 1);
    }
    if (!emit(w, scn_str_slice(settings.text, 0, head_end), false)) {
        return false;
    }
    const scn_entity *last = scn_scene_last(scene);
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor)) != NULL;) {
        if (!write_entity(w, entity, tracks_anchors, entity == last)) {
            return false;
        }
    }
    // The settings borrow only from entities, so their two spellings differ only after the list.
    scn_str text = spell(w, &settings);
    return emit(w, scn_str_slice(text, envelope->cut_end, text.len), true);
}

bool scn_scene_stream(const scn_scene *scene, bool (*sink)(void *context, scn_str piece),
                      void *context) {
    writer w = {.scene = scene, .sink = sink, .context = context};
    scn_str mark = scn_encoding_mark(scene->encoding);
    bool written = (mark.len == 0 || sink(context, mark)) && write_all(&w);
    scn_table_free(&w.anchors);
    scn_arena_free(&w.values);
    scn_arena_free(&w.scratch);
    return written;
}

static bool add_to_buffer(void *out, scn_str piece) {
    scn_buf_add(out, piece);
    return true;
}

void scn_scene_write(const scn_scene *scene, scn_buf *out) {
    scn_buf_reserve(out, scn_scene_bytes(scene));
    scn_scene_stream(scene, add_to_buffer, out);
}

static bool take_equal(void *context, scn_str piece) {
    scn_str *rest = context;
    if (piece.len > rest->len || memcmp(piece.ptr, rest->ptr, piece.len) != 0) {
        return false;
    }
    *rest = scn_str_slice(*rest, piece.len, rest->len);
    return true;
}

bool scn_scene_is_text(const scn_scene *scene, scn_str bytes) {
    return scn_scene_stream(scene, take_equal, &bytes) && bytes.len == 0;
}
