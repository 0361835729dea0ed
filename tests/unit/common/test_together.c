// Changes that wait together, and values that only one entity may have.
#include "tests/unit/common/merge_table.h"

#define PLACED(parent, at, turn)                                                                   \
    THING(3, "Parent: " #parent "\n    Transform: {Translation: [" #at ", 0, 0], Turn: " #turn "}")
#define ROOTS THING(1, "Parent: 0") THING(2, "Parent: 1")
#define SCRIPT(class, fields) THING(1, "Script: {ClassName: " #class fields "}")
#define FIELD(name, value) "{Name: " #name ", Type: Float, Data: " #value "},"
#define FIELDS(items) ", ScriptFields: [" items "]"
#define MAP(width, height, tiles)                                                                  \
    THING(1, "Map: {Width: " #width ", Height: " #height ", Tiles: [" tiles "]}")
#define SIZED(width, cells) THING(1, "Map: {Width: " #width ", Height: 2, " cells "}")
#define LAYERS(low, high) "Layers: [{Name: a, Tiles: [" low "]}, {Name: b, Tiles: [" high "]}]"
#define SIX "0, 0, 0, 0, 0, 0"
#define LIGHT(id, power) THING(1, "Components: [{guid: " #id ", Type: Light, Power: " #power "}]")
#define MAIN(id, main) THING(id, "Camera: {IsMainCamera: " #main "}")
#define COUNTED(count, items) THING(1, "Path: {Count: " #count ", Stops: [" items "]}")
#define STOP(name, wait) "{Name: " #name ", Wait: " #wait "},"
#define CAMERA(id, primary) THING(id, "CameraComponent: {Primary: " #primary ", Zoom: 1}")

static const merge_case guessed[] = {
    {"a new parent waits with the transform that conflicts", ROOTS PLACED(0, 0, 0),
     ROOTS PLACED(0, 5, 0), ROOTS PLACED(1, -3, 9), "changed", NULL, ROOTS PLACED(1, -3, 9)},
    {"the transform waits with a parent that conflicts", ROOTS PLACED(0, 0, 0),
     ROOTS PLACED(2, 0, 0), ROOTS PLACED(1, -3, 0), "changed", NULL, ROOTS PLACED(1, -3, 0)},
    {"the transform waits with a parent that is gone", ROOTS PLACED(1, 0, 0),
     THING(1, "Parent: 0") PLACED(1, 0, 0), ROOTS PLACED(2, -3, 0), "target_gone", NULL,
     ROOTS PLACED(2, -3, 0)},
    {"with no new parent, each field of a transform is its own", ROOTS PLACED(1, 0, 0),
     ROOTS PLACED(1, 5, 0), ROOTS PLACED(1, -3, 9), "changed", ROOTS PLACED(1, 5, 9),
     ROOTS PLACED(1, -3, 9)},

    {"a field of the old class waits", SCRIPT(Hinge, ""), SCRIPT(Slider, ""),
     SCRIPT(Hinge, FIELDS(FIELD(Angle, 5))), "coupled", NULL,
     SCRIPT(Hinge, FIELDS(FIELD(Angle, 5)))},
    {"a new class waits if the old one has gained a field", SCRIPT(Hinge, ""),
     SCRIPT(Hinge, FIELDS(FIELD(Angle, 5))), SCRIPT(Slider, ""), "coupled", NULL,
     SCRIPT(Slider, "")},
    {"a new class's fields wait with it", SCRIPT(Hinge, ""), SCRIPT(Spring, ""),
     SCRIPT(Slider, FIELDS(FIELD(Travel, 2))), "changed", NULL,
     SCRIPT(Slider, FIELDS(FIELD(Travel, 2)))},
    {"taking a class leaves no field of either other one", SCRIPT(Hinge, FIELDS(FIELD(a, 1))),
     SCRIPT(Spring, FIELDS(FIELD(b, 1))), SCRIPT(Slider, FIELDS(FIELD(c, 2))), "changed", NULL,
     SCRIPT(Slider, FIELDS(FIELD(c, 2)))},
    {"two who choose one class agree", SCRIPT(Hinge, ""), SCRIPT(Slider, ""),
     SCRIPT(Slider, FIELDS(FIELD(Travel, 2))), "", SCRIPT(Slider, FIELDS(FIELD(Travel, 2))), NULL},
    {"a conflict in one field keeps no other waiting", SCRIPT(A, FIELDS(FIELD(x, 1) FIELD(y, 1))),
     SCRIPT(A, FIELDS(FIELD(x, 2) FIELD(y, 1))), SCRIPT(A, FIELDS(FIELD(x, 3) FIELD(y, 4))),
     "changed", SCRIPT(A, FIELDS(FIELD(x, 2) FIELD(y, 4))),
     SCRIPT(A, FIELDS(FIELD(x, 3) FIELD(y, 4)))},

    {"a width waits with its tiles", MAP(3, 2, "0, 0, 0, 0, 0, 0"), MAP(3, 2, "1, 0, 0, 0, 0, 0"),
     MAP(4, 2, "0, 0, 0, 0, 0, 0, 0, 0"), "changed", NULL, MAP(4, 2, "0, 0, 0, 0, 0, 0, 0, 0")},
    {"a tile waits once the map is wider", MAP(3, 2, "1, 2, 3, 4, 5, 6"),
     MAP(4, 2, "1, 2, 3, 0, 4, 5, 6, 0"), MAP(3, 2, "1, 2, 3, 4, 9, 6"), "changed", NULL,
     MAP(3, 2, "1, 2, 3, 4, 9, 6")},
    {"a tile waits once the map has another shape", MAP(3, 2, "0, 0, 0, 0, 0, 0"),
     MAP(2, 3, "0, 0, 0, 0, 0, 0"), MAP(3, 2, "0, 0, 7, 0, 0, 0"), "coupled", NULL,
     MAP(3, 2, "0, 0, 7, 0, 0, 0")},
    {"a width waits with every layer", SIZED(3, LAYERS(SIX, SIX)),
     SIZED(3, LAYERS(SIX, "0, 0, 0, 0, 1, 0")), SIZED(4, LAYERS(SIX ", 0, 0", SIX ", 0, 0")),
     "changed", NULL, SIZED(4, LAYERS(SIX ", 0, 0", SIX ", 0, 0"))},
    {"tiles of layers merge by position", SIZED(3, LAYERS(SIX, SIX)),
     SIZED(3, LAYERS(SIX, "1, 0, 0, 0, 0, 0")), SIZED(3, LAYERS(SIX, "0, 2, 0, 0, 0, 0")), "",
     SIZED(3, LAYERS(SIX, "1, 2, 0, 0, 0, 0")), NULL},
    {"a width waits with tiles in a text", SIZED(3, "Data: aaaaaa"), SIZED(3, "Data: baaaaa"),
     SIZED(4, "Data: aaaaaaaa"), "changed", NULL, SIZED(4, "Data: aaaaaaaa")},
    {"a width waits with rows of text", SIZED(3, "Rows: [aaa, aaa]"), SIZED(3, "Rows: [baa, aaa]"),
     SIZED(4, "Rows: [aaaa, aaaa]"), "coupled", NULL, SIZED(4, "Rows: [aaaa, aaaa]")},
    {"a component's fresh id waits while a colleague's edit keeps the old one", LIGHT(aaaa1111, 1),
     LIGHT(aaaa1111, 5), LIGHT(bbbb2222, 1), "edited", NULL, LIGHT(bbbb2222, 1)},
    {"short numbers one to a line are no vector", THING(1, "Waits:\n      - 1\n      - 2"),
     THING(1, "Waits:\n      - 7\n      - 2"), THING(1, "Waits:\n      - 1\n      - 8"), "",
     THING(1, "Waits:\n      - 7\n      - 8"), NULL},
    {"a new row and a tile in another both land", MAP(2, 2, "[1, 2], [3, 4]"),
     MAP(2, 3, "[1, 2], [3, 4], [5, 6]"), MAP(2, 2, "[9, 2], [3, 4]"), "",
     MAP(2, 3, "[9, 2], [3, 4], [5, 6]"), NULL},
    {"two new rows do not make one", MAP(2, 2, "[1, 2], [3, 4]"),
     MAP(2, 3, "[1, 2], [3, 4], [5, 6]"), MAP(2, 3, "[7, 8], [1, 2], [3, 4]"), "changed", NULL,
     MAP(2, 3, "[7, 8], [1, 2], [3, 4]")},
    {"a count holds both sides' items once they are taken", COUNTED(2, STOP(a, 1) STOP(b, 1)),
     COUNTED(3, STOP(a, 1) STOP(b, 1) STOP(c, 1)), COUNTED(3, STOP(a, 1) STOP(b, 1) STOP(d, 1)),
     "coupled", NULL, COUNTED(4, STOP(a, 1) STOP(b, 1) STOP(c, 1) STOP(d, 1))},
    {"an item of a counted list is edited while another is added",
     COUNTED(2, STOP(a, 1) STOP(b, 1)), COUNTED(3, STOP(a, 1) STOP(b, 1) STOP(c, 1)),
     COUNTED(2, STOP(a, 7) STOP(b, 1)), "", COUNTED(3, STOP(a, 7) STOP(b, 1) STOP(c, 1)), NULL},

    {"two cameras are not both made primary", CAMERA(1, true) CAMERA(2, false) CAMERA(3, false),
     CAMERA(1, false) CAMERA(2, true) CAMERA(3, false),
     CAMERA(1, false) CAMERA(2, false) CAMERA(3, true), "not_unique", NULL,
     CAMERA(1, false) CAMERA(2, false) CAMERA(3, true)},
    {"nor are they both made the main one", MAIN(1, false) MAIN(2, false),
     MAIN(1, true) MAIN(2, false), MAIN(1, false) MAIN(2, true), "not_unique", NULL,
     MAIN(1, false) MAIN(2, true)},
    {"a new camera arrives, and its being primary waits", CAMERA(1, false), CAMERA(1, true),
     CAMERA(1, false) CAMERA(2, true), "not_unique", CAMERA(1, true) CAMERA(2, false),
     CAMERA(1, false) CAMERA(2, true)},
    {"one author may have two primary cameras", CAMERA(1, true), CAMERA(1, true) THING(5, "X: 1"),
     CAMERA(1, true) CAMERA(2, true), "", CAMERA(1, true) THING(5, "X: 1") CAMERA(2, true), NULL},
};

#define RANGE(low, high, other)                                                                    \
    THING(1, "Range: {Low: " #low ", Other: " #other "}\n    Limit: {High: " #high "}")
#define SEAT(id, number) THING(id, "Player: {Seat: " #number "}")

static const char declared[] = "Schema: test\n"
                               "Together: [[Range.Low, Limit.High]]\n"
                               "Unique: [Player.Seat]\n";

static const merge_case named[] = {
    {"two edits in one group conflict", RANGE(1, 9, 0), RANGE(6, 9, 0), RANGE(1, 4, 7), "coupled",
     RANGE(6, 9, 7), RANGE(1, 4, 7)},
    {"a group is one conflict", RANGE(1, 9, 0), RANGE(6, 9, 0), RANGE(2, 4, 0), "changed", NULL,
     RANGE(2, 4, 0)},
    {"an edit outside the group is free", RANGE(1, 9, 0), RANGE(1, 9, 7), RANGE(2, 4, 0), "",
     RANGE(2, 4, 7), NULL},
    {"a number is given once", SEAT(1, 1) SEAT(2, 2), SEAT(1, 3) SEAT(2, 2), SEAT(1, 1) SEAT(2, 3),
     "not_unique", NULL, SEAT(1, 0) SEAT(2, 3)},
    {"different numbers are free", SEAT(1, 1) SEAT(2, 2), SEAT(1, 3) SEAT(2, 2),
     SEAT(1, 1) SEAT(2, 4), "", SEAT(1, 3) SEAT(2, 4), NULL},
    {"a schema that names others leaves cameras free", CAMERA(1, false) CAMERA(2, false),
     CAMERA(1, true) CAMERA(2, false), CAMERA(1, false) CAMERA(2, true), "",
     CAMERA(1, true) CAMERA(2, true), NULL},
};

static void a_bad_rule_names_its_line_and_remedy(void **state) {
    (void)state;
    static const char *const bad[][2] = {
        {"Schema: s\nTogether:\n  - [A.x, A.y]\n  - [A.z]\n", "s.yaml:4: Together must be a list"},
        {"Schema: s\nUnique: A.x\n", "s.yaml:2: Unique must be a list of paths"},
        {"Schema: s\nEntityOrder: true\n", "s.yaml:2: EntityOrder must be noise or matters"},
        {"Schema: s\nComponents:\n  C:\n    L: {Order: no}\n", "s.yaml:4: Order must be noise or"},
        {"Schema: s\nComponents:\n  C:\n    L: {Key: [a, [b]]}\n", "s.yaml:4: Key must be a field"},
    };
    for (size_t i = 0; i < SCN_COUNT(bad); i++) {
        scn_error error;
        assert_null(scn_schema_read(scn_str_of(bad[i][0]), "s.yaml", &error));
        assert_memory_equal(error.message, bad[i][1], strlen(bad[i][1]));
    }
}

int main(void) {
    const struct CMUnitTest others[] = {cmocka_unit_test(a_bad_rule_names_its_line_and_remedy)};
    return run_merge_table(NULL, guessed, SCN_COUNT(guessed)) +
           run_merge_table(declared, named, SCN_COUNT(named)) +
           cmocka_run_group_tests(others, NULL, NULL);
}
