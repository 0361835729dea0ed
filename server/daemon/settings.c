#include "server/daemon/settings.h"

#include "common/base/number.h"
#include "protocol/limits.h"
#include "server/daemon/address.h"

#include <stdio.h>

typedef enum kind {
    TEXT,
    CHOICE, // one of the words in `argument`
    SWITCH,
    COUNT,
    TIME,
} kind;

typedef struct option {
    const char *name;
    kind kind;
    size_t offset;
    const char *argument;
    const char *fallback;
    const char *help;
} option;

#define AT(field) offsetof(scn_settings, field)

static const option OPTIONS[] = {
    {"data", TEXT, AT(data), "DIR", "./scenesync-data", "where everything is stored"},
    {"listen", TEXT, AT(listen), "HOST:PORT", "127.0.0.1:7420", "port 0 picks a free one"},
    {"public-address", TEXT, AT(public_address), "HOST:PORT", NULL,
     "the address in invites, or a proxy's http(s):// URL"},
    {"tls-cert", TEXT, AT(tls_cert), "FILE", NULL, "your own PEM chain, reread when it changes"},
    {"tls-key", TEXT, AT(tls_key), "FILE", NULL, "its PEM key"},
    {"no-tls", SWITCH, AT(no_tls), NULL, NULL, "plain HTTP for all, behind a proxy that ends TLS"},
    {"log-format", CHOICE, AT(log_format), "text|json", "text", "lines on standard error"},
    {"log-level", CHOICE, AT(log_level), "error|warning|info|debug", "info", "how much to log"},
    {"max-connections", COUNT, AT(max_connections), "N", "4096", "clients signed in at once"},
    {"sign-in-timeout", TIME, AT(sign_in_timeout), "TIME", "10s", "from connecting to signing in"},
    {"peer-timeout", TIME, AT(peer_timeout), "TIME", "60s", "drop a client silent for this long"},
    {"unload-after", TIME, AT(unload_after), "TIME", "10m", "when an idle scene leaves memory"},
    {"max-rate", COUNT, AT(max_rate), "N", "200000", "requests a second with one invite"},
    {"project-megabytes", COUNT, AT(project_megabytes), "N", "102400",
     "room for one project's scenes and history"},
    {"image-megabytes", COUNT, AT(image_megabytes), "N", "1024", "room for one project's images"},
    {"backup-every", TIME, AT(backup_every), "TIME", NULL, "make backups on a schedule"},
    {"backup-dir", TEXT, AT(backup_dir), "DIR", NULL, "where, if not in DIR/backups"},
    {"backup-keep", COUNT, AT(backup_keep), "N", "7", "how many scheduled backups to keep"},
    {"keep-history", TIME, AT(keep_history), "TIME", NULL, "trim older history, but checkpoints"},
    {"restore", TEXT, AT(restore), "FILE", NULL, "unpack a backup into the data folder, and exit"},
    {"verify", SWITCH, AT(verify), NULL, NULL, "check the store and its hash chains, and exit"},
    {"trim", TIME, AT(trim), "TIME", NULL, "trim history older than this, and exit"},
    {"new-admin-invite", SWITCH, AT(new_admin_invite), NULL, NULL,
     "make and print another admin invite, and exit"},
    {"health-check", SWITCH, AT(health_check), NULL, NULL,
     "exit 0 if the server at --listen is healthy, or else 1"},
    {"version", SWITCH, AT(version), NULL, NULL, "print the version"},
    {"help", SWITCH, AT(help), NULL, NULL, "print this"},
};

#define LARGEST_NUMBER 1000000

static bool parse_count(scn_str text, int64_t *count) {
    uint64_t number = 0;
    if (!scn_parse_u64(text, &number) || number == 0 || number > LARGEST_NUMBER) {
        return false;
    }
    *count = (int64_t)number;
    return true;
}

static bool parse_time(scn_str text, int64_t *time) {
    static const struct {
        const char *suffix;
        int64_t milliseconds;
    } UNITS[] = {{"ms", 1}, {"s", 1000}, {"m", 60000}, {"h", 3600000}, {"d", 86400000}};
    for (size_t i = 0; i < SCN_COUNT(UNITS); i++) {
        if (scn_str_ends(text, UNITS[i].suffix) &&
            parse_count(scn_str_slice(text, 0, text.len - strlen(UNITS[i].suffix)), time)) {
            *time *= UNITS[i].milliseconds;
            return true;
        }
    }
    return false;
}

static bool parse_switch(scn_str text, bool *flag) {
    *flag = scn_str_among(text, (const char *const[]){"1", "true", "yes", "on", NULL});
    return *flag || scn_str_among(text, (const char *const[]){"0", "false", "no", "off", NULL});
}

static bool is_choice(scn_str text, const char *choices) {
    for (;; choices++) {
        size_t length = strcspn(choices, "|");
        if (scn_str_equal(text, (scn_str){choices, length})) {
            return true;
        }
        choices += length;
        if (!*choices) {
            return false;
        }
    }
}

