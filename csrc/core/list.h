/* A growing array whose storage is kept from one use to the next. */
#ifndef ES_LIST_H
#define ES_LIST_H

#include "ecosim.h"

#include <stdlib.h>

#define ES_LIST(type)                                                                                        \
    struct {                                                                                                 \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                \
        size_t count, capacity;                                                                              \
    }

/* Returns the items with room for more or, if memory has run out, as they were. */
static inline void *es_list_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    size_t usual = *capacity + *capacity / 2 + 64, larger = wanted > usual ? wanted : usual;
    void *moved = realloc(items, larger * item_size);
    if (moved == NULL)
        return items;
    *capacity = larger;
    return moved;
}

/* These two are false if memory has run out. */
#define ES_RESERVE(list, wanted)                                                                             \
    ((wanted) <= (list).capacity ||                                                                          \
     ((list).items = es_list_grow((list).items, &(list).capacity, wanted, sizeof *(list).items),             \
      (wanted) <= (list).capacity))
#define ES_PUSH(list, ...)                                                                                   \
    (ES_RESERVE(list, (list).count + 1) && ((list).items[(list).count++] = (__VA_ARGS__), true))

#define ES_SORT(list, compare)                                                                               \
    ((list).count > 1 ? qsort((list).items, (list).count, sizeof *(list).items, compare) : (void)0)

/* -1, 0 or 1, for comparison functions. */
#define ES_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
