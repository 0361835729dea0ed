#include "tests/fuzz/fuzz.h"

#include <stdio.h>

static scn_str note;
static scn_str current_input;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    current_input = (scn_str){(const char *)data, size};
    note = (scn_str){0};
    fuzz(current_input);
    return 0;
}

static void show(const char *title, scn_str text) {
    fprintf(stderr, "---- %s\n", title);
    for (size_t i = 0; i < text.len; i++) {
        unsigned char byte = (unsigned char)text.ptr[i];
        if (byte == '\n' || (byte >= ' ' && byte < 0x7F)) {
            fputc(byte, stderr);
        } else {
            fprintf(stderr, "\\x%02x", byte);
        }
    }
    fputs("<end>\n", stderr);
}

void fuzz_fail(const char *file, int line, const char *condition) {
    show("input", current_input);
    show("note", note);
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

void fuzz_require_same(const char *file, int line, scn_str a, scn_str b) {
    if (scn_str_equal(a, b)) {
        return;
    }
    show("one", a);
    show("the other", b);
    fuzz_fail(file, line, "the two are the same");
}

void fuzz_note(scn_str text) {
    note = text;
}

dice dice_from(scn_str input) {
    dice d = {0xCBF29CE484222325U};
    for (size_t i = 0; i < input.len; i++) {
        d.state = (d.state ^ (unsigned char)input.ptr[i]) * 0x100000001B3U;
    }
    return d;
}

size_t roll(dice *d, size_t sides) {
    d->state = d->state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(d->state >> 33) % sides;
}

scn_str bytes_of(const scn_scene *scene, scn_arena *arena) {
    scn_buf bytes = {0};
    scn_scene_write(scene, &bytes);
    return scn_buf_move(&bytes, arena);
}

scn_scene *read_back(const scn_scene *scene, const scn_schema *schema) {
    scn_arena arena = {0};
    scn_error error = {0};
    scn_str bytes = bytes_of(scene, &arena);
    scn_read_options options = {.schema = schema, .allow_repeated_ids = true};
    scn_scene *again = scn_scene_read(bytes, &options, &error);
    scn_str earlier = note;
    fuzz_note(scn_str_format(&arena, "%.*s\nwas written as:\n%s\n%s", SCN_FMT(earlier), bytes.ptr,
                             error.message));
    REQUIRE(again && scn_scene_count(again) == scn_scene_count(scene));
    size_t cursors[2] = {0};
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursors[0])) != NULL;) {
        const scn_entity *read = scn_scene_next(again, &cursors[1]);
        REQUIRE_SAME(scn_entity_written_id(entity), scn_entity_written_id(read));
        REQUIRE(scn_node_equal(scn_entity_parse(entity, &arena), scn_entity_parse(read, &arena)));
    }
    scn_str settings = SCN_STR(SCN_SETTINGS_ID);
    REQUIRE(scn_node_equal(scn_entity_parse(scn_scene_find(scene, settings), &arena),
                           scn_entity_parse(scn_scene_find(again, settings), &arena)));
    fuzz_note(earlier);
    scn_arena_free(&arena);
    return again;
}

scn_str text_of(const scn_diff *diff, scn_arena *arena) {
    scn_buf text = {0};
    scn_diff_write(diff, &text);
    return scn_buf_move(&text, arena);
}

scn_diff through_text(const scn_diff *diff, scn_arena *arena) {
    scn_str text = text_of(diff, arena);
    scn_diff again = {0};
    fuzz_note(text);
    REQUIRE(scn_diff_read(&again, text, "written", NULL));
    REQUIRE(again.changes.count == diff->changes.count);
    return again;
}

static const scn_node *random_node(dice *d, const scn_node *node, bool collection) {
    while (node->count && roll(d, 3)) {
        const scn_node *item = &node->items[roll(d, node->count)];
        if (collection && item->kind == SCN_SCALAR) {
            break;
        }
        node = item;
    }
    return node;
}

