#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[1024];

void es_set_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): a false alarm when given several files */
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
}

const char *es_error_message(void) {
    return message;
}
