// Scenes, diffs and schemas as commands get them: from a file, standard input or the server.
#ifndef SCN_CLI_FILES_H
#define SCN_CLI_FILES_H

#include "client/cli/call.h"
#include "client/tracked/edit.h"
#include "common/merge/diff.h"

// "hazel", "generic" or a file. The caller releases it.
scn_schema *cli_load_schema(cli_call *call, const char *name_or_file);
// That of --schema, else that of a tracked `file`, else NULL. The caller releases it.
bool cli_choose_schema(cli_call *call, const char *file, scn_schema **schema);
// Anything but a folder, since a folder often has a scene's name.
bool cli_is_file(const char *path);
bool cli_is_tracked(const char *file);

// These three allow repeated ids. `like` may be NULL.
scn_scene *cli_parse_scene(cli_call *call, const char *file, scn_str bytes, const scn_scene *like);
scn_scene *cli_read_scene(cli_call *call, const char *file, const scn_scene *like);
// A file if there is one, and otherwise NAME or NAME@REV on the server.
scn_scene *cli_find_version(cli_call *call, const char *source, const scn_scene *like);
// `scene`, which may be NULL, unless no entity is recognised in it. Then it is freed.
scn_scene *cli_recognised(cli_call *call, scn_scene *scene, const char *source);
// For the commands that can do their work on such a file, since all of it is settings.
void cli_warn_if_unrecognised(const scn_scene *scene, const char *source);

// "-" is standard input.
bool cli_read_input(cli_call *call, const char *file, scn_buf *content);
bool cli_read_diff(cli_call *call, const char *file, scn_diff *diff);

// Changes a file through scn_edit_file, and prints its notices.
bool cli_edit_file(cli_call *call, const char *file, scn_file_edit edit, void *context);
// Reads the file under --schema, and writes the result to `output`, or back if that is NULL.
bool cli_edit_untracked(cli_call *call, const char *file, const char *output, scn_file_edit edit,
                        void *context);
// Changes a file through scn_rewrite_file, for a scene that was made from the bytes `old`.
bool cli_rewrite_file(cli_call *call, const char *file, scn_str old, const scn_scene *scene);
// Writes to `file` through scn_overwrite_file, or to standard output when that is "-".
bool cli_write_output(cli_call *call, const char *file, scn_str content);
// The same, making the folders above the file.
bool cli_write_with_folders(cli_call *call, const char *file, scn_str content);
bool cli_write_scene(cli_call *call, const char *file, const scn_scene *scene);
// Rewrites a file that held `old`, unless nothing changed. Fails if it has been saved since.
bool cli_replace_scene(cli_call *call, const char *file, scn_str old, const scn_scene *scene);
// The value of --output; NULL when there is none, or it only names `in_place` again.
const char *cli_output_path(cli_call *call, const char *in_place);
// Keeps `content` as FILE.LABEL.EXTENSION, or FILE.LABEL-2.EXTENSION and so on, replacing nothing.
// Returns that path, or NULL.
const char *cli_save_beside(cli_call *call, const char *file, const char *label,
                            const char *extension, scn_str content);
// `word` as it must be typed into a shell.
const char *cli_quoted(cli_call *call, const char *word);

#endif
