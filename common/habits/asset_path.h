// Asset paths as the team has them: relative to the asset folder. An editor may put that folder
// before them, spelled as its project was opened and once more at each reopening:
//
//     C:\Work\Game\Assets\Textures/Door.png
//     Game/Assets/Game/Assets/Textures/Door.png
#ifndef SCN_HABITS_ASSET_PATH_H
#define SCN_HABITS_ASSET_PATH_H

#include "common/base/text.h"

// The asset folder on this disk. Whoever fills it in owns it.
typedef struct scn_asset_folder {
    scn_str name; // the last part of its path, such as "Assets"
    // Whether it holds a file at this path, which has forward slashes. May be NULL.
    bool (*holds)(const struct scn_asset_folder *folder, scn_str path);
} scn_asset_folder;

// In the spelling of any system, since the path may be a colleague's.
bool scn_asset_path_is_absolute(scn_str path);
// A copy with forward slashes.
scn_str scn_asset_path_portable(scn_str path, scn_arena *arena);

// Whether `saved` is `loaded` behind a prefix that ends with a folder of this name.
bool scn_asset_path_is_prefixed(scn_str saved, scn_str loaded, scn_str folder_name);
// `saved` without its prefix. That is `*loaded` itself, if there was one and it is still the same
// file, and `saved` itself if it has no prefix.
scn_str scn_asset_path_relative(scn_str saved, const scn_str *loaded,
                                const scn_asset_folder *folder, scn_arena *arena);

#endif
