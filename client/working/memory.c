#include "client/working/memory.h"

#include "common/base/table.h"

#include <sodium.h>

// Every save is compared with the earlier one, so it is forgotten once they lie far apart.
#define MAX_EARLIER_SAVE_BYTES ((size_t)128 << 10)

static bool same_bytes(const scn_entity *a, const scn_entity *b) {
    return a == b || (a && b && scn_str_equal(scn_entity_text(a), scn_entity_text(b)));
}

void scn_differing_ids(const scn_scene *a, const scn_scene *b, scn_strs *ids) {
    scn_str settings = SCN_STR(SCN_SETTINGS_ID);
    if (!same_bytes(scn_scene_find(a, settings), scn_scene_find(b, settings))) {
        SCN_PUSH(*ids, settings);
    }
    size_t shared = 0;
    size_t in_a = 0;
    size_t in_b = 0;
    for (const scn_entity *now; (now = scn_scene_next(b, &in_b));) {
        const scn_entity *old = scn_scene_next(a, &in_a);
        if (old != now) {
            old = scn_scene_find(a, scn_entity_id(now));
        }
        shared += old != NULL;
        if (!same_bytes(old, now)) {
            SCN_PUSH(*ids, scn_entity_id(now));
        }
    }
    in_a = 0;
    for (const scn_entity *old; shared < scn_scene_count(a) && (old = scn_scene_next(a, &in_a));) {
        if (!scn_scene_find(b, scn_entity_id(old))) {
            SCN_PUSH(*ids, scn_entity_id(old));
        }
    }
}

static void add_former(scn_step_back *step, scn_str id, scn_entity *entity) {
    scn_former former = {.entity = entity};
    scn_buf_add(&former.id, id);
    SCN_PUSH(*step, former);
}

static void free_former(scn_former *former) {
    scn_buf_free(&former->id);
    scn_entity_release(former->entity);
}

static void free_step(scn_step_back *step) {
    for (size_t i = 0; i < step->count; i++) {
        free_former(&step->items[i]);
    }
    free(step->items);
    *step = (scn_step_back){0};
}

static scn_step_back step_between(const scn_scene *earlier, const scn_scene *later) {
    scn_strs ids = {0};
    scn_differing_ids(earlier, later, &ids);
    scn_step_back step = {0};
    for (size_t i = 0; i < ids.count; i++) {
        add_former(&step, ids.items[i], scn_entity_retain(scn_scene_find(earlier, ids.items[i])));
    }
    free(ids.items);
    return step;
}

static void forget_steps(scn_memory *memory) {
    free_step(&memory->earlier_save);
    for (size_t k = 0; k < memory->steps.count; k++) {
        free_step(&memory->steps.items[k]);
    }
    memory->steps.count = 0;
}

void scn_memory_reset(scn_memory *memory, scn_scene *scene, scn_origin origin) {
    forget_steps(memory);
    scn_scene_free(memory->latest);
    memory->latest = scene;
    memory->origin = origin;
    memory->has_gap = false;
}

static size_t bytes_of(const scn_step_back *step) {
    size_t bytes = 0;
    for (size_t i = 0; i < step->count; i++) {
        const scn_former *former = &step->items[i];
        bytes += former->id.len + (former->entity ? scn_entity_text(former->entity).len : 0);
    }
    return bytes;
}

// Joins the first two steps, so that version 2 leads straight back to version 0.
static void forget_oldest_written(scn_memory *memory) {
    scn_step_back *first = &memory->steps.items[0];
    scn_step_back *second = &memory->steps.items[1];
    scn_table known = {0};
    for (size_t i = 0; i < first->count; i++) {
        scn_table_put(&known, scn_buf_str(&first->items[i].id), first);
    }
    for (size_t i = 0; i < second->count; i++) {
        if (scn_table_get(&known, scn_buf_str(&second->items[i].id))) {
            free_former(&second->items[i]);
        } else {
            SCN_PUSH(*first, second->items[i]);
        }
    }
    scn_table_free(&known);
    free(second->items);
    memory->steps.count--;
    memmove(second, second + 1, (memory->steps.count - 1) * sizeof *second);
    memory->has_gap = true;
}

void scn_memory_add(scn_memory *memory, scn_scene *written) {
    SCN_PUSH(memory->steps, step_between(memory->latest, written));
    scn_scene_free(memory->latest);
    memory->latest = written;

    // The first and last steps are each bounded by the scene's size, and are not counted.
    size_t bytes = 0;
    for (size_t k = 1; k + 1 < memory->steps.count; k++) {
        bytes += bytes_of(&memory->steps.items[k]);
    }
    while (memory->steps.count >= SCN_MAX_VERSIONS || bytes > SCN_MAX_VERSION_BYTES) {
        bytes -= bytes_of(&memory->steps.items[1]);
        forget_oldest_written(memory);
    }
}

scn_scene *scn_memory_version(const scn_memory *memory, size_t version) {
    scn_scene *scene = scn_scene_copy(memory->latest);
    for (size_t k = memory->steps.count; k-- > version;) {
        const scn_step_back *step = &memory->steps.items[k];
        for (size_t i = 0; i < step->count; i++) {
            const scn_former *former = &step->items[i];
            if (!former->entity && !scn_scene_find(scene, scn_buf_str(&former->id))) {
                continue;
            }
            scn_step taken = former->entity ? scn_scene_put(scene, former->entity)
                                            : scn_scene_remove(scene, scn_buf_str(&former->id));
            scn_step_release(&taken);
        }
    }
    return scene;
}

