// launcher REPORT PROGRAM [ARGUMENT...]
//
// Runs PROGRAM, then writes its seconds, peak KiB and wait status to REPORT.
// A child inherits its parent's peak memory, so the parent has to be this small; and timing
// here keeps Python's own delays out of runs that last a few milliseconds.

#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: launcher REPORT PROGRAM [ARGUMENT...]\n", stderr);
        return 2;
    }

    double start = now();
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
        perror(argv[2]);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) {
        perror("launcher");
        return 1;
    }
    double seconds = now() - start;

    FILE *report = fopen(argv[1], "w");
    if (!report) {
        perror(argv[1]);
        return 1;
    }
    fprintf(report, "%.6f %ld %d\n", seconds, usage.ru_maxrss, status);
    return fclose(report) != 0;
}
