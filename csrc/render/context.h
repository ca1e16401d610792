/* An OpenGL 3.3 core context with no display. It is current only between enter and leave, so any
 * thread may use or destroy it. */
#ifndef ES_RENDER_CONTEXT_H
#define ES_RENDER_CONTEXT_H

#include "rendering.h"

typedef struct {
    void *display, *context, *draw, *read;
    unsigned api;
} es_egl_binding;

typedef struct {
    void *display, *context;
    es_egl_binding outer; /* what another library had made current, restored on leaving */
    char name[256];
} es_gl_context;

es_status es_gl_context_open(es_gl_context *context, int32_t device);
void es_gl_context_close(es_gl_context *context);
es_status es_gl_context_enter(es_gl_context *context);
void es_gl_context_leave(es_gl_context *context);

#endif
