// The plain parser against libyaml, and what the writer and the splicer produce read back.
#include "common/yaml/route.h"
#include "tests/fuzz/fuzz.h"

static void require_identical(const scn_node *a, const scn_node *b) {
    REQUIRE(a->kind == b->kind && a->flow == b->flow && a->plain == b->plain);
    REQUIRE(a->entry == b->entry && a->start == b->start && a->end == b->end);
    REQUIRE(a->count == b->count && a->aliased == b->aliased);
    REQUIRE_SAME(a->key, b->key);
    REQUIRE_SAME(a->text, b->text);
    REQUIRE_SAME(a->spelling, b->spelling);
    for (size_t i = 0; i < a->count; i++) {
        require_identical(&a->items[i], &b->items[i]);
    }
}

static const scn_node *parse_written(scn_buf *written, scn_arena *arena) {
    scn_str text = scn_buf_move(written, arena);
    fuzz_note(text);
    const scn_node *root = scn_parse_libyaml(arena, text, &(scn_parse_options){0}, NULL);
    REQUIRE(root != NULL);
    return root;
}

static void require_writable(const scn_node *root, const scn_style *style, scn_arena *arena) {
    scn_buf text = {0};
    scn_write_inline(&text, root);
    REQUIRE(scn_node_equal(root, parse_written(&text, arena)));
    scn_write_entry(&text, SCN_STR("key"), root, 0, style);
    scn_str first = scn_str_copy(arena, scn_buf_str(&text));
    const scn_node *again = parse_written(&text, arena)->items;
    REQUIRE(scn_node_equal(root, again));
    scn_write_entry(&text, SCN_STR("key"), again, 0, style);
    REQUIRE_SAME(first, scn_buf_move(&text, arena));
}

void fuzz(scn_str input) {
    scn_arena arena = {0};
    scn_error error = {0};
    // Half the limit, so that a splice can put one value inside another.
    scn_parse_options options = {.nesting = SCN_MAX_NESTING / 2, .expansion = 10000};
    const scn_node *plain = scn_parse_plain(&arena, input, options.nesting);
    const scn_node *root = scn_parse_libyaml(&arena, input, &options, &error);
    REQUIRE(root || (!plain && scn_str_starts(scn_str_of(error.message), "input:")));
    if (plain) {
        require_identical(plain, root);
    }
    dice d = dice_from(input);
    scn_style style = {roll(&d, 2), (uint8_t)roll(&d, 5), roll(&d, 2), roll(&d, 2), roll(&d, 2)};
    if (root) {
        require_writable(root, &style, &arena);
    }
    for (int i = 0; root && root->kind != SCN_SCALAR && i < 3; i++) {
        scn_splice splice = random_splice(&d, root, awkward_values());
        scn_buf text = {0};
        if (plain) {
            scn_splice_plain(&text, input, NULL, &splice, &style);
        } else {
            scn_splice_text(&text, input, &splice, &style);
        }
        require_spliced(root, &splice, parse_written(&text, &arena));
    }
    scn_arena_free(&arena);
}
