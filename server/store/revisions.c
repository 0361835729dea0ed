#include "server/store/revisions.h"

#include "common/base/table.h"
#include "server/store/resolutions.h"

#include <sodium.h>

// The index is cut into periods of revisions. A commit then dirties the few pages of the current
// period, where one index over all of history would cost a page for each edit.
#define PERIOD_BITS 10
#define TRIM_STEP 256

#define COLUMNS                                                                                    \
    "SELECT key, time, author, kind, batch, hash, entities, changes, undone, blob, gesture,"       \
    " recovered_by, message, summary, notes, diff, released_bytes FROM revisions "

static void hash_number(crypto_generichash_state *state, uint64_t number) {
    unsigned char bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (unsigned char)(number >> (8 * i));
    }
    crypto_generichash_update(state, bytes, sizeof bytes);
}

scn_hash scn_revision_hash(const scn_revision *revision, scn_hash previous, scn_str body) {
    const scn_str texts[] = {revision->author,
                             revision->kind,
                             revision->batch,
                             revision->recovered_by,
                             revision->message,
                             revision->notes,
                             body};
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, SCN_HASH_BYTES);
    crypto_generichash_update(&state, previous.bytes, SCN_HASH_BYTES);
    hash_number(&state, (uint64_t)revision->number);
    hash_number(&state, (uint64_t)revision->time);
    for (size_t i = 0; i < SCN_COUNT(texts); i++) {
        hash_number(&state, texts[i].len);
        crypto_generichash_update(&state, (const unsigned char *)texts[i].ptr, texts[i].len);
    }
    scn_hash hash;
    crypto_generichash_final(&state, hash.bytes, SCN_HASH_BYTES);
    return hash;
}

// FNV-1a. Two entities with one hash only cost a search a wasted look.
static uint32_t hash_texts(const scn_str *texts, size_t count) {
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; at < texts[i].len; at++) {
            hash = (hash ^ (unsigned char)texts[i].ptr[at]) * 16777619U;
        }
        hash *= 16777619U;
    }
    return hash ? hash : 1;
}

// A list's order counts as a path of its own, so that reordering does not hide who set the items.
scn_index_entry scn_index_entry_of(const scn_change *change) {
    uint32_t path = hash_texts(change->path.keys, change->path.count);
    return (scn_index_entry){hash_texts(&change->entity, 1),
                             change->kind == SCN_ORDER ? ~path : path};
}

void scn_revisions_add(scn_db *db, int64_t scene, const scn_revision *revision,
                       const scn_index_entry *entries, size_t count) {
    const scn_revision *r = revision;
    scn_str hash = {(const char *)r->hash.bytes, SCN_HASH_BYTES};
    scn_db_insert(
        db,
        "INSERT OR FAIL INTO revisions(key, time, author, kind, batch, hash, entities, changes, "
        "undone, blob, gesture, recovered_by, message, summary, notes, diff, released_bytes)"
        " VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        SCN_VALUES(SCN_INT(scn_key(scene, r->number)), SCN_INT(r->time), SCN_TEXT(r->author),
                   SCN_TEXT(r->kind), SCN_TEXT(r->batch), SCN_BLOB(hash), SCN_INT(r->entities),
                   SCN_INT(r->changes), SCN_INT(r->undone), SCN_INT(r->blob), SCN_TEXT(r->gesture),
                   SCN_TEXT(r->recovered_by), SCN_TEXT(r->message), SCN_TEXT(r->summary),
                   SCN_TEXT(r->notes), SCN_BLOB(r->diff), SCN_INT(r->released_bytes)));
    for (size_t i = 0; i < count; i++) {
        scn_db_insert(db,
                      "INSERT OR IGNORE INTO touches(period, entity, revision, path)"
                      " VALUES(?, ?, ?, ?)",
                      SCN_VALUES(SCN_INT(scn_key(scene, r->number >> PERIOD_BITS)),
                                 SCN_INT(entries[i].entity), SCN_INT(r->number),
                                 SCN_INT(entries[i].path)));
    }
}

bool scn_revisions_next(scn_db *db, scn_rows *rows, scn_revision *revision) {
    if (!scn_db_next(db, rows)) {
        return false;
    }
    *revision = (scn_revision){
        .number = scn_column_int(rows, 0) & SCN_LAST_REVISION,
        .time = scn_column_int(rows, 1),
        .author = scn_column_str(rows, 2),
        .kind = scn_column_str(rows, 3),
        .batch = scn_column_str(rows, 4),
        .entities = scn_column_int(rows, 6),
        .changes = scn_column_int(rows, 7),
        .undone = scn_column_int(rows, 8),
        .blob = scn_column_int(rows, 9),
        .gesture = scn_column_str(rows, 10),
        .recovered_by = scn_column_str(rows, 11),
        .message = scn_column_str(rows, 12),
        .summary = scn_column_str(rows, 13),
        .notes = scn_column_str(rows, 14),
        .diff = scn_column_str(rows, 15),
        .released_bytes = scn_column_int(rows, 16),
    };
    scn_str hash = scn_column_str(rows, 5);
    if (hash.len != SCN_HASH_BYTES) {
        return scn_db_damaged(db, "revision %lld has no hash", (long long)revision->number);
    }
    memcpy(revision->hash.bytes, hash.ptr, SCN_HASH_BYTES);
    return true;
}