scn_memory scn_memory_from_earlier_save(const scn_memory *memory) {
    scn_memory longer = *memory;
    memset(&longer.steps, 0, sizeof longer.steps);
    SCN_PUSH(longer.steps, memory->earlier_save);
    for (size_t k = 0; k < memory->steps.count; k++) {
        SCN_PUSH(longer.steps, memory->steps.items[k]);
    }
    longer.earlier_save = (scn_step_back){0};
    longer.has_gap = false;
    return longer;
}

void scn_memory_reset_in_doubt(scn_memory *memory, scn_scene *scene, scn_origin origin) {
    scn_memory longer = scn_memory_from_earlier_save(memory);
    scn_scene *earlier = scn_memory_version(&longer, 0);
    free(longer.steps.items);
    scn_memory_reset(memory, scene, origin);
    memory->earlier_save = step_between(earlier, scene);
    scn_scene_free(earlier);
    if (bytes_of(&memory->earlier_save) > MAX_EARLIER_SAVE_BYTES) {
        free_step(&memory->earlier_save);
    }
}

void scn_memory_free(scn_memory *memory) {
    scn_memory_reset(memory, NULL, SCN_ORIGIN_CLONED);
    free(memory->steps.items);
    free(memory->marks.items);
    *memory = (scn_memory){0};
}

// Numbers are stored as eight bytes, lowest first.
static uint64_t number_at(const unsigned char *bytes) {
    uint64_t number = 0;
    for (size_t i = 8; i--;) {
        number = number << 8 | bytes[i];
    }
    return number;
}

static uint64_t mark_of(scn_mark_kind kind, scn_str fact) {
    const unsigned char key[crypto_shorthash_KEYBYTES] = {(unsigned char)kind};
    unsigned char hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, (const unsigned char *)(fact.len ? fact.ptr : ""), fact.len, key);
    return number_at(hash);
}

void scn_memory_mark(scn_memory *memory, scn_mark_kind kind, scn_str fact) {
    if (memory->marks.count >= SCN_MAX_MARKS) {
        size_t dropped = SCN_MAX_MARKS / 4;
        memory->marks.count -= dropped;
        memmove(memory->marks.items, memory->marks.items + dropped,
                memory->marks.count * sizeof *memory->marks.items);
    }
    SCN_PUSH(memory->marks, mark_of(kind, fact));
}

bool scn_memory_has_mark(const scn_memory *memory, scn_mark_kind kind, scn_str fact) {
    uint64_t mark = mark_of(kind, fact);
    for (size_t i = memory->marks.count; i--;) {
        if (memory->marks.items[i] == mark) {
            return true;
        }
    }
    return false;
}

static void put_number(scn_buf *out, uint64_t number) {
    for (size_t i = 0; i < 8; i++) {
        scn_buf_add_char(out, (char)(number >> 8 * i));
    }
}

static void put_text(scn_buf *out, scn_str text) {
    put_number(out, text.len);
    scn_buf_add(out, text);
}

static void put_step(scn_buf *out, const scn_step_back *step) {
    put_number(out, step->count);
    for (size_t i = 0; i < step->count; i++) {
        const scn_former *former = &step->items[i];
        put_text(out, scn_buf_str(&former->id));
        put_text(out, former->entity ? scn_entity_text(former->entity) : (scn_str){0});
    }
}

void scn_memory_encode(const scn_memory *memory, scn_buf *out) {
    put_number(out, memory->origin);
    put_number(out, memory->has_gap);
    put_number(out, memory->marks.count);
    for (size_t i = 0; i < memory->marks.count; i++) {
        put_number(out, memory->marks.items[i]);
    }
    put_number(out, memory->steps.count);
    for (size_t k = 0; k < memory->steps.count; k++) {
        put_step(out, &memory->steps.items[k]);
    }
    put_step(out, &memory->earlier_save);
}

// Reading past the end gives zeros, and sets `failed`.
typedef struct reader {
    scn_str rest;
    bool failed;
} reader;

static scn_str take_bytes(reader *in, uint64_t count) {
    in->failed = in->failed || count > in->rest.len;
    if (in->failed) {
        return (scn_str){0};
    }
    scn_str bytes = scn_str_slice(in->rest, 0, (size_t)count);
    in->rest = scn_str_slice(in->rest, (size_t)count, in->rest.len);
    return bytes;
}

static uint64_t take_number(reader *in) {
    scn_str bytes = take_bytes(in, 8);
    return bytes.ptr ? number_at((const unsigned char *)bytes.ptr) : 0;
}

static scn_step_back take_step(reader *in) {
    scn_step_back step = {0};
    for (uint64_t left = take_number(in); left && !in->failed; left--) {
        scn_str id = take_bytes(in, take_number(in));
        scn_str text = take_bytes(in, take_number(in));
        scn_entity *entity = text.len ? scn_entity_from_text(id, text, NULL) : NULL;
        in->failed = in->failed || (text.len && !entity);
        add_former(&step, id, entity);
    }
    return step;
}

bool scn_memory_decode(scn_memory *memory, scn_scene *latest, scn_str bytes, scn_error *error) {
    reader in = {bytes, false};
    *memory = (scn_memory){.latest = latest};
    memory->origin = (scn_origin)take_number(&in);
    memory->has_gap = take_number(&in);
    for (uint64_t left = take_number(&in); left && !in.failed; left--) {
        SCN_PUSH(memory->marks, take_number(&in));
    }
    for (uint64_t left = take_number(&in); left && !in.failed; left--) {
        SCN_PUSH(memory->steps, take_step(&in));
    }
    memory->earlier_save = take_step(&in);
    if (!in.failed) {
        return true;
    }
    scn_memory_free(memory);
    return scn_fail(error, SCN_IO, "the remembered versions are damaged");
}
