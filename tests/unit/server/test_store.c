// Snapshots, trimming, backups and the checks of a store.
#include "tests/unit/server/hub_rig.h"

#include <stdio.h>

#define REVISIONS 60

static scn_error verify(const hub_rig *rig) {
    scn_store_report report;
    scn_error error = {0};
    scn_store_verify(&rig->options.store, &report, &error);
    return error;
}

static const char *at(int revision) {
    static char fields[32];
    snprintf(fields, sizeof fields, "'at':%d", revision);
    return fields;
}

// Revision N is made at N seconds by the rig's clock, and `files[N]` is what it then exported.
static void make_history(hub_rig *rig, char *files[REVISIONS + 1]) {
    rig->options.snapshot_bytes = 2000;
    hub_rig_reopen(rig);
    files[0] = NULL;
    files[1] = hub_export(rig, NULL);
    for (int revision = 2; revision <= REVISIONS; revision++) {
        hub_rig_pass(rig, 1000);
        char batch[32];
        snprintf(batch, sizeof batch, "'batch':'h:%d'", revision);
        if (revision == 5) {
            hub_ok(rig, "submit", batch, hub_delete_from(rig, 3, 3));
        } else if (revision % 7 == 0) {
            hub_ok(rig, "create", batch, NULL);
        } else {
            hub_ok(rig, "submit", batch, hub_move(rig, 1 + revision % 2, revision));
        }
        files[revision] = hub_export(rig, NULL);
    }
}

static void assert_file_at(hub_rig *rig, int revision, char *const *files) {
    char *file = hub_export(rig, at(revision));
    assert_string_equal(file, files[revision]);
    free(file);
}

static void free_files(char **files) {
    for (int revision = 0; revision <= REVISIONS; revision++) {
        free(files[revision]);
    }
}

static void every_revision_gives_the_bytes_it_had_and_is_rebuilt_from_nearby(void **state) {
    hub_rig *rig = *state;
    char *files[REVISIONS + 1];
    make_history(rig, files);
    assert_in_range(scn_hub_count(rig->hub).snapshots, 3, REVISIONS / 4);
    hub_rig_reopen(rig);
    for (int revision = 1; revision <= REVISIONS; revision++) {
        assert_file_at(rig, revision, files);
    }
    hub_rig_sql(rig, "UPDATE revisions SET diff = '[' WHERE key & 255 BETWEEN 2 AND 30");
    hub_rig_reopen(rig);
    assert_file_at(rig, REVISIONS - 1, files);
    assert_file_at(rig, REVISIONS, files);
    assert_string_equal(hub_code(hub_ask(rig, rig->admin, "export", at(2), NULL)), "storage");
    free_files(files);
}

static void trimming_keeps_checkpoints_batches_and_what_merging_needs(void **state) {
    hub_rig *rig = *state;
    char *files[REVISIONS + 1];
    char cursor[128];
    snprintf(cursor, sizeof cursor, "'cursor':{'revision':1,'hash':'%s'}",
             scn_get_text(hub_ok(rig, "export", NULL, NULL)->header, "hash"));
    int64_t start = rig->now;
    make_history(rig, files);
    hub_ok(rig, "checkpoint", "'label':'alpha','at':9", NULL);
    for (int seconds = 20; seconds <= 40; seconds += 20) {
        scn_hub_trim(rig->hub, start + seconds * 1000, rig->now);
        hub_rig_pass(rig, 0);
    }
    hub_rig_reopen(rig);
    hub_rig_pass(rig, 1000);

    assert_int_equal(hub_rig_sql(rig, "SELECT count(*) FROM revisions"), REVISIONS - 40 + 2);
    assert_int_equal(hub_rig_sql(rig, "SELECT count(*) FROM parts"),
                     hub_rig_sql(rig, "SELECT count(*) FROM snapshots"));
    assert_int_equal(verify(rig).status, SCN_OK);
    assert_file_at(rig, 9, files);
    assert_file_at(rig, 40, files);
    assert_file_at(rig, 41, files);
    assert_string_equal(hub_code(hub_ask(rig, rig->admin, "export", at(39), NULL)), "not_found");

    const scn_message *reply = hub_ok(rig, "open", cursor, NULL);
    assert_string_equal(scn_get_text(reply->header, "mode"), "snapshot");
    assert_false(scn_has(reply->header, "forked"));
    assert_int_equal(
        hub_int(hub_ok(rig, "submit", "'batch':'h:3'", hub_move(rig, 2, 3)), "revision"), 3);
    reply = hub_ok(rig, "blame", "'entity':'1'", NULL);
    assert_true(json_is_null(
        json_object_get(json_array_get(json_object_get(reply->header, "fields"), 0), "author")));
    hub_ok(rig, "submit", NULL, "Changes: [{Set: 3, Path: Place.X, From: 0, To: 123}]");
    hub_ok(rig, "resolve", "'all':true,'take':true", NULL);
    assert_non_null(strstr(hub_ok(rig, "export", NULL, NULL)->body.ptr, "X: 123\n"));
    hub_ok(rig, "restore", "'at':'alpha'", NULL);
    free_files(files);
}

