// Entity ids are opaque text. New ones are random, in the style of the scene's own: no counter
// exists and no server is asked.
#ifndef SCN_DIALECT_ID_STYLE_H
#define SCN_DIALECT_ID_STYLE_H

#include "common/base/text.h"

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
// Whether `text` is long and random enough that an equal value elsewhere can only mean this id.
bool scn_id_is_distinctive(scn_str text);

#endif
