// The server, as commands use it. The call owns the connection and the latest reply.
#ifndef SCN_CLI_SERVER_H
#define SCN_CLI_SERVER_H

#include "client/cli/call.h"

// From SCENESYNC_URL, or from `login`.
bool cli_find_server(cli_call *call, scn_invite *invite);
// Signs in to the server that was found, or to the given one. Does nothing a second time.
bool cli_connect(cli_call *call);
bool cli_connect_to(cli_call *call, const scn_invite *invite);

// A scene as the user named it: by its name, or by a tracked file.
typedef struct cli_scene {
    const char *key;  // for a request's `scene`
    const char *name; // for messages
    const char *file; // NULL unless it was named by a tracked file
} cli_scene;

bool cli_find_scene(cli_call *call, const char *name_or_file, cli_scene *scene);

// A request about `scene`, or about none when that is NULL.
scn_message cli_request(const char *type, const cli_scene *scene);
// Sets `at` to a revision number or a checkpoint's name. NULL sets nothing.
void cli_set_revision(scn_message *request, const char *revision);
// Both consume the request, and leave the answer or the refusal in `call->reply`. The second is for
// requests that make a revision.
bool cli_ask(cli_call *call, scn_message *request);
bool cli_commit(cli_call *call, scn_message *request);
// Makes the reply's own fields the result, and returns it.
json_t *cli_reply_is_result(cli_call *call);
// Makes one array of the reply the result, and returns it.
json_t *cli_list_is_result(cli_call *call, const char *key);

// A string field, or "".
const char *cli_field(const json_t *object, const char *key);
// A number field, or 0, for "%lld".
long long cli_count(const json_t *object, const char *key);
// The strings of an array field, with commas between them.
const char *cli_joined(cli_call *call, const json_t *object, const char *key);
// The length of the longest such field among the objects of an array, for lining up a column.
int cli_column_width(const json_t *rows, const char *key);

#endif
