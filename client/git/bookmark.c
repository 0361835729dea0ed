#include "client/git/bookmark.h"

#include "client/git/command.h"

#include <sodium.h>

enum {
    // A script can make the same move twice within the second that an entry's time tells.
    MOVES_IN_POSITION = 8
};

scn_git_bookmark scn_git_bookmark_read(scn_str text) {
    scn_git_bookmark bookmark;
    scn_str first = scn_git_next_field(&text, '\n');
    bookmark.position = scn_git_next_field(&first, ' ');
    bookmark.index = scn_git_next_field(&first, ' ');
    bookmark.branch = scn_git_next_field(&first, ' ');
    bookmark.commit = scn_git_next_field(&first, ' ');
    bookmark.blob = first;
    bookmark.following = scn_git_next_field(&text, '\n');
    bookmark.stashes = scn_git_next_field(&text, '\n');
    bookmark.former = text;
    return bookmark;
}

scn_str scn_git_bookmark_text(const scn_git_bookmark *bookmark, scn_arena *arena) {
    return scn_str_format(
        arena, "%.*s %.*s %.*s %.*s %.*s\n%.*s\n%.*s", SCN_FMT(bookmark->position),
        SCN_FMT(bookmark->index), SCN_FMT(bookmark->branch), SCN_FMT(bookmark->commit),
        SCN_FMT(bookmark->blob), SCN_FMT(bookmark->following), SCN_FMT(bookmark->stashes));
}

const char *scn_git_bookmark_path(scn_git *git, const scn_git_bookmark *bookmark, scn_str commit,
                                  const char *path) {
    return bookmark->former.len && !scn_git_blob_at(git, commit, path).len ? bookmark->former.ptr
                                                                           : path;
}

bool scn_git_bookmark_lists(scn_str list, scn_str word) {
    while (list.len) {
        if (scn_str_equal(scn_git_next_field(&list, ' '), word)) {
            return true;
        }
    }
    return false;
}

scn_str scn_git_position(const scn_git_state *state, size_t index, scn_arena *arena) {
    scn_buf moves = {0};
    scn_buf_add_text(&moves, "moves:");
    for (size_t i = index; i < state->moves.count && i < index + MOVES_IN_POSITION; i++) {
        const scn_git_move *move = &state->moves.items[i];
        scn_buf_add(&moves, move->commit);
        scn_buf_add(&moves, move->time);
        scn_buf_add(&moves, move->action);
    }
    unsigned char hash[crypto_generichash_BYTES_MIN];
    crypto_generichash(hash, sizeof hash, (const unsigned char *)moves.ptr, moves.len, NULL, 0);
    scn_buf_free(&moves);
    size_t size = 2 * sizeof hash + 1;
    return scn_str_of(sodium_bin2hex(scn_arena_alloc(arena, size), size, hash, sizeof hash));
}
