#include "common/scene/lines.h"

#include "common/scene/internal.h"

static size_t breaks_in(scn_str text) {
    return scn_line_at(text, text.len) - 1;
}

scn_line_walk scn_line_walk_start(const scn_scene *scene) {
    const scn_envelope *envelope = &scene->envelope;
    size_t line = scn_line_at(scn_entity_text(envelope->settings), envelope->cut_start);
    return (scn_line_walk){.scene = scene, .line = line - envelope->omitted.key};
}

bool scn_line_walk_next(scn_line_walk *walk) {
    const scn_envelope *envelope = &walk->scene->envelope;
    if (walk->entity) {
        scn_piece piece = scn_entity_piece(walk->entity);
        walk->line += breaks_in(piece.text) + breaks_in(piece.trail);
    }
    walk->entity = scn_scene_next(walk->scene, &walk->cursor);
    if (walk->entity) {
        walk->line += breaks_in(scn_entity_piece(walk->entity).lead);
    } else if (walk->scene->index.count) {
        walk->list_offset = envelope->cut_end;
        walk->list_lines =
            walk->line - scn_line_at(scn_entity_text(envelope->settings), envelope->cut_end);
    }
    return walk->entity != NULL;
}
