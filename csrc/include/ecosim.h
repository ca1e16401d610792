/* The functions that libecosim exports. Python reads this file through CFFI with its preprocessor
 * lines dropped, so it holds plain declarations only. It is internal and may change. */
#ifndef ECOSIM_H
#define ECOSIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)

/* ---- Errors: a function that can fail returns one of these and leaves a message ---- */

typedef enum {
    ES_OK = 0,
    ES_ERROR_VALUE = -1,
    ES_ERROR_MEMORY = -2,
    ES_ERROR_LIMIT = -3,
    ES_ERROR_RENDER = -4,
} es_status;

/* The message of the calling thread's last failure. */
const char *es_error_message(void);

/* ---- Terrain ---- */

typedef enum { ES_GROUND_GRASS, ES_GROUND_BARE, ES_GROUND_WATER, ES_GROUND_BLOCKED } es_ground;
typedef enum { ES_COVER_NONE, ES_COVER_TREE, ES_COVER_BOULDER, ES_COVER_NODATA } es_cover;

/* Row-major rasters that the caller owns. Row 0 is the south edge; heights lie at cell centres. */
typedef struct {
    int32_t columns, rows;
    float cell_size;
    float water_level; /* NaN where the water lies on the heights themselves */
    float *height;
    uint8_t *ground; /* es_ground */
    uint8_t *cover;  /* es_cover */
} es_rasters;

#pragma GCC visibility pop

#endif
