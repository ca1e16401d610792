/* Blocks of memory with a count of their holders, so that a view can outlive its table. */
#ifndef ES_BUFFER_H
#define ES_BUFFER_H

#include "ecosim.h"

/* Zeroed and aligned to 64 bytes, with one holder. NULL when memory runs out. */
void *es_buffer_create(size_t bytes);
void *es_buffer_retain(void *buffer);
/* Takes NULL too. */
void es_buffer_release(void *buffer);
bool es_buffer_shared(const void *buffer);

#endif
