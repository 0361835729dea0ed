#include "tests/simulation/disk.h"

#include "tests/simulation/chance.h"

#include <sqlite3.h>
#include <stdio.h>

enum {
    SECTOR = 512,
    MOST_REGIONS = 8
};

// With no bytes, it is a truncation to `offset`.
typedef struct unsynced {
    size_t offset;
    scn_buf bytes;
} unsynced;

typedef struct file {
    char *name;
    scn_buf bytes;
    scn_buf durable;
    SCN_VECTOR(unsynced) writes;
    int handles;
    bool deleted;
    int readers;
    struct handle *writer;
    // The index that the connections to a database in WAL mode share.
    void *regions[MOST_REGIONS];
    int mappings;
    int region_locks[SQLITE_SHM_NLOCK]; // how many share each, or -1 when one holds it alone
} file;

typedef struct handle {
    sqlite3_file base;
    disk *disk;
    file *file;
    int lock;
    bool mapped;
    unsigned region_locks;
} handle;

static scn_table disks;

static void put_bytes(scn_buf *to, size_t offset, scn_str bytes) {
    if (to->len < offset + bytes.len) {
        scn_buf_add_repeated(to, 0, offset + bytes.len - to->len);
    }
    if (bytes.len) {
        memcpy(to->ptr + offset, bytes.ptr, bytes.len);
    }
}

static void settle(file *f, bool by_chance) {
    for (size_t i = 0; i < f->writes.count; i++) {
        unsynced *write = &f->writes.items[i];
        scn_str bytes = scn_buf_str(&write->bytes);
        bool dropped = by_chance && one_in(4);
        if (by_chance && bytes.len && one_in(6)) {
            bytes.len = below(bytes.len);
        }
        if (!dropped && !write->bytes.len && write->offset < f->durable.len) {
            scn_buf_set_len(&f->durable, write->offset);
        } else if (!dropped) {
            put_bytes(&f->durable, write->offset, bytes);
        }
        scn_buf_free(&write->bytes);
    }
    f->writes.count = 0;
}

static void free_file(file *f) {
    settle(f, false);
    free(f->writes.items);
    scn_buf_free(&f->bytes);
    scn_buf_free(&f->durable);
    free(f->name);
    free(f);
}

static file *add_file(disk *d, const char *name) {
    file *f = scn_alloc(sizeof *f);
    f->name = scn_strdup(name);
    scn_table_put(&d->files, scn_str_of(f->name), f);
    return f;
}

void disk_attach(disk *d, const char *name) {
    *d = (disk){0};
    (void)snprintf(d->name, sizeof d->name, "%s", name);
    scn_table_put(&disks, scn_str_of(d->name), d);
}

static void wipe(disk *d) {
    for (size_t i = 0; i < d->files.count; i++) {
        free_file(d->files.items[i].value);
    }
    scn_table_free(&d->files);
}

void disk_detach(disk *d) {
    wipe(d);
    scn_table_remove(&disks, scn_str_of(d->name));
}

void disk_power_off(disk *d) {
    d->off = true;
    d->fuse = 0;
}

void disk_power_on(disk *d) {
    for (size_t i = 0; d->off && i < d->files.count; i++) {
        file *f = d->files.items[i].value;
        if (f->handles) {
            broken("%s is still open", f->name);
        }
        settle(f, true);
        scn_buf_set_len(&f->bytes, 0);
        scn_buf_add(&f->bytes, scn_buf_str(&f->durable));
    }
    d->off = false;
}

void disk_copy(disk *to, const disk *from) {
    wipe(to);
    for (size_t i = 0; i < from->files.count; i++) {
        const file *original = from->files.items[i].value;
        file *copy = add_file(to, original->name);
        scn_buf_add(&copy->bytes, scn_buf_str(&original->bytes));
        scn_buf_add(&copy->durable, scn_buf_str(&original->bytes));
    }
}

// Whether a write or a sync goes through.
static bool works(disk *d) {
    if (d->fuse && --d->fuse == 0) {
        disk_power_off(d);
    }
    if (d->off || !d->faults) {
        return !d->off;
    }
    d->faults--;
    return !one_in(3);
}

static int file_close(sqlite3_file *base) {
    handle *h = (handle *)base;
    if (--h->file->handles == 0 && h->file->deleted) {
        free_file(h->file);
    }
    return SQLITE_OK;
}

