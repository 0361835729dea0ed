#include "server/daemon/metrics.h"

#include <inttypes.h>
#include <uv.h>

static const double BOUNDS[SCN_HISTOGRAM_BOUNDS] = {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                                    0.1,    0.25,  0.5,    1,     2.5,  5,     10};

void scn_histogram_add(scn_histogram *histogram, double seconds) {
    size_t bucket = 0;
    while (bucket < SCN_HISTOGRAM_BOUNDS && seconds > BOUNDS[bucket]) {
        bucket++;
    }
    histogram->counts[bucket]++;
    histogram->sum += seconds;
}

static void describe(scn_buf *out, const char *name, const char *type, const char *help) {
    scn_buf_format(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_histogram(scn_buf *out, const char *name, const char *help,
                            const scn_histogram *histogram) {
    describe(out, name, "histogram", help);
    uint64_t count = 0;
    for (size_t i = 0; i < SCN_HISTOGRAM_BOUNDS; i++) {
        count += histogram->counts[i];
        scn_buf_format(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, BOUNDS[i], count);
    }
    count += histogram->counts[SCN_HISTOGRAM_BOUNDS];
    scn_buf_format(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, count);
    scn_buf_format(out, "%s_sum %.6f\n%s_count %" PRIu64 "\n", name, histogram->sum, name, count);
}

static void write_process(scn_buf *out) {
    size_t resident = 0;
    uv_rusage_t usage = {0};
    uv_resident_set_memory(&resident);
    uv_getrusage(&usage);
    double seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                     (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    describe(out, "process_resident_memory_bytes", "gauge", "Memory in use.");
    scn_buf_format(out, "process_resident_memory_bytes %zu\n", resident);
    describe(out, "process_cpu_seconds_total", "counter", "User and system time.");
    scn_buf_format(out, "process_cpu_seconds_total %.3f\n", seconds);
    describe(out, "scenesync_build_info", "gauge", "The server's version.");
    scn_buf_add_text(out, "scenesync_build_info{version=\"" SCN_VERSION_TEXT "\"} 1\n");
}

void scn_metrics_write(const scn_metrics *metrics, const scn_hub_counters *hub, scn_buf *out) {
    const struct {
        const char *name;
        uint64_t value;
        const char *help;
    } rows[] = {
        {"scenesync_connections", metrics->connections, "Clients that are signed in."},
        {"scenesync_connections_limit", metrics->max_connections, "The most that may sign in."},
        {"scenesync_connections_accepted_total", metrics->accepted, "Sockets accepted."},
        {"scenesync_connections_refused_total", metrics->refused, "Turned away for lack of room."},
        {"scenesync_connections_timed_out_total", metrics->timed_out, "Dropped as silent."},
        {"scenesync_slow_readers_dropped_total", hub->dropped_readers, "Dropped as too slow."},
        {"scenesync_sign_in_failures_total", hub->failed_sign_ins, "Tokens refused."},
        {"scenesync_received_bytes_total", metrics->bytes_received, "Read from sockets."},
        {"scenesync_sent_bytes_total", metrics->bytes_sent, "Written to sockets."},
        {"scenesync_requests_total", hub->requests, "Requests received."},
        {"scenesync_commits_total", hub->commits, "Transactions, each of one or more requests."},
        {"scenesync_commit_failures_total", hub->failed_commits, "Transactions that failed."},
        {"scenesync_revisions_total", hub->revisions, "Revisions stored."},
        {"scenesync_conflicts_total", hub->conflicts, "Conflicts opened."},
        {"scenesync_duplicate_batches_total", hub->duplicates, "Batches that came again."},
        {"scenesync_snapshots_total", hub->snapshots, "Snapshots stored."},
        {"scenesync_open_conflicts", hub->open_conflicts, "Conflicts that wait for a person."},
        {"scenesync_scenes", hub->scenes, "Scenes in the store."},
        {"scenesync_loaded_scenes", hub->loaded_scenes, "Scenes in memory."},
        {"scenesync_queue_depth", hub->waiting_requests, "Requests not yet answered."},
        {"scenesync_queued_bytes", hub->queued_bytes, "Messages waiting for their readers."},
        {"scenesync_store_size_bytes", hub->store_bytes, "The size of the store."},
        {"scenesync_backups_total", metrics->backups, "Scheduled backups made."},
        {"scenesync_backup_failures_total", metrics->failed_backups, "Scheduled backups failed."},
        {"scenesync_last_backup_timestamp_seconds", metrics->last_backup,
         "When the latest scheduled backup began, or 0."},
    };
    for (size_t i = 0; i < SCN_COUNT(rows); i++) {
        bool counter = scn_str_ends(scn_str_of(rows[i].name), "_total");
        describe(out, rows[i].name, counter ? "counter" : "gauge", rows[i].help);
        scn_buf_format(out, "%s %" PRIu64 "\n", rows[i].name, rows[i].value);
    }
    write_histogram(out, "scenesync_commit_duration_seconds",
                    "From the arrival of a transaction's oldest request until it is on disk.",
                    &metrics->commit);
    write_histogram(out, "scenesync_disk_sync_duration_seconds",
                    "Writing and syncing one transaction.", &metrics->disk_sync);
    write_process(out);
}
