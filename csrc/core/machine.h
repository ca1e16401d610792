/* Threads and the vector path. */
#ifndef ES_MACHINE_H
#define ES_MACHINE_H

#include "ecosim.h"

#define ES_INLINE static inline __attribute__((always_inline))

/* Goes before a loop whose rounds share no data. Under `omp simd`, GCC keeps small structs in memory. */
#ifdef __clang__
#define ES_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define ES_INDEPENDENT _Pragma("GCC ivdep")
#endif

#ifdef __x86_64__
#define ES_HAS_AVX2 1
#define ES_AVX2 __attribute__((target("avx2,popcnt")))
#else
#define ES_HAS_AVX2 0
#define ES_AVX2
#endif

/* Defines name##_on(vector, ...), which runs the inline function `name` as compiled for the chosen path.
 * One source for both keeps them equal: vector lanes round exactly as scalars do. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the last two arguments bring their own */
#define ES_KERNEL(name, parameters, arguments)                                                               \
    static ES_AVX2 void name##_avx2 parameters {                                                             \
        name arguments;                                                                                      \
    }                                                                                                        \
    static void name##_plain parameters {                                                                    \
        name arguments;                                                                                      \
    }                                                                                                        \
    static void name##_on(bool vector, ES_UNPACK parameters) {                                               \
        (vector ? name##_avx2 : name##_plain) arguments;                                                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define ES_UNPACK(...) __VA_ARGS__

/* The empty statement keeps GCC from dropping a function that does nothing but prefetch. */
ES_INLINE void es_prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("");
}

/* Likewise the items of an array that lie between two shares of its length. */
ES_INLINE void es_prefetch_share(const void *items, size_t bytes, float from, float to) {
    for (size_t at = (size_t)((float)bytes * from), end = (size_t)((float)bytes * to); at < end && at < bytes;
         at += 64)
        es_prefetch((const char *)items + at);
}

typedef struct {
    int32_t begin, end;
} es_range;

ES_INLINE bool es_range_holds(es_range range, int32_t value) {
    return (uint32_t)(value - range.begin) < (uint32_t)(range.end - range.begin);
}

typedef void es_task(void *context, int part, int parts);

/* Calls the task once for each part, on as many threads as can be had. */
void es_parallel(int parts, es_task *task, void *context);

/* One part's share of `count` items. Shares begin on multiples of 64, so no two meet in a cache line. */
es_range es_share(int32_t count, int part, int parts);

/* Wall-clock seconds since some fixed moment. */
double es_clock(void);

#endif
