#include "render/context.h"

#include "core/error.h"

#include <dlfcn.h>
#include <glad/egl.h>
#include <glad/gl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INSTALL                                                                                              \
    "On Debian or Ubuntu: sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri. On Fedora or RHEL: "    \
    "sudo dnf install mesa-libEGL mesa-dri-drivers. Simulation works without them."

#define EGL_FUNCTIONS(X)                                                                                     \
    X(PFNEGLBINDAPIPROC, BindAPI)                                                                            \
    X(PFNEGLCHOOSECONFIGPROC, ChooseConfig)                                                                  \
    X(PFNEGLCREATECONTEXTPROC, CreateContext)                                                                \
    X(PFNEGLDESTROYCONTEXTPROC, DestroyContext)                                                              \
    X(PFNEGLGETCURRENTCONTEXTPROC, GetCurrentContext)                                                        \
    X(PFNEGLGETCURRENTDISPLAYPROC, GetCurrentDisplay)                                                        \
    X(PFNEGLGETCURRENTSURFACEPROC, GetCurrentSurface)                                                        \
    X(PFNEGLGETERRORPROC, GetError)                                                                          \
    X(PFNEGLGETPLATFORMDISPLAYEXTPROC, GetPlatformDisplayEXT)                                                \
    X(PFNEGLINITIALIZEPROC, Initialize)                                                                      \
    X(PFNEGLMAKECURRENTPROC, MakeCurrent)                                                                    \
    X(PFNEGLQUERYAPIPROC, QueryAPI)                                                                          \
    X(PFNEGLQUERYDEVICESEXTPROC, QueryDevicesEXT)                                                            \
    X(PFNEGLQUERYDEVICESTRINGEXTPROC, QueryDeviceStringEXT)

enum { DEVICE_LIMIT = 64 };

/* Displays are shared by the whole process and never terminated: a context may outlive any owner. */
static struct {
#define DECLARE(type, name) type name;
    EGL_FUNCTIONS(DECLARE)
    PFNEGLGETPROCADDRESSPROC GetProcAddress;
    EGLDeviceEXT devices[DEVICE_LIMIT];
    EGLint device_count;
    bool gl_loaded;
} egl;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic pid_t owner; /* the process that first used EGL */

/* A driver's threads do not survive fork, and a child that calls it waits for them for ever. */
static es_status refuse_forked_child(void) {
    pid_t first = 0, self = getpid();
    if (atomic_compare_exchange_strong(&owner, &first, self) || first == self)
        return ES_OK;
    return es_fail(ES_ERROR_RENDER,
                   "cannot render in a process that was forked after its parent had rendered; start workers "
                   "with multiprocessing's 'spawn' or 'forkserver' method, or fork before the first render");
}

static es_status load_egl(void) {
    const char *name = getenv("ECOSIM_EGL_LIBRARY");
    void *library = dlopen(name && *name ? name : "libEGL.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return es_fail(ES_ERROR_RENDER, "rendering needs EGL (%s). " INSTALL, dlerror());
    egl.GetProcAddress = (PFNEGLGETPROCADDRESSPROC)dlsym(library, "eglGetProcAddress");
    bool complete = egl.GetProcAddress != NULL;
#define LOAD(type, name)                                                                                     \
    egl.name = complete ? (type)egl.GetProcAddress("egl" #name) : NULL;                                      \
    complete = egl.name != NULL;
    EGL_FUNCTIONS(LOAD)
    if (!complete || !egl.QueryDevicesEXT(DEVICE_LIMIT, egl.devices, &egl.device_count) ||
        egl.device_count < 1) {
        egl.device_count = 0;
        return es_fail(ES_ERROR_RENDER, "EGL has no driver that renders without a display. " INSTALL);
    }
    return ES_OK;
}

static es_status start_egl(void) {
    ES_TRY(refuse_forked_child());
    pthread_mutex_lock(&lock);
    es_status status = egl.device_count ? ES_OK : load_egl();
    pthread_mutex_unlock(&lock);
    return status;
}

static bool is_software(int32_t device) {
    const char *extensions = egl.QueryDeviceStringEXT(egl.devices[device], EGL_EXTENSIONS);
    return extensions && strstr(extensions, "EGL_MESA_device_software");
}

static es_status fail_device(int32_t device, const char *what) {
    return es_fail(ES_ERROR_RENDER, "EGL device %d %s (EGL error 0x%x). " INSTALL, device, what,
                   (unsigned)egl.GetError());
}

/* Other libraries, VTK for one, terminate a device's usual display, which kills every context on it. Mesa
 * keeps a display that was asked for with an empty list of attributes apart from that one. */
static EGLDisplay own_display(int32_t device) {
    PFNEGLGETPLATFORMDISPLAYPROC get =
        (PFNEGLGETPLATFORMDISPLAYPROC)egl.GetProcAddress("eglGetPlatformDisplay");
    EGLDisplay display =
        get ? get(EGL_PLATFORM_DEVICE_EXT, egl.devices[device], (EGLAttrib[]){EGL_NONE}) : NULL;
    return display ? display : egl.GetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, egl.devices[device], NULL);
}

static es_status create_context(es_gl_context *context, int32_t device) {
    context->display = own_display(device);
    if (!context->display || !egl.Initialize(context->display, NULL, NULL))
        return fail_device(device, "does not start: its driver is missing, or this job may not use it");
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                             EGL_NONE};
    EGLConfig config;
    EGLint found = 0;
    if (!egl.ChooseConfig(context->display, wanted, &config, 1, &found) || !found)
        return fail_device(device, "has no desktop OpenGL");
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION,
                              3,
                              EGL_CONTEXT_MINOR_VERSION,
                              3,
                              EGL_CONTEXT_OPENGL_PROFILE_MASK,
                              EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                              EGL_NONE};
    EGLenum api = egl.QueryAPI();
    egl.BindAPI(EGL_OPENGL_API);
    context->context = egl.CreateContext(context->display, config, EGL_NO_CONTEXT, version);
    es_status status = context->context ? ES_OK : fail_device(device, "has no OpenGL 3.3");
    egl.BindAPI(api);
    return status;
}

