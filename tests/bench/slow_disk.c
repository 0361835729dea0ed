// Preloaded into a server, this adds 5 ms to every disk sync, which is what real disks take.
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int slowly(long call, int descriptor) {
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    return (int)syscall(call, descriptor);
}

int fsync(int fd) {
    return slowly(SYS_fsync, fd);
}

int fdatasync(int fildes) {
    return slowly(SYS_fdatasync, fildes);
}
