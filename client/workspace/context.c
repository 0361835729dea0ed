#include "client/workspace/context.h"

#include "client/platform/paths.h"
#include "protocol/project_names.h"

#include <sodium.h>

bool scn_workspace_names(const scn_workspace_context *context, scn_str path) {
    const scn_strs *only = &context->options->only;
    for (size_t i = 0; i < only->count; i++) {
        if (scn_is_same_path(only->items[i], path)) {
            return true;
        }
    }
    return false;
}

bool scn_workspace_covers(const scn_workspace_context *context, scn_str path) {
    if (context->options->only.count == 0) {
        return true;
    }
    for (size_t end = path.len; end > 0; end--) {
        if ((end == path.len || path.ptr[end] == '/') &&
            scn_workspace_names(context, scn_str_slice(path, 0, end))) {
            return true;
        }
    }
    return false;
}

// A scene that scenesync.yaml ignores is left as it lies.
bool scn_workspace_covers_member(const scn_workspace_context *context,
                                 const scn_project_member *member) {
    scn_str here = scn_str_of(member->here);
    scn_str goal = scn_str_of(scn_member_goal(member)->path);
    return !scn_project_config_ignores(&context->folder->config, here.len > 0 ? here : goal) &&
           (scn_workspace_covers(context, here) || scn_workspace_covers(context, goal) ||
            scn_workspace_covers(context, scn_str_of(member->listed.path)));
}

char *scn_workspace_file_of(const scn_workspace_context *context,
                            const scn_project_member *member) {
    return member->here ? scn_project_file(context->folder->root, scn_str_of(member->here))
                        : scn_project_aside_file(context->folder, member->key);
}

char *scn_workspace_shown(const scn_workspace_context *context, scn_str path) {
    char *file = scn_project_file(context->folder->root, path);
    char *shown = scn_filepath_display(file);
    free(file);
    return shown;
}

const char *scn_workspace_name_at(const scn_workspace_context *context, const char *path,
                                  scn_arena *arena) {
    return scn_str_format(arena, "%s/%s", context->folder->project, path).ptr;
}

void scn_workspace_tell(const scn_workspace_context *context, uint64_t *told, scn_str path,
                        scn_file_event_kind kind, const char *format, ...) {
    static const unsigned char key[crypto_shorthash_KEYBYTES] = {0};
    scn_buf text = {0};
    va_list arguments;
    va_start(arguments, format);
    scn_buf_vformat(&text, format, arguments);
    va_end(arguments);
    uint64_t hash;
    crypto_shorthash((unsigned char *)&hash, (const unsigned char *)text.ptr, text.len, key);
    if (!told || *told != hash) {
        char *shown = path.len > 0 ? scn_workspace_shown(context, path) : NULL;
        context->options->on_event(context->options->user, shown, kind, text.ptr);
        free(shown);
    }
    if (told) {
        *told = hash;
    }
    scn_buf_free(&text);
}