static void verifying_finds_a_changed_or_missing_revision_and_a_bad_snapshot(void **state) {
    hub_rig *rig = *state;
    for (int x = 1; x <= 3; x++) {
        hub_ok(rig, "submit", NULL, hub_move(rig, 1, x));
    }
    assert_int_equal(verify(rig).status, SCN_OK);
    hub_rig_sql(rig, "UPDATE revisions SET author = 'other' WHERE key & 255 = 3");
    assert_non_null(strstr(verify(rig).message, "revision 3 of level does not match its hash"));
    hub_rig_sql(rig, "DELETE FROM revisions WHERE key & 255 = 3");
    assert_non_null(strstr(verify(rig).message, "level lacks revision 3"));
    hub_rig_sql(rig, "UPDATE parts SET frame = substr(frame, 1, length(frame) - 4) || 'oops'");
    assert_non_null(strstr(verify(rig).message, "checksum"));
    hub_rig_reopen(rig);
    assert_string_equal(hub_code(hub_ask(rig, rig->admin, "export", at(1), NULL)), "storage");
}

static void a_newer_format_and_another_programs_file_are_refused(void **state) {
    hub_rig *rig = *state;
    scn_error error;
    hub_rig_sql(rig, "PRAGMA user_version = 7");
    assert_null(scn_hub_open(&rig->options, &error));
    assert_int_equal(error.status, SCN_VERSION);
    assert_non_null(strstr(error.message, "store format 7"));
    hub_rig_sql(rig, "PRAGMA application_id = 1");
    assert_null(scn_hub_open(&rig->options, &error));
    assert_non_null(strstr(error.message, "not a scenesync store"));
}

static void write_file(const char *path, const char *bytes, size_t length) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
}

static void a_backup_restores_whole_or_not_at_all(void **state) {
    hub_rig *rig = *state;
    const scn_store_options *store = &rig->options.store;
    char path[128];
    snprintf(path, sizeof path, "%s/backup", rig->folder);
    assert_true(scn_store_keep(store, "certificate", SCN_STR("ours"), NULL));
    hub_ok(rig, "submit", NULL, hub_move(rig, 1, 1));
    scn_message backup = scn_message_copy(hub_ok(rig, "backup", NULL, NULL));
    hub_ok(rig, "submit", NULL, hub_move(rig, 1, 2));
    scn_hub_close(rig->hub);
    rig->hub = NULL;

    const size_t lengths[] = {0, 10, backup.body.len / 2, backup.body.len - 4096};
    for (size_t i = 0; i < SCN_COUNT(lengths); i++) {
        scn_error error;
        write_file(path, backup.body.ptr, lengths[i]);
        assert_false(scn_store_restore(store, path, &error));
        assert_int_equal(error.status, SCN_BAD_INPUT);
    }
    assert_int_equal(hub_rig_sql(rig, "SELECT count(*) FROM revisions"), 3);

    write_file(path, backup.body.ptr, backup.body.len);
    assert_true(scn_store_restore(store, path, NULL));
    hub_rig_reopen(rig);
    assert_int_equal(hub_int(hub_ok(rig, "export", NULL, NULL), "revision"), 2);
    scn_buf kept = {0};
    assert_true(scn_store_kept(store, "certificate", &kept, NULL));
    assert_string_equal(kept.ptr, "ours");
    scn_buf_free(&kept);
    scn_message_free(&backup);
}

static void a_running_hub_honours_an_admin_made_from_its_folder(void **state) {
    hub_rig *rig = *state;
    assert_true(scn_store_add_admin(&rig->options.store, "keeper", rig->now, rig->token, NULL));
    assert_string_equal(scn_peer_user(hub_rig_connect(rig)->peer), "keeper");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HUB_TEST(every_revision_gives_the_bytes_it_had_and_is_rebuilt_from_nearby),
        HUB_TEST(trimming_keeps_checkpoints_batches_and_what_merging_needs),
        HUB_TEST(verifying_finds_a_changed_or_missing_revision_and_a_bad_snapshot),
        HUB_TEST(a_newer_format_and_another_programs_file_are_refused),
        HUB_TEST(a_backup_restores_whole_or_not_at_all),
        HUB_TEST(a_running_hub_honours_an_admin_made_from_its_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
