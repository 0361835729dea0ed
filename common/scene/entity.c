#include "common/dialect/clues.h"
#include "common/scene/internal.h"
#include "common/yaml/route.h"

#include <assert.h>

enum {
    ID,
    TEXT,
    SPELLING,
    BORROWED,
    LEAD,
    TRAIL,
    PARTS
};

enum {
    UNNOTED = UINT8_MAX
};

// What an entity holds in place of a text that lies in its file's bytes.
typedef struct backed_text {
    scn_str text;
    scn_backing *backing;
} backed_text;

// One block: the parts of a scn_piece one after another, each with a terminator.
struct scn_entity {
    scn_refs refs;
    uint32_t ends[PARTS];
    uint32_t key_slash;
    bool plain;
    bool backed;
    uint8_t words; // or UNNOTED
    char bytes[];
};

static scn_str part_of(const scn_entity *entity, int part) {
    size_t start = part ? entity->ends[part - 1] + 1 : 0;
    return (scn_str){entity->bytes + start, entity->ends[part] - start};
}

static backed_text backed_text_of(const scn_entity *entity) {
    backed_text held;
    memcpy(&held, part_of(entity, TEXT).ptr, sizeof held);
    return held;
}

scn_str scn_entity_text(const scn_entity *entity) {
    return entity->backed ? backed_text_of(entity).text : part_of(entity, TEXT);
}

void scn_backing_release(scn_backing *backing) {
    if (backing && scn_refs_drop(&backing->refs)) {
        scn_buf_free(&backing->bytes);
        free(backing);
    }
}

scn_entity *scn_entity_new(const scn_piece *piece) {
    const scn_str parts[PARTS] = {piece->id,       piece->text, piece->spelling,
                                  piece->borrowed, piece->lead, piece->trail};
    size_t size = 0;
    for (int part = 0; part < PARTS; part++) {
        size += parts[part].len + 1;
    }
    scn_entity *entity = scn_resize(NULL, 1, offsetof(scn_entity, bytes) + size);
    entity->refs = 1;
    entity->plain = piece->plain;
    entity->backed = false;
    entity->key_slash = (uint32_t)piece->key_slash;
    entity->words = UNNOTED;
    size_t at = 0;
    for (int part = 0; part < PARTS; part++) {
        if (parts[part].len) {
            memcpy(entity->bytes + at, parts[part].ptr, parts[part].len);
        }
        at += parts[part].len;
        entity->ends[part] = (uint32_t)at;
        entity->bytes[at++] = '\0';
    }
    return entity;
}

scn_entity *scn_entity_new_in(scn_backing *backing, const scn_piece *piece) {
    backed_text held = {piece->text, backing};
    scn_piece stand_in = *piece;
    stand_in.text = (scn_str){(const char *)&held, sizeof held};
    scn_entity *entity = scn_entity_new(&stand_in);
    entity->backed = true;
    return entity;
}

scn_piece scn_entity_piece(const scn_entity *entity) {
    return (scn_piece){part_of(entity, ID),
                       scn_entity_text(entity),
                       part_of(entity, SPELLING),
                       part_of(entity, BORROWED),
                       part_of(entity, LEAD),
                       part_of(entity, TRAIL),
                       entity->plain,
                       entity->key_slash};
}

unsigned scn_entity_words(const scn_entity *entity) {
    return entity->words == UNNOTED ? scn_hierarchy_words(scn_entity_text(entity)) : entity->words;
}

void scn_entity_note_words(scn_entity *entity) {
    entity->words = (uint8_t)scn_entity_words(entity);
}

scn_str scn_entity_id(const scn_entity *entity) {
    return part_of(entity, ID);
}

scn_str scn_entity_written_id(const scn_entity *entity) {
    scn_str id = scn_entity_id(entity);
    return entity->key_slash ? scn_str_slice(id, 0, entity->key_slash) : id;
}

