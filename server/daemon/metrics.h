// What /metrics shows, in Prometheus's text format. It holds numbers only, never a name.
#ifndef SCN_DAEMON_METRICS_H
#define SCN_DAEMON_METRICS_H

#include "server/hub/hub.h"

#define SCN_HISTOGRAM_BOUNDS 14

typedef struct scn_histogram {
    uint64_t counts[SCN_HISTOGRAM_BOUNDS + 1];
    double sum;
} scn_histogram;

void scn_histogram_add(scn_histogram *histogram, double seconds);

// What the hub does not count itself.
typedef struct scn_metrics {
    uint64_t connections;
    uint64_t max_connections;
    uint64_t accepted;
    uint64_t refused;
    uint64_t timed_out;
    uint64_t bytes_received;
    uint64_t bytes_sent;
    uint64_t backups;
    uint64_t failed_backups;
    uint64_t last_backup; // seconds since 1970
    scn_histogram commit;
    scn_histogram disk_sync;
} scn_metrics;

void scn_metrics_write(const scn_metrics *metrics, const scn_hub_counters *hub, scn_buf *out);

#endif