static int file_read(sqlite3_file *base, void *out, int count, sqlite3_int64 offset) {
    const handle *h = (handle *)base;
    const scn_buf *bytes = &h->file->bytes;
    if (h->disk->off) {
        return SQLITE_IOERR_READ;
    }
    size_t there = (size_t)offset < bytes->len ? bytes->len - (size_t)offset : 0;
    size_t taken = there < (size_t)count ? there : (size_t)count;
    if (taken) {
        memcpy(out, bytes->ptr + offset, taken);
    }
    memset((char *)out + taken, 0, (size_t)count - taken);
    return taken == (size_t)count ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int file_write(sqlite3_file *base, const void *bytes, int count, sqlite3_int64 offset) {
    handle *h = (handle *)base;
    if (!works(h->disk)) {
        return one_in(2) ? SQLITE_FULL : SQLITE_IOERR_WRITE;
    }
    unsynced write = {(size_t)offset, {0}};
    scn_buf_add_bytes(&write.bytes, bytes, (size_t)count);
    put_bytes(&h->file->bytes, write.offset, scn_buf_str(&write.bytes));
    SCN_PUSH(h->file->writes, write);
    return SQLITE_OK;
}

static int file_truncate(sqlite3_file *base, sqlite3_int64 size) {
    handle *h = (handle *)base;
    if (!works(h->disk)) {
        return SQLITE_IOERR_TRUNCATE;
    }
    put_bytes(&h->file->bytes, (size_t)size, (scn_str){0});
    scn_buf_set_len(&h->file->bytes, (size_t)size);
    SCN_PUSH(h->file->writes, (unsynced){(size_t)size, {0}});
    return SQLITE_OK;
}

static int file_sync(sqlite3_file *base, int flags) {
    (void)flags;
    handle *h = (handle *)base;
    if (!works(h->disk)) {
        return SQLITE_IOERR_FSYNC;
    }
    settle(h->file, false);
    return SQLITE_OK;
}

static int file_size(sqlite3_file *base, sqlite3_int64 *size) {
    *size = (sqlite3_int64)((handle *)base)->file->bytes.len;
    return SQLITE_OK;
}

static int file_lock(sqlite3_file *base, int level) {
    handle *h = (handle *)base;
    file *f = h->file;
    const handle *other = f->writer == h ? NULL : f->writer;
    if (level <= h->lock) {
        return SQLITE_OK;
    }
    if ((other && (level > SQLITE_LOCK_SHARED || other->lock == SQLITE_LOCK_EXCLUSIVE)) ||
        (level == SQLITE_LOCK_EXCLUSIVE && f->readers > 1)) {
        return SQLITE_BUSY;
    }
    f->readers += h->lock == SQLITE_LOCK_NONE;
    f->writer = level > SQLITE_LOCK_SHARED ? h : f->writer;
    h->lock = level;
    return SQLITE_OK;
}

static int file_unlock(sqlite3_file *base, int level) {
    handle *h = (handle *)base;
    if (level >= h->lock) {
        return SQLITE_OK;
    }
    h->file->readers -= level == SQLITE_LOCK_NONE;
    h->file->writer = h->file->writer == h ? NULL : h->file->writer;
    h->lock = level;
    return SQLITE_OK;
}

static int file_is_reserved(sqlite3_file *base, int *reserved) {
    *reserved = ((handle *)base)->file->writer != NULL;
    return SQLITE_OK;
}

static int file_control(sqlite3_file *base, int operation, void *argument) {
    (void)base, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

static int file_sector_size(sqlite3_file *base) {
    (void)base;
    return SECTOR;
}

// As SQLite assumes of every Unix and Windows disk.
static int file_traits(sqlite3_file *base) {
    (void)base;
    return SQLITE_IOCAP_POWERSAFE_OVERWRITE;
}

static int index_map(sqlite3_file *base, int region, int size, int extend, void volatile **out) {
    handle *h = (handle *)base;
    if (region >= MOST_REGIONS) {
        return SQLITE_IOERR_SHMSIZE;
    }
    h->file->mappings += !h->mapped;
    h->mapped = true;
    if (extend && !h->file->regions[region]) {
        h->file->regions[region] = scn_alloc((size_t)size);
    }
    *out = h->file->regions[region];
    return SQLITE_OK;
}

static int index_lock(sqlite3_file *base, int first, int count, int flags) {
    handle *h = (handle *)base;
    int *locks = h->file->region_locks;
    bool alone = flags & SQLITE_SHM_EXCLUSIVE;
    for (int i = first; (flags & SQLITE_SHM_LOCK) && i < first + count; i++) {
        if (!(h->region_locks >> i & 1) && (alone ? locks[i] != 0 : locks[i] < 0)) {
            return SQLITE_BUSY;
        }
    }
    for (int i = first; i < first + count; i++) {
        bool held = h->region_locks >> i & 1;
        if (held != !(flags & SQLITE_SHM_LOCK)) {
            continue;
        }
        h->region_locks ^= 1U << i;
        locks[i] = held ? (locks[i] < 0 ? 0 : locks[i] - 1) : (alone ? -1 : locks[i] + 1);
    }
    return SQLITE_OK;
}

static void index_barrier(sqlite3_file *base) {
    (void)base;
}

static int index_unmap(sqlite3_file *base, int remove) {
    (void)remove;
    handle *h = (handle *)base;
    index_lock(base, 0, SQLITE_SHM_NLOCK, SQLITE_SHM_UNLOCK);
    h->file->mappings -= h->mapped;
    h->mapped = false;
    for (size_t i = 0; !h->file->mappings && i < MOST_REGIONS; i++) {
        free(h->file->regions[i]);
        h->file->regions[i] = NULL;
    }
    return SQLITE_OK;
}

static disk *disk_of(const char *path, const char **name) {
    const char *slash = strchr(path + 1, '/');
    disk *d = slash ? scn_table_get(&disks, (scn_str){path + 1, (size_t)(slash - path - 1)}) : NULL;
    if (!d) {
        broken("%s is on no simulated disk", path);
    }
    *name = slash + 1;
    return d;
}

static int vfs_open(sqlite3_vfs *vfs, const char *path, sqlite3_file *base, int flags, int *given) {
    static const sqlite3_io_methods methods = {
        2,           file_close, file_read,   file_write,       file_truncate, file_sync,
        file_size,   file_lock,  file_unlock, file_is_reserved, file_control,  file_sector_size,
        file_traits, index_map,  index_lock,  index_barrier,    index_unmap,   NULL,
        NULL};
    static disk temporary;
    (void)vfs;
    const char *name = "";
    handle *h = (handle *)base;
    *h = (handle){.disk = path ? disk_of(path, &name) : &temporary};
    h->file = path ? scn_table_get(&h->disk->files, scn_str_of(name)) : scn_alloc(sizeof(file));
    if (h->disk->off || (!h->file && !(flags & SQLITE_OPEN_CREATE))) {
        return SQLITE_CANTOPEN;
    }
    h->file = h->file ? h->file : add_file(h->disk, name);
    h->file->handles++;
    h->file->deleted = !path;
    h->base.pMethods = &methods;
    if (given) {
        *given = flags;
    }
    return SQLITE_OK;
}

static int vfs_delete(sqlite3_vfs *vfs, const char *path, int sync_folder) {
    (void)vfs, (void)sync_folder;
    const char *name;
    disk *d = disk_of(path, &name);
    if (d->off) {
        return SQLITE_IOERR_DELETE;
    }
    file *f = scn_table_remove(&d->files, scn_str_of(name));
    if (f && f->handles) {
        f->deleted = true;
    } else if (f) {
        free_file(f);
    }
    return SQLITE_OK;
}

static int vfs_access(sqlite3_vfs *vfs, const char *path, int flags, int *exists) {
    (void)vfs, (void)flags;
    const char *name;
    const disk *d = disk_of(path, &name);
    const file *f = scn_table_get(&d->files, scn_str_of(name));
    *exists = f && f->bytes.len;
    return SQLITE_OK;
}

static int vfs_full_path(sqlite3_vfs *vfs, const char *path, int size, char *out) {
    (void)vfs;
    (void)snprintf(out, (size_t)size, "%s", path);
    return SQLITE_OK;
}

static int vfs_randomness(sqlite3_vfs *vfs, int count, char *out) {
    (void)vfs;
    chance_fill(out, (size_t)count);
    return count;
}

static int vfs_sleep(sqlite3_vfs *vfs, int microseconds) {
    (void)vfs;
    return microseconds;
}

void disks_install(void) {
    static sqlite3_vfs vfs = {.iVersion = 1,
                              .szOsFile = sizeof(handle),
                              .mxPathname = 256,
                              .zName = "simulated",
                              .xOpen = vfs_open,
                              .xDelete = vfs_delete,
                              .xAccess = vfs_access,
                              .xFullPathname = vfs_full_path,
                              .xRandomness = vfs_randomness,
                              .xSleep = vfs_sleep};
    sqlite3_vfs_register(&vfs, 1);
}
