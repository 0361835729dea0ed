// Preloaded into a server, this adds 5 ms to every disk sync, which is what real disks take. While
// the file that SLOW_DISK_FAILS names exists, every sync fails.
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int slowly(long call, int descriptor) {
    const char *failing = getenv("SLOW_DISK_FAILS");
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    if (failing && access(failing, F_OK) == 0) {
        errno = EIO;
        return -1;
    }
    return (int)syscall(call, descriptor);
}

int fsync(int fd) {
    return slowly(SYS_fsync, fd);
}

int fdatasync(int fildes) {
    return slowly(SYS_fdatasync, fildes);
}