bool scn_revisions_find(scn_db *db, int64_t scene, int64_t number, scn_revision *revision) {
    if (number < 1 || number > SCN_LAST_REVISION) {
        return false;
    }
    scn_rows *rows =
        scn_db_query(db, COLUMNS "WHERE key = ?", SCN_VALUES(SCN_INT(scn_key(scene, number))));
    if (scn_revisions_next(db, rows, revision)) {
        return true;
    }
    int64_t owner = scn_forks_owner(db, scene, number);
    return owner != scene && scn_revisions_find(db, owner, number, revision);
}

int64_t scn_revisions_last(scn_db *db, int64_t scene) {
    int64_t key = scn_db_number(
        db, "SELECT max(key) FROM revisions WHERE key BETWEEN ? AND ?",
        SCN_VALUES(SCN_INT(scn_key(scene, 0)), SCN_INT(scn_key(scene, SCN_LAST_REVISION))));
    return key ? key & SCN_LAST_REVISION : scn_forks_parent(db, scene).last;
}

scn_rows *scn_revisions_forward(scn_db *db, int64_t scene, int64_t first, int64_t last) {
    return scn_db_query(db, COLUMNS "WHERE key BETWEEN ? AND ? ORDER BY key",
                        SCN_VALUES(SCN_INT(scn_key(scene, first)), SCN_INT(scn_key(scene, last))));
}

scn_str scn_revisions_body(scn_db *db, const scn_revision *revision, scn_buf *room) {
    if (!revision->blob) {
        return revision->diff;
    }
    scn_blob_read(db, revision->blob, room);
    return scn_buf_str(room);
}

static bool parse(scn_db *db, int64_t number, scn_str text, scn_diff *diff) {
    scn_error error;
    if (scn_db_failed(db)) {
        return false;
    }
    return scn_diff_read(diff, text, "its diff", &error) ||
           scn_db_damaged(db, "revision %lld: %s", (long long)number, error.message);
}

bool scn_revisions_diff(scn_db *db, const scn_revision *revision, scn_diff *diff) {
    scn_buf room = {0};
    bool parsed = parse(db, revision->number, scn_revisions_body(db, revision, &room), diff);
    scn_buf_free(&room);
    return parsed;
}

// Copies those changes of a written diff whose first line may name `id`, so that a look at one
// entity does not parse all of a large revision.
static void excerpt(scn_str text, scn_str id, scn_buf *out) {
    bool wanted = true;
    bool any = false;
    while (text.len > 0) {
        const char *end = memchr(text.ptr, '\n', text.len);
        scn_str line = {text.ptr, end ? (size_t)(end - text.ptr) + 1 : text.len};
        text = scn_str_slice(text, line.len, text.len);
        if (scn_str_starts(line, "  - ")) {
            wanted = scn_str_contains(line, id) || memchr(line.ptr, '"', line.len) ||
                     memchr(line.ptr, '\'', line.len);
            any = any || wanted;
        } else if (out->len > 0 && line.ptr[0] != ' ' && line.ptr[0] != '\n') {
            break;
        }
        if (wanted) {
            scn_buf_add(out, line);
        }
    }
    if (!any) {
        scn_buf_free(out);
    }
}

static void changes_to(scn_db *db, const scn_revision *revision, scn_str id, scn_diff *changes) {
    scn_buf room = {0};
    scn_buf text = {0};
    excerpt(scn_revisions_body(db, revision, &room), id, &text);
    if (text.len > 0 && parse(db, revision->number, scn_buf_str(&text), changes)) {
        size_t count = 0;
        for (size_t i = 0; i < changes->changes.count; i++) {
            if (scn_str_equal(changes->changes.items[i].entity, id)) {
                changes->changes.items[count++] = changes->changes.items[i];
            }
        }
        changes->changes.count = count;
    }
    scn_buf_free(&room);
    scn_buf_free(&text);
}