static bool assign(scn_settings *settings, const option *row, const char *value, scn_error *error) {
    void *field = (char *)settings + row->offset;
    scn_str text = scn_str_of(value);
    const char *wanted = NULL;
    switch (row->kind) {
    case TEXT:
    case CHOICE:
        *(const char **)field = value;
        if (row->kind == TEXT ? text.len == 0 : !is_choice(text, row->argument)) {
            wanted = row->argument;
        }
        break;
    case SWITCH:
        wanted = parse_switch(text, field) ? NULL : "true or false";
        break;
    case COUNT:
        wanted = parse_count(text, field) ? NULL : "a number from 1 to 1000000";
        break;
    case TIME:
        wanted = parse_time(text, field) ? NULL : "a time such as 500ms, 30s, 15m, 6h or 90d";
        break;
    }
    return !wanted || scn_fail(error, SCN_BAD_INPUT, "\"%s\" will not do; give %s", value, wanted);
}

static bool read_variable(scn_settings *settings, const option *row, scn_error *error) {
    char name[64];
    snprintf(name, sizeof name, "SCENESYNCD_%s", row->name);
    for (char *c = strchr(name, '_') + 1; *c; c++) {
        *c = (char)(*c == '-' ? '_' : *c - 'a' + 'A');
    }
    // Deployment files often set SCENESYNCD_VERSION for their own purposes.
    const char *value = row->offset == AT(version) ? NULL : getenv(name);
    if (!value || !*value) {
        value = row->fallback;
    }
    return !value || assign(settings, row, value, error) || scn_error_context(error, "%s", name);
}

static const option *find_option(scn_str flag) {
    if (scn_str_is(flag, "-h")) {
        flag = SCN_STR("--help");
    }
    for (size_t i = 0; scn_str_starts(flag, "--") && i < SCN_COUNT(OPTIONS); i++) {
        if (scn_str_is(scn_str_slice(flag, 2, flag.len), OPTIONS[i].name)) {
            return &OPTIONS[i];
        }
    }
    return NULL;
}

static bool read_flags(scn_settings *settings, int argc, char **argv, scn_error *error) {
    for (int i = 1; i < argc; i++) {
        scn_str flag = {argv[i], strcspn(argv[i], "=")};
        const option *row = find_option(flag);
        if (!row) {
            return scn_fail(error, SCN_BAD_INPUT, "%.*s is not a flag; see scenesyncd --help",
                            SCN_FMT(flag));
        }
        const char *value = "true";
        if (argv[i][flag.len] == '=') {
            value = argv[i] + flag.len + 1;
        } else if (row->kind != SWITCH) {
            value = ++i < argc && !find_option(scn_str_of(argv[i])) ? argv[i] : NULL;
        }
        if (!value) {
            return scn_fail(error, SCN_BAD_INPUT, "--%s needs a value: %s", row->name,
                            row->argument);
        }
        if (!assign(settings, row, value, error)) {
            return scn_error_context(error, "--%s", row->name);
        }
    }
    return true;
}

static bool check_together(const scn_settings *settings, scn_error *error) {
    int tasks = (settings->restore != NULL) + settings->verify + (settings->trim > 0) +
                settings->new_admin_invite + settings->health_check;
    const char *fault = NULL;
    if (!settings->tls_cert != !settings->tls_key) {
        fault = "--tls-cert and --tls-key go together; give both";
    } else if (settings->tls_cert && settings->no_tls) {
        fault = "--no-tls and --tls-cert contradict each other; drop one";
    } else if (settings->backup_dir && !settings->backup_every) {
        fault = "--backup-dir does nothing alone; add --backup-every, such as 6h";
    } else if (tasks > 1) {
        fault = "give only one of --restore, --verify, --trim, --new-admin-invite, --health-check";
    }
    scn_invite address;
    return fault ? scn_fail(error, SCN_BAD_INPUT, "%s", fault)
                 : scn_address_public(settings, SCN_DEFAULT_PORT, NULL, &address, error);
}

bool scn_settings_read(scn_settings *settings, int argc, char **argv, scn_error *error) {
    *settings = (scn_settings){0};
    for (size_t i = 0; i < SCN_COUNT(OPTIONS); i++) {
        if (!read_variable(settings, &OPTIONS[i], error)) {
            return false;
        }
    }
    return read_flags(settings, argc, argv, error) &&
           (settings->help || check_together(settings, error));
}

void scn_settings_help(scn_buf *out) {
    enum {
        COLUMN = 31
    };
    scn_buf_add_text(out, "Usage: scenesyncd [FLAGS]\n\n"
                          "Serves a team's scenes. The first start prints the admin's invite.\n\n");
    for (size_t i = 0; i < SCN_COUNT(OPTIONS); i++) {
        const option *row = &OPTIONS[i];
        size_t start = out->len;
        scn_buf_format(out, "  --%s %s", row->name, row->argument ? row->argument : "");
        if (out->len - start >= COLUMN) {
            scn_buf_add_char(out, '\n');
            start = out->len;
        }
        scn_buf_add_repeated(out, ' ', COLUMN - (out->len - start));
        scn_buf_add_text(out, row->help);
        if (row->fallback) {
            scn_buf_format(out, " (%s)", row->fallback);
        }
        scn_buf_add_char(out, '\n');
    }
    scn_buf_add_text(out, "\nEach flag is also a variable: --no-tls is SCENESYNCD_NO_TLS=true.\n\n"
                          "Example:\n  scenesyncd --listen 0.0.0.0:7420 "
                          "--public-address levels.example.com:7420 --backup-every 6h\n");
}
