// What this disk has of the things that scenes name: the asset folder, its files, and the classes
// that the project's sources declare. The disk is read only when an answer needs it. One thread at
// a time may use one of these.
#ifndef SCN_ASSETS_ASSETS_H
#define SCN_ASSETS_ASSETS_H

#include "common/check/missing.h"
#include "common/habits/asset_path.h"

typedef struct scn_assets scn_assets;

// For the scene at this path, which need not exist. Its project is the nearest folder above it
// that holds the engine's project file. Never NULL.
scn_assets *scn_assets_open(const char *scene_file, const scn_schema *schema);
// The folders to go by if there is no such file. Both are absolute.
void scn_assets_fall_back_on(scn_assets *assets, const char *root, const char *asset_folder);
// Turns to another scene. What has been read is kept if that scene is in the same project.
void scn_assets_turn_to(scn_assets *assets, const char *scene_file, const scn_schema *schema);
// Forgets what it has read, which a pull or a checkout may have changed.
void scn_assets_refresh(scn_assets *assets);
void scn_assets_free(scn_assets *assets); // NULL is allowed

// NULL when the scene is in no project. Valid until the next call on `assets`.
const scn_asset_folder *scn_assets_folder(scn_assets *assets);
// Why the engine's project file was of no use, or NULL.
const scn_error *scn_assets_error(scn_assets *assets);
// The file that a scene means by this name, to be freed; NULL when the project lacks it.
char *scn_assets_locate(scn_assets *assets, scn_str name);

// Leaves in `needs` those that this disk does not meet. Outside a project that is none.
void scn_assets_keep_missing(scn_assets *assets, scn_needs *needs);
// Adds a fault for each place that names what this disk lacks.
void scn_assets_check(scn_assets *assets, const scn_scene *scene, scn_report *report);

#endif