scn_entity *scn_entity_retain(const scn_entity *entity) {
    scn_entity *owned = (scn_entity *)entity;
    if (owned) {
        scn_refs_add(&owned->refs);
    }
    return owned;
}

void scn_entity_release(scn_entity *entity) {
    if (entity && scn_refs_drop(&entity->refs)) {
        scn_backing_release(entity->backed ? backed_text_of(entity).backing : NULL);
        free(entity);
    }
}

const scn_node *scn_piece_map(const scn_node *root) {
    if (root && root->kind == SCN_LIST && root->count == 1 && !root->flow) {
        root = root->items;
    }
    return root && root->kind == SCN_MAP ? root : NULL;
}

const scn_node *scn_entity_parse(const scn_entity *entity, scn_arena *arena) {
    scn_str text = scn_entity_text(entity);
    const scn_node *map = scn_piece_map(
        entity->plain ? scn_parse_plain(arena, text, 0)
                      : scn_parse_libyaml(arena, text, &(scn_parse_options){0}, NULL));
    assert(map);
    return map;
}

const scn_node *scn_piece_parse(scn_piece *piece, scn_arena *arena, int nesting, scn_error *error) {
    const scn_node *root = scn_parse_plain(arena, piece->text, nesting);
    piece->plain = root != NULL;
    scn_parse_options options = {.file = "its text",
                                 .nesting = nesting,
                                 .expansion = scn_expansion_limit(SCN_MAX_ENTITY_BYTES)};
    return root ? root : scn_parse_libyaml(arena, piece->text, &options, error);
}

bool scn_piece_resolve(scn_piece *piece, scn_arena *arena) {
    scn_anchors anchors = {0};
    const scn_node *foreign = scn_parse(arena, piece->borrowed, &(scn_parse_options){0}, NULL);
    scn_parse_options options = {.foreign = foreign, .anchors = &anchors};
    if (!foreign || !scn_parse(arena, piece->spelling, &options, NULL)) {
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < anchors.aliases.count; i++) {
        if (anchors.aliases.items[i].anchor == SCN_FOREIGN) {
            anchors.aliases.items[kept++] = anchors.aliases.items[i];
        }
    }
    anchors.aliases.count = kept;
    scn_buf text = {0};
    scn_expand_aliases(&text, piece->spelling, &anchors);
    piece->text = scn_buf_move(&text, arena);
    if (kept == 0) {
        piece->spelling = piece->borrowed = (scn_str){0};
    }
    scn_anchors_free(&anchors);
    return true;
}

// An id may have slashes of its own, but then the text has them too.
static size_t find_key_slash(scn_str id, scn_str text) {
    size_t found = 0;
    for (size_t at = 1; at < id.len; at++) {
        if (id.ptr[at] != '/') {
            continue;
        }
        if (found && !scn_str_contains(text, scn_str_slice(id, 0, at))) {
            break;
        }
        found = at;
    }
    return found && !scn_str_contains(text, id) ? found : 0;
}

scn_entity *scn_entity_from_text(scn_str id, scn_str text, scn_error *error) {
    if (text.len > SCN_MAX_SCENE_BYTES) {
        scn_fail(error, SCN_LIMIT, "entity %.*s is past the size limit of a scene", SCN_FMT(id));
        return NULL;
    }
    scn_arena arena = {0};
    scn_piece piece = {.id = id, .text = text};
    piece.key_slash = find_key_slash(id, text);
    const scn_node *root = scn_piece_parse(&piece, &arena, 0, error);
    bool whole =
        root && (scn_is_settings(id) ? root->kind == SCN_MAP : scn_piece_map(root) != NULL);
    if (root && !whole) {
        scn_fail(error, SCN_BAD_INPUT, "its text is not one map");
    }
    if (!whole) {
        scn_error_context(error, "entity %.*s", SCN_FMT(id));
    }
    scn_arena_free(&arena);
    return whole ? scn_entity_new(&piece) : NULL;
}