static bool search_range(scn_db *db, const scn_revision_filter *filter, int64_t first, int64_t last,
                         scn_revision_visitor *visit, void *context) {
    scn_rows *rows = scn_db_query(
        db,
        COLUMNS "WHERE key BETWEEN ?1 AND ?2 AND (?3 = '' OR author = ?3"
                " OR (?6 AND kind = 'merge' AND ?3 IN (SELECT value"
                " FROM json_each(nullif(notes, ''), '$.merged.authors'))))"
                " AND time BETWEEN ?4 AND ?5 ORDER BY key DESC",
        SCN_VALUES(SCN_INT(scn_key(filter->scene, first)), SCN_INT(scn_key(filter->scene, last)),
                   SCN_TEXT(filter->author), SCN_INT(filter->since),
                   SCN_INT(filter->until ? filter->until : INT64_MAX),
                   SCN_INT(filter->with_merged)));
    bool more = true;
    for (scn_revision revision; more && scn_revisions_next(db, rows, &revision);) {
        scn_diff changes = {0};
        if (filter->entity.len > 0) {
            changes_to(db, &revision, filter->entity, &changes);
        }
        if (filter->entity.len == 0 || changes.changes.count > 0 ||
            (filter->with_resolutions &&
             scn_resolutions_concern(db, filter->scene, revision.number, filter->entity))) {
            more = visit(context, &revision, &changes);
        }
        scn_diff_free(&changes);
    }
    return more;
}

typedef struct entity_search {
    scn_revision_visitor *visit;
    void *context;
    scn_table seen; // hashes of the paths that visited revisions have set
    scn_arena arena;
} entity_search;

static scn_str hash_key(const uint32_t *hash) {
    return (scn_str){(const char *)hash, sizeof *hash};
}

static bool record_paths(void *context, const scn_revision *revision, const scn_diff *changes) {
    entity_search *search = context;
    for (size_t i = 0; i < changes->changes.count; i++) {
        uint32_t path = scn_index_entry_of(&changes->changes.items[i]).path;
        if (!scn_table_get(&search->seen, hash_key(&path))) {
            uint32_t *kept = scn_arena_copy(&search->arena, &path, sizeof path);
            scn_table_put(&search->seen, hash_key(kept), kept);
        }
    }
    return search->visit(search->context, revision, changes);
}

static bool search_period(scn_db *db, const scn_revision_filter *filter, int64_t period,
                          entity_search *search) {
#define TOUCHES "SELECT revision, path FROM touches WHERE period = ?1 AND revision <= ?2"
    scn_rows *rows = scn_db_query(
        db, TOUCHES " AND entity = ?3 UNION ALL " TOUCHES " AND entity = 0 ORDER BY 1 DESC",
        SCN_VALUES(SCN_INT(scn_key(filter->scene, period)), SCN_INT(filter->last),
                   SCN_INT(hash_texts(&filter->entity, 1))));
    bool more = true;
    for (int64_t visited = 0; more && scn_db_next(db, rows);) {
        int64_t number = scn_column_int(rows, 0);
        uint32_t path = (uint32_t)scn_column_int(rows, 1);
        if (number != visited &&
            !(filter->latest_only && scn_table_get(&search->seen, hash_key(&path)))) {
            visited = number;
            more = search_range(db, filter, number, number, record_paths, search);
        }
    }
    return more;
}

// Of the scene's own rows, which begin after the revision `fork`.
static bool search_own(scn_db *db, const scn_revision_filter *filter, int64_t fork,
                       entity_search *search) {
    if (filter->entity.len == 0) {
        return search_range(db, filter, 1, filter->last, search->visit, search->context);
    }
    bool more = true;
    for (int64_t period = filter->last >> PERIOD_BITS; more && period >= fork >> PERIOD_BITS;
         period--) {
        more = search_period(db, filter, period, search);
    }
    return more;
}

void scn_revisions_search(scn_db *db, const scn_revision_filter *filter,
                          scn_revision_visitor *visit, void *context) {
    entity_search search = {.visit = visit, .context = context};
    scn_revision_filter own = *filter;
    for (bool more = true; more && own.scene;) {
        scn_scene_span parent = scn_forks_inherited(db, (scn_scene_span){own.scene, own.last});
        more = search_own(db, &own, parent.last, &search);
        own.scene = parent.scene;
        own.last = parent.last;
    }
    scn_table_free(&search.seen);
    scn_arena_free(&search.arena);
}

int64_t scn_revisions_floor(scn_db *db, int64_t scene) {
    int64_t own =
        scn_db_number(db, "SELECT floor FROM scenes WHERE id = ?", SCN_VALUES(SCN_INT(scene)));
    scn_scene_span parent = scn_forks_parent(db, scene);
    if (!parent.scene || own > parent.last) {
        return own;
    }
    int64_t inherited = scn_revisions_floor(db, parent.scene);
    return inherited < parent.last ? inherited : parent.last;
}

#define AFTER(span, after)                                                                         \
    SCN_VALUES(SCN_INT(scn_key((span).scene, after)), SCN_INT(scn_key((span).scene, (span).last)))

