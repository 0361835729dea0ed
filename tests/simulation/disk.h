// Disks in memory, under SQLite, that lose power and fail. The path "/NAME/file" is on the disk
// NAME. When power goes, each write since the file's last sync is kept, dropped or torn, by chance.
#ifndef SCN_SIMULATION_DISK_H
#define SCN_SIMULATION_DISK_H

#include "common/base/table.h"

typedef struct disk {
    char name[16];
    scn_table files;
    size_t fuse;   // when not 0, power goes at that many writes and syncs from now
    size_t faults; // so many of the next writes and syncs may fail
    bool off;      // every call fails until disk_power_on
} disk;

// Makes this the default VFS of the process.
void disks_install(void);
void disk_attach(disk *d, const char *name);
// Every file on it must have been closed, for these two.
void disk_power_on(disk *d);
void disk_detach(disk *d);

void disk_power_off(disk *d);
// What a program that copies the folder would read.
void disk_copy(disk *to, const disk *from);

#endif
