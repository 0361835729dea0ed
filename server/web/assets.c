#include "server/web/assets.h"

static const struct {
    const char *extension;
    const char *content_type;
} content_types[] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

static const char *content_type_of(scn_str path) {
    for (size_t i = 0; i < SCN_COUNT(content_types); i++) {
        if (scn_str_ends(path, content_types[i].extension)) {
            return content_types[i].content_type;
        }
    }
    return "application/octet-stream";
}

bool scn_web_asset_find(scn_str path, scn_web_asset *asset) {
    if (scn_str_is(path, "/")) {
        path = SCN_STR("/index.html");
    }
    for (const scn_web_file *file = scn_web_files; file->path; file++) {
        if (scn_str_is(path, file->path)) {
            asset->content_type = content_type_of(path);
            asset->body = (scn_str){(const char *)file->bytes, *file->size};
            return true;
        }
    }
    return false;
}
