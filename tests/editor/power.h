// What a power failure would take from the disk: the bytes of a file that was not synced, and the
// changes to a folder that was not. Old files wait, as links, in the empty folder INTERFERE_SPARE,
// and without that nothing is noted. SQLite's files stay as they are, which a disk may also do.
#ifndef TESTS_EDITOR_POWER_H
#define TESTS_EDITOR_POWER_H

// Call these two before the write, or before the name is made, replaced or removed.
void power_note_write(int file);
void power_note_name(const char *path);
// Of a file or a folder.
void power_note_sync(int file);
void power_cut(void);

#endif
