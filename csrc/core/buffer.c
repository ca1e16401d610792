#include "core/buffer.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Large blocks are mapped, not taken from malloc: spare capacity then costs no memory, and a freed
 * block goes back to the system. ASan only watches malloc's. */
#ifdef __SANITIZE_ADDRESS__
#define MAP_FROM SIZE_MAX
#else
#define MAP_FROM ((size_t)64 << 10)
#endif

enum { LINE = 64, PAGE = 4096 };

typedef struct {
    atomic_long holders;
    void *block;
    size_t mapped; /* 0 for a block from malloc */
} header;

static header *header_of(const void *buffer) {
    return (header *)buffer - 1;
}

/* Columns that all began on a page would put one row's values in the same set of the cache. */
static size_t next_stagger(void) {
    static atomic_uint made;
    return (size_t)atomic_fetch_add(&made, 1) * 17 * LINE % PAGE;
}

void *es_buffer_create(size_t bytes) {
    if (bytes > PTRDIFF_MAX / 2)
        return NULL;
    size_t mapped = bytes >= MAP_FROM ? bytes + PAGE : 0;
    char *block = mapped ? mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                         : calloc(1, bytes + sizeof(header) + LINE);
    if (block == NULL || block == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        return NULL; /* NOLINT(clang-analyzer-unix.Malloc): calloc never gives MAP_FAILED */
    char *buffer = block + sizeof(header);
    buffer += (-(uintptr_t)buffer) % LINE + (mapped ? next_stagger() : 0);
    *header_of(buffer) = (header){1, block, mapped};
    return buffer;
}

void *es_buffer_retain(void *buffer) {
    atomic_fetch_add(&header_of(buffer)->holders, 1);
    return buffer;
}

void es_buffer_release(void *buffer) {
    if (buffer == NULL || atomic_fetch_sub(&header_of(buffer)->holders, 1) > 1)
        return;
    const header *last = header_of(buffer);
    if (last->mapped)
        munmap(last->block, last->mapped);
    else
        free(last->block);
}

bool es_buffer_shared(const void *buffer) {
    return atomic_load(&header_of(buffer)->holders) > 1;
}