size_t scn_revisions_bytes(scn_db *db, int64_t scene, int64_t after, size_t enough) {
    size_t bytes = 0;
    for (scn_scene_span span = {scene, SCN_LAST_REVISION}; span.last > after;
         span = scn_forks_inherited(db, span)) {
        scn_rows *rows = scn_db_query(db,
                                      "SELECT length(diff) + length(CAST(notes AS BLOB)), blob"
                                      " FROM revisions WHERE key > ? AND key <= ?",
                                      AFTER(span, after));
        while (bytes <= enough && scn_db_next(db, rows)) {
            int64_t blob = scn_column_int(rows, 1);
            bytes += SCN_REVISION_BYTES + (size_t)scn_column_int(rows, 0);
            bytes += blob ? scn_blob_stored_size(db, blob) : 0;
        }
    }
    return bytes;
}

size_t scn_revisions_released_bytes(scn_db *db, int64_t scene, int64_t after) {
    size_t bytes = 0;
    for (scn_scene_span span = {scene, SCN_LAST_REVISION}; span.last > after;
         span = scn_forks_inherited(db, span)) {
        bytes += (size_t)scn_db_number(
            db, "SELECT sum(released_bytes) FROM revisions WHERE key > ? AND key <= ?",
            AFTER(span, after));
    }
    return bytes;
}

static int64_t last_before(scn_db *db, scn_scene_span span, int64_t floor, int64_t time) {
    scn_scene_span parent = scn_forks_inherited(db, span);
    int64_t last = parent.last > floor ? last_before(db, parent, floor, time) : floor;
    if (last < parent.last) {
        return last;
    }
    scn_rows *rows =
        scn_db_query(db, "SELECT time FROM revisions WHERE key > ? AND key <= ? ORDER BY key",
                     AFTER(span, last));
    while (scn_db_next(db, rows) && scn_column_int(rows, 0) < time) {
        last++;
    }
    return last;
}

int64_t scn_revisions_last_before(scn_db *db, int64_t scene, int64_t time) {
    return last_before(db, (scn_scene_span){scene, SCN_LAST_REVISION},
                       scn_revisions_floor(db, scene), time);
}

void scn_revisions_pin_named(scn_db *db, int64_t scene, scn_revision_numbers *pinned) {
    scn_rows *rows = scn_db_query(db,
                                  "SELECT revision FROM checkpoints WHERE scene = ?1"
                                  " UNION SELECT revision FROM forks WHERE parent = ?1",
                                  SCN_VALUES(SCN_INT(scene)));
    while (scn_db_next(db, rows)) {
        SCN_PUSH(*pinned, scn_column_int(rows, 0));
    }
}

static void delete_between(scn_db *db, int64_t scene, int64_t first, int64_t end) {
#define IN_RANGE " WHERE key >= ? AND key < ?"
    const scn_db_value *range =
        SCN_VALUES(SCN_INT(scn_key(scene, first)), SCN_INT(scn_key(scene, end)));
    scn_db_run(db,
               "INSERT OR IGNORE INTO loose(blob) SELECT blob FROM revisions" IN_RANGE " AND blob",
               range);
    scn_db_run(db, "INSERT OR IGNORE INTO loose(blob) SELECT blob FROM snapshots" IN_RANGE, range);
    scn_db_run(db, "DELETE FROM revisions" IN_RANGE, range);
    scn_db_run(db, "DELETE FROM resolutions" IN_RANGE, range);
    scn_db_run(db, "DELETE FROM snapshots" IN_RANGE, range);
}

bool scn_revisions_trim(scn_db *db, int64_t scene, int64_t floor,
                        const scn_revision_numbers *pinned, int64_t *next) {
    scn_db_run(db, "UPDATE scenes SET floor = ? WHERE id = ?",
               SCN_VALUES(SCN_INT(floor), SCN_INT(scene)));
    size_t pin = 0;
    while (*next < floor && scn_db_spend(db, (size_t)TRIM_STEP * SCN_REVISION_BYTES)) {
        // An earlier trim has left little but gaps here, so they are jumped.
        int64_t first = scn_db_number(db, "SELECT min(key) FROM revisions WHERE key >= ?",
                                      SCN_VALUES(SCN_INT(scn_key(scene, *next)))) &
                        SCN_LAST_REVISION;
        *next = first + TRIM_STEP < floor ? first + TRIM_STEP : floor;
        for (; pin < pinned->count && pinned->items[pin] < *next; pin++) {
            if (pinned->items[pin] >= first) {
                delete_between(db, scene, first, pinned->items[pin]);
                first = pinned->items[pin] + 1;
            }
        }
        delete_between(db, scene, first, *next);
        scn_db_run(
            db, "DELETE FROM touches WHERE period >= ? AND period < ?",
            SCN_VALUES(SCN_INT(scn_key(scene, 0)), SCN_INT(scn_key(scene, *next >> PERIOD_BITS))));
    }
    return *next >= floor;
}
