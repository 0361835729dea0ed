#include "server/store/batches.h"

#include "common/base/number.h"

// A receipt is the revision, the count of changes and the hash, with numbers in little-endian.
#define REVISION_BYTES 5
#define CHANGES_BYTES 4
#define RECEIPT_BYTES (REVISION_BYTES + CHANGES_BYTES + SCN_HASH_BYTES)

scn_batch scn_batch_of(scn_str text) {
    size_t start = text.len;
    while (start > 0 && text.ptr[start - 1] != ':') {
        start--;
    }
    scn_str digits = scn_str_slice(text, start, text.len);
    uint64_t counter = 0;
    if (start > 0 && scn_is_integer(digits) && scn_parse_u64(digits, &counter) &&
        counter < INT64_MAX) {
        return (scn_batch){scn_str_slice(text, 0, start - 1), (int64_t)counter};
    }
    return (scn_batch){text, -1};
}

static void put_number(scn_buf *out, int64_t number, size_t size) {
    char bytes[sizeof number];
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (char)(number >> (8 * i));
    }
    scn_buf_add_bytes(out, bytes, size);
}

static int64_t get_number(const char *bytes, size_t size) {
    int64_t number = 0;
    for (size_t i = 0; i < size; i++) {
        number |= (int64_t)(unsigned char)bytes[i] << (8 * i);
    }
    return number;
}

static void write_row(scn_db *db, scn_batch_writer *writer, scn_str answer) {
    if (writer->receipts.len > 0) {
        scn_db_insert(db,
                      "INSERT OR FAIL INTO batches(scene, run, last, receipts, answer)"
                      " VALUES(?, ?, ?, ?, ?)",
                      SCN_VALUES(SCN_INT(writer->scene), SCN_TEXT(writer->last.run),
                                 SCN_INT(writer->last.counter),
                                 SCN_BLOB(scn_buf_str(&writer->receipts)), SCN_TEXT(answer)));
        scn_buf_consume(&writer->receipts, writer->receipts.len);
    }
}

void scn_batches_add(scn_db *db, scn_batch_writer *writer, int64_t scene, scn_batch batch,
                     const scn_receipt *receipt) {
    if (scene != writer->scene || batch.counter != writer->last.counter + 1 ||
        !scn_str_equal(batch.run, writer->last.run)) {
        write_row(db, writer, (scn_str){0});
    }
    writer->scene = scene;
    writer->last = batch;
    put_number(&writer->receipts, receipt->revision, REVISION_BYTES);
    put_number(&writer->receipts, receipt->changes, CHANGES_BYTES);
    scn_buf_add_bytes(&writer->receipts, receipt->hash.bytes, SCN_HASH_BYTES);
    // A row's answer belongs to its last batch.
    if (receipt->answer.len > 0) {
        write_row(db, writer, receipt->answer);
    }
}

void scn_batches_flush(scn_db *db, scn_batch_writer *writer) {
    write_row(db, writer, (scn_str){0});
    scn_buf_free(&writer->receipts);
    *writer = (scn_batch_writer){0};
}

static bool find_own(scn_db *db, int64_t scene, scn_batch batch, scn_receipt *receipt) {
    scn_rows *rows =
        scn_db_query(db,
                     "SELECT last, receipts, answer FROM batches"
                     " WHERE scene = ? AND run = ? AND last >= ? ORDER BY last LIMIT 1",
                     SCN_VALUES(SCN_INT(scene), SCN_TEXT(batch.run), SCN_INT(batch.counter)));
    if (!scn_db_next(db, rows)) {
        return false;
    }
    uint64_t behind = (uint64_t)scn_column_int(rows, 0) - (uint64_t)batch.counter;
    scn_str receipts = scn_column_str(rows, 1);
    if (behind >= receipts.len / RECEIPT_BYTES) {
        return false;
    }
    const char *bytes = receipts.ptr + receipts.len - (behind + 1) * RECEIPT_BYTES;
    *receipt = (scn_receipt){
        .revision = get_number(bytes, REVISION_BYTES),
        .changes = get_number(bytes + REVISION_BYTES, CHANGES_BYTES),
        .answer = behind == 0 ? scn_column_str(rows, 2) : (scn_str){0},
    };
    memcpy(receipt->hash.bytes, bytes + REVISION_BYTES + CHANGES_BYTES, SCN_HASH_BYTES);
    return true;
}

bool scn_batches_find(scn_db *db, int64_t scene, scn_batch batch, scn_receipt *receipt) {
    scn_scene_span span = {scene, SCN_LAST_REVISION};
    while (span.scene && !find_own(db, span.scene, batch, receipt)) {
        span = scn_forks_inherited(db, span);
    }
    return span.scene && receipt->revision <= span.last;
}

bool scn_batches_witness(scn_db *db, int64_t scene, int64_t revision, scn_hash hash) {
    scene = scn_forks_owner(db, scene, revision);
    scn_buf number = {0};
    put_number(&number, revision, REVISION_BYTES);
    bool seen = scn_db_number(
        db,
        "SELECT 1 FROM batches WHERE scene = ? AND instr(receipts, ?2)"
        " AND substr(receipts, instr(receipts, ?2) - ?3, ?4) = ?5 LIMIT 1",
        SCN_VALUES(SCN_INT(scene), SCN_BLOB(((scn_str){(const char *)hash.bytes, SCN_HASH_BYTES})),
                   SCN_INT(REVISION_BYTES + CHANGES_BYTES), SCN_INT(REVISION_BYTES),
                   SCN_BLOB(scn_buf_str(&number))));
    scn_buf_free(&number);
    return seen;
}

int64_t scn_batches_highest(scn_db *db, int64_t scene, scn_str run) {
    return scn_db_number(db,
                         "SELECT coalesce(max(last), -2) FROM batches WHERE scene = ? AND run = ?",
                         SCN_VALUES(SCN_INT(scene), SCN_TEXT(run)));
}
