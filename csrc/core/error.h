/* How a function fails: it returns a status, and leaves a message for its thread. */
#ifndef ES_ERROR_H
#define ES_ERROR_H

#include "ecosim.h"

/* Keeps the message for es_error_message. */
__attribute__((format(printf, 1, 2))) void es_set_message(const char *format, ...);

/* Use as `return es_fail(ES_ERROR_VALUE, "...", ...)`. A macro, so that analysers see the status. */
#define es_fail(status, ...) (es_set_message(__VA_ARGS__), (status))

#define ES_TRY(call)                                                                                         \
    do {                                                                                                     \
        es_status try_status = (call);                                                                       \
        if (try_status != ES_OK)                                                                             \
            return try_status;                                                                               \
    } while (0)

#endif