static es_status open_device(es_gl_context *context, int32_t device) {
    *context = (es_gl_context){0};
    ES_TRY(create_context(context, device));
    es_status status = es_gl_context_enter(context);
    if (status == ES_OK) {
        /* EGL's entry points do not depend on the context, so one set serves all. */
        egl.gl_loaded = egl.gl_loaded || gladLoadGL((GLADloadfunc)egl.GetProcAddress);
        if (egl.gl_loaded)
            (void)snprintf(context->name, sizeof context->name, "%d: %s%s", device,
                           (const char *)glGetString(GL_RENDERER), is_software(device) ? " [software]" : "");
        else
            status = fail_device(device, "gives no OpenGL functions");
        es_gl_context_leave(context);
    }
    if (status != ES_OK)
        es_gl_context_close(context);
    return status;
}

static es_status open_any_device(es_gl_context *context) {
    for (int software = 0; software < 2; software++)
        for (int32_t device = 0; device < egl.device_count; device++)
            if (is_software(device) == software && open_device(context, device) == ES_OK)
                return ES_OK;
    return ES_ERROR_RENDER; /* with the last device's message */
}

es_status es_gl_context_open(es_gl_context *context, int32_t device) {
    ES_TRY(start_egl());
    if (device < -1 || device >= egl.device_count)
        return es_fail(ES_ERROR_RENDER, "there is no EGL device %d: this machine has %d, numbered from 0",
                       device, egl.device_count);
    pthread_mutex_lock(&lock);
    es_status status = device < 0 ? open_any_device(context) : open_device(context, device);
    pthread_mutex_unlock(&lock);
    return status;
}

void es_gl_context_close(es_gl_context *context) {
    if (context->context && owner == getpid())
        egl.DestroyContext(context->display, context->context);
    context->context = NULL;
}

es_status es_gl_context_enter(es_gl_context *context) {
    ES_TRY(refuse_forked_child());
    context->outer =
        (es_egl_binding){egl.GetCurrentDisplay(), egl.GetCurrentContext(), egl.GetCurrentSurface(EGL_DRAW),
                         egl.GetCurrentSurface(EGL_READ), egl.QueryAPI()};
    egl.BindAPI(EGL_OPENGL_API);
    if (egl.MakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, context->context))
        return ES_OK;
    unsigned error = egl.GetError();
    egl.BindAPI(context->outer.api);
    if (error == EGL_BAD_CONTEXT || error == EGL_NOT_INITIALIZED || error == EGL_CONTEXT_LOST)
        return es_fail(ES_ERROR_RENDER,
                       "the driver or another library has shut EGL down; open a new renderer");
    return es_fail(
        ES_ERROR_RENDER,
        "cannot use the OpenGL context (EGL error 0x%x); if a window of another library is open in "
        "this thread, render from a different thread",
        error);
}

void es_gl_context_leave(es_gl_context *context) {
    const es_egl_binding *outer = &context->outer;
    egl.MakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    egl.BindAPI(outer->api);
    if (outer->context)
        egl.MakeCurrent(outer->display, outer->draw, outer->read, outer->context);
}

es_status es_render_device_count(int32_t *count) {
    ES_TRY(start_egl());
    *count = egl.device_count;
    return ES_OK;
}

es_status es_render_device_name(int32_t device, char *name, size_t size) {
    es_gl_context context;
    ES_TRY(es_gl_context_open(&context, device));
    (void)snprintf(name, size, "%s", context.name);
    es_gl_context_close(&context);
    return ES_OK;
}
