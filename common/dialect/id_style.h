// Entity ids are opaque text. New ones are random, in the style of the scene's own: we keep no
// counter, and ask no server.
#ifndef SCN_DIALECT_ID_STYLE_H
#define SCN_DIALECT_ID_STYLE_H

#include "common/base/text.h"

#define SCN_LEAST_SPARE (UINT32_C(1) << 24)
#define SCN_SPARE_LIMIT (UINT32_C(1) << 30)

typedef enum scn_id_style {
    SCN_ID_DECIMAL64, // nonzero
    SCN_ID_DECIMAL31, // for engines whose ids are all small, and which read them into an int
    SCN_ID_UUID,      // version 4
    SCN_ID_HEX16,
    SCN_ID_HEX32,
    SCN_ID_HEX64,
} scn_id_style;

scn_str scn_id_new(scn_arena *arena, scn_id_style style);
scn_id_style scn_id_style_of(scn_str id);
// A new id in the style and the case of `model`; a 64-bit decimal if that has no style.
scn_str scn_id_like(scn_arena *arena, scn_str model);
// Whether an editor may have come by this id by counting, so that a colleague's may do so too.
bool scn_id_is_counted(scn_str id);
// A random id for such an engine: far above what it has counted, with room left to count on.
scn_str scn_id_new_spare(scn_arena *arena);
// Whether `text` is long and random enough that an equal value elsewhere can only mean this id.
bool scn_id_is_distinctive(scn_str text);

#endif
