#include "core/machine.h"

#include <pthread.h>
#include <time.h>

/* OpenMP's threads do not survive a fork, and a child that waits for them hangs. */
static bool forked;

static void note_fork(void) {
    forked = true;
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

int32_t es_usable_threads(int32_t wanted) {
    if (forked || wanted < 1)
        return 1;
    return wanted < ES_MAX_THREADS ? wanted : ES_MAX_THREADS;
}

bool es_vector_available(void) {
#if ES_HAS_AVX2
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

void es_parallel(int parts, es_task *task, void *context) {
    if (parts == 1 || forked) {
        for (int part = 0; part < parts; part++)
            task(context, part, parts);
        return;
    }
#pragma omp parallel for num_threads(parts) schedule(static, 1)
    for (int part = 0; part < parts; part++)
        task(context, part, parts);
}

static int32_t share_start(int32_t count, int part, int parts) {
    return part == parts ? count : (int32_t)((int64_t)count * part / parts) & ~63;
}

es_range es_share(int32_t count, int part, int parts) {
    return (es_range){share_start(count, part, parts), share_start(count, part + 1, parts)};
}

double es_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
