// Walks a scene's entities with the lines that they have in its file.
#ifndef SCN_SCENE_LINES_H
#define SCN_SCENE_LINES_H

#include "common/scene/scene.h"

typedef struct scn_line_walk {
    const scn_entity *entity;
    size_t line; // on which the entity's text begins, from 1
    // Once the walk is over: settings from this offset on stand this many lines further down in
    // the file than in their own text.
    size_t list_offset;
    size_t list_lines;
    const scn_scene *scene;
    size_t cursor;
} scn_line_walk;

scn_line_walk scn_line_walk_start(const scn_scene *scene);
// False after the last entity.
bool scn_line_walk_next(scn_line_walk *walk);

#endif