scn_splice random_splice(dice *d, const scn_node *root, const scn_node *values) {
    static const char *const keys[] = {"New", "two words", "a: b", "", "7", "- x", "null", "\xE9"};
    scn_splice splice = {.kind = SCN_SPLICE_APPEND, .container = random_node(d, root, true)};
    if (splice.container->count) {
        splice.kind = (scn_splice_kind)roll(d, 3);
        splice.index = roll(d, splice.container->count);
    }
    splice.key = scn_str_of(keys[roll(d, SCN_COUNT(keys))]);
    splice.value =
        roll(d, 4) ? &values->items[roll(d, values->count)] : random_node(d, root, false);
    return splice;
}

const scn_node *awkward_values(void) {
    static scn_arena arena;
    static const scn_node *values;
    static const char text[] =
        "- 1.5\n- word\n- two, words\n- \"a: b # c\"\n- 'it''s'\n- \"\"\n- ~\n-\n"
        "- \"\\x00\\n\"\n- caf\xE9\n- C:\\a\\b\n- !!binary \"AA==\"\n- []\n- {}\n"
        "- [1, 2, 3]\n- {x: 1, y: [2]}\n- - 1\n  - - 2\n- a: 1\n  b:\n    - c: []\n"
        "- |\n  two\n  lines\n- !point\n  x: 1\n";
    if (!values) {
        values = scn_yaml_parse(&arena, scn_str_of(text), "values", NULL);
    }
    return values;
}

static void require_items(const scn_node *before, const scn_splice *splice, const scn_node *after) {
    bool here = before == splice->container;
    size_t removed = here && splice->kind == SCN_SPLICE_REMOVE;
    size_t added = here && splice->kind == SCN_SPLICE_APPEND;
    REQUIRE(after->kind == before->kind && after->count + removed == before->count + added);
    for (size_t i = 0; i < after->count; i++) {
        const scn_node *item = &after->items[i];
        const scn_node *old =
            i < before->count ? &before->items[i + (removed && i >= splice->index)] : NULL;
        if (after->kind == SCN_MAP) {
            REQUIRE_SAME(item->key, old ? old->key : splice->key);
        }
        if (!old || (here && splice->kind == SCN_SPLICE_REPLACE && i == splice->index)) {
            REQUIRE(scn_node_equal(item, splice->value));
        } else {
            require_spliced(old, splice, item);
        }
    }
}

void require_spliced(const scn_node *before, const scn_splice *splice, const scn_node *after) {
    REQUIRE(after != NULL);
    if (before->kind == SCN_SCALAR) {
        REQUIRE(scn_node_equal(before, after));
    } else {
        require_items(before, splice, after);
    }
}

scn_scene *sample_scene(const scn_schema *schema) {
    static const char text[] = "Scene: Yard\n"
                               "Entities:\n"
                               "  - Entity: 1\n"
                               "    Parent: 0\n"
                               "    Children:\n"
                               "      - Handle: 2\n"
                               "    TagComponent:\n"
                               "      Tag: Gate\n"
                               "    TransformComponent:\n"
                               "      Translation: [0, 0.5, 0]\n"
                               "  - Entity: 2\n"
                               "    Parent: 1\n"
                               "    Children:\n"
                               "      []\n"
                               "    ScriptComponent:\n"
                               "      ClassName: Game.Latch\n"
                               "      ScriptFields:\n"
                               "        - Name: Opens\n"
                               "          Type: Entity\n"
                               "          Data: 3\n"
                               "  - Entity: 3\n"
                               "    Parent: 0\n"
                               "    Children:\n"
                               "      []\n"
                               "    Map:\n"
                               "      Width: 3\n"
                               "      Height: 2\n"
                               "      Tiles: [0, 0, 1,  # top\n"
                               "              0, 2, 0]\n"
                               "      Rows:\n"
                               "        - [0, 0, 0, 0, 1]\n"
                               "        - [0, 0, 2, 0, 0]\n"
                               "      Note: \"one\\ntwo\\nthree\"\n"
                               "    Stops:\n"
                               "      - {Name: Gate, Value: 1}\n"
                               "      # uphill\n"
                               "      - {Name: Well, Value: 2}\n"
                               "      - {Name: Pond, Value: 3}\n"
                               "    CameraComponent: {Primary: true}\n";
    return scn_scene_read(scn_str_of(text), &(scn_read_options){.schema = schema}, NULL);
}
